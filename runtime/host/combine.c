// Cuts a combination of strided spans into dense folds and row copies.
#include "runtime/host/combine.h"

#include "runtime/format/types.h"
#include "runtime/host/cast.h"
#include "runtime/host/cursor.h"
#include "runtime/host/fold.h"

#include <string.h>

enum {
  WIDE_RUN_BYTES = 1024, // shorter runs are gathered into blocks first
  LONG_RUN_BYTES = 16384,
  BLOCK_BYTES = 4096,
  BLOCK_WAYS = 4,
  // Past about half of a last-level cache, the next reader would miss anyway.
  STREAMING_BYTES = 16 << 20,
};

typedef struct Work {
  const DistrtCombine *combine;
  int64_t element_size, bytes;
  DistrtFoldFunction *fold;
  DistrtCastFunction *cast;
} Work;

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static Work choose_loops(const DistrtCombine *combine, int64_t size) {
  Work work = {combine, size, combine->count * size, distrt_fold_portable, distrt_cast_portable};
#ifdef __x86_64__
  // Every processor with AVX2 has F16C.
  if (!combine->portable && __builtin_cpu_supports("avx2")) {
    work.fold = distrt_fold_avx2;
    work.cast = distrt_cast_avx2;
  }
#endif
  return work;
}

static bool casts(const Work *work, const DistrtSpan *span) {
  return distrt_span_type(work->combine, span) != work->combine->type;
}

static int64_t size_in(const Work *work, const DistrtSpan *span) {
  return casts(work, span) ? (int64_t)distrt_type_size(span->type) : work->element_size;
}

// `offset` is in bytes of the combination's type.
static void start(const Work *work, DistrtCursor *cursor, const DistrtSpan *span, int64_t offset) {
  distrt_cursor_start(cursor, span, size_in(work, span),
                      work->combine->skip + offset / work->element_size);
}

static void start_dense(DistrtCursor *cursor, const char *data) {
  DistrtSpan span = distrt_span_dense((char *)data);
  distrt_cursor_start(cursor, &span, 1, 0);
}

