#include "passes/propagate/split.h"

#include "passes/propagate/build.h"

static DistPlacement shard(int64_t dim, int64_t order) {
  return (DistPlacement){.kind = DIST_SHARD, .dim = dim, .order = order};
}

static DistPlacement partial(DistReduceKind kind) {
  return (DistPlacement){.kind = DIST_PARTIAL, .reduce = kind};
}

static DistPlacement placement_of(const DistDescription *description, DistAxisUse use, int index) {
  const DistPort *ports = description->ports.items, *port = &ports[index];
  const DistPlacement replicate = {.kind = DIST_REPLICATE};
  if (use.mode == DIST_AXIS_REPEAT)
    return replicate;
  if (use.mode == DIST_AXIS_PASS) {
    bool holds_terms = port->role != DIST_PORT_INPUT || dist_linear_set_has(use.set, index);
    return holds_terms ? partial(use.kind) : replicate;
  }
  int dim = dist_port_dim(port, use.factor);
  if (dim >= 0)
    return shard(dim, use.order);
  if (port->role == DIST_PORT_INPUT ||
      description->factors.items[use.factor].role == DIST_FACTOR_PARALLEL)
    return replicate;
  return partial(port->role == DIST_PORT_RESULT ? port->kind : ports[port->result].kind);
}

DistLayout dist_split_layout(const DistDescription *description, const DistSplit *split, int port) {
  DistLayout layout = {.mesh = split->mesh};
  for (int axis = 0; axis < split->mesh.axis_count; axis++)
    layout.placements[axis] = placement_of(description, split->axes[axis], port);
  return dist_layout_canonical(&layout);
}

DistAxisUse dist_axis_use_for(const DistPort *port, DistPlacement placement) {
  if (placement.kind != DIST_SHARD || port->factors[placement.dim] == DIST_NO_FACTOR)
    return (DistAxisUse){.mode = DIST_AXIS_REPEAT};
  return (DistAxisUse){DIST_AXIS_CUT, port->factors[placement.dim], .order = placement.order};
}

// The axes that cut a factor, outermost first. Returns their number.
static int cuts_of(const DistSplit *split, int factor, int *out_axes) {
  DistLayout layout = {.mesh = split->mesh};
  for (int axis = 0; axis < split->mesh.axis_count; axis++)
    if (split->axes[axis].mode == DIST_AXIS_CUT && split->axes[axis].factor == factor)
      layout.placements[axis] = shard(0, split->axes[axis].order);
  return dist_layout_cuts(&layout, 0, out_axes);
}

// ---- Validity ----

// Whether cutting `blocks` blocks of `unit` elements gives the same pieces as cutting the elements.
// 12 heads of 64 over 4 ranks do; over 8, ranks get 2 heads but 96 elements.
static bool lines_up(int64_t blocks, int64_t unit, const DistMesh *mesh, const int *axes,
                     int count) {
  if (count == 0 || unit == 1)
    return true;
  int64_t ways = mesh->sizes[axes[0]], full = dist_chunk_size(blocks, ways);
  if (full == 0)
    return true;
  return dist_chunk_size(blocks * unit, ways) == full * unit &&
         lines_up(full, unit, mesh, axes + 1, count - 1) &&
         lines_up(blocks % full, unit, mesh, axes + 1, count - 1);
}

bool dist_prefix_lines_up(int64_t size, int64_t prefix, const DistMesh *mesh, const int *axes,
                          int count) {
  if (count == 0 || prefix == size || prefix == 0)
    return true;
  int64_t ways = mesh->sizes[axes[0]], full = dist_chunk_size(size, ways);
  // Only the piece in which the prefix ends can differ further in.
  int64_t left = size - prefix / full * full;
  return dist_chunk_size(prefix, ways) == full &&
         dist_prefix_lines_up(left < full ? left : full, prefix % full, mesh, axes + 1, count - 1);
}

static bool follows(const DistFactor *factor, int64_t size, const DistMesh *mesh, const int *axes,
                    int count) {
  if (size == DIST_DYNAMIC)
    return false;
  if (factor->is_clipped)
    return dist_prefix_lines_up(factor->size, size, mesh, axes, count);
  return factor->size == 0 || lines_up(factor->size, size / factor->size, mesh, axes, count);
}

static bool can_cut(const DistDescription *description, const DistSplit *split, int index) {
  const DistFactor *factor = &description->factors.items[index];
  if (factor->role == DIST_FACTOR_WHOLE || factor->size == DIST_DYNAMIC)
    return false;
  int axes[DIST_MAX_AXES], count = cuts_of(split, index, axes);
  for (size_t i = 0; i < description->ports.count; i++) {
    const DistPort *port = &description->ports.items[i];
    int dim = dist_port_dim(port, index);
    if (dim >= 0 && !follows(factor, port->shape[dim], &split->mesh, axes, count))
      return false;
  }
  return true;
}

static bool can_hold(const DistDescription *description, const DistSplit *split, int port) {
  DistElementType type;
  bool is_storable =
      dist_element_from_type(dist_element_of(description->ports.items[port].value), &type);
  int operator= - 1;
  for (int axis = 0; axis < split->mesh.axis_count; axis++) {
    DistPlacement placement = placement_of(description, split->axes[axis], port);
    if (placement.kind != DIST_REPLICATE && !is_storable)
      return false;
    if (placement.kind != DIST_PARTIAL)
      continue;
    // No op computes with complex numbers, so none can write a term of one.
    if (dist_element_info(type)->element_class == DIST_CLASS_COMPLEX)
      return false;
    int next = (int)dist_reduce_operator(placement.reduce);
    if (!dist_reduce_accepts(placement.reduce, type) || (operator>= 0 && operator!= next))
      return false;
    operator= next;
  }
  return true;
}

