// A stand-in for the CUDA driver, NCCL and cuBLAS, for testing the nccl back end with no GPU. It
// moves real data between processes, in host memory, and is stricter than what it stands for:
//
// - Device addresses cannot be read by the host, and every access to one is bounds-checked.
// - Nothing queued runs until the host asks after it, and then the *newest* ready operation runs
//   first. So a missing event gives wrong values.
// - A send is never buffered, and a nonblocking communicator always answers ncclInProgress.
// - A breach of CUDA's or NCCL's rules ends the process with status 70.
//
// It cannot execute PTX itself. Like the real libraries it has process-wide state; one thread may
// use it.
//
//   STANDIN_LOG=F        appends each call to F.<rank>
//   STANDIN_FAIL=name:N  makes the Nth call of that function fail
//   STANDIN_DEVICES=N    the number of GPUs (default 64)
//   STANDIN_KERNELS=L    runs a program's kernels from the shared library L, which has for each
//                        `void NAME(const uint64_t *parameters, unsigned blocks, unsigned threads)`
//                        and `const unsigned NAME_parameter_count`
//   STANDIN_SKIP_PTX=1   checks and logs the launches of a program's kernels instead of failing
//   them
#ifndef DIST_TEST_NCCL_STANDIN_H
#define DIST_TEST_NCCL_STANDIN_H

#include <cuda.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

__attribute__((noreturn, format(printf, 1, 2))) void standin_breach(const char *format, ...);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : standin_breach(__VA_ARGS__))

// Logs a call, and returns whether it is the one to fail.
__attribute__((format(printf, 2, 3))) bool standin_call(const char *function, const char *format,
                                                        ...);
#define CALL(failure, ...)                                                                         \
  do {                                                                                             \
    if (standin_call(__func__, __VA_ARGS__))                                                       \
      return failure;                                                                              \
  } while (0)
// The same, for a call that needs a current context.
#define CUDA_CALL(...)                                                                             \
  do {                                                                                             \
    standin_current_device(__func__);                                                              \
    CALL(CUDA_ERROR_UNKNOWN, __VA_ARGS__);                                                         \
  } while (0)

int standin_current_device(const char *function);
// Zeroed, and never NULL.
__attribute__((returns_nonnull)) void *standin_allocate(size_t bytes);

// Where the host keeps these bytes of device memory.
char *standin_memory(uintptr_t address, size_t bytes);

// The same for a kernel's parameter, which is left alone if it is no device address.
uint64_t standin_parameter(uint64_t parameter);

// Work on a stream. `run` is called again and again until it returns true. Each queued copy of the
// payload is its own, so that a graph can be replayed.
typedef struct StandinWork {
  bool (*run)(void *payload, bool *out_moved);
  const void *payload;
  size_t payload_bytes;
  bool is_nccl; // NCCL runs its operations in the order of their calls, whatever their streams
} StandinWork;

void standin_enqueue(CUstream handle, StandinWork work);
// Runs all that can run now.
void standin_pump(void);
// As the real libraries do before freeing memory.
void standin_finish_all(void);
void standin_forbid_in_capture(const char *function);
int standin_stream_id(CUstream stream);

#endif
