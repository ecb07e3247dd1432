// What the rules that describe and narrow ops share. To add a rule, write its functions, declare
// them here and add a row to the table in description.c.
#ifndef DIST_PASSES_PROPAGATE_DESCRIBE_RULES_H
#define DIST_PASSES_PROPAGATE_DESCRIBE_RULES_H

#include "passes/propagate/describe/description.h"

// A rule finds the ports in place, as inputs and results with no factors. Its functions return
// false when memory runs out.
typedef bool DistDescribeRule(DistPool *pool, DistDescription *description);
// Finds the result types already narrowed.
typedef bool DistNarrowRule(DistPool *pool, const DistDescription *description,
                            const DistFactorPiece *pieces);

DistDescribeRule dist_describe_structured, dist_describe_softmax, dist_describe_elementwise,
    dist_describe_identity, dist_describe_uniform, dist_describe_constant, dist_describe_whole,
    dist_describe_reshape, dist_describe_extract_slice, dist_describe_insert_slice,
    dist_describe_concat, dist_describe_pad, dist_describe_along, dist_describe_scatter,
    dist_describe_slice_scatter;

DistNarrowRule dist_narrow_structured, dist_narrow_uniform, dist_narrow_constant,
    dist_narrow_expand_shape, dist_narrow_reshape, dist_narrow_slice, dist_narrow_pad,
    dist_narrow_scatter;

// Finds the linear sets of a structured or elementwise op by reading its scalar code.
DistDescribeRule dist_describe_linearity;
// How the structured op's body folds into the result, if it is a plain reduction.
bool dist_body_combiner(MlirOperation op, int result, DistReduceKind *out_kind);

// The new factor, or DIST_NO_FACTOR when memory runs out.
int dist_add_factor(DistPool *pool, DistDescription *description, DistFactorRole role,
                    int64_t size);
// A parallel one that ports get ties to.
int dist_add_tied_factor(DistPool *pool, DistDescription *description, int64_t size);
// Adds a parallel factor that this dim of every port with dims follows.
bool dist_add_shared_dim(DistPool *pool, DistDescription *description, int dim);
// For ops that copy elements: the first `count` ports are linear together, under every kind.
bool dist_add_copied_ports(DistPool *pool, DistDescription *description, int count);
bool dist_description_is_linear(const DistDescription *description, uint64_t ports,
                                DistReduceKind kind);
DistPort *dist_result_port(const DistDescription *description, int result);

bool dist_piece_is_whole(DistFactorPiece piece);
MlirValue dist_build_piece_size(DistCursor at, DistFactorPiece piece, MlirValue whole);
// How many of its parts lie before `bound` in the factor.
int64_t dist_piece_count_below(DistFactorPiece piece, int64_t bound);
// What is left of a piece in a dim that may be shorter than its factor.
DistFactorPiece dist_piece_clip(DistFactorPiece piece, int64_t whole_size);
// The piece that a dim of a port is cut to.
DistFactorPiece dist_port_piece(const DistPort *port, int dim, const DistFactorPiece *pieces);
int64_t dist_piece_offset(DistFactorPiece piece, int64_t whole_size);
int64_t dist_piece_size(DistFactorPiece piece, int64_t whole_size);
int64_t dist_port_piece_size(const DistPort *port, int dim, const DistFactorPiece *pieces);
MlirType dist_port_piece_type(const DistPort *port, const DistFactorPiece *pieces);
// Narrows the operands from `first` on, which give the `?` dims of the op's result.
void dist_narrow_dynamic_sizes(const DistDescription *description, const DistFactorPiece *pieces,
                               int first);

bool dist_structured_needs_begin(const DistDescription *description, int loop);
bool dist_scatter_needs_begin(const DistDescription *description, int factor);
bool dist_constant_is_splat(MlirOperation op);

#endif
