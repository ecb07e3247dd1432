// Chooses each transfer's rounds. The transfers that the check joined into one set run in step, so
// they share a number: the least with which every rank's staging fits beside its intermediates.
#include "planner/memory/memory.h"
#include "planner/program/staging.h"
#include "planner/reshard/planner.h"

#include <inttypes.h>

// No tensor has more elements, so more rounds gain nothing.
#define MOST_ROUNDS DIST_MAX_TENSOR_BYTES

typedef struct Set {
  DistProgram *program;
  DistPool pool;
  DistInstruction *first;
  DistStaging *members;
  size_t count;
  int64_t source_bytes, destination_bytes; // the most on any rank, without intermediates
} Set;

static int64_t larger(int64_t one, int64_t other) {
  return one > other ? one : other;
}

static int64_t smaller(int64_t one, int64_t other) {
  return one < other ? one : other;
}

static bool report_too_small(DistProgram *program, const DistInstruction *instruction,
                             int64_t needed, const char *reason) {
  return dist_program_fail(program, instruction->location,
                           "%s on rank %" PRIu32 " needs %" PRId64
                           " bytes of scratch %s, but the limit is "
                           "%" PRId64 "; raise %s",
                           instruction->name, instruction->rank, needed, reason,
                           program->max_scratch, program->max_scratch_name);
}

// What --max-scratch leaves for staging. Intermediates of unknown size get the planner's half.
static int64_t hard_room(const Set *set, const DistInstruction *transfer) {
  int64_t limit = set->program->max_scratch;
  return dist_size_is_constant(transfer->intermediate_bytes) ? limit - transfer->intermediate_bytes
                                                             : limit / 2;
}

// What the tighter limit on small reshards leaves. One step of several sees only part of that
// limit, but the planner keeps intermediates to half of it, so as much again is free.
static int64_t soft_room(const Set *set, const DistInstruction *transfer) {
  int64_t budget = dist_scratch_budget(INT64_MAX, set->source_bytes, set->destination_bytes);
  int64_t held = transfer->intermediate_bytes;
  return smaller(larger(budget - held, held), hard_room(set, transfer));
}

typedef int64_t Room(const Set *set, const DistInstruction *transfer);

// The least number from `rounds` up that fits, or 0.
static int64_t least_rounds(const DistStaging *staging, int64_t room, int64_t rounds) {
  if (dist_staging_bytes(staging, rounds) <= room)
    return rounds;
  if (dist_staging_bytes(staging, MOST_ROUNDS) > room)
    return 0;
  int64_t too_few = rounds, enough = 2 * rounds;
  while (dist_staging_bytes(staging, enough) > room) {
    too_few = enough;
    enough *= 2;
  }
  while (enough - too_few > 1) {
    int64_t middle = too_few + (enough - too_few) / 2;
    *(dist_staging_bytes(staging, middle) <= room ? &enough : &too_few) = middle;
  }
  return enough;
}

// 0 if no number fits. A second round doubles the buffers, so a rank that fitted is asked again.
static int64_t shared_rounds(const Set *set, Room *room) {
  int64_t rounds = 1;
  for (size_t index = 0, content = 0; content < set->count; index = (index + 1) % set->count) {
    const DistStaging *member = &set->members[index];
    int64_t needed = least_rounds(member, room(set, member->transfer), rounds);
    if (needed == 0)
      return 0;
    content = needed == rounds ? content + 1 : 1;
    rounds = needed;
  }
  return rounds;
}

static void release_members(Set *set) {
  for (size_t index = 0; index < set->count; index++)
    dist_staging_destroy(&set->members[index]);
  set->count = 0;
}

static bool describe_members(Set *set, bool uncoalesced) {
  release_members(set);
  for (DistInstruction *transfer = set->first; transfer; transfer = transfer->next_in_set) {
    transfer->uncoalesced = uncoalesced && !transfer->group;
    if (!dist_staging_create(set->program, &set->pool, transfer, &set->members[set->count++]))
      return false;
  }
  return true;
}

// Reports the neediest rank, if `rounds` do not fit.
static bool check_fit(const Set *set, int64_t rounds, const char *reason) {
  const DistInstruction *neediest = NULL;
  int64_t most = set->program->max_scratch;
  for (const DistStaging *member = set->members; member < set->members + set->count; member++) {
    int64_t needed = smaller(dist_staging_bytes(member, rounds), INT64_MAX / 2) +
                     dist_program_nominal(set->program, member->transfer->intermediate_bytes);
    if (needed > most) {
      most = needed;
      neediest = member->transfer;
    }
  }
  return !neediest || report_too_small(set->program, neediest, most, reason);
}

