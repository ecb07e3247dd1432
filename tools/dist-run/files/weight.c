// Fragments may repeat or overlap, and some may be in files that only other hosts have. So a read
// keeps a list of the boxes that it still lacks, and cuts each fragment out of those in turn: every
// element is read once, and whatever is left at the end is in no file.
#include "tools/dist-run/files/weight.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLAB_ELEMENTS = 1 << 17 };

// A checkpoint may have a million of these, so they keep only the dims that they have.
struct Fragment {
  Fragment *next;
  const InputFile *file;
  int64_t file_offset;
  int term;
  int64_t numbers[]; // a row for each of the following
};
enum { ROW_STORED_SIZE, ROW_AT, ROW_OFFSET, ROW_SIZE, ROW_COUNT };

bool weight_add_fragment(Weight *weight, const StoredTensor *stored, const int64_t *at,
                         const DistBox *box, int term, ToolError *error) {
  const int64_t *rows[ROW_COUNT] = {stored->shape.size, at, box->offset, box->size};
  size_t dims = box->dim_count;
  Fragment *fragment = malloc(sizeof *fragment + ROW_COUNT * dims * sizeof(int64_t));
  if (!fragment)
    return TOOL_OUT_OF_MEMORY(error);
  *fragment = (Fragment){.file = stored->file, .file_offset = stored->offset, .term = term};
  for (size_t row = 0; row < ROW_COUNT; row++)
    memcpy(fragment->numbers + row * dims, rows[row], dims * sizeof(int64_t));
  *(weight->fragments ? &weight->last_fragment->next : &weight->fragments) = fragment;
  weight->last_fragment = fragment;
  return true;
}

static void copy_row(const Fragment *fragment, int row, int dims, int64_t *out_numbers) {
  memcpy(out_numbers, fragment->numbers + row * dims, dims * sizeof *out_numbers);
}

void weight_destroy(Weight *weight) {
  if (!weight)
    return;
  for (Fragment *next, *fragment = weight->fragments; fragment; fragment = next) {
    next = fragment->next;
    free(fragment);
  }
  free(weight->name);
  free(weight);
}

bool weight_reader_open(const Weight *weight, WeightReader *out_reader, ToolError *error) {
  const Archive *archive = weight->archive;
  *out_reader = (WeightReader){.weight = weight};
  if (!archive->npz)
    return true;
  const StoredTensor *member = &out_reader->member;
  return npz_unpack(archive->npz, archive->file.path, weight->whole.offset, false,
                    &out_reader->unpacked, &out_reader->member, error) &&
         ((member->element == weight->whole.element &&
           dist_box_equal(&member->shape, &weight->whole.shape)) ||
          TOOL_FAIL(error, "%s has changed since the run began", archive->file.path));
}

void weight_reader_close(WeightReader *reader) {
  input_file_close(&reader->unpacked);
}

// Reads `part` of a fragment to its places among the elements of `box`.
static bool read_part(const Weight *weight, const Fragment *fragment, const DistBox *part,
                      const DistBox *box, char *out_elements, ToolError *error) {
  int dims = part->dim_count;
  StoredTensor stored = weight->whole;
  stored.file = fragment->file;
  stored.offset = fragment->file_offset;
  copy_row(fragment, ROW_STORED_SIZE, dims, stored.shape.size);
  int64_t distance[DIST_MAX_DIMS] = {0};
  for (int dim = 0; dim < dims; dim++)
    distance[dim] =
        fragment->numbers[ROW_AT * dims + dim] - fragment->numbers[ROW_OFFSET * dims + dim];
  size_t size = stored.element->bytes;
  DistBoxRuns runs = dist_box_runs(part, box);
  if (runs.left == 1) {
    DistBox source = dist_box_moved(part, distance);
    return stored_tensor_read(&stored, &source, out_elements + runs.start * size, error);
  }
  char *elements = malloc(SLAB_ELEMENTS * size);
  bool ok = elements || TOOL_OUT_OF_MEMORY(error);
  for (DistSlabs slabs = dist_slabs_of(part, SLAB_ELEMENTS); ok && !slabs.done;
       dist_slabs_next(&slabs)) {
    DistBox slab = dist_box_moved(&slabs.slab, part->offset),
            source = dist_box_moved(&slab, distance);
    ok = stored_tensor_read(&stored, &source, elements, error);
    if (ok)
      dist_box_scatter(&slab, elements, box, size, out_elements);
  }
  free(elements);
  return ok;
}

typedef struct Boxes {
  DistBox *items;
  size_t count, capacity;
} Boxes;

static bool push(Boxes *boxes, const DistBox *box, ToolError *error) {
  if (boxes->count == boxes->capacity) {
    DistBox *items = reallocarray(boxes->items, 2 * boxes->count + 1, sizeof *items);
    if (!items)
      return TOOL_OUT_OF_MEMORY(error);
    boxes->items = items;
    boxes->capacity = 2 * boxes->count + 1;
  }
  boxes->items[boxes->count++] = *box;
  return true;
}

