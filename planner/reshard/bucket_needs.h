// How many reshards may travel in one bucket.
#ifndef DIST_PLANNER_RESHARD_BUCKET_NEEDS_H
#define DIST_PLANNER_RESHARD_BUCKET_NEEDS_H

#include "planner/reshard/planner.h"

#define DIST_DEFAULT_BUCKET_BYTES ((int64_t)32 << 20)

// What one reshard needs, or all the members of a bucket.
typedef struct DistBucketNeeds {
  int64_t bytes, src_bytes, dst_bytes, intermediate_bytes; // on one rank
  int64_t peers, members;
} DistBucketNeeds;

// Of one reshard, without its intermediates.
DistBucketNeeds dist_bucket_needs(int64_t src_bytes, int64_t dst_bytes, int64_t peers);
DistBucketNeeds dist_bucket_needs_between(const DistShape *shape, const DistLayout *src,
                                          const DistLayout *dst);

// Fails as dist_request_plan does.
bool dist_bucket_needs_add_intermediates(DistBucketNeeds *needs, DistRequest *request);

DistBucketNeeds dist_bucket_needs_combine(DistBucketNeeds a, DistBucketNeeds b);

// Whether the members can share their transfers and still keep within the scratch limit.
bool dist_bucket_fits_scratch(DistBucketNeeds needs, int64_t max_scratch);

#endif
