// libdistplan plans how tensors move between ranks, and gives a program that libdistrt runs.
//
//   create a plan -> add tensors -> say where each one is and where it is wanted -> build
//
// A tensor's *sources* are what ranks hold of it, and become the program's arguments. Its *targets*
// are what ranks want of it, and become the program's results. Either side is any number of layouts
// and pieces. Sources may overlap, and must then hold equal values.
//
// A plan describes all ranks, and planning does not communicate. The same calls in the same order
// give the same program in every process. One thread at a time may use a plan.
//
// The library never prints, exits or aborts, and keeps no pointer that it is given. Errors are
// libdistrt's. A call that adds something and fails with DISTRT_INVALID_ARGUMENT changes nothing.
//
// Structs may gain fields at their end, and zero is each field's default. So start each one with
//   DistplanPiece piece = {.size = sizeof piece};
// A field that this version of the library lacks is refused unless it is zero.
#ifndef DISTPLAN_H
#define DISTPLAN_H

#include <distrt.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct Distplan Distplan;

typedef struct DistplanOptions {
  size_t size;
  DistrtTarget target; // DISTRT_TARGET_CUDA for the `nccl` back end
  // The most bytes that a rank may use at once beyond its sources and targets; 64 MiB by default.
  int64_t max_scratch;
  // With N here, ranks kN to kN + N - 1 share a node. The plan then sends the least across nodes
  // first, and the least in all second. 0 if nodes are unknown.
  int64_t ranks_per_node;
} DistplanOptions;

// For ranks 0 to `world_size` - 1, which need not all hold something. `options` may be NULL.
DISTRT_MUST_USE DistrtStatus distplan_create(int world_size, const DistplanOptions *options,
                                             Distplan **out_plan);
// Takes NULL.
void distplan_destroy(Distplan *plan);

typedef struct DistplanTensor {
  size_t size;
  const char *name; // for messages and traces, and of its arguments and results; may be NULL
  DistrtType type;
  int dim_count;
  const int64_t *shape; // of the whole tensor; no size may be DISTRT_DYNAMIC
  // If it `casts`, `type` is that of its sources only. Both types are floats, or both integers. The
  // narrower one travels, and no copy of the tensor is stored in either.
  bool casts;
  DistrtType target_type;
} DistplanTensor;

// Tensors are numbered from 0 in the order of these calls. `out_tensor` may be NULL.
DISTRT_MUST_USE DistrtStatus distplan_add_tensor(Distplan *plan, const DistplanTensor *tensor,
                                                 int *out_tensor);

typedef enum DistplanSide { DISTPLAN_SOURCE = 0, DISTPLAN_TARGET = 1 } DistplanSide;

// A box of a tensor on one rank. It may be empty.
typedef struct DistplanPiece {
  size_t size;
  int rank;
  const int64_t *offsets; // NULL for zeros
  const int64_t *shape;   // NULL for all that lies past the offsets
  // In elements, and not negative; NULL if its buffer is dense and row-major. The buffer starts at
  // the first element and ends with the last. A target's elements must not coincide. Strided pieces
  // may interleave in memory, so the runtime does not check them for overlap with other buffers.
  const int64_t *strides;
} DistplanPiece;

// `out_index`, which may be NULL, gets the argument (of a source) or the result (of a target) that
// the rank binds this piece to. Pieces on different ranks may share an index.
DISTRT_MUST_USE DistrtStatus distplan_add_piece(Distplan *plan, int tensor, DistplanSide side,
                                                const DistplanPiece *piece, int *out_index);

typedef enum DistplanPlacementKind {
  DISTPLAN_REPLICATE = 0,
  DISTPLAN_SHARD = 1,       // `dim` is cut as torch.chunk cuts it, unless options say otherwise
  DISTPLAN_PARTIAL = 2,     // the value is `reduce` over the ranks along the axis
  DISTPLAN_PARTIAL_AVG = 3, // the value is their average
} DistplanPlacementKind;

// What one axis of a mesh does to a tensor. Fields that its kind does not use are ignored.
typedef struct DistplanPlacement {
  size_t size; // the same throughout an array
  DistplanPlacementKind kind;
  DistrtReduce reduce;
  int dim;
  int order; // axes that shard one dim cut it by rising order, and then in mesh order

  // A shard's options, as in docs/dialect.md. A rank's buffer is its ranges of `dim`, joined.
  const int64_t *parts; // the sizes of parts side by side, each cut on its own
  int64_t part_count;
  int64_t split; // or else that many parts, as torch.chunk makes them: DTensor's _StridedShard
  int64_t unit;  // cuts fall on its multiples within each part
  bool repeat;   // in a part with fewer units than ranks, neighbours share a unit
  // Or else: how many ranges each position along the axis has, and then the begin and end of each.
  const int64_t *range_counts, *ranges;
} DistplanPlacement;

typedef struct DistplanLayout {
  size_t size;
  int axis_count;
  const int *mesh_shape;
  const int *ranks;                    // distinct, row-major over the mesh; NULL for 0, 1, 2, ...
  const DistplanPlacement *placements; // one for each axis
} DistplanLayout;

// Adds a piece on each rank of the mesh, all with one index. distrt_tensor_boxes tells their boxes.
// A tensor with a partial layout needs exactly one layout on each side, and no other pieces.
DISTRT_MUST_USE DistrtStatus distplan_add_layout(Distplan *plan, int tensor, DistplanSide side,
                                                 const DistplanLayout *layout, int *out_index);

// Plans all that has been added. A target that the sources do not cover is DISTRT_INVALID_ARGUMENT.
// The program is the caller's, and may outlive the plan. The plan can be added to and built again.
DISTRT_MUST_USE DistrtStatus distplan_build(Distplan *plan, DistrtProgram **out_program);

// The same program as the bytes of a file, to store or to send to other ranks for
// distrt_program_load_memory. They last until the plan is added to or destroyed.
DISTRT_MUST_USE DistrtStatus distplan_serialize(Distplan *plan, const void **out_data,
                                                size_t *out_bytes);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
