// Rules written against include/dist/rule.h, and what the planner says when they go wrong.
#include "include/dist/rule.h"
#include "test/unit/plan/simulator.h"
#include "test/unit/suite.h"

#include <string.h>

static bool always(DistRequest *request) {
  (void)request;
  return true;
}

static DistRequest *request_with(DistPool *pool, const Case *reshard, DistRegistry *registry,
                                 const DistRule *rule) {
  ck_assert_ptr_null(dist_registry_add(registry, rule));
  return case_request(pool, reshard, &(DistPlanOptions){.registry = registry});
}

// An allreduce as a reduce_scatter and an allgather.
static bool is_allreduce(DistRequest *request) {
  return dist_layout_axis_count(dist_request_src(request)) == 1 &&
         dist_request_suits(request, "p_to_r");
}

static DistRequest *subrequest(DistRequest *request, int index) {
  const DistLayout *src = dist_request_src(request),
                   *via = dist_request_sharded(request, src, 0, 0);
  return index == 0 ? dist_request_between(request, src, via)
                    : dist_request_between(request, via, dist_request_dst(request));
}

static bool cost_two_phases(DistRequest *request, DistCost *cost) {
  return dist_cost_delegate(cost, subrequest(request, 0), "p_to_s") &&
         dist_cost_delegate(cost, subrequest(request, 1), NULL);
}

static bool plan_two_phases(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  (void)cur_rank;
  return dist_plan_delegate(plan, subrequest(request, 0), "p_to_s") &&
         dist_plan_delegate(plan, subrequest(request, 1), NULL);
}

static const DistRule TWO_PHASES = {"two_phases", is_allreduce, cost_two_phases, plan_two_phases};

// Every destination rank takes its piece from all source ranks, which must each hold all of it.
static bool plan_direct(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  (void)cur_rank;
  const DistLayout *src = dist_request_src(request), *dst = dist_request_dst(request);
  int64_t from[MAX_WORLD], offsets[DIST_MAX_DIMS], sizes[DIST_MAX_DIMS];
  for (int64_t i = 0; i < dist_layout_rank_count(src); i++)
    from[i] = dist_layout_rank(src, i);
  bool planned = dist_plan_begin_moves(plan, request);
  for (int64_t i = 0; planned && i < dist_layout_rank_count(dst); i++)
    planned = dist_request_piece(request, dst, dist_layout_rank(dst, i), offsets, sizes) &&
              dist_plan_move(plan, offsets, sizes, from, (size_t)dist_layout_rank_count(src),
                             dist_layout_rank(dst, i));
  return planned;
}

static const DistRule DIRECT = {"direct", always, NULL, plan_direct};

