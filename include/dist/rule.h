// Reshard rules of your own. A rule says how a tensor goes from one layout to another, and knows
// nothing of MLIR. Add it to a registry, in a library for --rules or in a program that calls
// dist_opt_main (dist/opt.h); wherever it is suitable it wins over the built-in rules.
//
// The planner owns every request, layout, cost and plan; they are valid during the callback. A
// function that fails returns false or NULL and records why, and the callback should then return
// false. A NULL request or layout makes the function that is given it fail too, so calls can nest.
#ifndef DIST_RULE_H
#define DIST_RULE_H

#include "types.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DistRegistry DistRegistry;
typedef struct DistRequest DistRequest; // a shape, an element type and two layouts
typedef struct DistLayout DistLayout;
typedef struct DistCost DistCost;
typedef struct DistPlan DistPlan; // one rank's steps

typedef struct DistRule {
  const char *name;
  bool (*is_suitable)(DistRequest *request);
  // May be NULL; the planner then plans every rank and counts.
  bool (*cost)(DistRequest *request, DistCost *cost);
  // Called for any rank, on the meshes or not. Every rank must get the same sequence of steps.
  bool (*plan)(DistRequest *request, int64_t cur_rank, DistPlan *plan);
} DistRule;

// --- Registries ---

// Starts with the built-in rules. NULL when out of memory.
DistRegistry *dist_registry_create(void);
void dist_registry_destroy(DistRegistry *registry);

// Copies the rule. Returns NULL, or why it was refused: a text that lives as long as the registry.
const char *dist_registry_add(DistRegistry *registry, const DistRule *rule);

// A library for --rules defines this function, and Dist calls it once. It returns NULL, or why it
// failed, such as what dist_registry_add returned.
__attribute__((visibility("default"))) const char *dist_register_rules(DistRegistry *registry);

// --- Requests ---

DistElementType dist_request_element_type(const DistRequest *request);
int dist_request_dim_count(const DistRequest *request);
const int64_t *dist_request_dims(const DistRequest *request); // DIST_DYNAMIC for a `?`
const DistLayout *dist_request_src(const DistRequest *request);
const DistLayout *dist_request_dst(const DistRequest *request);

// The box that `rank` holds under `layout`, one entry for each dim. False if it is not on the mesh.
// It fails for a layout whose shards have options, such as `parts`.
bool dist_request_piece(const DistRequest *request, const DistLayout *layout, int64_t rank,
                        int64_t *out_offsets, int64_t *out_sizes);

// The boxes that `rank` holds under any layout; none if its piece is empty or it is not on the
// mesh. Each has one entry for each dim in both arrays, which last as long as the request.
bool dist_request_boxes(DistRequest *request, const DistLayout *layout, int64_t rank,
                        size_t *out_count, const int64_t **out_offsets, const int64_t **out_sizes);

// The same tensor between two other layouts: one part of a plan that has several.
DistRequest *dist_request_between(DistRequest *request, const DistLayout *src,
                                  const DistLayout *dst);

// `layout` with another placement on one axis. A new shard cuts its dim last.
const DistLayout *dist_request_replicated(DistRequest *request, const DistLayout *layout, int axis);
const DistLayout *dist_request_sharded(DistRequest *request, const DistLayout *layout, int axis,
                                       int dim);
const DistLayout *dist_request_partial(DistRequest *request, const DistLayout *layout, int axis,
                                       DistReduceKind kind);

// Whether the rule of that name, built in or not, is suitable.
bool dist_request_suits(DistRequest *request, const char *rule_name);

// Records a message for the user, and returns false.
bool dist_request_fail(DistRequest *request, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// --- Layouts. An `axis` or `position` must be in range. ---

int dist_layout_axis_count(const DistLayout *layout);
int64_t dist_layout_axis_size(const DistLayout *layout, int axis);
const char *dist_layout_axis_name(const DistLayout *layout, int axis);
int64_t dist_layout_rank_count(const DistLayout *layout);
int64_t dist_layout_rank(const DistLayout *layout, int64_t position); // row-major over the axes
DistPlacementKind dist_layout_placement(const DistLayout *layout, int axis);
int dist_layout_shard_dim(const DistLayout *layout, int axis);              // -1 if not a shard
DistReduceKind dist_layout_reduce_kind(const DistLayout *layout, int axis); // of a partial
// Whether the axis is a shard with `parts`, `split`, `unit`, `repeat` or `ranges`.
bool dist_layout_has_options(const DistLayout *layout, int axis);

// --- Costs, which start at zero ---

// Adds the bytes that all ranks receive, and the most that one rank sends or receives.
void dist_cost_add(DistCost *cost, int64_t total_bytes, int64_t busiest_bytes);

// Adds what dist_plan_delegate would move.
bool dist_cost_delegate(DistCost *cost, DistRequest *request, const char *rule_name);

// --- Plans. The steps must lead from the request's source to its destination. ---

// Appends another rule's steps: those of the best built-in one if `rule_name` is NULL. This is
// also the way to a named collective, as with "p_to_r" for an allreduce.
bool dist_plan_delegate(DistPlan *plan, DistRequest *request, const char *rule_name);

// Appends one step from the request's source to its destination, made of the moves that follow.
// They progress together, so their order cannot deadlock.
bool dist_plan_begin_moves(DistPlan *plan, DistRequest *request);

// Rank `to` takes a box, in the whole tensor's coordinates, from the ranks `from`, which may
// include itself. It must lie within one box of each of those ranks. Several sources are combined
// as the source's partial says, and the result is scaled for any `avg` axes. The plan keeps only
// cur_rank's part, so a rule may list all ranks' moves; two ranks must list those between them in
// the same order. Under a partial destination, what no move writes is the identity; otherwise the
// moves must cover each piece.
bool dist_plan_move(DistPlan *plan, const int64_t *offsets, const int64_t *sizes,
                    const int64_t *from, size_t from_count, int64_t to);

#ifdef __cplusplus
}
#endif

#endif
