// The public calls. Each reads its input with a pool of its own, and keeps only what is accepted.
#include "planner/library/plan.h"

#include "core/text.h"
#include "planner/library/grid.h"
#include "planner/library/read.h"
#include "planner/stages/stages.h"
#include "runtime/format/status.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)DISTPLAN_SOURCE == (int)DIST_ARGUMENT &&
                   (int)DISTPLAN_TARGET == (int)DIST_RESULT,
               "sides are numbered alike");

#define INVALID(...) distrt_error(DISTRT_INVALID_ARGUMENT, __VA_ARGS__)

// Releases the pool that the problem, if there is one, is in.
static DistrtStatus conclude(DistPool *reading, const char *problem) {
  DistrtStatus status = reading->exhausted ? distrt_out_of_memory()
                        : problem          ? INVALID("%s", problem)
                                           : NULL;
  dist_pool_release(reading);
  return status;
}

DistrtStatus distplan_create(int world_size, const DistplanOptions *options, Distplan **out_plan) {
  if (!out_plan)
    return INVALID("out_plan is NULL");
  *out_plan = NULL;
  if (world_size < 1 || world_size > DIST_MOST_BUSY_RANKS)
    return INVALID("a plan takes 1 to %d ranks, not %d", DIST_MOST_BUSY_RANKS, world_size);
  DistPool reading = {0};
  DistplanOptions read;
  DISTRT_TRY(conclude(&reading, dist_read_options(&reading, options, &read)));
  *out_plan = malloc(sizeof **out_plan);
  if (!*out_plan)
    return distrt_out_of_memory();
  **out_plan = (Distplan){.world = world_size,
                          .cuda = read.target == DISTRT_TARGET_CUDA,
                          .max_scratch = read.max_scratch,
                          .ranks_per_node = read.ranks_per_node};
  return NULL;
}

void distplan_destroy(Distplan *plan) {
  if (!plan)
    return;
  dist_pool_release(&plan->pool);
  free(plan->file);
  free(plan);
}

// A plan that ran out of memory may hold half of an addition, so it stays failed.
static DistrtStatus check_plan(const Distplan *plan) {
  if (!plan)
    return INVALID("the plan is NULL");
  return plan->pool.exhausted ? distrt_out_of_memory() : NULL;
}

static DistrtStatus finish_change(Distplan *plan, size_t number, int *out_number) {
  free(plan->file);
  plan->file = NULL;
  if (out_number)
    *out_number = (int)number;
  return check_plan(plan);
}

static const char *tensor_label(DistPool *pool, const char *name, size_t number) {
  return *name ? dist_text(pool, "tensor '%s'", name) : dist_text(pool, "tensor %zu", number);
}

DistrtStatus distplan_add_tensor(Distplan *plan, const DistplanTensor *tensor, int *out_tensor) {
  DISTRT_TRY(check_plan(plan));
  DistPool reading = {0}, *pool = &plan->pool;
  DistplanEntry entry = {0};
  size_t number = plan->tensors.count;
  const char *problem =
      dist_read_tensor(&reading, tensor, &entry.name, &entry.shape, &entry.target_element);
  if (problem)
    problem = dist_text(&reading, "%s: %s", tensor_label(&reading, entry.name, number), problem);
  DISTRT_TRY(conclude(&reading, problem));
  entry.name = dist_text(pool, "%s", entry.name);
  entry.label = tensor_label(pool, entry.name, number);
  (void)DIST_PUSH(pool, &plan->tensors, dist_pool_copy(pool, &entry, 1, sizeof entry));
  return finish_change(plan, number, out_tensor);
}

static DistrtStatus check_place(const Distplan *plan, int tensor, DistplanSide side) {
  DISTRT_TRY(check_plan(plan));
  if (tensor < 0 || (size_t)tensor >= plan->tensors.count)
    return INVALID("there is no tensor %d; the plan has %zu", tensor, plan->tensors.count);
  return (unsigned)side <= DISTPLAN_TARGET ? NULL : INVALID("%d is not a DistplanSide", (int)side);
}

static DistrtStatus in_context(DistrtStatus status, const DistplanEntry *entry, DistplanSide side,
                               const char *what) {
  return distrt_status_wrap(status, "%s: a %s %s", entry->label,
                            side == DISTPLAN_SOURCE ? "source" : "target", what);
}

static DistplanPort *add_port(Distplan *plan, DistplanEntry *entry, DistplanSide side) {
  DistplanPort *port = DIST_NEW(&plan->pool, DistplanPort, 1);
  if (!port || !DIST_PUSH(&plan->pool, &entry->ports[side], port))
    return NULL;
  port->index = plan->port_counts[side]++;
  return port;
}

// A program has one piece of a port on each rank, so the ranks' first pieces share a port, as do
// their second ones, and so on.
static DistplanPort *next_port(Distplan *plan, int tensor, DistplanSide side, int64_t rank) {
  DistplanEntry *entry = plan->tensors.items[tensor];
  const int key[] = {tensor, (int)side, (int)rank};
  DistplanPort *last = dist_map_get(&plan->last_ports, key, sizeof key);
  DistplanPort **next = last ? &last->next_of_pieces : &entry->first_of_pieces[side];
  if (!*next)
    *next = add_port(plan, entry, side);
  return dist_map_put(&plan->pool, &plan->last_ports, key, sizeof key, *next) ? *next : NULL;
}

