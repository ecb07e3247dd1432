// The device kernels against the host's copies and reductions, on random strided boxes.
#include "runtime/backends/nccl/mover.h"
#include "test/unit/dice.h"
#include "test/unit/runtime/builder.h"
#include "test/unit/runtime/elements.h"
#include "test/unit/suite.h"

#include <stdlib.h>
#include <string.h>

enum { DIMS = 3, MOST_SPANS = 600, MEMORY_BYTES = 8 << 20 };

// The same memory on the host and on the device.
typedef struct Bench {
  DistrtGpu gpu;
  DistrtMover mover;
  DistrtMoveTable table;
  int launches[DISTRT_KERNEL_COUNT];
  char *device;
  _Alignas(256) char expected[MEMORY_BYTES];
  char got[MEMORY_BYTES];
  size_t used;
  const DistrtType *types; // of the spans, if they are cast
  int64_t extents[DIMS], strides[MOST_SPANS][DIMS];
  DistrtSpan spans[MOST_SPANS], device_spans[MOST_SPANS];
} Bench;

static Bench *bench_create(void) {
  Bench *bench = aligned_alloc(_Alignof(Bench), sizeof *bench);
  if (!bench)
    abort();
  memset(bench, 0, sizeof *bench);
  expect_ok(distrt_gpu_open(&(DistrtOptions){0}, 0, &bench->gpu));
  expect_ok(distrt_gpu_enter(&bench->gpu));
  expect_ok(distrt_mover_create(&bench->mover, &bench->gpu));
  expect_ok(distrt_gpu_allocate(&bench->gpu, MEMORY_BYTES, &bench->device));
  return bench;
}

static void bench_destroy(Bench *bench) {
  distrt_gpu_free(&bench->gpu, bench->device);
  distrt_table_destroy(&bench->table);
  distrt_mover_destroy(&bench->mover);
  expect_ok(distrt_gpu_leave(&bench->gpu, NULL));
  distrt_gpu_close(&bench->gpu);
  free(bench);
}

// Lays a box out after the last, perhaps transposed, with gaps and an offset that are multiples of
// `grain` elements.
static void place_span(Bench *bench, uint64_t *dice, int index, DistrtType type, int64_t begin,
                       int grain) {
  int64_t size = (int64_t)distrt_type_size(type), stride = grain == 1 && roll(dice, 5) == 0 ? 2 : 1;
  bool dense = roll(dice, 3) == 0;
  int order[DIMS] = {0, 1, 2};
  for (int i = roll(dice, 3) ? 0 : DIMS - 1; i > 0; i--) {
    int other = roll(dice, i + 1), moved = order[i];
    order[i] = order[other];
    order[other] = moved;
  }
  for (int i = DIMS - 1; i >= 0; i--) {
    int d = order[i];
    bench->strides[index][d] = stride;
    stride = stride * bench->extents[d] + roll(dice, 2) * grain;
  }
  size_t offset = bench->used + (size_t)(roll(dice, 17) * grain * size);
  bench->used = (offset + (size_t)(stride * size) + 255) / 256 * 256;
  ck_assert_uint_le(bench->used, MEMORY_BYTES);
  for (int64_t i = 0; i < stride; i++)
    element_set(type, bench->expected + offset, i, element_sample(type, (uint64_t)index, i));
  DistrtSpan span = {
      bench->expected + offset, DIMS, bench->extents, bench->strides[index], begin, true, type};
  bench->spans[index] = bench->device_spans[index] =
      dense ? (DistrtSpan){span.data, .is_typed = true, .type = type} : span;
  bench->device_spans[index].data = bench->table.atlas.places[0] + offset;
}

static void start(Bench *bench) {
  bench->used = 0;
  expect_ok(distrt_table_start(&bench->table, &(DistrtBuffer){.bytes = MEMORY_BYTES}, 1));
}

// Runs the table's moves on what `got` holds.
static void run_on_device(Bench *bench) {
  const DistrtGpu *gpu = &bench->gpu;
  CUdeviceptr device = (CUdeviceptr)bench->device;
  DistrtLaunch launches[3];
  int count = 0;
  while (count < 3 && distrt_table_take_launch(&bench->table, &launches[count]))
    count++;
  expect_ok(distrt_table_finish(&bench->table));
  expect_ok(DISTRT_CUDA_CALL(gpu, cuMemcpyHtoDAsync, device, bench->got, bench->used, gpu->stream));
  expect_ok(distrt_mover_upload(&bench->mover, &bench->table));
  expect_ok(distrt_mover_bind(&bench->mover, &bench->table.atlas, &bench->device, NULL));
  for (int i = 0; i < count; i++) {
    expect_ok(distrt_mover_launch(&bench->mover, &launches[i], gpu->stream));
    bench->launches[launches[i].kernel]++;
  }
  expect_ok(DISTRT_CUDA_CALL(gpu, cuMemcpyDtoHAsync, bench->got, device, bench->used, gpu->stream));
}

// Places a random range of a box, and moves it on the host.
static void add(Bench *bench, uint64_t *dice, DistrtCombine combine, int grain) {
  int64_t elements = bench->extents[0] * bench->extents[1] * bench->extents[2];
  int64_t begin = roll(dice, 2) ? roll(dice, (int)elements) / grain * grain : 0;
  combine.count = roll(dice, 2) ? 1 + roll(dice, (int)(elements - begin)) : elements - begin;
  size_t first = bench->used;
  for (int i = 0; i < combine.source_count + combine.target_count; i++)
    place_span(bench, dice, i, bench->types ? bench->types[i] : combine.type, begin, grain);
  memcpy(bench->got + first, bench->expected + first, bench->used - first);
  combine.sources = bench->device_spans;
  combine.targets = bench->device_spans + combine.source_count;
  distrt_table_add(&bench->table, &combine);
  combine.sources = bench->spans;
  combine.targets = bench->spans + combine.source_count;
  distrt_host_combine(&combine);
}

