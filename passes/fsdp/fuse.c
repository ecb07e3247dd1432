// Joins gathers and scatters into buckets. Members of a bucket share a layer, a direction, a mesh
// axis and an element type, so each bucket becomes one collective.
#include "passes/fsdp/fsdp.h"

typedef enum Phase { GATHER_FORWARD, GATHER_BACKWARD, SCATTER } Phase;

// Compared as bytes, so it has no padding.
typedef struct Key {
  int64_t phase, layer, axis, element;
  MlirAttribute mesh;
} Key;

typedef struct Bucket {
  Key key;
  DIST_VECTOR(MlirOperation) members;
  int64_t bytes; // of the gathered tensors, on one rank
} Bucket;

typedef struct Fuser {
  DistFsdp *fsdp;
  DistMap open; // key -> the bucket that is still filling
  DIST_VECTOR(Bucket *) buckets;
} Fuser;

static bool add_member(Fuser *fuser, MlirOperation op, Phase phase, const DistStoredPort *port) {
  DistPool *pool = fuser->fsdp->pool;
  DistShape shape;
  dist_shape_from_type(mlirValueGetType(mlirOperationGetResult(op, 0)), &shape);
  DistLayout gathered = dist_layout_from_attr(port->gathered);
  int64_t bytes = dist_layout_shard_bytes(&gathered, &shape);
  Key key = {phase, port->layer, port->axis, shape.element, dist_layout_attr_mesh(port->stored)};
  Bucket *bucket = dist_map_get(&fuser->open, &key, sizeof key);
  if (!bucket || port->layer == DIST_NO_LAYER ||
      bucket->bytes + bytes > fuser->fsdp->options->bucket_bytes) {
    bucket = dist_pool_copy(pool, &(Bucket){.key = key}, 1, sizeof *bucket);
    if (!bucket || !DIST_PUSH(pool, &fuser->buckets, bucket) ||
        !dist_map_put(pool, &fuser->open, &key, sizeof key, bucket))
      return false;
  }
  bucket->bytes += bytes;
  return DIST_PUSH(pool, &bucket->members, op);
}

// Reads and removes a mark; NULL for an op that has none.
static const DistStoredPort *take_port(const DistFsdp *fsdp, MlirOperation op, DistSide side) {
  const char *mark = side == DIST_ARGUMENT ? DIST_FSDP_GATHER : DIST_FSDP_SCATTER;
  int64_t number = dist_attr_int_or(dist_op_attr(op, mark), -1);
  if (number < 0 || (size_t)number >= dist_function_count(fsdp->function, side))
    return NULL;
  dist_op_set_attr(op, mark, (MlirAttribute){0});
  return DIST_IS_NULL(fsdp->ports[side][number].stored) ? NULL : &fsdp->ports[side][number];
}

// A gradient that no rank of the axis has a term of is just sliced.
static bool reduces_along_axis(MlirOperation scatter, const DistStoredPort *port) {
  MlirAttribute source = dist_value_layout(mlirOperationGetOperand(scatter, 0));
  return mlirAttributeEqual(dist_layout_attr_mesh(source), dist_layout_attr_mesh(port->stored)) &&
         dist_layout_from_attr(source).placements[port->axis].kind == DIST_PARTIAL;
}

// What follows a scatter moves to the end, so that its bucket can stand where its last member does.
static bool collect_members(Fuser *fuser, const DistTimeline *timeline) {
  bool *follows_scatter = DIST_NEW(timeline->pool, bool, timeline->count);
  if (!follows_scatter)
    return false;
  for (size_t index = 0; index < timeline->count; index++) {
    const DistTask *task = &timeline->tasks[index];
    for (size_t i = 0; i < task->inputs.count; i++)
      if (task->inputs.items[i].maker)
        follows_scatter[index] |= follows_scatter[task->inputs.items[i].maker->index];
    if (follows_scatter[index])
      mlirOperationMoveBefore(task->op, timeline->end.op);
    if (dist_op_kind(task->op) != DIST_OP_RESHARD)
      continue;
    const DistStoredPort *parameter = take_port(fuser->fsdp, task->op, DIST_ARGUMENT);
    const DistStoredPort *gradient = take_port(fuser->fsdp, task->op, DIST_RESULT);
    if (dist_op_is_unused(task->op))
      continue;
    Phase phase = task->is_forward ? GATHER_FORWARD : GATHER_BACKWARD;
    if (parameter && !add_member(fuser, task->op, phase, parameter))
      return false;
    // A gradient that follows a scatter could be waiting for the very bucket that it would join.
    if (gradient && !follows_scatter[index] && reduces_along_axis(task->op, gradient)) {
      follows_scatter[index] = true;
      if (!add_member(fuser, task->op, SCATTER, gradient))
        return false;
    }
  }
  return true;
}

