// Checks the structure of a rank's instructions, and allocates their form in memory.
#include "runtime/format/code.h"
#include "runtime/format/compute_abi.h"
#include "runtime/format/pieces.h"
#include "runtime/format/relays.h"
#include "runtime/format/sizes.h"
#include "runtime/format/types.h"
#include "runtime/format/validate.h"

typedef enum Access { READS, WRITES } Access;

static DistrtStatus check_sizes(const DistrtRankCode *code, const int64_t *sizes, size_t count) {
  for (size_t i = 0; i < count; i++)
    DISTRT_REQUIRE(distrt_size_is_valid(code->program, sizes[i]), "it has an unknown size");
  return NULL;
}

static DistrtStatus decode_buffer(const DistrtRankCode *code, const Distrt__Pb__Buffer *source,
                                  DistrtBuffer *out_buffer) {
  const Distrt__Pb__Program *program = code->program;
  uint32_t index = source->index;
  *out_buffer = (DistrtBuffer){.kind = source->kind, .index = (int)index};
  switch (source->kind) {
  case DISTRT__PB__BUFFER__KIND__ARENA:
    return check_sizes(code, (int64_t[]){source->offset, source->bytes}, 2);
  case DISTRT__PB__BUFFER__KIND__ARGUMENT:
    DISTRT_REQUIRE(index < program->n_arguments &&
                       distrt_pieces_find(program->arguments[index], code->rank) >= 0,
                   "the rank does not hold argument %u", index);
    return NULL;
  case DISTRT__PB__BUFFER__KIND__RESULT:
    DISTRT_REQUIRE(index < program->n_results &&
                       distrt_pieces_find(program->results[index], code->rank) >= 0,
                   "the rank does not hold result %u", index);
    return NULL;
  case DISTRT__PB__BUFFER__KIND__CONSTANT:
    DISTRT_REQUIRE(index < program->n_constants, "there is no constant %u", index);
    return NULL;
  default:
    return distrt_error(DISTRT_INVALID_PROGRAM, "it is of an unknown kind");
  }
}

static DistrtStatus decode_view(DistrtRankCode *code, const Distrt__Pb__View *source,
                                DistrtType type, size_t dim_count, Access access,
                                DistrtView **out_view) {
  uint32_t buffer = source->buffer;
  if (code->call) {
    DISTRT_REQUIRE(buffer < code->call->n_buffers, "its call gives no buffer %u", buffer);
    buffer = code->call->buffers[buffer];
  }
  DISTRT_REQUIRE(buffer < code->source->n_buffers, "there is no buffer %u", buffer);
  DISTRT_REQUIRE(access == READS || distrt_buffer_is_writable(&code->buffers[buffer]),
                 "it writes to an argument or a constant");
  DISTRT_REQUIRE(dim_count <= DISTRT_MAX_DIMS, "a view has %zu dims, over the limit of %d",
                 dim_count, DISTRT_MAX_DIMS);
  DISTRT_REQUIRE(source->n_strides == 0 || source->n_strides == dim_count,
                 "a view of %zu dims has %zu strides", dim_count, source->n_strides);
  DISTRT_TRY(check_sizes(code, &source->offset, 1));
  DISTRT_TRY(check_sizes(code, source->extents, source->n_extents));
  DISTRT_TRY(check_sizes(code, source->strides, source->n_strides));
  DistrtView *view = NULL;
  DISTRT_TAKE(&code->memory, view, 1);
  *view = (DistrtView){.buffer = (int)buffer, .type = type, .dim_count = (int)dim_count};
  DISTRT_TAKE(&code->memory, view->extents, 2 * dim_count);
  view->strides = view->extents + dim_count;
  *out_view = view;
  return NULL;
}

static DistrtStatus decode_scale(const Distrt__Pb__Scale *source, DistrtType type,
                                 DistrtScale *out_scale) {
  *out_scale = (DistrtScale){1, 1};
  if (!source || source->numerator == source->denominator)
    return NULL;
  DISTRT_REQUIRE(distrt_type_scales(type) && source->denominator != 0,
                 "it scales an integer, or divides by zero");
  *out_scale = (DistrtScale){source->numerator, source->denominator};
  return NULL;
}

