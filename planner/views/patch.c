// A patch is cut by splitting one of its loops in two, or by factoring one into a nest. Each cut
// mends one fault, and the pieces are looked at afresh.
#include "planner/views/patch.h"

#include "planner/reshard/wide.h"

#include <stddef.h>
#include <string.h>

// A patch has room for far more loops than it usually has.
static void copy_patch(DistPatch *to, const DistPatch *from) {
  memcpy(to, from, offsetof(DistPatch, loops) + (size_t)from->loop_count * sizeof *from->loops);
}

static void drop_loop(DistPatch *patch, int loop) {
  patch->loops[loop] = patch->loops[--patch->loop_count];
}

// Drops loops of one turn, and joins those that follow on from each other on both sides.
static void simplify(DistPatch *patch) {
  for (int outer = 0; outer < patch->loop_count; outer++) {
    const DistPatchLoop *loop = &patch->loops[outer];
    bool is_joined = loop->size == 1;
    for (DistPatchLoop *inner = patch->loops;
         !is_joined && inner < patch->loops + patch->loop_count; inner++) {
      is_joined = inner != loop && loop->stride == inner->size * inner->stride &&
                  loop->local_stride == inner->size * inner->local_stride;
      inner->size *= is_joined ? loop->size : 1;
    }
    if (is_joined) {
      drop_loop(patch, outer);
      outer = -1;
    }
  }
}

DistPatch dist_patch_of_box(const DistShape *tensor, const DistBox *box, const DistShape *buffer,
                            const int64_t *local) {
  DistPatch patch = {.loop_count = box->dim_count};
  int64_t stride = 1, local_stride = 1;
  for (int dim = box->dim_count; dim-- > 0;) {
    patch.loops[dim] = (DistPatchLoop){box->size[dim], stride, local_stride};
    patch.offset += box->offset[dim] * stride;
    patch.local_offset += local[dim] * local_stride;
    stride *= tensor->dims[dim];
    local_stride *= buffer->dims[dim];
  }
  simplify(&patch);
  return patch;
}

int dist_dim_of_stride(const DistShape *shape, int64_t stride, int64_t *out_step) {
  int dim = shape->dim_count - 1;
  for (; dim > 0 && stride % shape->dims[dim] == 0; dim--)
    stride /= shape->dims[dim];
  *out_step = stride;
  return dim;
}

static bool push(DistCutter *cutter, DistPatches *patches, const DistPatch *patch) {
  if (patches->count == patches->capacity &&
      !dist_pool_grow(cutter->pool, (void *)&patches->items, &patches->capacity, sizeof *patch))
    return false;
  copy_patch(&patches->items[patches->count++], patch);
  return true;
}

// Keeps a loop's first turns, and leaves the rest for later.
static void split(DistCutter *cutter, DistPatch *patch, int loop, int64_t turns) {
  if (push(cutter, &cutter->pending, patch)) {
    DistPatch *rest = &cutter->pending.items[cutter->pending.count - 1];
    rest->offset += turns * patch->loops[loop].stride;
    rest->local_offset += turns * patch->loops[loop].local_stride;
    if ((rest->loops[loop].size -= turns) == 1)
      drop_loop(rest, loop);
  }
  if ((patch->loops[loop].size = turns) == 1)
    drop_loop(patch, loop);
}

// Some of a patch's loops: the one with the longest stride, and how far they reach.
typedef struct Reach {
  int outermost;
  int64_t stride, inner, whole; // `inner` leaves the outermost out
} Reach;

// Of the loops whose strides are multiples of `unit` but not of `row`, in such units.
static Reach reach_within(const DistPatch *patch, int64_t unit, int64_t row) {
  Reach reach = {.outermost = -1};
  for (int at = 0; at < patch->loop_count; at++) {
    const DistPatchLoop *loop = &patch->loops[at];
    if (loop->stride % row == 0 || loop->stride % unit != 0)
      continue;
    reach.whole += (loop->size - 1) * (loop->stride / unit);
    if (loop->stride / unit > reach.stride) {
      reach.stride = loop->stride / unit;
      reach.outermost = at;
    }
  }
  if (reach.outermost >= 0)
    reach.inner = reach.whole - (patch->loops[reach.outermost].size - 1) * reach.stride;
  return reach;
}

// How many turns of the outermost loop end within `room`, or else 1.
static int64_t turns_within(Reach reach, int64_t room) {
  return reach.stride > 0 && reach.inner < room ? (room - 1 - reach.inner) / reach.stride + 1 : 1;
}

// Cuts a patch in which a loop runs over the end of a row. False if none does.
static bool mend_rows(DistCutter *cutter, DistPatch *patch, int64_t row) {
  Reach reach = reach_within(patch, 1, row);
  int64_t start = patch->offset % row;
  if (reach.stride == 0 || start + reach.whole < row)
    return false;
  DistPatchLoop *loop = &patch->loops[reach.outermost];
  int64_t period = row / dist_common_divisor(reach.stride, row);
  bool can_start_a_row = row % reach.stride == 0 && start >= reach.stride;
  if (loop->size < 2 * period || can_start_a_row) {
    split(cutter, patch, reach.outermost, turns_within(reach, row - start));
  } else if (loop->size % period) {
    split(cutter, patch, reach.outermost, loop->size - loop->size % period);
  } else {
    patch->loops[patch->loop_count++] =
        (DistPatchLoop){loop->size / period, loop->stride * period, loop->local_stride * period};
    loop->size = period;
  }
  return true;
}

typedef enum Verdict { FITS, WAS_CUT, OUTSIDE } Verdict;

