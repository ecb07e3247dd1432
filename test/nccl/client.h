// What test programs that call CUDA and NCCL themselves share. Any failure ends the process.
#ifndef DIST_TEST_NCCL_CLIENT_H
#define DIST_TEST_NCCL_CLIENT_H

#include "runtime/backends/nccl/gpu.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require(bool condition, const char *what) {
  if (condition)
    return;
  (void)fprintf(stderr, "failed: %s\n", what);
  _Exit(1);
}

static inline void must(DistrtStatus status) {
  require(!status, distrt_status_message(status));
}

static inline void *find_function(const char *file, const char *name) {
  void *library = dlopen(file, RTLD_NOW), *function = library ? dlsym(library, name) : NULL;
  require(function, name);
  return function;
}

// The header may rename the function, so its name is expanded before it is quoted.
#define QUOTE(name) #name
#define CALL_IN(file, function, ...)                                                               \
  require(!((__typeof__(function) *)find_function(file, QUOTE(function)))(__VA_ARGS__), #function)
#define CUDA(function, ...) CALL_IN("libcuda.so.1", function, __VA_ARGS__)
#define NCCL(function, ...) CALL_IN("libnccl.so.2", function, __VA_ARGS__)

// A framework's side of a job that gpurun.py or torchrun has started. Its GPU stays current.
typedef struct Framework {
  int process, world;
  DistrtGpu gpu;
  CUstream stream; // nonblocking
} Framework;

void framework_start(Framework *framework);
// Collective.
ncclComm_t framework_connect(const Framework *framework, int rank, ncclConfig_t *config);
// On the stand-in, adds a line to the call log.
void framework_note(const Framework *framework, const char *word, const void *address);

typedef struct Buffer {
  void *device; // NULL where the rank has no piece
  size_t bytes;
} Buffer;

// A session of a static program, with a buffer for each argument and then each result.
typedef struct Client {
  DistrtProgram *program;
  DistrtSession *session;
  int rank, argument_count, buffer_count;
  Buffer *buffers;
} Client;

// `options` needs no size or back end. The client is to be destroyed even after an error.
DistrtStatus client_create(Client *client, const char *path, DistrtOptions options);
DistrtStatus client_bind(const Client *client, int index, void *device);
// A graph of one run, captured on the session's stream.
CUgraphExec client_capture(const Client *client, CUstream stream);
void client_destroy(Client *client);

#endif
