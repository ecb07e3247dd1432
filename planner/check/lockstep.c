// Finds the sets of transfers whose members cannot all be under way at once.
//
// The check across ranks lets one end of an exchange finish before another starts, which only
// hand-written ranks need. Rounds do not, since the first would wait for the late rank. So this
// steps through the program again as if each set were a collective. The sets at a standstill are
// *staggered*, and ranks pass through them without waiting. That hides some waits, so until all of
// those have ended, any other set that could be staggered is too.
#include "planner/check/match.h"

typedef struct Stepper {
  DistProgram *program;
  size_t *next_transfer;      // of each rank
  DistInstruction **waits_in; // the leader of each rank's current set, or NULL
  uint32_t *ready;            // a stack; each rank is in it at most once
  size_t ready_count, open_sets;
} Stepper;

// A collective, or two ops that match only each other, must meet to get anywhere.
static bool can_stagger(const DistInstruction *set) {
  return !set->group && set->set_size > 2;
}

static void release(Stepper *stepper, const DistInstruction *set) {
  for (const DistInstruction *member = set; member; member = member->next_in_set)
    if (stepper->waits_in[member->rank] == set) {
      stepper->waits_in[member->rank] = NULL;
      stepper->ready[stepper->ready_count++] = member->rank;
    }
}

static void advance(Stepper *stepper, uint32_t rank) {
  const DistInstructions *instructions = &stepper->program->ranks[rank].transfers;
  while (stepper->next_transfer[rank] < instructions->count) {
    DistInstruction *instruction = instructions->items[stepper->next_transfer[rank]++];
    DistInstruction *set = dist_instruction_leader(instruction);
    bool is_last = ++set->arrived == set->set_size;
    if (set->staggered) {
      stepper->open_sets -= is_last;
    } else if (is_last) {
      set->staggered = stepper->open_sets > 0 && can_stagger(set);
      release(stepper, set);
    } else {
      stepper->waits_in[rank] = set;
      return;
    }
  }
}

static void break_standstill(Stepper *stepper) {
  for (size_t rank = 0; rank < stepper->program->world; rank++) {
    DistInstruction *set = stepper->waits_in[rank];
    if (set && can_stagger(set)) {
      set->staggered = true;
      stepper->open_sets++;
      release(stepper, set);
    }
  }
}

// The local back end keeps no message: it reads all of a value's sources as it writes the value.
static bool check_staggered(DistProgram *program, const DistInstruction *transfer) {
  for (size_t index = 0; index < transfer->route_count; index++) {
    const DistBoxRoute *route = &transfer->routes[index];
    if (route->from_count > 1 || (route->from_count > 0 && route->to_count > 0))
      return dist_program_fail(
          program, transfer->location,
          "%s relays or combines what it receives, so all of its peers must be in "
          "that exchange at once, but one has to finish before another starts; give "
          "each rank one op for it, in one order on all ranks",
          dist_transfer_text(program, transfer));
  }
  return true;
}

bool dist_find_staggered_sets(DistProgram *program) {
  DistPool *pool = program->pool;
  size_t world = program->world;
  Stepper stepper = {.program = program,
                     .next_transfer = DIST_NEW(pool, size_t, world),
                     .waits_in = DIST_NEW(pool, DistInstruction *, world),
                     .ready = DIST_NEW(pool, uint32_t, world)};
  if (!stepper.next_transfer || !stepper.waits_in || !stepper.ready)
    return false;
  for (size_t rank = 0; rank < world; rank++)
    advance(&stepper, (uint32_t)rank);
  do {
    while (stepper.ready_count > 0)
      advance(&stepper, stepper.ready[--stepper.ready_count]);
    break_standstill(&stepper);
  } while (stepper.ready_count > 0);
  for (const DistRankProgram *rank = program->ranks; rank < program->ranks + world; rank++)
    for (size_t at = 0; at < rank->transfers.count; at++) {
      DistInstruction *transfer = rank->transfers.items[at];
      if (dist_instruction_leader(transfer)->staggered && !check_staggered(program, transfer))
        return false;
    }
  return true;
}
