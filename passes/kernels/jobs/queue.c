#include "passes/kernels/jobs/queue.h"

#include "passes/kernels/jobs/rewrites.h"

enum { MOST_PASSED = 2 };

bool dist_queue_track(DistLowering *lowering, const DistBuffer *buffer) {
  DistQueue *queue = &lowering->queue;
  DistUses *uses = DIST_NEW(&queue->pool, DistUses, 1);
  return uses &&
         dist_map_put(&queue->pool, &queue->uses, (const void *)&buffer, sizeof(void *), uses);
}

DistUses *dist_queue_uses(DistLowering *lowering, const DistBuffer *buffer) {
  return dist_map_get(&lowering->queue.uses, (const void *)&buffer, sizeof(void *));
}

// Something to do to the record of each buffer that is read.
typedef struct Reading {
  DistLowering *lowering;
  void (*note)(DistUses *uses, void *context);
  void *context;
} Reading;

static void read_buffer(const Reading *reading, const DistBuffer *buffer) {
  DistUses *uses = buffer ? dist_queue_uses(reading->lowering, buffer) : NULL;
  if (uses)
    reading->note(uses, reading->context);
}

static void read_node(void *reading, const DistExpr *expr) {
  read_buffer(reading, expr->buffer);
}

static void read_values(Reading reading, DistExpr *const *values, size_t count) {
  dist_expr_visit(&reading.lowering->exprs, values, count, read_node, &reading);
}

static void read_operands(Reading reading, const DistComputeJob *job) {
  if (job->kind == DIST_JOB_COPY)
    read_buffer(&reading, job->copy.from->buffer);
  if (job->kind == DIST_JOB_PRODUCT) {
    const DistProduct *product = &job->product;
    read_buffer(&reading, product->a.buffer);
    read_buffer(&reading, product->b.buffer);
    read_buffer(&reading, product->bias.buffer);
    read_buffer(&reading, product->residual.buffer);
  }
  if (job->kind == DIST_JOB_KERNEL) {
    DistNest nest = job->kernel->nest;
    // Of a place, only the index that it looks up is read.
    for (size_t output = 0; output < nest.output_count; output++)
      nest.places[output] = nest.places[output]->operands[0];
    read_values(reading, nest.roots, DIST_NEST_ROOTS);
  }
}

static void note_shared(DistUses *uses, void *context) {
  (void)context;
  uses->open_product = NULL;
}

static void note_kept(DistUses *uses, void *context) {
  note_shared(uses, context);
  uses->outlives = true;
}

static void note_read(DistUses *uses, void *context) {
  note_shared(uses, context);
  uses->read_count++;
}

void dist_queue_share(DistLowering *lowering, DistExpr *value) {
  read_values((Reading){lowering, note_shared, NULL}, &value, 1);
}

void dist_queue_keep(DistLowering *lowering, DistExpr *value) {
  read_values((Reading){lowering, note_kept, NULL}, &value, 1);
}

DistComputeJob *dist_queue_push(DistLowering *lowering, const DistComputeJob *job) {
  DistQueue *queue = &lowering->queue;
  DistComputeJob *queued = dist_pool_copy(&queue->pool, job, 1, sizeof *job);
  if (lowering->pool.exhausted || !queued || !DIST_PUSH(&queue->pool, &queue->jobs, queued))
    return NULL;
  read_operands((Reading){lowering, note_read, NULL}, queued);
  return queued;
}

bool dist_queue_nest(DistLowering *lowering, const DistNest *nest) {
  if (dist_size_product(lowering->sizes, nest->extents, nest->parallel_count) == 0)
    return true;
  DistKernel *kernel = DIST_NEW(&lowering->queue.pool, DistKernel, 1);
  if (!kernel)
    return false;
  kernel->nest = *nest;
  dist_kernel_find_identities(&lowering->exprs, kernel);
  DistComputeJob *job =
      dist_queue_push(lowering, &(DistComputeJob){DIST_JOB_KERNEL, lowering->op, .kernel = kernel});
  for (size_t output = 0; job && output < nest->output_count; output++) {
    DistUses *uses = dist_queue_uses(lowering, nest->places[output]->buffer);
    if (uses->writer_count++ < DIST_MAX_WRITERS)
      uses->writers[uses->writer_count - 1] = job;
  }
  return job != NULL;
}

