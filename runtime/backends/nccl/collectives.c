#include "runtime/backends/nccl/collectives.h"

#include "runtime/format/types.h"

#include "runtime/format/staging.h"

enum { SLOT_ALIGNMENT = 256, DOUBLE_BUFFER_BYTES = 32768 };

static const DistrtScale unscaled = {1, 1};

static int64_t element_size(const DistrtTransfer *transfer) {
  return (int64_t)distrt_type_size(transfer->type);
}

static bool reduces(const DistrtTransfer *transfer) {
  return transfer->kind == DISTRT_ALLREDUCE || transfer->kind == DISTRT_REDUCE_SCATTER ||
         transfer->kind == DISTRT_REDUCE;
}

// ncclAvg multiplies each term by 1/n in the element type, which in 16 bits is 0.2% off for n = 3.
static bool suits_nccl_average(const DistrtTransfer *transfer) {
  int n = transfer->member_count;
  return transfer->reduce == DISTRT_REDUCE_SUM && transfer->scale.numerator == 1 &&
         transfer->scale.denominator == (uint64_t)n &&
         (element_size(transfer) > 2 || !(n & (n - 1)));
}

// What is left to scale by after the call.
static DistrtScale late_scale(const DistrtTransfer *transfer) {
  return reduces(transfer) && !suits_nccl_average(transfer) ? transfer->scale : unscaled;
}

// Whether the tiles of a dense tensor of this shape are equal runs, one after the other.
static bool tiles_are_runs(const DistrtView *view, const uint32_t *tiles) {
  bool one_row = true;
  for (int d = 0; tiles && d < view->dim_count; d++) {
    if (tiles[d] > 1 && (!one_row || view->extents[d] % tiles[d]))
      return false;
    one_row &= view->extents[d] == tiles[d];
  }
  return true;
}

