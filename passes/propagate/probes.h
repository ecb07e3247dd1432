// Tells sizes apart by their values for a few sizes of the arguments' `?` dims.
//
// Exporters spell one size in many ways, through products, quotients and selects. Sizes that agree
// in every probe are taken to be equal. That is no proof, so whoever relies on it adds a check.
#ifndef DIST_PASSES_PROPAGATE_PROBES_H
#define DIST_PASSES_PROPAGATE_PROBES_H

#include "core/map.h"
#include "dialect/ir/ir.h"

enum { DIST_PROBES = 4 };

// The first probe has the largest sizes, and a different one for each dim.
typedef struct DistProbed {
  __int128 values[DIST_PROBES];
} DistProbed;

typedef struct DistProber {
  DistPool *pool;
  DistMap known;
  int64_t dim_count; // so far
} DistProber;

// False if the value is no integer that follows from dims and constants, or fails for some probe.
bool dist_probe(DistProber *prober, MlirValue value, DistProbed *out_probed);

DistProbed dist_probed_constant(int64_t value);
bool dist_probed_equal(const DistProbed *one, const DistProbed *other);
// False if it overflows.
bool dist_probed_multiply(DistProbed *product, const DistProbed *factor);

#endif
