#include "core/map.h"
#include "core/pool.h"
#include "test/unit/suite.h"

#include <stdint.h>

START_TEST(vector_keeps_items_as_it_grows) {
  DistPool pool = {0};
  DIST_VECTOR(int) squares = {0};
  for (int i = 0; i < 5000; i++)
    ck_assert(DIST_PUSH(&pool, &squares, i * i));
  ck_assert_uint_eq(squares.count, 5000);
  for (int i = 0; i < 5000; i++)
    ck_assert(squares.items[i] == i * i);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(overflowing_request_exhausts_the_pool) {
  DistPool pool = {0};
  ck_assert_ptr_nonnull(DIST_NEW(&pool, int, 0));
  ck_assert(!pool.exhausted);
  ck_assert_ptr_null(DIST_NEW(&pool, int64_t, SIZE_MAX / 4));
  ck_assert(pool.exhausted);
  ck_assert_str_eq(dist_pool_format(&pool, "rank %d", 7), "rank 7");
  dist_pool_release(&pool);
}
END_TEST

START_TEST(map_finds_and_replaces) {
  DistPool pool = {0};
  DistMap map = {0};
  int values[1000];
  ck_assert_ptr_null(dist_map_get(&map, "x", 1));
  for (int key = 0; key < 1000; key++)
    ck_assert(dist_map_put(&pool, &map, &key, sizeof key, &values[0]));
  for (int key = 0; key < 1000; key++)
    ck_assert(dist_map_put(&pool, &map, &key, sizeof key, &values[key]));
  ck_assert_uint_eq(map.count, 1000);
  for (int key = 0; key < 1000; key++)
    ck_assert_ptr_eq(dist_map_get(&map, &key, sizeof key), &values[key]);
  ck_assert_ptr_null(dist_map_get(&map, "x", 1));
  dist_pool_release(&pool);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("pool");
  TCase *cases = tcase_create("support");
  tcase_add_test(cases, vector_keeps_items_as_it_grows);
  tcase_add_test(cases, overflowing_request_exhausts_the_pool);
  tcase_add_test(cases, map_finds_and_replaces);
  suite_add_tcase(suite, cases);
  return suite;
}
