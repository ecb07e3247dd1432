#include "dialect/ir/ops.h"

#include <string.h>

static const char *const op_names[] = {
    [DIST_OP_SHARD_TENSOR] = "dist.shard_tensor",
    [DIST_OP_RESHARD] = "dist.reshard",
    [DIST_OP_BUCKET] = "dist.bucket",
    [DIST_OP_BARRIER] = "dist.barrier",
    [DIST_OP_ABSENT] = "dist.absent",
    [DIST_OP_ARGUMENT_DIM] = "dist.argument_dim",
};

static const char *const compute_names[] = {"dist.sort", "dist.scan", "dist.scatter"};
enum { COMPUTE_COUNT = sizeof compute_names / sizeof *compute_names };

DistOpKind dist_op_kind(MlirOperation op) {
  if (DIST_IS_NULL(op) || !dist_op_in_dialect(op, "dist"))
    return DIST_OP_FOREIGN;
  const char *name = dist_op_name(op);
  for (int kind = DIST_OP_SHARD_TENSOR; kind < DIST_OP_TRANSFER; kind++)
    if (strcmp(name, op_names[kind]) == 0)
      return (DistOpKind)kind;
  for (int i = 0; i < COMPUTE_COUNT; i++)
    if (strcmp(name, compute_names[i]) == 0)
      return DIST_OP_FOREIGN;
  return DIST_OP_TRANSFER;
}

DistTransferKind dist_op_transfer_kind(MlirOperation op) {
  if (!dist_op_is_transfer(op))
    return DIST_TRANSFER_IDLE;
  const char *name = dist_op_name(op);
  for (int kind = DIST_TRANSFER_LOCAL; kind <= DIST_TRANSFER_EXCHANGE; kind++)
    if (strcmp(name, dist_transfer_name((DistTransferKind)kind, DIST_REDUCE_SUM)) == 0)
      return (DistTransferKind)kind;
  return DIST_TRANSFER_ALLREDUCE;
}

const char **dist_op_names(DistPool *pool) {
  const char **names =
      DIST_NEW(pool, const char *,
               COMPUTE_COUNT + DIST_OP_TRANSFER + DIST_TRANSFER_EXCHANGE + DIST_REDUCE_KIND_COUNT);
  size_t count = 0;
  for (int kind = DIST_OP_SHARD_TENSOR; names && kind < DIST_OP_TRANSFER; kind++)
    names[count++] = op_names[kind];
  for (int i = 0; names && i < COMPUTE_COUNT; i++)
    names[count++] = compute_names[i];
  for (int kind = DIST_TRANSFER_LOCAL; names && kind <= DIST_TRANSFER_EXCHANGE; kind++)
    for (int reduce = 0; reduce < (kind == DIST_TRANSFER_ALLREDUCE ? DIST_REDUCE_KIND_COUNT : 1);
         reduce++)
      names[count++] = dist_transfer_name((DistTransferKind)kind, (DistReduceKind)reduce);
  return names;
}

bool dist_op_is_reshard(MlirOperation op) {
  DistOpKind kind = dist_op_kind(op);
  return kind == DIST_OP_SHARD_TENSOR || kind == DIST_OP_RESHARD || kind == DIST_OP_BUCKET;
}

bool dist_op_is_transfer(MlirOperation op) {
  return dist_op_kind(op) == DIST_OP_TRANSFER;
}

bool dist_op_combiner(MlirOperation op, DistReduceKind *out_kind) {
  MlirAttribute kind = dist_op_attr(op, "kind");
  if (DIST_IS_NULL(kind))
    return false;
  MlirStringRef name = mlirStringAttrGetValue(kind);
  return dist_reduce_parse(name.data, name.length, out_kind);
}

