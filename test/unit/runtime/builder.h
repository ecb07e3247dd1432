// Builds programs without the compiler. Every rank has the same buffers, under the same numbers.
#ifndef DIST_TEST_UNIT_RUNTIME_BUILDER_H
#define DIST_TEST_UNIT_RUNTIME_BUILDER_H

#include "runtime/format/code.h"

#include <check.h>

#define COUNT_OF(...) (sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

// Sizes, strides, tiles or ranks.
typedef struct List {
  size_t count;
  int64_t at[64];
} List;
#define LIST(...) ((List){COUNT_OF(__VA_ARGS__), {__VA_ARGS__}})
List ranks_below(int count);

typedef Distrt__Pb__View View;
typedef Distrt__Pb__Instruction Instruction;

typedef struct Builder {
  Distrt__Pb__Program program;
  Distrt__Pb__Rank *ranks;
  Distrt__Pb__Assignment *assignments; // after builder_assign
  size_t unused_bytes;                 // of a last assignment, which no rank has
  int world;
  DistrtBlocks memory;
} Builder;

Builder *builder_create(int world);
void *builder_take(Builder *builder, size_t bytes);
// Makes each rank a role, and moves its transfers to an assignment.
void builder_assign(Builder *builder);
// Both destroy the builder. The caller frees the file.
void *builder_pack(Builder *builder, size_t *out_bytes);
DistrtProgram *builder_load(Builder *builder);

int64_t builder_dim(Builder *builder);
int64_t builder_size(Builder *builder, Distrt__Pb__Expression__Op op, int64_t lhs, int64_t rhs);
#define SIZE(builder, op, lhs, rhs)                                                                \
  builder_size(builder, DISTRT__PB__EXPRESSION__OP__##op, lhs, rhs)
void builder_require(Builder *builder, int64_t condition, const char *message);

// Each makes a buffer and returns a dense view of all of it. `holders` may be empty for all ranks.
View *builder_argument(Builder *builder, DistrtType type, List shape, List holders);
View *builder_result(Builder *builder, DistrtType type, List shape, List holders);
View *builder_temporary(Builder *builder, DistrtType type, List shape);
View *builder_constant(Builder *builder, DistrtType type, List shape, const void *data,
                       size_t bytes);
#define ALL_RANKS ((List){0})
View *builder_view(Builder *builder, const View *base, int64_t offset, List extents, List strides);

// The type and extents are those of `like`, or else of `read` or `write`. The stage is at least 1
// with a `from`.
typedef struct RouteSpec {
  View *read, *write, *like;
  List from, to;
  DistrtReduce reduce;
  DistrtScale scale;
  uint32_t stage, part, parts;
} RouteSpec;

typedef struct CollectiveSpec {
  DistrtTransferKind kind;
  List group;
  DistrtReduce reduce;
  DistrtScale scale;
  uint32_t root;
  int64_t rounds;
} CollectiveSpec;

// Instruction i of a rank is at test.mlir:i.
Instruction *builder_exchange(Builder *builder, int rank, int64_t rounds);
Instruction *builder_copy(Builder *builder, int rank);
void builder_route(Builder *builder, Instruction *instruction, const RouteSpec *spec);
#define ROUTE(builder, instruction, ...)                                                           \
  builder_route(builder, instruction, &(RouteSpec){__VA_ARGS__})
Instruction *builder_collective(Builder *builder, int rank, const CollectiveSpec *spec);
#define COLLECTIVE(builder, rank, ...)                                                             \
  builder_collective(builder, rank, &(CollectiveSpec){__VA_ARGS__})
void builder_part(Builder *builder, Instruction *collective, View *input, View *output, List split,
                  List concat);
// A sum over all ranks.
void builder_allreduce(Builder *builder, int rank, View *input, View *output);
// Waits for the rank's last transfer.
void builder_wait(Builder *builder, int rank);
// Calls a kernel that has no code, for tests that replace the kernel runner.
Instruction *builder_compute(Builder *builder, int rank, const View *pointee, List integers);

// Fails the test with the message of an error.
void expect_ok(DistrtStatus status);
// Fails the test unless the error has that code and its message holds `text`.
void expect_error(DistrtStatus status, DistrtCode code, const char *text);

#endif
