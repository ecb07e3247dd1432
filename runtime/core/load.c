// Loads a program from memory or from a file.
#include "runtime/compute/routines.h"
#include "runtime/core/program.h"
#include "runtime/format/container.h"
#include "runtime/format/pieces.h"
#include "runtime/format/sizes.h"
#include "runtime/format/validate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

// Takes all that is there of the file's header and body, and perhaps more.
static DistrtStatus load_body(DistrtProgram *program, const char *data, size_t bytes) {
  size_t *end = &program->appendix.start;
  DISTRT_TRY(distrt_container_check(data, bytes, end, &program->checksum));
  DistrtStatus status = unpack(program, data + DISTRT_HEADER_BYTES, *end - DISTRT_HEADER_BYTES);
  return distrt_status_code(status) == DISTRT_INVALID_PROGRAM
             ? distrt_status_wrap(status, "the program is invalid")
             : status;
}

static DistrtStatus check_size(const DistrtProgram *program, size_t bytes) {
  return distrt_container_check_size(bytes, program->appendix.start +
                                                distrt_appendix_bytes(program->source));
}

static DistrtStatus load_memory(DistrtProgram *program, const char *data, size_t bytes) {
  DISTRT_TRY(load_body(program, data, bytes));
  DISTRT_TRY(check_size(program, bytes));
  size_t start = program->appendix.start;
  uint8_t *copy = NULL;
  DISTRT_TAKE(&program->memory, copy, bytes - start);
  program->appendix.bytes = memcpy(copy, data + start, bytes - start);
  return NULL;
}

static DistrtStatus read_error(void) {
  return distrt_error(errno == ENOMEM ? DISTRT_OUT_OF_MEMORY : DISTRT_UNAVAILABLE, "%s",
                      strerror(errno));
}

// Reads the header first, so that a large file of another kind is not read at all.
static DistrtStatus read_body(DistrtProgram *program, FILE *file) {
  char header[DISTRT_HEADER_BYTES];
  size_t bytes = fread(header, 1, sizeof header, file), end = 0;
  if (ferror(file))
    return read_error();
  DISTRT_TRY(distrt_container_read_header(header, bytes, &end));
  char *data = malloc(end);
  if (!data)
    return distrt_out_of_memory();
  memcpy(data, header, bytes);
  if (!feof(file))
    bytes += fread(data + bytes, 1, end - bytes, file);
  DistrtStatus status = ferror(file) ? read_error() : load_body(program, data, bytes);
  free(data);
  return status;
}

// The file stays open only if it has an appendix that can be read later, as a pipe's cannot.
static DistrtStatus load_file(DistrtProgram *program, const char *path) {
  FILE *file = program->appendix.file = fopen(path, "rbe");
  struct stat about;
  if (!file || fstat(fileno(file), &about) != 0)
    return read_error();
  DISTRT_TRY(read_body(program, file));
  size_t bytes = distrt_appendix_bytes(program->source);
  if (bytes > 0 && S_ISREG(about.st_mode))
    return check_size(program, (size_t)about.st_size);
  uint8_t *rest = NULL;
  DISTRT_TAKE(&program->memory, rest, bytes + 1); // one more shows up trailing data
  bytes = fread(rest, 1, bytes + 1, file);
  if (ferror(file))
    return read_error();
  program->appendix.bytes = rest;
  program->appendix.file = NULL;
  (void)fclose(file);
  return check_size(program, program->appendix.start + bytes);
}

static DistrtStatus hand_over(DistrtProgram *program, DistrtStatus status,
                              DistrtProgram **out_program) {
  if (status)
    distrt_program_destroy(program);
  *out_program = status ? NULL : program;
  return status;
}

DistrtStatus distrt_program_load_memory(const void *data, size_t bytes,
                                        DistrtProgram **out_program) {
  if (!out_program || (!data && bytes))
    return distrt_error(DISTRT_INVALID_ARGUMENT, "distrt_program_load_memory was given NULL");
  DistrtProgram *program = calloc(1, sizeof *program);
  return hand_over(program,
                   program ? load_memory(program, data ? data : "", bytes) : distrt_out_of_memory(),
                   out_program);
}

DistrtStatus distrt_program_load_file(const char *path, DistrtProgram **out_program) {
  if (!path || !out_program)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "distrt_program_load_file was given NULL");
  DistrtProgram *program = calloc(1, sizeof *program);
  DistrtStatus status = program ? load_file(program, path) : distrt_out_of_memory();
  return hand_over(program, distrt_status_wrap(status, "%s", path), out_program);
}

void distrt_program_destroy(DistrtProgram *program) {
  if (!program)
    return;
  if (program->appendix.file)
    (void)fclose(program->appendix.file);
  distrt_blocks_free(&program->memory);
  free(program);
}
