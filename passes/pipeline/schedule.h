// The order in which stages work on micro-batches. It knows nothing of ops.
//
// Every micro-batch takes one itinerary, a list of legs. A leg is one stage's forward or backward
// pass, so with three stages it visits 0, 1, 2, 2, 1, 0. A slot is one leg of one micro-batch.
#ifndef DIST_PASSES_PIPELINE_SCHEDULE_H
#define DIST_PASSES_PIPELINE_SCHEDULE_H

#include "dialect/ir/attributes.h"
#include "passes/common/options.h"

typedef struct DistLeg {
  int stage;
  bool is_backward;
  double work;      // an estimate, in multiply-adds
  int awaited_legs; // so many from the first on must be over, for all micro-batches
} DistLeg;

typedef DIST_VECTOR(DistLeg) DistLegs;

typedef struct DistStagePlace {
  MlirAttribute ranks;  // array<i64: ...>
  MlirAttribute layers; // array<i64: ...>; empty if the user's meshes are the stages
} DistStagePlace;

typedef struct DistItinerary {
  DistSchedule schedule; // never the default
  int64_t chunks;
  const char *reason; // why a leg waits, or NULL if none does. The schedule is then gpipe.
  DistLegs legs;
  DIST_VECTOR(DistStagePlace) stages;
} DistItinerary;

typedef struct DistSlot {
  int leg;
  int64_t chunk;
  int64_t step;      // a stage has at most one slot in a step
  double begin, end; // set by dist_slots_simulate
} DistSlot;

typedef DIST_VECTOR(DistSlot) DistSlots;

// All the slots, by step and then by stage. What a slot hands to another stage is used `latency`
// steps later at the soonest, which changes no stage's own order. False when memory runs out.
bool dist_itinerary_slots(DistPool *pool, const DistItinerary *itinerary, int latency,
                          DistSlots *out_slots);

// Times the slots as if transfers were free, with each leg taking its work or else one unit.
// Returns the share of the stages' time that is idle, or a negative number when memory runs out.
double dist_slots_simulate(DistPool *pool, const DistItinerary *itinerary, bool by_work,
                           DistSlots *slots);

// The most micro-batches that a stage has begun and not finished.
int64_t dist_slots_most_in_flight(const DistItinerary *itinerary, const DistSlots *slots,
                                  int stage);

const char *dist_schedule_name(DistSchedule schedule);

// To and from the function's `dist.pipeline`. Null or false when memory runs out; false also for an
// attribute that is null, or that dist_itinerary_attr cannot have made.
MlirAttribute dist_itinerary_attr(DistPool *pool, MlirContext context,
                                  const DistItinerary *itinerary);
bool dist_itinerary_from_attr(DistPool *pool, MlirAttribute attr, DistItinerary *out_itinerary);

// A program is unrolled over its slots, so their number has a limit.
enum { DIST_MAX_SLOTS = 1 << 20 };

#endif
