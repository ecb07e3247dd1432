// The staging arithmetic, and that the engine stays within what it promises the compiler.
#include "runtime/backends/staged/plan.h"
#include "runtime/format/relays.h"
#include "test/unit/dice.h"
#include "test/unit/runtime/builder.h"
#include "test/unit/suite.h"

static const uint32_t peers[] = {1, 2, 3};

static DistrtRoute sending(int64_t count, DistrtType type, DistrtAccess access, int to_count) {
  return (DistrtRoute){.type = type,
                       .count = count,
                       .read_access = access,
                       .to_count = to_count,
                       .to = peers,
                       .scale = {1, 1}};
}

static void expect_staging(const DistrtRoute *routes, size_t count, bool coalesce, uint64_t rounds,
                           size_t messages, uint64_t bytes) {
  DistrtStaging staging;
  ck_assert(distrt_staging_create(routes, count, coalesce, &staging));
  ck_assert_uint_eq(staging.message_count, messages);
  ck_assert_uint_eq(distrt_staging_bytes(&staging, rounds), bytes);
  distrt_staging_destroy(&staging);
}

START_TEST(contiguous_moves_need_nothing) {
  DistrtRoute routes[] = {sending(10, DISTRT_F32, DISTRT_ACCESS_CONTIGUOUS, 3),
                          sending(1 << 20, DISTRT_F32, DISTRT_ACCESS_CONTIGUOUS, 3),
                          {.count = 10,
                           .type = DISTRT_F32,
                           .scale = {1, 1},
                           .stage = 1,
                           .write_access = DISTRT_ACCESS_CONTIGUOUS,
                           .from_count = 1,
                           .from = peers,
                           .to_count = 2,
                           .to = peers + 1}};
  expect_staging(routes, 3, true, 1, 9, 0);
}

START_TEST(a_strided_box_is_packed_once_for_all_peers) {
  DistrtRoute route = sending(1000, DISTRT_F32, DISTRT_ACCESS_STRIDED, 3);
  expect_staging(&route, 1, true, 1, 3, 4032);
  expect_staging(&route, 1, true, 10, 3, 400);
  expect_staging(&route, 1, true, UINT64_MAX, 3, 8);
}

START_TEST(large_rounds_are_double_buffered) {
  DistrtRoute route = sending(1 << 20, DISTRT_F32, DISTRT_ACCESS_STRIDED, 1);
  expect_staging(&route, 1, true, 1, 1, 4 << 20);
  expect_staging(&route, 1, true, 8, 1, 1 << 20);
}

START_TEST(small_routes_share_a_message_without_padding) {
  DistrtRoute routes[300];
  for (int r = 0; r < 300; r++)
    routes[r] =
        sending(r % 3 == 2 ? 0 : 1, r % 3 ? DISTRT_F64 : DISTRT_I8, DISTRT_ACCESS_CONTIGUOUS, 3);
  expect_staging(routes, 300, true, 1, 3, 904);
  expect_staging(routes, 300, false, 1, 600, 0);
}

START_TEST(sizes_saturate) {
  DistrtRoute route = sending(INT64_MAX, DISTRT_F64, DISTRT_ACCESS_STRIDED, 1);
  expect_staging(&route, 1, true, 1, 1, UINT64_MAX);
}

START_TEST(any_collective_of_64_ranks_fits_4096_bytes) {
  DistrtStagingPart part = {1 << 30, 8, true, true};
  for (int kind = DISTRT_ALLREDUCE; kind <= DISTRT_REDUCE; kind++)
    ck_assert_uint_le(distrt_staging_collective_bytes(kind, 64, 0, &part, 1, UINT64_MAX), 2048);
}

enum { MOST_PARTS = 4, MOST_MEMBERS = 12 };

typedef struct Matrix {
  DistrtView view;
  int64_t extents[2], strides[2];
  uint32_t tiles[2];
} Matrix;

// Makes a matrix of `ways` tiles of the given shape, and returns whether a tile is strided.
static bool make_matrix(uint64_t *dice, DistrtType type, const int64_t tile[2], int ways,
                        Matrix *out) {
  int dim = roll(dice, 2);
  *out = (Matrix){.extents = {tile[0], tile[1]}, .tiles = {1, 1}};
  out->tiles[dim] = (uint32_t)ways;
  out->extents[dim] *= ways;
  out->strides[0] = out->extents[1] + (roll(dice, 8) == 0);
  out->strides[1] = 1;
  out->view = (DistrtView){.type = type,
                           .dim_count = 2,
                           .extents = out->extents,
                           .strides = out->strides,
                           .count = out->extents[0] * out->extents[1]};
  int64_t extents[DISTRT_MAX_DIMS];
  DistrtView first = distrt_view_tile(&out->view, out->tiles, 0, extents);
  return !distrt_view_is_dense(&first);
}

