#include "planner/views/spread_parts.h"

#include "planner/reshard/route_count.h"
#include "planner/reshard/rules/rules.h"

#include <string.h>

// Each part takes an allgather of its own.
enum { MOST_PARTS = 16 };

typedef struct Part {
  const DistChainValue *source;
  DistRequest *request; // from the source, in the target's type, to its share of the target
} Part;

struct DistSpreadParts {
  DistRequest *request;
  int dim;
  size_t count;
  Part items[MOST_PARTS];
  DistMap bounds; // of each group, within the joined piece
};

static bool have_same_dims(const DistShape *one, const DistShape *other) {
  return one->dim_count == other->dim_count &&
         memcmp(one->dims, other->dims, (size_t)one->dim_count * sizeof *one->dims) == 0;
}

// Whether a part is all of its operand, as that lies.
static bool is_whole(const DistChain *chain, const DistChainPart *part) {
  const DistShape *shape = &chain->values.items[part->operand].shape;
  bool fits = part->offset == 0 && part->box.dim_count == shape->dim_count;
  for (int dim = 0; fits && dim < shape->dim_count; dim++)
    fits =
        part->box.size[dim] == shape->dims[dim] &&
        part->strides[dim] == dist_sizes_volume(shape->dims + dim + 1, shape->dim_count - dim - 1);
  return fits;
}

// Goes back through copies and casts, for as long as none widens.
static const DistChainValue *before_casts(const DistChain *chain, size_t number) {
  const DistChainValue *value = &chain->values.items[number];
  while (value->kind == DIST_CHAIN_SAME ||
         (value->parts.count == 1 && is_whole(chain, value->parts.items))) {
    const DistChainValue *operand =
        &chain->values.items[value->parts.count ? value->parts.items->operand : value->operand];
    if (!have_same_dims(&value->shape, &operand->shape) ||
        dist_element_info(operand->shape.element)->bytes <
            dist_element_info(value->shape.element)->bytes)
      break;
    value = operand;
  }
  return value;
}

// Whether a part is a source of its own, and comes next along the dim.
static bool add_part(DistSpreadParts *parts, const DistChain *chain, const DistChainPart *part,
                     int64_t *joined) {
  const DistChainValue *source = before_casts(chain, part->operand);
  bool fits = source->kind == DIST_CHAIN_SOURCE && is_whole(chain, part) &&
              part->box.offset[parts->dim] == *joined;
  for (int dim = 0; dim < part->box.dim_count; dim++)
    fits &= dim == parts->dim || part->box.size[dim] == parts->request->shape.dims[dim];
  for (size_t at = 0; at < parts->count; at++)
    fits &= parts->items[at].source != source;
  *joined += part->box.size[parts->dim];
  parts->items[parts->count++].source = source;
  return fits;
}

static bool list_parts(DistSpreadParts *parts, const DistChain *chain) {
  const DistChainValue *value = before_casts(chain, chain->targets.items->value);
  if (value->kind == DIST_CHAIN_SOURCE) {
    parts->items[parts->count++].source = value;
    return true;
  }
  if (value->kind != DIST_CHAIN_PARTS || value->parts.count < 2 || value->parts.count > MOST_PARTS)
    return false;
  const DistBox *second = &value->parts.items[1].box;
  while (parts->dim + 1 < second->dim_count && second->offset[parts->dim] == 0)
    parts->dim++;
  int64_t joined = 0;
  for (size_t at = 0; at < value->parts.count; at++)
    if (!add_part(parts, chain, &value->parts.items[at], &joined))
      return false;
  return true;
}

// The target's layout for each part alone. False unless it cuts each of them on its own.
static bool find_part_layout(const DistSpreadParts *parts, DistLayout *out_layout) {
  *out_layout = parts->request->dst;
  int axes[DIST_MAX_AXES];
  int cuts = parts->count > 1 ? dist_layout_cuts(out_layout, parts->dim, axes) : 0;
  if (cuts == 0)
    return true;
  DistPool *pool = parts->request->pool;
  const DistShardOptions **options = &out_layout->placements[*axes].options;
  DistShardSpec spec;
  bool fits = cuts == 1 && *options && dist_shard_options_spec(pool, *options, &spec) &&
              spec.part_count == parts->count;
  for (size_t at = 0; fits && at < parts->count; at++)
    fits = spec.parts[at] == parts->items[at].source->shape.dims[parts->dim];
  return fits && !dist_shard_options_create(
                     pool, &(DistShardSpec){.unit = spec.unit, .repeat = spec.repeat}, options);
}

// An allgather of nothing would break the row of them.
static bool has_empty_piece(const DistRequest *part) {
  for (int64_t position = 0; position < dist_mesh_size(&part->dst.mesh); position++) {
    DistShape piece = dist_layout_local_shape_at(&part->dst, &part->shape, position);
    if (dist_shape_volume(&piece) == 0)
      return true;
  }
  return false;
}

