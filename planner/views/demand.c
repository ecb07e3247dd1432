#include "planner/views/demand.h"

#include "core/convert.h"
#include "core/piece.h"

#include <stdlib.h>

// A concat of 1,024 experts onto 1,024 ranks takes a thousandth of each.
enum { MOST_STEPS = 1 << 23, MOST_PATCHES = 1 << 19 };

// A patch of a value that a block wants. `rounded` is the type that a later cast rounds it to, or
// else the target's.
typedef struct Want {
  const DistBlock *block;
  size_t value;
  DistElementType rounded, target;
  bool is_rounded;
  int64_t offset, local_offset;
  const DistPatchLoop *loops;
  int loop_count;
} Want;

typedef DIST_VECTOR(Want) Wants;

// The patches that have reached one source, to travel in one type.
typedef struct Arrivals {
  const DistChainValue *source;
  Wants wants;
} Arrivals;

typedef struct Tracer {
  DistPool *pool, scratch;
  const DistChain *chain;
  DistDemand *demand;
  DistCutter cutter;
  int64_t patches_left;
  DistMap blocks, arrivals_by_source;
  DIST_VECTOR(Arrivals *) arrivals;
  Wants pending;
} Tracer;

// ---- Ranks and blocks ----

static int compare_ranks(const void *left, const void *right) {
  int64_t one = *(const int64_t *)left, other = *(const int64_t *)right;
  return (one > other) - (one < other);
}

int64_t dist_demand_find_rank(const DistDemand *demand, int64_t rank) {
  const int64_t *found =
      bsearch(&rank, demand->ranks.items, demand->ranks.count, sizeof rank, compare_ranks);
  return found ? found - demand->ranks.items : -1;
}

static bool list_mesh(Tracer *tracer, DistMap *seen, const DistLayout *layout) {
  if (!layout || dist_map_get(seen, (const void *)&layout, sizeof(void *)))
    return true;
  for (int64_t position = 0; position < dist_mesh_size(&layout->mesh); position++)
    (void)DIST_PUSH(tracer->pool, &tracer->demand->ranks, dist_mesh_rank(&layout->mesh, position));
  return dist_map_put(&tracer->scratch, seen, (const void *)&layout, sizeof(void *), tracer);
}

static bool list_ranks(Tracer *tracer) {
  const DistChain *chain = tracer->chain;
  DistMap seen = {0};
  bool ok = true;
  for (size_t at = 0; ok && at < chain->values.count; at++)
    ok = list_mesh(tracer, &seen, chain->values.items[at].layout);
  for (size_t at = 0; ok && at < chain->targets.count; at++)
    ok = list_mesh(tracer, &seen, chain->targets.items[at].layout);
  int64_t *ranks = tracer->demand->ranks.items;
  if (!ok || tracer->pool->exhausted || !ranks)
    return false;
  qsort(ranks, tracer->demand->ranks.count, sizeof *ranks, compare_ranks);
  size_t count = 1;
  for (size_t at = 1; at < tracer->demand->ranks.count; at++)
    if (ranks[at] != ranks[count - 1])
      ranks[count++] = ranks[at];
  tracer->demand->ranks.count = count;
  return true;
}

// For each position of the mesh. A piece's ranks are listed at its first position only.
static const DistBlock *blocks_of(Tracer *tracer, const DistLayout *layout) {
  DistBlock *blocks = dist_map_get(&tracer->blocks, (const void *)&layout, sizeof(void *));
  if (blocks)
    return blocks;
  const DistMesh *mesh = &layout->mesh;
  blocks = DIST_NEW(tracer->pool, DistBlock, (size_t)dist_mesh_size(mesh));
  for (int64_t position = 0; blocks && position < dist_mesh_size(mesh); position++) {
    int64_t coordinates[DIST_MAX_AXES], first = 0, rank = dist_mesh_rank(mesh, position);
    dist_mesh_coordinates(mesh, position, coordinates);
    for (int axis = 0; axis < mesh->axis_count; axis++)
      first = first * mesh->sizes[axis] +
              (layout->placements[axis].kind == DIST_SHARD ? coordinates[axis] : 0);
    if (!DIST_PUSH(tracer->pool, &blocks[first],
                   (int32_t)dist_demand_find_rank(tracer->demand, rank)))
      return NULL;
  }
  return dist_map_put(&tracer->scratch, &tracer->blocks, (const void *)&layout, sizeof(void *),
                      blocks)
             ? blocks
             : NULL;
}

