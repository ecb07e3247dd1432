// A hash map from byte strings to pointers, in a pool.
#ifndef DIST_CORE_MAP_H
#define DIST_CORE_MAP_H

#include "core/pool.h"

#include <stdint.h>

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

// A key of any length, spelled number by number. Running out of memory shows in the pool.
typedef DIST_VECTOR(int64_t) DistKey;

void dist_key_add(DistPool *pool, DistKey *key, int64_t number);
void dist_key_add_all(DistPool *pool, DistKey *key, const int64_t *numbers, size_t count);

// dist_map_get and dist_map_put for such a key.
void *dist_map_find(const DistMap *map, const DistKey *key);
bool dist_map_add(DistPool *pool, DistMap *map, const DistKey *key, void *value);

#endif
