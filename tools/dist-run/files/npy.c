// A file is a magic string, a version, a length, and a Python literal of that length, such as
//   {'descr': '<f4', 'fortran_order': False, 'shape': (8, 16), }
// and then the elements.
#include "tools/dist-run/files/npy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, MOST_HEADER_BYTES = 1 << 20, DATA_ALIGNMENT = 64 };
enum { SEEN_TYPE = 1, SEEN_ORDER = 2, SEEN_SHAPE = 4, SEEN_ALL = 7 };

// These move `*at` past what they find in a string.

static bool take(const char **at, const char *token) {
  *at += strspn(*at, " \t\r\n");
  bool found = strncmp(*at, token, strlen(token)) == 0;
  *at += found ? strlen(token) : 0;
  return found;
}

static bool take_string(const char **at, size_t capacity, char *out_text) {
  if (!take(at, "'") && !take(at, "\""))
    return false;
  size_t length = 0;
  for (char quote = (*at)[-1]; (*at)[length] != quote; length++)
    if (length + 1 >= capacity || !isprint((unsigned char)(*at)[length]))
      return false;
  memcpy(out_text, *at, length);
  out_text[length] = '\0';
  *at += length + 1;
  return true;
}

static bool take_shape(const char **at, DistBox *out_shape) {
  if (!take(at, "("))
    return false;
  for (out_shape->dim_count = 0; !take(at, ")");) {
    if (out_shape->dim_count == DIST_MAX_DIMS || !isdigit((unsigned char)**at))
      return false;
    char *end;
    errno = 0;
    out_shape->size[out_shape->dim_count++] = strtoll(*at, &end, 10);
    *at = end + (*end == 'L'); // as Python 2 wrote long integers
    if (errno)
      return false;
    if (!take(at, ","))
      return take(at, ")");
  }
  return true;
}

static bool take_type(const char **at, StoredTensor *tensor) {
  char descr[16];
  if (!take_string(at, sizeof descr, descr))
    return false;
  const char *code = descr + (descr[0] && strchr("<>|=", descr[0]));
  code = strcmp(code, "?") == 0 ? "b1" : code;
  int matches = 0;
  for (int type = 0; type < DIST_ELEMENT_TYPE_COUNT; type++)
    if (strcmp(dist_element_info((DistElementType)type)->npy_code, code) == 0) {
      tensor->element = dist_element_info((DistElementType)type);
      matches++;
    }
  if (strcmp(code, "f1") == 0) // as ml_dtypes writes this one type
    tensor->element = dist_element_info(DIST_F8E5M2);
  tensor->untyped = matches > 1;
  tensor->big_endian = descr[0] == '>';
  bool named = tensor->element && !tensor->untyped;
  snprintf(tensor->type_name, sizeof tensor->type_name, named ? "%s" : "'%s'",
           named ? tensor->element->name : descr);
  return true;
}

// Returns what is wrong, or NULL.
static const char *take_entry(const char **at, StoredTensor *tensor, int *seen) {
  char key[16];
  if (!take_string(at, sizeof key, key) || !take(at, ":"))
    return "expected 'descr', 'fortran_order' or 'shape'";
  if (strcmp(key, "descr") == 0) {
    *seen |= SEEN_TYPE;
    if (take(at, "["))
      return "it holds records with fields; save one field as a plain array";
    return take_type(at, tensor) ? NULL : "'descr' is not a type's code";
  }
  if (strcmp(key, "fortran_order") == 0) {
    *seen |= SEEN_ORDER;
    tensor->fortran_order = take(at, "True");
    return tensor->fortran_order || take(at, "False") ? NULL : "'fortran_order' is not a boolean";
  }
  if (strcmp(key, "shape") == 0) {
    *seen |= SEEN_SHAPE;
    return take_shape(at, &tensor->shape) ? NULL : "'shape' is not a tuple of up to 16 sizes";
  }
  return "it has a key other than 'descr', 'fortran_order' and 'shape'";
}

