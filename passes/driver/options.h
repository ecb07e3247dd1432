// The options of every pass. dist-opt sets them by name; dist-compile fills the struct.
#ifndef DIST_PASSES_DRIVER_OPTIONS_H
#define DIST_PASSES_DRIVER_OPTIONS_H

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

enum { DIST_RANK_UNSET = -1 };

// Strings are borrowed.
typedef struct DistOptions {
  const char *entry;
  int64_t cur_rank; // DIST_RANK_UNSET takes it from the environment
  int64_t max_scratch;
  int64_t bucket_bytes;
  int64_t prefetch;
  const char *pipeline_axis; // NULL: no pipeline
  const char *balance;       // "3,3,2"; NULL balances by estimated work
  int64_t chunks;
  DistSchedule schedule;
  DistCheckpoint checkpoint;
  const struct DistRegistry *rules; // optional: a user's own reshard rules
  // Optional: lets the ranks of one program share the choice of rule (passes/reshard/plans.h).
  struct DistPlanCache *plans;
} DistOptions;

DistOptions dist_options_default(void);

// Sets the option that dist-opt calls `name`, such as "max-scratch" or "schedule". A bad value is
// an error at `location`.
bool dist_options_set(DistOptions *options, MlirLocation location, const char *name,
                      const char *value);

// Fills in `cur_rank` from the launcher's environment, unless it is set already.
bool dist_options_resolve_rank(DistOptions *options, MlirLocation location);

#endif
