#include "runtime/backends/nccl/moves.h"

#include "runtime/backends/staged/plan.h"
#include "runtime/format/types.h"

#include <string.h>

enum {
  BLOCK_THREADS = 256,
  MOST_BLOCKS = 4096, // several waves on the largest GPUs; threads loop over the rest
};

// What nvcc made of moves.cu.
__asm__(".pushsection .rodata\n"
        ".balign 16\n"
        ".globl distrt_moves_image\n"
        ".hidden distrt_moves_image\n"
        "distrt_moves_image: .incbin \"" DISTRT_MOVES_IMAGE "\"\n"
        ".popsection");
extern const char distrt_moves_image[];

DistrtStatus distrt_mover_create(DistrtMover *mover, const DistrtGpu *gpu) {
  CUmodule module;
  mover->gpu = gpu;
  DISTRT_TRY(DISTRT_CUDA_CALL(gpu, cuModuleLoadData, &module, distrt_moves_image));
  mover->module = module;
  DISTRT_TRY(
      DISTRT_CUDA_CALL(gpu, cuModuleGetFunction, &mover->copy_kernel, module, DISTRT_COPY_KERNEL));
  return DISTRT_CUDA_CALL(gpu, cuModuleGetFunction, &mover->arithmetic_kernel, module,
                          DISTRT_ARITHMETIC_KERNEL);
}

void distrt_mover_destroy(DistrtMover *mover) {
  if (mover->module)
    mover->gpu->api.cuModuleUnload(mover->module);
}

DistrtStatus distrt_mover_flush(DistrtMover *mover, CUstream stream) {
  unsigned moves = (unsigned)mover->move_count;
  int64_t blocks = (mover->most_units + BLOCK_THREADS - 1) / BLOCK_THREADS;
  CUfunction kernel = mover->arithmetic ? mover->arithmetic_kernel : mover->copy_kernel;
  mover->arithmetic = false;
  mover->most_units = mover->move_count = mover->word_count = 0;
  if (!moves)
    return NULL;
  blocks = blocks < MOST_BLOCKS / moves ? blocks : MOST_BLOCKS / moves;
  void *parameters[] = {&mover->batch};
  return DISTRT_CUDA_CALL(mover->gpu, cuLaunchKernel, kernel, (unsigned)blocks, moves, 1,
                          BLOCK_THREADS, 1, 1, 0, stream, parameters, NULL);
}

// A span with its adjacent dims merged, innermost first. Dense memory has no dims.
typedef struct Operand {
  int64_t address, begin;
  int dims;
  int64_t extents[DISTRT_MAX_DIMS], strides[DISTRT_MAX_DIMS];
} Operand;

static Operand simplify(const DistrtSpan *span, int64_t skipped, int64_t element_size) {
  Operand operand = {.address = (int64_t)(intptr_t)span->data, .begin = span->begin + skipped};
  for (int d = span->dim_count - 1; d >= 0; d--) {
    int inner = operand.dims - 1;
    if (span->extents[d] == 1)
      continue;
    if (inner >= 0 && span->strides[d] == operand.extents[inner] * operand.strides[inner]) {
      operand.extents[inner] *= span->extents[d];
    } else {
      operand.extents[operand.dims] = span->extents[d];
      operand.strides[operand.dims++] = span->strides[d];
    }
  }
  if (operand.dims == 0 || (operand.dims == 1 && operand.strides[0] == 1))
    return (Operand){.address = operand.address + operand.begin * element_size};
  return operand;
}

// A byte count whose lowest set bit is the widest unit that never straddles a gap in the operand.
static int64_t alignment_bits(const Operand *operand, int64_t element_size) {
  if (!operand->dims)
    return operand->address;
  int64_t elements = operand->begin | operand->extents[0] | (operand->strides[0] != 1);
  for (int d = 1; d < operand->dims; d++)
    elements |= operand->strides[d];
  return operand->address | (elements % DISTRT_UNIT_BYTES * element_size);
}

static void encode_operand(DistrtMover *mover, const Operand *operand, int64_t lanes) {
  int64_t *words = mover->batch.words + mover->word_count;
  *words++ = operand->address;
  *words++ = operand->dims;
  if (operand->dims)
    *words++ = operand->begin / lanes;
  for (int d = 0; d < operand->dims; d++) {
    *words++ = d ? operand->extents[d] : operand->extents[d] / lanes;
    *words++ = d ? operand->strides[d] / lanes : operand->strides[d];
  }
  mover->word_count = (int)(words - mover->batch.words);
}

static int operand_words(const DistrtSpan *span) {
  return span->dim_count ? DISTRT_OPERAND_SHAPE + 2 * span->dim_count : DISTRT_OPERAND_BEGIN;
}

// One move. `carried`, if not NULL, is a further source that comes first.
typedef struct Move {
  DistrtCombine combine;
  const DistrtSpan *carried;
} Move;

static int source_count(const Move *move) {
  return move->combine.source_count + (move->carried != NULL);
}

static int operand_count(const Move *move) {
  return source_count(move) + move->combine.target_count;
}

static const DistrtSpan *operand_span(const Move *move, int index) {
  if (move->carried && index-- == 0)
    return move->carried;
  const DistrtCombine *combine = &move->combine;
  return index < combine->source_count ? &combine->sources[index]
                                       : &combine->targets[index - combine->source_count];
}

static bool has_arithmetic(const Move *move) {
  return source_count(move) > 1 ||
         (source_count(move) && !distrt_scale_is_one(move->combine.scale));
}

