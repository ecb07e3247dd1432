// An exchange's routes where ranks share nodes. They stand in for paths.h. Each part of a job goes:
//
//   addends -> their node's gatherer -> owner -> each node's entry -> the node's other consumers
//
// So it enters or leaves a node once, and moves no more bytes in all than on a path. A node that
// holds the part serves its own consumers. Where there are too many nodes for one rank to serve or
// hear from, the gatherers and the entries form binary trees.
//
// A block's parts are numbered, and a node's ranks take each role in turn by that number. So a rank
// works out its own routes alone.
#ifndef DIST_PLANNER_RESHARD_NODE_ROUTES_H
#define DIST_PLANNER_RESHARD_NODE_ROUTES_H

#include "planner/reshard/jobs.h"

// Whether the request's exchange goes this way.
bool dist_request_routes_by_nodes(const DistRequest *request);

// Whether it would then take so many routes that any other suitable rule is the better choice.
bool dist_cells_take_many_routes(const DistCells *cells);

// Adds the routes of the plan's rank to its open step. False when out of memory.
bool dist_plan_add_node_routes(DistPlan *plan, const DistCells *cells, const DistJob *job);

#endif
