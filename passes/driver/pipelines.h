// The pipelines, in MLIR's pass manager: as flags of dist-opt, and as dist-compile runs them.
#ifndef DIST_PASSES_DRIVER_PIPELINES_H
#define DIST_PASSES_DRIVER_PIPELINES_H

#include "passes/common/options.h"
#include "passes/driver/glue.h"

// Makes every pass and pipeline a flag. They take their `rules` and `plans` from `shared`, which
// must outlive them. Call it, or dist_instruments_create, once in a process.
void dist_passes_register(const DistOptions *shared);

// Parses MLIR's flags, which may name the passes, as dist_glue_instruments_create does.
DistInstruments *dist_instruments_create(const char *const *words, int count);

// --dist-lower in parts, so that the ranks can share the first.
typedef struct DistPipelines {
  MlirPassManager global, rank, dense;
  DistInstruments *instruments; // or NULL
  const char *activity;
} DistPipelines;

// `options` must outlive them. Destroy them whatever this returns.
bool dist_pipelines_create(DistPipelines *out_pipelines, DistPool *pool, MlirContext context,
                           const DistOptions *options, DistInstruments *instruments);
void dist_pipelines_destroy(DistPipelines *pipelines);

// Names what --mlir-timing counts from now on, outside the passes.
void dist_pipelines_time(DistPipelines *pipelines, const char *activity);

// Afterwards every tensor argument and result has a `dist.layout`.
bool dist_lower_global(DistPipelines *pipelines, MlirOperation module);
// One rank's dense program, as a new module for the caller to destroy; null after an error.
MlirOperation dist_lower_clone(DistPipelines *pipelines, MlirOperation global, int64_t rank);
// Finishes a module that is one rank's already.
bool dist_lower_to_dense(DistPipelines *pipelines, MlirOperation module);

#endif
