#include "planner/program/size.h"
#include "test/unit/suite.h"

#include <stdlib.h>

static int64_t value_of(const DistSizes *sizes, DistSize size, const int64_t *dims) {
  if (dist_size_is_constant(size))
    return size;
  const DistSizeEntry *entry = dist_size_entry(sizes, size);
  if (entry->op == DIST_SIZE_DIM)
    return dims[entry->right];
  int64_t value = 0;
  ck_assert(dist_size_fold(entry->op, value_of(sizes, entry->left, dims),
                           value_of(sizes, entry->right, dims), &value));
  return value;
}

START_TEST(equal_products_are_one_entry) {
  DistPool pool = {0};
  DistSizes sizes = {.pool = &pool};
  DistSize a = dist_size_of_argument(&sizes, 0, 0), b = dist_size_of_argument(&sizes, 0, 1);
  DistSize product = dist_size_product(&sizes, (DistSize[]){a, 6, b, a}, 4);
  ck_assert_int_eq(product, dist_size_product(&sizes, (DistSize[]){2, b, a, a, 3}, 5));
  ck_assert_int_eq(dist_size_apply(&sizes, DIST_SIZE_FLOOR_DIVIDE, product, 3),
                   dist_size_product(&sizes, (DistSize[]){a, a, b, 2}, 4));
  ck_assert_int_eq(dist_size_add(&sizes, a, b), dist_size_add(&sizes, b, a));
  ck_assert_int_eq(dist_size_add(&sizes, a, a), dist_size_multiply(&sizes, 2, a));
  ck_assert(!sizes.invalid);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(division_rounds_as_its_name_says) {
  const int64_t cases[][4] = {
      {7, 2, 3, 4}, {-7, 2, -4, -3}, {7, -2, -4, -3}, {-7, -2, 3, 4}, {-6, 2, -3, -3}};
  for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
    int64_t down = 0, up = 0;
    ck_assert(dist_size_fold(DIST_SIZE_FLOOR_DIVIDE, cases[index][0], cases[index][1], &down));
    ck_assert(dist_size_fold(DIST_SIZE_CEIL_DIVIDE, cases[index][0], cases[index][1], &up));
    ck_assert_int_eq(down, cases[index][2]);
    ck_assert_int_eq(up, cases[index][3]);
  }
}
END_TEST

START_TEST(simplifying_keeps_values) {
  enum { TERMS = 40 };
  unsigned seed = (unsigned)_i;
  DistPool pool = {0};
  DistSizes sizes = {.pool = &pool};
  const int64_t dims[] = {rand_r(&seed) % 9, rand_r(&seed) % 9};
  DistSize terms[TERMS] = {
      dist_size_of_argument(&sizes, 0, 0), dist_size_of_argument(&sizes, 0, 1), 0, 1, 2, 6,
      dist_size_of_integer(&sizes, -3)};
  int64_t values[TERMS] = {dims[0], dims[1], 0, 1, 2, 6, -3};
  for (int count = 7; count < TERMS;) {
    DistSizeOp op = DIST_SIZE_ADD + rand_r(&seed) % (DIST_SIZE_LESS - DIST_SIZE_ADD + 1);
    int left = rand_r(&seed) % count, right = rand_r(&seed) % count;
    if (!dist_size_fold(op, values[left], values[right], &values[count]) ||
        llabs(values[count]) > 1000)
      continue;
    terms[count] = dist_size_apply(&sizes, op, terms[left], terms[right]);
    ck_assert_int_eq(value_of(&sizes, terms[count], dims), values[count]);
    count++;
  }
  ck_assert(!sizes.invalid);
  dist_pool_release(&pool);
}
END_TEST

START_TEST(received_sizes_follow_their_senders) {
  DistPool pool = {0};
  DistSizes sizes = {.pool = &pool};
  DistSize dim = dist_size_of_argument(&sizes, 0, 0);
  DistSize first = dist_size_received(&sizes), second = dist_size_received(&sizes);
  DistSize bytes = dist_size_multiply(&sizes, second, 4);
  ck_assert(dist_size_unify(&sizes, second, dist_size_multiply(&sizes, first, 2)));
  ck_assert(dist_size_entry(&sizes, dist_size_resolve(&sizes, bytes))->open);
  ck_assert(dist_size_unify(&sizes, dim, first));
  ck_assert_int_eq(dist_size_resolve(&sizes, bytes), dist_size_multiply(&sizes, dim, 8));
  ck_assert(!dist_size_unify(&sizes, first, dist_size_of_argument(&sizes, 1, 0)));
  dist_pool_release(&pool);
}
END_TEST

START_TEST(impossible_sizes_are_refused) {
  DistPool pool = {0};
  DistSizes sizes = {.pool = &pool};
  DistSize unknown = dist_size_received(&sizes);
  if (_i == 0)
    dist_size_multiply(&sizes, dist_size_multiply(&sizes, unknown, INT64_MAX), 2);
  else if (_i == 1)
    dist_size_apply(&sizes, DIST_SIZE_CEIL_DIVIDE, unknown, 0);
  else if (dist_size_unify(&sizes, unknown, dist_size_add(&sizes, unknown, 1)))
    dist_size_resolve(&sizes, unknown);
  ck_assert(sizes.invalid);
  dist_pool_release(&pool);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("size");
  TCase *cases = tcase_create("size");
  tcase_add_test(cases, equal_products_are_one_entry);
  tcase_add_test(cases, division_rounds_as_its_name_says);
  tcase_add_loop_test(cases, simplifying_keeps_values, 0, 100);
  tcase_add_test(cases, received_sizes_follow_their_senders);
  tcase_add_loop_test(cases, impossible_sizes_are_refused, 0, 3);
  suite_add_tcase(suite, cases);
  return suite;
}
