// Times the planner alone. Reads one reshard a line, in the JSON of traffic_cases.jsonl, and prints
// a line of JSON for each: its rule and bytes, and the least time of a few tries to choose that
// rule and plan one rank, and to plan all ranks.
#include "core/check.h"
#include "planner/reshard/planner.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// Larger worlds are timed for one rank only, as dist-opt lowers them.
enum { TRIES = 3, LARGEST_WORLD_TO_PLAN_WHOLE = 1024 };

typedef struct Reshard {
  DistShape shape;
  DistLayout src, dst;
} Reshard;

static double now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static bool read_integers(const json_t *array, size_t capacity, int64_t *out_values) {
  for (size_t i = 0; i < json_array_size(array) && i < capacity; i++)
    out_values[i] = json_integer_value(json_array_get(array, i));
  return json_is_array(array) && json_array_size(array) <= capacity;
}

// R, S<dim>, S<dim>:<order> or P(<kind>).
static bool read_placement(const char *text, DistPlacement *out_placement) {
  if (text && text[0] == 'S') {
    char *end;
    *out_placement = (DistPlacement){.kind = DIST_SHARD, .dim = strtoll(text + 1, &end, 10)};
    out_placement->order = *end == ':' ? strtoll(end + 1, NULL, 10) : 0;
    return true;
  }
  if (text && strncmp(text, "P(", 2) == 0) {
    out_placement->kind = DIST_PARTIAL;
    return dist_reduce_parse(text + 2, strcspn(text + 2, ")"), &out_placement->reduce);
  }
  return text && strcmp(text, "R") == 0;
}

static const char *read_layout(DistPool *pool, const json_t *json, const DistShape *shape,
                               DistLayout *out_layout) {
  const json_t *sizes = json_object_get(json, "mesh"), *ranks = json_object_get(json, "ranks");
  const json_t *placements = json_object_get(json, "placements");
  size_t rank_count = json_array_size(ranks);
  int64_t *listed = ranks ? DIST_NEW(pool, int64_t, rank_count) : NULL;
  *out_layout = (DistLayout){.mesh = {.axis_count = (int)json_array_size(sizes), .ranks = listed}};
  if (!read_integers(sizes, DIST_MAX_AXES, out_layout->mesh.sizes) ||
      (ranks && !(listed && read_integers(ranks, rank_count, listed))))
    return "a layout needs a list 'mesh', and may have a list 'ranks'";
  for (int axis = 0; axis < out_layout->mesh.axis_count; axis++)
    if (!read_placement(json_string_value(json_array_get(placements, (size_t)axis)),
                        &out_layout->placements[axis]))
      return "a layout needs a placement for each axis: R, S<dim>[:<order>] or P(<kind>)";
  const char *problem = dist_mesh_check(pool, &out_layout->mesh, (int64_t)rank_count);
  if (!problem)
    problem = dist_layout_check(pool, out_layout, (int64_t)json_array_size(placements));
  return problem ? problem : dist_layout_check_shape(pool, out_layout, shape);
}

static const char *read_reshard(DistPool *pool, const json_t *json, Reshard *out_reshard) {
  const json_t *dims = json_object_get(json, "shape");
  const char *type = json_string_value(json_object_get(json, "dtype"));
  DistShape *shape = &out_reshard->shape;
  shape->dim_count = (int)json_array_size(dims);
  if (!read_integers(dims, DIST_MAX_DIMS, shape->dims) || !type ||
      !dist_element_parse(type, strlen(type), &shape->element))
    return "a case is a JSON object with a 'shape' and a 'dtype'";
  const char *problem = dist_shape_check(pool, shape);
  if (!problem)
    problem = read_layout(pool, json_object_get(json, "src"), shape, &out_reshard->src);
  return problem ? problem
                 : read_layout(pool, json_object_get(json, "dst"), shape, &out_reshard->dst);
}

// Negative when out of memory.
static double time_ranks(const Reshard *reshard, int64_t first, int64_t end) {
  double least = -1;
  for (int i = 0; i < TRIES; i++) {
    double start = now_us();
    DistPool pool = {0};
    DistRequest *request =
        dist_request_create(&pool, &reshard->shape, &reshard->src, &reshard->dst, NULL);
    bool planned = request != NULL;
    for (int64_t rank = first; planned && rank < end; rank++) {
      DistPool rank_pool = {0};
      DistSteps steps;
      planned = dist_request_plan(request, rank, &rank_pool, &steps);
      dist_pool_release(&rank_pool);
    }
    dist_pool_release(&pool);
    if (!planned)
      return -1;
    double taken = now_us() - start;
    least = i == 0 || taken < least ? taken : least;
  }
  return least;
}

static const char *report(DistPool *pool, const Reshard *reshard) {
  int64_t src_highest = dist_mesh_highest_rank(&reshard->src.mesh);
  int64_t dst_highest = dist_mesh_highest_rank(&reshard->dst.mesh);
  int64_t world = 1 + (src_highest > dst_highest ? src_highest : dst_highest);
  int64_t rank = dist_mesh_rank(&reshard->src.mesh, 0);
  DistRequest *request =
      dist_request_create(pool, &reshard->shape, &reshard->src, &reshard->dst, NULL);
  DistSummary summary;
  double one_us = time_ranks(reshard, rank, rank + 1);
  double all_us = world <= LARGEST_WORLD_TO_PLAN_WHOLE ? time_ranks(reshard, 0, world) : 0;
  if (!request || !dist_request_summarize(request, &summary) || one_us < 0 || all_us < 0)
    return "out of memory";
  int64_t shard_bytes = dist_layout_shard_bytes(&reshard->src, &reshard->shape) +
                        dist_layout_shard_bytes(&reshard->dst, &reshard->shape);
  printf("{\"rule\": \"%s\", \"total_bytes\": %" PRId64 ", \"busiest_bytes\": %" PRId64
         ", \"least_bytes\": %" PRId64 ", \"shard_bytes\": %" PRId64
         ", \"one_rank_us\": %.1f, \"all_ranks_us\": %.1f}\n",
         summary.rule, summary.total_bytes, summary.busiest_bytes, summary.least_bytes, shard_bytes,
         one_us, all_us);
  return NULL;
}

int main(void) {
  char *line = NULL;
  size_t capacity = 0;
  const char *problem = NULL;
  for (int number = 1; !problem && getline(&line, &capacity, stdin) > 0; number++) {
    DistPool pool = {0};
    Reshard reshard = {0};
    json_t *json = json_loads(line, 0, NULL);
    problem = read_reshard(&pool, json, &reshard);
    if (!problem)
      problem = report(&pool, &reshard);
    if (problem)
      fprintf(stderr, "plan_time: line %d: %s\n", number, problem);
    json_decref(json);
    dist_pool_release(&pool);
  }
  free(line);
  return problem != NULL;
}
