// test_element_types.py compares the casts with ml_dtypes'. These need no oracle.
#include "core/convert.h"
#include "test/unit/suite.h"

#include <math.h>

static const DistElementType TIES_TO_EVEN[] = {DIST_F16, DIST_BF16, DIST_F8E4M3FN, DIST_F8E5M2};

static uint16_t rounded(const DistElementInfo *element, double value) {
  uint16_t one = 0, bulk = 0;
  dist_store_float(element, value, &one);
  dist_convert(dist_element_info(DIST_F64), &value, 1, element, &bulk);
  return one == bulk ? one : UINT16_MAX;
}

START_TEST(narrow_floats_widen_exactly_and_round_to_nearest_even) {
  const DistElementInfo *element = dist_element_info(TIES_TO_EVEN[_i]);
  DistFloatBits bits = dist_float_bits(element->format);
  int places = element->format.fraction_bits, bias = (1 << (element->format.exponent_bits - 1)) - 1;
  for (uint16_t low = 0, high = 1; high < (uint16_t)bits.beyond; low++, high++) {
    double a = dist_load_float(element, &low), b = dist_load_float(element, &high);
    int exponent = high >> places, fraction = high % (1 << places);
    double exact = exponent ? ldexp((1 << places) + fraction, exponent - bias - places)
                            : ldexp(fraction, 1 - bias - places);
    double middle = (a + b) / 2;
    if (b != exact || rounded(element, -a) != (low | 1U << bits.sign_at) ||
        rounded(element, middle) != (low % 2 ? high : low) ||
        rounded(element, nextafter(middle, a)) != low ||
        rounded(element, nextafter(middle, b)) != high)
      ck_abort_msg("%s is wrong after %#x", element->name, low);
  }
  ck_assert_uint_eq(rounded(element, 1e300), bits.beyond);
  ck_assert(isnan(dist_load_float(element, &(uint16_t){rounded(element, NAN)})));
}
END_TEST

static bool fits(DistElementType from, const void *value, DistElementType to) {
  double result[2];
  return dist_convert(dist_element_info(from), value, 1, dist_element_info(to), result);
}

START_TEST(a_finite_value_beyond_the_range_is_reported) {
  ck_assert(fits(DIST_F32, &(float){464}, DIST_F8E4M3FN));
  ck_assert(!fits(DIST_F32, &(float){465}, DIST_F8E4M3FN));
  ck_assert(fits(DIST_F32, &(float){INFINITY}, DIST_BF16));
  ck_assert(!fits(DIST_F64, &(double){1e39}, DIST_F32));
  ck_assert(!fits(DIST_F64, &(double){1e300}, DIST_BF16));
  ck_assert(!fits(DIST_COMPLEX_F64, (double[]){0, 1e39}, DIST_COMPLEX_F32));
  ck_assert(fits(DIST_UI64, &(uint64_t){INT64_MAX}, DIST_I64));
  ck_assert(!fits(DIST_UI64, &(uint64_t){UINT64_MAX}, DIST_I64));
  ck_assert(!fits(DIST_I8, &(int8_t){-1}, DIST_UI64));
  ck_assert(!fits(DIST_UI16, &(uint16_t){65520}, DIST_F16));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("convert");
  TCase *cases = tcase_create("casts");
  tcase_add_loop_test(cases, narrow_floats_widen_exactly_and_round_to_nearest_even, 0,
                      sizeof TIES_TO_EVEN / sizeof *TIES_TO_EVEN);
  tcase_add_test(cases, a_finite_value_beyond_the_range_is_reported);
  suite_add_tcase(suite, cases);
  return suite;
}
