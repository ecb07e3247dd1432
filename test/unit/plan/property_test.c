// Random layout pairs, run in the simulator and held to the traffic bounds.
// DIST_TEST_SEED picks other pairs, and DIST_TEST_CASES more of them.
#include "core/check.h"
#include "core/map.h"
#include "planner/reshard/estimate.h"
#include "planner/reshard/route_count.h"
#include "test/unit/plan/simulator.h"
#include "test/unit/suite.h"

#include <stdlib.h>
#include <string.h>

typedef struct Random {
  uint64_t state;
} Random;

static int64_t below(Random *random, int64_t limit) {
  uint64_t bits = random->state += 0x9E3779B97F4A7C15u;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
  return (int64_t)((bits ^ bits >> 31) % (uint64_t)limit);
}

#define PICK(random, choices) ((choices)[below((random), sizeof(choices) / sizeof *(choices))])

static int64_t setting(const char *name, int64_t fallback) {
  const char *text = getenv(name);
  return text ? strtoll(text, NULL, 10) : fallback;
}

static DistMesh random_grid(Random *random, int64_t most_ranks) {
  static const int64_t SIZES[] = {1, 2, 2, 2, 3, 4, 4, 5, 8, 16};
  DistMesh mesh = {0};
  do {
    mesh.axis_count = 1 + (int)below(random, 3);
    for (int axis = 0; axis < mesh.axis_count; axis++)
      mesh.sizes[axis] = PICK(random, SIZES);
  } while (dist_mesh_size(&mesh) > most_ranks);
  return mesh;
}

// In order, shifted, or drawn from a world of `world` ranks.
static void place_ranks(DistPool *pool, Random *random, int64_t world, DistMesh *mesh) {
  int64_t how = below(random, 3), size = dist_mesh_size(mesh);
  int64_t *ranks = DIST_NEW(pool, int64_t, (size_t)world), shift = below(random, world - size + 1);
  for (int64_t i = 0; i < world; i++) {
    int64_t other = how == 2 ? below(random, i + 1) : i;
    ranks[i] = ranks[other];
    ranks[other] = i;
  }
  mesh->ranks = how == 0 ? NULL : ranks + shift;
}

static DistPlacement random_placement(Random *random, DistReduceKind kind) {
  int64_t choice = below(random, 4);
  if (choice == 0)
    return (DistPlacement){.kind = DIST_REPLICATE};
  if (choice > 1)
    return (DistPlacement){
        .kind = DIST_SHARD, .dim = below(random, 3), .order = below(random, 4) == 0};
  if (kind <= DIST_REDUCE_AVG && below(random, 4) == 0)
    kind = kind == DIST_REDUCE_SUM ? DIST_REDUCE_AVG : DIST_REDUCE_SUM;
  return (DistPlacement){.kind = DIST_PARTIAL, .reduce = kind};
}

// Keeps about half of the placements of `like`, if that is given.
static DistLayout random_layout(DistPool *pool, Random *random, const DistShape *shape,
                                DistMesh mesh, const DistLayout *like) {
  DistLayout layout = {.mesh = mesh};
  do {
    DistReduceKind kind =
        below(random, 2) ? DIST_REDUCE_SUM : (DistReduceKind)below(random, DIST_REDUCE_KIND_COUNT);
    for (int axis = 0; axis < mesh.axis_count; axis++)
      layout.placements[axis] =
          like && below(random, 2) ? like->placements[axis] : random_placement(random, kind);
    // The simulator takes a `?` whole. test_dynamic_shards.py runs the layouts that cut one.
  } while (dist_layout_check(pool, &layout, mesh.axis_count) ||
           dist_layout_check_shape(pool, &layout, shape) ||
           dist_layout_cuts_dynamic(&layout, shape));
  return layout;
}

static Case random_case(DistPool *pool, Random *random, DistShape shape, int64_t world) {
  Case reshard = {.shape = shape};
  DistMesh mesh = random_grid(random, world);
  place_ranks(pool, random, world, &mesh);
  reshard.src = random_layout(pool, random, &shape, mesh, NULL);
  int64_t relation = below(random, 5); // 0 and 1 keep the mesh
  if (relation >= 3) {
    DistMesh other = random_grid(random, world);
    for (int tries = 0;
         relation == 4 && tries < 50 && dist_mesh_size(&other) != dist_mesh_size(&mesh); tries++)
      other = random_grid(random, world);
    other.ranks = mesh.ranks;
    mesh = other;
  }
  if (relation == 2 || relation == 3 || dist_mesh_size(&mesh) != dist_mesh_size(&reshard.src.mesh))
    place_ranks(pool, random, world, &mesh);
  reshard.dst = random_layout(pool, random, &shape, mesh, below(random, 2) ? &reshard.src : NULL);
  return reshard;
}

