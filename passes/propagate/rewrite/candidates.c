// The dim becomes [pieces, length], after padding that never wins. A first op picks along the
// length, so each rank runs it on its own piece, and a second picks among the pieces' candidates.
// Both go in order, so ties and NaNs come out as they would have.
#include "core/box.h"
#include "passes/propagate/rewrite/loops.h"
#include "passes/propagate/rewrite/rewrite.h"
#include "planner/reshard/estimate.h"

#include <math.h>

typedef struct Pieces {
  int dim;
  int64_t count, length;
  DistLayout layout;
} Pieces;

// The tensor's layout once the dim is [pieces, length], with one piece for each of its shards.
static int64_t lay_out_pieces(const DistGraphTensor *tensor, int dim, DistLayout *out_layout) {
  const DistLayout *layout = tensor->pin ? tensor->pin : tensor->layout;
  int64_t count = 1;
  *out_layout = layout ? dist_layout_reduced(layout) : (DistLayout){0};
  for (int axis = 0; axis < out_layout->mesh.axis_count; axis++) {
    DistPlacement *placement = &out_layout->placements[axis];
    if (placement->kind != DIST_SHARD)
      continue;
    if (placement->dim == dim) {
      count *= out_layout->mesh.sizes[axis];
      placement->options = NULL;
    }
    placement->dim += placement->dim > dim;
  }
  return count;
}

// False unless `kept` candidates from each piece, with their indices, are fewer bytes than the dim.
static bool find_pieces(const DistGraphTensor *input, int dim, int64_t kept, Pieces *out_pieces) {
  DistShape shape;
  DistLayout layout;
  int64_t ways = lay_out_pieces(input, dim, &layout);
  if (ways == 1 || !dist_shape_from_type(mlirValueGetType(input->value), &shape) ||
      shape.dims[dim] == DIST_DYNAMIC || shape.dim_count == DIST_MAX_DIMS || kept < 1)
    return false;
  *out_pieces = (Pieces){dim, ways, dist_chunk_size(shape.dims[dim], ways), layout};
  int64_t bytes = dist_element_info(shape.element)->bytes;
  return kept * (bytes + (int64_t)sizeof(int64_t)) < out_pieces->length * bytes;
}

// The least or the greatest value. For floats the greatest is `top`.
static MlirValue build_extreme(DistCursor at, MlirType type, bool is_least, double top) {
  MlirContext context = mlirTypeGetContext(type);
  if (mlirTypeIsAFloat(type))
    return dist_build_constant(at,
                               mlirFloatAttrDoubleGet(context, type, is_least ? -INFINITY : top));
  unsigned width = mlirIntegerTypeGetWidth(type);
  MlirType signless = mlirIntegerTypeGet(context, width);
  int64_t least = mlirIntegerTypeIsUnsigned(type) || width == 1 ? 0 : INT64_MIN >> (64 - width);
  MlirValue value =
      dist_build_constant(at, mlirIntegerAttrGet(signless, is_least ? least : ~least));
  return mlirTypeEqual(type, signless)
             ? value
             : dist_build_value(at, "builtin.unrealized_conversion_cast", type, &value, 1);
}

static MlirValue build_pieces(DistCursor at, MlirValue input, Pieces pieces, MlirValue padding) {
  MlirValue padded =
      dist_build_padded(at, input, pieces.dim, pieces.count * pieces.length, padding);
  // Where the shards are not just these pieces, the views fold into a move of what differs.
  return dist_build_reshard(at, dist_build_split_dim(at, padded, pieces.dim, pieces.length),
                            dist_layout_attr(mlirValueGetContext(input), &pieces.layout));
}

// `piece` is an index, and `place` an integer within that piece.
static MlirValue build_whole_place(DistCursor at, Pieces pieces, MlirValue piece, MlirValue place) {
  MlirValue start = dist_build_binary(at, "arith.muli", piece, dist_build_index(at, pieces.length));
  return dist_build_binary(at, "arith.addi", place,
                           dist_build_index_cast(at, start, mlirValueGetType(place)));
}

