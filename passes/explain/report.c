// --report: the compiler's prediction of what dist-run --stats will count.
#include "planner/program/usage.h"

#include <jansson.h>

static json_t *count_ops(const DistRankProgram *rank) {
  json_t *ops = json_object();
  for (size_t at = 0; ops && at < rank->transfers.count; at++) {
    const DistInstruction *instruction = rank->role->transfers.items[at];
    json_int_t count = json_integer_value(json_object_get(ops, instruction->name));
    if (json_object_set_new(ops, instruction->name,
                            json_integer(count + (json_int_t)instruction->uses)) != 0) {
      json_decref(ops);
      return NULL;
    }
  }
  return ops;
}

static json_t *describe_rank(DistProgram *program, size_t index) {
  const DistRankProgram *rank = &program->ranks[index];
  DistUsage usage = dist_rank_usage(program, rank);
  json_t *across = program->ranks_per_node ? json_integer(usage.across_bytes) : NULL;
  if (program->ranks_per_node && !across)
    return NULL;
  return json_pack("{sI sI sI so* sI sI sI sI so}", "rank", (json_int_t)index, "sent_bytes",
                   (json_int_t)usage.sent_bytes, "received_bytes", (json_int_t)usage.received_bytes,
                   "received_across_nodes_bytes", across, "scratch_bytes",
                   (json_int_t)usage.scratch_bytes, "arena_bytes",
                   (json_int_t)dist_rank_arena_bytes(program, rank, usage), "staging_bytes",
                   (json_int_t)usage.staging_bytes, "sent_messages", (json_int_t)usage.messages,
                   "ops", count_ops(rank));
}

char *dist_report_json(DistProgram *program) {
  json_t *ranks = json_array();
  bool ok = ranks != NULL;
  for (size_t rank = 0; ok && rank < program->world; rank++)
    ok = json_array_append_new(ranks, describe_rank(program, rank)) == 0;
  const char *note = dist_program_is_dynamic(program) ? "each ? dim counts as 1" : NULL;
  json_t *report = json_pack("{ss* so}", "note", note, "ranks", ranks);
  char *text = ok && report ? json_dumps(report, JSON_INDENT(1)) : NULL;
  json_decref(report);
  return text;
}
