// From a plan to a program file: measure every tensor, put them in buckets, build each bucket on
// all ranks, and run the stages that the compiler runs.
#include "planner/library/build.h"

#include "planner/emit/encode.h"
#include "planner/stages/stages.h"
#include "runtime/format/status.h"

static const char *describe(DistPool *pool, DistLocation location) {
  (void)pool;
  const DistplanEntry *tensor = location.handle;
  return tensor ? tensor->label : "the plan";
}

static bool is_one_layout(const DistplanEntry *tensor, DistSide side) {
  return tensor->ports[side].count == 1 && tensor->ports[side].items[0]->layout;
}

static bool takes_rules(const DistplanEntry *tensor) {
  return is_one_layout(tensor, DIST_ARGUMENT) && is_one_layout(tensor, DIST_RESULT) &&
         !(dist_entry_cast(tensor) && dist_entry_has_partial(tensor));
}

// Lists of boxes are built for each rank by itself.
static bool share_roles(DistplanBuild *build) {
  bool shares = true, *marked = DIST_NEW(build->program.pool, bool, build->program.world);
  for (size_t number = 0; number < build->plan->tensors.count; number++)
    shares &= takes_rules(build->plan->tensors.items[number]);
  for (size_t rank = 0; marked && rank < build->program.world; rank++)
    marked[rank] = shares;
  return marked && dist_roles_share(&build->roles, marked);
}

static bool release(DistplanBuild *build, DistPool *pool, bool ok) {
  build->program.pool->exhausted |= pool->exhausted;
  dist_pool_release(pool);
  return ok && !build->program.pool->exhausted;
}

typedef bool BucketStep(DistplanBuild *, DistPool *, const DistplanMove *, size_t);

// One of the two ways to move a tensor, and the tensors that take it.
typedef struct Way {
  bool (*measure)(DistplanBuild *, DistPool *, DistplanMove *);
  DIST_VECTOR(DistplanMove) moves;
} Way;

static bool measure(DistplanBuild *build, Way *way, size_t number) {
  DistPool pool = {0};
  DistplanMove move = {.tensor = build->plan->tensors.items[number]};
  bool ok = release(build, &pool, way->measure(build, &pool, &move));
  if (build->routes > DIST_MOST_ROUTES)
    return dist_program_fail(&build->program, dist_entry_location(move.tensor),
                             "it takes the plan over the limit of %d routes, with %zu tensors "
                             "before it; %s",
                             DIST_MOST_ROUTES, number,
                             number ? "put it and the rest in other plans"
                                    : "give it fewer ranks or pieces");
  return ok && DIST_PUSH(build->program.pool, &way->moves, move);
}

static size_t bucket_length(const DistplanMove *moves, size_t count, int64_t max_scratch) {
  DistBucketNeeds needs = moves[0].needs;
  size_t length = 1;
  for (; length < count; length++) {
    needs = dist_bucket_needs_combine(needs, moves[length].needs);
    if (needs.bytes > DIST_DEFAULT_BUCKET_BYTES || !dist_bucket_fits_scratch(needs, max_scratch))
      break;
  }
  return length;
}

static bool for_buckets(DistplanBuild *build, const Way *way, BucketStep *step) {
  for (size_t first = 0; first < way->moves.count;) {
    const DistplanMove *moves = &way->moves.items[first];
    size_t length = bucket_length(moves, way->moves.count - first, build->plan->max_scratch);
    DistPool pool = {0};
    if (!release(build, &pool, step(build, &pool, moves, length)))
      return false;
    first += length;
  }
  return true;
}

static bool build_ranks(DistplanBuild *build) {
  DistPool *pool = build->program.pool;
  build->sent_bytes = DIST_NEW(pool, int64_t, build->program.world);
  build->entered_bytes = DIST_NEW(pool, int64_t, build->program.world);
  build->tallies = DIST_NEW(pool, int64_t, build->program.world);
  build->exchanges = DIST_NEW(pool, struct DistplanExchange *, build->program.world);
  Way layouts = {.measure = dist_measure_by_layouts};
  Way boxes = {.measure = dist_measure_by_boxes};
  bool ok = !pool->exhausted && share_roles(build);
  for (size_t number = 0; ok && number < build->plan->tensors.count; number++) {
    ok =
        measure(build, takes_rules(build->plan->tensors.items[number]) ? &layouts : &boxes, number);
  }
  // Measuring has added what each rank sends, and building adds it again.
  for (size_t rank = 0; ok && rank < build->program.world; rank++)
    build->sent_bytes[rank] = build->entered_bytes[rank] = 0;
  return ok && for_buckets(build, &layouts, dist_note_by_layouts) &&
         for_buckets(build, &layouts, dist_build_by_layouts) &&
         for_buckets(build, &boxes, dist_build_by_boxes);
}

DistrtStatus dist_build_file(const Distplan *plan, void **out_bytes, size_t *out_size) {
  DistPool pool = {0};
  DistplanBuild build = {plan, .program = {.pool = &pool,
                                           .describe = describe,
                                           .producer = "libdistplan " DIST_VERSION,
                                           .max_scratch = plan->max_scratch,
                                           .max_scratch_name = "max_scratch",
                                           .ranks_per_node = plan->ranks_per_node,
                                           .cuda = plan->cuda,
                                           .sizes.pool = &pool}};
  DistProgram *program = &build.program;
  build.roles.program = program;
  build.groups.pool = &pool;
  Distrt__Pb__Library no_kernels = DISTRT__PB__LIBRARY__INIT;
  DistStageObserver nobody = {0};
  bool ok = dist_program_create_ranks(program, plan->world) && dist_build_signature(&build) &&
            build_ranks(&build) && dist_program_check(&build.roles, nobody) &&
            dist_program_finish(program, nobody) &&
            dist_encode_program(program, &no_kernels, out_bytes, out_size);
  DistrtStatus status = NULL;
  if (!ok)
    status = pool.exhausted || !program->error
                 ? distrt_out_of_memory()
                 : distrt_error(DISTRT_INVALID_ARGUMENT, "%s: %s",
                                describe(&pool, program->error_location), program->error);
  dist_pool_release(&pool);
  return status;
}
