// Sizes that depend on `?` dims.
#ifndef DIST_RUNTIME_FORMAT_SIZES_H
#define DIST_RUNTIME_FORMAT_SIZES_H

#include "runtime/format/program.pb-c.h"
#include "runtime/format/status.h"

static inline bool distrt_size_is_valid(const Distrt__Pb__Program *program, int64_t size) {
  return size >= 0 || (uint64_t)~size < program->n_expressions;
}

static inline int64_t distrt_size_value(const int64_t *values, int64_t size) {
  return size >= 0 ? size : values[~size];
}

// Computes one value for each of the program's expressions from its `dim_count` dims.
DISTRT_MUST_USE DistrtStatus distrt_sizes_evaluate(const Distrt__Pb__Program *program,
                                                   const int64_t *dims, int64_t *out_values);
// Checks the program's requirements, and that every tensor has a sane size and holds its pieces.
DISTRT_MUST_USE DistrtStatus distrt_sizes_check(const Distrt__Pb__Program *program,
                                                const int64_t *values);
// The bytes of a dense box, or -1 if its nonzero extents span more than DISTRT_MAX_BYTES.
int64_t distrt_sizes_bytes(const int64_t *values, const int64_t *extents, size_t dim_count,
                           DistrtType type);

#endif