// Some 8-bit floats have no infinity to pad with.
static bool has_extremes(MlirValue tensor) {
  MlirType type = dist_element_of(tensor);
  return !mlirTypeIsAFloat(type) || mlirFloatTypeGetWidth(type) > 8;
}

// ---- Top-k ----

static MlirOperation sort_each_piece(MlirOperation sort, Pieces pieces, int64_t kept) {
  DistCursor at = dist_cursor_before(sort);
  MlirValue input = mlirOperationGetOperand(sort, 0);
  bool descending = !DIST_IS_NULL(dist_op_attr(sort, "descending"));
  input =
      build_pieces(at, input, pieces, build_extreme(at, dist_element_of(input), descending, NAN));
  MlirOperation first = dist_build_clone(at, sort);
  mlirOperationSetOperand(first, 0, input);
  dist_op_set_attr(first, "dim", dist_int_attr(mlirOperationGetContext(sort), pieces.dim + 1));
  int64_t shape[DIST_MAX_DIMS];
  int dim_count = dist_shape_of(input, shape);
  shape[pieces.dim + 1] = kept;
  for (intptr_t i = 0; i < 2; i++) {
    MlirValue result = mlirOperationGetResult(first, i);
    mlirValueSetType(result, dist_tensor_like(result, dim_count, shape));
  }
  return first;
}

static bool split_sort(DistPool *pool, MlirOperation sort, Pieces pieces, int64_t kept) {
  DistCursor at = dist_cursor_before(sort);
  MlirOperation first = sort_each_piece(sort, pieces, kept);
  MlirValue values = dist_build_join_dims(at, mlirOperationGetResult(first, 0), pieces.dim);
  MlirValue places = dist_build_join_dims(at, mlirOperationGetResult(first, 1), pieces.dim);
  MlirOperation second = dist_build_clone(at, sort);
  mlirOperationSetOperand(second, 0, values);
  DistLooped winners = dist_looped(mlirOperationGetResult(second, 1), 0);
  int dim_count = dist_dim_count(places);
  MlirOperation look_up =
      dist_build_nest(pool, at, &(DistLoopNest){dim_count, 2, 1, {winners, winners}});
  if (DIST_IS_NULL(look_up))
    return false;
  at = dist_cursor_in(look_up);
  MlirValue winner = dist_build_index_cast(at, dist_body_argument(look_up, 0),
                                           mlirIndexTypeGet(mlirOperationGetContext(sort)));
  MlirValue operands[DIST_MAX_DIMS + 1] = {places};
  for (int dim = 0; dim < dim_count; dim++)
    operands[1 + dim] = dim == pieces.dim ? winner : dist_build_loop_index(at, dim);
  MlirValue place = dist_build_value(at, "tensor.extract", dist_element_of(places), operands,
                                     (size_t)dim_count + 1);
  MlirValue piece = dist_build_binary(at, "arith.divui", winner, dist_build_index(at, kept));
  place = build_whole_place(at, pieces, piece, place);
  dist_build_yield(at, &place, 1);
  dist_op_replace(
      sort, (MlirValue[]){mlirOperationGetResult(second, 0), mlirOperationGetResult(look_up, 0)});
  return true;
}

// ---- Argmax ----

// extreme = max(x, extreme), and place = x > extreme ? the loop's index : place.
typedef struct Argmax {
  const char *extreme, *compare;
  int64_t predicate;
  bool is_max;
} Argmax;

static const Argmax argmaxes[] = {{"arith.maximumf", "arith.cmpf", 2, true},
                                  {"arith.minimumf", "arith.cmpf", 4, false},
                                  {"arith.maxsi", "arith.cmpi", 4, true},
                                  {"arith.minsi", "arith.cmpi", 2, false}};

