// An argument or result of the program, with this process's buffers for it.
#ifndef DIST_TOOLS_DIST_RUN_VALUE_H
#define DIST_TOOLS_DIST_RUN_VALUE_H

#include "core/box_walk.h"
#include "core/convert.h"
#include "tools/dist-run/files/shape_text.h"
#include "tools/dist-run/files/terms.h"
#include "tools/dist-run/team.h"

// Tensors pass through the host, or between processes, in slabs of at most this size.
enum { VALUE_SLAB_BYTES = 4 << 20 };

typedef struct Value {
  const DistrtTensor *tensor;
  const DistElementInfo *element;
  char label[160]; // for messages: argument 2 ("bias")
  DistBox shape;   // of the whole tensor; `?` sizes are filled in as they become known
  void **buffers;  // one for each rank of this process
  bool borrowed;   // the buffers are those of the argument that this result updates
  int index;
  const DistrtSession *sizer; // for a result, once it knows the `?` sizes of its pieces
} Value;

// `role` is "argument" or "result". Release the value whatever this returns.
bool value_init(Value *value, const Team *team, const char *role, int index,
                const DistrtTensor *tensor, ToolError *error);
void value_release(Value *value, const Team *team);

// Refuses a tensor of hand-written ranks whose pieces form no whole. `instead` names an option.
bool value_check_whole(const Value *value, const Team *team, const char *instead, ToolError *error);

Terms value_terms(const Value *value);

// The shape of a rank's buffer. False if the rank holds no piece.
bool value_piece(const Value *value, int rank, DistBox *out_box);

// A box of the whole tensor, and what takes it to its place in a rank's buffer.
typedef struct ValueBox {
  DistBox box;
  int64_t shift[DIST_MAX_DIMS];
} ValueBox;

typedef struct ValueBoxes {
  ValueBox *items;
  size_t count;
} ValueBoxes;

// The boxes that tile a rank's buffer. Free the items whatever this returns.
bool value_boxes(const Value *value, int rank, ValueBoxes *out_boxes, ToolError *error);

// The size of this process's pieces, or INT64_MAX if it is more. A `?` counts as 0.
int64_t value_local_bytes(const Value *value, const Team *team);

bool value_allocate(Value *value, const Team *team, ToolError *error);

// Points `*out_elements` at host memory with a `box` of a local rank's buffer, densely. That is
// `spare` unless the box lies so in the host's memory. It needs room for all that the box spans.
bool value_view(const Value *value, const Team *team, int rank, const DistBox *box, void *spare,
                const void **out_elements, ToolError *error);

#endif
