// The device kernels that pack, unpack, transpose, cast, reduce, scale and fill. This is C that
// nvcc also accepts, so that the tests' stand-in for CUDA runs this very code on the host.
//
// A block finds its move in the batch and takes 1,024 of its units, or one tile. A whole unit is
// one 16-byte store, however the source is aligned; only the ends of a row take narrower ones.
//
// Whoever includes this defines:
//   DISTRT_DEVICE_MEMORY(address, bytes)  a pointer to those bytes
//   DISTRT_DEVICE_WORD(address, bytes)    the same for an aligned word of which a part is wanted
//   DISTRT_HIGH_PRODUCT(a, b)             the upper half of a 64-bit product
//   DISTRT_EACH_THREAD(thread)            a loop over the block's threads, or over this one alone
//   DISTRT_BARRIER(), DISTRT_UNROLL(times)
#ifndef DIST_RUNTIME_BACKENDS_NCCL_MOVES_KERNEL_H
#define DIST_RUNTIME_BACKENDS_NCCL_MOVES_KERNEL_H

#include "core/cast.h"
#include "runtime/backends/nccl/elements.h"

DISTRT_DEVICE int64_t distrt_least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

DISTRT_DEVICE int64_t distrt_divide(int64_t number, const DistrtDivisor *divisor) {
  return (int64_t)((DISTRT_HIGH_PRODUCT((uint64_t)number, divisor->magic) + (uint64_t)number) >>
                   (int)divisor->shift);
}

// An operand with its buffer's address looked up.
typedef struct DistrtSide {
  const DistrtOperand *box;
  int64_t address;
} DistrtSide;

DISTRT_DEVICE const DistrtDim *distrt_dims(DistrtSide side) {
  return (const DistrtDim *)(side.box + 1);
}

DISTRT_DEVICE DistrtSide distrt_side(const int64_t *addresses, const void *operand) {
  const DistrtOperand *box = (const DistrtOperand *)operand;
  DistrtSide side = {box, addresses[box->slot] + box->offset};
  return side;
}

DISTRT_DEVICE DistrtSide distrt_next_side(const int64_t *addresses, DistrtSide side) {
  return distrt_side(addresses, distrt_dims(side) + side.box->dim_count);
}

DISTRT_DEVICE int64_t distrt_row_address(DistrtSide side, int64_t row) {
  const DistrtDim *dim = distrt_dims(side);
  int64_t address = side.address;
  DISTRT_UNROLL(1)
  for (int left = side.box->dim_count; left > 1; left--, dim++) {
    int64_t outer = distrt_divide(row, &dim->extent);
    address += (row - outer * dim->extent.value) * dim->stride;
    row = outer;
  }
  return side.box->dim_count ? address + row * dim->stride : address;
}

// Adjacent bytes, of which the first is the move's byte number `index`.
typedef struct DistrtRun {
  int64_t address, index, bytes;
} DistrtRun;

// From that byte to the end of its row.
DISTRT_DEVICE DistrtRun distrt_locate(DistrtSide side, int64_t index) {
  int64_t at = side.box->begin + index;
  int64_t row = side.box->dim_count ? distrt_divide(at, &side.box->row) : 0;
  at -= row * side.box->row.value;
  DistrtRun run = {distrt_row_address(side, row) + at, index, side.box->row.value - at};
  return run;
}

// Takes bytes off a run, and goes on to the next row when it ends.
DISTRT_DEVICE DistrtRun distrt_advance(DistrtSide side, DistrtRun run, int bytes) {
  run.address += bytes, run.index += bytes, run.bytes -= bytes;
  if (run.bytes)
    return run;
  if (side.box->dim_count != 1)
    return distrt_locate(side, run.index);
  run.bytes = side.box->row.value;
  run.address += distrt_dims(side)->stride - run.bytes;
  return run;
}

