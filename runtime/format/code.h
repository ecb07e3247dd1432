// One rank's instructions in memory, with every size a number. program.proto gives their meaning.
//
// Decoding checks the structure and makes every allocation. Resolving fills in the sizes for one
// choice of `?` dims, and checks that every view lies within its buffer. Only sizes differ between
// two resolutions; no pointer, peer or count of items does.
#ifndef DIST_RUNTIME_FORMAT_CODE_H
#define DIST_RUNTIME_FORMAT_CODE_H

#include "core/nodes.h"
#include "runtime/format/appendix.h"
#include "runtime/format/program.pb-c.h"
#include "runtime/format/status.h"

enum { DISTRT_MAX_WORLD = 1 << 20, DISTRT_MAX_STAGES = 1 << 16 };
// No buffer, view or route is larger, so that sums of a few byte counts cannot overflow.
#define DISTRT_MAX_BYTES ((int64_t)1 << 56)

typedef struct DistrtView {
  int buffer;
  DistrtType type;
  int dim_count;
  int64_t offset; // this and the strides count elements; it is 0 in an empty view
  int64_t *extents;
  int64_t *strides;
  int64_t count;         // the product of the extents
  const int64_t *bounds; // of its tiles along the one dim that is cut; NULL for torch.chunk's
} DistrtView;

// {1, 1} when there is nothing to scale.
typedef struct DistrtScale {
  uint64_t numerator, denominator;
} DistrtScale;

typedef enum DistrtAccess {
  DISTRT_ACCESS_NONE,
  DISTRT_ACCESS_CONTIGUOUS, // the box is one run of memory, in the route's type
  DISTRT_ACCESS_STRIDED,    // always a safe answer, at the price of a staging slot
} DistrtAccess;

typedef struct DistrtRoute {
  DistrtType type;
  int64_t begin, count;     // its part of the box, as a range of elements in row-major order
  DistrtView *read, *write; // the whole box, in any type; NULL when absent
  DistrtAccess read_access, write_access;
  int from_count, to_count;
  const uint32_t *from, *to; // never this rank
  DistrtReduce reduce;
  DistrtScale scale;
  int stage;
  uint64_t fill; // under DISTRT_REDUCE_NONE
} DistrtRoute;

typedef struct DistrtPart {
  DistrtView *input, *output;     // NULL when absent
  const uint32_t *split, *concat; // tiles along each dim; NULL when the kind has none
  // The elements of the largest tile; for a kind without tiles, of the whole tensor.
  int64_t count;
  bool in_place; // the input is the rank's tile of the output
} DistrtPart;

typedef enum DistrtTransferKind {
  DISTRT_EXCHANGE,
  DISTRT_ALLREDUCE,
  DISTRT_REDUCE_SCATTER,
  DISTRT_ALLGATHER,
  DISTRT_ALLTOALL,
  DISTRT_BROADCAST,
  DISTRT_REDUCE,
} DistrtTransferKind;

typedef struct DistrtTransfer {
  DistrtTransferKind kind;
  const Distrt__Pb__Transfer *source;
  int index; // among this rank's transfers
  int64_t rounds;
  bool uncoalesced;
  bool overlaps; // a copy or compute instruction runs between its launch and its wait
  // An exchange.
  int route_count;
  DistrtRoute *routes;
  // A collective.
  int part_count;
  DistrtPart *parts;
  DistrtType type;
  DistrtReduce reduce;
  DistrtScale scale;
  int group; // index into the program's groups
  int member_count;
  const uint32_t *members;
  int self, root; // positions in `members`
  bool on_gpu;
  const DistNodes *nodes; // of the members; NULL if the program knows of none
  bool relays;            // see relays.h
} DistrtTransfer;

typedef struct DistrtCopy {
  int route_count;
  DistrtRoute *routes;
} DistrtCopy;

typedef struct DistrtPointer {
  int buffer;
  int64_t offset; // in bytes
} DistrtPointer;

typedef struct DistrtCompute {
  uint32_t routine;
  int pointer_count;
  DistrtPointer *pointers;
  int64_t *integers;
} DistrtCompute;

typedef struct DistrtInstruction {
  DistrtEventKind kind;
  const char *name;
  const char *location;
  int64_t intermediate_bytes;
  union {
    DistrtCopy copy;
    DistrtTransfer transfer;
    const struct DistrtInstruction *awaited;
    DistrtCompute compute;
  };
} DistrtInstruction;

typedef struct DistrtBuffer {
  Distrt__Pb__Buffer__Kind kind;
  int index;
  int64_t offset, bytes;
} DistrtBuffer;

