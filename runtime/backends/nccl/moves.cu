#define DISTRT_DEVICE_MEMORY(address, bytes) __cvta_global_to_generic(address)
#include "runtime/backends/nccl/moves_kernel.h"

DISTRT_DEVICE void run(const DistrtBatch *batch, bool arithmetic) {
  distrt_run_move(batch, blockIdx.y, (int64_t)blockIdx.x * blockDim.x + threadIdx.x,
                  (int64_t)gridDim.x * blockDim.x, arithmetic);
}

extern "C" __global__ void distrt_copy_kernel(const __grid_constant__ DistrtBatch batch) {
  run(&batch, false);
}

extern "C" __global__ void distrt_arithmetic_kernel(const __grid_constant__ DistrtBatch batch) {
  run(&batch, true);
}
