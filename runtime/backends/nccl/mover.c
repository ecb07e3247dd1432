#include "runtime/backends/nccl/mover.h"

// What nvcc made of moves.cu.
__asm__(".pushsection .rodata\n"
        ".balign 16\n"
        ".globl distrt_moves_image\n"
        ".hidden distrt_moves_image\n"
        "distrt_moves_image: .incbin \"" DISTRT_MOVES_IMAGE "\"\n"
        ".popsection");
extern const char distrt_moves_image[];

// Asking for a kernel loads it, so that no launch has to wait for the device to do that.
DistrtStatus distrt_mover_create(DistrtMover *mover, const DistrtGpu *gpu) {
  static const char *const names[] = DISTRT_KERNEL_NAMES;
  CUmodule module;
  mover->gpu = gpu;
  DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuModuleLoadData, &module, distrt_moves_image));
  mover->module = module;
  for (int k = 0; k < DISTRT_KERNEL_COUNT; k++)
    DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuModuleGetFunction, &mover->kernels[k], module, names[k]));
  return NULL;
}

void distrt_mover_destroy(DistrtMover *mover) {
  distrt_gpu_free(mover->gpu, mover->memory);
  if (mover->module)
    mover->gpu->api.cuModuleUnload(mover->module);
}

DistrtStatus distrt_mover_upload(DistrtMover *mover, const DistrtMoveTable *table) {
  const DistrtGpu *gpu = mover->gpu;
  mover->address_bytes = (size_t)table->atlas.slot_count * sizeof(int64_t);
  if (!table->bytes.size)
    return NULL;
  size_t bytes = mover->address_bytes + table->bytes.size;
  if (bytes > mover->capacity) {
    distrt_gpu_free(gpu, mover->memory);
    mover->capacity = 0;
    DISTRT_TRY(distrt_gpu_allocate(gpu, bytes, &mover->memory));
    mover->capacity = bytes;
  }
  return DISTRT_CUDA_CALL(gpu, cuMemcpyHtoDAsync, (CUdeviceptr)mover->memory + mover->address_bytes,
                          table->bytes.data, table->bytes.size, gpu->stream);
}

static DistrtStatus start_kernel(const DistrtMover *mover, DistrtKernel kernel, int64_t blocks,
                                 void *parameter, CUstream stream) {
  return DISTRT_CUDA_CALL(mover->gpu, cuLaunchKernel, mover->kernels[kernel], (unsigned)blocks, 1,
                          1, DISTRT_BLOCK_THREADS, 1, 1, 0, stream, &parameter, NULL);
}

DistrtStatus distrt_mover_bind(const DistrtMover *mover, const DistrtAtlas *atlas,
                               char *const *buffers, char *staging) {
  for (int slot = 0; slot < atlas->slot_count;) {
    DistrtAddresses part = {.target = (intptr_t)mover->memory + slot * (int64_t)sizeof(int64_t)};
    for (; slot < atlas->slot_count && part.count < DISTRT_ADDRESSES_AT_ONCE; slot++) {
      int buffer = atlas->buffer_of_slot[slot];
      part.values[part.count++] = (intptr_t)(buffer == atlas->staging ? staging : buffers[buffer]);
    }
    DISTRT_TRY(start_kernel(mover, DISTRT_ADDRESS_KERNEL, 1, &part, mover->gpu->stream));
  }
  return NULL;
}

DistrtStatus distrt_mover_launch(const DistrtMover *mover, const DistrtLaunch *launch,
                                 CUstream stream) {
  int64_t addresses = (intptr_t)mover->memory;
  DistrtBatch batch = {addresses + (int64_t)mover->address_bytes, addresses, launch->entries,
                       launch->entry_count};
  return start_kernel(mover, launch->kernel, launch->blocks, &batch, stream);
}