static DistrtStatus check_peers(const DistrtRankCode *code, const uint32_t *peers, size_t count) {
  for (size_t i = 0; i < count; i++)
    DISTRT_REQUIRE(peers[i] < code->program->world && (int)peers[i] != code->rank,
                   "peer %u is the rank itself or outside the world", peers[i]);
  return NULL;
}

static DistrtStatus check_route(const DistrtRankCode *code, const Distrt__Pb__Route *route) {
  size_t sources = route->n_from + (route->read != NULL);
  DISTRT_REQUIRE(distrt_type_takes((DistrtType)route->type, (DistrtReduce)route->reduce),
                 "it has an unknown type, or a reduction that its type cannot take");
  DISTRT_REQUIRE(sources <= 1 || route->reduce != DISTRT__PB__REDUCE__NONE,
                 "it has %zu sources but no reduction", sources);
  DISTRT_REQUIRE(sources > 0 || (route->write && route->n_to == 0),
                 "a fill must write, and cannot send");
  DISTRT_REQUIRE(route->parts == 0 ||
                     (route->part_begin <= route->part_end && route->part_end <= route->parts &&
                      route->parts <= INT64_MAX),
                 "its part is no range of its box");
  DISTRT_REQUIRE(route->stage < DISTRT_MAX_STAGES && (route->stage > 0 || route->n_from == 0),
                 "it cannot run in stage %u", route->stage);
  DISTRT_TRY(check_sizes(code, route->extents, route->n_extents));
  DISTRT_TRY(check_peers(code, route->from, route->n_from));
  return check_peers(code, route->to, route->n_to);
}

static DistrtStatus decode_route_view(DistrtRankCode *code, const Distrt__Pb__Route *route,
                                      const Distrt__Pb__View *source, Access access,
                                      DistrtView **out_view) {
  if (!source)
    return NULL;
  DistrtType type = (DistrtType)(source->casts ? source->type : route->type);
  DISTRT_REQUIRE(!source->casts || (distrt_type_casts(type, (DistrtType)route->type) &&
                                    route->n_from + (route->read != NULL) == 1 && !route->scale),
                 "it casts between types that have no cast, or while it fills, reduces or scales");
  return decode_view(code, source, type, route->n_extents, access, out_view);
}

static DistrtStatus decode_route(DistrtRankCode *code, const Distrt__Pb__Route *source,
                                 DistrtRoute *out_route) {
  DISTRT_TRY(check_route(code, source));
  DistrtType type = (DistrtType)source->type;
  *out_route = (DistrtRoute){.type = type,
                             .from_count = (int)source->n_from,
                             .to_count = (int)source->n_to,
                             .from = source->from,
                             .to = source->to,
                             .reduce = (DistrtReduce)source->reduce,
                             .stage = (int)source->stage,
                             .fill = source->fill};
  DISTRT_TRY(decode_route_view(code, source, source->read, READS, &out_route->read));
  DISTRT_TRY(decode_route_view(code, source, source->write, WRITES, &out_route->write));
  return decode_scale(source->scale, type, &out_route->scale);
}

static DistrtStatus decode_routes(DistrtRankCode *code, Distrt__Pb__Route *const *sources,
                                  size_t count, DistrtRoute **out_routes) {
  DISTRT_TAKE(&code->memory, *out_routes, count);
  for (size_t i = 0; i < count; i++)
    DISTRT_TRY(
        distrt_status_wrap(decode_route(code, sources[i], &(*out_routes)[i]), "route %zu", i));
  return NULL;
}

static DistrtStatus decode_copy(DistrtRankCode *code, const Distrt__Pb__Copy *source,
                                DistrtCopy *out_copy) {
  for (size_t i = 0; i < source->n_routes; i++) {
    const Distrt__Pb__Route *route = source->routes[i];
    DISTRT_REQUIRE(route->write && route->n_from + route->n_to == 0,
                   "route %zu has peers or does not write", i);
  }
  DISTRT_TRY(check_sizes(code, &source->intermediate_bytes, 1));
  out_copy->route_count = (int)source->n_routes;
  return decode_routes(code, source->routes, source->n_routes, &out_copy->routes);
}

