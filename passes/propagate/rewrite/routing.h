// Finds `x @ table[ids]`: a product in which each row has its own matrix, looked up from a table of
// experts.
#ifndef DIST_PASSES_PROPAGATE_REWRITE_ROUTING_H
#define DIST_PASSES_PROPAGATE_REWRITE_ROUTING_H

#include "passes/propagate/rewrite/loops.h"

enum { DIST_MOST_CASTS = 4 };

// Some dims of a tensor, in an order of their own.
typedef struct DistRows {
  int count;
  int dims[DIST_MAX_DIMS];
} DistRows;

// A tensor that is a look-up, or a transpose, a cast or a reshape of one.
typedef struct DistLookUp {
  MlirOperation op, extract; // the generic, and its tensor.extract
  int expert_dim;            // of the table
  int dims[DIST_MAX_DIMS];   // for each other dim of the table, the tensor's
  DistRows rows;             // the tensor's remaining dims, but for those of size 1
  DistRows op_rows;          // the same in the generic's result
  int cast_count;
  MlirOperation casts[DIST_MOST_CASTS];
} DistLookUp;

bool dist_look_up_read(MlirValue tensor, DistLookUp *out_look_up);
MlirValue dist_look_up_table(const DistLookUp *look_up);
// Whether both give each row the same expert.
bool dist_look_ups_agree(const DistLookUp *one, const DistLookUp *other);
// Each row's expert as an i64, which is checked to be in range. Null when memory runs out.
MlirValue dist_build_experts(DistPool *pool, const DistLookUp *look_up);
// In a body where `looped` is the looked-up tensor: its element. It comes from `table`, whose
// `count` dims in place of the experts' get `indices`.
MlirValue dist_build_looked_up(DistCursor at, const DistLookUp *look_up, const DistLooped *looped,
                               MlirValue table, const MlirValue *indices, int count);

typedef struct DistRoutedProduct {
  DistLookUp look_up;
  int loop_count;
  DistLooped operands[3];
  int side; // which of the first two is looked up
} DistRoutedProduct;

bool dist_routed_product_read(MlirOperation op, DistRoutedProduct *out_product);

// Where an operand has the loops that another's rows follow. False if it lacks one.
bool dist_rows_follow(const DistLooped *from, DistRows rows, const DistLooped *to,
                      DistRows *out_rows);
// The dim of a reshape's result that is this one of its operand, or -1.
int dist_dim_through_reshape(MlirOperation op, int dim);
bool dist_rows_equal(const DistRows *one, const DistRows *other);

#endif
