#include "test/unit/distplan/oracle.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t volume(int dim_count, const int64_t *shape) {
  int64_t product = 1;
  for (int dim = 0; dim < dim_count; dim++)
    product *= shape[dim];
  return product;
}

int64_t whole_index(int dim_count, const int64_t *whole, const int64_t *offsets,
                    const int64_t *shape, int64_t element) {
  int64_t index = 0, stride = 1;
  for (int dim = dim_count; dim-- > 0;) {
    index += (offsets[dim] + element % shape[dim]) * stride;
    element /= shape[dim];
    stride *= whole[dim];
  }
  return index;
}

static int64_t place_of(const DistrtTensor *tensor, const DistrtPiece *piece, int64_t element) {
  return whole_index(tensor->dim_count, tensor->shape, piece->offsets, piece->shape, element);
}

static uint64_t bits_at(const DistrtTensor *tensor, int64_t place) {
  uint64_t bits = (uint64_t)place + 1;
  for (const char *letter = tensor->name; *letter; letter++)
    bits = bits * 1000003 + (uint64_t)*letter;
  for (int round = 0; round < 2; round++)
    bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15u;
  return tensor->type == DISTRT_I1 ? bits >> 63 : bits ^ bits >> 32;
}

static float float_at(const DistrtTensor *tensor, int64_t place) {
  return (float)(bits_at(tensor, place) % 4096);
}

// The terms differ, and combine into the value.
static float term_at(const DistrtTensor *tensor, int64_t place, int term) {
  float value = float_at(tensor, place);
  bool carries = place % tensor->terms == term;
  if (tensor->reduce == DISTRT_REDUCE_MAX)
    return carries ? value : value - 1;
  return carries ? value * (float)tensor->divisor - (float)(tensor->terms - 1) : 1;
}

static void fill(const DistrtTensor *tensor, const DistrtPiece *piece, char *data) {
  size_t size = distrt_type_size(tensor->type);
  for (int64_t at = 0; at < volume(tensor->dim_count, piece->shape); at++) {
    int64_t place = place_of(tensor, piece, at);
    uint64_t bits[] = {bits_at(tensor, place), ~bits_at(tensor, place)};
    float term = term_at(tensor, place, piece->term);
    memcpy(data + (size_t)at * size, tensor->type == DISTRT_F32 ? (void *)&term : (void *)bits,
           size);
  }
}

static void check_whole(const DistrtTensor *tensor, int rank, const char *data) {
  const DistrtPiece *piece = distrt_tensor_piece(tensor, rank);
  size_t bytes = (size_t)volume(tensor->dim_count, piece->shape) * distrt_type_size(tensor->type);
  char *expected = malloc(bytes + 1);
  fill(tensor, piece, expected);
  ck_assert_msg(memcmp(data, expected, bytes) == 0, "%s is wrong on rank %d", tensor->name, rank);
  free(expected);
}

static void check_partial(const DistrtTensor *tensor, int world, char *const *buffers) {
  int64_t count = volume(tensor->dim_count, tensor->shape);
  float *terms = calloc((size_t)(count * tensor->terms + 1), sizeof *terms);
  for (int64_t at = 0; at < count * tensor->terms; at++)
    terms[at] = NAN;
  for (int rank = 0; rank < world; rank++) {
    const DistrtPiece *piece = distrt_tensor_piece(tensor, rank);
    for (int64_t at = 0; piece && at < volume(tensor->dim_count, piece->shape); at++) {
      float *term = &terms[place_of(tensor, piece, at) * tensor->terms + piece->term];
      float found = ((const float *)buffers[rank])[at];
      if (!isnan(*term) && *term != found)
        ck_abort_msg("replicas of %s differ on rank %d", tensor->name, rank);
      *term = found;
    }
  }
  for (int64_t place = 0; place < count; place++) {
    const float *own = &terms[place * tensor->terms];
    float value = own[0];
    for (int term = 1; term < tensor->terms; term++)
      value = tensor->reduce == DISTRT_REDUCE_MAX ? fmaxf(value, own[term]) : value + own[term];
    if (!(fabsf(value / (float)tensor->divisor - float_at(tensor, place)) < 0.05f))
      ck_abort_msg("%s is wrong at %d", tensor->name, (int)place);
  }
  free(terms);
}

