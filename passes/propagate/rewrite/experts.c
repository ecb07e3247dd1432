// A product with looked-up matrices reads them where they lie, so none is stored for a row.
//
// If the table is sharded by experts, those form groups, none of which spans two ranks. The product
// then gives a stack with a tensor for each group, in which only that group's rows are worked out.
// The row-wise ops that lead to the next product of the same experts run on the stack too, so
// nothing travels between the two. Any other user gets the sum over the groups, each giving its own
// rows.
#include "core/box.h"
#include "core/check.h"
#include "passes/propagate/check.h"
#include "passes/propagate/describe/reshape.h"
#include "passes/propagate/rewrite/rewrite.h"
#include "passes/propagate/rewrite/row_wise.h"
#include "planner/reshard/wide.h"

// Which expert each row goes to.
typedef struct Routing {
  DistLookUp look_up;         // the first
  int64_t groups, group_size; // one group stands for no stack
  MlirValue experts;
} Routing;

// A result that can be had as a stack.
typedef struct Routed {
  const DistNode *node;
  Routing *routing;
  DistRows rows;
  const DistRoutedProduct *product; // NULL for a row-wise op
  bool is_needed;
  MlirValue stack;
} Routed;

typedef struct Router {
  const DistGraph *graph;
  DistPool *pool;
  DIST_VECTOR(Routing *) routings;
  DIST_VECTOR(Routed *) results;
  DistMap by_value, gathered;
} Router;

static Routed *routed_of(const Router *router, MlirValue value) {
  return dist_map_get(&router->by_value, &value, sizeof value);
}

static const DistGraphTensor *tensor_of(const Router *router, MlirValue value) {
  return dist_map_get(&router->graph->tensor_of_value, &value, sizeof value);
}

static MlirValue operand_of(const Routed *routed, intptr_t index) {
  return mlirOperationGetOperand(routed->node->op, index);
}

static MlirValue result_of(const Routed *routed) {
  return mlirOperationGetResult(routed->node->op, 0);
}

// ---- What can be stacked ----

static int64_t group_size_of(const DistGraphTensor *table, int dim, int64_t experts) {
  const DistLayout *layout = table->pin ? table->pin : table->layout;
  int axes[DIST_MAX_AXES];
  int64_t size = experts;
  for (int i = 0, count = layout ? dist_layout_cuts(layout, dim, axes) : 0; i < count; i++) {
    int64_t chunk = dist_chunk_size(size, layout->mesh.sizes[axes[i]]);
    if (layout->placements[axes[i]].options || (size % chunk && i + 1 < count))
      return 1;
    size = dist_common_divisor(size, chunk);
  }
  return size;
}

static Routing *find_routing(Router *router, const DistLookUp *look_up) {
  enum { MOST_INTERLEAVED = 8 };
  MlirValue table = dist_look_up_table(look_up);
  int64_t experts = mlirShapedTypeGetDimSize(mlirValueGetType(table), look_up->expert_dim);
  int64_t size = group_size_of(tensor_of(router, table), look_up->expert_dim, experts);
  for (size_t back = 1; back <= router->routings.count && back <= MOST_INTERLEAVED; back++) {
    Routing *routing = router->routings.items[router->routings.count - back];
    if (routing->group_size == size && dist_look_ups_agree(&routing->look_up, look_up))
      return routing;
  }
  Routing made = {*look_up, experts / size, .group_size = size};
  Routing *routing = dist_pool_copy(router->pool, &made, 1, sizeof made);
  return routing && DIST_PUSH(router->pool, &router->routings, routing) ? routing : NULL;
}

// The operand's record, if the op can take it as a stack.
static Routed *stacked_operand(const Router *router, const Routed *routed, intptr_t index) {
  Routed *input = routed_of(router, operand_of(routed, index));
  DistRows rows;
  return input && input->routing == routed->routing && input->routing->groups > 1 &&
                 dist_rows_through(routed->node->op, index, input->rows, &rows) &&
                 dist_rows_equal(&rows, &routed->rows)
             ? input
             : NULL;
}

