// Which samples make up each micro-batch, and the ops that take them from a tensor or put them
// back.
//
// The batch is `groups` runs of samples, one for each rank that has a piece of it, of which the
// last may be short or empty. A micro-batch takes the same rows of every run that has them. So no
// sample changes rank. A dim that follows the batch holds an equal block for each sample, as a
// merged [batch * length] does.
#ifndef DIST_PASSES_PIPELINE_CHUNKS_H
#define DIST_PASSES_PIPELINE_CHUNKS_H

#include "passes/propagate/describe/description.h"

typedef struct DistChunkSizes {
  MlirValue first_row, rows, samples;
} DistChunkSizes;

typedef struct DistBatch {
  int64_t samples; // or DIST_DYNAMIC
  int64_t groups;
  int64_t share;  // the rows of a full group
  int64_t rows;   // of those, in each micro-batch but the last
  int64_t chunks; // which may be fewer than were asked for, as with torch.chunk

  // Of a `?` batch, in place of `share` and `rows`.
  MlirOperation function;
  MlirValue size, share_size;
  DistChunkSizes *chunk_sizes;
} DistBatch;

// `ways` is the number of ranks among which the samples are shared.
DistBatch dist_batch_cut(int64_t samples, int64_t ways, int64_t chunks);

// The number of pieces that a layout cuts a dim into.
int64_t dist_layout_ways(MlirAttribute layout, int dim);

// The layout for a value that is a micro-batch of the tensor that it was written for, or the
// reverse.
MlirAttribute dist_layout_for(MlirAttribute layout, MlirValue value);

// Whether micro-batches can each take a piece of this factor of the op.
bool dist_batch_divides(const DistBatch *batch, const DistDescription *description, int factor);

typedef struct DistChunk {
  DistPool *pool;
  const DistBatch *batch;
  int64_t number;
} DistChunk;

// The micro-batch's rows of a full group, and its samples in all groups.
int64_t dist_chunk_first_row(const DistChunk *chunk);
int64_t dist_chunk_rows(const DistChunk *chunk);
int64_t dist_chunk_samples(const DistChunk *chunk);

// These give a null value, or false, when memory runs out.

// The micro-batch's part of a tensor whose `dim` follows the batch, in the same layout.
MlirValue dist_chunk_slice(const DistChunk *chunk, DistCursor at, MlirValue whole, int dim);

// The reverse. Call it for each micro-batch in turn, with what it last returned as `so_far`. For
// the last one it returns the whole tensor.
MlirValue dist_chunk_join(const DistChunk *chunk, DistCursor at, MlirValue piece, int dim,
                          MlirValue so_far);

// Makes the described op, which already has its pieces as operands, compute just this micro-batch.
bool dist_chunk_narrow(const DistChunk *chunk, const DistDescription *description, int factor);

// ---- dynamic_batch.c: the same for a `?` batch ----

// Gives the batch its sizes, and checks that its arguments agree. False when memory runs out.
bool dist_batch_build_sizes(DistPool *pool, DistCursor at, DistBatch *batch);

// What so many samples take of a dim of which the whole batch takes `whole`.
MlirValue dist_batch_scale(const DistBatch *batch, DistCursor at, MlirValue whole,
                           MlirValue samples);

// The position in the whole batch of step `own` of the micro-batch's loop. What is the same for all
// steps is built `before` the loop.
MlirValue dist_dynamic_chunk_index(const DistChunk *chunk, DistCursor before, DistCursor at,
                                   MlirValue loop_size, MlirValue own);

// `whole_size` is that of the dim for the whole batch.
MlirValue dist_dynamic_chunk_slice(const DistChunk *chunk, DistCursor at, MlirValue whole, int dim,
                                   MlirValue whole_size);
MlirValue dist_dynamic_chunk_join(const DistChunk *chunk, DistCursor at, MlirValue piece, int dim,
                                  MlirValue whole_size, MlirValue so_far);

#endif
