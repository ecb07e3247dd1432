// The program's arguments and results. Those that lie alike are stored once.
#include "core/text.h"
#include "planner/emit/encode.h"

#include <stdlib.h>

static Distrt__Pb__Piece *encode_piece(DistEncoder *encoder, const Distrt__Pb__Tensor *whole,
                                       DistRankPiece held) {
  Distrt__Pb__Piece *piece = DIST_MESSAGE(encoder->pool, piece);
  int64_t *offsets = dist_pool_copy(encoder->pool, held.offset, whole->n_shape, sizeof *offsets);
  int64_t *extents = DIST_NEW(encoder->pool, int64_t, whole->n_shape);
  if (!piece || !offsets || !extents)
    return NULL;
  for (size_t dim = 0; dim < whole->n_shape; dim++)
    extents[dim] = held.size[dim] == DIST_DYNAMIC ? whole->shape[dim] : held.size[dim];
  piece->rank = (uint32_t)held.rank;
  piece->n_offsets = piece->n_extents = whole->n_shape;
  piece->offsets = offsets;
  piece->extents = extents;
  piece->n_strides = held.strides ? whole->n_shape : 0;
  piece->strides = (int64_t *)held.strides;
  return piece;
}

static int compare_pieces(const void *left, const void *right) {
  uint32_t one = (*(Distrt__Pb__Piece *const *)left)->rank;
  uint32_t other = (*(Distrt__Pb__Piece *const *)right)->rank;
  return (one > other) - (one < other);
}

static bool encode_mesh_ranks(DistEncoder *encoder, const DistMesh *mesh,
                              Distrt__Pb__Layout *message) {
  DistMesh in_order = *mesh;
  in_order.ranks = NULL;
  if (dist_mesh_same_ranks(mesh, &in_order))
    return true;
  size_t size = (size_t)dist_mesh_size(mesh), world = encoder->program->world;
  uint32_t *after_position = DIST_NEW(encoder->pool, uint32_t, world);
  message->ranks = DIST_NEW(encoder->pool, uint32_t, size);
  message->positions = DIST_NEW(encoder->pool, uint32_t, size);
  if (!after_position || !message->ranks || !message->positions)
    return false;
  for (size_t position = 0; position < size; position++)
    after_position[mesh->ranks[position]] = (uint32_t)position + 1;
  for (uint32_t rank = 0; rank < world; rank++)
    if (after_position[rank]) {
      message->ranks[message->n_ranks++] = rank;
      message->positions[message->n_positions++] = after_position[rank] - 1;
    }
  return true;
}

static bool encode_layout(DistEncoder *encoder, const DistLayout *layout,
                          Distrt__Pb__Tensor *tensor) {
  tensor->layout = (char *)dist_layout_text(encoder->pool, layout);
  if (dist_layout_addends(layout) > 1) {
    tensor->reduce = dist_encode_reduce(dist_layout_operator(layout));
    tensor->terms = (uint32_t)dist_layout_addends(layout);
    tensor->divisor = (uint32_t)dist_layout_divisor(layout);
  }
  Distrt__Pb__Layout *message = tensor->mesh = DIST_MESSAGE(encoder->pool, layout);
  Distrt__Pb__Axis **axes = DIST_NEW(encoder->pool, Distrt__Pb__Axis *, DIST_MAX_AXES);
  if (!message || !axes)
    return false;
  message->axes = axes;
  for (int index = 0; index < layout->mesh.axis_count; index++) {
    const DistPlacement *placement = &layout->placements[index];
    Distrt__Pb__Axis *axis = axes[message->n_axes++] = DIST_MESSAGE(encoder->pool, axis);
    if (!axis)
      return false;
    axis->size = (uint32_t)layout->mesh.sizes[index];
    axis->kind = (Distrt__Pb__Axis__Kind)placement->kind;
    if (placement->kind == DIST_SHARD) {
      axis->dim = (uint32_t)placement->dim;
      axis->order = placement->order;
      axis->options = (int64_t *)placement->options;
      axis->n_options = dist_shard_options_bytes(placement->options) / sizeof *axis->options;
    }
  }
  return encode_mesh_ranks(encoder, &layout->mesh, message);
}

static bool encode_listed_pieces(DistEncoder *encoder, const DistProgramTensor *tensor,
                                 Distrt__Pb__Tensor *message) {
  message->n_pieces = tensor->pieces ? tensor->piece_count : 0;
  message->pieces = DIST_NEW(encoder->pool, Distrt__Pb__Piece *, message->n_pieces);
  for (size_t index = 0; message->pieces && index < message->n_pieces; index++)
    message->pieces[index] = encode_piece(encoder, message, tensor->pieces[index]);
  return !encoder->pool->exhausted;
}

