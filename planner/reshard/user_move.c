// dist_plan_move: checks a move that a user's rule asks for, and keeps cur_rank's part of it.
#include "planner/reshard/plan.h"

#include <inttypes.h>

static bool contains(const int64_t *offsets, const int64_t *sizes, const DistBox *box) {
  for (int dim = 0; dim < box->dim_count; dim++) {
    int64_t offset = box->offset[dim], size = box->size[dim];
    if (sizes[dim] == DIST_DYNAMIC) {
      if (offset != 0 || size != DIST_DYNAMIC)
        return false;
    } else if (offset < offsets[dim] || size < 0 || size > offsets[dim] + sizes[dim] - offset) {
      return false;
    }
  }
  return true;
}

static bool holds(DistRequest *request, const DistLayout *layout, int64_t rank,
                  const DistBox *box) {
  DistBox piece;
  if (dist_layout_is_plain(layout))
    return dist_layout_box(layout, &request->shape, rank, &piece) &&
           contains(piece.offset, piece.size, box);
  size_t count = 0, dims = (size_t)box->dim_count;
  const int64_t *offsets = NULL, *sizes = NULL;
  dist_request_boxes(request, layout, rank, &count, &offsets, &sizes);
  for (size_t i = 0; i < count; i++)
    if (contains(offsets + i * dims, sizes + i * dims, box))
      return true;
  return false;
}

static bool check_holds(DistPlan *plan, const DistLayout *layout, int64_t rank,
                        const DistBox *box) {
  const char *side = layout == &plan->open->src ? "source" : "destination";
  if (holds(plan->open, layout, rank, box))
    return true;
  if (dist_mesh_position(&layout->mesh, rank) < 0)
    return dist_request_fail(plan->root,
                             "rule '%s' names rank %" PRId64 ", which is not on the %s mesh",
                             plan->rule, rank, side);
  return dist_request_fail(
      plan->root,
      "rule '%s' moves a box that is outside the %s piece of rank %" PRId64 "%s gives that piece",
      plan->rule, side, rank,
      dist_layout_is_plain(layout) ? "; dist_request_piece"
                                   : ", or across its boxes; dist_request_boxes");
}

static bool check_move(DistPlan *plan, const DistBox *box, DistRanks from, int64_t to) {
  int64_t addends = dist_layout_addends(&plan->open->src);
  if (from.count == 0 || from.count > (size_t)addends)
    return dist_request_fail(plan->root,
                             "rule '%s' moves a box from %zu ranks; it takes from 1 to %" PRId64
                             ", the source's number of addends",
                             plan->rule, from.count, addends);
  for (size_t i = 0; i < from.count; i++)
    if (!check_holds(plan, &plan->open->src, from.items[i], box))
      return false;
  return check_holds(plan, &plan->open->dst, to, box);
}

static bool receive(DistPlan *plan, const DistBox *box, DistRanks from) {
  int64_t *peers = DIST_NEW(plan->pool, int64_t, from.count);
  if (!peers)
    return false;
  DistRoute route =
      dist_route_scaled(dist_box_route(box, false, true), dist_request_scale(plan->open, 1));
  for (size_t i = 0; i < from.count; i++) {
    if (from.items[i] == plan->rank)
      route.read = box->offset;
    else
      peers[route.from.count++] = from.items[i];
  }
  route.from.items = peers;
  route.stage = route.from.count > 0;
  return dist_plan_add_route(plan, route);
}

bool dist_plan_move(DistPlan *plan, const int64_t *offsets, const int64_t *sizes,
                    const int64_t *from, size_t from_count, int64_t to) {
  if (!plan->open)
    return dist_request_fail(plan->root, "rule '%s' must call dist_plan_begin_moves before a move",
                             plan->rule);
  DistBox box = {.dim_count = plan->open->shape.dim_count};
  for (int dim = 0; dim < box.dim_count; dim++) {
    box.offset[dim] = offsets[dim];
    box.size[dim] = sizes[dim];
  }
  DistRanks sources = {from, from_count};
  if (!check_move(plan, &box, sources, to))
    return false;
  if (dist_box_volume(&box) == 0)
    return true;
  if (to == plan->rank)
    return receive(plan, &box, sources);
  DistRoute send = dist_box_route(&box, true, false);
  for (size_t i = 0; i < from_count; i++)
    if (from[i] == plan->rank) {
      send.to = dist_plan_peer(plan, to);
      return dist_plan_add_route(plan, send);
    }
  return true;
}
