#include "test/bench/stage.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void bench_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  _Exit(1);
}

void bench_must(DistrtStatus status) {
  if (status)
    bench_fail("%s", distrt_status_message(status));
}

void *bench_allocate(size_t bytes) {
  void *memory = aligned_alloc(64, (bytes / 64 + 1) * 64);
  if (!memory)
    bench_fail("out of memory");
  return memset(memory, 0, bytes);
}

// Small whole numbers, whose sums are exact even in bf16. cells.py has the same formula.
static int addend(int64_t index, int term) {
  return (int)(((uint32_t)index * 2654435761U + (uint32_t)term * 0x9000000U) >> 27) - 16;
}

// Writes what a piece should hold: one term of the matrix, or the sum of `terms` from `first_term`.
static void write_piece(const Stage *stage, const Piece *piece, int first_term, int terms,
                        char *out_elements) {
  size_t size = stage->element_size;
  for (int64_t row = 0; row < (int64_t)piece->rows; row++) {
    int64_t start = (piece->box->offsets[0] + row) * stage->source->shape[1];
    for (int64_t column = 0; column < (int64_t)piece->columns; column++, out_elements += size) {
      int sum = 0;
      for (int term = first_term; term < first_term + terms; term++)
        sum += addend(start + piece->box->offsets[1] + column, term);
      float value = (float)sum;
      if (size == sizeof value)
        memcpy(out_elements, &value, sizeof value);
      else // bf16 is the upper half
        memcpy(out_elements, (char *)&value + 2, 2);
    }
  }
}

// Host buffers come from malloc, as the peers' do.
static Piece create_piece(const Stage *stage, const DistrtTensor *tensor, int rank) {
  const DistrtPiece *box = distrt_tensor_piece(tensor, rank);
  Piece piece = {.box = box, .rows = box->shape[0], .columns = box->shape[1]};
  piece.bytes = piece.rows * piece.columns * stage->element_size;
  void *data = NULL;
  if (stage->on_gpus)
    bench_must(distrt_buffer_allocate(stage->session, piece.bytes, &data));
  piece.data = data ? data : bench_allocate(piece.bytes);
  return piece;
}

static void bind_rank(Stage *stage, int i) {
  int rank = stage->first_rank + i;
  Piece input = stage->inputs[i] = create_piece(stage, stage->source, rank);
  Piece output = stage->outputs[i] = create_piece(stage, stage->destination, rank);
  char *host = bench_allocate(input.bytes);
  write_piece(stage, &input, input.box->term, 1, host);
  bench_must(distrt_buffer_write(stage->session, input.data, host, input.bytes));
  free(host);
  bench_must(distrt_session_bind_argument(stage->session, rank, 0, input.data, stage->source->type,
                                          2, input.box->shape));
  bench_must(distrt_session_bind_result(stage->session, rank, 0, output.data, output.bytes));
}

void stage_create(Stage *stage, const char *program_path, const char *move, const char *backend) {
  *stage = (Stage){.move = move, .on_gpus = strcmp(backend, "nccl") == 0};
  bench_must(distrt_program_load_file(program_path, &stage->program));
  DistrtOptions options = {.size = sizeof options, .backend = backend, .fixed_buffers = true};
  bench_must(distrt_session_create(stage->program, &options, &stage->session));
  stage->source = distrt_program_argument(stage->program, 0);
  stage->destination = distrt_program_result(stage->program, 0);
  stage->element_size = distrt_type_size(stage->source->type);
  stage->first_rank = distrt_session_first_rank(stage->session);
  stage->rank_count = distrt_session_rank_count(stage->session);
  stage->inputs = bench_allocate(stage->rank_count * sizeof(Piece));
  stage->outputs = bench_allocate(stage->rank_count * sizeof(Piece));
  for (int i = 0; i < stage->rank_count; i++)
    bind_rank(stage, i);
}

static void destroy_pieces(Stage *stage, Piece *pieces) {
  for (int i = 0; i < stage->rank_count; i++)
    if (stage->on_gpus)
      distrt_buffer_free(stage->session, pieces[i].data);
    else
      free(pieces[i].data);
  free(pieces);
}

void stage_destroy(Stage *stage) {
  destroy_pieces(stage, stage->inputs);
  destroy_pieces(stage, stage->outputs);
  distrt_session_destroy(stage->session);
  distrt_program_destroy(stage->program);
}

bool stage_moves(const Stage *stage, const char *move) {
  return strcmp(stage->move, move) == 0;
}

void stage_spoil_outputs(Stage *stage) {
  for (Piece *output = stage->outputs; output < stage->outputs + stage->rank_count; output++) {
    void *spoiled = memset(bench_allocate(output->bytes), 0xff, output->bytes);
    bench_must(distrt_buffer_write(stage->session, output->data, spoiled, output->bytes));
    free(spoiled);
  }
}

void stage_check_outputs(Stage *stage, const char *contender) {
  for (int i = 0; i < stage->rank_count; i++) {
    const Piece *output = &stage->outputs[i];
    char *expected = bench_allocate(output->bytes), *got = bench_allocate(output->bytes);
    write_piece(stage, output, 0, stage->source->terms, expected);
    bench_must(distrt_buffer_read(stage->session, output->data, output->bytes, got));
    if (memcmp(expected, got, output->bytes) != 0)
      bench_fail("%s gave rank %d a wrong result for %s", contender, stage->first_rank + i,
                 stage->move);
    free(expected);
    free(got);
  }
}
