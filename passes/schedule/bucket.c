// --dist-bucket-reshards. One sweep over a body keeps one bucket open. A reshard joins it if it
// does not depend on a member and the limits hold; otherwise the bucket is built and the reshard
// opens the next. A bucket goes where its last member was, and the ops that depend on it wait
// behind it.
//
// Memory: waiting keeps tensors alive for longer. So only reshards whose piece does not grow wait
// through compute, which leaves gathers beside their uses, and a bucket's size bounds the rest.
#include "passes/common/passes.h"
#include "passes/reshard/plans.h"
#include "planner/reshard/bucket_needs.h"

#include <math.h>

// Where an op stands in its body.
typedef struct Place {
  MlirOperation op;
  int64_t order;
  int64_t compute;    // the compute ops before it
  int64_t fences;     // the ops before it that nothing may move past together with compute
  int64_t depends_on; // the number of the last bucket that it is in, or waits for
} Place;

// What one reshard needs, or all the members of a bucket.
typedef struct Needs {
  DistBucketNeeds room;
  MlirAttribute mesh; // null unless they may move past compute
} Needs;

typedef struct Bucketer {
  DistPool *pool;
  const DistOptions *options;
  DistPlanCache *plans;
  DistMap places; // op -> Place

  // The open bucket.
  int64_t number; // from 1
  DIST_VECTOR(Place *) members, waiting;
  Needs needs;
  double held_bytes; // of other tensors that the waiting ops keep alive
} Bucketer;

static Place *place_of(const Bucketer *bucketer, MlirOperation op) {
  return dist_map_get(&bucketer->places, &op, sizeof op);
}

// Hand-offs between meshes, buckets and barriers are where another pass has fixed the schedule.
static bool is_fence(MlirOperation op) {
  DistOpKind kind = dist_op_kind(op);
  if (kind != DIST_OP_RESHARD)
    return kind != DIST_OP_FOREIGN && kind != DIST_OP_SHARD_TENSOR;
  MlirAttribute src = dist_value_layout(mlirOperationGetOperand(op, 0));
  return DIST_IS_NULL(src) ||
         !mlirAttributeEqual(dist_layout_attr_mesh(src),
                             dist_layout_attr_mesh(dist_op_attr(op, "layout")));
}

// Views and the constants that they take stand between the moves of any checkpoint.
static bool is_compute(MlirOperation op) {
  return dist_op_kind(op) == DIST_OP_FOREIGN && !dist_op_is(op, "arith.constant") &&
         dist_view_op_read(op).kind == DIST_VIEW_NONE;
}

static bool number_ops(Bucketer *bucketer, MlirBlock body) {
  Place place = {0};
  DIST_FOR_EACH_OP(op, body) {
    place.op = op;
    Place *copy = dist_pool_copy(bucketer->pool, &place, 1, sizeof place);
    if (!copy || !dist_map_put(bucketer->pool, &bucketer->places, &op, sizeof op, copy))
      return false;
    place.order++;
    place.compute += is_compute(op);
    place.fences += is_fence(op);
  }
  return true;
}

static bool depends_on_bucket(const Bucketer *bucketer, MlirOperation op) {
  const Place *place = place_of(bucketer, op);
  return place && place->depends_on == bucketer->number;
}

static void mark_with_users(const Bucketer *bucketer, Place *place) {
  MlirBlock body = mlirOperationGetBlock(place->op);
  place->depends_on = bucketer->number;
  for (intptr_t i = 0; i < mlirOperationGetNumResults(place->op); i++) {
    for (MlirOpOperand use = mlirValueGetFirstUse(mlirOperationGetResult(place->op, i));
         !mlirOpOperandIsNull(use); use = mlirOpOperandGetNextUse(use)) {
      MlirOperation user = mlirOpOperandGetOwner(use);
      while (!mlirBlockEqual(mlirOperationGetBlock(user), body))
        user = mlirOperationGetParentOperation(user);
      place_of(bucketer, user)->depends_on = bucketer->number;
    }
  }
}

// What keeping a value alive costs a rank. Arguments and constants are there anyway.
static double held_bytes(const Bucketer *bucketer, MlirValue value) {
  MlirOperation maker = dist_value_owner(value);
  DistShape shape;
  if (DIST_IS_NULL(maker) || mlirOperationGetNumOperands(maker) == 0 ||
      dist_op_is_folded_view(maker) || depends_on_bucket(bucketer, maker) ||
      !dist_shape_from_type(mlirValueGetType(value), &shape))
    return 0;
  MlirAttribute attr = dist_value_layout(value);
  if (DIST_IS_NULL(attr) || dist_shape_is_dynamic(&shape))
    return INFINITY;
  DistLayout layout = dist_layout_from_attr(attr);
  return (double)dist_layout_shard_bytes(&layout, &shape);
}

static bool make_wait(Bucketer *bucketer, Place *place) {
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(place->op); i++)
    bucketer->held_bytes += held_bytes(bucketer, mlirOperationGetOperand(place->op, i));
  mark_with_users(bucketer, place);
  return DIST_PUSH(bucketer->pool, &bucketer->waiting, place);
}

// Fills in all but the intermediates, unless it is a move through views. False for a reshard that
// must go alone.
static bool measure(const Bucketer *bucketer, MlirOperation op, Needs *needs) {
  MlirValue input = mlirOperationGetOperand(op, 0);
  MlirAttribute src_attr = dist_value_layout(input);
  if (dist_op_is_folded_view(dist_value_owner(input)))
    return true;
  DistShape shape;
  if (DIST_IS_NULL(src_attr) || !dist_shape_from_type(mlirValueGetType(input), &shape) ||
      dist_shape_is_dynamic(&shape))
    return false;
  DistLayout src = dist_layout_from_attr(src_attr);
  DistLayout dst = dist_layout_from_attr(dist_op_attr(op, "layout"));
  needs->room = dist_bucket_needs_between(&shape, &src, &dst);
  if (!is_fence(op) && needs->room.dst_bytes <= needs->room.src_bytes)
    needs->mesh = dist_layout_attr_mesh(src_attr);
  return needs->room.bytes <= bucketer->options->bucket_bytes;
}

