// The start of a call: agree on the `?` sizes, check them, and only then reserve memory.
#include "runtime/core/session.h"
#include "runtime/format/pieces.h"
#include "runtime/format/sizes.h"
#include "runtime/format/validate.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// What a rank says of a slot in place of a size.
enum { NOT_HELD = -1, NOT_BOUND = -2 };

static DistrtStatus grow_arena(DistrtSession *session, DistrtRankState *rank) {
  int64_t bytes = rank->shared->code.arena_bytes;
  if (bytes <= rank->arena_bytes)
    return NULL;
  distrt_buffer_free(session, rank->arena);
  void *arena = NULL;
  DistrtStatus status = distrt_buffer_allocate(session, (size_t)bytes, &arena);
  rank->arena = arena;
  rank->arena_bytes = status ? 0 : bytes;
  return distrt_status_wrap(status, "rank %d cannot get its arena", rank->shared->code.rank);
}

static DistrtStatus resolve_ranks(DistrtSession *session) {
  int count = session->placement.rank_count;
  for (int i = 0; i < count; i++)
    DISTRT_TRY(
        distrt_status_wrap(distrt_code_resolve(&session->shared[i].code, session->shapes.values),
                           "the program is invalid"));
  for (int i = 0; i < count; i++) {
    DISTRT_TRY(grow_arena(session, &session->ranks[i]));
    session->ranks[i].stale = true;
    session->shared[i].generation++;
  }
  DISTRT_TRY(session->backend->prepare(session->state, session->shared));
  for (int i = 0; i < count; i++)
    distrt_report_resize(&session->ranks[i]);
  session->shapes.resolved = true;
  return NULL;
}

// Counts the slots, and lists them too if there is room.
static int find_slots(const Distrt__Pb__Program *program, DistrtSlot *out_slots) {
  int count = 0;
  for (size_t a = 0; a < program->n_arguments; a++) {
    const Distrt__Pb__Tensor *argument = program->arguments[a];
    for (size_t d = 0; d < argument->n_shape; d++) {
      bool dynamic = distrt_pieces_vary(argument, d);
      if (dynamic && out_slots)
        out_slots[count] = (DistrtSlot){(int)a, (int)d};
      count += dynamic;
    }
  }
  return count;
}

DistrtStatus distrt_shapes_create(DistrtSession *session) {
  const Distrt__Pb__Program *program = session->program->source;
  DistrtShapes *shapes = &session->shapes;
  DistrtBlocks *memory = &session->memory;
  DISTRT_TAKE(memory, shapes->values, program->n_expressions);
  if (program->dim_count == 0) {
    DISTRT_TRY(distrt_sizes_evaluate(program, NULL, shapes->values));
    return resolve_ranks(session);
  }
  size_t slots = (size_t)(shapes->slot_count = find_slots(program, NULL));
  DISTRT_TAKE(memory, shapes->slots, slots);
  find_slots(program, shapes->slots);
  DISTRT_TAKE(memory, shapes->mine, slots * (size_t)session->placement.rank_count);
  DISTRT_TAKE(memory, shapes->all, slots * program->world);
  DISTRT_TAKE(memory, shapes->dims, program->dim_count);
  DISTRT_TAKE(memory, shapes->proposed, program->dim_count);
  DISTRT_TAKE(memory, shapes->origins, program->dim_count);
  return NULL;
}

static DistrtStatus exchange_shapes(DistrtSession *session) {
  DistrtShapes *shapes = &session->shapes;
  int64_t *size = shapes->mine;
  for (int i = 0; i < session->placement.rank_count; i++)
    for (int s = 0; s < shapes->slot_count; s++) {
      const DistrtBinding *binding = &session->ranks[i].bindings[shapes->slots[s].argument];
      *size++ = !binding->piece   ? NOT_HELD
                : !binding->bound ? NOT_BOUND
                                  : binding->shape[shapes->slots[s].dim];
    }
  return session->backend->allgather(session->state, "the exchange of shapes", shapes->mine,
                                     (size_t)shapes->slot_count * sizeof *size, shapes->all);
}

