// A matmul takes in what follows it, where that drops no rounding: addends of the type of its sums,
// or else one rounding to the type of its operands, which an addend of that type may precede.
#include "passes/kernels/jobs/rewrites.h"

static DistComputeJob *product_behind(DistLowering *lowering, const DistExpr *load) {
  DistUses *uses = dist_expr_is_plain_load(load) ? dist_queue_uses(lowering, load->buffer) : NULL;
  return uses ? uses->open_product : NULL;
}

// The depth must be a constant, because a `?` could be 0.
static bool takes_addends(const DistProduct *product) {
  return dist_product_is_plain(product) && product->columns > 1 && product->depth > 0;
}

// The part of the product that `addend` can be, if it is added to the whole result, in its order.
static DistMatrix *find_role(DistSizes *sizes, const DistTensor *tensor, const DistExpr *result,
                             const DistExpr *addend, DistProduct *product) {
  bool is_bias = !product->bias.buffer, is_residual = !product->residual.buffer, in_row = true;
  DistSize stride = 1;
  for (size_t dim = tensor->dim_count; dim-- > 0;) {
    if (tensor->extents[dim] == 1)
      continue;
    if (dist_expr_stride(result, dim) != stride)
      return NULL;
    is_bias &= dist_expr_stride(addend, dim) == (in_row ? stride : 0);
    is_residual &= dist_expr_stride(addend, dim) == stride;
    stride = dist_size_multiply(sizes, stride, tensor->extents[dim]);
    in_row &= stride != product->columns;
  }
  if (result->value != 0 || stride != dist_size_multiply(sizes, product->rows, product->columns))
    return NULL;
  return is_bias && !in_row ? &product->bias : is_residual ? &product->residual : NULL;
}

static bool add_term(DistLowering *lowering, const DistTensor *tensor, const DistExpr *result,
                     const DistExpr *addend, DistProduct *product) {
  if (!dist_expr_is_plain_load(addend) || addend->type != tensor->value->type ||
      addend->buffer == result->buffer || !takes_addends(product))
    return false;
  DistMatrix *role = find_role(lowering->sizes, tensor, result, addend, product);
  if (role)
    *role = (DistMatrix){.buffer = addend->buffer, .offset = addend->value};
  return role != NULL;
}

static bool narrow_result(DistLowering *lowering, DistProduct *product) {
  DistTensor all = {.element = product->type,
                    .dim_count = 3,
                    .extents = {product->batch, product->rows, product->columns}};
  const DistExpr *place = dist_tensor_allocate(lowering, &all, product->type, NULL);
  product->narrow = true;
  product->c.buffer = place ? place->buffer : NULL;
  return place != NULL;
}

// Whether the matmul behind `result` can do the rest of the tensor's work. `addend` may be NULL.
static bool can_fold(DistLowering *lowering, const DistTensor *tensor, bool rounds,
                     const DistExpr *result, DistExpr *addend, DistComputeJob *out_folded) {
  const DistComputeJob *job = product_behind(lowering, result);
  if (!job)
    return false;
  *out_folded = *job;
  DistProduct *product = &out_folded->product;
  if (rounds &&
      (tensor->value->type != product->type || product->bias.buffer || product->residual.buffer))
    return false;
  return !addend ||
         add_term(lowering, tensor, result, rounds ? dist_expr_unwidened(addend) : addend, product);
}

static bool fold(DistLowering *lowering, DistTensor *tensor, bool rounds, bool adds,
                 const DistExpr *result, DistComputeJob folded) {
  DistComputeJob *job = product_behind(lowering, result);
  DistProduct *product = &folded.product;
  if (rounds && !narrow_result(lowering, product))
    return false;
  if (adds) { // the addend may not be ready where the matmul stood
    job->kind = DIST_JOB_DROPPED;
    job = dist_queue_push(lowering, &folded);
  } else {
    *job = folded;
  }
  dist_queue_uses(lowering, result->buffer)->open_product = rounds ? NULL : job;
  DistExpr load = {
      .kind = DIST_EXPR_LOAD, .type = tensor->value->type, .buffer = product->c.buffer};
  DistAffine address = dist_expr_affine(result);
  tensor->value = dist_expr_like(&lowering->exprs, &load, NULL, &address);
  return job != NULL;
}

bool dist_fold_epilogue(DistLowering *lowering, DistTensor *tensor) {
  const DistExpr *value = tensor->value;
  bool rounds = value->kind == DIST_EXPR_CAST && value->code == LLVMFPTrunc;
  if (rounds)
    value = value->operands[0];
  DistComputeJob folded;
  if (rounds && can_fold(lowering, tensor, rounds, value, NULL, &folded))
    return fold(lowering, tensor, rounds, false, value, folded);
  if (value->kind == DIST_EXPR_BINARY && value->code == LLVMFAdd)
    for (size_t side = 2; side-- > 0;)
      if (can_fold(lowering, tensor, rounds, value->operands[side], value->operands[!side],
                   &folded))
        return fold(lowering, tensor, rounds, true, value->operands[side], folded);
  return true;
}
