// Finds the ranks that do the same work. They have one *role*: one list of instructions, which is
// built for the first of them. Only their transfers' peers, groups and boxes differ.
//
//   share -> split, by all that the instructions depend on -> build each role -> vary the transfers
//
// Each function returns false after an error or when the pool runs out.
#ifndef DIST_PLANNER_ROLES_ROLES_H
#define DIST_PLANNER_ROLES_ROLES_H

#include "planner/program/program.h"
#include "planner/reshard/bucket.h"

// Zero-initialise it and set `program`, whose ranks exist.
typedef struct DistRoles {
  DistProgram *program;
  DIST_VECTOR(uint32_t) sharers; // the ranks whose role has others too, in order
  DistMap sites;
  DIST_VECTOR(struct DistSite *) visits; // each of the program's buckets, in order
} DistRoles;

// ---- roles.c ----

// Gives the marked ranks one role. Each of the others keeps its own.
bool dist_roles_share(DistRoles *roles, const bool *marked);

// Adds a rank's numbers to the key, which is in the pool.
typedef bool DistRankSpeller(void *state, int64_t rank, DistPool *pool, DistKey *key);

// Parts the ranks of each role whose numbers differ.
bool dist_roles_split(DistRoles *roles, DistRankSpeller *spell, void *state);

// Parts the ranks whose pieces of such a tensor differ in shape.
bool dist_roles_split_by_piece(DistRoles *roles, const DistShape *shape, const DistLayout *layout);

// ---- sites.c ----

// A bucket, which stands for all that have the same tensors.
typedef struct DistSite {
  const DistBucketTensor *tensors;
  size_t count;
  DistLocation location;   // of the first
  size_t *transfer_counts; // for each role
} DistSite;

// Notes the program's next bucket, and parts the ranks that it gives unlike instructions.
bool dist_roles_add_bucket(DistRoles *roles, const DistBucketTensor *tensors, size_t count,
                           DistLocation location);

bool dist_site_visit(DistProgram *program, const DistSite *site, int64_t rank, DistPool *pool,
                     DistTransferVisitor *visit, void *state);

// ---- vary.c ----

// Lists each rank's own `transfers`, once the roles are built. A role's transfers must be those of
// the buckets, in order; only a role of one rank may have more after them.
bool dist_roles_vary_transfers(DistRoles *roles);

#endif
