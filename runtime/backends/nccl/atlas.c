#include "runtime/backends/nccl/atlas.h"

#include <stdlib.h>

enum { NO_SLOT = -1 };

DistrtStatus distrt_atlas_draw(DistrtAtlas *atlas, const DistrtBuffer *buffers, int count) {
  if (!atlas->places) {
    atlas->places = calloc((size_t)count + 1, sizeof *atlas->places);
    atlas->buffer_of_slot = calloc((size_t)count + 1, sizeof(int));
    atlas->slot_of_buffer = calloc((size_t)count + 1, sizeof(int));
  }
  if (!atlas->places || !atlas->buffer_of_slot || !atlas->slot_of_buffer)
    return distrt_out_of_memory();
  atlas->staging = count;
  atlas->slot_count = 0;
  int64_t place = 1;
  for (int b = 0; b <= count; b++) {
    if (place > INT64_MAX / 2)
      return distrt_error(DISTRT_OUT_OF_MEMORY, "a rank's tensors take over 2^62 bytes");
    atlas->places[b] = (char *)place; // NOLINT(performance-no-int-to-ptr): never dereferenced
    atlas->slot_of_buffer[b] = NO_SLOT;
    place += b < count ? buffers[b].bytes + 1 : 0;
  }
  return NULL;
}

void distrt_atlas_destroy(DistrtAtlas *atlas) {
  free((void *)atlas->places);
  free(atlas->buffer_of_slot);
  free(atlas->slot_of_buffer);
}

DistrtPointer distrt_atlas_find(const DistrtAtlas *atlas, const void *place) {
  if (!place)
    return (DistrtPointer){-1, 0};
  int first = 0;
  for (int count = atlas->staging + 1; count > 1; count -= count / 2)
    if ((intptr_t)atlas->places[first + count / 2] <= (intptr_t)place)
      first += count / 2;
  return (DistrtPointer){first, (intptr_t)place - (intptr_t)atlas->places[first]};
}

int distrt_atlas_slot(DistrtAtlas *atlas, int buffer) {
  if (atlas->slot_of_buffer[buffer] == NO_SLOT) {
    atlas->slot_of_buffer[buffer] = atlas->slot_count;
    atlas->buffer_of_slot[atlas->slot_count++] = buffer;
  }
  return atlas->slot_of_buffer[buffer];
}
