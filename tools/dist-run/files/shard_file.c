#include "tools/dist-run/files/shard_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NAME_START "model-rank-"

enum { VERSION = 1 };
static const char metadata_key[] = "dist.shards";
static const char *const reduce_names[] = {
    [DISTRT_REDUCE_NONE] = "",   [DISTRT_REDUCE_SUM] = "sum",   [DISTRT_REDUCE_MAX] = "max",
    [DISTRT_REDUCE_MIN] = "min", [DISTRT_REDUCE_PROD] = "prod", [DISTRT_REDUCE_ANY] = "any",
    [DISTRT_REDUCE_ALL] = "all"};

ShardFileName shard_file_name(int number) {
  ShardFileName name;
  snprintf(name.chars, sizeof name.chars, NAME_START "%d-part-0.safetensors", number);
  return name;
}

int shard_file_number(const char *name) {
  if (strncmp(name, NAME_START, strlen(NAME_START)) != 0)
    return -1;
  int number = (int)strtol(name + strlen(NAME_START), NULL, 10);
  return number >= 0 && strcmp(name, shard_file_name(number).chars) == 0 ? number : -1;
}

bool shard_file_add_box(json_t *description, const DistBox *box, const int64_t *at) {
  int dims = box->dim_count;
  json_t *entry =
      json_pack("{s:o, s:o, s:o}", "offset", safetensors_sizes(dims, box->offset), "size",
                safetensors_sizes(dims, box->size), "at", safetensors_sizes(dims, at));
  return json_array_append_new(json_object_get(description, "boxes"), entry) == 0;
}

json_t *shard_file_describe(const DistBox *whole, const Terms *terms, int term) {
  json_t *description =
      json_pack("{s:o, s:[]}", "shape", safetensors_sizes(whole->dim_count, whole->size), "boxes");
  if (terms->count == 1 ||
      json_object_set_new(description, "partial",
                          json_pack("{s:s, s:i, s:i, s:i}", "reduce", reduce_names[terms->reduce],
                                    "term", term, "terms", terms->count, "divisor",
                                    terms->divisor)) == 0)
    return description;
  json_decref(description);
  return NULL;
}

bool shard_file_note(SafetensorsIndex *index, json_t *descriptions, int number, int count,
                     uint64_t digest, ToolError *error) {
  json_t *root =
      json_pack("{s:i, s:i, s:i, s:o, s:O}", "version", VERSION, "file", number, "files", count,
                "digest", json_sprintf("%016" PRIx64, digest), "tensors", descriptions);
  char *text = json_dumps(root, JSON_COMPACT);
  bool ok =
      text ? safetensors_index_note(index, metadata_key, text, error) : TOOL_OUT_OF_MEMORY(error);
  free(text);
  json_decref(root);
  return ok;
}

static bool parse_root(json_t *root, Archive *archive, json_t **out_descriptions,
                       ToolError *error) {
  json_int_t version = json_integer_value(json_object_get(root, "version"));
  if (version > VERSION)
    return TOOL_FAIL(error, "it has version %lld, which needs a newer Dist", version);
  const char *digest;
  json_t *descriptions;
  if (json_unpack(root, "{s:i, s:i, s:s, s:o}", "file", &archive->number, "files", &archive->count,
                  "digest", &digest, "tensors", &descriptions) != 0 ||
      version != VERSION || archive->number < 0 || archive->number >= archive->count)
    return TOOL_FAIL(error, "it needs a version, a file below files, a digest and tensors");
  archive->kind = ARCHIVE_SHARD;
  snprintf(archive->digest, sizeof archive->digest, "%s", digest);
  *out_descriptions = json_incref(descriptions);
  return true;
}

bool shard_file_read(const Safetensors *file, Archive *archive, json_t **out_descriptions,
                     ToolError *error) {
  const char *text = json_string_value(json_object_get(safetensors_metadata(file), metadata_key));
  *out_descriptions = NULL;
  if (!text)
    return true;
  json_error_t fault;
  json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
  bool ok = root ? parse_root(root, archive, out_descriptions, error)
                 : TOOL_FAIL(error, "%s", fault.text);
  json_decref(root);
  return ok || TOOL_FAIL_IN(error, "%s: metadata \"%s\"", file->file->path, metadata_key);
}

static bool parse_partial(json_t *partial, Terms *out_terms, int *out_term) {
  const char *name;
  *out_terms = TERMS_OF_A_WHOLE;
  *out_term = 0;
  if (!partial)
    return true;
  if (json_unpack(partial, "{s:s, s:i, s:i, s:i}", "reduce", &name, "term", out_term, "terms",
                  &out_terms->count, "divisor", &out_terms->divisor) != 0)
    return false;
  for (size_t i = 0; i < sizeof reduce_names / sizeof *reduce_names; i++)
    if (strcmp(name, reduce_names[i]) == 0)
      out_terms->reduce = (DistrtReduce)i;
  return out_terms->reduce != DISTRT_REDUCE_NONE && *out_term >= 0 &&
         *out_term < out_terms->count && out_terms->divisor > 0 &&
         out_terms->divisor <= out_terms->count;
}

static bool parse_row(const json_t *object, const char *key, int dims, int64_t *out_numbers) {
  int count;
  return safetensors_parse_sizes(json_object_get(object, key), &count, out_numbers) &&
         count == dims;
}

static bool place_box(const json_t *entry, const StoredTensor *piece, int term, Weight *weight,
                      ToolError *error) {
  int dims = piece->shape.dim_count;
  DistBox box = {.dim_count = dims};
  int64_t at[DIST_MAX_DIMS];
  if (!parse_row(entry, "offset", dims, box.offset) || !parse_row(entry, "size", dims, box.size) ||
      !parse_row(entry, "at", dims, at))
    return TOOL_FAIL(error, "a box needs an offset, a size and an at, of %d numbers each", dims);
  for (int dim = 0; dim < dims; dim++)
    if (box.size[dim] > piece->shape.size[dim] - at[dim] ||
        box.size[dim] > weight->whole.shape.size[dim] - box.offset[dim])
      return TOOL_FAIL(error, "a box reaches beyond the piece or the tensor in dim %d", dim);
  return weight_add_fragment(weight, piece, at, &box, term, error);
}

bool shard_file_place(json_t *description, const StoredTensor *piece, bool first, Weight *weight,
                      ToolError *error) {
  DistBox whole = {.dim_count = piece->shape.dim_count};
  Terms terms;
  int term;
  int64_t bytes;
  json_t *boxes = json_object_get(description, "boxes");
  if (!parse_row(description, "shape", whole.dim_count, whole.size) ||
      !dist_box_bytes(&whole, DIST_MAX_ELEMENT_BYTES, &bytes) || !json_is_array(boxes))
    return TOOL_FAIL(error, "the metadata lacks its whole shape or its boxes");
  if (!parse_partial(json_object_get(description, "partial"), &terms, &term))
    return TOOL_FAIL(error, "its partial needs a reduce, a term below terms and a divisor");
  if (first) {
    weight->whole.shape = whole;
    weight->terms = terms;
  }
  if (!dist_box_equal(&whole, &weight->whole.shape) ||
      strcmp(piece->type_name, weight->whole.type_name) != 0 ||
      memcmp(&terms, &weight->terms, sizeof terms) != 0)
    return TOOL_FAIL(error, "%s gives it another type, shape or partial",
                     weight->archive->file.path);
  for (size_t i = 0; i < json_array_size(boxes); i++)
    if (!place_box(json_array_get(boxes, i), piece, term, weight, error))
      return false;
  return true;
}
