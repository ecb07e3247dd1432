#include "tools/common/signals.h"

#include <errno.h>
#include <fcntl.h>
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
  if (!signals->is_quiet)
    dprintf(STDERR_FILENO, "%s%s: interrupted by SIG%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "",
            signals->tool_name, info.si_signo == SIGRTMIN ? "RTMIN" : sigabbrev_np(info.si_signo));
  _exit(TOOL_EXIT_FAILED);
}

// Runs on a thread that a library started before main, where the signal is not blocked. Blocks it
// there and sends it again, until it reaches the watcher.
static void pass_on(int number, siginfo_t *info, void *context) {
  (void)info;
  sigaddset(&((ucontext_t *)context)->uc_sigmask, number);
  kill(getpid(), number);
}

static void report_crash(int number) {
  const char *parts[] = {program_invocation_short_name, ": internal error: crashed with SIG",
                         sigabbrev_np(number), "; please report this\n"};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
    if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0)
      break;
  _exit(TOOL_EXIT_FAILED);
}

// Leaves alone a handler that is already there: a sanitizer's says more.
static void catch_crashes(ToolSignals *signals) {
  stack_t stack;
  signals->owns_stack =
      sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE &&
      sigaltstack(&(stack_t){.ss_sp = signals->stack, .ss_size = sizeof signals->stack}, NULL) == 0;
  static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
  struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK}, present;
  for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
    if (sigaction(crashes[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
      sigaction(crashes[i], &action, NULL);
}

// An output file could take a closed standard stream's number, and then get its messages. These
// stand-ins are open the wrong way, so using one still fails.
static void reserve_standard_streams(void) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0)
      open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

void tool_signals_start(ToolSignals *signals, const char *tool_name, ToolOutputs *outputs) {
  static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
  *signals = (ToolSignals){.tool_name = tool_name, .outputs = outputs};
  reserve_standard_streams();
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
  struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
  for (size_t i = 0; signals->started && i < sizeof endings / sizeof *endings; i++)
    if (sigismember(&signals->watched, endings[i]))
      sigaction(endings[i], &action, NULL);
  catch_crashes(signals);
}

void tool_signals_stop(ToolSignals *signals) {
  if (signals->owns_stack)
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  if (!signals->started)
    return;
  pthread_kill(signals->watcher, SIGRTMIN);
  pthread_join(signals->watcher, NULL);
  signals->started = false;
}
