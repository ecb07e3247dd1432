// The mpi back end's choice between ordinary and streaming stores.
#include "runtime/backends/transport/stores.h"
#include "test/unit/suite.h"

enum { ROWS = 301, COLUMNS = 67, COUNT = ROWS * COLUMNS, SKIPPED = 5 };

static void record(DistrtStores *stores, int times, int64_t ordinary_ns, int64_t streaming_ns) {
  for (int i = 0; i < times; i++)
    distrt_stores_record(stores, ordinary_ns, streaming_ns);
}

START_TEST(the_choice_follows_the_trials_but_not_a_stray_one) {
  DistrtStores stores = {0};
  record(&stores, 100, 6, 10);
  record(&stores, 1, 1000, 10);
  ck_assert(!distrt_stores_stream(&stores));
  ck_assert_int_eq(stores.moves_to_trial, 0);
  record(&stores, 3, 30, 10);
  ck_assert(distrt_stores_stream(&stores));
  ck_assert_int_gt(stores.moves_to_trial, 0);
  record(&stores, 2, 12, 10);
  ck_assert(!distrt_stores_stream(&stores));
}
END_TEST

// The first state makes a trial, and the others do not.
START_TEST(every_way_adds_each_element_once) {
  static const DistrtStores states[] = {{0, 0}, {-2, 9}, {2, 9}};
  static int32_t totals[COUNT], slot[COUNT], terms[ROWS][2 * COLUMNS];
  for (int i = 0; i < COUNT; i++) {
    totals[i] = i;
    slot[i] = -1;
    terms[i / COLUMNS][i % COLUMNS] = 2 * i;
  }
  const int64_t extents[] = {ROWS, COLUMNS}, strides[] = {2 * COLUMNS, 1};
  const DistrtSpan sources[] = {distrt_span_dense(totals),
                                {(char *)terms, 2, extents, strides, .begin = 0}};
  const DistrtSpan targets[] = {distrt_span_dense(totals), distrt_span_dense(slot)};
  DistrtStores stores = states[_i];
  distrt_stores_run(&stores, (DistrtCombine){.type = DISTRT_I32,
                                             .reduce = DISTRT_REDUCE_SUM,
                                             .count = COUNT - 2 * SKIPPED,
                                             .source_count = 2,
                                             .target_count = 2,
                                             .sources = sources,
                                             .targets = targets,
                                             .skip = SKIPPED});
  ck_assert_int_eq(stores.lead != states[_i].lead, _i == 0);
  for (int i = 0; i < COUNT; i++) {
    bool is_moved = i >= SKIPPED && i < COUNT - SKIPPED;
    ck_assert_int_eq(totals[i], is_moved ? 3 * i : i);
    ck_assert_int_eq(slot[i], is_moved ? 3 * i : -1);
  }
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("stores");
  TCase *cases = tcase_create("stores");
  tcase_add_test(cases, the_choice_follows_the_trials_but_not_a_stray_one);
  tcase_add_loop_test(cases, every_way_adds_each_element_once, 0, 3);
  suite_add_tcase(suite, cases);
  return suite;
}
