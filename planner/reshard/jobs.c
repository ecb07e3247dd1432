#include "planner/reshard/jobs.h"

struct DistJobs {
  const DistCells *cells;
  bool may_stay_unreduced;
  DistScale scale;
  int64_t *all_addends; // 0, 1, 2, ...
  // For each source addend: its target or -1, that target's replicas that lack it, and the next
  // source addend with that target or -1.
  int64_t *targets, *lacking, *next;
  // For each destination addend: whether it is a target, and its lowest source addend or -1.
  bool *is_used;
  int64_t *first;
  // Of the job being visited.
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
      .lacking = DIST_NEW(request->pool, int64_t, addend_count),
      .is_used = DIST_NEW(request->pool, bool, (size_t)cells->dst->addends),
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
                   .consumers = dist_tiling_holders(jobs->cells->dst, cell->dst.block, target),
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
    if (group.count < cell->dst.replicas)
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
    in_place += group.count == cell->dst.replicas;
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

// The source addend that most of a group holds, if any does, and how many hold the one returned.
static int64_t leading_addend(DistResidents group, int64_t *out_holding) {
  int64_t addend = 0, lead = 0;
  for (int64_t i = 0; i < group.count; i++) {
    if (lead == 0)
      addend = group.items[i].has.addend;
    lead += group.items[i].has.addend == addend ? 1 : -1;
  }
  *out_holding = 0;
  for (int64_t i = 0; i < group.count; i++)
    *out_holding += group.items[i].has.addend == addend;
  return addend;
}

// Starts afresh, and gives each source addend the destination addend where the fewest replicas
// lack it, if that is at most `most_lacking`, which must be a minority. Returns how many it placed.
static int64_t keep_in_place(DistJobs *jobs, const DistCell *cell, int64_t most_lacking) {
  for (int64_t addend = 0; addend < jobs->cells->src->addends; addend++)
    jobs->targets[addend] = -1;
  for (int64_t target = 0; target < jobs->cells->dst->addends; target++)
    jobs->is_used[target] = false;
  int64_t placed = 0, holding;
  DistResidents rest = cell->residents, group;
  while (take_group(&rest, &group)) {
    int64_t addend = leading_addend(group, &holding), earlier = jobs->targets[addend];
    int64_t lacking = cell->dst.replicas - holding;
    if (lacking > most_lacking || (earlier >= 0 && lacking >= jobs->lacking[addend]))
      continue;
    if (earlier >= 0)
      jobs->is_used[earlier] = false;
    placed += earlier < 0;
    jobs->lacking[addend] = lacking;
    jobs->targets[addend] = group.items->wants.addend;
    jobs->is_used[group.items->wants.addend] = true;
  }
  return placed;
}

// The free destination addend whose ranks hold the most of what is not placed; -1 if none holds
// any.
static int64_t nearest_target(const DistJobs *jobs, const DistCell *cell, int64_t *out_holding) {
  int64_t best = -1;
  DistResidents rest = cell->residents, group;
  *out_holding = 0;
  while (take_group(&rest, &group)) {
    int64_t holding = 0;
    for (int64_t i = 0; i < group.count; i++)
      holding += jobs->targets[group.items[i].has.addend] < 0;
    if (holding > *out_holding && !jobs->is_used[group.items->wants.addend]) {
      *out_holding = holding;
      best = group.items->wants.addend;
    }
  }
  return best;
}

// Whether it is cheaper to top up each addend where it nearly is than to merge those that are not
// wholly in place. That can only be so if all but one have a majority somewhere.
static bool is_better_apart(DistJobs *jobs, const DistCell *cell) {
  int64_t count = jobs->cells->src->addends, replicas = cell->dst.replicas, holding;
  if (replicas < 3 || count > jobs->cells->dst->addends ||
      keep_in_place(jobs, cell, (replicas - 1) / 2) < count - 1)
    return false;
  nearest_target(jobs, cell, &holding);
  int64_t apart = 0, moving = 0;
  for (int64_t addend = 0; addend < count; addend++) {
    int64_t lacking = jobs->targets[addend] < 0 ? replicas - holding : jobs->lacking[addend];
    apart += lacking;
    moving += lacking > 0;
  }
  return apart < (moving - 1) + (replicas - 1);
}

// The next destination addend in turn, passing over used ones while there are free ones.
static int64_t take_target(DistJobs *jobs, int64_t *cursor, int64_t *free_count) {
  int64_t count = jobs->cells->dst->addends;
  while (*free_count > 0 && jobs->is_used[*cursor % count])
    ++*cursor;
  *free_count -= *free_count > 0;
  jobs->is_used[*cursor % count] = true;
  return (*cursor)++ % count;
}

static void assign_targets(DistJobs *jobs, const DistCell *cell) {
  const DistTiling *src = jobs->cells->src, *dst = jobs->cells->dst;
  int64_t most_lacking = is_better_apart(jobs, cell) ? (cell->dst.replicas - 1) / 2 : 0, holding;
  int64_t free_count = dst->addends - keep_in_place(jobs, cell, most_lacking);
  int64_t target = nearest_target(jobs, cell, &holding), cursor = cell->src.block * src->addends;
  for (int64_t addend = 0; addend < src->addends; addend++) {
    if (jobs->targets[addend] >= 0)
      continue;
    // With no replicas to share a result, a move costs the same wherever it goes: spread them.
    if (target < 0 || cell->dst.replicas == 1)
      target = take_target(jobs, &cursor, &free_count);
    jobs->targets[addend] = target;
  }
}

static void link_by_target(DistJobs *jobs) {
  for (int64_t target = 0; target < jobs->cells->dst->addends; target++)
    jobs->first[target] = -1;
  for (int64_t addend = jobs->cells->src->addends - 1; addend >= 0; addend--) {
    jobs->next[addend] = jobs->first[jobs->targets[addend]];
    jobs->first[jobs->targets[addend]] = addend;
  }
}

static bool visit_unreduced(DistJobs *jobs, const DistCell *cell, DistJobVisitor *visit,
                            void *context) {
  assign_targets(jobs, cell);
  link_by_target(jobs);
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
  DistWide volume;
} Tally;

// n addends take n - 1 transfers to meet, and then one goes to each consumer without the result.
static bool tally_job(void *context, const DistJob *job) {
  Tally *tally = context;
  int64_t served = job->addend_count == 1 ? job->residents.count : job->residents.count > 0;
  int64_t transfers = job->addend_count - 1 + job->cell->dst.replicas - served;
  tally->volume += (DistWide)transfers * job->cell->volume;
  return true;
}

// Of an element in a cell with no residents.
static DistWide most_transfers(const DistCells *cells, int64_t replicas) {
  return cells->src->addends - 1 + replicas;
}

static bool tally_cell(void *context, const DistCell *cell) {
  Tally *tally = context;
  tally->volume -= most_transfers(tally->jobs->cells, cell->dst.replicas) * cell->volume;
  return dist_jobs_visit(tally->jobs, cell, tally_job, tally);
}

bool dist_request_least_bytes(DistRequest *request, int64_t *out_bytes) {
  const DistCells *cells = dist_request_cells(request);
  Tally tally = {.jobs = cells ? dist_jobs_create(cells) : NULL};
  if (!tally.jobs)
    return false;
  for (int64_t block = 0; block < cells->dst->block_count; block++)
    tally.volume += most_transfers(cells, dist_tiling_replicas(cells->dst, block)) * cells->unit *
                    dist_tiling_volume(cells->dst, block);
  dist_cells_visit_with_residents(cells, tally_cell, &tally);
  *out_bytes = dist_saturate(tally.volume / cells->unit * dist_request_element_bytes(request));
  return true;
}
