// Takes the caller's buffers, and checks them.
#include "runtime/core/session.h"
#include "runtime/format/sizes.h"
#include "runtime/format/validate.h"

#include <inttypes.h>

DistrtStatus distrt_bindings_create(DistrtSession *session, DistrtRankState *rank) {
  const DistrtProgram *program = session->program;
  DISTRT_TAKE(&session->memory, rank->bindings, (size_t)program->tensor_count);
  DISTRT_TAKE(&session->memory, rank->by_address, (size_t)program->tensor_count);
  for (int i = 0; i < program->tensor_count; i++) {
    const Distrt__Pb__Tensor *tensor = program->tensors[i].source;
    int piece = distrt_pieces_find(tensor, rank->shared->code.rank);
    rank->by_address[i] = i;
    if (piece < 0)
      continue;
    rank->bindings[i].piece = tensor->pieces[piece];
    DISTRT_TAKE(&session->memory, rank->bindings[i].shape, tensor->n_shape);
  }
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
  const int64_t *expected = distrt_tensor_piece(tensor, rank)->shape;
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
  int64_t bytes = distrt_sizes_bytes(NULL, shape, (size_t)dim_count, type);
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
    binding->bytes = distrt_sizes_bytes(session->shapes.values, binding->piece->extents,
                                        binding->piece->n_extents, program->tensors[i].tensor.type);
    if (!binding->bound && binding->bytes > 0)
      return distrt_error(DISTRT_INVALID_ARGUMENT, "rank %d has no buffer bound for %s",
                          rank->shared->code.rank, distrt_describe_tensor(program, i).text);
    if (binding->capacity < binding->bytes)
      return distrt_error(DISTRT_INVALID_ARGUMENT,
                          "rank %d's piece of %s takes %" PRId64
                          " bytes, but its buffer has %" PRId64,
                          rank->shared->code.rank, distrt_describe_tensor(program, i).text,
                          binding->bytes, binding->capacity);
  }
  return NULL;
}

static uintptr_t address_of(const DistrtRankState *rank, int tensor) {
  return (uintptr_t)rank->bindings[tensor].data;
}

// A shell sort, because qsort may allocate.
static void sort_by_address(DistrtRankState *rank, int count) {
  int *order = rank->by_address;
  for (int gap = count; gap > 1;) {
    gap = gap < 5 ? 1 : gap / 9 * 4 + 1;
    for (int i = gap; i < count; i++) {
      int moving = order[i], at = i;
      for (; at >= gap && address_of(rank, order[at - gap]) > address_of(rank, moving); at -= gap)
        order[at] = order[at - gap];
      order[at] = moving;
    }
  }
}

static bool may_overlap(const DistrtProgram *program, const DistrtRankState *rank, int a, int b) {
  int low = a < b ? a : b, high = a < b ? b : a;
  return high < program->argument_count || (program->tensors[high].tensor.updates == low &&
                                            address_of(rank, a) == address_of(rank, b));
}

static DistrtStatus check_overlaps(const DistrtProgram *program, DistrtRankState *rank) {
  sort_by_address(rank, program->tensor_count);
  for (int i = 0; i < program->tensor_count; i++) {
    int a = rank->by_address[i];
    uintptr_t end = address_of(rank, a) + (uintptr_t)rank->bindings[a].bytes;
    for (int j = i + 1; j < program->tensor_count && address_of(rank, rank->by_address[j]) < end;
         j++) {
      int b = rank->by_address[j];
      if (rank->bindings[b].bytes > 0 && !may_overlap(program, rank, a, b))
        return distrt_error(DISTRT_INVALID_ARGUMENT,
                            "rank %d's buffers for %s and %s overlap; a result may share memory "
                            "only with the argument that its dist.updates names",
                            rank->shared->code.rank, distrt_describe_tensor(program, a).text,
                            distrt_describe_tensor(program, b).text);
    }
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

DistrtStatus distrt_bindings_apply(DistrtSession *session, DistrtRankState *rank) {
  if (!rank->stale)
    return NULL;
  DISTRT_TRY(check_capacities(session, rank));
  DISTRT_TRY(check_overlaps(session->program, rank));
  DistrtRank *shared = rank->shared;
  for (int i = 0; i < shared->code.buffer_count; i++) {
    char *address = buffer_address(session, rank, &shared->code.buffers[i]);
    shared->generation += address != shared->buffers[i];
    shared->buffers[i] = address;
  }
  rank->stale = false;
  return NULL;
}