static int64_t value_word(const Move *move, int64_t element_size) {
  const DistrtCombine *combine = &move->combine;
  uint64_t bits = distrt_reduce_identity(combine->type, combine->reduce);
  for (int64_t size = element_size; size < 8; size *= 2)
    bits |= bits << (8 * size);
  double scale = 1;
  if (!distrt_scale_is_one(combine->scale))
    scale = (double)combine->scale.numerator / (double)combine->scale.denominator;
  if (source_count(move))
    memcpy(&bits, &scale, sizeof bits);
  return (int64_t)bits;
}

static int move_words(const Move *move) {
  int words = DISTRT_MOVE_WORDS;
  for (int i = 0; i < operand_count(move) && words <= DISTRT_BATCH_WORDS; i++)
    words += operand_words(operand_span(move, i));
  return words;
}

// Encodes `units` units of `lanes` elements, starting `skipped` elements in.
static DistrtStatus encode(DistrtMover *mover, CUstream stream, const Move *move, int64_t skipped,
                           int64_t units, int64_t lanes) {
  if (!units)
    return NULL;
  if (mover->move_count == DISTRT_BATCH_MOVES ||
      mover->word_count + move_words(move) > DISTRT_BATCH_WORDS)
    DISTRT_TRY(distrt_mover_flush(mover, stream));
  int64_t element_size = (int64_t)distrt_type_size(move->combine.type);
  int64_t *words = mover->batch.words + mover->word_count;
  words[DISTRT_MOVE_UNITS] = units;
  words[DISTRT_MOVE_UNIT_BYTES] = lanes * element_size;
  words[DISTRT_MOVE_SOURCES] = source_count(move);
  words[DISTRT_MOVE_TARGETS] = move->combine.target_count;
  words[DISTRT_MOVE_TYPE] = has_arithmetic(move) ? (int64_t)move->combine.type : -1;
  words[DISTRT_MOVE_REDUCE] = move->combine.reduce;
  words[DISTRT_MOVE_VALUE] = value_word(move, element_size);
  mover->batch.starts[mover->move_count++] = (uint16_t)mover->word_count;
  mover->word_count += DISTRT_MOVE_WORDS;
  mover->arithmetic |= has_arithmetic(move);
  mover->most_units = units > mover->most_units ? units : mover->most_units;
  for (int i = 0; i < operand_count(move); i++) {
    Operand operand = simplify(operand_span(move, i), skipped, element_size);
    encode_operand(mover, &operand, lanes);
  }
  return NULL;
}

// Uses the widest unit that all operands allow, and single elements for what is left over.
static DistrtStatus add_move(DistrtMover *mover, CUstream stream, const Move *move) {
  int64_t element_size = (int64_t)distrt_type_size(move->combine.type), bits = DISTRT_UNIT_BYTES;
  for (int i = 0; i < operand_count(move); i++) {
    Operand operand = simplify(operand_span(move, i), 0, element_size);
    bits |= alignment_bits(&operand, element_size);
  }
  int64_t lanes = (bits & -bits) > element_size ? (bits & -bits) / element_size : 1;
  int64_t count = move->combine.count, rest = count % lanes;
  DISTRT_TRY(encode(mover, stream, move, 0, count / lanes, lanes));
  return encode(mover, stream, move, count - rest, rest, 1);
}

// Hundreds of operands do not fit one launch, so the value builds up in the first target, and is
// then copied to the others.
static DistrtStatus add_in_passes(DistrtMover *mover, CUstream stream, const DistrtCombine *whole) {
  Move pass = {*whole, NULL};
  pass.combine.target_count = 1;
  for (int done = 0; done < whole->source_count || !pass.carried; pass.carried = whole->targets) {
    pass.combine.sources = whole->sources + done;
    pass.combine.source_count = whole->source_count - done;
    while (move_words(&pass) > DISTRT_BATCH_WORDS)
      pass.combine.source_count /= 2;
    done += pass.combine.source_count;
    pass.combine.scale = done == whole->source_count ? whole->scale : (DistrtScale){1, 1};
    DISTRT_TRY(add_move(mover, stream, &pass));
    DISTRT_TRY(distrt_mover_flush(mover, stream));
  }
  pass.combine.source_count = 0;
  pass.combine.scale = (DistrtScale){1, 1};
  for (int target = 1; target < whole->target_count; target++) {
    pass.combine.targets = whole->targets + target;
    DISTRT_TRY(add_move(mover, stream, &pass));
  }
  return NULL;
}

DistrtStatus distrt_mover_add(DistrtMover *mover, CUstream stream, const DistrtCombine *combine) {
  Move move = {*combine, NULL};
  return move_words(&move) <= DISTRT_BATCH_WORDS ? add_move(mover, stream, &move)
                                                 : add_in_passes(mover, stream, combine);
}

DistrtStatus distrt_mover_run_routes(DistrtMover *mover, CUstream stream, const DistrtRoute *routes,
                                     int route_count, char *const *buffers, bool fills) {
  DistrtSpan spans[2];
  DistrtCombine combine;
  for (const DistrtRoute *route = routes; route < routes + route_count; route++)
    if (distrt_route_is_fill(route) == fills && distrt_local_move(route, buffers, spans, &combine))
      DISTRT_TRY(distrt_mover_add(mover, stream, &combine));
  return distrt_mover_flush(mover, stream);
}
