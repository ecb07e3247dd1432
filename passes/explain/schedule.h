// The section on a pipeline: its stages, their order of work, their idle share and their memory.
#ifndef DIST_PASSES_EXPLAIN_SCHEDULE_H
#define DIST_PASSES_EXPLAIN_SCHEDULE_H

#include "passes/explain/drawing.h"
#include "passes/pipeline/schedule.h"

typedef struct DistStageFacts {
  const char *place; // "layers 0 to 5 on ranks 0, 1"
  double work_share;
  int64_t in_flight; // the most micro-batches at once
  // Of its rank with the most.
  int64_t peak_bytes, arena_bytes;
} DistStageFacts;

typedef struct DistScheduleFacts {
  DistItinerary itinerary;
  DistSlots slots;        // timed by estimated work, or evenly if there is none
  const char *summary;    // "1f1b, 2 stages, 8 micro-batches"
  double idle, even_idle; // by estimated work, and if all slots took the same time
  DistStageFacts *stages;
} DistScheduleFacts;

// NULL for a program with no pipeline, or when memory runs out.
const DistScheduleFacts *dist_schedule_facts(const DistExplanation *explanation);

// Both do nothing for a program with no pipeline.
void dist_schedule_print(const DistExplanation *explanation, FILE *stream);
void dist_schedule_draw(const DistPage *page);

#endif
