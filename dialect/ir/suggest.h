// "Did you mean" for messages.
#ifndef DIST_DIALECT_IR_SUGGEST_H
#define DIST_DIALECT_IR_SUGGEST_H

#include "core/element.h"
#include "dialect/ir/ir.h"

// The candidate that `word` is most likely a misspelling of, or NULL. The list ends in NULL.
const char *dist_nearest_word(MlirStringRef word, const char *const *candidates);

// "; did you mean 'shard'?", or "; expected a, b or c" if no candidate is near.
const char *dist_suggestion(DistPool *pool, MlirStringRef word, const char *const *candidates);

// Reads a reduce kind's name. NULL on success, or else a message.
const char *dist_reduce_from_word(DistPool *pool, MlirStringRef word, DistReduceKind *out_kind);

#endif
