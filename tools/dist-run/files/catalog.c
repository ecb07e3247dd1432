#include "tools/dist-run/files/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "tools/dist-run/files/shard_file.h"

typedef struct FileKey {
  char chars[40];
} FileKey;

static FileKey key_of(const struct stat *info) {
  FileKey key;
  snprintf(key.chars, sizeof key.chars, "%jx:%jx", (uintmax_t)info->st_dev,
           (uintmax_t)info->st_ino);
  return key;
}

static Archive *find_archive(const Catalog *catalog, const struct stat *info) {
  const json_t *number = json_object_get(catalog->archive_numbers, key_of(info).chars);
  return number ? catalog->archives[json_integer_value(number)] : NULL;
}

const Archive *catalog_archive_at(const Catalog *catalog, const char *path) {
  struct stat info;
  return stat(path, &info) == 0 && S_ISREG(info.st_mode) ? find_archive(catalog, &info) : NULL;
}

Weight *catalog_find(const Catalog *catalog, const char *name) {
  const json_t *number = json_object_get(catalog->weight_numbers, name);
  return number ? catalog->weights[json_integer_value(number)] : NULL;
}

Weight *catalog_find_alias(const Catalog *catalog, const char *name) {
  const char *kept = json_string_value(json_object_get(catalog->aliases, name));
  return kept ? catalog_find(catalog, kept) : NULL;
}

// Makes room for pointer `count` of a list, and enters that number under `key`. Returns the list,
// which has moved or not, and sets `*out_ok`.
static void *enter(void *list, size_t count, json_t **numbers, const char *key, bool *out_ok) {
  bool full = (count & (count - 1)) == 0;
  void *grown = full ? reallocarray(list, count ? 2 * count : 1, sizeof(void *)) : list;
  if (!*numbers)
    *numbers = json_object();
  *out_ok =
      grown && json_object_set_new_nocheck(*numbers, key, json_integer((json_int_t)count)) == 0;
  return grown ? grown : list;
}

static Weight *add_weight(Catalog *catalog, const char *name, const Archive *archive,
                          const StoredTensor *stored) {
  Weight *weight = malloc(sizeof *weight);
  if (weight)
    *weight = (Weight){
        .name = strdup(name), .archive = archive, .whole = *stored, .terms = TERMS_OF_A_WHOLE};
  bool ok = weight && weight->name;
  if (ok)
    catalog->weights = (Weight **)enter((void *)catalog->weights, catalog->weight_count,
                                        &catalog->weight_numbers, name, &ok);
  if (ok)
    return catalog->weights[catalog->weight_count++] = weight;
  weight_destroy(weight);
  return NULL;
}

static bool are_one_save(const Archive *a, const Archive *b) {
  return a->kind == ARCHIVE_SHARD && b->kind == ARCHIVE_SHARD && strcmp(a->digest, b->digest) == 0;
}

static bool add_tensor(Catalog *catalog, const char *name, const Archive *archive,
                       const StoredTensor *stored, const json_t *descriptions, ToolError *error) {
  Weight *weight = catalog_find(catalog, name);
  bool first = !weight;
  if (weight && !are_one_save(weight->archive, archive)) {
    weight->rival = weight->rival ? weight->rival : archive;
    return true;
  }
  if (first && !(weight = add_weight(catalog, name, archive, stored)))
    return TOOL_OUT_OF_MEMORY(error);
  if (archive->kind == ARCHIVE_SHARD)
    return shard_file_place(json_object_get(descriptions, name), stored, first, weight, error) ||
           TOOL_FAIL_IN(error, "%s: tensor \"%.200s\"", archive->file.path, name);
  DistBox all = stored->shape;
  return archive->npz || weight_add_fragment(weight, stored, all.offset, &all, 0, error);
}

