#include "test/unit/plan/oracle.h"

#include "core/text.h"

#include <inttypes.h>
#include <math.h>

static int64_t extent(const DistShape *shape, int dim) {
  return shape->dims[dim] == DIST_DYNAMIC ? DYNAMIC_EXTENT : shape->dims[dim];
}

static int64_t element_count(const DistShape *shape) {
  int64_t count = 1;
  for (int dim = 0; dim < shape->dim_count; dim++)
    count *= extent(shape, dim);
  return count;
}

static bool find_rank(const DistMesh *mesh, int64_t rank, int64_t *out_at) {
  for (int64_t position = 0;; position++) {
    if ((mesh->ranks ? mesh->ranks[position] : position) == rank)
      return true;
    int axis = mesh->axis_count - 1;
    while (axis >= 0 && ++out_at[axis] == mesh->sizes[axis])
      out_at[axis--] = 0;
    if (axis < 0)
      return false;
  }
}

// Whether position `at` of `ways` keeps index `index` of a part.
static bool keeps(const DistShardSpec *spec, int64_t ways, int64_t at, int64_t length,
                  int64_t index) {
  int64_t unit = spec->unit ? spec->unit : 1, units = (length + unit - 1) / unit;
  if (spec->repeat && units < ways)
    return index / unit == at * units / ways;
  return index / unit / ((units + ways - 1) / ways) == at;
}

// Narrows a list of indices to those that position `at` keeps, and returns their number.
static int64_t cut_indices(DistPool *pool, DistPlacement cut, int64_t ways, int64_t at,
                           int64_t *indices, int64_t size) {
  const int64_t *all = dist_pool_copy(pool, indices, (size_t)size, sizeof *indices);
  DistShardSpec spec;
  dist_shard_options_spec(pool, cut.options, &spec);
  int64_t count = 0, split = spec.split ? spec.split : 1;
  const DistRange *range = spec.ranges;
  for (size_t list = 0; list < spec.list_count; list++)
    for (int64_t i = 0; i < spec.range_counts[list]; i++, range++)
      for (int64_t index = range->begin; (int64_t)list == at && index < range->end; index++)
        indices[count++] = all[index];
  for (int64_t start = 0, part = 0; !spec.list_count && start < size; part++) {
    int64_t length = spec.parts ? spec.parts[part] : (size + split - 1) / split;
    length = length < size - start ? length : size - start;
    for (int64_t index = 0; index < length; index++)
      if (keeps(&spec, ways, at, length, index))
        indices[count++] = all[start + index];
    start += length;
  }
  return count;
}

static int64_t held_indices(DistPool *pool, const DistLayout *layout, const int64_t *at, int dim,
                            int64_t size, int64_t *out_indices) {
  for (int64_t index = 0; index < size; index++)
    out_indices[index] = index;
  for (int64_t order = 0; order <= DIST_MAX_AXES; order++) {
    for (int axis = 0; axis < layout->mesh.axis_count; axis++) {
      DistPlacement cut = layout->placements[axis];
      if (cut.kind == DIST_SHARD && cut.dim == dim && cut.order == order)
        size = cut_indices(pool, cut, layout->mesh.sizes[axis], at[axis], out_indices, size);
    }
  }
  return size;
}

Piece oracle_piece(DistPool *pool, const DistShape *shape, const DistLayout *layout, int64_t rank) {
  int64_t at[DIST_MAX_AXES] = {0};
  if (!find_rank(&layout->mesh, rank, at))
    return (Piece){0};
  Piece piece = {.is_held = true, .count = 1, .elements = DIST_NEW(pool, int64_t, 1)};
  for (int dim = 0; dim < shape->dim_count; dim++) {
    int64_t size = extent(shape, dim), *kept = DIST_NEW(pool, int64_t, (size_t)size);
    int64_t count = held_indices(pool, layout, at, dim, size, kept);
    int64_t *elements = DIST_NEW(pool, int64_t, (size_t)(piece.count * count));
    for (int64_t outer = 0; outer < piece.count; outer++)
      for (int64_t i = 0; i < count; i++)
        elements[outer * count + i] = piece.elements[outer] * size + kept[i];
    piece.elements = elements;
    piece.sizes[dim] = count;
    piece.count *= count;
  }
  piece.values = DIST_NEW(pool, double, (size_t)piece.count);
  for (int64_t i = 0; i < piece.count; i++)
    piece.values[i] = NAN;
  for (int axis = 0; axis < layout->mesh.axis_count; axis++)
    if (layout->placements[axis].kind == DIST_PARTIAL)
      piece.addend = piece.addend * layout->mesh.sizes[axis] + at[axis];
  return piece;
}

typedef struct Reduction {
  DistReduceKind kind;
  int64_t addends, divisor;
} Reduction;

static Reduction reduction(const DistLayout *layout) {
  Reduction found = {DIST_REDUCE_SUM, 1, 1};
  for (int axis = 0; axis < layout->mesh.axis_count; axis++) {
    if (layout->placements[axis].kind != DIST_PARTIAL)
      continue;
    found.kind = layout->placements[axis].reduce;
    found.addends *= layout->mesh.sizes[axis];
    found.divisor *= found.kind == DIST_REDUCE_AVG ? layout->mesh.sizes[axis] : 1;
  }
  return found;
}

