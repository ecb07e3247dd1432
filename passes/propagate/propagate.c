// --dist-propagate: gives every tensor a layout, and inserts reshards where neighbours disagree.
// graph.h has the method.
#include "passes/common/passes.h"
#include "passes/propagate/build.h"
#include "passes/propagate/check.h"
#include "passes/propagate/graph.h"
#include "passes/propagate/prepare.h"
#include "passes/propagate/rewrite/rewrite.h"
#include "passes/propagate/scalars.h"
#include "passes/propagate/sizes.h"
#include "passes/propagate/unmerge/unmerge.h"

// One merge can hide the next, as [batch, length] does [batch, heads]. Models have few kinds.
enum { MAX_UNMERGE_ROUNDS = 4 };

static bool has_signature_layouts(MlirOperation function) {
  MlirBlock body = dist_op_body(function);
  for (size_t i = 0; i < dist_function_count(function, DIST_ARGUMENT); i++)
    if (mlirTypeIsAShaped(dist_function_port_type(function, DIST_ARGUMENT, i)) &&
        DIST_IS_NULL(dist_function_attr(function, DIST_ARGUMENT, i, DIST_ATTR_LAYOUT)))
      return false;
  for (size_t i = 0; i < dist_function_count(function, DIST_RESULT); i++) {
    MlirValue value = mlirOperationGetOperand(mlirBlockGetTerminator(body), (intptr_t)i);
    if (!dist_value_is_tensor(value))
      continue;
    MlirAttribute has = dist_value_layout(value);
    MlirAttribute wanted = dist_function_attr(function, DIST_RESULT, i, DIST_ATTR_LAYOUT);
    if (DIST_IS_NULL(has) || DIST_IS_NULL(wanted) ||
        !dist_layout_attr_equivalent(has, wanted, mlirValueGetType(value)))
      return false;
  }
  return true;
}

// Finds whether every layout is there and fits, as after an earlier run.
static bool check_function(DistPool *pool, MlirOperation function, bool *out_is_complete) {
  *out_is_complete = has_signature_layouts(function);
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (!*out_is_complete || dist_op_kind(op) != DIST_OP_FOREIGN || dist_op_is(op, "func.return"))
      continue;
    const DistDescription *description = dist_describe(pool, op);
    if (!description)
      return false;
    DistSplit split;
    *out_is_complete = description->ports.count == 0 || !dist_split_read(pool, description, &split);
  }
  return true;
}

static DistGraph *decide(DistPool *pool, MlirOperation function, const DistLayout *everywhere,
                         bool adds_options) {
  if ((dist_function_cuts_dynamic(function) || dist_function_has_dynamic_batch(function)) &&
      !(dist_make_sizes_plain(pool, function) && dist_mark_kept_dims(pool, function)))
    return NULL;
  DistGraph *graph = dist_graph_read(pool, function, everywhere, adds_options);
  bool decided = graph && dist_graph_look_ahead(graph) && dist_graph_decide_forwards(graph) &&
                 dist_graph_decide_backwards(graph);
  return decided ? graph : NULL;
}

static DistGraph *decide_unmerged(DistPool *pool, MlirOperation function,
                                  const DistLayout *everywhere) {
  DistMerges merges = {0};
  DistGraph *graph = decide(pool, function, everywhere, false);
  bool is_blocked = false;
  for (int round = 0; graph && round < MAX_UNMERGE_ROUNDS; round++) {
    size_t known = merges.count;
    if (!dist_find_blocking_merges(graph, &merges, &is_blocked))
      return false;
    if (merges.count == known)
      break;
    dist_unmark_kept_dims(function);
    graph =
        dist_unmerge(pool, function, &merges) ? decide(pool, function, everywhere, false) : NULL;
  }
  // Options come last, since a dim that stays plain can also be `?` or be cut into micro-batches.
  if (graph && is_blocked)
    graph = decide(pool, function, everywhere, true);
  return graph;
}

