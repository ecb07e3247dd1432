// Finds what MLIR's parser would explain badly, or not survive.
#ifndef DIST_PASSES_DRIVER_SOURCE_CHECK_H
#define DIST_PASSES_DRIVER_SOURCE_CHECK_H

#include "passes/driver/source.h"

// Takes UTF-8 text. Refuses stray characters, an empty input and deep nesting.
bool dist_source_check(DistPool *pool, const DistSource *source, DistSourceError *out_error);

#endif