static DistrtStatus check_tiles(const uint32_t *tiles, size_t count, const DistrtView *view,
                                int member_count) {
  uint64_t product = 1;
  for (size_t d = 0; d < count && product <= DISTRT_MAX_WORLD; d++)
    product *= tiles[d];
  DISTRT_REQUIRE(view && (int)count == view->dim_count && product == (uint64_t)member_count,
                 "its tiles do not suit its dims and its %d members", member_count);
  return NULL;
}

static DistrtStatus decode_part_view(DistrtRankCode *code, const DistrtTransfer *transfer,
                                     const Distrt__Pb__View *source, Access access,
                                     DistrtView **out_view) {
  DISTRT_REQUIRE(source, "it lacks an %s", access == READS ? "input" : "output");
  DISTRT_REQUIRE((DistrtType)source->type == transfer->type, "its parts differ in type");
  return decode_view(code, source, transfer->type, source->n_extents, access, out_view);
}

static DistrtStatus decode_bounds(const DistrtRankCode *code, const DistrtTransfer *transfer,
                                  const Distrt__Pb__Part *source, DistrtPart *part) {
  DISTRT_REQUIRE(part->in_place && source->bounds <= code->program->n_bounds,
                 "it has unknown bounds, or is not in place");
  const Distrt__Pb__Bounds *bounds = code->program->bounds[source->bounds - 1];
  size_t members = (size_t)transfer->member_count, dim = 0;
  while (dim < source->n_concat && source->concat[dim] != members)
    dim++;
  bool fit = dim < source->n_concat && bounds->n_offsets == members + 1 &&
             bounds->offsets[0] == 0 && bounds->offsets[members] == source->output->extents[dim];
  for (size_t tile = 0; fit && tile < members; tile++)
    fit = bounds->offsets[tile] <= bounds->offsets[tile + 1];
  DISTRT_REQUIRE(fit, "its bounds do not cut one dim into a tile for each member");
  part->output->bounds = bounds->offsets;
  return NULL;
}

static DistrtStatus decode_part(DistrtRankCode *code, const DistrtTransfer *transfer,
                                const Distrt__Pb__Part *source, DistrtPart *out_part) {
  DistrtTransferKind kind = transfer->kind;
  bool is_root = transfer->self == transfer->root;
  bool reads = kind != DISTRT_BROADCAST || is_root;
  bool writes =
      kind == DISTRT_BROADCAST ? !is_root || source->output : kind != DISTRT_REDUCE || is_root;
  out_part->in_place = kind == DISTRT_ALLGATHER && source->in_place;
  if (reads)
    DISTRT_TRY(decode_part_view(code, transfer, out_part->in_place ? source->output : source->input,
                                READS, &out_part->input));
  if (writes)
    DISTRT_TRY(decode_part_view(code, transfer, source->output, WRITES, &out_part->output));
  // A tensor of no dims has one tile, and so no list of them.
  static const uint32_t whole[1] = {1};
  if (kind == DISTRT_REDUCE_SCATTER || kind == DISTRT_ALLTOALL) {
    DISTRT_TRY(
        check_tiles(source->split, source->n_split, out_part->input, transfer->member_count));
    out_part->split = source->n_split ? source->split : whole;
  }
  if (kind == DISTRT_ALLGATHER || kind == DISTRT_ALLTOALL) {
    DISTRT_TRY(
        check_tiles(source->concat, source->n_concat, out_part->output, transfer->member_count));
    out_part->concat = source->n_concat ? source->concat : whole;
  }
  DISTRT_REQUIRE(!source->bounds == !transfer->source->parts[0]->bounds,
                 "only some of its parts have bounds");
  return source->bounds ? decode_bounds(code, transfer, source, out_part) : NULL;
}

static int position_in(const Distrt__Pb__Group *group, uint32_t rank) {
  for (size_t i = 0; i < group->n_ranks; i++)
    if (group->ranks[i] == rank)
      return (int)i;
  return -1;
}

