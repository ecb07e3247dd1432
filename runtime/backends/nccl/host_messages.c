#include "runtime/backends/nccl/host_messages.h"

#include <string.h>

enum { BOUNCE_BYTES = 4 << 20 };

_Static_assert((int)BOUNCE_BYTES >= DISTRT_MAX_WORLD, "an allgather needs a byte for each rank");

DistrtStatus distrt_bounce_create(DistrtComms *comms, DistrtBounce *out_bounce) {
  *out_bounce = (DistrtBounce){.comms = comms, .bytes = BOUNCE_BYTES};
  return distrt_gpu_allocate(comms->gpu, BOUNCE_BYTES, &out_bounce->memory);
}

// A copy with pageable memory may block until the stream is idle, with no deadline. So both
// directions wait for the stream first.
DistrtStatus distrt_upload(DistrtComms *comms, void *device, const void *host, size_t bytes) {
  const DistrtGpu *gpu = comms->gpu;
  DISTRT_TRY(distrt_comms_drain(comms, NULL, NULL));
  if (!bytes)
    return NULL;
  DISTRT_TRY(
      DISTRT_CUDA_CALL(gpu, cuMemcpyHtoDAsync, (CUdeviceptr)device, host, bytes, gpu->stream));
  return distrt_comms_drain(comms, NULL, NULL);
}

DistrtStatus distrt_download(DistrtComms *comms, const void *device, size_t bytes, void *out_host) {
  const DistrtGpu *gpu = comms->gpu;
  DISTRT_TRY(distrt_comms_drain(comms, NULL, NULL));
  if (!bytes)
    return NULL;
  DISTRT_TRY(
      DISTRT_CUDA_CALL(gpu, cuMemcpyDtoHAsync, out_host, (CUdeviceptr)device, bytes, gpu->stream));
  return distrt_comms_drain(comms, NULL, NULL);
}

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

static DistrtStatus allgather_part(DistrtBounce *bounce, const char *mine, size_t bytes,
                                   size_t stride, char *out_all) {
  DistrtComms *comms = bounce->comms;
  char *own = bounce->memory + (size_t)comms->rank * bytes;
  DISTRT_TRY(distrt_upload(comms, own, mine, bytes));
  distrt_watchdog_note_work(comms->watchdog, true);
  DISTRT_TRY(DISTRT_NCCL_CALL(comms, comms->world, ncclAllGather, own, bounce->memory, bytes,
                              ncclUint8, comms->world, comms->gpu->stream));
  if (stride == bytes || !out_all)
    return distrt_download(comms, bounce->memory, out_all ? bytes * (size_t)comms->size : 0,
                           out_all);
  for (size_t rank = 0; rank < (size_t)comms->size; rank++)
    DISTRT_TRY(
        distrt_download(comms, bounce->memory + rank * bytes, bytes, out_all + rank * stride));
  return NULL;
}

DistrtStatus distrt_bounce_allgather(DistrtBounce *bounce, const char *what, const char *mine,
                                     size_t bytes, char *out_all) {
  DistrtComms *comms = bounce->comms;
  if (comms->size == 1) {
    if (bytes)
      memmove(out_all, mine, bytes);
    return NULL;
  }
  distrt_comms_describe(comms, what, NULL, 0, NULL);
  if (!bytes) // still a barrier
    return allgather_part(bounce, "", 1, 1, NULL);
  size_t step = bounce->bytes / (size_t)comms->size;
  for (size_t done = 0; done < bytes; done += step)
    DISTRT_TRY(
        allgather_part(bounce, mine + done, least(step, bytes - done), bytes, out_all + done));
  return NULL;
}

DistrtStatus distrt_bounce_send(DistrtBounce *bounce, int to, const char *data, size_t bytes) {
  DistrtComms *comms = bounce->comms;
  bounce->peer = to;
  distrt_comms_describe(comms, "a host send", NULL, 1, &bounce->peer);
  for (size_t done = 0; done < bytes; done += bounce->bytes) {
    size_t part = least(bounce->bytes, bytes - done);
    DISTRT_TRY(distrt_upload(comms, bounce->memory, data + done, part));
    distrt_watchdog_note_work(comms->watchdog, true);
    DISTRT_TRY(DISTRT_NCCL_CALL(comms, comms->world, ncclSend, bounce->memory, part, ncclUint8, to,
                                comms->world, comms->gpu->stream));
  }
  return distrt_comms_drain(comms, NULL, NULL);
}

DistrtStatus distrt_bounce_receive(DistrtBounce *bounce, int from, size_t bytes, char *out_data) {
  DistrtComms *comms = bounce->comms;
  bounce->peer = from;
  distrt_comms_describe(comms, "a host receive", NULL, 1, &bounce->peer);
  for (size_t done = 0; done < bytes; done += bounce->bytes) {
    size_t part = least(bounce->bytes, bytes - done);
    distrt_watchdog_note_work(comms->watchdog, true);
    DISTRT_TRY(DISTRT_NCCL_CALL(comms, comms->world, ncclRecv, bounce->memory, part, ncclUint8,
                                from, comms->world, comms->gpu->stream));
    DISTRT_TRY(distrt_download(comms, bounce->memory, part, out_data + done));
  }
  return NULL;
}
