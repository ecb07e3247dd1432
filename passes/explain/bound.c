// Values that are joined by views, reshards and barriers form a family. One that only arguments
// enter and only results leave is *closed*, and is bounded as a whole.
#include "passes/explain/bound.h"

#include "core/text.h"
#include "passes/explain/names.h"
#include "passes/propagate/layout_check.h"
#include "passes/reshard/plans.h"
#include "planner/program/usage.h"

#include <string.h>

// One tensor of a reshard or bucket.
typedef struct Hop {
  MlirValue result;
  DistRequest *request;
  DistSummary summary;
} Hop;

typedef struct Family {
  bool is_open, has_odd_end; // an odd end is a partial, or has a `?`
  MlirOperation barrier, stored_view;
  DIST_VECTOR(Hop) hops;
  DIST_VECTOR(MlirValue) results;
} Family;

typedef struct Member {
  MlirValue value;
  struct Member *leader;
  Family *family; // a leader's
} Member;

typedef struct Finder {
  DistPool *pool, scratch;
  const DistOptions *options;
  DistBound *bound;
  DistMap by_value, by_chain;
  DIST_VECTOR(Member *) members;
} Finder;

static Member *leader_of(Finder *finder, MlirValue value) {
  Member *member = dist_map_get(&finder->by_value, &value, sizeof value);
  if (!member) {
    member = DIST_NEW(&finder->scratch, Member, 1);
    if (!member || !DIST_PUSH(&finder->scratch, &finder->members, member) ||
        !dist_map_put(&finder->scratch, &finder->by_value, &value, sizeof value, member))
      return NULL;
    *member = (Member){value, member, NULL};
  }
  for (; member->leader != member; member = member->leader)
    member->leader = member->leader->leader;
  return member;
}

static bool is_fill(MlirValue value) {
  return dist_view_op_read(dist_value_owner(value)).kind == DIST_VIEW_FILL;
}

static bool join_operands(Finder *finder, MlirValue value) {
  intptr_t first = 0;
  for (intptr_t at = (intptr_t)dist_moved_operands(value, &first); at-- > 0;) {
    MlirValue operand = mlirOperationGetOperand(dist_value_owner(value), first + at);
    Member *one = is_fill(operand) ? leader_of(finder, value) : leader_of(finder, operand);
    Member *other = leader_of(finder, value);
    if (!one || !other)
      return false;
    other->leader = one;
  }
  return true;
}

static bool is_odd_end(MlirValue value) {
  DistShape shape;
  return !dist_shape_from_type(mlirValueGetType(value), &shape) || dist_shape_is_dynamic(&shape) ||
         dist_layout_attr_is_partial(dist_value_layout(value));
}

static void note_uses(Finder *finder, Family *family, MlirValue value) {
  for (MlirOpOperand use = mlirValueGetFirstUse(value); !mlirOpOperandIsNull(use);
       use = mlirOpOperandGetNextUse(use)) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    intptr_t first = 0;
    if (dist_op_is(user, "func.return")) {
      family->has_odd_end |= is_odd_end(value);
      (void)DIST_PUSH(&finder->scratch, &family->results, value);
    } else if (!dist_op_is_reshard(user)) {
      family->is_open |= mlirOperationGetNumResults(user) == 0 ||
                         mlirOpOperandGetOperandNumber(use) >=
                             dist_moved_operands(mlirOperationGetResult(user, 0), &first);
    }
  }
}

static bool add_hop(Finder *finder, Family *family, MlirValue value) {
  MlirOperation op = dist_value_owner(value);
  Hop hop = {value, .request = dist_reshard_request(finder->options->plans, finder->options, op,
                                                    (size_t)mlirOpResultGetResultNumber(value))};
  if (!hop.request)
    return false;
  if (!dist_request_summarize(hop.request, &hop.summary))
    return dist_op_error(op, "%s", dist_request_error(hop.request));
  return DIST_PUSH(&finder->scratch, &family->hops, hop);
}

