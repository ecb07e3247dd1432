// What the verifiers share. A check returns NULL, or a message in the pool.
#ifndef DIST_DIALECT_IR_VERIFY_H
#define DIST_DIALECT_IR_VERIFY_H

#include "core/check.h"
#include "core/text.h"
#include "dialect/ir/ops.h"

#include <inttypes.h>

// Reports a check's verdict at `location`, and releases the pool.
bool dist_verify_report(DistPool *pool, MlirLocation location, const char *problem);

const char *dist_verify_layout(DistPool *pool, MlirAttribute layout, MlirType type);
const char *dist_verify_transfer(DistPool *pool, MlirOperation op);

// The module around an op, or null.
MlirOperation dist_enclosing_module(MlirOperation op);

// One of a transfer's operands or results.
typedef struct DistLocalTensor {
  DistShape shape;
  bool is_local; // false if the shape is still global, because its layout or the rank is not known
} DistLocalTensor;

typedef struct DistTransferCheck {
  DistPool *pool;
  DistTransfer transfer;
  const DistLocalTensor *operands, *results;
  size_t operand_count, result_count;
  int64_t rank, world; // -1 and DIST_MAX_RANKS if the module has none
} DistTransferCheck;

const char *dist_verify_peer(const DistTransferCheck *check, int64_t peer);
const char *dist_verify_routes(const DistTransferCheck *check);

#endif
