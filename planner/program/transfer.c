// Turns a transfer into an instruction, whose operands are the transfer's operands and then its
// results. The transfer must be valid by itself; what depends on the rank is checked here.
#include "planner/program/building.h"

#include <inttypes.h>

typedef struct Translation {
  DistBuilder *builder;
  const char *name;
  DistTransfer transfer;
  const DistShape *shapes;
  size_t input_count, output_count;
  DistInstruction *instruction;
  const DistSize *whole;
} Translation;

#define FAIL(translation, ...)                                                                     \
  dist_program_fail((translation)->builder->program, (translation)->builder->location, __VA_ARGS__)

static const DistView *input(const Translation *translation, size_t index) {
  return index < translation->input_count ? translation->instruction->operands[index].view : NULL;
}

static const DistView *output(const Translation *translation, size_t index) {
  return index < translation->output_count
             ? translation->instruction->operands[translation->input_count + index].view
             : NULL;
}

// Equates a `?` dim with that of the other pieces of its tensor, here and on other ranks.
static bool tie_to_tensor(DistProgram *program, int64_t tensor, size_t dim, DistSize extent) {
  const int64_t key[] = {tensor, (int64_t)dim};
  const DistSize *known = dist_map_get(&program->tensor_dims, key, sizeof key);
  if (known) {
    dist_size_unify(&program->sizes, extent, *known);
    return true;
  }
  DistSize *stored = dist_pool_copy(program->pool, &extent, 1, sizeof extent);
  return stored && dist_map_put(program->pool, &program->tensor_dims, key, sizeof key, stored);
}

static bool tie_view(const Translation *translation, size_t index, const DistSize *extents) {
  const DistShape *shape = &translation->shapes[index];
  for (int dim = 0; translation->transfer.tensors && dim < shape->dim_count; dim++)
    if (shape->dims[dim] == DIST_DYNAMIC &&
        !tie_to_tensor(translation->builder->program, translation->transfer.tensors[index],
                       (size_t)dim, extents[dim]))
      return false;
  return true;
}

// The operand that has a result's `?` dims, if this rank can tell. A result that is only filled, or
// is empty, has those of the operand in its place, unless `tensors` says otherwise.
static const DistView *find_source(const Translation *translation, const DistView *const *inputs,
                                   size_t result, size_t dim_count) {
  const DistTransfer *transfer = &translation->transfer;
  bool received = transfer->tensors && !transfer->group.count;
  for (size_t index = 0; index < transfer->route_count; index++) {
    const DistRoute *route = &transfer->routes[index];
    if (!route->write || route->rereads || (size_t)route->result != result)
      continue;
    if (route->read)
      return inputs[route->operand];
    received |= route->from.count > 0;
  }
  return !received && result < translation->input_count && inputs[result]->dim_count == dim_count
             ? inputs[result]
             : NULL;
}

// Ties down a result's `?` dims where this rank can, so that its compute sees through them.
static void infer_extents(const Translation *translation, const DistView *const *inputs,
                          size_t result, const DistShape *shape, DistSize *extents) {
  const DistTransfer *transfer = &translation->transfer;
  DistSizes *sizes = &translation->builder->program->sizes;
  const DistView *source = find_source(translation, inputs, result, (size_t)shape->dim_count);
  for (int dim = 0; source && dim < shape->dim_count; dim++) {
    if (shape->dims[dim] != DIST_DYNAMIC)
      continue;
    DistSize extent = source->extents[dim];
    if (transfer->split)
      extent = dist_size_apply(sizes, DIST_SIZE_CEIL_DIVIDE, extent, transfer->split[result][dim]);
    if (transfer->concat)
      extent = dist_size_multiply(sizes, extent, transfer->concat[result][dim]);
    dist_size_unify(sizes, extents[dim], extent);
  }
}

static DistSizeRange piece_of(const Translation *translation, const DistDynamicCut *cut, int side,
                              int64_t number) {
  return dist_size_chunk(&translation->builder->program->sizes, translation->whole[cut->dim],
                         &cut->ways[side], number);
}

static const DistDynamicCut *dynamic_cut_of(const Translation *translation, size_t dim) {
  for (size_t index = 0; index < translation->transfer.dynamic_cut_count; index++)
    if ((size_t)translation->transfer.dynamic_cuts[index].dim == dim)
      return &translation->transfer.dynamic_cuts[index];
  return NULL;
}

