#include "runtime/format/pieces.h"

#include "core/check.h"
#include "core/route.h"
#include "runtime/format/sizes.h"
#include "runtime/format/validate.h"

Distrt__Pb__Tensor *distrt_tensor_at(const Distrt__Pb__Program *program, size_t index) {
  return index < program->n_arguments ? program->arguments[index]
                                      : program->results[index - program->n_arguments];
}

// Its ranks are left out: pieces go by position.
static DistLayout decode_layout(const Distrt__Pb__Layout *source) {
  DistLayout layout = {.mesh.axis_count = (int)source->n_axes};
  for (size_t axis = 0; axis < source->n_axes; axis++) {
    const Distrt__Pb__Axis *stored = source->axes[axis];
    layout.mesh.sizes[axis] = stored->size;
    layout.placements[axis] = (DistPlacement){
        .kind = (DistPlacementKind)stored->kind,
        .dim = stored->dim,
        .order = stored->order,
        .options = stored->n_options ? (const DistShardOptions *)stored->options : NULL};
  }
  return layout;
}

// In elements of one byte.
static DistShape decode_shape(const int64_t *sizes, size_t dim_count) {
  DistShape shape = {.element = DIST_I8, .dim_count = (int)dim_count};
  for (size_t dim = 0; dim < dim_count; dim++)
    shape.dims[dim] = sizes[dim] < 0 ? DIST_DYNAMIC : sizes[dim];
  return shape;
}

bool distrt_pieces_are_plain(const Distrt__Pb__Tensor *tensor) {
  for (size_t axis = 0; tensor->mesh && axis < tensor->mesh->n_axes; axis++)
    if (tensor->mesh->axes[axis]->n_options)
      return false;
  return true;
}

size_t distrt_piece_count(const Distrt__Pb__Tensor *tensor) {
  size_t count = tensor->mesh ? 1 : tensor->n_pieces;
  for (size_t axis = 0; tensor->mesh && axis < tensor->mesh->n_axes; axis++)
    count *= tensor->mesh->axes[axis]->size;
  return count;
}

static int rank_in_order(const Distrt__Pb__Tensor *tensor, size_t index) {
  return (int)(tensor->mesh ? tensor->mesh->ranks[index] : tensor->pieces[index]->rank);
}

int distrt_pieces_find(const Distrt__Pb__Tensor *tensor, int rank) {
  size_t count = distrt_piece_count(tensor), low = 0, high = count;
  if (tensor->mesh && tensor->mesh->n_ranks == 0)
    return rank >= 0 && (size_t)rank < count ? rank : -1;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (rank_in_order(tensor, middle) < rank)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == count || rank_in_order(tensor, low) != rank)
    return -1;
  return tensor->mesh ? (int)tensor->mesh->positions[low] : (int)low;
}

static DistrtHeld piece_of_layout(const Distrt__Pb__Tensor *tensor, int position) {
  DistLayout layout = decode_layout(tensor->mesh);
  DistShape shape = decode_shape(tensor->shape, tensor->n_shape);
  DistBox box =
      dist_layout_is_plain(&layout) ? dist_layout_box_at(&layout, &shape, position) : (DistBox){0};
  DistShape local = dist_layout_local_shape_at(&layout, &shape, position);
  DistrtHeld held = {0};
  for (int dim = 0; dim < shape.dim_count; dim++) {
    held.offsets[dim] = box.offset[dim];
    held.extents[dim] = tensor->shape[dim] < 0 ? tensor->shape[dim] : local.dims[dim];
  }
  int64_t coordinates[DIST_MAX_AXES];
  dist_mesh_coordinates(&layout.mesh, position, coordinates);
  for (int axis = 0; axis < layout.mesh.axis_count; axis++)
    if (layout.placements[axis].kind == DIST_PARTIAL)
      held.term = (int)(held.term * layout.mesh.sizes[axis] + coordinates[axis]);
  return held;
}

