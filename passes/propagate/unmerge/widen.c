// Rewrites one op to work on wide forms: each parted loop becomes several. An input with no wide
// form must be cheap to make again in one, like a fill or a broadcast bias, or be a merge of finer
// dims. Any other is not reshaped to fit, since that could stop a weight's shard instead.
#include "passes/propagate/build.h"
#include "passes/propagate/describe/reshape.h"
#include "passes/propagate/equal_sizes.h"
#include "passes/propagate/unmerge/wide.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/Dialect/Linalg.h>

// How far up from an op its inputs are made again.
enum { MAX_DEPTH = 4 };

typedef struct Widening {
  DistUnmerger *unmerger;
  const DistDescription *description;
  DistPartings loops; // by factor
  DistCursor at;
  int depth;
  const DistPort *refusal; // the input that could not follow the loops
} Widening;

static MlirOperation build_wide_op(Widening *widening);

static bool is_elementwise(MlirOperation op) {
  return (dist_op_in_dialect(op, "arith") && !dist_op_is(op, "arith.constant")) ||
         dist_op_in_dialect(op, "math");
}

static bool runs_along_dim(MlirOperation op) {
  return dist_op_is(op, "dist.sort") || dist_op_is(op, "dist.scan");
}

static bool can_widen(const DistDescription *description) {
  MlirOperation op = description->op;
  return description->has_rule && description->factors.count <= DIST_MAX_DIMS &&
         (is_elementwise(op) || dist_op_moves_blocks(op) || runs_along_dim(op) ||
          !DIST_IS_NULL(mlirLinalgGetIndexingMapsAttribute(op)));
}

// Parts the loops that the port's parted dims follow. False if one of them follows none.
static bool part_loops(Widening *widening, const DistPort *port, const DistPartings *partings) {
  bool all = true;
  for (int dim = 0; dim < port->dim_count; dim++) {
    if (!partings->of[dim])
      continue;
    int loop = port->factors[dim];
    DistFactorRole role =
        loop < 0 ? DIST_FACTOR_WHOLE : widening->description->factors.items[loop].role;
    if (role == DIST_FACTOR_WHOLE || role == DIST_FACTOR_LOOKUP ||
        widening->description->factors.items[loop].is_clipped)
      all = false;
    else if (!widening->loops.of[loop])
      widening->loops.of[loop] = partings->of[dim];
  }
  return all;
}

static DistPartings port_partings(const Widening *widening, const DistPort *port) {
  DistPartings partings = {0};
  for (int dim = 0; dim < port->dim_count; dim++)
    if (port->factors[dim] != DIST_NO_FACTOR)
      partings.of[dim] = widening->loops.of[port->factors[dim]];
  return partings;
}

// Two `?` parts may share a merged size in different ways.
static bool partings_equal(const DistPartings *a, const DistPartings *b) {
  for (int dim = 0; dim < DIST_MAX_DIMS; dim++)
    if (a->of[dim] != b->of[dim] && (!a->of[dim] || !b->of[dim] || a->of[dim]->dynamic_count > 1 ||
                                     !dist_merge_equal(&a->of[dim]->merge, &b->of[dim]->merge)))
      return false;
  return true;
}

// A collapse_shape of the wide form must have the port's type: `?` just where a part is.
static bool keeps_type(const DistPort *port, const DistPartings *partings) {
  for (int dim = 0; dim < port->dim_count; dim++)
    if (partings->of[dim] &&
        (port->shape[dim] == DIST_DYNAMIC) == (partings->of[dim]->dynamic_count == 0))
      return false;
  return dist_parted_dim_count(partings, port->dim_count) <= DIST_MAX_DIMS;
}

// ---- Inputs ----

static MlirValue build_splat(DistCursor at, MlirType type, MlirValue element,
                             const DistWideShape *shape) {
  MlirValue operands[1 + DIST_MAX_DIMS] = {element};
  size_t count = 1;
  for (int dim = 0; dim < shape->dim_count; dim++)
    if (shape->dims[dim] == DIST_DYNAMIC)
      operands[count++] = shape->sizes[dim];
  return dist_build_value(at, "tensor.splat", type, operands, count);
}

