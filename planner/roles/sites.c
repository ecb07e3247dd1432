// Plans each distinct bucket for every rank, to see which ranks it gives like instructions.
#include "planner/reshard/request.h"
#include "planner/roles/roles.h"

bool dist_site_visit(DistProgram *program, const DistSite *site, int64_t rank, DistPool *pool,
                     DistTransferVisitor *visit, void *state) {
  DistBucket bucket = {pool,        rank,  DIST_NEW(pool, DistTensorPlan, site->count),
                       site->count, visit, state};
  for (size_t index = 0; bucket.plans && index < site->count; index++) {
    DistRequest *request = site->tensors[index].request;
    if (dist_bucket_plan(&bucket, index, site->tensors[index]))
      continue;
    // A request that fails with no error has run out of memory, perhaps in a pool of its own.
    program->pool->exhausted |= !request->error;
    return dist_program_fail(program, site->location, "%s", dist_request_error(request));
  }
  return bucket.plans && dist_bucket_visit_transfers(&bucket);
}

typedef struct Speller {
  DistProgram *program;
  const DistSite *site;
  int64_t rank;
  DistPool *pool;
  DistKey *key;
} Speller;

static void spell_tensors(const Speller *speller, const DistTensorPlans *plans) {
  dist_key_add(speller->pool, speller->key, (int64_t)plans->count);
  for (size_t at = 0; at < plans->count; at++) {
    dist_key_add(speller->pool, speller->key, plans->items[at]->index);
    dist_key_add(speller->pool, speller->key, (int64_t)plans->items[at]->source);
  }
}

static void spell_result(const Speller *speller, const DistTensorPlan *plan) {
  size_t dim_count = (size_t)plan->shape.dim_count;
  DistShape piece;
  if (dist_layout_local_shape(plan->step->dst, &plan->shape, speller->rank, &piece))
    dist_key_add_all(speller->pool, speller->key, piece.dims, dim_count);
  dist_key_add_all(speller->pool, speller->key, plan->step->split,
                   plan->step->split ? dim_count : 0);
  dist_key_add_all(speller->pool, speller->key, plan->step->concat,
                   plan->step->concat ? dim_count : 0);
}

// Copies are a role's own instructions. So are those that make an operand dense for strided reads.
static void spell_routes(const Speller *speller, const DistTransfer *transfer, size_t operands) {
  DistKey *key = speller->key;
  size_t strided = key->count, copies = strided + operands;
  for (size_t at = strided; at <= copies; at++)
    dist_key_add(speller->pool, key, 0);
  for (size_t at = 0; at < transfer->route_count && !speller->pool->exhausted; at++) {
    const DistRoute *route = &transfer->routes[at];
    if (transfer->kind == DIST_TRANSFER_LOCAL || route->rereads) {
      key->items[copies]++;
      dist_route_spell(speller->pool, key, route);
    } else if (route->read_strides) {
      key->items[strided + (size_t)route->operand] = true;
    }
  }
}

// All but what dist_builder_vary takes from the rank's own transfer.
static bool spell_transfer(void *state, const DistTransfer *transfer,
                           const DistTransferPlans *plans) {
  const Speller *speller = state;
  const int64_t traits[] = {transfer->kind,     transfer->reduce,       transfer->padded,
                            transfer->in_place, transfer->intermediate, plans->first->index};
  dist_key_add_all(speller->pool, speller->key, traits, sizeof traits / sizeof *traits);
  spell_tensors(speller, &plans->operands);
  spell_tensors(speller, &plans->results);
  for (size_t at = 0; at < plans->results.count; at++)
    spell_result(speller, plans->results.items[at]);
  spell_routes(speller, transfer, plans->operands.count);
  return true;
}

static bool spell_site(void *state, int64_t rank, DistPool *pool, DistKey *key) {
  Speller speller = *(const Speller *)state;
  speller.rank = rank;
  speller.pool = pool;
  speller.key = key;
  DistPool steps = {0};
  bool ok = dist_site_visit(speller.program, speller.site, rank, &steps, spell_transfer, &speller);
  pool->exhausted |= steps.exhausted;
  dist_pool_release(&steps);
  return ok;
}

bool dist_roles_add_bucket(DistRoles *roles, const DistBucketTensor *tensors, size_t count,
                           DistLocation location) {
  DistPool *pool = roles->program->pool;
  DistSite *site = dist_map_get(&roles->sites, tensors, count * sizeof *tensors);
  if (site)
    return DIST_PUSH(pool, &roles->visits, site);
  DistSite first = {dist_pool_copy(pool, tensors, count, sizeof *tensors), count, location, NULL};
  site = dist_pool_copy(pool, &first, 1, sizeof first);
  return site && site->tensors && DIST_PUSH(pool, &roles->visits, site) &&
         dist_map_put(pool, &roles->sites, tensors, count * sizeof *tensors, site) &&
         dist_roles_split(roles, spell_site, &(Speller){roles->program, .site = site});
}
