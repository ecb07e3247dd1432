#include "tools/common/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const double first_draw_delay = 0.5, redraw_period = 0.1;

double tool_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void tool_progress_start(ToolProgress *progress, const char *tool_name) {
  const char *terminal = getenv("TERM");
  double now = tool_seconds();
  *progress = (ToolProgress){
      .tool_name = tool_name,
      .enabled = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
      .started = now,
      .next_draw = now + first_draw_delay,
  };
}

void tool_progress_update(ToolProgress *progress, const char *activity, int64_t done,
                          int64_t total) {
  if (!progress->enabled)
    return;
  double now = tool_seconds();
  if (now < progress->next_draw)
    return;
  char counts[48] = "";
  if (total > 0)
    snprintf(counts, sizeof counts, " %" PRId64 " of %" PRId64, done, total);
  fprintf(stderr, "\r%s: %s%s (%.0f s)\033[K", progress->tool_name, activity, counts,
          now - progress->started);
  progress->visible = true;
  progress->next_draw = now + redraw_period;
}

void tool_progress_clear(ToolProgress *progress) {
  if (progress->visible)
    fputs("\r\033[K", stderr);
  progress->visible = false;
}
