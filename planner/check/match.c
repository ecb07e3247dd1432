// The check across ranks: runs all their transfers together, on paper, under NCCL's rules.
//
// Nothing is buffered. A rank stays in a collective until every member of the group is in it too,
// and in one hop of an exchange until each of that hop's messages has met its other end. Messages
// have no tags, so between two ranks they meet in order. A program that gets to the end this way
// cannot deadlock however its waits are placed, on any back end.
//
// Each message is posted once and each collective entered once, so the time is linear.
#include "planner/check/match.h"

#include <stdlib.h>

// The unmatched ends of messages from one rank to another: all sends, or all receives.
typedef struct Channel {
  DistMessage *oldest, *newest;
} Channel;

typedef struct Matcher {
  DistProgram *program;
  DistPool pool;
  DistProgress *progress;
  DistMap channels;
  uint32_t *ready; // a stack of the ranks that can go on; each is in it at most once
  size_t ready_count;
} Matcher;

static Channel *find_channel(Matcher *matcher, uint32_t sender, uint32_t receiver) {
  const uint32_t key[] = {sender, receiver};
  Channel *channel = dist_map_get(&matcher->channels, key, sizeof key);
  if (channel)
    return channel;
  channel = DIST_NEW(&matcher->pool, Channel, 1);
  return channel && dist_map_put(&matcher->pool, &matcher->channels, key, sizeof key, channel)
             ? channel
             : NULL;
}

static bool post(Matcher *matcher, DistMessage *message) {
  uint32_t rank = message->transfer->rank, peer = message->peer;
  Channel *channel =
      message->sends ? find_channel(matcher, rank, peer) : find_channel(matcher, peer, rank);
  if (!channel)
    return false;
  DistMessage *other = channel->oldest;
  if (!other || other->sends == message->sends) {
    *(other ? &channel->newest->next : &channel->oldest) = message;
    channel->newest = message;
    matcher->progress[rank].unmatched++;
    return true;
  }
  channel->oldest = other->next;
  other->matched = message->matched = true;
  if (--matcher->progress[peer].unmatched == 0)
    matcher->ready[matcher->ready_count++] = peer;
  dist_instruction_join(other->transfer, message->transfer);
  return message->sends ? dist_messages_agree(matcher->program, message, other)
                        : dist_messages_agree(matcher->program, other, message);
}

static bool post_next_hop(Matcher *matcher, DistProgress *progress) {
  uint32_t hop = progress->messages[progress->posted].hop;
  while (progress->posted < progress->message_count &&
         progress->messages[progress->posted].hop == hop)
    if (!post(matcher, &progress->messages[progress->posted++]))
      return false;
  return true;
}

static int compare_messages(const void *left, const void *right) {
  const DistMessage *one = left, *other = right;
  if (one->hop != other->hop)
    return one->hop < other->hop ? -1 : 1;
  return (one->route > other->route) - (one->route < other->route);
}

static bool list_messages(Matcher *matcher, DistProgress *progress) {
  DistInstruction *transfer = progress->current;
  const DistBoxRoute *end = transfer->routes + transfer->route_count;
  size_t count = 0;
  for (const DistBoxRoute *route = transfer->routes; route < end; route++)
    count += (size_t)route->from_count + route->to_count;
  if (count > progress->message_capacity) {
    progress->message_capacity = 2 * count;
    progress->messages = DIST_NEW(&matcher->pool, DistMessage, 2 * count);
    if (!progress->messages)
      return false;
  }
  DistMessage *next = progress->messages;
  for (const DistBoxRoute *route = transfer->routes; route < end; route++) {
    for (size_t index = 0; index < route->from_count; index++)
      *next++ = (DistMessage){transfer, route, route->from[index], .hop = route->stage - 1};
    for (size_t index = 0; index < route->to_count; index++)
      *next++ = (DistMessage){transfer, route, route->to[index], route->stage, .sends = true};
  }
  progress->message_count = count;
  for (size_t index = 1; index < count; index++)
    if (progress->messages[index].hop < progress->messages[index - 1].hop) {
      qsort(progress->messages, count, sizeof *next, compare_messages);
      break;
    }
  return true;
}

// The last member to arrive compares them all and lets them go.
static bool enter_collective(Matcher *matcher, DistGroup *group) {
  if (++group->arrived < group->count)
    return true;
  group->arrived = 0;
  DistInstruction *first = matcher->progress[group->ranks[0]].current;
  for (size_t index = 0; index < group->count; index++) {
    DistInstruction *member = matcher->progress[group->ranks[index]].current;
    if (index > 0 && !dist_collectives_agree(matcher->program, first, member))
      return false;
    dist_instruction_join(first, member);
    matcher->ready[matcher->ready_count++] = member->rank;
  }
  return true;
}

static DistInstruction *next_transfer(const DistRankProgram *rank, DistProgress *progress) {
  return progress->next_transfer < rank->transfers.count
             ? rank->transfers.items[progress->next_transfer++]
             : NULL;
}

// Runs a rank until it has to wait, or ends.
static bool advance(Matcher *matcher, uint32_t rank) {
  DistProgress *progress = &matcher->progress[rank];
  while (progress->unmatched == 0) {
    if (progress->posted < progress->message_count) {
      if (!post_next_hop(matcher, progress))
        return false;
      continue;
    }
    progress->posted = progress->message_count = 0;
    progress->current = next_transfer(&matcher->program->ranks[rank], progress);
    if (!progress->current)
      return true;
    if (progress->current->group)
      return enter_collective(matcher, progress->current->group);
    if (!list_messages(matcher, progress))
      return false;
  }
  return true;
}

static bool match(Matcher *matcher) {
  size_t world = matcher->program->world;
  matcher->progress = DIST_NEW(&matcher->pool, DistProgress, world);
  matcher->ready = DIST_NEW(&matcher->pool, uint32_t, world);
  if (!matcher->progress || !matcher->ready)
    return false;
  for (size_t rank = world; rank-- > 0;)
    matcher->ready[matcher->ready_count++] = (uint32_t)rank;
  while (matcher->ready_count > 0)
    if (!advance(matcher, matcher->ready[--matcher->ready_count]))
      return false;
  for (size_t rank = 0; rank < world; rank++)
    if (matcher->progress[rank].current)
      return dist_report_standstill(matcher->program, matcher->progress, rank);
  return true;
}

bool dist_match_ranks(DistProgram *program) {
  Matcher matcher = {.program = program};
  bool ok = match(&matcher);
  program->pool->exhausted |= matcher.pool.exhausted;
  dist_pool_release(&matcher.pool);
  return ok && dist_program_check_sizes(program, program->location);
}
