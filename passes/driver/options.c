#include "passes/driver/options.h"

#include "dialect/ir/ir.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

DistOptions dist_options_default(void) {
  return (DistOptions){
      .entry = "main",
      .cur_rank = DIST_RANK_UNSET,
      .max_scratch = 64 << 20,
      .bucket_bytes = 32 << 20,
      .prefetch = 1,
      .chunks = 1,
  };
}

static bool parse_number(MlirLocation location, const char *name, const char *text, int64_t least,
                         int64_t *out_value) {
  char *end = NULL;
  errno = 0;
  long long value = strtoll(text, &end, 10);
  if (end == text || *end || errno || value < least)
    return dist_error(location, "%s is '%s', but must be a whole number from %" PRId64 " up", name,
                      text, least);
  *out_value = value;
  return true;
}

static bool parse_schedule(MlirLocation location, const char *text, DistSchedule *out_schedule) {
  if (strcmp(text, "gpipe") == 0)
    *out_schedule = DIST_SCHEDULE_GPIPE;
  else if (strcmp(text, "1f1b") == 0)
    *out_schedule = DIST_SCHEDULE_1F1B;
  else
    return dist_error(location, "schedule is '%s', but must be gpipe or 1f1b", text);
  return true;
}

static bool parse_checkpoint(MlirLocation location, const char *text, DistCheckpoint *out_mode) {
  if (strcmp(text, "always") == 0)
    *out_mode = DIST_CHECKPOINT_ALWAYS;
  else if (strcmp(text, "except_last") == 0)
    *out_mode = DIST_CHECKPOINT_EXCEPT_LAST;
  else if (strcmp(text, "never") == 0)
    *out_mode = DIST_CHECKPOINT_NEVER;
  else
    return dist_error(location, "checkpoint is '%s', but must be always, except_last or never",
                      text);
  return true;
}

bool dist_options_set(DistOptions *options, MlirLocation location, const char *name,
                      const char *value) {
  const struct {
    const char *name;
    int64_t *number, least;
    const char **text;
  } fields[] = {
      {"cur-rank", .number = &options->cur_rank},
      {"max-scratch", .number = &options->max_scratch, .least = 1},
      {"bucket-bytes", .number = &options->bucket_bytes},
      {"prefetch", .number = &options->prefetch},
      {"chunks", .number = &options->chunks, .least = 1},
      {"entry", .text = &options->entry},
      {"pipeline-axis", .text = &options->pipeline_axis},
      {"balance", .text = &options->balance},
  };
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    if (strcmp(name, fields[i].name) != 0)
      continue;
    if (fields[i].text)
      *fields[i].text = value;
    return !fields[i].number ||
           parse_number(location, name, value, fields[i].least, fields[i].number);
  }
  if (strcmp(name, "schedule") == 0)
    return parse_schedule(location, value, &options->schedule);
  if (strcmp(name, "checkpoint") == 0)
    return parse_checkpoint(location, value, &options->checkpoint);
  return dist_error(location, "there is no option '%s'", name);
}

bool dist_options_resolve_rank(DistOptions *options, MlirLocation location) {
  static const char *const variables[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK",
                                          "SLURM_PROCID", "PADDLE_TRAINER_ID"};
  if (options->cur_rank != DIST_RANK_UNSET)
    return true;
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char *value = getenv(variables[i]);
    if (value && *value)
      return parse_number(location, variables[i], value, 0, &options->cur_rank);
  }
  return dist_error(location, "no rank to lower for: pass cur-rank=N, or set RANK, "
                              "OMPI_COMM_WORLD_RANK, PMI_RANK, SLURM_PROCID or PADDLE_TRAINER_ID");
}
