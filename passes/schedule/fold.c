// --dist-fold-reshards. The reshards that descend from one tensor form a tree, whose nodes all have
// its value. Three sweeps over a body merge equal nodes, drop unused ones, and hang each on the
// cheaper of its parent and its grandparent. A barrier's result starts a tree of its own.
#include "passes/common/passes.h"
#include "passes/reshard/plans.h"

typedef struct Folder {
  DistPool *pool;
  const DistOptions *options;
  DistPlanCache *plans;
  DistMap roots; // node -> the tensor at the top of its tree
  DistMap nodes; // root and layout -> node
} Folder;

// A shard_tensor counts once its operand's layout no longer depends on it.
static bool is_node(MlirOperation op) {
  DistOpKind kind = dist_op_kind(op);
  if (kind != DIST_OP_SHARD_TENSOR)
    return kind == DIST_OP_RESHARD;
  MlirValue input = mlirOperationGetOperand(op, 0);
  if (mlirValueIsAOpResult(input))
    return !DIST_IS_NULL(dist_value_layout(input));
  MlirOperation function = mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(input));
  return dist_op_is_function(function) &&
         !DIST_IS_NULL(dist_function_attr(function, DIST_ARGUMENT,
                                          mlirBlockArgumentGetArgNumber(input), DIST_ATTR_LAYOUT));
}

static bool merge_equal(Folder *folder, MlirOperation op) {
  MlirValue input = mlirOperationGetOperand(op, 0);
  MlirValue result = mlirOperationGetResult(op, 0);
  MlirValue root = {dist_map_get(&folder->roots, &input, sizeof input)};
  root = DIST_IS_NULL(root) ? input : root;
  MlirAttribute layout = dist_value_layout(result);
  const void *key[] = {root.ptr, layout.ptr};
  MlirValue same = mlirAttributeEqual(dist_value_layout(root), layout)
                       ? root
                       : (MlirValue){dist_map_get(&folder->nodes, key, sizeof key)};
  if (!DIST_IS_NULL(same)) {
    dist_op_replace(op, &same);
    return true;
  }
  return dist_map_put(folder->pool, &folder->roots, &result, sizeof result, (void *)root.ptr) &&
         dist_map_put(folder->pool, &folder->nodes, key, sizeof key, (void *)result.ptr);
}

// The bytes that all ranks would move to make `node`'s result from `source`, with those that cross
// nodes counting first. Negative on an error.
static double cost(Folder *folder, MlirValue source, MlirOperation node) {
  enum { ACROSS_WEIGHT = 1 << 20 };
  DistRequest *request = dist_plan_cache_request(
      folder->plans, folder->options, mlirValueGetType(source), dist_value_layout(source),
      dist_value_layout(mlirOperationGetResult(node, 0)));
  DistSummary summary;
  if (request && dist_request_summarize(request, &summary))
    return (double)summary.total_bytes + (double)summary.across_bytes * ACROSS_WEIGHT;
  dist_op_error(node, "%s", request ? dist_request_error(request) : "out of memory");
  return -1;
}

typedef struct Child {
  MlirOperation op;
  bool prefers_source;
} Child;

typedef struct Family {
  DIST_VECTOR(Child) children;
  bool parent_is_needed; // by something other than its children
} Family;

// Whether the children cost no more without their parent, if nothing else needs it.
static bool compare_sources(Folder *folder, MlirOperation parent, Family *family,
                            bool *out_bypass) {
  MlirValue source = mlirOperationGetOperand(parent, 0);
  double with_parent = cost(folder, source, parent);
  double without_parent = 0;
  for (size_t i = 0; with_parent >= 0 && i < family->children.count; i++) {
    Child *child = &family->children.items[i];
    double direct = cost(folder, source, child->op);
    double by_parent = direct < 0 ? -1 : cost(folder, mlirOperationGetResult(parent, 0), child->op);
    if (by_parent < 0)
      return false;
    child->prefers_source = direct < by_parent;
    with_parent += child->prefers_source ? direct : by_parent;
    without_parent += direct;
  }
  *out_bypass = !family->parent_is_needed && without_parent <= with_parent;
  return with_parent >= 0;
}

static bool rehang_children(Folder *folder, MlirOperation parent) {
  MlirValue source = mlirOperationGetOperand(parent, 0);
  Family family = {0};
  for (MlirOpOperand use = mlirValueGetFirstUse(mlirOperationGetResult(parent, 0));
       !mlirOpOperandIsNull(use); use = mlirOpOperandGetNextUse(use)) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (dist_op_kind(user) != DIST_OP_RESHARD)
      family.parent_is_needed = true;
    else if (!DIST_PUSH(folder->pool, &family.children, (Child){user, false}))
      return false;
  }
  bool bypass = family.children.count == 1 && !family.parent_is_needed;
  if (!bypass && family.children.count > 0 && !DIST_IS_NULL(dist_value_layout(source)) &&
      !compare_sources(folder, parent, &family, &bypass))
    return false;
  for (size_t i = 0; i < family.children.count; i++)
    if (bypass || family.children.items[i].prefers_source)
      mlirOperationSetOperand(family.children.items[i].op, 0, source);
  if (dist_op_is_unused(parent))
    mlirOperationDestroy(parent);
  return true;
}

// A shard_tensor that is a node would mean something else on another operand.
static MlirOperation as_reshard(MlirOperation op) {
  if (dist_op_kind(op) == DIST_OP_RESHARD)
    return op;
  MlirValue result = dist_build_reshard(dist_cursor_before(op), mlirOperationGetOperand(op, 0),
                                        dist_op_attr(op, "layout"));
  dist_op_replace(op, &result);
  return dist_value_owner(result);
}

static bool fold_body(Folder *folder, MlirBlock body) {
  DIST_FOR_EACH_OP(op, body) {
    if (is_node(op) && !merge_equal(folder, as_reshard(op)))
      return false;
  }
  DIST_FOR_EACH_OP_REVERSED(op, body) {
    DistOpKind kind = dist_op_kind(op);
    if ((kind == DIST_OP_RESHARD || kind == DIST_OP_BUCKET || kind == DIST_OP_BARRIER) &&
        dist_op_is_unused(op))
      mlirOperationDestroy(op);
  }
  DIST_FOR_EACH_OP(op, body) {
    if (dist_op_kind(op) == DIST_OP_RESHARD && !rehang_children(folder, op))
      return false;
  }
  return true;
}

bool dist_pass_fold_reshards(DistPool *pool, MlirOperation module, const DistOptions *options) {
  if (dist_module_stage(module) != DIST_STAGE_GLOBAL)
    return true;
  DistPlanCache own_plans = {.pool = pool};
  int64_t world = dist_module_world(pool, module);
  DIST_FOR_EACH_OP(function, dist_op_body(module)) {
    Folder folder = {pool, options, options->plans ? options->plans : &own_plans, {0}, {0}};
    if (dist_op_is_function(function) && !fold_body(&folder, dist_op_body(function)))
      return false;
  }
  // A dropped reshard may have been all that named the highest rank.
  if (dist_module_world(pool, module) < world)
    dist_op_set_attr(module, DIST_ATTR_WORLD,
                     dist_int_attr(mlirOperationGetContext(module), world));
  return true;
}
