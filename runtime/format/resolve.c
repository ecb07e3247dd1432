// Gives decoded instructions their sizes, and checks them against their buffers.
#include "runtime/format/code.h"
#include "runtime/format/compute_abi.h"
#include "runtime/format/pieces.h"
#include "runtime/format/sizes.h"
#include "runtime/format/validate.h"

#include <inttypes.h>

typedef struct Resolver {
  DistrtRankCode *code;
  const int64_t *values;
  int64_t traffic_bytes; // an upper bound, kept small enough that no count of bytes can overflow
} Resolver;

static DistrtStatus resolve_size(const Resolver *resolver, int64_t size, int64_t *out_value) {
  *out_value = distrt_size_value(resolver->values, size);
  DISTRT_REQUIRE(*out_value >= 0 && *out_value <= DISTRT_MAX_BYTES,
                 "size %" PRId64 " is negative or over the limit of 2^56", *out_value);
  return NULL;
}

static DistrtStatus add_traffic(Resolver *resolver, int64_t count, DistrtType type, int64_t times) {
  int64_t bytes = 0;
  DISTRT_REQUIRE(!__builtin_mul_overflow(count, times * (int64_t)distrt_type_size(type), &bytes) &&
                     bytes <= DISTRT_MAX_BYTES - resolver->traffic_bytes,
                 "the rank moves over 2^56 bytes");
  resolver->traffic_bytes += bytes;
  return NULL;
}

static int64_t piece_bytes(const Resolver *resolver, const Distrt__Pb__Tensor *tensor) {
  return distrt_rank_piece_bytes(tensor, resolver->code->rank, resolver->values);
}

static DistrtStatus resolve_buffer(const Resolver *resolver, const Distrt__Pb__Buffer *source,
                                   DistrtBuffer *buffer) {
  const Distrt__Pb__Program *program = resolver->code->program;
  if (buffer->kind == DISTRT__PB__BUFFER__KIND__ARGUMENT) {
    buffer->bytes = piece_bytes(resolver, program->arguments[buffer->index]);
  } else if (buffer->kind == DISTRT__PB__BUFFER__KIND__RESULT) {
    buffer->bytes = piece_bytes(resolver, program->results[buffer->index]);
  } else if (buffer->kind == DISTRT__PB__BUFFER__KIND__CONSTANT) {
    buffer->bytes = (int64_t)program->constants[buffer->index].len;
  } else {
    DISTRT_TRY(resolve_size(resolver, source->offset, &buffer->offset));
    DISTRT_TRY(resolve_size(resolver, source->bytes, &buffer->bytes));
    if (buffer->bytes == 0)
      buffer->offset = 0;
    DISTRT_REQUIRE(buffer->offset + buffer->bytes <= resolver->code->arena_bytes,
                   "it lies outside the arena");
  }
  DISTRT_REQUIRE(buffer->bytes >= 0, "it is over the limit of 2^56 bytes");
  return NULL;
}

// The caller's buffers are aligned only to their own type.
static bool is_aligned(const DistrtRankCode *code, const DistrtBuffer *buffer, int64_t offset,
                       int64_t size) {
  const Distrt__Pb__Tensor *tensor = NULL;
  if (buffer->kind == DISTRT__PB__BUFFER__KIND__ARGUMENT)
    tensor = code->program->arguments[buffer->index];
  if (buffer->kind == DISTRT__PB__BUFFER__KIND__RESULT)
    tensor = code->program->results[buffer->index];
  return (buffer->offset + offset) % size == 0 &&
         (!tensor || (int64_t)distrt_type_size((DistrtType)tensor->type) >= size);
}

// Whether a box with no empty dim, `offset` elements into a buffer, ends within `capacity` of them.
static bool fits(int64_t offset, int dim_count, const int64_t *extents, const int64_t *strides,
                 int64_t capacity) {
  int64_t last = offset;
  for (int d = 0; d < dim_count; d++) {
    int64_t reach = 0;
    if (strides[d] < 0 || __builtin_mul_overflow(extents[d] - 1, strides[d], &reach) ||
        __builtin_add_overflow(last, reach, &last))
      return false;
  }
  return last < capacity;
}

static DistrtStatus count_elements(const Resolver *resolver, const int64_t *extents,
                                   size_t dim_count, DistrtType type, int64_t *out_count) {
  int64_t bytes = distrt_sizes_bytes(resolver->values, extents, dim_count, type);
  DISTRT_REQUIRE(bytes >= 0, "a box has a negative extent, or is over the limit of 2^56 bytes");
  *out_count = bytes / (int64_t)distrt_type_size(type);
  return NULL;
}

