// --listing: each rank's instructions in order, and where its arena buffers begin and end.
#include "passes/explain/listing.h"
#include "core/text.h"
#include "planner/program/usage.h"

#include <inttypes.h>

typedef struct Listing {
  DistProgram *program;
  const Distrt__Pb__Library *library;
  FILE *stream;
  DistPool pool;
  DistMap names;                     // of the arena buffers so far
  DIST_VECTOR(const char *) * freed; // for each instruction, the buffers that end there
} Listing;

static const char *with_label(Listing *listing, const char *name, const char *label) {
  return label && *label ? dist_text(&listing->pool, "%s(%s)", name, label) : name;
}

static const char *buffer_name(Listing *listing, const DistBuffer *buffer) {
  if (buffer->kind == DIST_BUFFER_ARENA)
    return dist_map_get(&listing->names, (const void *)&buffer, sizeof buffer);
  const char *kind = buffer->kind == DIST_BUFFER_ARGUMENT ? "arg"
                     : buffer->kind == DIST_BUFFER_RESULT ? "result"
                                                          : "constant";
  return with_label(listing, dist_text(&listing->pool, "%s%zu", kind, buffer->index),
                    buffer->label);
}

static bool print_allocations(Listing *listing, const DistInstruction *instruction) {
  for (size_t index = 0; index < instruction->operand_count; index++) {
    const DistBuffer *buffer = dist_view_buffer(instruction->operands[index].view);
    if (buffer->kind != DIST_BUFFER_ARENA || buffer_name(listing, buffer))
      continue;
    const char *name = with_label(listing, dist_text(&listing->pool, "%%%zu", listing->names.count),
                                  buffer->label);
    if (!dist_map_put(&listing->pool, &listing->names, (const void *)&buffer, sizeof buffer,
                      (void *)name) ||
        !DIST_PUSH(&listing->pool, &listing->freed[buffer->last], name))
      return false;
    fprintf(listing->stream, "        allocate %s: %" PRId64 " bytes at %" PRId64 "\n", name,
            dist_program_nominal(listing->program, buffer->bytes),
            dist_program_nominal(listing->program, buffer->offset));
  }
  return true;
}

static void print_operands(Listing *listing, const DistInstruction *instruction, bool written) {
  const char *separator = written ? " -> " : " ";
  for (size_t index = 0; index < instruction->operand_count; index++)
    if (dist_operand_writes(instruction->operands[index]) == written) {
      fprintf(listing->stream, "%s%s", separator,
              buffer_name(listing, dist_view_buffer(instruction->operands[index].view)));
      separator = ", ";
    }
}

// Prints the ranks that are not in `seen` yet, and adds them to it.
static void print_ranks(Listing *listing, const char *lead, DistMap *seen, const uint32_t *ranks,
                        size_t count) {
  for (const uint32_t *rank = ranks; rank < ranks + count; rank++)
    if (!dist_map_get(seen, rank, sizeof *rank)) {
      fprintf(listing->stream, "%s %" PRIu32, seen->count ? "" : lead, *rank);
      dist_map_put(&listing->pool, seen, rank, sizeof *rank, listing);
    }
}

static void print_traffic(Listing *listing, const DistInstruction *transfer) {
  DistMap members = {0}, senders = {0}, receivers = {0};
  if (transfer->group)
    print_ranks(listing, "; group", &members, transfer->group->ranks, transfer->group->count);
  for (size_t index = 0; index < transfer->route_count; index++)
    print_ranks(listing, "; to", &receivers, transfer->routes[index].to,
                transfer->routes[index].to_count);
  for (size_t index = 0; index < transfer->route_count; index++)
    print_ranks(listing, "; from", &senders, transfer->routes[index].from,
                transfer->routes[index].from_count);
  DistUsage usage = {0};
  dist_usage_add(listing->program, &usage, transfer, 1);
  fprintf(listing->stream, "; sends %" PRId64 " and receives %" PRId64 " bytes", usage.sent_bytes,
          usage.received_bytes);
  int64_t rounds = dist_program_nominal(listing->program, transfer->rounds);
  if (rounds > 1)
    fprintf(listing->stream, " in %" PRId64 " rounds", rounds);
}

static void print_instruction(Listing *listing, const DistRankProgram *rank, size_t at) {
  DistInstruction *instruction = rank->role->instructions.items[at];
  fprintf(listing->stream, "%6zu  %s", at,
          instruction->kind == DIST_COMPUTE ? listing->library->routines[instruction->routine]->name
                                            : instruction->name);
  if (instruction->kind == DIST_WAIT)
    fprintf(listing->stream, " for %zu, %s", instruction->awaited,
            rank->role->instructions.items[instruction->awaited]->name);
  print_operands(listing, instruction, false);
  print_operands(listing, instruction, true);
  if (dist_instruction_is_transfer(instruction))
    print_traffic(listing, dist_rank_form(rank, instruction));
  fprintf(listing->stream, "  // %s\n",
          listing->program->describe(&listing->pool, instruction->location));
}

static bool print_rank(Listing *listing, const DistRankProgram *rank) {
  DistUsage usage = dist_rank_usage(listing->program, rank);
  fprintf(listing->stream,
          "rank %" PRIu32 ": %" PRId64 " bytes of buffers, %" PRId64 " of staging\n", rank->rank,
          dist_program_nominal(listing->program, rank->role->arena_bytes), usage.staging_bytes);
  const DistInstructions *instructions = &rank->role->instructions;
  listing->freed = dist_pool_alloc(&listing->pool, instructions->count, sizeof *listing->freed);
  for (size_t at = 0; listing->freed && at < instructions->count; at++) {
    if (!print_allocations(listing, instructions->items[at]))
      return false;
    print_instruction(listing, rank, at);
    for (size_t index = 0; index < listing->freed[at].count; index++)
      fprintf(listing->stream, "        free %s\n", listing->freed[at].items[index]);
  }
  return !listing->pool.exhausted;
}

bool dist_print_listing(DistProgram *program, const Distrt__Pb__Library *library, FILE *stream) {
  if (dist_program_is_dynamic(program))
    fputs("// Each ? dim counts as 1.\n", stream);
  for (size_t rank = 0; rank < program->world && !program->pool->exhausted; rank++) {
    Listing listing = {.program = program, .library = library, .stream = stream};
    program->pool->exhausted |= !print_rank(&listing, &program->ranks[rank]);
    dist_pool_release(&listing.pool);
  }
  return !program->pool->exhausted;
}
