// Lets a matmul read its right operand where it lay before a copy that nothing else needs.
//
// Attention has two such copies. One repeats each head of the keys or values for a group of
// queries: the group then becomes the rows of one product. The other joins the cache and the new
// tokens: a thin product is then done for each part.
#include "passes/kernels/jobs/rewrites.h"

#include <string.h>

enum {
  THIN_ROWS = 128,      // beside a taller product, the copy hardly counts
  LARGE_PART = 1 << 12, // elements; copying fewer costs no more than another call
};

// What one kernel writes of the operand: some whole lines of each matrix. A line is a row in
// memory.
typedef struct Part {
  DistComputeJob *writer;
  DistSize lines;
  bool is_copy;
  // For a copy: it reads `sources` matrices, and writes each `repeats` times.
  DistMatrix source;
  DistSize sources, repeats;
} Part;

static DistSize line_length(const DistProduct *product) {
  return product->b.transposed ? product->depth : product->columns;
}

static DistSize *line_count(DistProduct *product) {
  return product->b.transposed ? &product->columns : &product->depth;
}

// Loops that walk through a place together, taken from the innermost outwards.
typedef struct Run {
  uint32_t loops;
  DistSize extent;
} Run;

static Run take_run(DistSizes *sizes, const DistNest *nest, uint32_t *left, DistSize stride,
                    DistSize end) {
  Run run = {.extent = 1};
  while (*left && stride != end) {
    size_t loop = 31 - (size_t)__builtin_clz(*left);
    if (dist_expr_stride(nest->places[0], loop) != stride)
      break;
    *left ^= UINT32_C(1) << loop;
    run.loops |= UINT32_C(1) << loop;
    run.extent = dist_size_multiply(sizes, run.extent, nest->extents[loop]);
    stride = dist_size_multiply(sizes, stride, nest->extents[loop]);
  }
  return run;
}

static bool find_source(DistLowering *lowering, Run line, Run lines, Run batch, Part *part) {
  DistSizes *sizes = lowering->sizes;
  const DistNest *nest = &part->writer->kernel->nest;
  DistExpr *load = nest->values[0];
  if (!dist_expr_is_plain_load(load))
    return false;
  uint32_t repeating = batch.loops;
  for (; repeating & load->loops; repeating &= repeating - 1)
    continue;
  part->repeats = dist_loops_extent(sizes, nest->extents, repeating);
  part->sources = dist_loops_extent(sizes, nest->extents, batch.loops & ~repeating);
  DistMatrix *source = &part->source;
  source->buffer = load->buffer;
  source->offset = load->value;
  DistSize step;
  if (!dist_expr_loops_stride(&lowering->exprs, load, nest->extents, line.loops, &step) ||
      !dist_expr_loops_stride(&lowering->exprs, load, nest->extents, lines.loops,
                              &source->row_stride) ||
      !dist_expr_loops_stride(&lowering->exprs, load, nest->extents, batch.loops & ~repeating,
                              &source->batch_stride))
    return false;
  if (!lines.loops)
    source->row_stride = line.extent;
  return (step == 1 || !line.loops) &&
         dist_size_is_at_most(sizes, line.extent, source->row_stride) &&
         dist_size_is_nonnegative(sizes, source->batch_stride);
}

static bool read_part(DistLowering *lowering, DistProduct *product, DistSize first_line,
                      Part *part) {
  DistSizes *sizes = lowering->sizes;
  const DistNest *nest = &part->writer->kernel->nest;
  DistSize length = line_length(product);
  DistSize size = dist_size_multiply(sizes, length, *line_count(product));
  if (nest->output_count != 1 || nest->initials[0] || nest->check ||
      !dist_expr_is_plain_load(nest->places[0]) ||
      nest->places[0]->value != dist_size_multiply(sizes, first_line, length))
    return false;
  uint32_t left = dist_nest_long_loops(nest);
  Run line = take_run(sizes, nest, &left, 1, length);
  Run lines = take_run(sizes, nest, &left, length, size);
  Run batch = take_run(sizes, nest, &left, size, 0);
  if (left || line.extent != length || batch.extent != product->batch ||
      (batch.loops && product->b.batch_stride != size))
    return false;
  part->lines = lines.extent;
  part->source.transposed = product->b.transposed;
  part->is_copy = find_source(lowering, line, lines, batch, part);
  return true;
}

// The number of parts, or 0 unless kernels write all of `b` for this product alone.
static size_t find_parts(DistLowering *lowering, DistProduct *product, Part *out_parts) {
  const DistUses *uses = dist_queue_uses(lowering, product->b.buffer);
  if (!uses || uses->outlives || uses->rewritten || uses->read_count != 1 ||
      uses->writer_count > DIST_MAX_WRITERS || product->b.offset != 0 ||
      product->b.row_stride != line_length(product))
    return 0;
  DistSize lines = 0;
  for (size_t i = 0; i < uses->writer_count; i++) {
    out_parts[i] = (Part){.writer = uses->writers[i]};
    if (!read_part(lowering, product, lines, &out_parts[i]))
      return 0;
    lines = dist_size_add(lowering->sizes, lines, out_parts[i].lines);
  }
  return lines == *line_count(product) ? uses->writer_count : 0;
}

