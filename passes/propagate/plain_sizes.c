// Shows which `?` dims an op leaves alone. Sizes that probe alike become one value, a broadcast
// from a size to the same is dropped, and a tensor.reshape with several `?` dims becomes a
// collapse_shape and an expand_shape, which name their runs. Each call checks what the probes only
// suggest.
#include "passes/propagate/build.h"
#include "passes/propagate/describe/description.h"
#include "passes/propagate/equal_sizes.h"
#include "passes/propagate/probes.h"
#include "passes/propagate/sizes.h"

static void check_equal(DistCursor at, MlirValue one, MlirValue other) {
  MlirType index = mlirIndexTypeGet(mlirValueGetContext(one));
  if (!dist_sizes_are_equal(one, other))
    dist_build_check_equal(at, dist_build_index_cast(at, one, index),
                           dist_build_index_cast(at, other, index),
                           "a `?` size here was compiled as equal to another, since they agreed "
                           "for all the sizes that were tried; give the dim a size");
}

static bool is_constant(const DistProbed *probed) {
  DistProbed first = dist_probed_constant((int64_t)probed->values[0]);
  return dist_probed_equal(probed, &first);
}

// ---- Reshapes ----

typedef struct Side {
  int dim_count;
  int64_t shape[DIST_MAX_DIMS];
  MlirValue sizes[DIST_MAX_DIMS];
  DistProbed probed[DIST_MAX_DIMS];
  int ends[DIST_MAX_DIMS]; // of each run
} Side;

// The number of its `?` dims, or -1 if the probes say nothing of one.
static int read_side(DistProber *prober, const DistMap *sizes, MlirValue tensor, Side *out_side) {
  if (!dist_value_is_tensor(tensor) ||
      mlirShapedTypeGetRank(mlirValueGetType(tensor)) > DIST_MAX_DIMS)
    return -1;
  int dynamic = 0;
  out_side->dim_count = dist_shape_of(tensor, out_side->shape);
  for (int dim = 0; dim < out_side->dim_count; dim++) {
    out_side->probed[dim] = dist_probed_constant(out_side->shape[dim]);
    if (out_side->shape[dim] != DIST_DYNAMIC)
      continue;
    dynamic++;
    out_side->sizes[dim] = dist_found_size(sizes, tensor, dim);
    if (!dist_probe(prober, out_side->sizes[dim], &out_side->probed[dim]))
      return -1;
  }
  return dynamic;
}

// The number of runs, which are as short as they can be, or 0.
static int find_runs(Side *sides) {
  int next[2] = {0}, count = 0;
  for (; next[0] < sides[0].dim_count && next[1] < sides[1].dim_count; count++) {
    DistProbed products[] = {sides[0].probed[next[0]++], sides[1].probed[next[1]++]};
    while (!dist_probed_equal(&products[0], &products[1])) {
      int side = products[1].values[0] < products[0].values[0];
      if (next[side] == sides[side].dim_count ||
          !dist_probed_multiply(&products[side], &sides[side].probed[next[side]++]))
        return 0;
    }
    sides[0].ends[count] = next[0];
    sides[1].ends[count] = next[1];
  }
  const DistProbed one = dist_probed_constant(1);
  for (int side = 0; side < 2 && count > 0; side++) {
    for (; next[side] < sides[side].dim_count; next[side]++)
      if (!dist_probed_equal(&sides[side].probed[next[side]], &one))
        return 0;
    sides[side].ends[count - 1] = next[side];
  }
  return count;
}

// The side's type with each run as one dim, and the attribute that says so.
static MlirType merged_type(MlirValue like, const Side *side, int runs, MlirAttribute *out_groups) {
  MlirContext context = mlirValueGetContext(like);
  MlirAttribute groups[DIST_MAX_DIMS], members[DIST_MAX_DIMS];
  int64_t shape[DIST_MAX_DIMS];
  for (int run = 0, begin = 0; run < runs; begin = side->ends[run++]) {
    shape[run] = dist_sizes_volume(side->shape + begin, side->ends[run] - begin);
    for (int dim = begin; dim < side->ends[run]; dim++) {
      members[dim - begin] = dist_int_attr(context, dim);
      shape[run] = side->shape[dim] == DIST_DYNAMIC ? DIST_DYNAMIC : shape[run];
    }
    groups[run] = mlirArrayAttrGet(context, side->ends[run] - begin, members);
  }
  *out_groups = mlirArrayAttrGet(context, runs, groups);
  return dist_tensor_like(like, runs, shape);
}

static MlirValue cast_to(DistCursor at, MlirValue tensor, MlirType type) {
  return mlirTypeEqual(mlirValueGetType(tensor), type)
             ? tensor
             : dist_build_value(at, "tensor.cast", type, &tensor, 1);
}

