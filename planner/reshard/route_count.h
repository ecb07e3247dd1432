// How many routes a reshard takes on all its ranks together, from the plans of a few of them.
#ifndef DIST_PLANNER_RESHARD_ROUTE_COUNT_H
#define DIST_PLANNER_RESHARD_ROUTE_COUNT_H

#include "planner/reshard/planner.h"

// More tensors than this in a bucket change nothing for each of them.
enum { DIST_MANY_TENSORS = 8 };

// For one of `together` such tensors in a bucket. A rank's part in a named collective, or its empty
// result, counts as one route. It fails as dist_request_plan does.
bool dist_request_count_routes(DistRequest *request, bool padded, int64_t together,
                               double *out_routes);

// The shape with each sharded dim grown until both layouts cut it evenly, unless that would more
// than double it or make too large a tensor.
DistShape dist_request_even_shape(const DistRequest *request);

#endif
