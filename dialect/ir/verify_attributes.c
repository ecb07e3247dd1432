// Verifies `dist.*` attributes on ops, arguments and results.
#include "dialect/ir/glue.h"
#include "dialect/ir/suggest.h"
#include "dialect/ir/verify.h"

#include <string.h>

// What carries an attribute.
typedef enum Place {
  ON_MODULE = 1,
  ON_FOREIGN_OP = 2,
  ON_TRANSFER = 4,
  ON_ARGUMENT = 8,
  ON_RESULT = 16,
  ON_FUNCTION = 32,
  ON_PORT = ON_ARGUMENT | ON_RESULT,
} Place;

typedef struct Site {
  DistPool *pool;
  MlirOperation op;
  DistSide side; // with `index`, on a port
  size_t index;
  const char *name;
  MlirAttribute value;
} Site;

static const char *expected(const Site *site, const char *what) {
  return dist_text(site->pool, "%s must be %s, but is %s", site->name, what,
                   dist_attr_text(site->pool, site->value));
}

static const char *verify_count(const Site *site) {
  bool is_bool = mlirAttributeIsABool(site->value);
  return is_bool || dist_attr_int_or(site->value, -1) < 0 ? expected(site, "an integer from 0 up")
                                                          : NULL;
}

static const char *verify_string(const Site *site) {
  if (!mlirAttributeIsAString(site->value) || !mlirStringAttrGetValue(site->value).length)
    return expected(site, "a string that is not empty");
  MlirStringRef text = mlirStringAttrGetValue(site->value);
  return memchr(text.data, 0, text.length) ? expected(site, "a string with no zero byte") : NULL;
}

static const char *verify_unit(const Site *site) {
  return mlirAttributeIsAUnit(site->value) ? NULL : expected(site, "written with no value");
}

// ---- On ops ----

static const char *verify_rank(const Site *site) {
  if (DIST_IS_NULL(dist_op_attr(site->op, DIST_ATTR_WORLD)))
    return "a module with a dist.rank needs a dist.world, the number of ranks";
  return verify_count(site);
}

static const char *verify_world(const Site *site) {
  int64_t world = dist_attr_int_or(site->value, 0);
  if (verify_count(site) || world < 1 || world > DIST_MAX_RANKS)
    return expected(site, dist_text(site->pool, "a number of ranks from 1 to %d", DIST_MAX_RANKS));
  return NULL;
}

// Compute may use element types that never travel, so only the placements are checked.
static const char *verify_result_layout(DistPool *pool, MlirAttribute entry, MlirType type) {
  if (!mlirTypeIsARankedTensor(type) || mlirShapedTypeGetRank(type) > DIST_MAX_DIMS)
    return dist_verify_layout(pool, entry, type);
  DistShape shape;
  dist_shape_from_type(type, &shape);
  DistLayout layout = dist_layout_from_attr(entry);
  const char *problem = dist_shape_check(pool, &shape);
  return problem ? problem : dist_layout_check_shape(pool, &layout, &shape);
}

static const char *verify_layouts(const Site *site) {
  intptr_t count = mlirOperationGetNumResults(site->op);
  const char *form =
      dist_text(site->pool, "a list of %td #dist.layout, one for each result", count);
  if (!mlirAttributeIsAArray(site->value) || mlirArrayAttrGetNumElements(site->value) != count)
    return expected(site, form);
  const char *problem = NULL;
  for (intptr_t i = 0; !problem && i < count; i++) {
    MlirAttribute entry = mlirArrayAttrGetElement(site->value, i);
    MlirValue result = mlirOperationGetResult(site->op, i);
    if (dist_attr_is_layout(entry))
      problem = verify_result_layout(site->pool, entry, mlirValueGetType(result));
    else if (!mlirAttributeIsAUnit(entry))
      problem = expected(site, form);
  }
  return problem;
}

static const char *verify_tensors(const Site *site) {
  intptr_t count = mlirOperationGetNumOperands(site->op) + mlirOperationGetNumResults(site->op);
  if (mlirAttributeIsADenseI64Array(site->value) &&
      mlirDenseArrayGetNumElements(site->value) == count)
    return NULL;
  return expected(site, "an array<i64: ...> with a number for each operand and result");
}

