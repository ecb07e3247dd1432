// The options of every pass. dist-opt sets them by name; dist-compile fills the struct.
#ifndef DIST_PASSES_COMMON_OPTIONS_H
#define DIST_PASSES_COMMON_OPTIONS_H

#include "core/pool.h"

#include <mlir-c/IR.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum DistSchedule {
  DIST_SCHEDULE_DEFAULT, // 1f1b with a backward pass, else gpipe
  DIST_SCHEDULE_GPIPE,
  DIST_SCHEDULE_1F1B,
} DistSchedule;

typedef enum DistCheckpoint {
  DIST_CHECKPOINT_NEVER,
  DIST_CHECKPOINT_ALWAYS,
  DIST_CHECKPOINT_EXCEPT_LAST,
} DistCheckpoint;

typedef enum DistWhen { DIST_WHEN_ALWAYS, DIST_WHEN_ASKED, DIST_WHEN_NO_COMPUTE } DistWhen;

enum { DIST_RANK_UNSET = -1 };

// Strings are borrowed.
typedef struct DistOptions {
  const char *entry;
  int64_t cur_rank; // DIST_RANK_UNSET takes it from the environment
  int64_t max_scratch;
  int64_t ranks_per_node; // 0: nodes are unknown
  int64_t bucket_bytes;
  int64_t prefetch;
  const char *pipeline_axis; // NULL: no pipeline
  const char *balance;       // "3,3,2"; NULL balances by estimated work
  int64_t chunks;
  DistSchedule schedule;
  DistCheckpoint checkpoint;
  DistWhen when;
  unsigned narrow_reductions;       // 0 or 1
  const struct DistRegistry *rules; // optional: a user's own reshard rules
  // Optional: lets the ranks of one program share the choice of rule (passes/reshard/plans.h).
  struct DistPlanCache *plans;
} DistOptions;

DistOptions dist_options_default(void);

// Sets the option that dist-opt calls `name`, such as "max-scratch" or "schedule". Returns NULL, or
// what is wrong with the value.
const char *dist_options_set(DistPool *pool, DistOptions *options, const char *name,
                             const char *value);
// The value that dist_options_set takes; NULL if there is none, or when memory runs out.
const char *dist_options_text(DistPool *pool, const DistOptions *options, const char *name);

// Whether --dist-pipeline has anything to do.
bool dist_options_ask_for_pipeline(const DistOptions *options);

// Fills in `cur_rank` from the launcher's environment, unless it is set already.
bool dist_options_resolve_rank(DistPool *pool, DistOptions *options, MlirLocation location);

#endif