static MlirAttribute argument_layout(MlirValue argument) {
  MlirBlock block = mlirBlockArgumentGetOwner(argument);
  MlirOperation function = mlirBlockGetParentOperation(block);
  if (!dist_op_is_function(function) || !mlirBlockEqual(block, dist_op_body(function)))
    return (MlirAttribute){0};
  MlirAttribute layout = dist_function_attr(
      function, DIST_ARGUMENT, mlirBlockArgumentGetArgNumber(argument), DIST_ATTR_LAYOUT);
  for (MlirOpOperand use = mlirValueGetFirstUse(argument);
       DIST_IS_NULL(layout) && !mlirOpOperandIsNull(use); use = mlirOpOperandGetNextUse(use))
    if (dist_op_kind(mlirOpOperandGetOwner(use)) == DIST_OP_SHARD_TENSOR)
      layout = dist_op_attr(mlirOpOperandGetOwner(use), "layout");
  return layout;
}

static MlirAttribute result_layout(MlirValue result) {
  MlirOperation op = mlirOpResultGetOwner(result);
  DistOpKind kind = dist_op_kind(op);
  if (kind == DIST_OP_SHARD_TENSOR || kind == DIST_OP_RESHARD)
    return dist_op_attr(op, "layout");
  MlirAttribute list = dist_op_attr(op, kind == DIST_OP_FOREIGN ? DIST_ATTR_LAYOUTS : "layouts");
  intptr_t index = mlirOpResultGetResultNumber(result);
  if (DIST_IS_NULL(list) || !mlirAttributeIsAArray(list) ||
      index >= mlirArrayAttrGetNumElements(list))
    return (MlirAttribute){0};
  return mlirArrayAttrGetElement(list, index);
}

MlirAttribute dist_value_layout(MlirValue value) {
  // Verifiers ask before MLIR has ruled out a cycle of barriers, so `behind` follows at half speed.
  MlirValue behind = value;
  for (bool follow = false; dist_op_kind(dist_value_owner(value)) == DIST_OP_BARRIER;
       follow = !follow) {
    value = mlirOperationGetOperand(dist_value_owner(value), 0);
    if (follow)
      behind = mlirOperationGetOperand(dist_value_owner(behind), 0);
    if (mlirValueEqual(value, behind))
      return (MlirAttribute){0};
  }
  MlirAttribute layout =
      mlirValueIsAOpResult(value) ? result_layout(value) : argument_layout(value);
  return dist_attr_is_layout(layout) ? layout : (MlirAttribute){0};
}

bool dist_op_set_layouts(DistPool *pool, MlirOperation op, const MlirAttribute *layouts) {
  MlirContext context = mlirOperationGetContext(op);
  intptr_t count = mlirOperationGetNumResults(op);
  MlirAttribute *entries = DIST_NEW(pool, MlirAttribute, count);
  if (!entries)
    return false;
  for (intptr_t i = 0; i < count; i++)
    entries[i] = DIST_IS_NULL(layouts[i]) ? mlirUnitAttrGet(context) : layouts[i];
  dist_op_set_attr(op, DIST_ATTR_LAYOUTS, mlirArrayAttrGet(context, count, entries));
  return true;
}

static MlirValue build_unary(DistCursor at, DistOpKind kind, MlirValue input, DistNamedAttr attr) {
  MlirType type = mlirValueGetType(input);
  DistOpSpec spec = {op_names[kind], &input, 1, &type, 1, .attrs = {attr}};
  return mlirOperationGetResult(dist_build(at, &spec), 0);
}

MlirValue dist_build_reshard(DistCursor at, MlirValue input, MlirAttribute layout) {
  return build_unary(at, DIST_OP_RESHARD, input, (DistNamedAttr){"layout", layout});
}

MlirValue dist_build_barrier(DistCursor at, MlirValue input) {
  return build_unary(at, DIST_OP_BARRIER, input, (DistNamedAttr){0});
}

MlirValue dist_build_absent(DistCursor at, MlirType type, MlirAttribute layout) {
  DistOpSpec spec = {
      .name = op_names[DIST_OP_ABSENT],
      .result_types = &type,
      .result_count = 1,
      .attrs = {{"layouts", mlirArrayAttrGet(mlirTypeGetContext(type), 1, &layout)}}};
  return mlirOperationGetResult(dist_build(at, &spec), 0);
}