static const char *verify_dynamic_cuts(const Site *site) {
  DistTransferKind kind = dist_op_transfer_kind(site->op);
  return kind == DIST_TRANSFER_LOCAL || kind == DIST_TRANSFER_EXCHANGE
             ? NULL // the rest is checked with the routes
             : DIST_ATTR_DYNAMIC_CUTS " belongs on a dist.exchange or a dist.local_copy";
}

static const char *verify_keeps(const Site *site) {
  size_t count = 0;
  bool is_list = mlirAttributeIsADenseI64Array(site->value);
  const int64_t *dims = is_list ? dist_ints_attr_values(site->value, &count) : NULL;
  for (size_t i = 0; i < count; i++)
    is_list &= dims[i] >= 0 && dims[i] < DIST_MAX_DIMS;
  return is_list ? NULL : expected(site, "an array<i64: ...> of dims");
}

static const char *verify_in_place(const Site *site) {
  return dist_op_transfer_kind(site->op) == DIST_TRANSFER_ALLGATHER ? verify_unit(site)
                                                                    : DIST_ATTR_IN_PLACE
             " belongs on a dist.allgather";
}

static const char *verify_bounds(const Site *site) {
  return dist_op_has_bounds(site->op)
             ? NULL
             : expected(
                   site,
                   "a list with an array<i64: ...> for each operand, beside " DIST_ATTR_IN_PLACE);
}

// Whatever reads the schedule checks its entries.
static const char *verify_pipeline(const Site *site) {
  return mlirAttributeIsADictionary(site->value) ? NULL : expected(site, "a dictionary");
}

// ---- On arguments and results ----

static MlirType port_type(const Site *site) {
  return dist_function_port_type(site->op, site->side, site->index);
}

static const char *verify_port_layout(const Site *site) {
  if (!dist_attr_is_layout(site->value))
    return expected(site, "a #dist.layout");
  return dist_verify_layout(site->pool, site->value, port_type(site));
}

static const char *verify_index(const Site *site) {
  const char *problem = verify_count(site);
  if (problem || site->index == 0)
    return problem;
  MlirAttribute before = dist_function_attr(site->op, site->side, site->index - 1, site->name);
  if (DIST_IS_NULL(before) || dist_attr_int_or(before, -1) >= dist_attr_int_or(site->value, 0))
    return expected(site, "on all of the list, in ascending order");
  return NULL;
}

static const char *verify_fsdp(const Site *site) {
  DistPool *pool = site->pool;
  if (verify_string(site))
    return expected(site, "a mesh axis's name, as a string");
  MlirAttribute attr = dist_function_attr(site->op, site->side, site->index, DIST_ATTR_LAYOUT);
  if (!dist_attr_is_layout(attr))
    return "dist.fsdp needs a dist.layout beside it, the layout that compute sees";
  DistLayout layout = dist_layout_from_attr(attr);
  MlirStringRef name = mlirStringAttrGetValue(site->value);
  int axis = dist_mesh_find_axis(&layout.mesh, dist_string_text(pool, name));
  if (axis < 0) {
    const char *names[DIST_MAX_AXES + 1] = {0};
    for (int i = 0; i < layout.mesh.axis_count; i++)
      names[i] = layout.mesh.names[i];
    return dist_text(pool, "dist.fsdp names '%s', which is no axis of the layout's mesh%s",
                     dist_string_text(pool, name), dist_suggestion(pool, name, names));
  }
  if (layout.placements[axis].kind == DIST_SHARD)
    return dist_text(pool,
                     "dist.fsdp cuts over axis '%s', where dist.layout already has %s; give the "
                     "layout that compute sees, with replicate there",
                     layout.mesh.names[axis], dist_placement_text(pool, layout.placements[axis]));
  MlirType type = port_type(site);
  int64_t dim = dist_attr_int_or(
      dist_function_attr(site->op, site->side, site->index, DIST_ATTR_FSDP_DIM), 0);
  if (mlirTypeIsARankedTensor(type) && dim >= 0 && dim < mlirShapedTypeGetRank(type) &&
      mlirShapedTypeIsDynamicDim(type, dim))
    return dist_text(pool,
                     "dist.fsdp cuts dim %" PRId64 ", but %s has no dim %" PRId64
                     " of a known size; choose another with " DIST_ATTR_FSDP_DIM,
                     dim, dist_type_text(pool, type), dim);
  return NULL;
}

