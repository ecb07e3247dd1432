// Memory that is freed all at once, and growable arrays in it.
#ifndef DIST_CORE_POOL_H
#define DIST_CORE_POOL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

// Zero-initialise a pool to use it. Every function here returns NULL or false when memory runs out
// and sets `exhausted`, so that the pool's owner can tell that failure from any other.
typedef struct DistPool {
  struct DistPoolBlock *newest;
  bool exhausted;
} DistPool;

// Zeroed room for `count` items, aligned for any type. A count of 0 still gives a pointer.
void *dist_pool_alloc(DistPool *pool, size_t count, size_t item_size);
void *dist_pool_copy(DistPool *pool, const void *items, size_t count, size_t item_size);
char *dist_pool_format(DistPool *pool, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *dist_pool_vformat(DistPool *pool, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

// Frees everything and leaves the pool ready for use.
void dist_pool_release(DistPool *pool);

// Takes over all of `other`'s memory, and leaves it empty.
void dist_pool_adopt(DistPool *pool, DistPool *other);

#define DIST_NEW(pool, type, count) ((type *)dist_pool_alloc((pool), (count), sizeof(type)))

// A growable array. Zero-initialise it, and always push with the same pool.
#define DIST_VECTOR(type)                                                                          \
  struct {                                                                                         \
    __typeof__(type) *items;                                                                       \
    size_t count, capacity;                                                                        \
  }

// Appends a value; false when out of memory. `vector` is a pointer, evaluated more than once.
#define DIST_PUSH(pool, vector, ...)                                                               \
  (((vector)->count < (vector)->capacity ||                                                        \
    dist_pool_grow((pool), &(vector)->items, &(vector)->capacity, sizeof *(vector)->items)) &&     \
   ((vector)->items[(vector)->count] = (__VA_ARGS__), ++(vector)->count))

// For DIST_PUSH: moves the full array that `*items_address` points at into a larger one.
bool dist_pool_grow(DistPool *pool, void *items_address, size_t *capacity, size_t item_size);

#endif
