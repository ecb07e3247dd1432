// The figures of the HTML page, as inline SVG. Hovering over a shape shows its numbers.
#ifndef DIST_PASSES_EXPLAIN_DRAWING_H
#define DIST_PASSES_EXPLAIN_DRAWING_H

#include "passes/explain/explanation.h"

typedef struct DistPage {
  const DistExplanation *explanation;
  DistPool *pool; // released after each section
  FILE *stream;
} DistPage;

// Anything from the user's program goes through this.
const char *dist_html_escape(const DistPage *page, const char *text);

// The hue of a rank's colour, which is the same in every figure.
int dist_rank_hue(const DistPage *page, size_t rank);

// One side of a move. Both sides show the same dims, which the text names.
void dist_draw_tiles(const DistPage *page, const DistExplainedMove *move, const DistLayout *layout);
const char *dist_tile_axes_text(const DistPage *page, const DistExplainedMove *move);

void dist_draw_traffic_map(const DistPage *page, const DistTraffic *traffic);

#endif