// `at` is an index into `all`.
static DistrtText describe_size(const DistrtSession *session, int64_t at) {
  const DistrtShapes *shapes = &session->shapes;
  DistrtSlot slot = shapes->slots[at % shapes->slot_count];
  DistrtText out;
  char where[32] = "in all";
  if (distrt_dim_pieces(session->program->source->arguments[slot.argument], (size_t)slot.dim) == 1)
    (void)snprintf(where, sizeof where, "on rank %d", (int)(at / shapes->slot_count));
  (void)snprintf(out.text, sizeof out.text, "dim %d of %.320s is %" PRId64 " %s", slot.dim,
                 distrt_describe_tensor(session->program, slot.argument).text, shapes->all[at],
                 where);
  return out;
}

// Replaces the sizes of the pieces of a dim that is cut by their sum, if they are its chunks.
static DistrtStatus join_pieces(DistrtSession *session, int slot_index) {
  DistrtShapes *shapes = &session->shapes;
  DistrtSlot slot = shapes->slots[slot_index];
  const Distrt__Pb__Tensor *argument = session->program->source->arguments[slot.argument];
  int64_t pieces = distrt_dim_pieces(argument, (size_t)slot.dim), *sizes = shapes->all + slot_index;
  if (pieces == 1)
    return NULL;
  int world = (int)session->program->source->world;
  __int128 sum = 0;
  for (int rank = 0; rank < world; rank++) {
    int64_t size = sizes[(ptrdiff_t)rank * shapes->slot_count];
    if (size == NOT_BOUND)
      return distrt_error(DISTRT_INVALID_ARGUMENT, "rank %d has no buffer bound for %s", rank,
                          distrt_describe_tensor(session->program, slot.argument).text);
    sum += size > 0 ? size : 0;
  }
  sum /= (int64_t)distrt_piece_count(argument) / pieces;
  int64_t whole = sum < INT64_MAX ? (int64_t)sum : INT64_MAX;
  for (int rank = 0; rank < world; rank++) {
    int64_t *size = &sizes[(ptrdiff_t)rank * shapes->slot_count], offset, due = whole;
    int place = distrt_pieces_find(argument, rank);
    if (place < 0)
      continue;
    distrt_piece_range(argument, place, (size_t)slot.dim, &offset, &due);
    if (*size != due)
      return distrt_error(DISTRT_INVALID_ARGUMENT,
                          "the pieces of dim %d of %s come to %" PRId64 ", of which torch.chunk "
                          "gives rank %d %" PRId64 ", but it has %" PRId64,
                          slot.dim, distrt_describe_tensor(session->program, slot.argument).text,
                          whole, rank, due, *size);
    *size = whole;
  }
  return NULL;
}

static DistrtStatus propose(DistrtSession *session, int rank, int slot_index) {
  const Distrt__Pb__Program *program = session->program->source;
  DistrtShapes *shapes = &session->shapes;
  DistrtSlot slot = shapes->slots[slot_index];
  const Distrt__Pb__Tensor *argument = program->arguments[slot.argument];
  int piece = distrt_pieces_find(argument, rank);
  int64_t extent = piece < 0 ? 0 : distrt_piece_at(argument, piece).extents[slot.dim];
  if (extent >= 0)
    return NULL;
  int64_t dim = program->expressions[~extent]->lhs;
  int64_t at = (int64_t)rank * shapes->slot_count + slot_index;
  if (shapes->all[at] < 0)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "rank %d has no buffer bound for %s", rank,
                        distrt_describe_tensor(session->program, slot.argument).text);
  if (shapes->proposed[dim] < 0) {
    shapes->proposed[dim] = shapes->all[at];
    shapes->origins[dim] = at;
  }
  if (shapes->proposed[dim] != shapes->all[at])
    return distrt_error(DISTRT_INVALID_ARGUMENT, "the inputs disagree: %s, but %s",
                        describe_size(session, shapes->origins[dim]).text,
                        describe_size(session, at).text);
  return NULL;
}

