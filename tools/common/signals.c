#include "tools/common/signals.h"

#include <string.h>
#include <unistd.h>

// A thread that waits for the signals may take locks and remove files, which a handler may not.
static void *watch(void *context) {
  ToolSignals *signals = context;
  siginfo_t info;
  while (sigwaitinfo(&signals->watched, &info) < 0)
    continue;
  if (info.si_pid == getpid() && info.si_signo == SIGRTMIN)
    return NULL;
  tool_outputs_abandon(signals->outputs);
  dprintf(STDERR_FILENO, "%s%s: interrupted by SIG%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "",
          signals->tool_name, info.si_signo == SIGRTMIN ? "RTMIN" : sigabbrev_np(info.si_signo));
  _exit(TOOL_EXIT_FAILED);
}

void tool_signals_start(ToolSignals *signals, const char *tool_name, ToolOutputs *outputs) {
  static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
  *signals = (ToolSignals){.tool_name = tool_name, .outputs = outputs};
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  sigemptyset(&signals->watched);
  sigaddset(&signals->watched, SIGRTMIN); // how tool_signals_stop wakes the watcher
  for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
    struct sigaction inherited;
    // What nohup or a shell has set to be ignored stays ignored.
    if (sigaction(endings[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
      sigaddset(&signals->watched, endings[i]);
  }
  pthread_sigmask(SIG_BLOCK, &signals->watched, NULL);
  signals->started = pthread_create(&signals->watcher, NULL, watch, signals) == 0;
  if (!signals->started)
    pthread_sigmask(SIG_UNBLOCK, &signals->watched, NULL);
}

void tool_signals_stop(ToolSignals *signals) {
  if (!signals->started)
    return;
  pthread_kill(signals->watcher, SIGRTMIN);
  pthread_join(signals->watcher, NULL);
  signals->started = false;
}
