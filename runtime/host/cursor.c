#include "runtime/host/cursor.h"

#include <string.h>

// Runs up to this long are copied row by row in a loop of their own.
enum { NARROW_BYTES = 128 };

void distrt_cursor_start(DistrtCursor *cursor, const DistrtSpan *span, int64_t element_size,
                         int64_t skip) {
  int64_t run = element_size, position = (span->begin + skip) * element_size;
  int count = 0;
  for (int d = span->dim_count - 1; d >= 0; d--) {
    int64_t extent = span->extents[d], stride = span->strides[d] * element_size;
    if (extent == 1)
      continue;
    if (count == 0 && stride == run) {
      run *= extent;
    } else if (count > 0 && stride == cursor->extents[count - 1] * cursor->strides[count - 1]) {
      cursor->extents[count - 1] *= extent;
    } else {
      cursor->extents[count] = extent;
      cursor->strides[count++] = stride;
    }
  }
  cursor->base = span->data;
  cursor->dim_count = count;
  if (count == 0) {
    cursor->row = position;
    cursor->run = cursor->left = INT64_MAX;
    return;
  }
  cursor->row = 0;
  cursor->run = run;
  cursor->left = run - position % run;
  position /= run;
  for (int d = 0; d < count; d++) {
    cursor->at[d] = position % cursor->extents[d];
    cursor->row += cursor->at[d] * cursor->strides[d];
    position /= cursor->extents[d];
  }
}

typedef struct Rows {
  char *to;
  const char *from;
  int64_t to_stride, from_stride, count;
} Rows;

// With a constant `width` each memcpy is one move.
static inline __attribute__((always_inline)) void copy_exact(Rows rows, size_t width) {
#pragma GCC unroll 8
  for (int64_t i = 0; i < rows.count; i++)
    memcpy(rows.to + i * rows.to_stride, rows.from + i * rows.from_stride, width);
}

// Two moves that overlap cover any width from `move` to twice that.
static inline __attribute__((always_inline)) void copy_between(Rows rows, int64_t width,
                                                               int64_t move) {
  if (width == move) {
    copy_exact(rows, (size_t)move);
    return;
  }
  for (int64_t i = 0; i < rows.count; i++) {
    char *to = rows.to + i * rows.to_stride;
    const char *from = rows.from + i * rows.from_stride;
    memcpy(to, from, (size_t)move);
    memcpy(to + width - move, from + width - move, (size_t)move);
  }
}

static void copy_rows(Rows rows, int64_t width) {
  if (width < 2)
    copy_exact(rows, 1);
  else if (width < 4)
    copy_between(rows, width, 2);
  else if (width < 8)
    copy_between(rows, width, 4);
  else if (width < 16)
    copy_between(rows, width, 8);
  else if (width < 32)
    copy_between(rows, width, 16);
  else if (width < 64)
    copy_between(rows, width, 32);
  else
    copy_between(rows, width, 64);
}

static bool starts_row(const DistrtCursor *cursor, int64_t width) {
  return cursor->run == width && cursor->left == width;
}

// How many rows of `width` bytes lie ahead at one stride: whole runs, or slices of a longer one.
static int64_t rows_ahead(const DistrtCursor *cursor, int64_t width, int64_t *out_stride) {
  bool whole = starts_row(cursor, width);
  *out_stride = whole ? cursor->strides[0] : width;
  return whole ? cursor->extents[0] - cursor->at[0] : cursor->left / width;
}

static void advance_rows(DistrtCursor *cursor, int64_t width, int64_t rows) {
  if (starts_row(cursor, width))
    distrt_cursor_next_rows(cursor, rows);
  else
    distrt_cursor_advance(cursor, rows * width);
}

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

// Returns the bytes copied, which is 0 if the cursors are not both at the start of a row.
static int64_t copy_narrow(DistrtCursor *to, DistrtCursor *from, int64_t width, int64_t bytes) {
  Rows rows = {.to = distrt_cursor_address(to), .from = distrt_cursor_address(from)};
  rows.count = least(bytes / width, least(rows_ahead(to, width, &rows.to_stride),
                                          rows_ahead(from, width, &rows.from_stride)));
  if (rows.count == 0)
    return 0;
  if (rows.to != rows.from || rows.to_stride != rows.from_stride)
    copy_rows(rows, width);
  advance_rows(to, width, rows.count);
  advance_rows(from, width, rows.count);
  return rows.count * width;
}

void distrt_cursor_copy(DistrtCursor *to, DistrtCursor *from, int64_t bytes) {
  int64_t width = least(to->run, from->run);
  while (bytes > 0) {
    int64_t done = width <= NARROW_BYTES ? copy_narrow(to, from, width, bytes) : 0;
    if (done == 0) {
      done = least(bytes, least(to->left, from->left));
      char *target = distrt_cursor_address(to), *source = distrt_cursor_address(from);
      if (target != source)
        memmove(target, source, (size_t)done);
      distrt_cursor_advance(to, done);
      distrt_cursor_advance(from, done);
    }
    bytes -= done;
  }
}