// Outer dims go first, so that what lies outside the box is dropped before it is cut up.
static Verdict mend(DistCutter *cutter, DistPatch *patch, const DistShape *shape,
                    const DistBox *box) {
  int64_t row = dist_sizes_volume(shape->dims, shape->dim_count);
  for (int dim = 0; dim < shape->dim_count; dim++) {
    int64_t unit = row / shape->dims[dim];
    if (mend_rows(cutter, patch, unit))
      return WAS_CUT;
    Reach reach = reach_within(patch, unit, row);
    int64_t first = patch->offset % row / unit - box->offset[dim];
    if (first + reach.whole < 0 || first >= box->size[dim])
      return OUTSIDE;
    if (first < 0 || first + reach.whole >= box->size[dim]) {
      split(cutter, patch, reach.outermost,
            turns_within(reach, first < 0 ? -first : box->size[dim] - first));
      return WAS_CUT;
    }
    row = unit;
  }
  return FITS;
}

// Takes one turn off a loop that keeps the patch from being a box.
static Verdict mend_box(DistCutter *cutter, DistPatch *patch, const DistShape *shape,
                        int most_repeats) {
  for (int at = 0; at < patch->loop_count; at++) {
    int64_t step = 0;
    if (patch->loops[at].stride > 0)
      dist_dim_of_stride(shape, patch->loops[at].stride, &step);
    if (step > 1 || (step == 0 && most_repeats-- == 0)) {
      split(cutter, patch, at, 1);
      return WAS_CUT;
    }
  }
  return FITS;
}

// A negative `most_repeats` asks for no boxes.
static bool cut(DistCutter *cutter, const DistPatch *whole, const DistShape *shape,
                const DistBox *box, int most_repeats) {
  cutter->pending.count = cutter->done.count = 0;
  push(cutter, &cutter->pending, whole);
  while (cutter->pending.count > 0) {
    DistPatch patch;
    copy_patch(&patch, &cutter->pending.items[--cutter->pending.count]);
    Verdict verdict = WAS_CUT;
    while (verdict == WAS_CUT) {
      if (--cutter->steps_left < 0 || cutter->pool->exhausted)
        return false;
      verdict = mend(cutter, &patch, shape, box);
      if (verdict == FITS && most_repeats >= 0)
        verdict = mend_box(cutter, &patch, shape, most_repeats);
    }
    if (verdict == FITS)
      push(cutter, &cutter->done, &patch);
  }
  return !cutter->pool->exhausted;
}

bool dist_patch_align(DistCutter *cutter, const DistPatch *patch, const DistShape *shape,
                      bool boxes, int most_repeats) {
  DistBox all = dist_shape_box(shape);
  return cut(cutter, patch, shape, &all, boxes ? most_repeats : -1);
}

// Joins the dims that the part treats as one, so that no patch is cut between them.
static DistChainPart join_dims(const DistShape *value, const DistChainPart *part,
                               DistShape *out_shape) {
  DistChainPart joined = {.offset = part->offset};
  int count = 0;
  for (int dim = 0; dim < value->dim_count; dim++) {
    int64_t size = value->dims[dim];
    if (size == 1)
      continue;
    bool joins =
        count > 0 && part->box.size[dim] == size &&
        (joined.box.size[count - 1] == 1 || joined.strides[count - 1] == part->strides[dim] * size);
    int at = joins ? count - 1 : count++;
    out_shape->dims[at] = joins ? out_shape->dims[at] * size : size;
    joined.box.offset[at] = joins ? joined.box.offset[at] * size : part->box.offset[dim];
    joined.box.size[at] = joins ? joined.box.size[at] * size : part->box.size[dim];
    joined.strides[at] = part->strides[dim];
  }
  out_shape->dim_count = joined.box.dim_count = count;
  return joined;
}

// Whether the two are apart even in row-major order, as most parts of a long concat are.
static bool misses(const DistPatch *patch, const DistShape *value, const DistBox *box) {
  int64_t first = 0, last = 0, reach = 0;
  for (int dim = 0; dim < value->dim_count; dim++) {
    first = first * value->dims[dim] + box->offset[dim];
    last = last * value->dims[dim] + box->offset[dim] + box->size[dim] - 1;
  }
  for (int at = 0; at < patch->loop_count; at++)
    reach += (patch->loops[at].size - 1) * patch->loops[at].stride;
  return patch->offset > last || patch->offset + reach < first;
}

bool dist_patch_pull(DistCutter *cutter, const DistPatch *patch, const DistShape *value,
                     const DistChainPart *part) {
  cutter->done.count = 0;
  if (misses(patch, value, &part->box))
    return true;
  DistShape shape = {0};
  DistChainPart joined = join_dims(value, part, &shape);
  if (!cut(cutter, patch, &shape, &joined.box, -1))
    return false;
  for (DistPatch *piece = cutter->done.items; piece < cutter->done.items + cutter->done.count;
       piece++) {
    int64_t index = piece->offset;
    piece->offset = joined.offset;
    for (int dim = shape.dim_count; dim-- > 0; index /= shape.dims[dim])
      piece->offset += (index % shape.dims[dim] - joined.box.offset[dim]) * joined.strides[dim];
    for (DistPatchLoop *loop = piece->loops; loop < piece->loops + piece->loop_count; loop++) {
      int64_t step = 0;
      int dim = loop->stride ? dist_dim_of_stride(&shape, loop->stride, &step) : 0;
      loop->stride = step * joined.strides[dim];
    }
    simplify(piece);
  }
  return true;
}
