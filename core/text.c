#include "core/text.h"

#include <inttypes.h>
#include <stdio.h>

static const char NO_MEMORY[] = "(out of memory)";

const char *dist_text(DistPool *pool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = dist_pool_vformat(pool, format, arguments);
  va_end(arguments);
  return text ? text : NO_MEMORY;
}

const char *dist_element_list_text(DistPool *pool, const char *last_separator) {
  const char *text = dist_element_info(0)->name;
  for (int type = 1; type < DIST_ELEMENT_TYPE_COUNT; type++)
    text =
        dist_text(pool, "%s%s%s", text, type + 1 < DIST_ELEMENT_TYPE_COUNT ? ", " : last_separator,
                  dist_element_info((DistElementType)type)->name);
  return text;
}

const char *dist_shape_text(DistPool *pool, const DistShape *shape) {
  const char *dims = "";
  for (int dim = 0; dim < shape->dim_count; dim++)
    dims = shape->dims[dim] == DIST_DYNAMIC
               ? dist_text(pool, "%s?x", dims)
               : dist_text(pool, "%s%" PRId64 "x", dims, shape->dims[dim]);
  return dist_text(pool, "tensor<%s%s>", dims, dist_element_info(shape->element)->name);
}

const char *dist_box_text(DistPool *pool, const DistBox *box) {
  const char *ranges = "";
  for (int dim = 0; dim < box->dim_count; dim++)
    ranges = dist_text(pool, "%s%s%" PRId64 ":%" PRId64, ranges, dim ? ", " : "", box->offset[dim],
                       box->offset[dim] + box->size[dim]);
  return dist_text(pool, "[%s]", ranges);
}

const char *dist_placement_text(DistPool *pool, DistPlacement placement) {
  if (placement.kind == DIST_REPLICATE)
    return "replicate";
  if (placement.kind == DIST_PARTIAL)
    return dist_text(pool, "partial(%s)", dist_reduce_name(placement.reduce));
  if (placement.order == 0)
    return dist_text(pool, "shard(%" PRId64 ")", placement.dim);
  return dist_text(pool, "shard(%" PRId64 ", order = %" PRId64 ")", placement.dim, placement.order);
}

const char *dist_placements_text(DistPool *pool, const DistLayout *layout) {
  const char *list = "";
  for (int axis = 0; axis < layout->mesh.axis_count; axis++)
    list = dist_text(pool, "%s%s%s", list, axis ? ", " : "",
                     dist_placement_text(pool, layout->placements[axis]));
  return dist_text(pool, "[%s]", list);
}

static const char *ranks_text(DistPool *pool, const DistMesh *mesh) {
  enum { LONGEST_ENTRY = sizeof ", -9223372036854775808" };
  DistMesh in_order = *mesh;
  in_order.ranks = NULL;
  if (dist_mesh_same_ranks(mesh, &in_order))
    return "";
  size_t count = (size_t)dist_mesh_size(mesh), length = 0;
  char *list = dist_pool_alloc(pool, count, LONGEST_ENTRY);
  if (!list)
    return NO_MEMORY;
  for (size_t i = 0; i < count; i++)
    length +=
        (size_t)snprintf(list + length, LONGEST_ENTRY, "%s%" PRId64, i ? ", " : "", mesh->ranks[i]);
  return dist_text(pool, ", ranks = [%s]", list);
}

const char *dist_axes_text(DistPool *pool, const DistMesh *mesh) {
  const char *axes = "";
  for (int axis = 0; axis < mesh->axis_count; axis++)
    axes = dist_text(pool, "%s%s%s = %" PRId64, axes, axis ? ", " : "",
                     mesh->names[axis] ? mesh->names[axis] : dist_text(pool, "a%d", axis),
                     mesh->sizes[axis]);
  return axes;
}

const char *dist_mesh_text(DistPool *pool, const DistMesh *mesh) {
  return dist_text(pool, "#dist.mesh<[%s]%s>", dist_axes_text(pool, mesh), ranks_text(pool, mesh));
}

const char *dist_layout_text(DistPool *pool, const DistLayout *layout) {
  return dist_text(pool, "#dist.layout<%s, %s>", dist_mesh_text(pool, &layout->mesh),
                   dist_placements_text(pool, layout));
}