// A wide tensor.empty, tensor.splat or splat constant; null for another op.
static MlirValue remake_uniform(DistCursor at, const DistPort *port, const DistPartings *partings) {
  MlirOperation op = dist_value_owner(port->value);
  MlirValue sizes[DIST_MAX_DIMS] = {0};
  bool is_empty = dist_op_is(op, "tensor.empty"), is_splat = dist_op_is(op, "tensor.splat");
  for (int dim = 0, position = is_splat; (is_empty || is_splat) && dim < port->dim_count; dim++)
    if (port->shape[dim] == DIST_DYNAMIC)
      sizes[dim] = mlirOperationGetOperand(op, position++);
  DistWideShape shape;
  dist_wide_shape(port->value, partings, sizes, &shape);
  MlirType type = dist_tensor_like(port->value, shape.dim_count, shape.dims);
  if (is_empty)
    return dist_build_empty(at, type, shape.sizes);
  if (is_splat)
    return build_splat(at, type, mlirOperationGetOperand(op, 0), &shape);
  MlirAttribute value =
      dist_op_is(op, "arith.constant") ? dist_op_attr(op, "value") : (MlirAttribute){0};
  if (DIST_IS_NULL(value) || !mlirAttributeIsADenseElements(value))
    return (MlirValue){0};
  return dist_build_constant(at, mlirDenseElementsAttrReshapeGet(value, type));
}

// Whether each part is a run of the dims in the range.
static bool is_coarser(const DistMerge *parts, const DistPort *port, DistDimRange range) {
  int dim = range.begin;
  for (int i = 0; i < parts->count; i++) {
    int64_t rest = parts->sizes[i];
    if (rest == DIST_DYNAMIC && dim < range.end && port->shape[dim++] == DIST_DYNAMIC)
      continue;
    while (rest > 1 && dim < range.end && port->shape[dim] > 0 && rest % port->shape[dim] == 0)
      rest /= port->shape[dim++];
    if (rest != 1)
      return false;
  }
  return true;
}

// Grouped-query attention merges its values' [batch, groups, copies], which a rank may hold whole
// while it has a shard of the scores' [batch, heads]. Null unless the collapse is such a merge.
static MlirValue collapse_less(const Widening *user, const DistDescription *collapse,
                               const DistPartings *partings) {
  const DistPort *source = &collapse->ports.items[0], *result = &collapse->ports.items[1];
  DistDimRun runs[DIST_MAX_DIMS];
  for (int dim = 0, count = dist_reshape_runs(collapse, runs); dim < count; dim++)
    if (partings->of[dim] && !is_coarser(&partings->of[dim]->merge, source, runs[dim].source))
      return (MlirValue){0};
  return dist_wide_again(user->unmerger, user->at, result->value, source->value, partings);
}

static MlirValue remake(const Widening *user, const DistPort *port, const DistPartings *partings) {
  MlirOperation op = dist_value_owner(port->value);
  if (DIST_IS_NULL(op) || user->depth == MAX_DEPTH || mlirOperationGetNumResults(op) != 1)
    return (MlirValue){0};
  const DistDescription *description = dist_describe(user->unmerger->pool, op);
  if (description && dist_op_is(op, "tensor.collapse_shape"))
    return collapse_less(user, description, partings);
  if (!description || !can_widen(description))
    return remake_uniform(user->at, port, partings);
  for (int i = 0; i < description->input_count; i++)
    if (description->ports.items[i].role == DIST_PORT_START)
      return (MlirValue){0};
  Widening widening = {user->unmerger, description, .at = user->at, .depth = user->depth + 1};
  if (!part_loops(&widening, &description->ports.items[description->input_count], partings))
    return (MlirValue){0};
  MlirOperation wide = build_wide_op(&widening);
  return DIST_IS_NULL(wide) ? (MlirValue){0} : mlirOperationGetResult(wide, 0);
}

// Null if the input cannot follow the loops.
static MlirValue wide_input(const Widening *widening, const DistPort *port) {
  DistPartings partings = port_partings(widening, port);
  if (dist_parted_dim_count(&partings, port->dim_count) == port->dim_count)
    return port->value;
  if (!keeps_type(port, &partings))
    return (MlirValue){0};
  const DistWide *wide = dist_wide_of(widening->unmerger, port->value);
  if (wide && partings_equal(&wide->partings, &partings))
    return wide->value;
  // Grouped-query attention merges [batch, heads] on one side and [batch, groups, copies] on the
  // other.
  if (wide)
    return dist_wide_again(widening->unmerger, widening->at, port->value, wide->value, &partings);
  return remake(widening, port, &partings);
}

// ---- Structured ops ----