DistrtStatus distplan_add_piece(Distplan *plan, int tensor, DistplanSide side,
                                const DistplanPiece *piece, int *out_index) {
  DISTRT_TRY(check_place(plan, tensor, side));
  const DistplanEntry *entry = plan->tensors.items[tensor];
  DistPool reading = {0}, *pool = &plan->pool;
  DistRankPiece kept = {0};
  const char *problem =
      dist_read_piece(&reading, piece, &entry->shape, plan->world, (DistSide)side, &kept);
  const int64_t **lists[] = {&kept.offset, &kept.size, &kept.strides};
  for (size_t at = 0; !problem && at < sizeof lists / sizeof *lists; at++)
    if (*lists[at])
      *lists[at] =
          dist_pool_copy(pool, *lists[at], (size_t)entry->shape.dim_count, sizeof(int64_t));
  DISTRT_TRY(in_context(conclude(&reading, problem), entry, side, "piece"));
  DistplanPort *port = next_port(plan, tensor, side, kept.rank);
  if (!port || !DIST_PUSH(pool, &port->pieces, kept))
    return distrt_out_of_memory();
  return finish_change(plan, port->index, out_index);
}

// NULL if either pool runs out.
static const DistLayout *intern_layout(Distplan *plan, DistPool *reading, DistLayout layout) {
  DistPool *pool = &plan->pool;
  const char *key = dist_layout_text(reading, &layout);
  if (reading->exhausted)
    return NULL;
  DistLayout *kept = dist_map_get(&plan->layouts, key, strlen(key));
  if (kept)
    return kept;
  if (layout.mesh.ranks)
    layout.mesh.ranks = dist_pool_copy(pool, layout.mesh.ranks,
                                       (size_t)dist_mesh_size(&layout.mesh), sizeof(int64_t));
  for (int axis = 0; axis < layout.mesh.axis_count; axis++) {
    const DistShardOptions **options = &layout.placements[axis].options;
    if (*options)
      *options = dist_pool_copy(pool, *options, 1, dist_shard_options_bytes(*options));
  }
  kept = dist_pool_copy(pool, &layout, 1, sizeof layout);
  return dist_map_put(pool, &plan->layouts, key, strlen(key), kept) ? kept : NULL;
}

DistrtStatus distplan_add_layout(Distplan *plan, int tensor, DistplanSide side,
                                 const DistplanLayout *layout, int *out_index) {
  DISTRT_TRY(check_place(plan, tensor, side));
  DistplanEntry *entry = plan->tensors.items[tensor];
  DistPool reading = {0};
  DistLayout read = {0};
  const char *problem = dist_read_layout(&reading, layout, &entry->shape, plan->world, &read);
  const DistLayout *kept = problem ? NULL : intern_layout(plan, &reading, read);
  DISTRT_TRY(in_context(conclude(&reading, problem), entry, side, "layout"));
  DistplanPort *port = kept ? add_port(plan, entry, side) : NULL;
  if (!port)
    return distrt_out_of_memory();
  port->layout = kept;
  return finish_change(plan, port->index, out_index);
}

bool dist_entry_has_partial(const DistplanEntry *entry) {
  for (DistSide side = DIST_ARGUMENT; side <= DIST_RESULT; side++)
    for (size_t at = 0; at < entry->ports[side].count; at++) {
      const DistLayout *layout = entry->ports[side].items[at]->layout;
      if (layout && dist_layout_addends(layout) > 1)
        return true;
    }
  return false;
}

// The rules plan each tensor by itself. Lists of boxes even out the replicas' sending over all
// tensors, which is worth their time while the ranks are few.
static bool keeps_boxes(const Distplan *plan, const DistplanEntry *entry) {
  enum { FEW_RANKS = 64 };
  const DistLayout *source =
      entry->ports[DIST_ARGUMENT].count ? entry->ports[DIST_ARGUMENT].items[0]->layout : NULL;
  return dist_entry_has_partial(entry) ||
         (plan->world <= FEW_RANKS && source && dist_layout_axes(source, DIST_REPLICATE));
}

static DistrtStatus find_grids(Distplan *plan, const DistplanEntry *entry) {
  bool may_take_rules =
      entry->ports[DIST_ARGUMENT].count == 1 && entry->ports[DIST_RESULT].count == 1;
  for (DistSide side = DIST_ARGUMENT; side <= DIST_RESULT; side++)
    for (DistplanPort *port = entry->first_of_pieces[side]; port; port = port->next_of_pieces) {
      DistPool reading = {0};
      DistLayout grid;
      port->layout = may_take_rules && dist_port_grid(&reading, port, &entry->shape, &grid)
                         ? intern_layout(plan, &reading, grid)
                         : NULL;
      port->layout = port->layout && keeps_boxes(plan, entry) ? NULL : port->layout;
      DISTRT_TRY(conclude(&reading, NULL));
    }
  return check_plan(plan);
}

DistrtStatus distplan_serialize(Distplan *plan, const void **out_data, size_t *out_bytes) {
  if (!out_data || !out_bytes)
    return INVALID("out_data or out_bytes is NULL");
  *out_data = NULL;
  *out_bytes = 0;
  DISTRT_TRY(check_plan(plan));
  for (size_t number = 0; !plan->file && number < plan->tensors.count; number++)
    DISTRT_TRY(find_grids(plan, plan->tensors.items[number]));
  if (!plan->file)
    DISTRT_TRY(dist_build_file(plan, &plan->file, &plan->file_bytes));
  *out_data = plan->file;
  *out_bytes = plan->file_bytes;
  return NULL;
}

DistrtStatus distplan_build(Distplan *plan, DistrtProgram **out_program) {
  if (!out_program)
    return INVALID("out_program is NULL");
  *out_program = NULL;
  const void *data = NULL;
  size_t bytes = 0;
  DISTRT_TRY(distplan_serialize(plan, &data, &bytes));
  return distrt_program_load_memory(data, bytes, out_program);
}
