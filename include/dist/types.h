// Constants and enumerations that Dist's public headers share with the compiler.
#ifndef DIST_TYPES_H
#define DIST_TYPES_H

#include <stdint.h>

// The extent of a `?` dim. It is MLIR's value, so shapes pass between the two unchanged.
#define DIST_DYNAMIC INT64_MIN

typedef enum DistElementType {
  DIST_F64,
  DIST_F32,
  DIST_F16,
  DIST_BF16,
  DIST_I64,
  DIST_I32,
  DIST_I16,
  DIST_I8,
  DIST_UI8,
  DIST_I1,
  DIST_F8E4M3FN,
  DIST_F8E5M2,
  DIST_F8E8M0FNU,
  DIST_UI16,
  DIST_UI32,
  DIST_UI64,
  DIST_COMPLEX_F32,
  DIST_COMPLEX_F64,
} DistElementType;

typedef enum DistReduceKind {
  DIST_REDUCE_SUM,
  DIST_REDUCE_AVG,
  DIST_REDUCE_MAX,
  DIST_REDUCE_MIN,
  DIST_REDUCE_PROD,
  DIST_REDUCE_ANY,
  DIST_REDUCE_ALL,
} DistReduceKind;

typedef enum DistPlacementKind { DIST_REPLICATE, DIST_SHARD, DIST_PARTIAL } DistPlacementKind;

#endif
