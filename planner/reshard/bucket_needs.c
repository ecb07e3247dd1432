#include "planner/reshard/bucket_needs.h"

#include "planner/reshard/request.h"

// A round of a transfer stages at least this much for each tensor and peer.
enum { LEAST_STAGING_BYTES = 64 };

static int64_t larger(int64_t a, int64_t b) {
  return a > b ? a : b;
}

DistBucketNeeds dist_bucket_needs(int64_t src_bytes, int64_t dst_bytes, int64_t peers) {
  return (DistBucketNeeds){larger(src_bytes, dst_bytes), src_bytes, dst_bytes,
                           .peers = larger(peers, 1), .members = 1};
}

DistBucketNeeds dist_bucket_needs_between(const DistShape *shape, const DistLayout *src,
                                          const DistLayout *dst) {
  return dist_bucket_needs(dist_layout_shard_bytes(src, shape), dist_layout_shard_bytes(dst, shape),
                           larger(dist_mesh_size(&src->mesh), dist_mesh_size(&dst->mesh)));
}

bool dist_bucket_needs_add_intermediates(DistBucketNeeds *needs, DistRequest *request) {
  DistPool pool = {0};
  DistSteps steps = {0};
  // All ranks' steps have the same layouts, and those of a rank on no mesh cost the least.
  bool planned = dist_request_plan(request, DIST_MAX_RANKS, &pool, &steps);
  for (size_t i = 0; planned && i + 1 < steps.count; i++)
    if (!steps.items[i + 1].in_place)
      needs->intermediate_bytes += dist_layout_shard_bytes(steps.items[i].dst, &request->shape);
  dist_pool_release(&pool);
  return planned;
}

DistBucketNeeds dist_bucket_needs_combine(DistBucketNeeds a, DistBucketNeeds b) {
  return (DistBucketNeeds){.bytes = a.bytes + b.bytes,
                           .src_bytes = a.src_bytes + b.src_bytes,
                           .dst_bytes = a.dst_bytes + b.dst_bytes,
                           .intermediate_bytes = a.intermediate_bytes + b.intermediate_bytes,
                           .peers = larger(a.peers, b.peers),
                           .members = a.members + b.members};
}

bool dist_bucket_fits_scratch(DistBucketNeeds needs, int64_t max_scratch) {
  int64_t budget = dist_scratch_budget(max_scratch, needs.src_bytes, needs.dst_bytes);
  return needs.intermediate_bytes <= budget / 2 &&
         needs.members <= max_scratch / (LEAST_STAGING_BYTES * needs.peers);
}