static bool bypass_repeats(DistLowering *lowering, DistProduct *product) {
  Part parts[DIST_MAX_WRITERS];
  if (find_parts(lowering, product, parts) != 1 || !parts->is_copy ||
      (parts->repeats != 1 &&
       !dist_product_stack_rows(lowering->sizes, product, parts->repeats, parts->sources)))
    return false;
  product->b = parts->source;
  parts->writer->kind = DIST_JOB_DROPPED;
  return true;
}

static bool is_read_in_place(const Part *part) {
  return part->is_copy && part->repeats == 1;
}

static bool is_worth_splitting(DistSizes *sizes, const DistProduct *product, const Part *parts,
                               size_t count) {
  if (count < 2 || !dist_size_is_below(product->rows, THIN_ROWS + 1) || product->bias.buffer ||
      product->residual.buffer)
    return false;
  for (const Part *part = parts; part < parts + count; part++) {
    const DistSize sides[] = {product->batch, part->lines, line_length(product)};
    if (is_read_in_place(part) &&
        !dist_size_is_below(dist_size_product(sizes, sides, 3), LARGE_PART))
      return true;
  }
  return false;
}

// Drops a part's copy, or else gives the part a buffer of its own.
static bool separate(DistLowering *lowering, const DistProduct *product, Part *part) {
  if (is_read_in_place(part)) {
    part->writer->kind = DIST_JOB_DROPPED;
    return true;
  }
  DistNest *nest = &part->writer->kernel->nest;
  DistTensor tensor = {.element = product->type, .dim_count = nest->loop_count};
  memcpy(tensor.extents, nest->extents, sizeof tensor.extents);
  nest->places[0] = dist_tensor_allocate(lowering, &tensor, product->type, NULL);
  if (!nest->places[0])
    return false;
  DistSize length = line_length(product);
  part->source = (DistMatrix){nest->places[0]->buffer, 0, product->b.transposed, length,
                              dist_size_multiply(lowering->sizes, length, part->lines)};
  return true;
}

static void skip_columns(DistSizes *sizes, DistMatrix *matrix, DistSize count) {
  matrix->offset =
      dist_size_add(sizes, matrix->offset,
                    dist_size_multiply(sizes, count, matrix->transposed ? matrix->row_stride : 1));
}

// A sum over several calls stays in f32 until the last. `*out_rounding` is what must follow that.
static bool widen_result(DistLowering *lowering, DistProduct *product, DistNest *out_rounding) {
  const DistSize sides[] = {product->batch, product->rows, product->columns};
  DistTensor sums = {.element = DIST_F32, .dim_count = 1};
  sums.extents[0] = dist_size_product(lowering->sizes, sides, 3);
  sums.value = dist_tensor_allocate(lowering, &sums, DIST_F32, NULL);
  if (!sums.value)
    return false;
  DistView result = {product->c.buffer, 0, 1, sums.extents, &(DistSize){1}};
  *out_rounding =
      (DistNest){.loop_count = 1,
                 .parallel_count = 1,
                 .output_count = 1,
                 .extents = {sums.extents[0]},
                 .places = {dist_expr_load(&lowering->exprs, product->type, &result)},
                 .values = {dist_expr_convert_float(&lowering->exprs, sums.value, product->type)}};
  product->narrow = false;
  product->c.buffer = sums.value->buffer;
  return true;
}

static bool split(DistLowering *lowering, DistComputeJob job, Part *parts, size_t count) {
  DistProduct *product = &job.product;
  bool along_depth = !product->b.transposed;
  DistNest rounding = {0};
  if (along_depth && product->narrow && !widen_result(lowering, product, &rounding))
    return false;
  for (Part *part = parts; part < parts + count; part++) {
    if (!separate(lowering, product, part))
      return false;
    product->b = part->source;
    *line_count(product) = part->lines;
    if (!dist_queue_push(lowering, &job))
      return false;
    skip_columns(lowering->sizes, along_depth ? &product->a : &product->c, part->lines);
    product->accumulate |= along_depth;
  }
  lowering->op = job.op;
  return !rounding.output_count || dist_queue_nest(lowering, &rounding);
}

static bool requeue(DistLowering *lowering, DistComputeJob *job) {
  if (job->kind == DIST_JOB_PRODUCT) {
    while (bypass_repeats(lowering, &job->product))
      continue;
    Part parts[DIST_MAX_WRITERS];
    size_t count = find_parts(lowering, &job->product, parts);
    if (is_worth_splitting(lowering->sizes, &job->product, parts, count))
      return split(lowering, *job, parts, count);
  }
  return DIST_PUSH(&lowering->queue.pool, &lowering->queue.jobs, job);
}

bool dist_bypass_copies(DistLowering *lowering) {
  DistQueue *queue = &lowering->queue;
  DistComputeJob *const *jobs = queue->jobs.items;
  size_t count = queue->jobs.count;
  memset((void *)&queue->jobs, 0, sizeof queue->jobs);
  for (size_t number = 0; number < count; number++)
    if (!requeue(lowering, jobs[number]))
      return false;
  return true;
}
