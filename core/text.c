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

// A text that grows in time linear in its length.
typedef struct Writer {
  DistPool *pool;
  size_t most_items; // of one shard's parts and ranges
  DIST_VECTOR(char) text;
} Writer;

static void write_text(Writer *writer, const char *text) {
  while (*text && DIST_PUSH(writer->pool, &writer->text, *text))
    text++;
}

static void write_number(Writer *writer, const char *prefix, int64_t number) {
  char digits[sizeof "-9223372036854775808"];
  (void)snprintf(digits, sizeof digits, "%" PRId64, number);
  write_text(writer, prefix);
  write_text(writer, digits);
}

// Starts item `index` of a list. False, after a "...", once `written` items are too many.
static bool begin_item(Writer *writer, size_t index, size_t written) {
  write_text(writer, index ? ", " : "");
  if (written >= writer->most_items)
    write_text(writer, "...");
  return written < writer->most_items;
}

static void write_ranges(Writer *writer, const DistShardSpec *spec) {
  const DistRange *list = spec->ranges;
  write_text(writer, ", ranges = [");
  for (size_t i = 0, written = 0; i < spec->list_count && begin_item(writer, i, written); i++) {
    size_t count = (size_t)spec->range_counts[i];
    write_text(writer, "[");
    for (size_t j = 0; j < count && begin_item(writer, j, written + j); j++) {
      write_number(writer, "", list[j].begin);
      write_number(writer, ":", list[j].end);
    }
    write_text(writer, "]");
    written += count ? count : 1;
    list += count;
  }
  write_text(writer, "]");
}

static void write_shard(Writer *writer, DistPlacement placement) {
  DistShardSpec spec;
  dist_shard_options_spec(writer->pool, placement.options, &spec);
  write_number(writer, "shard(", placement.dim);
  if (placement.order)
    write_number(writer, ", order = ", placement.order);
  if (spec.parts) {
    write_text(writer, ", parts = [");
    for (size_t i = 0; i < spec.part_count && begin_item(writer, i, i); i++)
      write_number(writer, "", spec.parts[i]);
    write_text(writer, "]");
  }
  if (spec.split)
    write_number(writer, ", split = ", spec.split);
  if (spec.unit)
    write_number(writer, ", unit = ", spec.unit);
  if (spec.repeat)
    write_text(writer, ", repeat");
  if (spec.range_counts)
    write_ranges(writer, &spec);
  write_text(writer, ")");
}

static const char *placements_text(DistPool *pool, const DistPlacement *placements, int count,
                                   size_t most_items) {
  Writer writer = {.pool = pool, .most_items = most_items};
  for (int i = 0; i < count; i++) {
    write_text(&writer, i ? ", " : "");
    if (placements[i].kind == DIST_SHARD)
      write_shard(&writer, placements[i]);
    else if (placements[i].kind == DIST_PARTIAL)
      write_text(&writer, dist_text(pool, "partial(%s)", dist_reduce_name(placements[i].reduce)));
    else
      write_text(&writer, "replicate");
  }
  return DIST_PUSH(pool, &writer.text, '\0') && !pool->exhausted ? writer.text.items : NO_MEMORY;
}

enum { BRIEF_ITEMS = 8 };

const char *dist_placement_text(DistPool *pool, DistPlacement placement) {
  return placements_text(pool, &placement, 1, BRIEF_ITEMS);
}

const char *dist_placements_text(DistPool *pool, const DistLayout *layout) {
  return dist_text(pool, "[%s]",
                   placements_text(pool, layout->placements, layout->mesh.axis_count, SIZE_MAX));
}

const char *dist_placements_brief(DistPool *pool, const DistLayout *layout) {
  return dist_text(pool, "[%s]",
                   placements_text(pool, layout->placements, layout->mesh.axis_count, BRIEF_ITEMS));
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
