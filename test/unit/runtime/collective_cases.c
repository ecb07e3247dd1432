#include "test/unit/runtime/backend_suite.h"

#include <stdlib.h>

// Small, awkward, and large enough to be cut into pieces.
static const struct {
  int64_t rows, columns, rounds;
} sizes[] = {{1, 1, 1}, {3, 5, 1}, {7, 11, 4}, {0, 3, 1}, {67, 515, 1}, {67, 515, 3}};
enum { SIZE_COUNT = sizeof sizes / sizeof *sizes };

// Groups run backwards, so that a back end that sorts one fails.
static List reversed_ranks(int world) {
  List group = ranks_below(world);
  for (int m = 0; m < world; m++)
    group.at[m] = world - 1 - m;
  return group;
}

static void check_allreduce(int world, DistrtType type, int64_t count, int64_t rounds) {
  Builder *builder = builder_create(world);
  List group = reversed_ranks(world);
  View *input = builder_argument(builder, type, LIST(count), ALL_RANKS);
  DistrtReduce kinds[DISTRT_REDUCE_COUNT];
  int kind_count = 0;
  for (DistrtReduce reduce = DISTRT_REDUCE_SUM; reduce <= DISTRT_REDUCE_ALL; reduce++) {
    if (!distrt_type_takes(type, reduce))
      continue;
    kinds[kind_count++] = reduce;
    View *output = builder_result(builder, type, LIST(count), ALL_RANKS);
    for (int rank = 0; rank < world; rank++)
      builder_part(builder,
                   COLLECTIVE(builder, rank, .kind = DISTRT_ALLREDUCE, .group = group,
                              .reduce = reduce, .rounds = rounds),
                   input, output, NO_TILES, NO_TILES);
  }
  Job *job = job_create(builder, PATIENCE_SECONDS);
  job_call(job, 0);
  EACH_RANK(job, rank) {
    for (int k = 0; k < kind_count; k++)
      for (int64_t i = 0; i < count; i++)
        job_expect(job, rank, k, i, job_reduced(job, &group, kinds[k], 0, i));
  }
  job_destroy(job);
}

START_TEST(allreduce_takes_every_type_and_kind) {
  for (int type = 0; type < DISTRT_TYPE_COUNT; type++)
    if (distrt_type_takes(type, DISTRT_REDUCE_SUM) || type == DISTRT_I1)
      check_allreduce(_i, type, 301, 1 + type % 3);
  check_allreduce(_i, DISTRT_F32, 70001, 1);
}
END_TEST

START_TEST(allreduce_averages_in_place) {
  Builder *builder = builder_create(_i);
  List group = ranks_below(_i);
  View *input = builder_argument(builder, DISTRT_BF16, LIST(999), ALL_RANKS);
  View *output = builder_result(builder, DISTRT_BF16, LIST(999), ALL_RANKS);
  for (int rank = 0; rank < _i; rank++) {
    ROUTE(builder, builder_copy(builder, rank), .read = input, .write = output);
    builder_part(builder,
                 COLLECTIVE(builder, rank, .kind = DISTRT_ALLREDUCE, .group = group,
                            .reduce = DISTRT_REDUCE_SUM, .scale = {1, 4}),
                 output, output, NO_TILES, NO_TILES);
  }
  Job *job = job_create(builder, PATIENCE_SECONDS);
  job_call(job, 0);
  EACH_RANK(job, rank) {
    for (int64_t i = 0; i < 999; i++)
      job_expect(job, rank, 0, i, job_reduced(job, &group, DISTRT_REDUCE_SUM, 0, i) / 4);
    const DistrtStats *stats = distrt_session_stats(job->session, rank);
    int64_t share = 999 * (rank + 1) / _i - 999 * rank / _i;
    ck_assert_int_eq(stats->sent_bytes, 2 * (999 - share + share * (_i - 1)));
    ck_assert_int_eq(stats->op_count, 1);
    ck_assert_str_eq(stats->ops[0].name, "dist.allreduce");
  }
  job_destroy(job);
}
END_TEST

// A [rows, columns] tile of a whole that is `world` tiles long in one dim.
typedef struct Tiling {
  int world, dim;
  int64_t rows, columns;
} Tiling;

static List whole_shape(Tiling t) {
  return t.dim == 0 ? LIST(t.rows * t.world, t.columns) : LIST(t.rows, t.columns * t.world);
}

static List tiles_of(Tiling t) {
  return t.dim == 0 ? LIST(t.world, 1) : LIST(1, t.world);
}

