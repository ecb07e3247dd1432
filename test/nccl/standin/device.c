// Devices, contexts and memory.
#include "test/nccl/standin/standin.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 64, MOST_NESTING = 16, ALIGNMENT = 256, WIDEST_WORD = 16, GARBAGE = 0xA5 };
enum { HOPPER = 9 };
#define DEVICE_BYTES ((size_t)80 << 30)

// No x86-64 or AArch64 process can map an address with this bit.
#define DEVICE_BIT ((uintptr_t)1 << 55)

struct CUctx_st {
  int retained;
};

// The threads that last accessed a byte. Each launch's have higher numbers than any before.
typedef struct Mark {
  uint32_t writer : 31, is_constant : 1, reader;
} Mark;

typedef struct Allocation {
  struct Allocation *next;
  char *memory;
  size_t bytes;
  Mark *marks; // for each byte, once a program's kernel has touched any
} Allocation;

static struct CUctx_st contexts[MOST_DEVICES];
static _Thread_local CUcontext current[MOST_NESTING];
static _Thread_local int nesting;
static Allocation *allocations;
static int64_t bytes_in_use;
static uint32_t several_threads; // of the current launch; its single ones follow
static size_t access_count, accessed_bytes;

static int device_count(void) {
  const char *count = getenv("STANDIN_DEVICES");
  return count ? (int)strtol(count, NULL, 10) : MOST_DEVICES;
}

int standin_generation(void) {
  const char *generation = getenv("STANDIN_GENERATION");
  return generation ? (int)strtol(generation, NULL, 10) : HOPPER;
}

int standin_current_device(const char *function) {
  REQUIRE(nesting > 0, "%s with no current context", function);
  return (int)(current[nesting - 1] - contexts);
}