static void measure_shards(Set *set) {
  for (const DistInstruction *transfer = set->first; transfer; transfer = transfer->next_in_set) {
    int64_t bytes[2] = {0, 0};
    for (size_t index = 0; index < transfer->operand_count; index++) {
      DistOperand operand = transfer->operands[index];
      int64_t *sum = &bytes[dist_operand_writes(operand)];
      if (!dist_view_buffer(operand.view)->intermediate)
        *sum =
            smaller(*sum + dist_program_nominal(
                               set->program, dist_view_bytes(&set->program->sizes, operand.view)),
                    DIST_MAX_TENSOR_BYTES);
    }
    set->source_bytes = larger(set->source_bytes, bytes[0]);
    set->destination_bytes = larger(set->destination_bytes, bytes[1]);
  }
}

static bool choose_constant(Set *set, DistSize *out_rounds) {
  measure_shards(set);
  *out_rounds = shared_rounds(set, soft_room);
  if (*out_rounds == 0)
    *out_rounds = shared_rounds(set, hard_room);
  if (*out_rounds != 0)
    return true;
  // Messages of their own need no staging where the data is contiguous.
  if (!describe_members(set, true))
    return false;
  *out_rounds = shared_rounds(set, hard_room);
  return *out_rounds != 0 || check_fit(set, MOST_ROUNDS, "even at one element a round");
}

// A sum of constant multiples of sizes.
typedef struct Term {
  DistSize unit;
  int64_t multiple;
} Term;
typedef DIST_VECTOR(Term) Terms;

static bool merge_term(Set *set, Terms *terms, DistSizeOp op, Term term) {
  for (Term *known = terms->items; known < terms->items + terms->count; known++)
    if (known->unit == term.unit) {
      known->multiple = dist_size_apply(&set->program->sizes, op, known->multiple, term.multiple);
      return true;
    }
  return DIST_PUSH(&set->pool, terms, term);
}

// Staging takes at most 2.25 * bytes / rounds + floor: this is the bound in
// runtime/format/staging.h, as if every message of an exchange needed a slot.
typedef struct Bound {
  Terms bytes;
  int64_t floor;
} Bound;

static bool add_slots(Set *set, Bound *bound, DistSize count, DistPart part, int64_t slots,
                      int element_bytes) {
  DistSizes *sizes = &set->program->sizes;
  Term term;
  term.multiple = dist_size_factor(sizes, count, &term.unit);
  term.multiple =
      (int64_t)(((__int128)term.multiple * (part.end - part.begin) + part.count - 1) / part.count);
  term.multiple = dist_size_multiply(sizes, term.multiple, slots * element_bytes);
  return merge_term(set, &bound->bytes, DIST_SIZE_ADD, term);
}

static bool bound_staging(Set *set, const DistStaging *staging, Bound *bound) {
  const DistInstruction *transfer = staging->transfer;
  DistSizes *sizes = &set->program->sizes;
  for (size_t index = 0; index < transfer->route_count; index++) {
    const DistBoxRoute *route = &transfer->routes[index];
    int64_t slots = (int64_t)route->from_count + route->to_count;
    // A part may round up by one more element.
    bound->floor += slots * (int64_t)sizeof(int64_t) * (route->part.count > 1 ? 3 : 2);
    if (!add_slots(set, bound, dist_size_product(sizes, route->extents, route->dim_count),
                   route->part, slots, dist_element_info(route->type)->bytes))
      return false;
  }
  for (size_t index = 0; index < transfer->member_count; index++) {
    const DistMember *member = &transfer->members[index];
    int64_t members = (int64_t)transfer->group->count;
    int64_t slots =
        (staging->relay_slots ? 5 : 3) * (member->split || member->concat ? members : 1);
    if (!add_slots(set, bound, dist_member_count(sizes, member), (DistPart){0, 1, 1}, slots,
                   dist_view_element_bytes(dist_member_whole(member))))
      return false;
  }
  if (transfer->group)
    bound->floor = 2 * dist_staging_collective_floor(staging, &set->pool);
  return true;
}

static bool choose_variable(Set *set, DistSize *out_rounds) {
  DistSizes *sizes = &set->program->sizes;
  Terms most = {0};
  int64_t round_bytes = INT64_MAX;
  for (const DistStaging *member = set->members; member < set->members + set->count; member++) {
    const DistInstruction *transfer = member->transfer;
    Bound bound = {0};
    if (!bound_staging(set, member, &bound))
      return false;
    int64_t room = hard_room(set, transfer) - bound.floor;
    if (room < 9)
      return report_too_small(set->program, transfer, set->program->max_scratch - room + 9,
                              "to move tensors of any size");
    round_bytes = smaller(round_bytes, room / 9 * 4);
    for (size_t index = 0; index < bound.bytes.count; index++)
      if (!merge_term(set, &most, DIST_SIZE_MAX, bound.bytes.items[index]))
        return false;
  }
  DistSize bytes = 0;
  for (const Term *term = most.items; term < most.items + most.count; term++)
    bytes = dist_size_add(sizes, bytes, dist_size_multiply(sizes, term->multiple, term->unit));
  *out_rounds = dist_size_apply(sizes, DIST_SIZE_MAX, 1,
                                dist_size_apply(sizes, DIST_SIZE_CEIL_DIVIDE, bytes, round_bytes));
  return true;
}

