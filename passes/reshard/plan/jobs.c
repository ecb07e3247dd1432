#include "passes/reshard/plan/jobs.h"

struct DistJobs {
  const DistCells *cells;
  bool may_stay_unreduced;
  DistScale scale;
  int64_t *all_addends; // 0, 1, 2, ...
  // For each source addend: its target or -1, and the next one with that target or -1.
  int64_t *targets, *next;
  int64_t *first; // for each destination addend: its lowest source addend, or -1
  int64_t *addends;
  DistResident *residents;
};

DistJobs *dist_jobs_create(const DistCells *cells) {
  const DistRequest *request = cells->request;
  size_t addend_count = (size_t)cells->src->addends;
  DistJobs jobs = {
      .cells = cells,
      .may_stay_unreduced =
          addend_count > 1 && cells->dst->addends > 1 &&
          dist_layout_operator(&request->src) == dist_layout_operator(&request->dst),
      .scale = dist_request_scale(request, 1),
      .all_addends = DIST_NEW(request->pool, int64_t, addend_count),
      .targets = DIST_NEW(request->pool, int64_t, addend_count),
      .next = DIST_NEW(request->pool, int64_t, addend_count),
      .first = DIST_NEW(request->pool, int64_t, (size_t)cells->dst->addends),
      .addends = DIST_NEW(request->pool, int64_t, addend_count),
      .residents = DIST_NEW(request->pool, DistResident, (size_t)cells->dst->replicas),
  };
  if (request->pool->exhausted)
    return NULL;
  for (size_t addend = 0; addend < addend_count; addend++)
    jobs.all_addends[addend] = (int64_t)addend;
  return dist_pool_copy(request->pool, &jobs, 1, sizeof jobs);
}

// Takes the residents of the next destination addend off the front of `rest`.
static bool take_group(DistResidents *rest, DistResidents *out_group) {
  int64_t count = 0;
  while (count < rest->count && rest->items[count].wants.addend == rest->items[0].wants.addend)
    count++;
  *out_group = (DistResidents){rest->items, count};
  *rest = (DistResidents){rest->items + count, rest->count - count};
  return count > 0;
}

static DistJob job_of_all_addends(const DistJobs *jobs, const DistCell *cell, int64_t target,
                                  DistResidents residents) {
  return (DistJob){.cell = cell,
                   .addends = jobs->all_addends,
                   .addend_count = jobs->cells->src->addends,
                   .target = target,
                   .wanters = dist_tiling_holders(jobs->cells->dst, cell->dst.block, target),
                   .residents = residents,
                   .scale = jobs->scale};
}

// A whole value under avg is multiplied by the divisor, which may overflow. The more addends
// hold it, the smaller that factor, so it goes to all that have it in place.
static bool visit_copies(const DistJobs *jobs, const DistCell *cell, int64_t copies,
                         DistJobVisitor *visit, void *context) {
  DistScale scale = dist_request_scale(jobs->cells->request, copies);
  DistResidents rest = cell->residents, group;
  while (copies > 0 && take_group(&rest, &group)) {
    if (group.count < jobs->cells->dst->replicas)
      continue;
    DistJob job = job_of_all_addends(jobs, cell, group.items->wants.addend, group);
    job.scale = scale;
    if (!visit(context, &job))
      return false;
    copies--;
  }
  return true;
}

// The whole value goes to the destination addend with the most residents.
static bool visit_whole(const DistJobs *jobs, const DistCell *cell, DistJobVisitor *visit,
                        void *context) {
  const DistTiling *dst = jobs->cells->dst;
  DistResidents rest = cell->residents, group, best = {0};
  int64_t in_place = 0;
  while (take_group(&rest, &group)) {
    in_place += group.count == dst->replicas;
    if (group.count > best.count)
      best = group;
  }
  int64_t copies = dist_least(in_place, jobs->scale.numerator);
  if (jobs->cells->src->addends == 1 && copies > 1)
    return visit_copies(jobs, cell, copies, visit, context);
  int64_t target = best.count ? best.items->wants.addend : cell->src.block % dst->addends;
  DistJob job = job_of_all_addends(jobs, cell, target, best);
  return visit(context, &job);
}

// Returns how many destination addends are left free.
static int64_t keep_in_place(DistJobs *jobs, const DistCell *cell) {
  int64_t free_count = jobs->cells->dst->addends;
  DistResidents rest = cell->residents, group;
  while (take_group(&rest, &group)) {
    int64_t addend = group.items->has.addend, target = group.items->wants.addend, holding = 0;
    for (int64_t i = 0; i < group.count; i++)
      holding += group.items[i].has.addend == addend;
    if (holding == jobs->cells->dst->replicas && jobs->targets[addend] < 0) {
      jobs->targets[addend] = target;
      jobs->first[target] = addend;
      free_count--;
    }
  }
  return free_count;
}