static DistrtStatus resolve_view(const Resolver *resolver, const Distrt__Pb__View *source,
                                 const int64_t *extents, bool written, DistrtView *view) {
  DISTRT_TRY(count_elements(resolver, extents, (size_t)view->dim_count, view->type, &view->count));
  int64_t dense_stride = 1;
  for (int d = view->dim_count - 1; d >= 0; d--) {
    view->extents[d] = distrt_size_value(resolver->values, extents[d]);
    view->strides[d] = dense_stride;
    if (source->n_strides && view->count && view->extents[d] > 1)
      DISTRT_TRY(resolve_size(resolver, source->strides[d], &view->strides[d]));
    dense_stride *= view->extents[d];
  }
  view->offset = 0;
  if (view->count == 0)
    return NULL;
  DISTRT_TRY(resolve_size(resolver, source->offset, &view->offset));
  const DistrtBuffer *buffer = &resolver->code->buffers[view->buffer];
  int64_t size = (int64_t)distrt_type_size(view->type), capacity = buffer->bytes / size;
  DISTRT_REQUIRE(fits(view->offset, view->dim_count, view->extents, view->strides, capacity) &&
                     (!written || view->count <= capacity),
                 "a view reaches outside buffer %d, of %" PRId64 " bytes", view->buffer,
                 buffer->bytes);
  DISTRT_REQUIRE(is_aligned(resolver->code, buffer, 0, size), "buffer %d is not aligned for %s",
                 view->buffer, distrt_type_name(view->type));
  return NULL;
}

static DistrtStatus resolve_routes(Resolver *resolver, Distrt__Pb__Route *const *sources, int count,
                                   DistrtRoute *routes) {
  for (int i = 0; i < count; i++) {
    const Distrt__Pb__Route *source = sources[i];
    DistrtRoute *route = &routes[i];
    int64_t box = 0, parts = (int64_t)source->parts;
    DISTRT_TRY(count_elements(resolver, source->extents, source->n_extents, route->type, &box));
    route->begin = parts ? distrt_share(box, (int64_t)source->part_begin, parts) : 0;
    route->count = parts ? distrt_share(box, (int64_t)source->part_end, parts) - route->begin : box;
    DISTRT_TRY(add_traffic(resolver, route->count, route->type,
                           1LL + route->from_count + route->to_count));
    if (route->read)
      DISTRT_TRY(resolve_view(resolver, source->read, source->extents, false, route->read));
    if (route->write)
      DISTRT_TRY(resolve_view(resolver, source->write, source->extents, true, route->write));
    distrt_route_find_access(route);
  }
  return NULL;
}

static int64_t tile_count(const DistrtView *view, const uint32_t *tiles, int member) {
  int64_t extents[DISTRT_MAX_DIMS];
  return tiles ? distrt_view_tile(view, tiles, member, extents).count : view->count;
}

static DistrtStatus resolve_part(Resolver *resolver, const DistrtTransfer *transfer,
                                 const Distrt__Pb__Part *source, DistrtPart *part) {
  if (part->input && !part->in_place)
    DISTRT_TRY(resolve_view(resolver, source->input, source->input->extents, false, part->input));
  if (part->output)
    DISTRT_TRY(resolve_view(resolver, source->output, source->output->extents, true, part->output));
  bool in_place = part->in_place && part->input && part->output;
  if (in_place)
    *part->input =
        distrt_view_tile(part->output, part->concat, transfer->self, part->input->extents);
  // Without bounds, the first tile is never short.
  if (part->input && !part->concat)
    part->count = tile_count(part->input, part->split, 0);
  else if (part->output)
    part->count = tile_count(part->output, part->concat, 0);
  for (int m = 1; in_place && part->output->bounds && m < transfer->member_count; m++) {
    int64_t count = tile_count(part->output, part->concat, m);
    part->count = count > part->count ? count : part->count;
  }
  DISTRT_TRY(add_traffic(resolver, part->count, transfer->type, 2LL * transfer->member_count));
  if (!part->input || !part->output)
    return NULL;
  int64_t whole = part->count * transfer->member_count;
  DISTRT_REQUIRE(tile_count(part->input, part->split, transfer->self) ==
                     tile_count(part->output, part->concat, transfer->self),
                 "its input and output differ in size");
  DISTRT_REQUIRE(transfer->kind != DISTRT_ALLTOALL ||
                     (part->input->count == whole && part->output->count == whole &&
                      tile_count(part->input, part->split, 0) == part->count),
                 "its tiles are uneven");
  return NULL;
}

static DistrtStatus resolve_transfer(Resolver *resolver, const Distrt__Pb__Transfer *source,
                                     DistrtTransfer *transfer) {
  DISTRT_TRY(resolve_size(resolver, source->rounds, &transfer->rounds));
  transfer->rounds += transfer->rounds == 0;
  for (int i = 0; i < transfer->part_count; i++)
    DISTRT_TRY(resolve_part(resolver, transfer, source->parts[i], &transfer->parts[i]));
  return resolve_routes(resolver, source->routes, transfer->route_count, transfer->routes);
}

