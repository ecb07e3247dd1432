// Lays out a rank's arena. Buffers whose sizes are multiples of one expression in the `?` dims keep
// their proportions in every call, so each such family is packed once, in units of its expression,
// and the families lie end to end. Buffers of constant size are the family whose unit is 1.
#include "planner/memory/memory.h"
#include "planner/memory/packing.h"

enum {
  ALIGNMENT = 64,
  // Rounding a smaller multiple up would waste too much, so its unit is rounded up instead.
  LEAST_ROUNDED_MULTIPLE = 8 * ALIGNMENT,
};

typedef struct Family {
  DistSize unit;
  int64_t total;
  DIST_VECTOR(DistBlock) blocks;
  DIST_VECTOR(DistBuffer *) buffers;
} Family;

typedef struct Planner {
  DistProgram *program;
  DistPool pool;
  DIST_VECTOR(Family *) families;
  DistMap family_index;
} Planner;

static DistSize align(DistSizes *sizes, DistSize size) {
  return dist_size_multiply(sizes, dist_size_apply(sizes, DIST_SIZE_CEIL_DIVIDE, size, ALIGNMENT),
                            ALIGNMENT);
}

static Family *find_family(Planner *planner, DistSize unit) {
  Family *family = dist_map_get(&planner->family_index, &unit, sizeof unit);
  if (family)
    return family;
  family = DIST_NEW(&planner->pool, Family, 1);
  if (!family || !DIST_PUSH(&planner->pool, &planner->families, family) ||
      !dist_map_put(&planner->pool, &planner->family_index, &unit, sizeof unit, family))
    return NULL;
  family->unit = unit;
  return family;
}

static bool add_buffer(Planner *planner, DistBuffer *buffer) {
  DistSizes *sizes = &planner->program->sizes;
  DistSize unit;
  int64_t multiple = dist_size_factor(sizes, buffer->bytes, &unit);
  if (unit == 1 || multiple >= LEAST_ROUNDED_MULTIPLE)
    multiple = align(sizes, multiple);
  else if (multiple % ALIGNMENT)
    unit = align(sizes, unit);
  Family *family = find_family(planner, unit);
  if (!family)
    return false;
  family->total = dist_size_add(sizes, family->total, multiple);
  return !sizes->invalid && DIST_PUSH(&planner->pool, &family->buffers, buffer) &&
         DIST_PUSH(&planner->pool, &family->blocks,
                   (DistBlock){.size = multiple, .first = buffer->first, .last = buffer->last});
}

static bool plan(Planner *planner, DistRankProgram *rank) {
  DistSizes *sizes = &planner->program->sizes;
  for (size_t index = 0; index < rank->buffers.count; index++) {
    DistBuffer *buffer = rank->buffers.items[index];
    if (buffer->kind == DIST_BUFFER_ARENA && buffer->used && buffer->bytes != 0 &&
        !add_buffer(planner, buffer))
      return false;
  }
  for (size_t at = 0; at < planner->families.count; at++) {
    const Family *family = planner->families.items[at];
    int64_t span;
    if (!dist_pack_blocks(&planner->pool, family->blocks.items, family->blocks.count, &span))
      return false;
    for (size_t index = 0; index < family->blocks.count; index++)
      family->buffers.items[index]->offset = dist_size_add(
          sizes, rank->arena_bytes,
          dist_size_multiply(sizes, family->blocks.items[index].offset, family->unit));
    rank->arena_bytes =
        dist_size_add(sizes, rank->arena_bytes, dist_size_multiply(sizes, span, family->unit));
  }
  return true;
}

bool dist_plan_arena(DistProgram *program, DistRankProgram *rank) {
  Planner planner = {.program = program};
  bool ok = plan(&planner, rank);
  program->pool->exhausted |= planner.pool.exhausted;
  dist_pool_release(&planner.pool);
  return dist_program_check_sizes(program, rank->end) && ok;
}
