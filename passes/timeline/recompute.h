// Lets the backward pass make values of the forward pass again, so that they need not be kept.
#ifndef DIST_PASSES_TIMELINE_RECOMPUTE_H
#define DIST_PASSES_TIMELINE_RECOMPUTE_H

#include "passes/timeline/timeline.h"

typedef enum DistRepeat {
  DIST_REPEAT_NEVER,
  // The copy takes its data through barriers. Use this for activations.
  DIST_REPEAT_FROM_DATA,
  // The copy takes its arguments through barriers. Use this for gathers and what follows from them.
  DIST_REPEAT_FROM_ARGUMENTS,
} DistRepeat;

// `repeats` has an entry for each task. Each forward task that it selects is copied, if the
// backward pass needs it, to just before the first op that does. The barriers keep CSE from merging
// a copy with its original. The backward pass must come after the forward pass. False when memory
// runs out.
bool dist_timeline_repeat(const DistTimeline *timeline, const DistRepeat *repeats);

// Selects the activations of the layers below `end_layer`, but for those that a later layer takes.
void dist_timeline_select_activations(const DistTimeline *timeline, int64_t end_layer,
                                      DistRepeat *repeats);

#endif
