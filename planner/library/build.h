// A plan on its way to a program. Functions that return false or NULL have set the program's error,
// or exhausted its pool.
#ifndef DIST_PLANNER_LIBRARY_BUILD_H
#define DIST_PLANNER_LIBRARY_BUILD_H

#include "planner/library/plan.h"
#include "planner/program/building.h"
#include "planner/reshard/bucket_needs.h"
#include "planner/roles/roles.h"

// One tensor's move.
typedef struct DistplanMove {
  const DistplanEntry *tensor;
  DistRequest *request; // between two layouts; NULL if it goes by lists of boxes
  DistBucketNeeds needs;
} DistplanMove;

typedef struct DistplanBuild {
  const Distplan *plan;
  DistProgram program;
  double routes; // of the tensors measured so far
  DistMap requests;
  DistGroups groups;
  DistRoles roles;
  // These have an entry for each rank. The last two are zero between uses.
  int64_t *sent_bytes, *entered_bytes;
  int64_t *tallies;
  struct DistplanExchange **exchanges;
} DistplanBuild;

// ---- ports.c ----

// A location's handle is its tensor, or NULL for the plan as a whole.
static inline DistLocation dist_entry_location(const DistplanEntry *tensor) {
  return (DistLocation){tensor};
}

DistCastEnd dist_entry_cast(const DistplanEntry *tensor);
DistElementType dist_entry_wire_type(const DistplanEntry *tensor);

bool dist_build_signature(DistplanBuild *build);

// Appends to a rank's instructions, in the tensor's name.
DistBuilder dist_build_rank(DistplanBuild *build, int64_t rank, const DistplanEntry *tensor);

DistShape dist_piece_shape(const DistplanEntry *tensor, const DistBox *box);

// These two record one rank's piece of a port, which is done once for each.
const DistView *dist_build_argument(DistBuilder *builder, size_t index, const DistShape *piece);
bool dist_build_result(DistBuilder *builder, size_t index, const DistView *view);

// ---- by_layouts.c and by_boxes.c ----

// Measuring fills in the move, adds to the build's routes, and finds what is wrong with a tensor
// before memory is spent on any.
bool dist_measure_by_layouts(DistplanBuild *build, DistPool *pool, DistplanMove *move);
bool dist_measure_by_boxes(DistplanBuild *build, DistPool *pool, DistplanMove *move);

// Splits the roles by a bucket.
bool dist_note_by_layouts(DistplanBuild *build, DistPool *pool, const DistplanMove *moves,
                          size_t count);

// Adds the instructions of a bucket to all roles. The pool is released afterwards.
bool dist_build_by_layouts(DistplanBuild *build, DistPool *pool, const DistplanMove *moves,
                           size_t count);
bool dist_build_by_boxes(DistplanBuild *build, DistPool *pool, const DistplanMove *moves,
                         size_t count);

#endif
