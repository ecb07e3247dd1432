// What the attribute parsers share. A function that returns false or null has emitted an error.
#ifndef DIST_DIALECT_IR_SYNTAX_H
#define DIST_DIALECT_IR_SYNTAX_H

#include "dialect/ir/attributes.h"
#include "dialect/ir/glue.h"

typedef struct DistSyntax {
  DistParser *parser;
  DistPool *pool;
  const char *start; // of the attribute
} DistSyntax;

typedef DIST_VECTOR(int64_t) DistIntList;

// An error at `position`, or at the next token if that is NULL.
bool dist_syntax_error(DistSyntax *syntax, const char *position, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Passes if `problem`, the verdict of a check, is NULL.
bool dist_syntax_check(DistSyntax *syntax, const char *position, const char *problem);

// `form` shows what the whole construct looks like, for the error.
bool dist_syntax_expect(DistSyntax *syntax, char punctuation, const char *form);
// Takes one of `words`, which end in NULL, and gives its index. `what` names it for the error.
bool dist_syntax_word(DistSyntax *syntax, const char *what, const char *const *words,
                      int *out_index);
bool dist_syntax_reduce(DistSyntax *syntax, DistReduceKind *out_kind);
// [1, ?, 3], with DIST_DYNAMIC for a `?`. The items are never NULL.
bool dist_syntax_list(DistSyntax *syntax, bool allow_dynamic, DistIntList *out_list);

// What follows the word `shard`. Its options live in the pool.
bool dist_syntax_shard(DistSyntax *syntax, DistPlacement *placement);
MlirAttribute dist_syntax_route(DistSyntax *syntax);

#endif
