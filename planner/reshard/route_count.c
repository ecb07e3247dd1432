// Ranks that hold a piece, want one, or both, do different work, so each kind is sampled on its
// own. A rank that serves many others may be missed, but each of its routes has a counterpart on
// one of those, so the count is then low by half at most.
#include "planner/reshard/route_count.h"

#include "planner/reshard/bucket.h"
#include "planner/reshard/tiling.h"

enum { SAMPLES = 12 };

typedef struct Census {
  DistRequest *request;
  bool padded;
  int64_t together;
  double routes;
} Census;

static bool count_transfer(void *routes, const DistTransfer *transfer,
                           const DistTransferPlans *plans) {
  *(size_t *)routes +=
      transfer->route_count > plans->results.count ? transfer->route_count : plans->results.count;
  return true;
}

// Only collectives change when tensors travel together.
static bool has_collective(DistSteps steps) {
  for (size_t i = 0; i < steps.count; i++)
    if (steps.items[i].group.count > 0)
      return true;
  return false;
}

static bool count_rank(const Census *census, int64_t rank, double *out_routes) {
  DistRequest *request = census->request;
  DistPool pool = {0};
  DistTensorPlan plans[DIST_MANY_TENSORS] = {0};
  size_t routes = 0;
  DistBucket bucket = {&pool, rank, plans, 1, count_transfer, &routes};
  bool ok = dist_bucket_plan(&bucket, 0, (DistBucketTensor){request, census->padded});
  while (ok && has_collective(plans->steps) &&
         (int64_t)bucket.count < dist_least(census->together, DIST_MANY_TENSORS))
    plans[bucket.count++] = *plans;
  ok = ok && dist_bucket_visit_transfers(&bucket);
  *out_routes = (double)routes / (double)bucket.count;
  request->pool->exhausted |= pool.exhausted;
  dist_pool_release(&pool);
  return ok;
}

// Steps of the golden ratio keep the samples from all having one coordinate along some axis. The
// busiest sample stands only for itself.
static bool count_ranks(Census *census, const int64_t *ranks, size_t count) {
  size_t samples = count < SAMPLES ? count : SAMPLES;
  double sum = 0, most = 0, routes;
  for (size_t i = 0; i < samples; i++) {
    size_t at = count == samples ? i : (i * 6180 + 3090) % 10000 * count / 10000;
    if (!count_rank(census, ranks[at], &routes))
      return false;
    sum += routes;
    most = routes > most ? routes : most;
  }
  census->routes += most;
  if (samples > 1)
    census->routes += (sum - most) * (double)(count - 1) / (double)(samples - 1);
  return true;
}

// The ranks with a piece in `own` that have one in `other` too, or those that have none.
static bool count_kind(Census *census, const DistTiling *own, const DistTiling *other,
                       bool in_both) {
  DistPool pool = {0};
  DIST_VECTOR(int64_t) ranks = {0};
  for (int64_t position = 0; position < own->rank_count; position++) {
    int64_t rank = dist_mesh_rank(own->mesh, position);
    if (dist_tiling_holdings_at(own, position).count &&
        (dist_tiling_holding(other, rank).block >= 0) == in_both)
      (void)DIST_PUSH(&pool, &ranks, rank);
  }
  bool ok = !pool.exhausted && count_ranks(census, ranks.items, ranks.count);
  census->request->pool->exhausted |= pool.exhausted;
  dist_pool_release(&pool);
  return ok;
}

bool dist_request_count_routes(DistRequest *request, bool padded, int64_t together,
                               double *out_routes) {
  const DistTilings *tilings = dist_request_tilings(request);
  if (!tilings)
    return false;
  const DistTiling *src = &tilings->src, *dst = &tilings->dst;
  Census census = {request, padded, together, 0};
  for (int64_t position = 0; position < dst->rank_count; position++)
    census.routes += dist_tiling_holdings_at(dst, position).count == 0;
  bool ok = count_kind(&census, src, dst, true) && count_kind(&census, src, dst, false) &&
            count_kind(&census, dst, src, false);
  *out_routes = census.routes;
  return ok;
}

static int64_t pieces_of(const DistLayout *layout, int dim) {
  int cuts[DIST_MAX_AXES];
  int64_t pieces = 1;
  for (int i = dist_layout_cuts(layout, dim, cuts); i-- > 0;)
    pieces *= layout->mesh.sizes[cuts[i]];
  return pieces;
}

DistShape dist_request_even_shape(const DistRequest *request) {
  DistShape shape = request->shape;
  if (!dist_layout_is_plain(&request->src) || !dist_layout_is_plain(&request->dst))
    return shape;
  double bytes = (double)dist_request_element_bytes(request);
  for (int dim = 0; dim < shape.dim_count; dim++) {
    if (shape.dims[dim] == DIST_DYNAMIC)
      continue;
    int64_t src = pieces_of(&request->src, dim), dst = pieces_of(&request->dst, dim), unit = src;
    while (unit % dst != 0)
      unit += src;
    int64_t even = (shape.dims[dim] + unit - 1) / unit * unit;
    shape.dims[dim] = even <= 2 * shape.dims[dim] ? even : shape.dims[dim];
    bytes *= (double)shape.dims[dim];
  }
  return bytes <= (double)DIST_MAX_TENSOR_BYTES ? shape : request->shape;
}