static MlirAttribute flag_attr(MlirContext context, bool set) {
  return set ? mlirUnitAttrGet(context) : (MlirAttribute){0};
}

MlirOperation dist_build_bucket(DistPool *pool, DistCursor at, const MlirValue *inputs,
                                const MlirAttribute *layouts, size_t count, bool padded) {
  MlirContext context = mlirLocationGetContext(at.location);
  MlirType *types = DIST_NEW(pool, MlirType, count);
  if (!types)
    return (MlirOperation){0};
  for (size_t i = 0; i < count; i++)
    types[i] = mlirValueGetType(inputs[i]);
  DistOpSpec spec = {op_names[DIST_OP_BUCKET],
                     inputs,
                     count,
                     types,
                     count,
                     .attrs = {{"layouts", mlirArrayAttrGet(context, (intptr_t)count, layouts)},
                               {"padded", flag_attr(context, padded)}}};
  return dist_build(at, &spec);
}

MlirLocation *dist_reshard_locations(DistPool *pool, MlirOperation op) {
  MlirLocation location = mlirOperationGetLocation(op);
  intptr_t count = mlirOperationGetNumResults(op);
  MlirLocation *locations = DIST_NEW(pool, MlirLocation, count);
  for (intptr_t i = 0; locations && i < count; i++)
    locations[i] = location;
  if (locations && mlirLocationIsAFused(location) &&
      mlirLocationFusedGetNumLocations(location) == count)
    mlirLocationFusedGetLocations(location, locations);
  return locations;
}

// Reads an alltoall's one grid, or another collective's list of them.
static const int64_t *const *read_grids(DistPool *pool, MlirAttribute attr) {
  bool listed = mlirAttributeIsAArray(attr);
  intptr_t count = listed ? mlirArrayAttrGetNumElements(attr) : 1;
  const int64_t **grids = DIST_NEW(pool, const int64_t *, count);
  size_t length = 0;
  for (intptr_t i = 0; grids && i < count; i++)
    grids[i] = dist_ints_attr_values(listed ? mlirArrayAttrGetElement(attr, i) : attr, &length);
  return grids;
}

static void read_routes(DistPool *pool, MlirAttribute list, DistTransfer *transfer) {
  intptr_t count = mlirArrayAttrGetNumElements(list);
  DistRoute *routes = DIST_NEW(pool, DistRoute, count);
  for (intptr_t i = 0; routes && i < count; i++)
    routes[i] = dist_route_from_attr(mlirArrayAttrGetElement(list, i));
  transfer->routes = routes;
  transfer->route_count = count;
}

static DistReduceKind read_reduce(MlirOperation op, DistTransferKind kind) {
  MlirStringRef name = kind == DIST_TRANSFER_ALLREDUCE
                           ? dist_string_ref(dist_op_name(op) + strlen(DIST_ALLREDUCE_PREFIX))
                           : mlirStringAttrGetValue(dist_op_attr(op, "kind"));
  DistReduceKind reduce = DIST_REDUCE_SUM;
  dist_reduce_parse(name.data, name.length, &reduce);
  return reduce;
}

static bool has_group(DistTransferKind kind) {
  return kind >= DIST_TRANSFER_ALLREDUCE && kind <= DIST_TRANSFER_REDUCE;
}

static bool has_tiles(DistTransferKind kind) {
  return kind == DIST_TRANSFER_REDUCE_SCATTER || kind == DIST_TRANSFER_ALLGATHER;
}

static bool has_routes(DistTransferKind kind) {
  return kind == DIST_TRANSFER_LOCAL || kind == DIST_TRANSFER_EXCHANGE;
}

// The name of the attribute that holds `peer`, or NULL.
static const char *peer_name(DistTransferKind kind) {
  if (kind == DIST_TRANSFER_BROADCAST || kind == DIST_TRANSFER_REDUCE)
    return "root";
  return kind == DIST_TRANSFER_SEND || kind == DIST_TRANSFER_RECV ? "peer" : NULL;
}

