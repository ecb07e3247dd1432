// The program's arguments and results, and each rank's pieces of them.
#include "planner/library/build.h"

#include <string.h>

DistCastEnd dist_entry_cast(const DistplanEntry *tensor) {
  if (tensor->target_element == tensor->shape.element)
    return DIST_CAST_NOWHERE;
  return dist_element_info(tensor->target_element)->bytes <=
                 dist_element_info(tensor->shape.element)->bytes
             ? DIST_CAST_AT_SOURCE
             : DIST_CAST_AT_TARGET;
}

DistElementType dist_entry_wire_type(const DistplanEntry *tensor) {
  return dist_entry_cast(tensor) == DIST_CAST_AT_SOURCE ? tensor->target_element
                                                        : tensor->shape.element;
}

static DistProgramTensor port_tensor(const DistplanEntry *entry, DistSide side,
                                     const DistplanPort *port) {
  DistProgramTensor tensor = {.known = true,
                              .location = dist_entry_location(entry),
                              .name = entry->name,
                              .shape = entry->shape,
                              .layout = port->layout,
                              .pieces = port->pieces.items,
                              .piece_count = port->layout ? 0 : port->pieces.count,
                              .updates = -1};
  if (side == DIST_RESULT)
    tensor.shape.element = entry->target_element;
  memcpy(tensor.extents, entry->shape.dims, sizeof tensor.extents);
  return tensor;
}

bool dist_build_signature(DistplanBuild *build) {
  const Distplan *plan = build->plan;
  for (DistSide side = DIST_ARGUMENT; side <= DIST_RESULT; side++) {
    DistProgramTensor *tensors =
        DIST_NEW(build->program.pool, DistProgramTensor, plan->port_counts[side]);
    if (!tensors)
      return false;
    build->program.tensors[side].items = tensors;
    build->program.tensors[side].count = build->program.tensors[side].capacity =
        plan->port_counts[side];
    for (size_t number = 0; number < plan->tensors.count; number++) {
      const DistplanEntry *entry = plan->tensors.items[number];
      for (size_t at = 0; at < entry->ports[side].count; at++)
        tensors[entry->ports[side].items[at]->index] =
            port_tensor(entry, side, entry->ports[side].items[at]);
    }
  }
  return true;
}

DistBuilder dist_build_rank(DistplanBuild *build, int64_t rank, const DistplanEntry *tensor) {
  return (DistBuilder){&build->program, &build->program.ranks[rank],
                       .location = dist_entry_location(tensor)};
}

DistShape dist_piece_shape(const DistplanEntry *tensor, const DistBox *box) {
  DistShape shape = tensor->shape;
  memcpy(shape.dims, box->size, (size_t)shape.dim_count * sizeof *shape.dims);
  return shape;
}

const DistView *dist_build_argument(DistBuilder *builder, size_t index, const DistShape *piece) {
  DistRankPort port = {index,
                       dist_builder_buffer(builder, DIST_BUFFER_ARGUMENT, index, piece->element,
                                           (size_t)piece->dim_count, piece->dims)};
  return port.view && DIST_PUSH(builder->program->pool, &builder->rank->ports[DIST_ARGUMENT], port)
             ? port.view
             : NULL;
}

bool dist_build_result(DistBuilder *builder, size_t index, const DistView *view) {
  return DIST_PUSH(builder->program->pool, &builder->rank->ports[DIST_RESULT],
                   (DistRankPort){index, view});
}