static const char *verify_dim(const Site *site) {
  MlirType type = port_type(site);
  int64_t dims = mlirTypeIsARankedTensor(type) ? mlirShapedTypeGetRank(type) : 0;
  if (verify_count(site) || dist_attr_int_or(site->value, 0) >= dims)
    return expected(site, dist_text(site->pool, "a dim of %s", dist_type_text(site->pool, type)));
  return NULL;
}

static const char *verify_fsdp_dim(const Site *site) {
  if (DIST_IS_NULL(dist_function_attr(site->op, site->side, site->index, DIST_ATTR_FSDP)))
    return DIST_ATTR_FSDP_DIM " needs a " DIST_ATTR_FSDP
                              " beside it, the axis to cut that dim over";
  return verify_dim(site);
}

// Where the argument that was first at `number` is now, or -1. Indices ascend, so it is no later.
static int64_t find_argument(MlirOperation function, int64_t number) {
  int64_t count = (int64_t)dist_function_count(function, DIST_ARGUMENT);
  int64_t low = 0;
  int64_t high = count;
  while (low < high) {
    int64_t middle = (low + high) / 2;
    int64_t index = dist_attr_int_or(
        dist_function_attr(function, DIST_ARGUMENT, middle, DIST_ATTR_INDEX), middle);
    if (index == number)
      return middle;
    if (index < number)
      low = middle + 1;
    else
      high = middle;
  }
  return -1;
}

// The first result that updates anything checks them all, which keeps the work linear.
static const char *verify_updates_are_distinct(const Site *site) {
  for (size_t i = site->index; i-- > 0;)
    if (!DIST_IS_NULL(dist_function_attr(site->op, DIST_RESULT, i, site->name)))
      return NULL;
  bool *updated = DIST_NEW(site->pool, bool, dist_function_count(site->op, DIST_ARGUMENT));
  if (!updated)
    return "out of memory";
  for (size_t i = site->index; i < dist_function_count(site->op, DIST_RESULT); i++) {
    int64_t number = dist_attr_int_or(dist_function_attr(site->op, DIST_RESULT, i, site->name), -1);
    int64_t argument = find_argument(site->op, number);
    if (argument >= 0 && updated[argument])
      return dist_text(site->pool, "two results update argument %" PRId64 "; keep one", number);
    if (argument >= 0)
      updated[argument] = true;
  }
  return NULL;
}

static const char *verify_updates(const Site *site) {
  const char *problem = verify_count(site);
  if (problem)
    return problem;
  int64_t argument = find_argument(site->op, dist_attr_int_or(site->value, 0));
  if (argument < 0)
    return expected(site, "the number of one of the function's arguments");
  MlirType type = dist_function_port_type(site->op, DIST_ARGUMENT, argument);
  if (!mlirTypeEqual(type, port_type(site)))
    return dist_text(site->pool, "this %s cannot update argument %" PRId64 ", which is %s",
                     dist_type_text(site->pool, port_type(site)), dist_attr_int_or(site->value, 0),
                     dist_type_text(site->pool, type));
  return verify_updates_are_distinct(site);
}

// ---- The table ----

static const struct {
  const char *name;
  Place place;
  const char *(*verify)(const Site *site);
} attributes[] = {
    {DIST_ATTR_LAYOUT, ON_PORT, verify_port_layout},
    {DIST_ATTR_NAME, ON_PORT, verify_string},
    {DIST_ATTR_LAYER, ON_PORT, verify_count},
    {DIST_ATTR_FSDP, ON_PORT, verify_fsdp},
    {DIST_ATTR_FSDP_DIM, ON_PORT, verify_fsdp_dim},
    {DIST_ATTR_MICROBATCH, ON_PORT, verify_dim},
    {DIST_ATTR_UPDATES, ON_RESULT, verify_updates},
    {DIST_ATTR_LOSS, ON_RESULT, verify_unit},
    {DIST_ATTR_INDEX, ON_PORT, verify_index},
    {DIST_ATTR_LAYOUTS, ON_FOREIGN_OP, verify_layouts},
    {DIST_ATTR_VIEW, ON_FOREIGN_OP, verify_unit},
    {DIST_ATTR_ROUNDS_TERMS, ON_FOREIGN_OP, verify_unit},
    {DIST_ATTR_RANK, ON_MODULE, verify_rank},
    {DIST_ATTR_WORLD, ON_MODULE, verify_world},
    {DIST_ATTR_PIPELINE, ON_FUNCTION, verify_pipeline},
    {DIST_ATTR_INTERMEDIATE, ON_TRANSFER, verify_unit},
    {DIST_ATTR_IN_PLACE, ON_TRANSFER, verify_in_place},
    {DIST_ATTR_BOUNDS, ON_TRANSFER, verify_bounds},
    {DIST_ATTR_TENSORS, ON_TRANSFER, verify_tensors},
    {DIST_ATTR_DYNAMIC_CUTS, ON_TRANSFER, verify_dynamic_cuts},
    {DIST_ATTR_KEEPS, ON_FOREIGN_OP, verify_keeps},
    {DIST_ATTR_CUTS_DYNAMIC, ON_PORT, verify_unit},
};

