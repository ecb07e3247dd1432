#include "planner/reshard/paths.h"

// A cell's position in some work that `ways` ranks share equally.
typedef struct Sharing {
  DistWide start, total;
  int64_t ways;
} Sharing;

static Sharing share_block(const DistGaps *gaps, const DistCellPlace *place, int64_t ways) {
  if (ways == 1)
    return (Sharing){.ways = 1};
  return (Sharing){dist_gaps_close_up(gaps, place->block, place->start),
                   dist_gaps_close_up(gaps, place->block, place->block_volume), ways};
}

// Which rank has the start of `part`. Ends the part where that rank's share does.
static int64_t pick(const DistPaths *paths, Sharing sharing, DistPart *part) {
  if (sharing.ways == 1)
    return 0;
  if (!paths->strategy.splits_cells)
    return (int64_t)((sharing.start + part->count / 2) * sharing.ways / sharing.total);
  DistWide index = (sharing.start + part->begin) * sharing.ways / sharing.total;
  DistWide end = ((index + 1) * sharing.total + sharing.ways - 1) / sharing.ways - sharing.start;
  part->end = dist_least(part->end, dist_saturate(end));
  return (int64_t)index;
}

static bool next_part(DistPart *part) {
  part->begin = part->end;
  part->end = part->count;
  return part->begin < part->end;
}

static int64_t holder(const DistPaths *paths, const DistJob *job, int64_t addend_index,
                      int64_t replica) {
  return dist_tiling_holders(paths->cells->src, job->cell->src.block,
                             job->addends[addend_index])[replica];
}

