// The lock, the log, the injected failure, and the report of a breach.
#include "test/nccl/standin/standin.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BREACH_STATUS = 70, UNOPENED = -2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int lock_depth;

int standin_lock(void) {
  return lock_depth++ ? 0 : pthread_mutex_lock(&lock);
}

void standin_unlock(const int *unused) {
  (void)unused;
  if (--lock_depth == 0)
    pthread_mutex_unlock(&lock);
}

void standin_idle(int turn) {
  enum { EAGER_TURNS = 200, NAP_US = 200 };
  standin_pump();
  pthread_mutex_unlock(&lock);
  if (turn < EAGER_TURNS)
    sched_yield();
  else
    usleep(NAP_US);
  pthread_mutex_lock(&lock);
}

void standin_breach(const char *format, ...) {
  char text[512];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  (void)fprintf(stderr, "stand-in: breach: %s\n", text);
  _exit(BREACH_STATUS);
}

void *standin_allocate(size_t bytes) {
  void *memory = calloc(1, bytes + 1);
  REQUIRE(memory, "the stand-in itself is out of memory");
  return memory;
}

static int open_log(void) {
  const char *stem = getenv("STANDIN_LOG"), *rank = getenv("RANK");
  if (!stem)
    return -1;
  rank = rank ? rank : getenv("OMPI_COMM_WORLD_RANK");
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s.%s", stem, rank ? rank : "0");
  return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
}

static bool is_chosen_to_fail(const char *function) {
  static long calls;
  const char *choice = getenv("STANDIN_FAIL");
  size_t length = strlen(function);
  return choice && !strncmp(choice, function, length) && choice[length] == ':' &&
         ++calls == strtol(choice + length + 1, NULL, 10);
}

bool standin_call(const char *function, const char *format, ...) {
  static int log = UNOPENED;
  static const char *previous;
  if (log == UNOPENED)
    log = open_log();
  // A wait polls many times, which the log shows as one line of each kind.
  bool polls = strstr(function, "Query") || strstr(function, "AsyncError");
  bool repeats = polls && previous && (strstr(previous, "StreamQuery") || previous == function);
  if (log >= 0 && !repeats) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(log, "%s %s\n", function, text);
    previous = function;
  }
  return is_chosen_to_fail(function);
}
