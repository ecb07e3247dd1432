// Where a program's buffers lie and how long they live, in order.
// Each returns false after an error or when the pool runs out.
#ifndef DIST_PLANNER_MEMORY_MEMORY_H
#define DIST_PLANNER_MEMORY_MEMORY_H

#include "planner/program/program.h"

// results.c: puts results in the caller's buffers, and lets dying operands be overwritten.
bool dist_place_results(DistProgram *program, DistRankProgram *rank);

// rounds.c: cuts transfers into rounds that keep within the scratch limit.
bool dist_choose_rounds(DistProgram *program);

// waits.c: adds the waits, and finds when each buffer is live.
bool dist_place_waits(DistProgram *program, DistRankProgram *rank);

// arena.c: gives the buffers their offsets.
bool dist_plan_arena(DistProgram *program, DistRankProgram *rank);

#endif