// ---- Patches ----

static bool add_want(Tracer *tracer, Wants *wants, Want want, const DistPatch *patch) {
  want.offset = patch->offset;
  want.local_offset = patch->local_offset;
  want.loop_count = patch->loop_count;
  want.loops = dist_pool_copy(&tracer->scratch, patch->loops, (size_t)patch->loop_count,
                              sizeof(DistPatchLoop));
  return --tracer->cutter.steps_left >= 0 && want.loops && DIST_PUSH(&tracer->scratch, wants, want);
}

static DistPatch *load_patch(const Want *want, DistPatch *out_patch) {
  out_patch->offset = want->offset;
  out_patch->local_offset = want->local_offset;
  out_patch->loop_count = want->loop_count;
  for (int at = 0; at < want->loop_count; at++)
    out_patch->loops[at] = want->loops[at];
  return out_patch;
}

static bool add_cut_wants(Tracer *tracer, Wants *wants, Want want) {
  bool ok = true;
  for (size_t at = 0; ok && at < tracer->cutter.done.count; at++)
    ok = add_want(tracer, wants, want, &tracer->cutter.done.items[at]);
  return ok;
}

// A patch for each box of each piece.
static bool list_pieces(Tracer *tracer, const DistLayout *layout, Want want, Wants *out_wants) {
  const DistShape *shape = &tracer->chain->values.items[want.value].shape;
  const DistBlock *blocks = blocks_of(tracer, layout);
  bool ok = blocks != NULL;
  for (int64_t position = 0; ok && position < dist_mesh_size(&layout->mesh); position++) {
    if (blocks[position].count == 0)
      continue;
    DistPiece piece;
    want.block = &blocks[position];
    ok = dist_layout_piece_at(&tracer->scratch, layout, shape, position, &piece);
    for (size_t index = 0; ok && index < dist_piece_box_count(&piece); index++) {
      int64_t local[DIST_MAX_DIMS];
      DistBox box = dist_piece_box(&piece, index, local);
      DistPatch patch = dist_patch_of_box(shape, &box, &piece.shape, local);
      ok = add_want(tracer, out_wants, want, &patch);
    }
  }
  return ok;
}

// Casts before the one that rounds are exact, and so are those after it.
static DistElementType wire_of(const Want *want, DistElementType source) {
  bool widens = dist_element_info(source)->bytes < dist_element_info(want->rounded)->bytes;
  return widens && (want->rounded == want->target || dist_cast_is_exact(source, want->rounded))
             ? source
             : want->rounded;
}

static bool arrive(Tracer *tracer, const Want *want, const DistChainValue *source) {
  bool is_joint = tracer->chain->targets.count > 1;
  const size_t key[] = {want->value, is_joint ? 0 : wire_of(want, source->shape.element)};
  Arrivals *arrivals = dist_map_get(&tracer->arrivals_by_source, key, sizeof key);
  if (!arrivals) {
    arrivals = dist_pool_copy(&tracer->scratch, &(Arrivals){.source = source}, 1, sizeof *arrivals);
    if (!arrivals || !DIST_PUSH(&tracer->scratch, &tracer->arrivals, arrivals) ||
        !dist_map_put(&tracer->scratch, &tracer->arrivals_by_source, key, sizeof key, arrivals))
      return false;
  }
  return DIST_PUSH(&tracer->scratch, &arrivals->wants, *want);
}

