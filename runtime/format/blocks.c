#include "runtime/format/blocks.h"

#include <stdlib.h>

// Under AddressSanitizer every piece is a block of its own, so that overruns are caught.
#if defined(__SANITIZE_ADDRESS__)
#define SHARED_BLOCK_BYTES 0
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SHARED_BLOCK_BYTES 0
#endif
#endif
#ifndef SHARED_BLOCK_BYTES
#define SHARED_BLOCK_BYTES 16384
#endif

typedef struct DistrtBlock {
  struct DistrtBlock *next;
  max_align_t data[];
} DistrtBlock;

static void *add_block(DistrtBlocks *blocks, size_t bytes) {
  DistrtBlock *block = bytes < PTRDIFF_MAX / 2 ? calloc(1, sizeof *block + bytes) : NULL;
  if (!block) {
    blocks->exhausted = true;
    return NULL;
  }
  block->next = blocks->head;
  blocks->head = block;
  return block->data;
}

void *distrt_blocks_take(DistrtBlocks *blocks, size_t count, size_t size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes))
    bytes = SIZE_MAX;
  if (bytes + (bytes == 0) > SHARED_BLOCK_BYTES / 4)
    return add_block(blocks, bytes);
  bytes = (bytes + _Alignof(max_align_t) - 1) & ~(_Alignof(max_align_t) - 1);
  if (!blocks->next || bytes > blocks->left) {
    blocks->next = add_block(blocks, SHARED_BLOCK_BYTES);
    blocks->left = SHARED_BLOCK_BYTES;
    if (!blocks->next)
      return NULL;
  }
  blocks->next += bytes;
  blocks->left -= bytes;
  return blocks->next - bytes;
}

void distrt_blocks_free(DistrtBlocks *blocks) {
  while (blocks->head) {
    DistrtBlock *next = blocks->head->next;
    free(blocks->head);
    blocks->head = next;
  }
  *blocks = (DistrtBlocks){0};
}

static void *take_for_protobuf(void *blocks, size_t bytes) {
  return distrt_blocks_take(blocks, 1, bytes);
}

static void keep(void *blocks, void *memory) {
  (void)blocks, (void)memory;
}

DistrtStatus distrt_blocks_unpack(DistrtBlocks *blocks,
                                  const ProtobufCMessageDescriptor *descriptor, const void *data,
                                  size_t bytes, ProtobufCMessage **out_message) {
  ProtobufCAllocator allocator = {take_for_protobuf, keep, blocks};
  *out_message = protobuf_c_message_unpack(descriptor, &allocator, bytes, data);
  if (blocks->exhausted)
    return distrt_out_of_memory();
  if (!*out_message)
    return distrt_error(DISTRT_INVALID_PROGRAM, "its %s message is malformed",
                        descriptor->short_name);
  return NULL;
}
