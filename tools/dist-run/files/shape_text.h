// dist-run keeps a shape as the box of all its elements, in which a negative size is a `?`.
#ifndef DIST_TOOLS_DIST_RUN_FILES_SHAPE_TEXT_H
#define DIST_TOOLS_DIST_RUN_FILES_SHAPE_TEXT_H

#include "core/box.h"

// A string by value, for messages: printf("%s", shape_text(...).chars).
typedef struct ShapeText {
  char chars[256];
} ShapeText;

// As in MLIR: "8x?xf32".
ShapeText shape_text(const DistBox *shape, const char *element_name);

#endif
