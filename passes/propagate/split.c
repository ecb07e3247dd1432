#include "passes/propagate/split.h"

#include "core/check.h"
#include "passes/propagate/build.h"
#include "passes/propagate/derive.h"

// An op that reads its position tests it against each run of its piece.
enum { MOST_RUNS_TO_SEARCH = 64 };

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
  // In a dim that holds several factors, the outer ones cut first.
  int dim = dist_port_tie(description, index, use.factor).dim;
  if (dim >= 0)
    return shard(dim, use.order + (int64_t)use.factor * 2 * DIST_MAX_AXES);
  if (port->role == DIST_PORT_INPUT ||
      description->factors.items[use.factor].role == DIST_FACTOR_PARALLEL)
    return replicate;
  return partial(port->role == DIST_PORT_RESULT ? port->kind : ports[port->result].kind);
}

DistLayout dist_split_factor_layout(const DistSplit *split, int factor) {
  DistLayout layout = {.mesh = split->mesh};
  for (int axis = 0; axis < split->mesh.axis_count; axis++) {
    DistAxisUse use = split->axes[axis];
    if (use.mode == DIST_AXIS_CUT && use.factor == factor)
      layout.placements[axis] =
          (DistPlacement){.kind = DIST_SHARD, .order = use.order, .options = use.options};
  }
  return layout;
}

// ---- The shards of one dim ----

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

static bool is_one_to_one(const DistDescription *description, DistTie tie) {
  return tie.outer == 1 && tie.inner == 1 &&
         tie.length == description->factors.items[tie.factor].size;
}

// Whether plain cuts of one factor are plain shards of the dim.
static bool stays_plain(const DistDescription *description, DistTie tie, const DistMesh *mesh,
                        const int *axes, int count) {
  int64_t size = description->factors.items[tie.factor].size;
  if (tie.outer > 1 || tie.offset > 0)
    return false;
  return tie.length < size ? dist_prefix_lines_up(size, tie.length, mesh, axes, count)
                           : lines_up(size, tie.inner, mesh, axes, count);
}

// Gives the shards of a dim the options that the split's cuts come to there. False if there are
// none such.
static bool add_options(const DistDescription *description, const DistSplit *split, int port,
                        int dim, DistLayout *layout) {
  int axes[DIST_MAX_AXES];
  DistTiedCut cuts[DIST_MAX_AXES];
  // An axis of size 1 with `ranges` must be listed, though its shard has no options yet.
  DistLayout widened = *layout;
  for (int axis = 0; axis < split->mesh.axis_count; axis++)
    widened.mesh.sizes[axis] += split->axes[axis].options != NULL;
  int count = dist_layout_cuts(&widened, dim, axes);
  bool is_plain = true, is_one_factor = true, may_add = false;
  for (int i = 0; i < count; i++) {
    DistAxisUse use = split->axes[axes[i]];
    cuts[i] = (DistTiedCut){
        dist_port_tie(description, port, use.factor),
        {use.options, description->factors.items[use.factor].size, split->mesh.sizes[axes[i]]}};
    layout->placements[axes[i]].options = use.options;
    is_plain &= !use.options;
    is_one_factor &= use.factor == cuts[0].tie.factor;
    may_add |= use.options || use.may_add_options;
  }
  if (count == 0 ||
      (is_one_factor && (is_plain ? stays_plain(description, cuts->tie, &split->mesh, axes, count)
                                  : is_one_to_one(description, cuts->tie))))
    return true;
  DistDerivation derived = {0};
  if (may_add)
    derived = dist_derive_shards(description, cuts, count);
  for (int i = 0; i < count; i++)
    layout->placements[axes[i]].options = derived.options[i];
  if (derived.is_whole && cuts->tie.length < cuts->cut.size)
    layout->placements[axes[0]] = (DistPlacement){.kind = DIST_REPLICATE};
  return derived.exists;
}

