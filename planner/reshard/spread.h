// Shares out the work of filling replicas. The ranks that want one piece form groups, and the piece
// is cut along one dim into a tile for each member. *Deliveries* bring each member its own tile,
// and the group then gathers in place.
//
// Whatever a member already holds of the piece lies in its own tile. So no rank receives an element
// that it has, and the total is the lower bound. Across nodes the same goes for what a node holds
// and its members' tiles, so each element also enters a node once. Only if members on one node hold
// the same range does the total pass the bound, by that range.
#ifndef DIST_PLANNER_RESHARD_SPREAD_H
#define DIST_PLANNER_RESHARD_SPREAD_H

#include "planner/reshard/request.h"

// A box of the tensor that goes into a tile. Its sender may be its receiver.
typedef struct DistDelivery {
  int64_t sender, receiver;
  const int64_t *offset, *size;
  struct DistDelivery *next_sent, *next_received;
} DistDelivery;

typedef struct DistDeliveries {
  DistDelivery *first, *last;
} DistDeliveries;

// What one rank of the destination does.
typedef struct DistSpreadMember {
  DistRanks group;       // empty if its piece is
  const int64_t *bounds; // where each member's tile begins, and the end; NULL if all are equal
  DistDeliveries received;
} DistSpreadMember;

typedef struct DistSpread {
  bool is_suitable;
  int dim;
  DistSpreadMember *members; // by position in the destination
  DistDeliveries *sent;      // by position in the source
  DistCost cost;
} DistSpread;

// NULL when out of memory.
const DistSpread *dist_request_spread(DistRequest *request);

#endif