static MlirValue collapse(DistCursor at, MlirValue tensor, const Side *side, int runs) {
  MlirAttribute groups;
  MlirType type = merged_type(tensor, side, runs, &groups);
  DistOpSpec spec = {
      "tensor.collapse_shape", &tensor, 1, &type, 1, .attrs = {{"reassociation", groups}}};
  return runs == side->dim_count ? tensor : mlirOperationGetResult(dist_build(at, &spec), 0);
}

static MlirValue expand(DistCursor at, MlirValue tensor, const Side *side, int runs) {
  MlirAttribute groups;
  MlirValue operands[1 + DIST_MAX_DIMS] = {
      cast_to(at, tensor, merged_type(tensor, side, runs, &groups))};
  size_t count = 1;
  for (int dim = 0; dim < side->dim_count; dim++)
    if (side->shape[dim] == DIST_DYNAMIC)
      operands[count++] = side->sizes[dim];
  MlirType type = dist_tensor_like(tensor, side->dim_count, side->shape);
  MlirAttribute shape = dist_ints_attr(mlirValueGetContext(tensor), side->shape, side->dim_count);
  DistOpSpec spec = {"tensor.expand_shape",
                     operands,
                     count,
                     &type,
                     1,
                     .attrs = {{"reassociation", groups}, {"static_output_shape", shape}}};
  return runs == side->dim_count ? operands[0] : mlirOperationGetResult(dist_build(at, &spec), 0);
}

// What can take the reshape's place, or null.
static MlirValue name_runs(DistProber *prober, const DistMap *sizes, MlirOperation op) {
  MlirValue source = mlirOperationGetOperand(op, 0), result = mlirOperationGetResult(op, 0);
  Side sides[2], *to = &sides[1];
  int dynamic[] = {read_side(prober, sizes, source, &sides[0]),
                   read_side(prober, sizes, result, to)};
  bool is_open = dynamic[0] >= 0 && dynamic[1] >= 0 && (dynamic[0] > 1 || dynamic[1] > 1);
  int runs = is_open ? find_runs(sides) : 0;
  if (runs == 0)
    return (MlirValue){0};
  DistCursor at = dist_cursor_before(op);
  for (int dim = 0; dim < to->dim_count; dim++)
    if (to->shape[dim] == DIST_DYNAMIC && is_constant(&to->probed[dim]) &&
        to->probed[dim].values[0] > 0) {
      to->shape[dim] = (int64_t)to->probed[dim].values[0];
      check_equal(at, to->sizes[dim], dist_build_index(at, to->shape[dim]));
    }
  MlirValue merged = collapse(at, source, &sides[0], runs);
  // An expand_shape checks its own runs.
  for (int dim = 0; runs == to->dim_count && dim < runs; dim++)
    if (to->shape[dim] == DIST_DYNAMIC)
      check_equal(at, to->sizes[dim], dist_build_dim(at, merged, dim));
  return cast_to(at, expand(at, merged, to, runs), mlirValueGetType(result));
}

// ---- Broadcasts ----

// Of `size == 1 ? 0 : index`, which is how exporters broadcast a `?` dim, the size; or null.
static MlirValue broadcast_size(MlirOperation select) {
  if (!dist_op_is(select, "arith.select"))
    return (MlirValue){0};
  MlirOperation test = dist_value_owner(mlirOperationGetOperand(select, 0));
  bool fits = dist_op_is(test, "arith.cmpi") &&
              dist_attr_int_or(dist_op_attr(test, "predicate"), -1) == 0 &&
              dist_value_int_or(mlirOperationGetOperand(test, 1), 0) == 1 &&
              dist_value_int_or(mlirOperationGetOperand(select, 1), 1) == 0 &&
              dist_op_is(dist_value_owner(mlirOperationGetOperand(select, 2)), "linalg.index");
  return fits ? mlirOperationGetOperand(test, 0) : (MlirValue){0};
}

static MlirValue loop_size(const DistMap *sizes, const DistDescription *description, int loop) {
  for (int i = 0; i < description->input_count; i++) {
    const DistPort *port = &description->ports.items[i];
    if (dist_port_dim(port, loop) >= 0)
      return dist_found_size(sizes, port->value, dist_port_dim(port, loop));
  }
  return (MlirValue){0};
}

// If the size is the loop's own, that is just the index.
static bool drop_broadcasts(DistProber *prober, const DistMap *sizes, MlirOperation generic) {
  DIST_FOR_EACH_OP(op, dist_op_body(generic)) {
    MlirValue size = broadcast_size(op);
    if (DIST_IS_NULL(size) || mlirBlockEqual(dist_value_block(size), dist_op_body(generic)))
      continue;
    const DistDescription *description = dist_describe(prober->pool, generic);
    if (!description)
      return false;
    MlirValue index = mlirOperationGetOperand(op, 2);
    MlirValue own = loop_size(
        sizes, description, (int)dist_attr_int_or(dist_op_attr(dist_value_owner(index), "dim"), 0));
    DistProbed probed[2];
    if (dist_probe(prober, size, &probed[0]) && dist_probe(prober, own, &probed[1]) &&
        dist_probed_equal(&probed[0], &probed[1])) {
      check_equal(dist_cursor_before(generic), size, own);
      dist_op_replace(op, &index);
    }
  }
  dist_erase_dead_ops(dist_op_body(generic));
  return true;
}

