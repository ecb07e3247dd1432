// The host's copies and reductions, on both the portable and the processor's own vector code.
#include "runtime/host/combine.h"
#include "runtime/host/memory.h"
#include "test/unit/runtime/builder.h"
#include "test/unit/runtime/elements.h"
#include "test/unit/suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SPANS = 24, UNTOUCHED = 0x5a };

static int64_t below(uint64_t *seed, int64_t limit) {
  *seed = *seed * 6364136223846793005 + 1442695040888963407;
  return (int64_t)(*seed >> 33) % limit;
}

static void *allocate(size_t bytes) {
  void *memory = aligned_alloc(64, (bytes + 63) / 64 * 64);
  if (!memory)
    abort();
  return memory;
}

typedef struct Box {
  int64_t extents[3], strides[3];
  int64_t offset, length; // in elements of `memory`
  char *memory;
  DistrtSpan span;
} Box;

// A box of at least `count` elements: dense, narrow, wide, padded, misaligned or transposed.
static void random_box(uint64_t *seed, DistrtType type, int64_t count, Box *box) {
  const int64_t widths[] = {1, 2, 3, 4, 7, 16, 33, 100, 600, 1100, 2048};
  int64_t width = widths[below(seed, sizeof widths / sizeof *widths)], rows = 1 + below(seed, 9);
  int64_t begin = below(seed, 2) * below(seed, 50), planes = (count + begin) / (width * rows) + 1;
  int64_t pitch = width + below(seed, 3), plane = pitch * rows + below(seed, 2);
  *box = (Box){.extents = {planes, rows, width}, .strides = {plane, pitch, 1}};
  if (below(seed, 8) == 0) {
    box->strides[1] = 1;
    box->strides[2] = rows;
  }
  box->offset = below(seed, 2) * below(seed, 20);
  box->length = box->offset + planes * plane;
  size_t size = distrt_type_size(type);
  box->memory = memset(allocate((size_t)box->length * size), UNTOUCHED, (size_t)box->length * size);
  box->span = (DistrtSpan){box->memory + (size_t)box->offset * size, 3, box->extents, box->strides,
                           .begin = begin};
}

static int64_t place(const Box *box, int64_t i) {
  int64_t at = box->offset;
  i += box->span.begin;
  for (int d = 2; d >= 0; i /= box->extents[d--])
    at += i % box->extents[d] * box->strides[d];
  return at;
}

static DistrtCombine random_combine(uint64_t *seed) {
  DistrtCombine combine = {.type = (DistrtType)below(seed, DISTRT_TYPE_COUNT),
                           .count = 1 + below(seed, below(seed, 2) ? 100 : 5000),
                           .source_count = (int)(1 + below(seed, below(seed, 4) ? 3 : 11)),
                           .target_count = (int)(1 + below(seed, below(seed, 4) ? 2 : 10)),
                           .skip = below(seed, 3),
                           .streaming = below(seed, 2)};
  combine.reduce = (DistrtReduce)(1 + below(seed, DISTRT_REDUCE_COUNT - 1));
  for (int tries = 0; !distrt_type_takes(combine.type, combine.reduce); tries++)
    combine.reduce = (DistrtReduce)(tries < 50 ? 1 + below(seed, DISTRT_REDUCE_COUNT - 1) : 0);
  if (combine.reduce == DISTRT_REDUCE_NONE)
    combine.source_count = 1;
  if (distrt_type_scales(combine.type) && below(seed, 3) == 0)
    combine.scale = (DistrtScale){3, 4};
  return combine;
}

static double expected_element(const DistrtCombine *combine, int64_t i) {
  double value = element_sample(combine->type, 0, i);
  for (int s = 1; s < combine->source_count; s++)
    value = element_reduce(combine->reduce, value, element_sample(combine->type, (uint64_t)s, i));
  return element_round(combine->type, combine->scale.numerator ? value * 0.75 : value);
}

// Checks the elements, and that nothing around them was written.
static void check_target(const DistrtCombine *combine, const Box *box, int round) {
  size_t size = distrt_type_size(combine->type);
  for (int64_t i = 0; i < combine->count; i++) {
    int64_t at = place(box, combine->skip + i);
    if (element_get(combine->type, box->memory, at) != expected_element(combine, i))
      ck_abort_msg("round %d: element %ld is wrong", round, (long)i);
    memset(box->memory + (size_t)at * size, UNTOUCHED, size);
  }
  for (size_t at = 0; at < (size_t)box->length * size; at++)
    if (box->memory[at] != UNTOUCHED)
      ck_abort_msg("round %d: byte %zu lies outside the span", round, at);
}

