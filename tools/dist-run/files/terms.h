// Reduces the terms of a partial tensor in 64 bits, and rounds or wraps the outcome once.
#ifndef DIST_TOOLS_DIST_RUN_FILES_TERMS_H
#define DIST_TOOLS_DIST_RUN_FILES_TERMS_H

#include <distrt.h>

#include "core/convert.h"

// As in DistrtTensor.
typedef struct Terms {
  DistrtReduce reduce;
  int count, divisor;
} Terms;

#define TERMS_OF_A_WHOLE ((Terms){DISTRT_REDUCE_NONE, 1, 1})

typedef union Total {
  double real;
  int64_t integer;
} Total;

enum { TOTALS_PER_ELEMENT = 2 }; // at most, for a complex number

// Term 0 starts the totals.
void terms_add(const Terms *terms, int term, const DistElementInfo *element, const void *elements,
               int64_t count, Total *totals);

void terms_finish(const Terms *terms, const DistElementInfo *element, const Total *totals,
                  int64_t count, void *out_elements);

#endif
