// Gives every rank its own form of its role's transfers. A bucket that comes again, with operands
// that lie alike on all ranks, takes the forms of its first time.
//
// The check across ranks sees those first times only. That is enough: all ranks go through the
// buckets in one order, and the check lets no message leave its bucket.
#include "planner/program/building.h"
#include "planner/roles/roles.h"

typedef struct Role {
  DistRankProgram *first;
  DistInstructions transfers; // in its instructions
  size_t next;                // the first of those in the current bucket
  DIST_VECTOR(DistRankProgram *) followers;
} Role;

typedef struct Varier {
  DistProgram *program;
  DistPool pool;
  DIST_VECTOR(Role *) roles;
  DistKey key;
  DistMap known;  // from a bucket's key to where its forms begin in each role's list
  DistMap groups; // from a step's list of ranks, which stays where it is
} Varier;

static bool list_roles(Varier *varier) {
  DistProgram *program = varier->program;
  Role **roles = DIST_NEW(&varier->pool, Role *, program->world);
  for (size_t number = 0; roles && number < program->world; number++) {
    DistRankProgram *rank = &program->ranks[number];
    if (rank->role != rank) {
      (void)DIST_PUSH(&varier->pool, &roles[rank->role->rank]->followers, rank);
      continue;
    }
    Role role = {.first = rank};
    for (size_t at = 0; at < rank->instructions.count; at++)
      if (dist_instruction_is_transfer(rank->instructions.items[at]))
        (void)DIST_PUSH(&varier->pool, &role.transfers, rank->instructions.items[at]);
    if (role.transfers.count == 0 && rank->follower_count == 0)
      continue;
    roles[number] = dist_pool_copy(&varier->pool, &role, 1, sizeof role);
    if (!roles[number] || !DIST_PUSH(&varier->pool, &varier->roles, roles[number]))
      return false;
  }
  return !varier->pool.exhausted;
}

static bool visit(Varier *varier, const DistSite *site, int64_t rank, DistTransferVisitor *visitor,
                  void *state) {
  DistPool steps = {0};
  bool ok = dist_site_visit(varier->program, site, rank, &steps, visitor, state);
  varier->pool.exhausted |= steps.exhausted;
  dist_pool_release(&steps);
  return ok;
}

static bool count_transfer(void *count, const DistTransfer *transfer,
                           const DistTransferPlans *plans) {
  (void)plans;
  *(size_t *)count += transfer->kind != DIST_TRANSFER_LOCAL;
  return true;
}

static bool count_transfers(Varier *varier, DistSite *site) {
  site->transfer_counts = DIST_NEW(&varier->pool, size_t, varier->roles.count);
  bool ok = site->transfer_counts != NULL;
  for (size_t index = 0; ok && index < varier->roles.count; index++)
    ok = visit(varier, site, varier->roles.items[index]->first->rank, count_transfer,
               &site->transfer_counts[index]);
  return ok;
}

static void spell_operands(Varier *varier, const DistInstruction *transfer) {
  dist_instruction_number_slots(transfer);
  for (size_t index = 0; index < transfer->operand_count; index++) {
    const DistView *view = transfer->operands[index].view;
    const int64_t traits[] = {view->buffer->slot, view->buffer->intermediate, view->buffer->element,
                              view->offset, (int64_t)view->dim_count};
    dist_key_add_all(&varier->pool, &varier->key, traits, sizeof traits / sizeof *traits);
    dist_key_add_all(&varier->pool, &varier->key, view->extents, view->dim_count);
    dist_key_add_all(&varier->pool, &varier->key, view->strides, view->dim_count);
  }
}

static bool report_strays(const Varier *varier, const Role *role) {
  return dist_program_fail(varier->program, role->first->end,
                           "the transfers of rank %u are not those of the program's reshards; this "
                           "is a fault in Dist",
                           role->first->rank);
}

