// MLIR parses, verifies and prints by recursion, with no limit of its own: it overflows an 8 MiB
// stack at about 4,000 nested regions, 7,000 nested arrays or 7,500 minuses in an affine map. So
// one scan measures depth first. Brackets nest; so does each operator of an affine expression, and
// an alias is as deep as its definition.
#include "passes/driver/source_check.h"

#include "core/map.h"
#include "core/text.h"

#include <ctype.h>
#include <string.h>

// Aliases that each name the last one twice would otherwise print, or fill memory, without end.
enum { MOST_ALIAS_BYTES = 1 << 28 };

typedef struct Alias {
  int depth;
  const char *start;
  size_t bytes; // that it stands for; while it is being defined, only those of the aliases in it
} Alias;

typedef struct Scan {
  DistPool *pool;
  const char *at, *end;
  int depth;                           // of brackets
  int operators[DIST_MAX_NESTING + 2]; // at each depth, since the last comma
  int operator_total;
  int affine_depth; // where the affine map or set that we are in began, or -1
  DistMap aliases;  // name -> Alias
  Alias *defining;  // or NULL
} Scan;

static const struct {
  const char *utf8, *name, *remedy;
} lookalikes[] = {
    {"\xC2\xA0", "a no-break space (U+00A0)", "type an ordinary space"},
    {"\xE2\x80\xAF", "a narrow no-break space (U+202F)", "type an ordinary space"},
    {"\xE3\x80\x80", "an ideographic space (U+3000)", "type an ordinary space"},
    {"\xE2\x80\x8B", "a zero-width space (U+200B)", "delete it"},
    {"\xEF\xBB\xBF", "a byte order mark (U+FEFF) inside the file", "delete it"},
    {"\xE2\x80\x9C", "a curly quote (U+201C)", "type a straight \""},
    {"\xE2\x80\x9D", "a curly quote (U+201D)", "type a straight \""},
    {"\xE2\x80\x98", "a curly quote (U+2018)", "type a straight \""},
    {"\xE2\x80\x99", "a curly quote (U+2019)", "type a straight \""},
    {"\xE2\x80\x93", "an en dash (U+2013)", "type -"},
    {"\xE2\x80\x94", "an em dash (U+2014)", "type -"},
    {"\xE2\x88\x92", "a minus sign (U+2212)", "type -"},
    {"\xE2\x86\x92", "an arrow (U+2192)", "type ->"},
    {"\xC3\x97", "a multiplication sign (U+00D7)", "type x"},
    {"\xEF\xBC\x8C", "a full-width comma (U+FF0C)", "type ,"},
};

// The text ends in a zero, so comparing runs no further than that.
static bool looking_at(const char *at, const char *text) {
  return strncmp(at, text, strlen(text)) == 0;
}

static const char *describe_stray(DistPool *pool, const char *at) {
  for (size_t i = 0; i < sizeof lookalikes / sizeof *lookalikes; i++)
    if (looking_at(at, lookalikes[i].utf8))
      return dist_text(pool, "this is %s, which MLIR does not accept; %s", lookalikes[i].name,
                       lookalikes[i].remedy);
  unsigned char byte = *at;
  if (byte < 0x80)
    return dist_text(pool, "this is the control character 0x%02X; is the file MLIR text?", byte);
  return dist_text(pool,
                   "this character (first byte 0x%02X) is not ASCII; MLIR allows others only in "
                   "comments and between straight quotes",
                   byte);
}

static void end_definition(Scan *scan) {
  if (scan->defining)
    scan->defining->bytes += scan->at - scan->defining->start;
  scan->defining = NULL;
}

// Stops at the closing quote, or at a curly one if the line has no other.
static const char *scan_string(Scan *scan) {
  const char *start = scan->at;
  const char *at = start + 1;
  while (at < scan->end && *at != '"' && *at != '\n')
    at += *at == '\\' && at + 1 < scan->end ? 2 : 1;
  scan->at = at < scan->end ? at + 1 : at;
  if (scan->depth == 0 && *scan->at == '(')
    end_definition(scan); // an op in the generic form
  const char *curly = *at == '"' ? NULL : memmem(start, at - start, "\xE2\x80\x9D", 3);
  if (!curly)
    return NULL;
  scan->at = curly;
  return describe_stray(scan->pool, curly);
}

static bool is_word_part(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '.';
}

static const char *word_end(const char *at) {
  while (is_word_part(*at))
    at++;
  return at;
}

static const char *reach(Scan *scan, int extra) {
  int depth = scan->depth + scan->operator_total + extra;
  if (scan->defining && depth > scan->defining->depth)
    scan->defining->depth = depth;
  if (depth <= DIST_MAX_NESTING)
    return NULL;
  return dist_text(scan->pool,
                   "brackets, aliases and affine operators nest deeper than the limit of %d here",
                   DIST_MAX_NESTING);
}

