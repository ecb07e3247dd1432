// --dist-fold-views. Views and reshards only move elements. A value of theirs that anything else
// uses is a *root*, which has to be stored; the rest need not be. Roots that share such values form
// a group, and a group is replaced as a whole or not at all: each root by one reshard, of copies of
// its views that are marked `dist.view` and have no layouts.
//
// A group is replaced if that moves fewer bytes, or as many and spares it an intermediate tensor.
#include "passes/common/passes.h"
#include "passes/propagate/build.h"
#include "passes/reshard/plans.h"

#include <string.h>

// A move with more routes must save a tenth of the bytes. The reshards that it would replace may be
// named collectives, which cost a rank the same in any world.
enum { MANY_ROUTES = 1 << 19 };
// How many other roots a root may look behind, for a cheaper way from their sources.
enum { MOST_ROOTS_PASSED = 8 };

typedef struct Node Node;

// What a group's leader knows of it.
typedef struct Group {
  double old_bytes, new_bytes;
  int reshards;
  bool has_view, changes_bytes, only_gathers, spares_a_tensor, is_returned;
  bool has_many_routes, is_refused;
} Group;

// A view or a reshard, whose inputs are nodes or have layouts with no partial.
struct Node {
  MlirValue value;
  DistViewKind kind; // none for a reshard
  size_t input_count;
  Node *leader;
  bool is_stored, is_partial;
  bool is_rounded;   // on its way from the sources
  bool rounds_again; // a user does, so no move passes it
  bool is_of_arguments, follows_reshard, reaches_reshard, reaches_return;
  Group group;

  // Of a root whose cone has a reshard.
  DistCone *cone;
  DistRequest *request;
};

typedef struct Folder {
  DistPool *pool;
  const DistOptions *options;
  DistPlanCache *plans;
  MlirOperation function;
  DIST_VECTOR(MlirOperation) ops;
  DIST_VECTOR(Node *) nodes;
  DistMap by_value, orders;
  DistMap in_place; // the updated arguments, and what is inserted into them
  DistMap moves;    // a request and its sources -> the value that they have given
} Folder;

static Node *node_of(const Folder *folder, MlirValue value) {
  return dist_map_get(&folder->by_value, &value, sizeof value);
}

static MlirValue input_of(const Node *node, size_t index) {
  return mlirOperationGetOperand(dist_value_owner(node->value), (intptr_t)index);
}

static Node *leader_of(Node *node) {
  for (; node->leader != node; node = node->leader)
    node->leader = node->leader->leader;
  return node;
}

static Group *group_of(Node *node) {
  return &leader_of(node)->group;
}

// ---- Nodes and groups ----

static bool note_updated_arguments(Folder *folder) {
  for (size_t at = 0; at < dist_function_count(folder->function, DIST_RESULT); at++) {
    int64_t index = dist_attr_int_or(
        dist_function_attr(folder->function, DIST_RESULT, at, DIST_ATTR_UPDATES), -1);
    if (index < 0)
      continue;
    MlirValue argument = mlirBlockGetArgument(dist_op_body(folder->function), index);
    if (!dist_map_put(folder->pool, &folder->in_place, &argument, sizeof argument, folder))
      return false;
  }
  return true;
}

// A write to a cache takes time only for what it writes, while a move would copy the rest.
static bool writes_in_place(Folder *folder, MlirOperation op) {
  if (!dist_op_is(op, "tensor.insert_slice"))
    return false;
  MlirValue whole = mlirOperationGetOperand(op, 1), result = mlirOperationGetResult(op, 0);
  return dist_map_get(&folder->in_place, &whole, sizeof whole) &&
         dist_map_put(folder->pool, &folder->in_place, &result, sizeof result, folder);
}

static bool has_fit_inputs(const Folder *folder, const Node *node) {
  for (size_t at = 0; at < node->input_count; at++) {
    MlirValue input = input_of(node, at);
    MlirAttribute layout = dist_value_layout(input);
    if (!node_of(folder, input) && (DIST_IS_NULL(layout) || dist_layout_attr_is_partial(layout)) &&
        dist_view_op_read(dist_value_owner(input)).kind != DIST_VIEW_FILL)
      return false;
  }
  return true;
}

