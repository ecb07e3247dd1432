#include "test/unit/runtime/backend_suite.h"

#include <math.h>

static const struct {
  int64_t count, rounds;
} sizes[] = {{1, 1}, {2, 5}, {1000, 1}, {1000, 7}, {50021, 1}, {50021, 3}};
enum { SIZE_COUNT = sizeof sizes / sizeof *sizes };

static List all_but(int world, int rank) {
  List others = {0};
  for (int other = 0; other < world; other++)
    if (other != rank)
      others.at[others.count++] = other;
  return others;
}

// Each rank sends the next its columns 1 and 2 and then its column 0, over a fill.
static void check_ring(int world, int64_t rows, int64_t rounds) {
  Builder *builder = builder_create(world);
  View *input = builder_argument(builder, DISTRT_F32, LIST(rows, 3), ALL_RANKS);
  View *output = builder_result(builder, DISTRT_F32, LIST(rows, 4), ALL_RANKS);
  for (int rank = 0; rank < world; rank++) {
    List next = LIST((rank + 1) % world), previous = LIST((rank + world - 1) % world);
    Instruction *ring = builder_exchange(builder, rank, rounds);
    ROUTE(builder, ring, .read = builder_view(builder, input, 1, LIST(rows, 2), LIST(3, 1)),
          .to = next);
    ROUTE(builder, ring, .write = builder_view(builder, output, 0, LIST(rows, 2), LIST(4, 1)),
          .from = previous);
    ROUTE(builder, ring, .write = builder_view(builder, output, 3, LIST(rows), LIST(4)),
          .from = previous);
    ROUTE(builder, ring, .read = builder_view(builder, input, 0, LIST(rows), LIST(3)), .to = next);
    ROUTE(builder, ring, .write = output, .reduce = DISTRT_REDUCE_MAX);
  }
  Job *job = job_create(builder, PATIENCE_SECONDS);
  job_call(job, 0);
  EACH_RANK(job, rank) {
    int previous = (rank + world - 1) % world;
    for (int64_t row = 0; row < rows; row++) {
      job_expect(job, rank, 0, 4 * row, job_input(job, previous, 0, 3 * row + 1));
      job_expect(job, rank, 0, 4 * row + 1, job_input(job, previous, 0, 3 * row + 2));
      job_expect(job, rank, 0, 4 * row + 2, -INFINITY);
      job_expect(job, rank, 0, 4 * row + 3, job_input(job, previous, 0, 3 * row));
    }
    ck_assert_int_eq(distrt_session_stats(job->session, rank)->sent_bytes, 12 * rows);
    ck_assert_int_eq(distrt_session_stats(job->session, rank)->received_bytes, 12 * rows);
  }
  job_destroy(job);
}

START_TEST(a_ring_of_strided_boxes_does_not_deadlock) {
  for (int s = 0; s < SIZE_COUNT; s++)
    check_ring(_i, sizes[s].count, sizes[s].rounds);
}
END_TEST

// Rank 0 doubles its tensor and sends it down a chain. Rank 1, unless it is last, only passes it
// on.
static void check_chain(int world, int64_t count, int64_t rounds) {
  Builder *builder = builder_create(world);
  View *input = builder_argument(builder, DISTRT_F16, LIST(count), LIST(0));
  View *output = builder_result(builder, DISTRT_F16, LIST(count), ALL_RANKS);
  ROUTE(builder, builder_exchange(builder, 0, rounds), .read = input, .write = output,
        .scale = {2, 1}, .to = LIST(1));
  for (int rank = 1; rank < world; rank++)
    ROUTE(builder, builder_exchange(builder, rank, rounds), .like = output,
          .write = rank == 1 && world > 2 ? NULL : output, .from = LIST(rank - 1),
          .to = rank + 1 < world ? LIST(rank + 1) : (List){0}, .stage = (uint32_t)rank);
  Job *job = job_create(builder, PATIENCE_SECONDS);
  job_call(job, 0);
  EACH_RANK(job, rank) {
    for (int64_t i = 0; i < count && (rank != 1 || world == 2); i++)
      job_expect(job, rank, 0, i, 2 * job_input(job, 0, 0, i));
  }
  job_destroy(job);
}

START_TEST(relays_pass_a_value_on) {
  for (int s = 0; s < SIZE_COUNT; s++)
    check_chain(_i, sizes[s].count, sizes[s].rounds);
}
END_TEST

// Each rank reduces one part of the box and shares it.
static void check_owners(int world, DistrtType type, int64_t count, int64_t rounds) {
  Builder *builder = builder_create(world);
  DistrtReduce reduce = type == DISTRT_I1 ? DISTRT_REDUCE_ALL : DISTRT_REDUCE_SUM;
  View *input = builder_argument(builder, type, LIST(count), ALL_RANKS);
  View *output = builder_result(builder, type, LIST(count), ALL_RANKS);
  for (int rank = 0; rank < world; rank++) {
    Instruction *exchange = builder_exchange(builder, rank, rounds);
    for (uint32_t owner = 0, parts = (uint32_t)world; owner < parts; owner++) {
      if ((int)owner == rank) {
        ROUTE(builder, exchange, .read = input, .from = all_but(world, rank), .reduce = reduce,
              .write = output, .to = all_but(world, rank), .part = owner, .parts = parts);
        continue;
      }
      ROUTE(builder, exchange, .read = input, .to = LIST(owner), .part = owner, .parts = parts);
      ROUTE(builder, exchange, .write = output, .from = LIST(owner), .stage = 2, .part = owner,
            .parts = parts);
    }
  }
  Job *job = job_create(builder, PATIENCE_SECONDS);
  job_call(job, 0);
  List ranks = ranks_below(world);
  EACH_RANK(job, rank) {
    for (int64_t i = 0; i < count; i++)
      job_expect(job, rank, 0, i, job_reduced(job, &ranks, reduce, 0, i));
  }
  job_destroy(job);
}