// The part of a unit that is in the move, which may be none. A row that starts off alignment
// spills over, and its last unit takes the rest.
DISTRT_DEVICE DistrtRun distrt_unit_run(const DistrtDeviceMove *move, DistrtSide target,
                                        int64_t unit) {
  int64_t row = target.box->dim_count ? distrt_divide(unit, &move->row_units) : 0;
  int64_t place = unit - row * move->row_units.value, address = distrt_row_address(target, row);
  int64_t index = row * target.box->row.value - target.box->begin;
  int64_t from = place * DISTRT_UNIT_BYTES - (address & (DISTRT_UNIT_BYTES - 1));
  int64_t to =
      place + 1 == move->row_units.value ? target.box->row.value : from + DISTRT_UNIT_BYTES;
  from = -distrt_least(-from, distrt_least(index, 0));
  to = unit < move->end_unit ? distrt_least(to, move->bytes - index) : from;
  DistrtRun run = {address + from, index + from, to - from};
  return run;
}

// The aligned words that hold the 16 bytes at an address. Each holds a wanted byte, so it lies in
// the same allocation.
typedef struct DistrtWords {
  DistrtUnit low, high;
  int skew;
} DistrtWords;

DISTRT_DEVICE DistrtWords distrt_load_words(int64_t address) {
  DistrtWords words = {{{0, 0}}, {{0, 0}}, (int)(address & (DISTRT_UNIT_BYTES - 1))};
  address -= words.skew;
  words.low = *(const DistrtUnit *)DISTRT_DEVICE_WORD(address, DISTRT_UNIT_BYTES);
  if (words.skew)
    words.high =
        *(const DistrtUnit *)DISTRT_DEVICE_WORD(address + DISTRT_UNIT_BYTES, DISTRT_UNIT_BYTES);
  return words;
}

DISTRT_DEVICE DistrtUnit distrt_shift_words(DistrtWords words) {
  bool far = words.skew & 8;
  int bits = (words.skew & 7) * 8;
  uint64_t a = far ? words.low.u64[1] : words.low.u64[0];
  uint64_t b = far ? words.high.u64[0] : words.low.u64[1];
  uint64_t c = far ? words.high.u64[1] : words.high.u64[0];
  DistrtUnit unit = {{a >> bits | b << 1 << (63 - bits), b >> bits | c << 1 << (63 - bits)}};
  return unit;
}

// Up to 16 of the move's bytes, from any number of rows. The rest of the unit is zero.
DISTRT_DEVICE DistrtUnit distrt_fetch(DistrtSide side, int64_t index, int bytes) {
  DistrtRun run = distrt_locate(side, index);
  if (bytes == DISTRT_UNIT_BYTES && run.bytes >= bytes)
    return distrt_shift_words(distrt_load_words(run.address));
  uint64_t low = 0, high = 0;
  DISTRT_UNROLL(1)
  for (int done = 0, taken; done < bytes; done += taken) {
    int skew = (int)(run.address & 7), place = done & 7;
    taken = (int)distrt_least(run.bytes, 8 - (skew > place ? skew : place));
    taken = taken < bytes - done ? taken : bytes - done;
    uint64_t word = *(const uint64_t *)DISTRT_DEVICE_WORD(run.address - skew, 8) >> 8 * skew;
    word = (word & ~(uint64_t)0 >> (-8 * taken & 63)) << 8 * place;
    low |= done < 8 ? word : 0;
    high |= done < 8 ? 0 : word;
    run = distrt_advance(side, run, taken);
  }
  DistrtUnit unit = {{low, high}};
  return unit;
}

DISTRT_DEVICE uint64_t distrt_read_word(const void *from, int bytes) {
  return bytes == 8   ? *(const uint64_t *)from
         : bytes == 4 ? *(const uint32_t *)from
         : bytes == 2 ? *(const uint16_t *)from
                      : *(const uint8_t *)from;
}