CUresult cuGetErrorString(CUresult error, const char **pStr) {
  *pStr = error == CUDA_ERROR_NO_DEVICE       ? "no CUDA-capable device is detected"
          : error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory"
          : error == CUDA_ERROR_NOT_SUPPORTED ? "the stand-in cannot execute PTX"
                                              : "an injected failure";
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned Flags) {
  CALL(CUDA_ERROR_UNKNOWN, "flags=%u", Flags);
  return device_count() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDeviceGetCount(int *count) {
  CALL(CUDA_ERROR_UNKNOWN, "count=%d", device_count());
  *count = device_count();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  CALL(CUDA_ERROR_UNKNOWN, "device=%d", ordinal);
  REQUIRE(ordinal >= 0 && ordinal < device_count() && ordinal < MOST_DEVICES,
          "there is no device %d", ordinal);
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
  CALL(CUDA_ERROR_UNKNOWN, "attribute=%d device=%d", attrib, dev);
  REQUIRE(attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, "attribute %d is not modelled",
          attrib);
  *pi = standin_generation();
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
  CALL(CUDA_ERROR_UNKNOWN, "device=%d", dev);
  *pctx = &contexts[dev];
  contexts[dev].retained++;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
  CALL(CUDA_ERROR_UNKNOWN, "device=%d", dev);
  REQUIRE(contexts[dev].retained-- > 0, "a context is released more often than retained");
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
  LOCKED;
  REQUIRE(ctx && ctx->retained && nesting < MOST_NESTING,
          "a dead context is pushed, or none popped");
  current[nesting++] = ctx;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx) {
  standin_current_device(__func__);
  *pctx = current[--nesting];
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
  if (!nesting)
    return CUDA_ERROR_INVALID_CONTEXT;
  *device = standin_current_device(__func__);
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
  CUDA_CALL("device=%d", standin_current_device(__func__));
  standin_forbid_in_capture(__func__);
  standin_finish_all();
  return CUDA_SUCCESS;
}

void standin_reserve(int64_t bytes) {
  bytes_in_use += bytes;
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
  CUDA_CALL("used=%lld", (long long)bytes_in_use);
  *total = DEVICE_BYTES;
  *free = DEVICE_BYTES - (size_t)bytes_in_use;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
  LOCKED;
  standin_current_device(__func__);
  standin_forbid_in_capture(__func__);
  REQUIRE(bytesize, "cuMemAlloc of no bytes");
  void *memory;
  if (standin_call(__func__, "bytes=%zu", bytesize) ||
      posix_memalign(&memory, ALIGNMENT, bytesize + WIDEST_WORD))
    return CUDA_ERROR_OUT_OF_MEMORY;
  memset(memory, GARBAGE, bytesize + WIDEST_WORD);
  standin_reserve((int64_t)bytesize);
  Allocation *allocation = standin_allocate(sizeof *allocation);
  *allocation = (Allocation){allocations, memory, bytesize, NULL};
  allocations = allocation;
  *dptr = (uintptr_t)memory | DEVICE_BIT;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr) {
  CUDA_CALL("address=%#llx", dptr);
  standin_forbid_in_capture(__func__);
  standin_finish_all();
  Allocation **link = &allocations;
  while (*link && ((uintptr_t)(*link)->memory | DEVICE_BIT) != dptr)
    link = &(*link)->next;
  Allocation *allocation = *link;
  REQUIRE(allocation, "cuMemFree of %#llx, which is not allocated", dptr);
  *link = allocation->next;
  standin_reserve(-(int64_t)allocation->bytes);
  free(allocation->memory);
  free(allocation->marks);
  free(allocation);
  return CUDA_SUCCESS;
}

char *standin_memory(uintptr_t address, size_t bytes) {
  for (Allocation **link = &allocations, *at; (at = *link); link = &at->next) {
    uintptr_t offset = address - ((uintptr_t)at->memory | DEVICE_BIT);
    if (offset > at->bytes || bytes > at->bytes - offset)
      continue;
    // To the front, since a kernel keeps to a few buffers.
    *link = at->next;
    at->next = allocations;
    allocations = at;
    return at->memory + offset;
  }
  standin_breach("%zu bytes at %#zx are not within device memory", bytes, address);
}

char *standin_word(uintptr_t address, size_t bytes) {
  REQUIRE(address % bytes == 0, "a kernel's access of %zu bytes is misaligned", bytes);
  return standin_memory(address, 1);
}

void standin_end_launch(void) {
  standin_call("kernel", "accesses=%zu bytes=%zu", access_count, accessed_bytes);
}

void standin_begin_launch(void) {
  access_count = accessed_bytes = 0;
  several_threads += STANDIN_BLOCKS * STANDIN_BLOCK_THREADS + 1;
}

// No kernel of a program passes data between threads through device memory.
char *standin_global(uint64_t address, unsigned bytes, StandinAccess access, uint32_t thread) {
  REQUIRE(address % bytes == 0, "a kernel's access of %u bytes is misaligned", bytes);
  if (!(address & DEVICE_BIT))
    return NULL;
  char *memory = standin_memory(address, bytes);
  access_count++;
  accessed_bytes += bytes;
  Allocation *allocation = allocations; // it has just come to the front
  if (!allocation->marks)
    allocation->marks = standin_allocate(allocation->bytes * sizeof(Mark));
  uint32_t me = several_threads + 1 + thread;
  for (Mark *mark = allocation->marks + (memory - allocation->memory); bytes-- > 0; mark++) {
    bool written = mark->writer >= several_threads, read = mark->reader >= several_threads;
    REQUIRE((!written || mark->writer == me) &&
                (access != STANDIN_WRITE || !read || mark->reader == me),
            "threads race for device memory");
    mark->is_constant = (read && mark->is_constant) || access == STANDIN_READ_CONSTANT;
    REQUIRE(!mark->is_constant || (!written && access != STANDIN_WRITE),
            "a kernel writes memory that it reads as constant");
    if (access == STANDIN_WRITE)
      mark->writer = me;
    else
      mark->reader = read && mark->reader != me ? several_threads : me;
  }
  return memory;
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags) {
  CUDA_CALL("bytes=%zu flags=%u", bytesize, Flags);
  standin_forbid_in_capture(__func__);
  *pp = standin_allocate(bytesize);
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p) {
  CUDA_CALL("address=%p", p);
  standin_finish_all();
  free(p);
  return CUDA_SUCCESS;
}

typedef struct Copy {
  void *target;
  const void *source;
  size_t bytes;
} Copy;

static bool run_copy(void *payload, bool *out_moved) {
  const Copy *copy = payload;
  memcpy(copy->target, copy->source, copy->bytes);
  return *out_moved = true;
}

static CUresult queue_copy(Copy copy, CUstream stream) {
  standin_enqueue(stream, STANDIN_WORK(run_copy, copy));
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream) {
  CUDA_CALL("to=%#llx bytes=%zu", dstDevice, ByteCount);
  standin_forbid_in_capture(__func__);
  return queue_copy((Copy){standin_memory(dstDevice, ByteCount), srcHost, ByteCount}, hStream);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
  CUDA_CALL("from=%#llx bytes=%zu", srcDevice, ByteCount);
  standin_forbid_in_capture(__func__);
  queue_copy((Copy){dstHost, standin_memory(srcDevice, ByteCount), ByteCount}, hStream);
  // A copy to pageable memory returns only when it is done.
  return cuStreamSynchronize(hStream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
  CUDA_CALL("to=%#llx from=%#llx bytes=%zu", dstDevice, srcDevice, ByteCount);
  return queue_copy(
      (Copy){standin_memory(dstDevice, ByteCount), standin_memory(srcDevice, ByteCount), ByteCount},
      hStream);
}
