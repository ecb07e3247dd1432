// The program's arguments and results: from the global function with its layouts, or pieced
// together from dense functions, which only tell what each rank holds.
#include "core/text.h"
#include "dialect/ir/attributes.h"
#include "passes/translate/translate.h"

#include <inttypes.h>

// Far above any real signature; it keeps a stray `dist.index` from claiming all memory.
enum { MOST_PORTS = 1 << 20 };

static const char *side_name(DistSide side) {
  return side == DIST_ARGUMENT ? "argument" : "result";
}

size_t dist_port_index(MlirOperation function, DistSide side, size_t position) {
  return (size_t)dist_attr_int_or(dist_function_attr(function, side, position, DIST_ATTR_INDEX),
                                  (int64_t)position);
}

static bool read_tensor(DistProgram *program, MlirOperation function, DistSide side,
                        size_t position, DistProgramTensor *out_tensor) {
  size_t index = dist_port_index(function, side, position);
  MlirType type = dist_function_port_type(function, side, position);
  *out_tensor = (DistProgramTensor){
      .known = true, .location = dist_op_location(function), .name = "", .updates = -1};
  if (!dist_shape_from_type(type, &out_tensor->shape))
    return dist_op_error(function,
                         "%s %zu is %s, but a program takes and returns only ranked tensors of %s, "
                         "with at most %d dims",
                         side_name(side), index, dist_type_text(program->pool, type),
                         dist_element_list_text(program->pool, " or "), DIST_MAX_DIMS);
  if (index >= MOST_PORTS)
    return dist_op_error(function, "%s %zu is beyond the limit of %d", side_name(side), index,
                         MOST_PORTS);
  MlirAttribute name = dist_function_attr(function, side, position, DIST_ATTR_NAME);
  if (!DIST_IS_NULL(name))
    out_tensor->name = dist_string_text(program->pool, mlirStringAttrGetValue(name));
  if (side == DIST_RESULT)
    out_tensor->updates =
        dist_attr_int_or(dist_function_attr(function, side, position, DIST_ATTR_UPDATES), -1);
  return true;
}

static DistProgramTensor *tensor_at(DistProgram *program, DistSide side, size_t index) {
  while (program->tensors[side].count <= index)
    if (!DIST_PUSH(program->pool, &program->tensors[side],
                   (DistProgramTensor){.name = "", .updates = -1}))
      return NULL;
  return &program->tensors[side].items[index];
}

static void set_extents(DistProgram *program, DistSide side, size_t index,
                        DistProgramTensor *tensor) {
  for (int dim = 0; dim < tensor->shape.dim_count; dim++)
    if (tensor->shape.dims[dim] != DIST_DYNAMIC)
      tensor->extents[dim] = tensor->shape.dims[dim];
    else if (side == DIST_ARGUMENT)
      tensor->extents[dim] = dist_size_of_argument(&program->sizes, (int64_t)index, dim);
    else
      tensor->extents[dim] = dist_size_received(&program->sizes);
}

static const DistLayout *shared_layout(DistPool *pool, DistMap *layouts, MlirAttribute attr) {
  DistLayout *shared = dist_map_get(layouts, &attr, sizeof attr);
  if (shared)
    return shared;
  DistLayout layout = dist_layout_from_attr(attr);
  shared = dist_pool_copy(pool, &layout, 1, sizeof layout);
  return shared && dist_map_put(pool, layouts, &attr, sizeof attr, shared) ? shared : NULL;
}

bool dist_signature_from_global(DistProgram *program, MlirOperation function) {
  DistMap layouts = {0};
  for (DistSide side = DIST_ARGUMENT; side <= DIST_RESULT; side++)
    for (size_t index = 0; index < dist_function_count(function, side); index++) {
      DistProgramTensor *tensor = tensor_at(program, side, index);
      if (!tensor || !read_tensor(program, function, side, index, tensor))
        return false;
      MlirAttribute attr = dist_function_attr(function, side, index, DIST_ATTR_LAYOUT);
      if (!dist_attr_is_layout(attr))
        return dist_op_error(function, "%s %zu has no dist.layout; run --dist-propagate",
                             side_name(side), index);
      tensor->layout = shared_layout(program->pool, &layouts, attr);
      if (!tensor->layout)
        return false;
      set_extents(program, side, index, tensor);
    }
  return true;
}

static bool add_piece(DistProgram *program, DistSide side, size_t index,
                      const DistProgramTensor *piece) {
  DistProgramTensor *tensor = tensor_at(program, side, index);
  if (!tensor)
    return false;
  if (!tensor->known) {
    *tensor = *piece;
    set_extents(program, side, index, tensor);
  }
  if (!dist_tensors_are_alike(tensor, piece))
    return true; // for dist_signature_check_pieces
  for (int dim = 0; dim < piece->shape.dim_count; dim++)
    if (piece->shape.dims[dim] > tensor->shape.dims[dim])
      tensor->extents[dim] = tensor->shape.dims[dim] = piece->shape.dims[dim];
  return true;
}

bool dist_signature_add_dense(DistProgram *program, MlirOperation function) {
  for (DistSide side = DIST_ARGUMENT; side <= DIST_RESULT; side++) {
    DistMap seen = {0};
    for (size_t position = 0; position < dist_function_count(function, side); position++) {
      size_t index = dist_port_index(function, side, position);
      if (dist_map_get(&seen, &index, sizeof index))
        return dist_op_error(function, "two %ss have dist.index %zu", side_name(side), index);
      DistProgramTensor piece;
      if (!read_tensor(program, function, side, position, &piece) ||
          !add_piece(program, side, index, &piece) ||
          !dist_map_put(program->pool, &seen, &index, sizeof index, program))
        return false;
    }
  }
  return true;
}

bool dist_signature_check_pieces(DistProgram *program, size_t rank, MlirOperation function) {
  for (DistSide side = DIST_ARGUMENT; side <= DIST_RESULT; side++)
    for (size_t position = 0; position < dist_function_count(function, side); position++) {
      size_t index = dist_port_index(function, side, position);
      const DistProgramTensor *tensor = &program->tensors[side].items[index];
      DistProgramTensor piece;
      if (!read_tensor(program, function, side, position, &piece))
        return false;
      if (!dist_tensors_are_alike(tensor, &piece))
        return dist_op_error(
            function,
            "%s %zu is %s on rank %zu and %s in %s; its pieces need the same element type, "
            "number of dims, `?` dims and dist.updates, or else another dist.index",
            side_name(side), index, dist_shape_text(program->pool, &piece.shape), rank,
            dist_shape_text(program->pool, &tensor->shape),
            program->describe(program->pool, tensor->location));
    }
  return true;
}