// Cuts `size` at random places, deals the stretches out in any order, and gives some out twice.
static DistShardSpec random_ranges(DistPool *pool, Random *random, int64_t size, int64_t ways) {
  enum { MOST = 6 };
  DistRange stretches[MOST], *ranges = DIST_NEW(pool, DistRange, (size_t)(MOST * ways));
  int64_t *counts = DIST_NEW(pool, int64_t, (size_t)ways), owners[MOST], total = 0;
  int64_t count = 1 + below(random, MOST), extra = below(random, 2) ? 0 : 1 + below(random, 4);
  for (int64_t i = 0, begin = 0; i < count; i++) {
    int64_t end = i + 1 == count ? size : begin + below(random, (size - begin) / 2 + 1);
    int64_t other = below(random, i + 1);
    stretches[i] = (DistRange){begin, end};
    stretches[i] = stretches[other];
    stretches[other] = (DistRange){begin, end};
    owners[i] = below(random, ways);
    begin = end;
  }
  for (int64_t position = 0; position < ways; position++) {
    for (int64_t i = 0; i < count; i++) {
      if (owners[i] == position || (extra && below(random, extra) == 0)) {
        ranges[total++] = stretches[i];
        counts[position]++;
      }
    }
  }
  return (DistShardSpec){.range_counts = counts, .list_count = (size_t)ways, .ranges = ranges};
}

static DistShardSpec random_spec(DistPool *pool, Random *random, int64_t size, int64_t ways) {
  int64_t how = below(random, 4), *parts = DIST_NEW(pool, int64_t, 3);
  if (how == 0)
    return random_ranges(pool, random, size, ways);
  parts[0] = below(random, size + 1);
  parts[1] = below(random, size - parts[0] + 1);
  parts[2] = size - parts[0] - parts[1];
  return (DistShardSpec){.parts = how == 1 ? parts : NULL,
                         .part_count = 3,
                         .split = how == 2 ? 1 + below(random, 4) : 0,
                         .unit = below(random, 5),
                         .repeat = below(random, 2)};
}

// Options for most shards, where they fit. A shard like one of `like` may take the same ones.
static void add_options(DistPool *pool, Random *random, const DistShape *shape, DistLayout *layout,
                        const DistLayout *like) {
  for (int axis = 0; axis < layout->mesh.axis_count; axis++) {
    DistPlacement *shard = &layout->placements[axis];
    if (shard->kind != DIST_SHARD || below(random, 4) == 0)
      continue;
    if (shape->dims[shard->dim] == DIST_DYNAMIC)
      continue;
    int64_t size = shape->dims[shard->dim] / (below(random, 4) ? 1 : 2);
    DistShardSpec spec = random_spec(pool, random, size, layout->mesh.sizes[axis]);
    ck_assert_pstr_eq(dist_shard_options_create(pool, &spec, &shard->options), NULL);
    if (like && like->placements[axis].dim == shard->dim && below(random, 4))
      shard->options = like->placements[axis].options;
    if (dist_layout_check(pool, layout, layout->mesh.axis_count) ||
        dist_layout_check_shape(pool, layout, shape))
      shard->options = NULL;
  }
}

static DistShape small_shape(Random *random) {
  static const int64_t SIZES[] = {0, 1, 2, 3, 4, 4, 5, 7, 8, 8, 12, 16, 16, 17, DIST_DYNAMIC};
  DistShape shape = {.element = (DistElementType)below(random, DIST_ELEMENT_TYPE_COUNT),
                     .dim_count = (int)below(random, 4)};
  for (int dim = 0; dim < shape.dim_count; dim++)
    shape.dims[dim] = PICK(random, SIZES);
  return shape;
}

// Enough elements for shares to come out nearly equal.
static DistShape large_shape(Random *random) {
  static const int64_t SIZES[] = {3, 9, 33, 48, 50, 64, 64, 67};
  int64_t rows = PICK(random, SIZES);
  return (DistShape){DIST_F32, 2, {rows, (4096 + rows - 1) / rows + below(random, 2)}};
}

