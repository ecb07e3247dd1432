// The input is a program file. It is loaded as it is, and then with a header that fits its body, so
// that the checksum does not shield the decoder. A small program that loads is run.
#include <distrt.h>
#include <string.h>

#include "runtime/format/container.h"
#include "test/fuzz/target.h"

enum { MOST_RANKS = 8, MOST_TENSORS = 8, MOST_BYTES = 1 << 16, DYNAMIC_SIZE = 3 };

typedef struct Buffers {
  void *items[2 * MOST_RANKS * MOST_TENSORS];
  int count;
} Buffers;

static bool succeeded(DistrtStatus status) {
  REQUIRE(!status || *distrt_status_message(status));
  bool ok = !status;
  distrt_status_free(status);
  return ok;
}

// Exactly as large as the piece, so that ASan sees any access beyond it. NULL if that is too large.
static void *allocate(Buffers *buffers, const DistrtTensor *tensor, const int64_t *shape,
                      size_t *out_bytes) {
  *out_bytes = distrt_type_size(tensor->type);
  for (int dim = 0; dim < tensor->dim_count; dim++) {
    REQUIRE(shape[dim] >= 0);
    if (__builtin_mul_overflow(*out_bytes, shape[dim], out_bytes) || *out_bytes > MOST_BYTES)
      return NULL;
  }
  return buffers->items[buffers->count++] = calloc(*out_bytes ? *out_bytes : 1, 1);
}

static bool bind_arguments(const DistrtProgram *program, DistrtSession *session, int rank,
                           Buffers *buffers) {
  for (int index = 0; index < distrt_program_argument_count(program); index++) {
    const DistrtTensor *tensor = distrt_program_argument(program, index);
    const DistrtPiece *piece = distrt_tensor_holding(tensor, rank);
    if (!piece)
      continue;
    int64_t shape[DISTRT_MAX_DIMS];
    size_t bytes;
    for (int dim = 0; dim < tensor->dim_count; dim++)
      shape[dim] = piece->shape[dim] == DISTRT_DYNAMIC ? DYNAMIC_SIZE : piece->shape[dim];
    void *data = allocate(buffers, tensor, shape, &bytes);
    if (!data || !succeeded(distrt_session_bind_argument(session, rank, index, data, tensor->type,
                                                         tensor->dim_count, shape)))
      return false;
  }
  return true;
}

static bool bind_results(const DistrtProgram *program, DistrtSession *session, int rank,
                         Buffers *buffers) {
  for (int index = 0; index < distrt_program_result_count(program); index++) {
    const DistrtTensor *tensor = distrt_program_result(program, index);
    if (!distrt_tensor_holding(tensor, rank))
      continue;
    int64_t shape[DISTRT_MAX_DIMS];
    size_t bytes;
    void *data = succeeded(distrt_session_result_shape(session, rank, index, shape))
                     ? allocate(buffers, tensor, shape, &bytes)
                     : NULL;
    if (!data || !succeeded(distrt_session_bind_result(session, rank, index, data, bytes)))
      return false;
  }
  return true;
}

static void run(const DistrtProgram *program) {
  int world = distrt_program_world_size(program);
  if (world > MOST_RANKS || distrt_program_argument_count(program) > MOST_TENSORS ||
      distrt_program_result_count(program) > MOST_TENSORS)
    return;
  DistrtOptions options = {.size = sizeof options, .timeout_seconds = 0.002, .trace = true};
  DistrtSession *session = NULL;
  Buffers buffers = {0};
  bool ok = succeeded(distrt_session_create(program, &options, &session));
  for (int rank = 0; ok && rank < world; rank++)
    ok = bind_arguments(program, session, rank, &buffers);
  ok = ok && succeeded(distrt_session_prepare(session));
  for (int rank = 0; ok && rank < world; rank++)
    ok = distrt_session_stats(session, rank)->arena_bytes <= MOST_BYTES &&
         bind_results(program, session, rank, &buffers);
  if (ok)
    succeeded(distrt_session_run(session));
  distrt_session_destroy(session);
  while (buffers.count > 0)
    free(buffers.items[--buffers.count]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  DistrtProgram *program = NULL;
  if (succeeded(distrt_program_load_memory(data, size, &program)))
    distrt_program_destroy(program);
  if (size < DISTRT_HEADER_BYTES)
    return 0;
  void *sealed = malloc(size);
  REQUIRE(sealed);
  distrt_container_seal(memcpy(sealed, data, size), size);
  bool loaded = succeeded(distrt_program_load_memory(sealed, size, &program));
  free(sealed);
  if (loaded) {
    run(program);
    distrt_program_destroy(program);
  }
  return 0;
}
