// How one mesh axis cuts one dim: what each of its `ways` positions keeps of `size` indices.
//
// A plain shard cuts as torch.chunk does, and has NULL for its options. Otherwise the dim is one or
// more parts side by side, each cut on its own at multiples of a unit, or each position lists its
// ranges. A position never keeps an index twice, though several positions may keep the same one.
#ifndef DIST_CORE_SHARD_H
#define DIST_CORE_SHARD_H

#include "core/pool.h"

#include <stdint.h>

// DIST_MAX_PARTS also bounds `split`, and one position's ranges.
enum { DIST_MAX_PARTS = 1 << 16, DIST_MAX_RANGES = 1 << 22 };

typedef struct DistRange {
  int64_t begin, end;
} DistRange;

// Options as a user gives them. Zero or NULL leaves one out.
typedef struct DistShardSpec {
  const int64_t *parts;
  size_t part_count;
  int64_t split, unit;
  bool repeat;
  const int64_t *range_counts; // for each position
  size_t list_count;
  const DistRange *ranges; // of all positions, one after another
} DistShardSpec;

// One flat block of words, so that it can be hashed and compared as bytes. Program files store it
// as it is, so a change here is a change of their format.
typedef struct DistShardOptions {
  int64_t split, unit, repeat; // 1, 1 and 0 by default
  int64_t part_count, list_count;
  int64_t extent;      // the size that parts or ranges fit
  int64_t most_ranges; // that one position keeps
  int64_t word_count;
  int64_t words[]; // where each part ends; or where each list ends, and then all the ranges
} DistShardOptions;

// Returns NULL, or why the spec is invalid. Options that change nothing give NULL.
const char *dist_shard_options_create(DistPool *pool, const DistShardSpec *spec,
                                      const DistShardOptions **out_options);

// Whether words from a file are a block that dist_shard_options_create gives.
bool dist_shard_options_are_valid(DistPool *pool, const int64_t *words, size_t count);

// The spec that gives these options. False when out of memory.
bool dist_shard_options_spec(DistPool *pool, const DistShardOptions *options,
                             DistShardSpec *out_spec);

size_t dist_shard_options_bytes(const DistShardOptions *options);
bool dist_shard_options_equal(const DistShardOptions *a, const DistShardOptions *b);

// Whether it has parts or ranges, which fit only their `extent`.
bool dist_shard_has_extent(const DistShardOptions *options);

// False if no index can be kept by several positions, whatever the size.
bool dist_shard_may_overlap(const DistShardOptions *options);

// One cut, whose options fit `size` and `ways`.
typedef struct DistCut {
  const DistShardOptions *options;
  int64_t size, ways;
} DistCut;

// Steps through what a position keeps, in the order of its buffer. `*cursor` starts at 0. Ranges
// that touch come as one, and none is empty.
bool dist_cut_next(DistCut cut, int64_t position, int64_t *cursor, DistRange *out_range);

// How many indices a position keeps.
int64_t dist_cut_size(DistCut cut, int64_t position);

// Whether some index is kept by several positions.
bool dist_cut_overlaps(DistCut cut);

// Whether every position keeps under `outer` all that it keeps under `inner`. It may miss that
// where their ranges do not ascend.
bool dist_cut_contains(DistCut outer, DistCut inner);

// Whether every position keeps the same under both, in the same order.
bool dist_cut_equal(DistCut a, DistCut b);

#endif
