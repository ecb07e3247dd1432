// Reading and building the dialect's ops, and the layouts of values and modules.
#ifndef DIST_DIALECT_IR_OPS_H
#define DIST_DIALECT_IR_OPS_H

#include "core/transfer.h"
#include "dialect/ir/attributes.h"

typedef enum DistOpKind {
  DIST_OP_FOREIGN, // another dialect's, or dist.sort, scan or scatter, which likewise only compute
  DIST_OP_SHARD_TENSOR,
  DIST_OP_RESHARD,
  DIST_OP_BUCKET,
  DIST_OP_BARRIER,
  DIST_OP_ABSENT,
  DIST_OP_ARGUMENT_DIM,
  DIST_OP_TRANSFER,
} DistOpKind;

DistOpKind dist_op_kind(MlirOperation op);
// Idle for an op that is no transfer.
DistTransferKind dist_op_transfer_kind(MlirOperation op);
// The names of all the dialect's ops, up to a NULL. NULL when memory runs out.
const char **dist_op_names(DistPool *pool);
// A shard_tensor, reshard or bucket: result i is operand i in another layout.
bool dist_op_is_reshard(MlirOperation op);
bool dist_op_is_transfer(MlirOperation op);
// The `kind` of a dist.scan or dist.scatter; false if it has none.
bool dist_op_combiner(MlirOperation op, DistReduceKind *out_kind);

// ---- Layouts of values ----

// The layout that the IR states for a value, or null. An argument has its `dist.layout`, or else
// that of a `dist.shard_tensor` on it. A barrier's result has its operand's.
MlirAttribute dist_value_layout(MlirValue value);
// Sets `dist.layouts` on another dialect's op. A null entry stands for a result that is no tensor.
bool dist_op_set_layouts(DistPool *pool, MlirOperation op, const MlirAttribute *layouts);

MlirValue dist_build_reshard(DistCursor at, MlirValue input, MlirAttribute layout);
MlirValue dist_build_barrier(DistCursor at, MlirValue input);
MlirValue dist_build_absent(DistCursor at, MlirType type, MlirAttribute layout);
// Null when memory runs out.
MlirOperation dist_build_bucket(DistPool *pool, DistCursor at, const MlirValue *inputs,
                                const MlirAttribute *layouts, size_t count, bool padded);

// Where each tensor of a reshard op was written: a bucket's location fuses its members'.
MlirLocation *dist_reshard_locations(DistPool *pool, MlirOperation op);

// ---- Transfers ----

// False when memory runs out.
bool dist_transfer_read(DistPool *pool, MlirOperation op, DistTransfer *out_transfer);

// Whether it is in place, with a `dist.bounds` of the right form.
bool dist_op_has_bounds(MlirOperation op);

typedef struct DistTransferValues {
  const MlirValue *operands;
  size_t operand_count;
  const MlirType *result_types;
  const MlirAttribute *result_layouts; // NULL in a dense program
  size_t result_count;
} DistTransferValues;

// Null when memory runs out.
MlirOperation dist_transfer_build(DistPool *pool, DistCursor at, const DistTransfer *transfer,
                                  const DistTransferValues *values);

// ---- Modules ----

typedef enum DistStage {
  DIST_STAGE_GLOBAL,    // no `dist.rank`
  DIST_STAGE_RESHARDED, // one rank's, with global types and layouts
  DIST_STAGE_DENSE,     // one rank's, with no layouts
} DistStage;

DistStage dist_module_stage(MlirOperation module);
// The module's `dist.rank`, or -1.
int64_t dist_module_rank(MlirOperation module);

typedef DIST_VECTOR(MlirAttribute) DistMeshList;

// The distinct meshes that the module names, in order of appearance. False when memory runs out.
bool dist_module_meshes(DistPool *pool, MlirOperation module, DistMeshList *out_meshes);
// One more than the highest rank named, or `dist.world` if that is more; 0 when memory runs out.
int64_t dist_module_world(DistPool *pool, MlirOperation module);
// Sets `dist.world`, so that it outlives the ops that name the highest rank.
bool dist_module_record_world(DistPool *pool, MlirOperation module);
// Replicated on all ranks of the module's meshes (on the first mesh that has them all, if one
// does), or on rank 0. Null when memory runs out.
MlirAttribute dist_module_default_layout(DistPool *pool, MlirOperation module);

// Null if the transfer has no dynamic cuts, or when memory runs out.
MlirAttribute dist_dynamic_cuts_attr(DistPool *pool, MlirContext context,
                                     const DistTransfer *transfer);
// Adds them to a transfer that has its routes. False if the attribute is null or malformed.
bool dist_dynamic_cuts_read(DistPool *pool, MlirAttribute attr, DistTransfer *transfer);

#endif