// The source with just this axis reduce-scattered. Any other axis, such as HSDP's replicated one,
// is reduced afterwards, when there is less to move.
static MlirAttribute scattered_along(MlirAttribute source, MlirAttribute stored, int axis) {
  DistLayout layout = dist_layout_from_attr(source);
  layout = dist_layout_with(
      &layout, axis,
      (DistPlacement){DIST_SHARD, .dim = dist_layout_from_attr(stored).placements[axis].dim});
  return dist_layout_attr_on(dist_layout_attr_mesh(source), layout.placements);
}

// A shard's cast, and the barrier of a second gather, come with it.
static void bring_shard(MlirValue shard, MlirOperation before) {
  while (mlirValueIsAOpResult(shard)) {
    MlirOperation op = dist_value_owner(shard);
    mlirOperationMoveBefore(op, before);
    before = op;
    shard = mlirOperationGetOperand(op, 0);
  }
}

// One op for all members, recorded as a gather or a scatter. Null when memory runs out.
static MlirOperation build(DistFsdp *fsdp, const Bucket *bucket, const MlirValue *inputs,
                           const MlirAttribute *layouts, bool padded) {
  size_t count = bucket->members.count;
  MlirLocation *locations = DIST_NEW(fsdp->pool, MlirLocation, count);
  if (!locations)
    return (MlirOperation){0};
  for (size_t i = 0; i < count; i++)
    locations[i] = mlirOperationGetLocation(bucket->members.items[i]);
  bool scatters = bucket->key.phase == SCATTER;
  DistCursor at = dist_cursor_before(bucket->members.items[scatters ? count - 1 : 0]);
  at.location = mlirLocationFusedGet(mlirOperationGetContext(fsdp->function), (intptr_t)count,
                                     locations, (MlirAttribute){0});
  for (size_t i = 1; !scatters && i < count; i++)
    bring_shard(inputs[i], at.before);
  MlirOperation op = dist_build_bucket(fsdp->pool, at, inputs, layouts, count, padded);
  DistMap *set = scatters ? &fsdp->scatters : &fsdp->gathers;
  if (DIST_IS_NULL(op) || !dist_map_put(fsdp->pool, set, &op, sizeof op, fsdp))
    return (MlirOperation){0};
  return op;
}

static bool fuse_bucket(DistFsdp *fsdp, const Bucket *bucket) {
  size_t count = bucket->members.count;
  MlirValue *values = DIST_NEW(fsdp->pool, MlirValue, count);
  MlirAttribute *first = DIST_NEW(fsdp->pool, MlirAttribute, count);
  MlirAttribute *last = DIST_NEW(fsdp->pool, MlirAttribute, count);
  if (!values || !first || !last)
    return false;
  bool has_second_step = false;
  for (size_t i = 0; i < count; i++) {
    values[i] = mlirOperationGetOperand(bucket->members.items[i], 0);
    first[i] = last[i] = dist_op_attr(bucket->members.items[i], "layout");
    if (bucket->key.phase == SCATTER)
      first[i] = scattered_along(dist_value_layout(values[i]), last[i], (int)bucket->key.axis);
    has_second_step |= !mlirAttributeEqual(first[i], last[i]);
  }
  MlirOperation op = build(fsdp, bucket, values, first, true);
  if (has_second_step && !DIST_IS_NULL(op)) {
    const MlirValue *shards = dist_op_results(fsdp->pool, op);
    op = shards ? build(fsdp, bucket, shards, last, false) : (MlirOperation){0};
  }
  for (size_t i = 0; !DIST_IS_NULL(op) && i < count; i++) {
    MlirValue result = mlirOperationGetResult(op, (intptr_t)i);
    dist_op_replace(bucket->members.items[i], &result);
  }
  return !DIST_IS_NULL(op);
}

bool dist_fsdp_fuse(DistFsdp *fsdp) {
  Fuser fuser = {.fsdp = fsdp};
  const DistTimeline *timeline = dist_timeline_read(fsdp->pool, fsdp->function);
  if (!timeline || !collect_members(&fuser, timeline))
    return false;
  for (size_t i = 0; i < fuser.buckets.count; i++)
    if (!fuse_bucket(fsdp, fuser.buckets.items[i]))
      return false;
  return true;
}
