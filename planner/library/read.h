// Checks a caller's structs and turns them into the planner's. Each function returns NULL, or else
// a message in the pool.
#ifndef DIST_PLANNER_LIBRARY_READ_H
#define DIST_PLANNER_LIBRARY_READ_H

#include "core/layout.h"
#include "core/pool.h"
#include "planner/include/distplan.h"
#include "planner/program/program.h"

// Fills in the defaults.
const char *dist_read_options(DistPool *pool, const DistplanOptions *given,
                              DistplanOptions *out_options);

// Sets the name as soon as it is known. It is the caller's string, or "".
const char *dist_read_tensor(DistPool *pool, const DistplanTensor *given, const char **out_name,
                             DistShape *out_shape, DistElementType *out_target);

const char *dist_read_piece(DistPool *pool, const DistplanPiece *given, const DistShape *shape,
                            int world, DistSide side, DistRankPiece *out_piece);

// The mesh's ranks are in the pool.
const char *dist_read_layout(DistPool *pool, const DistplanLayout *given, const DistShape *shape,
                             int world, DistLayout *out_layout);

#endif