// Where element i of a member's tile lies in the whole.
static int64_t place(Tiling t, int member, int64_t i) {
  return t.dim == 0 ? member * t.rows * t.columns + i
                    : (i / t.columns * t.world + member) * t.columns + i % t.columns;
}

// Result 0 gathers argument 0; result 1 reduce-scatters argument 1; result 2 is its alltoall.
static Builder *build_tiled(Tiling t, Tiling across, int64_t rounds) {
  Builder *builder = builder_create(t.world);
  List group = reversed_ranks(t.world), tile = LIST(t.rows, t.columns);
  View *piece = builder_argument(builder, DISTRT_I16, tile, ALL_RANKS);
  View *whole = builder_argument(builder, DISTRT_F32, whole_shape(t), ALL_RANKS);
  View *gathered = builder_result(builder, DISTRT_I16, whole_shape(t), ALL_RANKS);
  View *scattered = builder_result(builder, DISTRT_F32, tile, ALL_RANKS);
  View *turned = builder_result(builder, DISTRT_F32, whole_shape(across), ALL_RANKS);
  for (int rank = 0; rank < t.world; rank++) {
    CollectiveSpec spec = {.kind = DISTRT_ALLGATHER, .group = group, .rounds = rounds};
    builder_part(builder, builder_collective(builder, rank, &spec), piece, gathered, NO_TILES,
                 tiles_of(t));
    spec.kind = DISTRT_ALLTOALL;
    builder_part(builder, builder_collective(builder, rank, &spec), whole, turned, tiles_of(t),
                 tiles_of(across));
    spec.kind = DISTRT_REDUCE_SCATTER;
    spec.reduce = DISTRT_REDUCE_SUM;
    builder_part(builder, builder_collective(builder, rank, &spec), whole, scattered, tiles_of(t),
                 NO_TILES);
  }
  return builder;
}

static void check_tiled(Tiling t, int64_t rounds) {
  Tiling across = {t.world, 1 - t.dim, t.rows, t.columns};
  List group = reversed_ranks(t.world);
  Job *job = job_create(build_tiled(t, across, rounds), PATIENCE_SECONDS);
  job_call(job, 0);
  EACH_RANK(job, rank) {
    int self = t.world - 1 - rank;
    for (int64_t i = 0; i < t.rows * t.columns; i++) {
      job_expect(job, rank, 1, i,
                 job_reduced(job, &group, DISTRT_REDUCE_SUM, 1, place(t, self, i)));
      for (int m = 0; m < t.world; m++) {
        job_expect(job, rank, 0, place(t, m, i), job_input(job, (int)group.at[m], 0, i));
        job_expect(job, rank, 2, place(across, m, i),
                   job_input(job, (int)group.at[m], 1, place(t, self, i)));
      }
    }
    ck_assert_int_eq(distrt_session_stats(job->session, rank)->received_bytes,
                     t.rows * t.columns * (2 + 4 + 4) * (t.world - 1));
  }
  job_destroy(job);
}

START_TEST(tiled_collectives_work_along_either_dim) {
  for (int s = 0; s < SIZE_COUNT; s++)
    for (int dim = 0; dim < 2; dim++)
      check_tiled((Tiling){_i, dim, sizes[s].rows, sizes[s].columns}, sizes[s].rounds);
}
END_TEST

static int64_t chunk_length(int64_t length, int world, int rank) {
  int64_t step = (length + world - 1) / world, left = length - rank * step;
  return left < 0 ? 0 : left < step ? left : step;
}

