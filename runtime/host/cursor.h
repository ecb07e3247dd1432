// Walks a span as rows of equal runs of adjacent elements.
#ifndef DIST_RUNTIME_HOST_CURSOR_H
#define DIST_RUNTIME_HOST_CURSOR_H

#include "runtime/host/combine.h"

// All in bytes. Dims that follow on in memory are merged; dim 0 is the innermost one outside a run.
typedef struct DistrtCursor {
  char *base;
  int64_t row;  // the offset of the current run
  int64_t run;  // the length of every run
  int64_t left; // what remains of the current one
  int dim_count;
  int64_t extents[DISTRT_MAX_DIMS], strides[DISTRT_MAX_DIMS], at[DISTRT_MAX_DIMS];
} DistrtCursor;

// Starts `skip` elements into the span, which must have an element there.
void distrt_cursor_start(DistrtCursor *cursor, const DistrtSpan *span, int64_t element_size,
                         int64_t skip);

static inline char *distrt_cursor_address(const DistrtCursor *cursor) {
  return cursor->base + cursor->row + (cursor->run - cursor->left);
}

// Moves to the start of a later run, at most to the end of dim 0. The last run wraps to the first.
static inline void distrt_cursor_next_rows(DistrtCursor *cursor, int64_t rows) {
  cursor->left = cursor->run;
  for (int d = 0; d < cursor->dim_count; d++, rows = 1) {
    cursor->at[d] += rows;
    cursor->row += rows * cursor->strides[d];
    if (cursor->at[d] < cursor->extents[d])
      return;
    cursor->at[d] = 0;
    cursor->row -= cursor->extents[d] * cursor->strides[d];
  }
}

// `bytes` is at most `left`.
static inline void distrt_cursor_advance(DistrtCursor *cursor, int64_t bytes) {
  cursor->left -= bytes;
  if (cursor->left == 0)
    distrt_cursor_next_rows(cursor, 1);
}

// Copies between two cursors of any shapes, and advances both.
void distrt_cursor_copy(DistrtCursor *to, DistrtCursor *from, int64_t bytes);

#endif