// The next destination addend in turn, passing over used ones while there are free ones.
static int64_t take_target(DistJobs *jobs, int64_t *cursor, int64_t *free_count) {
  int64_t count = jobs->cells->dst->addends;
  while (*free_count > 0 && jobs->first[*cursor % count] >= 0)
    ++*cursor;
  *free_count -= *free_count > 0;
  return (*cursor)++ % count;
}

// The destination addend whose ranks hold the most of what must move, or -1 if none holds any.
static int64_t nearest_target(const DistJobs *jobs, const DistCell *cell) {
  int64_t best = -1, most = 0;
  DistResidents rest = cell->residents, group;
  while (take_group(&rest, &group)) {
    int64_t holding = 0;
    for (int64_t i = 0; i < group.count; i++)
      holding += jobs->targets[group.items[i].has.addend] < 0;
    if (holding > most) {
      most = holding;
      best = group.items->wants.addend;
    }
  }
  return best;
}

static void assign_targets(DistJobs *jobs, const DistCell *cell) {
  const DistTiling *src = jobs->cells->src, *dst = jobs->cells->dst;
  for (int64_t addend = 0; addend < src->addends; addend++)
    jobs->targets[addend] = -1;
  for (int64_t target = 0; target < dst->addends; target++)
    jobs->first[target] = -1;
  int64_t free_count = keep_in_place(jobs, cell), cursor = cell->src.block * src->addends;
  int64_t target = nearest_target(jobs, cell);
  for (int64_t addend = 0; addend < src->addends; addend++) {
    if (jobs->targets[addend] >= 0)
      continue;
    // With no replicas to share a result, a move costs the same wherever it goes: spread them.
    if (target < 0 || dst->replicas == 1)
      target = take_target(jobs, &cursor, &free_count);
    jobs->targets[addend] = target;
    jobs->first[target] = addend;
  }
  for (target = 0; target < dst->addends; target++)
    jobs->first[target] = -1;
  for (int64_t addend = src->addends - 1; addend >= 0; addend--) {
    jobs->next[addend] = jobs->first[jobs->targets[addend]];
    jobs->first[jobs->targets[addend]] = addend;
  }
}

static bool visit_unreduced(DistJobs *jobs, const DistCell *cell, DistJobVisitor *visit,
                            void *context) {
  assign_targets(jobs, cell);
  const DistResident *resident = cell->residents.items, *end = resident + cell->residents.count;
  for (int64_t target = 0; target < jobs->cells->dst->addends; target++) {
    DistResidents holding = {jobs->residents, 0};
    for (; resident < end && resident->wants.addend == target; resident++)
      if (jobs->targets[resident->has.addend] == target)
        jobs->residents[holding.count++] = *resident;
    DistJob job = job_of_all_addends(jobs, cell, target, holding);
    job.addends = jobs->addends;
    job.addend_count = 0;
    for (int64_t addend = jobs->first[target]; addend >= 0; addend = jobs->next[addend])
      jobs->addends[job.addend_count++] = addend;
    if (job.addend_count > 0 && !visit(context, &job))
      return false;
  }
  return true;
}

bool dist_jobs_visit(DistJobs *jobs, const DistCell *cell, DistJobVisitor *visit, void *context) {
  return jobs->may_stay_unreduced ? visit_unreduced(jobs, cell, visit, context)
                                  : visit_whole(jobs, cell, visit, context);
}

bool dist_job_has_addend(const DistJob *job, int64_t addend) {
  if (addend < job->addend_count && job->addends[addend] == addend)
    return true;
  for (int64_t i = 0; i < job->addend_count; i++)
    if (job->addends[i] == addend)
      return true;
  return false;
}

typedef struct Tally {
  DistJobs *jobs;
  int64_t most_transfers; // of an element in a cell with no residents
  DistWide volume;
} Tally;

// n addends take n - 1 transfers to meet, and then one goes to each wanter without the result.
static bool tally_job(void *context, const DistJob *job) {
  Tally *tally = context;
  int64_t served = job->addend_count == 1 ? job->residents.count : job->residents.count > 0;
  int64_t transfers = job->addend_count - 1 + tally->jobs->cells->dst->replicas - served;
  tally->volume += (DistWide)transfers * job->cell->volume;
  return true;
}

static bool tally_cell(void *context, const DistCell *cell) {
  Tally *tally = context;
  tally->volume -= (DistWide)tally->most_transfers * cell->volume;
  return dist_jobs_visit(tally->jobs, cell, tally_job, tally);
}

bool dist_request_least_bytes(DistRequest *request, int64_t *out_bytes) {
  const DistCells *cells = dist_request_cells(request);
  Tally tally = {.jobs = cells ? dist_jobs_create(cells) : NULL};
  if (!tally.jobs)
    return false;
  tally.most_transfers = cells->src->addends - 1 + cells->dst->replicas;
  tally.volume = (DistWide)tally.most_transfers * cells->unit *
                 dist_sizes_volume(request->shape.dims, request->shape.dim_count);
  dist_cells_visit_with_residents(cells, tally_cell, &tally);
  *out_bytes = dist_saturate(tally.volume / cells->unit * dist_request_element_bytes(request));
  return true;
}
