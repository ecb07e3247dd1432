// Which piece of an argument or result each rank holds, whether the file lists it or has a layout.
#ifndef DIST_RUNTIME_FORMAT_PIECES_H
#define DIST_RUNTIME_FORMAT_PIECES_H

#include "core/piece.h"
#include "runtime/format/program.pb-c.h"
#include "runtime/format/status.h"

typedef struct DistrtHeld {
  int64_t offsets[DISTRT_MAX_DIMS]; // only if the pieces are plain
  int64_t extents[DISTRT_MAX_DIMS]; // sizes; a `?` that is cut is still the whole tensor's
  int term;
  const int64_t *strides; // NULL if its buffer is dense
} DistrtHeld;

// The arguments come first, and then the results.
Distrt__Pb__Tensor *distrt_tensor_at(const Distrt__Pb__Program *program, size_t index);

// Gives each tensor that is `like` another what they share, and checks all their pieces.
DISTRT_MUST_USE DistrtStatus distrt_pieces_validate(const Distrt__Pb__Program *program);

// The rest is for valid tensors.

size_t distrt_piece_count(const Distrt__Pb__Tensor *tensor);
// The place of a rank's piece among the tensor's, or -1.
int distrt_pieces_find(const Distrt__Pb__Tensor *tensor, int rank);
DistrtHeld distrt_piece_at(const Distrt__Pb__Tensor *tensor, int place);
// The piece's extents in one call, given the values of the program's expressions.
void distrt_piece_shape(const Distrt__Pb__Tensor *tensor, int place, const int64_t *values,
                        int64_t *out_shape);
// Narrows the whole size of a `?` dim to that of the piece.
void distrt_piece_range(const Distrt__Pb__Tensor *tensor, int place, size_t dim,
                        int64_t *out_offset, int64_t *size);
// The number of pieces that a dim is cut into.
int64_t distrt_dim_pieces(const Distrt__Pb__Tensor *tensor, size_t dim);
// Whether no shard has options, so that each piece is one box.
bool distrt_pieces_are_plain(const Distrt__Pb__Tensor *tensor);
// The runs of a piece, with DIST_DYNAMIC for each `?`. False when out of memory.
bool distrt_piece_runs(DistPool *pool, const Distrt__Pb__Tensor *tensor, int place,
                       DistPiece *out_piece);
// The bytes from a piece's first element to the end of its last, or -1 if that is too many.
int64_t distrt_piece_bytes(const int64_t *values, const int64_t *extents, const int64_t *strides,
                           size_t dim_count, DistrtType type);
int64_t distrt_rank_piece_bytes(const Distrt__Pb__Tensor *tensor, int rank, const int64_t *values);
// Whether a dim is `?` in any piece.
bool distrt_pieces_vary(const Distrt__Pb__Tensor *tensor, size_t dim);

#endif
