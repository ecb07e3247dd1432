// Walks over a box's elements as they lie in row-major memory. No box here has a `?`.
#ifndef DIST_CORE_BOX_WALK_H
#define DIST_CORE_BOX_WALK_H

#include "core/box.h"

// The row-major index, among the elements of `outer`, of the first element of `inner`.
int64_t dist_box_start_in(const DistBox *inner, const DistBox *outer);
// One more than that of its last element, if it has any.
int64_t dist_box_end_in(const DistBox *inner, const DistBox *outer);

// Visits `inner` in row-major order, in the longest runs that are contiguous in `outer`.
typedef struct DistBoxRuns {
  int64_t start;  // of this run, as an index among the elements of `outer`
  int64_t length; // of every run
  int64_t left;
  int dim_count; // those that are not within a run
  int64_t size[DIST_MAX_DIMS], stride[DIST_MAX_DIMS], index[DIST_MAX_DIMS];
} DistBoxRuns;

// for (DistBoxRuns runs = dist_box_runs(inner, outer); runs.left; dist_box_runs_next(&runs))
DistBoxRuns dist_box_runs(const DistBox *inner, const DistBox *outer);
void dist_box_runs_next(DistBoxRuns *runs);

// Copies the dense elements of `inner` to their places among those of `outer`.
void dist_box_scatter(const DistBox *inner, const void *elements, const DistBox *outer,
                      size_t element_size, void *out_elements);

// Cuts a box's sizes, whatever its offsets, into consecutive row-major stretches of at most `most`
// elements, each a box. What a slab shares with another box is contiguous in that box too.
typedef struct DistSlabs {
  DistBox slab;
  bool done;
  DistBox whole;
  int cut_dim;
  int64_t step;
} DistSlabs;

// for (DistSlabs slabs = dist_slabs_of(shape, most); !slabs.done; dist_slabs_next(&slabs))
DistSlabs dist_slabs_of(const DistBox *shape, int64_t most);
void dist_slabs_next(DistSlabs *slabs);

#endif