// A kernel is native code and is trusted. What BLAS will touch can be checked.
static DistrtStatus check_matmul(const DistrtRankCode *code, const Distrt__Pb__Matmul *matmul,
                                 const DistrtCompute *compute) {
  DISTRT_REQUIRE(compute->pointer_count == 3 + !!matmul->bias + !!matmul->residual &&
                     code->program->library->routines[compute->routine]->integer_count ==
                         DISTRT_MATMUL_INTEGER_COUNT &&
                     distrt_buffer_is_writable(&code->buffers[compute->pointers[2].buffer]),
                 "a matmul has the wrong arguments");
  const int64_t *integers = compute->integers;
  int64_t batch = integers[DISTRT_MATMUL_BATCH], m = integers[DISTRT_MATMUL_M];
  int64_t n = integers[DISTRT_MATMUL_N], k = integers[DISTRT_MATMUL_K];
  DISTRT_REQUIRE(batch >= 0 && m >= 0 && n >= 0 && k >= 0, "a matmul has a negative size");
  DISTRT_REQUIRE(compute->pointer_count == 3 ||
                     (batch == 1 && k > 0 && integers[DISTRT_MATMUL_ROW_STRIDE_C] == n),
                 "a matmul with addends has a batch or gaps, or sums nothing");
  // The fourth pointer is the bias if there is one, and any other addend lies like the result.
  const int64_t extents[5][3] = {{batch, matmul->transpose_a ? k : m, matmul->transpose_a ? m : k},
                                 {batch, matmul->transpose_b ? n : k, matmul->transpose_b ? k : n},
                                 {batch, m, n},
                                 {1, matmul->bias ? 1 : m, n},
                                 {1, m, n}};
  int64_t output_size = matmul->type == DISTRT__PB__MATMUL__TYPE__F64 ? 8 : matmul->narrow ? 2 : 4;
  int64_t input_size = matmul->type >= DISTRT__PB__MATMUL__TYPE__F16 ? 2 : output_size;
  for (int i = k ? 0 : 2; i < compute->pointer_count && batch && m && n; i++) {
    const DistrtPointer *pointer = &compute->pointers[i];
    const DistrtBuffer *buffer = &code->buffers[pointer->buffer];
    int64_t size = i >= 2 ? output_size : input_size, matrix = i < 2 ? i : 2;
    const int64_t strides[3] = {integers[DISTRT_MATMUL_BATCH_STRIDE_A + matrix],
                                integers[DISTRT_MATMUL_ROW_STRIDE_A + matrix], 1};
    DISTRT_REQUIRE(is_aligned(code, buffer, pointer->offset, size) &&
                       fits(pointer->offset / size, 3, extents[i], strides, buffer->bytes / size),
                   "a matmul reaches outside buffer %d", pointer->buffer);
  }
  return NULL;
}

static DistrtStatus resolve_compute(const Resolver *resolver, const Distrt__Pb__Compute *source,
                                    DistrtCompute *compute) {
  const DistrtRankCode *code = resolver->code;
  for (size_t i = 0; i < source->n_integers; i++)
    compute->integers[i] = distrt_size_value(resolver->values, source->integers[i]);
  for (int i = 0; i < compute->pointer_count; i++) {
    DistrtPointer *pointer = &compute->pointers[i];
    DISTRT_TRY(resolve_size(resolver, source->pointers[i]->offset, &pointer->offset));
    // Only an empty view starts past the end of its buffer.
    if (pointer->offset > code->buffers[pointer->buffer].bytes)
      pointer->offset = code->buffers[pointer->buffer].bytes;
  }
  const Distrt__Pb__Matmul *matmul = code->program->library->routines[compute->routine]->matmul;
  return matmul ? check_matmul(code, matmul, compute) : NULL;
}

static DistrtStatus resolve_instruction(Resolver *resolver, const Distrt__Pb__Instruction *source,
                                        DistrtInstruction *instruction) {
  switch (instruction->kind) {
  case DISTRT_EVENT_COPY:
    DISTRT_TRY(
        resolve_size(resolver, source->copy->intermediate_bytes, &instruction->intermediate_bytes));
    return resolve_routes(resolver, source->copy->routes, instruction->copy.route_count,
                          instruction->copy.routes);
  case DISTRT_EVENT_TRANSFER:
    DISTRT_TRY(resolve_size(resolver, instruction->transfer.source->intermediate_bytes,
                            &instruction->intermediate_bytes));
    return resolve_transfer(resolver, instruction->transfer.source, &instruction->transfer);
  case DISTRT_EVENT_COMPUTE:
    return resolve_compute(resolver, source->compute, &instruction->compute);
  default:
    return NULL;
  }
}

DistrtStatus distrt_code_resolve(DistrtRankCode *code, const int64_t *values) {
  Resolver resolver = {code, values, 0};
  const Distrt__Pb__Rank *source = code->source;
  DISTRT_TRY(distrt_status_wrap(resolve_size(&resolver, source->arena_bytes, &code->arena_bytes),
                                "rank %d's arena", code->rank));
  for (int i = 0; i < code->buffer_count; i++)
    DISTRT_TRY(distrt_status_wrap(resolve_buffer(&resolver, source->buffers[i], &code->buffers[i]),
                                  "rank %d, buffer %d", code->rank, i));
  for (size_t i = 0; i < source->n_instructions; i++) {
    DistrtInstruction *instruction = &code->instructions[i];
    DistrtStatus status = resolve_instruction(&resolver, source->instructions[i], instruction);
    if (status)
      return distrt_status_wrap(status, "rank %d, instruction %zu, %s (%s)", code->rank, i,
                                instruction->name, instruction->location);
  }
  return NULL;
}
