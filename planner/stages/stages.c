#include "planner/stages/stages.h"

#include "planner/check/check.h"
#include "planner/memory/memory.h"

static void show(DistStageObserver observer, const char *activity, size_t done, size_t total) {
  if (observer.show)
    observer.show(observer.state, activity, done, total);
}

bool dist_program_create_ranks(DistProgram *program, int64_t world) {
  program->world = (size_t)world;
  program->ranks = world > 0 ? DIST_NEW(program->pool, DistRankProgram, program->world) : NULL;
  for (size_t rank = 0; program->ranks && rank < program->world; rank++)
    program->ranks[rank] = (DistRankProgram){
        .rank = (uint32_t)rank, .role = &program->ranks[rank], .end = program->location};
  return program->ranks != NULL;
}

bool dist_program_check(DistRoles *roles, DistStageObserver observer) {
  show(observer, "checking across ranks", 0, 0);
  return dist_roles_vary_transfers(roles) && dist_match_ranks(roles->program) &&
         dist_find_staggered_sets(roles->program);
}

bool dist_program_finish(DistProgram *program, DistStageObserver observer) {
  bool ok = dist_check_updates(program) && dist_resolve_sizes(program);
  for (size_t rank = 0; ok && rank < program->world; rank++)
    ok = !dist_rank_leads(program, rank) || dist_place_results(program, &program->ranks[rank]);
  show(observer, "choosing rounds", 0, 0);
  ok = ok && dist_choose_rounds(program);
  for (size_t rank = 0; ok && rank < program->world; rank++) {
    if (!dist_rank_leads(program, rank))
      continue;
    show(observer, "planning memory of rank", rank, program->world);
    ok = dist_place_waits(program, &program->ranks[rank]) &&
         dist_plan_arena(program, &program->ranks[rank]);
  }
  return ok;
}
