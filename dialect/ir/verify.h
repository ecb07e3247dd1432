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
const char *dist_verify_compute(DistPool *pool, MlirOperation op);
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
  MlirOperation op;
  DistTransfer transfer;
  const DistLocalTensor *operands, *results;
  size_t operand_count, result_count;
  int64_t rank, world; // -1 and DIST_MAX_RANKS if the module has none
} DistTransferCheck;

const char *dist_verify_peer(const DistTransferCheck *check, int64_t peer);
const char *dist_verify_routes(const DistTransferCheck *check);
const char *dist_verify_in_place(const DistTransferCheck *check, MlirOperation op);

// dist_verify_transfer, which also gives what it has read.
const char *dist_verify_and_read(DistPool *pool, MlirOperation op, DistTransferCheck *out_check);

// The rank's place in its valid group; 0 if the rank is not known.
int64_t dist_member_index(const DistTransferCheck *check);

// Whether its one use is by an allgather in place.
bool dist_value_is_gathered_in_place(MlirValue value);

// What valid routes write of one result.
typedef struct DistWritten {
  int64_t count;
  uint64_t fingerprint;
  bool filled; // other routes may write over a fill
} DistWritten;

// One for each result; NULL when out of memory.
const DistWritten *dist_sum_writes(const DistTransferCheck *check);
// Adds to the fingerprint as a route that writes the box would.
void dist_written_add_box(DistWritten *written, const DistBox *box, const DistShape *shape);

#endif
