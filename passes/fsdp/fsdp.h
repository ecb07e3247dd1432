// The steps of --dist-fsdp, which fsdp.c runs. Each returns false after a
// located error, or when memory runs out.
#ifndef DIST_PASSES_FSDP_FSDP_H
#define DIST_PASSES_FSDP_FSDP_H

#include "passes/common/options.h"
#include "passes/timeline/timeline.h"

// An argument or result that is stored cut. Any other, and one with no dims, has a null `stored`.
typedef struct DistStoredPort {
  MlirAttribute stored, gathered;
  int axis;
  int64_t dim, layer;
} DistStoredPort;

typedef struct DistFsdp {
  DistPool *pool;
  const DistOptions *options;
  MlirOperation function;
  DistStoredPort *ports[2]; // by DistSide
  bool has_marks;
  // The buckets that fusing has built, as sets of ops.
  DistMap gathers, scatters;
} DistFsdp;

// Marks the reshards that the first steps insert, with the number of their argument or result,
// until they are fused. Attributes outlive the rewrites of propagation, and handles do not.
#define DIST_FSDP_GATHER "fsdp.gather"
#define DIST_FSDP_SCATTER "fsdp.scatter"
// What a port's dist.fsdp becomes once its dist.layout is the stored one.
#define DIST_FSDP_STORED "fsdp.stored"

// `is_stored` says whether dist_fsdp_store has run.
bool dist_fsdp_read_ports(DistFsdp *fsdp, bool is_stored);
// Afterwards `dist.layout` says it all, so a second run finds nothing to do.
bool dist_fsdp_drop_marks(const DistFsdp *fsdp);

// Gives the update its own copy of a parameter's cast. One shared with a layer's compute would keep
// the parameter gathered until the update.
bool dist_fsdp_copy_casts(const DistFsdp *fsdp);

// Finds the ops that can run on shards, and scatters each gradient where it enters them. Sets
// `out_on_shards` for each such task.
bool dist_fsdp_shard_updates(const DistFsdp *fsdp, const DistTimeline *timeline,
                             bool *out_on_shards);

// Gives the signature its stored layouts, and gathers the parameters for all other tasks.
bool dist_fsdp_store(const DistFsdp *fsdp, const DistTimeline *timeline, const bool *on_shards);

void dist_fsdp_erase_unused(const DistFsdp *fsdp);

// Moves each gather, and the work on its weights alone, down to where data first needs them.
bool dist_fsdp_sink_gathers(const DistFsdp *fsdp);

// Where a gathered parameter is only cast to a narrower float, casts its shard and gathers that.
bool dist_fsdp_narrow_gathers(const DistFsdp *fsdp);

// Joins each layer's gathers, and its scatters, into buckets.
bool dist_fsdp_fuse(DistFsdp *fsdp);

// Orders the body: gathers ahead of their uses, and updates one scatter behind their own.
bool dist_fsdp_prefetch(const DistFsdp *fsdp);

#endif
