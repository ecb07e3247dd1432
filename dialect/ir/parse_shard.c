// Parses a shard's dim and options, which may come in any order.
#include "dialect/ir/syntax.h"

#define SHARD_FORM "shard(0) or shard(0, order = 1)"
#define RANGES_FORM "ranges = [[0:2, 6:8], [2:6]]"

typedef enum Option { ORDER, PARTS, SPLIT, UNIT, REPEAT, RANGES } Option;

static const char *const OPTIONS[] = {"order", "parts", "split", "unit", "repeat", "ranges", NULL};

typedef DIST_VECTOR(DistRange) RangeList;

static bool parse_range_list(DistSyntax *syntax, RangeList *ranges) {
  if (!dist_syntax_expect(syntax, '[', RANGES_FORM))
    return false;
  if (dist_glue_accept(syntax->parser, ']'))
    return true;
  do {
    DistRange range = {0};
    if (!dist_glue_parse_integer(syntax->parser, &range.begin) ||
        !dist_syntax_expect(syntax, ':', RANGES_FORM) ||
        !dist_glue_parse_integer(syntax->parser, &range.end) ||
        !DIST_PUSH(syntax->pool, ranges, range))
      return false;
  } while (dist_glue_accept(syntax->parser, ','));
  return dist_syntax_expect(syntax, ']', RANGES_FORM);
}

static bool parse_ranges(DistSyntax *syntax, DistShardSpec *spec) {
  RangeList ranges = {0};
  DistIntList counts = {0};
  if (!dist_syntax_expect(syntax, '[', RANGES_FORM))
    return false;
  do {
    size_t before = ranges.count;
    if (!parse_range_list(syntax, &ranges) ||
        !DIST_PUSH(syntax->pool, &counts, (int64_t)(ranges.count - before)))
      return false;
  } while (dist_glue_accept(syntax->parser, ','));
  spec->ranges = ranges.items;
  spec->range_counts = counts.items;
  spec->list_count = counts.count;
  return dist_syntax_expect(syntax, ']', RANGES_FORM);
}

static bool parse_parts(DistSyntax *syntax, DistShardSpec *spec) {
  DistIntList parts;
  if (!dist_syntax_list(syntax, false, &parts))
    return false;
  spec->parts = parts.items;
  spec->part_count = parts.count;
  return true;
}

// In a spec, 0 would leave the option out.
static bool parse_size(DistSyntax *syntax, Option option, int64_t *out_value) {
  const char *position = dist_glue_parser_position(syntax->parser);
  return dist_glue_parse_integer(syntax->parser, out_value) &&
         (*out_value != 0 ||
          dist_syntax_error(syntax, position, "%s = 0 is out of range; give a number from 1 up",
                            OPTIONS[option]));
}

static bool parse_value(DistSyntax *syntax, Option option, DistPlacement *placement,
                        DistShardSpec *spec) {
  const char *position = dist_glue_parser_position(syntax->parser);
  if (option == REPEAT) {
    spec->repeat = true;
    return !dist_glue_accept(syntax->parser, '=') ||
           dist_syntax_error(syntax, position, "'repeat' takes no value, as in shard(0, repeat)");
  }
  if (!dist_syntax_expect(syntax, '=', SHARD_FORM))
    return false;
  switch (option) {
  case ORDER:
    return dist_glue_parse_integer(syntax->parser, &placement->order);
  case PARTS:
    return parse_parts(syntax, spec);
  case RANGES:
    return parse_ranges(syntax, spec);
  default:
    return parse_size(syntax, option, option == SPLIT ? &spec->split : &spec->unit);
  }
}

bool dist_syntax_shard(DistSyntax *syntax, DistPlacement *placement) {
  if (!dist_syntax_expect(syntax, '(', SHARD_FORM))
    return false;
  const char *start = dist_glue_parser_position(syntax->parser);
  MlirStringRef word;
  if (dist_glue_accept_word(syntax->parser, &word))
    return dist_syntax_error(syntax, start, "expected a dim's number, as in " SHARD_FORM);
  if (!dist_glue_parse_integer(syntax->parser, &placement->dim))
    return false;
  DistShardSpec spec = {0};
  for (unsigned seen = 0; dist_glue_accept(syntax->parser, ',');) {
    const char *position = dist_glue_parser_position(syntax->parser);
    int option = 0;
    if (!dist_syntax_word(syntax, "keyword", OPTIONS, &option))
      return false;
    if (seen >> option & 1)
      return dist_syntax_error(syntax, position, "the shard has '%s' twice; remove one",
                               OPTIONS[option]);
    seen |= 1u << option;
    if (!parse_value(syntax, (Option)option, placement, &spec))
      return false;
  }
  return dist_syntax_expect(syntax, ')', SHARD_FORM) &&
         dist_syntax_check(syntax, start,
                           dist_shard_options_create(syntax->pool, &spec, &placement->options));
}
