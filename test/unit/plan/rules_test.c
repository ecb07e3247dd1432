// Which rule each kind of change takes, and what it gives one rank. Every case is also simulated.
#include "core/text.h"
#include "test/unit/plan/simulator.h"
#include "test/unit/suite.h"

static const struct {
  const char *shape, *src, *dst, *rule;
  int64_t rank;
  const char *steps;
} CHOICES[] = {
    {"8x12 f32", "2 S0", "2 S0", "identity", 0, ""},
    {"8x12 f32", "2x1 S0:3,Psum", "2x1 S0,S1", "identity", 1, "keep"},
    {"8x12 f32", "4 S0", "2x2 S0,S0", "identity", 4, "idle"},
    {"8x12 f32", "2@1,0 Psum", "2 Psum", "identity", 0, "keep"},
    {"6x12 f32", "4 S0", "2x2 S0,S0", "exchange", 0, "keep"},

    {"5x12 f32", "4 R", "4 S0", "r_to_s", 2, "local"},
    {"5x12 f32", "4 R", "4 S0", "r_to_s", 3, "local"},
    {"8x12 f32", "2x2 R,R", "2x2 S1,S0", "r_to_s", 3, "local"},
    {"8 f32", "2@1,3 R", "2@1,3 Psum", "r_to_p", 1, "keep"},
    {"8 f32", "2@1,3 R", "2@1,3 Psum", "r_to_p", 3, "local"},
    {"8 f32", "2 R", "2 Pavg", "r_to_p", 1, "keep"},
    {"8 i1", "2 R", "2 Pall", "r_to_p", 1, "keep"},
    {"7 f32", "2x3 Psum,S0", "2x3 Psum,Pavg", "s_to_p", 4, "local"},

    {"8x12 f32", "2 Psum", "2 R", "p_to_r", 1, "allreduce sum [0,1]"},
    {"8x12 f32", "2x4 R,Pavg", "2x4 R,R", "p_to_r", 5, "allreduce avg [4,5,6,7]"},
    {"f32", "2x2 Pmax,Pmax", "2x2 R,R", "p_to_r", 2, "allreduce max [0,1,2,3]"},
    {"1x5 i8", "2x2 Pprod,S0", "2x2 R,S0", "p_to_r", 2, "allreduce prod [0,2]"},
    {"1x5 i8", "2x2 Pprod,S0", "2x2 R,S0", "p_to_r", 1, "local"},
    {"8x12 f32", "4 Psum", "4 S1", "p_to_s", 0, "reduce_scatter sum split 1x4 [0,1,2,3]"},
    {"8x12 f32", "2x2 Psum,Psum", "2x2 S1,S0", "p_to_s", 0,
     "reduce_scatter sum split 2x2 [0,2,1,3]"},
    {"8x? f32", "2x2 Psum,S0", "2x2 S0:1,S0", "p_to_s", 1, "reduce_scatter sum split 2x1 [1,3]"},
    {"4 i32", "4@3,2,1,0 S0", "4@3,2,1,0 R", "s_to_r", 0, "allgather concat 4 [3,2,1,0]"},
    {"8x12 f32", "2x2 S0,S1", "2x2 R,R", "s_to_r", 3, "allgather concat 2x2 [0,1,2,3]"},
    {"5x12 f32", "2x2 S0,S1", "2x2 S0,R", "s_to_r", 3, "allgather concat 1x2 [2,3]"},
    {"8x12 f32", "2x2 Psum,S0", "2x2 Psum,R", "s_to_r", 3, "allgather concat 2x1 [2,3]"},
    {"8x12 f32", "8 S0", "2x4 S0,R", "s_to_r", 5, "allgather concat 4x1 [4,5,6,7]"},
    {"0x4 f32", "2 S0", "2 R", "s_to_r", 0, "local"},
    {"8x12 f32", "4 S0", "4 S1", "s_to_s", 0, "alltoall split 1x4 concat 4x1 [0,1,2,3]"},
    {"8x12 f32", "2x2 S0,S0", "2x2 S1,S1", "s_to_s", 0, "alltoall split 1x4 concat 4x1 [0,1,2,3]"},

    {"8 f32", "1@0 R", "1@1 R", "same_status", 0, "send 1"},
    {"8 f32", "1@0 R", "1@1 R", "same_status", 1, "recv 0"},
    {"8 f32", "1@0 R", "1@1 R", "same_status", 2, "idle"},
    {"7x4 f32", "2x2 R,S0", "2x2@4.. R,S0", "same_status", 3, "send 7"},
    {"8 f32", "2 Psum", "2@2.. Psum", "same_status", 3, "recv 1"},
    {"8 f32", "2 R", "2@1.. R", "same_status", 1, "keep"},
    {"2 f32", "2 S0", "2@1,0 S0", "same_status", 0, "exchange"},
    {"4x4 f32", "2x2 S0,S1", "2x2 S1,S0", "same_status", 1, "exchange"},

    {"8x12 f32", "2x4 Psum,S0", "2x4 R,R", "nd_mesh", 1,
     "allreduce sum [1,5]; allgather concat 4x1 [0,1,2,3]"},
    {"8x12 f32", "2x2 R,S0", "2x2 S1,R", "nd_mesh", 2, "local; allgather concat 2x1 [2,3]"},
    {"8x? f32", "2x4 Psum,S0", "2x4 R,R", "exchange", 1, "exchange"},
    {"8x12 f32", "2x2 R,S0", "2x2 S1,Psum", "exchange", 2, "local"},

    {"8 f32", "4 R", "2@1,2 R", "sub_mesh", 1, "keep"},
    {"8 f32", "4 R", "2@1,2 R", "sub_mesh", 0, "idle"},
    {"8 f32", "1@2 R", "4 R", "sub_mesh", 0, "broadcast 2 [2,0,1,3]"},
    {"8 f32", "2 S0", "3x2 R,S0", "sub_mesh", 5, "broadcast 1 [1,3,5]"},
    {"8 f32", "2 R", "4@2.. R", "sub_mesh", 1, "broadcast 1 [1,4,5]"},
    {"8 f32", "3x2 Pavg,S0", "2@2.. S0", "sub_mesh", 1, "reduce avg 3 [1,3,5]"},

    {"5x10 f32", "4 S0", "4 R", "exchange", 3, "exchange"},
    {"8 f32", "2 Psum", "2 Pavg", "exchange", 0, "local"},
    {"8 f32", "2x2 Psum,Pavg", "2x2 R,R", "exchange", 0, "exchange"},
};