static DistrtStatus find_nodes(DistrtRankCode *code, DistrtTransfer *transfer) {
  if (!code->nodes)
    DISTRT_TAKE(&code->memory, code->nodes, code->program->n_groups);
  DistNodes **nodes = &code->nodes[transfer->group];
  if (!*nodes) {
    size_t count = (size_t)transfer->member_count;
    DistNodeMember *members = NULL;
    uint32_t *starts = NULL;
    DISTRT_TAKE(&code->memory, members, count);
    DISTRT_TAKE(&code->memory, starts, count + 1);
    DISTRT_TAKE(&code->memory, *nodes, 1);
    for (size_t m = 0; m < count; m++)
      members[m] = (DistNodeMember){transfer->members[m], (uint32_t)m};
    **nodes = dist_nodes_sort(members, count, code->program->ranks_per_node, starts);
  }
  transfer->nodes = *nodes;
  return NULL;
}

static DistrtStatus decode_group(DistrtRankCode *code, const Distrt__Pb__Transfer *source,
                                 DistrtTransfer *transfer) {
  DISTRT_REQUIRE(source->group < code->program->n_groups, "there is no group %u", source->group);
  const Distrt__Pb__Group *group = code->program->groups[source->group];
  bool rooted = transfer->kind == DISTRT_BROADCAST || transfer->kind == DISTRT_REDUCE;
  transfer->group = (int)source->group;
  transfer->on_gpu = code->program->target == DISTRT__PB__TARGET__CUDA;
  transfer->member_count = (int)group->n_ranks;
  transfer->members = group->ranks;
  transfer->self = position_in(group, (uint32_t)code->rank);
  transfer->root = rooted ? position_in(group, source->root) : 0;
  DISTRT_REQUIRE(transfer->self >= 0 && transfer->root >= 0,
                 "the rank or the root is not in its group");
  return code->program->ranks_per_node ? find_nodes(code, transfer) : NULL;
}

static DistrtStatus decode_collective(DistrtRankCode *code, const Distrt__Pb__Transfer *source,
                                      DistrtTransfer *transfer) {
  DISTRT_TRY(decode_group(code, source, transfer));
  DISTRT_REQUIRE(source->n_parts > 0 && (source->parts[0]->input || source->parts[0]->output),
                 "it has no tensors");
  const Distrt__Pb__Part *first = source->parts[0];
  bool reduces = transfer->kind == DISTRT_ALLREDUCE || transfer->kind == DISTRT_REDUCE_SCATTER ||
                 transfer->kind == DISTRT_REDUCE;
  transfer->type = (DistrtType)(first->input ? first->input : first->output)->type;
  transfer->reduce = reduces ? (DistrtReduce)source->reduce : DISTRT_REDUCE_NONE;
  DISTRT_REQUIRE(distrt_type_takes(transfer->type, transfer->reduce) &&
                     reduces == (transfer->reduce != DISTRT_REDUCE_NONE),
                 "it has an unknown type, or no reduction that its type can take");
  DISTRT_TRY(decode_scale(source->scale, transfer->type, &transfer->scale));
  DISTRT_REQUIRE(reduces || distrt_scale_is_one(transfer->scale), "it scales without reducing");
  transfer->relays = distrt_transfer_needs_relays(transfer, first->bounds != 0);
  transfer->part_count = (int)source->n_parts;
  DISTRT_TAKE(&code->memory, transfer->parts, source->n_parts);
  for (size_t i = 0; i < source->n_parts; i++)
    DISTRT_TRY(decode_part(code, transfer, source->parts[i], &transfer->parts[i]));
  return NULL;
}

static DistrtStatus decode_transfer(DistrtRankCode *code, const Distrt__Pb__Transfer *source,
                                    DistrtTransfer *out_transfer) {
  DISTRT_REQUIRE((unsigned)source->kind <= DISTRT_REDUCE, "it is of an unknown kind");
  DISTRT_TRY(check_sizes(code, (int64_t[]){source->rounds, source->intermediate_bytes}, 2));
  *out_transfer = (DistrtTransfer){.kind = (DistrtTransferKind)source->kind,
                                   .source = source,
                                   .index = code->transfer_count,
                                   .uncoalesced = source->uncoalesced,
                                   .scale = {1, 1}};
  if (out_transfer->kind != DISTRT_EXCHANGE)
    return decode_collective(code, source, out_transfer);
  out_transfer->route_count = (int)source->n_routes;
  return decode_routes(code, source->routes, source->n_routes, &out_transfer->routes);
}

