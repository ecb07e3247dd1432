#include "dialect/ir/attributes.h"

#include "core/check.h"
#include "core/text.h"
#include "dialect/ir/glue.h"

#include <string.h>

bool dist_attr_is_mesh(MlirAttribute attr) {
  return dist_glue_is_mesh(attr);
}

bool dist_attr_is_layout(MlirAttribute attr) {
  return dist_glue_is_layout(attr);
}

static bool ranks_count_from_zero(const DistMesh *mesh) {
  int64_t size = mesh->ranks ? dist_mesh_size(mesh) : 0;
  for (int64_t position = 0; position < size; position++)
    if (mesh->ranks[position] != position)
      return false;
  return true;
}

MlirAttribute dist_mesh_attr(MlirContext context, const DistMesh *mesh) {
  MlirAttribute names[DIST_MAX_AXES];
  for (int axis = 0; axis < mesh->axis_count; axis++) {
    const char fallback[] = {'a', (char)('0' + axis), '\0'};
    names[axis] = dist_string_attr(context, mesh->names[axis] ? mesh->names[axis] : fallback);
  }
  DistMeshStorage storage = {.names = names, .sizes = {mesh->sizes, mesh->axis_count}};
  if (!ranks_count_from_zero(mesh))
    storage.ranks = (DistWords){mesh->ranks, dist_mesh_size(mesh)};
  return dist_glue_mesh_get(context, storage);
}

DistMesh dist_mesh_from_attr(MlirAttribute mesh) {
  DistMeshStorage storage = dist_glue_mesh_storage(mesh);
  DistMesh value = {.axis_count = (int)storage.sizes.count,
                    .ranks = storage.ranks.count ? storage.ranks.items : NULL};
  for (int axis = 0; axis < value.axis_count; axis++) {
    value.sizes[axis] = storage.sizes.items[axis];
    value.names[axis] = mlirStringAttrGetValue(storage.names[axis]).data;
  }
  return value;
}

// A placement is stored as its kind, its dim or reduce kind, its order, and how many words its
// options have. All the options follow the last placement.
enum { PLACEMENT_WORDS = 4 };

MlirAttribute dist_layout_attr(MlirContext context, const DistLayout *layout) {
  return dist_layout_attr_on(dist_mesh_attr(context, &layout->mesh), layout->placements);
}

MlirAttribute dist_layout_attr_on(MlirAttribute mesh, const DistPlacement *placements) {
  size_t axis_count = dist_glue_mesh_storage(mesh).sizes.count;
  int64_t words[DIST_MAX_AXES * PLACEMENT_WORDS] = {0};
  DistWords lists[1 + DIST_MAX_AXES] = {{words, axis_count * PLACEMENT_WORDS}};
  for (size_t axis = 0; placements && axis < axis_count; axis++) {
    int64_t *word = &words[axis * PLACEMENT_WORDS];
    word[0] = placements[axis].kind;
    if (placements[axis].kind == DIST_PARTIAL)
      word[1] = placements[axis].reduce;
    if (placements[axis].kind == DIST_SHARD) {
      word[1] = placements[axis].dim;
      word[2] = placements[axis].order;
      word[3] = (int64_t)(dist_shard_options_bytes(placements[axis].options) / sizeof *word);
      lists[1 + axis] = (DistWords){(const int64_t *)placements[axis].options, (size_t)word[3]};
    }
  }
  return dist_glue_layout_get(mesh, lists, 1 + axis_count);
}

DistLayout dist_layout_from_attr(MlirAttribute layout) {
  DistLayout value = {.mesh = dist_mesh_from_attr(dist_glue_layout_mesh(layout))};
  const int64_t *word = dist_glue_layout_words(layout).items;
  const int64_t *options = word + (size_t)value.mesh.axis_count * PLACEMENT_WORDS;
  for (int axis = 0; axis < value.mesh.axis_count; axis++, word += PLACEMENT_WORDS) {
    DistPlacement *placement = &value.placements[axis];
    placement->kind = (DistPlacementKind)word[0];
    if (placement->kind == DIST_PARTIAL)
      placement->reduce = (DistReduceKind)word[1];
    else
      placement->dim = word[1];
    placement->order = word[2];
    placement->options = word[3] ? (const DistShardOptions *)options : NULL;
    options += word[3];
  }
  return value;
}

MlirAttribute dist_layout_attr_mesh(MlirAttribute layout) {
  return dist_glue_layout_mesh(layout);
}

bool dist_layout_attr_holds(MlirAttribute layout, int64_t rank) {
  DistMesh mesh = dist_mesh_from_attr(dist_glue_layout_mesh(layout));
  return dist_mesh_position(&mesh, rank) >= 0;
}

