// One rank's transfer, as the runtime's staging arithmetic sees it when every `?` is 1.
#ifndef DIST_PLANNER_PROGRAM_STAGING_H
#define DIST_PLANNER_PROGRAM_STAGING_H

#include "planner/program/program.h"
#include "runtime/format/staging.h"

typedef struct DistStaging {
  DistInstruction *transfer;
  DistrtStaging exchange;
  uint64_t relay_slots;
  DistrtStagingPart *parts; // of a collective
} DistStaging;

// False when out of memory. Destroy the result either way.
bool dist_staging_create(DistProgram *program, DistPool *pool, DistInstruction *transfer,
                         DistStaging *out_staging);
void dist_staging_destroy(DistStaging *staging);

// The staging bytes for this many rounds; INT64_MAX if they are more than that.
int64_t dist_staging_bytes(const DistStaging *staging, int64_t rounds);
// The staging bytes of a collective whose tiles have one element each.
int64_t dist_staging_collective_floor(const DistStaging *staging, DistPool *pool);
// The messages that the rank sends in one round, counting a collective as a ring or chain.
int64_t dist_staging_messages(const DistProgram *program, const DistStaging *staging);

// The elements of a route, after its part, when every `?` is 1.
int64_t dist_route_nominal_count(DistProgram *program, const DistBoxRoute *route);
// The elements of one padded tile, or of the whole tensor if the collective has no tiles.
DistSize dist_member_count(DistSizes *sizes, const DistMember *member);

#endif
