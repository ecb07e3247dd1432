#include "runtime/backends/nccl/moves.h"

#include "runtime/format/types.h"

// Tiles are worth their while if at least this part of them is used.
enum { EMPTIEST_TILES = 8 };

DistrtStatus distrt_table_start(DistrtMoveTable *table, const DistrtBuffer *buffers, int count) {
  table->bytes.size = 0;
  return distrt_atlas_draw(&table->atlas, buffers, count);
}

DistrtStatus distrt_table_finish(const DistrtMoveTable *table) {
  if (table->too_large)
    return distrt_error(DISTRT_OUT_OF_MEMORY, "a copy is too large for any GPU");
  bool exhausted = table->bytes.exhausted || table->plain.entries.exhausted ||
                   table->tiled.entries.exhausted || table->casts.entries.exhausted;
  return exhausted ? distrt_out_of_memory() : NULL;
}

void distrt_table_destroy(DistrtMoveTable *table) {
  distrt_atlas_destroy(&table->atlas);
  free(table->bytes.data);
  free(table->plain.entries.data);
  free(table->tiled.entries.data);
  free(table->casts.entries.data);
}

static int64_t divide_up(int64_t a, int64_t b) {
  return (a + b - 1) / b;
}

static DistrtDivisor divisor(int64_t value) {
  if (value <= 1)
    return (DistrtDivisor){1, 0, 0};
  uint64_t shift = 64 - (uint64_t)__builtin_clzll((uint64_t)value - 1);
  unsigned __int128 excess = ((uint64_t)1 << shift) - (uint64_t)value;
  return (DistrtDivisor){value, (uint64_t)((excess << 64) / (uint64_t)value) + 1, shift};
}

typedef struct Box {
  DistrtOperand head;
  DistrtDim dims[DISTRT_MAX_DIMS];
} Box;

// Merges adjacent dims, the innermost ones into the row.
static Box describe(DistrtMoveTable *table, const DistrtCombine *combine, const DistrtSpan *span) {
  int64_t size = (int64_t)distrt_type_size(distrt_span_type(combine, span)), row = size;
  DistrtPointer pointer = distrt_atlas_find(&table->atlas, span->data);
  Box box = {.head = {.slot = distrt_atlas_slot(&table->atlas, pointer.buffer),
                      .offset = pointer.offset,
                      .begin = (span->begin + combine->skip) * size}};
  DistrtDim *outer = NULL;
  for (int d = span->dim_count - 1; d >= 0; d--) {
    int64_t extent = span->extents[d], stride = extent > 1 ? span->strides[d] * size : 0;
    if (extent == 1 || (!outer && stride == row)) {
      row *= extent;
    } else if (outer && stride == outer->extent.value * outer->stride) {
      outer->extent = divisor(outer->extent.value * extent);
    } else {
      outer = &box.dims[box.head.dim_count++];
      *outer = (DistrtDim){divisor(extent), stride};
    }
  }
  if (!outer) {
    box.head.offset += box.head.begin;
    box.head.begin = 0;
    row = combine->count * size;
  }
  box.head.row = divisor(row);
  return box;
}

static void add_box(DistrtMoveTable *table, Box box) {
  distrt_bytes_add(&table->bytes, &box,
                   sizeof box.head + (size_t)box.head.dim_count * sizeof(DistrtDim));
}

// Returns the blocks. Where the target's rows start is not known yet, so the last may spill over.
static int64_t cut_into_units(DistrtDeviceMove *move, const DistrtOperand *target) {
  int64_t row = target->row.value, row_units = divide_up(row, DISTRT_UNIT_BYTES);
  int64_t first = target->begin, last = first + move->bytes - 1;
  int64_t end_in_row = last % row / DISTRT_UNIT_BYTES + 2;
  move->row_units = divisor(row_units);
  move->first_unit = first / row * row_units + first % row / DISTRT_UNIT_BYTES;
  move->end_unit = last / row * row_units + (end_in_row < row_units ? end_in_row : row_units);
  return divide_up(move->end_unit - move->first_unit, DISTRT_BLOCK_UNITS);
}

// Makes a copy a transpose if this side of it is turned. Returns the blocks, or else 0.
static int64_t cut_into_tiles(DistrtDeviceMove *move, const Box *box, int turned) {
  int64_t size = move->element_size, side = DISTRT_TILE_SIDE(size), between = 1;
  int d = 1;
  for (; d < box->head.dim_count && box->dims[d].stride != size; d++)
    between *= box->dims[d].extent.value;
  if (size > (int64_t)sizeof(uint64_t) || box->head.row.value != size || d >= box->head.dim_count)
    return 0;
  int64_t rows = box->dims[d].extent.value, columns = box->dims[0].extent.value;
  int64_t bands = divide_up(rows, side), column_tiles = divide_up(columns, side);
  int64_t top = box->head.begin / (between * columns * size);
  int64_t bottom = (box->head.begin + move->bytes - 1) / (between * columns * size);
  int64_t first_band = top / rows * bands + top % rows / side;
  int64_t last_band = bottom / rows * bands + bottom % rows / side;
  int64_t blocks = (last_band - first_band + 1) * between * column_tiles;
  if (blocks > move->bytes / size * EMPTIEST_TILES / (side * side))
    return 0;
  move->kind = DISTRT_MOVE_TRANSPOSE;
  move->tiling = (DistrtTiling){
      turned, rows, columns, first_band, divisor(column_tiles), divisor(between), divisor(bands)};
  return blocks;
}

