// Explains a standstill. Every stuck rank waits for some other, so following them leads either to a
// rank that has ended, which leaves an op unmatched, or round a cycle.
#include "core/text.h"
#include "planner/check/match.h"

#include <inttypes.h>

enum { MOST_RANKS_SHOWN = 16 };

static const DistMessage *first_unmatched(const DistProgress *progress) {
  const DistMessage *message = progress->messages;
  while (message->matched)
    message++;
  return message;
}

static uint32_t awaited_rank(const DistProgress *progress, size_t rank) {
  const DistGroup *group = progress[rank].current->group;
  if (!group)
    return first_unmatched(&progress[rank])->peer;
  const uint32_t *member = group->ranks;
  while (progress[*member].current && progress[*member].current->group == group)
    member++;
  return *member;
}

static const char *group_text(DistPool *pool, const DistGroup *group) {
  const char *text = "";
  for (size_t index = 0; index < group->count && index < MOST_RANKS_SHOWN; index++)
    text = dist_text(pool, "%s%s%" PRIu32, text, index ? ", " : "", group->ranks[index]);
  return dist_text(pool, "[%s%s]", text, group->count > MOST_RANKS_SHOWN ? ", ..." : "");
}

// "rank 0's dist.send (a.mlir:3) waits to send to rank 1"
static const char *wait_text(DistProgram *program, const DistProgress *progress, size_t rank) {
  const DistInstruction *transfer = progress[rank].current;
  const char *who = dist_transfer_text(program, transfer);
  uint32_t peer = awaited_rank(progress, rank);
  if (transfer->group)
    return dist_text(program->pool, "%s waits in group %s for rank %" PRIu32, who,
                     group_text(program->pool, transfer->group), peer);
  return dist_text(program->pool, "%s waits to %s rank %" PRIu32, who,
                   first_unmatched(&progress[rank])->sends ? "send to" : "receive from", peer);
}

static bool report_unmatched(DistProgram *program, const DistProgress *progress, size_t rank) {
  const DistInstruction *transfer = progress[rank].current;
  uint32_t peer = awaited_rank(progress, rank);
  const char *missing = transfer->group                           ? "collective"
                        : first_unmatched(&progress[rank])->sends ? "receive"
                                                                  : "send";
  return dist_program_fail(
      program, transfer->location, "unmatched: %s, which ends (%s) with no matching %s",
      wait_text(program, progress, rank),
      program->describe(program->pool, program->ranks[peer].role->end), missing);
}

static bool joins_later(const DistProgram *program, const DistProgress *progress, size_t rank,
                        const DistGroup *group) {
  const DistInstructions *instructions = &program->ranks[rank].transfers;
  for (size_t index = progress[rank].next_transfer; index < instructions->count; index++)
    if (instructions->items[index]->group == group)
      return true;
  return false;
}

static bool report_groups(DistProgram *program, const DistInstruction *one,
                          const DistInstruction *other) {
  return dist_program_fail(program, one->location,
                           "%s and %s disagree in group: rank %" PRIu32 " has %s, rank %" PRIu32
                           " has %s; all members must list the same ranks in the same order",
                           dist_transfer_text(program, one), dist_transfer_text(program, other),
                           one->rank, group_text(program->pool, one->group), other->rank,
                           group_text(program->pool, other->group));
}

static bool report_cycle(DistProgram *program, const DistProgress *progress, size_t start) {
  const char *waits = "";
  bool all_messages = true;
  size_t length = 0, rank = start;
  do {
    if (length++ < MOST_RANKS_SHOWN)
      waits = dist_text(program->pool, "%s\n  %s", waits, wait_text(program, progress, rank));
    all_messages = all_messages && !progress[rank].current->group;
    rank = awaited_rank(progress, rank);
  } while (rank != start);
  return dist_program_fail(
      program, progress[start].current->location, "%zu ranks wait for each other:%s%s\n%s", length,
      waits, length > MOST_RANKS_SHOWN ? "\n  ..." : "",
      all_messages ? "reorder these ops, or put sends and receives that must "
                     "progress together in one dist.exchange"
                   : "all ranks must issue their communication in one order, across "
                     "groups too");
}

static bool has_member(const DistGroup *group, size_t rank) {
  for (size_t index = 0; index < group->count; index++)
    if (group->ranks[index] == rank)
      return true;
  return false;
}

bool dist_report_standstill(DistProgram *program, const DistProgress *progress, size_t rank) {
  bool *visited = DIST_NEW(program->pool, bool, program->world);
  if (!visited)
    return false;
  while (!visited[rank]) {
    visited[rank] = true;
    uint32_t peer = awaited_rank(progress, rank);
    const DistInstruction *mine = progress[rank].current, *theirs = progress[peer].current;
    if (!theirs)
      return report_unmatched(program, progress, rank);
    // A peer that has this rank in another group, and never comes to this one, misspelled it.
    if (mine->group && theirs->group && has_member(theirs->group, rank) &&
        !joins_later(program, progress, peer, mine->group))
      return report_groups(program, mine, theirs);
    rank = peer;
  }
  return report_cycle(program, progress, rank);
}