bool dist_layout_attr_equivalent(MlirAttribute a, MlirAttribute b, MlirType type) {
  if (mlirAttributeEqual(a, b))
    return true;
  DistLayout first = dist_layout_from_attr(a);
  DistLayout second = dist_layout_from_attr(b);
  DistShape shape;
  dist_shape_from_type(type, &shape);
  return dist_layout_equivalent(&first, &second, &shape);
}

// A route is stored as these words, then its size, read, write, from and to. A strided end has its
// offset and then its strides.
enum {
  ROUTE_DIM_COUNT,
  ROUTE_OPERAND, // -1 if it reads nothing
  ROUTE_RESULT,  // -1 if it writes nothing
  ROUTE_PART_BEGIN,
  ROUTE_PART_END,
  ROUTE_PART_COUNT,
  ROUTE_REDUCE,
  ROUTE_NUMERATOR,
  ROUTE_DENOMINATOR,
  ROUTE_STAGE,
  ROUTE_FROM_COUNT,
  ROUTE_TO_COUNT,
  ROUTE_READ_STRIDED,
  ROUTE_WRITE_STRIDED,
  ROUTE_REREADS,
  ROUTE_WIRE, // -1 if it casts nothing
  ROUTE_FILL,
  ROUTE_HEADER_WORDS,
};

bool dist_route_uses_reduce(const DistRoute *route) {
  return (route->read != NULL) + route->from.count != 1;
}

static int64_t *append_words(int64_t *end, const int64_t *words, size_t count) {
  if (!words || count == 0)
    return end;
  memcpy(end, words, count * sizeof *words);
  return end + count;
}

static int64_t *append_end(int64_t *end, const int64_t *offsets, const int64_t *strides,
                           size_t dims) {
  return offsets && strides ? append_words(append_words(end, offsets, 1), strides, dims)
                            : append_words(end, offsets, dims);
}

MlirAttribute dist_route_attr(DistPool *pool, MlirContext context, const DistRoute *route) {
  size_t dims = route->dim_count;
  int64_t few[ROUTE_HEADER_WORDS + 4 * DIST_MAX_DIMS];
  size_t most = ROUTE_HEADER_WORDS + 3 * dims + 2 + route->from.count + route->to.count;
  int64_t *words = most <= sizeof few / sizeof *few ? few : DIST_NEW(pool, int64_t, most);
  if (!words)
    return (MlirAttribute){0};
  bool whole = route->part.begin == 0 && route->part.end == route->part.count;
  bool scaled = route->scale_numerator != route->scale_denominator;
  words[ROUTE_DIM_COUNT] = route->dim_count;
  words[ROUTE_OPERAND] = route->read ? route->operand : -1;
  words[ROUTE_RESULT] = route->write ? route->result : -1;
  words[ROUTE_PART_BEGIN] = route->part.begin;
  words[ROUTE_PART_END] = whole ? 1 : route->part.end;
  words[ROUTE_PART_COUNT] = whole ? 1 : route->part.count;
  words[ROUTE_REDUCE] = dist_route_uses_reduce(route) ? route->reduce : DIST_REDUCE_SUM;
  words[ROUTE_NUMERATOR] = scaled ? route->scale_numerator : 1;
  words[ROUTE_DENOMINATOR] = scaled ? route->scale_denominator : 1;
  words[ROUTE_STAGE] = route->stage;
  words[ROUTE_FROM_COUNT] = (int64_t)route->from.count;
  words[ROUTE_TO_COUNT] = (int64_t)route->to.count;
  words[ROUTE_READ_STRIDED] = route->read && route->read_strides;
  words[ROUTE_WRITE_STRIDED] = route->write && route->write_strides;
  words[ROUTE_REREADS] = route->rereads;
  words[ROUTE_WIRE] = route->casts ? (int64_t)route->wire : -1;
  words[ROUTE_FILL] = (int64_t)route->fill;
  int64_t *end = append_words(words + ROUTE_HEADER_WORDS, route->size, dims);
  end = append_end(end, route->read, route->read_strides, dims);
  end = append_end(end, route->write, route->write_strides, dims);
  end = append_words(end, route->from.items, route->from.count);
  end = append_words(end, route->to.items, route->to.count);
  return dist_glue_route_get(context, (DistWords){words, end - words});
}

static const int64_t *take_words(const int64_t **next, int64_t count) {
  const int64_t *words = *next;
  *next += count;
  return words;
}

