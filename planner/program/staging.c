#include "planner/program/staging.h"

#include "planner/program/usage.h"
#include "runtime/format/relays.h"

int64_t dist_route_nominal_count(DistProgram *program, const DistBoxRoute *route) {
  int64_t count = dist_program_nominal(
      program, dist_size_product(&program->sizes, route->extents, route->dim_count));
  DistPart part = route->part;
  if (part.count == 1)
    return count * (part.end - part.begin);
  return (int64_t)((__int128)count * part.end / part.count -
                   (__int128)count * part.begin / part.count);
}

static void tile_extents(DistSizes *sizes, const DistView *view, const int64_t *tiles,
                         DistSize *out_extents) {
  for (size_t dim = 0; dim < view->dim_count; dim++)
    out_extents[dim] =
        dist_size_apply(sizes, DIST_SIZE_CEIL_DIVIDE, view->extents[dim], tiles ? tiles[dim] : 1);
}

DistSize dist_member_count(DistSizes *sizes, const DistMember *member) {
  const DistView *whole = dist_member_whole(member);
  DistSize extents[DIST_MAX_DIMS];
  tile_extents(sizes, whole, member->split ? member->split : member->concat, extents);
  for (size_t dim = 0; member->bounds && dim < whole->dim_count; dim++)
    extents[dim] = member->concat[dim] > 1 ? member->bounds->longest : extents[dim];
  return dist_size_product(sizes, extents, whole->dim_count);
}

static DistrtAccess box_access(DistSizes *sizes, const DistBoxRoute *route, const DistView *view) {
  if (!view)
    return DISTRT_ACCESS_NONE;
  return dist_box_is_dense(sizes, route->dim_count, route->extents, view->strides) &&
                 dist_view_type(view) == route->type
             ? DISTRT_ACCESS_CONTIGUOUS
             : DISTRT_ACCESS_STRIDED;
}

static bool describe_exchange(DistProgram *program, DistPool *pool, DistStaging *staging) {
  const DistInstruction *transfer = staging->transfer;
  DistrtRoute *routes = DIST_NEW(pool, DistrtRoute, transfer->route_count);
  if (!routes)
    return false;
  for (size_t index = 0; index < transfer->route_count; index++) {
    const DistBoxRoute *route = &transfer->routes[index];
    routes[index] = (DistrtRoute){
        .type = (DistrtType)route->type,
        .count = dist_route_nominal_count(program, route),
        .read_access = box_access(&program->sizes, route, route->read),
        .write_access = box_access(&program->sizes, route, route->write),
        .from_count = (int)route->from_count,
        .to_count = (int)route->to_count,
        .from = route->from,
        .to = route->to,
        .scale = {(uint64_t)route->scale_numerator, (uint64_t)route->scale_denominator},
        .stage = (int)route->stage};
  }
  if (distrt_staging_create(routes, transfer->route_count, !transfer->uncoalesced,
                            &staging->exchange))
    return true;
  pool->exhausted = true;
  return false;
}

static bool has_strided_tiles(DistSizes *sizes, const DistView *view, const int64_t *tiles) {
  if (!view)
    return false;
  DistSize extents[DIST_MAX_DIMS];
  tile_extents(sizes, view, tiles, extents);
  return !dist_box_is_dense(sizes, view->dim_count, extents, view->strides);
}

static bool is_padded(const DistMember *member) {
  const DistView *whole = dist_member_whole(member);
  const int64_t *tiles = member->split ? member->split : member->concat;
  for (size_t dim = 0; tiles && !member->bounds && dim < whole->dim_count; dim++)
    if (tiles[dim] > 1 &&
        (!dist_size_is_constant(whole->extents[dim]) || whole->extents[dim] % tiles[dim]))
      return true;
  return false;
}

static bool describe_collective(DistProgram *program, DistPool *pool, DistStaging *staging) {
  const DistInstruction *transfer = staging->transfer;
  DistSizes *sizes = &program->sizes;
  DistrtTransfer form = dist_collective_runtime_form(program, transfer);
  staging->relay_slots = distrt_relay_slots(&form);
  staging->parts = DIST_NEW(pool, DistrtStagingPart, transfer->member_count);
  for (size_t index = 0; staging->parts && index < transfer->member_count; index++) {
    const DistMember *member = &transfer->members[index];
    // A relay packs those of unequal tiles that are small.
    bool padded = is_padded(member) || (form.relays && member->bounds);
    staging->parts[index] = (DistrtStagingPart){
        .count = (uint64_t)dist_program_nominal(program, dist_member_count(sizes, member)),
        .element_size = (uint32_t)dist_view_element_bytes(dist_member_whole(member)),
        .read_strided = padded || has_strided_tiles(sizes, member->input, member->split),
        .write_strided = padded || has_strided_tiles(sizes, member->output, member->concat)};
  }
  return staging->parts != NULL;
}

bool dist_staging_create(DistProgram *program, DistPool *pool, DistInstruction *transfer,
                         DistStaging *out_staging) {
  *out_staging = (DistStaging){.transfer = transfer};
  return transfer->group ? describe_collective(program, pool, out_staging)
                         : describe_exchange(program, pool, out_staging);
}

void dist_staging_destroy(DistStaging *staging) {
  distrt_staging_destroy(&staging->exchange);
}

int64_t dist_staging_bytes(const DistStaging *staging, int64_t rounds) {
  const DistInstruction *transfer = staging->transfer;
  uint64_t bytes = transfer->group
                       ? distrt_staging_collective_bytes((DistrtTransferKind)transfer->kind,
                                                         (uint32_t)transfer->group->count,
                                                         staging->relay_slots, staging->parts,
                                                         transfer->member_count, (uint64_t)rounds)
                       : distrt_staging_bytes(&staging->exchange, (uint64_t)rounds);
  return bytes > INT64_MAX ? INT64_MAX : (int64_t)bytes;
}

int64_t dist_staging_collective_floor(const DistStaging *staging, DistPool *pool) {
  size_t count = staging->transfer->member_count;
  DistStaging least = {.transfer = staging->transfer,
                       .relay_slots = staging->relay_slots,
                       .parts = dist_pool_copy(pool, staging->parts, count, sizeof *least.parts)};
  for (size_t index = 0; least.parts && index < count; index++)
    least.parts[index].count = 1;
  return least.parts ? dist_staging_bytes(&least, 2) : 0;
}

// With relays, a rank sends twice to each member on its node, and once to each other node. As it
// reduces, it sends a sum for each tile that it relays instead.
static int64_t count_peers(const DistProgram *program, const DistInstruction *collective) {
  DistrtTransfer form = dist_collective_runtime_form(program, collective);
  if (!form.relays)
    return form.member_count - 1;
  DistrtRelay self = distrt_relay_self(&form);
  size_t across = form.kind == DISTRT_REDUCE_SCATTER ? self.tile_count : form.nodes->node_count - 1;
  return (int64_t)(2 * (self.node.count - 1) + across);
}

int64_t dist_staging_messages(const DistProgram *program, const DistStaging *staging) {
  const DistInstruction *transfer = staging->transfer;
  if (dist_collective_is_chain(program, transfer))
    return 1;
  if (transfer->kind == DIST_REDUCE)
    return (int64_t)transfer->group->count - (transfer->rank == transfer->root);
  if (transfer->group)
    return count_peers(program, transfer) * (transfer->kind == DIST_ALLREDUCE ? 2 : 1);
  int64_t sends = 0;
  for (size_t index = 0; index < staging->exchange.message_count; index++)
    sends += staging->exchange.messages[index].links->sends;
  return sends;
}
