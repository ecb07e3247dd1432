// Whether the two ends of a message, or two members of a collective, mean the same thing.
#include "core/text.h"
#include "planner/check/match.h"

#include <inttypes.h>
#include <string.h>

const char *dist_transfer_text(DistProgram *program, const DistInstruction *transfer) {
  return dist_text(program->pool, "rank %" PRIu32 "'s %s (%s)", transfer->rank, transfer->name,
                   program->describe(program->pool, transfer->location));
}

// What one end moves.
typedef struct Payload {
  DistElementType type;
  size_t dim_count;
  const DistSize *extents;
  DistPart part;
} Payload;

static const char *payload_text(DistProgram *program, Payload payload) {
  DistShape shape = {.element = payload.type, .dim_count = (int)payload.dim_count};
  for (size_t dim = 0; dim < payload.dim_count; dim++) {
    DistSize extent = dist_size_resolve(&program->sizes, payload.extents[dim]);
    shape.dims[dim] = dist_size_is_constant(extent) ? extent : DIST_DYNAMIC;
  }
  const char *text = dist_shape_text(program->pool, &shape);
  DistPart part = payload.part;
  if (part.end - part.begin == part.count)
    return text;
  return dist_text(program->pool, "part [%" PRId64 ", %" PRId64 "] of %" PRId64 " of %s",
                   part.begin, part.end, part.count, text);
}

static bool disagree(DistProgram *program, const DistInstruction *one, const DistInstruction *other,
                     const char *subject, const char *one_has, const char *other_has) {
  return dist_program_fail(program, one->location,
                           "%s and %s disagree in %s: rank %" PRIu32 " has %s, rank %" PRIu32
                           " has %s",
                           dist_transfer_text(program, one), dist_transfer_text(program, other),
                           subject, one->rank, one_has, other->rank, other_has);
}

static bool same_part(DistPart one, DistPart other) {
  return (__int128)one.begin * other.count == (__int128)other.begin * one.count &&
         (__int128)one.end * other.count == (__int128)other.end * one.count;
}

// Sizes that depend on `?` dims are taken to be equal here, and each call checks that they are.
static bool payloads_agree(DistProgram *program, const DistInstruction *one, Payload mine,
                           const DistInstruction *other, Payload theirs) {
  DistSizes *sizes = &program->sizes;
  bool same_size = mine.dim_count == theirs.dim_count && same_part(mine.part, theirs.part);
  for (size_t dim = 0; same_size && dim < mine.dim_count; dim++) {
    DistSize left = mine.extents[dim], right = theirs.extents[dim];
    if (left == right || dist_size_unify(sizes, left, right))
      continue;
    DistSize equal = dist_size_apply(sizes, DIST_SIZE_EQUAL, dist_size_resolve(sizes, left),
                                     dist_size_resolve(sizes, right));
    same_size = equal != 0;
    if (same_size &&
        !dist_program_require(program, one->location, equal,
                              dist_text(program->pool, "%s and %s need the same size of dim %zu",
                                        dist_transfer_text(program, one),
                                        dist_transfer_text(program, other), dim)))
      return false;
  }
  if (same_size && mine.type == theirs.type)
    return true;
  return disagree(program, one, other, mine.type == theirs.type ? "size" : "type",
                  payload_text(program, mine), payload_text(program, theirs));
}

static Payload route_payload(const DistBoxRoute *route) {
  return (Payload){route->type, route->dim_count, route->extents, route->part};
}

// Only a user's rule can get this wrong.
static bool buckets_agree(DistProgram *program, const DistInstruction *one,
                          const DistInstruction *other) {
  return one->bucket == other->bucket ||
         dist_program_fail(program, one->location,
                           "%s meets %s, which is of another reshard; a rule must give each move "
                           "to both of its ranks",
                           dist_transfer_text(program, one), dist_transfer_text(program, other));
}