// The new ops' results have no sizes, so they are put to use only at the end.
static bool rewrite_ops(DistPool *pool, MlirOperation function) {
  DistMap sizes = {0};
  DistProber prober = {.pool = pool};
  DIST_VECTOR(MlirValue) pairs = {0};
  if (!dist_find_sizes(pool, function, &sizes))
    return false;
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (dist_op_is(op, "linalg.generic") && !drop_broadcasts(&prober, &sizes, op))
      return false;
    MlirValue value =
        dist_op_is(op, "tensor.reshape") ? name_runs(&prober, &sizes, op) : (MlirValue){0};
    if (!DIST_IS_NULL(value) &&
        !(DIST_PUSH(pool, &pairs, mlirOperationGetResult(op, 0)) && DIST_PUSH(pool, &pairs, value)))
      return false;
  }
  // Backwards, since a reshape that changes nothing gives way to its operand, which may be another.
  for (size_t i = pairs.count; i > 0; i -= 2)
    mlirValueReplaceAllUsesOfWith(pairs.items[i - 2], pairs.items[i - 1]);
  return !pool->exhausted;
}

// Exporters cast a reshape's result back to the sizes that they know.
static void drop_casts_back(MlirOperation function) {
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    MlirOperation first = dist_op_is(op, "tensor.cast")
                              ? dist_value_owner(mlirOperationGetOperand(op, 0))
                              : (MlirOperation){0};
    if (!dist_op_is(first, "tensor.cast"))
      continue;
    MlirValue source = mlirOperationGetOperand(first, 0);
    if (mlirTypeEqual(mlirValueGetType(source), mlirValueGetType(mlirOperationGetResult(op, 0))))
      dist_op_replace(op, &source);
  }
}

// ---- Sizes ----

typedef struct Unifier {
  DistProber prober;
  DistMap firsts;  // the first size with each result of the probes
  DistMap checked; // the sizes that another has replaced
} Unifier;

static bool unify_operand(Unifier *unifier, MlirOperation op, intptr_t index) {
  DistPool *pool = unifier->prober.pool;
  MlirValue size = mlirOperationGetOperand(op, index);
  DistProbed probed;
  if (!dist_probe(&unifier->prober, size, &probed) || is_constant(&probed))
    return !pool->exhausted;
  MlirValue first = {dist_map_get(&unifier->firsts, &probed, sizeof probed)};
  if (DIST_IS_NULL(first))
    return dist_map_put(pool, &unifier->firsts, &probed, sizeof probed, (void *)size.ptr);
  if (mlirValueEqual(dist_size_uncast(first), dist_size_uncast(size)))
    return true;
  DistCursor at = dist_cursor_before(op);
  if (!dist_map_get(&unifier->checked, &size, sizeof size))
    check_equal(at, first, size);
  mlirOperationSetOperand(op, index, dist_build_index_cast(at, first, mlirValueGetType(size)));
  return dist_map_put(pool, &unifier->checked, &size, sizeof size, unifier);
}

static bool is_size_type(MlirType type) {
  return mlirTypeIsAIndex(type) ||
         (mlirTypeIsAInteger(type) && mlirIntegerTypeGetWidth(type) == 64);
}

static bool unify_sizes(DistPool *pool, MlirOperation function) {
  Unifier unifier = {.prober.pool = pool};
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    MlirValue dim = dist_op_is(op, "tensor.dim") ? mlirOperationGetResult(op, 0) : (MlirValue){0};
    DistProbed probed;
    if (dist_probe(&unifier.prober, dim, &probed) &&
        !dist_map_put(pool, &unifier.firsts, &probed, sizeof probed, (void *)dim.ptr))
      return false;
    for (intptr_t i = 0; dist_op_in_dialect(op, "tensor") && i < mlirOperationGetNumOperands(op);
         i++)
      if (is_size_type(mlirValueGetType(mlirOperationGetOperand(op, i))) &&
          !unify_operand(&unifier, op, i))
        return false;
  }
  return !pool->exhausted;
}

bool dist_make_sizes_plain(DistPool *pool, MlirOperation function) {
  if (!rewrite_ops(pool, function))
    return false;
  drop_casts_back(function);
  return dist_resolve_dims(pool, function) && unify_sizes(pool, function);
}
