// Every CUDA, NCCL and cuBLAS function that the back end calls. They are loaded at run time,
// because a binary that links the CUDA driver does not start on a machine without one.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_LIBRARIES_H
#define DIST_RUNTIME_BACKENDS_NCCL_LIBRARIES_H

#include "runtime/format/status.h"

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <nccl.h>

#if NCCL_VERSION_CODE < NCCL_VERSION(2, 19, 0)
ncclResult_t ncclMemAlloc(void **, size_t);
ncclResult_t ncclMemFree(void *);
ncclResult_t ncclCommRegister(ncclComm_t, void *, size_t, void **);
#endif
#if NCCL_VERSION_CODE < NCCL_VERSION(2, 28, 3)
ncclResult_t ncclAlltoAll(const void *, void *, size_t, ncclDataType_t, ncclComm_t, cudaStream_t);
#endif

typedef enum DistrtVendorLibrary { DISTRT_CUDA, DISTRT_NCCL, DISTRT_CUBLAS } DistrtVendorLibrary;

// X(library, function, whether it is required). The headers rename some functions to their current
// versions, and the fields and symbols follow.
#define DISTRT_SYMBOLS(X)                                                                          \
  X(DISTRT_CUDA, cuInit, true)                                                                     \
  X(DISTRT_CUDA, cuGetErrorString, true)                                                           \
  X(DISTRT_CUDA, cuDeviceGetCount, true)                                                           \
  X(DISTRT_CUDA, cuDeviceGet, true)                                                                \
  X(DISTRT_CUDA, cuDeviceGetAttribute, true)                                                       \
  X(DISTRT_CUDA, cuDevicePrimaryCtxRetain, true)                                                   \
  X(DISTRT_CUDA, cuDevicePrimaryCtxRelease, true)                                                  \
  X(DISTRT_CUDA, cuCtxGetDevice, true)                                                             \
  X(DISTRT_CUDA, cuCtxPushCurrent, true)                                                           \
  X(DISTRT_CUDA, cuCtxPopCurrent, true)                                                            \
  X(DISTRT_CUDA, cuCtxSynchronize, true)                                                           \
  X(DISTRT_CUDA, cuMemGetInfo, true)                                                               \
  X(DISTRT_CUDA, cuMemAlloc, true)                                                                 \
  X(DISTRT_CUDA, cuMemFree, true)                                                                  \
  X(DISTRT_CUDA, cuMemHostAlloc, true)                                                             \
  X(DISTRT_CUDA, cuMemFreeHost, true)                                                              \
  X(DISTRT_CUDA, cuMemcpyHtoDAsync, true)                                                          \
  X(DISTRT_CUDA, cuMemcpyDtoDAsync, true)                                                          \
  X(DISTRT_CUDA, cuMemcpyDtoHAsync, true)                                                          \
  X(DISTRT_CUDA, cuModuleLoadData, true)                                                           \
  X(DISTRT_CUDA, cuModuleUnload, true)                                                             \
  X(DISTRT_CUDA, cuModuleGetFunction, true)                                                        \
  X(DISTRT_CUDA, cuLaunchKernel, true)                                                             \
  X(DISTRT_CUDA, cuStreamCreateWithPriority, true)                                                 \
  X(DISTRT_CUDA, cuStreamDestroy, true)                                                            \
  X(DISTRT_CUDA, cuStreamQuery, true)                                                              \
  X(DISTRT_CUDA, cuStreamWaitEvent, true)                                                          \
  X(DISTRT_CUDA, cuEventCreate, true)                                                              \
  X(DISTRT_CUDA, cuEventDestroy, true)                                                             \
  X(DISTRT_CUDA, cuEventRecord, true)                                                              \
  X(DISTRT_CUDA, cuEventRecordWithFlags, true)                                                     \
  X(DISTRT_CUDA, cuEventElapsedTime, true)                                                         \
  X(DISTRT_CUDA, cuThreadExchangeStreamCaptureMode, true)                                          \
  X(DISTRT_CUDA, cuStreamIsCapturing, true)                                                        \
  X(DISTRT_CUDA, cuStreamBeginCapture, true)                                                       \
  X(DISTRT_CUDA, cuStreamEndCapture, true)                                                         \
  X(DISTRT_CUDA, cuGraphInstantiate, true)                                                         \
  X(DISTRT_CUDA, cuGraphLaunch, true)                                                              \
  X(DISTRT_CUDA, cuGraphDestroy, true)                                                             \
  X(DISTRT_CUDA, cuGraphExecDestroy, true)                                                         \
  X(DISTRT_CUDA, cuEventQuery, true)                                                               \
  X(DISTRT_NCCL, ncclGetVersion, true)                                                             \
  X(DISTRT_NCCL, ncclGetErrorString, true)                                                         \
  X(DISTRT_NCCL, ncclGetLastError, true)                                                           \
  X(DISTRT_NCCL, ncclGetUniqueId, true)                                                            \
  X(DISTRT_NCCL, ncclCommInitRankConfig, true)                                                     \
  X(DISTRT_NCCL, ncclCommSplit, true)                                                              \
  X(DISTRT_NCCL, ncclCommFinalize, true)                                                           \
  X(DISTRT_NCCL, ncclCommDestroy, true)                                                            \
  X(DISTRT_NCCL, ncclCommAbort, true)                                                              \
  X(DISTRT_NCCL, ncclCommGetAsyncError, true)                                                      \
  X(DISTRT_NCCL, ncclCommCount, true)                                                              \
  X(DISTRT_NCCL, ncclCommUserRank, true)                                                           \
  X(DISTRT_NCCL, ncclCommCuDevice, true)                                                           \
  X(DISTRT_NCCL, ncclGroupStart, true)                                                             \
  X(DISTRT_NCCL, ncclGroupEnd, true)                                                               \
  X(DISTRT_NCCL, ncclSend, true)                                                                   \
  X(DISTRT_NCCL, ncclRecv, true)                                                                   \
  X(DISTRT_NCCL, ncclAllReduce, true)                                                              \
  X(DISTRT_NCCL, ncclReduceScatter, true)                                                          \
  X(DISTRT_NCCL, ncclAllGather, true)                                                              \
  X(DISTRT_NCCL, ncclBroadcast, true)                                                              \
  X(DISTRT_NCCL, ncclReduce, true)                                                                 \
  X(DISTRT_NCCL, ncclMemAlloc, false) /* these three are new in 2.19 */                            \
  X(DISTRT_NCCL, ncclMemFree, false)                                                               \
  X(DISTRT_NCCL, ncclCommRegister, false)                                                          \
  X(DISTRT_NCCL, ncclAlltoAll, false) /* new in 2.28.3 */                                          \
  X(DISTRT_CUBLAS, cublasGetStatusString, true)                                                    \
  X(DISTRT_CUBLAS, cublasCreate, true)                                                             \
  X(DISTRT_CUBLAS, cublasDestroy, true)                                                            \
  X(DISTRT_CUBLAS, cublasSetStream, true)                                                          \
  X(DISTRT_CUBLAS, cublasSetWorkspace, true)                                                       \
  X(DISTRT_CUBLAS, cublasSetMathMode, true)                                                        \
  X(DISTRT_CUBLAS, cublasGemmStridedBatchedEx_64, true)                                            \
  /* cuBLAS depends on cuBLASLt, so its handle finds these, and in the matching version. */        \
  X(DISTRT_CUBLAS, cublasLtMatmulDescCreate, true)                                                 \
  X(DISTRT_CUBLAS, cublasLtMatmulDescSetAttribute, true)                                           \
  X(DISTRT_CUBLAS, cublasLtMatmulDescDestroy, true)                                                \
  X(DISTRT_CUBLAS, cublasLtMatrixLayoutCreate, true)                                               \
  X(DISTRT_CUBLAS, cublasLtMatrixLayoutDestroy, true)                                              \
  X(DISTRT_CUBLAS, cublasLtMatmulPreferenceCreate, true)                                           \
  X(DISTRT_CUBLAS, cublasLtMatmulPreferenceSetAttribute, true)                                     \
  X(DISTRT_CUBLAS, cublasLtMatmulPreferenceDestroy, true)                                          \
  X(DISTRT_CUBLAS, cublasLtMatmulAlgoGetHeuristic, true)                                           \
  X(DISTRT_CUBLAS, cublasLtMatmul, true)

typedef struct DistrtSymbols {
#define DISTRT_DECLARE(library, function, required) __typeof__(function) *(function);
  DISTRT_SYMBOLS(DISTRT_DECLARE)
#undef DISTRT_DECLARE
} DistrtSymbols;

// Fills in one library's functions. It stays loaded: these libraries leave threads behind.
DISTRT_MUST_USE DistrtStatus distrt_symbols_load(DistrtSymbols *symbols,
                                                 DistrtVendorLibrary library);

#endif
