#include "runtime/host/thread.h"

#include <signal.h>
#include <string.h>

DistrtStatus distrt_thread_create(void *(*body)(void *), void *argument, pthread_t *out_thread) {
  // These cannot be sent to another thread.
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF};
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
    sigdelset(&blocked, faults[i]);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  int error = pthread_create(out_thread, NULL, body, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return error ? distrt_error(DISTRT_OUT_OF_MEMORY, "pthread_create failed: %s", strerror(error))
               : NULL;
}
