// Finds the merges to undo, and carries wide forms through reshapes. The ops in between are in
// widen.c. Each op is replaced by one on wide forms, and a collapse_shape for the users that cannot
// follow; those that none is left to use are erased at the end.
#include "passes/propagate/build.h"
#include "passes/propagate/check.h"
#include "passes/propagate/describe/reshape.h"
#include "passes/propagate/unmerge/wide.h"

#include <string.h>

bool dist_merge_equal(const DistMerge *a, const DistMerge *b) {
  return a->count == b->count && memcmp(a->sizes, b->sizes, a->count * sizeof *a->sizes) == 0;
}

static bool is_listed(const DistMerges *merges, const DistMerge *merge) {
  for (size_t i = 0; i < merges->count; i++)
    if (dist_merge_equal(&merges->items[i], merge))
      return true;
  return false;
}

static DistMerge merge_of(const DistPort *port, DistDimRange range) {
  DistMerge merge = {.count = range.end - range.begin};
  memcpy(merge.sizes, port->shape + range.begin, merge.count * sizeof *merge.sizes);
  return merge;
}

static int count_dynamic(const int64_t *sizes, int count) {
  int dynamic = 0;
  for (int i = 0; i < count; i++)
    dynamic += sizes[i] == DIST_DYNAMIC;
  return dynamic;
}

// ---- Which merges ----

// Lists the merge that has a dim of the port, if the reshape's other side has it as one dim.
static bool add_merge_at(DistPool *pool, const DistDescription *description, int port, int64_t dim,
                         DistMerges *merges) {
  DistDimRun runs[DIST_MAX_DIMS];
  for (int i = 0, count = dist_reshape_runs(description, runs); i < count; i++) {
    DistDimRange own = port == 0 ? runs[i].source : runs[i].result;
    DistDimRange other = port == 0 ? runs[i].result : runs[i].source;
    DistMerge merge = merge_of(&description->ports.items[port], own);
    if (dim >= own.begin && dim < own.end && other.end - other.begin == 1 && merge.count > 1 &&
        !is_listed(merges, &merge))
      return DIST_PUSH(pool, merges, merge);
  }
  return true;
}

// Lists the merges of the dims that `wanted` shards and that the reshape cannot.
static bool add_blocking(DistPool *pool, const DistNode *node, int port, const DistLayout *wanted,
                         DistMerges *merges, bool *is_blocked) {
  if (!wanted || !dist_mesh_equal(&wanted->mesh, &node->split.mesh))
    return true;
  for (int axis = 0; axis < wanted->mesh.axis_count; axis++) {
    DistPlacement placement = wanted->placements[axis];
    DistAxisUse use = dist_axis_use_for(node->description, port, placement);
    DistSplit split = node->split;
    bool passes = use.mode == DIST_AXIS_CUT && dist_split_try(node->description, &split, axis, use);
    *is_blocked |= placement.kind == DIST_SHARD && !passes;
    if (placement.kind == DIST_SHARD && !passes &&
        !add_merge_at(pool, node->description, port, placement.dim, merges))
      return false;
  }
  return true;
}

bool dist_find_blocking_merges(const DistGraph *graph, DistMerges *merges, bool *out_is_blocked) {
  *out_is_blocked = false;
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const DistNode *node = graph->nodes.items[i];
    if (!node->has_split || !dist_op_is_reshape(node->op))
      continue;
    if (!add_blocking(graph->pool, node, 0, node->tensors[0]->offer, merges, out_is_blocked))
      return false;
    const DistGraphTensor *result = dist_node_result(node);
    for (size_t j = 0; j < result->demands.count; j++)
      if (!add_blocking(graph->pool, node, node->description->input_count, result->demands.items[j],
                        merges, out_is_blocked))
        return false;
  }
  return true;
}

// ---- Wide forms ----

int dist_parted_count(const DistParting *parting) {
  return parting ? parting->merge.count : 1;
}

int dist_parted_dim_count(const DistPartings *partings, int count) {
  int dim_count = 0;
  for (int dim = 0; dim < count; dim++)
    dim_count += dist_parted_count(partings->of[dim]);
  return dim_count;
}

const DistWide *dist_wide_of(const DistUnmerger *unmerger, MlirValue value) {
  return dist_map_get(&unmerger->wide_of_value, &value, sizeof value);
}

bool dist_wide_shape(MlirValue tensor, const DistPartings *partings, const MlirValue *sizes,
                     DistWideShape *out_shape) {
  int64_t dims[DIST_MAX_DIMS];
  int dim_count = dist_shape_of(tensor, dims);
  if (dist_parted_dim_count(partings, dim_count) > DIST_MAX_DIMS)
    return false;
  *out_shape = (DistWideShape){0};
  for (int dim = 0; dim < dim_count; dim++) {
    const DistParting *parting = partings->of[dim];
    for (int i = 0; i < dist_parted_count(parting); i++) {
      out_shape->dims[out_shape->dim_count] = parting ? parting->merge.sizes[i] : dims[dim];
      out_shape->sizes[out_shape->dim_count++] = parting ? parting->sizes[i] : sizes[dim];
    }
  }
  return true;
}

