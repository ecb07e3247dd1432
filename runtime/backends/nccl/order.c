#include "runtime/backends/nccl/order.h"

#include "runtime/backends/nccl/bytes.h"

// One rank's end of a message. A rank posts all the ends of a step, and waits until they have met.
typedef struct End {
  uint32_t rank, peer;
  uint32_t transfer, step;
  uint32_t hop, link;
  bool sends;
  size_t message;
} End;

typedef struct Message {
  bool posted;
  uint64_t turn;
} Message;

typedef struct Cursor {
  const End *next, *end;
  size_t unmet;
} Cursor;

typedef struct Stepper {
  Message *messages;
  Cursor *cursors;
  uint32_t *ready; // a queue, so that messages which can travel together get turns together
  size_t world, first_ready, ready_count;
  uint64_t clock;
} Stepper;

// The compiler cuts no staggered exchange into rounds.
static bool may_stagger(const DistrtRankCode *code, int transfer) {
  const Distrt__Pb__Transfer *source = code->transfers[transfer]->transfer.source;
  return source->uncoalesced && !source->together && (source->rounds == 0 || source->rounds == 1);
}

static uint32_t count_links(const DistrtTransfer *transfer) {
  uint32_t count = 0;
  for (int r = 0; r < transfer->route_count; r++)
    count += (uint32_t)(transfer->routes[r].from_count + transfer->routes[r].to_count);
  return count;
}

// Any other exchange is a single step, as its groups make it.
static void list_exchange(DistrtBytes *ends, End end, const DistrtTransfer *transfer, bool by_hop) {
  for (int r = 0; r < transfer->route_count; r++) {
    const DistrtRoute *route = &transfer->routes[r];
    for (int i = 0; i < route->from_count + route->to_count; i++, end.link++) {
      end.sends = i >= route->from_count;
      end.peer = end.sends ? route->to[i - route->from_count] : route->from[i];
      end.hop = (uint32_t)route->stage - !end.sends;
      end.step = by_hop ? end.hop : 0;
      distrt_bytes_add(ends, &end, sizeof end);
    }
  }
}

// The members report to the first, which then lets them go.
static void list_collective(DistrtBytes *ends, End end, const DistrtTransfer *transfer) {
  bool leads = transfer->self == 0;
  for (end.step = 0; end.step < 2; end.step++)
    for (int m = leads; m < (leads ? transfer->member_count : 1); m++) {
      end.peer = transfer->members[m];
      end.sends = leads == (end.step == 1);
      distrt_bytes_add(ends, &end, sizeof end);
    }
}

static DistrtStatus list_rank(DistrtBytes *ends, const DistrtRankCode *own, int rank) {
  DistrtRankCode code = {0};
  DistrtStatus status = distrt_code_unpack(own->program, own->appendix, rank, &code);
  for (int t = 0; !status && t < code.transfer_count; t++) {
    const DistrtTransfer *transfer = &code.transfers[t]->transfer;
    End end = {.rank = (uint32_t)rank, .transfer = (uint32_t)t};
    if (transfer->kind == DISTRT_EXCHANGE)
      list_exchange(ends, end, transfer, may_stagger(&code, t));
    else
      list_collective(ends, end, transfer);
  }
  distrt_code_destroy(&code);
  return status || !ends->exhausted ? status : distrt_out_of_memory();
}

static int compare_keys(const uint32_t *a, const uint32_t *b, int count) {
  while (--count && *a == *b)
    a++, b++;
  return (*a > *b) - (*a < *b);
}

#define CHANNEL(end)                                                                               \
  (end)->sends ? (end)->rank : (end)->peer, (end)->sends ? (end)->peer : (end)->rank
#define POSTING(end) (end)->transfer, (end)->step, (end)->hop, (end)->link

static int compare_by_channel(const void *left, const void *right) {
  const End *a = left, *b = right;
  return compare_keys((uint32_t[]){CHANNEL(a), a->sends, POSTING(a)},
                      (uint32_t[]){CHANNEL(b), b->sends, POSTING(b)}, 7);
}

