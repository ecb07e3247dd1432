#include "tools/dist-run/files/safetensors.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The limit is the reference implementation's.
enum { LENGTH_BYTES = 8, MOST_INDEX_BYTES = 100000000 };
static const char metadata_key[] = "__metadata__";

bool safetensors_parse_sizes(const json_t *sizes, int *out_count,
                             int64_t out_sizes[DIST_MAX_DIMS]) {
  if (!json_is_array(sizes) || json_array_size(sizes) > DIST_MAX_DIMS)
    return false;
  *out_count = (int)json_array_size(sizes);
  for (int dim = 0; dim < *out_count; dim++) {
    const json_t *size = json_array_get(sizes, dim);
    out_sizes[dim] = json_integer_value(size);
    if (!json_is_integer(size) || out_sizes[dim] < 0)
      return false;
  }
  return true;
}

json_t *safetensors_sizes(int count, const int64_t *sizes) {
  json_t *list = json_array();
  for (int dim = 0; dim < count; dim++)
    if (json_array_append_new(list, json_integer(sizes[dim])) != 0) {
      json_decref(list);
      return NULL;
    }
  return list;
}

static const DistElementInfo *element_named(const char *name) {
  for (int type = 0; *name && type < DIST_ELEMENT_TYPE_COUNT; type++)
    if (strcmp(dist_element_info((DistElementType)type)->safetensors_name, name) == 0)
      return dist_element_info((DistElementType)type);
  return NULL;
}