static int64_t residents_before(const DistJob *job, int64_t consumer) {
  int64_t low = 0, high = job->residents.count;
  while (low < high) {
    int64_t middle = (low + high) / 2;
    if (job->residents.items[middle].wants.replica < consumer)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static int64_t lacking_between(const DistJob *job, int64_t first, int64_t end) {
  return end - first - (residents_before(job, end) - residents_before(job, first));
}

// Sent directly, a source block's work is all its cells for its first consumer, then the second,
// ...
static Sharing share_copies(const DistPaths *paths, const DistJob *job, int64_t consumer) {
  const DistCellPlace *place = &job->cell->src;
  if (job->cell->src.replicas == 1)
    return (Sharing){.ways = 1};
  DistWide start = (DistWide)consumer * place->block_volume + place->start;
  DistWide total = (DistWide)job->cell->dst.replicas * place->block_volume;
  return (Sharing){dist_gaps_close_up(&paths->held_copies, place->block, start),
                   dist_gaps_close_up(&paths->held_copies, place->block, total),
                   job->cell->src.replicas};
}

// Extends a path that takes the whole cell to the later consumers with the same sender.
static void extend_run(const DistPaths *paths, const DistJob *job, int64_t end, DistPath *path) {
  int64_t senders = job->cell->src.replicas;
  // Runs are about equal, so the search starts with steps of that length.
  int64_t stride = (job->cell->dst.replicas + senders - 1) / senders;
  while (path->end_consumer < end) {
    int64_t probe =
        senders == 1 ? end - 1
                     : dist_least(path->end_consumer + stride - 1, (path->end_consumer + end) / 2);
    DistPart part = path->part;
    if (pick(paths, share_copies(paths, job, probe), &part) == path->replica &&
        part.end == part.count)
      path->end_consumer = probe + 1;
    else
      end = probe;
  }
}

static void visit_direct(const DistPaths *paths, const DistJob *job, int64_t first, int64_t end,
                         DistPathVisitor *visit, void *context) {
  while (first < end) {
    DistPath path = {
        .part.count = job->cell->volume, .first_consumer = first, .end_consumer = first + 1};
    Sharing sharing = share_copies(paths, job, first);
    while (lacking_between(job, first, first + 1) && next_part(&path.part)) {
      path.replica = pick(paths, sharing, &path.part);
      path.gatherer = path.owner = path.relay = holder(paths, job, 0, path.replica);
      if (path.part.end - path.part.begin == path.part.count)
        extend_run(paths, job, end, &path);
      path.receivers = lacking_between(job, first, path.end_consumer);
      visit(context, job, &path);
    }
    first = path.end_consumer;
  }
}

// One addend for many consumers: a holder sends each part once, and a consumer passes it on.
static void visit_relayed(const DistPaths *paths, const DistJob *job, DistPathVisitor *visit,
                          void *context) {
  Sharing holders = share_block(&paths->settled_src, &job->cell->src, job->cell->src.replicas);
  Sharing consumers = share_block(&paths->settled_dst, &job->cell->dst, job->cell->dst.replicas);
  DistPath path = {.part.count = job->cell->volume, .end_consumer = job->cell->dst.replicas};
  int64_t lacking = job->cell->dst.replicas - job->residents.count;
  while (next_part(&path.part)) {
    int64_t relay = lacking > 1 ? pick(paths, consumers, &path.part) : -1;
    if (relay >= 0 && !lacking_between(job, relay, relay + 1))
      path.replica = job->residents.items[residents_before(job, relay)].has.replica;
    else
      path.replica = pick(paths, holders, &path.part);
    path.gatherer = path.owner = holder(paths, job, 0, path.replica);
    path.relay = relay >= 0 ? job->consumers[relay] : path.owner;
    path.receivers = lacking - (path.relay != path.owner);
    visit(context, job, &path);
  }
}

// A resident owner saves a transfer, so residents share the cell if it has any.
static void pick_resident_owner(const DistPaths *paths, const DistJob *job, DistPath *path) {
  Sharing residents = {0, job->cell->volume, job->residents.count};
  const DistResident *owner = &job->residents.items[pick(paths, residents, &path->part)];
  path->gatherer = path->owner = owner->rank;
  path->replica = owner->has.replica;
  if (!paths->strategy.gathers || job->addend_count == 2)
    return;
  Sharing addends = share_block(&paths->settled_src, &job->cell->src, job->addend_count);
  path->gatherer = holder(paths, job, pick(paths, addends, &path->part), path->replica);
  // A gatherer's sum travels unscaled, and in f16 it can overflow where the average does not.
  if (paths->cells->request->shape.element == DIST_F16 && job->scale.denominator > 1)
    path->owner = path->gatherer;
}

static void pick_other_owner(const DistPaths *paths, const DistJob *job, Sharing consumers,
                             DistPath *path) {
  int64_t addends = paths->strategy.gathers ? job->addend_count : 1;
  Sharing holders =
      share_block(&paths->settled_src, &job->cell->src, addends * job->cell->src.replicas);
  int64_t index = pick(paths, holders, &path->part);
  path->replica = index / addends;
  path->gatherer = path->owner = paths->strategy.gathers
                                     ? holder(paths, job, index % addends, path->replica)
                                     : job->consumers[pick(paths, consumers, &path->part)];
}

static void visit_reduced(const DistPaths *paths, const DistJob *job, DistPathVisitor *visit,
                          void *context) {
  const DistTiling *dst = paths->cells->dst;
  Sharing consumers = share_block(&paths->settled_dst, &job->cell->dst, job->cell->dst.replicas);
  DistPath path = {.part.count = job->cell->volume, .end_consumer = job->cell->dst.replicas};
  while (next_part(&path.part)) {
    if (job->residents.count > 0)
      pick_resident_owner(paths, job, &path);
    else
      pick_other_owner(paths, job, consumers, &path);
    path.receivers = job->cell->dst.replicas -
                     dist_tiling_holds(dst, path.owner, job->cell->dst.block, job->target);
    path.relay = path.owner;
    if (paths->strategy.relays && path.receivers > 1)
      path.relay = job->consumers[pick(paths, consumers, &path.part)];
    path.receivers -= path.relay != path.owner;
    visit(context, job, &path);
  }
}

void dist_paths_visit(const DistPaths *paths, const DistJob *job, int64_t only_consumer,
                      DistPathVisitor *visit, void *context) {
  int64_t consumer_count = job->cell->dst.replicas;
  if (job->addend_count > 1)
    visit_reduced(paths, job, visit, context);
  else if (job->residents.count == consumer_count)
    return;
  else if (paths->strategy.relays)
    visit_relayed(paths, job, visit, context);
  else if (only_consumer >= 0)
    visit_direct(paths, job, only_consumer, only_consumer + 1, visit, context);
  else
    visit_direct(paths, job, 0, consumer_count, visit, context);
}

typedef struct GapSearch {
  DistPaths *paths;
  bool has_seen_cell;
} GapSearch;

static bool add_job_gaps(void *context, const DistJob *job) {
  GapSearch *search = context;
  DistPaths *paths = search->paths;
  DistPool *pool = paths->cells->request->pool;
  const DistCell *cell = job->cell;
  // A cell's further jobs are copies in place, like its first.
  if (search->has_seen_cell)
    return true;
  search->has_seen_cell = true;
  for (int64_t i = 0; i < job->residents.count; i++) {
    DistWide start = (DistWide)job->residents.items[i].wants.replica * cell->src.block_volume;
    if (!DIST_PUSH(pool, &paths->held_copies,
                   (DistGap){cell->src.block, start + cell->src.start, cell->volume}))
      return false;
  }
  return job->residents.count < cell->dst.replicas ||
         (DIST_PUSH(pool, &paths->settled_src,
                    (DistGap){cell->src.block, cell->src.start, cell->volume}) &&
          DIST_PUSH(pool, &paths->settled_dst,
                    (DistGap){cell->dst.block, cell->dst.start, cell->volume}));
}

static bool add_cell_gaps(void *context, const DistCell *cell) {
  GapSearch search = {.paths = context};
  return dist_jobs_visit(search.paths->jobs, cell, add_job_gaps, &search);
}

bool dist_paths_init(const DistCells *cells, DistPaths *out_paths) {
  *out_paths = (DistPaths){.cells = cells, .jobs = dist_jobs_create(cells)};
  if (!out_paths->jobs)
    return false;
  if (cells->src->addends == 1 && !dist_cells_visit_with_residents(cells, add_cell_gaps, out_paths))
    return false;
  dist_gaps_sort(&out_paths->held_copies);
  dist_gaps_sort(&out_paths->settled_src);
  dist_gaps_sort(&out_paths->settled_dst);
  return true;
}
