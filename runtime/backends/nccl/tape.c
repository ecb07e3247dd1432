#include "runtime/backends/nccl/tape.h"

#include "runtime/backends/staged/plan.h"

DistrtStatus distrt_tape_start(DistrtTape *tape, const DistrtRankCode *code) {
  tape->actions.size = 0;
  return distrt_table_start(&tape->table, code->buffers, code->buffer_count);
}

DistrtStatus distrt_tape_finish(const DistrtTape *tape) {
  return tape->actions.exhausted ? distrt_out_of_memory() : distrt_table_finish(&tape->table);
}

void distrt_tape_destroy(DistrtTape *tape) {
  distrt_table_destroy(&tape->table);
  free(tape->actions.data);
}

static void append(DistrtTape *tape, DistrtAction action) {
  action.stream = tape->stream;
  action.instruction = tape->instruction;
  action.may_be_idle = tape->may_be_idle;
  distrt_bytes_add(&tape->actions, &action, sizeof action);
}

void distrt_tape_add(DistrtTape *tape, DistrtActionKind kind) {
  append(tape, (DistrtAction){.kind = kind});
}

void distrt_tape_add_event(DistrtTape *tape, DistrtActionKind kind, int event) {
  append(tape, (DistrtAction){.kind = kind, .event = event});
}

void distrt_tape_add_call(DistrtTape *tape, DistrtCall call, const void *input,
                          const void *output) {
  call.input = distrt_atlas_find(&tape->table.atlas, input);
  call.output = distrt_atlas_find(&tape->table.atlas, output);
  append(tape, (DistrtAction){.kind = DISTRT_ACTION_CALL, .call = call});
}

void distrt_tape_add_moves(DistrtTape *tape) {
  DistrtAction action = {.kind = DISTRT_ACTION_MOVES};
  while (distrt_table_take_launch(&tape->table, &action.moves))
    append(tape, action);
}

void distrt_tape_add_routes(DistrtTape *tape, const DistrtRoute *routes, int count, bool fills) {
  DistrtSpan spans[2];
  DistrtCombine combine;
  for (int r = 0; r < count; r++)
    if (distrt_route_is_fill(&routes[r]) == fills &&
        distrt_local_move(&routes[r], tape->table.atlas.places, spans, &combine))
      distrt_table_add(&tape->table, &combine);
}