static bool note_node(Router *router, const DistNode *node) {
  Routed made = {.node = node};
  DistRoutedProduct product;
  if (dist_routed_product_read(node->op, &product)) {
    made.routing = find_routing(router, &product.look_up);
    made.product = dist_pool_copy(router->pool, &product, 1, sizeof product);
    made.is_needed = dist_rows_follow(&product.operands[product.side], product.look_up.rows,
                                      &product.operands[2], &made.rows);
  }
  for (intptr_t i = 0; !made.routing && i < mlirOperationGetNumOperands(node->op); i++) {
    const Routed *input = routed_of(router, mlirOperationGetOperand(node->op, i));
    if (!input || input->routing->groups == 1 ||
        !dist_rows_through(node->op, i, input->rows, &made.rows))
      continue;
    made.routing = input->routing;
    // A product is rounded before the groups are summed, which is exact and halves the bytes.
    made.is_needed =
        input->product && node->description->is_view && !dist_op_in_dialect(node->op, "tensor");
  }
  if (!made.routing)
    return !router->pool->exhausted;
  Routed *routed = dist_pool_copy(router->pool, &made, 1, sizeof made);
  MlirValue result = result_of(&made);
  return routed && DIST_PUSH(router->pool, &router->results, routed) &&
         dist_map_put(router->pool, &router->by_value, &result, sizeof result, routed);
}

// ---- Building ----

static DistLooped experts_in(const Routing *routing, const DistLooped *operand, DistRows rows) {
  DistLooped experts = {.tensor = routing->experts};
  for (int row = 0; row < rows.count; row++)
    experts.loops[row] = operand->loops[rows.dims[row]];
  return experts;
}

// In a body whose first argument is the row's expert: its number in the group of `loop`.
static MlirValue build_member(DistCursor at, const Routing *routing, int loop,
                              MlirValue *out_is_member) {
  MlirValue size = dist_build_index(at, routing->group_size);
  MlirValue expert =
      dist_build_index_cast(at, mlirBlockGetArgument(at.block, 0), mlirValueGetType(size));
  if (routing->groups == 1)
    return expert;
  MlirValue first = dist_build_binary(at, "arith.muli", dist_build_loop_index(at, loop), size);
  MlirValue member = dist_build_binary(at, "arith.subi", expert, first);
  *out_is_member = dist_build_is_below(at, member, size);
  return dist_build_select(at, *out_is_member, member, dist_build_index(at, 0));
}

static MlirValue build_element(MlirOperation generic, const Routing *routing,
                               const DistLookUp *look_up, const DistLooped *looped, int loop,
                               MlirValue *out_is_member) {
  DistCursor at = dist_cursor_in(generic);
  MlirValue table = dist_look_up_table(look_up),
            member = build_member(at, routing, loop, out_is_member);
  if (routing->groups == 1)
    return dist_build_looked_up(at, look_up, looped, table, &member, 1);
  table = dist_build_split_dim(dist_cursor_before(generic), table, look_up->expert_dim,
                               routing->group_size);
  return dist_build_looked_up(at, look_up, looped, table,
                              (MlirValue[]){dist_build_loop_index(at, loop), member}, 2);
}

