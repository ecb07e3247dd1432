// The state of the check across ranks, shared by its stepping (match.c), its comparisons
// (agreement.c) and its explanation of a standstill (deadlock.c).
#ifndef DIST_PLANNER_CHECK_MATCH_H
#define DIST_PLANNER_CHECK_MATCH_H

#include "planner/check/check.h"

// One end of one message. Hop h carries what routes of stage h send to those of stage h + 1.
typedef struct DistMessage {
  DistInstruction *transfer;
  const DistBoxRoute *route;
  uint32_t peer, hop;
  bool sends, matched;
  struct DistMessage *next; // the next unmatched one between the same ranks
} DistMessage;

// How far one rank has come.
typedef struct DistProgress {
  size_t next_transfer;
  DistInstruction *current; // the transfer that it is in; NULL once it has ended
  DistMessage *messages;    // of `current`, by hop
  size_t message_count, message_capacity;
  size_t posted, unmatched; // messages up to the end of the current hop; those still waiting
} DistProgress;

// Each compares the two ends of a communication, and reports how they differ.
bool dist_messages_agree(DistProgram *program, const DistMessage *send, const DistMessage *receive);
bool dist_collectives_agree(DistProgram *program, const DistInstruction *one,
                            const DistInstruction *other);

// Reports why `rank` can go no further, when no rank can. Always false.
bool dist_report_standstill(DistProgram *program, const DistProgress *progress, size_t rank);

// "rank 1's dist.recv (b.mlir:3)"
const char *dist_transfer_text(DistProgram *program, const DistInstruction *transfer);

#endif
