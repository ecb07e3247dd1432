#include "tools/dist-run/feed.h"

#include <stdlib.h>
#include <string.h>

// What one rank's piece is made from.
typedef struct Filling {
  enum { FILL_STORED, FILL_WEIGHT, FILL_RANDOM, FILL_IDENTITY } kind;
  const Value *argument;
  const StoredTensor *stored;
  WeightReader *reader;
  uint64_t key; // for random values
} Filling;

// SplitMix64's output function.
static uint64_t mix(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// An element's value depends on its place in the whole tensor, so layouts make no difference.
// Integers are 0 or 1, since a program may use them as indices.
static void fill_random(const Filling *filling, const DistBox *box, char *out_elements) {
  const DistElementInfo *element = dist_element_real(filling->argument->element);
  int parts = filling->argument->element->bytes / element->bytes;
  DistBox whole = filling->argument->shape;
  bool floats = dist_element_is_float(element->type);
  for (DistBoxRuns runs = dist_box_runs(box, &whole); runs.left; dist_box_runs_next(&runs))
    for (int64_t i = 0; i < runs.length * parts; i++, out_elements += element->bytes) {
      uint64_t bits = mix(filling->key + (uint64_t)(runs.start * parts + i) * 0x9e3779b97f4a7c15);
      double value = (double)(int64_t)(bits >> 11) * 0x1p-52 - 1;
      if (floats) // a bare power of two is positive
        dist_store_float(element, element->format.fraction_bits ? value : value + 2, out_elements);
      else
        dist_store_integer(element, (int64_t)(bits >> 63), out_elements);
    }
}

// Adding -0 changes no value, where adding +0 would change -0.
static void fill_identity(const Value *argument, int64_t count, char *out_elements) {
  const DistElementInfo *element = dist_element_real(argument->element);
  bool product = argument->tensor->reduce == DISTRT_REDUCE_PROD;
  size_t bytes = count * argument->element->bytes;
  if (bytes == 0)
    return;
  if (dist_element_is_float(element->type))
    dist_store_float(element, product ? 1 : -0.0, out_elements);
  else
    dist_store_integer(element, product, out_elements);
  for (size_t done = element->bytes; done < bytes; done *= 2)
    memcpy(out_elements + done, out_elements, done < bytes - done ? done : bytes - done);
}

// A whole tensor becomes a partial one exactly: as many terms as the divisor hold it, and the rest
// the identity. Under max, min, any and all, every term can hold it.
static bool holds_identity(const DistrtTensor *tensor, int rank) {
  return (tensor->reduce == DISTRT_REDUCE_SUM || tensor->reduce == DISTRT_REDUCE_PROD) &&
         distrt_tensor_holding(tensor, rank)->term >= tensor->divisor;
}

static bool fill_host(const Filling *filling, const DistBox *box, void *out_elements,
                      ToolError *error) {
  if (filling->kind == FILL_STORED)
    return stored_tensor_read(filling->stored, box, out_elements, error);
  if (filling->kind == FILL_WEIGHT)
    return weight_read(filling->reader, box, filling->argument->element, out_elements, error);
  if (filling->kind == FILL_RANDOM)
    fill_random(filling, box, out_elements);
  else
    fill_identity(filling->argument, dist_box_volume(box), out_elements);
  return true;
}

// Fills a slab of a buffer from the boxes that meet it.
static bool fill_slab(const Filling *filling, ValueBoxes boxes, const DistBox *slab, char *spare,
                      char *out_elements, ToolError *error) {
  size_t size = filling->argument->element->bytes;
  for (const ValueBox *held = boxes.items; held < boxes.items + boxes.count; held++) {
    DistBox local = dist_box_moved(&held->box, held->shift), part;
    if (!dist_box_intersect(&local, slab, &local))
      continue;
    part = local;
    for (int dim = 0; dim < part.dim_count; dim++)
      part.offset[dim] -= held->shift[dim];
    DistBoxRuns runs = dist_box_runs(&local, slab);
    if (!fill_host(filling, &part, runs.left > 1 ? spare : out_elements + runs.start * size, error))
      return false;
    if (runs.left > 1)
      dist_box_scatter(&local, spare, slab, size, out_elements);
  }
  return true;
}

// The boxes tile a buffer of this shape.
static bool fill(const Filling *filling, const Team *team, ValueBoxes boxes, const DistBox *shape,
                 char *buffer, ToolError *error) {
  if (!team->on_gpus && boxes.count == 1)
    return fill_host(filling, &boxes.items->box, buffer, error);
  size_t size = filling->argument->element->bytes;
  char *spare = malloc(2 * (size_t)VALUE_SLAB_BYTES);
  bool ok = spare || TOOL_OUT_OF_MEMORY(error);
  for (DistSlabs slabs = dist_slabs_of(shape, (int64_t)(VALUE_SLAB_BYTES / size));
       ok && !slabs.done; dist_slabs_next(&slabs)) {
    char *host = team->on_gpus ? spare + VALUE_SLAB_BYTES : buffer;
    size_t bytes = dist_box_volume(&slabs.slab) * size;
    ok = fill_slab(filling, boxes, &slabs.slab, spare, host, error) &&
         (!team->on_gpus ||
          runtime_ok(distrt_buffer_write(team->session, buffer, host, bytes), error));
    buffer += bytes;
  }
  free(spare);
  return ok;
}

static bool fill_piece(const Filling *filling, const Team *team, int rank, const DistBox *shape,
                       ToolError *error) {
  ValueBoxes boxes;
  bool ok =
      value_boxes(filling->argument, rank, &boxes, error) &&
      fill(filling, team, boxes, shape, filling->argument->buffers[rank - team->first_rank], error);
  free(boxes.items);
  return ok;
}

static bool feed_shard(const Sources *sources, const Team *team, int index, Value *argument,
                       int rank, ToolError *error) {
  InputFile file;
  StoredTensor stored;
  bool ok = sources_open_shard(sources, index, argument, rank, &file, &stored, error);
  if (ok) {
    Filling filling = {.kind = FILL_STORED, .argument = argument, .stored = &stored};
    ValueBox all = {.box = stored.shape};
    ok = fill(&filling, team, (ValueBoxes){&all, 1}, &all.box,
              argument->buffers[rank - team->first_rank], error);
  }
  input_file_close(&file);
  return ok;
}

static bool feed_pieces(const Sources *sources, const Team *team, int index, Value *argument,
                        WeightReader *reader, ToolError *error) {
  const Source *source = &sources->items[index];
  bool ok = true;
  for (int rank = team->first_rank; ok && team_runs(team, rank); rank++) {
    DistBox piece;
    if (!value_piece(argument, rank, &piece))
      continue;
    Filling filling = {.kind = reader                          ? FILL_WEIGHT
                               : source->kind == SOURCE_RANDOM ? FILL_RANDOM
                                                               : FILL_STORED,
                       .argument = argument,
                       .stored = &source->stored,
                       .reader = reader,
                       .key = mix(mix((uint64_t)sources->options->seed + 1) + (uint64_t)index)};
    if (holds_identity(argument->tensor, rank))
      filling.kind = FILL_IDENTITY;
    ok = source->kind == SOURCE_SHARDS ? feed_shard(sources, team, index, argument, rank, error)
                                       : fill_piece(&filling, team, rank, &piece, error);
  }
  return ok;
}

bool feed_argument(const Sources *sources, const Team *team, int index, Value *argument,
                   ToolError *error) {
  const Source *source = &sources->items[index];
  if (source->kind != SOURCE_PARAMS)
    return feed_pieces(sources, team, index, argument, NULL, error);
  if (value_local_bytes(argument, team) == 0)
    return true;
  WeightReader reader;
  const char *missing = sources->checkpoint.missing_shard;
  bool ok = weight_reader_open(source->weight, &reader, error) &&
            (feed_pieces(sources, team, index, argument, &reader, error) ||
             (*missing && TOOL_FAIL_IN(error, "--params lacks the shard %s", missing)));
  if (ok && reader.overflowed)
    fprintf(stderr, "dist-run: warning: %s has values too large for %s, which become infinite\n",
            argument->label, argument->element->name);
  weight_reader_close(&reader);
  return ok;
}
