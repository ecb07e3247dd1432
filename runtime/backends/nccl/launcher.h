// How a process learns its place in the job, and the unique id that NCCL needs to join it.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_LAUNCHER_H
#define DIST_RUNTIME_BACKENDS_NCCL_LAUNCHER_H

#include "runtime/core/backend.h"

enum { DISTRT_ID_BYTES = 128 };

typedef struct DistrtJob {
  int rank, world, local_rank;
  bool has_mpi; // its launcher may have set MPI up
} DistrtJob;

// From the environment that torchrun, mpirun, srun or Paddle's launcher sets. A process that none
// of them started is a world of one.
DISTRT_MUST_USE DistrtStatus distrt_job_from_environment(DistrtJob *out_job);

// Replaces every rank's `id` by rank 0's. If that goes over MPI, MPI has the last word on the job's
// rank and world.
DISTRT_MUST_USE DistrtStatus distrt_job_share_id(DistrtJob *job, const DistrtBackendSetup *setup,
                                                 char id[DISTRT_ID_BYTES]);

#endif
