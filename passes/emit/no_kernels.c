// Stands in for passes/kernels until that has bodies, which override these.
#include "dialect/ir/ir.h"
#include "passes/kernels/kernels.h"
#define WEAK __attribute__((weak))
WEAK DistKernels *dist_kernels_create(DistPool *pool, MlirLocation l, bool c, const char *p) {
  (void)l, (void)c, (void)p;
  return dist_pool_alloc(pool, 1, sizeof(Distrt__Pb__Library));
}
WEAK bool dist_kernels_begin(DistKernels *k, DistBuilder *b, MlirOperation f) {
  (void)k, (void)b, (void)f;
  return true;
}
WEAK bool dist_kernels_emit(DistKernels *k, MlirOperation op) {
  (void)k;
  return dist_op_error(op, "%s cannot be compiled", dist_op_name(op));
}
WEAK Distrt__Pb__Library *dist_kernels_finish(DistKernels *k, bool c) {
  (void)c;
  return (Distrt__Pb__Library *)k;
}
WEAK void dist_kernels_destroy(DistKernels *k) {
  (void)k;
}
