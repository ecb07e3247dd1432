// A patch is a nest of loops that pairs elements of a tensor with places in a rank's buffer. Both
// are counted in row-major order, so a reshape changes no patch. Other views need its loops to
// follow their dims, and for that it is cut, into a few patches unless sizes share no factor.
#ifndef DIST_PLANNER_VIEWS_PATCH_H
#define DIST_PLANNER_VIEWS_PATCH_H

#include "planner/views/chain.h"

// A loop has at least 2 turns, and a buffer at most 2^48 places.
enum { DIST_MOST_PATCH_LOOPS = 48 };

typedef struct DistPatchLoop {
  int64_t size, stride, local_stride; // a `stride` of 0 repeats an element
} DistPatchLoop;

typedef struct DistPatch {
  int64_t offset, local_offset;
  int loop_count;
  DistPatchLoop loops[DIST_MOST_PATCH_LOOPS];
} DistPatch;

typedef DIST_VECTOR(DistPatch) DistPatches;

// For a box of a tensor that lies at `local` in a buffer.
DistPatch dist_patch_of_box(const DistShape *tensor, const DistBox *box, const DistShape *buffer,
                            const int64_t *local);

// The outermost dim of the shape that a stride other than 0 moves along by whole indices.
int dist_dim_of_stride(const DistShape *shape, int64_t stride, int64_t *out_step);

// Cuts patches, until it has used up `steps_left`.
typedef struct DistCutter {
  DistPool *pool;
  int64_t steps_left;
  DistPatches pending;
  DistPatches done; // what the latest call has made
} DistCutter;

// These two are false when the steps or the memory run out.

// Gives what lies in a part of a value, in terms of the part's operand.
bool dist_patch_pull(DistCutter *cutter, const DistPatch *patch, const DistShape *value,
                     const DistChainPart *part);

// Gives patches whose loops each follow one dim of the shape. For `boxes` they do so an index at a
// time, and at most `most_repeats` of them repeat.
bool dist_patch_align(DistCutter *cutter, const DistPatch *patch, const DistShape *shape,
                      bool boxes, int most_repeats);

#endif
