#include "tools/dist-run/records.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Perfetto wants the events of one thread to nest, so transfers that overlap take a lane each.
enum { MOST_LANES = 64 };

// The items of a JSON array, without its brackets.
typedef struct Items {
  FILE *stream;
  bool begun, failed;
} Items;

// Takes the item over.
static void add_item(Items *items, json_t *item) {
  fputs(items->begun ? ",\n" : "", items->stream);
  items->begun = true;
  items->failed |= !item || json_dumpf(item, items->stream, JSON_REAL_PRECISION(15)) != 0;
  json_decref(item);
}

// A path or a name need not be UTF-8, but JSON must.
static json_t *any_string(const char *text) {
  json_t *string = json_string(text);
  char *copy = string ? NULL : strdup(text);
  if (!copy)
    return string;
  for (char *at = copy; *at; at++)
    if ((unsigned char)*at > 127)
      *at = '?';
  string = json_string(copy);
  free(copy);
  return string;
}

static void add_stats(const Job *job, int rank, Items *items) {
  const DistrtStats *stats = distrt_session_stats(job->team.session, rank);
  json_t *ops = json_object();
  for (int i = 0; i < stats->op_count; i++)
    items->failed |=
        json_object_set_new(ops, stats->ops[i].name, json_integer(stats->ops[i].count)) != 0;
  json_t *library = job->team.on_gpus ? json_integer(stats->library_bytes) : NULL;
  items->failed |= job->team.on_gpus && !library;
  bool has_nodes = stats->received_across_nodes_bytes >= 0;
  json_t *across = has_nodes ? json_integer(stats->received_across_nodes_bytes) : NULL;
  items->failed |= has_nodes && !across;
  add_item(items,
           json_pack("{s:i, s:I, s:I, s:o*, s:I, s:I, s:o*, s:o}", "rank", rank, "sent_bytes",
                     (json_int_t)stats->sent_bytes, "received_bytes",
                     (json_int_t)stats->received_bytes, "received_across_nodes_bytes", across,
                     "scratch_bytes", (json_int_t)stats->scratch_bytes, "arena_bytes",
                     (json_int_t)stats->arena_bytes, "library_bytes", library, "ops", ops));
}

// Viewers take thread ids to be unique across processes, and 0 to be the idle thread.
static int thread_id(int rank, int lane) {
  return 1 + rank * (MOST_LANES + 1) + lane;
}

static void name_track(Items *items, const char *kind, int rank, int lane, json_t *name) {
  add_item(items, json_pack("{s:s, s:s, s:i, s:i, s:{s:o}}", "name", kind, "ph", "M", "pid", rank,
                            "tid", thread_id(rank, lane), "args", "name", name));
}

static void add_event(const Job *job, const DistrtEvent *event, int rank, int lane, Items *items) {
  static const char *const categories[] = {[DISTRT_EVENT_COPY] = "copy",
                                           [DISTRT_EVENT_TRANSFER] = "transfer",
                                           [DISTRT_EVENT_WAIT] = "wait",
                                           [DISTRT_EVENT_COMPUTE] = "compute"};
  json_t *peers = json_array();
  for (int i = 0; i < event->peer_count; i++)
    items->failed |= json_array_append_new(peers, json_integer(event->peers[i])) != 0;
  json_t *args = json_pack("{s:I, s:I, s:o, s:o}", "sent_bytes", (json_int_t)event->sent_bytes,
                           "received_bytes", (json_int_t)event->received_bytes, "peers", peers,
                           "location", any_string(event->location));
  json_t *name = event->kind == DISTRT_EVENT_WAIT ? json_sprintf("wait for %s", event->name)
                                                  : any_string(event->name);
  // Hosts' clocks differ, but all processes start a timed call together.
  double start = (double)(event->start_ns - job->timing.last_start_ns) / 1000;
  add_item(items, json_pack("{s:o, s:s, s:s, s:f, s:f, s:i, s:i, s:o}", "name", name, "cat",
                            categories[event->kind], "ph", "X", "ts", start, "dur",
                            (double)(event->end_ns - event->start_ns) / 1000, "pid", rank, "tid",
                            thread_id(rank, lane), "args", args));
}

static void add_trace(const Job *job, int rank, Items *items) {
  int64_t busy_until[MOST_LANES + 1] = {0};
  name_track(items, "process_name", rank, 0, json_sprintf("rank %d", rank));
  name_track(items, "thread_name", rank, 0, json_string("instructions"));
  const DistrtEvent *event;
  for (size_t i = 0; (event = distrt_session_event(job->team.session, rank, i)); i++) {
    int lane = event->kind == DISTRT_EVENT_TRANSFER;
    while (lane > 0 && lane < MOST_LANES && busy_until[lane] > event->start_ns)
      lane++;
    if (lane > 0 && busy_until[lane] == 0)
      name_track(items, "thread_name", rank, lane, json_string("transfers"));
    busy_until[lane] = event->end_ns;
    add_event(job, event, rank, lane, items);
  }
}

// Writes `opening`, all ranks' items, and the brackets that end an array in an object.
static bool write_record(Job *job, const char *path, const char *opening,
                         void (*add_rank)(const Job *, int, Items *), ToolError *error) {
  char *text = NULL;
  size_t size;
  Items items = {.stream = open_memstream(&text, &size)};
  if (!items.stream)
    return TOOL_OUT_OF_MEMORY(error);
  for (int rank = job->team.first_rank; team_runs(&job->team, rank); rank++)
    add_rank(job, rank, &items);
  items.failed |= ferror(items.stream) != 0;
  JobFile file;
  bool ok = ((fclose(items.stream) == 0 && text && !items.failed) || TOOL_OUT_OF_MEMORY(error)) &&
            job_open_file(job, path, &file, error);
  if (ok && file.stream)
    fputs(opening, file.stream);
  ok = ok && team_concatenate(&job->team, text, ",\n", file.stream, error);
  if (ok && file.stream)
    fputs("\n]}\n", file.stream);
  free(text);
  return ok && job_close_file(job, file, error);
}

static bool write_stats(Job *job, ToolError *error) {
  const Timing *timing = &job->timing;
  char opening[256];
  snprintf(
      opening, sizeof opening,
      "{\"backend\": \"%s\", \"timed_calls\": %" PRId64 ", \"median_us\": %.3f, \"min_us\": %.3f, "
      "\"max_us\": %.3f, \"ranks\": [\n",
      job->options->backend, timing->calls, job_median_us(job),
      (double)timing->nanoseconds[0] / 1000, (double)timing->nanoseconds[timing->calls - 1] / 1000);
  return write_record(job, job->options->stats, opening, add_stats, error);
}

bool records_write(Job *job, ToolError *error) {
  const Options *options = job->options;
  return (!options->stats || write_stats(job, error)) &&
         (!options->trace ||
          write_record(job, options->trace, "{\"displayTimeUnit\": \"ns\", \"traceEvents\": [\n",
                       add_trace, error));
}
