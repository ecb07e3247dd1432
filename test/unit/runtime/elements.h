// Plain scalar arithmetic on elements of any type: the oracle for the runtime's vector code.
#ifndef DIST_TEST_UNIT_RUNTIME_ELEMENTS_H
#define DIST_TEST_UNIT_RUNTIME_ELEMENTS_H

#include "runtime/format/types.h"

double element_get(DistrtType type, const void *data, int64_t index);
// Floats round to nearest even, and integers wrap.
void element_set(DistrtType type, void *data, int64_t index, double value);
// The value that `element_set` would store.
double element_round(DistrtType type, double value);
double element_reduce(DistrtReduce reduce, double a, double b);

// A whole number that looks random: 0 or 1 for i1, 0 to 6 for ui8, and otherwise -3 to 3.
double element_sample(DistrtType type, uint64_t stream, int64_t index);

#endif
