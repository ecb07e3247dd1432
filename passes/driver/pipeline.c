// The pipeline, from top to bottom.
#include "dialect/ir/ops.h"
#include "passes/driver/passes.h"

static bool record_world(DistPool *pool, MlirOperation module, const DistOptions *options) {
  (void)options;
  return dist_module_record_world(pool, module);
}

bool dist_lower_global(MlirOperation module, const DistOptions *options) {
  if (dist_module_stage(module) != DIST_STAGE_GLOBAL)
    return true;
  // --dist-pipeline runs --dist-fsdp itself, once it has noted which layouts the user stated.
  DistPass *schedule = dist_options_ask_for_pipeline(options) ? dist_pass_pipeline : dist_pass_fsdp;
  return dist_run_pass(record_world, module, options) && dist_run_pass(schedule, module, options) &&
         dist_run_pass(dist_pass_propagate, module, options) &&
         dist_run_pass(dist_pass_fold_reshards, module, options) &&
         dist_run_pass(dist_pass_bucket_reshards, module, options);
}

static bool lower_rank(MlirOperation module, const DistOptions *options) {
  return dist_run_pass(dist_pass_reshard, module, options) &&
         dist_run_pass(dist_pass_to_dense, module, options);
}

bool dist_pass_lower(DistPool *pool, MlirOperation module, const DistOptions *options) {
  (void)pool;
  return dist_lower_global(module, options) && lower_rank(module, options);
}

MlirOperation dist_lower_clone(MlirOperation global, const DistOptions *options, int64_t rank) {
  DistOptions for_rank = *options;
  for_rank.cur_rank = rank;
  MlirOperation module = mlirOperationClone(global);
  if (lower_rank(module, &for_rank))
    return module;
  mlirOperationDestroy(module);
  return (MlirOperation){0};
}

// A barrier on a barrier is as good on that one's operand. Every question about a layout walks up
// the chain, so a long one would take quadratic time.
static void unchain_barriers(MlirBlock body) {
  DIST_FOR_EACH_OP(op, body) {
    if (dist_op_kind(op) != DIST_OP_BARRIER)
      continue;
    MlirOperation before = dist_value_owner(mlirOperationGetOperand(op, 0));
    if (dist_op_kind(before) == DIST_OP_BARRIER)
      mlirOperationSetOperand(op, 0, mlirOperationGetOperand(before, 0));
  }
}

bool dist_run_pass(DistPass *pass, MlirOperation module, const DistOptions *options) {
  DIST_FOR_EACH_OP(function, dist_op_body(module)) {
    if (dist_op_is_function(function))
      unchain_barriers(dist_op_body(function));
  }
  DistPool pool = {0};
  bool done = pass(&pool, module, options);
  if (pool.exhausted)
    done = dist_op_error(module, "out of memory");
  dist_pool_release(&pool);
  return done;
}
