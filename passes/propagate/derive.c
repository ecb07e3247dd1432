// A cut's *image* is the ranges of the dim that each position gets. Spellings are tried from the
// simplest on, and each is compared with the image, so a wrong guess costs only time. A later cut
// is made in each piece that the earlier ones leave, and one spelling must fit them all.
#include "passes/propagate/derive.h"

// Beyond these, resharding is cheaper than finding out how to avoid it.
enum { MOST_PIECES = 16, MOST_IMAGE_RANGES = 1 << 21 };

// A piece in which a cut is made: the tie and the cut, both in that piece's own indices.
typedef DIST_VECTOR(DistTiedCut) Pieces;

typedef struct Image {
  DistCut cut; // of the dim, with its `ranges` as the options
  bool is_whole;
} Image;

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static int64_t within(DistTie tie, int64_t index) {
  return index < tie.offset ? 0 : least(index - tie.offset, tie.length);
}

static int64_t dim_size(DistTie tie) {
  return tie.outer * tie.length * tie.inner;
}

typedef DIST_VECTOR(DistRange) Ranges;

// Ranges that touch are joined.
static void add_image(DistPool *pool, const DistTiedCut *piece, int64_t position, Ranges *ranges) {
  DistTie tie = piece->tie;
  size_t first = ranges->count;
  DistRange kept;
  for (int64_t outer = 0; outer < tie.outer; outer++) {
    for (int64_t cursor = 0; dist_cut_next(piece->cut, position, &cursor, &kept);) {
      DistRange range = {(outer * tie.length + within(tie, kept.begin)) * tie.inner,
                         (outer * tie.length + within(tie, kept.end)) * tie.inner};
      if (range.begin == range.end)
        continue;
      if (ranges->count > first && ranges->items[ranges->count - 1].end == range.begin)
        ranges->items[ranges->count - 1].end = range.end;
      else
        (void)DIST_PUSH(pool, ranges, range);
    }
  }
}

static bool find_image(DistPool *pool, const DistTiedCut *piece, Image *out_image) {
  DistCut cut = piece->cut;
  double most = cut.options ? (double)cut.options->most_ranges : 1;
  int64_t *counts = DIST_NEW(pool, int64_t, (size_t)cut.ways);
  if (!counts || (double)cut.ways * (double)piece->tie.outer * most > MOST_IMAGE_RANGES)
    return false;
  Ranges ranges = {0};
  *out_image = (Image){{.size = dim_size(piece->tie), .ways = cut.ways}, true};
  for (int64_t position = 0; position < cut.ways; position++) {
    size_t first = ranges.count;
    add_image(pool, piece, position, &ranges);
    counts[position] = (int64_t)(ranges.count - first);
    out_image->is_whole &=
        counts[position] == 1 &&
        ranges.items[first].end - ranges.items[first].begin == out_image->cut.size;
  }
  DistShardSpec spec = {
      .range_counts = counts, .list_count = (size_t)cut.ways, .ranges = ranges.items};
  return !pool->exhausted && !dist_shard_options_create(pool, &spec, &out_image->cut.options);
}

// The factor's own parts, as they lie in the dim.
static DistShardSpec carry_parts(DistPool *pool, const DistTiedCut *piece) {
  DistShardSpec own;
  dist_shard_options_spec(pool, piece->cut.options, &own);
  DistTie tie = piece->tie;
  DIST_VECTOR(int64_t) parts = {0};
  int64_t count = own.parts ? (int64_t)own.part_count : own.split ? own.split : 1;
  for (int64_t i = 0, end = 0; i < count * tie.outer; i++) {
    int64_t begin = i % count ? end : 0;
    end = begin + (own.parts ? own.parts[i % count] : dist_chunk_size(piece->cut.size, count));
    int64_t size = (within(tie, end) - within(tie, begin)) * tie.inner;
    if (size > 0)
      (void)DIST_PUSH(pool, &parts, size);
  }
  return (DistShardSpec){.parts = parts.items,
                         .part_count = parts.count,
                         .unit = least(own.unit ? own.unit : 1, tie.length) * tie.inner,
                         .repeat = own.repeat};
}

static bool fits_all(const DistShardOptions *options, const Image *images, size_t count) {
  for (const Image *image = images; image < images + count; image++)
    if ((dist_shard_has_extent(options) && options->extent != image->cut.size) ||
        !dist_cut_equal((DistCut){options, image->cut.size, image->cut.ways}, image->cut))
      return false;
  return true;
}

