#include "runtime/backends/nccl/recorder.h"

#include "runtime/backends/nccl/copies.h"
#include "runtime/backends/nccl/order.h"

static DistrtStatus set_up(DistrtRecorder *recorder, const DistrtRankCode *code) {
  DISTRT_TAKE(&recorder->memory, recorder->transfers, (size_t)code->transfer_count);
  DISTRT_TAKE(&recorder->memory, recorder->uses, (size_t)code->buffer_count);
  recorder->transfer_count = code->transfer_count;
  recorder->overlaps_compute = distrt_find_overlaps(code);
  if (!recorder->overlaps_compute)
    return distrt_out_of_memory();
  return distrt_order_messages(code, &recorder->memory, &recorder->turns);
}

void distrt_recorder_destroy(DistrtRecorder *recorder) {
  for (int t = 0; t < recorder->transfer_count; t++)
    distrt_plan_destroy(&recorder->transfers[t].plan);
  distrt_tape_destroy(&recorder->tape);
  distrt_lane_destroy(&recorder->lane);
  free(recorder->overlaps_compute);
  free(recorder->ordered.data);
  distrt_blocks_free(&recorder->memory);
}

static DistrtStatus schedule(DistrtRecorder *recorder, const DistrtTransfer *source,
                             const DistrtSymbols *api) {
  DistrtGpuTransfer *transfer = &recorder->transfers[source->index];
  DistrtPlan *plan = &transfer->plan;
  transfer->schedule = distrt_collective_schedule(source, api);
  if (transfer->schedule.method != DISTRT_BY_ROUTES)
    return NULL;
  DISTRT_TRY(distrt_plan_update(plan, source, UINT64_MAX, (DistrtLending){0}));
  // With nothing to pack, a second lane has nothing to overlap.
  transfer->schedule = (DistrtSchedule){DISTRT_BY_ROUTES, plan->rounds,
                                        plan->lane_bytes ? plan->lane_count : 1, plan->lane_bytes};
  return distrt_lane_reserve(&recorder->lane, plan) ? NULL : distrt_out_of_memory();
}

static void add_moves(DistrtRecorder *recorder, uint32_t begin, uint32_t end) {
  DistrtCombine combine;
  for (uint32_t move = begin; move < end; move++)
    if (distrt_lane_move(&recorder->lane, move, &combine))
      distrt_table_add(&recorder->tape.table, &combine);
  distrt_tape_add_moves(&recorder->tape);
}

typedef struct Turn {
  uint64_t turn;
  uint64_t message;
} Turn;

static int compare_turns(const void *left, const void *right) {
  const Turn *a = left, *b = right;
  return (a->turn > b->turn) - (a->turn < b->turn);
}

// A step's messages are one group, unless they have turns.
static void add_messages(DistrtRecorder *recorder, const DistrtStep *step, const uint64_t *turns) {
  const DistrtPlan *plan = recorder->lane.plan;
  recorder->ordered.size = 0;
  for (uint32_t m = step->first_receive; m < step->end_message; m++) {
    const DistrtStagingLink *link = plan->staging.messages[m].links;
    const DistrtRoutePlan *route = &plan->route_plans[link->route];
    size_t first_link = link->sends ? route->slot_links : route->from_links;
    Turn entry = {turns ? turns[first_link + link->position] : 0, m};
    if (distrt_lane_message(&recorder->lane, m).bytes)
      distrt_bytes_add(&recorder->ordered, &entry, sizeof entry);
  }
  Turn *entries = recorder->ordered.data;
  size_t count = recorder->ordered.size / sizeof *entries;
  if (count > 1 && turns)
    qsort(entries, count, sizeof *entries, compare_turns);
  if (count > 1 && !turns)
    distrt_tape_add(&recorder->tape, DISTRT_ACTION_GROUP_START);
  for (size_t i = 0; i < count; i++) {
    DistrtMessage message = distrt_lane_message(&recorder->lane, (uint32_t)entries[i].message);
    DistrtCall call = {DISTRT_EXCHANGE, .rank = message.peer, .type = ncclUint8,
                       .count = (size_t)message.bytes};
    bool sends = entries[i].message >= step->first_send;
    distrt_tape_add_call(&recorder->tape, call, sends ? message.data : NULL,
                         sends ? NULL : message.data);
  }
  if (count > 1 && !turns)
    distrt_tape_add(&recorder->tape, DISTRT_ACTION_GROUP_END);
}

