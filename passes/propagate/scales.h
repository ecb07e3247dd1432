// Multiplying by infinity or dividing by zero is not linear: terms of 1 and 0 become inf and NaN,
// where their sum becomes inf. So such an op has to take the sum.
#ifndef DIST_PASSES_PROPAGATE_SCALES_H
#define DIST_PASSES_PROPAGATE_SCALES_H

#include "passes/propagate/describe/description.h"

// Stops sums from passing through the op, and its tables from being cut by rows, if it divides by
// anything but non-zero constants, or multiplies by a value that an infinite constant reaches.
//
// This is no part of describing the op, because the later passes describe it again when its
// operands come from transfers, and must accept every choice that was made here.
void dist_restrict_scaling(DistDescription *description);

#endif
