// Host memory on its way to or from the GPU, and through it to other ranks. All of these wait.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_HOST_MESSAGES_H
#define DIST_RUNTIME_BACKENDS_NCCL_HOST_MESSAGES_H

#include "runtime/backends/nccl/communicators.h"

// The device memory that messages pass through.
typedef struct DistrtBounce {
  DistrtComms *comms;
  char *memory;
  size_t bytes;
  uint32_t peer; // of the latest send or receive
} DistrtBounce;

DISTRT_MUST_USE DistrtStatus distrt_bounce_create(DistrtComms *comms, DistrtBounce *out_bounce);

DISTRT_MUST_USE DistrtStatus distrt_bounce_allgather(DistrtBounce *bounce, const char *what,
                                                     const char *mine, size_t bytes, char *out_all);
DISTRT_MUST_USE DistrtStatus distrt_bounce_send(DistrtBounce *bounce, int to, const char *data,
                                                size_t bytes);
DISTRT_MUST_USE DistrtStatus distrt_bounce_receive(DistrtBounce *bounce, int from, size_t bytes,
                                                   char *out_data);

// These name what they wait for as distrt_comms_describe last did.
DISTRT_MUST_USE DistrtStatus distrt_upload(DistrtComms *comms, void *device, const void *host,
                                           size_t bytes);
DISTRT_MUST_USE DistrtStatus distrt_download(DistrtComms *comms, const void *device, size_t bytes,
                                             void *out_host);

#endif
