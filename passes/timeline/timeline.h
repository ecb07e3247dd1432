// A function's body as a list of tasks, for the passes that schedule a model: what each op needs,
// whether it is in the forward pass, and which layer it belongs to.
//
// It is a snapshot. After changing the body, read it again.
#ifndef DIST_PASSES_TIMELINE_TIMELINE_H
#define DIST_PASSES_TIMELINE_TIMELINE_H

#include "core/map.h"
#include "dialect/ir/ops.h"

enum { DIST_NO_LAYER = -1 };

typedef struct DistTask DistTask;

// One use of a value of the body, by a task's op or by an op in its regions.
typedef struct DistInput {
  MlirOperation user;
  intptr_t position;
  MlirValue value;
  DistTask *maker; // NULL for an argument
} DistInput;

struct DistTask {
  MlirOperation op;
  size_t index;
  DIST_VECTOR(DistInput) inputs;
  bool is_forward; // a `dist.loss` result needs it; without such a result, every task is
  bool reads_data; // it depends on the elements of an argument that is no parameter
  // A task that reads no data has the highest `dist.layer` of the parameters that it depends on.
  // dist_timeline_find_layers gives the forward tasks that do read data theirs.
  int64_t layer;
};

typedef struct DistTimeline {
  DistPool *pool;
  MlirOperation function;
  DistTask *tasks; // all ops but the return, in order
  size_t count;
  DistTask end; // the return: input i is result i
  bool has_loss;
  // By argument. A parameter has a `dist.layer` or a `dist.fsdp`, or a result updates it.
  bool *is_parameter;
  int64_t *argument_layers;
  int64_t last_layer;
  DistMap task_of_op;
} DistTimeline;

// Functions here return false or NULL after a located error, or when memory runs out.

// The function must have one block and no calls.
DistTimeline *dist_timeline_read(DistPool *pool, MlirOperation function);

// Cuts the forward pass into runs of tasks, one for each layer. Between the last use of one layer's
// parameters and the first use of the next one's, the cut goes where the fewest bytes cross it. A
// parameter that is also used far from its layer, as tied weights are, does not disturb that.
bool dist_timeline_find_layers(DistTimeline *timeline);

// Moves the tensor work of the backward pass after all of the forward pass.
bool dist_timeline_sink_backward(const DistTimeline *timeline);

// The number of the argument that an input with no maker is.
size_t dist_input_argument(const DistInput *input);
bool dist_input_reads_data(const DistTimeline *timeline, const DistInput *input);
int64_t dist_input_layer(const DistTimeline *timeline, const DistInput *input);
void dist_input_set(DistInput *input, MlirValue value);

bool dist_task_makes_tensor(const DistTask *task);

// The inputs of an op that is not in the timeline, such as a clone of one that is. They come in
// the same order as the original's.
bool dist_task_read_inputs(const DistTimeline *timeline, DistTask *task);

#endif
