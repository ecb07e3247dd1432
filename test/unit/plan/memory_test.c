// Fails each of the planner's allocations in turn. The linker sends dist_pool_alloc and its
// relatives here, so that every call can fail, not only those that start a block.
#include "test/unit/plan/cases.h"
#include "test/unit/suite.h"

static int allocations_left = -1; // negative: never fail

void *__real_dist_pool_alloc(DistPool *pool, size_t count, size_t item_size);
void *__real_dist_pool_copy(DistPool *pool, const void *items, size_t count, size_t item_size);
bool __real_dist_pool_grow(DistPool *pool, void *items_address, size_t *capacity, size_t item_size);

static bool fails(DistPool *pool) {
  bool is_due = allocations_left-- == 0;
  pool->exhausted |= is_due;
  return is_due;
}

void *__wrap_dist_pool_alloc(DistPool *pool, size_t count, size_t item_size) {
  return fails(pool) ? NULL : __real_dist_pool_alloc(pool, count, item_size);
}

void *__wrap_dist_pool_copy(DistPool *pool, const void *items, size_t count, size_t item_size) {
  return fails(pool) ? NULL : __real_dist_pool_copy(pool, items, count, item_size);
}

bool __wrap_dist_pool_grow(DistPool *pool, void *items_address, size_t *capacity,
                           size_t item_size) {
  return !fails(pool) && __real_dist_pool_grow(pool, items_address, capacity, item_size);
}

static const char *const CASES[][2] = {
    {"2x4 Psum,S0", "2x4 R,R"},
    {"8 Psum", "16@7.. R"},
    {"2x3 R,S0", "3x2 R,S1"},
    {"2 S0", "2@1,0 S0"},
    {"1 R", "4 R"},
    {"4 Pmax", "1 R"},
    {"4 S0", "4 Pmin"},
    {"2x2 Psum,R", "3@1.. Psum"},
    {"4 S0", "4@3,2,1,0 R"},
};

START_TEST(failed_allocation_fails_the_plan) {
  DistPool inputs = {0};
  Case reshard = parse_case(&inputs, "512x512 f32", CASES[_i][0], CASES[_i][1]);
  bool has_failed = true;
  for (int allowed = 0; has_failed; allowed++) {
    DistPool pool = {0}, rank_pool = {0};
    DistSteps steps;
    DistSummary summary;
    allocations_left = allowed;
    DistRequest *request =
        dist_request_create(&pool, &reshard.shape, &reshard.src, &reshard.dst, NULL);
    bool planned = request && dist_request_plan(request, 1, &rank_pool, &steps) &&
                   dist_request_summarize(request, &summary);
    has_failed = allocations_left < 0;
    allocations_left = -1;
    ck_assert_msg(planned != has_failed, "allocation %d", allowed);
    if (request && !planned)
      ck_assert_str_eq(dist_request_error(request), "out of memory");
    dist_pool_release(&rank_pool);
    dist_pool_release(&pool);
  }
  dist_pool_release(&inputs);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("planner memory");
  TCase *tests = tcase_create("failures");
  tcase_add_loop_test(tests, failed_allocation_fails_the_plan, 0, COUNT(CASES));
  suite_add_tcase(suite, tests);
  return suite;
}