// A view that is not dense passes through a copy that is.
static int64_t dense_copy_bytes(const DistrtView *view) {
  if (!view || distrt_view_is_dense(view))
    return 0;
  int64_t bytes = view->count * (int64_t)distrt_type_size(view->type);
  return (bytes + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT;
}

static DistrtSchedule schedule_call(const DistrtTransfer *transfer) {
  DistrtSchedule schedule = {DISTRT_BY_CALL, 1, 1, 0};
  for (int p = 0; p < transfer->part_count && schedule.lane_bytes < DISTRT_MAX_BYTES; p++)
    schedule.lane_bytes +=
        dense_copy_bytes(transfer->parts[p].input) + dense_copy_bytes(transfer->parts[p].output);
  return schedule;
}

static int64_t piece_of(const DistrtTransfer *transfer, const DistrtPart *part) {
  return (int64_t)distrt_staging_piece((uint64_t)part->count, (uint32_t)element_size(transfer),
                                       (DistrtCut){(uint64_t)transfer->rounds, UINT64_MAX});
}

static DistrtSchedule schedule_blocks(const DistrtTransfer *transfer) {
  DistrtSchedule schedule = {DISTRT_BY_BLOCKS, 0, 1, 0};
  for (int p = 0; p < transfer->part_count && schedule.lane_bytes < DISTRT_MAX_BYTES; p++) {
    int64_t piece = piece_of(transfer, &transfer->parts[p]);
    int64_t rounds = piece ? (transfer->parts[p].count + piece - 1) / piece : 0;
    schedule.rounds = rounds > schedule.rounds ? rounds : schedule.rounds;
    schedule.lane_bytes += piece * element_size(transfer) * transfer->member_count;
  }
  if (schedule.rounds > 1 && schedule.lane_bytes >= DOUBLE_BUFFER_BYTES) {
    schedule.lane_count = 2;
    schedule.lane_bytes = (schedule.lane_bytes + 63) / 64 * 64;
  }
  return schedule;
}

DistrtSchedule distrt_collective_schedule(const DistrtTransfer *transfer,
                                          const DistrtSymbols *api) {
  const DistrtSchedule by_routes = {.method = DISTRT_BY_ROUTES};
  // NCCL has no 16-bit integers, and before 2.29.7 a one-rank average can drop its tail. A sum in
  // f16 can overflow before it is scaled.
  if (transfer->kind == DISTRT_EXCHANGE || transfer->member_count < 2 || transfer->relays ||
      (reduces(transfer) && distrt_type_is_short(transfer->type)) ||
      (transfer->type == DISTRT_F16 && !distrt_scale_is_one(late_scale(transfer))))
    return by_routes;
  if (transfer->kind == DISTRT_ALLREDUCE || transfer->kind == DISTRT_REDUCE ||
      transfer->kind == DISTRT_BROADCAST)
    return schedule_call(transfer);
  const DistrtPart *part = transfer->parts;
  // NCCL's allgather takes equal tiles only.
  if (part->in_place && part->output->bounds)
    return by_routes;
  bool runs = transfer->part_count == 1 && tiles_are_runs(part->input, part->split) &&
              tiles_are_runs(part->output, part->concat);
  if (transfer->kind == DISTRT_ALLTOALL)
    return runs && api->ncclAlltoAll ? schedule_call(transfer) : by_routes;
  return runs ? schedule_call(transfer) : schedule_blocks(transfer);
}

void distrt_round_take_turn(const DistrtRound *round) {
  if (round->takes_turns && round->index > 0)
    distrt_tape_add_event(round->tape, DISTRT_ACTION_WAIT, DISTRT_TURN_EVENT);
}

void distrt_round_pass_turn(const DistrtRound *round) {
  if (round->takes_turns)
    distrt_tape_add_event(round->tape, DISTRT_ACTION_RECORD, DISTRT_TURN_EVENT);
}

// What NCCL has no type for goes as bytes.
static ncclDataType_t nccl_type(DistrtType type, size_t *out_bytes) {
  static const struct {
    DistrtType ours;
    ncclDataType_t theirs;
  } types[] = {{DISTRT_F64, ncclFloat64},   {DISTRT_F32, ncclFloat32}, {DISTRT_F16, ncclFloat16},
               {DISTRT_BF16, ncclBfloat16}, {DISTRT_I64, ncclInt64},   {DISTRT_I32, ncclInt32},
               {DISTRT_I8, ncclInt8},       {DISTRT_UI64, ncclUint64}, {DISTRT_UI32, ncclUint32},
               {DISTRT_UI8, ncclUint8}};
  size_t at = 0;
  while (at + 1 < sizeof types / sizeof *types && types[at].ours != distrt_type_real(type))
    at++;
  *out_bytes = distrt_type_size(types[at].ours);
  return types[at].theirs;
}

// `count` is as DistrtPart's.
static void add_call(const DistrtTransfer *transfer, const DistrtRound *round, const void *input,
                     const void *output, int64_t count, DistrtMethod method) {
  size_t unit_bytes;
  ncclDataType_t type = nccl_type(transfer->type, &unit_bytes);
  static const ncclRedOp_t ops[] = {[DISTRT_REDUCE_SUM] = ncclSum, [DISTRT_REDUCE_MAX] = ncclMax,
                                    [DISTRT_REDUCE_MIN] = ncclMin, [DISTRT_REDUCE_PROD] = ncclProd,
                                    [DISTRT_REDUCE_ANY] = ncclMax, [DISTRT_REDUCE_ALL] = ncclMin};
  DistrtCall call = {.kind = transfer->kind,
                     .group = transfer->group,
                     .rank = transfer->root,
                     .type = type,
                     .op = suits_nccl_average(transfer) ? ncclAvg : ops[transfer->reduce],
                     .count = (size_t)count * ((size_t)element_size(transfer) / unit_bytes),
                     .is_staged_everywhere = method == DISTRT_BY_BLOCKS};
  // A root with no output broadcasts in place, which writes nothing.
  if (transfer->kind == DISTRT_BROADCAST)
    distrt_tape_add_call(round->tape, call, input ? input : output, output ? output : input);
  else
    distrt_tape_add_call(round->tape, call, input, output);
}

static DistrtSpan span_of(const DistrtView *view, const DistrtRound *round, int64_t begin) {
  return distrt_span_of(view, round->tape->table.atlas.places, begin);
}

static void add_copy(const DistrtTransfer *transfer, const DistrtRound *round, DistrtSpan source,
                     DistrtSpan target, int64_t count, DistrtScale scale) {
  DistrtCombine copy = {.type = transfer->type,
                        .scale = scale,
                        .count = count,
                        .source_count = 1,
                        .target_count = 1,
                        .sources = &source,
                        .targets = &target};
  distrt_table_add(&round->tape->table, &copy);
}

// The memory that NCCL sees for a view. Copies are taken from `*staging` in turn.
static char *call_buffer(const DistrtView *view, const DistrtRound *round, char **staging) {
  int64_t bytes = dense_copy_bytes(view);
  if (!bytes)
    return view ? span_of(view, round, 0).data : NULL;
  *staging += bytes;
  return *staging - bytes;
}

typedef enum Phase { BEFORE_CALLS, CALLS, AFTER_CALLS } Phase;

static void visit_parts(const DistrtTransfer *transfer, const DistrtRound *round, Phase phase) {
  DistrtScale scale = late_scale(transfer);
  char *staging = round->staging;
  for (int p = 0; p < transfer->part_count; p++) {
    const DistrtPart *part = &transfer->parts[p];
    if (!part->count)
      continue;
    char *input = call_buffer(part->input, round, &staging);
    char *output = call_buffer(part->output, round, &staging);
    if (phase == BEFORE_CALLS && dense_copy_bytes(part->input))
      add_copy(transfer, round, span_of(part->input, round, 0), distrt_span_dense(input),
               part->input->count, unscaled);
    if (phase == CALLS)
      add_call(transfer, round, input, output, part->count, DISTRT_BY_CALL);
    if (phase == AFTER_CALLS && part->output &&
        (dense_copy_bytes(part->output) || !distrt_scale_is_one(scale)))
      add_copy(transfer, round, distrt_span_dense(output), span_of(part->output, round, 0),
               part->output->count, scale);
  }
  distrt_tape_add_moves(round->tape);
}

// NCCL fuses the calls of a group into one kernel.
void distrt_collective_by_call(const DistrtTransfer *transfer, const DistrtRound *round) {
  visit_parts(transfer, round, BEFORE_CALLS);
  if (transfer->part_count > 1)
    distrt_tape_add(round->tape, DISTRT_ACTION_GROUP_START);
  visit_parts(transfer, round, CALLS);
  if (transfer->part_count > 1)
    distrt_tape_add(round->tape, DISTRT_ACTION_GROUP_END);
  visit_parts(transfer, round, AFTER_CALLS);
}

// The elements of a tile of `count` that fall in this round.
static int64_t round_count(const DistrtRound *round, int64_t piece, int64_t count) {
  int64_t done;
  if (__builtin_mul_overflow(piece, round->index, &done) || done >= count)
    return 0;
  return count - done < piece ? count - done : piece;
}

// Copies between the blocks and one side's tiles. The side that is not tiled has only this
// member's.
static void move_blocks(const DistrtTransfer *transfer, const DistrtRound *round, int64_t block,
                        bool unpacks) {
  int64_t offset = 0, extents[DISTRT_MAX_DIMS];
  for (int p = 0; p < transfer->part_count; p++) {
    const DistrtPart *part = &transfer->parts[p];
    const DistrtView *view = unpacks ? part->output : part->input;
    const uint32_t *tiles = unpacks ? part->concat : part->split;
    bool tiled = unpacks == (transfer->kind == DISTRT_ALLGATHER);
    int64_t piece = piece_of(transfer, part);
    int end = tiled ? transfer->member_count : transfer->self + 1;
    for (int member = tiled ? 0 : transfer->self; member < end; member++) {
      DistrtView tile = tiled ? distrt_view_tile(view, tiles, member, extents) : *view;
      int64_t count = round_count(round, piece, tile.count);
      if (!count)
        continue;
      DistrtSpan box = span_of(&tile, round, piece * round->index);
      DistrtSpan slot =
          distrt_span_dense(round->staging + (member * block + offset) * element_size(transfer));
      if (unpacks)
        add_copy(transfer, round, slot, box, count, late_scale(transfer));
      else
        add_copy(transfer, round, box, slot, count, unscaled);
    }
    offset += round_count(round, piece, part->count);
  }
  distrt_tape_add_moves(round->tape);
}

// The call is in place, at this member's own block. Padding travels, but is never unpacked.
void distrt_collective_by_blocks(const DistrtTransfer *transfer, const DistrtRound *round) {
  int64_t block = 0;
  for (int p = 0; p < transfer->part_count; p++)
    block += round_count(round, piece_of(transfer, &transfer->parts[p]), transfer->parts[p].count);
  char *all = round->staging, *own = all + transfer->self * block * element_size(transfer);
  bool gathers = transfer->kind == DISTRT_ALLGATHER;
  move_blocks(transfer, round, block, false);
  distrt_round_take_turn(round);
  add_call(transfer, round, gathers ? own : all, gathers ? all : own, block, DISTRT_BY_BLOCKS);
  distrt_round_pass_turn(round);
  move_blocks(transfer, round, block, true);
}