static char *bind(DistrtSession *session, const DistrtTensor *tensor, bool is_result, int index,
                  int rank) {
  const DistrtPiece *piece = distrt_tensor_piece(tensor, rank);
  if (!piece)
    return NULL;
  size_t bytes = (size_t)volume(tensor->dim_count, piece->shape) * distrt_type_size(tensor->type);
  char *data = malloc(bytes ? bytes : 1);
  memset(data, 0xa5, bytes);
  if (is_result) {
    OK(distrt_session_bind_result(session, rank, index, data, bytes));
  } else {
    fill(tensor, piece, data);
    OK(distrt_session_bind_argument(session, rank, index, data, tensor->type, tensor->dim_count,
                                    piece->shape));
  }
  return data;
}

// An average need not come out exactly.
static bool is_exact(const DistrtProgram *program, const DistrtTensor *result) {
  for (int index = 0; index < distrt_program_argument_count(program); index++) {
    const DistrtTensor *argument = distrt_program_argument(program, index);
    if (argument->divisor > 1 && strcmp(argument->name, result->name) == 0)
      return false;
  }
  return result->terms == 1;
}

static Outcome read_stats(const DistrtSession *session, int world) {
  Outcome outcome = {0};
  for (int rank = 0; rank < world; rank++) {
    const DistrtStats *stats = distrt_session_stats(session, rank);
    outcome.sent[rank] = stats->sent_bytes;
    outcome.received[rank] = stats->received_bytes;
    outcome.across += stats->received_across_nodes_bytes;
    if (stats->scratch_bytes > outcome.most_scratch)
      outcome.most_scratch = stats->scratch_bytes;
    for (int op = 0; rank == 0 && op < stats->op_count; op++) {
      size_t length = strlen(outcome.ops);
      (void)snprintf(outcome.ops + length, sizeof outcome.ops - length, "%s=%d ",
                     stats->ops[op].name, (int)stats->ops[op].count);
    }
  }
  return outcome;
}

Outcome run_and_check(const DistrtProgram *program) {
  int world = distrt_program_world_size(program);
  int arguments = distrt_program_argument_count(program);
  int ports = arguments + distrt_program_result_count(program);
  char *(*buffers)[MOST_RANKS] = calloc((size_t)ports + 1, sizeof *buffers);
  DistrtSession *session = NULL;
  OK(distrt_session_create(program, NULL, &session));
  for (int port = 0; port < ports; port++) {
    bool is_result = port >= arguments;
    int index = is_result ? port - arguments : port;
    const DistrtTensor *tensor =
        is_result ? distrt_program_result(program, index) : distrt_program_argument(program, index);
    for (int rank = 0; rank < world; rank++)
      buffers[port][rank] = bind(session, tensor, is_result, index, rank);
  }
  OK(distrt_session_run(session));
  for (int port = arguments; port < ports; port++) {
    const DistrtTensor *tensor = distrt_program_result(program, port - arguments);
    bool exact = is_exact(program, tensor);
    if (!exact)
      check_partial(tensor, world, buffers[port]);
    for (int rank = 0; exact && rank < world; rank++)
      if (buffers[port][rank])
        check_whole(tensor, rank, buffers[port][rank]);
  }
  Outcome outcome = read_stats(session, world);
  distrt_session_destroy(session);
  for (int port = 0; port < ports; port++)
    for (int rank = 0; rank < world; rank++)
      free(buffers[port][rank]);
  free((void *)buffers);
  return outcome;
}

Outcome run_plan(Distplan *plan) {
  DistrtProgram *program = NULL;
  OK(distplan_build(plan, &program));
  distplan_destroy(plan);
  Outcome outcome = run_and_check(program);
  distrt_program_destroy(program);
  return outcome;
}
