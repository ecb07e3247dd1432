// A config says only whether embeddings are tied. Which names that joins is in each model's code,
// as _tied_weights_keys; the table has the patterns that its language models share.
#include "tools/dist-run/files/tied.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/dist-run/files/json_file.h"

// Both lists have the ends of names. The first of `kept` that any weight has decides.
typedef struct Tie {
  const char *dropped[14], *kept[12];
  bool always; // whatever tie_word_embeddings says
} Tie;

static const Tie ties[] = {
    {{"lm_head.weight", "lm_head.decoder.weight", "cls.predictions.decoder.weight",
      "predictions.decoder.weight", "vocab_projector.weight", "generator_lm_head.weight",
      "embed_out.weight", "proj_out.weight", "output_projection.weight", "decoder.weight",
      "lm_head.out_proj.weight", "lm_loss.weight", "pred_layer.proj.weight"},
     {"shared.weight", "decoder.embed_tokens.weight", "embed_tokens.weight", "wte.weight",
      "word_embeddings.weight", "embed_in.weight", "tok_embeddings.weight", "embeddings.weight",
      "word_embedding.weight", "tokens_embed.weight", "transformer.w.weight"},
     false},
    {{"encoder.embed_tokens.weight", "decoder.embed_tokens.weight",
      "text_encoder.embed_tokens.weight", "text_decoder.embed_tokens.weight"},
     {"shared.weight"},
     true},
    {{"cls.predictions.decoder.bias", "predictions.decoder.bias"}, {"predictions.bias"}, true},
    {{"lm_head.decoder.bias"}, {"lm_head.bias"}, true},
};

// The length of the modules' names that come before `end`, or -1 if the name has another end.
static ptrdiff_t prefix_before(const char *name, const char *end) {
  ptrdiff_t length = (ptrdiff_t)strlen(name) - (ptrdiff_t)strlen(end);
  bool found = length >= 0 && strcmp(name + length, end) == 0;
  return found && (length == 0 || name[length - 1] == '.') ? length : -1;
}

// The same, for the first of several ends that fits.
static ptrdiff_t prefix_before_any(const char *name, const char *const *ends) {
  ptrdiff_t prefix = -1;
  for (; prefix < 0 && *ends; ends++)
    prefix = prefix_before(name, *ends);
  return prefix;
}

// Counts the weights that could be the kept one, which lies in the module that owns the dropped.
static int find_kept(const Catalog *catalog, const Tie *tie, const char *dropped, size_t prefix,
                     Weight **out_weight) {
  int count = 0;
  for (const char *const *end = tie->kept; *end && !count; end++)
    for (size_t i = 0; i < catalog->weight_count; i++) {
      Weight *weight = catalog->weights[i];
      if (strncmp(weight->name, dropped, prefix) == 0 && prefix_before(weight->name, *end) >= 0) {
        *out_weight = weight;
        count++;
      }
    }
  return count;
}

// Other savers keep whichever name comes first, and transformers loads those files too. Counts the
// weights that are usually dropped, and have no partner but `kept`.
static int find_dropped(const Catalog *catalog, const Tie *tie, const char *kept,
                        Weight **out_weight) {
  int count = 0;
  for (size_t i = 0; i < catalog->weight_count; i++) {
    Weight *weight = catalog->weights[i], *partner;
    ptrdiff_t prefix = prefix_before_any(weight->name, tie->dropped);
    if (prefix >= 0 && strncmp(weight->name, kept, prefix) == 0 &&
        !find_kept(catalog, tie, weight->name, prefix, &partner)) {
      *out_weight = weight;
      count++;
    }
  }
  return count;
}

static bool ties_embeddings(const json_t *config) {
  const json_t *parts[] = {config, json_object_get(config, "text_config"),
                           json_object_get(config, "decoder")};
  bool stated = false;
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    const json_t *entry = json_object_get(parts[i], "tie_word_embeddings");
    if (json_is_true(entry))
      return true;
    stated |= entry != NULL;
  }
  if (stated)
    return false;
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
  for (const Tie *tie = ties; !*out_weight && tie < ties + sizeof ties / sizeof *ties; tie++) {
    Weight *partner = NULL;
    ptrdiff_t prefix = prefix_before_any(name, tie->dropped);
    int count = prefix >= 0 ? find_kept(catalog, tie, name, prefix, &partner)
                : prefix_before_any(name, tie->kept) >= 0
                    ? find_dropped(catalog, tie, name, &partner)
                    : 0;
    *out_weight = count == 1 ? partner : NULL;
    if (*out_weight && !confirm(tie, out_weight, error))
      return false;
  }
  return true;
}