static bool derive_layouts(DistPool *pool, MlirOperation function, const DistLayout *everywhere,
                           bool narrows_sums) {
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    dist_op_set_attr(op, DIST_ATTR_LAYOUTS, (MlirAttribute){0});
    dist_op_set_attr(op, DIST_ATTR_VIEW, (MlirAttribute){0});
  }
  dist_unmark_kept_dims(function);
  if (!dist_expand_gathers(pool, function) || !dist_simplify_structured_ops(pool, function))
    return false;
  if (!dist_unmerge_look_ups(pool, function))
    return false;
  if (dist_has_routed_products(function)) {
    const DistGraph *first = decide(pool, function, everywhere, false);
    if (!first || !dist_route_to_experts(first))
      return false;
  }
  dist_allow_narrow_sums(function, narrows_sums);
  DistGraph *graph = decide_unmerged(pool, function, everywhere);
  bool has_changed = false;
  if (!graph || !dist_pick_candidates(graph, &has_changed))
    return false;
  if (has_changed)
    graph = decide_unmerged(pool, function, everywhere);
  if (!graph || !dist_graph_write(graph))
    return false;
  dist_drop_unused_narrow_sums(function);
  return true;
}

static bool propagate_function(DistPool *pool, MlirOperation function, MlirAttribute everywhere,
                               const DistOptions *options) {
  DistLayout layout = dist_layout_from_attr(everywhere);
  bool is_complete = false;
  return check_function(pool, function, &is_complete) &&
         (is_complete || derive_layouts(pool, function, &layout, options->narrow_reductions)) &&
         dist_place_scalars(pool, function, dist_layout_attr_mesh(everywhere));
}

static bool only_moves_tensors(MlirOperation op, void *unused) {
  (void)unused;
  if (dist_op_kind(op) != DIST_OP_FOREIGN)
    return dist_op_is_reshard(op) || dist_op_kind(op) == DIST_OP_BARRIER;
  return dist_op_in_dialect(op, "func") || dist_op_is(op, "builtin.module");
}

// Whether each argument and result that can travel has a layout, which the return agrees with.
static bool is_settled(MlirOperation function, void *unused) {
  (void)unused;
  if (!dist_op_is_function(function))
    return true;
  DistShape shape;
  for (size_t i = 0; i < dist_function_count(function, DIST_ARGUMENT); i++)
    if (dist_shape_from_type(dist_function_port_type(function, DIST_ARGUMENT, i), &shape) &&
        DIST_IS_NULL(dist_function_attr(function, DIST_ARGUMENT, i, DIST_ATTR_LAYOUT)))
      return false;
  MlirOperation end = mlirBlockGetTerminator(dist_op_body(function));
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(end); i++) {
    MlirValue value = mlirOperationGetOperand(end, i);
    MlirAttribute declared = dist_function_attr(function, DIST_RESULT, i, DIST_ATTR_LAYOUT);
    if (dist_shape_from_type(mlirValueGetType(value), &shape) &&
        (DIST_IS_NULL(declared) || !mlirAttributeEqual(declared, dist_value_layout(value))))
      return false;
  }
  return true;
}

static bool is_due(MlirOperation module, DistWhen when) {
  if (when == DIST_WHEN_NO_COMPUTE)
    return dist_walk(module, only_moves_tensors, NULL) && !dist_walk(module, is_settled, NULL);
  return when == DIST_WHEN_ALWAYS || !DIST_IS_NULL(dist_op_attr(module, DIST_ATTR_WANTS_LAYOUTS));
}

bool dist_pass_propagate(DistPool *pool, MlirOperation module, const DistOptions *options) {
  if (dist_module_stage(module) != DIST_STAGE_GLOBAL || !is_due(module, options->when))
    return true;
  dist_op_set_attr(module, DIST_ATTR_WANTS_LAYOUTS, (MlirAttribute){0});
  MlirAttribute everywhere = dist_module_default_layout(pool, module);
  if (DIST_IS_NULL(everywhere) || !dist_flatten_module(pool, module))
    return false;
  DIST_FOR_EACH_OP(op, dist_op_body(module)) {
    if (dist_op_is_function(op) && !propagate_function(pool, op, everywhere, options))
      return false;
  }
  return true;
}