DistRoute dist_route_from_attr(MlirAttribute route) {
  const int64_t *words = dist_glue_route_words(route).items;
  const int64_t *next = words + ROUTE_HEADER_WORDS;
  DistRoute value = {
      .part = {words[ROUTE_PART_BEGIN], words[ROUTE_PART_END], words[ROUTE_PART_COUNT]},
      .reduce = (DistReduceKind)words[ROUTE_REDUCE],
      .scale_numerator = words[ROUTE_NUMERATOR],
      .scale_denominator = words[ROUTE_DENOMINATOR],
      .stage = (int)words[ROUTE_STAGE],
      .dim_count = (int)words[ROUTE_DIM_COUNT],
      .operand = words[ROUTE_OPERAND],
      .result = words[ROUTE_RESULT],
      .casts = words[ROUTE_WIRE] >= 0,
      .wire = words[ROUTE_WIRE] >= 0 ? (DistElementType)words[ROUTE_WIRE] : DIST_F64,
      .fill = (uint64_t)words[ROUTE_FILL],
      .rereads = words[ROUTE_REREADS],
  };
  value.size = take_words(&next, value.dim_count);
  if (value.operand >= 0)
    value.read = take_words(&next, words[ROUTE_READ_STRIDED] ? 1 : value.dim_count);
  if (words[ROUTE_READ_STRIDED])
    value.read_strides = take_words(&next, value.dim_count);
  if (value.result >= 0)
    value.write = take_words(&next, words[ROUTE_WRITE_STRIDED] ? 1 : value.dim_count);
  if (words[ROUTE_WRITE_STRIDED])
    value.write_strides = take_words(&next, value.dim_count);
  value.from = (DistRanks){take_words(&next, words[ROUTE_FROM_COUNT]), words[ROUTE_FROM_COUNT]};
  value.to = (DistRanks){next, words[ROUTE_TO_COUNT]};
  return value;
}

bool dist_element_from_type(MlirType type, DistElementType *out_element) {
  const DistElementInfo *found = NULL;
  DistElementType part;
  if (mlirTypeIsAFloat(type)) {
    MlirStringRef name = dist_glue_builtin_type_name(type);
    return dist_element_parse(name.data, name.length, out_element);
  }
  if (mlirTypeIsAInteger(type) && !mlirIntegerTypeIsSigned(type)) {
    int bits = (int)mlirIntegerTypeGetWidth(type);
    found = dist_element_find(mlirIntegerTypeIsUnsigned(type) ? DIST_CLASS_UNSIGNED
                              : bits == 1                     ? DIST_CLASS_BOOL
                                                              : DIST_CLASS_SIGNED,
                              bits);
  } else if (mlirTypeIsAComplex(type) &&
             dist_element_from_type(mlirComplexTypeGetElementType(type), &part) &&
             dist_element_is_float(part)) {
    found = dist_element_find(DIST_CLASS_COMPLEX, 2 * dist_element_bits(part));
  }
  if (found)
    *out_element = found->type;
  return found != NULL;
}

MlirType dist_element_type(MlirContext context, DistElementType element) {
  return mlirTypeParseGet(context, dist_string_ref(dist_element_info(element)->name));
}

bool dist_shape_from_type(MlirType type, DistShape *out_shape) {
  *out_shape = (DistShape){.element = DIST_I64};
  if (!mlirTypeIsARankedTensor(type) || mlirShapedTypeGetRank(type) > DIST_MAX_DIMS)
    return false;
  out_shape->dim_count = (int)mlirShapedTypeGetRank(type);
  for (int dim = 0; dim < out_shape->dim_count; dim++)
    out_shape->dims[dim] = mlirShapedTypeGetDimSize(type, dim);
  return dist_element_from_type(mlirShapedTypeGetElementType(type), &out_shape->element);
}

const char *dist_type_check(DistPool *pool, MlirType type) {
  if (!mlirTypeIsARankedTensor(type))
    return dist_text(pool, "%s is not a ranked tensor, so it cannot have a layout",
                     dist_type_text(pool, type));
  if (!DIST_IS_NULL(mlirRankedTensorTypeGetEncoding(type)))
    return dist_text(pool, "%s has an encoding, but only plain tensors can be distributed",
                     dist_type_text(pool, type));
  DistShape shape;
  if (mlirShapedTypeGetRank(type) > DIST_MAX_DIMS)
    shape = (DistShape){.dim_count = (int)mlirShapedTypeGetRank(type)};
  else if (!dist_shape_from_type(type, &shape))
    return dist_text(pool, "%s has an element type that cannot be distributed; use %s",
                     dist_type_text(pool, type), dist_element_list_text(pool, " or "));
  return dist_shape_check(pool, &shape);
}

MlirType dist_local_type(MlirType global, MlirAttribute layout, int64_t rank) {
  DistShape shape;
  dist_shape_from_type(global, &shape);
  DistLayout value = dist_layout_from_attr(layout);
  if (!dist_layout_local_shape(&value, &shape, rank, &shape))
    return (MlirType){0};
  return mlirRankedTensorTypeGet(shape.dim_count, shape.dims, mlirShapedTypeGetElementType(global),
                                 (MlirAttribute){0});
}