static uint64_t pattern_of(const DistrtCombine *combine) {
  if (!combine->source_count)
    return distrt_fill_word(combine);
  DistrtScale scale = combine->scale;
  double wide =
      distrt_scale_is_one(scale) ? 1 : (double)scale.numerator / (double)scale.denominator;
  float narrow[] = {(float)wide, (float)wide};
  uint64_t bits;
  memcpy(&bits,
         distrt_type_size(distrt_type_real(combine->type)) == sizeof wide ? (void *)&wide : narrow,
         sizeof bits);
  return bits;
}

static void add_move(DistrtMoveTable *table, const DistrtCombine *combine, DistrtMoveKind kind,
                     const DistrtSpan *targets, int target_count) {
  int size = (int)distrt_type_size(distrt_span_type(combine, targets));
  DistrtDeviceMove move = {.kind = (int32_t)kind,
                           .type = (int32_t)distrt_type_real(combine->type),
                           .element_size = size,
                           .reduce = (int32_t)combine->reduce,
                           .source_count = combine->source_count,
                           .target_count = target_count,
                           .bytes = combine->count * size,
                           .pattern = pattern_of(combine)};
  Box target = describe(table, combine, targets);
  int64_t blocks = 0;
  if (kind == DISTRT_MOVE_COPY) {
    Box source = describe(table, combine, combine->sources);
    blocks = cut_into_tiles(&move, &source, 1);
    blocks = blocks ? blocks : cut_into_tiles(&move, &target, 0);
  }
  DistrtOpenBatch *batch = blocks ? &table->tiled : &table->plain;
  if (kind == DISTRT_MOVE_CAST) {
    batch = &table->casts;
    move.source_type = (int32_t)distrt_span_type(combine, combine->sources);
    move.target_type = (int32_t)distrt_span_type(combine, targets);
    move.source_size = (int32_t)distrt_type_size((DistrtType)move.source_type);
  }
  DistrtBatchEntry entry = {batch->blocks, (int64_t)table->bytes.size};
  distrt_bytes_add(&batch->entries, &entry, sizeof entry);
  batch->blocks += blocks ? blocks : cut_into_units(&move, &target.head);
  batch->reduces |= kind == DISTRT_MOVE_REDUCE;
  table->too_large |= batch->blocks > INT32_MAX;
  distrt_bytes_add(&table->bytes, &move, sizeof move);
  add_box(table, target);
  for (int i = 0; i < combine->source_count; i++)
    add_box(table, describe(table, combine, &combine->sources[i]));
  for (int i = 1; i < target_count; i++)
    add_box(table, describe(table, combine, &targets[i]));
}

static DistrtMoveKind kind_of_copy(const DistrtCombine *combine, const DistrtSpan *target) {
  if (!combine->source_count)
    return DISTRT_MOVE_FILL;
  return distrt_span_type(combine, combine->sources) == combine->type &&
                 distrt_span_type(combine, target) == combine->type
             ? DISTRT_MOVE_COPY
             : DISTRT_MOVE_CAST;
}

void distrt_table_add(DistrtMoveTable *table, const DistrtCombine *combine) {
  if (!combine->count || !combine->target_count || table->too_large)
    return;
  int sources = combine->source_count;
  if (sources > 1 || (sources && !distrt_scale_is_one(combine->scale))) {
    add_move(table, combine, DISTRT_MOVE_REDUCE, combine->targets, combine->target_count);
    return;
  }
  // Each target has an alignment of its own.
  for (int i = 0; i < combine->target_count; i++)
    add_move(table, combine, kind_of_copy(combine, &combine->targets[i]), &combine->targets[i], 1);
}

bool distrt_table_take_launch(DistrtMoveTable *table, DistrtLaunch *out_launch) {
  DistrtOpenBatch *batch = table->plain.blocks   ? &table->plain
                           : table->tiled.blocks ? &table->tiled
                                                 : &table->casts;
  if (!batch->blocks)
    return false;
  DistrtKernel kernel = batch == &table->tiled   ? DISTRT_TRANSPOSE_KERNEL
                        : batch == &table->casts ? DISTRT_CAST_KERNEL
                        : batch->reduces         ? DISTRT_ARITHMETIC_KERNEL
                                                 : DISTRT_COPY_KERNEL;
  *out_launch = (DistrtLaunch){kernel, batch->blocks, (int64_t)table->bytes.size,
                               (int64_t)(batch->entries.size / sizeof(DistrtBatchEntry))};
  distrt_bytes_add(&table->bytes, batch->entries.data, batch->entries.size);
  batch->entries.size = 0;
  batch->blocks = 0;
  batch->reduces = false;
  return true;
}
