// The device memory that boxes are packed in.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_STAGING_H
#define DIST_RUNTIME_BACKENDS_NCCL_STAGING_H

#include "runtime/backends/nccl/communicators.h"
#include "runtime/backends/nccl/recorder.h"

// Zero it.
typedef struct DistrtGpuStaging {
  char *memory;
  int64_t bytes;
  bool registered;
} DistrtGpuStaging;

// Registering lets NCCL read and write the staging where it is. It requires that every rank of a
// call registers or none does, so all must agree to it.
bool distrt_staging_suits_registration(const DistrtRecorder *recorder, const DistrtSymbols *api);

// Makes room for the tape. The GPU must have finished with the old memory. It registers only once.
DISTRT_MUST_USE DistrtStatus distrt_gpu_staging_grow(DistrtGpuStaging *staging, DistrtComms *comms,
                                                     const ncclComm_t *groups,
                                                     const DistrtRecorder *recorder,
                                                     bool registers);
// After the communicators, which end the registrations.
void distrt_gpu_staging_destroy(DistrtGpuStaging *staging, const DistrtGpu *gpu);

#endif