// Renumbers the loops in an index that follows none that is parted.
static MlirAffineExpr renumber(const Widening *widening, MlirAffineExpr index, int loops) {
  MlirContext context = mlirAffineExprGetContext(index);
  MlirAffineExpr firsts[DIST_MAX_DIMS];
  for (int loop = 0; loop < loops; loop++)
    firsts[loop] = mlirAffineDimExprGet(context, dist_parted_dim_count(&widening->loops, loop));
  int wide_loops = dist_parted_dim_count(&widening->loops, loops);
  return mlirAffineExprCompose(index, mlirAffineMapGet(context, wide_loops, 0, loops, firsts));
}

static MlirAttribute wide_map(const Widening *widening, MlirAffineMap map) {
  MlirContext context = mlirAffineMapGetContext(map);
  int loops = (int)mlirAffineMapGetNumDims(map), count = 0;
  MlirAffineExpr indices[DIST_MAX_DIMS];
  for (intptr_t dim = 0; dim < mlirAffineMapGetNumResults(map); dim++) {
    MlirAffineExpr index = mlirAffineMapGetResult(map, dim);
    if (!mlirAffineExprIsADim(index)) {
      indices[count++] = renumber(widening, index, loops);
      continue;
    }
    int loop = (int)mlirAffineDimExprGetPosition(index);
    for (int i = 0; i < dist_parted_count(widening->loops.of[loop]); i++)
      indices[count++] =
          mlirAffineDimExprGet(context, dist_parted_dim_count(&widening->loops, loop) + i);
  }
  int wide_loops = dist_parted_dim_count(&widening->loops, loops);
  return mlirAffineMapAttrGet(mlirAffineMapGet(context, wide_loops, 0, count, indices));
}

static MlirAttribute wide_iterators(const Widening *widening, MlirAffineMap result_map) {
  MlirContext context = mlirAffineMapGetContext(result_map);
  MlirAttribute iterators[DIST_MAX_DIMS];
  int count = 0;
  for (intptr_t loop = 0; loop < mlirAffineMapGetNumDims(result_map); loop++) {
    const char *text = "#linalg.iterator_type<reduction>";
    for (intptr_t dim = 0; dim < mlirAffineMapGetNumResults(result_map); dim++)
      if (mlirAffineExprIsFunctionOfDim(mlirAffineMapGetResult(result_map, dim), loop))
        text = "#linalg.iterator_type<parallel>";
    for (int i = 0; i < dist_parted_count(widening->loops.of[loop]); i++)
      iterators[count++] = mlirAttributeParseGet(context, dist_string_ref(text));
  }
  return mlirArrayAttrGet(context, count, iterators);
}

// The position in a merged loop, from those in its parts.
static bool rebuild_index(MlirOperation op, void *state) {
  const Widening *widening = state;
  if (!dist_op_is(op, "linalg.index"))
    return true;
  DistCursor at = dist_cursor_before(op);
  int loop = (int)dist_attr_int_or(dist_op_attr(op, "dim"), 0);
  int first = dist_parted_dim_count(&widening->loops, loop);
  const DistParting *parting = widening->loops.of[loop];
  MlirValue index = dist_build_loop_index(at, first);
  for (int i = 1; i < dist_parted_count(parting); i++) {
    int64_t size = parting->merge.sizes[i];
    MlirValue stride = size == DIST_DYNAMIC ? parting->sizes[i] : dist_build_index(at, size);
    index = dist_build_binary(at, "arith.addi", dist_build_binary(at, "arith.muli", index, stride),
                              dist_build_loop_index(at, first + i));
  }
  dist_op_replace(op, &index);
  return true;
}

// A table whose `?` rows are merged as its loop is must be as long, or a sample would read
// another's rows.
static void follow_own_rows(const Widening *widening, const DistDescription *clone,
                            DistPort *port) {
  const DistWide *wide = dist_wide_of(widening->unmerger, port->value);
  for (int dim = 0; wide && dim < port->dim_count; dim++) {
    int loop = dist_port_own_loop(clone, port, dim);
    const DistParting *rows = wide->partings.of[dim];
    const DistParting *reader = loop == DIST_NO_FACTOR ? NULL : widening->loops.of[loop];
    if (!rows || !reader || !dist_merge_equal(&rows->merge, &reader->merge))
      continue;
    port->factors[dim] = loop;
    for (int i = 0; i < rows->merge.count; i++)
      if (rows->merge.sizes[i] == DIST_DYNAMIC)
        dist_build_lookup_check(widening->at, rows->sizes[i], reader->sizes[i]);
  }
}