static bool parse_entry(const Safetensors *archive, json_t *entry, StoredTensor *out_tensor,
                        ToolError *error) {
  const char *type;
  json_t *sizes;
  json_int_t begin, end;
  *out_tensor = (StoredTensor){.file = archive->file};
  if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &type, "shape", &sizes, "data_offsets",
                  &begin, &end) != 0)
    return TOOL_FAIL(error, "it needs a dtype, a shape and two data_offsets");
  // No argument has so many dims, but the file's other tensors are still of use.
  bool is_too_deep = json_array_size(sizes) > DIST_MAX_DIMS;
  if (!is_too_deep &&
      !safetensors_parse_sizes(sizes, &out_tensor->shape.dim_count, out_tensor->shape.size))
    return TOOL_FAIL(error, "its shape is not a list of sizes");
  const DistElementInfo *element = out_tensor->element = is_too_deep ? NULL : element_named(type);
  snprintf(out_tensor->type_name, sizeof out_tensor->type_name, "%s",
           element ? element->name : type);
  if (is_too_deep)
    snprintf(out_tensor->type_name, sizeof out_tensor->type_name, "%zu dims of %.5s",
             json_array_size(sizes), type);

  int64_t bytes, available = archive->file->size - archive->data_offset;
  if (begin < 0 || end < begin)
    return TOOL_FAIL(error, "its data_offsets, %lld and %lld, are not a range", begin, end);
  if (end > available)
    return TOOL_FAIL(error, "the file is truncated: it has %" PRId64 " bytes of data, not %lld",
                     available, end);
  if (!dist_box_bytes(&out_tensor->shape, element ? element->bytes : 1, &bytes) ||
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
    return TOOL_FAIL(error, "%s has no tensor \"%s\"", archive->file->path, name);
  return parse_entry(archive, json_object_get(archive->index, name), out_tensor, error) ||
         TOOL_FAIL_IN(error, "%s: tensor \"%.200s\"", archive->file->path, name);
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
  const InputFile *file = archive->file;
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

bool safetensors_read(const InputFile *file, Safetensors *out_archive, ToolError *error) {
  *out_archive = (Safetensors){.file = file};
  if (!read_index(out_archive, error))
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

void safetensors_release(Safetensors *archive) {
  json_decref(archive->index);
  archive->index = NULL;
}

json_t *safetensors_metadata(const Safetensors *archive) {
  json_t *metadata = json_object_get(archive->index, metadata_key);
  return json_is_object(metadata) ? metadata : NULL;
}

// The library writes the types in this order. One that is newer than this list goes last.
static int precedence_of(const char *type) {
  static const char *const types[] = {
      "U64", "I64",     "F64",     "C64",     "F32", "U32", "I32",     "BF16",    "F16", "U16",
      "I16", "F8_E8M0", "F8_E4M3", "F8_E5M2", "I8",  "U8",  "F6_E3M2", "F6_E2M3", "F4",  "BOOL"};
  int at = 0;
  while (at < (int)(sizeof types / sizeof *types) && strcmp(types[at], type) != 0)
    at++;
  return at;
}

bool safetensors_index_has(const SafetensorsIndex *index, const char *name) {
  return json_object_get(index->entries, name) != NULL;
}

// Takes `sizes`.
static bool add_slot(SafetensorsIndex *index, SafetensorsSlot slot, const char *type, json_t *sizes,
                     ToolError *error) {
  if (!index->entries)
    index->entries = json_object();
  json_t *entry = json_pack("{s:s, s:o}", "dtype", type, "shape", sizes);
  if (json_object_set_new(index->entries, slot.name, entry) != 0)
    return TOOL_FAIL(error, "cannot list \"%s\": its name is not UTF-8, or memory ran out",
                     slot.name);
  if (index->count == index->capacity) {
    SafetensorsSlot *slots = reallocarray(index->slots, 2 * index->count + 16, sizeof *slots);
    if (!slots)
      return TOOL_OUT_OF_MEMORY(error);
    index->slots = slots;
    index->capacity = 2 * index->count + 16;
  }
  slot.precedence = precedence_of(type);
  index->slots[index->count++] = slot;
  return true;
}

bool safetensors_index_add(SafetensorsIndex *index, const char *name, int owner,
                           const DistElementInfo *element, const DistBox *shape, ToolError *error) {
  if (safetensors_index_has(index, name) || strcmp(name, metadata_key) == 0)
    return TOOL_FAIL(error, "two tensors would be named \"%s\"", name);
  if (!*element->safetensors_name)
    return TOOL_FAIL(
        error, "\"%s\" is %s, which safetensors lacks; write it with --output or --output-shards",
        name, element->name);
  SafetensorsSlot slot = {
      .name = name, .owner = owner, .bytes = dist_box_volume(shape) * (int64_t)element->bytes};
  return add_slot(index, slot, element->safetensors_name,
                  safetensors_sizes(shape->dim_count, shape->size), error);
}

static int64_t data_offset_at(const json_t *entry, size_t end) {
  return json_integer_value(json_array_get(json_object_get(entry, "data_offsets"), end));
}

bool safetensors_index_keep(SafetensorsIndex *index, const Safetensors *archive, ToolError *error) {
  const char *name;
  json_t *entry, *metadata = safetensors_metadata(archive);
  if (metadata && !(index->metadata = json_copy(metadata)))
    return TOOL_OUT_OF_MEMORY(error);
  json_object_foreach(metadata, name, entry) {
    // An alias ends when its name gets a tensor of its own.
    if (safetensors_index_has(index, name) && !safetensors_has(archive, name) &&
        json_is_string(entry) && safetensors_has(archive, json_string_value(entry)))
      json_object_del(index->metadata, name);
  }
  json_object_foreach(archive->index, name, entry) {
    if (!safetensors_has(archive, name) || safetensors_index_has(index, name))
      continue;
    SafetensorsSlot slot = {.name = name,
                            .owner = SAFETENSORS_KEPT,
                            .bytes = data_offset_at(entry, 1) - data_offset_at(entry, 0)};
    if (!add_slot(index, slot, json_string_value(json_object_get(entry, "dtype")),
                  json_incref(json_object_get(entry, "shape")), error))
      return false;
  }
  return true;
}

// Hugging Face's loaders ask for this entry.
static json_t *default_metadata(void) {
  return json_pack("{s:s}", "format", "pt");
}

bool safetensors_index_note(SafetensorsIndex *index, const char *key, const char *text,
                            ToolError *error) {
  if (!index->metadata)
    index->metadata = default_metadata();
  return json_object_set_new(index->metadata, key, json_string(text)) == 0 ||
         TOOL_OUT_OF_MEMORY(error);
}

static int compare_slots(const void *first, const void *second) {
  const SafetensorsSlot *a = first, *b = second;
  return a->precedence != b->precedence ? a->precedence - b->precedence : strcmp(a->name, b->name);
}

void safetensors_index_arrange(SafetensorsIndex *index) {
  if (index->count)
    qsort(index->slots, index->count, sizeof *index->slots, compare_slots);
}

static char *index_text(const SafetensorsIndex *index) {
  json_t *all = json_pack("{s:o}", metadata_key,
                          json_object_size(index->metadata) ? json_incref(index->metadata)
                                                            : default_metadata());
  json_int_t begin = 0;
  bool ok = true;
  for (size_t i = 0; ok && i < index->count; begin += index->slots[i++].bytes) {
    const SafetensorsSlot *slot = &index->slots[i];
    json_t *entry = json_object_get(index->entries, slot->name);
    json_t *offsets = json_pack("[II]", begin, begin + slot->bytes);
    ok = json_object_set_new(entry, "data_offsets", offsets) == 0 &&
         json_object_set(all, slot->name, entry) == 0;
  }
  char *text = ok ? json_dumps(all, JSON_COMPACT) : NULL;
  json_decref(all);
  return text;
}

bool safetensors_index_write(const SafetensorsIndex *index, FILE *stream, ToolError *error) {
  char *text = index_text(index);
  if (!text)
    return TOOL_OUT_OF_MEMORY(error);
  uint64_t padded = (strlen(text) + LENGTH_BYTES - 1) / LENGTH_BYTES * LENGTH_BYTES;
  if (padded <= MOST_INDEX_BYTES) {
    fwrite(&padded, LENGTH_BYTES, 1, stream);
    fprintf(stream, "%-*s", (int)padded, text);
  }
  free(text);
  return padded <= MOST_INDEX_BYTES ||
         TOOL_FAIL(error, "%zu tensors need an index of over the 100 MB that safetensors allows",
                   index->count);
}

void safetensors_index_release(SafetensorsIndex *index) {
  json_decref(index->entries);
  json_decref(index->metadata);
  free(index->slots);
  *index = (SafetensorsIndex){0};
}

bool safetensors_copy(const Safetensors *archive, const SafetensorsSlot *slot, FILE *stream,
                      ToolError *error) {
  char block[1 << 16];
  int64_t at =
      archive->data_offset + data_offset_at(json_object_get(archive->index, slot->name), 0);
  for (int64_t end = at + slot->bytes; at < end && !ferror(stream); at += sizeof block) {
    size_t size = end - at < (int64_t)sizeof block ? (size_t)(end - at) : sizeof block;
    if (!input_file_read(archive->file, at, size, block, error))
      return false;
    fwrite(block, 1, size, stream);
  }
  return true;
}
