// A mesh: distinct ranks on a grid. A rank's position is its row-major index in that grid.
#ifndef DIST_CORE_MESH_H
#define DIST_CORE_MESH_H

#include <stdbool.h>
#include <stdint.h>

// Ranks run from 0 to DIST_MAX_RANKS - 1.
enum { DIST_MAX_AXES = 8, DIST_MAX_RANKS = 1 << 20 };

// A set of mesh axes: bit i stands for axis i.
typedef unsigned DistAxes;

// A value that borrows its names and ranks.
typedef struct DistMesh {
  int axis_count;
  int64_t sizes[DIST_MAX_AXES];
  const char *names[DIST_MAX_AXES]; // for messages and printing; may be NULL
  const int64_t *ranks;             // by position; NULL stands for 0, 1, 2, ...
} DistMesh;

int64_t dist_mesh_size(const DistMesh *mesh);
int64_t dist_mesh_rank(const DistMesh *mesh, int64_t position);
int64_t dist_mesh_highest_rank(const DistMesh *mesh);

// -1 for a rank that is not on the mesh.
int64_t dist_mesh_position(const DistMesh *mesh, int64_t rank);
void dist_mesh_coordinates(const DistMesh *mesh, int64_t position, int64_t *out_coordinates);

// -1 if no axis has that name.
int dist_mesh_find_axis(const DistMesh *mesh, const char *name);

// The same ranks at the same positions, whatever the grids.
bool dist_mesh_same_ranks(const DistMesh *a, const DistMesh *b);

// The same sizes of axes, whatever the ranks.
bool dist_mesh_same_grid(const DistMesh *a, const DistMesh *b);

// Whether every rank of `inner` is on `outer`.
bool dist_mesh_covers(const DistMesh *outer, const DistMesh *inner);

// The same grid of the same ranks, whatever the axes' names.
bool dist_mesh_equal(const DistMesh *a, const DistMesh *b);

int64_t dist_mesh_group_size(const DistMesh *mesh, DistAxes axes);

// The ranks that differ from the one at `position` only along the listed axes, row-major over
// that list. `out_ranks` needs room for the product of those axes' sizes.
void dist_mesh_group(const DistMesh *mesh, int64_t position, const int *axes, int axis_count,
                     int64_t *out_ranks);

#endif