DISTRT_DEVICE void distrt_write_word(void *to, int bytes, uint64_t word) {
  if (bytes == 8)
    *(uint64_t *)to = word;
  else if (bytes == 4)
    *(uint32_t *)to = (uint32_t)word;
  else if (bytes == 2)
    *(uint16_t *)to = (uint16_t)word;
  else
    *(uint8_t *)to = (uint8_t)word;
}

DISTRT_DEVICE void distrt_store_unit(int64_t address, DistrtUnit unit) {
  *(DistrtUnit *)DISTRT_DEVICE_MEMORY(address, DISTRT_UNIT_BYTES) = unit;
}

// Stores a unit's first bytes from the start of `run` on, each time as widely as it can.
DISTRT_DEVICE void distrt_deposit(DistrtSide side, DistrtRun run, int bytes, DistrtUnit unit) {
  if (bytes == DISTRT_UNIT_BYTES && run.bytes >= bytes && !(run.address % DISTRT_UNIT_BYTES)) {
    distrt_store_unit(run.address, unit);
    return;
  }
  uint64_t low = unit.u64[0], high = unit.u64[1];
  DISTRT_UNROLL(1)
  for (int width; bytes > 0; bytes -= width) {
    int room = (int)distrt_least(run.bytes, bytes);
    width = ((int)(run.address & 7) | (room >= 8 ? 8 : room >= 4 ? 4 : room >= 2 ? 2 : 1));
    width &= -width;
    distrt_write_word(DISTRT_DEVICE_MEMORY(run.address, width), width, low);
    low = low >> 1 >> (8 * width - 1) | high << (64 - 8 * width);
    high = high >> 1 >> (8 * width - 1);
    run = distrt_advance(side, run, width);
  }
}

DISTRT_DEVICE DistrtUnit distrt_fold_lanes(DistrtType type, int lanes, DistrtReduce reduce,
                                           DistrtUnit total, DistrtUnit term) {
  DISTRT_UNROLL(16)
  for (int lane = 0; lane < lanes; lane++)
    distrt_encode(type,
                  distrt_reduce(type, reduce, distrt_decode(type, &total, lane),
                                distrt_decode(type, &term, lane)),
                  &total, lane);
  return total;
}

// Spelled out, so that each has its type as a constant. Of f16 and bf16 it takes half a unit, in
// f32.
DISTRT_DEVICE DistrtUnit distrt_fold(int type, DistrtReduce reduce, DistrtUnit total,
                                     DistrtUnit term) {
  switch (type) {
  case DISTRT_F64:
    return distrt_fold_lanes(DISTRT_F64, 2, reduce, total, term);
  case DISTRT_I64:
    return distrt_fold_lanes(DISTRT_I64, 2, reduce, total, term);
  case DISTRT_I32:
    return distrt_fold_lanes(DISTRT_I32, 4, reduce, total, term);
  case DISTRT_I16:
    return distrt_fold_lanes(DISTRT_I16, 8, reduce, total, term);
  case DISTRT_I8:
    return distrt_fold_lanes(DISTRT_I8, 16, reduce, total, term);
  case DISTRT_UI64:
    return distrt_fold_lanes(DISTRT_UI64, 2, reduce, total, term);
  case DISTRT_UI32:
    return distrt_fold_lanes(DISTRT_UI32, 4, reduce, total, term);
  case DISTRT_UI16:
    return distrt_fold_lanes(DISTRT_UI16, 8, reduce, total, term);
  case DISTRT_UI8:
  case DISTRT_I1:
    return distrt_fold_lanes(DISTRT_UI8, 16, reduce, total, term);
  default:
    return distrt_fold_lanes(DISTRT_F32, 4, reduce, total, term);
  }
}