// A reshard that suits a user's rule stays as it is.
static bool may_be_folded(Folder *folder, MlirOperation op) {
  DistShape shape;
  if (dist_op_kind(op) != DIST_OP_RESHARD ||
      !dist_shape_from_type(mlirValueGetType(mlirOperationGetResult(op, 0)), &shape) ||
      dist_shape_is_dynamic(&shape) ||
      DIST_IS_NULL(dist_value_layout(mlirOperationGetOperand(op, 0))))
    return false;
  DistRequest *request = dist_reshard_request(folder->plans, folder->options, op, 0);
  return request && !dist_request_suits_user_rule(request);
}

static bool add_node(Folder *folder, MlirOperation op) {
  DistViewOp view = dist_view_op_read(op);
  bool is_view = view.kind > DIST_VIEW_FILL;
  if (writes_in_place(folder, op) || !(is_view || may_be_folded(folder, op)))
    return true;
  Node made = {mlirOperationGetResult(op, 0), view.kind, is_view ? view.input_count : 1,
               .is_rounded = view.rounds};
  MlirAttribute layout = dist_value_layout(made.value);
  if (DIST_IS_NULL(layout) || !has_fit_inputs(folder, &made))
    return true;
  made.is_partial = dist_layout_attr_is_partial(layout);
  for (size_t at = 0; at < made.input_count; at++) {
    Node *input = node_of(folder, input_of(&made, at));
    if (!input || !input->is_rounded || input->rounds_again)
      continue;
    if (view.rounds && input->is_partial)
      return true;
    input->rounds_again = input->is_stored = view.rounds;
    made.is_rounded = true;
  }
  Node *node = dist_pool_copy(folder->pool, &made, 1, sizeof made);
  return node && DIST_PUSH(folder->pool, &folder->nodes, node) &&
         dist_map_put(folder->pool, &folder->by_value, &made.value, sizeof made.value, node);
}

static bool list_nodes(Folder *folder) {
  DIST_FOR_EACH_OP(op, dist_op_body(folder->function)) {
    size_t *order = dist_pool_copy(folder->pool, &folder->ops.count, 1, sizeof *order);
    if (!order || !add_node(folder, op) || !DIST_PUSH(folder->pool, &folder->ops, op) ||
        !dist_map_put(folder->pool, &folder->orders, &op, sizeof op, order))
      return false;
  }
  return !folder->pool->exhausted;
}

// No move ends in a partial. A stored one is made as before, so its inputs are stored too.
static void look_at_users(const Folder *folder, Node *node) {
  node->leader = node;
  node->group.only_gathers = true;
  for (MlirOpOperand use = mlirValueGetFirstUse(node->value); !mlirOpOperandIsNull(use);
       use = mlirOpOperandGetNextUse(use)) {
    MlirOperation op = mlirOpOperandGetOwner(use);
    const Node *user =
        mlirOperationGetNumResults(op) == 1 ? node_of(folder, mlirOperationGetResult(op, 0)) : NULL;
    if (!user || mlirOpOperandGetOperandNumber(use) >= user->input_count ||
        (user->is_stored && user->is_partial)) {
      node->is_stored = true;
      node->reaches_return |= dist_op_is(op, "func.return");
      continue;
    }
    node->reaches_reshard |=
        user->kind == DIST_VIEW_NONE || (user->reaches_reshard && !user->is_stored);
    node->reaches_return |= user->reaches_return;
  }
}

static void join_inputs(const Folder *folder, Node *node) {
  node->is_of_arguments = true;
  for (size_t at = 0; at < node->input_count; at++) {
    MlirValue value = input_of(node, at);
    Node *input = node_of(folder, value);
    if (!input || input->is_stored) {
      MlirOperation op = dist_value_owner(value);
      node->is_of_arguments &= DIST_IS_NULL(op) || dist_op_kind(op) == DIST_OP_SHARD_TENSOR ||
                               dist_view_op_read(op).kind == DIST_VIEW_FILL;
      continue;
    }
    node->is_of_arguments &= input->is_of_arguments;
    node->follows_reshard |= input->follows_reshard || input->kind == DIST_VIEW_NONE;
    Node *leader = leader_of(input);
    leader_of(node)->leader = leader;
  }
}

