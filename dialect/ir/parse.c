// Parses and checks #dist.mesh and #dist.layout.
#include "core/check.h"
#include "dialect/ir/suggest.h"
#include "dialect/ir/syntax.h"

#include <string.h>

#define MESH_FORM "#dist.mesh<[dp = 2, tp = 4]> or #dist.mesh<[tp = 2], ranks = [9, 8]>"
#define LAYOUT_FORM "#dist.layout<#mesh, [replicate, shard(0), partial(sum)]>"

bool dist_syntax_error(DistSyntax *syntax, const char *position, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = dist_pool_vformat(syntax->pool, format, arguments);
  va_end(arguments);
  if (!position)
    position = dist_glue_parser_position(syntax->parser);
  return dist_error(dist_glue_parser_location(syntax->parser, position), "%s",
                    message ? message : "out of memory");
}

bool dist_syntax_check(DistSyntax *syntax, const char *position, const char *problem) {
  return !problem || dist_syntax_error(syntax, position, "%s", problem);
}

bool dist_syntax_expect(DistSyntax *syntax, char punctuation, const char *form) {
  return dist_glue_accept(syntax->parser, punctuation) ||
         dist_syntax_error(syntax, NULL, "expected '%c', as in %s", punctuation, form);
}

bool dist_syntax_word(DistSyntax *syntax, const char *what, const char *const *words,
                      int *out_index) {
  const char *position = dist_glue_parser_position(syntax->parser);
  MlirStringRef word;
  if (!dist_glue_accept_word(syntax->parser, &word))
    return dist_syntax_error(syntax, position, "missing %s%s", what,
                             dist_suggestion(syntax->pool, word, words));
  for (*out_index = 0; words[*out_index]; ++*out_index)
    if (dist_string_is(word, words[*out_index]))
      return true;
  return dist_syntax_error(syntax, position, "unknown %s '%s'%s", what,
                           dist_string_text(syntax->pool, word),
                           dist_suggestion(syntax->pool, word, words));
}

bool dist_syntax_reduce(DistSyntax *syntax, DistReduceKind *out_kind) {
  const char *position = dist_glue_parser_position(syntax->parser);
  MlirStringRef word;
  if (!dist_glue_accept_word(syntax->parser, &word))
    return dist_syntax_error(syntax, position, "expected a reduce kind, such as sum or max");
  return dist_syntax_check(syntax, position, dist_reduce_from_word(syntax->pool, word, out_kind));
}

bool dist_syntax_list(DistSyntax *syntax, bool allow_dynamic, DistIntList *out_list) {
  *out_list = (DistIntList){.items = DIST_NEW(syntax->pool, int64_t, 0)};
  if (!out_list->items || !dist_syntax_expect(syntax, '[', "[0, 1]"))
    return false;
  if (dist_glue_accept(syntax->parser, ']'))
    return true;
  do {
    int64_t value = DIST_DYNAMIC;
    bool dynamic = allow_dynamic && dist_glue_accept(syntax->parser, '?');
    if ((!dynamic && !dist_glue_parse_integer(syntax->parser, &value)) ||
        !DIST_PUSH(syntax->pool, out_list, value))
      return false;
  } while (dist_glue_accept(syntax->parser, ','));
  return dist_syntax_expect(syntax, ']', "[0, 1]");
}

// Parses `word =`.
static bool parse_key(DistSyntax *syntax, const char *word, const char *form) {
  int index = 0;
  return dist_syntax_word(syntax, "keyword", (const char *[]){word, NULL}, &index) &&
         dist_syntax_expect(syntax, '=', form);
}

// Axes beyond the limit are only counted, for dist_mesh_check to refuse.
static bool parse_axis(DistSyntax *syntax, DistMesh *mesh) {
  const char *position = dist_glue_parser_position(syntax->parser);
  MlirAttribute name;
  int64_t size = 0;
  if (!dist_glue_accept_name(syntax->parser, &name))
    return dist_syntax_error(syntax, position, "expected an axis name, as in " MESH_FORM);
  MlirStringRef text = mlirStringAttrGetValue(name);
  if (text.length == 0 || memchr(text.data, '\0', text.length))
    return dist_syntax_error(syntax, position, "an axis name cannot be empty or hold a zero byte");
  if (!dist_syntax_expect(syntax, '=', MESH_FORM) ||
      !dist_glue_parse_integer(syntax->parser, &size))
    return false;
  if (mesh->axis_count < DIST_MAX_AXES) {
    mesh->names[mesh->axis_count] = text.data;
    mesh->sizes[mesh->axis_count] = size;
  }
  mesh->axis_count++;
  return true;
}