static DistSize result_extent(const Translation *translation, size_t dim) {
  if (!translation->whole)
    return dist_size_received(&translation->builder->program->sizes);
  const DistDynamicCut *cut = dynamic_cut_of(translation, dim);
  return cut ? piece_of(translation, cut, 1, cut->own[1]).size : translation->whole[dim];
}

static const DistView *allocate_result(const Translation *translation,
                                       const DistView *const *inputs, size_t index) {
  DistBuilder *builder = translation->builder;
  DistSizes *sizes = &builder->program->sizes;
  DistShape shape = translation->shapes[translation->input_count + index];
  DistSize extents[DIST_MAX_DIMS] = {0};
  for (int dim = 0; dim < shape.dim_count; dim++)
    extents[dim] =
        shape.dims[dim] == DIST_DYNAMIC ? result_extent(translation, (size_t)dim) : shape.dims[dim];
  if (dist_shape_is_dynamic(&shape) && !translation->whole) {
    infer_extents(translation, inputs, index, &shape, extents);
    if (!tie_view(translation, translation->input_count + index, extents))
      return NULL;
    for (int dim = 0; dim < shape.dim_count; dim++)
      extents[dim] = dist_size_resolve(sizes, extents[dim]);
  }
  const DistView *view =
      dist_builder_allocate(builder, shape.element, (size_t)shape.dim_count, extents);
  if (!view)
    return NULL;
  view->buffer->intermediate = translation->transfer.intermediate;
  if (translation->input_count == translation->output_count)
    view->buffer->label = inputs[index]->buffer->label;
  return view;
}

static bool check_rank(const Translation *translation, int64_t rank) {
  size_t world = translation->builder->program->world;
  return (rank >= 0 && (size_t)rank < world) ||
         FAIL(translation, "%s names rank %" PRId64 ", but the ranks are 0 to %zu",
              translation->name, rank, world - 1);
}

static const uint32_t *translate_peers(const Translation *translation, DistRanks peers) {
  uint32_t *ranks = DIST_NEW(translation->builder->program->pool, uint32_t, peers.count);
  for (size_t index = 0; ranks && index < peers.count; index++) {
    if (!check_rank(translation, peers.items[index]))
      return NULL;
    ranks[index] = (uint32_t)peers.items[index];
    if (ranks[index] == translation->instruction->rank) {
      FAIL(translation,
           "rank %" PRIu32 " names itself as a peer; to copy within a "
           "rank, give one route both `read` and `write`",
           ranks[index]);
      return NULL;
    }
  }
  return ranks;
}

static DistSize box_offset(DistSizes *sizes, const DistView *view, const int64_t *offsets) {
  DistSize offset = view->offset;
  for (size_t dim = 0; dim < view->dim_count; dim++)
    if (offsets[dim] != 0)
      offset =
          dist_size_add(sizes, offset, dist_size_multiply(sizes, offsets[dim], view->strides[dim]));
  return offset;
}

// A `?` extent is the whole dim of what the route reads and writes.
static bool translate_extent(const Translation *translation, DistBoxRoute *route, size_t dim,
                             DistSize extent) {
  DistSizes *sizes = &translation->builder->program->sizes;
  route->extents[dim] = extent;
  return !route->write || dist_size_unify(sizes, route->write->extents[dim], route->extents[dim]) ||
         dist_builder_require(translation->builder,
                              dist_size_apply(sizes, DIST_SIZE_EQUAL, route->write->extents[dim],
                                              route->extents[dim]),
                              "routes that write one result need the same size of its `?` dim");
}

// Places one end of a route in its piece. With strides it gets a view of its own.
static bool place_end(const Translation *translation, const DistRoute *route,
                      const int64_t *offsets, const int64_t *strides, const DistView **view,
                      DistSize *out_offset) {
  if (!strides) {
    *out_offset = box_offset(&translation->builder->program->sizes, *view, offsets);
    return true;
  }
  DistView *strided = dist_builder_alias(translation->builder, *view, (size_t)route->dim_count);
  for (int dim = 0; strided && dim < route->dim_count; dim++) {
    strided->extents[dim] = route->size[dim];
    strided->strides[dim] = strides[dim];
  }
  *out_offset = dist_size_add(&translation->builder->program->sizes, (*view)->offset, *offsets);
  *view = strided;
  return strided != NULL;
}

