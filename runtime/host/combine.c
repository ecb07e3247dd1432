// Cuts a combination of strided spans into dense folds and row copies.
#include "runtime/host/combine.h"

#include "runtime/format/types.h"
#include "runtime/host/cursor.h"
#include "runtime/host/fold.h"

#include <string.h>

enum {
  WIDE_RUN_BYTES = 1024, // shorter runs are gathered into blocks first
  BLOCK_BYTES = 4096,
  BLOCK_WAYS = 4,
  // Past about half of a last-level cache, the next reader would miss anyway.
  STREAMING_BYTES = 16 << 20,
};

typedef struct Work {
  const DistrtCombine *combine;
  int64_t element_size, bytes;
  DistrtFoldFunction *fold;
} Work;

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static DistrtFoldFunction *choose_fold(bool portable) {
#ifdef __x86_64__
  // Every processor with AVX2 has F16C.
  if (!portable && __builtin_cpu_supports("avx2"))
    return distrt_fold_avx2;
#endif
  (void)portable;
  return distrt_fold_portable;
}

static void start(const Work *work, DistrtCursor *cursor, const DistrtSpan *span, int64_t offset) {
  distrt_cursor_start(cursor, span, work->element_size,
                      work->combine->skip + offset / work->element_size);
}

static void start_dense(DistrtCursor *cursor, const char *data) {
  DistrtSpan span = distrt_span_dense((char *)data);
  distrt_cursor_start(cursor, &span, 1, 0);
}

static DistrtFold fold_for(const DistrtCombine *combine) {
  return (DistrtFold){.type = combine->type, .reduce = combine->reduce, .scale = combine->scale};
}

static void shift(DistrtFold *fold, int64_t bytes) {
  for (int s = 0; s < fold->source_count; s++)
    fold->sources[s] += bytes;
  for (int t = 0; t < fold->target_count; t++)
    fold->targets[t] += bytes;
}

// Folds less than a line, by way of padded copies.
static void fold_fragment(const Work *work, const DistrtFold *fold, int64_t bytes) {
  char lines[DISTRT_FOLD_WAYS][DISTRT_LINE_BYTES];
  DistrtFold padded = *fold;
  for (int s = 0; s < fold->source_count; s++) {
    memset(lines[s], 0, DISTRT_LINE_BYTES);
    padded.sources[s] = memcpy(lines[s], fold->sources[s], (size_t)bytes);
  }
  padded.target_count = 1;
  padded.targets[0] = lines[0];
  padded.streaming = false;
  work->fold(&padded, DISTRT_LINE_BYTES);
  for (int t = 0; t < fold->target_count; t++)
    memcpy(fold->targets[t], lines[0], (size_t)bytes);
}

static void fold_run(const Work *work, DistrtFold *fold, int64_t bytes) {
  fold->streaming = work->combine->streaming;
  int64_t head = least(bytes, (int64_t)(-(uintptr_t)fold->targets[0] % DISTRT_LINE_BYTES));
  if (fold->streaming && head > 0 && head % work->element_size == 0) {
    fold_fragment(work, fold, head);
    shift(fold, head);
    bytes -= head;
  }
  for (int t = 0; t < fold->target_count; t++)
    fold->streaming &= (uintptr_t)fold->targets[t] % 16 == 0;
  int64_t tail = bytes % DISTRT_LINE_BYTES;
  work->fold(fold, bytes - tail);
  if (tail > 0) {
    shift(fold, bytes - tail);
    fold_fragment(work, fold, tail);
  }
}

// One pass from the sources to the targets. Declines if there are too many, or any is narrow.
static bool combine_runs(const Work *work) {
  const DistrtCombine *combine = work->combine;
  int sources = combine->source_count, spans = sources + combine->target_count;
  if (sources > DISTRT_FOLD_WAYS || combine->target_count > DISTRT_FOLD_WAYS)
    return false;
  DistrtCursor cursors[2 * DISTRT_FOLD_WAYS];
  for (int i = 0; i < spans; i++) {
    start(work, &cursors[i], i < sources ? &combine->sources[i] : &combine->targets[i - sources],
          0);
    if (cursors[i].run < WIDE_RUN_BYTES)
      return false;
  }
  DistrtFold fold = fold_for(combine);
  fold.source_count = sources;
  fold.target_count = combine->target_count;
  for (int64_t left = work->bytes; left > 0;) {
    int64_t bytes = left;
    for (int i = 0; i < spans; i++)
      bytes = least(bytes, cursors[i].left);
    for (int i = 0; i < spans; i++) {
      if (i < sources)
        fold.sources[i] = distrt_cursor_address(&cursors[i]);
      else
        fold.targets[i - sources] = distrt_cursor_address(&cursors[i]);
      distrt_cursor_advance(&cursors[i], bytes);
    }
    fold_run(work, &fold, bytes);
    left -= bytes;
  }
  return true;
}

// Returns whole lines that start with the span's bytes: in place if it can, or else in `block`.
static const char *gather(const Work *work, const DistrtSpan *span, int64_t offset, int64_t bytes,
                          char *block) {
  DistrtCursor from, to;
  start(work, &from, span, offset);
  if (from.left >= bytes && bytes % DISTRT_LINE_BYTES == 0)
    return distrt_cursor_address(&from);
  start_dense(&to, block);
  distrt_cursor_copy(&to, &from, bytes);
  memset(block + bytes, 0, (size_t)(-bytes & (DISTRT_LINE_BYTES - 1)));
  return block;
}