static void at_most(DistPool *pool, const Case *reshard, const char *what, double got,
                    double limit) {
  if (got > limit)
    ck_abort_msg("%s is %g, over %g: %s", what, got, limit, case_text(pool, reshard));
}

static bool moves_along_one_axis(const Case *reshard) {
  DistLayout src = dist_layout_simplest(&reshard->src, &reshard->shape);
  DistLayout dst = dist_layout_simplest(&reshard->dst, &reshard->shape);
  int changes = 0;
  for (int axis = 0; axis < src.mesh.axis_count; axis++)
    changes += src.placements[axis].kind != dst.placements[axis].kind ||
               src.placements[axis].dim != dst.placements[axis].dim;
  return changes == 1 && dist_mesh_equal(&src.mesh, &dst.mesh);
}

static DistAxes axes_with_replicas(const DistLayout *layout) {
  DistAxes axes = dist_layout_axes(layout, DIST_REPLICATE);
  for (int axis = 0; axis < layout->mesh.axis_count; axis++)
    axes |= (DistAxes)dist_shard_may_overlap(layout->placements[axis].options) << axis;
  return axes;
}

// Two kinds of reduction may pass the bound: a named collective along one axis reduces in every
// replica, and an f16 average may send one more addend.
static double excess(const Case *reshard, DistSummary summary) {
  const DistLayout *src = &reshard->src;
  double addends = (double)dist_layout_addends(src);
  if (addends > 1 && moves_along_one_axis(reshard) && strcmp(summary.rule, "exchange") != 0)
    return (double)dist_mesh_group_size(&src->mesh, axes_with_replicas(src));
  return reshard->shape.element == DIST_F16 && dist_layout_divisor(src) > 1
             ? addends / (addends - 1)
             : 1;
}

static void check_traffic(DistPool *pool, const Case *reshard, DistSummary summary,
                          const Simulation *run, bool is_spread) {
  // An allreduce's ring shares round down.
  double rounding =
      run->kinds >> DIST_TRANSFER_ALLREDUCE & 1 ? (double)case_world(reshard) * DIST_MAX_AXES : 0;
  double total = (double)run->total_bytes, busiest = (double)run->busiest_bytes;
  at_most(pool, reshard, "the error in the total",
          (double)llabs(run->total_bytes - summary.total_bytes), rounding);
  at_most(pool, reshard, "the error in the busiest",
          (double)llabs(run->busiest_bytes - summary.busiest_bytes), 0);
  at_most(pool, reshard, "the least known total", (double)summary.least_bytes, total + rounding);
  if (dist_layout_addends(&reshard->dst) > 1)
    return;
  Bounds bounds = oracle_bounds(pool, reshard, run->inputs, run->outputs);
  at_most(pool, reshard, "the error in the bound",
          (double)llabs(summary.least_bytes - bounds.total), 0);
  at_most(pool, reshard, "the total", total, (double)bounds.total * excess(reshard, summary));
  // Shares are whole elements.
  double slack = (double)(case_world(reshard) * dist_element_info(reshard->shape.element)->bytes);
  int64_t shards = dist_layout_shard_bytes(&reshard->src, &reshard->shape) +
                   dist_layout_shard_bytes(&reshard->dst, &reshard->shape);
  at_most(pool, reshard, "the busiest rank", busiest, 2 * (double)shards + slack);
  if (is_spread && dist_layout_addends(&reshard->src) == 1)
    at_most(pool, reshard, "the busiest rank against its bound", busiest,
            2 * bounds.busiest + slack);
}

typedef struct Coverage {
  DistPool pool;
  DistMap rules;
  unsigned kinds, stages;
} Coverage;

static void check_case(DistPool *pool, const Case *reshard, bool is_spread, Coverage *coverage) {
  DistPlanOptions options = {.small_bytes = is_spread};
  DistRequest *request = case_request(pool, reshard, &options);
  const Simulation *run = simulate(pool, reshard, request);
  DistSummary summary = summarize(request);
  if (!dist_shape_is_dynamic(&reshard->shape))
    check_traffic(pool, reshard, summary, run, is_spread);
  dist_map_put(&coverage->pool, &coverage->rules, summary.rule, strlen(summary.rule), coverage);
  coverage->kinds |= run->kinds;
  coverage->stages |= 1u << run->stages;
  dist_pool_release(pool);
}