static uint64_t cast_fill(uint64_t bits, DistElementType from, DistElementType to) {
  uint64_t cast = 0;
  if (from == to)
    return bits;
  dist_convert(dist_element_info(from), &bits, 1, dist_element_info(to), &cast);
  return cast;
}

static bool add_fill(Tracer *tracer, const Want *want, const DistChainValue *fill) {
  DistPatch patch;
  load_patch(want, &patch);
  patch.offset = 0;
  for (int at = 0; at < patch.loop_count; at++)
    patch.loops[at].stride = 0;
  uint64_t rounded = cast_fill(fill->fill, fill->shape.element, want->rounded);
  bool ok = dist_patch_align(&tracer->cutter, &patch, &(DistShape){0}, true, DIST_MAX_DIMS);
  for (size_t at = 0; ok && at < tracer->cutter.done.count; at++) {
    const DistPatch *piece = &tracer->cutter.done.items[at];
    DistPlacedBox box = {want->block, .local_offset = piece->local_offset,
                         .repeats =
                             dist_pool_copy(tracer->pool, piece->loops, (size_t)piece->loop_count,
                                            sizeof(DistPatchLoop)),
                         .repeat_count = piece->loop_count};
    ok = --tracer->patches_left >= 0 && box.repeats &&
         DIST_PUSH(tracer->pool, &tracer->demand->fills,
                   (DistFillDemand){box, cast_fill(rounded, want->rounded, want->target)});
  }
  return ok;
}

// Takes a patch one value back.
static bool follow(Tracer *tracer, Want want) {
  const DistChainValue *values = tracer->chain->values.items, *value = &values[want.value];
  if (value->kind == DIST_CHAIN_SOURCE)
    return arrive(tracer, &want, value);
  if (value->kind == DIST_CHAIN_FILL)
    return add_fill(tracer, &want, value);
  if (value->kind == DIST_CHAIN_SAME) {
    want.value = value->operand;
    // Of several roundings, which only a bound is asked for, the narrowest counts.
    if (!dist_cast_is_exact(values[want.value].shape.element, value->shape.element) &&
        (!want.is_rounded ||
         dist_element_info(value->shape.element)->bytes < dist_element_info(want.rounded)->bytes)) {
      want.rounded = value->shape.element;
      want.is_rounded = true;
    }
    return DIST_PUSH(&tracer->scratch, &tracer->pending, want);
  }
  DistPatch patch;
  load_patch(&want, &patch);
  bool ok = true;
  for (size_t at = value->parts.count; ok && at-- > 0;) {
    want.value = value->parts.items[at].operand;
    ok = dist_patch_pull(&tracer->cutter, &patch, &value->shape, &value->parts.items[at]) &&
         add_cut_wants(tracer, &tracer->pending, want);
  }
  return ok;
}

static bool trace_target(Tracer *tracer, DistChainTarget target) {
  DistElementType element = tracer->chain->values.items[target.value].shape.element;
  Wants pieces = {0};
  bool ok =
      list_pieces(tracer, target.layout,
                  (Want){.value = target.value, .rounded = element, .target = element}, &pieces);
  for (size_t at = 0; ok && at < pieces.count; at++) {
    ok = follow(tracer, pieces.items[at]);
    while (ok && tracer->pending.count > 0)
      ok = follow(tracer, tracer->pending.items[--tracer->pending.count]);
  }
  return ok;
}

// ---- Grids ----

// The source's shape, with each dim that its layout does not cut joined to the one before.
static DistShape join_whole_dims(const DistChainValue *source) {
  DistShape joined = {source->shape.element, 1, {1}};
  for (int dim = 0; dim < source->shape.dim_count; dim++) {
    int axes[DIST_MAX_AXES];
    int64_t size = source->shape.dims[dim];
    if (size > 1 && joined.dims[joined.dim_count - 1] > 1 &&
        dist_layout_cuts(source->layout, dim, axes))
      joined.dims[joined.dim_count++] = size;
    else
      joined.dims[joined.dim_count - 1] *= size;
  }
  return joined;
}

