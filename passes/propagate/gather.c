// Rewrites tensor.gather as the linalg.generic that exporters make of a look-up, so that one rule
// cuts both.
#include "passes/propagate/build.h"
#include "passes/propagate/prepare.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/AffineMap.h>

typedef struct Gather {
  MlirOperation op;
  MlirContext context;
  MlirValue table, indices;
  MlirType type;
  int dim_count, table_dim_count;
  int batch_dim_count; // the result's leading dims, which are those of the indices
  int coordinate_count;
  // For each dim of the table: which coordinate indexes it, or else -1 and the loop that does.
  int coordinates[DIST_MAX_DIMS], loops[DIST_MAX_DIMS];
} Gather;

static int dim_count_of(MlirValue tensor) {
  return (int)mlirShapedTypeGetRank(mlirValueGetType(tensor));
}

// False if it has more dims than a layout can, which is reported when the op is described.
static bool read_gather(MlirOperation op, Gather *out_gather) {
  MlirValue result = mlirOperationGetResult(op, 0);
  Gather gather = {op, mlirOperationGetContext(op), mlirOperationGetOperand(op, 0),
                   mlirOperationGetOperand(op, 1), .type = mlirValueGetType(result)};
  gather.dim_count = dim_count_of(result);
  gather.table_dim_count = dim_count_of(gather.table);
  gather.batch_dim_count = dim_count_of(gather.indices) - 1;
  if (gather.dim_count > DIST_MAX_DIMS || gather.table_dim_count > DIST_MAX_DIMS)
    return false;
  size_t count = 0;
  const int64_t *dims = dist_ints_attr_values(dist_op_attr(op, "gather_dims"), &count);
  bool keeps_ones = gather.dim_count == gather.batch_dim_count + gather.table_dim_count;
  for (int dim = 0, loop = gather.batch_dim_count; dim < gather.table_dim_count; dim++) {
    bool is_picked =
        (size_t)gather.coordinate_count < count && dims[gather.coordinate_count] == dim;
    gather.coordinates[dim] = is_picked ? gather.coordinate_count++ : -1;
    gather.loops[dim] = loop;
    loop += !is_picked || keeps_ones;
  }
  *out_gather = gather;
  return true;
}

static MlirValue build_destination(const Gather *gather) {
  DistCursor at = dist_cursor_before(gather->op);
  MlirValue sizes[DIST_MAX_DIMS] = {0};
  for (int dim = 0; dim < gather->batch_dim_count; dim++)
    if (mlirShapedTypeIsDynamicDim(gather->type, dim))
      sizes[dim] = dist_build_dim(at, gather->indices, dim);
  for (int dim = 0; dim < gather->table_dim_count; dim++)
    if (gather->coordinates[dim] < 0 &&
        mlirShapedTypeIsDynamicDim(gather->type, gather->loops[dim]))
      sizes[gather->loops[dim]] = dist_build_dim(at, gather->table, dim);
  return dist_build_empty(at, gather->type, sizes);
}

// The indices are one input for each coordinate.
static MlirAttribute build_maps(const Gather *gather) {
  MlirAttribute maps[DIST_MAX_DIMS + 1];
  MlirAffineExpr position[DIST_MAX_DIMS + 1];
  for (int dim = 0; dim < gather->batch_dim_count; dim++)
    position[dim] = mlirAffineDimExprGet(gather->context, dim);
  for (int i = 0; i < gather->coordinate_count; i++) {
    position[gather->batch_dim_count] = mlirAffineConstantExprGet(gather->context, i);
    maps[i] = mlirAffineMapAttrGet(mlirAffineMapGet(gather->context, gather->dim_count, 0,
                                                    gather->batch_dim_count + 1, position));
  }
  maps[gather->coordinate_count] =
      mlirAffineMapAttrGet(mlirAffineMapMultiDimIdentityGet(gather->context, gather->dim_count));
  return mlirArrayAttrGet(gather->context, gather->coordinate_count + 1, maps);
}

static MlirAttribute build_iterators(const Gather *gather) {
  MlirAttribute iterators[DIST_MAX_DIMS];
  for (int loop = 0; loop < gather->dim_count; loop++)
    iterators[loop] =
        mlirAttributeParseGet(gather->context, dist_string_ref("#linalg.iterator_type<parallel>"));
  return mlirArrayAttrGet(gather->context, gather->dim_count, iterators);
}

static MlirRegion build_body(const Gather *gather) {
  DistCursor at = {mlirBlockCreate(0, NULL, NULL),
                   .location = mlirOperationGetLocation(gather->op)};
  MlirType element = dist_element_of(gather->table);
  MlirValue operands[DIST_MAX_DIMS + 1] = {gather->table};
  for (int dim = 0; dim < gather->table_dim_count; dim++) {
    if (gather->coordinates[dim] < 0) {
      operands[1 + dim] = dist_build_loop_index(at, gather->loops[dim]);
      continue;
    }
    MlirValue row = mlirBlockAddArgument(at.block, dist_element_of(gather->indices), at.location);
    operands[1 + dim] = dist_build_index_cast(at, row, mlirIndexTypeGet(gather->context));
  }
  mlirBlockAddArgument(at.block, element, at.location);
  MlirValue value = dist_build_value(at, "tensor.extract", element, operands,
                                     (size_t)gather->table_dim_count + 1);
  dist_build(at, &(DistOpSpec){"linalg.yield", &value, .operand_count = 1});
  MlirRegion body = mlirRegionCreate();
  mlirRegionAppendOwnedBlock(body, at.block);
  return body;
}

bool dist_expand_gathers(DistPool *pool, MlirOperation function) {
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    Gather gather;
    if (!dist_op_is(op, "tensor.gather") || !read_gather(op, &gather))
      continue;
    MlirValue operands[DIST_MAX_DIMS + 1];
    for (int i = 0; i < gather.coordinate_count; i++)
      operands[i] = gather.indices;
    operands[gather.coordinate_count] = build_destination(&gather);
    DistStructuredSpec spec = {operands,
                               (size_t)gather.coordinate_count + 1,
                               1,
                               build_maps(&gather),
                               build_iterators(&gather),
                               .body = build_body(&gather)};
    MlirOperation generic = dist_build_structured(pool, dist_cursor_before(op), &spec);
    if (DIST_IS_NULL(generic))
      return false;
    MlirValue result = mlirOperationGetResult(generic, 0);
    dist_op_replace(op, &result);
  }
  return true;
}