static bool add_member(Finder *finder, MlirValue value) {
  Member *leader = leader_of(finder, value);
  if (!leader->family)
    leader->family = DIST_NEW(&finder->scratch, Family, 1);
  Family *family = leader->family;
  MlirOperation op = dist_value_owner(value);
  intptr_t first = 0;
  if (!family)
    return false;
  if (DIST_IS_NULL(op) || dist_op_hands_over_argument(op)) {
    family->has_odd_end |= is_odd_end(value);
    // What compute makes of an argument does not change the bound of what is only moved.
    bool was_open = family->is_open;
    note_uses(finder, family, value);
    family->is_open = was_open;
    return true;
  }
  note_uses(finder, family, value);
  if (dist_op_is_reshard(op))
    return add_hop(finder, family, value);
  if (dist_op_kind(op) == DIST_OP_BARRIER)
    family->barrier = op;
  else if (dist_moved_operands(value, &first) == 0)
    family->is_open = true;
  else if (!dist_op_is_folded_view(op))
    family->stored_view = op;
  return true;
}

static void add_excess(Finder *finder, MlirValue value, int64_t bytes, int64_t least,
                       const char *cause) {
  if (bytes == 0 || (double)bytes < 1.5 * (double)least)
    return;
  for (size_t at = 0; at < finder->bound->excesses.count; at++) {
    DistExcess *known = &finder->bound->excesses.items[at];
    if (strcmp(known->cause, cause) != 0)
      continue;
    known->bytes = dist_saturating_add(known->bytes, bytes);
    known->least_bytes = dist_saturating_add(known->least_bytes, least);
    known->count++;
    return;
  }
  DistPool *pool = finder->pool;
  DistNames names = {.pool = &finder->scratch};
  dist_names_add(&names, value);
  const MlirLocation *locations = dist_reshard_locations(&finder->scratch, dist_value_owner(value));
  if (!locations)
    return;
  const char *place = dist_location_text(pool, locations[mlirOpResultGetResultNumber(value)]);
  if (names.list.count > 0)
    place = dist_text(pool, "%s (%s)", place, dist_names_text(pool, &names, 3));
  (void)DIST_PUSH(pool, &finder->bound->excesses,
                  (DistExcess){place, dist_text(pool, "%s", cause), bytes, least, 1});
}

static const char *rule_cause(Finder *finder, const Hop *hop) {
  return dist_request_suits_user_rule(hop->request)
             ? dist_text(&finder->scratch,
                         "the user's rule '%s' suits a reshard, which is then planned by it alone",
                         hop->summary.rule)
             : NULL;
}

static void add_least(DistBound *bound, DistLeast least) {
  bound->bytes = dist_saturating_add(bound->bytes, least.bytes);
  bound->across_bytes = dist_saturating_add(bound->across_bytes, least.across_bytes);
}

static void bound_alone(Finder *finder, const Family *family, size_t *count) {
  for (const Hop *hop = family->hops.items; hop < family->hops.items + family->hops.count; hop++) {
    const char *cause = rule_cause(finder, hop);
    add_least(finder->bound,
              (DistLeast){hop->summary.least_bytes, hop->summary.least_across_bytes});
    *count += hop->summary.total_bytes > 0;
    add_excess(finder, hop->result, hop->summary.total_bytes, hop->summary.least_bytes,
               cause ? cause
                     : "a partial that changes along one axis takes its named collective, which "
                       "each replica repeats; shard the other axes first, to avoid that");
  }
}

static const char *family_cause(Finder *finder, const Family *family, const DistChain *chain) {
  for (size_t at = 0; at < family->hops.count; at++)
    if (rule_cause(finder, &family->hops.items[at]))
      return rule_cause(finder, &family->hops.items[at]);
  if (!DIST_IS_NULL(family->barrier))
    return "a dist.barrier splits the move in two, each with its own traffic; drop it to get one";
  for (size_t at = 0; at < chain->targets.count; at++)
    if (chain->values.items[chain->targets.items[at].value].roundings > 1)
      return "two casts round the same elements, and a move takes only one; cast once, to the "
             "last type";
  if (family->results.count > 1)
    return "several results want the same elements on one rank, and each fetches its own; return "
           "them once";
  return "one move would have too many routes, so the views are stored between reshards; cut the "
         "tensors along fewer dims, or use fewer ranks";
}

