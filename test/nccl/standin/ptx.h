// Between the stand-in and a program's kernels, which test/e2e/ptx_to_c.py translates into C.
#ifndef DIST_TEST_NCCL_STANDIN_PTX_H
#define DIST_TEST_NCCL_STANDIN_PTX_H

#include <stdint.h>

typedef enum StandinAccess {
  STANDIN_READ,
  STANDIN_READ_CONSTANT, // ld.global.nc, whose memory nothing in the launch may write
  STANDIN_WRITE,
} StandinAccess;

typedef struct StandinLaunch {
  const uint64_t *parameters;
  unsigned blocks, threads;
  // Where the host keeps device memory that a thread of this launch accesses. NULL if the address
  // is the host's.
  char *(*global)(uint64_t address, unsigned bytes, StandinAccess access, uint32_t thread);
  void (*breach)(const char *format, ...);
} StandinLaunch;

typedef void StandinKernel(const StandinLaunch *launch);

// So few blocks run, whatever the grid, so that kernels have to stride.
enum { STANDIN_BLOCKS = 3, STANDIN_BLOCK_THREADS = 1024 };

#endif
