// Which ranks of a global function have the same dense program, but for their transfers' details.
#ifndef DIST_PASSES_DRIVER_ROLES_H
#define DIST_PASSES_DRIVER_ROLES_H

#include "passes/common/options.h"
#include "planner/roles/roles.h"

// Splits the roles by all that --dist-reshard-rank and --dist-to-dense ask of a rank, and notes
// the function's buckets. False after an error or when the pool runs out.
bool dist_find_roles(DistRoles *roles, MlirOperation function, const DistOptions *options);

#endif