START_TEST(small_tensors_keep_their_value_under_every_rule) {
  Random random = {(uint64_t)setting("DIST_TEST_SEED", 1)};
  DistPool pool = {0};
  Coverage coverage = {0};
  for (int64_t i = setting("DIST_TEST_CASES", 8000); i > 0; i--) {
    Case reshard = random_case(&pool, &random, small_shape(&random), i % 2 ? 9 : 24);
    check_case(&pool, &reshard, below(&random, 3) > 0, &coverage);
  }
  ck_assert_uint_eq(coverage.rules.count, 13);
  ck_assert_uint_eq(coverage.kinds, (2u << DIST_TRANSFER_EXCHANGE) - 1);
  dist_pool_release(&coverage.pool);
}
END_TEST

START_TEST(shards_with_options_keep_their_value_and_the_bounds) {
  Random random = {(uint64_t)setting("DIST_TEST_SEED", 1)};
  DistPool pool = {0};
  Coverage coverage = {0};
  for (int64_t i = setting("DIST_TEST_CASES", 8000); i > 0; i--) {
    DistShape shape = i % 16 ? small_shape(&random) : large_shape(&random);
    Case reshard = random_case(&pool, &random, shape, i % 2 ? 9 : 24);
    add_options(&pool, &random, &shape, &reshard.src, NULL);
    add_options(&pool, &random, &shape, &reshard.dst, &reshard.src);
    if (!dist_layout_is_plain(&reshard.src) || !dist_layout_is_plain(&reshard.dst))
      check_case(&pool, &reshard, below(&random, 3) > 0, &coverage);
    dist_pool_release(&pool);
  }
  ck_assert_uint_eq(coverage.rules.count, 13);
  dist_pool_release(&coverage.pool);
}
END_TEST

START_TEST(large_meshes_stay_within_the_bounds) {
  Random random = {(uint64_t)setting("DIST_TEST_SEED", 1)};
  DistPool pool = {0};
  Coverage coverage = {0};
  for (int64_t i = setting("DIST_TEST_CASES", 8000) / 8; i > 0; i--) {
    Case reshard = random_case(&pool, &random, large_shape(&random), i % 2 ? 20 : MAX_WORLD);
    check_case(&pool, &reshard, true, &coverage);
  }
  ck_assert_msg((coverage.stages & 0xF) == 0xF, "some number of hops was never needed");
  dist_pool_release(&coverage.pool);
}
END_TEST

// What the routes really bring from other nodes; -1 if there are named collectives.
static int64_t routed_across(DistPool *pool, const Case *reshard, DistRequest *request,
                             int64_t ranks_per_node) {
  int64_t total = 0, bytes;
  for (int64_t rank = 0; rank < case_world(reshard); rank++) {
    DistSteps steps = plan_rank(pool, request, rank);
    for (const DistStep *step = steps.items; step && step < steps.items + steps.count; step++) {
      if (step->group.count > 0)
        return -1;
      ck_assert(dist_step_across(step, &reshard->shape, rank, ranks_per_node, pool, &bytes));
      total += bytes;
    }
  }
  return total;
}

static void check_across(DistPool *pool, const Case *reshard, DistRequest *request,
                         const Simulation *run, int64_t ranks_per_node) {
  DistSummary summary = summarize(request);
  int64_t routed = routed_across(pool, reshard, request, ranks_per_node);
  at_most(pool, reshard, "the error across",
          routed < 0 ? 0 : (double)llabs(routed - summary.across_bytes), 0);
  if (dist_layout_addends(&reshard->dst) > 1 ||
      (reshard->shape.element == DIST_F16 && dist_layout_divisor(&reshard->src) > 1))
    return;
  if (dist_layout_addends(&reshard->src) > 1) {
    // With replicas, the one that has a resident may be on more nodes than another.
    if (dist_mesh_group_size(&reshard->src.mesh, axes_with_replicas(&reshard->src)) == 1)
      at_most(pool, reshard, "the sums across", (double)summary.across_bytes,
              (double)summary.least_across_bytes);
    return;
  }
  int64_t least = oracle_across_bytes(pool, reshard, run->inputs, run->outputs, ranks_per_node);
  at_most(pool, reshard, "the error in the bound across",
          (double)llabs(summary.least_across_bytes - least), 0);
  at_most(pool, reshard, "the bytes across", (double)summary.across_bytes, (double)least);
  at_most(pool, reshard, "the total", (double)run->total_bytes,
          (double)oracle_bounds(pool, reshard, run->inputs, run->outputs).total);
}

