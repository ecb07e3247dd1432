// Answers questions about a loaded program.
#include "runtime/core/program.h"

#include "runtime/format/pieces.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

const char *distrt_version(void) {
  return DIST_VERSION;
}

int distrt_program_world_size(const DistrtProgram *program) {
  return (int)program->source->world;
}

DistrtTarget distrt_program_target(const DistrtProgram *program) {
  return (DistrtTarget)program->source->target;
}

bool distrt_program_is_dynamic(const DistrtProgram *program) {
  return program->source->dim_count > 0;
}

int distrt_program_argument_count(const DistrtProgram *program) {
  return program->argument_count;
}

int distrt_program_result_count(const DistrtProgram *program) {
  return program->tensor_count - program->argument_count;
}

const DistrtTensor *distrt_program_argument(const DistrtProgram *program, int index) {
  return index >= 0 && index < program->argument_count ? &program->tensors[index].tensor : NULL;
}

const DistrtTensor *distrt_program_result(const DistrtProgram *program, int index) {
  if (index < 0 || index >= distrt_program_result_count(program))
    return NULL;
  return &program->tensors[program->argument_count + index].tensor;
}

static void fill_piece(const DistrtTensorEntry *entry, int index) {
  size_t dim_count = entry->source->n_shape;
  int64_t *offsets = entry->numbers + 2 * dim_count * (size_t)index, *shape = offsets + dim_count;
  DistrtHeld held = distrt_piece_at(entry->source, index);
  for (size_t d = 0; d < dim_count; d++) {
    bool moves = held.extents[d] < 0 && distrt_dim_pieces(entry->source, d) > 1;
    offsets[d] = moves ? DISTRT_DYNAMIC : held.offsets[d];
    shape[d] = held.extents[d] < 0 ? DISTRT_DYNAMIC : held.extents[d];
  }
  bool is_one_box = distrt_pieces_are_plain(entry->source);
  entry->pieces[index] = (DistrtPiece){is_one_box ? offsets : NULL, shape, held.term, held.strides};
}

const DistrtPiece *distrt_tensor_holding(const DistrtTensor *tensor, int rank) {
  const DistrtTensorEntry *entry = (const DistrtTensorEntry *)tensor;
  int index = entry ? distrt_pieces_find(entry->source, rank) : -1;
  if (index < 0)
    return NULL;
  static pthread_mutex_t filling = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&filling);
  if (!entry->pieces[index].shape)
    fill_piece(entry, index);
  pthread_mutex_unlock(&filling);
  return &entry->pieces[index];
}

const DistrtPiece *distrt_tensor_piece(const DistrtTensor *tensor, int rank) {
  const DistrtPiece *piece = distrt_tensor_holding(tensor, rank);
  return piece && piece->offsets ? piece : NULL;
}

bool distrt_tensor_range(const DistrtTensor *tensor, int rank, int dim, int64_t whole_size,
                         int64_t *out_offset, int64_t *out_size) {
  const DistrtTensorEntry *entry = (const DistrtTensorEntry *)tensor;
  int place = entry ? distrt_pieces_find(entry->source, rank) : -1;
  if (place < 0 || dim < 0 || dim >= tensor->dim_count || tensor->shape[dim] != DISTRT_DYNAMIC ||
      whole_size < 0 || !out_offset || !out_size)
    return false;
  *out_size = whole_size;
  distrt_piece_range(entry->source, place, (size_t)dim, out_offset, out_size);
  return true;
}

static DistrtBox public_box(const Distrt__Pb__Tensor *source, const DistPiece *piece,
                            size_t index) {
  DistrtBox out = {0};
  DistBox box = dist_piece_box(piece, index, out.buffer_offsets);
  for (int dim = 0; dim < box.dim_count; dim++) {
    bool moves = box.size[dim] == DIST_DYNAMIC && distrt_dim_pieces(source, (size_t)dim) > 1;
    out.offsets[dim] = moves ? DISTRT_DYNAMIC : box.offset[dim];
    out.shape[dim] = box.size[dim] == DIST_DYNAMIC ? DISTRT_DYNAMIC : box.size[dim];
  }
  return out;
}

DistrtStatus distrt_tensor_boxes(const DistrtTensor *tensor, int rank, size_t capacity,
                                 DistrtBox *out_boxes, size_t *out_count) {
  if (!tensor || !out_count || (capacity && !out_boxes))
    return distrt_error(DISTRT_INVALID_ARGUMENT, "distrt_tensor_boxes was given NULL");
  const Distrt__Pb__Tensor *source = ((const DistrtTensorEntry *)tensor)->source;
  int place = distrt_pieces_find(source, rank);
  DistPool pool = {0};
  DistPiece piece;
  bool is_held = place >= 0 && distrt_piece_runs(&pool, source, place, &piece);
  *out_count = is_held ? dist_piece_box_count(&piece) : 0;
  for (size_t i = 0; i < capacity && i < *out_count; i++)
    out_boxes[i] = public_box(source, &piece, i);
  DistrtStatus status = pool.exhausted ? distrt_out_of_memory() : NULL;
  dist_pool_release(&pool);
  return status;
}

DistrtText distrt_describe_tensor(const DistrtProgram *program, int tensor) {
  DistrtText out;
  bool is_result = tensor >= program->argument_count;
  const char *name = program->tensors[tensor].tensor.name;
  (void)snprintf(out.text, sizeof out.text, "%s %d%s%.300s%s", is_result ? "result" : "argument",
                 tensor - (is_result ? program->argument_count : 0), *name ? " (\"" : "", name,
                 *name ? "\")" : "");
  return out;
}

DistrtText distrt_describe_type(DistrtType type, int dim_count, const int64_t *shape) {
  DistrtText out;
  int length = snprintf(out.text, sizeof out.text, "tensor<");
  for (int d = 0; d < dim_count && d < DISTRT_MAX_DIMS; d++) {
    size_t room = sizeof out.text - (size_t)length;
    length += shape[d] == DISTRT_DYNAMIC
                  ? snprintf(out.text + length, room, "?x")
                  : snprintf(out.text + length, room, "%" PRId64 "x", shape[d]);
  }
  const char *name = distrt_type_name(type);
  (void)snprintf(out.text + length, sizeof out.text - (size_t)length, "%s>",
                 name ? name : "unknown");
  return out;
}