// Replaces a box by those that surround `hole` within it. The boxes before it stay in place.
static bool cut_out(Boxes *boxes, size_t index, const DistBox *hole, ToolError *error) {
  DistBox rest = boxes->items[index];
  boxes->items[index] = boxes->items[--boxes->count];
  for (int dim = 0; dim < rest.dim_count; dim++) {
    int64_t hole_end = hole->offset[dim] + hole->size[dim];
    int64_t sides[2][2] = {{rest.offset[dim], hole->offset[dim]},
                           {hole_end, rest.offset[dim] + rest.size[dim]}};
    for (int side = 0; side < 2; side++) {
      rest.offset[dim] = sides[side][0];
      rest.size[dim] = sides[side][1] - sides[side][0];
      if (rest.size[dim] > 0 && !push(boxes, &rest, error))
        return false;
    }
    rest.offset[dim] = hole->offset[dim];
    rest.size[dim] = hole->size[dim];
  }
  return true;
}

static bool refuse_gap(const Weight *weight, const DistBox *gap, ToolError *error) {
  char text[DIST_MAX_DIMS * 44] = "", *at = text;
  for (int dim = 0; dim < gap->dim_count; dim++)
    at += sprintf(at, "%s%" PRId64 ":%" PRId64, dim ? ", " : "", gap->offset[dim],
                  gap->offset[dim] + gap->size[dim]);
  return TOOL_FAIL(error, "%s holds a piece of \"%s\", but no file that was read holds its [%s]",
                   weight->archive->file.path, weight->name, text);
}

// Reads a box that is not empty of one term, in the weight's own type.
static bool read_term(const WeightReader *reader, int term, const DistBox *box, void *out_elements,
                      ToolError *error) {
  const Weight *weight = reader->weight;
  if (weight->archive->npz)
    return stored_tensor_read(&reader->member, box, out_elements, error);
  Boxes lacking = {0};
  DistBox held = *box, part = *box;
  bool ok = push(&lacking, box, error);
  for (const Fragment *fragment = weight->fragments; ok && fragment && lacking.count;
       fragment = fragment->next) {
    copy_row(fragment, ROW_OFFSET, held.dim_count, held.offset);
    copy_row(fragment, ROW_SIZE, held.dim_count, held.size);
    for (size_t i = fragment->term == term ? lacking.count : 0; ok && i-- > 0;)
      if (dist_box_intersect(&held, &lacking.items[i], &part))
        ok = read_part(weight, fragment, &part, box, out_elements, error) &&
             cut_out(&lacking, i, &part, error);
  }
  ok = ok && (lacking.count == 0 || refuse_gap(weight, lacking.items, error));
  free(lacking.items);
  return ok;
}

static bool read_reduced(const WeightReader *reader, const DistBox *slab, Total *totals,
                         void *out_elements, ToolError *error) {
  const Terms *terms = &reader->weight->terms;
  const DistElementInfo *element = reader->weight->whole.element;
  int64_t count = dist_box_volume(slab);
  for (int term = 0; term < terms->count; term++) {
    if (!read_term(reader, term, slab, out_elements, error))
      return false;
    if (terms->count > 1)
      terms_add(terms, term, element, out_elements, count, totals);
  }
  if (terms->count > 1)
    terms_finish(terms, element, totals, count, out_elements);
  return true;
}

static bool convert(WeightReader *reader, const void *elements, int64_t count,
                    const DistElementInfo *element, void *out_elements, ToolError *error) {
  const Weight *weight = reader->weight;
  if (dist_convert(weight->whole.element, elements, count, element, out_elements))
    return true;
  reader->overflowed = true;
  return dist_element_is_float(dist_element_real(element)->type) ||
         TOOL_FAIL(error, "\"%s\" in %s has an integer that %s cannot hold", weight->name,
                   weight->archive->file.path, element->name);
}

bool weight_read(WeightReader *reader, const DistBox *box, const DistElementInfo *element,
                 void *out_elements, ToolError *error) {
  const Weight *weight = reader->weight;
  bool converts = !stored_tensor_is(&weight->whole, element);
  int64_t volume = dist_box_volume(box);
  if (volume == 0)
    return true;
  if (!converts && weight->terms.count == 1)
    return read_term(reader, 0, box, out_elements, error);
  int64_t most = volume < SLAB_ELEMENTS ? volume : SLAB_ELEMENTS;
  Total *totals = malloc(most * TOTALS_PER_ELEMENT * sizeof *totals);
  char *stored = malloc(most * weight->whole.element->bytes), *next = out_elements;
  bool ok = (totals && stored) || TOOL_OUT_OF_MEMORY(error);
  for (DistSlabs slabs = dist_slabs_of(box, most); ok && !slabs.done; dist_slabs_next(&slabs)) {
    DistBox slab = dist_box_moved(&slabs.slab, box->offset);
    int64_t count = dist_box_volume(&slab);
    ok = read_reduced(reader, &slab, totals, converts ? stored : next, error) &&
         (!converts || convert(reader, stored, count, element, next, error));
    next += count * element->bytes;
  }
  free(totals);
  free(stored);
  return ok;
}
