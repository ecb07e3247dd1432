#include "tools/dist-run/files/checkpoint.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/dist-run/files/json_file.h"
#include "tools/dist-run/files/shard_file.h"

static const char whole_name[] = "model.safetensors";
static const char index_name[] = "model.safetensors.index.json";

static bool matches(const char *pattern, const char *name) {
  return fnmatch(pattern, name, FNM_PERIOD) == 0;
}

static bool add_indexed_file(Checkpoint *checkpoint, const char *index_path, json_t *weight_map,
                             const char *file_name, json_t *added, ToolError *error) {
  char path[PATH_MAX];
  return json_object_get(added, file_name) ||
         (path_beside(index_path, file_name, path, error) &&
          catalog_add(&checkpoint->catalog, path, weight_map, file_name, error) &&
          (json_object_set_new(added, file_name, json_true()) == 0 || TOOL_OUT_OF_MEMORY(error)));
}

static bool add_indexed_files(Checkpoint *checkpoint, const char *path, json_t *weight_map,
                              json_t *added, ToolError *error) {
  Catalog *catalog = &checkpoint->catalog;
  size_t first = catalog->archive_count;
  const char *name;
  json_t *home;
  json_object_foreach(weight_map, name, home) {
    const char *file_name = json_string_value(home);
    if (!file_name)
      return TOOL_FAIL(error, "%s names no file for \"%s\"", path, name);
    if (!add_indexed_file(checkpoint, path, weight_map, file_name, added, error))
      return TOOL_FAIL_IN(error, "%s lists %s", path, file_name);
  }
  json_object_foreach(weight_map, name, home) {
    if (!catalog_find(catalog, name) && !catalog_find_alias(catalog, name))
      return TOOL_FAIL(error, "%s puts \"%s\" in %s, which has no such tensor", path, name,
                       json_string_value(home));
  }
  for (size_t i = first; json_object_size(added) > 1 && i < catalog->archive_count; i++)
    if (catalog->archives[i]->kind == ARCHIVE_ALONE)
      catalog->archives[i]->kind = ARCHIVE_PART;
  return true;
}

// `out_files` gets the names of its files as keys.
static bool add_index(Checkpoint *checkpoint, const char *path, json_t *out_files,
                      ToolError *error) {
  if (!checkpoint->indexes)
    checkpoint->indexes = json_array();
  if (json_array_append_new(checkpoint->indexes, json_string_nocheck(path)) != 0)
    return TOOL_OUT_OF_MEMORY(error);
  json_t *index = json_file_load(path, error), *weight_map = json_object_get(index, "weight_map");
  bool ok = index &&
            (json_is_object(weight_map) ||
             TOOL_FAIL(error, "%s is not the index of a checkpoint: it has no weight_map", path)) &&
            add_indexed_files(checkpoint, path, weight_map, out_files, error);
  json_decref(index);
  return ok;
}

// A folder's entries in the order of their numbers. `inside` is a path of any file in it.
typedef struct Folder {
  const char *inside;
  struct dirent **entries;
  int count;
} Folder;

static bool folder_open(const char *inside, Folder *out_folder, ToolError *error) {
  char path[PATH_MAX];
  *out_folder = (Folder){.inside = inside};
  if (!path_beside(inside, ".", path, error))
    return false;
  out_folder->count = scandir(path, &out_folder->entries, NULL, versionsort);
  return out_folder->count >= 0 || TOOL_FAIL(error, "cannot read %s: %s", path, strerror(errno));
}

static void folder_close(Folder *folder) {
  for (int i = 0; i < folder->count; i++)
    free(folder->entries[i]);
  free((void *)folder->entries);
}

// The name of the first match after `skipped` others, or NULL.
static const char *folder_find(const Folder *folder, const char *pattern, int skipped) {
  for (int i = 0; i < folder->count; i++)
    if (matches(pattern, folder->entries[i]->d_name) && skipped-- == 0)
      return folder->entries[i]->d_name;
  return NULL;
}

static bool check_shard(const Archive *shard, int number, const Archive *first, ToolError *error) {
  if (shard->kind != ARCHIVE_SHARD)
    return TOOL_FAIL(error,
                     "%s was not written by --save-shards: its metadata does not say where its "
                     "pieces belong",
                     shard->file.path);
  if (strcmp(shard->digest, first->digest) != 0)
    return TOOL_FAIL(error, "%s and %s are from different saves", first->file.path,
                     shard->file.path);
  return shard->number == number ||
         TOOL_FAIL(error, "%s was saved as rank %d's file", shard->file.path, shard->number);
}

