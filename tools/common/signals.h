// Turns signals into a message and exit status 1.
#ifndef DIST_TOOLS_COMMON_SIGNALS_H
#define DIST_TOOLS_COMMON_SIGNALS_H

#include <signal.h>
#include <stdatomic.h>

#include "tools/common/outputs.h"

typedef struct ToolSignals {
  const char *tool_name;
  ToolOutputs *outputs;
  sigset_t watched;
  pthread_t watcher;
  bool started, owns_stack;
  // Set it once a failure has been told: a launcher signals the ranks that are slower to exit.
  atomic_bool is_quiet;
  char stack[1 << 16]; // for reporting that the main thread's own has overflowed
} ToolSignals;

// Call it before any thread starts. Until tool_signals_stop, Ctrl-C, SIGTERM and their like remove
// the uncommitted outputs and end the process. A closed pipe and a file size limit become write
// errors, and a crash becomes an internal error, for good. A closed standard stream keeps its
// number.
void tool_signals_start(ToolSignals *signals, const char *tool_name, ToolOutputs *outputs);

void tool_signals_stop(ToolSignals *signals);

#endif
