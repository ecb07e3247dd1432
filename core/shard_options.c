// Checks a shard's options, and packs them.
#include "core/shard.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *check_choice(DistPool *pool, const DistShardSpec *spec) {
  if (spec->range_counts && (spec->parts || spec->split || spec->unit || spec->repeat))
    return "ranges says all that each position holds, so it takes no other option but order; "
           "remove parts, split, unit and repeat";
  if (spec->parts && spec->split)
    return "parts and split exclude each other; keep parts to list the sizes, or split for equal "
           "ones";
  if (spec->split < 0 || spec->split > DIST_MAX_PARTS)
    return dist_text(pool, "split = %" PRId64 " is out of range; give from 1 to %d parts",
                     spec->split, DIST_MAX_PARTS);
  if (spec->unit < 0)
    return dist_text(pool, "unit = %" PRId64 " is out of range; give a size from 1 up", spec->unit);
  if (spec->parts && (spec->part_count == 0 || spec->part_count > DIST_MAX_PARTS))
    return dist_text(pool, "parts lists %zu sizes; give from 1 to %d", spec->part_count,
                     DIST_MAX_PARTS);
  if (spec->range_counts && spec->list_count == 0)
    return "ranges has no lists; give one for each position, as in [[0:2, 6:8], [2:6]]";
  return NULL;
}

static const char *count_ranges(DistPool *pool, const DistShardSpec *spec, size_t *out_count) {
  *out_count = 0;
  for (size_t i = 0; i < spec->list_count; i++) {
    if (spec->range_counts[i] < 0 || spec->range_counts[i] > DIST_MAX_PARTS)
      return dist_text(pool,
                       "ranges gives position %zu a list of %" PRId64
                       "; a list holds from 0 to %d ranges, so join those that touch",
                       i, spec->range_counts[i], DIST_MAX_PARTS);
    *out_count += (size_t)spec->range_counts[i];
  }
  if (*out_count > DIST_MAX_RANGES)
    return dist_text(pool,
                     "ranges lists %zu ranges in all, over the limit of %d; join those that touch, "
                     "or use split for a regular pattern",
                     *out_count, DIST_MAX_RANGES);
  return NULL;
}

static const char *pack_parts(DistPool *pool, const DistShardSpec *spec,
                              DistShardOptions *options) {
  options->most_ranges = options->part_count;
  for (size_t i = 0; i < spec->part_count; i++) {
    if (spec->parts[i] < 0)
      return dist_text(pool, "part %zu has the negative size %" PRId64 "; give sizes from 0 up", i,
                       spec->parts[i]);
    if (spec->parts[i] > DIST_MAX_TENSOR_BYTES - options->extent)
      return "the parts add up to more than 2^48, which no dim holds; give each part's size";
    options->words[i] = options->extent += spec->parts[i];
  }
  return NULL;
}

static int compare_ranges(const void *left, const void *right) {
  const DistRange *a = left, *b = right;
  return (a->begin > b->begin) - (a->begin < b->begin);
}

// Sorts the list.
static const char *check_list(DistPool *pool, size_t position, DistRange *list, size_t count) {
  qsort(list, count, sizeof *list, compare_ranges);
  int64_t reached = 0;
  for (const DistRange *range = list; range < list + count; range++) {
    if (range->begin < 0 || range->end < range->begin || range->end > DIST_MAX_TENSOR_BYTES)
      return dist_text(pool,
                       "ranges gives position %zu the range %" PRId64 ":%" PRId64
                       "; write begin:end, with 0 <= begin <= end <= the dim's size",
                       position, range->begin, range->end);
    if (range->begin == range->end)
      continue;
    if (range->begin < reached)
      return dist_text(pool,
                       "ranges gives position %zu index %" PRId64
                       " twice; only different positions may overlap, so remove one",
                       position, range->begin);
    reached = range->end;
  }
  return NULL;
}