START_TEST(random_spans_match_a_scalar_loop) {
  uint64_t seed = 1;
  for (int round = 0; round < 1500; round++) {
    DistrtCombine combine = random_combine(&seed);
    int count = combine.source_count + combine.target_count;
    Box boxes[MAX_SPANS];
    DistrtSpan spans[MAX_SPANS];
    for (int b = 0; b < count; b++) {
      random_box(&seed, combine.type, combine.skip + combine.count, &boxes[b]);
      spans[b] = boxes[b].span;
      for (int64_t i = 0; b < combine.source_count && i < combine.count; i++)
        element_set(combine.type, boxes[b].memory, place(&boxes[b], combine.skip + i),
                    element_sample(combine.type, (uint64_t)b, i));
    }
    combine.sources = spans;
    combine.targets = spans + combine.source_count;
    combine.portable = _i;
    distrt_host_combine(&combine);
    for (int b = 0; b < count; b++) {
      if (b >= combine.source_count)
        check_target(&combine, &boxes[b], round);
      free(boxes[b].memory);
    }
  }
}
END_TEST

// Reduces two dense arrays into the first.
static void reduce_into(DistrtType type, DistrtReduce reduce, bool portable, void *a, void *b,
                        int64_t count) {
  DistrtSpan spans[] = {distrt_span_dense(a), distrt_span_dense(b)};
  distrt_host_combine(&(DistrtCombine){.type = type,
                                       .reduce = reduce,
                                       .count = count,
                                       .source_count = 2,
                                       .target_count = 1,
                                       .sources = spans,
                                       .targets = spans,
                                       .portable = portable});
}

static void check_every_half(DistrtType type, DistrtReduce reduce, bool portable, uint64_t seed) {
  enum { COUNT = 1 << 16 };
  static uint16_t a[COUNT], b[COUNT];
  for (int i = 0; i < COUNT; i++) {
    a[i] = (uint16_t)i;
    b[i] = (uint16_t)(i % 2 ? below(&seed, COUNT) : i + below(&seed, 4096));
  }
  reduce_into(type, reduce, portable, a, b, COUNT);
  for (int i = 0; i < COUNT; i++) {
    double x = element_get(type, &(uint16_t){(uint16_t)i}, 0), y = element_get(type, b, i);
    double expected = element_round(type, (float)element_reduce(reduce, x, y));
    double got = element_get(type, a, i);
    if (isnan(x) || isnan(y) || isnan(expected) ? !isnan(got) : got != expected)
      ck_abort_msg("%s: %a and %a give %a, not %a", distrt_type_name(type), x, y, got, expected);
  }
}

START_TEST(every_half_rounds_to_nearest_even_and_nans_survive) {
  for (DistrtType type = DISTRT_F16; type <= DISTRT_BF16; type++)
    for (DistrtReduce reduce = DISTRT_REDUCE_SUM; reduce <= DISTRT_REDUCE_PROD; reduce++)
      check_every_half(type, reduce, _i, reduce);
}
END_TEST

// Added in their own type, 4096 ones would stop at 256 in bf16 and at 2048 in f16.
START_TEST(halves_accumulate_in_f32) {
  enum { SOURCES = 4096 };
  static DistrtSpan sources[SOURCES];
  for (DistrtType type = DISTRT_F16; type <= DISTRT_BF16; type++) {
    uint16_t one = 0, sum = 0;
    element_set(type, &one, 0, 1);
    for (int s = 0; s < SOURCES; s++)
      sources[s] = distrt_span_dense(&one);
    DistrtSpan target = distrt_span_dense(&sum);
    distrt_host_combine(&(DistrtCombine){.type = type,
                                         .reduce = DISTRT_REDUCE_SUM,
                                         .count = 1,
                                         .source_count = SOURCES,
                                         .target_count = 1,
                                         .sources = sources,
                                         .targets = &target,
                                         .portable = _i});
    ck_assert_double_eq(element_get(type, &sum, 0), SOURCES);
  }
}
END_TEST

