// Draws a tensor as a rectangle cut into the tiles that ranks hold. The dims that either layout
// cuts go to rows and columns in turn; a third one cuts each row again, and so on.
#include "core/piece.h"
#include "core/text.h"
#include "passes/explain/drawing.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 300, MARGIN = 24, CHIP_HEIGHT = 15, DIGIT_WIDTH = 7, MOST_RANKS_LISTED = 16 };
// Finer tiles are under a pixel wide. A plain layout, with one for each rank, is drawn regardless.
enum { MOST_TILES = 4096 };

typedef enum Direction { UNUSED, ROWS, COLUMNS } Direction;

typedef struct Span {
  double start, length;
} Span;

typedef struct Tile {
  DistBox box;
  DIST_VECTOR(int64_t) ranks;
  Span x, y;
} Tile;

typedef DIST_VECTOR(Tile *) Tiles;

static void choose_directions(const DistExplainedMove *move, Direction *out_directions) {
  bool shown[DIST_MAX_DIMS] = {false};
  int axes[DIST_MAX_AXES], count = 0, dim_count = move->shape.dim_count;
  for (int dim = 0; dim < dim_count; dim++) {
    shown[dim] = dist_layout_cuts(&move->src, dim, axes) || dist_layout_cuts(&move->dst, dim, axes);
    count += shown[dim];
  }
  for (int dim = dim_count - 1; dim >= 0 && count < 2; dim--) {
    count += !shown[dim];
    shown[dim] = true;
  }
  Direction next = ROWS;
  for (int dim = 0; dim < dim_count; dim++) {
    out_directions[dim] = shown[dim] ? next : UNUSED;
    if (shown[dim])
      next = next == ROWS ? COLUMNS : ROWS;
  }
}

const char *dist_tile_axes_text(const DistPage *page, const DistExplainedMove *move) {
  Direction directions[DIST_MAX_DIMS];
  choose_directions(move, directions);
  const char *text = "";
  for (Direction direction = ROWS; direction <= COLUMNS; direction++) {
    const char *lead = direction == ROWS ? "down: " : "; across: ";
    for (int dim = 0; dim < move->shape.dim_count; dim++)
      if (directions[dim] == direction) {
        text = dist_text(page->pool, "%s%sdim %d", text, lead, dim);
        lead = ", then ";
      }
  }
  return text;
}

static void place_tile(const DistExplainedMove *move, Tile *tile) {
  Direction directions[DIST_MAX_DIMS];
  choose_directions(move, directions);
  tile->x = tile->y = (Span){MARGIN, SIDE};
  for (int dim = 0; dim < move->shape.dim_count; dim++) {
    if (directions[dim] == UNUSED || move->shape.dims[dim] <= 0)
      continue;
    Span *span = directions[dim] == ROWS ? &tile->y : &tile->x;
    double scale = span->length / (double)move->shape.dims[dim];
    *span = (Span){span->start + scale * (double)tile->box.offset[dim],
                   scale * (double)tile->box.size[dim]};
  }
}

// Where any rank's runs of one dim begin or end, ascending.
typedef DIST_VECTOR(int64_t) Edges;

typedef struct Tiling {
  DistPool *pool;
  const DistExplainedMove *move;
  Edges edges[DIST_MAX_DIMS];
  Tiles tiles;
  DistMap by_offsets;
  bool is_too_fine;
} Tiling;

static int compare_edges(const void *one, const void *other) {
  int64_t a = *(const int64_t *)one, b = *(const int64_t *)other;
  return (a > b) - (a < b);
}

static bool find_edges(DistPool *pool, const DistPiece *pieces, int64_t count, int dim,
                       Edges *out_edges) {
  for (const DistPiece *piece = pieces; piece < pieces + count; piece++)
    for (size_t i = 0; i < piece->runs[dim].count; i++) {
      DistRun run = piece->runs[dim].items[i];
      if (!DIST_PUSH(pool, out_edges, run.offset) ||
          !DIST_PUSH(pool, out_edges, run.offset + run.size))
        return false;
    }
  size_t kept = 0;
  if (out_edges->count)
    qsort(out_edges->items, out_edges->count, sizeof(int64_t), compare_edges);
  for (size_t i = 0; i < out_edges->count; i++)
    if (kept == 0 || out_edges->items[i] != out_edges->items[kept - 1])
      out_edges->items[kept++] = out_edges->items[i];
  out_edges->count = kept;
  return true;
}