static int compare_by_rank(const void *left, const void *right) {
  const End *a = left, *b = right;
  return compare_keys((uint32_t[]){a->rank, POSTING(a)}, (uint32_t[]){b->rank, POSTING(b)}, 5);
}

// Between two ranks, the nth send meets the nth receive.
static void pair_ends(End *ends, size_t count) {
  qsort(ends, count, sizeof *ends, compare_by_channel);
  for (size_t i = 0, first = 0, sent = 0; i < count; i++) {
    if (compare_keys((uint32_t[]){CHANNEL(&ends[i])}, (uint32_t[]){CHANNEL(&ends[first])}, 2))
      first = i, sent = 0;
    ends[i].message = ends[i].sends ? first + sent++ : i;
  }
  qsort(ends, count, sizeof *ends, compare_by_rank);
}

static void make_ready(Stepper *stepper, uint32_t rank) {
  stepper->ready[(stepper->first_ready + stepper->ready_count++) % stepper->world] = rank;
}

static void take_step(Stepper *stepper, uint32_t rank) {
  Cursor *cursor = &stepper->cursors[rank];
  const End *first = cursor->next, *end = first;
  for (; end != cursor->end && end->transfer == first->transfer && end->step == first->step;
       end++) {
    Message *message = &stepper->messages[end->message];
    if (!message->posted) {
      message->posted = true;
      cursor->unmet++;
      continue;
    }
    message->turn = ++stepper->clock;
    if (--stepper->cursors[end->peer].unmet == 0)
      make_ready(stepper, end->peer);
  }
  cursor->next = end;
  if (end != first && !cursor->unmet)
    make_ready(stepper, rank);
}

static DistrtStatus step_through(const DistrtRankCode *code, DistrtBytes *list,
                                 DistrtBlocks *scratch, uint64_t **turns) {
  Stepper stepper = {.world = code->program->world};
  for (size_t rank = 0; rank < stepper.world; rank++)
    DISTRT_TRY(list_rank(list, code, (int)rank));
  End *ends = list->data;
  size_t count = list->size / sizeof *ends;
  if (!count)
    return NULL;
  pair_ends(ends, count);
  DISTRT_TAKE(scratch, stepper.messages, count);
  DISTRT_TAKE(scratch, stepper.cursors, stepper.world);
  DISTRT_TAKE(scratch, stepper.ready, stepper.world);
  for (const End *end = ends; end < ends + count; end++) {
    Cursor *cursor = &stepper.cursors[end->rank];
    if (!cursor->next) {
      cursor->next = end;
      make_ready(&stepper, end->rank);
    }
    cursor->end = end + 1;
  }
  while (stepper.ready_count) {
    stepper.ready_count--;
    take_step(&stepper, stepper.ready[stepper.first_ready++ % stepper.world]);
  }
  for (const End *end = ends; end < ends + count; end++)
    if (end->rank == (uint32_t)code->rank && turns[end->transfer])
      turns[end->transfer][end->link] = stepper.messages[end->message].turn;
  return NULL;
}

DistrtStatus distrt_order_messages(const DistrtRankCode *code, DistrtBlocks *memory,
                                   uint64_t ***out_turns) {
  bool any = false;
  DISTRT_TAKE(memory, *out_turns, (size_t)code->transfer_count);
  for (int t = 0; t < code->transfer_count; t++)
    if (code->transfers[t]->transfer.kind == DISTRT_EXCHANGE && may_stagger(code, t)) {
      uint32_t links = count_links(&code->transfers[t]->transfer);
      DISTRT_TAKE(memory, (*out_turns)[t], links);
      any |= links > 1;
    }
  if (!any)
    return NULL;
  DistrtBytes ends = {0};
  DistrtBlocks scratch = {0};
  DistrtStatus status = step_through(code, &ends, &scratch, *out_turns);
  distrt_blocks_free(&scratch);
  free(ends.data);
  return status;
}