START_TEST(integers_wrap_and_compare_by_their_sign) {
  int64_t wide[] = {INT64_MAX, 0x100000001};
  reduce_into(DISTRT_I64, DISTRT_REDUCE_SUM, _i, wide, (int64_t[]){1, 0}, 2);
  ck_assert(wide[0] == INT64_MIN);
  reduce_into(DISTRT_I64, DISTRT_REDUCE_PROD, _i, wide, (int64_t[]){2, 0x100000001}, 2);
  ck_assert(wide[0] == 0 && wide[1] == 0x200000001);
  uint8_t as_signed = 200, as_unsigned = 200;
  reduce_into(DISTRT_I8, DISTRT_REDUCE_MAX, _i, &as_signed, &(uint8_t){5}, 1);
  reduce_into(DISTRT_UI8, DISTRT_REDUCE_MAX, _i, &as_unsigned, &(uint8_t){5}, 1);
  ck_assert(as_signed == 5 && as_unsigned == 200);
}
END_TEST

// Reducing a fill with the type's extremes, or with any sample, must change nothing.
START_TEST(a_fill_is_the_identity_of_its_reduction) {
  enum { COUNT = 5000 };
  DistrtType type = (DistrtType)_i;
  void *filled = allocate((size_t)COUNT * DIST_MAX_ELEMENT_BYTES),
       *values = allocate((size_t)COUNT * DIST_MAX_ELEMENT_BYTES);
  for (int64_t i = 0; i < COUNT; i++)
    element_set(type, values, i, element_sample(type, 0, i));
  double top = distrt_type_scales(type) ? INFINITY : ldexp(1, 8 * (int)distrt_type_size(type) - 1);
  DistElementClass element_class = dist_element_info((DistElementType)type)->element_class;
  if (element_class == DIST_CLASS_UNSIGNED)
    element_set(type, values, 0, -1);      // all ones
  if (element_class == DIST_CLASS_COMPLEX) // minus zero is not its own sum with zero
    for (int64_t i = 0; i < COUNT; i++)
      element_set(type, values, i, 0.5 + (double)i);
  if (element_class == DIST_CLASS_SIGNED || element_class == DIST_CLASS_FLOAT) {
    element_set(type, values, 0, -top);
    element_set(type, values, 1, type == DISTRT_I64 ? top - 1024 : top - 1);
  }
  for (DistrtReduce reduce = DISTRT_REDUCE_SUM; reduce <= DISTRT_REDUCE_ALL; reduce++) {
    if (!distrt_type_takes(type, reduce))
      continue;
    DistrtSpan target = distrt_span_dense(filled);
    distrt_host_combine(&(DistrtCombine){
        .type = type, .reduce = reduce, .count = COUNT, .target_count = 1, .targets = &target});
    reduce_into(type, reduce, false, filled, values, COUNT);
    ck_assert_mem_eq(filled, values, COUNT * distrt_type_size(type));
  }
  free(filled);
  free(values);
}
END_TEST

START_TEST(types_have_their_names_and_sizes) {
  // Programs store these numbers.
  const char *names[DISTRT_TYPE_COUNT] = {"f64",      "f32",          "f16",         "bf16", "i64",
                                          "i32",      "i16",          "i8",          "ui8",  "i1",
                                          "f8E4M3FN", "f8E5M2",       "f8E8M0FNU",   "ui16", "ui32",
                                          "ui64",     "complex<f32>", "complex<f64>"};
  for (int type = 0; type < DISTRT_TYPE_COUNT; type++) {
    ck_assert_str_eq(distrt_type_name(type), names[type]);
    long bits = strtol(strpbrk(names[type], "0123456789"), NULL, 10);
    ck_assert_int_eq(distrt_type_size(type), (bits + 7) / 8 * (*names[type] == 'c' ? 2 : 1));
  }
  ck_assert(!distrt_type_name((DistrtType)DISTRT_TYPE_COUNT));
}
END_TEST

START_TEST(more_memory_than_there_is_is_refused) {
  void *memory = NULL;
  expect_error(distrt_host_allocate((size_t)1 << 50, &memory), DISTRT_OUT_OF_MEMORY,
               "1073741824.0 MiB more is needed");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("host");
  TCase *cases = tcase_create("host");
  tcase_add_loop_test(cases, random_spans_match_a_scalar_loop, 0, 2);
  tcase_add_loop_test(cases, every_half_rounds_to_nearest_even_and_nans_survive, 0, 2);
  tcase_add_loop_test(cases, halves_accumulate_in_f32, 0, 2);
  tcase_add_loop_test(cases, integers_wrap_and_compare_by_their_sign, 0, 2);
  tcase_add_loop_test(cases, a_fill_is_the_identity_of_its_reduction, 0, DISTRT_TYPE_COUNT);
  tcase_add_test(cases, types_have_their_names_and_sizes);
  tcase_add_test(cases, more_memory_than_there_is_is_refused);
  suite_add_tcase(suite, cases);
  return suite;
}