bool dist_op_has_bounds(MlirOperation op) {
  MlirAttribute list = dist_op_attr(op, DIST_ATTR_BOUNDS);
  intptr_t count = mlirOperationGetNumOperands(op);
  bool has = !DIST_IS_NULL(list) && !DIST_IS_NULL(dist_op_attr(op, DIST_ATTR_IN_PLACE)) &&
             mlirAttributeIsAArray(list) && mlirArrayAttrGetNumElements(list) == count;
  for (intptr_t i = 0; has && i < count; i++)
    has = mlirAttributeIsADenseI64Array(mlirArrayAttrGetElement(list, i));
  return has;
}

bool dist_transfer_read(DistPool *pool, MlirOperation op, DistTransfer *out_transfer) {
  DistTransferKind kind = dist_op_transfer_kind(op);
  DistTransfer transfer = {
      .kind = kind,
      .padded = has_tiles(kind) && !DIST_IS_NULL(dist_op_attr(op, "padded")),
      .in_place =
          kind == DIST_TRANSFER_ALLGATHER && !DIST_IS_NULL(dist_op_attr(op, DIST_ATTR_IN_PLACE)),
      .intermediate = !DIST_IS_NULL(dist_op_attr(op, DIST_ATTR_INTERMEDIATE)),
  };
  if (has_group(kind))
    transfer.group.items = dist_ints_attr_values(dist_op_attr(op, "group"), &transfer.group.count);
  if (peer_name(kind))
    transfer.peer = dist_attr_int_or(dist_op_attr(op, peer_name(kind)), -1);
  if (kind == DIST_TRANSFER_ALLREDUCE || kind == DIST_TRANSFER_REDUCE_SCATTER ||
      kind == DIST_TRANSFER_REDUCE)
    transfer.reduce = read_reduce(op, kind);
  bool alltoall = kind == DIST_TRANSFER_ALLTOALL;
  if (alltoall || kind == DIST_TRANSFER_REDUCE_SCATTER)
    transfer.split = read_grids(pool, dist_op_attr(op, alltoall ? "split" : "tiles"));
  if (alltoall || kind == DIST_TRANSFER_ALLGATHER)
    transfer.concat = read_grids(pool, dist_op_attr(op, alltoall ? "concat" : "tiles"));
  if (transfer.in_place && dist_op_has_bounds(op))
    transfer.bounds = read_grids(pool, dist_op_attr(op, DIST_ATTR_BOUNDS));
  if (has_routes(kind))
    read_routes(pool, dist_op_attr(op, "routes"), &transfer);
  dist_dynamic_cuts_read(pool, dist_op_attr(op, DIST_ATTR_DYNAMIC_CUTS), &transfer);
  MlirAttribute tensors = dist_op_attr(op, DIST_ATTR_TENSORS);
  size_t count = 0;
  if (!DIST_IS_NULL(tensors) && mlirAttributeIsADenseI64Array(tensors))
    transfer.tensors = dist_ints_attr_values(tensors, &count);
  *out_transfer = transfer;
  return !pool->exhausted;
}

static MlirAttribute grid_attr(MlirValue tensor, const int64_t *grid) {
  MlirType type = mlirValueGetType(tensor);
  return dist_ints_attr(mlirTypeGetContext(type), grid, mlirShapedTypeGetRank(type));
}

static MlirAttribute tiles_attr(DistPool *pool, MlirContext context, const int64_t *const *grids,
                                const DistTransferValues *values) {
  MlirAttribute *entries = DIST_NEW(pool, MlirAttribute, values->operand_count);
  if (!entries)
    return (MlirAttribute){0};
  for (size_t i = 0; i < values->operand_count; i++)
    entries[i] = grid_attr(values->operands[i], grids[i]);
  return mlirArrayAttrGet(context, (intptr_t)values->operand_count, entries);
}

static MlirAttribute bounds_attr(DistPool *pool, MlirContext context, const DistTransfer *transfer,
                                 size_t count) {
  MlirAttribute *entries = transfer->bounds ? DIST_NEW(pool, MlirAttribute, count) : NULL;
  for (size_t i = 0; entries && i < count; i++)
    entries[i] = dist_ints_attr(context, transfer->bounds[i], transfer->group.count + 1);
  return entries ? mlirArrayAttrGet(context, (intptr_t)count, entries) : (MlirAttribute){0};
}

