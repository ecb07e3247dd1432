// A growing array. Running out of memory is noted, for the owner to check when it has finished.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_BYTES_H
#define DIST_RUNTIME_BACKENDS_NCCL_BYTES_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// Zero it, and free `data`.
typedef struct DistrtBytes {
  void *data;
  size_t size, capacity;
  bool exhausted;
} DistrtBytes;

static inline void distrt_bytes_add(DistrtBytes *bytes, const void *more, size_t size) {
  if (bytes->exhausted || !size)
    return;
  if (size > bytes->capacity - bytes->size) {
    void *grown = realloc(bytes->data, 2 * (bytes->size + size));
    bytes->exhausted = !grown;
    if (!grown)
      return;
    bytes->data = grown;
    bytes->capacity = 2 * (bytes->size + size);
  }
  memcpy((char *)bytes->data + bytes->size, more, size);
  bytes->size += size;
}

#endif
