// The addresses of one round's messages and moves.
#include "runtime/backends/staged/plan.h"

#include <stdlib.h>

bool distrt_lane_reserve(DistrtLane *lane, const DistrtPlan *plan) {
  // A move has a span for each of its links, and for its read and write boxes.
  size_t capacity = plan->staging.link_count + 2;
  if (capacity <= lane->link_capacity)
    return true;
  distrt_lane_destroy(lane);
  lane->link_data = calloc(capacity, sizeof *lane->link_data);
  lane->message_bytes = calloc(capacity, sizeof *lane->message_bytes);
  lane->spans = calloc(capacity, sizeof *lane->spans);
  if (!lane->link_data || !lane->message_bytes || !lane->spans)
    return false;
  lane->link_capacity = capacity;
  return true;
}

void distrt_lane_destroy(DistrtLane *lane) {
  free((void *)lane->link_data);
  free(lane->message_bytes);
  free(lane->spans);
  *lane = (DistrtLane){0};
}

// The elements of a route that the lane's round moves, counted from the start of its box.
typedef struct Piece {
  int64_t begin, count;
} Piece;

static Piece piece_of(const DistrtLane *lane, uint32_t r) {
  const DistrtRoute *route = &lane->plan->routes[r];
  int64_t piece = lane->plan->route_plans[r].piece, done;
  if (__builtin_mul_overflow(piece, lane->round, &done) || done >= route->count)
    return (Piece){route->begin, 0};
  return (Piece){route->begin + done, route->count - done < piece ? route->count - done : piece};
}

static char *dense_address(const DistrtLane *lane, uint32_t r, const DistrtView *view) {
  int64_t element = view->offset + piece_of(lane, r).begin;
  return lane->buffers[view->buffer] +
         element * (int64_t)distrt_type_size(lane->plan->routes[r].type);
}

static char *message_address(const DistrtLane *lane, const DistrtStagingMessage *message,
                             char *staging) {
  const DistrtPlan *plan = lane->plan;
  uint32_t r = message->links->route;
  switch (message->place) {
  case DISTRT_PLACE_READ:
    return dense_address(lane, r, plan->routes[r].read);
  case DISTRT_PLACE_WRITE:
    return dense_address(lane, r, plan->routes[r].write);
  case DISTRT_PLACE_RECEIVED:
    return lane->link_data[plan->link_lists[plan->route_plans[r].from_links]];
  case DISTRT_PLACE_SENDER:
    return staging; // until distrt_lane_locate
  case DISTRT_PLACE_SLOT:
    break;
  }
  return staging + (lane->round & (plan->lane_count - 1)) * plan->lane_bytes + message->offset;
}

void distrt_lane_start(DistrtLane *lane, const DistrtPlan *plan, int64_t round,
                       char *const *buffers, char *staging) {
  lane->plan = plan;
  lane->buffers = buffers;
  lane->round = round;
  char **link_data = lane->link_data;
  for (size_t m = 0; m < plan->staging.message_count; m++) {
    const DistrtStagingMessage *message = &plan->staging.messages[m];
    char *data = message_address(lane, message, staging);
    int64_t bytes = 0;
    for (uint32_t i = 0; i < message->link_count; i++) {
      uint32_t r = message->links[i].route;
      *link_data++ = data + bytes;
      bytes += piece_of(lane, r).count * (int64_t)distrt_type_size(plan->routes[r].type);
    }
    lane->message_bytes[m] = bytes;
  }
}

static DistrtSpan box_span(const DistrtLane *lane, uint32_t r, const DistrtView *view,
                           DistrtAccess access, int64_t begin) {
  if (access == DISTRT_ACCESS_CONTIGUOUS)
    return distrt_span_dense(dense_address(lane, r, view));
  return distrt_span_of(view, lane->buffers, begin);
}

// What this rank is about to send should stay in its cache.
static bool should_stream(const DistrtPlan *plan, const DistrtRoutePlan *cuts) {
  return plan->streaming && !cuts->slot_count && !cuts->sent_from_result;
}

bool distrt_lane_move(DistrtLane *lane, uint32_t index, DistrtCombine *out_combine) {
  const DistrtPlan *plan = lane->plan;
  uint32_t r = plan->moves[index];
  Piece piece = piece_of(lane, r);
  if (!piece.count)
    return false;
  const DistrtRoute *route = &plan->routes[r];
  const DistrtRoutePlan *cuts = &plan->route_plans[r];
  DistrtSpan *span = lane->spans;
  if (route->read)
    *span++ = box_span(lane, r, route->read, route->read_access, piece.begin);
  for (int i = 0; i < route->from_count; i++)
    *span++ = distrt_span_dense(lane->link_data[plan->link_lists[cuts->from_links + i]]);
  DistrtSpan *targets = span;
  if (route->write && !cuts->lands_in_place)
    *span++ = box_span(lane, r, route->write, route->write_access, piece.begin);
  for (uint32_t i = 0; i < cuts->slot_count; i++)
    *span++ = distrt_span_dense(lane->link_data[plan->link_lists[cuts->slot_links + i]]);
  *out_combine = (DistrtCombine){.type = route->type,
                                 .reduce = route->reduce,
                                 .scale = route->scale,
                                 .count = piece.count,
                                 .source_count = (int)(targets - lane->spans),
                                 .target_count = (int)(span - targets),
                                 .sources = lane->spans,
                                 .targets = targets,
                                 .streaming = should_stream(plan, cuts)};
  return true;
}

bool distrt_local_move(const DistrtRoute *route, char *const *buffers, DistrtSpan out_spans[2],
                       DistrtCombine *out_combine) {
  if (!route->count || !route->write)
    return false;
  out_spans[0] = distrt_span_of(route->write, buffers, route->begin);
  if (route->read)
    out_spans[1] = distrt_span_of(route->read, buffers, route->begin);
  *out_combine = (DistrtCombine){.type = route->type,
                                 .reduce = route->reduce,
                                 .scale = route->scale,
                                 .fill = route->fill,
                                 .count = route->count,
                                 .source_count = route->read != NULL,
                                 .target_count = 1,
                                 .sources = &out_spans[1],
                                 .targets = &out_spans[0]};
  return true;
}