// A step that some loops take along a dim, and how many turns they have.
typedef struct Step {
  int64_t dim, length, turns;
} Step;

typedef DIST_VECTOR(Step) Steps;

static int compare_places(const void *left, const void *right) {
  const Step *one = left, *other = right;
  if (one->dim != other->dim)
    return one->dim < other->dim ? -1 : 1;
  return (one->length < other->length) - (one->length > other->length);
}

static int compare_turns(const void *left, const void *right) {
  const Step *one = left, *other = right;
  if (one->turns != other->turns)
    return one->turns > other->turns ? -1 : 1;
  return compare_places(left, right);
}

// The distinct steps of over one index, with the most turns first.
static Steps list_steps(DistPool *pool, const Wants *wants, const DistShape *shape) {
  Steps steps = {0};
  for (const Want *want = wants->items; want < wants->items + wants->count; want++)
    for (const DistPatchLoop *loop = want->loops; loop < want->loops + want->loop_count; loop++) {
      Step step = {.turns = loop->size};
      step.dim = loop->stride ? dist_dim_of_stride(shape, loop->stride, &step.length) : 0;
      if (step.length > 1)
        (void)DIST_PUSH(pool, &steps, step);
    }
  if (steps.count == 0)
    return steps;
  qsort(steps.items, steps.count, sizeof(Step), compare_places);
  size_t count = 1;
  for (size_t at = 1; at < steps.count; at++)
    if (compare_places(&steps.items[count - 1], &steps.items[at]) != 0)
      steps.items[count++] = steps.items[at];
    else if (steps.items[count - 1].turns < steps.items[at].turns)
      steps.items[count - 1].turns = steps.items[at].turns;
  steps.count = count;
  qsort(steps.items, count, sizeof(Step), compare_turns);
  return steps;
}

// Splits each dim at those steps that divide each other. Loops with other steps will be unrolled.
// A dim is first rounded up to its longest step, and `out_part` places the source in the result.
static DistShape choose_grid(Steps steps, const DistShape *shape, DistChainPart *out_part) {
  Step chosen[DIST_MOST_GRID_DIMS];
  int count = 0;
  for (; count < shape->dim_count; count++)
    chosen[count] = (Step){count, .length = 1};
  for (size_t at = 0; at < steps.count && count < DIST_MOST_GRID_DIMS; at++) {
    const Step *step = &steps.items[at];
    bool divides = true;
    for (const Step *other = chosen; other < chosen + count; other++)
      divides &= other->dim != step->dim || other->length % step->length == 0 ||
                 step->length % other->length == 0;
    if (divides)
      chosen[count++] = *step;
  }
  qsort(chosen, (size_t)count, sizeof *chosen, compare_places);
  DistShape grid = {shape->element, .dim_count = count};
  *out_part = (DistChainPart){.box = dist_shape_box(shape)};
  for (int at = count; at-- > 0;) {
    bool is_outermost = at == 0 || chosen[at - 1].dim != chosen[at].dim;
    grid.dims[at] = dist_chunk_size(
        is_outermost ? shape->dims[chosen[at].dim] : chosen[at - 1].length, chosen[at].length);
    if (chosen[at].length == 1)
      out_part->strides[chosen[at].dim] = dist_sizes_volume(grid.dims + at + 1, count - at - 1);
  }
  return grid;
}

