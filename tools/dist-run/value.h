// An argument or result of the program, with this process's buffers for it.
#ifndef DIST_TOOLS_DIST_RUN_VALUE_H
#define DIST_TOOLS_DIST_RUN_VALUE_H

#include "tools/dist-run/files/box.h"
#include "tools/dist-run/files/terms.h"
#include "tools/dist-run/team.h"

// Tensors pass through the host, or between processes, in slabs of at most this size.
enum { VALUE_SLAB_BYTES = 4 << 20 };

typedef struct Value {
  const DistrtTensor *tensor;
  const DistElementInfo *element;
  char label[160]; // for messages: argument 2 ("bias")
  Shape shape;     // of the whole tensor; `?` sizes are filled in as they become known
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

// False if the rank holds no piece.
bool value_piece(const Value *value, int rank, Box *out_box);

// The size of this process's pieces, or INT64_MAX if it is more. A `?` counts as 0.
int64_t value_local_bytes(const Value *value, const Team *team);

bool value_allocate(Value *value, const Team *team, ToolError *error);

// Points `*out_elements` at host memory with the `box` of a local rank's piece, in which that must
// be contiguous. Device memory is copied to `spare`.
bool value_view(const Value *value, const Team *team, int rank, const Box *box, void *spare,
                const void **out_elements, ToolError *error);

#endif