static DistrtFold fold_for(const DistrtCombine *combine) {
  return (DistrtFold){
      .type = distrt_type_real(combine->type), .reduce = combine->reduce, .scale = combine->scale};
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

// One pass from the sources to the targets. Declines if there are too many, or any is narrow
// or casts.
static bool combine_runs(const Work *work) {
  const DistrtCombine *combine = work->combine;
  int sources = combine->source_count, spans = sources + combine->target_count;
  if (sources > DISTRT_FOLD_WAYS || combine->target_count > DISTRT_FOLD_WAYS)
    return false;
  DistrtCursor cursors[2 * DISTRT_FOLD_WAYS];
  for (int i = 0; i < spans; i++) {
    const DistrtSpan *span = i < sources ? &combine->sources[i] : &combine->targets[i - sources];
    start(work, &cursors[i], span, 0);
    if (cursors[i].run < WIDE_RUN_BYTES || casts(work, span))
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

// Casts along two cursors, a run at a time.
static void cast_runs(const Work *work, DistrtCast cast, DistrtCursor *to, DistrtCursor *from) {
  int64_t to_size = (int64_t)distrt_type_size(cast.to);
  int64_t from_size = (int64_t)distrt_type_size(cast.from);
  for (int64_t left = cast.count; left > 0; left -= cast.count) {
    cast.count = least(left, least(to->left / to_size, from->left / from_size));
    cast.source = distrt_cursor_address(from);
    cast.reads_on = from->left >= LONG_RUN_BYTES;
    cast.target = distrt_cursor_address(to);
    work->cast(cast);
    distrt_cursor_advance(from, cast.count * from_size);
    distrt_cursor_advance(to, cast.count * to_size);
  }
}

// The same with one side dense, for at most a block. Short runs go by way of a dense copy.
static void cast_block(const Work *work, DistrtCast cast, DistrtCursor *to, DistrtCursor *from) {
  if (least(to->run, from->run) >= WIDE_RUN_BYTES) {
    cast_runs(work, cast, to, from);
    return;
  }
  _Alignas(DISTRT_LINE_BYTES) char dense[BLOCK_BYTES * sizeof(uint64_t)];
  DistrtCursor in, out;
  start_dense(&in, dense);
  start_dense(&out, dense);
  if (from->run < to->run) {
    distrt_cursor_copy(&in, from, cast.count * (int64_t)distrt_type_size(cast.from));
    cast_runs(work, cast, to, &out);
  } else {
    cast_runs(work, cast, &in, from);
    distrt_cursor_copy(to, &out, cast.count * (int64_t)distrt_type_size(cast.to));
  }
}

// Returns whole lines that start with the span's bytes: in place if it can, or else in `block`.
static const char *gather(const Work *work, const DistrtSpan *span, int64_t offset, int64_t bytes,
                          char *block) {
  DistrtCursor from, to;
  start(work, &from, span, offset);
  if (from.left >= bytes && bytes % DISTRT_LINE_BYTES == 0 && !casts(work, span))
    return distrt_cursor_address(&from);
  start_dense(&to, block);
  if (casts(work, span))
    cast_block(work,
               (DistrtCast){span->type, work->combine->type, .count = bytes / work->element_size},
               &to, &from);
  else
    distrt_cursor_copy(&to, &from, bytes);
  memset(block + bytes, 0, (size_t)(-bytes & (DISTRT_LINE_BYTES - 1)));
  return block;
}

static void scatter(const Work *work, const char *block, int64_t offset, int64_t bytes) {
  for (int t = 0; t < work->combine->target_count; t++) {
    DistrtCursor from, to;
    start_dense(&from, block);
    const DistrtSpan *span = &work->combine->targets[t];
    start(work, &to, span, offset);
    if (casts(work, span))
      cast_block(work,
                 (DistrtCast){work->combine->type, span->type, .count = bytes / work->element_size},
                 &to, &from);
    else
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

uint64_t distrt_fill_word(const DistrtCombine *fill) {
  uint64_t word = fill->reduce == DISTRT_REDUCE_NONE
                      ? fill->fill
                      : distrt_reduce_identity(fill->type, fill->reduce);
  for (size_t size = distrt_type_size(fill->type); size < sizeof word; size *= 2)
    word = (word & ~(UINT64_MAX << (8 * size))) | word << (8 * size);
  return word;
}

static void fill(const Work *work) {
  uint64_t word = distrt_fill_word(work->combine);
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

// One cast between two spans of long runs needs no block between them.
static bool cast_directly(const Work *work) {
  const DistrtCombine *combine = work->combine;
  if (combine->target_count > 1 || (casts(work, combine->sources) && casts(work, combine->targets)))
    return false;
  DistrtCursor from, to;
  start(work, &from, combine->sources, 0);
  start(work, &to, combine->targets, 0);
  if (least(from.run, to.run) < WIDE_RUN_BYTES)
    return false;
  cast_runs(work,
            (DistrtCast){distrt_span_type(combine, combine->sources),
                         distrt_span_type(combine, combine->targets), .count = combine->count,
                         .streaming = combine->streaming},
            &to, &from);
  return true;
}

static bool any_casts(const Work *work, const DistrtSpan *spans, int count) {
  for (int i = 0; i < count; i++)
    if (casts(work, &spans[i]))
      return true;
  return false;
}

// The source is read and cast once, a block at a time, however many targets there are.
static void copy_and_cast(const Work *work) {
  const DistrtCombine *combine = work->combine;
  if (cast_directly(work))
    return;
  _Alignas(DISTRT_LINE_BYTES) char block[BLOCK_BYTES];
  bool targets_cast = any_casts(work, combine->targets, combine->target_count);
  DistrtCombine rest = *combine;
  Work part = *work;
  part.combine = &rest;
  for (int64_t offset = 0; offset < work->bytes; offset += BLOCK_BYTES) {
    part.bytes = least(BLOCK_BYTES, work->bytes - offset);
    const char *values = gather(work, combine->sources, offset, part.bytes, block);
    rest.skip = combine->skip + offset / work->element_size;
    rest.sources = &(DistrtSpan){(char *)values, .begin = -rest.skip};
    if (targets_cast)
      scatter(work, values, offset, part.bytes);
    else
      copy(&part);
  }
}

void distrt_host_combine(const DistrtCombine *combine) {
  int64_t size = (int64_t)distrt_type_size(combine->type);
  if (combine->count <= 0 || combine->target_count <= 0 || size == 0)
    return;
  Work work = choose_loops(combine, size);
  bool copies = combine->source_count == 1 && distrt_scale_is_one(combine->scale);
  if (combine->source_count == 0)
    fill(&work);
  else if (copies && (casts(&work, combine->sources) ||
                      any_casts(&work, combine->targets, combine->target_count)))
    copy_and_cast(&work);
  else if (copies)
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
                                       .fill = route->fill,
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