// Every rank queues its groups by round and then by hop, so none waits for a group that a peer has
// queued behind one that waits for it.
static void add_routes(DistrtRecorder *recorder, int transfer, const DistrtRound *round) {
  const DistrtPlan *plan = &recorder->transfers[transfer].plan;
  const DistrtAtlas *atlas = &recorder->tape.table.atlas;
  distrt_lane_start(&recorder->lane, plan, round->index, atlas->places,
                    atlas->places[atlas->staging]);
  const DistrtStep *end = plan->steps + plan->step_count;
  for (const DistrtStep *step = plan->steps; step < end; step++) {
    add_moves(recorder, step->first_move, step->first_late_move);
    if (step->end_message > step->first_receive) {
      if (step == plan->steps)
        distrt_round_take_turn(round);
      add_messages(recorder, step, recorder->turns[transfer]);
      if (step->end_message == plan->staging.message_count)
        distrt_round_pass_turn(round);
    }
    add_moves(recorder, step->first_late_move, step->end_move);
  }
}

// Leaves the tape on the later stream.
static void order_after(DistrtTape *tape, DistrtStreamRole later, DistrtStreamRole earlier) {
  tape->stream = earlier;
  distrt_tape_add_event(tape, DISTRT_ACTION_RECORD, DISTRT_FORK_EVENT);
  tape->stream = later;
  distrt_tape_add_event(tape, DISTRT_ACTION_WAIT, DISTRT_FORK_EVENT);
}

static void add_rounds(DistrtRecorder *recorder, const DistrtTransfer *source) {
  DistrtTape *tape = &recorder->tape;
  const DistrtGpuTransfer *transfer = &recorder->transfers[source->index];
  const DistrtSchedule *chosen = &transfer->schedule;
  char *staging = tape->table.atlas.places[tape->table.atlas.staging];
  DistrtStreamRole even_stream = tape->stream;
  bool two_lanes = chosen->lane_count > 1;
  if (transfer->plan.has_fills)
    distrt_tape_add_routes(tape, transfer->plan.routes, transfer->plan.route_count, true);
  distrt_tape_add_moves(tape);
  if (two_lanes)
    order_after(tape, DISTRT_ODD_STREAM, even_stream);
  for (int64_t index = 0; index < chosen->rounds && !tape->actions.exhausted; index++) {
    bool odd = two_lanes && index % 2;
    DistrtRound round = {tape, index, odd ? staging + chosen->lane_bytes : staging, two_lanes};
    tape->stream = odd ? DISTRT_ODD_STREAM : even_stream;
    if (chosen->method == DISTRT_BY_ROUTES)
      add_routes(recorder, source->index, &round);
    else if (chosen->method == DISTRT_BY_CALL)
      distrt_collective_by_call(source, &round);
    else
      distrt_collective_by_blocks(source, &round);
  }
  if (two_lanes)
    order_after(tape, even_stream, DISTRT_ODD_STREAM);
}

// Makes the main stream wait for this transfer, or for the last on the other stream if that is
// earlier.
static void join(DistrtRecorder *recorder, int index) {
  if (!recorder->unjoined || (index < recorder->unjoined && !recorder->overlaps_compute[index]))
    return;
  if (index + 1 >= recorder->unjoined) {
    index = recorder->unjoined - 1;
    recorder->unjoined = 0;
  }
  distrt_tape_add_event(&recorder->tape, DISTRT_ACTION_WAIT, DISTRT_DONE_EVENT + index);
}

