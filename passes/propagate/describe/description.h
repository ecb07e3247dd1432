// One description for every op on tensors: which of its loops can be cut, how each cut divides its
// operands and results, and in which operands it is linear. It says nothing of meshes, so it serves
// any pass that runs an op piece by piece, whether the pieces are ranks' shards or micro-batches.
//
// For matmul, the factors are m, n and k. The ports are A (m, k), B (k, n), the initial value
// (m, n) and the result (m, n). A cut of m or n gives pieces of the result. A cut of k gives terms
// of a sum, of which only one may include the initial value.
#ifndef DIST_PASSES_PROPAGATE_DESCRIBE_DESCRIPTION_H
#define DIST_PASSES_PROPAGATE_DESCRIBE_DESCRIPTION_H

#include "core/map.h"
#include "core/piece.h"
#include "dialect/ir/ir.h"

typedef enum DistFactorRole {
  DIST_FACTOR_PARALLEL,  // a piece of it gives that piece of each result
  DIST_FACTOR_REDUCTION, // a piece of it gives a term of each result
  DIST_FACTOR_LOOKUP,    // the rows of a table: a piece gives a term of a sum, zero for other rows
  DIST_FACTOR_WHOLE,     // the op needs all of it at once
} DistFactorRole;

typedef struct DistFactor {
  DistFactorRole role;
  // A dim that follows the factor is `size` equal blocks, each of one element except in a reshape.
  // DIST_DYNAMIC if all such dims are `?`.
  int64_t size;
  // One of those dims is shorter instead, as a slice from 0 is, and its pieces stop where it ends.
  bool is_clipped;
  bool is_tied; // no dim follows it; some have a tie to it
  // For a factor that `?` dims follow. By default a mesh axis can cut those if the factor is `?`
  // too.
  bool has_blocks; // it cannot, as their blocks are longer than one element
  bool lines_up;   // it can even though the factor is static, as it is one block for each rank
  bool is_joined;  // it is the dim along which a concat joins its inputs
} DistFactor;

// How a dim holds a factor. For each of `outer` blocks it has the factor's indices from `offset`
// on, `length` of them, each as `inner` elements. So the heads of [3, 12, 64] are {3, 0, 12, 64} in
// the merged [2304], and a slice is a stretch of its source's dim.
typedef struct DistTie {
  int factor, dim;
  int64_t outer, offset, length, inner;
} DistTie;

typedef enum DistPortRole {
  DIST_PORT_INPUT,
  DIST_PORT_START, // a result's initial value, which must count once in a reduction
  DIST_PORT_SHAPE, // a result's destination, of which no element is read
  DIST_PORT_RESULT,
} DistPortRole;

enum { DIST_NO_FACTOR = -1 };

// A tensor that the op takes or gives.
typedef struct DistPort {
  DistPortRole role;
  MlirValue value;
  // Which operand or result of `owner` it is. For a tensor that a region captures, such as an
  // embedding table, `owner` is the op in that region.
  MlirOperation owner;
  int position;
  int result;          // START and SHAPE: the port of their result
  DistReduceKind kind; // RESULT: how the terms of a reduction or a look-up combine
  int dim_count;
  int64_t shape[DIST_MAX_DIMS];
  int factors[DIST_MAX_DIMS]; // a dim with DIST_NO_FACTOR is needed whole, but for its ties
  DIST_VECTOR(DistTie) ties;  // only a mesh axis can use these, through a shard's options
} DistPort;

// If just these ports hold terms of a reduction, the op gives terms of the same reduction. The set
// includes every START port. It is empty for an op that gives one value everywhere, like a fill.
typedef struct DistLinearSet {
  uint64_t ports; // bit i is port i
  unsigned kinds; // bit k is DistReduceKind k
} DistLinearSet;

typedef struct DistDescription {
  MlirOperation op;
  bool has_rule; // if not, it has no factors and is linear in nothing
  bool is_view;  // it only moves, repeats or converts the elements of its one input
  // Whether a reshape answers a plain shard that does not line up by one with options.
  bool adds_options;
  DIST_VECTOR(DistFactor) factors;
  DIST_VECTOR(DistPort) ports; // the results come last
  int input_count;             // the ports that are not results
  DIST_VECTOR(DistLinearSet) linear_sets;
  DistPool *pool;       // its own
  DistMap *derivations; // what derive.h has worked out for it
} DistDescription;

// Describes an op in a function's body. Scalar operands and results have no
// port. NULL after a located error for an op that cannot run, or when memory runs out.
DistDescription *dist_describe(DistPool *pool, MlirOperation op);

// The dim of the port that follows the factor, or -1.
int dist_port_dim(const DistPort *port, int factor);
// How a port holds a factor, whether a dim follows it or is tied to it. Otherwise `dim` is -1.
DistTie dist_port_tie(const DistDescription *description, int index, int factor);
DistShape dist_port_shape(const DistPort *port); // as if its elements were bytes
// The `?` loop whose own index picks from a `?` dim of a table, as cross-entropy's does; or
// DIST_NO_FACTOR. The dim follows that loop only if both have one length, which each call must
// check.
int dist_port_own_loop(const DistDescription *description, const DistPort *port, int dim);
bool dist_linear_set_has(const DistLinearSet *set, int port);

// A piece whose place is known only at run time.
typedef struct DistPieceFormula {
  // What is left of a dim of `whole` elements.
  MlirValue (*size)(const struct DistPieceFormula *formula, DistCursor at, MlirValue whole);
  // NULL, or where the piece of a port's dim begins.
  MlirValue (*begin)(const struct DistPieceFormula *formula, DistCursor at, const DistPort *port,
                     int dim);
} DistPieceFormula;

// Of a factor's `total` equal parts, those from `begin` to `begin + count`. A zeroed piece is all
// of the factor. `total` must divide every dim that follows the factor, as the factor's size does;
// for a clipped factor it is that size.
typedef struct DistFactorPiece {
  int64_t begin, count, total;
  DistRuns runs;                   // if the `count` parts are not one stretch; otherwise none
  const DistPieceFormula *formula; // in place of all those, for a `?` factor
} DistFactorPiece;

// Rewrites the described op, in place, to compute one piece of each factor: result types, sizes,
// constants, `linalg.index` and look-ups. New scalar ops go before it, and a slice of an empty
// piece is replaced. The caller gives each input port its piece (beforehand, if it cuts a `?` dim),
// and a START port the identity in all terms but one. To keep the whole op too, describe and narrow
// a clone. False when memory runs out.
bool dist_narrow(DistPool *pool, const DistDescription *description, const DistFactorPiece *pieces);

// Whether that rewriting depends on where a factor's piece begins, and not only on its length.
bool dist_narrow_needs_begin(const DistDescription *description, int factor);

#endif
