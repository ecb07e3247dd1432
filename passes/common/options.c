#include "passes/common/options.h"

#include "core/text.h"
#include "dialect/ir/ir.h"
#include "planner/reshard/bucket_needs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

DistOptions dist_options_default(void) {
  return (DistOptions){
      .entry = "main",
      .cur_rank = DIST_RANK_UNSET,
      .max_scratch = DIST_DEFAULT_MAX_SCRATCH,
      .bucket_bytes = DIST_DEFAULT_BUCKET_BYTES,
      .prefetch = 1,
      .chunks = 1,
  };
}

typedef struct Field {
  const char *name;
  size_t offset;
  enum { NUMBER, TEXT, CHOICE } kind;
  int64_t least;        // of a number
  const char *words[3]; // of a choice, by the enum's value
  const char *expected;
} Field;

#define AT(field) offsetof(DistOptions, field)
static const Field fields[] = {
    {"cur-rank", AT(cur_rank), NUMBER, .least = 0},
    {"max-scratch", AT(max_scratch), NUMBER, .least = 1},
    {"ranks-per-node", AT(ranks_per_node), NUMBER, .least = 1},
    {"bucket-bytes", AT(bucket_bytes), NUMBER, .least = 0},
    {"prefetch", AT(prefetch), NUMBER, .least = 0},
    {"chunks", AT(chunks), NUMBER, .least = 1},
    {"entry", AT(entry), .kind = TEXT},
    {"pipeline-axis", AT(pipeline_axis), .kind = TEXT},
    {"balance", AT(balance), .kind = TEXT},
    {"schedule", AT(schedule), CHOICE, .words = {NULL, "gpipe", "1f1b"}, "gpipe or 1f1b"},
    {"checkpoint", AT(checkpoint), CHOICE, .words = {"never", "always", "except_last"},
     "always, except_last or never"},
    {"narrow-reductions", AT(narrow_reductions), CHOICE, .words = {"false", "true"},
     "true or false"},
    {"when", AT(when), CHOICE, .words = {"always", "asked", "no-compute"},
     "always, asked or no-compute"},
};

// Names come from Passes.td, so there is always a field.
static const Field *find_field(const char *name) {
  const Field *field = fields;
  while (strcmp(field->name, name) != 0)
    field++;
  return field;
}

static const char *parse_number(DistPool *pool, const char *name, const char *text, int64_t least,
                                int64_t *out_value) {
  char *end = NULL;
  errno = 0;
  *out_value = strtoll(text, &end, 10);
  if (end == text || *end || errno || *out_value < least)
    return dist_text(pool, "%s is '%s', but must be a whole number from %" PRId64 " up", name, text,
                     least);
  return NULL;
}

const char *dist_options_set(DistPool *pool, DistOptions *options, const char *name,
                             const char *value) {
  const Field *field = find_field(name);
  void *place = (char *)options + field->offset;
  if (field->kind == NUMBER)
    return parse_number(pool, name, value, field->least, place);
  if (field->kind == TEXT) {
    *(const char **)place = value;
    return NULL;
  }
  for (unsigned i = 0; i < sizeof field->words / sizeof *field->words; i++)
    if (field->words[i] && strcmp(field->words[i], value) == 0) {
      *(unsigned *)place = i;
      return NULL;
    }
  return dist_text(pool, "%s is '%s', but must be %s", name, value, field->expected);
}

const char *dist_options_text(DistPool *pool, const DistOptions *options, const char *name) {
  const Field *field = find_field(name);
  const void *place = (const char *)options + field->offset;
  if (field->kind != NUMBER)
    return field->kind == TEXT ? *(const char *const *)place
                               : field->words[*(const unsigned *)place];
  int64_t number = *(const int64_t *)place;
  return number < field->least ? NULL : dist_pool_format(pool, "%" PRId64, number);
}

bool dist_options_ask_for_pipeline(const DistOptions *options) {
  return options->pipeline_axis || options->balance || options->chunks > 1;
}

bool dist_options_resolve_rank(DistPool *pool, DistOptions *options, MlirLocation location) {
  static const char *const variables[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK",
                                          "SLURM_PROCID", "PADDLE_TRAINER_ID"};
  if (options->cur_rank != DIST_RANK_UNSET)
    return true;
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char *value = getenv(variables[i]);
    if (!value || !*value)
      continue;
    const char *problem = parse_number(pool, variables[i], value, 0, &options->cur_rank);
    return !problem || dist_error(location, "%s", problem);
  }
  return dist_error(location, "no rank to lower for: pass cur-rank=N, or set RANK, "
                              "OMPI_COMM_WORLD_RANK, PMI_RANK, SLURM_PROCID or PADDLE_TRAINER_ID");
}
