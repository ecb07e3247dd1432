// Routes are counted for each distinct reshard, with no rank lowered. A bucket has them on all
// ranks the first time, and on the first rank of each role when it comes again. A way out is
// advised only after counting again with it taken, as if nothing were shared.
#include "passes/driver/limits.h"

#include "core/text.h"
#include "passes/propagate/layout_check.h"
#include "passes/reshard/plans.h"
#include "planner/reshard/route_count.h"
#include "planner/stages/stages.h"

#include <inttypes.h>

// No one reshard among so few is over the limit on routes.
enum { FEW_RANKS = 1 << 11 };

// What decides a tensor's routes. It has no padding, so it is a map's key.
typedef struct Kind {
  DistRequest *request;
  int32_t together, padded;
} Kind;

typedef struct Reshards {
  Kind kind;
  MlirType type;
  MlirAttribute src, dst;
  int64_t tensors, repeats; // the repeats are in buckets that have come before
} Reshards;

typedef struct Survey {
  DistPool *pool;
  const DistOptions *options;
  double role_share; // the roles for each rank
  DistMap by_kind, buckets;
  DIST_VECTOR(Reshards *) all;
  int64_t tensors;
} Survey;

// How many of a bucket's tensors have these layouts.
static int32_t *count_alike(Survey *survey, DistMap *counts, MlirOperation op, intptr_t index) {
  const void *key[] = {dist_value_layout(mlirOperationGetOperand(op, index)).ptr,
                       dist_value_layout(mlirOperationGetResult(op, index)).ptr};
  int32_t *count = dist_map_get(counts, key, sizeof key);
  if (count)
    return count;
  count = DIST_NEW(survey->pool, int32_t, 1);
  return count && dist_map_put(survey->pool, counts, key, sizeof key, count) ? count : NULL;
}

static bool add_tensor(Survey *survey, MlirOperation op, intptr_t index, int32_t together,
                       bool repeats) {
  MlirValue input = mlirOperationGetOperand(op, index);
  Kind kind = {dist_reshard_request(survey->options->plans, survey->options, op, (size_t)index),
               together, !DIST_IS_NULL(dist_op_attr(op, "padded"))};
  Reshards *alike = dist_map_get(&survey->by_kind, &kind, sizeof kind);
  if (!alike) {
    Reshards first = {kind,
                      mlirValueGetType(input),
                      dist_value_layout(input),
                      dist_value_layout(mlirOperationGetResult(op, index)),
                      0,
                      0};
    alike = kind.request ? dist_pool_copy(survey->pool, &first, 1, sizeof first) : NULL;
    if (!alike || !dist_map_put(survey->pool, &survey->by_kind, &kind, sizeof kind, alike) ||
        !DIST_PUSH(survey->pool, &survey->all, alike))
      return false;
  }
  alike->tensors++;
  alike->repeats += repeats;
  survey->tensors++;
  return true;
}

static bool add_op(MlirOperation op, void *state) {
  Survey *survey = state;
  if (!dist_op_is_reshard(op) || dist_op_hands_over_argument(op))
    return true;
  DistMap counts = {0};
  intptr_t tensors = mlirOperationGetNumResults(op);
  const DistBucketTensor *key = dist_reshard_tensors(survey->pool, survey->options, op);
  size_t key_size = (size_t)tensors * sizeof *key;
  bool repeats = key && dist_map_get(&survey->buckets, key, key_size);
  if (!key || !dist_map_put(survey->pool, &survey->buckets, key, key_size, survey))
    return false;
  for (intptr_t i = 0; tensors > 1 && i < tensors; i++) {
    int32_t *count = count_alike(survey, &counts, op, i);
    if (!count)
      return false;
    *count += *count < DIST_MANY_TENSORS;
  }
  for (intptr_t i = 0; i < tensors; i++)
    if (!add_tensor(survey, op, i, tensors > 1 ? *count_alike(survey, &counts, op, i) : 1, repeats))
      return false;
  return true;
}

typedef struct Remedy {
  bool evens, unbuckets;
} Remedy;

typedef struct Routes {
  double total, most; // the most of one tensor
  const Reshards *heaviest;
} Routes;

static MlirType even_type(const Reshards *reshards) {
  if (dist_request_views(reshards->kind.request))
    return reshards->type;
  DistShape shape = dist_request_even_shape(reshards->kind.request);
  return mlirRankedTensorTypeGet(shape.dim_count, shape.dims,
                                 mlirShapedTypeGetElementType(reshards->type), (MlirAttribute){0});
}

