// Tensors with one layout on each side. They take the rules, as the compiler's reshards do.
#include "planner/library/build.h"
#include "planner/reshard/bucket.h"
#include "planner/reshard/request.h"
#include "planner/reshard/route_count.h"

static const DistplanPort *port_of(const DistplanMove *move, DistSide side) {
  return move->tensor->ports[side].items[0];
}

// What all tensors with one shape and the same layouts share. Its key has no padding.
typedef struct Analysis {
  struct {
    DistShape shape;
    const DistLayout *src, *dst;
    int64_t cast;
  } key;
  DistRequest *request;
  DistBucketNeeds needs;
  double routes;
} Analysis;

// A request that fails with no error has run out of memory, perhaps in a pool of its own.
static bool report(DistplanBuild *build, const DistplanMove *move) {
  build->program.pool->exhausted |= !move->request->error;
  return dist_program_fail(&build->program, dist_entry_location(move->tensor), "%s",
                           dist_request_error(move->request));
}

static bool analyse(DistplanBuild *build, DistplanMove *move, Analysis *analysis) {
  const DistShape *shape = &analysis->key.shape;
  const DistLayout *src = analysis->key.src, *dst = analysis->key.dst;
  DistPlanOptions options = {.max_scratch = build->plan->max_scratch,
                             .ranks_per_node = build->plan->ranks_per_node,
                             .cast = (DistCastEnd)analysis->key.cast,
                             .groups = &build->groups};
  move->request = analysis->request =
      dist_request_create(build->program.pool, shape, src, dst, &options);
  if (!move->request)
    return false;
  analysis->needs = dist_bucket_needs_between(shape, src, dst);
  if (!dist_roles_split_by_piece(&build->roles, shape, src) ||
      !dist_roles_split_by_piece(&build->roles, shape, dst))
    return false;
  return (dist_bucket_needs_add_intermediates(&analysis->needs, move->request) &&
          dist_request_count_routes(move->request, false,
                                    DIST_DEFAULT_BUCKET_BYTES / (analysis->needs.bytes + 1) + 1,
                                    &analysis->routes)) ||
         report(build, move);
}

bool dist_measure_by_layouts(DistplanBuild *build, DistPool *pool, DistplanMove *move) {
  pool = build->program.pool; // the analysis outlives this call
  Analysis fresh = {.key = {move->tensor->shape, port_of(move, DIST_ARGUMENT)->layout,
                            port_of(move, DIST_RESULT)->layout, dist_entry_cast(move->tensor)}};
  fresh.key.shape.element = dist_entry_wire_type(move->tensor);
  Analysis *analysis = dist_map_get(&build->requests, &fresh.key, sizeof fresh.key);
  if (!analysis) {
    analysis = dist_pool_copy(pool, &fresh, 1, sizeof fresh);
    if (!analysis || !analyse(build, move, analysis) ||
        !dist_map_put(pool, &build->requests, &fresh.key, sizeof fresh.key, analysis))
      return false;
    build->routes += analysis->routes;
  }
  move->request = analysis->request;
  move->needs = analysis->needs;
  return true;
}

// One rank's part in a bucket.
typedef struct Reshard {
  DistBucket bucket;
  DistplanBuild *build;
  const DistplanMove *moves;
  const DistView **views; // of each tensor, after the steps so far
} Reshard;

static bool piece_shape(const Reshard *reshard, size_t member, const DistLayout *layout,
                        DistShape *out_shape) {
  return dist_layout_local_shape(layout, &reshard->moves[member].tensor->shape,
                                 reshard->bucket.rank, out_shape);
}

static DistBuilder builder_for(const Reshard *reshard, size_t member) {
  return dist_build_rank(reshard->build, reshard->bucket.rank, reshard->moves[member].tensor);
}

// The instruction outlives the steps, and keeps their grids.
static const int64_t *const *keep_grids(const Reshard *reshard, const int64_t *const *grids,
                                        const DistTensorPlans *plans) {
  const int64_t **kept = DIST_NEW(reshard->bucket.pool, const int64_t *, plans->count);
  for (size_t at = 0; kept && at < plans->count; at++)
    if (grids[at])
      kept[at] = dist_pool_copy(reshard->build->program.pool, grids[at],
                                (size_t)plans->items[at]->shape.dim_count, sizeof **grids);
  return kept;
}