static MlirAttribute routes_attr(DistPool *pool, MlirContext context,
                                 const DistTransfer *transfer) {
  MlirAttribute *entries = DIST_NEW(pool, MlirAttribute, transfer->route_count);
  for (size_t i = 0; entries && i < transfer->route_count; i++)
    entries[i] = dist_route_attr(pool, context, &transfer->routes[i]);
  return pool->exhausted ? (MlirAttribute){0}
                         : mlirArrayAttrGet(context, (intptr_t)transfer->route_count, entries);
}

// The attributes that depend on the op's kind. Returns the end of the list.
static DistNamedAttr *describe_kind(DistPool *pool, MlirContext context,
                                    const DistTransfer *transfer, const DistTransferValues *values,
                                    DistNamedAttr *attr) {
  DistTransferKind kind = transfer->kind;
  if (has_group(kind))
    *attr++ = (DistNamedAttr){
        "group", dist_ints_attr(context, transfer->group.items, transfer->group.count)};
  if (peer_name(kind))
    *attr++ = (DistNamedAttr){peer_name(kind), dist_int_attr(context, transfer->peer)};
  if (kind == DIST_TRANSFER_REDUCE_SCATTER || kind == DIST_TRANSFER_REDUCE)
    *attr++ =
        (DistNamedAttr){"kind", dist_string_attr(context, dist_reduce_name(transfer->reduce))};
  if (has_tiles(kind)) {
    const int64_t *const *grids =
        kind == DIST_TRANSFER_ALLGATHER ? transfer->concat : transfer->split;
    *attr++ = (DistNamedAttr){"tiles", tiles_attr(pool, context, grids, values)};
    *attr++ = (DistNamedAttr){"padded", flag_attr(context, transfer->padded)};
  }
  if (transfer->in_place) {
    *attr++ = (DistNamedAttr){DIST_ATTR_IN_PLACE, flag_attr(context, true)};
    *attr++ = (DistNamedAttr){DIST_ATTR_BOUNDS,
                              bounds_attr(pool, context, transfer, values->operand_count)};
  }
  if (kind == DIST_TRANSFER_ALLTOALL) {
    *attr++ = (DistNamedAttr){"split", grid_attr(values->operands[0], transfer->split[0])};
    *attr++ = (DistNamedAttr){"concat", grid_attr(values->operands[0], transfer->concat[0])};
  }
  if (has_routes(kind))
    *attr++ = (DistNamedAttr){"routes", routes_attr(pool, context, transfer)};
  return attr;
}

MlirOperation dist_transfer_build(DistPool *pool, DistCursor at, const DistTransfer *transfer,
                                  const DistTransferValues *values) {
  MlirContext context = mlirLocationGetContext(at.location);
  DistOpSpec spec = {.name = dist_transfer_name(transfer->kind, transfer->reduce),
                     .operands = values->operands,
                     .operand_count = values->operand_count,
                     .result_types = values->result_types,
                     .result_count = values->result_count};
  DistNamedAttr *attr = describe_kind(pool, context, transfer, values, spec.attrs);
  if (values->result_layouts && values->result_count)
    *attr++ = (DistNamedAttr){"layouts", mlirArrayAttrGet(context, (intptr_t)values->result_count,
                                                          values->result_layouts)};
  if (transfer->tensors)
    *attr++ = (DistNamedAttr){
        DIST_ATTR_TENSORS,
        dist_ints_attr(context, transfer->tensors, values->operand_count + values->result_count)};
  else
    *attr++ =
        (DistNamedAttr){DIST_ATTR_DYNAMIC_CUTS, dist_dynamic_cuts_attr(pool, context, transfer)};
  *attr = (DistNamedAttr){DIST_ATTR_INTERMEDIATE, flag_attr(context, transfer->intermediate)};
  return pool->exhausted ? (MlirOperation){0} : dist_build(at, &spec);
}
