// What one rank holds of a tensor: some runs of each dim, joined in order into a dense buffer. Its
// boxes are all the ways to pick one run of each dim. Under plain shards there is at most one.
#ifndef DIST_CORE_PIECE_H
#define DIST_CORE_PIECE_H

#include "core/layout.h"

// `size` indices, which start at `offset` in the tensor and at `local` in the buffer. A `?` dim is
// one run, of size DIST_DYNAMIC.
typedef struct DistRun {
  int64_t offset, size, local;
} DistRun;

// In the buffer's order. None is empty, and they share no index.
typedef struct DistRuns {
  const DistRun *items;
  size_t count;
  bool ascend; // in the tensor too
} DistRuns;

typedef struct DistPiece {
  DistShape shape; // of the buffer
  DistRuns runs[DIST_MAX_DIMS];
} DistPiece;

// One dim, of `size` in the tensor, at a mesh's coordinates. False when out of memory.
bool dist_layout_runs(DistPool *pool, const DistLayout *layout, int dim, int64_t size,
                      const int64_t *coordinates, DistRuns *out_runs);

// False when out of memory.
bool dist_layout_piece_at(DistPool *pool, const DistLayout *layout, const DistShape *shape,
                          int64_t position, DistPiece *out_piece);

// Also false for a rank that is not on the mesh.
bool dist_layout_piece(DistPool *pool, const DistLayout *layout, const DistShape *shape,
                       int64_t rank, DistPiece *out_piece);

// 0 for an empty piece.
size_t dist_piece_box_count(const DistPiece *piece);

// Boxes are row-major over the runs. `out_local`, which may be NULL, gets its offsets in the
// buffer.
DistBox dist_piece_box(const DistPiece *piece, size_t index, int64_t *out_local);

// The offsets in the buffer of a box of the tensor. False unless it lies within one of the piece's.
bool dist_piece_locate(const DistPiece *piece, const DistBox *box, int64_t *out_local);

#endif