static bool add_shards(Checkpoint *checkpoint, const Folder *folder, ToolError *error) {
  const Archive *first = NULL;
  int present = 0; // from number 0 on, with no gap
  char path[PATH_MAX];
  for (int i = 0; i < folder->count; i++) {
    int number = shard_file_number(folder->entries[i]->d_name);
    if (number < 0)
      continue;
    const Archive *shard = path_beside(folder->inside, folder->entries[i]->d_name, path, error)
                               ? catalog_add(&checkpoint->catalog, path, NULL, NULL, error)
                               : NULL;
    first = first ? first : shard;
    if (!shard || !check_shard(shard, number, first, error))
      return false;
    present += number == present;
  }
  return !first || present == first->count || *checkpoint->missing_shard ||
         path_beside(folder->inside, shard_file_name(present).chars, checkpoint->missing_shard,
                     error);
}

static bool refuse_two(const Folder *folder, const char *one, const char *other, ToolError *error) {
  return TOOL_FAIL(error, "%s has both %s and %s, which may differ; give --params one of them",
                   folder->inside, one, other);
}

static bool add_folder_by_index(Checkpoint *checkpoint, const Folder *folder, const char *name,
                                ToolError *error) {
  char path[PATH_MAX];
  json_t *files = json_object();
  bool ok = path_beside(folder->inside, name, path, error) &&
            add_index(checkpoint, path, files, error) &&
            // Either may be left from an earlier save, and other loaders differ on which they take.
            (!folder_find(folder, whole_name, 0) || json_object_get(files, whole_name) ||
             refuse_two(folder, name, whole_name, error));
  json_decref(files);
  return ok;
}

static bool add_matches(Checkpoint *checkpoint, const Folder *folder, const char *pattern,
                        ToolError *error) {
  char path[PATH_MAX];
  for (int i = 0; i < folder->count; i++)
    if (matches(pattern, folder->entries[i]->d_name) &&
        !(path_beside(folder->inside, folder->entries[i]->d_name, path, error) &&
          catalog_add(&checkpoint->catalog, path, NULL, NULL, error)))
      return false;
  return true;
}

static bool add_folder(Checkpoint *checkpoint, const Folder *folder, ToolError *error) {
  static const char any_index[] = "*.safetensors.index*.json";
  const char *index = folder_find(folder, index_name, 0);
  const char *whole = folder_find(folder, whole_name, 0), *shard = NULL;
  for (int i = 0; !shard && i < folder->count; i++)
    shard = shard_file_number(folder->entries[i]->d_name) < 0 ? NULL : folder->entries[i]->d_name;
  if (!index && !whole) {
    index = folder_find(folder, any_index, 0);
    if (folder_find(folder, any_index, 1))
      return refuse_two(folder, index, folder_find(folder, any_index, 1), error);
  }
  if (shard && (index || whole))
    return refuse_two(folder, index ? index : whole, shard, error);
  if (shard)
    return add_shards(checkpoint, folder, error);
  if (index)
    return add_folder_by_index(checkpoint, folder, index, error);
  if (folder_find(folder, "*.safetensors", 0))
    return add_matches(checkpoint, folder, whole ? whole : "*.safetensors", error);
  const char *pickle = folder_find(folder, "pytorch_model*.bin", 0);
  return pickle ? TOOL_FAIL(error, "%s has only a pickle, %s; save the model again as safetensors",
                            folder->inside, pickle)
                : TOOL_FAIL(error, "%s has no .safetensors file", folder->inside);
}

static bool with_folder(Checkpoint *checkpoint, const char *inside,
                        bool (*add)(Checkpoint *, const Folder *, ToolError *), ToolError *error) {
  Folder folder;
  bool ok = folder_open(inside, &folder, error) && add(checkpoint, &folder, error);
  folder_close(&folder);
  return ok;
}

bool checkpoint_add(Checkpoint *checkpoint, const char *path, ToolError *error) {
  struct stat info;
  if (strcmp(path, "-") != 0 && stat(path, &info) == 0 && S_ISDIR(info.st_mode)) {
    char inside[PATH_MAX + 1];
    snprintf(inside, sizeof inside, "%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/");
    return with_folder(checkpoint, inside, add_folder, error);
  }
  if (fnmatch("*.json", path, 0) == 0) {
    json_t *files = json_object();
    bool ok = add_index(checkpoint, path, files, error);
    json_decref(files);
    return ok;
  }
  size_t known = checkpoint->catalog.archive_count;
  const Archive *archive = catalog_add(&checkpoint->catalog, path, NULL, NULL, error);
  // One shard stands for all that lie beside it.
  return archive && (archive->kind != ARCHIVE_SHARD || checkpoint->catalog.archive_count == known ||
                     shard_file_number(basename(path)) < 0 ||
                     with_folder(checkpoint, path, add_shards, error));
}

void checkpoint_release(Checkpoint *checkpoint) {
  catalog_release(&checkpoint->catalog);
  json_decref(checkpoint->indexes);
  *checkpoint = (Checkpoint){0};
}
