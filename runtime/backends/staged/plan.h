// The staging engine, shared by the back ends that pass messages.
//
// A *plan* is one rank's transfer as a list of *steps*. A step posts receives, runs the *moves*
// (packing, unpacking, reducing) that its sends need, posts the sends, and runs its other moves
// while the messages travel. The next step starts when they have all completed. Each *round* goes
// through the steps with its own piece of every route. Two rounds may be under way at once, each in
// a *lane* with its own slots, if the later one never starts a step before the earlier one has.
//
// The engine only works out addresses. A back end carries the messages and runs the moves.
#ifndef DIST_RUNTIME_BACKENDS_STAGED_PLAN_H
#define DIST_RUNTIME_BACKENDS_STAGED_PLAN_H

#include "runtime/backends/staged/collective.h"
#include "runtime/format/staging.h"
#include "runtime/host/combine.h"

enum { DISTRT_LANES = 2 };

// Ranges of the plan's messages and moves.
typedef struct DistrtStep {
  uint32_t hop;
  uint32_t first_receive, first_send, end_message;
  uint32_t first_move, first_late_move, end_move;
} DistrtStep;

// What the plan knows of one route, at the current sizes.
typedef struct DistrtRoutePlan {
  int64_t piece; // elements a round
  // Where two of `link_lists` start: its receives in order, and the sends whose slots it fills.
  size_t from_links, slot_links;
  uint32_t slot_count;
  bool lands_in_place;   // its one message is received straight into the write box
  bool lends;            // another rank reads one of its slots
  bool sent_from_result; // a message is sent from the write box
} DistrtRoutePlan;

typedef struct DistrtPlan {
  const DistrtRoute *routes;
  int route_count;
  DistrtRoutePlan *route_plans;
  DistrtStaging staging;
  DistrtStep *steps;
  uint32_t step_count;
  uint32_t *moves; // route indexes
  bool has_fills;
  bool has_loans; // some message is lent
  bool streaming;

  int64_t rounds; // those in which this rank has work
  int lane_count;
  int64_t lane_bytes;    // from one lane's slots to the next's
  int64_t staging_bytes; // for all lanes

  DistrtCollectiveRoutes collective;
  uint32_t *routes_by_stage;
  uint32_t *link_lists; // indexes of staging.message_links
} DistrtPlan;

// Plans a transfer at its current sizes. `plan` is zeroed the first time, and only then does this
// allocate. No piece is longer than `max_piece_bytes`, which all ranks must agree on.
DISTRT_MUST_USE DistrtStatus distrt_plan_update(DistrtPlan *plan, const DistrtTransfer *transfer,
                                                uint64_t max_piece_bytes, DistrtLending lending);
void distrt_plan_destroy(DistrtPlan *plan);

// For each transfer, whether compute comes between its launch and its wait. The caller frees the
// array, which is NULL when out of memory.
bool *distrt_find_overlaps(const DistrtRankCode *code);

// Where one round's data is. One lane serves any number of plans in turn.
typedef struct DistrtLane {
  const DistrtPlan *plan;
  char *const *buffers;
  int64_t round;
  char **link_data;
  int64_t *message_bytes;
  DistrtSpan *spans;
  size_t link_capacity;
} DistrtLane;

// Makes a lane, zeroed at first, large enough for the plan. Returns false when out of memory.
bool distrt_lane_reserve(DistrtLane *lane, const DistrtPlan *plan);
void distrt_lane_destroy(DistrtLane *lane);

// Round k uses the slots of lane k % plan->lane_count in `staging`.
void distrt_lane_start(DistrtLane *lane, const DistrtPlan *plan, int64_t round,
                       char *const *buffers, char *staging);

// Both ends skip a message of no bytes.
typedef struct DistrtMessage {
  char *data;
  int64_t bytes;
  int peer;
} DistrtMessage;

static inline DistrtMessage distrt_lane_message(const DistrtLane *lane, uint32_t index) {
  const DistrtStaging *staging = &lane->plan->staging;
  const DistrtStagingLink *link = staging->messages[index].links;
  return (DistrtMessage){lane->link_data[link - staging->message_links], lane->message_bytes[index],
                         (int)link->peer};
}

// Says where a borrowed message is, before the step that reads it.
static inline void distrt_lane_locate(DistrtLane *lane, uint32_t index, char *data) {
  const DistrtStaging *staging = &lane->plan->staging;
  lane->link_data[staging->messages[index].links - staging->message_links] = data;
}

// False if the move has nothing to do in this round. The spans last until the next call.
bool distrt_lane_move(DistrtLane *lane, uint32_t index, DistrtCombine *out_combine);

// A whole route that has no peers. False if it is empty.
bool distrt_local_move(const DistrtRoute *route, char *const *buffers, DistrtSpan out_spans[2],
                       DistrtCombine *out_combine);

#endif
