// One run as a list of what the host must queue. It is made once for a program's sizes, and holds
// no address, so that a run costs the host little more than the calls themselves.
#ifndef DIST_RUNTIME_BACKENDS_NCCL_TAPE_H
#define DIST_RUNTIME_BACKENDS_NCCL_TAPE_H

#include "runtime/backends/nccl/libraries.h"
#include "runtime/backends/nccl/moves.h"

typedef enum DistrtStreamRole {
  DISTRT_MAIN_STREAM,
  DISTRT_OVERLAP_STREAM, // for a transfer that overlaps compute
  DISTRT_ODD_STREAM,     // for the odd rounds of a transfer with two lanes
  DISTRT_STREAM_COUNT,
} DistrtStreamRole;

// The events that order the streams. The last is the first of a row, with one for each transfer.
enum { DISTRT_FORK_EVENT, DISTRT_TURN_EVENT, DISTRT_DONE_EVENT };

typedef struct DistrtCall {
  DistrtTransferKind kind; // DISTRT_EXCHANGE is a send if it has an input, and else a receive
  int group;               // of a collective
  int rank;                // the peer or the root
  ncclDataType_t type;
  ncclRedOp_t op;
  size_t count;
  DistrtPointer input, output;
  bool is_staged_everywhere; // all of its ranks pass their staging
} DistrtCall;

typedef enum DistrtActionKind {
  DISTRT_ACTION_MOVES,
  DISTRT_ACTION_COMPUTE,
  DISTRT_ACTION_MARK_START, // marks are events that tell the host how far the GPU has come
  DISTRT_ACTION_MARK_END,
  DISTRT_ACTION_CALL,
  DISTRT_ACTION_GROUP_START,
  DISTRT_ACTION_GROUP_END,
  DISTRT_ACTION_RECORD,
  DISTRT_ACTION_WAIT,
} DistrtActionKind;

typedef struct DistrtAction {
  DistrtActionKind kind;
  DistrtStreamRole stream;
  int instruction;
  bool may_be_idle; // it is a copy that some bindings make needless
  union {
    DistrtLaunch moves;
    DistrtCall call;
    int event;
  };
} DistrtAction;

// Zero it, and start it.
typedef struct DistrtTape {
  DistrtMoveTable table;
  DistrtBytes actions;
  // These go into each action that is added.
  DistrtStreamRole stream;
  int instruction;
  bool may_be_idle;
} DistrtTape;

DISTRT_MUST_USE DistrtStatus distrt_tape_start(DistrtTape *tape, const DistrtRankCode *code);
// Reports whatever has gone wrong since then.
DISTRT_MUST_USE DistrtStatus distrt_tape_finish(const DistrtTape *tape);
void distrt_tape_destroy(DistrtTape *tape);

static inline size_t distrt_tape_length(const DistrtTape *tape) {
  return tape->actions.size / sizeof(DistrtAction);
}

static inline const DistrtAction *distrt_tape_action(const DistrtTape *tape, size_t index) {
  return (const DistrtAction *)tape->actions.data + index;
}

// An action with nothing but its kind.
void distrt_tape_add(DistrtTape *tape, DistrtActionKind kind);
void distrt_tape_add_event(DistrtTape *tape, DistrtActionKind kind, int event);
// The addresses are the atlas's.
void distrt_tape_add_call(DistrtTape *tape, DistrtCall call, const void *input, const void *output);
// Launches the moves that have been added to the table.
void distrt_tape_add_moves(DistrtTape *tape);
// Adds to the table those of the routes that are fills, or else all the others, which must have no
// peers.
void distrt_tape_add_routes(DistrtTape *tape, const DistrtRoute *routes, int count, bool fills);

#endif
