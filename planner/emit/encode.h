// Writes a finished program in the runtime's format.
#ifndef DIST_PLANNER_EMIT_ENCODE_H
#define DIST_PLANNER_EMIT_ENCODE_H

#include "planner/program/program.h"
#include "runtime/format/program.pb-c.h"

// The bytes of a whole file, which the caller frees. False when out of memory.
bool dist_encode_program(DistProgram *program, Distrt__Pb__Library *library, void **out_bytes,
                         size_t *out_size);

// The rest is shared by the files of this folder. Running out of memory gives a zero or NULL, and
// shows in the pool.

typedef struct DistEncoder {
  DistProgram *program;
  DistPool *pool;
  const Distrt__Pb__Library *library;
  DIST_VECTOR(Distrt__Pb__Expression *) expressions;
  DIST_VECTOR(char *) locations;
  DistMap expression_numbers, location_numbers;
  uint32_t dim_count;
} DistEncoder;

// The file keeps only the expressions and locations that are asked for.
int64_t dist_encode_size(DistEncoder *encoder, DistSize size);
uint32_t dist_encode_location(DistEncoder *encoder, DistLocation location);
// An array in `pool`.
int64_t *dist_encode_sizes(DistEncoder *encoder, DistPool *pool, const DistSize *sizes,
                           size_t count);

bool dist_encode_tensors(DistEncoder *encoder, Distrt__Pb__Program *file);

// The messages are in `pool`.
Distrt__Pb__Rank *dist_encode_role(DistEncoder *shared, DistPool *pool,
                                   const DistRankProgram *role);
Distrt__Pb__Assignment *dist_encode_assignment(DistEncoder *shared, DistPool *pool,
                                               const DistRankProgram *rank, uint32_t role);

// An initialised message in a pool, or NULL.
void *dist_encode_new(DistPool *pool, const ProtobufCMessageDescriptor *descriptor);
#define DIST_MESSAGE(pool, name) dist_encode_new((pool), &distrt__pb__##name##__descriptor)

#endif