bool dist_messages_agree(DistProgram *program, const DistMessage *send,
                         const DistMessage *receive) {
  if (!buckets_agree(program, send->transfer, receive->transfer))
    return false;
  if (send->hop != receive->hop)
    return dist_program_fail(program, send->transfer->location,
                             "%s sends from stage %" PRIu32
                             ", but %s receives that message in stage %" PRIu32
                             "; a route receives from the stage just before its own",
                             dist_transfer_text(program, send->transfer), send->route->stage,
                             dist_transfer_text(program, receive->transfer), receive->route->stage);
  return payloads_agree(program, send->transfer, route_payload(send->route), receive->transfer,
                        route_payload(receive->route));
}

static Payload member_payload(const DistMember *member) {
  const DistView *whole = dist_member_whole(member);
  return (Payload){dist_view_type(whole), whole->dim_count, whole->extents, {0, 1, 1}};
}

static const char *tiles_text(DistPool *pool, const int64_t *tiles, size_t count) {
  const char *text = "";
  for (size_t dim = 0; dim < count; dim++)
    text = dist_text(pool, "%s%s%" PRId64, text, dim ? ", " : "", tiles[dim]);
  return dist_text(pool, "[%s]", text);
}

static const char *bounds_text(DistPool *pool, const DistBounds *bounds) {
  return bounds ? dist_text(pool, "the bounds %s",
                            tiles_text(pool, bounds->offsets, bounds->count + 1))
                : "equal ones";
}

static bool tiles_agree(DistProgram *program, const DistInstruction *one, const int64_t *mine,
                        const DistInstruction *other, const int64_t *theirs, size_t count) {
  return !mine || count == 0 || memcmp(mine, theirs, count * sizeof *mine) == 0 ||
         disagree(program, one, other, "tiles", tiles_text(program->pool, mine, count),
                  tiles_text(program->pool, theirs, count));
}

static bool numbers_agree(DistProgram *program, const DistInstruction *one, int64_t mine,
                          const DistInstruction *other, int64_t theirs, const char *subject) {
  return mine == theirs ||
         disagree(program, one, other, subject, dist_text(program->pool, "%" PRId64, mine),
                  dist_text(program->pool, "%" PRId64, theirs));
}

bool dist_collectives_agree(DistProgram *program, const DistInstruction *one,
                            const DistInstruction *other) {
  if (!buckets_agree(program, one, other))
    return false;
  if (one->kind != other->kind)
    return dist_program_fail(
        program, one->location,
        "%s meets %s; the members of a group must issue the same collectives in the "
        "same order",
        dist_transfer_text(program, one), dist_transfer_text(program, other));
  if (one->reduce != other->reduce)
    return disagree(program, one, other, "reduce kind", dist_reduce_name(one->reduce),
                    dist_reduce_name(other->reduce));
  if (one->padded != other->padded)
    return disagree(program, one, other, "padding", one->padded ? "`padded`" : "none",
                    other->padded ? "`padded`" : "none");
  if (!numbers_agree(program, one, one->root, other, other->root, "root") ||
      !numbers_agree(program, one, (int64_t)one->member_count, other, (int64_t)other->member_count,
                     "the number of tensors"))
    return false;
  // Ranks of one role have the same list.
  for (size_t index = 0; one->members != other->members && index < one->member_count; index++) {
    const DistMember *mine = &one->members[index], *theirs = &other->members[index];
    Payload payload = member_payload(mine);
    if (mine->bounds != theirs->bounds)
      return disagree(program, one, other, "tiles", bounds_text(program->pool, mine->bounds),
                      bounds_text(program->pool, theirs->bounds));
    if (!payloads_agree(program, one, payload, other, member_payload(theirs)) ||
        !tiles_agree(program, one, mine->split, other, theirs->split, payload.dim_count) ||
        !tiles_agree(program, one, mine->concat, other, theirs->concat, payload.dim_count))
      return false;
  }
  return true;
}
