// dist.dynamic_cuts, to and from its structs.
#include "dialect/ir/ops.h"

#include <string.h>

static const char *const WAYS_NAMES[] = {"from", "to"};

static MlirAttribute cut_attr(DistPool *pool, MlirContext context, const DistDynamicCut *cut,
                              size_t route_count) {
  DistNamedAttr fields[] = {
      {"dim", dist_int_attr(context, cut->dim)},
      {WAYS_NAMES[0], dist_ints_attr(context, cut->ways[0].items, (size_t)cut->ways[0].count)},
      {WAYS_NAMES[1], dist_ints_attr(context, cut->ways[1].items, (size_t)cut->ways[1].count)},
      {"own", dist_ints_attr(context, cut->own, 2)},
      {"meetings", dist_ints_attr(context, cut->meetings, 2 * route_count)}};
  return dist_dictionary_with(pool, context, (MlirAttribute){0}, fields,
                              sizeof fields / sizeof *fields);
}

MlirAttribute dist_dynamic_cuts_attr(DistPool *pool, MlirContext context,
                                     const DistTransfer *transfer) {
  MlirAttribute entries[DIST_MAX_DIMS] = {0};
  for (size_t i = 0; i < transfer->dynamic_cut_count; i++)
    entries[i] = cut_attr(pool, context, &transfer->dynamic_cuts[i], transfer->route_count);
  return pool->exhausted || transfer->dynamic_cut_count == 0
             ? (MlirAttribute){0}
             : mlirArrayAttrGet(context, (intptr_t)transfer->dynamic_cut_count, entries);
}

static MlirAttribute field_of(MlirAttribute entry, const char *name) {
  return mlirDictionaryAttrGetElementByName(entry, dist_string_ref(name));
}

// The count is SIZE_MAX for a field that is missing or is no such list.
static const int64_t *numbers_of(MlirAttribute entry, const char *name, size_t *out_count) {
  MlirAttribute list = field_of(entry, name);
  *out_count = SIZE_MAX;
  return DIST_IS_NULL(list) || !mlirAttributeIsADenseI64Array(list)
             ? NULL
             : dist_ints_attr_values(list, out_count);
}

static bool read_ways(MlirAttribute entry, const char *name, DistWays *out_ways) {
  size_t count;
  const int64_t *items = numbers_of(entry, name, &count);
  int64_t pieces = 1;
  for (size_t i = 0; count <= DIST_MAX_AXES && i < count; i++) {
    if (items[i] < 2 || items[i] > DIST_MAX_RANKS / pieces)
      return false;
    pieces *= items[i];
    out_ways->items[out_ways->count++] = items[i];
  }
  return count <= DIST_MAX_AXES;
}

static bool are_pieces(const DistDynamicCut *cut, const int64_t *pairs, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (pairs[i] < 0 || pairs[i] >= dist_ways_pieces(&cut->ways[i % 2]))
      return false;
  return true;
}

static bool read_cut(MlirAttribute entry, size_t route_count, DistDynamicCut *out_cut) {
  if (!mlirAttributeIsADictionary(entry) || !read_ways(entry, WAYS_NAMES[0], &out_cut->ways[0]) ||
      !read_ways(entry, WAYS_NAMES[1], &out_cut->ways[1]))
    return false;
  size_t own_count, count;
  const int64_t *own = numbers_of(entry, "own", &own_count);
  out_cut->meetings = numbers_of(entry, "meetings", &count);
  out_cut->dim = dist_attr_int_or(field_of(entry, "dim"), -1);
  if (!own || own_count != 2 || count != 2 * route_count)
    return false;
  memcpy(out_cut->own, own, sizeof out_cut->own);
  return out_cut->dim >= 0 && out_cut->dim < DIST_MAX_DIMS && are_pieces(out_cut, own, 2) &&
         are_pieces(out_cut, out_cut->meetings, count);
}

bool dist_dynamic_cuts_read(DistPool *pool, MlirAttribute attr, DistTransfer *transfer) {
  if (DIST_IS_NULL(attr) || !mlirAttributeIsAArray(attr))
    return false;
  size_t count = (size_t)mlirArrayAttrGetNumElements(attr);
  DistDynamicCut *cuts = DIST_NEW(pool, DistDynamicCut, count);
  for (size_t i = 0; i < count; i++)
    if (!cuts ||
        !read_cut(mlirArrayAttrGetElement(attr, (intptr_t)i), transfer->route_count, &cuts[i]) ||
        (i > 0 && cuts[i].dim <= cuts[i - 1].dim))
      return false;
  transfer->dynamic_cuts = cuts;
  transfer->dynamic_cut_count = count;
  return count > 0;
}