static const char *use_alias(Scan *scan, const Alias *alias) {
  if (scan->defining && scan->defining != alias)
    scan->defining->bytes += alias->bytes;
  if (scan->defining && scan->defining->bytes > MOST_ALIAS_BYTES)
    return "the aliases in this definition expand to more than the limit of 256 MiB";
  return reach(scan, alias->depth);
}

static const char *scan_alias(Scan *scan) {
  const char *name = scan->at;
  const char *end = name + 1;
  while (is_word_part(*end) || *end == '-')
    end++;
  const char *next = end + strspn(end, " \t\r\n");
  if (scan->depth == 0 && *next == '=') {
    end_definition(scan);
    scan->defining = dist_pool_copy(scan->pool, &(Alias){.start = name}, 1, sizeof(Alias));
    if (!scan->defining ||
        !dist_map_put(scan->pool, &scan->aliases, name, end - name, scan->defining))
      return "out of memory";
  } else {
    const Alias *alias = dist_map_get(&scan->aliases, name, end - name);
    const char *problem = alias ? use_alias(scan, alias) : NULL;
    if (problem)
      return problem;
  }
  scan->at = end;
  return NULL;
}

static const char *count_operator(Scan *scan) {
  if (scan->affine_depth < 0)
    return NULL;
  scan->operators[scan->depth]++;
  scan->operator_total++;
  return reach(scan, 0);
}

static void forget_operators(Scan *scan) {
  scan->operator_total -= scan->operators[scan->depth];
  scan->operators[scan->depth] = 0;
}

static const char *scan_word(Scan *scan) {
  const char *word = scan->at;
  scan->at = word_end(word);
  // The ops of the affine dialect hold expressions outside any affine_map.
  if (scan->affine_depth < 0 && (looking_at(word, "affine_") || looking_at(word, "affine.")))
    scan->affine_depth = scan->depth;
  if (scan->depth == 0 && (looking_at(word, "module") || memchr(word, '.', scan->at - word)))
    end_definition(scan);
  if (looking_at(word, "floordiv") || looking_at(word, "ceildiv") || looking_at(word, "mod"))
    return count_operator(scan);
  return NULL;
}

static void close_bracket(Scan *scan) {
  forget_operators(scan);
  scan->depth -= scan->depth > 0;
  if (scan->depth < scan->affine_depth || (scan->depth == scan->affine_depth && *scan->at == '>'))
    scan->affine_depth = -1;
}

static const char *scan_punctuation(Scan *scan) {
  const char *at = scan->at;
  const char *problem = NULL;
  if (looking_at(at, "->") || (scan->affine_depth >= 0 && strchr("<>", *at) && at[1] == '=')) {
    scan->at++;
  } else if (strchr("([{<", *at)) {
    scan->depth++;
    problem = reach(scan, 0);
  } else if (strchr(")]}>", *at)) {
    close_bracket(scan);
  } else if (strchr("+-*", *at)) {
    problem = count_operator(scan);
  } else if (strchr(",:=", *at)) {
    forget_operators(scan);
  }
  scan->at += !problem;
  return problem;
}

static const char *scan_token(Scan *scan) {
  unsigned char first = *scan->at;
  if (first == ' ' || first == '\t' || first == '\r' || first == '\n') {
    scan->at++;
    return NULL;
  }
  if (first < ' ' || first >= 0x7F)
    return describe_stray(scan->pool, scan->at);
  if (looking_at(scan->at, "//")) {
    while (scan->at < scan->end && *scan->at != '\n' && *scan->at != '\r')
      scan->at++;
    return NULL;
  }
  if (first == '"')
    return scan_string(scan);
  if (first == '#' || first == '!')
    return scan_alias(scan);
  return is_word_part((char)first) ? scan_word(scan) : scan_punctuation(scan);
}

bool dist_source_check(DistPool *pool, const DistSource *source, DistSourceError *out_error) {
  if (strspn(source->bytes, " \t\r\n") == source->size) {
    *out_error = (DistSourceError){.message = "the input is empty; expected an MLIR program"};
    return false;
  }
  Scan scan = {pool, source->bytes, source->bytes + source->size, .affine_depth = -1};
  const char *problem = NULL;
  while (!problem && scan.at < scan.end)
    problem = scan_token(&scan);
  if (!problem)
    return true;
  *out_error = (DistSourceError){problem, 1, 1};
  for (const char *at = source->bytes; at < scan.at; at++) {
    out_error->line += *at == '\n';
    out_error->column = *at == '\n' ? 1 : out_error->column + 1;
  }
  return false;
}