// Compute absorbs the views before and after it, and a reshape needs no memory.
static bool needs_a_tensor(const Node *node) {
  if (node->follows_reshard && node->reaches_reshard && !node->is_stored)
    return true;
  return node->kind > DIST_VIEW_RESHAPE &&
         (node->follows_reshard
              ? node->reaches_return
              : node->is_of_arguments && node->reaches_reshard && !node->is_stored);
}

static void describe_group(const Folder *folder, Node *node) {
  Group *group = group_of(node);
  const Node *before = node->kind == DIST_VIEW_NONE ? node_of(folder, input_of(node, 0)) : NULL;
  DistViewKind kind = before ? before->kind : node->kind;
  group->reshards += node->kind == DIST_VIEW_NONE;
  group->has_view |= kind != DIST_VIEW_NONE;
  group->changes_bytes |= kind > DIST_VIEW_TRANSPOSE;
  group->spares_a_tensor |= needs_a_tensor(node);
  group->is_returned |= node->reaches_return;
}

// ---- Prices ----

static bool summarize(DistRequest *request, const Node *node, DistSummary *out_summary) {
  return request &&
         (dist_request_summarize(request, out_summary) ||
          dist_op_error(dist_value_owner(node->value), "%s", dist_request_error(request)));
}

typedef struct Search {
  const Folder *folder;
  const Node *root;
  int roots_to_pass;
  bool met_a_root;
} Search;

static bool enters(void *state, MlirValue value) {
  Search *search = state;
  const Node *node = node_of(search->folder, value);
  if (!node || node == search->root || !node->is_stored || node->is_partial)
    return node != NULL;
  search->met_a_root |= !node->rounds_again;
  return !node->rounds_again && search->roots_to_pass-- > 0;
}

typedef struct Offer {
  DistCone *cone;
  DistRequest *request; // NULL if it would have too many routes
  int64_t bytes, routes;
} Offer;

static size_t count_views(const Folder *folder, const DistCone *cone) {
  size_t views = 0;
  for (size_t at = 0; at < cone->inner.count; at++)
    views += node_of(folder, cone->inner.items[at])->kind != DIST_VIEW_NONE;
  return views;
}

static bool read_cone(Folder *folder, Search *search, Offer *out_offer) {
  DistCone cone = {.chain.pool = folder->pool,
                   .layouts = dist_plan_cache_layouts(folder->plans),
                   .enters = enters,
                   .state = search};
  MlirValue value = search->root->value;
  if (!dist_cone_add_target(&cone, value, dist_value_layout(value)))
    return false;
  *out_offer = (Offer){.cone = dist_pool_copy(folder->pool, &cone, 1, sizeof cone)};
  return out_offer->cone != NULL;
}

static bool price_offer(Folder *folder, const Node *root, Offer *offer) {
  const DistCone *cone = offer->cone;
  bool has_views = count_views(folder, cone) > 0;
  if (!has_views && cone->sources.count == 0)
    return true;
  DistRequest *request =
      has_views
          ? dist_plan_cache_move(folder->plans, folder->options, &cone->chain)
          : dist_plan_cache_request(folder->plans, folder->options, mlirValueGetType(root->value),
                                    dist_value_layout(cone->sources.items[0]),
                                    dist_value_layout(root->value));
  if (request && has_views && !dist_request_views(request))
    return true;
  DistSummary summary;
  if (!summarize(request, root, &summary))
    return false;
  *offer = (Offer){offer->cone, request, summary.total_bytes,
                   has_views ? dist_request_views(request)->routes : 0};
  return true;
}