static MlirValue build_product(const Router *router, const Routed *routed) {
  const DistRoutedProduct *product = routed->product;
  const Routing *routing = routed->routing;
  DistCursor at = dist_cursor_before(routed->node->op);
  int loop = product->loop_count, other = !product->side;
  DistLoopNest nest = {loop + (routing->groups > 1),
                       3,
                       1,
                       {experts_in(routing, &product->operands[2], routed->rows),
                        product->operands[other], product->operands[2]}};
  for (int i = 1; i < 3; i++) {
    intptr_t index = i == 1 ? other : 2;
    const Routed *input = stacked_operand(router, routed, index);
    nest.operands[i].tensor = operand_of(routed, index);
    MlirValue stack = input ? input->stack : (MlirValue){0};
    if (!input && i == 2 && routing->groups > 1)
      stack = dist_build_repeated(router->pool, at, nest.operands[i].tensor, routing->groups);
    if (!DIST_IS_NULL(stack))
      nest.operands[i] = dist_looped_stack(&nest.operands[i], stack, loop);
  }
  MlirOperation op =
      router->pool->exhausted ? (MlirOperation){0} : dist_build_nest(router->pool, at, &nest);
  if (DIST_IS_NULL(op))
    return (MlirValue){0};
  MlirValue arguments[3] = {[2] = dist_body_argument(op, 2)}, is_member = {0};
  arguments[other] = dist_body_argument(op, 1);
  arguments[product->side] = build_element(op, routing, &product->look_up,
                                           &product->operands[product->side], loop, &is_member);
  MlirValue sum = dist_build_body_of(dist_cursor_in(op), routed->node->op, arguments);
  dist_build_yield(dist_cursor_in(op), &sum, 1);
  // A kernel skips a sum whose terms are all left out in this way.
  if (!DIST_IS_NULL(is_member)) {
    MlirOperation add = dist_value_owner(sum);
    intptr_t side = mlirValueEqual(mlirOperationGetOperand(add, 0), arguments[2]);
    at = dist_cursor_before(add);
    mlirOperationSetOperand(add, side,
                            dist_build_select(at, is_member, mlirOperationGetOperand(add, side),
                                              dist_build_zero(at, mlirValueGetType(sum))));
  }
  return mlirOperationGetResult(op, 0);
}

// An expert's bias or scale is looked up in its own group. Null for any other operand.
static MlirValue stack_look_up(const Router *router, const Routed *user, intptr_t index) {
  const Routing *routing = user->routing;
  MlirValue tensor = operand_of(user, index), is_member;
  DistLookUp look_up;
  DistRows rows;
  if (!dist_look_up_read(tensor, &look_up) || !dist_look_ups_agree(&routing->look_up, &look_up) ||
      !dist_rows_through(user->node->op, index, look_up.rows, &rows) ||
      !dist_rows_equal(&rows, &user->rows))
    return (MlirValue){0};
  DistCursor at = dist_cursor_before(user->node->op);
  DistExtents extents = dist_build_extents(at, tensor);
  dist_extents_insert(&extents, 0, routing->groups);
  MlirValue empty =
      dist_build_empty(at, dist_extents_type(&extents, dist_element_of(tensor)), extents.sizes);
  DistLooped looped = dist_looped(tensor, 1);
  DistLoopNest nest = {
      extents.dim_count, 2, 1, {experts_in(routing, &looped, look_up.rows), dist_looped(empty, 0)}};
  MlirOperation op = dist_build_nest(router->pool, at, &nest);
  if (DIST_IS_NULL(op))
    return (MlirValue){0};
  MlirValue element = build_element(op, routing, &look_up, &looped, 0, &is_member);
  dist_build_yield(dist_cursor_in(op), &element, 1);
  return mlirOperationGetResult(op, 0);
}

static MlirValue build_row_wise(const Router *router, const Routed *routed) {
  intptr_t count = mlirOperationGetNumOperands(routed->node->op);
  MlirValue *stacks = DIST_NEW(router->pool, MlirValue, count);
  for (intptr_t i = 0; stacks && i < count; i++) {
    const Routed *input = stacked_operand(router, routed, i);
    stacks[i] = input ? input->stack : stack_look_up(router, routed, i);
  }
  return router->pool->exhausted
             ? (MlirValue){0}
             : dist_build_stacked(router->pool, routed->node->op, stacks, routed->routing->groups);
}

