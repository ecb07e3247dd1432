// A config says only whether embeddings are tied. Which names that joins is in each model's code,
// as _tied_weights_keys; the table has the patterns that its language models share.
#include "tools/dist-run/files/tied.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/dist-run/files/json_file.h"

// Both lists have the ends of names. The first of `kept` that any weight has decides.
typedef struct Tie {
  const char *dropped[12], *kept[10];
  bool always; // whatever tie_word_embeddings says
} Tie;

static const Tie ties[] = {
    {{"lm_head.weight", "lm_head.decoder.weight", "cls.predictions.decoder.weight",
      "predictions.decoder.weight", "vocab_projector.weight", "generator_lm_head.weight",
      "embed_out.weight", "proj_out.weight", "output_projection.weight", "decoder.weight"},
     {"shared.weight", "decoder.embed_tokens.weight", "embed_tokens.weight", "wte.weight",
      "word_embeddings.weight", "embed_in.weight", "tok_embeddings.weight", "embeddings.weight"},
     false},
    {{"encoder.embed_tokens.weight", "decoder.embed_tokens.weight"}, {"shared.weight"}, true},
    {{"cls.predictions.decoder.bias", "predictions.decoder.bias"}, {"predictions.bias"}, true},
    {{"lm_head.decoder.bias"}, {"lm_head.bias"}, true},
};

// The length of the modules' names that come before `end`, or -1 if the name has another end.
static ptrdiff_t prefix_before(const char *name, const char *end) {
  ptrdiff_t length = (ptrdiff_t)strlen(name) - (ptrdiff_t)strlen(end);
  bool found = length >= 0 && strcmp(name + length, end) == 0;
  return found && (length == 0 || name[length - 1] == '.') ? length : -1;
}

// The kept weight lies in the module that owns the dropped one. NULL unless there is just one.
static Weight *find_kept(const Catalog *catalog, const Tie *tie, const char *name, size_t prefix) {
  for (const char *const *end = tie->kept; *end; end++) {
    Weight *found = NULL;
    int count = 0;
    for (size_t i = 0; i < catalog->weight_count; i++) {
      Weight *weight = catalog->weights[i];
      if (strncmp(weight->name, name, prefix) == 0 && prefix_before(weight->name, *end) >= 0) {
        found = weight;
        count++;
      }
    }
    if (count)
      return count == 1 ? found : NULL;
  }
  return NULL;
}

static bool ties_embeddings(const json_t *config) {
  static const char key[] = "tie_word_embeddings";
  const json_t *outer = json_object_get(config, key);
  const json_t *inner = json_object_get(json_object_get(config, "text_config"), key);
  if (outer || inner)
    return json_is_true(outer) || json_is_true(inner);
  // Before version 5 that was the default, which a saved config leaves out.
  const char *version = json_string_value(json_object_get(config, "transformers_version"));
  return json_object_get(config, "model_type") && (!version || strtol(version, NULL, 10) < 5);
}

static bool confirm(const Tie *tie, Weight **weight, ToolError *error) {
  char path[PATH_MAX];
  const InputFile *file = &(*weight)->archive->file;
  if (!path_beside(file->path, TIED_CONFIG_NAME, path, error))
    return false;
  bool present = file->can_rest && access(path, F_OK) == 0;
  json_t *config = present ? json_file_load(path, error) : NULL;
  bool ok = config || !present;
  if (!ties_embeddings(config) && !(tie->always && json_object_get(config, "model_type")))
    *weight = NULL;
  json_decref(config);
  return ok;
}

bool tied_find(const Catalog *catalog, const char *name, Weight **out_weight, ToolError *error) {
  *out_weight = NULL;
  for (const Tie *tie = ties; tie < ties + sizeof ties / sizeof *ties; tie++)
    for (const char *const *end = tie->dropped; *end; end++) {
      ptrdiff_t prefix = prefix_before(name, *end);
      if (prefix < 0)
        continue;
      *out_weight = find_kept(catalog, tie, name, prefix);
      return !*out_weight || confirm(tie, out_weight, error);
    }
  return true;
}