// Scatters and gathers again two tensors at once, whose last chunks are short or empty.
START_TEST(a_padded_bucket_keeps_its_padding_to_itself) {
  const int64_t lengths[] = {1, 1001};
  Builder *builder = builder_create(_i);
  List group = ranks_below(_i);
  View *inputs[2], *chunks[2], *outputs[2];
  for (int p = 0; p < 2; p++) {
    inputs[p] = builder_argument(builder, DISTRT_F32, LIST(lengths[p], 3), ALL_RANKS);
    chunks[p] = builder_temporary(builder, DISTRT_F32, LIST(lengths[p], 3));
    outputs[p] = builder_result(builder, DISTRT_F32, LIST(lengths[p], 3), ALL_RANKS);
  }
  for (int rank = 0; rank < _i; rank++) {
    Instruction *scatter = COLLECTIVE(builder, rank, .kind = DISTRT_REDUCE_SCATTER, .group = group,
                                      .reduce = DISTRT_REDUCE_SUM, .rounds = 2);
    Instruction *gather = COLLECTIVE(builder, rank, .kind = DISTRT_ALLGATHER, .group = group);
    for (int p = 0; p < 2; p++) {
      View *chunk = builder_view(builder, chunks[p], 0, LIST(chunk_length(lengths[p], _i, rank), 3),
                                 (List){0});
      builder_part(builder, scatter, inputs[p], chunk, LIST(_i, 1), NO_TILES);
      builder_part(builder, gather, chunk, outputs[p], NO_TILES, LIST(_i, 1));
    }
  }
  Job *job = job_create(builder, PATIENCE_SECONDS);
  job_call(job, 0);
  EACH_RANK(job, rank) {
    for (int p = 0; p < 2; p++)
      for (int64_t i = 0; i < lengths[p] * 3; i++)
        job_expect(job, rank, p, i, job_reduced(job, &group, DISTRT_REDUCE_SUM, p, i));
  }
  job_destroy(job);
}
END_TEST

static void check_rooted(int world, int root, int64_t count, int64_t rounds) {
  Builder *builder = builder_create(world);
  List group = reversed_ranks(world);
  View *input = builder_argument(builder, DISTRT_I32, LIST(count), ALL_RANKS);
  View *spread = builder_result(builder, DISTRT_I32, LIST(count), ALL_RANKS);
  View *largest = builder_result(builder, DISTRT_I32, LIST(count), LIST(root));
  for (int rank = 0; rank < world; rank++) {
    CollectiveSpec spec = {
        .kind = DISTRT_BROADCAST, .group = group, .root = (uint32_t)root, .rounds = rounds};
    builder_part(builder, builder_collective(builder, rank, &spec), rank == root ? input : NULL,
                 spread, NO_TILES, NO_TILES);
    spec.kind = DISTRT_REDUCE;
    spec.reduce = DISTRT_REDUCE_MAX;
    builder_part(builder, builder_collective(builder, rank, &spec), input,
                 rank == root ? largest : NULL, NO_TILES, NO_TILES);
  }
  Job *job = job_create(builder, PATIENCE_SECONDS);
  job_call(job, 0);
  EACH_RANK(job, rank) {
    for (int64_t i = 0; i < count; i++) {
      job_expect(job, rank, 0, i, job_input(job, root, 0, i));
      if (rank == root)
        job_expect(job, rank, 1, i, job_reduced(job, &group, DISTRT_REDUCE_MAX, 0, i));
    }
  }
  job_destroy(job);
}

START_TEST(broadcast_and_reduce_take_any_root) {
  for (int s = 0; s < SIZE_COUNT; s++)
    check_rooted(_i, s % _i, sizes[s].rows * sizes[s].columns, sizes[s].rounds);
}
END_TEST

// With an odd world the last group has one member.
START_TEST(groups_are_independent) {
  Builder *builder = builder_create(_i);
  View *input = builder_argument(builder, DISTRT_I64, (List){0}, ALL_RANKS);
  View *output = builder_result(builder, DISTRT_I64, (List){0}, ALL_RANKS);
  List groups[JOB_MAX_RANKS];
  for (int rank = 0; rank < _i; rank++) {
    groups[rank] = (rank | 1) < _i ? LIST(rank | 1, rank & ~1) : LIST(rank);
    builder_part(builder,
                 COLLECTIVE(builder, rank, .kind = DISTRT_ALLREDUCE, .group = groups[rank],
                            .reduce = DISTRT_REDUCE_SUM),
                 input, output, NO_TILES, NO_TILES);
  }
  Job *job = job_create(builder, PATIENCE_SECONDS);
  job_call(job, 0);
  EACH_RANK(job, rank) {
    job_expect(job, rank, 0, 0, job_reduced(job, &groups[rank], DISTRT_REDUCE_SUM, 0, 0));
  }
  job_destroy(job);
}
END_TEST

TCase *collective_cases(void) {
  TCase *cases = tcase_create("collectives");
  add_for_worlds(cases, allreduce_takes_every_type_and_kind);
  add_for_worlds(cases, allreduce_averages_in_place);
  add_for_worlds(cases, tiled_collectives_work_along_either_dim);
  add_for_worlds(cases, a_padded_bucket_keeps_its_padding_to_itself);
  add_for_worlds(cases, broadcast_and_reduce_take_any_root);
  add_for_worlds(cases, groups_are_independent);
  return cases;
}