START_TEST(rule_composes_others_and_beats_the_built_in_one) {
  DistPool pool = {0};
  DistRegistry *registry = dist_registry_create();
  Case reshard = parse_case(&pool, "8x3 f32", "4 Pavg", "4 R");
  DistRequest *request = request_with(&pool, &reshard, registry, &TWO_PHASES);
  const Simulation *run = simulate(&pool, &reshard, request);
  ck_assert_uint_eq(run->kinds, 1u << DIST_TRANSFER_REDUCE_SCATTER | 1u << DIST_TRANSFER_ALLGATHER);
  ck_assert_str_eq(summarize(request).rule, "two_phases");
  ck_assert_int_eq(summarize(request).total_bytes, run->total_bytes);
  ck_assert_str_eq(plan_rank(&pool, request, 0).items[1].rule, "s_to_r");

  Case other = parse_case(&pool, "8x3 f32", "4 S0", "4 R");
  ck_assert_str_eq(
      summarize(case_request(&pool, &other, &(DistPlanOptions){.registry = registry})).rule,
      "s_to_r");
  dist_registry_destroy(registry);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(moves_reduce_and_are_counted) {
  DistPool pool = {0};
  DistRegistry *registry = dist_registry_create();
  Case reshard = parse_case(&pool, "5x? f32", "3 Pavg", "2x2@2.. R,S0");
  DistRequest *request = request_with(&pool, &reshard, registry, &DIRECT);
  const Simulation *run = simulate(&pool, &reshard, request);
  ck_assert_int_eq(summarize(request).total_bytes, run->total_bytes);
  ck_assert_int_eq(summarize(request).busiest_bytes, run->busiest_bytes);
  ck_assert_int_eq(run->total_bytes, (3 * 2 * 5 - 3) * 4);
  dist_registry_destroy(registry);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(cheapest_suitable_rule_wins) {
  DistPool pool = {0};
  DistRegistry *registry = dist_registry_create();
  Case reshard = parse_case(&pool, "8x3 f32", "4 Psum", "4 R");
  ck_assert_ptr_null(dist_registry_add(registry, &DIRECT));
  ck_assert_str_eq(summarize(request_with(&pool, &reshard, registry, &TWO_PHASES)).rule,
                   "two_phases");
  dist_registry_destroy(registry);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(request_and_layouts_read_back) {
  DistPool pool = {0};
  Case reshard = parse_case(&pool, "8x? i16", "2x3@5.. Pmin,S0", "1 R");
  reshard.src.mesh.names[1] = "tp";
  DistRequest *request = case_request(&pool, &reshard, NULL);
  const DistLayout *src = dist_request_src(request);
  ck_assert(dist_request_element_type(request) == DIST_I16 && dist_request_dim_count(request) == 2);
  ck_assert(dist_request_dims(request)[1] == DIST_DYNAMIC);
  ck_assert(dist_layout_axis_size(src, 1) == 3 && dist_layout_rank(src, 5) == 10);
  ck_assert_str_eq(dist_layout_axis_name(src, 1), "tp");
  ck_assert(dist_layout_reduce_kind(src, 0) == DIST_REDUCE_MIN &&
            dist_layout_shard_dim(src, 0) == -1);
  ck_assert_int_eq(dist_layout_placement(dist_request_replicated(request, src, 1), 1),
                   DIST_REPLICATE);

  int64_t offsets[2], sizes[2];
  ck_assert(!dist_request_piece(request, src, 4, offsets, sizes));
  ck_assert(
      dist_request_piece(request, dist_request_sharded(request, src, 0, 0), 8, offsets, sizes));
  ck_assert(offsets[0] == 2 && sizes[0] == 1 && sizes[1] == DIST_DYNAMIC);
  ck_assert_ptr_null(dist_request_partial(request, src, 1, DIST_REDUCE_SUM));
  ck_assert_ptr_nonnull(strstr(dist_request_error(request), "cannot share a layout"));
  dist_pool_release(&pool);
}
END_TEST

START_TEST(registry_refuses_bad_rules) {
  DistRegistry *registry = dist_registry_create();
  ck_assert_str_eq(dist_registry_add(registry, &(DistRule){"p_to_r", always, NULL, plan_direct}),
                   "there is already a rule named 'p_to_r'; choose another name");
  ck_assert_str_eq(dist_registry_add(registry, &(DistRule){"idle", always, NULL, NULL}),
                   "rule 'idle' needs both is_suitable and plan");
  ck_assert_str_eq(dist_registry_add(registry, &(DistRule){NULL, always, NULL, plan_direct}),
                   "a rule needs a name");
  ck_assert_ptr_nonnull(dist_registry_add(NULL, &DIRECT));
  dist_registry_destroy(registry);
  dist_registry_destroy(NULL);
}
END_TEST

static const char *const FAULTS[] = {
    "rule 'faulty' could not plan rank 0",
    "but it must end as #dist.layout<#dist.mesh<[a0 = 2]>, [replicate]>",
    "there is no rule named 'p_to_q'",
    "rule 'p_to_r' cannot take tensor<8xf32> from",
    "rules call each other 32 deep, at 'faulty'",
    "must call dist_plan_begin_moves before a move",
    "writes 0 elements on rank 0, whose piece has 8",
    "outside the source piece of rank 1",
    "names rank 6, which is not on the destination mesh",
    "moves a box from 2 ranks; it takes from 1 to 1",
    "shard(3) is out of range for tensor<8xf32>",
    "axis 1 is out of range for #dist.mesh<[a0 = 2]>",
    "rank 0 is busy",
};

// The fault's index is hidden in the source's shard order, as a rule takes no other argument.
static bool plan_faulty(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  const int64_t offset = 0, size = 4, both[] = {0, 1};
  const DistLayout *src = dist_request_src(request);
  switch (src->placements[0].order) {
  case 0:
    return false;
  case 1:
    return true;
  case 2:
    return dist_plan_delegate(plan, request, "p_to_q");
  case 3:
    return dist_plan_delegate(plan, request, "p_to_r");
  case 4:
    return dist_plan_delegate(plan, request, "faulty");
  case 5:
    return dist_plan_move(plan, &offset, &size, both, 1, 0);
  case 6:
    return dist_plan_begin_moves(plan, request);
  case 7:
    return dist_plan_begin_moves(plan, request) &&
           dist_plan_move(plan, &offset, &size, both + 1, 1, 0);
  case 8:
    return dist_plan_begin_moves(plan, request) && dist_plan_move(plan, &offset, &size, both, 1, 6);
  case 9:
    return dist_plan_begin_moves(plan, request) && dist_plan_move(plan, &offset, &size, both, 2, 0);
  case 10:
    return dist_plan_delegate(
        plan, dist_request_between(request, src, dist_request_sharded(request, src, 0, 3)), NULL);
  case 11:
    return dist_request_replicated(request, src, 1) != NULL;
  default:
    return dist_request_fail(request, "rank %d is busy", (int)cur_rank);
  }
}

START_TEST(faulty_rule_is_named) {
  DistPool pool = {0};
  DistRegistry *registry = dist_registry_create();
  Case reshard = parse_case(&pool, "8 f32", "2 S0", "2 R");
  reshard.src.placements[0].order = _i;
  DistRequest *request =
      request_with(&pool, &reshard, registry, &(DistRule){"faulty", always, NULL, plan_faulty});
  DistSteps steps;
  ck_assert(!dist_request_plan(request, 0, &pool, &steps));
  ck_assert_msg(strstr(dist_request_error(request), FAULTS[_i]), "%s", dist_request_error(request));
  dist_registry_destroy(registry);
  dist_pool_release(&pool);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("users' rules");
  TCase *tests = tcase_create("api");
  tcase_add_test(tests, rule_composes_others_and_beats_the_built_in_one);
  tcase_add_test(tests, moves_reduce_and_are_counted);
  tcase_add_test(tests, cheapest_suitable_rule_wins);
  tcase_add_test(tests, request_and_layouts_read_back);
  tcase_add_test(tests, registry_refuses_bad_rules);
  tcase_add_loop_test(tests, faulty_rule_is_named, 0, COUNT(FAULTS));
  suite_add_tcase(suite, tests);
  return suite;
}
