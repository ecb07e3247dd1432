#include "tools/dist-run/files/shape_text.h"

#include <inttypes.h>
#include <stdio.h>

ShapeText shape_text(const DistBox *shape, const char *element_name) {
  enum { ROOM_FOR_THE_END = 64 };
  ShapeText text;
  char *at = text.chars, *end = text.chars + sizeof text.chars;
  int dim = 0;
  for (; dim < shape->dim_count && end - at > ROOM_FOR_THE_END; dim++)
    at += shape->size[dim] < 0 ? snprintf(at, end - at, "?x")
                               : snprintf(at, end - at, "%" PRId64 "x", shape->size[dim]);
  snprintf(at, end - at, "%s%s", dim < shape->dim_count ? "...x" : "", element_name);
  return text;
}