DistrtHeld distrt_piece_at(const Distrt__Pb__Tensor *tensor, int place) {
  if (tensor->mesh)
    return piece_of_layout(tensor, place);
  const Distrt__Pb__Piece *piece = tensor->pieces[place];
  DistrtHeld held = {.term = (int)piece->term, .strides = piece->n_strides ? piece->strides : NULL};
  for (size_t dim = 0; dim < tensor->n_shape; dim++) {
    held.offsets[dim] = piece->offsets[dim];
    held.extents[dim] = piece->extents[dim];
  }
  return held;
}

int64_t distrt_dim_pieces(const Distrt__Pb__Tensor *tensor, size_t dim) {
  if (!tensor->mesh)
    return 1;
  DistLayout layout = decode_layout(tensor->mesh);
  DistWays ways = dist_layout_ways_of(&layout, (int)dim);
  return dist_ways_pieces(&ways);
}

void distrt_piece_range(const Distrt__Pb__Tensor *tensor, int place, size_t dim,
                        int64_t *out_offset, int64_t *size) {
  *out_offset = 0;
  if (!tensor->mesh)
    return;
  DistLayout layout = decode_layout(tensor->mesh);
  int64_t coordinates[DIST_MAX_AXES];
  dist_mesh_coordinates(&layout.mesh, place, coordinates);
  int axes[DIST_MAX_AXES], count = dist_layout_cuts(&layout, (int)dim, axes);
  for (int i = 0; i<count && * size> 0; i++)
    dist_range_chunk(layout.mesh.sizes[axes[i]], coordinates[axes[i]], out_offset, size);
}

void distrt_piece_shape(const Distrt__Pb__Tensor *tensor, int place, const int64_t *values,
                        int64_t *out_shape) {
  DistrtHeld held = distrt_piece_at(tensor, place);
  for (size_t dim = 0; dim < tensor->n_shape; dim++) {
    out_shape[dim] = distrt_size_value(values, held.extents[dim]);
    if (held.extents[dim] < 0)
      distrt_piece_range(tensor, place, dim, &held.offsets[dim], &out_shape[dim]);
  }
}

bool distrt_piece_runs(DistPool *pool, const Distrt__Pb__Tensor *tensor, int place,
                       DistPiece *out_piece) {
  if (tensor->mesh) {
    DistLayout layout = decode_layout(tensor->mesh);
    DistShape shape = decode_shape(tensor->shape, tensor->n_shape);
    return dist_layout_piece_at(pool, &layout, &shape, place, out_piece);
  }
  DistRun *runs = DIST_NEW(pool, DistRun, tensor->n_shape);
  out_piece->shape = decode_shape(tensor->pieces[place]->extents, tensor->n_shape);
  for (size_t dim = 0; runs && dim < tensor->n_shape; dim++) {
    runs[dim] = (DistRun){tensor->pieces[place]->offsets[dim], out_piece->shape.dims[dim], 0};
    out_piece->runs[dim] = (DistRuns){&runs[dim], runs[dim].size != 0, true};
  }
  return runs != NULL;
}

int64_t distrt_piece_bytes(const int64_t *values, const int64_t *extents, const int64_t *strides,
                           size_t dim_count, DistrtType type) {
  int64_t bytes = distrt_sizes_bytes(values, extents, dim_count, type);
  if (bytes <= 0 || !strides)
    return bytes;
  int64_t span = dist_strided_span((int)dim_count, extents, strides);
  return distrt_sizes_bytes(NULL, &span, 1, type);
}

int64_t distrt_rank_piece_bytes(const Distrt__Pb__Tensor *tensor, int rank, const int64_t *values) {
  int place = distrt_pieces_find(tensor, rank);
  int64_t shape[DISTRT_MAX_DIMS];
  distrt_piece_shape(tensor, place, values, shape);
  for (size_t dim = 0; dim < tensor->n_shape; dim++)
    if (shape[dim] < 0)
      return -1;
  return distrt_piece_bytes(NULL, shape, distrt_piece_at(tensor, place).strides, tensor->n_shape,
                            (DistrtType)tensor->type);
}