static void scatter(const Work *work, const char *block, int64_t offset, int64_t bytes) {
  for (int t = 0; t < work->combine->target_count; t++) {
    DistrtCursor from, to;
    start_dense(&from, block);
    start(work, &to, &work->combine->targets[t], offset);
    distrt_cursor_copy(&to, &from, bytes);
  }
}

// Any number of spans of any shape, through blocks that stay in the first-level cache.
static void combine_blocks(const Work *work) {
  const DistrtCombine *combine = work->combine;
  _Alignas(DISTRT_LINE_BYTES) char blocks[BLOCK_WAYS][BLOCK_BYTES], carry[2 * BLOCK_BYTES];
  DistrtFold fold = fold_for(combine);
  fold.target_count = 1;
  fold.targets[0] = blocks[0];
  for (int64_t offset = 0; offset < work->bytes; offset += BLOCK_BYTES) {
    int64_t bytes = least(BLOCK_BYTES, work->bytes - offset);
    for (int first = 0; first < combine->source_count; first += BLOCK_WAYS) {
      fold.source_count = (int)least(BLOCK_WAYS, combine->source_count - first);
      for (int s = 0; s < fold.source_count; s++)
        fold.sources[s] = gather(work, &combine->sources[first + s], offset, bytes, blocks[s]);
      fold.carry_in = first > 0 ? carry : NULL;
      fold.carry_out = first + BLOCK_WAYS < combine->source_count ? carry : NULL;
      work->fold(&fold, (bytes + DISTRT_LINE_BYTES - 1) & -DISTRT_LINE_BYTES);
    }
    scatter(work, blocks[0], offset, bytes);
  }
}

static void fill(const Work *work) {
  uint64_t word = distrt_reduce_identity(work->combine->type, work->combine->reduce);
  for (int64_t size = work->element_size; size < 8; size *= 2)
    word |= word << (8 * size);
  uint64_t block[BLOCK_BYTES / sizeof word];
  for (int64_t i = 0; i * 8 < least(BLOCK_BYTES, work->bytes); i++)
    block[i] = word;
  for (int64_t offset = 0; offset < work->bytes; offset += BLOCK_BYTES)
    scatter(work, (const char *)block, offset, least(BLOCK_BYTES, work->bytes - offset));
}

// Targets go a few at a time, so that a streaming copy reads its source once for several.
static void copy(const Work *work) {
  const DistrtCombine *combine = work->combine;
  DistrtCombine some = *combine;
  Work part = *work;
  part.combine = &some;
  for (int first = 0; first < combine->target_count; first += BLOCK_WAYS) {
    some.targets = combine->targets + first;
    some.target_count = (int)least(BLOCK_WAYS, combine->target_count - first);
    if (combine->streaming && combine_runs(&part))
      continue;
    for (int t = 0; t < some.target_count; t++) {
      DistrtCursor from, to;
      start(work, &from, combine->sources, 0);
      start(work, &to, &some.targets[t], 0);
      distrt_cursor_copy(&to, &from, work->bytes);
    }
  }
}

void distrt_host_combine(const DistrtCombine *combine) {
  int64_t size = (int64_t)distrt_type_size(combine->type);
  if (combine->count <= 0 || combine->target_count <= 0 || size == 0)
    return;
  Work work = {combine, size, combine->count * size, choose_fold(combine->portable)};
  if (combine->source_count == 0)
    fill(&work);
  else if (combine->source_count == 1 && distrt_scale_is_one(combine->scale))
    copy(&work);
  else if (!combine_runs(&work))
    combine_blocks(&work);
#ifdef __SSE2__
  // Streaming stores are not ordered with the later store that tells another thread of them.
  if (combine->streaming)
    __builtin_ia32_sfence();
#endif
}

bool distrt_host_should_stream(int64_t bytes) {
  return bytes >= STREAMING_BYTES;
}

static void run_local_route(const DistrtRoute *route, char *const *buffers) {
  DistrtSpan source = {0}, target = distrt_span_of(route->write, buffers, route->begin);
  if (route->read)
    source = distrt_span_of(route->read, buffers, route->begin);
  int64_t bytes = route->count * (int64_t)distrt_type_size(route->type);
  distrt_host_combine(&(DistrtCombine){.type = route->type,
                                       .reduce = route->reduce,
                                       .scale = route->scale,
                                       .count = route->count,
                                       .source_count = route->read != NULL,
                                       .target_count = 1,
                                       .sources = &source,
                                       .targets = &target,
                                       .streaming = distrt_host_should_stream(bytes)});
}

void distrt_host_run_local_routes(const DistrtRoute *routes, int route_count,
                                  char *const *buffers) {
  for (int fills = 1; fills >= 0; fills--)
    for (int i = 0; i < route_count; i++) {
      const DistrtRoute *route = &routes[i];
      if (route->write && route->count > 0 && route->from_count + route->to_count == 0 &&
          distrt_route_is_fill(route) == fills)
        run_local_route(route, buffers);
    }
}
