// Every member of a group lists the others, and an exchange may have a route for each pair of
// ranks, so both grow with the square of the ranks.
#include "passes/driver/limits.h"

#include "dialect/ir/ops.h"

#include <inttypes.h>

enum {
  MOST_BUSY_RANKS = 1 << 16,
  MOST_ROUTES = 1 << 25, // about 10 GB in the compiler
  SAMPLES = 4,
  LEAST_RANKS_SAMPLED = 512, // with fewer, only a source of matching size has too many routes
};

static bool count_routes(MlirOperation op, void *count) {
  MlirAttribute routes = dist_op_is_transfer(op) ? dist_op_attr(op, "routes") : (MlirAttribute){0};
  if (!DIST_IS_NULL(routes))
    *(int64_t *)count += mlirArrayAttrGetNumElements(routes);
  return true;
}

// Lowers the middle rank of each of a few equal runs of the busy ones. Taking the least keeps a
// rank that serves all others from standing for them.
static bool sample_routes(const DistProgram *program, MlirOperation global,
                          DistPipelines *pipelines, const bool *busy, int64_t busy_count,
                          int64_t *out_least) {
  int64_t run = busy_count / SAMPLES, seen = 0;
  *out_least = INT64_MAX;
  for (size_t rank = 0; rank < program->world; rank++) {
    if (!busy[rank] || seen++ % run != run / 2)
      continue;
    MlirOperation module = dist_lower_clone(pipelines, global, (int64_t)rank);
    if (DIST_IS_NULL(module))
      return false;
    int64_t routes = 0;
    dist_walk(module, count_routes, &routes);
    mlirOperationDestroy(module);
    *out_least = routes < *out_least ? routes : *out_least;
  }
  return true;
}

bool dist_check_limits(DistProgram *program, MlirOperation global, DistPipelines *pipelines,
                       const bool *busy) {
  int64_t busy_count = 0, routes = 0;
  for (size_t rank = 0; rank < program->world; rank++)
    busy_count += busy[rank];
  if (busy_count > MOST_BUSY_RANKS)
    return dist_program_fail(program, program->location,
                             "the meshes hold %" PRId64
                             " ranks, over the limit of %d for one program "
                             "file; use fewer, or lower one rank with dist-opt",
                             busy_count, MOST_BUSY_RANKS);
  if (busy_count >= LEAST_RANKS_SAMPLED &&
      !sample_routes(program, global, pipelines, busy, busy_count, &routes))
    return false;
  return routes * busy_count <= MOST_ROUTES ||
         dist_program_fail(
             program, program->location,
             "%" PRId64 " ranks with about %" PRId64 " routes each are over the limit of %d "
             "routes for one program file; pad sharded dims to multiples of the mesh, so "
             "that named collectives fit, or use fewer ranks",
             busy_count, routes, MOST_ROUTES);
}
