// Copies, reductions and fills of strided boxes in host memory.
#ifndef DIST_RUNTIME_HOST_COMBINE_H
#define DIST_RUNTIME_HOST_COMBINE_H

#include "runtime/format/code.h"

// A run of a box's elements in row-major order, starting at element `begin`.
typedef struct DistrtSpan {
  char *data;    // the box's first element
  int dim_count; // 0 for plain dense memory of any length
  const int64_t *extents;
  const int64_t *strides; // in elements
  int64_t begin;
  bool is_typed; // otherwise it has its combination's type
  DistrtType type;
} DistrtSpan;

static inline DistrtSpan distrt_span_dense(void *data) {
  return (DistrtSpan){.data = data};
}

// `buffers` has the address of each of the rank's buffers. The view must not be empty.
static inline DistrtSpan distrt_span_of(const DistrtView *view, char *const *buffers,
                                        int64_t begin) {
  char *data = buffers[view->buffer] + view->offset * (int64_t)distrt_type_size(view->type);
  return (DistrtSpan){data, view->dim_count, view->extents, view->strides, begin, true, view->type};
}

// Reduces `count` elements of the sources, in order, scales them, and stores them in every target.
// One source is a copy, and none is a fill with the reduction's identity. The spans may differ in
// shape, and those of another type are cast to or from `type`. A target may be the very same span
// as a source, but must not otherwise overlap one. f16 and bf16 are combined and scaled in f32, and
// rounded once.
typedef struct DistrtCombine {
  DistrtType type;
  DistrtReduce reduce;
  DistrtScale scale; // {0, 0} also means none
  uint64_t fill;     // the bits that stand for the identity of DISTRT_REDUCE_NONE
  int64_t count;
  int source_count, target_count;
  const DistrtSpan *sources, *targets;
  int64_t skip;   // added to every span's `begin`
  bool portable;  // use no code that is chosen by processor; for tests
  bool streaming; // the targets are too large to be worth caching
} DistrtCombine;

static inline DistrtType distrt_span_type(const DistrtCombine *combine, const DistrtSpan *span) {
  return span->is_typed ? span->type : combine->type;
}

// What a fill stores, repeated over 8 bytes.
uint64_t distrt_fill_word(const DistrtCombine *fill);

void distrt_host_combine(const DistrtCombine *combine);

// Whether an operation that writes this many bytes in all should be `streaming`.
bool distrt_host_should_stream(int64_t bytes);

// Runs the routes that have no peers, fills first, and skips the others.
void distrt_host_run_local_routes(const DistrtRoute *routes, int route_count, char *const *buffers);

#endif
