// All ranks' instructions, on their way to the program file. runtime/format/program.proto gives the
// meaning of most fields.
//
// A program is filled through builder.h, and then goes through planner/check, memory and emit. What
// fails there returns false or NULL, and has set the program's `error` or exhausted its pool.
#ifndef DIST_PLANNER_PROGRAM_PROGRAM_H
#define DIST_PLANNER_PROGRAM_PROGRAM_H

#include "core/nodes.h"
#include "core/side.h"
#include "planner/program/builder.h"
#include "planner/reshard/step.h"
#include "runtime/format/program.pb-c.h"

typedef enum DistBufferKind {
  DIST_BUFFER_ARENA,
  DIST_BUFFER_ARGUMENT,
  DIST_BUFFER_RESULT,
  DIST_BUFFER_CONSTANT,
} DistBufferKind;

struct DistBuffer {
  DistBufferKind kind;
  size_t index;      // of the argument, result or constant
  const char *label; // the dist.name of the argument that it is or was moved from, if any
  DistElementType element;
  DistSize bytes;
  DistSize offset;   // in the arena
  bool intermediate; // it holds a layout that one reshard passes through

  DistBuffer *merged_into; // set when it has become another name for that buffer
  DistBuffer *updates;     // links a dist.updates result and its argument, both ways
  bool used;
  size_t sends;                       // how often a transfer reads it
  size_t first, last;                 // the instructions between which it is live
  size_t last_transfer, last_receive; // one more than the latest to touch it, and to write it
  const struct DistInstruction *last_user;
  uint32_t number; // one more than its index in the file
  uint32_t slot;   // from dist_instruction_number_slots
};

// A route whose boxes lie in an instruction's operands.
typedef struct DistBoxRoute {
  DistElementType type;
  DistReduceKind reduce;
  uint32_t stage, dim_count, from_count, to_count;
  const uint32_t *from, *to;
  DistSize *extents;
  const DistView *read, *write; // for their buffers and strides; either may be NULL
  DistSize read_offset, write_offset;
  DistPart part;
  int64_t scale_numerator, scale_denominator;
  uint64_t fill;
} DistBoxRoute;

// Where each of `count` unequal tiles begins, and where the last ends. Equal lists are one object.
typedef struct DistBounds {
  const int64_t *offsets; // from 0
  size_t count, index;
  int64_t longest, begin; // where the first tile is in its tensor
} DistBounds;

// One tensor of a collective. In an allgather in place it has no input.
typedef struct DistMember {
  const DistView *input, *output; // either may be NULL
  const int64_t *split, *concat;  // NULL unless the kind cuts that side
  const DistBounds *bounds;       // NULL unless it is in place with unequal tiles
} DistMember;

// Equal groups are one object.
typedef struct DistGroup {
  uint32_t *ranks;
  const DistNodes *nodes;
  size_t count, index;
  size_t arrived; // during the check, the members that wait in it
} DistGroup;

// The transfers are in the order of the file's kinds.
typedef enum DistInstructionKind {
  DIST_EXCHANGE,
  DIST_ALLREDUCE,
  DIST_REDUCE_SCATTER,
  DIST_ALLGATHER,
  DIST_ALLTOALL,
  DIST_BROADCAST,
  DIST_REDUCE,
  DIST_COPY,
  DIST_COMPUTE,
  DIST_WAIT,
} DistInstructionKind;

typedef struct DistInstruction {
  DistInstructionKind kind;
  uint32_t rank;
  const char *name; // NULL for compute, which goes by its routine's
  DistLocation location;
  DistOperand *operands;
  size_t operand_count;

  DistBoxRoute *routes; // of an exchange or a copy
  size_t route_count;

  DistMember *members; // of a collective, as are the next four
  size_t member_count;
  DistGroup *group;
  int64_t root;
  DistReduceKind reduce;
  bool padded;

  uint32_t routine; // of compute
  DistSize *integers;
  size_t integer_count;

  size_t awaited; // of a wait

  size_t form;   // of a transfer: the place of a rank's own form of it in that rank's `transfers`
  size_t bucket; // of a form: which of the distinct buckets it is in, from 1; or 0
  size_t uses;   // of a form on the first rank of a role: the instructions that it is for

  // The check joins the transfers that run together into a set. Ask dist_instruction_leader for
  // the one that stands for it, where the list of them all begins.
  struct DistInstruction *leader, *next_in_set, *last_in_set;
  size_t set_size;
  size_t arrived; // on the leader, as is the next, from lockstep.c
  bool staggered; // one member must end before another starts
  DistSize rounds, intermediate_bytes;
  bool uncoalesced;
  int64_t staging_bytes; // counting a `?` as 1
  int64_t messages;      // that it sends in each round, likewise
} DistInstruction;

// An argument or result that a rank holds.
typedef struct DistRankPort {
  size_t index; // in the global signature
  const DistView *view;
} DistRankPort;

typedef DIST_VECTOR(DistInstruction *) DistInstructions;

typedef struct DistRankProgram {
  uint32_t rank;
  // This rank's forms of its role's transfers, with its own routes, groups and roots. Each has the
  // operands of the first instruction that it is for. The check and the rounds work on these.
  DistInstructions transfers;
  // The first rank that does the same work (roles/roles.h). Only that one has the fields below.
  struct DistRankProgram *role;
  size_t follower_count;
  DistLocation end; // of the return
  DistInstructions instructions;
  DIST_VECTOR(DistBuffer *) buffers;
  DIST_VECTOR(DistRankPort) ports[2]; // by DistSide
  DistSize arena_bytes;               // without staging
  int64_t copy_scratch_bytes;         // the most intermediates during a copy, counting a `?` as 1
} DistRankProgram;

