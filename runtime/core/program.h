// A loaded program, as the executor sees it.
#ifndef DIST_RUNTIME_CORE_PROGRAM_H
#define DIST_RUNTIME_CORE_PROGRAM_H

#include "runtime/format/code.h"

typedef struct DistrtTensorEntry {
  DistrtTensor tensor; // first, so that a caller's pointer leads back here
  const Distrt__Pb__Tensor *source;
  // Each is filled in when it is first asked for, so that a large world costs only address space.
  DistrtPiece *pieces;
  int64_t *numbers; // the offsets and the shape of each piece
} DistrtTensorEntry;

struct DistrtProgram {
  const Distrt__Pb__Program *source;
  DistrtAppendix appendix;
  uint64_t checksum;
  int argument_count, tensor_count;
  DistrtTensorEntry *tensors; // the arguments, then the results
  DistrtBlocks memory;
};

// Text for messages, which lives to the end of the calling statement.
typedef struct DistrtText {
  char text[400];
} DistrtText;

// Such as `argument 2 ("wte.weight")`. `tensor` is an index into `tensors`.
DistrtText distrt_describe_tensor(const DistrtProgram *program, int tensor);
// Such as "tensor<8x?xf32>".
DistrtText distrt_describe_type(DistrtType type, int dim_count, const int64_t *shape);

#endif
