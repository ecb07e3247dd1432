#include "planner/roles/roles.h"

// Counts each role's ranks, and drops those that are alone from the list.
static void keep_sharers(DistRoles *roles) {
  DistRankProgram *ranks = roles->program->ranks;
  uint32_t *sharers = roles->sharers.items;
  size_t kept = 0;
  for (size_t at = 0; at < roles->sharers.count; at++) {
    ranks[sharers[at]].follower_count = 0;
    ranks[sharers[at]].role->follower_count += ranks[sharers[at]].role != &ranks[sharers[at]];
  }
  for (size_t at = 0; at < roles->sharers.count; at++)
    if (ranks[sharers[at]].role->follower_count > 0)
      sharers[kept++] = sharers[at];
  roles->sharers.count = kept;
}

bool dist_roles_share(DistRoles *roles, const bool *marked) {
  DistProgram *program = roles->program;
  for (uint32_t rank = 0; rank < program->world; rank++) {
    if (!marked[rank])
      continue;
    if (!DIST_PUSH(program->pool, &roles->sharers, rank))
      return false;
    program->ranks[rank].role = &program->ranks[roles->sharers.items[0]];
  }
  keep_sharers(roles);
  return true;
}

bool dist_roles_split(DistRoles *roles, DistRankSpeller *spell, void *state) {
  DistProgram *program = roles->program;
  DistPool pool = {0};
  DistMap firsts = {0};
  DistKey key = {0};
  bool ok = true;
  for (size_t at = 0; ok && at < roles->sharers.count; at++) {
    DistRankProgram *rank = &program->ranks[roles->sharers.items[at]];
    key.count = 0;
    dist_key_add(&pool, &key, rank->role->rank);
    ok = spell(state, rank->rank, &pool, &key) && !pool.exhausted;
    DistRankProgram *first = ok ? dist_map_find(&firsts, &key) : NULL;
    rank->role = first ? first : rank;
    ok = ok && (first || dist_map_add(&pool, &firsts, &key, rank));
  }
  program->pool->exhausted |= pool.exhausted;
  dist_pool_release(&pool);
  if (ok)
    keep_sharers(roles);
  return ok;
}

typedef struct Placed {
  const DistShape *shape;
  const DistLayout *layout;
} Placed;

static bool spell_piece(void *state, int64_t rank, DistPool *pool, DistKey *key) {
  const Placed *tensor = state;
  DistShape piece;
  bool is_held = dist_layout_local_shape(tensor->layout, tensor->shape, rank, &piece);
  dist_key_add(pool, key, is_held);
  // The sizes of such pieces, and of what others take from them, are each rank's own formulas.
  dist_key_add(pool, key, dist_layout_cuts_dynamic(tensor->layout, tensor->shape) ? rank : 0);
  dist_key_add_all(pool, key, piece.dims, is_held ? (size_t)piece.dim_count : 0);
  return true;
}

bool dist_roles_split_by_piece(DistRoles *roles, const DistShape *shape, const DistLayout *layout) {
  return dist_roles_split(roles, spell_piece, &(Placed){shape, layout});
}