START_TEST(owners_reduce_their_parts_and_share_them) {
  for (int s = 0; s < SIZE_COUNT; s++)
    check_owners(_i, DISTRT_F32, sizes[s].count, sizes[s].rounds);
  for (int type = 0; type < DISTRT_TYPE_COUNT; type++)
    if (distrt_type_takes(type, DISTRT_REDUCE_SUM) || type == DISTRT_I1)
      check_owners(_i, type, 333, 2);
}
END_TEST

// Each rank adds its own tensor to half of what the one above sends, and sends that down.
static void check_tree(int world, int64_t count, int64_t rounds) {
  Builder *builder = builder_create(world);
  View *input = builder_argument(builder, DISTRT_F32, LIST(count), ALL_RANKS);
  View *output = builder_result(builder, DISTRT_F32, LIST(count), LIST(0));
  for (int rank = 0; rank < world; rank++)
    ROUTE(builder, builder_exchange(builder, rank, rounds), .read = input,
          .from = rank + 1 < world ? LIST(rank + 1) : (List){0}, .reduce = DISTRT_REDUCE_SUM,
          .scale = {1, rank ? 2 : 1}, .write = rank ? NULL : output,
          .to = rank ? LIST(rank - 1) : (List){0}, .stage = (uint32_t)(world - 1 - rank));
  Job *job = job_create(builder, PATIENCE_SECONDS);
  job_call(job, 0);
  for (int64_t i = 0; i < count && job->first_rank == 0; i++) {
    double expected = 0;
    for (int rank = world - 1; rank >= 0; rank--)
      expected = expected / 2 + job_input(job, rank, 0, i);
    job_expect(job, 0, 0, i, expected);
  }
  job_destroy(job);
}

START_TEST(inner_nodes_of_a_tree_need_no_buffer) {
  for (int s = 0; s < SIZE_COUNT; s++)
    check_tree(_i, sizes[s].count, sizes[s].rounds);
}
END_TEST

// Rank 0's one exchange meets rank 1's receive and then its send.
START_TEST(one_exchange_may_match_two_ops) {
  Builder *builder = builder_create(_i);
  View *input = builder_argument(builder, DISTRT_I8, LIST(4, 25), ALL_RANKS);
  View *output = builder_result(builder, DISTRT_I8, LIST(100), LIST(0, 1));
  Instruction *both = builder_exchange(builder, 0, 1);
  Instruction *receive = builder_exchange(builder, 1, 1), *send = builder_exchange(builder, 1, 1);
  both->transfer->uncoalesced = receive->transfer->uncoalesced = send->transfer->uncoalesced = true;
  ROUTE(builder, both, .read = input, .to = LIST(1));
  ROUTE(builder, both, .write = output, .from = LIST(1));
  ROUTE(builder, receive, .write = output, .from = LIST(0));
  ROUTE(builder, send, .read = output, .to = LIST(0));
  Job *job = job_create(builder, PATIENCE_SECONDS);
  job_call(job, 0);
  EACH_RANK(job, rank) {
    for (int64_t i = 0; i < 100 && rank < 2; i++)
      job_expect(job, rank, 0, i, job_input(job, 0, 0, i));
  }
  job_destroy(job);
}
END_TEST

START_TEST(local_routes_fill_copy_and_scale) {
  Builder *builder = builder_create(_i);
  View *table = builder_constant(builder, DISTRT_F64, LIST(2, 2), (double[]){3, 6, 9, 12}, 32);
  View *output = builder_result(builder, DISTRT_F64, LIST(2, 3), ALL_RANKS);
  for (int rank = 0; rank < _i; rank++) {
    Instruction *copy = builder_copy(builder, rank);
    ROUTE(builder, copy, .read = builder_view(builder, table, 0, LIST(2, 2), LIST(1, 2)),
          .write = builder_view(builder, output, 1, LIST(2, 2), LIST(3, 1)), .scale = {1, 3});
    ROUTE(builder, copy, .write = output, .reduce = DISTRT_REDUCE_PROD);
  }
  Job *job = job_create(builder, PATIENCE_SECONDS);
  job_call(job, 0);
  EACH_RANK(job, rank) {
    for (int i = 0; i < 6; i++)
      job_expect(job, rank, 0, i, (double[]){1, 1, 3, 1, 2, 4}[i]);
    ck_assert_int_eq(distrt_session_stats(job->session, rank)->op_count, 0);
  }
  job_destroy(job);
}
END_TEST

TCase *exchange_cases(void) {
  TCase *cases = tcase_create("exchanges");
  add_for_worlds(cases, a_ring_of_strided_boxes_does_not_deadlock);
  add_for_worlds(cases, relays_pass_a_value_on);
  add_for_worlds(cases, owners_reduce_their_parts_and_share_them);
  add_for_worlds(cases, inner_nodes_of_a_tree_need_no_buffer);
  add_for_worlds(cases, one_exchange_may_match_two_ops);
  add_for_worlds(cases, local_routes_fill_copy_and_scale);
  return cases;
}
