// The passes and the pipeline. To add a pass, write its function, declare it here and describe it
// in Passes.td; to run it in every compile, add a line to pipeline.c.
#ifndef DIST_PASSES_DRIVER_PASSES_H
#define DIST_PASSES_DRIVER_PASSES_H

#include "dialect/support/pool.h"
#include "passes/driver/options.h"

// A pass rewrites a builtin.module, with a pool of its own. It returns false after emitting a
// located error, or as soon as the pool runs out, which the driver reports.
typedef bool DistPass(DistPool *pool, MlirOperation module, const DistOptions *options);

DistPass dist_pass_propagate;
DistPass dist_pass_fsdp;
DistPass dist_pass_pipeline;
DistPass dist_pass_fold_reshards;
DistPass dist_pass_bucket_reshards;
DistPass dist_pass_reshard;
DistPass dist_pass_to_dense;
DistPass dist_pass_lower;

// Whether --dist-pipeline has anything to do.
bool dist_options_ask_for_pipeline(const DistOptions *options);

bool dist_run_pass(DistPass *pass, MlirOperation module, const DistOptions *options);

// The half of the pipeline that all ranks share. Afterwards every tensor argument and result has a
// `dist.layout`. It leaves a module that is already lowered alone.
bool dist_lower_global(MlirOperation module, const DistOptions *options);

// One rank's dense program, as a new module for the caller to destroy; null after an error.
MlirOperation dist_lower_clone(MlirOperation global, const DistOptions *options, int64_t rank);

#endif