static bool price_root(Folder *folder, Node *root) {
  Group *group = group_of(root);
  Search search = {folder, .root = root};
  Offer near, far;
  if (!read_cone(folder, &search, &near) || !price_offer(folder, root, &near))
    return false;
  if (search.met_a_root && near.bytes > 0) {
    search.roots_to_pass = MOST_ROOTS_PASSED;
    if (!read_cone(folder, &search, &far) || !price_offer(folder, root, &far))
      return false;
    near = far.request && far.bytes < near.bytes ? far : near;
  }
  root->cone = near.cone;
  root->request = near.request;
  group->new_bytes += (double)near.bytes;
  group->has_many_routes |= near.routes > MANY_ROUTES;
  group->is_refused |= !near.request;
  return true;
}

static bool price_node(Folder *folder, Node *node) {
  Group *group = group_of(node);
  bool may_gain = group->changes_bytes || group->reshards > 1 || group->spares_a_tensor;
  group->is_refused |= !group->has_view || group->reshards == 0 || !may_gain;
  if (group->is_refused || (node->is_stored && node->is_partial))
    return true;
  if (node->kind == DIST_VIEW_NONE) {
    DistSummary summary;
    if (!summarize(
            dist_reshard_request(folder->plans, folder->options, dist_value_owner(node->value), 0),
            node, &summary))
      return false;
    group->old_bytes += (double)summary.total_bytes;
    group->only_gathers &= summary.total_bytes == 0 || strcmp(summary.rule, "s_to_r") == 0;
  }
  bool is_moved = node->kind == DIST_VIEW_NONE || node->follows_reshard;
  return !node->is_stored || !is_moved || price_root(folder, node);
}

// What is gathered for compute keeps its collective, before which only a shard is stored.
static bool is_worth_folding(const Group *group) {
  if (group->is_refused)
    return false;
  if (group->has_many_routes)
    return group->new_bytes < 0.9 * group->old_bytes;
  if (group->new_bytes != group->old_bytes)
    return group->new_bytes < group->old_bytes;
  return group->spares_a_tensor && (group->is_returned || !group->only_gathers);
}

// ---- Rewriting ----

static size_t later_of(const Folder *folder, size_t order, MlirValue value) {
  MlirOperation op = dist_value_owner(value);
  const size_t *made = dist_map_get(&folder->orders, &op, sizeof op);
  return made && *made > order ? *made : order;
}

// A move starts where the last reshard that it replaces did, or as soon after as it can.
static MlirOperation place_move(const Folder *folder, const DistCone *cone, const DistMap *inner) {
  size_t order = 0;
  for (size_t at = 0; at < cone->inner.count; at++) {
    const Node *node = node_of(folder, cone->inner.items[at]);
    MlirOperation op = dist_value_owner(node->value);
    if (node->kind == DIST_VIEW_NONE)
      order = later_of(folder, order, node->value);
    if (node->kind == DIST_VIEW_PAD)
      order = later_of(folder, order,
                       mlirOperationGetOperand(mlirBlockGetTerminator(dist_op_body(op)), 0));
    for (intptr_t index = 0; index < mlirOperationGetNumOperands(op); index++) {
      MlirValue operand = mlirOperationGetOperand(op, index);
      if ((size_t)index >= node->input_count || !dist_map_get(inner, &operand, sizeof operand))
        order = later_of(folder, order, operand);
    }
  }
  return folder->ops.items[order + 1];
}

static MlirValue copy_of(const DistMap *copies, MlirValue value) {
  MlirValue copy = {dist_map_get(copies, &value, sizeof value)};
  return DIST_IS_NULL(copy) ? value : copy;
}

static MlirValue copy_node(const Node *node, const DistMap *copies, DistCursor at) {
  if (node->kind == DIST_VIEW_NONE)
    return copy_of(copies, input_of(node, 0));
  MlirOperation op = dist_build_clone(at, dist_value_owner(node->value));
  for (size_t index = 0; index < node->input_count; index++)
    mlirOperationSetOperand(op, (intptr_t)index, copy_of(copies, input_of(node, index)));
  dist_op_set_attr(op, DIST_ATTR_LAYOUTS, (MlirAttribute){0});
  dist_op_set_attr(op, DIST_ATTR_VIEW, mlirUnitAttrGet(mlirOperationGetContext(op)));
  return mlirOperationGetResult(op, 0);
}

