// Loads a program and answers questions about it.
#include "runtime/core/program.h"

#include "runtime/compute/routines.h"
#include "runtime/format/container.h"
#include "runtime/format/pieces.h"
#include "runtime/format/sizes.h"
#include "runtime/format/validate.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *distrt_version(void) {
  return DIST_VERSION;
}

static DistrtStatus public_shape(DistrtBlocks *memory, const int64_t *sizes, size_t dim_count,
                                 const int64_t **out_shape) {
  int64_t *shape = NULL;
  DISTRT_TAKE(memory, shape, dim_count);
  for (size_t d = 0; d < dim_count; d++)
    shape[d] = sizes[d] < 0 ? DISTRT_DYNAMIC : sizes[d];
  *out_shape = shape;
  return NULL;
}

static DistrtStatus describe(DistrtProgram *program, const Distrt__Pb__Tensor *source,
                             DistrtTensorEntry *out_entry) {
  DistrtBlocks *memory = &program->memory;
  out_entry->source = source;
  out_entry->tensor = (DistrtTensor){.name = source->name,
                                     .layout = source->layout,
                                     .type = (DistrtType)source->type,
                                     .dim_count = (int)source->n_shape,
                                     .reduce = (DistrtReduce)source->reduce,
                                     .terms = source->terms ? (int)source->terms : 1,
                                     .divisor = source->divisor ? (int)source->divisor : 1,
                                     .updates = (int)source->updates - 1,
                                     .unplaced = source->unplaced};
  DISTRT_TRY(public_shape(memory, source->shape, source->n_shape, &out_entry->tensor.shape));
  if (source->like) {
    out_entry->pieces = program->tensors[source->like - 1].pieces;
    out_entry->numbers = program->tensors[source->like - 1].numbers;
    return NULL;
  }
  DISTRT_TAKE(memory, out_entry->pieces, distrt_piece_count(source));
  DISTRT_TAKE(memory, out_entry->numbers, 2 * source->n_shape * distrt_piece_count(source));
  return NULL;
}

// A dynamic program's sizes are checked in each call that changes them.
static DistrtStatus check_static_sizes(DistrtProgram *program) {
  if (program->source->dim_count > 0)
    return NULL;
  int64_t *values = NULL;
  DISTRT_TAKE(&program->memory, values, program->source->n_expressions);
  DistrtStatus status = distrt_sizes_evaluate(program->source, NULL, values);
  if (!status)
    status = distrt_sizes_check(program->source, values);
  if (distrt_status_code(status) != DISTRT_INVALID_ARGUMENT)
    return status;
  DistrtStatus invalid = distrt_error(DISTRT_INVALID_PROGRAM, "%s", distrt_status_message(status));
  distrt_status_free(status);
  return invalid;
}

static DistrtStatus unpack(DistrtProgram *program, const char *body, size_t bytes) {
  ProtobufCMessage *message = NULL;
  DISTRT_TRY(distrt_blocks_unpack(&program->memory, &distrt__pb__program__descriptor, body, bytes,
                                  &message));
  const Distrt__Pb__Program *source = program->source = (const Distrt__Pb__Program *)message;
  DISTRT_TRY(distrt_program_validate(source));
  size_t coded = source->n_assignment_of ? source->n_assignment_of : source->n_ranks;
  DISTRT_REQUIRE(coded == source->world, "it has code for %zu of its %u ranks", coded,
                 source->world);
  const char *defect = source->library ? distrt_library_defect(source->library) : NULL;
  DISTRT_REQUIRE(!defect, "%s", defect);
  DISTRT_TRY(check_static_sizes(program));
  program->argument_count = (int)source->n_arguments;
  program->tensor_count = (int)(source->n_arguments + source->n_results);
  DISTRT_TAKE(&program->memory, program->tensors, (size_t)program->tensor_count);
  for (int i = 0; i < program->tensor_count; i++)
    DISTRT_TRY(describe(program, distrt_tensor_at(source, (size_t)i), &program->tensors[i]));
  return NULL;
}

DistrtStatus distrt_program_load_memory(const void *data, size_t bytes,
                                        DistrtProgram **out_program) {
  if (!out_program || (!data && bytes))
    return distrt_error(DISTRT_INVALID_ARGUMENT, "distrt_program_load_memory was given NULL");
  *out_program = NULL;
  uint64_t checksum = 0;
  DISTRT_TRY(distrt_container_check(data, bytes, &checksum));
  DistrtProgram *program = calloc(1, sizeof *program);
  if (!program)
    return distrt_out_of_memory();
  program->checksum = checksum;
  DistrtStatus status =
      unpack(program, (const char *)data + DISTRT_HEADER_BYTES, bytes - DISTRT_HEADER_BYTES);
  if (!status) {
    *out_program = program;
    return NULL;
  }
  distrt_program_destroy(program);
  return distrt_status_code(status) == DISTRT_INVALID_PROGRAM
             ? distrt_status_wrap(status, "the program is invalid")
             : status;
}

static DistrtStatus read_error(void) {
  return distrt_error(errno == ENOMEM ? DISTRT_OUT_OF_MEMORY : DISTRT_UNAVAILABLE, "%s",
                      strerror(errno));
}

// Reads the header first, so that a large file of another kind is not read at all.
static DistrtStatus load_stream(FILE *file, DistrtProgram **out_program) {
  char header[DISTRT_HEADER_BYTES];
  size_t bytes = fread(header, 1, sizeof header, file), claimed = 0;
  if (ferror(file))
    return read_error();
  DISTRT_TRY(distrt_container_read_header(header, bytes, &claimed));
  char *data = malloc(claimed + 1); // one more shows up trailing data
  if (!data)
    return distrt_out_of_memory();
  memcpy(data, header, bytes);
  if (!feof(file))
    bytes += fread(data + bytes, 1, claimed + 1 - bytes, file);
  DistrtStatus status =
      ferror(file) ? read_error() : distrt_program_load_memory(data, bytes, out_program);
  free(data);
  return status;
}

DistrtStatus distrt_program_load_file(const char *path, DistrtProgram **out_program) {
  if (!path || !out_program)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "distrt_program_load_file was given NULL");
  *out_program = NULL;
  FILE *file = fopen(path, "rbe");
  DistrtStatus status = file ? load_stream(file, out_program) : read_error();
  if (file)
    (void)fclose(file);
  return distrt_status_wrap(status, "%s", path);
}

void distrt_program_destroy(DistrtProgram *program) {
  if (program)
    distrt_blocks_free(&program->memory);
  free(program);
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
    offsets[d] = held.offsets[d];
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

static DistrtBox public_box(const DistPiece *piece, size_t index) {
  DistrtBox out = {0};
  DistBox box = dist_piece_box(piece, index, out.buffer_offsets);
  for (int dim = 0; dim < box.dim_count; dim++) {
    out.offsets[dim] = box.offset[dim];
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
    out_boxes[i] = public_box(&piece, i);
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
