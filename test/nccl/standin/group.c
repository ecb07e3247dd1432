// Runs a group of NCCL calls. In a collective, every member exchanges a message with every other.
//
// NCCL cuts a group's sends over channels together, and runs them in an order of its own. So here
// nothing moves until every peer is in its own group, and two ranks' groups must mirror each other.
#include "test/nccl/standin/numbers.h"
#include "test/nccl/standin/wire.h"

#include <stdlib.h>

typedef struct StandinFlight {
  StandinMessage *messages;
  size_t message_count;
  uint64_t peers; // of its sends and receives, as bits
  char *terms;    // for each reduction in turn, every member's
} StandinFlight;

static DistrtType element_type(int type) {
  switch (type) {
  case ncclFloat64:
    return DISTRT_F64;
  case ncclFloat32:
    return DISTRT_F32;
  case ncclFloat16:
    return DISTRT_F16;
  case ncclBfloat16:
    return DISTRT_BF16;
  case ncclInt64:
    return DISTRT_I64;
  case ncclInt32:
    return DISTRT_I32;
  case ncclUint64:
    return DISTRT_UI64;
  case ncclUint32:
    return DISTRT_UI32;
  case ncclInt8:
    return DISTRT_I8;
  case ncclUint8:
    return DISTRT_UI8;
  default:
    standin_breach("the stand-in has no data type %d", type);
  }
}

size_t standin_type_size(int type) {
  static const size_t sizes[] = {
      [DISTRT_F64] = 8, [DISTRT_F32] = 4, [DISTRT_F16] = 2, [DISTRT_BF16] = 2, [DISTRT_I64] = 8,
      [DISTRT_I32] = 4, [DISTRT_I8] = 1,  [DISTRT_UI8] = 1, [DISTRT_UI64] = 8, [DISTRT_UI32] = 4};
  return sizes[element_type(type)];
}

static size_t call_bytes(const StandinCall *call) {
  return call->signature.count * standin_type_size(call->signature.type);
}

static bool gathers_terms(const StandinCall *call, int rank) {
  int kind = call->signature.kind;
  return kind == STANDIN_ALLREDUCE || kind == STANDIN_REDUCE_SCATTER ||
         (kind == STANDIN_REDUCE && rank == call->signature.root);
}

// What this rank gives member m, or NULL.
static const char *given_to(const StandinCall *call, int rank, int m) {
  switch (call->signature.kind) {
  case STANDIN_REDUCE_SCATTER:
  case STANDIN_ALLTOALL:
    return call->input + (size_t)m * call_bytes(call);
  case STANDIN_BROADCAST:
    return rank == call->signature.root ? call->input : NULL;
  case STANDIN_REDUCE:
    return m == call->signature.root ? call->input : NULL;
  default:
    return call->input;
  }
}

// Where what member m gives this rank goes, or NULL.
static char *taken_from(const StandinCall *call, int rank, int m, char *terms) {
  if (gathers_terms(call, rank))
    return terms + (size_t)m * call_bytes(call);
  if (call->signature.kind == STANDIN_BROADCAST)
    return m == call->signature.root ? call->output : NULL;
  return call->signature.kind == STANDIN_REDUCE ? NULL
                                                : call->output + (size_t)m * call_bytes(call);
}

static void add_message(const StandinGroup *group, const StandinCall *call, int member, bool sends,
                        const char *data) {
  StandinMessage *message = &group->flight->messages[group->flight->message_count++];
  *message = (StandinMessage){.signature = call->signature,
                              .peer = group->comm->members[member],
                              .sends = sends,
                              .data = (char *)data,
                              .bytes = data ? call_bytes(call) : 0};
  if (call->signature.kind == STANDIN_RECV)
    message->signature.kind = STANDIN_SEND;
}

static void add_call(const StandinGroup *group, const StandinCall *call, char *terms) {
  int kind = call->signature.kind, rank = group->comm->rank;
  if (kind == STANDIN_SEND || kind == STANDIN_RECV) {
    add_message(group, call, call->peer, kind == STANDIN_SEND,
                kind == STANDIN_SEND ? call->input : call->output);
    return;
  }
  for (int m = 0; m < group->comm->size; m++) {
    const char *given = given_to(call, rank, m);
    char *taken = taken_from(call, rank, m, terms);
    if (m != rank) {
      add_message(group, call, m, true, given);
      add_message(group, call, m, false, taken);
    } else if (given && taken) {
      memmove(taken, given, call_bytes(call));
    }
  }
}

static size_t terms_bytes(const StandinGroup *group, const StandinCall *call) {
  return gathers_terms(call, group->comm->rank) ? (size_t)group->comm->size * call_bytes(call) : 0;
}

