// A plain cast: with __cvta_global_to_generic, nvcc 13.0 never finishes.
#define DISTRT_DEVICE_MEMORY(address, bytes) ((void *)(address))
#define DISTRT_DEVICE_WORD DISTRT_DEVICE_MEMORY
#define DISTRT_HIGH_PRODUCT __umul64hi
#define DISTRT_EACH_THREAD(thread) for (int thread = threadIdx.x, once = 1; once; once = 0)
#define DISTRT_BARRIER __syncthreads
#define PRAGMA(text) _Pragma(#text)
#define DISTRT_UNROLL(times) PRAGMA(unroll times)
#include "runtime/backends/nccl/moves_kernel.h"

// At least `blocks` fit one multiprocessor.
#define KERNEL(blocks) extern "C" __global__ __launch_bounds__(DISTRT_BLOCK_THREADS, blocks) void

KERNEL(4) distrt_copy(const __grid_constant__ DistrtBatch batch) {
  distrt_run_block(&batch, blockIdx.x, DISTRT_COPY_KERNEL, NULL);
}

KERNEL(3) distrt_arithmetic(const __grid_constant__ DistrtBatch batch) {
  distrt_run_block(&batch, blockIdx.x, DISTRT_ARITHMETIC_KERNEL, NULL);
}

KERNEL(3) distrt_transpose(const __grid_constant__ DistrtBatch batch) {
  __shared__ __align__(8) char tile[DISTRT_TILE_BYTES];
  distrt_run_block(&batch, blockIdx.x, DISTRT_TRANSPOSE_KERNEL, tile);
}

KERNEL(3) distrt_cast(const __grid_constant__ DistrtBatch batch) {
  distrt_run_block(&batch, blockIdx.x, DISTRT_CAST_KERNEL, NULL);
}

KERNEL(1) distrt_address(const __grid_constant__ DistrtAddresses addresses) {
  distrt_write_addresses(&addresses);
}