static void compare(Bench *bench, uint64_t *dice, DistrtCombine combine, int grain) {
  start(bench);
  add(bench, dice, combine, grain);
  run_on_device(bench);
  ck_assert_msg(!memcmp(bench->got, bench->expected, bench->used), "%s, reduction %d, %d sources",
                distrt_type_name(combine.type), combine.reduce, combine.source_count);
}

START_TEST(the_device_agrees_with_the_host) {
  Bench *bench = bench_create();
  uint64_t dice = 1;
  for (int i = 0; i < 3000; i++) {
    DistrtCombine combine = {.type = roll(&dice, DISTRT_TYPE_COUNT), .scale = {1, 1}};
    do
      combine.reduce = roll(&dice, DISTRT_REDUCE_COUNT);
    while (!distrt_type_takes(combine.type, combine.reduce));
    combine.source_count = roll(&dice, combine.reduce ? 6 : 2);
    combine.target_count = 1 + roll(&dice, 3);
    if (!combine.source_count && i % 2) {
      combine.reduce = DISTRT_REDUCE_NONE;
      combine.fill = dice;
    }
    if (combine.source_count && distrt_type_scales(combine.type) && roll(&dice, 2))
      combine.scale = (DistrtScale){3, 8};
    int grain = 1 << roll(&dice, 5);
    for (int d = 0; d < DIMS; d++)
      bench->extents[d] = (1 + roll(&dice, 5)) * (d == DIMS - 1 ? grain : 1);
    compare(bench, &dice, combine, grain);
  }
  bench_destroy(bench);
}

// These take many blocks, and tiles whose edges are anywhere.
START_TEST(large_boxes_at_any_alignment) {
  Bench *bench = bench_create();
  uint64_t dice = 3;
  for (int i = 0; i < 1000; i++) {
    DistrtCombine copy = {
        .type = roll(&dice, DISTRT_TYPE_COUNT), .source_count = 1, .target_count = 1};
    for (int d = 0; d < DIMS; d++)
      bench->extents[(d + i) % DIMS] = 1 + roll(&dice, d ? 100 : 3);
    compare(bench, &dice, copy, 1);
  }
  ck_assert_int_gt(bench->launches[DISTRT_TRANSPOSE_KERNEL], 50);
  ck_assert_int_gt(bench->launches[DISTRT_COPY_KERNEL], 50);
  bench_destroy(bench);
}

START_TEST(casts_agree_with_the_host) {
  Bench *bench = bench_create();
  uint64_t dice = 5;
  DistrtType types[3];
  bench->types = types;
  for (int i = 0; i < 2000; i++) {
    DistrtCombine cast = {.type = i % 4 ? roll(&dice, DISTRT_TYPE_COUNT) : DISTRT_BF16,
                          .source_count = 1,
                          .target_count = 1 + roll(&dice, 2)};
    for (int t = 0; t < 3; t++)
      do
        types[t] = roll(&dice, 2) ? cast.type : (DistrtType)roll(&dice, DISTRT_TYPE_COUNT);
      while (!distrt_type_casts(types[t], cast.type));
    for (int d = 0; d < DIMS; d++)
      bench->extents[d] = 1 + roll(&dice, d < DIMS - 1 ? 3 : i % 8 ? 40 : 3000);
    compare(bench, &dice, cast, 1);
  }
  ck_assert_int_gt(bench->launches[DISTRT_CAST_KERNEL], 500);
  bench_destroy(bench);
}

START_TEST(one_launch_moves_thousands_of_boxes) {
  Bench *bench = bench_create();
  uint64_t dice = 4;
  start(bench);
  for (int i = 0; i < 3000; i++) {
    DistrtCombine sum = {
        .type = DISTRT_I16, .reduce = DISTRT_REDUCE_SUM, .source_count = i % 3, .target_count = 1};
    memcpy(bench->extents, (int64_t[]){1, 3, i % 500 ? 1 + roll(&dice, 20) : 9000},
           sizeof bench->extents);
    add(bench, &dice, sum, 1);
  }
  run_on_device(bench);
  ck_assert(!memcmp(bench->got, bench->expected, bench->used));
  ck_assert_int_eq(bench->launches[DISTRT_ARITHMETIC_KERNEL], 1);
  ck_assert_int_eq(bench->launches[DISTRT_COPY_KERNEL] + bench->launches[DISTRT_TRANSPOSE_KERNEL],
                   0);
  bench_destroy(bench);
}

START_TEST(hundreds_of_operands) {
  Bench *bench = bench_create();
  uint64_t dice = 2;
  memcpy(bench->extents, (int64_t[]){2, 3, 8}, sizeof bench->extents);
  DistrtCombine sum = {.type = DISTRT_F32, .reduce = DISTRT_REDUCE_SUM, .scale = {1, 4}};
  const int counts[][2] = {{500, 2}, {2, 500}, {1, 500}, {300, 300}};
  for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
    sum.source_count = counts[i][0];
    sum.target_count = counts[i][1];
    compare(bench, &dice, sum, 4);
  }
  bench_destroy(bench);
}

Suite *test_suite(void) {
  TCase *tests = tcase_create("moves");
  tcase_add_test(tests, the_device_agrees_with_the_host);
  tcase_add_test(tests, large_boxes_at_any_alignment);
  tcase_add_test(tests, casts_agree_with_the_host);
  tcase_add_test(tests, one_launch_moves_thousands_of_boxes);
  tcase_add_test(tests, hundreds_of_operands);
  Suite *suite = suite_create("moves");
  suite_add_tcase(suite, tests);
  return suite;
}
