// Takes the caller's buffers, and checks them.
#include "runtime/core/session.h"
#include "runtime/format/pieces.h"
#include "runtime/format/sizes.h"
#include "runtime/format/validate.h"

#include <inttypes.h>
#include <string.h>

static DistrtStatus create_for_rank(DistrtSession *session, DistrtRankState *rank) {
  const DistrtProgram *program = session->program;
  DISTRT_TAKE(&session->memory, rank->bindings, (size_t)program->tensor_count);
  for (int i = 0; i < program->tensor_count; i++) {
    const Distrt__Pb__Tensor *tensor = program->tensors[i].source;
    DistrtBinding *binding = &rank->bindings[i];
    *binding = (DistrtBinding){.rank = rank->shared->code.rank, .tensor = i};
    int piece = distrt_pieces_find(tensor, binding->rank);
    if (piece < 0)
      continue;
    DistrtHeld held = distrt_piece_at(tensor, piece);
    DISTRT_TAKE(&session->memory, binding->piece, tensor->n_shape);
    memcpy(binding->piece, held.extents, tensor->n_shape * sizeof *held.extents);
    DISTRT_TAKE(&session->memory, binding->shape, tensor->n_shape);
    binding->strides = held.strides;
    session->by_address[session->piece_count++] = binding;
  }
  return NULL;
}

DistrtStatus distrt_bindings_create(DistrtSession *session) {
  DISTRT_TAKE(&session->memory, session->by_address,
              (size_t)session->program->tensor_count * (size_t)session->placement.rank_count);
  for (int i = 0; i < session->placement.rank_count; i++)
    DISTRT_TRY(create_for_rank(session, &session->ranks[i]));
  return NULL;
}

static DistrtBinding *binding_of(const DistrtSession *session, int rank, int tensor) {
  return &session->ranks[rank - session->placement.first_rank].bindings[tensor];
}

// Checks that a binding exists and clears it, so that a failed call does not leave the old buffer
// in use.
static DistrtStatus unbind(DistrtSession *session, int rank, bool is_result, int index,
                           const void *data) {
  DISTRT_TRY(distrt_session_check(session));
  const DistrtProgram *program = session->program;
  DistrtRankState *state = distrt_session_rank(session, rank);
  if (!state)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "this process does not run rank %d", rank);
  int count = is_result ? distrt_program_result_count(program) : program->argument_count;
  if (index < 0 || index >= count)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "there is no %s %d; the program has %d",
                        is_result ? "result" : "argument", index, count);
  int tensor = index + (is_result ? program->argument_count : 0);
  DistrtBinding *binding = binding_of(session, rank, tensor);
  if (!binding->piece)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "rank %d holds no piece of %s", rank,
                        distrt_describe_tensor(program, tensor).text);
  if (session->options.fixed_buffers && session->has_run && data != binding->data)
    return distrt_error(DISTRT_INVALID_ARGUMENT,
                        "rank %d's buffer for %s cannot change after the first run, since the "
                        "session has the option fixed_buffers",
                        rank, distrt_describe_tensor(program, tensor).text);
  binding->bound = false;
  state->stale = true;
  size_t size = distrt_type_size(program->tensors[tensor].tensor.type);
  if ((uintptr_t)data % size != 0)
    return distrt_error(DISTRT_INVALID_ARGUMENT,
                        "rank %d's buffer for %s is not aligned to %zu bytes", rank,
                        distrt_describe_tensor(program, tensor).text, size);
  return NULL;
}

static DistrtStatus check_type(const DistrtProgram *program, int rank, int index, DistrtType type,
                               int dim_count, const int64_t *shape) {
  if (dim_count < 0 || (dim_count > 0 && !shape))
    return distrt_error(DISTRT_INVALID_ARGUMENT, "argument %d was given no shape", index);
  const DistrtTensor *tensor = distrt_program_argument(program, index);
  const int64_t *expected = distrt_tensor_holding(tensor, rank)->shape;
  bool suits = type == tensor->type && dim_count == tensor->dim_count;
  for (int d = 0; suits && d < dim_count; d++)
    suits = expected[d] == DISTRT_DYNAMIC ? shape[d] >= 0 : shape[d] == expected[d];
  if (!suits)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "rank %d's piece of %s must be %s, not %s", rank,
                        distrt_describe_tensor(program, index).text,
                        distrt_describe_type(tensor->type, tensor->dim_count, expected).text,
                        distrt_describe_type(type, dim_count, shape).text);
  return NULL;
}