static bool add_npz(Catalog *catalog, Archive *archive, ToolError *error) {
  archive->kind = ARCHIVE_NPZ;
  archive->npz = npz_open(&archive->file, error);
  bool ok = archive->npz, any = false;
  for (int64_t member = 0; ok && member < npz_member_count(archive->npz); member++) {
    size_t length;
    const char *file_name = npz_member_name(archive->npz, member, &length);
    if (!file_name)
      continue;
    char *name = strndup(file_name, length);
    StoredTensor stored = {.file = &archive->file, .offset = member};
    ok =
        name ? add_tensor(catalog, name, archive, &stored, NULL, error) : TOOL_OUT_OF_MEMORY(error);
    any = true;
    free(name);
  }
  return ok && (any || TOOL_FAIL(error,
                                 "%s is a zip archive with no .npy file in it, as torch.save "
                                 "writes; save it with safetensors or numpy.savez",
                                 archive->file.path));
}

static bool add_aliases(Catalog *catalog, const Safetensors *file, ToolError *error) {
  json_t *metadata = safetensors_metadata(file);
  if (!catalog->aliases)
    catalog->aliases = json_object();
  return !metadata || json_object_update_missing(catalog->aliases, metadata) == 0 ||
         TOOL_OUT_OF_MEMORY(error);
}

static bool add_safetensors(Catalog *catalog, Archive *archive, const json_t *weight_map,
                            const char *own_name, ToolError *error) {
  Safetensors file;
  json_t *descriptions = NULL;
  bool ok = safetensors_read(&archive->file, &file, error) &&
            shard_file_read(&file, archive, &descriptions, error) &&
            (descriptions || add_aliases(catalog, &file, error));
  for (void *at = json_object_iter(file.index); ok && at;
       at = json_object_iter_next(file.index, at)) {
    const char *name = json_object_iter_key(at);
    const char *home = json_string_value(json_object_get(weight_map, name));
    StoredTensor stored;
    if (safetensors_has(&file, name) && (!home || strcmp(home, own_name) == 0))
      ok = safetensors_find(&file, name, &stored, error) &&
           add_tensor(catalog, name, archive, &stored, descriptions, error);
  }
  json_decref(descriptions);
  safetensors_release(&file);
  return ok;
}

Archive *catalog_add(Catalog *catalog, const char *path, const json_t *weight_map,
                     const char *own_name, ToolError *error) {
  InputFile file;
  if (!input_file_open(path, &file, error))
    return NULL;
  Archive *archive = find_archive(catalog, &file.opened);
  if (archive) {
    input_file_close(&file);
    return archive;
  }
  bool ok = (archive = calloc(1, sizeof *archive));
  if (ok)
    catalog->archives =
        (Archive **)enter((void *)catalog->archives, catalog->archive_count,
                          &catalog->archive_numbers, key_of(&file.opened).chars, &ok);
  if (!ok) {
    free(archive);
    input_file_close(&file);
    tool_error_set(error, "out of memory");
    return NULL;
  }
  archive->file = file;
  catalog->archives[catalog->archive_count++] = archive;
  ok = npz_is_zip(&file) ? add_npz(catalog, archive, error)
                         : add_safetensors(catalog, archive, weight_map, own_name, error);
  input_file_rest(&archive->file);
  return ok ? archive : NULL;
}

bool catalog_settle(Weight *weight, ToolError *error) {
  const Archive *archive = weight->archive;
  if (weight->rival)
    return TOOL_FAIL(error, "\"%s\" is in both %s and %s", weight->name, archive->file.path,
                     weight->rival->file.path);
  if (!archive->npz)
    return true;
  InputFile header;
  StoredTensor member;
  bool ok = npz_unpack(archive->npz, archive->file.path, weight->whole.offset, true, &header,
                       &member, error);
  input_file_close(&header);
  member.file = &archive->file;
  member.offset = weight->whole.offset;
  if (ok)
    weight->whole = member;
  return ok;
}

void catalog_release(Catalog *catalog) {
  for (size_t i = 0; i < catalog->weight_count; i++)
    weight_destroy(catalog->weights[i]);
  for (size_t i = 0; i < catalog->archive_count; i++) {
    npz_close(catalog->archives[i]->npz);
    input_file_close(&catalog->archives[i]->file);
    free(catalog->archives[i]);
  }
  free((void *)catalog->weights);
  free((void *)catalog->archives);
  json_decref(catalog->weight_numbers);
  json_decref(catalog->archive_numbers);
  json_decref(catalog->aliases);
  *catalog = (Catalog){0};
}