static bool enters(void *unused, MlirValue value) {
  (void)unused;
  intptr_t first = 0;
  return dist_moved_operands(value, &first) > 0;
}

// Equal families, as a model's layers have, are counted once. Negative if that would take too long.
static DistLeast count_chain(Finder *finder, const DistChain *chain) {
  DistKey key = {0};
  dist_chain_spell(chain, chain->pool, &key);
  const DistLeast *known = chain->pool->exhausted ? NULL : dist_map_find(&finder->by_chain, &key);
  if (known || chain->pool->exhausted)
    return known ? *known : (DistLeast){-1, -1};
  DistLeast least = dist_chain_least(chain->pool, chain, finder->options->ranks_per_node);
  dist_map_add(&finder->scratch, &finder->by_chain, &key,
               dist_pool_copy(&finder->scratch, &least, 1, sizeof least));
  return least;
}

static bool bound_whole(Finder *finder, const Family *family, DistPool *pool) {
  DistCone cone = {.chain.pool = pool,
                   .layouts = dist_plan_cache_layouts(finder->options->plans),
                   .enters = enters};
  for (size_t at = 0; at < family->results.count; at++)
    if (!dist_cone_add_target(&cone, family->results.items[at],
                              dist_value_layout(family->results.items[at])))
      return false;
  DistLeast least = count_chain(finder, &cone.chain);
  int64_t bytes = 0;
  if (least.bytes < 0) {
    bound_alone(finder, family, &finder->bound->alone);
    return true;
  }
  const Hop *largest = family->hops.items;
  for (const Hop *hop = largest; hop < family->hops.items + family->hops.count; hop++) {
    bytes = dist_saturating_add(bytes, hop->summary.total_bytes);
    finder->bound->end_to_end += hop->summary.total_bytes > 0;
    largest = hop->summary.total_bytes > largest->summary.total_bytes ? hop : largest;
  }
  add_least(finder->bound, least);
  add_excess(finder, largest->result, bytes, least.bytes,
             family_cause(finder, family, &cone.chain));
  return true;
}

static bool bound_family(Finder *finder, const Family *family) {
  bool is_one_move = family->hops.count == 1 && DIST_IS_NULL(family->stored_view);
  if (family->hops.count == 0)
    return true;
  if (family->is_open || family->has_odd_end || family->results.count == 0 || is_one_move) {
    bound_alone(finder, family,
                is_one_move && !family->is_open ? &finder->bound->end_to_end
                                                : &finder->bound->alone);
    return true;
  }
  DistPool pool = {0};
  bool ok = bound_whole(finder, family, &pool);
  finder->scratch.exhausted |= pool.exhausted;
  dist_pool_release(&pool);
  return ok;
}

bool dist_bound_find(DistPool *pool, MlirOperation function, const DistOptions *options,
                     DistBound *out_bound) {
  Finder finder = {pool, .options = options, .bound = out_bound};
  bool ok = true;
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    for (intptr_t at = 0; ok && at < mlirOperationGetNumResults(op); at++)
      ok = join_operands(&finder, mlirOperationGetResult(op, at));
  }
  for (size_t at = 0; ok && at < finder.members.count; at++)
    ok = add_member(&finder, finder.members.items[at]->value);
  for (size_t at = 0; ok && at < finder.members.count; at++)
    if (finder.members.items[at]->family)
      ok = bound_family(&finder, finder.members.items[at]->family);
  pool->exhausted |= finder.scratch.exhausted;
  dist_pool_release(&finder.scratch);
  return ok && !pool->exhausted;
}
