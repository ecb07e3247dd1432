#include "dialect/ir/suggest.h"

#include "core/text.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 48 };

// What other frameworks call the same thing.
static const struct {
  const char *theirs, *ours;
} synonyms[] = {
    {"R", "replicate"},
    {"S", "shard"},
    {"P", "partial"},
    {"mean", "avg"},
    {"average", "avg"},
    {"add", "sum"},
    {"mul", "prod"},
    {"or", "any"},
    {"and", "all"},
    {"process_ids", "ranks"},
    {"devices", "ranks"},
    {"dist.all_reduce", "dist.allreduce_sum"},
    {"dist.allreduce", "dist.allreduce_sum"},
    {"dist.redistribute", "dist.reshard"},
    {"dist.distribute_tensor", "dist.shard_tensor"},
    {"dist.sharding", "dist.layout"},
};

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

// Letters to insert, delete, replace or swap, whatever their case.
static size_t edit_distance(MlirStringRef a, MlirStringRef b) {
  size_t table[LONGEST_WORD + 1][LONGEST_WORD + 1];
  for (size_t i = 0; i <= a.length; i++) {
    for (size_t j = 0; j <= b.length; j++) {
      if (i == 0 || j == 0) {
        table[i][j] = i + j;
        continue;
      }
      size_t best = table[i - 1][j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]);
      best = least(best, 1 + least(table[i - 1][j], table[i][j - 1]));
      if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
          same_letter(a.data[i - 2], b.data[j - 1]))
        best = least(best, 1 + table[i - 2][j - 2]);
      table[i][j] = best;
    }
  }
  return table[a.length][b.length];
}

static bool is_synonym(MlirStringRef word, const char *candidate) {
  for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++)
    if (dist_string_is(word, synonyms[i].theirs) && strcmp(candidate, synonyms[i].ours) == 0)
      return true;
  return false;
}

const char *dist_nearest_word(MlirStringRef word, const char *const *candidates) {
  if (word.length > LONGEST_WORD)
    return NULL;
  size_t prefix = dist_string_starts_with(word, "dist.") ? strlen("dist.") : 0;
  size_t bound = (word.length - prefix) / 3 + 1;
  const char *nearest = NULL;
  for (; *candidates; candidates++) {
    if (is_synonym(word, *candidates))
      return *candidates;
    size_t distance = edit_distance(word, dist_string_ref(*candidates));
    if (distance < bound) {
      bound = distance;
      nearest = *candidates;
    }
  }
  return nearest;
}

const char *dist_suggestion(DistPool *pool, MlirStringRef word, const char *const *candidates) {
  const char *nearest = dist_nearest_word(word, candidates);
  if (nearest)
    return dist_text(pool, "; did you mean '%s'?", nearest);
  const char *text = dist_text(pool, "; expected %s", *candidates);
  while (*++candidates)
    text = dist_text(pool, "%s%s%s", text, candidates[1] ? ", " : " or ", *candidates);
  return text;
}

const char *dist_reduce_from_word(DistPool *pool, MlirStringRef word, DistReduceKind *out_kind) {
  if (dist_reduce_parse(word.data, word.length, out_kind))
    return NULL;
  const char *names[DIST_REDUCE_KIND_COUNT + 1] = {0};
  for (int kind = 0; kind < DIST_REDUCE_KIND_COUNT; kind++)
    names[kind] = dist_reduce_name((DistReduceKind)kind);
  return dist_text(pool, "unknown reduce kind '%s'%s", dist_string_text(pool, word),
                   dist_suggestion(pool, word, names));
}