static MlirValue build_sum_of_groups(const Router *router, const Routed *routed) {
  DistCursor at = dist_cursor_before(routed->node->op);
  DistExtents extents = dist_build_extents(at, routed->stack);
  dist_extents_remove(&extents, 0);
  MlirValue zero = dist_build_zero(at, dist_element_of(routed->stack)), is_member = {0};
  DistLooped total = dist_looped(dist_build_filled(at, &extents, zero), 1);
  DistLoopNest nest = {
      extents.dim_count + 1,
      3,
      1,
      {experts_in(routed->routing, &total, routed->rows), dist_looped(routed->stack, 0), total}};
  MlirOperation op = dist_build_nest(router->pool, at, &nest);
  if (DIST_IS_NULL(op))
    return (MlirValue){0};
  at = dist_cursor_in(op);
  build_member(at, routed->routing, 0, &is_member);
  MlirValue term = dist_build_select(at, is_member, dist_body_argument(op, 1), zero);
  const char *add = mlirTypeIsAFloat(mlirValueGetType(zero))    ? "arith.addf"
                    : dist_type_is_bool(mlirValueGetType(zero)) ? "arith.ori"
                                                                : "arith.addi";
  dist_build_yield(at, (MlirValue[]){dist_build_binary(at, add, dist_body_argument(op, 2), term)},
                   1);
  dist_erase_dead_ops(at.block);
  return mlirOperationGetResult(op, 0);
}

// Sizes are read from the stack, so that they keep no sum alive.
static bool replace_result(const Router *router, const Routed *routed) {
  bool is_stack = routed->routing->groups > 1;
  MlirValue old = result_of(routed),
            value = is_stack ? build_sum_of_groups(router, routed) : routed->stack;
  if (DIST_IS_NULL(value))
    return false;
  while (!dist_value_is_unused(old)) {
    MlirOpOperand use = mlirValueGetFirstUse(old);
    MlirOperation user = mlirOpOperandGetOwner(use);
    bool asks_size = is_stack && dist_op_is_plain_dim(user);
    mlirOperationSetOperand(user, mlirOpOperandGetOperandNumber(use),
                            asks_size ? routed->stack : value);
    if (asks_size)
      mlirOperationSetOperand(
          user, 1,
          dist_build_index(dist_cursor_before(user),
                           dist_value_int_or(mlirOperationGetOperand(user, 1), 0) + 1));
  }
  return true;
}

// ---- Tokens ----

// With each `?` as 1. Estimates of those differ too much from op to op to be compared.
static double least_bytes(const DistGraphTensor *tensor) {
  double bytes = tensor->bytes;
  for (int dim = 0; dim < dist_dim_count(tensor->value); dim++)
    if (mlirShapedTypeIsDynamicDim(mlirValueGetType(tensor->value), dim) && tensor->sizes[dim] > 0)
      bytes /= tensor->sizes[dim];
  return bytes;
}

// Goes up through what only reshapes or repeats the tokens, as for each one's k experts.
static const DistGraphTensor *smallest_source(const DistGraphTensor *tensor) {
  while (tensor->producer && tensor->producer->kind == DIST_NODE_COMPUTE && !tensor->pin) {
    const DistDescription *description = tensor->producer->description;
    const DistGraphTensor *input = NULL;
    int inputs = 0;
    for (int i = 0; i < description->input_count; i++) {
      if (description->ports.items[i].role == DIST_PORT_SHAPE)
        continue;
      input = tensor->producer->tensors[i];
      inputs++;
    }
    if (inputs != 1 || !input->offer ||
        !(dist_op_is_reshape(description->op) || least_bytes(input) < least_bytes(tensor)))
      break;
    tensor = input;
  }
  return tensor;
}

