#include "passes/kernels/kernels.h"

#include "dialect/ir/ops.h"
#include "passes/kernels/codegen/compile.h"
#include "passes/kernels/ops/ops.h"
#include "passes/propagate/prepare.h"

#include <string.h>

struct DistKernels {
  MlirLocation location;
  DistTarget target;
  DistLibrary library;
  DistLowering lowering; // of the current rank
};

typedef bool Lower(DistLowering *lowering);

static Lower *find_lowering(MlirOperation op) {
  static const struct {
    const char *name;
    Lower *lower;
  } lowerings[] = {
      {"arith.constant", dist_lower_constant},
      {"cf.assert", dist_lower_assert},
      {"dist.argument_dim", dist_lower_argument_dim},
      {"dist.scan", dist_lower_scan},
      {"dist.scatter", dist_lower_indexed_update},
      {"dist.sort", dist_lower_sort},
      {"linalg.softmax", dist_lower_softmax},
      {"tensor.cast", dist_lower_cast},
      {"tensor.collapse_shape", dist_lower_collapse},
      {"tensor.concat", dist_lower_concat},
      {"tensor.dim", dist_lower_dim},
      {"tensor.empty", dist_lower_empty},
      {"tensor.expand_shape", dist_lower_expand},
      {"tensor.extract", dist_lower_extract},
      {"tensor.extract_slice", dist_lower_extract_slice},
      {"tensor.from_elements", dist_lower_from_elements},
      {"tensor.gather", dist_lower_gather},
      {"tensor.generate", dist_lower_generate},
      {"tensor.insert", dist_lower_insert},
      {"tensor.insert_slice", dist_lower_insert_slice},
      {"tensor.pad", dist_lower_pad},
      {"tensor.rank", dist_lower_tensor_rank},
      {"tensor.reshape", dist_lower_reshape},
      {"tensor.scatter", dist_lower_scatter},
      {"tensor.splat", dist_lower_splat},
  };
  const char *name = dist_op_name(op);
  for (size_t i = 0; i < sizeof lowerings / sizeof *lowerings; i++)
    if (strcmp(name, lowerings[i].name) == 0)
      return lowerings[i].lower;
  if (dist_op_is_structured(op))
    return dist_lower_structured;
  return dist_scalar_op_is_known(op) ? dist_lower_elementwise : NULL;
}

DistKernels *dist_kernels_create(DistPool *pool, MlirLocation location, bool cuda,
                                 const char *processor) {
  DistKernels *kernels = DIST_NEW(pool, DistKernels, 1);
  if (!kernels || !dist_target_find(pool, location, cuda, processor, &kernels->target))
    return NULL;
  kernels->location = location;
  kernels->library = (DistLibrary){.pool = pool, .cuda = cuda};
  return dist_exprs_init(&kernels->library.exprs, pool, NULL) ? kernels : NULL;
}

void dist_kernels_destroy(DistKernels *kernels) {
  if (!kernels)
    return;
  dist_pool_release(&kernels->lowering.pool);
  dist_pool_release(&kernels->lowering.queue.pool);
}

static bool pass_on_exhaustion(DistKernels *kernels, bool done) {
  kernels->library.pool->exhausted |=
      kernels->lowering.pool.exhausted || kernels->lowering.queue.pool.exhausted;
  return done && !kernels->library.pool->exhausted;
}

// --dist-propagate has done this, except in files that were lowered by hand.
static bool flatten(DistPool *pool, MlirOperation function) {
  DIST_FOR_EACH_OP(op, dist_op_body(function)) {
    if (dist_op_is(op, "func.call") || dist_op_is(op, "scf.for"))
      return dist_flatten_module(pool, mlirOperationGetParentOperation(function));
  }
  return true;
}

static void erase_dead_ops(MlirBlock body) {
  DIST_FOR_EACH_OP_REVERSED(op, body) {
    if (mlirOperationGetNumResults(op) && dist_op_is_unused(op) && dist_op_is_pure(op))
      mlirOperationDestroy(op);
  }
}

bool dist_kernels_begin(DistKernels *kernels, DistBuilder *builder, MlirOperation function) {
  DistLowering *lowering = &kernels->lowering;
  dist_pool_release(&lowering->pool);
  dist_pool_release(&lowering->queue.pool);
  *lowering = (DistLowering){.sizes = dist_builder_sizes(builder),
                             .builder = builder,
                             .library = &kernels->library,
                             .body = dist_op_body(function)};
  if (!flatten(&lowering->pool, function))
    return pass_on_exhaustion(kernels, false);
  erase_dead_ops(lowering->body);
  bool ready = dist_exprs_init(&lowering->exprs, &lowering->pool, lowering->sizes);
  lowering->exprs.for_gpu = kernels->library.cuda;
  return pass_on_exhaustion(kernels, ready);
}

// No work moves past a dist op, so that the order of ops stays the schedule.
static bool ends_queue(MlirOperation op) {
  MlirOperation next = mlirOperationGetNextInBlock(op);
  return dist_op_kind(next) != DIST_OP_FOREIGN || dist_op_is(next, "func.return");
}

bool dist_kernels_emit(DistKernels *kernels, MlirOperation op) {
  DistLowering *lowering = &kernels->lowering;
  Lower *lower = find_lowering(op);
  if (!lower)
    return dist_op_error(op,
                         "cannot compile %s; a program may compute with structured linalg ops on "
                         "tensors, linalg.softmax, and the arith, math and tensor dialects",
                         dist_op_name(op));
  lowering->op = op;
  return pass_on_exhaustion(kernels, (lowering->positions.count || dist_fusion_prepare(lowering)) &&
                                         lower(lowering) &&
                                         (!ends_queue(op) || dist_queue_flush(lowering)));
}

Distrt__Pb__Library *dist_kernels_finish(DistKernels *kernels, bool with_code) {
  DistLibrary *library = &kernels->library;
  dist_pool_release(&kernels->lowering.pool);
  Distrt__Pb__Library *message = DIST_NEW(library->pool, Distrt__Pb__Library, 1);
  if (!message)
    return NULL;
  distrt__pb__library__init(message);
  message->routines = library->routines.items;
  message->n_routines = library->routines.count;
  message->failures = library->failures.items;
  message->n_failures = library->failures.count;
  return !with_code || dist_compile_kernels(library, &kernels->target, kernels->location, message)
             ? message
             : NULL;
}