static bool add_box(Tracer *tracer, const DistShape *grid, const Want *want, const DistPatch *patch,
                    DistPlacedBoxes *boxes) {
  size_t dim_count = (size_t)grid->dim_count;
  int64_t *offset = DIST_NEW(tracer->pool, int64_t, 3 * dim_count), index = patch->offset;
  if (!offset || --tracer->patches_left < 0)
    return false;
  int64_t *size = offset + dim_count, *strides = size + dim_count;
  for (size_t dim = dim_count; dim-- > 0; index /= grid->dims[dim]) {
    offset[dim] = index % grid->dims[dim];
    size[dim] = 1;
  }
  DistPatchLoop repeats[DIST_MOST_REPEATS];
  DistPlacedBox box = {want->block,
                       offset,
                       size,
                       strides,
                       patch->local_offset,
                       .wire = wire_of(want, grid->element)};
  for (const DistPatchLoop *loop = patch->loops; loop < patch->loops + patch->loop_count; loop++) {
    if (loop->stride == 0) {
      repeats[box.repeat_count++] = *loop;
      continue;
    }
    int64_t step;
    int dim = dist_dim_of_stride(grid, loop->stride, &step);
    size[dim] = loop->size;
    strides[dim] = loop->local_stride;
  }
  box.repeats = dist_pool_copy(tracer->pool, repeats, (size_t)box.repeat_count, sizeof *repeats);
  return box.repeats && DIST_PUSH(tracer->pool, boxes, box);
}

static bool place_on_grid(Tracer *tracer, const Wants *wants, const DistShape *shape,
                          const DistChainPart *part, const DistShape *grid,
                          DistPlacedBoxes *out_boxes) {
  DistCutter *cutter = &tracer->cutter;
  DistPatch patch;
  Wants moved = {0};
  bool ok = true;
  for (size_t at = 0; ok && at < wants->count; at++)
    ok = dist_patch_pull(cutter, load_patch(&wants->items[at], &patch), shape, part) &&
         add_cut_wants(tracer, &moved, wants->items[at]);
  for (size_t at = 0; ok && at < moved.count; at++) {
    const Want *want = &moved.items[at];
    ok = dist_patch_align(cutter, load_patch(want, &patch), grid, true, DIST_MOST_REPEATS);
    for (size_t index = 0; ok && index < cutter->done.count; index++)
      ok = add_box(tracer, grid, want, &cutter->done.items[index], out_boxes);
  }
  return ok;
}

static bool add_source(Tracer *tracer, const Arrivals *arrivals) {
  const DistChainValue *source = arrivals->source;
  DistShape shape = join_whole_dims(source);
  DistPatch patch;
  Wants held = {0}, wanted = {0};
  bool ok = list_pieces(tracer, source->layout, arrivals->wants.items[0], &held);
  for (size_t at = 0; ok && at < arrivals->wants.count; at++) {
    const Want *want = &arrivals->wants.items[at];
    ok = dist_patch_align(&tracer->cutter, load_patch(want, &patch), &shape, false, 0) &&
         add_cut_wants(tracer, &wanted, *want);
  }
  DistChainPart part;
  DistSourceDemand demand = {
      source, .grid = choose_grid(list_steps(&tracer->scratch, &wanted, &shape), &shape, &part)};
  return ok && place_on_grid(tracer, &held, &shape, &part, &demand.grid, &demand.held) &&
         place_on_grid(tracer, &wanted, &shape, &part, &demand.grid, &demand.wanted) &&
         DIST_PUSH(tracer->pool, &tracer->demand->sources, demand);
}

bool dist_demand_trace(DistPool *pool, const DistChain *chain, DistDemand *out_demand) {
  *out_demand = (DistDemand){0};
  Tracer tracer = {pool, .chain = chain, .demand = out_demand, .patches_left = MOST_PATCHES};
  tracer.cutter = (DistCutter){&tracer.scratch, .steps_left = MOST_STEPS};
  bool ok = list_ranks(&tracer);
  for (size_t at = 0; ok && at < chain->targets.count; at++)
    ok = trace_target(&tracer, chain->targets.items[at]);
  for (size_t at = 0; ok && at < tracer.arrivals.count; at++)
    ok = add_source(&tracer, tracer.arrivals.items[at]);
  pool->exhausted |= tracer.scratch.exhausted;
  dist_pool_release(&tracer.scratch);
  return ok && !pool->exhausted;
}
