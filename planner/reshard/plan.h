// Building one rank's steps.
#ifndef DIST_PLANNER_RESHARD_PLAN_H
#define DIST_PLANNER_RESHARD_PLAN_H

#include "core/piece.h"
#include "planner/reshard/request.h"

typedef struct DistScale {
  int64_t numerator, denominator;
} DistScale;

struct DistPlan {
  DistPool *pool;
  DistRequest *root;
  int64_t rank;
  const char *rule; // the one that is planning now
  DIST_VECTOR(DistStep) steps;

  // The step of routes that is being built, if `open` is set.
  DistRequest *open;
  bool has_operand, has_result;
  DistPiece operand, result;
  DIST_VECTOR(DistRoute) routes;
  int64_t written; // elements of the result
};

// Appends a step between the request's layouts. Fills in its `rule`, `src` and `dst`.
bool dist_plan_add_step(DistPlan *plan, DistRequest *request, DistStep step);

// A route of all of a box, with no peers and no scale. It borrows from the box.
DistRoute dist_box_route(const DistBox *box, bool reads, bool writes);
DistRoute dist_route_scaled(DistRoute route, DistScale scale);

// Adds to the step that dist_plan_begin_moves opened. The route's offsets are in the whole tensor,
// and within one box of each piece that it reads or writes. Its peers must outlive the plan.
bool dist_plan_add_route(DistPlan *plan, DistRoute route);

// Adds the route for each box of a piece, in place of its own, which may be empty.
bool dist_plan_add_piece(DistPlan *plan, const DistPiece *piece, DistRoute route);
static inline DistRoute dist_piece_route(bool reads, bool writes) {
  static const DistBox none;
  return dist_box_route(&none, reads, writes);
}

// Ends the open step, if any, as the simplest kind that its routes allow. The planner calls this
// before the next step and after each rule.
bool dist_plan_end_moves(DistPlan *plan);

// Ends the open step, which has written only this rank's tile for an allgather in place. It is an
// exchange wherever there is a piece to gather, peers or not, so that those ranks have one role.
bool dist_plan_end_tile(DistPlan *plan);

// Runs a rule, and checks that its steps lead from the request's source to its destination.
bool dist_plan_run_rule(DistPlan *plan, DistRequest *request, const DistRule *rule);

// A list of one rank, in the plan's pool. If that is exhausted the plan fails as a whole.
DistRanks dist_plan_peer(DistPlan *plan, int64_t rank);

// What keeps the value when the source's addends become the destination's, if each of them is
// written to `copies` addends.
DistScale dist_request_scale(const DistRequest *request, int64_t copies);

#endif