static const char *join(DistPool *pool, const int64_t *numbers, size_t count,
                        const char *separator) {
  const char *text = "";
  for (size_t i = 0; i < count; i++)
    text = dist_text(pool, "%s%s%d", text, i ? separator : "", (int)numbers[i]);
  return text;
}

static const char *step_text(DistPool *pool, const DistStep *step, size_t dim_count) {
  const char *text = dist_step_kind_name(step->kind);
  if (step->group.count && !step->concat && step->kind != DIST_TRANSFER_BROADCAST)
    text = dist_text(pool, "%s %s", text, dist_reduce_name(step->reduce));
  if (step->kind >= DIST_TRANSFER_BROADCAST && step->kind <= DIST_TRANSFER_RECV)
    text = dist_text(pool, "%s %d", text, (int)step->peer);
  if (step->split)
    text = dist_text(pool, "%s split %s", text, join(pool, step->split, dim_count, "x"));
  if (step->concat)
    text = dist_text(pool, "%s concat %s", text, join(pool, step->concat, dim_count, "x"));
  if (step->group.count)
    text = dist_text(pool, "%s [%s]", text, join(pool, step->group.items, step->group.count, ","));
  return text;
}

START_TEST(change_takes_its_rule) {
  DistPool pool = {0};
  Case reshard = parse_case(&pool, CHOICES[_i].shape, CHOICES[_i].src, CHOICES[_i].dst);
  DistRequest *request = case_request(&pool, &reshard, NULL);
  simulate(&pool, &reshard, request);
  ck_assert_str_eq(summarize(request).rule, CHOICES[_i].rule);
  DistSteps steps = plan_rank(&pool, request, CHOICES[_i].rank);
  const char *text = "";
  for (size_t i = 0; i < steps.count; i++)
    text = dist_text(&pool, "%s%s%s", text, i ? "; " : "",
                     step_text(&pool, &steps.items[i], (size_t)reshard.shape.dim_count));
  ck_assert_str_eq(text, CHOICES[_i].steps);
  dist_pool_release(&pool);
}
END_TEST

