// From the cuts of an op's factors to the shards of a dim that holds those factors otherwise than
// one to one: merged with other dims, or only in part. And back, as a guess.
//
// 12 heads cut over 8 ranks are `unit = 64` in [768], and `split = 3, unit = 64` in the [2304] of
// [3, 12, 64]. A slice of the middle third of that is `unit = 64` again.
#ifndef DIST_PASSES_PROPAGATE_DERIVE_H
#define DIST_PASSES_PROPAGATE_DERIVE_H

#include "passes/propagate/describe/description.h"

// One axis's cut of a factor that a dim holds.
typedef struct DistTiedCut {
  DistTie tie;
  DistCut cut; // whose size is the whole factor's
} DistTiedCut;

typedef struct DistDerivation {
  bool exists;
  bool is_whole; // every position has all of the dim, so the shard is really a replica
  const DistShardOptions *options[DIST_MAX_AXES];
} DistDerivation;

// The simplest options that give each rank the same elements of the dim as these cuts do. The cuts
// come in the order in which they are made, outer factors first. Running out of memory shows in the
// description's pool.
DistDerivation dist_derive_shards(const DistDescription *description, const DistTiedCut *cuts,
                                  int count);

// Options for the factor that may give the dim `options`. False if none are in sight.
bool dist_guess_factor_options(const DistDescription *description, DistTie tie,
                               const DistShardOptions *options,
                               const DistShardOptions **out_options);

#endif
