// A stand-in for the CUDA driver, NCCL and cuBLAS, for testing the nccl back end with no GPU. It
// moves real data between processes, in host memory, and is at least as strict as what it stands
// for. docs/backends.md lists what it models.
//
// A breach of CUDA's or NCCL's rules ends the process with status 70. Where the real libraries
// would block, it blocks. One lock guards all its state, and a call that waits lets go of it.
//
//   STANDIN_LOG=F        appends each call to F.<rank>
//   STANDIN_FAIL=name:N  makes the Nth call of that function fail
//   STANDIN_DEVICES=N    the number of GPUs (default 64)
//   STANDIN_GENERATION=N their compute capability's major number (default 9)
//   STANDIN_NO_LT_KERNEL=1 makes cuBLASLt find no kernel for any product
//   STANDIN_KERNELS=L    runs a program's kernels from the shared library L, which has for each
//                        `StandinKernel NAME` and `const unsigned NAME_parameter_count`
//   STANDIN_SKIP_PTX=1   checks and logs the launches of a program's kernels instead of failing
//   them
//
// It also obeys NCCL_HOSTID and NCCL_COMM_BLOCKING.
#ifndef DIST_TEST_NCCL_STANDIN_H
#define DIST_TEST_NCCL_STANDIN_H

#include "test/nccl/standin/ptx.h"

#include <cuda.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

__attribute__((noreturn, format(printf, 1, 2))) void standin_breach(const char *format, ...);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : standin_breach(__VA_ARGS__))

// Holds the lock until the end of the block. It nests.
int standin_lock(void);
void standin_unlock(const int *unused);
#define LOCKED __attribute__((cleanup(standin_unlock), unused)) const int locked = standin_lock()

// One turn of a wait: runs what can run, and lets other threads and processes have a go.
void standin_idle(int turn);
#define AWAIT(condition)                                                                           \
  for (int turn = 0; !(condition); turn += turn < INT32_MAX)                                       \
  standin_idle(turn)

// Logs a call, and returns whether it is the one to fail.
__attribute__((format(printf, 2, 3))) bool standin_call(const char *function, const char *format,
                                                        ...);
// How most functions begin.
#define CALL(failure, ...)                                                                         \
  LOCKED;                                                                                          \
  if (standin_call(__func__, __VA_ARGS__))                                                         \
  return failure
// The same, for a call that needs a current context.
#define CUDA_CALL(...)                                                                             \
  standin_current_device(__func__);                                                                \
  CALL(CUDA_ERROR_UNKNOWN, __VA_ARGS__)

int standin_generation(void);
int standin_current_device(const char *function);
// Zeroed, and never NULL.
__attribute__((returns_nonnull)) void *standin_allocate(size_t bytes);

// Where the host keeps these bytes of device memory.
char *standin_memory(uintptr_t address, size_t bytes);
// The same for an aligned word of which a kernel uses only a part.
char *standin_word(uintptr_t address, size_t bytes);
// The same for a program's kernel, as StandinLaunch describes it.
void standin_begin_launch(void);
void standin_end_launch(void); // logs how many accesses it made, and their bytes
char *standin_global(uint64_t address, unsigned bytes, StandinAccess access, uint32_t thread);
// Counts device memory that a library takes for itself, or gives back.
void standin_reserve(int64_t bytes);

// NCCL's operations that must be in one order: those of a communicator and all its splits.
enum { STANDIN_SEQUENCES = 8 };

// Work on a stream. `run` is called again and again until it returns true. Each queued copy of the
// payload is its own, so that a graph can be replayed.
typedef struct StandinWork {
  bool (*run)(void *payload, bool *out_moved);
  const void *payload;
  size_t payload_bytes;
  // For NCCL's work.
  int *graph_count; // of its communicator
  int sequence;
} StandinWork;

#define STANDIN_WORK(run, payload) ((StandinWork){run, &(payload), sizeof(payload), NULL, 0})

// Blocks while the launch queue is full.
void standin_enqueue(CUstream handle, StandinWork work);
// Runs all that can run now.
void standin_pump(void);
bool standin_device_is_idle(void);
bool standin_sequence_is_idle(int sequence);
// As the real libraries do before they free memory or load code.
void standin_finish_all(void);
void standin_forbid_in_capture(const char *function);
bool standin_is_capturing(CUstream handle);
int standin_stream_id(CUstream handle);
// What a handle means on a thread of NCCL's own.
CUstream standin_stream_elsewhere(CUstream handle);

#endif