static DistSizeRange meeting_of(const Translation *translation, const DistDynamicCut *cut,
                                const int64_t *numbers) {
  DistSizes *sizes = &translation->builder->program->sizes;
  DistSizeRange from = piece_of(translation, cut, 0, numbers[0]);
  DistSizeRange to = piece_of(translation, cut, 1, numbers[1]);
  if (dist_ways_nest(&cut->ways[0], &cut->ways[1]))
    return cut->ways[0].count > cut->ways[1].count ? from : to;
  DistSize begin = dist_size_apply(sizes, DIST_SIZE_MAX, from.begin, to.begin);
  DistSize end = dist_size_apply(sizes, DIST_SIZE_MIN, dist_size_add(sizes, from.begin, from.size),
                                 dist_size_add(sizes, to.begin, to.size));
  DistSize size = dist_size_apply(sizes, DIST_SIZE_SUBTRACT, end, begin);
  return (DistSizeRange){begin, dist_size_apply(sizes, DIST_SIZE_MAX, size, 0)};
}

// Narrows a route, which so far has all of each cut `?` dim, to where its two pieces meet.
static bool narrow_to_meetings(const Translation *translation, size_t index, DistBoxRoute *route) {
  DistSizes *sizes = &translation->builder->program->sizes;
  const DistView *views[] = {route->read, route->write};
  DistSize *offsets[] = {&route->read_offset, &route->write_offset};
  for (size_t at = 0; translation->whole && at < translation->transfer.dynamic_cut_count; at++) {
    const DistDynamicCut *cut = &translation->transfer.dynamic_cuts[at];
    bool fills = !route->read && route->from_count == 0; // which comes first, so it may cover more
    DistSizeRange meeting = fills ? piece_of(translation, cut, 1, cut->own[1])
                                  : meeting_of(translation, cut, &cut->meetings[2 * index]);
    route->extents[cut->dim] = meeting.size;
    for (int side = 0; side < 2; side++) {
      if (!views[side])
        continue;
      DistSizeRange own = piece_of(translation, cut, side, cut->own[side]);
      DistSize skipped = dist_size_apply(sizes, DIST_SIZE_SUBTRACT, meeting.begin, own.begin);
      *offsets[side] =
          dist_size_add(sizes, *offsets[side],
                        dist_size_multiply(sizes, skipped, views[side]->strides[cut->dim]));
      if (!dist_builder_require(
              translation->builder,
              dist_size_apply(sizes, DIST_SIZE_EQUAL, views[side]->extents[cut->dim], own.size),
              "the pieces of a `?` dim need the sizes that torch.chunk gives"))
        return false;
    }
  }
  return true;
}

static bool translate_route(const Translation *translation, const DistRoute *route,
                            DistBoxRoute *out_route) {
  DistProgram *program = translation->builder->program;
  *out_route = (DistBoxRoute){
      .reduce = route->reduce,
      .stage = (uint32_t)route->stage,
      .dim_count = (uint32_t)route->dim_count,
      .from_count = (uint32_t)route->from.count,
      .to_count = (uint32_t)route->to.count,
      .from = translate_peers(translation, route->from),
      .extents =
          dist_pool_copy(program->pool, route->size, (size_t)route->dim_count, sizeof *route->size),
      .read = route->read ? (route->rereads ? output : input)(translation, (size_t)route->operand)
                          : NULL,
      .write = route->write ? output(translation, (size_t)route->result) : NULL,
      .part = route->part,
      .scale_numerator = route->scale_numerator,
      .scale_denominator = route->scale_denominator,
      .fill = route->fill};
  out_route->to = out_route->from ? translate_peers(translation, route->to) : NULL;
  const DistView *box = out_route->read ? out_route->read : out_route->write;
  if (!out_route->to || !out_route->extents || !box)
    return false;
  out_route->type = route->casts ? route->wire : dist_view_type(box);
  for (size_t dim = 0; dim < out_route->dim_count; dim++)
    if (route->size[dim] == DIST_DYNAMIC && !dynamic_cut_of(translation, dim) &&
        !translate_extent(translation, out_route, dim, box->extents[dim]))
      return false;
  return (!route->read || !out_route->read ||
          place_end(translation, route, route->read, route->read_strides, &out_route->read,
                    &out_route->read_offset)) &&
         (!route->write || !out_route->write ||
          place_end(translation, route, route->write, route->write_strides, &out_route->write,
                    &out_route->write_offset));
}

