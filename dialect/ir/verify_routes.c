// Verifies the routes of an exchange or a local copy against the op's tensors.
#include "dialect/ir/verify.h"

// A route's read or its write.
typedef struct End {
  const char *role; // "operand" or "result"
  const int64_t *offsets, *strides;
  int64_t index;
  const DistLocalTensor *pieces;
  size_t piece_count;
} End;

static const char *verify_strided(DistPool *pool, const DistRoute *route, End end) {
  const DistShape *shape = &end.pieces[end.index].shape;
  if (dist_shape_is_dynamic(shape))
    return dist_text(pool, "strides cannot go through %s, which has a `?`",
                     dist_shape_text(pool, shape));
  int64_t span = dist_strided_span(route->dim_count, route->size, end.strides);
  if (*end.offsets < 0 || *end.offsets > dist_sizes_volume(shape->dims, shape->dim_count) - span)
    return dist_text(pool, "its offset and strides reach outside %s %" PRId64 ", %s", end.role,
                     end.index, dist_shape_text(pool, shape));
  return NULL;
}

static const char *verify_end(DistPool *pool, const DistRoute *route, End end) {
  if (!end.offsets)
    return NULL;
  if ((size_t)end.index >= end.piece_count)
    return dist_text(pool, "there is no %s %" PRId64 "; the op has %zu", end.role, end.index,
                     end.piece_count);
  if (end.strides)
    return verify_strided(pool, route, end);
  const DistShape *shape = &end.pieces[end.index].shape;
  if (shape->dim_count != route->dim_count)
    return dist_text(pool, "its size has %d dims, but %s %" PRId64 " is %s", route->dim_count,
                     end.role, end.index, dist_shape_text(pool, shape));
  for (int dim = 0; dim < shape->dim_count; dim++) {
    int64_t size = route->size[dim];
    int64_t offset = end.offsets[dim];
    int64_t extent = shape->dims[dim];
    bool dynamic = size == DIST_DYNAMIC || extent == DIST_DYNAMIC;
    if (dynamic && (size != extent || offset != 0))
      return dist_text(pool, "it must take dim %d of %s whole, and a `?` only for a `?`", dim,
                       dist_shape_text(pool, shape));
    if (!dynamic && (offset < 0 || offset > extent - size))
      return dist_text(
          pool, "size %" PRId64 " at offset %" PRId64 " is outside dim %d of %s %" PRId64 ", %s",
          size, offset, dim, end.role, end.index, dist_shape_text(pool, shape));
  }
  return NULL;
}

static const char *verify_peers(const DistTransferCheck *check, DistRanks peers) {
  if (peers.count && check->transfer.kind == DIST_TRANSFER_LOCAL)
    return "it has peers, which takes a dist.exchange";
  const char *problem = NULL;
  for (size_t i = 0; !problem && i < peers.count; i++)
    problem = dist_verify_peer(check, peers.items[i]);
  return problem;
}

static const char *verify_cast(DistPool *pool, DistElementType from, DistElementType to) {
  return dist_element_casts(from, to)
             ? NULL
             : dist_text(pool, "it casts %s to %s, but only two floats or two integers can be cast",
                         dist_element_info(from)->name, dist_element_info(to)->name);
}

static const char *verify_element(const DistTransferCheck *check, const DistRoute *route) {
  if (!route->read && !route->write)
    return "it neither reads nor writes, so its element type is not known";
  const DistLocalTensor *sources = route->rereads ? check->results : check->operands;
  DistElementType element =
      (route->read ? sources[route->operand] : check->results[route->result]).shape.element;
  const char *name = dist_element_info(element)->name;
  if (route->casts) {
    const char *problem = verify_cast(check->pool, element, route->wire);
    return problem || !route->write
               ? problem
               : verify_cast(check->pool, route->wire, check->results[route->result].shape.element);
  }
  int bits = dist_element_bits(element);
  if (!route->read && route->from.count == 0 && route->reduce == DIST_REDUCE_SUM)
    return bits >= 64 || route->fill >> bits == 0
               ? NULL
               : dist_text(check->pool, "its fill is not the %d bits of an %s", bits, name);
  if (route->write && check->results[route->result].shape.element != element)
    return dist_text(check->pool, "it reads %s but writes %s", name,
                     dist_element_info(check->results[route->result].shape.element)->name);
  if (route->scale_numerator != route->scale_denominator && !dist_element_is_float(element))
    return dist_text(check->pool, "it scales %s elements, but only floats can be scaled", name);
  return dist_route_uses_reduce(route) ? dist_reduce_check(check->pool, route->reduce, element)
                                       : NULL;
}

static const char *verify_route(const DistTransferCheck *check, const DistRoute *route) {
  End read = {"operand",      route->read,     route->read_strides,
              route->operand, check->operands, check->operand_count};
  if (route->rereads)
    read = (End){"result",       route->read,    route->read_strides,
                 route->operand, check->results, check->result_count};
  End write = {"result",      route->write,   route->write_strides,
               route->result, check->results, check->result_count};
  const char *problem = verify_end(check->pool, route, read);
  if (!problem)
    problem = verify_end(check->pool, route, write);
  if (!problem)
    problem = verify_peers(check, route->from);
  if (!problem)
    problem = verify_peers(check, route->to);
  return problem ? problem : verify_element(check, route);
}