DistrtStatus distrt_session_bind_argument(DistrtSession *session, int rank, int index,
                                          const void *data, DistrtType type, int dim_count,
                                          const int64_t *shape) {
  DISTRT_TRY(unbind(session, rank, false, index, data));
  DistrtBinding *binding = binding_of(session, rank, index);
  DISTRT_TRY(check_type(session->program, rank, index, type, dim_count, shape));
  int64_t bytes = distrt_piece_bytes(NULL, shape, binding->strides, (size_t)dim_count, type);
  if (bytes < 0 || (bytes > 0 && !data))
    return distrt_error(DISTRT_INVALID_ARGUMENT, "rank %d's piece of %s, a %s, %s", rank,
                        distrt_describe_tensor(session->program, index).text,
                        distrt_describe_type(type, dim_count, shape).text,
                        bytes < 0 ? "is over the limit of 2^56 bytes" : "is at NULL");
  for (int d = 0; d < dim_count; d++) {
    session->prepared &= binding->shape[d] == shape[d];
    binding->shape[d] = shape[d];
  }
  binding->data = (char *)data;
  binding->capacity = bytes;
  binding->bound = true;
  return NULL;
}

DistrtStatus distrt_session_bind_result(DistrtSession *session, int rank, int index, void *data,
                                        size_t capacity_bytes) {
  DISTRT_TRY(unbind(session, rank, true, index, data));
  DistrtBinding *binding = binding_of(session, rank, session->program->argument_count + index);
  binding->data = data;
  binding->capacity = !data ? 0 : capacity_bytes > INT64_MAX ? INT64_MAX : (int64_t)capacity_bytes;
  binding->bound = true;
  return NULL;
}

static DistrtStatus check_capacities(const DistrtSession *session, DistrtRankState *rank) {
  const DistrtProgram *program = session->program;
  for (int i = 0; i < program->tensor_count; i++) {
    DistrtBinding *binding = &rank->bindings[i];
    if (!binding->piece)
      continue;
    const DistrtTensor *tensor = &program->tensors[i].tensor;
    binding->bytes =
        distrt_program_is_dynamic(program)
            ? distrt_rank_piece_bytes(program->tensors[i].source, binding->rank,
                                      session->shapes.values)
            : distrt_piece_bytes(session->shapes.values, binding->piece, binding->strides,
                                 (size_t)tensor->dim_count, tensor->type);
    if (!binding->bound && binding->bytes > 0)
      return distrt_error(DISTRT_INVALID_ARGUMENT, "rank %d has no buffer bound for %s%s",
                          rank->shared->code.rank, distrt_describe_tensor(program, i).text,
                          distrt_pieces_are_plain(program->tensors[i].source)
                              ? ""
                              : "; its shards have options, so distrt_tensor_piece gives NULL for "
                                "it: use distrt_tensor_holding and distrt_tensor_boxes");
    if (binding->capacity < binding->bytes)
      return distrt_error(DISTRT_INVALID_ARGUMENT,
                          "rank %d's piece of %s takes %" PRId64
                          " bytes, but its buffer has %" PRId64,
                          rank->shared->code.rank, distrt_describe_tensor(program, i).text,
                          binding->bytes, binding->capacity);
  }
  return NULL;
}

// A result and the argument that it steps in place count as one buffer, the result's. Strided
// pieces may interleave, so they are left out.
static void measure_reaches(const DistrtProgram *program, DistrtRankState *rank) {
  for (int i = 0; i < program->tensor_count; i++) {
    DistrtBinding *binding = &rank->bindings[i];
    int updates = program->tensors[i].tensor.updates;
    DistrtBinding *updated = updates >= 0 ? &rank->bindings[updates] : NULL;
    binding->reach = binding->strides ? 0 : binding->bytes;
    if (updated && binding->bytes > 0 && updated->data == binding->data) {
      binding->reach = updated->bytes > binding->bytes ? updated->bytes : binding->bytes;
      updated->reach = 0;
    }
  }
}

