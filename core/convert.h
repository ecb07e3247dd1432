// Elements in memory as numbers, and casts between their types. Addresses need no alignment.
#ifndef DIST_CORE_CONVERT_H
#define DIST_CORE_CONVERT_H

#include "core/element.h"

// Floats only. Storing rounds once, as dist_float_narrow does.
double dist_load_float(const DistElementInfo *element, const void *address);
void dist_store_float(const DistElementInfo *element, double value, void *address);

// Integers and booleans only. Storing wraps, and so does loading a ui64 from 2^63 up.
int64_t dist_load_integer(const DistElementInfo *element, const void *address);
void dist_store_integer(const DistElementInfo *element, int64_t value, void *address);

// Floats convert to floats, complex numbers to complex numbers, and the rest to all but those.
bool dist_can_convert(const DistElementInfo *from, const DistElementInfo *to);

// Casts `count` dense elements to memory that does not overlap them, rounding once. False if a
// finite value is beyond the range of `to`: it has then become an infinity or a NaN, or wrapped.
bool dist_convert(const DistElementInfo *from, const void *values, int64_t count,
                  const DistElementInfo *to, void *out_values);

#endif