typedef struct DistrtRankCode {
  int rank;
  int buffer_count, instruction_count, transfer_count;
  DistrtBuffer *buffers;
  DistrtInstruction *instructions; // the last transfer is always followed by a wait for it
  const DistrtInstruction **transfers;
  int64_t arena_bytes;
  const Distrt__Pb__Program *program;
  const Distrt__Pb__Rank *source;
  const DistrtAppendix *appendix;
  const Distrt__Pb__Assignment *assignment; // or NULL
  const Distrt__Pb__Call *call;             // while one is decoded
  DistNodes **nodes;                        // for each group, once a transfer has needed them
  DistrtBlocks memory;
} DistrtRankCode;

// `program` has passed distrt_program_validate. It and `source` must outlive the code, which must
// be destroyed even after an error.
DISTRT_MUST_USE DistrtStatus distrt_code_decode(const Distrt__Pb__Program *program,
                                                const Distrt__Pb__Rank *source, int rank,
                                                DistrtRankCode *out_code);
// The same for a rank as the program stores it.
DISTRT_MUST_USE DistrtStatus distrt_code_unpack(const Distrt__Pb__Program *program,
                                                const DistrtAppendix *appendix, int rank,
                                                DistrtRankCode *out_code);
// `values` come from distrt_sizes_evaluate.
DISTRT_MUST_USE DistrtStatus distrt_code_resolve(DistrtRankCode *code, const int64_t *values);
void distrt_code_destroy(DistrtRankCode *code);

static inline bool distrt_buffer_is_writable(const DistrtBuffer *buffer) {
  return buffer->kind == DISTRT__PB__BUFFER__KIND__ARENA ||
         buffer->kind == DISTRT__PB__BUFFER__KIND__RESULT;
}

static inline bool distrt_route_is_fill(const DistrtRoute *route) {
  return !route->read && route->from_count == 0;
}

static inline bool distrt_scale_is_one(DistrtScale scale) {
  return scale.numerator == scale.denominator;
}

// `buffers` has the address of each of the rank's buffers, which is NULL for some that are empty.
static inline void distrt_compute_pointers(const DistrtCompute *compute, char *const *buffers,
                                           void **out_pointers) {
  for (int i = 0; i < compute->pointer_count; i++) {
    char *buffer = buffers[compute->pointers[i].buffer];
    out_pointers[i] = buffer ? buffer + compute->pointers[i].offset : NULL;
  }
}

// Where the i-th of n even shares of `count` starts: count * i / n, without overflow.
static inline int64_t distrt_share(int64_t count, int64_t i, int64_t n) {
  return (int64_t)((__int128)count * i / n);
}

// A member's tile of a view, which may be short or empty. Its extents are stored in `out_extents`.
DistrtView distrt_view_tile(const DistrtView *view, const uint32_t *tiles, int member,
                            int64_t out_extents[DISTRT_MAX_DIMS]);
// Whether the elements are adjacent in memory, in row-major order.
bool distrt_view_is_dense(const DistrtView *view);
// Sets its accesses from its views.
void distrt_route_find_access(DistrtRoute *route);
// Whether every element would land where it already is, as when the caller has given a result the
// memory of the argument that it updates. `buffers` has the address of each of the rank's buffers.
bool distrt_copy_is_idle(const DistrtCopy *copy, char *const *buffers);

typedef struct DistrtTraffic {
  int64_t sent_bytes, received_bytes;
  int64_t across_bytes; // received from other nodes
} DistrtTraffic;

void distrt_traffic_add(DistrtTraffic *sum, DistrtTraffic more, int64_t times);

// Whether NCCL has a call for an allgather or a reduction, in a program for GPUs.
bool distrt_suits_nccl_call(const DistrtTransfer *transfer, bool has_bounds);

// Whether each member reduces one share of the tensor from all its terms. An allreduce does. A
// reduce is a chain, which moves less, unless that would round f16 or bf16 at each hop on the host.
bool distrt_reduces_by_shares(const DistrtTransfer *transfer);

// The hops before this rank in a chain, which starts at a broadcast's root and ends at a reduce's.
static inline int distrt_chain_depth(const DistrtTransfer *transfer) {
  int members = transfer->member_count, first = transfer->root + (transfer->kind == DISTRT_REDUCE);
  return (transfer->self - first + members) % members;
}

// The payload that this rank sends and receives. A collective needs no `code`.
DistrtTraffic distrt_transfer_traffic(const DistrtTransfer *transfer, const DistrtRankCode *code);

#endif