bool dist_replace_by_wide(DistUnmerger *unmerger, DistCursor at, MlirValue tensor, DistWide wide) {
  MlirContext context = mlirValueGetContext(tensor);
  int64_t shape[DIST_MAX_DIMS];
  int dim_count = dist_shape_of(tensor, shape);
  MlirAttribute groups[DIST_MAX_DIMS], members[DIST_MAX_DIMS];
  for (int dim = 0, next = 0; dim < dim_count; dim++) {
    const DistParting *parting = wide.partings.of[dim];
    for (int i = 0; i < dist_parted_count(parting); i++)
      members[i] = dist_int_attr(context, next++);
    groups[dim] = mlirArrayAttrGet(context, dist_parted_count(parting), members);
  }
  MlirType type = mlirValueGetType(tensor);
  DistOpSpec collapse = {
      "tensor.collapse_shape",
      &wide.value,
      1,
      &type,
      1,
      .attrs = {{"reassociation", mlirArrayAttrGet(context, dim_count, groups)}}};
  MlirValue merged = mlirOperationGetResult(dist_build(at, &collapse), 0);
  mlirValueReplaceAllUsesOfWith(tensor, merged);
  DistWide *kept = dist_pool_copy(unmerger->pool, &wide, 1, sizeof wide);
  return kept &&
         dist_map_put(unmerger->pool, &unmerger->wide_of_value, &merged, sizeof merged, kept);
}

// A dim's size, read from the wide form so that the merged tensor need not be kept for it.
static MlirValue size_of(const DistUnmerger *unmerger, DistCursor at, MlirValue tensor, int dim) {
  const DistWide *wide = dist_wide_of(unmerger, tensor);
  if (!wide)
    return dist_build_dim(at, tensor, dim);
  int first = dist_parted_dim_count(&wide->partings, dim);
  MlirValue size = dist_build_dim(at, wide->value, first);
  for (int i = 1; i < dist_parted_count(wide->partings.of[dim]); i++)
    size = dist_build_binary(at, "arith.muli", size, dist_build_dim(at, wide->value, first + i));
  return size;
}

// ---- Reshapes ----

static MlirValue result_size(const DistUnmerger *unmerger, const DistDescription *description,
                             int dim) {
  MlirOperation op = description->op;
  DistCursor at = dist_cursor_before(op);
  if (dist_op_is(op, "tensor.reshape"))
    return dist_build_shape_entry(at, mlirOperationGetOperand(op, 1), dim);
  if (dist_op_is(op, "tensor.expand_shape")) {
    size_t count = 0;
    const int64_t *shape = dist_ints_attr_values(dist_op_attr(op, "static_output_shape"), &count);
    int position = 1;
    for (int i = 0; i < dim; i++)
      position += shape[i] == DIST_DYNAMIC;
    return shape[dim] == DIST_DYNAMIC ? mlirOperationGetOperand(op, position)
                                      : dist_build_index(at, shape[dim]);
  }
  DistDimRun runs[DIST_MAX_DIMS];
  dist_reshape_runs(description, runs);
  MlirValue source = description->ports.items[0].value;
  MlirValue size = size_of(unmerger, at, source, runs[dim].source.begin);
  for (int i = runs[dim].source.begin + 1; i < runs[dim].source.end; i++)
    size = dist_build_binary(at, "arith.muli", size, size_of(unmerger, at, source, i));
  return size;
}

// NULL unless the run is a listed merge.
static const DistParting *new_parting(DistUnmerger *unmerger, const DistDescription *description,
                                      DistDimRun run) {
  const DistPort *source = &description->ports.items[0];
  const DistPort *result = &description->ports.items[description->input_count];
  DistParting parting = {.merge = merge_of(source, run.source)};
  parting.dynamic_count = count_dynamic(parting.merge.sizes, parting.merge.count);
  if (run.result.end - run.result.begin > 1 || !is_listed(unmerger->merges, &parting.merge) ||
      (parting.dynamic_count > 0) != (result->shape[run.result.begin] == DIST_DYNAMIC))
    return NULL;
  for (int dim = run.source.begin; dim < run.source.end; dim++)
    if (source->shape[dim] == DIST_DYNAMIC)
      parting.sizes[dim - run.source.begin] =
          size_of(unmerger, dist_cursor_before(description->op), source->value, dim);
  return dist_pool_copy(unmerger->pool, &parting, 1, sizeof parting);
}

// Such a dim keeps its size in the reshape that undoes the merge, and must not stay parted there.
static bool only_adds_ones(const DistParting *parting) {
  int others = 0;
  for (int i = 0; parting && i < parting->merge.count; i++)
    others += parting->merge.sizes[i] != 1;
  return others <= 1;
}

