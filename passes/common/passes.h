// The passes. None calls another; docs/passes.md says how to add one.
#ifndef DIST_PASSES_COMMON_PASSES_H
#define DIST_PASSES_COMMON_PASSES_H

#include "core/pool.h"
#include "passes/common/options.h"

// A pass rewrites a builtin.module, with a pool of its own. It returns false after emitting a
// located error, or as soon as the pool runs out, which the driver reports.
typedef bool DistPass(DistPool *pool, MlirOperation module, const DistOptions *options);

DistPass dist_pass_record_world;
DistPass dist_pass_pipeline_prepare;
DistPass dist_pass_fsdp_store;
DistPass dist_pass_propagate;
DistPass dist_pass_fsdp_schedule;
DistPass dist_pass_pipeline_unroll;
DistPass dist_pass_fold_reshards;
DistPass dist_pass_fold_views;
DistPass dist_pass_bucket_reshards;
DistPass dist_pass_reshard_rank;
DistPass dist_pass_to_dense;

// On the module, from a pass whose sequel needs layouts until --dist-propagate has given them.
#define DIST_ATTR_WANTS_LAYOUTS "propagate.asked"

#endif