static DistrtStatus decode_compute(DistrtRankCode *code, const Distrt__Pb__Compute *source,
                                   DistrtCompute *out_compute) {
  const Distrt__Pb__Library *library = code->program->library;
  DISTRT_REQUIRE(library && source->routine < library->n_routines, "there is no routine %u",
                 source->routine);
  const Distrt__Pb__Routine *routine = library->routines[source->routine];
  DISTRT_REQUIRE(source->n_pointers == routine->pointer_count &&
                     source->n_integers == routine->integer_count &&
                     source->n_pointers <= DISTRT_ROUTINE_MAX_ARGUMENTS,
                 "it gives its routine the wrong number of arguments");
  DISTRT_TRY(check_sizes(code, source->integers, source->n_integers));
  *out_compute =
      (DistrtCompute){.routine = source->routine, .pointer_count = (int)source->n_pointers};
  DISTRT_TAKE(&code->memory, out_compute->pointers, source->n_pointers);
  DISTRT_TAKE(&code->memory, out_compute->integers, source->n_integers);
  for (size_t i = 0; i < source->n_pointers; i++) {
    const Distrt__Pb__Pointer *pointer = source->pointers[i];
    DISTRT_REQUIRE(pointer->buffer < code->source->n_buffers, "there is no buffer %u",
                   pointer->buffer);
    DISTRT_TRY(check_sizes(code, &pointer->offset, 1));
    out_compute->pointers[i].buffer = (int)pointer->buffer;
  }
  return NULL;
}

static DistrtInstruction wait_for(const DistrtInstruction *transfer) {
  return (DistrtInstruction){.kind = DISTRT_EVENT_WAIT,
                             .name = transfer->name,
                             .location = transfer->location,
                             .awaited = transfer};
}

static DistrtStatus add_transfer(DistrtRankCode *code, const Distrt__Pb__Transfer *source,
                                 DistrtInstruction *instruction) {
  instruction->kind = DISTRT_EVENT_TRANSFER;
  DISTRT_TRY(decode_transfer(code, source, &instruction->transfer));
  code->transfers[code->transfer_count++] = instruction;
  return NULL;
}

static DistrtStatus decode_instruction(DistrtRankCode *code, size_t index) {
  const Distrt__Pb__Instruction *source = code->source->instructions[index];
  DistrtInstruction *instruction = &code->instructions[index];
  code->call = NULL;
  instruction->name = source->name;
  instruction->location = distrt_program_location(code->program, source->location);
  switch (source->body_case) {
  case DISTRT__PB__INSTRUCTION__BODY_COPY:
    instruction->kind = DISTRT_EVENT_COPY;
    return decode_copy(code, source->copy, &instruction->copy);
  case DISTRT__PB__INSTRUCTION__BODY_TRANSFER:
    return add_transfer(code, source->transfer, instruction);
  case DISTRT__PB__INSTRUCTION__BODY_CALL:
    DISTRT_REQUIRE(code->assignment && source->call->transfer < code->assignment->n_transfers,
                   "the rank has no transfer %u", source->call->transfer);
    code->call = source->call;
    return add_transfer(code, code->assignment->transfers[source->call->transfer], instruction);
  case DISTRT__PB__INSTRUCTION__BODY_WAIT: {
    uint32_t awaited = source->wait->instruction;
    DISTRT_REQUIRE(awaited < index && code->instructions[awaited].kind == DISTRT_EVENT_TRANSFER,
                   "it waits for instruction %u, which is not an earlier transfer", awaited);
    *instruction = wait_for(&code->instructions[awaited]);
    return NULL;
  }
  case DISTRT__PB__INSTRUCTION__BODY_COMPUTE:
    instruction->kind = DISTRT_EVENT_COMPUTE;
    return decode_compute(code, source->compute, &instruction->compute);
  default:
    return distrt_error(DISTRT_INVALID_PROGRAM, "it is of an unknown kind");
  }
}