static bool takes(MlirOperation op, MlirValue left, MlirValue right) {
  return mlirValueEqual(mlirOperationGetOperand(op, 0), left) &&
         mlirValueEqual(mlirOperationGetOperand(op, 1), right);
}

static MlirOperation input_op(MlirOperation op, intptr_t operand) {
  return dist_value_owner(mlirOperationGetOperand(op, operand));
}

static const Argmax *read_body(MlirOperation op, int *out_loop) {
  MlirValue x = dist_body_argument(op, 0), so_far = dist_body_argument(op, 1);
  MlirOperation yield = mlirBlockGetTerminator(dist_op_body(op));
  MlirOperation extreme = input_op(yield, 0), select = input_op(yield, 1);
  // Those five ops, the yield and the generic: no assert is lost.
  if (dist_op_count(op) != 7 || !dist_op_is(select, "arith.select") ||
      !mlirValueEqual(mlirOperationGetOperand(select, 2), dist_body_argument(op, 2)))
    return NULL;
  MlirOperation compare = input_op(select, 0), cast = input_op(select, 1);
  if (!dist_op_is(cast, "arith.index_cast") || !dist_op_is(input_op(cast, 0), "linalg.index"))
    return NULL;
  *out_loop = (int)dist_attr_int_or(dist_op_attr(input_op(cast, 0), "dim"), 0);
  for (const Argmax *kind = argmaxes; kind < argmaxes + sizeof argmaxes / sizeof *kind; kind++)
    if (dist_op_is(extreme, kind->extreme) && dist_op_is(compare, kind->compare) &&
        (takes(extreme, x, so_far) || takes(extreme, so_far, x)) && takes(compare, x, so_far) &&
        dist_attr_int_or(dist_op_attr(compare, "predicate"), 0) == kind->predicate)
      return kind;
  return NULL;
}

// `out_nest` gets the op's operands. Loop i is dim i of the input, and only `*out_dim` is reduced.
static const Argmax *read_argmax(MlirOperation op, DistLoopNest *out_nest, int *out_dim) {
  DistLooped *operands = out_nest->operands;
  if (!dist_op_is(op, "linalg.generic") || mlirOperationGetNumOperands(op) != 3 ||
      mlirOperationGetNumResults(op) != 2 || !dist_looped_read(op, 0, &operands[0]) ||
      !dist_looped_read(op, 1, &operands[1]) || !dist_looped_read(op, 2, &operands[2]) ||
      !mlirAffineMapIsIdentity(dist_map_at(dist_op_attr(op, "indexing_maps"), 0)))
    return NULL;
  const Argmax *kind = read_body(op, out_dim);
  out_nest->loop_count = dist_dim_count(operands[0].tensor);
  for (int loop = 0; kind && loop < out_nest->loop_count; loop++)
    for (int i = 1; i < 3; i++)
      if ((dist_looped_dim(&operands[i], loop) < 0) != (loop == *out_dim))
        return NULL;
  return kind;
}

