// Bytecode shows its depth only once it is read, and MLIR's reader trusts its input. So a child
// process reads it first, and checks its printed form as text is checked. If that overflows the
// stack, crashes or never ends, only the child ends.
#include "core/text.h"
#include "dialect/ir/ir.h"
#include "passes/driver/glue.h"
#include "passes/driver/source_check.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANDLER_STACK_BYTES = 1 << 16, PRINTED_ELEMENTS = 16 };

// The child's processor time, which is many times what reading needs.
enum { BASE_SECONDS = 3, BYTES_PER_SECOND = 1 << 16 };

// Attributes that share their parts can print far longer than they are stored.
#define MOST_PRINTED_BYTES ((long)1 << 30)

static void leave(int number) {
  (void)number;
  _exit(1);
}

// A crash then leaves no core file and no report.
static void fail_quietly(void *handler_stack) {
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGXCPU};
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = HANDLER_STACK_BYTES}, NULL);
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
    sigaction(fatal[i], &(struct sigaction){.sa_handler = leave, .sa_flags = SA_ONSTACK}, NULL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  close(STDERR_FILENO);
}

static void limit_lifetime(const DistSource *source) {
  struct rlimit limit;
  getrlimit(RLIMIT_CPU, &limit);
  rlim_t seconds = BASE_SECONDS + source->size / BYTES_PER_SECOND;
  limit.rlim_cur = seconds < limit.rlim_cur ? seconds : limit.rlim_cur;
  setrlimit(RLIMIT_CPU, &limit);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void append(MlirStringRef chunk, void *stream) {
  if (fwrite(chunk.data, 1, chunk.length, stream) < chunk.length ||
      ftell(stream) > MOST_PRINTED_BYTES)
    leave(0);
}

// What merely fails to parse is safe, and the real parse says why.
static bool is_safe(DistPool *pool, const DistSource *source) {
  MlirContext context = dist_context_create();
  mlirContextSetAllowUnregisteredDialects(context, true);
  MlirOperation module = dist_glue_parse_source(context, source->name,
                                                mlirStringRefCreate(source->bytes, source->size));
  if (DIST_IS_NULL(module))
    return true;
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  if (!stream)
    return false;
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsEnableDebugInfo(flags, true, false);
  mlirOpPrintingFlagsElideLargeElementsAttrs(flags, PRINTED_ELEMENTS);
  mlirOpPrintingFlagsElideLargeResourceString(flags, PRINTED_ELEMENTS);
  mlirOpPrintingFlagsAssumeVerified(flags);
  mlirOperationPrintWithFlags(module, flags, append, stream);
  DistSourceError error;
  return fclose(stream) == 0 &&
         dist_source_check(pool, &(DistSource){source->name, text, size}, &error);
}

// The child's verdict is one byte on a pipe, as the caller may ignore SIGCHLD.
bool dist_source_check_bytecode(DistPool *pool, const DistSource *source,
                                DistSourceError *out_error) {
  char handler_stack[HANDLER_STACK_BYTES];
  int ends[2] = {-1, -1};
  pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) {
    fail_quietly(handler_stack);
    limit_lifetime(source);
    _exit(!is_safe(pool, source) || write(ends[1], "", 1) != 1);
  }
  const char *problem =
      child < 0 ? dist_text(pool, "cannot start a process to check bytecode: %s", strerror(errno))
                : dist_text(pool,
                            "the bytecode is damaged, or its regions or attributes nest deeper "
                            "than the limit of %d",
                            DIST_MAX_NESTING);
  close(ends[1]);
  char verdict = 0;
  bool safe = child > 0 && TEMP_FAILURE_RETRY(read(ends[0], &verdict, 1)) == 1;
  close(ends[0]);
  if (child > 0)
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
  *out_error = (DistSourceError){.message = safe ? NULL : problem};
  return safe;
}
