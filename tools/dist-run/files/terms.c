#include "tools/dist-run/files/terms.h"

#include <math.h>

static double combine_reals(DistrtReduce reduce, double a, double b) {
  if (reduce == DISTRT_REDUCE_SUM)
    return a + b;
  if (reduce == DISTRT_REDUCE_PROD)
    return a * b;
  return isnan(a) || (reduce == DISTRT_REDUCE_MAX ? a > b : a < b) ? a : b;
}

static int64_t combine_integers(DistrtReduce reduce, bool is_signed, int64_t a, int64_t b) {
  if (reduce == DISTRT_REDUCE_SUM)
    return (int64_t)((uint64_t)a + (uint64_t)b);
  if (reduce == DISTRT_REDUCE_PROD)
    return (int64_t)((uint64_t)a * (uint64_t)b);
  bool larger = reduce == DISTRT_REDUCE_MAX || reduce == DISTRT_REDUCE_ANY;
  return (is_signed ? a > b : (uint64_t)a > (uint64_t)b) == larger ? a : b;
}

static const DistElementInfo *as_reals(const DistElementInfo *element, int64_t *count) {
  *count *= element->bytes / dist_element_real(element)->bytes;
  return dist_element_real(element);
}

void terms_add(const Terms *terms, int term, const DistElementInfo *element, const void *elements,
               int64_t count, Total *totals) {
  const char *next = elements;
  element = as_reals(element, &count);
  for (Total *total = totals; count > 0; count--, total++, next += element->bytes)
    if (dist_element_is_float(element->type)) {
      double addend = dist_load_float(element, next);
      total->real = term ? combine_reals(terms->reduce, total->real, addend) : addend;
    } else {
      int64_t addend = dist_load_integer(element, next);
      total->integer =
          term ? combine_integers(terms->reduce, element->element_class == DIST_CLASS_SIGNED,
                                  total->integer, addend)
               : addend;
    }
}

void terms_finish(const Terms *terms, const DistElementInfo *element, const Total *totals,
                  int64_t count, void *out_elements) {
  char *next = out_elements;
  element = as_reals(element, &count);
  for (const Total *total = totals; count > 0; count--, total++, next += element->bytes)
    if (dist_element_is_float(element->type))
      dist_store_float(element, total->real / terms->divisor, next);
    else
      dist_store_integer(element, total->integer, next);
}
