// Parses #dist.route, and checks what can be told without its op.
#include "core/check.h"
#include "core/text.h"
#include "dialect/ir/syntax.h"

#include <inttypes.h>

#define ROUTE_FORM "#dist.route<size [2, 4], read 0 at [0, 0], to [1]>"

enum { MAX_STAGE = 255 };

typedef enum Field {
  SIZE,
  PART,
  READ,
  FROM,
  REDUCE,
  SCALE,
  WRITE,
  TO,
  STAGE,
  REREAD,
  AS,
  FILL,
  FIELD_COUNT
} Field;

static const char *const field_names[] = {"size",  "part",  "read", "from",  "reduce",
                                          "scale", "write", "to",   "stage", "reread",
                                          "as",    "fill",  NULL};

typedef struct Fields {
  bool given[FIELD_COUNT];
  DistIntList lists[FIELD_COUNT], strides[FIELD_COUNT];
  int64_t numbers[FIELD_COUNT];
  DistReduceKind reduce;
  int wire;
} Fields;

static bool expect_word(DistSyntax *syntax, const char *word) {
  int index = 0;
  return dist_syntax_word(syntax, "keyword", (const char *[]){word, NULL}, &index);
}

static bool parse_strides(DistSyntax *syntax, DistIntList *out_strides) {
  const char *position = dist_glue_parser_position(syntax->parser);
  MlirStringRef word;
  if (!dist_glue_accept_word(syntax->parser, &word))
    return true;
  return dist_string_is(word, "strides")
             ? dist_syntax_list(syntax, false, out_strides)
             : dist_syntax_error(syntax, position, "expected ',', '>' or 'strides'");
}

static bool parse_wire(DistSyntax *syntax, int *out_type) {
  const char *names[DIST_ELEMENT_TYPE_COUNT + 1] = {0};
  for (int type = 0; type < DIST_ELEMENT_TYPE_COUNT; type++)
    names[type] = dist_element_info((DistElementType)type)->name;
  return dist_syntax_word(syntax, "element type", names, out_type);
}

static bool parse_field(DistSyntax *syntax, Fields *fields) {
  const char *position = dist_glue_parser_position(syntax->parser);
  int field = 0;
  if (!dist_syntax_word(syntax, "route field", field_names, &field))
    return false;
  if (field == REREAD) {
    fields->given[REREAD] = true;
    field = READ;
  }
  if (fields->given[field])
    return dist_syntax_error(syntax, position, "the route has '%s' twice", field_names[field]);
  fields->given[field] = true;
  DistIntList *list = &fields->lists[field];
  int64_t *number = &fields->numbers[field];
  switch (field) {
  case READ:
  case WRITE:
    return dist_glue_parse_integer(syntax->parser, number) && expect_word(syntax, "at") &&
           dist_syntax_list(syntax, false, list) && parse_strides(syntax, &fields->strides[field]);
  case AS:
    return parse_wire(syntax, &fields->wire);
  case PART:
    return dist_syntax_list(syntax, false, list) && expect_word(syntax, "of") &&
           dist_glue_parse_integer(syntax->parser, number);
  case REDUCE:
    return dist_syntax_reduce(syntax, &fields->reduce);
  case STAGE:
  case FILL:
    return dist_glue_parse_integer(syntax->parser, number);
  default:
    return dist_syntax_list(syntax, field == SIZE, list);
  }
}

static const char *check_box(DistPool *pool, const Fields *fields) {
  const DistIntList *size = &fields->lists[SIZE];
  if (!fields->given[SIZE])
    return "the route has no size, as in " ROUTE_FORM;
  DistShape shape = {DIST_I8, size->count > INT32_MAX ? INT32_MAX : (int)size->count, {0}};
  for (size_t dim = 0; dim < size->count && dim < DIST_MAX_DIMS; dim++)
    shape.dims[dim] = size->items[dim];
  const Field ends[] = {READ, WRITE};
  for (size_t i = 0; i < 2; i++) {
    Field end = ends[i];
    const DistIntList *strides = &fields->strides[end];
    if (strides->items && (fields->lists[end].count != 1 || strides->count != size->count))
      return dist_text(pool,
                       "'%s' with strides takes one offset, and a stride for each of %zu dims",
                       field_names[end], size->count);
    for (size_t dim = 0; strides->items && dim < strides->count; dim++)
      if (strides->items[dim] < 0 || size->items[dim] == DIST_DYNAMIC)
        return "strides cannot be negative, nor go with a `?` size";
    if (fields->given[end] && !strides->items && fields->lists[end].count != size->count)
      return dist_text(pool, "'%s' has %zu offsets, but the route's size has %zu dims",
                       field_names[end], fields->lists[end].count, size->count);
    if (fields->numbers[end] < 0)
      return dist_text(pool, "'%s %" PRId64 "' is negative; count from 0", field_names[end],
                       fields->numbers[end]);
  }
  return dist_shape_check(pool, &shape);
}