static bool parse_mesh_body(DistSyntax *syntax, DistMesh *mesh) {
  if (!dist_syntax_expect(syntax, '<', MESH_FORM) || !dist_syntax_expect(syntax, '[', MESH_FORM))
    return false;
  if (!dist_glue_accept(syntax->parser, ']')) {
    do {
      if (!parse_axis(syntax, mesh))
        return false;
    } while (dist_glue_accept(syntax->parser, ','));
    if (!dist_syntax_expect(syntax, ']', MESH_FORM))
      return false;
  }
  DistIntList ranks = {0};
  if (dist_glue_accept(syntax->parser, ',') &&
      !(parse_key(syntax, "ranks", MESH_FORM) && dist_syntax_list(syntax, false, &ranks)))
    return false;
  mesh->ranks = ranks.items;
  return dist_syntax_expect(syntax, '>', MESH_FORM) &&
         dist_syntax_check(syntax, syntax->start,
                           dist_mesh_check(syntax->pool, mesh, (int64_t)ranks.count));
}

static MlirAttribute parse_mesh(DistSyntax *syntax) {
  DistMesh mesh = {0};
  if (!parse_mesh_body(syntax, &mesh))
    return (MlirAttribute){0};
  return dist_mesh_attr(dist_glue_parser_context(syntax->parser), &mesh);
}

static bool parse_placement(DistSyntax *syntax, DistPlacement *placement) {
  static const char *const kinds[] = {
      [DIST_REPLICATE] = "replicate", [DIST_SHARD] = "shard", [DIST_PARTIAL] = "partial", NULL};
  int kind = 0;
  if (!dist_syntax_word(syntax, "placement", kinds, &kind))
    return false;
  *placement = (DistPlacement){.kind = (DistPlacementKind)kind};
  if (kind == DIST_SHARD)
    return dist_syntax_shard(syntax, placement);
  if (kind == DIST_PARTIAL)
    return dist_syntax_expect(syntax, '(', "partial(sum)") &&
           dist_syntax_reduce(syntax, &placement->reduce) &&
           dist_syntax_expect(syntax, ')', "partial(sum)");
  const char *position = dist_glue_parser_position(syntax->parser);
  return !dist_glue_accept(syntax->parser, '(') ||
         dist_syntax_error(syntax, position, "'replicate' takes no parentheses");
}

static bool parse_placements(DistSyntax *syntax, DistLayout *layout) {
  int64_t count = 0;
  if (!dist_syntax_expect(syntax, '[', LAYOUT_FORM))
    return false;
  if (!dist_glue_accept(syntax->parser, ']')) {
    do {
      DistPlacement surplus;
      if (!parse_placement(syntax, count < DIST_MAX_AXES ? &layout->placements[count] : &surplus))
        return false;
      count++;
    } while (dist_glue_accept(syntax->parser, ','));
    if (!dist_syntax_expect(syntax, ']', LAYOUT_FORM))
      return false;
  }
  return dist_syntax_check(syntax, syntax->start, dist_layout_check(syntax->pool, layout, count));
}

static bool parse_mesh_reference(DistSyntax *syntax, MlirAttribute *out_mesh) {
  const char *position = dist_glue_parser_position(syntax->parser);
  bool is_attribute = *position == '#';
  if (is_attribute && !dist_glue_parse_attribute(syntax->parser, out_mesh))
    return false;
  return (is_attribute && dist_attr_is_mesh(*out_mesh)) ||
         dist_syntax_error(syntax, position, "expected a #dist.mesh, as in " LAYOUT_FORM);
}

static MlirAttribute parse_layout(DistSyntax *syntax) {
  MlirAttribute mesh = {0};
  if (!dist_syntax_expect(syntax, '<', LAYOUT_FORM) || !parse_mesh_reference(syntax, &mesh))
    return (MlirAttribute){0};
  DistLayout layout = {.mesh = dist_mesh_from_attr(mesh)};
  if (!dist_syntax_expect(syntax, ',', LAYOUT_FORM) || !parse_placements(syntax, &layout) ||
      !dist_syntax_expect(syntax, '>', LAYOUT_FORM))
    return (MlirAttribute){0};
  return dist_layout_attr_on(mesh, layout.placements);
}

MlirAttribute dist_hook_parse_attribute(DistParser *parser) {
  enum { MESH, LAYOUT, ROUTE };
  static const char *const names[] = {
      [MESH] = "mesh", [LAYOUT] = "layout", [ROUTE] = "route", NULL};
  DistPool pool = {0};
  DistSyntax syntax = {parser, &pool, dist_glue_parser_position(parser)};
  MlirAttribute attr = {0};
  int index = 0;
  if (dist_syntax_word(&syntax, "dist attribute", names, &index))
    attr = index == MESH     ? parse_mesh(&syntax)
           : index == LAYOUT ? parse_layout(&syntax)
                             : dist_syntax_route(&syntax);
  if (DIST_IS_NULL(attr) && pool.exhausted)
    dist_syntax_error(&syntax, syntax.start, "out of memory");
  dist_pool_release(&pool);
  return attr;
}