static bool spell(DistPool *pool, const DistTiedCut *piece, const Image *images, size_t count,
                  const DistShardOptions **out_options) {
  DistShardSpec full = carry_parts(pool, piece);
  enum { ONE_PART, SPLIT, PARTS, WAYS_TO_PART };
  for (int choice = 0; choice < 4 * WAYS_TO_PART; choice++) {
    DistShardSpec spec = {.parts = choice / 4 == PARTS ? full.parts : NULL,
                          .part_count = full.part_count,
                          .split = choice / 4 == SPLIT ? (int64_t)full.part_count : 0,
                          .unit = choice & 1 ? full.unit : 0,
                          .repeat = choice & 2 && full.repeat};
    if (!dist_shard_options_create(pool, &spec, out_options) &&
        fits_all(*out_options, images, count))
      return true;
  }
  *out_options = images->cut.options;
  return fits_all(*out_options, images, count);
}

// Where a position's piece of the factor meets the tie's stretch. False unless that is one stretch
// of the piece, with all that is before it in the factor before it in the piece.
static bool narrow_tie(const DistTiedCut *piece, int64_t position, DistTie *out_tie) {
  DistTie tie = piece->tie;
  *out_tie = tie;
  out_tie->offset = out_tie->length = 0;
  DistRange range;
  for (int64_t cursor = 0, reached = 0; dist_cut_next(piece->cut, position, &cursor, &range);) {
    if (range.begin < reached && tie.length < piece->cut.size)
      return false;
    reached = range.end;
    out_tie->offset += least(range.end, tie.offset) - least(range.begin, tie.offset);
    out_tie->length += within(tie, range.end) - within(tie, range.begin);
  }
  return true;
}

static bool add_piece(DistPool *pool, Pieces *pieces, DistTiedCut piece) {
  for (size_t i = 0; i < pieces->count; i++) {
    DistTie tie = pieces->items[i].tie;
    if (pieces->items[i].cut.size == piece.cut.size && tie.outer == piece.tie.outer &&
        tie.offset == piece.tie.offset && tie.length == piece.tie.length)
      return true;
  }
  return pieces->count < MOST_PIECES && DIST_PUSH(pool, pieces, piece);
}

// Lists the pieces that the cut `made` leaves for `next`, which may be NULL.
static bool add_next_pieces(DistPool *pool, const DistTiedCut *piece, const DistTiedCut *made,
                            const DistTiedCut *next, Pieces *pieces) {
  for (int64_t position = 0; position < piece->cut.ways; position++) {
    DistTie tie;
    if (!narrow_tie(piece, position, &tie))
      return false;
    if (!next)
      continue;
    DistTiedCut left = *next;
    if (next->tie.factor == tie.factor) {
      left.tie = tie;
      left.cut.size = dist_cut_size(piece->cut, position);
    } else {
      left.tie.outer =
          next->tie.outer / (made->tie.outer * made->tie.length) * tie.outer * tie.length;
    }
    if (!add_piece(pool, pieces, left))
      return false;
  }
  return true;
}

static DistDerivation derive(DistPool *scratch, const DistTiedCut *cuts, int count) {
  DistDerivation found = {0};
  Pieces pieces = {0};
  if (!add_piece(scratch, &pieces, cuts[0]))
    return found;
  for (int i = 0; i < count; i++) {
    Image images[MOST_PIECES] = {0};
    Pieces next = {0};
    for (size_t j = 0; j < pieces.count; j++)
      if (!find_image(scratch, &pieces.items[j], &images[j]) ||
          !add_next_pieces(scratch, &pieces.items[j], &cuts[i], i + 1 < count ? &cuts[i + 1] : NULL,
                           &next))
        return found;
    if (!pieces.items || !spell(scratch, pieces.items, images, pieces.count, &found.options[i]))
      return found;
    found.is_whole = count == 1 && images->is_whole;
    pieces = next;
  }
  found.exists = true;
  return found;
}

static void spell_key(DistPool *pool, const DistTiedCut *cuts, int count, DistKey *key) {
  for (const DistTiedCut *at = cuts; at < cuts + count; at++) {
    size_t words = dist_shard_options_bytes(at->cut.options) / sizeof(int64_t);
    const int64_t numbers[] = {at->tie.factor, at->tie.outer, at->tie.offset, at->tie.length,
                               at->tie.inner,  at->cut.ways,  (int64_t)words};
    dist_key_add_all(pool, key, numbers, sizeof numbers / sizeof *numbers);
    dist_key_add_all(pool, key, (const int64_t *)at->cut.options, words);
  }
}

