// Finds where each layer of the forward pass begins.
#include "passes/timeline/timeline.h"

// A forward task in which data meets a layer's parameters.
typedef struct Anchor {
  size_t index;
  int64_t layer;
  const struct Anchor *previous; // in the longest chain that ends here
} Anchor;

static int64_t parameter_layer(const DistTimeline *timeline, const DistTask *task) {
  int64_t highest = DIST_NO_LAYER;
  for (size_t i = 0; i < task->inputs.count; i++) {
    const DistInput *input = &task->inputs.items[i];
    int64_t layer = dist_input_layer(timeline, input);
    if (!dist_input_reads_data(timeline, input) && layer > highest)
      highest = layer;
  }
  return highest;
}

// The end of the longest chain of anchors whose layers never go down. It leaves out the stray uses
// of tied weights.
static bool find_longest_chain(const DistTimeline *timeline, const Anchor **out_last) {
  Anchor *anchors = DIST_NEW(timeline->pool, Anchor, timeline->count);
  const Anchor **best_end = DIST_NEW(timeline->pool, const Anchor *, timeline->count); // by length
  if (!anchors || !best_end)
    return false;
  size_t longest = 0;
  for (size_t index = 0; index < timeline->count; index++) {
    const DistTask *task = &timeline->tasks[index];
    int64_t layer = parameter_layer(timeline, task);
    if (!task->is_forward || !task->reads_data || layer == DIST_NO_LAYER)
      continue;
    size_t low = 0, high = longest;
    while (low < high) {
      size_t middle = (low + high) / 2;
      if (best_end[middle]->layer <= layer)
        low = middle + 1;
      else
        high = middle;
    }
    anchors[index] = (Anchor){index, layer, low ? best_end[low - 1] : NULL};
    best_end[low] = &anchors[index];
    longest += low == longest;
  }
  *out_last = longest ? best_end[longest - 1] : NULL;
  return true;
}

static double result_bytes(MlirOperation op) {
  double bytes = 0;
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++) {
    DistShape shape;
    if (dist_shape_from_type(mlirValueGetType(mlirOperationGetResult(op, i)), &shape))
      bytes += (double)dist_sizes_volume(shape.dims, shape.dim_count) *
               (double)dist_element_info(shape.element)->bytes;
  }
  return bytes;
}

// For each task, the bytes of data made before it that the forward pass needs from it on.
static double *crossing_bytes(const DistTimeline *timeline) {
  double *crossing = DIST_NEW(timeline->pool, double, timeline->count + 1);
  bool *has_later_user = DIST_NEW(timeline->pool, bool, timeline->count);
  if (!crossing || !has_later_user)
    return NULL;
  for (size_t index = timeline->count; index-- > 0;) {
    const DistTask *task = &timeline->tasks[index];
    crossing[index] = crossing[index + 1] - (has_later_user[index] ? result_bytes(task->op) : 0);
    for (size_t i = 0; task->is_forward && i < task->inputs.count; i++) {
      const DistTask *maker = task->inputs.items[i].maker;
      if (maker && maker->reads_data && !has_later_user[maker->index]) {
        has_later_user[maker->index] = true;
        crossing[index] += result_bytes(maker->op);
      }
    }
  }
  return crossing;
}

// The latest of equal cuts, so that a partial is reduced before it crosses.
static size_t narrowest_cut(const double *crossing, size_t after, size_t latest) {
  size_t best = latest;
  for (size_t cut = latest; cut > after; cut--)
    if (crossing[cut] < crossing[best])
      best = cut;
  return best;
}

bool dist_timeline_find_layers(DistTimeline *timeline) {
  const Anchor *anchor = NULL;
  const double *crossing = crossing_bytes(timeline);
  if (!crossing || !find_longest_chain(timeline, &anchor))
    return false;
  for (size_t end = timeline->count; anchor; anchor = anchor->previous) {
    const Anchor *previous = anchor->previous;
    if (previous && previous->layer == anchor->layer)
      continue;
    size_t begin = previous ? narrowest_cut(crossing, previous->index, anchor->index) : 0;
    for (; end > begin; end--) {
      DistTask *task = &timeline->tasks[end - 1];
      if (task->is_forward && task->reads_data)
        task->layer = anchor->layer;
    }
  }
  return true;
}
