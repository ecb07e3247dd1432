// The inside of the builder, for the stages that add instructions.
#ifndef DIST_PLANNER_PROGRAM_BUILDING_H
#define DIST_PLANNER_PROGRAM_BUILDING_H

#include "planner/program/program.h"

struct DistBuilder {
  DistProgram *program;
  DistRankProgram *rank;
  DistLocation location;
  DistPool scratch; // for what is not needed once the rank is translated
  DistMap views;
};

// A row-major view of a new buffer of any kind.
const DistView *dist_builder_buffer(DistBuilder *builder, DistBufferKind kind, size_t index,
                                    DistElementType element, size_t dim_count,
                                    const DistSize *extents);

// Appends an instruction with room for its operands.
DistInstruction *dist_builder_append(DistBuilder *builder, DistInstructionKind kind,
                                     const char *name, size_t operand_count);

// A transfer's operands, and then its results.
typedef struct DistTransferPieces {
  size_t operand_count, result_count;
  const DistShape *shapes;
  const DistView **views; // the caller gives the operands', and gets the results'
  const DistSize *whole;  // with dynamic cuts: for each `?` dim, its size in the whole tensor
} DistTransferPieces;

// Appends a transfer's instruction, unless its result is just a view of its operand. `name` is for
// messages and reports, and must outlive the program.
bool dist_builder_transfer(DistBuilder *builder, const char *name, const DistTransfer *transfer,
                           const DistTransferPieces *pieces);

// Lists this rank's form of a transfer of its role. `transfer` is the rank's own, with
// `operand_count` operands, and has `group` if it is a collective.
bool dist_builder_vary(DistBuilder *builder, const DistInstruction *model,
                       const DistTransfer *transfer, size_t operand_count, DistGroup *group);

// The group of these ranks, in this order.
DistGroup *dist_builder_group(DistBuilder *builder, const int64_t *ranks, size_t count);

// The bounds of `count` tiles. The offsets must outlive the program.
const DistBounds *dist_builder_bounds(DistBuilder *builder, const int64_t *offsets, size_t count);

#endif