bool dist_queue_product(DistLowering *lowering, const DistProduct *product) {
  DistComputeJob *job = dist_queue_push(
      lowering, &(DistComputeJob){DIST_JOB_PRODUCT, lowering->op, .product = *product});
  if (!job)
    return false;
  DistUses *uses = dist_queue_uses(lowering, product->c.buffer);
  uses->rewritten = product->accumulate;
  uses->open_product = product->accumulate ? NULL : job;
  return true;
}

bool dist_queue_copy(DistLowering *lowering, const DistView *from, const DistView *to) {
  return from && to &&
         dist_queue_push(lowering,
                         &(DistComputeJob){DIST_JOB_COPY, lowering->op, .copy = {from, to}});
}

static bool emit_job(DistLowering *lowering, const DistComputeJob *job) {
  dist_builder_locate(lowering->builder, dist_op_location(job->op));
  if (job->kind == DIST_JOB_COPY)
    return dist_builder_copy(lowering->builder, job->copy.from, job->copy.to);
  if (job->kind == DIST_JOB_PRODUCT)
    return dist_product_emit(lowering->library, lowering->builder, &job->product);
  return dist_library_launch(lowering->library, lowering->builder, &lowering->exprs, job->kernel,
                             mlirOperationGetLocation(job->op));
}

static void note_waiting(DistUses *uses, void *change) {
  uses->waiting_reads += (size_t) * (int *)change;
}

// Counts a job as one that is still to come, or no longer.
static void count_waiting(DistLowering *lowering, const DistComputeJob *job, int change) {
  read_operands((Reading){lowering, note_waiting, &change}, job);
  for (size_t i = 0; job->kind == DIST_JOB_KERNEL && i < job->kernel->nest.output_count; i++)
    dist_queue_uses(lowering, job->kernel->nest.places[i]->buffer)->waiting_writes +=
        (size_t)change;
}

static void note_unwritten(DistUses *uses, void *ready) {
  *(bool *)ready &= uses->waiting_writes == 0;
}

// Merges later kernels into job number `first`. They may pass a few kernels that they do not need.
static void merge_following(DistLowering *lowering, size_t first) {
  const DistQueue *queue = &lowering->queue;
  DistComputeJob *job = queue->jobs.items[first];
  bool merged = false;
  for (size_t next = first + 1, passed = 0; next < queue->jobs.count && passed <= MOST_PASSED;
       next++) {
    DistComputeJob *other = queue->jobs.items[next];
    if (other->kind == DIST_JOB_DROPPED)
      continue;
    if (other->kind != DIST_JOB_KERNEL)
      break;
    bool ready = true;
    read_operands((Reading){lowering, note_unwritten, &ready}, other);
    if (!ready || !dist_merge_kernels(lowering, job->kernel, other->kernel, passed == 0)) {
      passed++;
      continue;
    }
    count_waiting(lowering, other, -1);
    other->kind = DIST_JOB_DROPPED;
    merged = true;
  }
  if (merged)
    dist_drop_unread_outputs(lowering, job->kernel);
}

static bool emit_jobs(DistLowering *lowering) {
  const DistQueue *queue = &lowering->queue;
  for (size_t number = 0; number < queue->jobs.count; number++)
    count_waiting(lowering, queue->jobs.items[number], 1);
  for (size_t number = 0; number < queue->jobs.count; number++) {
    const DistComputeJob *job = queue->jobs.items[number];
    count_waiting(lowering, job, -1);
    if (job->kind == DIST_JOB_KERNEL)
      merge_following(lowering, number);
    if (job->kind != DIST_JOB_DROPPED && !emit_job(lowering, job))
      return false;
  }
  return true;
}

bool dist_queue_flush(DistLowering *lowering) {
  DistQueue *queue = &lowering->queue;
  bool done = dist_bypass_copies(lowering) && emit_jobs(lowering);
  lowering->pool.exhausted |= queue->pool.exhausted;
  dist_pool_release(&queue->pool);
  *queue = (DistQueue){0};
  return done;
}