// Asks the planner whether the reshard communicates, and what its intermediates take.
static bool consult_planner(Bucketer *bucketer, MlirOperation op, Needs *needs,
                            bool *out_communicates) {
  DistRequest *request = dist_reshard_request(bucketer->plans, bucketer->options, op, 0);
  if (!request)
    return false;
  DistSummary summary = {0};
  bool planned = dist_request_summarize(request, &summary) &&
                 dist_bucket_needs_add_intermediates(&needs->room, request);
  if (dist_request_views(request))
    needs->room = dist_request_views(request)->needs;
  *out_communicates =
      summary.total_bytes > 0 && needs->room.bytes <= bucketer->options->bucket_bytes;
  return planned || dist_op_error(op, "%s", dist_request_error(request));
}

static Needs combine(Needs a, Needs b) {
  return (Needs){dist_bucket_needs_combine(a.room, b.room),
                 mlirAttributeEqual(a.mesh, b.mesh) ? a.mesh : (MlirAttribute){0}};
}

static bool can_join(const Bucketer *bucketer, const Place *place, Needs all) {
  const Place *first = bucketer->members.items[0];
  bool may_move = place->compute == first->compute ||
                  (!DIST_IS_NULL(all.mesh) && place->fences == first->fences);
  return may_move && place->depends_on != bucketer->number &&
         (double)all.room.bytes + bucketer->held_bytes <= (double)bucketer->options->bucket_bytes &&
         dist_bucket_fits_scratch(all.room, bucketer->options->max_scratch);
}

static bool build_bucket(Bucketer *bucketer) {
  size_t count = bucketer->members.count;
  MlirValue *inputs = DIST_NEW(bucketer->pool, MlirValue, count);
  MlirAttribute *layouts = DIST_NEW(bucketer->pool, MlirAttribute, count);
  MlirLocation *locations = DIST_NEW(bucketer->pool, MlirLocation, count);
  if (!inputs || !layouts || !locations)
    return false;
  for (size_t i = 0; i < count; i++) {
    MlirOperation member = bucketer->members.items[i]->op;
    inputs[i] = mlirOperationGetOperand(member, 0);
    layouts[i] = dist_op_attr(member, "layout");
    locations[i] = mlirOperationGetLocation(member);
  }
  const Place *last = bucketer->members.items[count - 1];
  DistCursor at = dist_cursor_before(last->op);
  at.location = mlirLocationFusedGet(mlirOperationGetContext(last->op), (intptr_t)count, locations,
                                     (MlirAttribute){0});
  MlirOperation bucket = dist_build_bucket(bucketer->pool, at, inputs, layouts, count, false);
  if (DIST_IS_NULL(bucket))
    return false;
  for (size_t i = 0; i < bucketer->waiting.count; i++)
    if (bucketer->waiting.items[i]->order < last->order)
      mlirOperationMoveBefore(bucketer->waiting.items[i]->op, last->op);
  for (size_t i = 0; i < count; i++) {
    MlirValue result = mlirOperationGetResult(bucket, (intptr_t)i);
    dist_op_replace(bucketer->members.items[i]->op, &result);
  }
  return true;
}

static bool close_bucket(Bucketer *bucketer) {
  bool built = bucketer->members.count < 2 || build_bucket(bucketer);
  bucketer->number++;
  bucketer->members.count = bucketer->waiting.count = 0;
  bucketer->held_bytes = 0;
  return built;
}

static bool visit_op(Bucketer *bucketer, MlirOperation op) {
  Needs needs = {0};
  bool communicates = false;
  if (dist_op_kind(op) == DIST_OP_RESHARD && measure(bucketer, op, &needs) &&
      !consult_planner(bucketer, op, &needs, &communicates))
    return false;
  Place *place = place_of(bucketer, op);
  if (!communicates)
    return place->depends_on != bucketer->number || make_wait(bucketer, place);
  if (bucketer->members.count && can_join(bucketer, place, combine(bucketer->needs, needs)))
    needs = combine(bucketer->needs, needs);
  else if (!close_bucket(bucketer))
    return false;
  bucketer->needs = needs;
  mark_with_users(bucketer, place);
  return DIST_PUSH(bucketer->pool, &bucketer->members, place);
}

static bool bucket_body(Bucketer *bucketer, MlirBlock body) {
  if (!number_ops(bucketer, body))
    return false;
  DIST_FOR_EACH_OP(op, body) {
    if (!visit_op(bucketer, op))
      return false;
  }
  return close_bucket(bucketer);
}

bool dist_pass_bucket_reshards(DistPool *pool, MlirOperation module, const DistOptions *options) {
  if (dist_module_stage(module) != DIST_STAGE_GLOBAL)
    return true;
  DistPlanCache own_plans = {.pool = pool};
  DIST_FOR_EACH_OP(function, dist_op_body(module)) {
    Bucketer bucketer = {pool, options, .plans = options->plans ? options->plans : &own_plans,
                         .number = 1};
    bool straight = dist_op_is_function(function) &&
                    DIST_IS_NULL(mlirBlockGetNextInRegion(dist_op_body(function)));
    if (straight && options->bucket_bytes > 0 && !bucket_body(&bucketer, dist_op_body(function)))
      return false;
  }
  return true;
}
