// Rules for ops whose ports all have one shape: elementwise ops, casts and constants.
#include "passes/propagate/build.h"
#include "passes/propagate/describe/rules.h"

#include <string.h>

static bool share_all_dims(DistPool *pool, DistDescription *description) {
  for (int dim = 0; dim < description->ports.items[0].dim_count; dim++)
    if (!dist_add_shared_dim(pool, description, dim))
      return false;
  return true;
}

bool dist_describe_elementwise(DistPool *pool, DistDescription *description) {
  description->is_view =
      dist_op_is(description->op, "arith.extf") || dist_op_is(description->op, "arith.truncf");
  return share_all_dims(pool, description) && dist_describe_linearity(pool, description);
}

bool dist_describe_identity(DistPool *pool, DistDescription *description) {
  description->is_view = true;
  return share_all_dims(pool, description) && dist_add_copied_ports(pool, description, 1);
}

bool dist_describe_whole(DistPool *pool, DistDescription *description) {
  (void)pool, (void)description;
  return true;
}

bool dist_describe_uniform(DistPool *pool, DistDescription *description) {
  return share_all_dims(pool, description) && dist_add_copied_ports(pool, description, 0);
}

bool dist_narrow_uniform(DistPool *pool, const DistDescription *description,
                         const DistFactorPiece *pieces) {
  (void)pool;
  dist_narrow_dynamic_sizes(description, pieces, dist_op_is(description->op, "tensor.splat"));
  return true;
}

// ---- Constants ----

static bool is_splat(MlirAttribute value) {
  return mlirAttributeIsADenseElements(value) && mlirDenseElementsAttrIsSplat(value);
}

// The bytes of one element, or 0 for a type that has no layout.
static size_t element_size(MlirValue tensor) {
  DistElementType type;
  if (!dist_element_from_type(dist_element_of(tensor), &type))
    return 0;
  return (size_t)dist_element_info(type)->bytes;
}

// The constant's elements in row-major order; NULL if they are missing, or are packed as bits.
static const char *raw_elements(const DistPort *port, MlirAttribute value) {
  MlirStringRef bytes;
  if (!dist_attr_bytes(value, &bytes) ||
      (mlirAttributeIsADenseElements(value) && dist_type_is_bool(dist_element_of(port->value))))
    return NULL;
  size_t count = (size_t)mlirElementsAttrGetNumElements(value);
  return bytes.length == count * element_size(port->value) ? bytes.data : NULL;
}

bool dist_constant_is_splat(MlirOperation op) {
  return is_splat(dist_op_attr(op, "value"));
}

bool dist_describe_constant(DistPool *pool, DistDescription *description) {
  const DistPort *port = dist_result_port(description, 0);
  MlirAttribute value = dist_op_attr(description->op, "value");
  if (is_splat(value))
    return dist_describe_uniform(pool, description);
  bool can_cut = element_size(port->value) > 0 &&
                 (mlirAttributeIsADenseElements(value) || raw_elements(port, value));
  return !can_cut || share_all_dims(pool, description);
}

static int64_t whole_index(DistFactorPiece piece, int64_t index) {
  size_t low = 0, high = piece.runs.count;
  while (low + 1 < high) {
    size_t middle = (low + high) / 2;
    *(piece.runs.items[middle].local <= index ? &low : &high) = middle;
  }
  return index + (high ? piece.runs.items[low].offset - piece.runs.items[low].local : piece.begin);
}

// The position in the whole tensor of the piece's `index`-th element, both row-major.
static int64_t whole_position(const DistPort *port, const DistFactorPiece *pieces, int64_t index) {
  int64_t position = 0, stride = 1;
  for (int dim = port->dim_count - 1; dim >= 0; dim--) {
    DistFactorPiece piece = dist_port_piece(port, dim, pieces);
    int64_t size = dist_piece_size(piece, port->shape[dim]);
    position += whole_index(piece, index % size) * stride;
    index /= size;
    stride *= port->shape[dim];
  }
  return position;
}

static MlirAttribute cut_bools(DistPool *scratch, const DistPort *port,
                               const DistFactorPiece *pieces, MlirAttribute value, int64_t count) {
  const char *bytes = raw_elements(port, value);
  int *kept = DIST_NEW(scratch, int, count);
  if (!kept)
    return (MlirAttribute){0};
  for (int64_t i = 0; i < count; i++) {
    int64_t position = whole_position(port, pieces, i);
    kept[i] = bytes ? bytes[position] != 0 : mlirDenseElementsAttrGetBoolValue(value, position);
  }
  return mlirDenseElementsAttrBoolGet(dist_port_piece_type(port, pieces), count, kept);
}

static MlirAttribute cut_elements(DistPool *scratch, const DistPort *port,
                                  const DistFactorPiece *pieces, MlirAttribute value) {
  MlirType type = dist_port_piece_type(port, pieces);
  if (is_splat(value))
    return mlirDenseElementsAttrSplatGet(type, mlirDenseElementsAttrGetSplatValue(value));
  int64_t count = 1, row = 1;
  for (int dim = 0; dim < port->dim_count; dim++) {
    row = mlirShapedTypeGetDimSize(type, dim);
    count *= row;
  }
  if (dist_type_is_bool(dist_element_of(port->value)))
    return cut_bools(scratch, port, pieces, value, count);
  size_t size = element_size(port->value);
  const char *bytes = raw_elements(port, value);
  char *kept = dist_pool_alloc(scratch, (size_t)count, size);
  if (!kept)
    return (MlirAttribute){0};
  if (port->dim_count > 0 && dist_port_piece(port, port->dim_count - 1, pieces).runs.count)
    row = 1;
  for (int64_t i = 0; i < count; i += row)
    memcpy(kept + i * size, bytes + whole_position(port, pieces, i) * size, row * size);
  return mlirDenseElementsAttrRawBufferGet(type, count * size, kept);
}

bool dist_narrow_constant(DistPool *pool, const DistDescription *description,
                          const DistFactorPiece *pieces) {
  DistPool scratch = {0};
  MlirAttribute piece = cut_elements(&scratch, dist_result_port(description, 0), pieces,
                                     dist_op_attr(description->op, "value"));
  pool->exhausted |= scratch.exhausted;
  dist_pool_release(&scratch);
  if (DIST_IS_NULL(piece))
    return false;
  dist_op_set_attr(description->op, "value", piece);
  return true;
}