// Converts four elements, from lane `from` of one unit to lane `to` of another.
DISTRT_DEVICE void distrt_convert(DistrtType source_type, DistrtUnit source, int from,
                                  DistrtType target_type, DistrtUnit *target, int to) {
  DISTRT_UNROLL(4)
  for (int lane = 0; lane < 4; lane++)
    distrt_encode(target_type, distrt_decode(source_type, &source, from + lane), target, to + lane);
}

// A unit while it is being reduced. Only f16 and bf16, which are widened, have a second half.
typedef struct DistrtTotal {
  DistrtUnit halves[2];
} DistrtTotal;

DISTRT_DEVICE DistrtTotal distrt_widen(int type, DistrtUnit unit) {
  DistrtTotal wide = {{unit, unit}};
  DISTRT_UNROLL(2)
  for (int half = 0; half < 2; half++)
    if (type == DISTRT_F16)
      distrt_convert(DISTRT_F16, unit, 4 * half, DISTRT_F32, &wide.halves[half], 0);
    else if (type == DISTRT_BF16)
      distrt_convert(DISTRT_BF16, unit, 4 * half, DISTRT_F32, &wide.halves[half], 0);
  return wide;
}

DISTRT_DEVICE DistrtUnit distrt_scale_and_narrow(const DistrtDeviceMove *move, DistrtTotal total) {
  int type = move->type;
  DistrtUnit factor = {{move->pattern, move->pattern}}, unit = total.halves[0];
  if (type == DISTRT_F64)
    return distrt_fold_lanes(DISTRT_F64, 2, DISTRT_REDUCE_PROD, unit, factor);
  DISTRT_UNROLL(2)
  for (int half = 0; half < 2; half++) {
    DistrtUnit scaled =
        distrt_fold_lanes(DISTRT_F32, 4, DISTRT_REDUCE_PROD, total.halves[half], factor);
    if (type == DISTRT_F16)
      distrt_convert(DISTRT_F32, scaled, 0, DISTRT_F16, &unit, 4 * half);
    else if (type == DISTRT_BF16)
      distrt_convert(DISTRT_F32, scaled, 0, DISTRT_BF16, &unit, 4 * half);
    else if (type == DISTRT_F32 && half == 0)
      unit = scaled;
  }
  return unit;
}

// Leaves `*side` at the last source.
DISTRT_DEVICE DistrtUnit distrt_reduced(const DistrtDeviceMove *move, const int64_t *addresses,
                                        DistrtSide *side, DistrtRun piece) {
  DistrtReduce reduce = (DistrtReduce)move->reduce;
  DistrtTotal total = {{{{0, 0}}, {{0, 0}}}};
  DISTRT_UNROLL(1)
  for (int source = 0; source < move->source_count; source++) {
    *side = distrt_next_side(addresses, *side);
    DistrtTotal term = distrt_widen(move->type, distrt_fetch(*side, piece.index, (int)piece.bytes));
    if (source) {
      term.halves[0] = distrt_fold(move->type, reduce, total.halves[0], term.halves[0]);
      term.halves[1] = distrt_fold_lanes(DISTRT_F32, 4, reduce, total.halves[1], term.halves[1]);
    }
    total = term;
  }
  return distrt_scale_and_narrow(move, total);
}

// Any unit of any move that is not tiled. Only a reduction has several targets.
DISTRT_DEVICE void distrt_move_run(const DistrtDeviceMove *move, const int64_t *addresses,
                                   DistrtSide target, DistrtRun run, bool reduces) {
  DISTRT_UNROLL(1)
  while (run.bytes > 0) {
    DistrtRun piece = run;
    piece.bytes = distrt_least(run.bytes, DISTRT_UNIT_BYTES - run.address % DISTRT_UNIT_BYTES);
    DistrtSide side = target;
    DistrtUnit value = {{move->pattern, move->pattern}};
    if (reduces)
      value = distrt_reduced(move, addresses, &side, piece);
    else if (move->kind == DISTRT_MOVE_COPY)
      value = distrt_fetch(distrt_next_side(addresses, side), piece.index, (int)piece.bytes);
    distrt_deposit(target, piece, (int)piece.bytes, value);
    DISTRT_UNROLL(1)
    for (int left = reduces ? move->target_count : 1; left > 1; left--) {
      side = distrt_next_side(addresses, side);
      distrt_deposit(side, distrt_locate(side, piece.index), (int)piece.bytes, value);
    }
    run.address += piece.bytes, run.index += piece.bytes, run.bytes -= piece.bytes;
  }
}