static bool build_transfer(void *state, const DistTransfer *planned,
                           const DistTransferPlans *plans) {
  const Reshard *reshard = state;
  const DistBucket *bucket = &reshard->bucket;
  size_t operands = plans->operands.count, results = plans->results.count;
  DistShape *shapes = DIST_NEW(bucket->pool, DistShape, operands + results);
  const DistView **views = DIST_NEW(bucket->pool, const DistView *, operands + results);
  DistTransfer transfer = *planned;
  const DistTensorPlans *members = operands ? &plans->operands : &plans->results;
  transfer.split = keep_grids(reshard, planned->split, members);
  transfer.concat = keep_grids(reshard, planned->concat, members);
  if (bucket->pool->exhausted || reshard->build->program.pool->exhausted)
    return false;
  for (size_t at = 0; at < operands; at++) {
    const DistTensorPlan *plan = plans->operands.items[at];
    piece_shape(reshard, (size_t)(plan - bucket->plans), plan->step->src, &shapes[at]);
    views[at] = reshard->views[plan - bucket->plans];
    shapes[at].element = dist_view_type(views[at]);
  }
  for (size_t at = 0; at < results; at++) {
    const DistTensorPlan *plan = plans->results.items[at];
    piece_shape(reshard, (size_t)(plan - bucket->plans), plan->step->dst, &shapes[operands + at]);
    shapes[operands + at].element = reshard->moves[plan - bucket->plans].tensor->target_element;
  }
  DistBuilder builder = builder_for(reshard, (size_t)(plans->first - bucket->plans));
  if (!dist_builder_transfer(&builder, dist_transfer_name(transfer.kind, transfer.reduce),
                             &transfer,
                             &(DistTransferPieces){operands, results, shapes, .views = views}))
    return false;
  for (size_t at = 0; at < results; at++)
    reshard->views[plans->results.items[at] - bucket->plans] = views[operands + at];
  return true;
}

static bool begin_member(const Reshard *reshard, size_t member) {
  const DistplanMove *move = &reshard->moves[member];
  const DistplanPort *source = port_of(move, DIST_ARGUMENT);
  DistShape piece;
  if (piece_shape(reshard, member, source->layout, &piece)) {
    DistBuilder builder = builder_for(reshard, member);
    reshard->views[member] = dist_build_argument(&builder, source->index, &piece);
    if (!reshard->views[member])
      return false;
  }
  return dist_bucket_plan(&reshard->bucket, member, (DistBucketTensor){.request = move->request}) ||
         report(reshard->build, move);
}

static bool build_rank(DistplanBuild *build, DistPool *pool, int64_t rank,
                       const DistplanMove *moves, size_t count) {
  Reshard reshard = {
      {pool, rank, DIST_NEW(pool, DistTensorPlan, count), count, build_transfer, &reshard},
      build,
      moves,
      DIST_NEW(pool, const DistView *, count)};
  bool ok = reshard.bucket.plans && reshard.views;
  for (size_t member = 0; ok && member < count; member++)
    ok = begin_member(&reshard, member);
  ok = ok && dist_bucket_visit_transfers(&reshard.bucket);
  for (size_t member = 0; ok && member < count; member++) {
    DistBuilder builder = builder_for(&reshard, member);
    ok = !reshard.bucket.plans[member].is_held ||
         dist_build_result(&builder, port_of(&moves[member], DIST_RESULT)->index,
                           reshard.views[member]);
  }
  return ok;
}

bool dist_note_by_layouts(DistplanBuild *build, DistPool *pool, const DistplanMove *moves,
                          size_t count) {
  DistBucketTensor *tensors = DIST_NEW(pool, DistBucketTensor, count);
  for (size_t member = 0; tensors && member < count; member++)
    tensors[member].request = moves[member].request;
  return tensors &&
         dist_roles_add_bucket(&build->roles, tensors, count, dist_entry_location(moves->tensor));
}

bool dist_build_by_layouts(DistplanBuild *build, DistPool *pool, const DistplanMove *moves,
                           size_t count) {
  DIST_VECTOR(int64_t) ranks = {0};
  for (size_t member = 0; member < count; member++)
    for (DistSide side = DIST_ARGUMENT; side <= DIST_RESULT; side++) {
      const DistMesh *mesh = &port_of(&moves[member], side)->layout->mesh;
      for (int64_t position = dist_mesh_size(mesh); position-- > 0;) {
        int64_t rank = dist_mesh_rank(mesh, position);
        if (dist_rank_leads(&build->program, (size_t)rank) && build->tallies[rank]++ == 0 &&
            !DIST_PUSH(pool, &ranks, rank))
          return false;
      }
    }
  bool ok = true;
  for (size_t at = 0; ok && at < ranks.count; at++) {
    DistPool steps = {0};
    build->tallies[ranks.items[at]] = 0;
    ok = build_rank(build, &steps, ranks.items[at], moves, count);
    pool->exhausted |= steps.exhausted;
    dist_pool_release(&steps);
  }
  return ok;
}
