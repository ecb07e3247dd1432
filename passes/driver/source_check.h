// Finds what MLIR's parser would explain badly, or not survive.
#ifndef DIST_PASSES_DRIVER_SOURCE_CHECK_H
#define DIST_PASSES_DRIVER_SOURCE_CHECK_H

#include "passes/driver/source.h"

enum { DIST_MAX_NESTING = 500 };

// Takes UTF-8 text. Refuses stray characters, an empty input and deep nesting.
bool dist_source_check(DistPool *pool, const DistSource *source, DistSourceError *out_error);

// The same for bytecode, which is also refused if it would crash MLIR's reader.
bool dist_source_check_bytecode(DistPool *pool, const DistSource *source,
                                DistSourceError *out_error);

#endif