static bool request_part(const DistSpreadParts *parts, Part *part, const DistLayout *layout,
                         DistSummary *sum, double *routes) {
  DistRequest *whole = parts->request;
  DistPlanOptions options = whole->options;
  options.registry = NULL;
  options.cast = DIST_CAST_AT_SOURCE;
  DistShape shape = part->source->shape;
  shape.element = whole->shape.element;
  DistRequest *request = part->request =
      dist_request_create(whole->pool, &shape, part->source->layout, layout, &options);
  if (!request || (parts->count > 1 && has_empty_piece(request)))
    return false;
  request->spread_dims = parts->count > 1 ? 1U << parts->dim : 0;
  DistSummary summary;
  double count;
  if (!dist_request_suits(request, dist_rule_spread.name) ||
      !dist_request_summarize(request, &summary) || summary.rule != dist_rule_spread.name ||
      summary.across_bytes > summary.least_across_bytes ||
      !dist_request_count_routes(request, false, 1, &count))
    return false;
  *routes += count;
  sum->least_bytes = sum->total_bytes =
      dist_saturate((DistWide)sum->total_bytes + summary.total_bytes);
  sum->least_across_bytes = sum->across_bytes =
      dist_saturate((DistWide)sum->across_bytes + summary.across_bytes);
  sum->busiest_bytes = dist_saturate((DistWide)sum->busiest_bytes + summary.busiest_bytes);
  return true;
}

DistSpreadParts *dist_spread_parts_find(DistRequest *request, const DistChain *chain,
                                        int64_t *out_routes) {
  DistSpreadParts parts = {.request = request};
  DistSummary sum = {.rule = request->rule->name};
  DistLayout layout;
  double routes = 0;
  bool suits = list_parts(&parts, chain) && find_part_layout(&parts, &layout);
  for (size_t at = 0; suits && at < parts.count; at++)
    suits = request_part(&parts, &parts.items[at], &layout, &sum, &routes);
  if (!suits)
    return NULL;
  request->summary = sum;
  *out_routes = (int64_t)routes;
  return dist_pool_copy(request->pool, &parts, 1, sizeof parts);
}

static bool add_routes(const DistSpreadParts *parts, const Part *part, const DistStep *step,
                       int64_t begin, DistPlan *plan) {
  for (size_t at = 0; at < step->route_count; at++) {
    DistRoute route = step->routes[at];
    route.operand = route.read ? (int64_t)part->source->operand : 0;
    route.casts = route.read && part->source->shape.element != part->request->shape.element;
    route.wire = route.casts ? part->request->shape.element : 0;
    int64_t *write = route.write ? dist_pool_copy(plan->pool, route.write, (size_t)route.dim_count,
                                                  sizeof *write)
                                 : NULL;
    if (write)
      write[parts->dim] += begin;
    route.write = write;
    (void)DIST_PUSH(plan->pool, &plan->routes, route);
  }
  return !plan->pool->exhausted;
}

// Bounds are told apart by their addresses, so a group's members share theirs.
static bool shift_bounds(DistSpreadParts *parts, DistStep *gather, int64_t begin, int64_t length) {
  const int64_t key[] = {(intptr_t)gather->bounds, (int64_t)gather->group.count, begin, length};
  int64_t *bounds = dist_map_get(&parts->bounds, key, sizeof key);
  if (!bounds) {
    int64_t count = (int64_t)gather->group.count;
    bounds = DIST_NEW(parts->request->pool, int64_t, (size_t)count + 1);
    if (!bounds || !dist_map_put(parts->request->pool, &parts->bounds, key, sizeof key, bounds))
      return false;
    for (int64_t tile = 0; tile <= count; tile++)
      bounds[tile] = begin + (gather->bounds ? gather->bounds[tile] : length / count * tile);
  }
  gather->bounds = bounds;
  return true;
}

bool dist_spread_parts_plan(DistSpreadParts *parts, DistPlan *plan) {
  DistStep gathers[MOST_PARTS];
  bool ok = dist_plan_begin_moves(plan, parts->request);
  int64_t begin = 0;
  for (size_t at = 0; ok && at < parts->count; at++) {
    const Part *part = &parts->items[at];
    DistSteps steps;
    DistShape piece = {0};
    if (!dist_request_plan(part->request, plan->rank, plan->pool, &steps) ||
        !add_routes(parts, part, steps.items, begin, plan))
      return false;
    gathers[at] = steps.items[1];
    if (parts->count > 1 &&
        dist_layout_local_shape(&part->request->dst, &part->request->shape, plan->rank, &piece))
      ok = shift_bounds(parts, &gathers[at], begin, piece.dims[parts->dim]);
    begin += piece.dims[parts->dim];
  }
  ok = ok && dist_plan_end_tile(plan);
  for (size_t at = 0; ok && at < parts->count; at++)
    ok = dist_plan_add_step(plan, parts->request, gathers[at]);
  return ok;
}