// The types and element sizes of a cast.
typedef struct DistrtCastTypes {
  DistElementType source, between, target;
  int source_size, target_size;
} DistrtCastTypes;

// Shifts rather than indexes pick the elements, which keeps the units in registers.
DISTRT_DEVICE DistrtUnit distrt_cast_piece(DistrtCastTypes types, DistrtSide source,
                                           DistrtRun piece) {
  const int lanes = DISTRT_UNIT_BYTES / types.source_size;
  const int count = (int)piece.bytes / types.target_size;
  int64_t first = piece.index / types.target_size;
  uint64_t low = 0, high = 0;
  for (int done = 0; done < count; done += lanes) {
    int taken = count - done < lanes ? count - done : lanes;
    DistrtUnit unit =
        distrt_fetch(source, (first + done) * types.source_size, taken * types.source_size);
    for (int lane = 0; lane < lanes; lane++) {
      int from = 8 * lane * types.source_size, to = 8 * (done + lane) * types.target_size;
      uint64_t bits = (from < 64 ? unit.u64[0] : unit.u64[1]) >> (from & 63) &
                      ~(uint64_t)0 >> (64 - 8 * types.source_size);
      bits = dist_cast_through(types.source, types.between, types.target, bits);
      bits = lane < taken ? (bits & ~(uint64_t)0 >> (64 - 8 * types.target_size)) << (to & 63) : 0;
      low |= to < 64 ? bits : 0;
      high |= to < 64 ? 0 : bits;
    }
  }
  DistrtUnit value = {{low, high}};
  return value;
}

// The casts that models make most are spelled out, so that each has its types as constants.
DISTRT_DEVICE void distrt_cast_run(const DistrtDeviceMove *move, const int64_t *addresses,
                                   DistrtSide target, DistrtRun run) {
  const DistrtCastTypes narrows = {DIST_F32, DIST_BF16, DIST_BF16, 4, 2};
  const DistrtCastTypes widens = {DIST_BF16, DIST_BF16, DIST_F32, 2, 4};
  const DistrtCastTypes any = {(DistElementType)move->source_type, (DistElementType)move->type,
                               (DistElementType)move->target_type, move->source_size,
                               move->element_size};
  DistrtSide source = distrt_next_side(addresses, target);
  DISTRT_UNROLL(1)
  while (run.bytes > 0) {
    DistrtRun piece = run;
    piece.bytes = distrt_least(run.bytes, DISTRT_UNIT_BYTES - run.address % DISTRT_UNIT_BYTES);
    DistrtUnit value;
    if (any.between == DIST_BF16 && any.source == DIST_F32 && any.target == DIST_BF16)
      value = distrt_cast_piece(narrows, source, piece);
    else if (any.between == DIST_BF16 && any.source == DIST_BF16 && any.target == DIST_F32)
      value = distrt_cast_piece(widens, source, piece);
    else
      value = distrt_cast_piece(any, source, piece);
    distrt_deposit(target, piece, (int)piece.bytes, value);
    run.address += piece.bytes, run.index += piece.bytes, run.bytes -= piece.bytes;
  }
}

