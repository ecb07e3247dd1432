#include "tools/dist-run/files/safetensors.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The limit is the reference implementation's.
enum { LENGTH_BYTES = 8, MOST_INDEX_BYTES = 100000000 };
static const char metadata_key[] = "__metadata__";

static bool parse_shape(const json_t *sizes, Shape *out_shape) {
  if (!json_is_array(sizes) || json_array_size(sizes) > SHAPE_MOST_DIMS)
    return false;
  out_shape->dims = (int)json_array_size(sizes);
  for (int dim = 0; dim < out_shape->dims; dim++) {
    const json_t *size = json_array_get(sizes, dim);
    out_shape->size[dim] = json_integer_value(size);
    if (!json_is_integer(size) || out_shape->size[dim] < 0)
      return false;
  }
  return true;
}

static bool parse_entry(const Safetensors *archive, json_t *entry, StoredTensor *out_tensor,
                        ToolError *error) {
  const char *type;
  json_t *sizes;
  json_int_t begin, end;
  *out_tensor = (StoredTensor){.file = &archive->file};
  if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &type, "shape", &sizes, "data_offsets",
                  &begin, &end) != 0)
    return TOOL_FAIL(error, "it needs a dtype, a shape and two data_offsets");
  if (!parse_shape(sizes, &out_tensor->shape))
    return TOOL_FAIL(error, "its shape is not a list of up to %d sizes", SHAPE_MOST_DIMS);
  const Element *element = out_tensor->element = element_from_safetensors(type);
  snprintf(out_tensor->type_name, sizeof out_tensor->type_name, "%s",
           element ? element->name : type);

  int64_t bytes, available = archive->file.size - archive->data_offset;
  if (begin < 0 || end < begin)
    return TOOL_FAIL(error, "its data_offsets, %lld and %lld, are not a range", begin, end);
  if (end > available)
    return TOOL_FAIL(error, "the file is truncated: it has %" PRId64 " bytes of data, not %lld",
                     available, end);
  if (!shape_bytes(&out_tensor->shape, element ? element->size : 1, &bytes) ||
      (element && bytes != end - begin))
    return TOOL_FAIL(error, "%s does not take the %lld bytes that its data_offsets span",
                     shape_text(&out_tensor->shape, out_tensor->type_name).chars, end - begin);
  out_tensor->offset = archive->data_offset + begin;
  return true;
}

bool safetensors_has(const Safetensors *archive, const char *name) {
  return strcmp(name, metadata_key) != 0 && json_object_get(archive->index, name);
}

bool safetensors_find(const Safetensors *archive, const char *name, StoredTensor *out_tensor,
                      ToolError *error) {
  if (!safetensors_has(archive, name))
    return TOOL_FAIL(error, "%s has no tensor \"%s\"", archive->file.path, name);
  return parse_entry(archive, json_object_get(archive->index, name), out_tensor, error) ||
         TOOL_FAIL_IN(error, "%s: tensor \"%.200s\"", archive->file.path, name);
}

static bool read_length(const InputFile *file, uint64_t *out_length, ToolError *error) {
  char first = 0;
  if (!input_file_read(file, 0, LENGTH_BYTES, out_length, error) ||
      !input_file_read(file, LENGTH_BYTES, 1, &first, error) ||
      (first != '{' && !isspace((unsigned char)first)) || *out_length > MOST_INDEX_BYTES) {
    const char *kind =
        first == '{' ? "led by an index of over 100 MB" : input_file_guess_kind(file);
    return TOOL_FAIL(error, "%s is not a safetensors file%s%s", file->path, kind ? ": it is " : "",
                     kind ? kind : "");
  }
  return (int64_t)*out_length <= file->size - LENGTH_BYTES ||
         TOOL_FAIL(error, "%s is truncated: it ends within its index", file->path);
}

static bool read_index(Safetensors *archive, ToolError *error) {
  const InputFile *file = &archive->file;
  uint64_t length;
  if (!read_length(file, &length, error))
    return false;
  archive->data_offset = LENGTH_BYTES + (int64_t)length;
  char *text = malloc(length + 1);
  if (!text)
    return TOOL_OUT_OF_MEMORY(error);
  json_error_t fault;
  bool ok = input_file_read(file, LENGTH_BYTES, length, text, error);
  if (ok)
    archive->index = json_loadb(text, length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &fault);
  free(text);
  if (ok && !archive->index)
    return TOOL_FAIL(error, "%s has a damaged index: %s, at byte %d", file->path, fault.text,
                     LENGTH_BYTES + fault.position);
  return ok && (json_is_object(archive->index) ||
                TOOL_FAIL(error, "%s has a damaged index: it is not an object", file->path));
}

bool safetensors_open(const char *path, Safetensors *out_archive, ToolError *error) {
  *out_archive = (Safetensors){0};
  if (!input_file_open(path, &out_archive->file, error) || !read_index(out_archive, error))
    return false;
  const char *name;
  json_t *entry;
  json_object_foreach(out_archive->index, name, entry) {
    StoredTensor tensor;
    if (strcmp(name, metadata_key) != 0 && !safetensors_find(out_archive, name, &tensor, error))
      return false;
  }
  return true;
}

void safetensors_close(Safetensors *archive) {
  input_file_close(&archive->file);
  json_decref(archive->index);
  archive->index = NULL;
}

bool safetensors_index_add(SafetensorsIndex *index, const char *name, const Element *element,
                           const Shape *shape, ToolError *error) {
  // Hugging Face's loaders ask for this entry.
  if (!index->entries)
    index->entries = json_pack("{s:{s:s}}", metadata_key, "format", "pt");
  if (json_object_get(index->entries, name))
    return TOOL_FAIL(error, "two tensors would be named \"%s\"", name);
  json_t *sizes = json_array();
  bool ok = true;
  for (int dim = 0; dim < shape->dims; dim++)
    ok &= json_array_append_new(sizes, json_integer(shape->size[dim])) == 0;
  json_int_t begin = index->data_bytes;
  index->data_bytes += shape_volume(shape) * (int64_t)element->size;
  json_t *entry = json_pack("{s:s, s:o, s:[II]}", "dtype", element->safetensors_name, "shape",
                            sizes, "data_offsets", begin, (json_int_t)index->data_bytes);
  return (json_object_set_new(index->entries, name, entry) == 0 && ok) ||
         TOOL_FAIL(error, "cannot list \"%s\": its name is not UTF-8, or memory ran out", name);
}

bool safetensors_index_write(const SafetensorsIndex *index, FILE *stream, ToolError *error) {
  char *text = index->entries ? json_dumps(index->entries, JSON_COMPACT) : strdup("{}");
  if (!text)
    return TOOL_OUT_OF_MEMORY(error);
  uint64_t padded = (strlen(text) + LENGTH_BYTES - 1) / LENGTH_BYTES * LENGTH_BYTES;
  fwrite(&padded, LENGTH_BYTES, 1, stream);
  fprintf(stream, "%-*s", (int)padded, text);
  free(text);
  return true;
}

void safetensors_index_release(SafetensorsIndex *index) {
  json_decref(index->entries);
  *index = (SafetensorsIndex){0};
}