// Points a tensor.extract in the body at the wide form of its tensor, if there is one.
static void widen_gather(const Widening *widening, const DistPort *port) {
  MlirValue operands[1 + DIST_MAX_DIMS] = {wide_input(widening, port)};
  if (DIST_IS_NULL(operands[0]) || mlirValueEqual(operands[0], port->value))
    return;
  DistPartings partings = port_partings(widening, port);
  DistCursor at = dist_cursor_before(port->owner);
  int count = 1;
  for (int dim = 0; dim < port->dim_count; dim++) {
    if (!partings.of[dim])
      operands[count++] = mlirOperationGetOperand(port->owner, 1 + dim);
    for (int i = 0; partings.of[dim] && i < partings.of[dim]->merge.count; i++)
      operands[count++] = dist_build_loop_index(
          at, dist_parted_dim_count(&widening->loops, port->factors[dim]) + i);
  }
  mlirOperationSetOperands(port->owner, count, operands);
}

// Takes the body of `clone`, whose operands are already wide in `operands`.
static MlirOperation build_wide_structured(const Widening *widening, const DistDescription *clone,
                                           const MlirValue *operands) {
  DistPool *pool = widening->unmerger->pool;
  MlirAttribute maps = mlirLinalgGetIndexingMapsAttribute(widening->description->op);
  intptr_t count = mlirArrayAttrGetNumElements(maps);
  MlirAttribute *wide_maps = DIST_NEW(pool, MlirAttribute, count);
  if (!wide_maps)
    return (MlirOperation){0};
  for (int i = 0; i < clone->input_count; i++)
    follow_own_rows(widening, clone, &clone->ports.items[i]);
  dist_walk(clone->op, rebuild_index, (void *)widening);
  for (int i = 0; i < clone->input_count; i++)
    if (dist_op_is(clone->ports.items[i].owner, "tensor.extract"))
      widen_gather(widening, &clone->ports.items[i]);
  dist_erase_dead_ops(dist_op_body(clone->op));
  DistStructuredSpec spec = {operands, count, mlirOperationGetNumResults(clone->op),
                             .body_of = clone->op};
  if (!dist_op_is(clone->op, "linalg.fill")) {
    for (intptr_t i = 0; i < count; i++)
      wide_maps[i] = wide_map(widening, dist_map_at(maps, i));
    spec.maps = mlirArrayAttrGet(mlirAttributeGetContext(maps), count, wide_maps);
    spec.iterators = wide_iterators(widening, dist_map_at(maps, count - 1));
  }
  return dist_build_structured(pool, widening->at, &spec);
}

// ---- Any op ----

static void retype_elementwise(MlirOperation op, const MlirValue *operands) {
  intptr_t count = mlirOperationGetNumOperands(op);
  mlirOperationSetOperands(op, count, operands);
  int64_t shape[DIST_MAX_DIMS];
  int dim_count = dist_shape_of(operands[count - 1], shape);
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++) {
    MlirValue result = mlirOperationGetResult(op, i);
    mlirValueSetType(result, dist_tensor_like(result, dim_count, shape));
  }
}

static MlirOperation build_wide_block_move(const Widening *widening, const MlirValue *operands) {
  const DistDescription *description = widening->description;
  const DistPort *ports = description->ports.items, *result = &ports[description->input_count];
  DistPartings whole =
      port_partings(widening, &ports[dist_op_is(description->op, "tensor.insert_slice")]);
  DistPartings parts = port_partings(widening, result);
  if (!keeps_type(result, &parts))
    return (MlirOperation){0};
  MlirOperation clone = dist_build_clone(widening->at, description->op);
  mlirOperationSetOperands(clone, mlirOperationGetNumOperands(clone), operands);
  dist_widen_block_move(clone, &whole, &parts);
  return clone;
}

static MlirOperation build_wide_along(const Widening *widening, MlirValue input) {
  const DistDescription *description = widening->description;
  DistPartings partings = port_partings(widening, &description->ports.items[0]);
  MlirOperation clone = dist_build_clone(widening->at, description->op);
  int dim = dist_parted_dim_count(&partings, (int)dist_attr_int_or(dist_op_attr(clone, "dim"), 0));
  mlirOperationSetOperand(clone, 0, input);
  dist_op_set_attr(clone, "dim", dist_int_attr(mlirOperationGetContext(clone), dim));
  for (intptr_t i = 0; i < mlirOperationGetNumResults(clone); i++) {
    MlirValue result = mlirOperationGetResult(clone, i), sizes[DIST_MAX_DIMS] = {0};
    DistWideShape shape;
    dist_wide_shape(result, &partings, sizes, &shape);
    mlirValueSetType(result, dist_tensor_like(result, shape.dim_count, shape.dims));
  }
  return clone;
}