static const char *check_numbers(DistPool *pool, const Fields *fields) {
  const int64_t *part = fields->lists[PART].items;
  if (fields->given[PART] && (fields->lists[PART].count != 2 || part[0] < 0 || part[0] > part[1] ||
                              part[1] > fields->numbers[PART] || fields->numbers[PART] < 1))
    return "'part [i, j] of n' needs 0 <= i <= j <= n, and n of at least 1";
  const int64_t *scale = fields->lists[SCALE].items;
  if (fields->given[SCALE] && (fields->lists[SCALE].count != 2 || scale[0] < 1 || scale[1] < 1))
    return "'scale [a, b]' needs two positive numbers";
  int64_t first_stage = fields->lists[FROM].count > 0;
  int64_t stage = fields->numbers[STAGE];
  if (fields->given[STAGE] && (stage < first_stage || stage > MAX_STAGE))
    return dist_text(pool, "stage %" PRId64 " is out of range; this route takes %" PRId64 " to %d",
                     stage, first_stage, MAX_STAGE);
  return NULL;
}

static const char *check_flow(DistPool *pool, const Fields *fields) {
  const DistIntList *from = &fields->lists[FROM];
  const DistIntList *to = &fields->lists[TO];
  size_t sources = fields->given[READ] + from->count;
  if (!fields->given[WRITE] && to->count == 0)
    return "the route's value goes nowhere; add 'write' or 'to'";
  if (sources == 0 && !fields->given[REDUCE] && !fields->given[FILL])
    return "the route has no value; add 'read' or 'from', or 'reduce' to fill the box";
  if (fields->given[FILL] && (sources > 0 || fields->given[REDUCE]))
    return "'fill' takes the place of 'read', 'from' and 'reduce'";
  if (fields->given[AS] && (sources != 1 || fields->given[SCALE]))
    return "a route with 'as' has one source and no 'scale'; cast in a route of its own";
  if (fields->given[REREAD] && from->count + to->count > 0)
    return "a route that rereads a result cannot have peers";
  if (sources == 0 && to->count > 0)
    return "a route that fills its box cannot send it; fill it on the rank that needs it";
  if (sources > 1 && !fields->given[REDUCE])
    return dist_text(pool, "the route has %zu sources; add 'reduce' to say how they combine",
                     sources);
  if (fields->reduce == DIST_REDUCE_AVG)
    return "a route cannot 'reduce avg'; use 'reduce sum' and 'scale [1, n]'";
  const char *problem = dist_ranks_check(pool, from->items, (int64_t)from->count, "'from' list");
  return problem ? problem : dist_ranks_check(pool, to->items, (int64_t)to->count, "'to' list");
}

static DistRoute route_of(const Fields *fields) {
  const DistIntList *lists = fields->lists;
  DistRoute route = {
      .dim_count = (int)lists[SIZE].count,
      .size = lists[SIZE].items,
      .read = lists[READ].items,
      .write = lists[WRITE].items,
      .operand = fields->numbers[READ],
      .result = fields->numbers[WRITE],
      .part = {0, 1, 1},
      .from = {lists[FROM].items, lists[FROM].count},
      .to = {lists[TO].items, lists[TO].count},
      .reduce = fields->reduce,
      .scale_numerator = fields->given[SCALE] ? lists[SCALE].items[0] : 1,
      .scale_denominator = fields->given[SCALE] ? lists[SCALE].items[1] : 1,
      .stage = fields->given[STAGE] ? (int)fields->numbers[STAGE] : lists[FROM].count > 0,
      .read_strides = fields->strides[READ].items,
      .write_strides = fields->strides[WRITE].items,
      .casts = fields->given[AS],
      .wire = (DistElementType)fields->wire,
      .fill = (uint64_t)fields->numbers[FILL],
      .rereads = fields->given[REREAD],
  };
  if (fields->given[PART])
    route.part = (DistPart){lists[PART].items[0], lists[PART].items[1], fields->numbers[PART]};
  return route;
}

MlirAttribute dist_syntax_route(DistSyntax *syntax) {
  Fields fields = {0};
  bool parsed = dist_syntax_expect(syntax, '<', ROUTE_FORM);
  do
    parsed = parsed && parse_field(syntax, &fields);
  while (parsed && dist_glue_accept(syntax->parser, ','));
  if (!parsed || !dist_syntax_expect(syntax, '>', ROUTE_FORM) ||
      !dist_syntax_check(syntax, syntax->start, check_box(syntax->pool, &fields)) ||
      !dist_syntax_check(syntax, syntax->start, check_numbers(syntax->pool, &fields)) ||
      !dist_syntax_check(syntax, syntax->start, check_flow(syntax->pool, &fields)))
    return (MlirAttribute){0};
  DistRoute route = route_of(&fields);
  return dist_route_attr(syntax->pool, dist_glue_parser_context(syntax->parser), &route);
}