static void add_transfer(DistrtRecorder *recorder, const DistrtTransfer *transfer, bool traced) {
  DistrtTape *tape = &recorder->tape;
  bool overlaps = recorder->overlaps_compute[transfer->index];
  if (overlaps) {
    order_after(tape, DISTRT_OVERLAP_STREAM, DISTRT_MAIN_STREAM);
    recorder->unjoined = transfer->index + 1;
  } else {
    join(recorder, transfer->index);
  }
  if (traced)
    distrt_tape_add(tape, DISTRT_ACTION_MARK_START);
  add_rounds(recorder, transfer);
  distrt_tape_add(tape, DISTRT_ACTION_MARK_END);
  if (overlaps)
    distrt_tape_add_event(tape, DISTRT_ACTION_RECORD, DISTRT_DONE_EVENT + transfer->index);
}

// The fills of all go first, and then the rest.
static void add_copies(DistrtTape *tape, const DistrtRankCode *code, int first, int end) {
  tape->may_be_idle = distrt_copy_updates(code, &code->instructions[first].copy);
  for (int fills = 1; fills >= 0; fills--) {
    for (const DistrtInstruction *at = code->instructions + first; at < code->instructions + end;
         at++)
      distrt_tape_add_routes(tape, at->copy.routes, at->copy.route_count, fills);
    distrt_tape_add_moves(tape);
  }
  tape->may_be_idle = false;
}

// They nest, as a trace viewer needs.
static void add_marks(DistrtTape *tape, DistrtActionKind kind, int first, int end) {
  for (int i = 0; i < end - first; i++) {
    tape->instruction = kind == DISTRT_ACTION_MARK_START ? first + i : end - 1 - i;
    distrt_tape_add(tape, kind);
  }
  tape->instruction = first;
}

// Adds one instruction, or copies that share their launches. Returns the next.
static int add_instructions(DistrtRecorder *recorder, const DistrtRank *rank, int first) {
  const DistrtInstruction *instruction = &rank->code.instructions[first];
  DistrtTape *tape = &recorder->tape;
  bool traced = rank->events != NULL;
  tape->stream = DISTRT_MAIN_STREAM;
  tape->instruction = first;
  if (instruction->kind == DISTRT_EVENT_TRANSFER) {
    add_transfer(recorder, &instruction->transfer, traced);
    return first + 1;
  }
  int end = distrt_end_of_independent_copies(&rank->code, first, recorder->uses);
  if (traced)
    add_marks(tape, DISTRT_ACTION_MARK_START, first, end);
  if (instruction->kind == DISTRT_EVENT_WAIT)
    join(recorder, instruction->awaited->transfer.index);
  else if (instruction->kind == DISTRT_EVENT_COMPUTE)
    distrt_tape_add(tape, DISTRT_ACTION_COMPUTE);
  else
    add_copies(tape, &rank->code, first, end);
  if (traced)
    add_marks(tape, DISTRT_ACTION_MARK_END, first, end);
  return end;
}

static int64_t larger(int64_t a, int64_t b) {
  return a > b ? a : b;
}

DistrtStatus distrt_record(DistrtRecorder *recorder, DistrtRank *rank, const DistrtSymbols *api) {
  const DistrtRankCode *code = &rank->code;
  if (!recorder->transfers)
    DISTRT_TRY(set_up(recorder, code));
  recorder->staging_bytes = rank->scratch_bytes = 0;
  recorder->traffic = (DistrtTraffic){0};
  for (int t = 0; t < code->transfer_count; t++) {
    const DistrtInstruction *instruction = code->transfers[t];
    DISTRT_TRY(schedule(recorder, &instruction->transfer, api));
    const DistrtSchedule *chosen = &recorder->transfers[t].schedule;
    int64_t staging = chosen->lane_count * chosen->lane_bytes;
    recorder->staging_bytes = larger(recorder->staging_bytes, staging);
    rank->scratch_bytes = larger(rank->scratch_bytes, staging + instruction->intermediate_bytes);
    distrt_traffic_add(&recorder->traffic, distrt_transfer_traffic(&instruction->transfer, code),
                       1);
  }
  DistrtTape *tape = &recorder->tape;
  DISTRT_TRY(distrt_tape_start(tape, code));
  for (int next = 0; next < code->instruction_count;)
    next = add_instructions(recorder, rank, next);
  return recorder->ordered.exhausted ? distrt_out_of_memory() : distrt_tape_finish(tape);
}
