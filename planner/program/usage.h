// What a finished program will move and hold, counting a `?` as 1.
#ifndef DIST_PLANNER_PROGRAM_USAGE_H
#define DIST_PLANNER_PROGRAM_USAGE_H

#include "planner/program/program.h"
#include "runtime/format/code.h"

// Sums stop at INT64_MAX.
typedef struct DistUsage {
  int64_t sent_bytes, received_bytes, messages;
  int64_t across_bytes;                 // received from other nodes
  int64_t scratch_bytes, staging_bytes; // the most of any one instruction
} DistUsage;

int64_t dist_saturating_add(int64_t one, int64_t other);
int64_t dist_saturating_multiply(int64_t one, int64_t other);

// Adds a rank's form of an instruction, as if it ran so many times.
void dist_usage_add(DistProgram *program, DistUsage *usage, const DistInstruction *instruction,
                    int64_t times);
DistUsage dist_rank_usage(DistProgram *program, const DistRankProgram *rank);
// All that the runtime holds for a rank: its buffers and its staging.
int64_t dist_rank_arena_bytes(DistProgram *program, const DistRankProgram *rank, DistUsage usage);

// A collective as the runtime will see it, with none of its tensors yet.
DistrtTransfer dist_collective_runtime_form(const DistProgram *program,
                                            const DistInstruction *collective);

// Whether it is a broadcast or a reduce that goes from each member to the next.
bool dist_collective_is_chain(const DistProgram *program, const DistInstruction *collective);

// Visits what an instruction sends to each peer. A collective's bytes are shared evenly among the
// other members, unless it is a chain or has relays.
typedef void DistSendVisitor(void *state, uint32_t from, uint32_t to, int64_t bytes);
void dist_visit_sends(DistProgram *program, const DistInstruction *instruction,
                      DistSendVisitor *visit, void *state);

// report.c: the text of --report, which the caller frees; NULL when out of memory.
char *dist_report_json(DistProgram *program);

#endif