static const char *check_cover(DistPool *pool, DistRange *ranges, size_t count,
                               int64_t *out_extent) {
  qsort(ranges, count, sizeof *ranges, compare_ranges);
  for (const DistRange *range = ranges; range < ranges + count; range++) {
    if (range->begin > *out_extent)
      return dist_text(pool,
                       "ranges gives %" PRId64 ":%" PRId64
                       " to no position; add it to a list, so that they cover the dim",
                       *out_extent, range->begin);
    if (range->end > *out_extent)
      *out_extent = range->end;
  }
  return NULL;
}

static const char *pack_ranges(DistPool *pool, const DistShardSpec *spec, size_t count,
                               DistShardOptions *options) {
  DistRange *sorted = DIST_NEW(pool, DistRange, count);
  if (!sorted)
    return "out of memory";
  if (count) {
    memcpy(sorted, spec->ranges, count * sizeof *sorted);
    memcpy(options->words + spec->list_count, spec->ranges, count * sizeof *sorted);
  }
  int64_t end = 0;
  for (size_t position = 0; position < spec->list_count; position++) {
    int64_t length = spec->range_counts[position];
    const char *problem = check_list(pool, position, sorted + end, (size_t)length);
    if (problem)
      return problem;
    options->words[position] = end += length;
    if (length > options->most_ranges)
      options->most_ranges = length;
  }
  return check_cover(pool, sorted, count, &options->extent);
}

const char *dist_shard_options_create(DistPool *pool, const DistShardSpec *spec,
                                      const DistShardOptions **out_options) {
  *out_options = NULL;
  size_t range_count = 0;
  const char *problem = check_choice(pool, spec);
  if (!problem && spec->range_counts)
    problem = count_ranges(pool, spec, &range_count);
  if (problem ||
      !(spec->parts || spec->range_counts || spec->split > 1 || spec->unit > 1 || spec->repeat))
    return problem;

  DistShardOptions head = {.split = spec->split ? spec->split : 1,
                           .unit = spec->unit ? spec->unit : 1,
                           .repeat = spec->repeat,
                           .part_count = spec->parts ? (int64_t)spec->part_count : 0,
                           .list_count = spec->range_counts ? (int64_t)spec->list_count : 0};
  head.most_ranges = head.split;
  head.word_count = head.part_count + head.list_count + 2 * (int64_t)range_count;
  DistShardOptions *options = dist_pool_alloc(pool, 1, dist_shard_options_bytes(&head));
  if (!options)
    return "out of memory";
  *options = head;
  if (spec->parts)
    problem = pack_parts(pool, spec, options);
  if (spec->range_counts)
    problem = pack_ranges(pool, spec, range_count, options);
  *out_options = problem ? NULL : options;
  return problem;
}

// Whether dist_shard_options_spec, and then dist_shard_options_create, stay within the block.
static bool is_safe_to_read(const DistShardOptions *options, int64_t word_count) {
  if (options->word_count != word_count || options->part_count < 0 || options->list_count < 0 ||
      options->part_count > word_count || options->list_count > word_count ||
      (options->part_count && options->list_count))
    return false;
  int64_t ends = options->part_count + options->list_count, last = 0;
  for (int64_t i = 0; i < ends; last = options->words[i++])
    if (options->words[i] < last)
      return false;
  return !options->list_count || last <= (word_count - ends) / 2;
}

bool dist_shard_options_are_valid(DistPool *pool, const int64_t *words, size_t count) {
  const size_t head_words = sizeof(DistShardOptions) / sizeof *words;
  const DistShardOptions *options = (const DistShardOptions *)words, *rebuilt = NULL;
  DistShardSpec spec;
  return count >= head_words && is_safe_to_read(options, (int64_t)(count - head_words)) &&
         dist_shard_options_spec(pool, options, &spec) &&
         !dist_shard_options_create(pool, &spec, &rebuilt) &&
         dist_shard_options_equal(options, rebuilt);
}
