// Every process walks the same slabs and holders in the same order, so sends meet their receives.
#include "tools/dist-run/assemble.h"

#include "core/pool.h"

#include <stdlib.h>
#include <string.h>

typedef struct Holder {
  ValueBox held;
  int term, rank;
} Holder;

typedef struct Assembly {
  const Value *value;
  const Team *team;
  DistPool pool;
  DIST_VECTOR(Holder) holders; // ordered by term, with one rank for each box of it
  char *slab, *spare;
  Total *totals;
} Assembly;

static int compare_boxes(const Holder *a, const Holder *b) {
  if (a->term != b->term)
    return a->term < b->term ? -1 : 1;
  size_t size = a->held.box.dim_count * sizeof(int64_t);
  int order = memcmp(a->held.box.offset, b->held.box.offset, size);
  return order ? order : memcmp(a->held.box.size, b->held.box.size, size);
}

static int compare_holders(const void *a, const void *b) {
  int order = compare_boxes(a, b);
  return order ? order : ((const Holder *)a)->rank - ((const Holder *)b)->rank;
}

static bool list_holders(Assembly *assembly, ToolError *error) {
  bool ok = true;
  for (int rank = 0; ok && rank < assembly->team->world; rank++) {
    ValueBoxes boxes;
    ok = value_boxes(assembly->value, rank, &boxes, error);
    for (size_t i = 0; ok && i < boxes.count; i++) {
      Holder holder = {boxes.items[i], distrt_tensor_holding(assembly->value->tensor, rank)->term,
                       rank};
      ok = DIST_PUSH(&assembly->pool, &assembly->holders, holder) || TOOL_OUT_OF_MEMORY(error);
    }
    free(boxes.items);
  }
  Holder *holders = assembly->holders.items;
  if (!ok || !holders)
    return ok;
  qsort(holders, assembly->holders.count, sizeof *holders, compare_holders);
  size_t count = 1;
  for (size_t i = 1; i < assembly->holders.count; i++)
    if (compare_boxes(&holders[i], &holders[count - 1]) != 0)
      holders[count++] = holders[i];
  assembly->holders.count = count;
  return true;
}

// Brings what a holder has of a slab to its places in the leader's copy.
static bool collect(Assembly *assembly, const Holder *holder, const DistBox *slab,
                    ToolError *error) {
  const Team *team = assembly->team;
  int rank = holder->rank;
  DistBox common;
  if (!dist_box_intersect(&holder->held.box, slab, &common))
    return true;
  DistBox local = dist_box_moved(&common, holder->held.shift);
  size_t size = assembly->value->element->bytes, bytes = dist_box_volume(&common) * size;
  const void *elements = assembly->spare;
  bool mine = team_runs(team, rank);
  if (mine && !value_view(assembly->value, team, rank, &local, assembly->spare, &elements, error))
    return false;
  if (!team_leads(team))
    return !mine || runtime_ok(distrt_session_send(team->session, 0, elements, bytes), error);
  if (!mine &&
      !runtime_ok(distrt_session_receive(team->session, rank, bytes, assembly->spare), error))
    return false;
  dist_box_scatter(&common, elements, slab, size, assembly->slab);
  return true;
}

static bool assemble_slab(Assembly *assembly, const DistBox *slab, FILE *stream, ToolError *error) {
  Terms terms = value_terms(assembly->value);
  const DistElementInfo *element = assembly->value->element;
  int64_t count = dist_box_volume(slab);
  bool leads = team_leads(assembly->team);
  const Holder *holders = assembly->holders.items;
  size_t next = 0;
  for (int term = 0; term < terms.count; term++) {
    for (; next < assembly->holders.count && holders[next].term == term; next++)
      if (!collect(assembly, &holders[next], slab, error))
        return false;
    if (leads && terms.count > 1)
      terms_add(&terms, term, element, assembly->slab, count, assembly->totals);
  }
  if (leads && terms.count > 1)
    terms_finish(&terms, element, assembly->totals, count, assembly->slab);
  if (leads && !ferror(stream))
    fwrite(assembly->slab, element->bytes, count, stream);
  return true;
}

bool assemble_whole(const Value *value, const Team *team, FILE *stream, ToolError *error) {
  int64_t most = VALUE_SLAB_BYTES / (TOTALS_PER_ELEMENT * sizeof(Total));
  if (dist_box_volume(&value->shape) < most)
    most = dist_box_volume(&value->shape) + 1;
  Assembly assembly = {
      .value = value,
      .team = team,
      .slab = calloc(most, value->element->bytes),
      .spare = calloc(most, value->element->bytes),
      .totals = calloc(value->tensor->terms > 1 ? most : 1, TOTALS_PER_ELEMENT * sizeof(Total))};
  bool ok = (assembly.slab && assembly.spare && assembly.totals) || TOOL_OUT_OF_MEMORY(error);
  ok = ok && list_holders(&assembly, error);
  for (DistSlabs slabs = dist_slabs_of(&value->shape, most); ok && !slabs.done;
       dist_slabs_next(&slabs))
    ok = assemble_slab(&assembly, &slabs.slab, stream, error);
  dist_pool_release(&assembly.pool);
  free(assembly.slab);
  free(assembly.spare);
  free(assembly.totals);
  return ok;
}

bool assemble_piece(const Value *value, const Team *team, int rank, const DistBox *piece,
                    FILE *stream, ToolError *error) {
  size_t size = value->element->bytes;
  void *spare = malloc(team->on_gpus ? VALUE_SLAB_BYTES : 1);
  bool ok = spare || TOOL_OUT_OF_MEMORY(error);
  for (DistSlabs slabs = dist_slabs_of(piece, (int64_t)(VALUE_SLAB_BYTES / size));
       ok && !slabs.done && !ferror(stream); dist_slabs_next(&slabs)) {
    const void *elements;
    ok = value_view(value, team, rank, &slabs.slab, spare, &elements, error);
    if (ok)
      fwrite(elements, size, dist_box_volume(&slabs.slab), stream);
  }
  free(spare);
  return ok;
}