bool dist_split_is_valid(const DistDescription *description, const DistSplit *split) {
  for (int axis = 0; axis < split->mesh.axis_count; axis++) {
    DistAxisUse use = split->axes[axis];
    if (use.mode == DIST_AXIS_CUT && !can_cut(description, split, use.factor))
      return false;
    if (use.mode == DIST_AXIS_PASS && !(use.set->kinds >> use.kind & 1))
      return false;
  }
  for (size_t port = 0; port < description->ports.count; port++)
    if (!can_hold(description, split, (int)port))
      return false;
  return true;
}

bool dist_split_try(const DistDescription *description, DistSplit *split, int axis,
                    DistAxisUse use) {
  DistAxisUse old = split->axes[axis];
  split->axes[axis] = use;
  if (dist_split_is_valid(description, split))
    return true;
  split->axes[axis] = old;
  return false;
}

// ---- From layouts to splits ----

DistSplit dist_split_toward(const DistDescription *description, int result_port,
                            const DistLayout *layout) {
  DistSplit split = {.mesh = layout->mesh};
  const DistLinearSet *sets = description->linear_sets.items;
  bool is_uniform = description->linear_sets.count > 0 && sets[0].ports == 0;
  for (int axis = 0; axis < layout->mesh.axis_count; axis++) {
    DistPlacement placement = layout->placements[axis];
    DistAxisUse use = dist_axis_use_for(&description->ports.items[result_port], placement);
    if (placement.kind == DIST_PARTIAL && is_uniform)
      use = (DistAxisUse){DIST_AXIS_PASS, .set = sets, .kind = placement.reduce};
    if (use.mode != DIST_AXIS_REPEAT)
      dist_split_try(description, &split, axis, use);
  }
  return split;
}

// Only the shape of a destination matters, so it may be a partial or not.
static DistPlacement as_needed(const DistPort *port, DistPlacement placement) {
  if (port->role == DIST_PORT_SHAPE && placement.kind == DIST_PARTIAL)
    return (DistPlacement){.kind = DIST_REPLICATE};
  return placement;
}

// A shard shows a cut. Failing that, a partial result shows that the partial inputs pass.
static DistAxisUse recover_axis(const DistDescription *description, const DistLayout *layouts,
                                int axis) {
  int last = (int)description->ports.count - 1;
  for (int i = last; i >= 0; i--)
    if (layouts[i].placements[axis].kind == DIST_SHARD)
      return dist_axis_use_for(&description->ports.items[i], layouts[i].placements[axis]);
  uint64_t terms = 0;
  for (int i = 0; i < description->input_count && i < 64; i++)
    if (description->ports.items[i].role != DIST_PORT_SHAPE)
      terms |= (uint64_t)(layouts[i].placements[axis].kind == DIST_PARTIAL) << i;
  DistPlacement result = layouts[last].placements[axis];
  for (size_t i = 0; result.kind == DIST_PARTIAL && i < description->linear_sets.count; i++) {
    const DistLinearSet *set = &description->linear_sets.items[i];
    if (set->ports == terms)
      return (DistAxisUse){DIST_AXIS_PASS, .set = set, .kind = result.reduce};
  }
  return (DistAxisUse){.mode = DIST_AXIS_REPEAT};
}

static bool fits(const DistPort *port, const DistLayout *has, const DistLayout *needs) {
  for (int axis = 0; axis < has->mesh.axis_count; axis++)
    if (!dist_placement_equal(as_needed(port, has->placements[axis]),
                              as_needed(port, needs->placements[axis])))
      return false;
  return true;
}

bool dist_split_recover(const DistDescription *description, const DistLayout *layouts,
                        DistSplit *out_split, int *out_port) {
  int count = (int)description->ports.count;
  *out_split = (DistSplit){.mesh = layouts[count - 1].mesh};
  for (*out_port = 0; *out_port < count; ++*out_port)
    if (!dist_mesh_equal(&layouts[*out_port].mesh, &out_split->mesh))
      return false;
  for (int axis = 0; axis < out_split->mesh.axis_count; axis++)
    out_split->axes[axis] = recover_axis(description, layouts, axis);
  // Against the split that repeats everything, some port is sure to be named.
  if (!dist_split_is_valid(description, out_split))
    *out_split = (DistSplit){.mesh = out_split->mesh};
  for (*out_port = 0; *out_port < count; ++*out_port) {
    DistLayout needed = dist_split_layout(description, out_split, *out_port);
    if (!fits(&description->ports.items[*out_port], &layouts[*out_port], &needed))
      return false;
  }
  return true;
}

void dist_split_pieces(const DistDescription *description, const DistSplit *split, int64_t position,
                       DistFactorPiece *out_pieces) {
  int64_t coordinates[DIST_MAX_AXES];
  dist_mesh_coordinates(&split->mesh, position, coordinates);
  for (size_t factor = 0; factor < description->factors.count; factor++) {
    int axes[DIST_MAX_AXES], count = cuts_of(split, (int)factor, axes);
    int64_t size = count > 0 ? description->factors.items[factor].size : 0;
    DistFactorPiece piece = {0, size, size};
    for (int i = 0; i < count; i++)
      dist_range_chunk(split->mesh.sizes[axes[i]], coordinates[axes[i]], &piece.begin,
                       &piece.count);
    out_pieces[factor] = piece;
  }
}
