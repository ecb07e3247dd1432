#include "passes/explain/schedule.h"

#include "core/text.h"

#include <inttypes.h>

// "rank 3", "ranks 0 to 5" or "ranks 0, 1, 4, 5".
static const char *numbers_text(DistPool *pool, const char *noun, MlirAttribute list) {
  enum { MOST_SHOWN = 8 };
  size_t count = 0, run = 1;
  const int64_t *numbers = dist_ints_attr_values(list, &count);
  while (run < count && numbers[run] > numbers[run - 1] && numbers[run] - 1 == numbers[run - 1])
    run++;
  if (count > 2 && run == count)
    return dist_text(pool, "%ss %" PRId64 " to %" PRId64, noun, numbers[0], numbers[count - 1]);
  const char *text = dist_text(pool, "%s%s", noun, count == 1 ? "" : "s");
  for (size_t i = 0; i < count && i < MOST_SHOWN; i++)
    text = dist_text(pool, "%s%s %" PRId64, text, i ? "," : "", numbers[i]);
  return count > MOST_SHOWN ? dist_text(pool, "%s, ...", text) : text;
}

static const char *place_text(DistPool *pool, DistStagePlace place) {
  const char *ranks = numbers_text(pool, "rank", place.ranks);
  if (mlirDenseArrayGetNumElements(place.layers) == 0)
    return ranks;
  return dist_text(pool, "%s on %s", numbers_text(pool, "layer", place.layers), ranks);
}

// An update takes its argument's memory.
static int64_t callers_bytes(DistProgram *program, const DistRankProgram *rank) {
  int64_t bytes = 0;
  for (DistSide side = DIST_ARGUMENT; side <= DIST_RESULT; side++)
    for (size_t i = 0; i < rank->ports[side].count; i++) {
      DistRankPort port = rank->ports[side].items[i];
      if (side == DIST_ARGUMENT || program->tensors[side].items[port.index].updates < 0)
        bytes = dist_saturating_add(
            bytes, dist_program_nominal(program, dist_view_bytes(&program->sizes, port.view)));
    }
  return bytes;
}

static void measure_memory(DistProgram *program, MlirAttribute ranks, DistStageFacts *stage) {
  size_t count = 0;
  const int64_t *numbers = dist_ints_attr_values(ranks, &count);
  for (size_t i = 0; i < count; i++) {
    if (numbers[i] < 0 || (size_t)numbers[i] >= program->world)
      continue;
    const DistRankProgram *rank = &program->ranks[numbers[i]];
    int64_t arena = dist_rank_arena_bytes(program, rank, dist_rank_usage(program, rank));
    int64_t peak = dist_saturating_add(arena, callers_bytes(program, rank->role));
    if (peak > stage->peak_bytes) {
      stage->peak_bytes = peak;
      stage->arena_bytes = arena;
    }
  }
}

// Returns the work of all stages.
static double describe_stages(DistProgram *program, DistScheduleFacts *facts) {
  const DistItinerary *itinerary = &facts->itinerary;
  double work = 0;
  for (size_t leg = 0; leg < itinerary->legs.count; leg++)
    work += itinerary->legs.items[leg].work;
  for (size_t leg = 0; work > 0 && leg < itinerary->legs.count; leg++)
    facts->stages[itinerary->legs.items[leg].stage].work_share +=
        itinerary->legs.items[leg].work / work;
  for (size_t index = 0; index < itinerary->stages.count; index++) {
    DistStageFacts *stage = &facts->stages[index];
    stage->place = place_text(program->pool, itinerary->stages.items[index]);
    stage->in_flight = dist_slots_most_in_flight(itinerary, &facts->slots, (int)index);
    measure_memory(program, itinerary->stages.items[index].ranks, stage);
  }
  return work;
}

const DistScheduleFacts *dist_schedule_facts(const DistExplanation *explanation) {
  DistPool *pool = explanation->program->pool;
  DistScheduleFacts *facts = DIST_NEW(pool, DistScheduleFacts, 1);
  if (!facts || !dist_itinerary_from_attr(pool, explanation->pipeline, &facts->itinerary))
    return NULL;
  const DistItinerary *itinerary = &facts->itinerary;
  facts->stages = DIST_NEW(pool, DistStageFacts, itinerary->stages.count);
  if (!facts->stages || !dist_itinerary_slots(pool, itinerary, 1, &facts->slots))
    return NULL;
  double work = describe_stages(explanation->program, facts);
  facts->even_idle = dist_slots_simulate(pool, itinerary, false, &facts->slots);
  facts->idle = dist_slots_simulate(pool, itinerary, work > 0, &facts->slots);
  facts->summary =
      dist_text(pool, "%s, %s, %" PRId64 " micro-batch%s", dist_schedule_name(itinerary->schedule),
                dist_count_text(pool, itinerary->stages.count, "stage"), itinerary->chunks,
                itinerary->chunks == 1 ? "" : "es");
  return pool->exhausted ? NULL : facts;
}

static void print_stage(DistPool *pool, const DistScheduleFacts *facts, int index, FILE *stream) {
  const DistStageFacts *stage = &facts->stages[index];
  fprintf(stream, "  stage %-2d %s\n    work   %.1f%% of the estimate\n    order ", index,
          stage->place, 100 * stage->work_share);
  for (size_t i = 0; i < facts->slots.count; i++) {
    const DistSlot *slot = &facts->slots.items[i];
    const DistLeg *leg = &facts->itinerary.legs.items[slot->leg];
    if (leg->stage == index)
      fprintf(stream, " %c%" PRId64, leg->is_backward ? 'B' : 'F', slot->chunk);
  }
  fprintf(stream,
          "\n    memory %s at its peak, %s of it in the arena, with %" PRId64 " in flight\n",
          dist_bytes_text(pool, stage->peak_bytes), dist_bytes_text(pool, stage->arena_bytes),
          stage->in_flight);
}

void dist_schedule_print(const DistExplanation *explanation, FILE *stream) {
  const DistScheduleFacts *facts = dist_schedule_facts(explanation);
  if (!facts)
    return;
  fprintf(stream, "pipeline: %s\n  idle     %.1f%% with equal stages, %.1f%% by estimated work\n",
          facts->summary, 100 * facts->even_idle, 100 * facts->idle);
  if (facts->itinerary.reason)
    fprintf(stream, "  because  %s\n", facts->itinerary.reason);
  for (size_t stage = 0; stage < facts->itinerary.stages.count; stage++)
    print_stage(explanation->program->pool, facts, (int)stage, stream);
  fputc('\n', stream);
}
