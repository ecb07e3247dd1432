// Prints the dialect's attributes, leaving out whatever has its default.
#include "core/text.h"
#include "dialect/ir/attributes.h"
#include "dialect/ir/glue.h"

static void print_number(DistPrinter *printer, const char *prefix, int64_t value) {
  dist_glue_print(printer, prefix);
  if (value == DIST_DYNAMIC)
    dist_glue_print(printer, "?");
  else
    dist_glue_print_integer(printer, value);
}

static void print_list(DistPrinter *printer, const char *prefix, const int64_t *values,
                       size_t count) {
  dist_glue_print(printer, prefix);
  dist_glue_print(printer, "[");
  for (size_t i = 0; i < count; i++)
    print_number(printer, i ? ", " : "", values[i]);
  dist_glue_print(printer, "]");
}

static void print_mesh(DistPrinter *printer, MlirAttribute attr) {
  DistMeshStorage mesh = dist_glue_mesh_storage(attr);
  for (size_t axis = 0; axis < mesh.sizes.count; axis++) {
    dist_glue_print(printer, axis ? ", " : "mesh<[");
    dist_glue_print_name(printer, mesh.names[axis]);
    print_number(printer, " = ", mesh.sizes.items[axis]);
  }
  dist_glue_print(printer, "]");
  if (mesh.ranks.count)
    print_list(printer, ", ranks = ", mesh.ranks.items, mesh.ranks.count);
}

static void print_layout(DistPrinter *printer, MlirAttribute attr) {
  DistPool pool = {0};
  DistLayout layout = dist_layout_from_attr(attr);
  dist_glue_print(printer, "layout<");
  dist_glue_print_attribute(printer, dist_layout_attr_mesh(attr));
  dist_glue_print(printer, ", ");
  dist_glue_print(printer, dist_placements_text(&pool, &layout));
  dist_pool_release(&pool);
}

static void print_end(DistPrinter *printer, const int64_t *offsets, const int64_t *strides,
                      size_t dim_count) {
  print_list(printer, " at ", offsets, strides ? 1 : dim_count);
  if (strides)
    print_list(printer, " strides ", strides, dim_count);
}

static void print_route(DistPrinter *printer, MlirAttribute attr) {
  DistRoute route = dist_route_from_attr(attr);
  print_list(printer, "route<size ", route.size, route.dim_count);
  if (route.part.begin != 0 || route.part.end != route.part.count) {
    print_list(printer, ", part ", (int64_t[]){route.part.begin, route.part.end}, 2);
    print_number(printer, " of ", route.part.count);
  }
  if (route.read) {
    print_number(printer, route.rereads ? ", reread " : ", read ", route.operand);
    print_end(printer, route.read, route.read_strides, route.dim_count);
  }
  if (route.from.count)
    print_list(printer, ", from ", route.from.items, route.from.count);
  if (route.casts) {
    dist_glue_print(printer, ", as ");
    dist_glue_print(printer, dist_element_info(route.wire)->name);
  }
  if (route.fill) {
    dist_glue_print(printer, ", fill ");
    dist_glue_print_integer(printer, (int64_t)route.fill);
  } else if (dist_route_uses_reduce(&route)) {
    dist_glue_print(printer, ", reduce ");
    dist_glue_print(printer, dist_reduce_name(route.reduce));
  }
  if (route.scale_numerator != route.scale_denominator)
    print_list(printer, ", scale ", (int64_t[]){route.scale_numerator, route.scale_denominator}, 2);
  if (route.write) {
    print_number(printer, ", write ", route.result);
    print_end(printer, route.write, route.write_strides, route.dim_count);
  }
  if (route.to.count)
    print_list(printer, ", to ", route.to.items, route.to.count);
  if (route.stage != (route.from.count > 0))
    print_number(printer, ", stage ", route.stage);
}

void dist_hook_print_attribute(DistPrinter *printer, MlirAttribute attr) {
  if (dist_attr_is_mesh(attr))
    print_mesh(printer, attr);
  else if (dist_attr_is_layout(attr))
    print_layout(printer, attr);
  else
    print_route(printer, attr);
  dist_glue_print(printer, ">");
}
