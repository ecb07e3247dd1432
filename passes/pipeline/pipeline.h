// The steps of --dist-pipeline, in the order in which pipeline.c runs them. Each returns false
// after a located error, or when memory runs out.
//
// Each argument and op of the propagated function is a unit, with a role that says when it runs.
// Units that need both samples and parameters are given a leg of the itinerary (schedule.h).
// Working back from the results then lists the items to build: a unit on a stage, whole or in
// pieces, and the slices and hand-offs between them. The new body is those items, unrolled over the
// schedule.
#ifndef DIST_PASSES_PIPELINE_PIPELINE_H
#define DIST_PASSES_PIPELINE_PIPELINE_H

#include "passes/pipeline/chunks.h"
#include "passes/pipeline/schedule.h"
#include "passes/timeline/timeline.h"

typedef enum DistRole {
  DIST_ROLE_SHARED,  // scalar work that any rank can do; it stays where it is
  DIST_ROLE_EARLY,   // needs no parameter or no sample; made on each stage that uses it
  DIST_ROLE_SAMPLED, // runs for each micro-batch, and gives its piece
  DIST_ROLE_SUMMED,  // a reduction over the batch: each micro-batch starts from the last one's
                     // result
  DIST_ROLE_LATE, // needs such a total, and so runs once, after all of that total's micro-batches
} DistRole;

enum { DIST_NO_STAGE = -1, DIST_NO_LEG = -1 };

// Legs count from 0. These phases stand before and after them.
enum { DIST_PHASE_BEFORE = -1, DIST_PHASE_AFTER = DIST_MAX_SLOTS, DIST_PHASE_RETURN };

typedef struct DistUnit DistUnit;
typedef struct DistItem DistItem;

typedef struct DistStageRange {
  int lowest, highest;
} DistStageRange;

// The reshards that were one dist.bucket.
typedef struct DistBundle {
  bool padded;
} DistBundle;

struct DistUnit {
  const DistTask *task; // NULL for an argument
  MlirValue argument;
  DistDescription *description;
  const DistBundle *bundle;
  DistRole role;
  bool reads_batch;
  int factor; // the one that follows the batch, or an argument's batch dim; or DIST_NO_FACTOR
  DistUnit *parameter;   // of those that it depends on, the argument with the highest layer
  int64_t layer;         // an argument's
  const DistUnit *mixer; // an early op that it depends on, after which samples cannot be told apart
  double work;
  int stage, leg;
  int latest_total;     // of a late unit: what dist_unit_latest_total gave
  DistStageRange users; // the stages that have its value in the forward pass
  DIST_VECTOR(DistItem *) items;
};

typedef struct DistUse {
  DistItem *item; // NULL for a value that stays as it is
  int result;
} DistUse;

typedef enum DistItemKind {
  DIST_ITEM_ARGUMENT, // a stage's copy
  DIST_ITEM_OP,
  DIST_ITEM_SLICE,
  DIST_ITEM_JOIN,
  DIST_ITEM_HAND_OFF,
} DistItemKind;

struct DistItem {
  DistItemKind kind;
  DistUnit *unit;
  int stage, phase;
  int factor;           // OP: the one to narrow, or DIST_NO_FACTOR. SLICE and JOIN: the dim.
  bool in_pieces;       // it has values for each micro-batch
  bool is_repeat;       // a checkpoint's second run of a forward op
  bool trails;          // it runs after its leg's hand-offs have been launched
  bool is_awaited;      // something that does not trail needs it
  DistUse source;       // SLICE, JOIN and HAND_OFF
  DistUse *inputs;      // OP: one for each of its task's
  MlirAttribute layout; // HAND_OFF
  MlirValue *values;    // once built: by micro-batch, and then by result
};

