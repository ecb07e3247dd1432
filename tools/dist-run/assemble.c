// Every process walks the same slabs and holders in the same order, so sends meet their receives.
#include "tools/dist-run/assemble.h"

#include <stdlib.h>
#include <string.h>

typedef struct Holder {
  const DistrtPiece *piece;
  int dims, rank;
} Holder;

typedef struct Assembly {
  const Value *value;
  const Team *team;
  Holder *holders; // ordered by term, with one rank for each set of replicas
  int holder_count;
  char *slab, *spare;
  Total *totals;
} Assembly;

static int compare_pieces(const Holder *a, const Holder *b) {
  if (a->piece->term != b->piece->term)
    return a->piece->term < b->piece->term ? -1 : 1;
  if (a->dims == 0)
    return 0;
  size_t size = a->dims * sizeof(int64_t);
  int order = memcmp(a->piece->offsets, b->piece->offsets, size);
  return order ? order : memcmp(a->piece->shape, b->piece->shape, size);
}

static int compare_holders(const void *a, const void *b) {
  int order = compare_pieces(a, b);
  return order ? order : ((const Holder *)a)->rank - ((const Holder *)b)->rank;
}

static void list_holders(Assembly *assembly) {
  Holder *holders = assembly->holders;
  int count = 0;
  for (int rank = 0; rank < assembly->team->world; rank++) {
    const DistrtPiece *piece = distrt_tensor_holding(assembly->value->tensor, rank);
    if (piece)
      holders[count++] = (Holder){piece, assembly->value->shape.dims, rank};
  }
  qsort(holders, count, sizeof *holders, compare_holders);
  for (int i = 0; i < count; i++)
    if (i == 0 || compare_pieces(&holders[i], &holders[assembly->holder_count - 1]) != 0)
      holders[assembly->holder_count++] = holders[i];
}

// Brings what a rank holds of a slab to its places in the leader's copy.
static bool collect(Assembly *assembly, int rank, const Box *slab, ToolError *error) {
  const Team *team = assembly->team;
  Box piece, common;
  if (!value_piece(assembly->value, rank, &piece) || !box_intersect(&piece, slab, &common))
    return true;
  size_t size = assembly->value->element->bytes, bytes = shape_volume(&common.shape) * size;
  const void *elements = assembly->spare;
  bool mine = team_runs(team, rank);
  if (mine && !value_view(assembly->value, team, rank, &common, assembly->spare, &elements, error))
    return false;
  if (!team_leads(team))
    return !mine || runtime_ok(distrt_session_send(team->session, 0, elements, bytes), error);
  if (!mine &&
      !runtime_ok(distrt_session_receive(team->session, rank, bytes, assembly->spare), error))
    return false;
  box_scatter(&common, elements, slab, size, assembly->slab);
  return true;
}

static bool assemble_slab(Assembly *assembly, const Box *slab, FILE *stream, ToolError *error) {
  Terms terms = value_terms(assembly->value);
  const DistElementInfo *element = assembly->value->element;
  int64_t count = shape_volume(&slab->shape);
  bool leads = team_leads(assembly->team);
  const Holder *holder = assembly->holders, *end = holder + assembly->holder_count;
  for (int term = 0; term < terms.count; term++) {
    for (; holder < end && holder->piece->term == term; holder++)
      if (!collect(assembly, holder->rank, slab, error))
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
  if (shape_volume(&value->shape) < most)
    most = shape_volume(&value->shape) + 1;
  Assembly assembly = {
      .value = value,
      .team = team,
      .holders = calloc(team->world, sizeof(Holder)),
      .slab = calloc(most, value->element->bytes),
      .spare = calloc(most, value->element->bytes),
      .totals = calloc(value->tensor->terms > 1 ? most : 1, TOTALS_PER_ELEMENT * sizeof(Total))};
  bool ok = (assembly.holders && assembly.slab && assembly.spare && assembly.totals) ||
            TOOL_OUT_OF_MEMORY(error);
  if (ok)
    list_holders(&assembly);
  for (Slabs slabs = slabs_of(&value->shape, most); ok && !slabs.done; slabs_next(&slabs))
    ok = assemble_slab(&assembly, &slabs.slab, stream, error);
  free(assembly.holders);
  free(assembly.slab);
  free(assembly.spare);
  free(assembly.totals);
  return ok;
}

bool assemble_piece(const Value *value, const Team *team, int rank, const Box *piece, FILE *stream,
                    ToolError *error) {
  size_t size = value->element->bytes;
  void *spare = malloc(team->on_gpus ? VALUE_SLAB_BYTES : 1);
  bool ok = spare || TOOL_OUT_OF_MEMORY(error);
  for (Slabs slabs = slabs_of(&piece->shape, (int64_t)(VALUE_SLAB_BYTES / size));
       ok && !slabs.done && !ferror(stream); slabs_next(&slabs)) {
    Box part = box_moved(&slabs.slab, piece->offset);
    const void *elements;
    ok = value_view(value, team, rank, &part, spare, &elements, error);
    if (ok)
      fwrite(elements, size, shape_volume(&part.shape), stream);
  }
  free(spare);
  return ok;
}