static bool has_variable(const DistSize *sizes, size_t count) {
  for (size_t index = 0; index < count; index++)
    if (!dist_size_is_constant(sizes[index]))
      return true;
  return false;
}

static bool is_variable(const Set *set) {
  for (const DistInstruction *transfer = set->first; transfer; transfer = transfer->next_in_set) {
    for (size_t index = 0; index < transfer->operand_count; index++) {
      const DistView *view = transfer->operands[index].view;
      if (has_variable(view->extents, view->dim_count))
        return true;
    }
    for (size_t index = 0; index < transfer->route_count; index++)
      if (has_variable(transfer->routes[index].extents, transfer->routes[index].dim_count))
        return true;
    if (!dist_size_is_constant(transfer->intermediate_bytes))
      return true;
  }
  return false;
}

static bool choose(Set *set) {
  bool uncut = set->first->staggered;
  set->members = DIST_NEW(&set->pool, DistStaging, set->first->set_size);
  if (!set->members || !describe_members(set, uncut))
    return false;
  DistSize rounds = 1;
  if (uncut
          ? !check_fit(
                set, 1,
                "as it cannot go in rounds while one of its matches must end before another starts")
      : is_variable(set) ? !choose_variable(set, &rounds)
                         : !choose_constant(set, &rounds))
    return false;
  int64_t nominal_rounds = larger(dist_program_nominal(set->program, rounds), 1);
  for (const DistStaging *member = set->members; member < set->members + set->count; member++) {
    member->transfer->rounds = rounds;
    member->transfer->staging_bytes = dist_staging_bytes(member, nominal_rounds);
    member->transfer->messages = dist_staging_messages(set->program, member);
  }
  return dist_program_check_sizes(set->program, set->first->location);
}

// An intermediate counts from the instruction that writes it to the last that reads it, even in
// those between, which a bucket may put there.
static bool count_intermediates(DistProgram *program, DistRankProgram *rank) {
  DistSizes *sizes = &program->sizes;
  DistSize live = 0;
  size_t live_count = 0;
  dist_rank_find_last_users(rank);
  for (size_t at = 0; at < rank->instructions.count; at++) {
    DistInstruction *instruction = rank->instructions.items[at];
    const DistOperand *end = instruction->operands + instruction->operand_count;
    for (const DistOperand *operand = instruction->operands; operand < end; operand++) {
      const DistBuffer *buffer = dist_view_buffer(operand->view);
      if (buffer->intermediate && operand->access == DIST_ACCESS_WRITE) {
        live = dist_size_add(sizes, live, buffer->bytes);
        live_count++;
      }
    }
    instruction->intermediate_bytes = instruction->kind == DIST_COMPUTE ? 0 : live;
    DistInstruction *form = dist_rank_form(rank, instruction);
    if (instruction->kind == DIST_COPY)
      rank->copy_scratch_bytes =
          larger(rank->copy_scratch_bytes, dist_program_nominal(program, live));
    if (form != instruction)
      form->intermediate_bytes =
          dist_size_apply(sizes, DIST_SIZE_MAX, form->intermediate_bytes, live);
    if (instruction->intermediate_bytes > program->max_scratch)
      return report_too_small(program, instruction, live, "for its intermediate tensors");
    for (const DistOperand *operand = instruction->operands; operand < end; operand++) {
      DistBuffer *buffer = dist_view_buffer(operand->view);
      if (buffer->intermediate && buffer->last_user == instruction) {
        live = --live_count ? dist_size_apply(sizes, DIST_SIZE_SUBTRACT, live, buffer->bytes) : 0;
        buffer->last_user = NULL; // it may be an operand twice
      }
    }
  }
  return true;
}

bool dist_choose_rounds(DistProgram *program) {
  bool ok = true;
  for (DistRankProgram *rank = program->ranks; ok && rank < program->ranks + program->world;
       rank++) {
    ok = count_intermediates(program, rank);
    for (size_t at = 0; at < rank->transfers.count; at++) {
      rank->transfers.items[at]->intermediate_bytes =
          rank->role->transfers.items[at]->intermediate_bytes;
    }
  }
  for (size_t rank = 0; ok && rank < program->world; rank++) {
    const DistInstructions *instructions = &program->ranks[rank].transfers;
    for (size_t at = 0; ok && at < instructions->count; at++) {
      DistInstruction *transfer = instructions->items[at];
      if (transfer->leader != transfer)
        continue;
      Set set = {.program = program, .first = transfer};
      ok = choose(&set);
      release_members(&set);
      program->pool->exhausted |= set.pool.exhausted;
      dist_pool_release(&set.pool);
    }
  }
  return ok;
}