// Marks the transfers that overlap other work, and appends a wait if the last one has none.
static void finish_transfers(DistrtRankCode *code) {
  int launched = 0, settled = 0, awaited = 0; // `settled` ones are awaited or already marked
  for (int i = 0; i < code->instruction_count; i++) {
    const DistrtInstruction *instruction = &code->instructions[i];
    if (instruction->kind == DISTRT_EVENT_TRANSFER) {
      launched++;
    } else if (instruction->kind == DISTRT_EVENT_WAIT) {
      int upto = instruction->awaited->transfer.index + 1;
      awaited = upto > awaited ? upto : awaited;
      settled = upto > settled ? upto : settled;
    } else {
      for (; settled < launched; settled++)
        code->instructions[code->transfers[settled] - code->instructions].transfer.overlaps = true;
    }
  }
  if (awaited < launched)
    code->instructions[code->instruction_count++] = wait_for(code->transfers[launched - 1]);
}

static DistrtStatus decode_rank(DistrtRankCode *code, const Distrt__Pb__Rank *source) {
  int rank = code->rank;
  code->source = source;
  code->buffer_count = (int)source->n_buffers;
  code->instruction_count = (int)source->n_instructions;
  DISTRT_TAKE(&code->memory, code->buffers, source->n_buffers);
  DISTRT_TAKE(&code->memory, code->instructions, source->n_instructions + 1);
  DISTRT_TAKE(&code->memory, code->transfers, source->n_instructions);
  DISTRT_TRY(check_sizes(code, &source->arena_bytes, 1));
  for (size_t i = 0; i < source->n_buffers; i++)
    DISTRT_TRY(distrt_status_wrap(decode_buffer(code, source->buffers[i], &code->buffers[i]),
                                  "rank %d, buffer %zu", rank, i));
  for (size_t i = 0; i < source->n_instructions; i++)
    DISTRT_TRY(
        distrt_status_wrap(decode_instruction(code, i), "rank %d, instruction %zu", rank, i));
  finish_transfers(code);
  return NULL;
}

DistrtStatus distrt_code_decode(const Distrt__Pb__Program *program, const Distrt__Pb__Rank *source,
                                int rank, DistrtRankCode *out_code) {
  *out_code = (DistrtRankCode){.rank = rank, .program = program};
  return decode_rank(out_code, source);
}

static DistrtStatus unpack_rank(DistrtRankCode *code) {
  const Distrt__Pb__Program *program = code->program;
  ProtobufCMessage *message = NULL;
  uint32_t role = (uint32_t)code->rank;
  if (program->n_assignment_of) {
    ProtobufCBinaryData packed = {0};
    DISTRT_TRY(distrt_assignment_read(program, code->appendix, program->assignment_of[code->rank],
                                      &code->memory, &packed));
    DISTRT_TRY(distrt_blocks_unpack(&code->memory, &distrt__pb__assignment__descriptor, packed.data,
                                    packed.len, &message));
    code->assignment = (const Distrt__Pb__Assignment *)message;
    role = code->assignment->role;
  }
  DISTRT_REQUIRE(role < program->n_ranks, "there is no role %u", role);
  DISTRT_TRY(distrt_blocks_unpack(&code->memory, &distrt__pb__rank__descriptor,
                                  program->ranks[role].data, program->ranks[role].len, &message));
  return decode_rank(code, (const Distrt__Pb__Rank *)message);
}

DistrtStatus distrt_code_unpack(const Distrt__Pb__Program *program, const DistrtAppendix *appendix,
                                int rank, DistrtRankCode *out_code) {
  *out_code = (DistrtRankCode){.rank = rank, .program = program, .appendix = appendix};
  DistrtStatus status = unpack_rank(out_code);
  return distrt_status_code(status) == DISTRT_INVALID_PROGRAM
             ? distrt_status_wrap(status, "the program is invalid")
             : status;
}

void distrt_code_destroy(DistrtRankCode *code) {
  distrt_blocks_free(&code->memory);
}
