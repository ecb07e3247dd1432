#include "core/pool.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK_BYTES = 4096, LARGEST_SHARED_BLOCK_BYTES = 1 << 20 };

typedef struct DistPoolBlock {
  struct DistPoolBlock *older;
  size_t used, size;
  alignas(max_align_t) unsigned char bytes[];
} DistPoolBlock;

static DistPoolBlock *add_block(DistPool *pool, size_t needed) {
#ifdef __SANITIZE_ADDRESS__
  // One block for each allocation lets AddressSanitizer see overruns.
  size_t size = needed;
#else
  size_t size = pool->newest ? 2 * pool->newest->size : FIRST_BLOCK_BYTES;
  if (size > LARGEST_SHARED_BLOCK_BYTES)
    size = LARGEST_SHARED_BLOCK_BYTES;
  if (size < needed)
    size = needed;
#endif
  DistPoolBlock *block = calloc(1, sizeof *block + size);
  if (!block)
    return NULL;
  block->older = pool->newest;
  block->size = size;
  pool->newest = block;
  return block;
}

void *dist_pool_alloc(DistPool *pool, size_t count, size_t item_size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, item_size, &bytes) || bytes > PTRDIFF_MAX / 2) {
    pool->exhausted = true;
    return NULL;
  }
  bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
  DistPoolBlock *block = pool->newest;
  if (!block || block->size - block->used < bytes)
    block = add_block(pool, bytes);
  if (!block) {
    pool->exhausted = true;
    return NULL;
  }
  block->used += bytes;
  return block->bytes + block->used - bytes;
}

void *dist_pool_copy(DistPool *pool, const void *items, size_t count, size_t item_size) {
  void *copy = dist_pool_alloc(pool, count, item_size);
  if (copy && count)
    memcpy(copy, items, count * item_size);
  return copy;
}

char *dist_pool_vformat(DistPool *pool, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  char *text = dist_pool_alloc(pool, size, 1);
  if (text)
    vsnprintf(text, size, format, again);
  va_end(again);
  return text;
}

char *dist_pool_format(DistPool *pool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = dist_pool_vformat(pool, format, arguments);
  va_end(arguments);
  return text;
}

bool dist_pool_grow(DistPool *pool, void *items_address, size_t *capacity, size_t item_size) {
  size_t larger = *capacity ? 2 * *capacity : 4;
  void *grown = dist_pool_alloc(pool, larger, item_size);
  if (!grown)
    return false;
  void *items;
  memcpy(&items, items_address, sizeof items);
  if (*capacity)
    memcpy(grown, items, *capacity * item_size);
  memcpy(items_address, &grown, sizeof grown);
  *capacity = larger;
  return true;
}

void dist_pool_release(DistPool *pool) {
  while (pool->newest) {
    DistPoolBlock *older = pool->newest->older;
    free(pool->newest);
    pool->newest = older;
  }
  pool->exhausted = false;
}

void dist_pool_adopt(DistPool *pool, DistPool *other) {
  DistPoolBlock **oldest = &other->newest;
  while (*oldest)
    oldest = &(*oldest)->older;
  *oldest = pool->newest;
  pool->newest = other->newest;
  other->newest = NULL;
}
