// Events that tell the host how far the GPU has come: to name the transfer that is stuck, and to
// time a trace.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_MARKS_H
#define DIST_RUNTIME_BACKENDS_NCCL_MARKS_H

#include "runtime/backends/nccl/communicators.h"
#include "runtime/core/backend.h"

enum { DISTRT_PEERS_NAMED = 64 };

// Every transfer has an end. The rest exist only when tracing.
typedef struct DistrtMark {
  CUevent start, end;
  int peer_count;
  uint32_t *peers;
} DistrtMark;

typedef struct DistrtMarks {
  DistrtComms *comms;
  DistrtRank *rank;
  DistrtMark *list; // one for each instruction
  int count;
  CUevent now;  // ties the GPU's clock to the host's
  bool untimed; // the latest run has set them, and the trace does not have its times yet
  int finished; // while synchronizing, the transfers known to be complete
  DistrtBlocks memory;
} DistrtMarks;

// `marks` is zeroed. Destroy it even after an error.
DISTRT_MUST_USE DistrtStatus distrt_marks_create(DistrtMarks *marks, DistrtComms *comms,
                                                 DistrtRank *rank);
void distrt_marks_destroy(DistrtMarks *marks);

// Makes errors name this transfer. One past the last stands for no particular one.
void distrt_marks_describe(const DistrtMarks *marks, int transfer);
// Waits for the main stream. An error names the first transfer that has not completed.
DISTRT_MUST_USE DistrtStatus distrt_marks_synchronize(DistrtMarks *marks);

#endif
