#include "core/shard.h"

#include "core/box.h"

#include <string.h>

size_t dist_shard_options_bytes(const DistShardOptions *options) {
  return options ? sizeof *options + (size_t)options->word_count * sizeof *options->words : 0;
}

bool dist_shard_options_equal(const DistShardOptions *a, const DistShardOptions *b) {
  return a == b || (a && b && a->word_count == b->word_count &&
                    memcmp(a, b, dist_shard_options_bytes(a)) == 0);
}

bool dist_shard_has_extent(const DistShardOptions *options) {
  return options && (options->part_count || options->list_count);
}

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

// Entry `index` of a list of ends, as a range.
static DistRange between_ends(const int64_t *ends, int64_t index) {
  return (DistRange){index ? ends[index - 1] : 0, ends[index]};
}

static DistRange chunk(int64_t size, int64_t count, int64_t index) {
  int64_t offset = 0;
  dist_range_chunk(count, index, &offset, &size);
  return (DistRange){offset, offset + size};
}

static DistRange share_of_part(DistCut cut, DistRange part, int64_t position) {
  int64_t length = part.end - part.begin, unit = least(cut.options->unit, length);
  if (length == 0)
    return part;
  int64_t units = dist_chunk_size(length, unit);
  DistRange kept = chunk(units, cut.ways, position);
  if (cut.options->repeat && units < cut.ways)
    kept = chunk(units, units, position * units / cut.ways);
  return (DistRange){part.begin + least(kept.begin * unit, length),
                     part.begin + least(kept.end * unit, length)};
}

static int64_t count_ranges(const DistShardOptions *options, int64_t position) {
  if (!options || !options->list_count)
    return options ? options->most_ranges : 1;
  DistRange list = between_ends(options->words, position);
  return list.end - list.begin;
}

static DistRange range_at(DistCut cut, int64_t position, int64_t index) {
  const DistShardOptions *options = cut.options;
  if (!options)
    return chunk(cut.size, cut.ways, position);
  if (options->list_count) {
    index += between_ends(options->words, position).begin;
    const int64_t *pair = options->words + options->list_count + 2 * index;
    return (DistRange){pair[0], pair[1]};
  }
  return share_of_part(cut,
                       options->part_count ? between_ends(options->words, index)
                                           : chunk(cut.size, options->split, index),
                       position);
}

bool dist_cut_next(DistCut cut, int64_t position, int64_t *cursor, DistRange *out_range) {
  DistRange joined = {0};
  for (int64_t count = count_ranges(cut.options, position); *cursor < count; ++*cursor) {
    DistRange range = range_at(cut, position, *cursor);
    if (joined.begin == joined.end)
      joined = range;
    else if (range.begin == joined.end)
      joined.end = range.end;
    else if (range.begin < range.end)
      break;
  }
  *out_range = joined;
  return joined.begin < joined.end;
}

int64_t dist_cut_size(DistCut cut, int64_t position) {
  int64_t size = 0;
  for (int64_t i = count_ranges(cut.options, position); i-- > 0;) {
    DistRange range = range_at(cut, position, i);
    size += range.end - range.begin;
  }
  return size;
}

bool dist_cut_equal(DistCut a, DistCut b) {
  if (a.size != b.size || a.ways != b.ways)
    return false;
  if (dist_shard_options_equal(a.options, b.options))
    return true;
  for (int64_t position = 0; position < a.ways; position++) {
    int64_t a_cursor = 0, b_cursor = 0;
    for (bool more = true; more;) {
      DistRange left, right;
      more = dist_cut_next(a, position, &a_cursor, &left);
      if (more != dist_cut_next(b, position, &b_cursor, &right) ||
          (more && (left.begin != right.begin || left.end != right.end)))
        return false;
    }
  }
  return true;
}

bool dist_cut_contains(DistCut outer, DistCut inner) {
  for (int64_t position = 0; position < inner.ways; position++) {
    DistRange held = {0}, range;
    for (int64_t cursor = 0, passed = 0; dist_cut_next(inner, position, &cursor, &range);)
      while (range.begin < held.begin || range.end > held.end)
        if (!dist_cut_next(outer, position, &passed, &held))
          return false;
  }
  return true;
}

bool dist_cut_overlaps(DistCut cut) {
  if (!dist_shard_may_overlap(cut.options))
    return false;
  int64_t kept = 0;
  for (int64_t position = 0; position < cut.ways && kept <= cut.size; position++)
    kept += dist_cut_size(cut, position);
  return kept > cut.size;
}

bool dist_shard_may_overlap(const DistShardOptions *options) {
  if (!options || !options->list_count)
    return options && options->repeat;
  int64_t kept = 0;
  for (int64_t i = options->list_count; i < options->word_count && kept <= options->extent; i += 2)
    kept += options->words[i + 1] - options->words[i];
  return kept > options->extent;
}

bool dist_shard_options_spec(DistPool *pool, const DistShardOptions *options,
                             DistShardSpec *out_spec) {
  *out_spec = (DistShardSpec){0};
  if (!options)
    return true;
  size_t count = (size_t)(options->part_count + options->list_count);
  int64_t *lengths = DIST_NEW(pool, int64_t, count);
  if (!lengths)
    return false;
  for (size_t i = 0; i < count; i++)
    lengths[i] = options->words[i] - (i ? options->words[i - 1] : 0);
  *out_spec = (DistShardSpec){.parts = options->part_count ? lengths : NULL,
                              .part_count = (size_t)options->part_count,
                              .split = options->split > 1 ? options->split : 0,
                              .unit = options->unit > 1 ? options->unit : 0,
                              .repeat = options->repeat,
                              .range_counts = options->list_count ? lengths : NULL,
                              .list_count = (size_t)options->list_count,
                              .ranges = (const DistRange *)(options->words + count)};
  return true;
}