static bool add_holder(Tiling *tiling, const DistBox *box, int64_t rank) {
  size_t key_size = (size_t)box->dim_count * sizeof *box->offset;
  Tile *tile = dist_map_get(&tiling->by_offsets, box->offset, key_size);
  if (!tile) {
    tile = dist_pool_copy(tiling->pool, &(Tile){.box = *box}, 1, sizeof *tile);
    if (!tile || !DIST_PUSH(tiling->pool, &tiling->tiles, tile) ||
        !dist_map_put(tiling->pool, &tiling->by_offsets, box->offset, key_size, tile))
      return false;
    place_tile(tiling->move, tile);
  }
  return DIST_PUSH(tiling->pool, &tile->ranks, rank);
}

// Ranks' ranges may overlap, so a box is cut at every edge within it, from `dim` on.
static bool add_box(Tiling *tiling, DistBox box, int dim, int64_t rank) {
  if (dim == box.dim_count)
    return add_holder(tiling, &box, rank);
  const Edges *edges = &tiling->edges[dim];
  if (edges->count == 0)
    return add_box(tiling, box, dim + 1, rank);
  const int64_t *edge =
      bsearch(&box.offset[dim], edges->items, edges->count, sizeof *edge, compare_edges);
  for (int64_t end = box.offset[dim] + box.size[dim]; *edge < end; edge++) {
    box.offset[dim] = edge[0];
    box.size[dim] = edge[1] - edge[0];
    if (!add_box(tiling, box, dim + 1, rank))
      return false;
  }
  return true;
}

// The boxes that have the same holders throughout. False when out of memory.
static bool find_tiles(Tiling *tiling, const DistLayout *layout) {
  const DistShape *shape = &tiling->move->shape;
  int64_t count = dist_mesh_size(&layout->mesh);
  DistPiece *pieces = DIST_NEW(tiling->pool, DistPiece, count);
  for (int64_t position = 0; position < count; position++)
    if (!pieces || !dist_layout_piece_at(tiling->pool, layout, shape, position, &pieces[position]))
      return false;
  double tile_count = 1;
  for (int dim = 0; !dist_layout_is_plain(layout) && dim < shape->dim_count; dim++) {
    if (shape->dims[dim] <= 0)
      continue;
    if (!find_edges(tiling->pool, pieces, count, dim, &tiling->edges[dim]))
      return false;
    tile_count *= (double)tiling->edges[dim].count - 1;
  }
  tiling->is_too_fine = tile_count > MOST_TILES;
  for (int64_t position = 0; !tiling->is_too_fine && position < count; position++)
    for (size_t i = 0; i < dist_piece_box_count(&pieces[position]); i++)
      if (!add_box(tiling, dist_piece_box(&pieces[position], i, NULL), 0,
                   dist_mesh_rank(&layout->mesh, position)))
        return false;
  return true;
}

static void print_tooltip(const DistPage *page, const Tile *tile) {
  fputs("<title>[", page->stream);
  for (int dim = 0; dim < tile->box.dim_count; dim++) {
    fputs(dim ? ", " : "", page->stream);
    if (tile->box.size[dim] == DIST_DYNAMIC)
      fputs(":", page->stream);
    else
      fprintf(page->stream, "%" PRId64 ":%" PRId64, tile->box.offset[dim],
              tile->box.offset[dim] + tile->box.size[dim]);
  }
  fputs(tile->ranks.count > 1 ? "] on ranks " : "] on rank ", page->stream);
  for (size_t index = 0; index < tile->ranks.count && index < MOST_RANKS_LISTED; index++)
    fprintf(page->stream, "%s%" PRId64, index ? ", " : "", tile->ranks.items[index]);
  if (tile->ranks.count > MOST_RANKS_LISTED)
    fprintf(page->stream, " and %zu more", tile->ranks.count - MOST_RANKS_LISTED);
  fputs("</title>", page->stream);
}

static double chip_width(const DistPage *page) {
  return 7 + DIGIT_WIDTH * ceil(log10(fmax(10, (double)page->explanation->program->world)));
}