// Booleans are mostly the identity, so that one lost addend shows.
static double input_value(const Case *reshard, Reduction source, int64_t element, int64_t addend) {
  uint64_t hash = (uint64_t)(element * MAX_WORLD + addend + 1) * 0x9E3779B97F4A7C15u;
  hash = (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9u >> 32;
  if (reshard->shape.element == DIST_I1)
    return (hash % (uint64_t)(source.addends + 1) == 0) != (source.kind == DIST_REDUCE_ALL);
  if (source.kind == DIST_REDUCE_PROD)
    return (double[]){-2, -1, 2, 4}[hash % 4];
  return (double)(hash % 2001) - 1000;
}

void oracle_inputs(DistPool *pool, const Case *reshard, Piece *out_pieces) {
  Reduction source = reduction(&reshard->src);
  for (int64_t rank = 0; rank < MAX_WORLD; rank++) {
    Piece *piece = &out_pieces[rank];
    *piece = oracle_piece(pool, &reshard->shape, &reshard->src, rank);
    for (int64_t i = 0; i < piece->count; i++)
      piece->values[i] = input_value(reshard, source, piece->elements[i], piece->addend);
  }
}

double oracle_identity(DistReduceKind kind) {
  if (kind == DIST_REDUCE_MAX || kind == DIST_REDUCE_MIN)
    return kind == DIST_REDUCE_MAX ? -INFINITY : INFINITY;
  return kind == DIST_REDUCE_PROD || kind == DIST_REDUCE_ALL;
}

double oracle_combine(DistReduceKind kind, double a, double b) {
  if (isnan(a) || isnan(b))
    return NAN;
  if (kind == DIST_REDUCE_MAX || kind == DIST_REDUCE_ANY)
    return fmax(a, b);
  if (kind == DIST_REDUCE_MIN || kind == DIST_REDUCE_ALL)
    return fmin(a, b);
  return kind == DIST_REDUCE_PROD ? a * b : a + b;
}

// NULL if two replicas differ.
static double *whole_value(DistPool *pool, const DistShape *shape, const DistLayout *layout,
                           const Piece *pieces) {
  Reduction how = reduction(layout);
  int64_t count = element_count(shape);
  double *terms = DIST_NEW(pool, double, (size_t)(count * how.addends));
  bool *seen = DIST_NEW(pool, bool, (size_t)(count * how.addends));
  for (const Piece *piece = pieces; piece < pieces + MAX_WORLD; piece++) {
    for (int64_t i = 0; i < piece->count; i++) {
      int64_t at = piece->addend * count + piece->elements[i];
      if (seen[at] && terms[at] != piece->values[i])
        return NULL;
      seen[at] = true;
      terms[at] = piece->values[i];
    }
  }
  for (int64_t i = 0; i < count; i++) {
    for (int64_t addend = 1; addend < how.addends; addend++)
      terms[i] = oracle_combine(how.kind, terms[i], terms[addend * count + i]);
    terms[i] /= (double)how.divisor;
  }
  return terms;
}

const char *oracle_judge(DistPool *pool, const Case *reshard, const Piece *inputs,
                         const Piece *outputs) {
  const double *expected = whole_value(pool, &reshard->shape, &reshard->src, inputs);
  const double *got = whole_value(pool, &reshard->shape, &reshard->dst, outputs);
  if (!expected || !got)
    return "replicas differ, or are not written";
  for (int64_t i = 0; i < element_count(&reshard->shape); i++)
    if (!(fabs(got[i] - expected[i]) <= 1e-9 * fmax(1, fabs(expected[i]))))
      return dist_text(pool, "element %" PRId64 " is %g, not %g", i, got[i], expected[i]);
  return NULL;
}

// For each element, a bit for each rank that has it.
static uint64_t *rank_sets(DistPool *pool, int64_t count, const Piece *pieces) {
  uint64_t *sets = DIST_NEW(pool, uint64_t, (size_t)count);
  for (int rank = 0; rank < MAX_WORLD; rank++)
    for (int64_t i = 0; i < pieces[rank].count; i++)
      sets[pieces[rank].elements[i]] |= (uint64_t)1 << rank;
  return sets;
}

Bounds oracle_bounds(DistPool *pool, const Case *reshard, const Piece *inputs,
                     const Piece *outputs) {
  int64_t count = element_count(&reshard->shape), addends = reduction(&reshard->src).addends;
  const uint64_t *have = rank_sets(pool, count, inputs), *want = rank_sets(pool, count, outputs);
  double receives[MAX_WORLD] = {0}, sends[MAX_WORLD] = {0};
  Bounds bounds = {0};
  for (int64_t i = 0; i < count; i++) {
    uint64_t lacking = want[i] & ~have[i];
    bounds.total += addends == 1
                        ? __builtin_popcountll(lacking)
                        : addends - 1 + __builtin_popcountll(want[i]) - (lacking != want[i]);
    for (int rank = 0; lacking && rank < MAX_WORLD; rank++) {
      receives[rank] += (double)(lacking >> rank & 1);
      sends[rank] += (double)(have[i] >> rank & 1) / __builtin_popcountll(have[i]);
    }
  }
  for (int rank = 0; rank < MAX_WORLD; rank++)
    bounds.busiest = fmax(bounds.busiest, fmax(receives[rank], sends[rank]));
  int bytes = dist_element_info(reshard->shape.element)->bytes;
  return (Bounds){bounds.total * bytes, bounds.busiest * bytes};
}

int64_t oracle_across_bytes(DistPool *pool, const Case *reshard, const Piece *inputs,
                            const Piece *outputs, int64_t ranks_per_node) {
  int64_t count = element_count(&reshard->shape), entries = 0;
  const uint64_t *have = rank_sets(pool, count, inputs), *want = rank_sets(pool, count, outputs);
  for (uint64_t node = ((uint64_t)1 << ranks_per_node) - 1; node; node <<= ranks_per_node)
    for (int64_t i = 0; i < count; i++)
      entries += (want[i] & node) && !(have[i] & node);
  return entries * dist_element_info(reshard->shape.element)->bytes;
}