// Null when memory runs out.
static MlirValue build_move(Folder *folder, const Node *root) {
  const DistCone *cone = root->cone;
  DistKey key = {0};
  dist_key_add(folder->pool, &key, (intptr_t)root->request);
  for (size_t at = 0; at < cone->sources.count; at++)
    dist_key_add(folder->pool, &key, (intptr_t)cone->sources.items[at].ptr);
  MlirValue moved = {folder->pool->exhausted ? NULL : dist_map_find(&folder->moves, &key)};
  if (!DIST_IS_NULL(moved))
    return moved;
  DistMap copies = {0};
  for (const MlirValue *value = cone->inner.items; value < cone->inner.items + cone->inner.count;
       value++)
    dist_map_put(folder->pool, &copies, value, sizeof *value, (void *)value->ptr);
  DistCursor at = dist_cursor_before(place_move(folder, cone, &copies));
  for (size_t index = 0; !folder->pool->exhausted && index < cone->inner.count; index++) {
    const Node *node = node_of(folder, cone->inner.items[index]);
    if (node->kind != DIST_VIEW_NONE || index == 0)
      at.location = mlirValueGetLocation(node->value);
    dist_map_put(folder->pool, &copies, &node->value, sizeof node->value,
                 (void *)copy_node(node, &copies, at).ptr);
  }
  if (folder->pool->exhausted)
    return moved;
  moved = dist_build_reshard(at, copy_of(&copies, root->value), dist_value_layout(root->value));
  return dist_map_add(folder->pool, &folder->moves, &key, (void *)moved.ptr) ? moved
                                                                             : (MlirValue){0};
}

static bool rewrite(Folder *folder) {
  MlirValue *moved = DIST_NEW(folder->pool, MlirValue, folder->nodes.count);
  bool has_changed = false;
  for (size_t at = 0; moved && at < folder->nodes.count; at++) {
    Node *node = folder->nodes.items[at];
    if (!node->request || !is_worth_folding(group_of(node)))
      continue;
    moved[at] = build_move(folder, node);
    if (DIST_IS_NULL(moved[at]))
      return false;
    has_changed = true;
  }
  for (size_t at = folder->nodes.count; has_changed && at-- > 0;) {
    MlirValue value = folder->nodes.items[at]->value;
    if (!DIST_IS_NULL(moved[at]))
      mlirValueReplaceAllUsesOfWith(value, moved[at]);
    if (dist_value_is_unused(value))
      mlirOperationDestroy(dist_value_owner(value));
  }
  return moved != NULL;
}

static bool fold_function(Folder *folder) {
  bool ok = note_updated_arguments(folder) && list_nodes(folder);
  Node **nodes = folder->nodes.items;
  size_t count = ok ? folder->nodes.count : 0;
  for (size_t at = count; at-- > 0;)
    look_at_users(folder, nodes[at]);
  for (size_t at = 0; at < count; at++)
    join_inputs(folder, nodes[at]);
  for (size_t at = 0; at < count; at++)
    describe_group(folder, nodes[at]);
  for (size_t at = 0; ok && at < count; at++)
    ok = price_node(folder, nodes[at]);
  return ok && rewrite(folder);
}

static bool has_no_view(MlirOperation op, void *unused) {
  (void)unused;
  return dist_view_op_read(op).kind <= DIST_VIEW_FILL;
}

bool dist_pass_fold_views(DistPool *pool, MlirOperation module, const DistOptions *options) {
  if (dist_module_stage(module) != DIST_STAGE_GLOBAL || dist_walk(module, has_no_view, NULL))
    return true;
  DistPlanCache own_plans = {.pool = pool};
  int64_t world = dist_module_world(pool, module);
  DIST_FOR_EACH_OP(function, dist_op_body(module)) {
    Folder folder = {pool, options, options->plans ? options->plans : &own_plans,
                     .function = function};
    if (dist_op_is_function(function) && !fold_function(&folder))
      return false;
  }
  // A dropped reshard may have been all that named the highest rank.
  if (dist_module_world(pool, module) < world)
    dist_op_set_attr(module, DIST_ATTR_WORLD,
                     dist_int_attr(mlirOperationGetContext(module), world));
  return true;
}