// Gives an instruction the routes that reread, or else the others.
static bool take_routes(const Translation *translation, const DistRoute *routes, size_t count,
                        bool rereads, DistInstruction *instruction) {
  size_t taken = 0;
  for (size_t index = 0; index < count; index++)
    taken += routes[index].rereads == rereads;
  instruction->routes = DIST_NEW(translation->builder->program->pool, DistBoxRoute, taken);
  bool ok = instruction->routes != NULL;
  for (size_t index = 0; ok && index < count; index++) {
    if (routes[index].rereads != rereads)
      continue;
    DistBoxRoute *route = &instruction->routes[instruction->route_count++];
    ok = translate_route(translation, &routes[index], route) &&
         narrow_to_meetings(translation, index, route);
  }
  return ok;
}

// Routes that reread become a copy within the results, which follows the transfer in the
// role's instructions.
static bool translate_routes(const Translation *translation, const DistRoute *routes,
                             size_t count) {
  if (!take_routes(translation, routes, count, false, translation->instruction))
    return false;
  if (translation->instruction->route_count == count ||
      translation->builder->rank->role != translation->builder->rank)
    return true;
  DistInstruction *copy =
      dist_builder_append(translation->builder, DIST_COPY, "copy", translation->output_count);
  for (size_t index = 0; copy && index < copy->operand_count; index++)
    copy->operands[index] = (DistOperand){output(translation, index), DIST_ACCESS_READ_WRITE};
  return copy && take_routes(translation, routes, count, true, copy);
}

// A send or a receive is an exchange of one route.
static bool translate_message(const Translation *translation) {
  bool sends = translation->transfer.kind == DIST_TRANSFER_SEND;
  const DistView *view = translation->instruction->operands[0].view;
  int64_t size[DIST_MAX_DIMS] = {0}, origin[DIST_MAX_DIMS] = {0};
  for (size_t dim = 0; dim < view->dim_count; dim++)
    size[dim] = dist_size_is_constant(view->extents[dim]) ? view->extents[dim] : DIST_DYNAMIC;
  DistRoute route = {.dim_count = (int)view->dim_count,
                     .size = size,
                     .part = {0, 1, 1},
                     .scale_numerator = 1,
                     .scale_denominator = 1,
                     .stage = !sends};
  *(sends ? &route.read : &route.write) = origin;
  *(sends ? &route.to : &route.from) = (DistRanks){&translation->transfer.peer, 1};
  return translate_routes(translation, &route, 1);
}

static bool translate_exchange(const Translation *translation) {
  const DistTransfer *transfer = &translation->transfer;
  return transfer->kind == DIST_TRANSFER_SEND || transfer->kind == DIST_TRANSFER_RECV
             ? translate_message(translation)
             : translate_routes(translation, transfer->routes, transfer->route_count);
}

static bool check_membership(const Translation *translation) {
  const DistTransfer *transfer = &translation->transfer;
  const DistInstruction *instruction = translation->instruction;
  if (dist_group_position(instruction->group, instruction->rank) < 0)
    return FAIL(translation, "rank %" PRIu32 " is not in the group of its own %s",
                instruction->rank, instruction->name);
  if (instruction->kind != DIST_BROADCAST && instruction->kind != DIST_REDUCE)
    return true;
  bool broadcasts = instruction->kind == DIST_BROADCAST;
  size_t roots_own = broadcasts ? translation->input_count : translation->output_count;
  return (roots_own > 0) == (transfer->peer == instruction->rank) ||
         FAIL(translation,
              "the root of a %s, and no other rank, has %s; this is rank %" PRIu32
              " and the root is %" PRId64,
              instruction->name, broadcasts ? "an operand" : "a result", instruction->rank,
              transfer->peer);
}

// The range of a view that bounds cut.
static const DistView *bounded_range(DistBuilder *builder, const DistView *whole,
                                     const int64_t *tiles, const DistBounds *bounds) {
  size_t dim = 0;
  while (dim + 1 < whole->dim_count && tiles[dim] != (int64_t)bounds->count)
    dim++;
  if (bounds->offsets[bounds->count] == whole->extents[dim])
    return whole;
  DistView *range = dist_builder_alias(builder, whole, whole->dim_count);
  int64_t offsets[DIST_MAX_DIMS] = {0};
  for (size_t at = 0; range && at < whole->dim_count; at++) {
    range->extents[at] = at == dim ? bounds->offsets[bounds->count] : whole->extents[at];
    range->strides[at] = whole->strides[at];
  }
  offsets[dim] = bounds->begin;
  if (range)
    range->offset = box_offset(&builder->program->sizes, whole, offsets);
  return range;
}

