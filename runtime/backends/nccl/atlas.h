// Made-up addresses for a rank's buffers, so that a run can be worked out before any is bound.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_ATLAS_H
#define DIST_RUNTIME_BACKENDS_NCCL_ATLAS_H

#include "runtime/format/code.h"

// Zero it. Its last buffer, after the rank's own, is the staging.
typedef struct DistrtAtlas {
  int staging;
  char **places;
  // The buffers that the move kernels touch each have a slot in their table of addresses.
  int slot_count;
  int *buffer_of_slot, *slot_of_buffer;
} DistrtAtlas;

// For the buffers' current sizes. It forgets the slots.
DISTRT_MUST_USE DistrtStatus distrt_atlas_draw(DistrtAtlas *atlas, const DistrtBuffer *buffers,
                                               int count);
void distrt_atlas_destroy(DistrtAtlas *atlas);

// NULL is in buffer -1.
DistrtPointer distrt_atlas_find(const DistrtAtlas *atlas, const void *place);
int distrt_atlas_slot(DistrtAtlas *atlas, int buffer);

#endif