// Whether the factor's pieces are those that torch.chunk cuts the `?` dim into, whatever its size.
static bool can_cut_dynamic(const DistDescription *description, const DistSplit *split,
                            const DistLayout *layout, int dim) {
  int axes[DIST_MAX_AXES], count = dist_layout_cuts(layout, dim, axes);
  for (int i = 0; i < count; i++) {
    DistAxisUse use = split->axes[axes[i]];
    DistFactor factor = description->factors.items[use.factor];
    bool lines_up = factor.lines_up && count == 1 && factor.size == split->mesh.sizes[axes[i]];
    if (use.options || (factor.size == DIST_DYNAMIC ? factor.has_blocks : !lines_up))
      return false;
  }
  return true;
}

static bool find_layout(const DistDescription *description, const DistSplit *split, int port,
                        DistLayout *out_layout) {
  *out_layout = (DistLayout){.mesh = split->mesh};
  unsigned dims = 0;
  for (int axis = 0; axis < split->mesh.axis_count; axis++) {
    DistPlacement placement = placement_of(description, split->axes[axis], port);
    out_layout->placements[axis] = placement;
    dims |= placement.kind == DIST_SHARD ? 1U << placement.dim : 0;
  }
  for (int dim = 0; dims >> dim; dim++) {
    bool is_dynamic = description->ports.items[port].shape[dim] == DIST_DYNAMIC;
    if (dims >> dim & 1 && !(is_dynamic ? can_cut_dynamic(description, split, out_layout, dim)
                                        : add_options(description, split, port, dim, out_layout)))
      return false;
  }
  return true;
}

DistLayout dist_split_layout(const DistDescription *description, const DistSplit *split, int port) {
  DistLayout layout;
  find_layout(description, split, port, &layout);
  if (dist_layout_is_plain(&layout))
    return dist_layout_canonical(&layout);
  DistShape shape = dist_port_shape(&description->ports.items[port]);
  return dist_layout_simplest(&layout, &shape);
}

static bool use_tie(const DistDescription *description, DistTie tie, DistPlacement placement,
                    DistAxisUse *out_use) {
  *out_use = (DistAxisUse){DIST_AXIS_CUT, tie.factor, .order = placement.order,
                           .may_add_options = placement.options || description->adds_options};
  return tie.dim == placement.dim &&
         dist_guess_factor_options(description, tie, placement.options, &out_use->options);
}

DistAxisUse dist_axis_use_for(const DistDescription *description, int index,
                              DistPlacement placement) {
  const DistPort *port = &description->ports.items[index];
  DistAxisUse use;
  if (placement.kind != DIST_SHARD)
    return (DistAxisUse){.mode = DIST_AXIS_REPEAT};
  for (size_t i = port->ties.count; i-- > 0;)
    if (use_tie(description, port->ties.items[i], placement, &use))
      return use;
  int factor = port->factors[placement.dim];
  if (factor == DIST_NO_FACTOR)
    return (DistAxisUse){.mode = DIST_AXIS_REPEAT};
  if (!use_tie(description, dist_port_tie(description, index, factor), placement, &use))
    use.options = NULL;
  return use;
}

// ---- Validity ----

static bool is_partition(void *state, int64_t size) {
  const DistCut *cut = state;
  return !dist_cut_overlaps((DistCut){cut->options, size, cut->ways});
}

static bool can_take_options(const DistDescription *description, const DistLayout *cuts,
                             int index) {
  const DistFactor *factor = &description->factors.items[index];
  DistPool pool = {0};
  bool fits = !dist_layout_check(&pool, cuts, cuts->mesh.axis_count) &&
              !dist_layout_check_shape(&pool, cuts, &(DistShape){DIST_I8, 1, {factor->size}});
  dist_pool_release(&pool);
  int axes[DIST_MAX_AXES], count = dist_layout_cuts(cuts, 0, axes);
  int64_t runs = 0;
  for (int i = 0; fits && i < count; i++) {
    DistCut cut = dist_layout_cut(cuts, axes[i], 0);
    runs += cut.options ? cut.options->most_ranges : 0;
    // What two ranks share would count twice in a sum.
    fits = factor->role == DIST_FACTOR_PARALLEL ||
           dist_layout_all_sizes(cuts, axes, i, factor->size, is_partition, &cut);
  }
  // A scatter tells its own rows by one offset, and a pad adds to the end of a piece.
  if (dist_op_is(description->op, "dist.scatter")
          ? dist_narrow_needs_begin(description, index)
          : dist_op_is(description->op, "tensor.pad") && factor->is_clipped)
    for (int i = 0; i < count; i++)
      fits &=
          !cuts->placements[axes[i]].options || cuts->placements[axes[i]].options->most_ranges <= 1;
  return fits && (runs <= MOST_RUNS_TO_SEARCH || !dist_op_in_dialect(description->op, "linalg") ||
                  !dist_narrow_needs_begin(description, index));
}