// Copies those of a thread's units that are whole on both sides, and returns the others as bits.
// Two loads are under way before either is needed, which it takes to keep the memory busy.
DISTRT_DEVICE unsigned distrt_copy_whole_units(const DistrtDeviceMove *move,
                                               const int64_t *addresses, DistrtSide target,
                                               int64_t unit) {
  enum { AT_ONCE = 2 };
  DistrtSide source = distrt_next_side(addresses, target);
  unsigned others = 0;
  DISTRT_UNROLL(1)
  for (int first = 0; first < DISTRT_BLOCK_UNITS / DISTRT_BLOCK_THREADS; first += AT_ONCE) {
    DistrtWords words[AT_ONCE] = {{{{0, 0}}, {{0, 0}}, 0}};
    int64_t stores[AT_ONCE] = {0};
    DISTRT_UNROLL(2)
    for (int i = 0; i < AT_ONCE; i++) {
      DistrtRun to = distrt_unit_run(move, target, unit + (first + i) * DISTRT_BLOCK_THREADS);
      bool whole = to.bytes == DISTRT_UNIT_BYTES && !(to.address % DISTRT_UNIT_BYTES);
      DistrtRun from = distrt_locate(source, whole ? to.index : 0);
      if (whole && from.bytes >= DISTRT_UNIT_BYTES) {
        words[i] = distrt_load_words(from.address);
        stores[i] = to.address;
      } else if (to.bytes > 0) {
        others |= 1u << (first + i);
      }
    }
    DISTRT_UNROLL(2)
    for (int i = 0; i < AT_ONCE; i++)
      if (stores[i])
        distrt_store_unit(stores[i], distrt_shift_words(words[i]));
  }
  return others;
}

// One thread's part of filling a tile from the source, or of emptying it into the target.
// Neighbouring threads take neighbouring elements of that side.
DISTRT_DEVICE void distrt_pass_tile(const DistrtDeviceMove *move, DistrtSide target,
                                    DistrtSide source, int64_t block, int thread, char *tile,
                                    int size, bool fills) {
  const DistrtTiling *tiling = &move->tiling;
  const int side = DISTRT_TILE_SIDE(size), pitch = side * size + (size > 4 ? size : 4);
  int64_t strip = distrt_divide(block, &tiling->column_tiles);
  int64_t band = distrt_divide(strip, &tiling->between);
  int64_t outer = distrt_divide(band + tiling->first_band, &tiling->bands);
  int64_t top = (band + tiling->first_band - outer * tiling->bands.value) * side;
  int64_t left = (block - strip * tiling->column_tiles.value) * side;
  int64_t row_step = tiling->between.value * tiling->columns * size;
  DistrtSide turned = tiling->turned ? source : target, own = fills ? source : target;
  int64_t corner = (outer * tiling->rows + top) * row_step - turned.box->begin +
                   ((strip - band * tiling->between.value) * tiling->columns + left) * size;
  int rows = (int)distrt_least(tiling->rows - top, side);
  int columns = (int)distrt_least(tiling->columns - left, side);
  bool is_turned = fills == (tiling->turned != 0);
  int64_t origin = is_turned ? distrt_locate(turned, corner).address : 0;
  enum { AT_ONCE = 4 };
  DISTRT_UNROLL(1)
  for (int first = 0; first < side * side / DISTRT_BLOCK_THREADS; first += AT_ONCE) {
    uint64_t words[AT_ONCE] = {0};
    void *stores[AT_ONCE] = {0};
    DISTRT_UNROLL(4)
    for (int i = 0; i < AT_ONCE; i++) {
      int near = thread % side, far = thread / side + (first + i) * (DISTRT_BLOCK_THREADS / side);
      int row = is_turned ? near : far, column = is_turned ? far : near;
      int64_t index = corner + row * row_step + column * size;
      if (row >= rows || column >= columns || (uint64_t)index >= (uint64_t)move->bytes)
        continue;
      int64_t address = is_turned ? origin + row * size + column * distrt_dims(turned)->stride
                                  : distrt_locate(own, index).address;
      void *cell = tile + row * pitch + column * size,
           *element = DISTRT_DEVICE_MEMORY(address, size);
      words[i] = distrt_read_word(fills ? element : cell, size);
      stores[i] = fills ? cell : element;
    }
    DISTRT_UNROLL(4)
    for (int i = 0; i < AT_ONCE; i++)
      if (stores[i])
        distrt_write_word(stores[i], size, words[i]);
  }
}