static const char *parse_literal(const char *at, StoredTensor *tensor) {
  int seen = 0;
  if (!take(&at, "{"))
    return "expected '{'";
  for (bool more = true; !take(&at, "}"); more = take(&at, ",")) {
    const char *fault = more ? take_entry(&at, tensor, &seen) : "expected ',' or '}'";
    if (fault)
      return fault;
  }
  return seen == SEEN_ALL ? NULL : "it lacks 'descr', 'fortran_order' or 'shape'";
}

// Finds where the literal starts and how long it is.
static bool read_preamble(const InputFile *file, int64_t *out_start, uint32_t *out_length,
                          ToolError *error) {
  unsigned char head[MAGIC_BYTES + 2];
  if (!input_file_read(file, 0, MAGIC_BYTES, head, error) ||
      memcmp(head, magic, MAGIC_BYTES) != 0) {
    const char *kind = input_file_guess_kind(file);
    return TOOL_FAIL(error, "%s is not a .npy file%s%s; write one with numpy.save", file->path,
                     kind ? ": it is " : "", kind ? kind : "");
  }
  if (!input_file_read(file, 0, sizeof head, head, error))
    return false;
  int major = head[MAGIC_BYTES], minor = head[MAGIC_BYTES + 1];
  if (major < 1 || major > 3 || minor != 0)
    return TOOL_FAIL(error, "%s has .npy version %d.%d; versions 1.0, 2.0 and 3.0 can be read",
                     file->path, major, minor);
  size_t length_bytes = major == 1 ? 2 : 4;
  *out_start = (int64_t)(sizeof head + length_bytes);
  *out_length = 0;
  if (!input_file_read(file, sizeof head, length_bytes, out_length, error))
    return false;
  return *out_length <= MOST_HEADER_BYTES ||
         TOOL_FAIL(error, "%s has a header of %" PRIu32 " bytes, over the limit of %d", file->path,
                   *out_length, MOST_HEADER_BYTES);
}

static bool check_length(const StoredTensor *tensor, ToolError *error) {
  const InputFile *file = tensor->file;
  int64_t bytes;
  if (!dist_box_bytes(&tensor->shape, tensor->element ? tensor->element->bytes : 1, &bytes))
    return TOOL_FAIL(error, "%s claims to hold %s, which is over 2^63 bytes", file->path,
                     shape_text(&tensor->shape, tensor->type_name).chars);
  if (tensor->element && file->size - tensor->offset < bytes)
    return TOOL_FAIL(
        error, "%s is truncated: %s takes %" PRId64 " bytes, and %" PRId64 " are there", file->path,
        shape_text(&tensor->shape, tensor->type_name).chars, bytes, file->size - tensor->offset);
  return true;
}

bool npy_read_header(const InputFile *file, StoredTensor *out_tensor, ToolError *error) {
  int64_t start;
  uint32_t length;
  if (!read_preamble(file, &start, &length, error))
    return false;
  *out_tensor = (StoredTensor){.file = file, .offset = start + length};
  char *literal = calloc(length + 1, 1);
  if (!literal)
    return TOOL_OUT_OF_MEMORY(error);
  bool ok = input_file_read(file, start, length, literal, error);
  const char *fault = ok ? parse_literal(literal, out_tensor) : NULL;
  free(literal);
  if (fault)
    return TOOL_FAIL(error, "%s has a .npy header that cannot be read: %s", file->path, fault);
  return ok && check_length(out_tensor, error);
}

void npy_write_header(FILE *stream, const DistElementInfo *element, const DistBox *shape) {
  char literal[128 + DIST_MAX_DIMS * 22];
  int length = sprintf(literal, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                       element->bytes == 1 ? '|' : '<', element->npy_code);
  for (int dim = 0; dim < shape->dim_count; dim++)
    length += sprintf(literal + length, "%s%" PRId64, dim ? ", " : "", shape->size[dim]);
  length += sprintf(literal + length, "%s), }", shape->dim_count == 1 ? "," : "");
  int preamble = MAGIC_BYTES + 4;
  int padded = (preamble + length) / DATA_ALIGNMENT * DATA_ALIGNMENT + DATA_ALIGNMENT - preamble;
  fprintf(stream, "%s%c%c%c%c%-*s\n", magic, 1, 0, padded & 0xff, padded >> 8, padded - 1, literal);
}
