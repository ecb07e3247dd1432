// Shapes, boxes within them, and a walk over a box's contiguous runs.
#ifndef DIST_TOOLS_DIST_RUN_FILES_BOX_H
#define DIST_TOOLS_DIST_RUN_FILES_BOX_H

#include "core/convert.h"

// As many dims as NumPy allows.
enum { SHAPE_MOST_DIMS = 64 };

// A negative size is a `?`.
typedef struct Shape {
  int dims;
  int64_t size[SHAPE_MOST_DIMS];
} Shape;

typedef struct Box {
  Shape shape;
  int64_t offset[SHAPE_MOST_DIMS];
} Box;

// A string by value, for messages: printf("%s", shape_text(...).chars).
typedef struct ShapeText {
  char chars[256];
} ShapeText;

// As in MLIR: "8x?xf32".
ShapeText shape_text(const Shape *shape, const char *element_name);

// False if the size does not fit in 63 bits. Empty dims count as 1 for that, so that no product of
// some of the dims overflows either.
bool shape_bytes(const Shape *shape, size_t element_size, int64_t *out_bytes);

// For a shape that shape_bytes accepts.
int64_t shape_volume(const Shape *shape);

bool shape_equal(const Shape *a, const Shape *b);

Box box_of_shape(const Shape *shape);

Box box_moved(const Box *box, const int64_t *distance);

// False if they share no element.
bool box_intersect(const Box *a, const Box *b, Box *out_common);

// The row-major index, among the elements of `outer`, of the first element of `inner`.
int64_t box_start_in(const Box *inner, const Box *outer);

// Visits `inner` in row-major order, in the longest runs that are contiguous in `outer`.
typedef struct BoxRuns {
  int64_t start;  // of this run, as an index among the elements of `outer`
  int64_t length; // of every run
  int64_t left;
  int dims; // those that are not within a run
  int64_t size[SHAPE_MOST_DIMS], stride[SHAPE_MOST_DIMS], index[SHAPE_MOST_DIMS];
} BoxRuns;

// for (BoxRuns runs = box_runs(inner, outer); runs.left; box_runs_next(&runs))
BoxRuns box_runs(const Box *inner, const Box *outer);
void box_runs_next(BoxRuns *runs);

// Copies the dense elements of `inner` to their places among those of `outer`.
void box_scatter(const Box *inner, const void *elements, const Box *outer, size_t element_size,
                 void *out_elements);

// Cuts a shape into consecutive row-major stretches of at most `most` elements, each a box. What a
// slab shares with another box is contiguous in that box too.
typedef struct Slabs {
  Box slab;
  bool done;
  Shape whole;
  int cut_dim;
  int64_t step;
} Slabs;

// for (Slabs slabs = slabs_of(shape, most); !slabs.done; slabs_next(&slabs))
Slabs slabs_of(const Shape *shape, int64_t most);
void slabs_next(Slabs *slabs);

#endif