// The list may be shared with other ranks' forms, so it is copied. Equal tiles need no bounds, and
// NCCL then has a call for them.
static bool take_bounds(const Translation *translation) {
  DistInstruction *instruction = translation->instruction;
  const int64_t *const *offsets = translation->transfer.bounds;
  if (!translation->transfer.in_place)
    return true;
  DistPool *pool = translation->builder->program->pool;
  size_t count = instruction->member_count, tiles = instruction->group->count;
  DistMember *members = instruction->members =
      dist_pool_copy(pool, instruction->members, count, sizeof *members);
  bool are_equal = true;
  for (size_t index = 0; members && index < count; index++) {
    DistMember *member = &members[index];
    member->output = instruction->operands[index].view;
    member->bounds =
        offsets ? dist_builder_bounds(translation->builder, offsets[index], tiles) : NULL;
    if (!member->bounds)
      continue;
    member->output =
        bounded_range(translation->builder, member->output, member->concat, member->bounds);
    are_equal &= member->bounds->longest * (int64_t)tiles == member->bounds->offsets[tiles];
  }
  for (size_t index = 0; members && are_equal && index < count; index++)
    members[index].bounds = NULL;
  return !pool->exhausted;
}

static bool translate_collective(const Translation *translation) {
  const DistTransfer *transfer = &translation->transfer;
  DistInstruction *instruction = translation->instruction;
  for (size_t index = 0; index < transfer->group.count; index++)
    if (!check_rank(translation, transfer->group.items[index]))
      return false;
  instruction->group =
      dist_builder_group(translation->builder, transfer->group.items, transfer->group.count);
  if (!instruction->group || !check_membership(translation))
    return false;
  instruction->root = transfer->peer;
  instruction->reduce = transfer->reduce;
  instruction->padded = transfer->padded;
  instruction->member_count =
      translation->input_count ? translation->input_count : translation->output_count;
  instruction->members =
      DIST_NEW(translation->builder->program->pool, DistMember, instruction->member_count);
  for (size_t index = 0; instruction->members && index < instruction->member_count; index++)
    instruction->members[index] =
        (DistMember){input(translation, index), output(translation, index),
                     transfer->split ? transfer->split[index] : NULL,
                     transfer->concat ? transfer->concat[index] : NULL, NULL};
  return instruction->members && take_bounds(translation);
}

// A local copy that only cuts a box out of its operand needs no memory, if it is all of the operand
// or one run of the caller's memory.
static const DistView *find_slice(const Translation *translation, const DistView *source) {
  const DistTransfer *transfer = &translation->transfer;
  if (transfer->kind != DIST_TRANSFER_LOCAL || transfer->route_count != 1 || translation->whole ||
      translation->input_count != 1 || translation->output_count != 1)
    return NULL;
  const DistRoute *route = &transfer->routes[0];
  if (!dist_route_copies_box(route) || route->part.end - route->part.begin != route->part.count)
    return NULL;
  DistView *slice = dist_builder_alias(translation->builder, source, source->dim_count);
  bool whole = true;
  for (size_t dim = 0; slice && dim < source->dim_count; dim++) {
    if (route->size[dim] != translation->shapes[1].dims[dim] || route->size[dim] == 0)
      return NULL;
    slice->extents[dim] =
        route->size[dim] == DIST_DYNAMIC ? source->extents[dim] : route->size[dim];
    slice->strides[dim] = source->strides[dim];
    whole = whole && slice->extents[dim] == source->extents[dim];
  }
  DistSizes *sizes = &translation->builder->program->sizes;
  // An intermediate must die with its reshard.
  if (!slice || source->buffer->intermediate ||
      !(whole ||
        (source->buffer->kind != DIST_BUFFER_ARENA && dist_view_is_row_major(sizes, slice))))
    return NULL;
  slice->offset = box_offset(sizes, source, route->read);
  return slice;
}

