#include "planner/reshard/request.h"

#include "core/check.h"
#include "core/nodes.h"
#include "core/piece.h"
#include "core/text.h"

#include <string.h>

enum { DEFAULT_SMALL_BYTES = 16 * 1024, SCRATCH_ALLOWANCE_BYTES = 64 * 1024 };

static bool is_on_node_of(const DistMesh *mesh, int64_t rank, int64_t ranks_per_node) {
  for (int64_t position = dist_mesh_size(mesh); position-- > 0;)
    if (dist_crosses_nodes(dist_mesh_rank(mesh, position), rank, ranks_per_node))
      return false;
  return true;
}

DistRequest *dist_request_create(DistPool *pool, const DistShape *shape, const DistLayout *src,
                                 const DistLayout *dst, const DistPlanOptions *options) {
  DistRequest *request = DIST_NEW(pool, DistRequest, 1);
  if (!request)
    return NULL;
  *request =
      (DistRequest){.pool = pool, .shape = *shape, .src = *src, .dst = *dst, .root = request};
  if (options)
    request->options = *options;
  if (request->options.max_scratch <= 0)
    request->options.max_scratch = DIST_DEFAULT_MAX_SCRATCH;
  if (request->options.small_bytes <= 0)
    request->options.small_bytes = DEFAULT_SMALL_BYTES;
  int64_t node_size = request->options.ranks_per_node, first = dist_mesh_rank(&src->mesh, 0);
  request->spans_nodes = node_size > 1 && !(is_on_node_of(&src->mesh, first, node_size) &&
                                            is_on_node_of(&dst->mesh, first, node_size));
  if (!request->options.groups)
    request->options.groups =
        dist_pool_copy(pool, &(DistGroups){.pool = pool}, 1, sizeof(DistGroups));
  return request->options.groups ? request : NULL;
}

DistRequest *dist_request_between(DistRequest *request, const DistLayout *src,
                                  const DistLayout *dst) {
  if (!request || !src || !dst)
    return NULL;
  // A rule asks for the same subrequests for every rank, and each should be analysed once.
  for (size_t i = 0; i < request->subrequests.count; i++) {
    DistRequest *subrequest = request->subrequests.items[i];
    if (dist_layout_identical(&subrequest->src, src) &&
        dist_layout_identical(&subrequest->dst, dst))
      return subrequest;
  }
  DistRequest *subrequest =
      dist_request_create(request->pool, &request->shape, src, dst, &request->options);
  if (!subrequest || !DIST_PUSH(request->pool, &request->subrequests, subrequest))
    return NULL;
  subrequest->root = request->root;
  return subrequest;
}

bool dist_request_fail(DistRequest *request, const char *format, ...) {
  if (!request || request->root->error)
    return false;
  va_list arguments;
  va_start(arguments, format);
  request->root->error = dist_pool_vformat(request->pool, format, arguments);
  va_end(arguments);
  return false;
}

const char *dist_request_error(const DistRequest *request) {
  return request->root->error ? request->root->error : "out of memory";
}

DistElementType dist_request_element_type(const DistRequest *request) {
  return request->shape.element;
}

int dist_request_dim_count(const DistRequest *request) {
  return request->shape.dim_count;
}

const int64_t *dist_request_dims(const DistRequest *request) {
  return request->shape.dims;
}

const DistLayout *dist_request_src(const DistRequest *request) {
  return request ? &request->src : NULL;
}

const DistLayout *dist_request_dst(const DistRequest *request) {
  return request ? &request->dst : NULL;
}

bool dist_request_piece(const DistRequest *request, const DistLayout *layout, int64_t rank,
                        int64_t *out_offsets, int64_t *out_sizes) {
  if (!request || !layout)
    return false;
  if (!dist_layout_is_plain(layout))
    return dist_request_fail(request->root,
                             "dist_request_piece gives one box, but under %s a piece is a list of "
                             "them; call dist_request_boxes, or have the rule decline where "
                             "dist_layout_has_options is true",
                             dist_placements_brief(request->pool, layout));
  DistBox box;
  if (!dist_layout_box(layout, &request->shape, rank, &box))
    return false;
  for (int dim = 0; dim < box.dim_count; dim++) {
    out_offsets[dim] = box.offset[dim];
    out_sizes[dim] = box.size[dim];
  }
  return true;
}

// A rule asks for the same boxes for every rank that it plans, so they are listed once.
typedef struct BoxList {
  size_t count;
  int64_t *offsets, *sizes;
} BoxList;

typedef struct DistLayoutBoxes {
  DistLayout layout;
  BoxList *by_position;
  struct DistLayoutBoxes *next;
} DistLayoutBoxes;

static BoxList *box_lists(DistRequest *request, const DistLayout *layout) {
  for (DistLayoutBoxes *known = request->boxes; known; known = known->next)
    if (dist_layout_equal(&known->layout, layout))
      return known->by_position;
  DistLayoutBoxes added = {*layout,
                           DIST_NEW(request->pool, BoxList, (size_t)dist_mesh_size(&layout->mesh)),
                           request->boxes};
  if (added.by_position)
    request->boxes = dist_pool_copy(request->pool, &added, 1, sizeof added);
  return added.by_position;
}