// One chip for each holder, in a centred grid at this scale. False if they do not fit.
static bool draw_chips(const DistPage *page, const Tile *tile, double scale) {
  double width = chip_width(page) + 2, height = CHIP_HEIGHT + 2, count = (double)tile->ranks.count;
  double most_columns = floor((tile->x.length - 1) / (scale * width));
  double most_rows = floor((tile->y.length - 1) / (scale * height));
  if (most_columns * most_rows < count || most_rows < 1)
    return false;
  size_t columns = (size_t)fmax(fmin(fmin(count, 8), most_columns), ceil(count / most_rows));
  double rows = ceil(count / (double)columns);
  fprintf(page->stream, "<g transform=\"translate(%.1f %.1f) scale(%.2f)\">",
          tile->x.start + (tile->x.length - scale * (double)columns * width) / 2,
          tile->y.start + (tile->y.length - scale * rows * height) / 2, scale);
  for (size_t index = 0; index < tile->ranks.count; index++) {
    size_t row = index / columns;
    double x = (double)(index % columns) * width, y = (double)row * height;
    fprintf(page->stream,
            "<rect class=\"rank\" style=\"--h:%d\" x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" "
            "height=\"%d\" rx=\"3\"/><text class=\"on\" x=\"%.1f\" y=\"%.1f\">%" PRId64 "</text>",
            dist_rank_hue(page, (size_t)tile->ranks.items[index]), x + 1, y + 1, width - 2,
            CHIP_HEIGHT, x + width / 2, y + height / 2, tile->ranks.items[index]);
  }
  fputs("</g>", page->stream);
  return true;
}

// Where the last labels in the margins went.
typedef struct Margins {
  double left, top;
} Margins;

// In the tile if there is room, or else in the margin beside it, as often as that has room.
static void draw_label(const DistPage *page, const Tile *tile, Margins *margins) {
  bool shared = tile->ranks.count > 1;
  const char *first = dist_text(page->pool, "%" PRId64, tile->ranks.items[0]);
  const char *label =
      shared ? dist_text(page->pool, "%s +%zu", first, tile->ranks.count - 1) : first;
  double x = tile->x.start + tile->x.length / 2, y = tile->y.start + tile->y.length / 2;
  if (tile->y.length >= 11 && tile->x.length >= DIGIT_WIDTH * (double)strlen(label)) {
    fprintf(page->stream, "<text%s x=\"%.1f\" y=\"%.1f\">%s</text>", shared ? "" : " class=\"on\"",
            x, y, label);
  } else if (tile->x.start == MARGIN && tile->y.length <= tile->x.length &&
             fabs(y - margins->left) >= 16) {
    fprintf(page->stream, "<text class=\"tick end\" x=\"%d\" y=\"%.1f\">%s</text>", MARGIN - 4, y,
            first);
    margins->left = y;
  } else if (tile->y.start == MARGIN && tile->y.length > tile->x.length &&
             fabs(x - margins->top) >= chip_width(page) - 3) {
    fprintf(page->stream, "<text class=\"tick\" x=\"%.1f\" y=\"%d\">%s</text>", x, MARGIN - 9,
            first);
    margins->top = x;
  }
}

static void draw_tile(const DistPage *page, const Tile *tile, bool partial, Margins *margins) {
  bool shared = tile->ranks.count > 1;
  fputs("<g>", page->stream);
  print_tooltip(page, tile);
  fprintf(page->stream,
          "<rect class=\"tile %s\" style=\"--h:%d;stroke-width:%.2f\" x=\"%.2f\" y=\"%.2f\" "
          "width=\"%.2f\" height=\"%.2f\"/>",
          !shared   ? "rank"
          : partial ? "addends"
                    : "copies",
          dist_rank_hue(page, (size_t)tile->ranks.items[0]),
          fmin(2, fmin(tile->x.length, tile->y.length) / 8), tile->x.start, tile->y.start,
          tile->x.length, tile->y.length);
  if (!shared ||
      !(draw_chips(page, tile, 1) || draw_chips(page, tile, 0.7) || draw_chips(page, tile, 0.48)))
    draw_label(page, tile, margins);
  fputs("</g>\n", page->stream);
}

void dist_draw_tiles(const DistPage *page, const DistExplainedMove *move,
                     const DistLayout *layout) {
  fprintf(page->stream, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"tiles by rank\">\n",
          SIDE + MARGIN + 2, SIDE + MARGIN + 2);
  Tiling tiling = {page->pool, .move = move};
  Tiles tiles = find_tiles(&tiling, layout) ? tiling.tiles : (Tiles){0};
  Margins margins = {-SIDE, -SIDE};
  for (size_t index = 0; index < tiles.count; index++)
    draw_tile(page, tiles.items[index], dist_layout_addends(layout) > 1, &margins);
  if (tiles.count == 0)
    fprintf(page->stream, "<text x=\"%d\" y=\"%d\">%s</text>", MARGIN + SIDE / 2, MARGIN + SIDE / 2,
            tiling.is_too_fine ? "too many tiles to draw" : "no elements");
  fputs("</svg>\n", page->stream);
}
