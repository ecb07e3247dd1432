// One line on standard error that shows how far long work has come, on a terminal only.
#ifndef DIST_TOOLS_COMMON_PROGRESS_H
#define DIST_TOOLS_COMMON_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ToolProgress {
  const char *tool_name;
  bool enabled, visible;
  double started, next_draw;
} ToolProgress;

// Seconds on a clock that never goes back.
double tool_seconds(void);

void tool_progress_start(ToolProgress *progress, const char *tool_name);

// Shows "dist-run: ACTIVITY 3 of 8 (2 s)", or no counts if `total` is 0. Work that takes under half
// a second shows nothing. Cheap enough to call in any loop, from one thread at a time.
void tool_progress_update(ToolProgress *progress, const char *activity, int64_t done,
                          int64_t total);

// Erases the line. Call it before printing anything else, and at the end.
void tool_progress_clear(ToolProgress *progress);

#endif
