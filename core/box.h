// Tensor shapes, and boxes of elements within them.
#ifndef DIST_CORE_BOX_H
#define DIST_CORE_BOX_H

#include "core/element.h"

enum { DIST_MAX_DIMS = 16 };

// 256 TiB. Times the most ranks that there can be, a tensor's bytes still fit in 68 bits, so
// only totals over ranks need to saturate.
#define DIST_MAX_TENSOR_BYTES ((int64_t)1 << 48)

// A global tensor type. A dim is DIST_DYNAMIC for `?`.
typedef struct DistShape {
  DistElementType element;
  int dim_count;
  int64_t dims[DIST_MAX_DIMS];
} DistShape;

// A range of each dim. A `?` dim is always whole: offset 0 and size DIST_DYNAMIC.
typedef struct DistBox {
  int dim_count;
  int64_t offset[DIST_MAX_DIMS], size[DIST_MAX_DIMS];
} DistBox;

bool dist_shape_is_dynamic(const DistShape *shape);
DistBox dist_shape_box(const DistShape *shape);

// The product of `sizes`, counting a `?` as 1.
int64_t dist_sizes_volume(const int64_t *sizes, int dim_count);
int64_t dist_shape_volume(const DistShape *shape);
int64_t dist_box_volume(const DistBox *box);
// The length of the full pieces when `size` is cut into `count`, as torch.chunk cuts it.
int64_t dist_chunk_size(int64_t size, int64_t count);

// False if the size does not fit in 63 bits. Empty dims count as 1 for that, so that no product of
// some of the dims overflows either.
bool dist_box_bytes(const DistBox *box, size_t element_size, int64_t *out_bytes);

DistBox dist_box_moved(const DistBox *box, const int64_t *distance);
bool dist_box_equal(const DistBox *a, const DistBox *b);

// False if the boxes share no element.
bool dist_box_intersect(const DistBox *a, const DistBox *b, DistBox *out_box);
// The number of elements that they share. Neither may have a `?`.
int64_t dist_box_shared_volume(const DistBox *a, const DistBox *b);

// Narrows a range to piece `index` of `count`, as torch.chunk cuts it. An empty piece lies at the
// range's end.
void dist_range_chunk(int64_t count, int64_t index, int64_t *offset, int64_t *size);

#endif