static uintptr_t start_of(const DistrtBinding *binding) {
  return (uintptr_t)binding->data;
}

static uintptr_t end_of(const DistrtBinding *binding) {
  return binding ? start_of(binding) + (uintptr_t)binding->reach : 0;
}

// A shell sort, because qsort may allocate.
static void sort_by_address(DistrtBinding **order, size_t count) {
  for (size_t gap = count; gap > 1;) {
    gap = gap < 5 ? 1 : gap / 9 * 4 + 1;
    for (size_t i = gap; i < count; i++) {
      DistrtBinding *moving = order[i];
      size_t at = i;
      for (; at >= gap && start_of(order[at - gap]) > start_of(moving); at -= gap)
        order[at] = order[at - gap];
      order[at] = moving;
    }
  }
}

static DistrtStatus refuse_overlap(const DistrtProgram *program, const DistrtBinding *a,
                                   const DistrtBinding *b) {
  if (a->rank == b->rank)
    return distrt_error(DISTRT_INVALID_ARGUMENT,
                        "rank %d's buffers for %s and %s overlap; a result may share memory "
                        "only with the argument that its dist.updates names",
                        a->rank, distrt_describe_tensor(program, a->tensor).text,
                        distrt_describe_tensor(program, b->tensor).text);
  return distrt_error(DISTRT_INVALID_ARGUMENT,
                      "rank %d's buffer for %s and rank %d's for %s overlap; ranks run at the same "
                      "time, so each needs its own memory for results, replicas too",
                      a->rank, distrt_describe_tensor(program, a->tensor).text, b->rank,
                      distrt_describe_tensor(program, b->tensor).text);
}

// Among all the ranks of this process, only arguments may overlap.
static DistrtStatus check_overlaps(DistrtSession *session) {
  sort_by_address(session->by_address, session->piece_count);
  const DistrtBinding *last_result = NULL, *furthest = NULL;
  for (size_t i = 0; i < session->piece_count; i++) {
    const DistrtBinding *binding = session->by_address[i];
    if (binding->reach == 0)
      continue;
    bool is_result = binding->tensor >= session->program->argument_count;
    const DistrtBinding *rival = is_result ? furthest : last_result;
    if (rival && start_of(binding) < end_of(rival))
      return refuse_overlap(session->program, rival, binding);
    last_result = is_result ? binding : last_result;
    furthest = end_of(binding) > end_of(furthest) ? binding : furthest;
  }
  return NULL;
}

static char *buffer_address(const DistrtSession *session, const DistrtRankState *rank,
                            const DistrtBuffer *buffer) {
  switch (buffer->kind) {
  case DISTRT__PB__BUFFER__KIND__ARGUMENT:
    return rank->bindings[buffer->index].data;
  case DISTRT__PB__BUFFER__KIND__RESULT:
    return rank->bindings[session->program->argument_count + buffer->index].data;
  case DISTRT__PB__BUFFER__KIND__CONSTANT:
    return session->constants[buffer->index];
  default:
    return rank->arena ? rank->arena + buffer->offset : NULL;
  }
}

static void fill_addresses(const DistrtSession *session, DistrtRankState *rank) {
  DistrtRank *shared = rank->shared;
  for (int i = 0; i < shared->code.buffer_count; i++) {
    char *address = buffer_address(session, rank, &shared->code.buffers[i]);
    shared->generation += address != shared->buffers[i];
    shared->buffers[i] = address;
  }
  rank->stale = false;
}

DistrtStatus distrt_bindings_apply(DistrtSession *session) {
  DistrtRankState *end = session->ranks + session->placement.rank_count;
  bool changed = false;
  for (DistrtRankState *rank = session->ranks; rank < end; rank++)
    if (rank->stale) {
      DISTRT_TRY(check_capacities(session, rank));
      measure_reaches(session->program, rank);
      changed = true;
    }
  if (changed)
    DISTRT_TRY(check_overlaps(session));
  for (DistrtRankState *rank = session->ranks; rank < end; rank++)
    if (rank->stale)
      fill_addresses(session, rank);
  return NULL;
}
