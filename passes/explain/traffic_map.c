// Draws who sends how much to whom: a row for each sender and a column for each receiver, with
// their totals as bars along the right and the bottom.
#include "core/text.h"
#include "passes/explain/drawing.h"

#include <math.h>

enum { SIDE = 276, MARGIN = 24, BAR = 22, GAP = 4, MOST_TICKS = 16, LEAST_LABELLED_CELL = 46 };

typedef struct Map {
  const DistPage *page;
  const int64_t *cells;
  size_t side;
  double step;
  int64_t largest, largest_total;
  int64_t sent[DIST_MAP_SIDE], received[DIST_MAP_SIDE];
} Map;

static void add_up(Map *map) {
  for (size_t from = 0; from < map->side; from++)
    for (size_t to = 0; to < map->side; to++) {
      int64_t bytes = map->cells[from * map->side + to];
      map->sent[from] = dist_saturating_add(map->sent[from], bytes);
      map->received[to] = dist_saturating_add(map->received[to], bytes);
      if (bytes > map->largest)
        map->largest = bytes;
      if (map->sent[from] > map->largest_total)
        map->largest_total = map->sent[from];
      if (map->received[to] > map->largest_total)
        map->largest_total = map->received[to];
    }
}

// "rank 3", or "ranks 8 to 11" in a large world.
static const char *line_text(const Map *map, size_t line) {
  const DistExplanation *explanation = map->page->explanation;
  size_t first = line * explanation->ranks_per_cell, end = first + explanation->ranks_per_cell;
  if (end > explanation->program->world)
    end = explanation->program->world;
  return end - first == 1 ? dist_text(map->page->pool, "rank %zu", first)
                          : dist_text(map->page->pool, "ranks %zu to %zu", first, end - 1);
}

static void draw_cell(const Map *map, size_t from, size_t to) {
  int64_t bytes = map->cells[from * map->side + to];
  if (bytes == 0)
    return;
  const char *size = dist_bytes_text(map->page->pool, bytes);
  double x = MARGIN + (double)to * map->step, y = MARGIN + (double)from * map->step;
  double depth = 0.15 + 0.85 * (double)bytes / (double)map->largest;
  double inset = fmin(1, map->step / 16), side = map->step - 2 * inset;
  fprintf(map->page->stream,
          "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" opacity=\"%.2f\">"
          "<title>%s to %s: %s</title></rect>\n",
          x + inset, y + inset, side, side, depth, line_text(map, from), line_text(map, to), size);
  if (map->step >= LEAST_LABELLED_CELL)
    fprintf(map->page->stream, "<text%s x=\"%.1f\" y=\"%.1f\">%s</text>",
            depth > 0.6 ? " class=\"deep\"" : "", x + map->step / 2, y + map->step / 2, size);
}

static void draw_totals(const Map *map, size_t line) {
  const DistPage *page = map->page;
  int hue = dist_rank_hue(page, line * page->explanation->ranks_per_cell);
  double start = MARGIN + ((double)line + 0.1) * map->step, thickness = 0.8 * map->step;
  double scale = BAR / (double)map->largest_total;
  fprintf(page->stream,
          "<rect class=\"rank\" style=\"--h:%d\" x=\"%d\" y=\"%.1f\" width=\"%.1f\" "
          "height=\"%.1f\"><title>sent by %s: %s</title></rect>\n",
          hue, MARGIN + SIDE + GAP, start, scale * (double)map->sent[line], thickness,
          line_text(map, line), dist_bytes_text(page->pool, map->sent[line]));
  fprintf(page->stream,
          "<rect class=\"rank\" style=\"--h:%d\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" "
          "height=\"%.1f\"><title>received by %s: %s</title></rect>\n",
          hue, start, MARGIN + SIDE + GAP, thickness, scale * (double)map->received[line],
          line_text(map, line), dist_bytes_text(page->pool, map->received[line]));
}

static void draw_ticks(const Map *map) {
  size_t every = map->side <= MOST_TICKS ? 1 : map->side <= 2 * MOST_TICKS ? 4 : 8;
  for (size_t line = 0; line < map->side; line += every) {
    double middle = MARGIN + ((double)line + 0.5) * map->step;
    size_t rank = line * map->page->explanation->ranks_per_cell;
    fprintf(map->page->stream,
            "<text class=\"tick end\" x=\"%d\" y=\"%.1f\">%zu</text>"
            "<text class=\"tick\" x=\"%.1f\" y=\"%d\">%zu</text>\n",
            MARGIN - 4, middle, rank, middle, MARGIN - 9, rank);
  }
}

void dist_draw_traffic_map(const DistPage *page, const DistTraffic *traffic) {
  FILE *stream = page->stream;
  Map map = {.page = page, .cells = traffic->map, .side = page->explanation->map_side};
  map.step = (double)SIDE / (double)map.side;
  if (map.cells)
    add_up(&map);
  int extent = MARGIN + SIDE + GAP + BAR;
  fprintf(stream,
          "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"bytes between ranks\">\n"
          "<rect class=\"copies\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n",
          extent, extent, MARGIN, MARGIN, SIDE, SIDE);
  draw_ticks(&map);
  if (!map.cells || map.largest == 0) {
    fprintf(stream, "<text x=\"%d\" y=\"%d\">nothing moves</text></svg>\n", MARGIN + SIDE / 2,
            MARGIN + SIDE / 2);
    return;
  }
  fputs("<g class=\"cells\">", stream);
  for (size_t from = 0; from < map.side; from++)
    for (size_t to = 0; to < map.side; to++)
      draw_cell(&map, from, to);
  fputs("</g>", stream);
  for (size_t line = 0; line < map.side; line++)
    draw_totals(&map, line);
  fprintf(
      stream,
      "</svg>\n<p class=\"legend\">0 <span class=\"ramp\"></span> %s a cell; longest bar %s</p>\n",
      dist_bytes_text(page->pool, map.largest), dist_bytes_text(page->pool, map.largest_total));
}