// The box of a tensor that one rank holds.
typedef struct DistRankPiece {
  int64_t rank;
  const int64_t *offset, *size;
  const int64_t *strides; // of its buffer; NULL if that is dense and row-major
} DistRankPiece;

// An argument or result of the whole program.
typedef struct DistProgramTensor {
  bool known;
  DistLocation location;
  const char *name;
  // Its place is given by a layout, or by pieces, at most one for each rank. A program made from
  // lowered files has neither, and then `shape` has the largest extents of any rank's piece.
  DistShape shape;
  const DistLayout *layout; // tensors that point at the same one are stored together
  const DistRankPiece *pieces;
  size_t piece_count;
  DistSize extents[DIST_MAX_DIMS];
  int64_t updates; // an argument, or -1
} DistProgramTensor;

typedef struct DistRequirement {
  DistSize condition;
  DistLocation location;
  const char *message;
} DistRequirement;

typedef struct DistConstant {
  const void *bytes;
  size_t size, index;
} DistConstant;

typedef struct DistProgram {
  DistPool *pool;
  DistLocation location;
  // The text for a location, such as "model.mlir:12". Never NULL.
  const char *(*describe)(DistPool *pool, DistLocation location);
  const char *error; // the first
  DistLocation error_location;
  const char *producer;
  int64_t ranks_per_node; // 0 if nodes are unknown
  int64_t max_scratch;
  const char *max_scratch_name; // as its user sets it, for messages
  bool cuda;
  size_t world;
  DistRankProgram *ranks;
  DIST_VECTOR(DistProgramTensor) tensors[2]; // by DistSide
  DistSizes sizes;
  DIST_VECTOR(int64_t) nominal; // for dist_program_nominal
  DIST_VECTOR(DistRequirement) requirements;
  DIST_VECTOR(DistGroup *) groups;
  DIST_VECTOR(DistBounds *) bounds;
  DIST_VECTOR(DistConstant *) constants;
  DistMap requirement_index, group_index, constant_index;
  DistMap bounds_index, bounds_by_address;
  DistMap tensor_dims; // from a `dist.tensors` number and a dim to its size
} DistProgram;

// ---- program.c ----

static inline bool dist_instruction_is_transfer(const DistInstruction *instruction) {
  return instruction->kind < DIST_COPY;
}

static inline bool dist_operand_writes(DistOperand operand) {
  return operand.access >= DIST_ACCESS_WRITE;
}

// Whether the rank is the first of its role.
static inline bool dist_rank_leads(const DistProgram *program, size_t rank) {
  return program->ranks[rank].role == &program->ranks[rank];
}

// A rank's own form of an instruction of its role.
static inline DistInstruction *dist_rank_form(const DistRankProgram *rank,
                                              DistInstruction *instruction) {
  return dist_instruction_is_transfer(instruction) ? rank->transfers.items[instruction->form]
                                                   : instruction;
}

// Makes a transfer the rank's next form.
bool dist_rank_list_transfer(DistProgram *program, DistRankProgram *rank,
                             DistInstruction *transfer);

// Sets the `slot` of each operand's buffer, before any merging, to the first operand that has it.
void dist_instruction_number_slots(const DistInstruction *instruction);

// -1 for a rank that is no member.
int dist_group_position(const DistGroup *group, int64_t rank);

DistInstruction *dist_instruction_leader(DistInstruction *transfer);
void dist_instruction_join(DistInstruction *one, DistInstruction *other);

// As the file and the runtime number it.
Distrt__Pb__Reduce dist_encode_reduce(DistReduceKind kind);

// Sets each buffer's `last_user`.
void dist_rank_find_last_users(const DistRankProgram *rank);

// The buffer that holds a view, after any merging.
DistBuffer *dist_view_buffer(const DistView *view);
DistElementType dist_view_type(const DistView *view);
int dist_view_element_bytes(const DistView *view);
DistSize dist_view_bytes(DistSizes *sizes, const DistView *view);
// Whether a box of these extents and strides is one run of memory; false if that cannot be told.
bool dist_box_is_dense(DistSizes *sizes, size_t dim_count, const DistSize *extents,
                       const DistSize *strides);
// The tensor of a collective that all its members see alike: the uncut side, if one is cut.
const DistView *dist_member_whole(const DistMember *member);

// Whether the two can be pieces of one tensor.
bool dist_tensors_are_alike(const DistProgramTensor *one, const DistProgramTensor *other);

// Records an error, and returns false.
bool dist_program_fail(DistProgram *program, DistLocation location, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool dist_program_require(DistProgram *program, DistLocation location, DistSize condition,
                          const char *message);
// A size's value when every `?` is 1, or 0 if it has none there.
int64_t dist_program_nominal(DistProgram *program, DistSize size);
bool dist_program_is_dynamic(const DistProgram *program);
// The size of a `?` dim in a rank's piece of an argument or a result.
DistSize dist_tensor_extent_on(DistProgram *program, const DistProgramTensor *tensor, int dim,
                               int64_t rank);
// Reports a failure of the size arithmetic so far, as an error at `location`.
bool dist_program_check_sizes(DistProgram *program, DistLocation location);

#endif