DistDerivation dist_derive_shards(const DistDescription *description, const DistTiedCut *cuts,
                                  int count) {
  DistPool scratch = {0}, *pool = description->pool;
  DistKey key = {0};
  spell_key(&scratch, cuts, count, &key);
  const DistDerivation *known = dist_map_find(description->derivations, &key);
  DistDerivation found = known ? *known : derive(&scratch, cuts, count);
  for (int i = 0; !known && i < count; i++)
    if (found.options[i])
      found.options[i] =
          dist_pool_copy(pool, found.options[i], 1, dist_shard_options_bytes(found.options[i]));
  if (!known)
    dist_map_add(pool, description->derivations, &key,
                 dist_pool_copy(pool, &found, 1, sizeof found));
  pool->exhausted |= scratch.exhausted;
  found.exists &= !pool->exhausted;
  dist_pool_release(&scratch);
  return found;
}

// ---- The way back ----

// Keeps the first of `outer` equal stretches of a list, and divides those numbers by `inner`.
static bool take_period(DistPool *pool, DistTie tie, const int64_t *numbers, size_t count,
                        DistKey *period) {
  if (count % (size_t)tie.outer != 0)
    return false;
  for (size_t i = 0; i < count / (size_t)tie.outer; i++) {
    if (numbers[i] % tie.inner != 0)
      return false;
    dist_key_add(pool, period, numbers[i] / tie.inner);
  }
  return !pool->exhausted;
}

static bool guess_parts(DistPool *pool, DistTie tie, DistShardSpec *spec) {
  DistKey parts = {0};
  if (!take_period(pool, tie, spec->parts, spec->part_count, &parts))
    return false;
  for (size_t i = parts.count; i < spec->part_count; i++)
    if (spec->parts[i] != spec->parts[i - parts.count])
      return false;
  spec->parts = parts.count > 1 ? parts.items : NULL;
  spec->part_count = parts.count;
  return true;
}

static bool guess_ranges(DistPool *pool, DistTie tie, DistShardSpec *spec) {
  DistKey ends = {0}, counts = {0};
  const int64_t *list = (const int64_t *)spec->ranges;
  for (size_t i = 0; i < spec->list_count; list += 2 * spec->range_counts[i++]) {
    if (spec->range_counts[i] % tie.outer != 0 ||
        !take_period(pool, tie, list, 2 * (size_t)spec->range_counts[i], &ends))
      return false;
    dist_key_add(pool, &counts, spec->range_counts[i] / tie.outer);
  }
  spec->range_counts = counts.items;
  spec->ranges = (const DistRange *)ends.items;
  return !pool->exhausted;
}

// A concat's input is one part of its result.
static bool guess_joined(const DistDescription *description, DistTie tie, DistShardSpec *spec) {
  DistKey parts = {0};
  for (int port = 0; port < description->input_count; port++)
    dist_key_add(description->pool, &parts, dist_port_tie(description, port, tie.factor).length);
  bool is_one_part = !spec->parts && !spec->split && !spec->range_counts;
  spec->parts = parts.items;
  spec->part_count = parts.count;
  return is_one_part;
}

bool dist_guess_factor_options(const DistDescription *description, DistTie tie,
                               const DistShardOptions *options,
                               const DistShardOptions **out_options) {
  DistPool *pool = description->pool;
  const DistFactor *factor = &description->factors.items[tie.factor];
  bool is_stretch = tie.length < factor->size;
  *out_options = options;
  if (is_stretch && !factor->is_joined)
    return factor->is_clipped;
  if (!is_stretch && tie.outer == 1 && (tie.inner == 1 || !options))
    return true;
  DistShardSpec spec;
  if (!dist_shard_options_spec(pool, options, &spec))
    return false;
  bool found = is_stretch          ? guess_joined(description, tie, &spec)
               : spec.parts        ? guess_parts(pool, tie, &spec)
               : spec.range_counts ? guess_ranges(pool, tie, &spec)
                                   : (spec.split ? spec.split : 1) % tie.outer == 0;
  spec.split /= tie.outer;
  spec.unit = spec.unit % tie.inner == 0 ? spec.unit / tie.inner : 0;
  return found && !dist_shard_options_create(pool, &spec, out_options);
}