static bool spell_bucket(Varier *varier, const DistSite *site) {
  varier->key.count = 0;
  dist_key_add(&varier->pool, &varier->key, (intptr_t)site);
  for (size_t index = 0; index < varier->roles.count; index++) {
    const Role *role = varier->roles.items[index];
    if (site->transfer_counts[index] > role->transfers.count - role->next)
      return report_strays(varier, role);
    for (size_t at = 0; at < site->transfer_counts[index]; at++)
      spell_operands(varier, role->transfers.items[role->next + at]);
  }
  return !varier->pool.exhausted;
}

typedef struct Follower {
  Varier *varier;
  DistRankProgram *rank;
} Follower;

static DistGroup *find_group(Varier *varier, DistBuilder *builder, DistRanks ranks) {
  DistGroup *group = dist_map_get(&varier->groups, (const void *)&ranks.items, sizeof ranks.items);
  if (group)
    return group;
  group = dist_builder_group(builder, ranks.items, ranks.count);
  return group && dist_map_put(&varier->pool, &varier->groups, (const void *)&ranks.items,
                               sizeof ranks.items, group)
             ? group
             : NULL;
}

static bool vary_transfer(void *state, const DistTransfer *transfer,
                          const DistTransferPlans *plans) {
  const Follower *follower = state;
  if (transfer->kind == DIST_TRANSFER_LOCAL)
    return true;
  DistRankProgram *rank = follower->rank;
  const DistInstruction *model = rank->role->transfers.items[rank->transfers.count];
  DistBuilder builder = {follower->varier->program, rank, .location = model->location};
  DistGroup *group = model->group ? find_group(follower->varier, &builder, transfer->group) : NULL;
  return (group || !model->group) &&
         dist_builder_vary(&builder, model, transfer, plans->operands.count, group);
}

static bool add_forms(Varier *varier, const DistSite *site, const Role *role, size_t count) {
  for (size_t at = 0; at < count; at++) {
    DistInstruction *transfer = role->transfers.items[role->next + at];
    transfer->bucket = varier->known.count;
    if (!dist_rank_list_transfer(varier->program, role->first, transfer))
      return false;
  }
  for (size_t at = 0; count > 0 && at < role->followers.count; at++) {
    Follower follower = {varier, role->followers.items[at]};
    if (!visit(varier, site, follower.rank->rank, vary_transfer, &follower))
      return false;
  }
  return true;
}

static bool vary_bucket(Varier *varier, DistSite *site) {
  if ((!site->transfer_counts && !count_transfers(varier, site)) || !spell_bucket(varier, site))
    return false;
  size_t *starts = dist_map_find(&varier->known, &varier->key);
  bool is_new = !starts;
  if (is_new) {
    starts = DIST_NEW(&varier->pool, size_t, varier->roles.count);
    if (!starts || !dist_map_add(&varier->pool, &varier->known, &varier->key, starts))
      return false;
  }
  for (size_t index = 0; index < varier->roles.count; index++) {
    Role *role = varier->roles.items[index];
    size_t count = site->transfer_counts[index];
    if (is_new)
      starts[index] = role->first->transfers.count;
    if (is_new && !add_forms(varier, site, role, count))
      return false;
    for (size_t at = 0; !is_new && at < count; at++) {
      role->transfers.items[role->next + at]->form = starts[index] + at;
      role->first->transfers.items[starts[index] + at]->uses++;
    }
    role->next += count;
  }
  return true;
}

static bool list_the_rest(Varier *varier, Role *role) {
  if (role->next < role->transfers.count && role->followers.count > 0)
    return report_strays(varier, role);
  for (; role->next < role->transfers.count; role->next++)
    if (!dist_rank_list_transfer(varier->program, role->first, role->transfers.items[role->next]))
      return false;
  return true;
}

bool dist_roles_vary_transfers(DistRoles *roles) {
  Varier varier = {.program = roles->program};
  bool ok = list_roles(&varier);
  for (size_t at = 0; ok && at < roles->visits.count; at++)
    ok = vary_bucket(&varier, roles->visits.items[at]);
  for (size_t index = 0; ok && index < varier.roles.count; index++)
    ok = list_the_rest(&varier, varier.roles.items[index]);
  roles->program->pool->exhausted |= varier.pool.exhausted;
  dist_pool_release(&varier.pool);
  return ok;
}