// Zero if the planner fails, which lowering then reports in its place.
static double routes_of(const Survey *survey, const Reshards *reshards, Remedy remedy) {
  Kind kind = reshards->kind;
  if (dist_request_views(kind.request))
    return (double)dist_request_views(kind.request)->routes;
  if (remedy.evens)
    kind.request = dist_plan_cache_request(survey->options->plans, survey->options,
                                           even_type(reshards), reshards->src, reshards->dst);
  double routes;
  return kind.request && dist_request_count_routes(kind.request, kind.padded,
                                                   remedy.unbuckets ? 1 : kind.together, &routes)
             ? routes
             : 0;
}

static Routes count_routes(const Survey *survey, Remedy remedy) {
  Routes routes = {0};
  for (size_t i = 0; i < survey->all.count; i++) {
    const Reshards *reshards = survey->all.items[i];
    double each = routes_of(survey, reshards, remedy);
    bool is_remedied = remedy.evens || remedy.unbuckets;
    double shared = is_remedied ? 0 : (double)reshards->repeats * (1 - survey->role_share);
    routes.total += each * ((double)reshards->tensors - shared);
    if (each > routes.most) {
      routes.most = each;
      routes.heaviest = reshards;
    }
    if (is_remedied && routes.total > DIST_MOST_ROUTES)
      break;
  }
  return routes;
}

static const char *type_text(DistPool *pool, MlirType type) {
  DistShape shape;
  dist_shape_from_type(type, &shape);
  return dist_shape_text(pool, &shape);
}

// A way to keep the program whole, or NULL.
static const char *whole_advice(const Survey *survey, const Reshards *heaviest) {
  DistPool *pool = survey->pool;
  bool has_buckets = survey->options->bucket_bytes > 0;
  if (has_buckets && count_routes(survey, (Remedy){.unbuckets = true}).total <= DIST_MOST_ROUTES)
    return "give --bucket-bytes=0, so that small tensors keep their named collectives";
  MlirType even = even_type(heaviest);
  for (int unbuckets = 0; unbuckets <= has_buckets && !mlirTypeEqual(even, heaviest->type);
       unbuckets++)
    if (count_routes(survey, (Remedy){true, unbuckets}).total <= DIST_MOST_ROUTES)
      return dist_text(pool, "%sgrow sharded dims until they cut evenly, as %s to %s",
                       unbuckets ? "give --bucket-bytes=0 and " : "",
                       type_text(pool, heaviest->type), type_text(pool, even));
  return NULL;
}

static const char *advice(const Survey *survey, Routes routes) {
  DistPool *pool = survey->pool;
  const char *whole = whole_advice(survey, routes.heaviest);
  const char *parts =
      routes.most <= DIST_MOST_ROUTES
          ? dist_text(pool,
                      "compile at most %" PRId64 " of its %" PRId64
                      " resharded tensors in one program",
                      (int64_t)(DIST_MOST_ROUTES / routes.most), survey->tensors)
          : dist_text(pool, "put each %s, which is over it alone, on meshes of at most %d ranks",
                      type_text(pool, routes.heaviest->type), FEW_RANKS);
  return whole ? dist_text(pool, "%s, or %s", whole, parts) : parts;
}

bool dist_check_limits(DistProgram *program, MlirOperation global, const DistOptions *options,
                       const bool *busy) {
  int64_t busy_count = 0, role_count = 0;
  for (size_t rank = 0; rank < program->world; rank++) {
    busy_count += busy[rank];
    role_count += busy[rank] && dist_rank_leads(program, rank);
  }
  if (busy_count > DIST_MOST_BUSY_RANKS)
    return dist_program_fail(program, program->location,
                             "the meshes hold %" PRId64
                             " ranks, over the limit of %d for one program "
                             "file; use fewer, or lower one rank with dist-opt",
                             busy_count, DIST_MOST_BUSY_RANKS);
  DistPool pool = {0};
  Survey survey = {&pool, options, .role_share = (double)role_count / (double)busy_count};
  bool ok = dist_walk(global, add_op, &survey);
  Routes routes = ok ? count_routes(&survey, (Remedy){0}) : (Routes){0};
  if (routes.heaviest && routes.total > DIST_MOST_ROUTES)
    ok = dist_program_fail(program, program->location,
                           "%" PRId64 " ranks with about %.0f routes each are over the limit of %d "
                           "routes for one program file; %s",
                           busy_count, routes.total / (double)busy_count, DIST_MOST_ROUTES,
                           advice(&survey, routes));
  program->pool->exhausted |= pool.exhausted;
  dist_pool_release(&pool);
  return ok;
}