// Each piece's extreme, its place, and the element there, which differs if a NaN has followed it.
static MlirOperation search_each_piece(DistPool *pool, MlirOperation op, const Argmax *kind,
                                       Pieces pieces) {
  DistCursor at = dist_cursor_before(op);
  MlirValue input = mlirOperationGetOperand(op, 0);
  MlirType place_type = dist_element_of(mlirOperationGetResult(op, 1));
  MlirValue worst = build_extreme(at, dist_element_of(input), kind->is_max, INFINITY);
  input = build_pieces(at, input, pieces, worst);
  DistExtents extents = dist_build_extents(at, input);
  DistLoopNest nest = {extents.dim_count, 4, 3, {dist_looped(input, 0)}};
  dist_extents_remove(&extents, pieces.dim + 1);
  for (int i = 1; i < 4; i++) {
    nest.operands[i].tensor =
        dist_build_filled(at, &extents, i == 2 ? dist_build_zero(at, place_type) : worst);
    for (int dim = 0; dim < extents.dim_count; dim++)
      nest.operands[i].loops[dim] = dim + (dim > pieces.dim);
  }
  MlirOperation first = dist_build_nest(pool, at, &nest);
  if (DIST_IS_NULL(first))
    return first;
  at = dist_cursor_in(first);
  MlirValue x = dist_body_argument(first, 0), so_far = dist_body_argument(first, 1);
  MlirValue wins = dist_build_compare(at, kind->compare, kind->predicate, x, so_far);
  MlirValue place =
      dist_build_index_cast(at, dist_build_loop_index(at, pieces.dim + 1), place_type);
  MlirValue extreme = dist_build_binary(at, kind->extreme, x, so_far);
  place = dist_build_select(at, wins, place, dist_body_argument(first, 2));
  x = dist_build_select(at, wins, x, dist_body_argument(first, 3));
  dist_build_yield(at, (MlirValue[]){extreme, place, x}, 3);
  return first;
}

static bool split_argmax(DistPool *pool, MlirOperation op, const Argmax *kind,
                         const DistLoopNest *old, Pieces pieces) {
  MlirOperation first = search_each_piece(pool, op, kind, pieces);
  if (DIST_IS_NULL(first))
    return false;
  DistLoopNest nest = {old->loop_count, 5, 2, {[3] = old->operands[1], old->operands[2]}};
  for (int i = 0; i < 3; i++)
    nest.operands[i] = dist_looped(mlirOperationGetResult(first, i), 0);
  MlirOperation second = dist_build_nest(pool, dist_cursor_before(op), &nest);
  if (DIST_IS_NULL(second))
    return false;
  DistCursor at = dist_cursor_in(second);
  MlirValue so_far = dist_body_argument(second, 3);
  MlirValue wins =
      dist_build_compare(at, kind->compare, kind->predicate, dist_body_argument(second, 2), so_far);
  MlirValue place = build_whole_place(at, pieces, dist_build_loop_index(at, pieces.dim),
                                      dist_body_argument(second, 1));
  MlirValue extreme = dist_build_binary(at, kind->extreme, dist_body_argument(second, 0), so_far);
  place = dist_build_select(at, wins, place, dist_body_argument(second, 4));
  dist_build_yield(at, (MlirValue[]){extreme, place}, 2);
  dist_op_replace(
      op, (MlirValue[]){mlirOperationGetResult(second, 0), mlirOperationGetResult(second, 1)});
  return true;
}

static bool pick(DistPool *pool, const DistNode *node, bool *has_changed) {
  Pieces pieces;
  if (dist_op_is(node->op, "dist.sort")) {
    int dim = (int)dist_attr_int_or(dist_op_attr(node->op, "dim"), 0);
    int64_t kept = node->description->ports.items[1].shape[dim];
    if (!has_extremes(node->tensors[0]->value) ||
        !find_pieces(node->tensors[0], dim, kept, &pieces))
      return true;
    *has_changed = true;
    return split_sort(pool, node->op, pieces, kept);
  }
  DistLoopNest nest;
  int dim = 0;
  const Argmax *kind = read_argmax(node->op, &nest, &dim);
  if (!kind || dist_type_is_bool(dist_element_of(node->tensors[0]->value)) ||
      !has_extremes(node->tensors[0]->value) || !find_pieces(node->tensors[0], dim, 2, &pieces))
    return true;
  *has_changed = true;
  return split_argmax(pool, node->op, kind, &nest, pieces);
}

// From the last up, so that no node is read after the op that gives its input has gone.
bool dist_pick_candidates(const DistGraph *graph, bool *has_changed) {
  for (size_t i = graph->nodes.count; i-- > 0;)
    if (!pick(graph->pool, graph->nodes.items[i], has_changed))
      return false;
  return true;
}