// A result dim is parted if it is a listed merge, or a parted dim that stays as it is.
static DistPartings result_partings(DistUnmerger *unmerger, const DistDescription *description,
                                    const DistWide *wide) {
  const DistPort *source = &description->ports.items[0];
  const DistPort *result = &description->ports.items[description->input_count];
  DistPartings partings = {0};
  DistDimRun runs[DIST_MAX_DIMS];
  for (int i = 0, count = dist_reshape_runs(description, runs); i < count; i++) {
    int from = dist_lone_dim(source->value, runs[i].source.begin, runs[i].source.end);
    int to = dist_lone_dim(result->value, runs[i].result.begin, runs[i].result.end);
    if (wide && from >= 0 && to >= 0 && source->shape[from] == result->shape[to] &&
        !only_adds_ones(wide->partings.of[from]))
      partings.of[to] = wide->partings.of[from];
    else
      partings.of[runs[i].result.begin] = new_parting(unmerger, description, runs[i]);
  }
  return partings;
}

// Equal types mean equal shapes, unless they leave more than one size open.
static MlirValue reshape_to(DistCursor at, MlirValue source, DistWideShape shape) {
  MlirType type = dist_tensor_like(source, shape.dim_count, shape.dims);
  if (count_dynamic(shape.dims, shape.dim_count) <= 1 &&
      mlirTypeEqual(type, mlirValueGetType(source)))
    return source;
  MlirValue operands[] = {source, dist_build_shape(at, type, shape.sizes)};
  return dist_build_value(at, "tensor.reshape", type, operands, 2);
}

MlirValue dist_wide_again(const DistUnmerger *unmerger, DistCursor at, MlirValue tensor,
                          MlirValue source, const DistPartings *partings) {
  int64_t dims[DIST_MAX_DIMS];
  MlirValue sizes[DIST_MAX_DIMS] = {0};
  for (int dim = 0, dim_count = dist_shape_of(tensor, dims); dim < dim_count; dim++)
    if (dims[dim] == DIST_DYNAMIC && !partings->of[dim])
      sizes[dim] = size_of(unmerger, at, tensor, dim);
  DistWideShape shape;
  if (!dist_wide_shape(tensor, partings, sizes, &shape))
    return (MlirValue){0};
  return reshape_to(at, source, shape);
}

static bool widen_reshape(DistUnmerger *unmerger, const DistDescription *description) {
  MlirValue source = description->ports.items[0].value, sizes[DIST_MAX_DIMS] = {0};
  const DistPort *result = &description->ports.items[description->input_count];
  const DistWide *wide = dist_wide_of(unmerger, source);
  DistPartings partings = result_partings(unmerger, description, wide);
  bool is_parted = dist_parted_dim_count(&partings, result->dim_count) > result->dim_count;
  if (!wide && !is_parted)
    return true;
  for (int dim = 0; dim < result->dim_count; dim++)
    if (result->shape[dim] == DIST_DYNAMIC && !partings.of[dim])
      sizes[dim] = result_size(unmerger, description, dim);
  DistWideShape shape;
  if (!dist_wide_shape(result->value, &partings, sizes, &shape))
    return true;
  DistCursor at = dist_cursor_before(description->op);
  // A collapse that is undone in full leaves its operand as it is.
  bool is_undone = dist_op_is(description->op, "tensor.collapse_shape") && !wide &&
                   shape.dim_count == description->ports.items[0].dim_count;
  MlirValue value = is_undone ? source : reshape_to(at, wide ? wide->value : source, shape);
  if (is_parted)
    return dist_replace_by_wide(unmerger, at, result->value, (DistWide){value, partings});
  mlirValueReplaceAllUsesOfWith(result->value, value);
  if (!wide || mlirValueEqual(value, wide->value))
    return true;
  // Splitting [tokens, experts] again brings back the [batch, length] that the tokens were.
  const DistDescription *rebuilt = dist_describe(unmerger->pool, dist_value_owner(value));
  return rebuilt && widen_reshape(unmerger, rebuilt);
}

static bool visit(DistUnmerger *unmerger, MlirOperation op) {
  if (dist_op_is_plain_dim(op)) {
    MlirValue tensor = mlirOperationGetOperand(op, 0);
    int64_t dim = dist_value_int_or(mlirOperationGetOperand(op, 1), 0);
    if (dist_wide_of(unmerger, tensor) && dim < mlirShapedTypeGetRank(mlirValueGetType(tensor))) {
      MlirValue size = size_of(unmerger, dist_cursor_before(op), tensor, (int)dim);
      dist_op_replace(op, &size);
    }
    return true;
  }
  DistDescription *description = dist_describe(unmerger->pool, op);
  if (!description || !dist_link_spanned_dims(unmerger->pool, description))
    return false;
  if (dist_op_is_reshape(op))
    return widen_reshape(unmerger, description);
  return dist_widen_op(unmerger, description);
}

bool dist_unmerge(DistPool *pool, MlirOperation function, const DistMerges *merges) {
  DistUnmerger unmerger = {pool, .merges = merges};
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (!visit(&unmerger, op) || pool->exhausted)
      return false;
  }
  dist_erase_dead_ops(dist_op_body(function));
  return true;
}