// Sizes are in elements, of 96 in all. `busiest` is a limit: at worst, a shard of each side.
static const struct {
  const char *src, *dst;
  int64_t total, busiest;
  int hops;
} TRAFFIC[] = {
    // Replicas share the sending.
    {"4 R", "4@4.. S0", 96, 24, 1},
    {"4 R", "1@4 S1", 96, 96, 1},
    // Many want what few hold, so they pass it on.
    {"1 R", "2x8@1.. S0,R", 768, 96, 2},
    // Reduce once for all replicas, at ranks that want the result.
    {"2x2x2 R,Psum,Psum", "2x2x2 R,R,R", 960, 120, 2},
    // A fan-in that is too wide for its receiver is reduced by the holders first.
    {"8 Psum", "1@8 R", 768, 96, 2},
    {"8 Psum", "2@0,1 S0", 672, 96 + 48, 2},
    {"8 Psum", "16@7.. R", 2112, 96 + 96, 4},
    // Addends stay where they are, or are topped up, or merge, whichever is cheapest.
    {"2x2 Psum,S0", "4@3,2,1,0 Psum", 0, 0, 0},
    {"2x2 S0,S1", "2x2 Pmax,S0", 48, 24, 1},
    {"2x4 Psum,R", "2x4@1.. Psum,R", 192, 96, 1},
    {"2x4 Psum,R", "2x4@8.. Psum,R", 480, 96 + 96, 2},
    {"2 Pmax", "2 Psum", 96, 96, 1},
};

