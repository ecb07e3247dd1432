// Scalar expressions over loop variables: what a kernel computes for one element.
//
// A tensor that is not in memory yet is one such expression over its own indices, so fusing it into
// a user, or taking a view of it, is a substitution. Equal expressions are one node.
//
// Building never fails: when memory runs out the result is a placeholder and the pool is exhausted.
#ifndef DIST_PASSES_KERNELS_EXPR_EXPR_H
#define DIST_PASSES_KERNELS_EXPR_EXPR_H

#include "planner/program/builder.h"

#include <llvm-c/Core.h>

enum { DIST_MAX_LOOPS = 32 };

// Expressions have signless integers, so no type of theirs is unsigned. A complex number is only
// moved, as an integer of its width.

// offset + the sum of strides[i] * (loop i's variable)
typedef struct DistAffine {
  DistSize offset;
  DistSize strides[DIST_MAX_LOOPS];
} DistAffine;

typedef enum DistExprKind {
  DIST_EXPR_CONSTANT,  // `value` holds its bits, sign-extended
  DIST_EXPR_INDEX,     // the affine function of `value` and `strides`
  DIST_EXPR_LOAD,      // the element of `buffer` at such a function, plus operand 0 if there is one
  DIST_EXPR_CARRIED,   // the running value of a reduction's output number `value`
  DIST_EXPR_GUARD,     // operand 1, after failing the run with code `value` unless operand 0 holds
  DIST_EXPR_BINARY,    // `code` is an LLVMOpcode
  DIST_EXPR_COMPARE,   // `code` is an LLVMIntPredicate or an LLVMRealPredicate
  DIST_EXPR_CAST,      // `code` is an LLVMOpcode
  DIST_EXPR_SELECT,    //
  DIST_EXPR_INTRINSIC, // `name` is LLVM's, overloaded on the result's type
  DIST_EXPR_CALL,      // `name` is the C library's, for double
} DistExprKind;

typedef struct DistExpr DistExpr;
struct DistExpr {
  // Facts about the whole tree, and a traversal's notes.
  uint32_t loops, carried; // a bit for each loop and each running value that it depends on
  uint32_t depth;
  bool loads;
  uint64_t visit;
  void *note;

  // From here on, the bytes identify the node.
  DistExprKind kind;
  DistElementType type;
  int32_t code;
  uint32_t stride_count; // the strides of later loops are 0
  int64_t value;
  const char *name;
  DistBuffer *buffer;
  DistExpr *operands[3];
  DistSize strides[];
};

typedef struct DistExprs {
  DistPool *pool;
  DistSizes *sizes; // NULL for a library's expressions, whose sizes are argument numbers
  DistMap nodes;
  uint64_t visits;
  DistExpr *placeholder;
  bool for_gpu; // functions may use its special units
} DistExprs;

bool dist_exprs_init(DistExprs *exprs, DistPool *pool, DistSizes *sizes);

// The node that equals `pattern` but has `affine`, if that is not NULL, as its affine function.
DistExpr *dist_expr_like(DistExprs *exprs, const DistExpr *pattern, DistExpr *const *operands,
                         const DistAffine *affine);

DistExpr *dist_expr_constant(DistExprs *exprs, DistElementType type, int64_t bits);
DistExpr *dist_expr_float(DistExprs *exprs, DistElementType type, double value);
DistExpr *dist_expr_index(DistExprs *exprs, const DistAffine *affine);
DistExpr *dist_expr_size(DistExprs *exprs, DistSize size);
DistExpr *dist_expr_loop(DistExprs *exprs, size_t loop);
// A view's element at loop variables 0, 1, ...
DistExpr *dist_expr_load(DistExprs *exprs, DistElementType type, const DistView *view);
DistExpr *dist_expr_carried(DistExprs *exprs, DistElementType type, size_t output);
DistExpr *dist_expr_guard(DistExprs *exprs, DistExpr *condition, uint32_t failure, DistExpr *value);
DistExpr *dist_expr_binary(DistExprs *exprs, LLVMOpcode opcode, DistExpr *left, DistExpr *right);
DistExpr *dist_expr_compare(DistExprs *exprs, int predicate, DistExpr *left, DistExpr *right);
DistExpr *dist_expr_cast(DistExprs *exprs, LLVMOpcode opcode, DistExpr *operand,
                         DistElementType type);
DistExpr *dist_expr_select(DistExprs *exprs, DistExpr *condition, DistExpr *then,
                           DistExpr *otherwise);
// These take up to three operands, then NULLs. The result has the first one's type.
DistExpr *dist_expr_intrinsic(DistExprs *exprs, const char *name, DistExpr *first, DistExpr *second,
                              DistExpr *third);
DistExpr *dist_expr_call(DistExprs *exprs, const char *name, DistExpr *first, DistExpr *second);

// Converts between any two float types, rounding once.
DistExpr *dist_expr_convert_float(DistExprs *exprs, DistExpr *operand, DistElementType type);

bool dist_expr_as_float(const DistExpr *expr, double *out_value);

// The affine function of an INDEX or a LOAD.
DistAffine dist_expr_affine(const DistExpr *expr);

// Whether it loads an element whose place depends on no data.
static inline bool dist_expr_is_plain_load(const DistExpr *expr) {
  return expr->kind == DIST_EXPR_LOAD && !expr->operands[0];
}

// The 16-bit float that the expression only widens, or else the expression.
static inline DistExpr *dist_expr_unwidened(DistExpr *expr) {
  bool widens = expr->kind == DIST_EXPR_CAST && expr->code == LLVMFPExt &&
                dist_element_bits(expr->operands[0]->type) == 16;
  return widens ? expr->operands[0] : expr;
}

static inline DistSize dist_expr_stride(const DistExpr *expr, size_t loop) {
  return loop < expr->stride_count ? expr->strides[loop] : 0;
}

#endif