static void match_groups(const StandinGroup *group) {
  StandinFlight *flight = group->flight;
  StandinMessage *end = flight->messages + flight->message_count;
  int counts[64][2] = {{0}};
  for (const StandinMessage *message = flight->messages; message < end; message++) {
    if (message->signature.kind != STANDIN_SEND)
      continue;
    counts[message->peer][message->sends]++;
    if (!(flight->peers >> message->peer & 1))
      standin_world_arrive(group->comm->world, STANDIN_ON_DEVICE, message->peer);
    flight->peers |= (uint64_t)1 << message->peer;
  }
  for (StandinMessage *message = flight->messages; message < end; message++) {
    message->signature.sends = counts[message->peer][message->sends];
    message->signature.receives = counts[message->peer][!message->sends];
  }
}

static ncclResult_t meet_peers(const StandinGroup *group) {
  ncclResult_t result = ncclSuccess;
  for (uint64_t peers = group->flight->peers; peers && result == ncclSuccess; peers &= peers - 1)
    result = standin_world_meet(group->comm->world, STANDIN_ON_DEVICE, __builtin_ctzll(peers));
  return result;
}

static void take_off(StandinGroup *group) {
  size_t bytes = 0;
  for (size_t c = 0; c < group->call_count; c++)
    bytes += terms_bytes(group, &group->calls[c]);
  StandinFlight *flight = group->flight = standin_allocate(sizeof *flight);
  flight->messages =
      standin_allocate(group->call_count * 2 * (size_t)group->comm->size * sizeof(StandinMessage));
  char *terms = flight->terms = standin_allocate(bytes);
  for (size_t c = 0; c < group->call_count; terms += terms_bytes(group, &group->calls[c++]))
    add_call(group, &group->calls[c], terms);
  match_groups(group);
}

static DistrtNumber rounded(DistrtType type, size_t size, DistrtNumber number) {
  char element[sizeof(double)];
  standin_write(type, size, number, element);
  return standin_read(type, size, element);
}

// Like NCCL, it rounds to the element type after each step, and multiplies the terms of an average
// by a rounded 1/n.
static void reduce(const StandinCall *call, int members, const char *terms) {
  static const DistrtReduce kinds[] = {[ncclSum] = DISTRT_REDUCE_SUM,
                                       [ncclProd] = DISTRT_REDUCE_PROD,
                                       [ncclMax] = DISTRT_REDUCE_MAX,
                                       [ncclMin] = DISTRT_REDUCE_MIN,
                                       [ncclAvg] = DISTRT_REDUCE_SUM};
  DistrtType type = element_type(call->signature.type);
  size_t size = standin_type_size(call->signature.type), bytes = call_bytes(call);
  bool averages = call->signature.op == ncclAvg;
  DistrtNumber factor =
      rounded(type, size, (DistrtNumber){1.0 / members, 1.0f / (float)members, 0});
  for (int m = 0; m < members; m++)
    for (size_t at = 0; at < bytes; at += size) {
      DistrtNumber value = standin_read(type, size, terms + (size_t)m * bytes + at);
      if (averages)
        value = rounded(type, size, distrt_reduce(type, DISTRT_REDUCE_PROD, value, factor));
      if (m)
        value = distrt_reduce(type, kinds[call->signature.op],
                              standin_read(type, size, call->output + at), value);
      standin_write(type, size, value, call->output + at);
    }
}

static void land(StandinGroup *group, bool arrived) {
  const char *terms = group->flight->terms;
  for (size_t c = 0; arrived && c < group->call_count;
       terms += terms_bytes(group, &group->calls[c++]))
    if (gathers_terms(&group->calls[c], group->comm->rank))
      reduce(&group->calls[c], group->comm->size, terms);
  free(group->flight->messages);
  free(group->flight->terms);
  free(group->flight);
  group->flight = NULL;
}

// As on a GPU, a group whose peer has failed stays on its stream until the communicator is aborted.
bool standin_run_group(void *payload, bool *out_moved) {
  StandinGroup *group = payload;
  ncclComm_t comm = group->comm;
  if (*comm->aborted) {
    if (group->flight)
      land(group, false);
    return true;
  }
  if (!group->flight)
    take_off(group);
  ncclResult_t result = meet_peers(group);
  if (result == ncclSuccess)
    result = standin_world_pass(comm->world, group->flight->messages, group->flight->message_count,
                                out_moved);
  if (result == ncclSuccess)
    land(group, true);
  else if (result != ncclInProgress)
    comm->error = result;
  return result == ncclSuccess;
}
