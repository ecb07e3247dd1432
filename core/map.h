// A hash map from byte strings to pointers, in a pool.
#ifndef DIST_CORE_MAP_H
#define DIST_CORE_MAP_H

#include "core/pool.h"

// Zero-initialise a map to use it. Keys are copied and compared bytewise, so they must have no
// padding. An MLIR handle makes a key as it is: `&value, sizeof value`.
typedef struct DistMap {
  struct DistMapEntry *entries;
  size_t count, capacity;
} DistMap;

// The key's value, or NULL if it has none.
void *dist_map_get(const DistMap *map, const void *key, size_t key_size);

// Sets or replaces the key's value; false when out of memory.
bool dist_map_put(DistPool *pool, DistMap *map, const void *key, size_t key_size, void *value);

#endif
