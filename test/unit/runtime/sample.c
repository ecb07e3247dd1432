#include "test/unit/runtime/sample.h"

#include "runtime/format/sizes.h"

#include <string.h>

enum { WORLD = 3, MAX_BYTES = 1 << 16, MAX_BUFFERS = 64 };

Builder *sample_program(bool dynamic) {
  Builder *builder = builder_create(WORLD);
  int64_t columns = dynamic ? builder_dim(builder) : 6;
  View *input = builder_argument(builder, DISTRT_F32, LIST(4, columns), ALL_RANKS);
  View *table = builder_constant(builder, DISTRT_F32, LIST(4), (float[]){1, 2, 3, 4}, 16);
  View *sum = builder_temporary(builder, DISTRT_F32, LIST(4, columns));
  View *gathered = builder_result(builder, DISTRT_F32, LIST(4 * WORLD, columns), ALL_RANKS);
  View *last = builder_result(builder, DISTRT_F32, LIST(4, columns), ALL_RANKS);
  for (int rank = 0; rank < WORLD; rank++) {
    ROUTE(builder, builder_copy(builder, rank), .read = table,
          .write = builder_view(builder, last, 1, LIST(4), LIST(columns)));
    builder_allreduce(builder, rank, input, sum);
    builder_wait(builder, rank);
    builder_part(builder,
                 COLLECTIVE(builder, rank, .kind = DISTRT_ALLGATHER, .group = ranks_below(WORLD)),
                 sum, gathered, (List){0}, LIST(WORLD, 1));
    ROUTE(builder, builder_exchange(builder, rank, 2), .read = input, .reduce = DISTRT_REDUCE_MAX,
          .from = rank ? LIST(rank - 1) : (List){0}, .write = rank == 2 ? last : NULL,
          .to = rank < 2 ? LIST(rank + 1) : (List){0}, .stage = (uint32_t)rank, .scale = {1, 2},
          .part = 1, .parts = 2);
  }
  return builder;
}

typedef struct Run {
  DistrtSession *session;
  void *buffers[MAX_BUFFERS];
  int buffer_count;
} Run;

static DistrtStatus bind(Run *run, const DistrtTensor *tensor, int rank, int index,
                         bool is_result) {
  const DistrtPiece *piece = distrt_tensor_piece(tensor, rank);
  if (!piece)
    return NULL;
  int64_t shape[DISTRT_MAX_DIMS] = {0};
  for (int d = 0; d < tensor->dim_count; d++)
    shape[d] = piece->shape[d] == DISTRT_DYNAMIC ? 6 : piece->shape[d];
  if (is_result)
    DISTRT_TRY(distrt_session_result_shape(run->session, rank, index, shape));
  int64_t bytes = distrt_sizes_bytes(NULL, shape, (size_t)tensor->dim_count, tensor->type);
  if (bytes < 0 || bytes > MAX_BYTES || run->buffer_count == MAX_BUFFERS)
    return distrt_error(DISTRT_UNAVAILABLE, "too large for this test");
  DISTRT_TRY(distrt_buffer_allocate(run->session, (size_t)bytes, &run->buffers[run->buffer_count]));
  void *buffer = memset(run->buffers[run->buffer_count++], 0, (size_t)bytes);
  return is_result ? distrt_session_bind_result(run->session, rank, index, buffer, (size_t)bytes)
                   : distrt_session_bind_argument(run->session, rank, index, buffer, tensor->type,
                                                  tensor->dim_count, shape);
}

static DistrtStatus bind_and_run(Run *run, const DistrtProgram *program, double timeout_seconds) {
  int world = distrt_program_world_size(program);
  DistrtOptions options = {
      .size = sizeof options, .timeout_seconds = timeout_seconds, .trace = true};
  DISTRT_TRY(distrt_session_create(program, &options, &run->session));
  for (int rank = 0; rank < world; rank++)
    for (int i = 0; i < distrt_program_argument_count(program); i++)
      DISTRT_TRY(bind(run, distrt_program_argument(program, i), rank, i, false));
  DISTRT_TRY(distrt_session_prepare(run->session));
  for (int rank = 0; rank < world; rank++)
    for (int i = 0; i < distrt_program_result_count(program); i++)
      DISTRT_TRY(bind(run, distrt_program_result(program, i), rank, i, true));
  return distrt_session_run(run->session);
}

DistrtStatus sample_run(const DistrtProgram *program, double timeout_seconds) {
  Run run = {0};
  DistrtStatus status = bind_and_run(&run, program, timeout_seconds);
  for (int i = 0; i < run.buffer_count; i++)
    distrt_buffer_free(run.session, run.buffers[i]);
  distrt_session_destroy(run.session);
  return status;
}

DistrtStatus sample_load_and_run(const void *file, size_t bytes, double timeout_seconds) {
  DistrtProgram *program = NULL;
  DISTRT_TRY(distrt_program_load_memory(file, bytes, &program));
  DistrtStatus status = sample_run(program, timeout_seconds);
  distrt_program_destroy(program);
  return status;
}