typedef struct DistPipeline {
  DistPool *pool;
  const DistOptions *options;
  MlirOperation function;
  const int64_t *is_stated; // by result: the user gave its layout
  DistMap bundles;          // op -> DistBundle
  DistTimeline *timeline;
  DistUnit *units; // the arguments, and then the tasks
  size_t argument_count, unit_count;
  DistBatch batch;
  DistMap sizes; // with a `?` batch: the whole sizes of the original tensors
  DistItinerary itinerary;
  DIST_VECTOR(int64_t) layers; // ascending
  int *layer_stages;           // for each of those
  DistMap stage_meshes;        // mesh and stage -> mesh
  DistUse *results;
} DistPipeline;

// ---- prepare.c: rewrites that keep every value ----

// Splits buckets into their reshards, and frees ops from destinations that they do not read.
bool dist_pipeline_loosen(DistPipeline *pipeline);
// Makes a sum that starts from `start` start from zero, and adds `start` afterwards.
bool dist_detach_start(DistPool *pool, const DistDescription *description, const DistPort *start);

// ---- units.c and classify.c ----

// Reads the units and the batch from the function as it is now. Only arguments get their roles.
bool dist_pipeline_read_units(DistPipeline *pipeline);
// Reads the units, and gives each its role.
bool dist_pipeline_classify(DistPipeline *pipeline);

DistUnit *dist_unit_of(const DistPipeline *pipeline, const DistInput *input);
// NULL for a scalar.
const DistPort *dist_unit_port(const DistUnit *unit, const DistInput *input);
// The dim of one of the unit's values that follows `factor`, or -1.
int dist_unit_dim(const DistUnit *unit, MlirValue value, int factor);
// The factor along which the op can give just a micro-batch's piece of that dim; or DIST_NO_FACTOR.
int dist_unit_narrowing_factor(const DistPipeline *pipeline, const DistUnit *unit, MlirValue value,
                               int dim);
bool dist_unit_is_in_leg(const DistUnit *unit);
bool dist_unit_is_backward(const DistUnit *unit);
// Counting a `?` as a typical sequence length.
double dist_value_bytes(MlirValue value);

// ---- balance.c, stages.c and meshes.c: each unit's stage and leg ----

// Shares the layers among the positions of the pipeline axis.
bool dist_pipeline_balance(DistPipeline *pipeline, int stage_count);
int dist_pipeline_stage_of_layer(const DistPipeline *pipeline, int64_t layer);
// The stage of a result's layer, or of the argument that it updates; or DIST_NO_STAGE.
int dist_pipeline_stage_of_result(const DistPipeline *pipeline, size_t result);

bool dist_pipeline_assign_stages(DistPipeline *pipeline, int stage_count);
// Without a pipeline axis, the meshes that the ops are on already are the stages.
bool dist_pipeline_adopt_meshes(DistPipeline *pipeline);

// ---- totals.c ----

// The last leg with a total that the op needs, itself or through late units; or DIST_NO_LEG.
int dist_unit_latest_total(const DistPipeline *pipeline, const DistUnit *unit);
// Splits legs, and has them wait for others, so that each total is complete before samples meet it.
bool dist_pipeline_await_totals(DistPipeline *pipeline);

// ---- items.c ----

bool dist_pipeline_list_items(DistPipeline *pipeline);

// ---- signature.c ----

// The layout on just that stage's ranks. One whose mesh lacks the axis is left as it is, and so is
// any when memory runs out.
MlirAttribute dist_pipeline_layout_on(DistPipeline *pipeline, MlirAttribute layout, int stage);
// The layout on the stages that hold the argument. The items must be listed.
MlirAttribute dist_pipeline_argument_layout(DistPipeline *pipeline, size_t argument);
// Where a result is returned if it is made on `stage`.
MlirAttribute dist_pipeline_result_layout(DistPipeline *pipeline, size_t result, int stage);
bool dist_pipeline_write_arguments(DistPipeline *pipeline);
bool dist_pipeline_write_results(DistPipeline *pipeline);

// ---- unroll.c ----

// Replaces the body.
bool dist_pipeline_unroll(DistPipeline *pipeline);

#endif