// Null if the op cannot follow its loops' partings, or memory runs out.
static MlirOperation build_wide_op(Widening *widening) {
  const DistDescription *description = widening->description;
  DistPool *pool = widening->unmerger->pool;
  MlirValue *operands = dist_op_operands(pool, description->op);
  if (!operands ||
      dist_parted_dim_count(&widening->loops, (int)description->factors.count) > DIST_MAX_DIMS)
    return (MlirOperation){0};
  for (int i = 0; i < description->input_count; i++) {
    const DistPort *port = &description->ports.items[i];
    if (!mlirOperationEqual(port->owner, description->op))
      continue;
    operands[port->position] = wide_input(widening, port);
    if (DIST_IS_NULL(operands[port->position])) {
      widening->refusal = port;
      return (MlirOperation){0};
    }
  }
  if (dist_op_moves_blocks(description->op))
    return build_wide_block_move(widening, operands);
  if (runs_along_dim(description->op))
    return build_wide_along(widening, operands[0]);
  MlirOperation clone = dist_build_clone(widening->at, description->op);
  if (is_elementwise(clone)) {
    retype_elementwise(clone, operands);
    return clone;
  }
  const DistDescription *described = dist_describe(pool, clone);
  MlirOperation wide =
      described ? build_wide_structured(widening, described, operands) : (MlirOperation){0};
  mlirOperationDestroy(clone);
  return wide;
}

// Leaves merged the loops of each input that cannot follow, such as a weight's. Null if no parted
// loop is left, or memory runs out.
static MlirOperation build_widest_op(Widening *widening) {
  while (dist_parted_dim_count(&widening->loops, DIST_MAX_DIMS) > DIST_MAX_DIMS) {
    widening->refusal = NULL;
    MlirOperation op = build_wide_op(widening);
    if (!widening->refusal)
      return op;
    for (int dim = 0; dim < widening->refusal->dim_count; dim++)
      if (widening->refusal->factors[dim] != DIST_NO_FACTOR)
        widening->loops.of[widening->refusal->factors[dim]] = NULL;
  }
  return (MlirOperation){0};
}

// A broadcast of a `?` dim is exported as a look-up, whose loop is as long as the table.
static void part_own_loops(Widening *widening, const DistPort *table,
                           const DistPartings *partings) {
  const DistDescription *description = widening->description;
  const DistPort *result = &description->ports.items[description->ports.count - 1];
  for (int dim = 0; dim < table->dim_count; dim++) {
    int loop = dist_port_own_loop(description, table, dim);
    if (partings->of[dim] && loop != DIST_NO_FACTOR && !widening->loops.of[loop] &&
        description->factors.items[loop].role == DIST_FACTOR_PARALLEL &&
        dist_port_dim(result, loop) >= 0 &&
        dist_dims_are_equal(table->value, dim, result->value, dist_port_dim(result, loop)))
      widening->loops.of[loop] = partings->of[dim];
  }
}

bool dist_widen_op(DistUnmerger *unmerger, const DistDescription *description) {
  if (!can_widen(description))
    return true;
  Widening widening = {unmerger, description, .at = dist_cursor_before(description->op)};
  for (int i = 0; i < description->input_count; i++) {
    const DistWide *wide = dist_wide_of(unmerger, description->ports.items[i].value);
    if (!wide)
      continue;
    part_loops(&widening, &description->ports.items[i], &wide->partings);
    part_own_loops(&widening, &description->ports.items[i], &wide->partings);
  }
  MlirOperation op = build_widest_op(&widening);
  if (DIST_IS_NULL(op))
    return !unmerger->pool->exhausted;
  for (size_t i = description->input_count; i < description->ports.count; i++) {
    const DistPort *port = &description->ports.items[i];
    DistWide wide = {mlirOperationGetResult(op, port->position), port_partings(&widening, port)};
    if (dist_parted_dim_count(&wide.partings, port->dim_count) == port->dim_count)
      mlirValueReplaceAllUsesOfWith(port->value, wide.value);
    else if (!dist_replace_by_wide(unmerger, widening.at, port->value, wide))
      return false;
  }
  mlirOperationDestroy(description->op);
  return true;
}
