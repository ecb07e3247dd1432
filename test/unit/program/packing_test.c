#include "planner/memory/packing.h"
#include "test/unit/suite.h"

#include <stdlib.h>

// Packs the blocks, checks that the packing is sound, and returns its span over the lower bound.
static double pack(DistBlock *blocks, size_t count) {
  DistPool pool = {0};
  int64_t span = 0, most_live = 1;
  ck_assert(dist_pack_blocks(&pool, blocks, count, &span));
  bool sound = true;
  for (const DistBlock *one = blocks; one < blocks + count; one++) {
    int64_t live = one->size;
    sound = sound && one->offset >= 0 && one->offset + one->size <= span && one->offset % 64 == 0;
    for (const DistBlock *other = blocks; other < blocks + count; other++)
      if (other != one && other->first <= one->first && one->first <= other->last) {
        live += other->size;
        sound = sound && (one->offset + one->size <= other->offset ||
                          other->offset + other->size <= one->offset);
      }
    most_live = live > most_live ? live : most_live;
  }
  ck_assert(sound);
  dist_pool_release(&pool);
  return (double)span / (double)most_live;
}

START_TEST(a_chain_needs_two_blocks) {
  DistBlock blocks[100];
  for (size_t index = 0; index < 100; index++)
    blocks[index] = (DistBlock){.size = 640, .first = index, .last = index + 1};
  ck_assert_double_eq(pack(blocks, 100), 1);
  ck_assert_double_eq(pack(blocks, 0), 0);
}
END_TEST

START_TEST(a_small_survivor_does_not_split_the_room) {
  DistBlock blocks[] = {{640, 0, 1, 0}, {64, 1, 3, 0}, {1280, 2, 3, 0}};
  ck_assert_double_eq(pack(blocks, 3), 1);
}
END_TEST

START_TEST(random_lifetimes_pack_near_the_bound) {
  enum { COUNT = 400 };
  unsigned seed = (unsigned)_i;
  DistBlock blocks[COUNT];
  for (size_t index = 0; index < COUNT; index++) {
    int longest = rand_r(&seed) % 8 ? 6 : 100;
    blocks[index] = (DistBlock){.size = (int64_t)64 << rand_r(&seed) % 10,
                                .first = index,
                                .last = index + (size_t)(rand_r(&seed) % longest)};
  }
  ck_assert_double_le(pack(blocks, COUNT), 1.15);
}
END_TEST

// Too many blocks are live together for anything but the sweep.
START_TEST(a_long_training_step_packs_near_the_bound) {
  enum { LAYERS = 2000, COUNT = 2 * LAYERS };
  DistBlock *blocks = calloc(COUNT, sizeof *blocks);
  ck_assert_ptr_nonnull(blocks);
  for (size_t layer = 0; layer < LAYERS; layer++) {
    int64_t size = 64 * (int64_t)(1 + layer % 7);
    blocks[2 * layer] = (DistBlock){.size = 4 * size, .first = 2 * layer, .last = 2 * layer + 1};
    blocks[2 * layer + 1] =
        (DistBlock){.size = size, .first = 2 * layer + 1, .last = 2 * (size_t)COUNT - layer};
  }
  ck_assert_double_le(pack(blocks, COUNT), 1.05);
  free(blocks);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("packing");
  TCase *cases = tcase_create("packing");
  tcase_add_test(cases, a_chain_needs_two_blocks);
  tcase_add_test(cases, a_small_survivor_does_not_split_the_room);
  tcase_add_loop_test(cases, random_lifetimes_pack_near_the_bound, 0, 50);
  tcase_add_test(cases, a_long_training_step_packs_near_the_bound);
  suite_add_tcase(suite, cases);
  return suite;
}