void dist_written_add_box(DistWritten *written, const DistBox *box, const DistShape *shape) {
  DistRoute all = {
      .dim_count = box->dim_count, .size = box->size, .write = box->offset, .part = {0, 1, 1}};
  written->fingerprint =
      (written->fingerprint + dist_route_fingerprint(&all, shape)) % DIST_FINGERPRINT_MODULUS;
}

static const char *verify_written(DistPool *pool, size_t index, const DistShape *shape,
                                  DistWritten written) {
  DistBox box = dist_shape_box(shape);
  if (written.count < dist_box_volume(&box))
    return dist_text(pool,
                     "the routes write only %" PRId64 " elements of result %zu, %s; add routes "
                     "that copy, receive or fill the rest",
                     written.count, index, dist_shape_text(pool, shape));
  DistWritten once = {0};
  dist_written_add_box(&once, &box, shape);
  if (!written.filled && written.fingerprint != once.fingerprint)
    return dist_text(pool,
                     "the routes write some elements of result %zu, %s, more than once; check "
                     "their sizes and `write` offsets",
                     index, dist_shape_text(pool, shape));
  return NULL;
}

// Sums catch a missing or misplaced route without the cost of intersecting boxes.
const DistWritten *dist_sum_writes(const DistTransferCheck *check) {
  DistWritten *written = DIST_NEW(check->pool, DistWritten, check->result_count);
  for (size_t i = 0; written && i < check->transfer.route_count; i++) {
    const DistRoute *route = &check->transfer.routes[i];
    if (!route->write)
      continue;
    DistWritten *sum = &written[route->result];
    if (sum->count <= DIST_MAX_TENSOR_BYTES)
      sum->count += dist_route_volume(route);
    sum->fingerprint += dist_route_fingerprint(route, &check->results[route->result].shape);
    sum->fingerprint %= DIST_FINGERPRINT_MODULUS;
    sum->filled |= !route->read && !route->from.count;
  }
  return written;
}

// An allgather in place checks what is written of its operands.
static const char *verify_coverage(const DistTransferCheck *check) {
  const DistWritten *written = dist_sum_writes(check);
  const char *problem = written ? NULL : "out of memory";
  for (size_t i = 0; !problem && i < check->result_count; i++)
    if (check->results[i].is_local &&
        !dist_value_is_gathered_in_place(mlirOperationGetResult(check->op, (intptr_t)i)))
      problem = verify_written(check->pool, i, &check->results[i].shape, written[i]);
  return problem;
}

static bool suits_ruler(const DistTransferCheck *check, const DistShape *shape,
                        const DistShape *ruler) {
  int dynamic = 0;
  for (int dim = 0; dim < shape->dim_count; dim++)
    dynamic += shape->dims[dim] == DIST_DYNAMIC;
  for (size_t i = 0; i < check->transfer.dynamic_cut_count; i++) {
    int64_t dim = check->transfer.dynamic_cuts[i].dim;
    if (dim >= shape->dim_count || shape->dims[dim] != DIST_DYNAMIC)
      return false;
  }
  return ruler->dim_count == dynamic + 1;
}

static const char *verify_dynamic_cuts(const DistTransferCheck *check) {
  const DistTransfer *transfer = &check->transfer;
  if (transfer->dynamic_cut_count == 0)
    return DIST_ATTR_DYNAMIC_CUTS " needs a {dim, from, to, own, meetings} for each cut dim in "
                                  "order, with two pieces' numbers as `own` and for each route";
  size_t ruler = check->operand_count - 1;
  bool suits = ruler <= 1 && check->result_count <= 1 && !transfer->tensors;
  for (size_t i = 0; suits && i < check->operand_count + check->result_count; i++)
    suits =
        i == ruler || suits_ruler(check, &check->operands[i].shape, &check->operands[ruler].shape);
  for (size_t i = 0; suits && i < transfer->route_count; i++)
    suits = !transfer->routes[i].rereads &&
            (!transfer->routes[i].read || (size_t)transfer->routes[i].operand != ruler);
  return suits ? NULL
               : DIST_ATTR_DYNAMIC_CUTS " takes one tensor, in which those dims are `?`, and then "
                                        "a ruler with a dim for each `?` and one more";
}

const char *dist_verify_routes(const DistTransferCheck *check) {
  for (size_t i = 0; i < check->transfer.route_count; i++) {
    const char *problem = verify_route(check, &check->transfer.routes[i]);
    if (problem)
      return dist_text(check->pool, "route %zu: %s", i, problem);
  }
  // How much such routes write is known only at run time.
  return DIST_IS_NULL(dist_op_attr(check->op, DIST_ATTR_DYNAMIC_CUTS)) ? verify_coverage(check)
                                                                       : verify_dynamic_cuts(check);
}
