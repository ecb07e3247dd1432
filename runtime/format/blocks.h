// Memory that is taken piece by piece and freed at once.
#ifndef DIST_RUNTIME_FORMAT_BLOCKS_H
#define DIST_RUNTIME_FORMAT_BLOCKS_H

#include "runtime/format/status.h"

#include <protobuf-c/protobuf-c.h>

// Zero-initialise it.
typedef struct DistrtBlocks {
  struct DistrtBlock *head;
  char *next;
  size_t left;
  bool exhausted; // some allocation has failed
} DistrtBlocks;

// Zeroed and aligned for any type. NULL only when out of memory, even for a count of 0.
void *distrt_blocks_take(DistrtBlocks *blocks, size_t count, size_t size);
void distrt_blocks_free(DistrtBlocks *blocks);

// Unpacks a message into the blocks.
DISTRT_MUST_USE DistrtStatus distrt_blocks_unpack(DistrtBlocks *blocks,
                                                  const ProtobufCMessageDescriptor *descriptor,
                                                  const void *data, size_t bytes,
                                                  ProtobufCMessage **out_message);

// Points `array` at `count` new items, or returns an error from the calling function.
#define DISTRT_TAKE(blocks, array, count)                                                          \
  do {                                                                                             \
    (array) = (__typeof__(array))distrt_blocks_take(blocks, count, sizeof *(array));               \
    if (!(array))                                                                                  \
      return distrt_out_of_memory();                                                               \
  } while (0)

#endif