static void check_random_collective(uint64_t *dice) {
  static const uint32_t members[MOST_MEMBERS] = {0, 1, 2, 3, 9, 5, 6, 7, 4, 12, 20, 8};
  int collective = DISTRT_ALLREDUCE + roll(dice, 6),
      n = roll(dice, 2) ? 2 : 2 + roll(dice, MOST_MEMBERS - 1);
  DistrtPart parts[MOST_PARTS];
  DistrtStagingPart shapes[MOST_PARTS];
  Matrix inputs[MOST_PARTS], outputs[MOST_PARTS];
  DistrtTransfer transfer = {.kind = collective,
                             .rounds = roll(dice, 2) ? 1 : 1 + roll(dice, 40),
                             .part_count = roll(dice, 2) ? 1 : 1 + roll(dice, MOST_PARTS),
                             .parts = parts,
                             .type = roll(dice, DISTRT_I1),
                             .reduce = DISTRT_REDUCE_SUM,
                             .scale = {1, 1},
                             .member_count = n,
                             .members = members,
                             .self = roll(dice, n),
                             .root = roll(dice, n)};
  DistNodeMember sorted[MOST_MEMBERS];
  uint32_t starts[MOST_MEMBERS + 1];
  for (int m = 0; m < n; m++)
    sorted[m] = (DistNodeMember){members[m], (uint32_t)m};
  DistNodes nodes = dist_nodes_sort(sorted, (size_t)n, roll(dice, 5), starts);
  transfer.nodes = &nodes;
  transfer.relays = distrt_transfer_needs_relays(&transfer, false);
  bool splits = transfer.kind == DISTRT_REDUCE_SCATTER || transfer.kind == DISTRT_ALLTOALL;
  bool concats = transfer.kind == DISTRT_ALLGATHER || transfer.kind == DISTRT_ALLTOALL;
  for (int p = 0; p < transfer.part_count; p++) {
    int64_t tile[] = {1 + roll(dice, 1 << roll(dice, 11)), 1 + roll(dice, 1 << roll(dice, 11))};
    shapes[p] = (DistrtStagingPart){(uint64_t)(tile[0] * tile[1]),
                                    (uint32_t)distrt_type_size(transfer.type), false, false};
    shapes[p].read_strided = make_matrix(dice, transfer.type, tile, splits ? n : 1, &inputs[p]);
    shapes[p].write_strided = make_matrix(dice, transfer.type, tile, concats ? n : 1, &outputs[p]);
    parts[p] = (DistrtPart){&inputs[p].view, &outputs[p].view, inputs[p].tiles, outputs[p].tiles,
                            .count = tile[0] * tile[1]};
  }
  uint64_t promised = distrt_staging_collective_bytes(
      collective, (uint32_t)n, distrt_relay_slots(&transfer), shapes, (size_t)transfer.part_count,
      (uint64_t)transfer.rounds);
  DistrtPlan plan = {0};
  expect_ok(
      distrt_plan_update(&plan, &transfer, roll(dice, 2) ? UINT64_MAX : 65536, (DistrtLending){0}));
  if ((uint64_t)plan.staging_bytes > promised)
    ck_abort_msg("collective %d of %d parts (%lld elements) on %d ranks in %lld rounds takes %lld "
                 "bytes, not %llu",
                 collective, transfer.part_count, (long long)parts->count, n,
                 (long long)transfer.rounds, (long long)plan.staging_bytes,
                 (unsigned long long)promised);
  distrt_plan_destroy(&plan);
}

START_TEST(collectives_take_no_more_than_the_compiler_counts) {
  uint64_t dice = 1;
  for (int i = 0; i < 30000; i++)
    check_random_collective(&dice);
}

Suite *test_suite(void) {
  TCase *tests = tcase_create("staging");
  tcase_add_test(tests, contiguous_moves_need_nothing);
  tcase_add_test(tests, a_strided_box_is_packed_once_for_all_peers);
  tcase_add_test(tests, large_rounds_are_double_buffered);
  tcase_add_test(tests, small_routes_share_a_message_without_padding);
  tcase_add_test(tests, sizes_saturate);
  tcase_add_test(tests, any_collective_of_64_ranks_fits_4096_bytes);
  tcase_add_test(tests, collectives_take_no_more_than_the_compiler_counts);
  Suite *suite = suite_create("staging");
  suite_add_tcase(suite, tests);
  return suite;
}