bool distrt_pieces_vary(const Distrt__Pb__Tensor *tensor, size_t dim) {
  bool varies = tensor->mesh && tensor->shape[dim] < 0;
  for (size_t i = 0; i < tensor->n_pieces; i++)
    varies |= tensor->pieces[i]->extents[dim] < 0;
  return varies;
}

static DistrtStatus validate_piece(const Distrt__Pb__Program *program,
                                   const Distrt__Pb__Tensor *tensor, size_t index) {
  const Distrt__Pb__Piece *piece = tensor->pieces[index];
  DISTRT_REQUIRE(piece->rank < program->world &&
                     (index == 0 || piece->rank > tensor->pieces[index - 1]->rank),
                 "rank %u's piece is out of order or outside the world", piece->rank);
  DISTRT_REQUIRE(piece->n_offsets == tensor->n_shape && piece->n_extents == tensor->n_shape,
                 "rank %u's piece has the wrong number of dims", piece->rank);
  DISTRT_REQUIRE(piece->term == 0 || piece->term < tensor->terms,
                 "rank %u's piece is term %u of %u", piece->rank, piece->term, tensor->terms);
  for (size_t d = 0; d < tensor->n_shape; d++)
    DISTRT_REQUIRE(piece->offsets[d] >= 0 && distrt_size_is_valid(program, piece->extents[d]),
                   "rank %u's piece has an unknown size", piece->rank);
  for (size_t d = 0; d < piece->n_strides; d++)
    DISTRT_REQUIRE(piece->n_strides == tensor->n_shape && piece->extents[d] >= 0 &&
                       piece->strides[d] >= 0,
                   "rank %u's piece has strides that do not suit it", piece->rank);
  return NULL;
}

static DistrtStatus validate_axis(const Distrt__Pb__Tensor *tensor, const Distrt__Pb__Axis *axis) {
  _Static_assert((int)DIST_PARTIAL == (int)DISTRT__PB__AXIS__KIND__PARTIAL, "numbered alike");
  DISTRT_REQUIRE(axis->size > 0 && (unsigned)axis->kind <= DISTRT__PB__AXIS__KIND__PARTIAL,
                 "its mesh has an axis that is empty or of an unknown kind");
  DISTRT_REQUIRE(axis->kind != DISTRT__PB__AXIS__KIND__SHARD || axis->size == 1 ||
                     axis->dim < tensor->n_shape,
                 "its layout cuts dim %u, which is missing", axis->dim);
  return NULL;
}

static const char *check_options(DistPool *pool, const Distrt__Pb__Tensor *tensor) {
  for (size_t i = 0; i < tensor->mesh->n_axes; i++) {
    const Distrt__Pb__Axis *axis = tensor->mesh->axes[i];
    if (axis->n_options && (axis->kind != DISTRT__PB__AXIS__KIND__SHARD ||
                            !dist_shard_options_are_valid(pool, axis->options, axis->n_options)))
      return "its layout has malformed options";
  }
  DistLayout layout = decode_layout(tensor->mesh);
  DistShape shape = decode_shape(tensor->shape, tensor->n_shape);
  const char *problem = dist_shape_check(pool, &shape);
  if (!problem)
    problem = dist_layout_check(pool, &layout, layout.mesh.axis_count);
  return problem ? problem : dist_layout_check_shape(pool, &layout, &shape);
}

static DistrtStatus validate_options(const Distrt__Pb__Tensor *tensor) {
  DistPool pool = {0};
  const char *problem = distrt_pieces_are_plain(tensor) ? NULL : check_options(&pool, tensor);
  DistrtStatus status = pool.exhausted ? distrt_out_of_memory()
                        : problem      ? distrt_error(DISTRT_INVALID_PROGRAM, "%s", problem)
                                       : NULL;
  dist_pool_release(&pool);
  return status;
}