static bool can_cut(const DistDescription *description, const DistSplit *split, int axis) {
  int index = split->axes[axis].factor;
  const DistFactor *factor = &description->factors.items[index];
  if (factor->role == DIST_FACTOR_WHOLE)
    return false;
  if (!split->axes[axis].options || factor->size == DIST_DYNAMIC)
    return !split->axes[axis].options;
  DistLayout cuts = dist_split_factor_layout(split, index);
  return can_take_options(description, &cuts, index);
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
    if (use.mode == DIST_AXIS_CUT && !can_cut(description, split, axis))
      return false;
    if (use.mode == DIST_AXIS_PASS && !(use.set->kinds >> use.kind & 1))
      return false;
  }
  DistLayout layout;
  for (size_t port = 0; port < description->ports.count; port++)
    if (!can_hold(description, split, (int)port) ||
        !find_layout(description, split, (int)port, &layout))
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
    DistAxisUse use = dist_axis_use_for(description, result_port, placement);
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

// The use that the shards show; best that of a port that holds its factor one to one.
static bool recover_cut(const DistDescription *description, const DistLayout *layouts, int axis,
                        DistAxisUse *out_use) {
  bool is_cut = false;
  for (int port = (int)description->ports.count - 1; port >= 0; port--) {
    DistPlacement placement = layouts[port].placements[axis];
    if (placement.kind != DIST_SHARD)
      continue;
    DistAxisUse use = dist_axis_use_for(description, port, placement);
    use.may_add_options = true;
    bool is_exact = use.mode == DIST_AXIS_CUT &&
                    is_one_to_one(description, dist_port_tie(description, port, use.factor));
    if (is_exact || !is_cut)
      *out_use = use;
    is_cut = true;
    if (is_exact)
      break;
  }
  return is_cut;
}

// A shard shows a cut. Failing that, a partial result shows that the partial inputs pass.
static DistAxisUse recover_axis(const DistDescription *description, const DistLayout *layouts,
                                int axis) {
  int last = (int)description->ports.count - 1;
  DistAxisUse cut;
  if (recover_cut(description, layouts, axis, &cut))
    return cut;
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
  DistShape shape = dist_port_shape(port);
  DistLayout respelled = dist_layout_respell(needs, has, &shape);
  for (int axis = 0; axis < has->mesh.axis_count; axis++)
    if (!dist_placement_equal(as_needed(port, has->placements[axis]),
                              as_needed(port, respelled.placements[axis])))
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

bool dist_split_pieces(const DistDescription *description, const DistSplit *split, int64_t position,
                       DistFactorPiece *out_pieces) {
  int64_t coordinates[DIST_MAX_AXES];
  dist_mesh_coordinates(&split->mesh, position, coordinates);
  for (int axis = 0; axis < split->mesh.axis_count; axis++) {
    if (split->axes[axis].mode != DIST_AXIS_CUT)
      continue;
    int factor = split->axes[axis].factor;
    if (description->factors.items[factor].size == DIST_DYNAMIC)
      continue;
    DistLayout cuts = dist_split_factor_layout(split, factor);
    DistFactorPiece piece = {.total = description->factors.items[factor].size};
    DistRuns runs;
    if (!dist_layout_runs(description->pool, &cuts, 0, piece.total, coordinates, &runs))
      return false;
    if (runs.count > 0) {
      piece.begin = runs.items[0].offset;
      piece.count = runs.items[runs.count - 1].local + runs.items[runs.count - 1].size;
    }
    if (runs.count > 1)
      piece.runs = runs;
    out_pieces[factor] = piece;
  }
  return true;
}
