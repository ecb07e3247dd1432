#include "core/map.h"

#include <string.h>
#include <xxhash.h>

typedef struct DistMapEntry {
  uint64_t hash;
  const void *key; // NULL in a free entry
  size_t key_size;
  void *value;
} DistMapEntry;

// The key's entry, or the free one where it belongs. The map is never more than half full.
static DistMapEntry *find(const DistMap *map, uint64_t hash, const void *key, size_t key_size) {
  for (size_t index = hash;; index++) {
    DistMapEntry *entry = &map->entries[index & (map->capacity - 1)];
    if (!entry->key || (entry->hash == hash && entry->key_size == key_size &&
                        (key_size == 0 || memcmp(entry->key, key, key_size) == 0)))
      return entry;
  }
}

static bool grow(DistPool *pool, DistMap *map) {
  DistMap larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
  larger.entries = DIST_NEW(pool, DistMapEntry, larger.capacity);
  if (!larger.entries)
    return false;
  for (size_t index = 0; index < map->capacity; index++) {
    const DistMapEntry *entry = &map->entries[index];
    if (entry->key)
      *find(&larger, entry->hash, entry->key, entry->key_size) = *entry;
  }
  *map = larger;
  return true;
}

void *dist_map_get(const DistMap *map, const void *key, size_t key_size) {
  return map->count ? find(map, XXH3_64bits(key, key_size), key, key_size)->value : NULL;
}

bool dist_map_put(DistPool *pool, DistMap *map, const void *key, size_t key_size, void *value) {
  if (2 * (map->count + 1) > map->capacity && !grow(pool, map))
    return false;
  uint64_t hash = XXH3_64bits(key, key_size);
  DistMapEntry *entry = find(map, hash, key, key_size);
  if (!entry->key) {
    const void *copy = dist_pool_copy(pool, key, key_size, 1);
    if (!copy)
      return false;
    *entry = (DistMapEntry){.hash = hash, .key = copy, .key_size = key_size};
    map->count++;
  }
  entry->value = value;
  return true;
}

void dist_key_add(DistPool *pool, DistKey *key, int64_t number) {
  (void)DIST_PUSH(pool, key, number);
}

void dist_key_add_all(DistPool *pool, DistKey *key, const int64_t *numbers, size_t count) {
  for (size_t index = 0; index < count; index++)
    dist_key_add(pool, key, numbers[index]);
}

void *dist_map_find(const DistMap *map, const DistKey *key) {
  return dist_map_get(map, key->items, key->count * sizeof *key->items);
}

bool dist_map_add(DistPool *pool, DistMap *map, const DistKey *key, void *value) {
  return dist_map_put(pool, map, key->items, key->count * sizeof *key->items, value);
}