static DistrtStatus validate_layout(const Distrt__Pb__Program *program,
                                    const Distrt__Pb__Tensor *tensor) {
  const Distrt__Pb__Layout *layout = tensor->mesh;
  DISTRT_REQUIRE(layout->n_axes <= DIST_MAX_AXES && tensor->n_pieces == 0,
                 "its layout has over %d axes, or comes with a list of pieces", DIST_MAX_AXES);
  uint64_t size = 1, terms = 1;
  for (size_t axis = 0; axis < layout->n_axes; axis++) {
    DISTRT_TRY(validate_axis(tensor, layout->axes[axis]));
    size *= layout->axes[axis]->size;
    DISTRT_REQUIRE(size <= program->world, "its mesh has more ranks than the world");
    if (layout->axes[axis]->kind == DISTRT__PB__AXIS__KIND__PARTIAL)
      terms *= layout->axes[axis]->size;
  }
  DISTRT_REQUIRE(terms == (tensor->terms ? tensor->terms : 1),
                 "its layout has another number of terms");
  DISTRT_REQUIRE(layout->n_ranks == layout->n_positions &&
                     (layout->n_ranks == 0 || layout->n_ranks == size),
                 "its mesh lists the wrong number of ranks");
  for (size_t i = 0; i < layout->n_ranks; i++)
    DISTRT_REQUIRE(layout->ranks[i] < program->world && layout->positions[i] < size &&
                       (i == 0 || layout->ranks[i] > layout->ranks[i - 1]),
                   "rank %u of its mesh is out of order or out of place", layout->ranks[i]);
  return validate_options(tensor);
}

static DistrtStatus validate_own(const Distrt__Pb__Program *program,
                                 const Distrt__Pb__Tensor *tensor) {
  DISTRT_REQUIRE(tensor->n_shape <= DISTRT_MAX_DIMS, "it has %zu dims, over the limit of %d",
                 tensor->n_shape, DISTRT_MAX_DIMS);
  for (size_t d = 0; d < tensor->n_shape; d++)
    DISTRT_REQUIRE(distrt_size_is_valid(program, tensor->shape[d]), "dim %zu is unknown", d);
  for (size_t i = 0; i < tensor->n_pieces; i++)
    DISTRT_TRY(validate_piece(program, tensor, i));
  return tensor->mesh ? validate_layout(program, tensor) : NULL;
}

// The caller's buffers tell the `?` sizes, so an argument has no size that follows from others.
static DistrtStatus validate_argument(const Distrt__Pb__Program *program,
                                      const Distrt__Pb__Tensor *tensor) {
  for (size_t i = 0; i < (tensor->mesh ? 1 : tensor->n_pieces); i++)
    for (size_t d = 0; d < tensor->n_shape; d++) {
      int64_t extent = tensor->mesh ? tensor->shape[d] : tensor->pieces[i]->extents[d];
      DISTRT_REQUIRE(extent >= 0 ||
                         program->expressions[~extent]->op == DISTRT__PB__EXPRESSION__OP__DIM,
                     "dim %zu is neither a constant nor a `?`", d);
    }
  return NULL;
}

static DistrtStatus validate_tensor(const Distrt__Pb__Program *program, size_t index) {
  Distrt__Pb__Tensor *tensor = distrt_tensor_at(program, index);
  if (tensor->like == 0) {
    DISTRT_TRY(validate_own(program, tensor));
    return index < program->n_arguments ? validate_argument(program, tensor) : NULL;
  }
  DISTRT_REQUIRE(tensor->like <= index, "it is like a tensor that does not come before it");
  Distrt__Pb__Tensor own = *tensor;
  *tensor = *distrt_tensor_at(program, own.like - 1);
  tensor->name = own.name;
  tensor->type = own.type;
  tensor->updates = own.updates;
  tensor->like = own.like;
  return NULL;
}

DistrtStatus distrt_pieces_validate(const Distrt__Pb__Program *program) {
  for (size_t i = 0; i < program->n_arguments + program->n_results; i++) {
    bool is_argument = i < program->n_arguments;
    DISTRT_TRY(distrt_status_wrap(validate_tensor(program, i), "%s %zu",
                                  is_argument ? "argument" : "result",
                                  is_argument ? i : i - program->n_arguments));
  }
  return NULL;
}
