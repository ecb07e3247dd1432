// Arithmetic on sums over ranks, which can pass 64 bits.
#ifndef DIST_PLANNER_RESHARD_WIDE_H
#define DIST_PLANNER_RESHARD_WIDE_H

#include <stdint.h>

typedef __int128 DistWide;

static inline int64_t dist_saturate(DistWide value) {
  return value > INT64_MAX ? INT64_MAX : (int64_t)value;
}

static inline DistWide dist_wide_max(DistWide a, DistWide b) {
  return a > b ? a : b;
}

static inline int64_t dist_least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t dist_most(int64_t a, int64_t b) {
  return a > b ? a : b;
}

static inline int64_t dist_common_divisor(int64_t a, int64_t b) {
  while (b != 0) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

#endif
