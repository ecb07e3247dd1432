// The work of the ops since the last dist op, before it becomes instructions.
//
// Each op queues its jobs as if it stood alone. While they wait, a matmul takes in the additions
// and the rounding that follow it (epilogue.c). When the queue is flushed, matmuls read through
// copies (bypass.c), and neighbouring kernels become one (merge.c).
//
// A buffer is written only by the op that allocates it, so a job may move anywhere after the jobs
// whose buffers it reads.
#ifndef DIST_PASSES_KERNELS_JOBS_QUEUE_H
#define DIST_PASSES_KERNELS_JOBS_QUEUE_H

#include "passes/kernels/jobs/product.h"

typedef struct DistLowering DistLowering;

typedef enum DistComputeJobKind {
  DIST_JOB_DROPPED,
  DIST_JOB_KERNEL,
  DIST_JOB_PRODUCT,
  DIST_JOB_COPY,
} DistComputeJobKind;

typedef struct DistComputeJob {
  DistComputeJobKind kind;
  MlirOperation op;
  union {
    DistKernel *kernel; // with its identities, and no schedule yet
    DistProduct product;
    struct {
      const DistView *from, *to;
    } copy;
  };
} DistComputeJob;

enum { DIST_MAX_WRITERS = 4 };

// What is known of a buffer that was allocated since the last flush.
typedef struct DistUses {
  bool outlives;                // something reads it after the flush
  bool rewritten;               // some of its elements are written twice
  DistComputeJob *open_product; // its matmul, as long as only one tensor has loads from it
  size_t read_count;
  size_t waiting_reads, waiting_writes; // during a flush: by the jobs that are still to come
  size_t writer_count;
  DistComputeJob *writers[DIST_MAX_WRITERS]; // the first kernels that write it
} DistUses;

typedef struct DistQueue {
  DistPool pool;
  DIST_VECTOR(DistComputeJob *) jobs;
  DistMap uses;
} DistQueue;

// Starts the record of a new buffer.
bool dist_queue_track(DistLowering *lowering, const DistBuffer *buffer);
// NULL for a buffer from before the last flush.
DistUses *dist_queue_uses(DistLowering *lowering, const DistBuffer *buffer);

// Notes that what `value` loads is needed by more than one op, or after the next flush.
void dist_queue_share(DistLowering *lowering, DistExpr *value);
void dist_queue_keep(DistLowering *lowering, DistExpr *value);

// Queues a copy of the job, and returns that.
DistComputeJob *dist_queue_push(DistLowering *lowering, const DistComputeJob *job);
// These queue a job of the current op.
bool dist_queue_nest(DistLowering *lowering, const DistNest *nest);
bool dist_queue_product(DistLowering *lowering, const DistProduct *product);
bool dist_queue_copy(DistLowering *lowering, const DistView *from, const DistView *to);

bool dist_queue_flush(DistLowering *lowering);

#endif
