#include "tools/dist-run/files/terms.h"

#include <math.h>

static double combine_reals(DistrtReduce reduce, double a, double b) {
  if (reduce == DISTRT_REDUCE_SUM)
    return a + b;
  if (reduce == DISTRT_REDUCE_PROD)
    return a * b;
  return isnan(a) || (reduce == DISTRT_REDUCE_MAX ? a > b : a < b) ? a : b;
}

static int64_t combine_integers(DistrtReduce reduce, int64_t a, int64_t b) {
  if (reduce == DISTRT_REDUCE_SUM)
    return (int64_t)((uint64_t)a + (uint64_t)b);
  if (reduce == DISTRT_REDUCE_PROD)
    return (int64_t)((uint64_t)a * (uint64_t)b);
  bool larger = reduce == DISTRT_REDUCE_MAX || reduce == DISTRT_REDUCE_ANY;
  return (larger ? a > b : a < b) ? a : b;
}

void terms_add(const Terms *terms, int term, const Element *element, const void *elements,
               int64_t count, Total *totals) {
  const char *next = elements;
  for (Total *total = totals; count > 0; count--, total++, next += element->size)
    if (element_is_float(element)) {
      double addend = element_load_float(element, next);
      total->real = term ? combine_reals(terms->reduce, total->real, addend) : addend;
    } else {
      int64_t addend = element_load_integer(element, next);
      total->integer = term ? combine_integers(terms->reduce, total->integer, addend) : addend;
    }
}

void terms_finish(const Terms *terms, const Element *element, const Total *totals, int64_t count,
                  void *out_elements) {
  char *next = out_elements;
  for (const Total *total = totals; count > 0; count--, total++, next += element->size)
    if (element_is_float(element))
      element_store_float(element, total->real / terms->divisor, next);
    else
      element_store_integer(element, total->integer, next);
}