START_TEST(traffic_is_least_and_spread) {
  DistPool pool = {0};
  Case reshard = parse_case(&pool, "8x12 i8", TRAFFIC[_i].src, TRAFFIC[_i].dst);
  DistRequest *request = case_request(&pool, &reshard, &(DistPlanOptions){.small_bytes = 1});
  const Simulation *run = simulate(&pool, &reshard, request);
  ck_assert_int_eq(run->total_bytes, TRAFFIC[_i].total);
  ck_assert_int_eq(summarize(request).least_bytes, TRAFFIC[_i].total);
  ck_assert_int_le(run->busiest_bytes, TRAFFIC[_i].busiest);
  ck_assert_int_eq(run->stages, TRAFFIC[_i].hops);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(small_tensors_take_no_needless_detour) {
  DistPool pool = {0};
  Case small = parse_case(&pool, "8x12 i8", "1 R", "4x2@1.. S0,R");
  Case large = parse_case(&pool, "8x2048 i8", "1 R", "4x2@1.. S0,R");
  ck_assert_int_eq(simulate(&pool, &small, case_request(&pool, &small, NULL))->stages, 1);
  ck_assert_int_eq(simulate(&pool, &large, case_request(&pool, &large, NULL))->stages, 2);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(dynamic_tensors_are_spread_as_large_ones) {
  DistPool pool = {0};
  Case reshard = parse_case(&pool, "? f32", "8 Psum", "1@8 R");
  ck_assert_int_eq(simulate(&pool, &reshard, case_request(&pool, &reshard, NULL))->stages, 2);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(traffic_stays_within_replicated_axes) {
  DistPool pool = {0};
  Case reshard = parse_case(&pool, "7x9 f32", "2x3x2 S0,R,R", "2x3x2 S1,S0,R");
  DistRequest *request = case_request(&pool, &reshard, NULL);
  size_t peers = 0;
  for (int64_t rank = 0; rank < 12; rank++) {
    const DistStep *step = plan_rank(&pool, request, rank).items;
    for (size_t i = 0; i < step->route_count; i++)
      for (size_t j = 0; j < step->routes[i].to.count; j++, peers++)
        ck_assert_int_eq(step->routes[i].to.items[j] % 2, rank % 2);
  }
  ck_assert_uint_gt(peers, 0);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(intermediates_must_fit_the_scratch) {
  DistPool pool = {0};
  Case reshard = parse_case(&pool, "8x12 f32", "2x4 Psum,S0", "2x4 R,R");
  DistSummary roomy =
      summarize(case_request(&pool, &reshard, &(DistPlanOptions){.max_scratch = 192}));
  DistSummary tight =
      summarize(case_request(&pool, &reshard, &(DistPlanOptions){.max_scratch = 191}));
  ck_assert_str_eq(roomy.rule, "nd_mesh");
  ck_assert_str_eq(tight.rule, "exchange");
  ck_assert_int_eq(tight.total_bytes, roomy.total_bytes);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(average_is_not_scaled_where_every_addend_has_it) {
  DistPool pool = {0};
  Case reshard = parse_case(&pool, "8 f16", "4 R", "3 Pavg");
  DistRequest *request = case_request(&pool, &reshard, NULL);
  for (int64_t rank = 0; rank < 3; rank++)
    ck_assert_int_eq(plan_rank(&pool, request, rank).items->kind, DIST_TRANSFER_KEEP);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(f16_average_never_travels_as_a_sum) {
  DistPool pool = {0};
  Case reshard = parse_case(&pool, "4096x64 f16", "8 Pavg", "2 S0");
  DistRequest *request = case_request(&pool, &reshard, NULL);
  int sums = 0;
  for (int64_t rank = 0; rank < 8; rank++) {
    const DistStep *step = plan_rank(&pool, request, rank).items;
    for (const DistRoute *route = step->routes; route < step->routes + step->route_count; route++) {
      if (route->from.count + (route->read != NULL) > 1) {
        ck_assert_int_eq(route->scale_denominator, 8);
        sums++;
      }
    }
  }
  ck_assert_int_gt(sums, 0);
  dist_pool_release(&pool);
}
END_TEST

// Each rank's routes are in proportion to its peers, not to their square.
START_TEST(one_rank_of_a_huge_mesh_has_few_routes) {
  static const char *const SOURCES[] = {"16384 S0", "128x128 R,S0", "2048x8 Psum,S0"};
  DistPool pool = {0};
  Case reshard = parse_case(&pool, "4096x14336 bf16", SOURCES[_i], "2048x8 R,S1");
  DistRequest *request = case_request(&pool, &reshard, NULL);
  DistSummary summary = summarize(request);
  const DistStep *step = plan_rank(&pool, request, 77).items;
  int64_t sent, received;
  dist_step_traffic(step, &reshard.shape, 77, &sent, &received);
  int64_t shards = dist_layout_shard_bytes(&reshard.src, &reshard.shape) +
                   dist_layout_shard_bytes(&reshard.dst, &reshard.shape);
  ck_assert_str_eq(summary.rule, _i < 2 ? "spread" : "exchange");
  ck_assert_int_eq(summary.total_bytes, summary.least_bytes);
  ck_assert_uint_le(step->route_count, _i < 2 ? 64 : 32768);
  ck_assert(sent <= summary.busiest_bytes && received <= summary.busiest_bytes);
  ck_assert_int_le(summary.busiest_bytes, 2 * shards);
  dist_pool_release(&pool);
}
END_TEST

// So many cells that the loads are estimated: the estimate must still bound every rank.
START_TEST(estimated_load_is_an_upper_bound) {
  static const char *const SOURCES[] = {"2048 S0", "1024x2 S0,Psum"};
  DistPool pool = {0};
  Case reshard = parse_case(&pool, "1500x1001 f32", SOURCES[_i], "512x8 S1,R");
  DistRequest *request = case_request(&pool, &reshard, NULL);
  DistSummary summary = summarize(request);
  for (int64_t rank = 0; rank < 4096; rank += 97) {
    int64_t sent, received;
    dist_step_traffic(plan_rank(&pool, request, rank).items, &reshard.shape, rank, &sent,
                      &received);
    ck_assert(sent <= summary.busiest_bytes && received <= summary.busiest_bytes);
  }
  dist_pool_release(&pool);
}
END_TEST

START_TEST(totals_saturate) {
  DistPool pool = {0};
  Case reshard = parse_case(&pool, "16777216x16777216 i8", "3 S0", "65536 R");
  ck_assert_int_eq(summarize(case_request(&pool, &reshard, NULL)).total_bytes, INT64_MAX);
  dist_pool_release(&pool);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("rules");
  TCase *tests = tcase_create("built in");
  tcase_add_loop_test(tests, change_takes_its_rule, 0, COUNT(CHOICES));
  tcase_add_loop_test(tests, traffic_is_least_and_spread, 0, COUNT(TRAFFIC));
  tcase_add_test(tests, small_tensors_take_no_needless_detour);
  tcase_add_test(tests, dynamic_tensors_are_spread_as_large_ones);
  tcase_add_test(tests, traffic_stays_within_replicated_axes);
  tcase_add_test(tests, intermediates_must_fit_the_scratch);
  tcase_add_test(tests, average_is_not_scaled_where_every_addend_has_it);
  tcase_add_test(tests, f16_average_never_travels_as_a_sum);
  tcase_add_loop_test(tests, one_rank_of_a_huge_mesh_has_few_routes, 0, 3);
  tcase_add_loop_test(tests, estimated_load_is_an_upper_bound, 0, 2);
  tcase_add_test(tests, totals_saturate);
  suite_add_tcase(suite, tests);
  return suite;
}