static bool encode_place(DistEncoder *encoder, const DistProgramTensor *tensor,
                         Distrt__Pb__Tensor *message) {
  message->n_shape = (size_t)tensor->shape.dim_count;
  message->shape = dist_encode_sizes(encoder, encoder->pool, tensor->extents, message->n_shape);
  message->unplaced = !tensor->layout && !tensor->pieces;
  if (!message->shape || tensor->layout)
    return message->shape && encode_layout(encoder, tensor->layout, message);
  if (!encode_listed_pieces(encoder, tensor, message))
    return false;
  qsort((void *)message->pieces, message->n_pieces, sizeof *message->pieces, compare_pieces);
  return true;
}

// A key that is equal for tensors that lie alike; empty for those that are unplaced.
static bool spell_place(DistPool *pool, const DistProgramTensor *tensor, DistKey *key) {
  size_t dim_count = (size_t)tensor->shape.dim_count;
  key->count = 0;
  if (!tensor->layout && !tensor->pieces)
    return true;
  dist_key_add(pool, key, (int64_t)dim_count);
  dist_key_add(pool, key, (intptr_t)tensor->layout);
  dist_key_add_all(pool, key, tensor->extents, dim_count);
  for (size_t index = 0; !tensor->layout && index < tensor->piece_count; index++) {
    dist_key_add(pool, key, tensor->pieces[index].rank);
    dist_key_add_all(pool, key, tensor->pieces[index].offset, dim_count);
    dist_key_add_all(pool, key, tensor->pieces[index].size, dim_count);
    const int64_t *strides = tensor->pieces[index].strides;
    dist_key_add(pool, key, strides != NULL);
    if (strides)
      dist_key_add_all(pool, key, strides, dim_count);
  }
  return !pool->exhausted;
}

typedef struct Places {
  DistKey key;
  DistMap numbers; // from a key to one more than the first tensor that has it
  uint32_t tensor_count;
} Places;

static Distrt__Pb__Tensor *encode_tensor(DistEncoder *encoder, Places *places,
                                         const DistProgramTensor *tensor) {
  DistPool *pool = encoder->pool;
  Distrt__Pb__Tensor *message = DIST_MESSAGE(pool, tensor);
  if (!message || !spell_place(pool, tensor, &places->key))
    return NULL;
  places->tensor_count++;
  message->name = (char *)tensor->name;
  message->type = tensor->shape.element;
  message->updates = (uint32_t)(tensor->updates + 1);
  const uint32_t *like = dist_map_find(&places->numbers, &places->key);
  if (like) {
    message->like = *like;
    return message;
  }
  uint32_t *number = dist_pool_copy(pool, &places->tensor_count, 1, sizeof *number);
  return number && encode_place(encoder, tensor, message) &&
                 (message->unplaced || dist_map_add(pool, &places->numbers, &places->key, number))
             ? message
             : NULL;
}

// Without layouts, the pieces are what the ranks' own signatures say.
static bool encode_unplaced_pieces(DistEncoder *encoder, DistSide side,
                                   Distrt__Pb__Tensor **messages) {
  const DistProgram *program = encoder->program;
  typedef DIST_VECTOR(Distrt__Pb__Piece *) Pieces;
  Pieces *lists = DIST_NEW(encoder->pool, Pieces, program->tensors[side].count);
  for (size_t rank = 0; lists && rank < program->world; rank++)
    for (size_t at = 0; at < program->ranks[rank].ports[side].count; at++) {
      DistRankPort port = program->ranks[rank].ports[side].items[at];
      const DistProgramTensor *tensor = &program->tensors[side].items[port.index];
      if (!messages[port.index]->unplaced)
        continue;
      DistBox box = dist_shape_box(&tensor->shape);
      for (int dim = 0; dim < box.dim_count; dim++)
        box.size[dim] = box.size[dim] == DIST_DYNAMIC ? DIST_DYNAMIC : port.view->extents[dim];
      Distrt__Pb__Piece *piece =
          encode_piece(encoder, messages[port.index],
                       (DistRankPiece){(int64_t)rank, box.offset, box.size, NULL});
      if (!piece || !DIST_PUSH(encoder->pool, &lists[port.index], piece))
        return false;
      messages[port.index]->pieces = lists[port.index].items;
      messages[port.index]->n_pieces = lists[port.index].count;
    }
  return lists != NULL;
}

static Distrt__Pb__Tensor **encode_side(DistEncoder *encoder, Places *places, DistSide side,
                                        size_t *out_count) {
  *out_count = encoder->program->tensors[side].count;
  Distrt__Pb__Tensor **messages = DIST_NEW(encoder->pool, Distrt__Pb__Tensor *, *out_count);
  for (size_t index = 0; messages && index < *out_count; index++) {
    messages[index] = encode_tensor(encoder, places, &encoder->program->tensors[side].items[index]);
    if (!messages[index])
      return NULL;
  }
  return messages && encode_unplaced_pieces(encoder, side, messages) ? messages : NULL;
}

bool dist_encode_tensors(DistEncoder *encoder, Distrt__Pb__Program *file) {
  Places places = {0};
  file->arguments = encode_side(encoder, &places, DIST_ARGUMENT, &file->n_arguments);
  file->results = encode_side(encoder, &places, DIST_RESULT, &file->n_results);
  return file->arguments && file->results;
}
