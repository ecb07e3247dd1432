// --explain, and the phrases that the HTML page shares with it.
#include "core/text.h"
#include "passes/explain/schedule.h"

#include <inttypes.h>
#include <string.h>

const char *dist_bytes_text(DistPool *pool, int64_t bytes) {
  static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024)
    return dist_text(pool, "%" PRId64 " B", bytes);
  size_t unit = 0;
  double value = (double)bytes / 1024;
  for (; value >= 1024; unit++)
    value /= 1024;
  return dist_text(pool, "%.*g %s", value < 999.5 ? 3 : 4, value, units[unit]);
}

const char *dist_count_text(DistPool *pool, size_t count, const char *noun) {
  return dist_text(pool, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *dist_ratio_text(DistPool *pool, int64_t bytes, int64_t least) {
  if (least == 0)
    return "the bound is 0 B";
  return dist_text(pool, "%.2fx the bound of %s", (double)bytes / (double)least,
                   dist_bytes_text(pool, least));
}

const char *dist_bound_text(DistPool *pool, const DistBound *bound) {
  if (bound->alone == 0)
    return bound->end_to_end > 0 ? "end to end" : "";
  if (bound->end_to_end == 0)
    return "for each reshard alone, so other layouts may move less";
  return dist_text(pool, "end to end for %s, and for each of the other %zu alone",
                   dist_count_text(pool, bound->end_to_end, "reshard"), bound->alone);
}

const char *dist_excess_text(DistPool *pool, const DistExcess *excess) {
  return dist_text(pool, "%s%s %s, %s: %s", excess->place,
                   excess->count > 1 ? dist_text(pool, " and %zu more move", excess->count - 1)
                                     : " moves",
                   dist_bytes_text(pool, excess->bytes),
                   dist_ratio_text(pool, excess->bytes, excess->least_bytes), excess->cause);
}

const char *dist_ops_text(DistPool *pool, const DistTraffic *traffic) {
  const char *text = traffic->ops.count ? "" : "no communication";
  for (size_t index = 0; index < traffic->ops.count; index++) {
    const DistOpTally *op = &traffic->ops.items[index];
    text = dist_text(pool, "%s%s%s on %s", text, index ? ", " : "", op->name,
                     dist_count_text(pool, op->rank_count, "rank"));
    if (op->rounds > 1)
      text = dist_text(pool, "%s in %" PRId64 " rounds", text, op->rounds);
  }
  return text;
}

static const char *ranks_text(DistPool *pool, const DistMesh *mesh) {
  enum { MOST_SHOWN = 8 };
  int64_t count = dist_mesh_size(mesh), first = dist_mesh_rank(mesh, 0), run = 1;
  while (run < count && dist_mesh_rank(mesh, run) == first + run)
    run++;
  if (count == 1)
    return dist_text(pool, "rank %" PRId64, first);
  if (run == count)
    return dist_text(pool, "ranks %" PRId64 " to %" PRId64, first, first + count - 1);
  const char *text = "ranks";
  for (int64_t at = 0; at < count && at < MOST_SHOWN; at++)
    text = dist_text(pool, "%s%s %" PRId64, text, at ? "," : "", dist_mesh_rank(mesh, at));
  return count > MOST_SHOWN ? dist_text(pool, "%s, ...", text) : text;
}

const char *dist_mesh_phrase(DistPool *pool, const DistMesh *mesh) {
  return dist_text(pool, "[%s], %s", dist_axes_text(pool, mesh), ranks_text(pool, mesh));
}

static const char *place_text(DistPool *pool, const DistLayout *layout) {
  return dist_text(pool, "%s on %s", dist_placements_text(pool, layout),
                   dist_mesh_phrase(pool, &layout->mesh));
}

const char *dist_source_text(DistPool *pool, const DistExplainedSource *source) {
  return dist_text(pool, "%s%s as %s",
                   source->count > 1 ? dist_text(pool, "%zu of ", source->count) : "",
                   dist_shape_text(pool, &source->shape), place_text(pool, source->layout));
}

const char *dist_step_text(DistPool *pool, const DistStep *step) {
  bool message = step->kind == DIST_TRANSFER_SEND || step->kind == DIST_TRANSFER_RECV;
  bool local = step->kind == DIST_TRANSFER_KEEP || step->kind == DIST_TRANSFER_IDLE;
  const char *kind = message ? "send and recv" : local ? "local" : dist_step_kind_name(step->kind);
  if (step->in_place)
    kind = "allgather in place";
  if (strcmp(kind, step->rule) != 0)
    kind = dist_text(pool, "%s (%s)", kind, step->rule);
  return dist_text(pool, "%s, giving %s", kind, dist_placements_text(pool, step->dst));
}

// Files that are already lowered have no bound.
const char *dist_across_text(DistPool *pool, const DistTraffic *traffic) {
  return traffic->least_across_bytes == 0
             ? "between nodes"
             : dist_text(pool, "between nodes, %s",
                         dist_ratio_text(pool, traffic->across_bytes, traffic->least_across_bytes));
}

static void print_line(FILE *stream, const char *label, const char *text) {
  fprintf(stream, "  %-9s%s\n", label, text);
}

static void print_traffic(DistPool *pool, const DistTraffic *traffic, const char *against,
                          FILE *stream) {
  print_line(stream, "ops", dist_ops_text(pool, traffic));
  print_line(stream, "bytes",
             dist_text(pool, "%s%s%s", dist_bytes_text(pool, traffic->total_bytes),
                       *against ? ", " : "", against));
  if (traffic->has_nodes)
    print_line(stream, "across",
               dist_text(pool, "%s %s", dist_bytes_text(pool, traffic->across_bytes),
                         dist_across_text(pool, traffic)));
  print_line(stream, "busiest",
             traffic->total_bytes == 0
                 ? "none"
                 : dist_text(pool, "rank %" PRIu32 " sends %s and receives %s",
                             traffic->busiest_rank,
                             dist_bytes_text(pool, traffic->busiest.sent_bytes),
                             dist_bytes_text(pool, traffic->busiest.received_bytes)));
  print_line(stream, "scratch", dist_bytes_text(pool, traffic->scratch_bytes));
}

static void print_move(DistPool *pool, const DistExplainedMove *move, bool with_names,
                       FILE *stream) {
  const char *shape = dist_shape_text(pool, &move->shape);
  print_line(stream, "tensor",
             move->count > 1 ? dist_text(pool, "%s, %zu of them", shape, move->count) : shape);
  if (with_names && *move->names)
    print_line(stream, "weights", move->names);
  for (size_t index = 0; index < move->sources.count; index++)
    print_line(stream, index == 0 ? "from" : "",
               dist_source_text(pool, &move->sources.items[index]));
  print_line(stream, move->views ? "through" : "from",
             move->views ? move->views : place_text(pool, &move->src));
  print_line(stream, "to", place_text(pool, &move->dst));
  print_line(stream, "rule", move->summary.rule);
  for (size_t index = 0; index < move->steps.count; index++)
    print_line(stream, dist_text(pool, "step %zu", index + 1),
               dist_step_text(pool, &move->steps.items[index]));
}

static void print_reshard(const DistReshard *reshard, FILE *stream) {
  DistPool pool = {0};
  if (reshard->tensor_count > 1)
    fprintf(stream, "%s: bucket of %zu reshards\n", reshard->places.items[0],
            reshard->tensor_count);
  else
    fprintf(stream, "%s: reshard\n", reshard->places.items[0]);
  for (size_t index = 0; index < reshard->moves.count; index++)
    print_move(&pool, &reshard->moves.items[index], reshard->tensor_count > 1, stream);
  print_traffic(&pool, &reshard->traffic,
                dist_ratio_text(&pool, reshard->traffic.total_bytes, reshard->least_bytes), stream);
  for (size_t index = 1; index < reshard->places.count; index++)
    print_line(stream, index == 1 ? "also at" : "", reshard->places.items[index]);
  fputc('\n', stream);
  dist_pool_release(&pool);
}

static void print_totals(const DistExplanation *explanation, FILE *stream) {
  DistPool *pool = explanation->program->pool;
  const DistTraffic *traffic = &explanation->traffic;
  fprintf(stream, "@%s on %s\n", explanation->entry,
          dist_count_text(pool, explanation->program->world, "rank"));
  print_traffic(pool, traffic,
                explanation->from_lowered_files
                    ? ""
                    : dist_ratio_text(pool, traffic->total_bytes, explanation->bound.bytes),
                stream);
  print_line(stream, "arena", dist_bytes_text(pool, explanation->arena_bytes));
  const DistBound *bound = &explanation->bound;
  if (*dist_bound_text(pool, bound))
    print_line(stream, "bound", dist_bound_text(pool, bound));
  for (size_t index = 0; index < bound->excesses.count; index++)
    print_line(stream, "warning", dist_excess_text(pool, &bound->excesses.items[index]));
  if (dist_program_is_dynamic(explanation->program))
    print_line(stream, "note", "each ? dim counts as 1");
}

void dist_explanation_print(const DistExplanation *explanation, FILE *stream) {
  for (size_t index = 0; index < explanation->reshards.count; index++)
    print_reshard(explanation->reshards.items[index], stream);
  dist_schedule_print(explanation, stream);
  print_totals(explanation, stream);
}