START_TEST(each_element_enters_a_node_once) {
  static const int64_t NODE_SIZES[] = {1, 2, 2, 3, 4, 4, 8};
  Random random = {(uint64_t)setting("DIST_TEST_SEED", 1)};
  DistPool pool = {0};
  for (int64_t i = setting("DIST_TEST_CASES", 8000); i > 0; i--) {
    DistShape shape = i % 16 ? small_shape(&random) : large_shape(&random);
    Case reshard = random_case(&pool, &random, shape, i % 32 ? 24 : MAX_WORLD);
    if (i % 3 == 0) {
      add_options(&pool, &random, &shape, &reshard.src, NULL);
      add_options(&pool, &random, &shape, &reshard.dst, &reshard.src);
    }
    DistPlanOptions options = {.ranks_per_node = PICK(&random, NODE_SIZES)};
    DistRequest *request = case_request(&pool, &reshard, &options);
    const Simulation *run = simulate(&pool, &reshard, request);
    if (!dist_shape_is_dynamic(&shape))
      check_across(&pool, &reshard, request, run, options.ranks_per_node);
    dist_pool_release(&pool);
  }
}
END_TEST

START_TEST(the_estimate_agrees_with_the_plan) {
  Random random = {(uint64_t)setting("DIST_TEST_SEED", 1)};
  DistPool pool = {0};
  for (int64_t i = setting("DIST_TEST_CASES", 8000) / 4; i > 0; i--) {
    Case reshard = {.shape = {DIST_F32, 3, {720, 720, 720}}}; // every grid cuts it evenly
    DistMesh mesh = random_grid(&random, 24);
    reshard.src = random_layout(&pool, &random, &reshard.shape, mesh, NULL);
    reshard.dst = random_layout(&pool, &random, &reshard.shape, mesh, &reshard.src);
    DistSummary summary =
        summarize(case_request(&pool, &reshard, &(DistPlanOptions){.max_scratch = INT64_MAX}));
    DistLayout src = dist_layout_canonical(&reshard.src), dst = dist_layout_canonical(&reshard.dst);
    double total = (double)summary.total_bytes;
    double estimate =
        dist_estimate_bytes(720. * 720 * 720 * 4, &src, &dst) * (double)dist_mesh_size(&mesh);
    bool is_routed = !strcmp(summary.rule, "exchange") || !strcmp(summary.rule, "spread") ||
                     !strcmp(summary.rule, "same_status");
    if (!is_routed || estimate == 0)
      at_most(&pool, &reshard, "the total", total, estimate + 1);
    if (!is_routed || (total == 0 && dist_layout_addends(&dst) == 1))
      at_most(&pool, &reshard, "the estimate", estimate, total + 1);
    dist_pool_release(&pool);
  }
}
END_TEST

START_TEST(a_few_ranks_give_the_routes_of_all) {
  Random random = {(uint64_t)setting("DIST_TEST_SEED", 1)};
  DistPool pool = {0};
  for (int64_t i = setting("DIST_TEST_CASES", 8000) / 16; i > 0; i--) {
    Case reshard = random_case(&pool, &random, large_shape(&random), MAX_WORLD);
    DistRequest *request = case_request(&pool, &reshard, NULL);
    double counted, routes = 0, world = (double)case_world(&reshard);
    ck_assert(dist_request_count_routes(request, false, 1, &counted));
    for (int64_t rank = 0; rank < case_world(&reshard); rank++) {
      DistSteps steps = plan_rank(&pool, request, rank);
      for (size_t step = 0; step < steps.count; step++)
        routes += (double)steps.items[step].route_count;
    }
    // Each rank may also count a few steps that have no routes.
    at_most(&pool, &reshard, "the count", counted, 1.5 * routes + 4 * world);
    at_most(&pool, &reshard, "the routes", routes, 2 * counted + world);
    dist_pool_release(&pool);
  }
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("planner properties");
  TCase *tests = tcase_create("random");
  tcase_add_test(tests, small_tensors_keep_their_value_under_every_rule);
  tcase_add_test(tests, shards_with_options_keep_their_value_and_the_bounds);
  tcase_add_test(tests, large_meshes_stay_within_the_bounds);
  tcase_add_test(tests, each_element_enters_a_node_once);
  tcase_add_test(tests, the_estimate_agrees_with_the_plan);
  tcase_add_test(tests, a_few_ranks_give_the_routes_of_all);
  suite_add_tcase(suite, tests);
  return suite;
}