// Every rank that has experts needs all tokens. The router then takes those too, which spares
// sending its choices.
static bool gather_tokens(Router *router, const Routed *routed) {
  const DistRoutedProduct *product = routed->product;
  const DistGraphTensor *table = tensor_of(router, dist_look_up_table(&product->look_up));
  const DistGraphTensor *tokens = tensor_of(router, product->operands[!product->side].tensor);
  if (routed->routing->groups == 1 || stacked_operand(router, routed, !product->side))
    return true;
  tokens = smallest_source(tokens);
  if (!tokens->offer || !table->offer ||
      !dist_mesh_equal(&tokens->offer->mesh, &table->offer->mesh) ||
      dist_layout_axes(tokens->offer, DIST_PARTIAL) || routed_of(router, tokens->value) ||
      dist_map_get(&router->gathered, &tokens->value, sizeof tokens->value))
    return true;
  DistLayout whole = *tokens->offer;
  int axes[DIST_MAX_AXES];
  for (int i = dist_layout_cuts(table->offer, product->look_up.expert_dim, axes); i-- > 0;)
    whole.placements[axes[i]] = (DistPlacement){.kind = DIST_REPLICATE};
  DistShape shape;
  dist_shape_from_type(mlirValueGetType(tokens->value), &shape);
  whole = dist_layout_fitted(&whole, &shape);
  if (dist_layout_equal(&whole, tokens->offer))
    return true;
  MlirOperation first = mlirBlockGetFirstOperation(dist_op_body(router->graph->function));
  DistCursor at =
      tokens->producer ? dist_cursor_after(tokens->producer->op) : dist_cursor_before(first);
  at.location = mlirOperationGetLocation(routed->node->op);
  MlirValue all = dist_build_reshard(at, tokens->value,
                                     dist_layout_attr(mlirValueGetContext(tokens->value), &whole));
  for (MlirOpOperand use = mlirValueGetFirstUse(tokens->value), next; !mlirOpOperandIsNull(use);
       use = next) {
    next = mlirOpOperandGetNextUse(use);
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (dist_op_kind(user) == DIST_OP_FOREIGN && !dist_op_is(user, "func.return") &&
        !dist_op_is(user, "tensor.dim"))
      mlirOperationSetOperand(user, mlirOpOperandGetOperandNumber(use), all);
  }
  return dist_map_put(router->pool, &router->gathered, &tokens->value, sizeof tokens->value,
                      router);
}

static bool build_stack(Router *router, Routed *routed) {
  Routing *routing = routed->routing;
  if (DIST_IS_NULL(routing->experts))
    routing->experts = dist_build_experts(router->pool, &routing->look_up);
  if (DIST_IS_NULL(routing->experts))
    return false;
  routed->stack = routed->product ? build_product(router, routed) : build_row_wise(router, routed);
  return !DIST_IS_NULL(routed->stack);
}

bool dist_has_routed_products(MlirOperation function) {
  DistRoutedProduct product;
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (dist_routed_product_read(op, &product))
      return true;
  }
  return false;
}

bool dist_route_to_experts(const DistGraph *graph) {
  Router router = {graph, .pool = graph->pool};
  bool ok = true;
  for (size_t i = 0; ok && i < graph->nodes.count; i++)
    ok = note_node(&router, graph->nodes.items[i]);
  Routed **results = router.results.items;
  for (size_t i = router.results.count; ok && i-- > 0;) {
    for (intptr_t at = 0;
         results[i]->is_needed && at < mlirOperationGetNumOperands(results[i]->node->op); at++) {
      Routed *input = stacked_operand(&router, results[i], at);
      if (input)
        input->is_needed = true;
    }
  }
  for (size_t i = 0; ok && i < router.results.count; i++)
    ok = !results[i]->is_needed || build_stack(&router, results[i]);
  for (size_t i = 0; ok && i < router.results.count; i++)
    ok = !results[i]->product || gather_tokens(&router, results[i]);
  for (size_t i = 0; ok && i < router.results.count; i++)
    ok = !results[i]->is_needed || replace_result(&router, results[i]);
  dist_erase_dead_ops(dist_op_body(graph->function));
  return ok;
}
