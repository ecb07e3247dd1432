// A call of BLAS, in row-major terms.
#ifndef DIST_PASSES_KERNELS_JOBS_PRODUCT_H
#define DIST_PASSES_KERNELS_JOBS_PRODUCT_H

#include "passes/kernels/library.h"

typedef struct DistMatrix {
  DistBuffer *buffer;
  DistSize offset;
  bool transposed;
  DistSize row_stride, batch_stride; // the rows are those in memory
} DistMatrix;

// c = a * b + bias + residual, or c += a * b, as compute.proto describes them.
typedef struct DistProduct {
  DistElementType type; // of a and b
  DistSize batch, rows, columns, depth;
  DistMatrix a, b, c;
  DistMatrix bias, residual; // only where they start; they may have no buffer
  bool accumulate, narrow;
} DistProduct;

// Makes each `count` neighbours in the batch one taller product, as they may be if they share `b`.
// False, with nothing changed, if their rows of `a` and `c` do not follow each other.
bool dist_product_stack_rows(DistSizes *sizes, DistProduct *product, DistSize count,
                             DistSize new_batch);

// Whether `a` times `b` is not stored transposed, has no gaps, and is one product.
bool dist_product_is_plain(const DistProduct *product);

bool dist_product_emit(DistLibrary *library, DistBuilder *builder, const DistProduct *product);

#endif