enum { ATTRIBUTE_COUNT = sizeof attributes / sizeof *attributes };

static const char *place_text(Place place) {
  switch (place) {
  case ON_MODULE:
    return "the module";
  case ON_FUNCTION:
    return "a func.func";
  case ON_FOREIGN_OP:
    return "an op of another dialect, as a list with a layout for each result";
  case ON_TRANSFER:
    return "a communication op or a dist.local_copy";
  case ON_RESULT:
    return "a function's result";
  default:
    return "a function's argument or result";
  }
}

static const char *verify_attribute(Site *site, Place place, MlirNamedAttribute attr) {
  MlirStringRef name = mlirIdentifierStr(attr.name);
  const char *names[ATTRIBUTE_COUNT + 1] = {0};
  site->value = attr.attribute;
  for (size_t i = 0; i < ATTRIBUTE_COUNT; i++) {
    site->name = names[i] = attributes[i].name;
    if (!dist_string_is(name, site->name))
      continue;
    if (attributes[i].place & place)
      return attributes[i].verify(site);
    return dist_text(site->pool, "%s belongs on %s", site->name, place_text(attributes[i].place));
  }
  return dist_text(site->pool, "unknown attribute '%s'%s", dist_string_text(site->pool, name),
                   dist_suggestion(site->pool, name, names));
}

static Place op_place(MlirOperation op) {
  if (dist_op_is(op, "builtin.module"))
    return ON_MODULE;
  if (dist_op_is(op, "func.func"))
    return ON_FUNCTION;
  if (dist_op_kind(op) == DIST_OP_FOREIGN)
    return ON_FOREIGN_OP;
  return dist_op_is_transfer(op) ? ON_TRANSFER : (Place)0;
}

bool dist_hook_verify_op_attribute(MlirOperation op, MlirNamedAttribute attr) {
  DistPool pool = {0};
  Site site = {.pool = &pool, .op = op};
  return dist_verify_report(&pool, mlirOperationGetLocation(op),
                            verify_attribute(&site, op_place(op), attr));
}

bool dist_hook_verify_port_attribute(MlirOperation function, bool is_result, size_t index,
                                     MlirNamedAttribute attr) {
  MlirLocation location = mlirOperationGetLocation(function);
  if (!dist_op_is(function, "func.func"))
    return dist_error(location,
                      "dist attributes go on the arguments and results of a func.func, "
                      "not of %s",
                      dist_op_name(function));
  DistPool pool = {0};
  Site site = {&pool, function, is_result ? DIST_RESULT : DIST_ARGUMENT, index, NULL, {0}};
  const char *problem = verify_attribute(&site, is_result ? ON_RESULT : ON_ARGUMENT, attr);
  if (problem)
    problem = dist_text(&pool, "%s %zu: %s", is_result ? "result" : "argument", index, problem);
  MlirBlock body = dist_op_body(function);
  if (!is_result && !DIST_IS_NULL(body) && (intptr_t)index < mlirBlockGetNumArguments(body)) {
    MlirLocation own = mlirValueGetLocation(mlirBlockGetArgument(body, (intptr_t)index));
    location = DIST_IS_NULL(dist_glue_first_position(own)) ? location : own;
  }
  return dist_verify_report(&pool, location, problem);
}