static bool list_boxes(DistRequest *request, const DistLayout *layout, int64_t position,
                       BoxList *list) {
  DistPiece piece;
  if (!dist_layout_piece_at(request->pool, layout, &request->shape, position, &piece))
    return false;
  size_t count = dist_piece_box_count(&piece), dims = (size_t)piece.shape.dim_count;
  int64_t *numbers = DIST_NEW(request->pool, int64_t, 2 * count * dims);
  if (!numbers)
    return false;
  *list = (BoxList){count, numbers, numbers + count * dims};
  for (size_t i = 0; i < count; i++) {
    DistBox box = dist_piece_box(&piece, i, NULL);
    memcpy(list->offsets + i * dims, box.offset, dims * sizeof *numbers);
    memcpy(list->sizes + i * dims, box.size, dims * sizeof *numbers);
  }
  return true;
}

bool dist_request_boxes(DistRequest *request, const DistLayout *layout, int64_t rank,
                        size_t *out_count, const int64_t **out_offsets, const int64_t **out_sizes) {
  BoxList *lists = request && layout ? box_lists(request, layout) : NULL, none = {0};
  if (!lists)
    return false;
  int64_t position = dist_mesh_position(&layout->mesh, rank);
  BoxList *list = position < 0 ? &none : &lists[position];
  if (position >= 0 && !list->offsets && !list_boxes(request, layout, position, list))
    return false;
  *out_count = list->count;
  *out_offsets = list->offsets;
  *out_sizes = list->sizes;
  return true;
}

static const DistLayout *with_placement(DistRequest *request, const DistLayout *layout, int axis,
                                        DistPlacement placement) {
  if (!request || !layout)
    return NULL;
  DistPool *pool = request->pool;
  if (axis < 0 || axis >= layout->mesh.axis_count) {
    dist_request_fail(request, "axis %d is out of range for %s", axis,
                      dist_mesh_text(pool, &layout->mesh));
    return NULL;
  }
  DistLayout changed = *layout;
  changed.placements[axis] = placement;
  // A new shard cuts last, which decides whether the others' parts still fit.
  if (placement.kind == DIST_SHARD && !dist_layout_is_plain(layout))
    changed.placements[axis].order = INT64_MAX;
  const char *problem = dist_layout_check(pool, &changed, changed.mesh.axis_count);
  if (!problem)
    problem = dist_layout_check_shape(pool, &changed, &request->shape);
  if (!problem && dist_layout_cuts_dynamic(&changed, &request->shape))
    problem = "a rule cannot cut a dynamic dim on the way; shard another";
  if (problem) {
    dist_request_fail(request, "%s", problem);
    return NULL;
  }
  changed = dist_layout_with(layout, axis, placement);
  return dist_pool_copy(pool, &changed, 1, sizeof changed);
}

const DistLayout *dist_request_replicated(DistRequest *request, const DistLayout *layout,
                                          int axis) {
  return with_placement(request, layout, axis, (DistPlacement){.kind = DIST_REPLICATE});
}

const DistLayout *dist_request_sharded(DistRequest *request, const DistLayout *layout, int axis,
                                       int dim) {
  return with_placement(request, layout, axis, (DistPlacement){.kind = DIST_SHARD, .dim = dim});
}

const DistLayout *dist_request_partial(DistRequest *request, const DistLayout *layout, int axis,
                                       DistReduceKind kind) {
  if ((unsigned)kind >= DIST_REDUCE_KIND_COUNT) {
    dist_request_fail(request, "%d is not a DistReduceKind", (int)kind);
    return NULL;
  }
  return with_placement(request, layout, axis,
                        (DistPlacement){.kind = DIST_PARTIAL, .reduce = kind});
}

int64_t dist_request_element_bytes(const DistRequest *request) {
  return dist_element_info(request->shape.element)->bytes;
}

int64_t dist_request_shard_bytes(const DistRequest *request) {
  return dist_layout_shard_bytes(&request->src, &request->shape) +
         dist_layout_shard_bytes(&request->dst, &request->shape);
}

int64_t dist_scratch_budget(int64_t max_scratch, int64_t src_shard_bytes, int64_t dst_shard_bytes) {
  DistWide shards = (DistWide)src_shard_bytes + dst_shard_bytes;
  return dist_least(max_scratch, dist_saturate(2 * shards + SCRATCH_ALLOWANCE_BYTES));
}

void dist_cost_add(DistCost *cost, int64_t total_bytes, int64_t busiest_bytes) {
  cost->total_bytes = dist_saturate((DistWide)cost->total_bytes + total_bytes);
  cost->busiest_bytes = dist_saturate((DistWide)cost->busiest_bytes + busiest_bytes);
}