DISTRT_DEVICE void distrt_turn_tile(const DistrtDeviceMove *move, DistrtSide target,
                                    DistrtSide source, int64_t block, char *tile, int size) {
  DISTRT_EACH_THREAD(thread)
  distrt_pass_tile(move, target, source, block, thread, tile, size, true);
  DISTRT_BARRIER();
  DISTRT_EACH_THREAD(thread)
  distrt_pass_tile(move, target, source, block, thread, tile, size, false);
}

DISTRT_DEVICE const DistrtBatchEntry *distrt_find_entry(const DistrtBatchEntry *entries,
                                                        int64_t count, int64_t block) {
  DISTRT_UNROLL(1)
  while (count > 1) {
    int64_t half = count / 2;
    entries += entries[half].first_block <= block ? half : 0;
    count -= half;
  }
  return entries;
}

// `tile` is DISTRT_TILE_BYTES of shared memory, for DISTRT_TRANSPOSE_KERNEL.
DISTRT_DEVICE void distrt_run_block(const DistrtBatch *batch, int64_t block, DistrtKernel kernel,
                                    char *tile) {
  const char *table = (const char *)DISTRT_DEVICE_MEMORY(batch->table, 8);
  const int64_t *addresses = (const int64_t *)DISTRT_DEVICE_MEMORY(batch->addresses, 8);
  const DistrtBatchEntry *entry = distrt_find_entry(
      (const DistrtBatchEntry *)(table + batch->entries), batch->entry_count, block);
  const DistrtDeviceMove *move = (const DistrtDeviceMove *)(table + entry->move);
  DistrtSide target = distrt_side(addresses, move + 1);
  block -= entry->first_block;
  if (kernel == DISTRT_TRANSPOSE_KERNEL) {
    // Spelled out, so that each has its size as a constant.
    DistrtSide source = distrt_next_side(addresses, target);
    if (move->element_size == 1)
      distrt_turn_tile(move, target, source, block, tile, 1);
    else if (move->element_size == 2)
      distrt_turn_tile(move, target, source, block, tile, 2);
    else if (move->element_size == 4)
      distrt_turn_tile(move, target, source, block, tile, 4);
    else
      distrt_turn_tile(move, target, source, block, tile, 8);
    return;
  }
  DISTRT_EACH_THREAD(thread) {
    int64_t unit = move->first_unit + block * DISTRT_BLOCK_UNITS + thread;
    if (unit >= move->end_unit)
      continue;
    unsigned left = move->kind == DISTRT_MOVE_COPY
                        ? distrt_copy_whole_units(move, addresses, target, unit)
                        : (1u << DISTRT_BLOCK_UNITS / DISTRT_BLOCK_THREADS) - 1;
    DISTRT_UNROLL(1)
    for (; left; left >>= 1, unit += DISTRT_BLOCK_THREADS)
      if (kernel == DISTRT_CAST_KERNEL)
        distrt_cast_run(move, addresses, target, distrt_unit_run(move, target, unit));
      else if (left & 1)
        distrt_move_run(move, addresses, target, distrt_unit_run(move, target, unit),
                        kernel == DISTRT_ARITHMETIC_KERNEL && move->kind == DISTRT_MOVE_REDUCE);
  }
}

DISTRT_DEVICE void distrt_write_addresses(const DistrtAddresses *addresses) {
  DISTRT_EACH_THREAD(thread)
  for (int i = thread; i < addresses->count; i += DISTRT_BLOCK_THREADS)
    *(int64_t *)DISTRT_DEVICE_MEMORY(addresses->target + 8 * i, 8) = addresses->values[i];
}

#endif