// Every process has the same data, so all reach the same verdict.
static DistrtStatus agree(DistrtSession *session) {
  const Distrt__Pb__Program *program = session->program->source;
  DistrtShapes *shapes = &session->shapes;
  for (uint32_t dim = 0; dim < program->dim_count; dim++)
    shapes->proposed[dim] = -1;
  for (int s = 0; s < shapes->slot_count; s++) {
    DISTRT_TRY(join_pieces(session, s));
    for (int rank = 0; rank < (int)program->world; rank++)
      DISTRT_TRY(propose(session, rank, s));
  }
  for (uint32_t dim = 0; dim < program->dim_count; dim++)
    DISTRT_REQUIRE(shapes->proposed[dim] >= 0,
                   "the program is invalid: no rank holds an argument that gives `?` size %u", dim);
  return NULL;
}

static DistrtStatus evaluate(DistrtSession *session) {
  enum { DIMS_SHOWN = 4 };
  const Distrt__Pb__Program *program = session->program->source;
  DistrtShapes *shapes = &session->shapes;
  DistrtStatus status = distrt_sizes_evaluate(program, shapes->dims, shapes->values);
  if (!status)
    status = distrt_sizes_check(program, shapes->values);
  if (!status)
    return NULL;
  char sizes[DIMS_SHOWN * (sizeof(DistrtText) + 2)] = "";
  int length = 0;
  for (uint32_t dim = 0; dim < program->dim_count && dim < DIMS_SHOWN; dim++)
    length += snprintf(sizes + length, sizeof sizes - (size_t)length, "%s%s", dim ? "; " : "",
                       describe_size(session, shapes->origins[dim]).text);
  DistrtStatus explained =
      distrt_error(distrt_status_code(status), "%s (%s%s)", distrt_status_message(status), sizes,
                   program->dim_count > DIMS_SHOWN ? "; ..." : "");
  distrt_status_free(status);
  return explained;
}

DistrtStatus distrt_session_prepare(DistrtSession *session) {
  DISTRT_TRY(distrt_session_check(session));
  DistrtShapes *shapes = &session->shapes;
  size_t dim_bytes = session->program->source->dim_count * sizeof *shapes->dims;
  session->prepared = false;
  if (dim_bytes > 0) {
    DISTRT_TRY(distrt_session_fatal(session, exchange_shapes(session)));
    DISTRT_TRY(agree(session));
    if (!shapes->resolved || memcmp(shapes->dims, shapes->proposed, dim_bytes) != 0) {
      shapes->resolved = false;
      memcpy(shapes->dims, shapes->proposed, dim_bytes);
      DISTRT_TRY(evaluate(session));
      DISTRT_TRY(distrt_session_fatal(session, resolve_ranks(session)));
    }
  }
  session->prepared = true;
  return NULL;
}

DistrtStatus distrt_session_result_shape(const DistrtSession *session, int rank, int index,
                                         int64_t *out_shape) {
  if (!session || !distrt_program_result(session->program, index))
    return distrt_error(DISTRT_INVALID_ARGUMENT, "there is no result %d", index);
  const Distrt__Pb__Tensor *tensor = session->program->source->results[index];
  int piece = rank == DISTRT_WHOLE ? -1 : distrt_pieces_find(tensor, rank);
  if (rank != DISTRT_WHOLE && piece < 0)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "rank %d holds no piece of result %d", rank,
                        index);
  if (!session->shapes.resolved)
    return distrt_error(DISTRT_INVALID_ARGUMENT,
                        "the `?` sizes are not known yet; call distrt_session_prepare first");
  for (size_t d = 0; piece < 0 && d < tensor->n_shape; d++)
    out_shape[d] = distrt_size_value(session->shapes.values, tensor->shape[d]);
  if (piece >= 0)
    distrt_piece_shape(tensor, piece, session->shapes.values, out_shape);
  return NULL;
}