static bool prepare_inputs(const Translation *translation, const DistView **inputs) {
  for (size_t index = 0; index < translation->transfer.route_count; index++) {
    const DistRoute *route = &translation->transfer.routes[index];
    if (route->read_strides && !route->rereads &&
        !(inputs[route->operand] =
              dist_builder_row_major(translation->builder, inputs[route->operand])))
      return false;
  }
  for (size_t index = 0; index < translation->input_count; index++) {
    // NCCL's collectives take dense buffers.
    if (translation->transfer.group.count)
      inputs[index] = dist_builder_row_major(translation->builder, inputs[index]);
    if (!inputs[index] || !tie_view(translation, index, inputs[index]->extents))
      return false;
  }
  return true;
}

static bool append_instruction(Translation *translation, const DistView *const *inputs) {
  static const DistInstructionKind kinds[] = {[DIST_TRANSFER_LOCAL] = DIST_COPY,
                                              [DIST_TRANSFER_ALLREDUCE] = DIST_ALLREDUCE,
                                              [DIST_TRANSFER_ALLGATHER] = DIST_ALLGATHER,
                                              [DIST_TRANSFER_REDUCE_SCATTER] = DIST_REDUCE_SCATTER,
                                              [DIST_TRANSFER_ALLTOALL] = DIST_ALLTOALL,
                                              [DIST_TRANSFER_BROADCAST] = DIST_BROADCAST,
                                              [DIST_TRANSFER_REDUCE] = DIST_REDUCE,
                                              [DIST_TRANSFER_SEND] = DIST_EXCHANGE,
                                              [DIST_TRANSFER_RECV] = DIST_EXCHANGE,
                                              [DIST_TRANSFER_EXCHANGE] = DIST_EXCHANGE};
  DistInstruction *instruction = translation->instruction =
      dist_builder_append(translation->builder, kinds[translation->transfer.kind],
                          translation->name, translation->input_count + translation->output_count);
  for (size_t index = 0; instruction && index < instruction->operand_count; index++) {
    instruction->operands[index] =
        index < translation->input_count
            ? (DistOperand){inputs[index], DIST_ACCESS_READ}
            : (DistOperand){allocate_result(translation, inputs, index - translation->input_count),
                            DIST_ACCESS_WRITE};
    if (!instruction->operands[index].view)
      return false;
  }
  return instruction != NULL;
}

// The operands are the results, and the instruction has each once.
static bool gather_in_place(Translation *translation, const DistView **views) {
  size_t count = translation->output_count;
  translation->input_count = 0;
  translation->instruction =
      dist_builder_append(translation->builder, DIST_ALLGATHER, translation->name, count);
  for (size_t index = 0; translation->instruction && index < count; index++) {
    translation->instruction->operands[index] = (DistOperand){views[index], DIST_ACCESS_READ_WRITE};
    views[count + index] = views[index];
  }
  return translation->instruction && translate_collective(translation);
}

bool dist_builder_transfer(DistBuilder *builder, const char *name, const DistTransfer *transfer,
                           const DistTransferPieces *pieces) {
  Translation translation = {builder,
                             name,
                             *transfer,
                             pieces->shapes,
                             pieces->operand_count,
                             .output_count = pieces->result_count,
                             .whole = pieces->whole};
  const DistView **inputs = pieces->views, **outputs = inputs + pieces->operand_count;
  if (transfer->in_place)
    return gather_in_place(&translation, inputs);
  if (!prepare_inputs(&translation, inputs))
    return false;
  const DistView *slice = translation.input_count ? find_slice(&translation, inputs[0]) : NULL;
  if (slice) {
    outputs[0] = slice;
    return true;
  }
  if (!append_instruction(&translation, inputs))
    return false;
  for (size_t index = 0; index < translation.output_count; index++)
    outputs[index] = output(&translation, index);
  return transfer->group.count ? translate_collective(&translation)
                               : translate_exchange(&translation);
}

bool dist_builder_vary(DistBuilder *builder, const DistInstruction *model,
                       const DistTransfer *transfer, size_t operand_count, DistGroup *group) {
  DistInstruction *form = dist_pool_copy(builder->program->pool, model, 1, sizeof *model);
  if (!form || !dist_rank_list_transfer(builder->program, builder->rank, form))
    return false;
  form->rank = builder->rank->rank;
  form->leader = form->last_in_set = form;
  form->route_count = 0;
  form->group = group;
  form->root = transfer->peer;
  Translation translation = {builder,
                             model->name,
                             *transfer,
                             NULL,
                             operand_count,
                             model->operand_count - operand_count,
                             .instruction = form};
  return group ? check_membership(&translation) && take_bounds(&translation)
               : translate_exchange(&translation);
}
