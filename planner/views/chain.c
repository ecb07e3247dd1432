#include "planner/views/chain.h"

static int roundings_of(const DistChain *chain, size_t value) {
  return chain->pool->exhausted ? 0 : chain->values.items[value].roundings;
}

static size_t add(DistChain *chain, DistChainValue value) {
  for (size_t at = 0; at < value.parts.count; at++)
    if (roundings_of(chain, value.parts.items[at].operand) > value.roundings)
      value.roundings = roundings_of(chain, value.parts.items[at].operand);
  return DIST_PUSH(chain->pool, &chain->values, value) ? chain->values.count - 1 : 0;
}

static DistShape shape_of(const DistChain *chain, size_t value) {
  return chain->pool->exhausted ? (DistShape){0} : chain->values.items[value].shape;
}

static int64_t stride_of(const DistShape *shape, int dim) {
  return dist_sizes_volume(shape->dims + dim + 1, shape->dim_count - dim - 1);
}

static DistShape shape_of_box(DistElementType element, const DistBox *box) {
  DistShape shape = {element, .dim_count = box->dim_count};
  for (int dim = 0; dim < box->dim_count; dim++)
    shape.dims[dim] = box->size[dim];
  return shape;
}

// `box` of the value has the elements of an operand with as many dims, from `first` on.
static void add_part(DistChain *chain, DistChainValue *value, const DistBox *box, size_t operand,
                     const int64_t *first, const int64_t *steps) {
  DistShape shape = shape_of(chain, operand);
  DistChainPart part = {operand, .box = *box};
  for (int dim = 0; dim < shape.dim_count; dim++) {
    part.offset += first ? first[dim] * stride_of(&shape, dim) : 0;
    part.strides[dim] = (steps && box->size[dim] > 1 ? steps[dim] : 1) * stride_of(&shape, dim);
  }
  if (dist_box_volume(box) > 0)
    (void)DIST_PUSH(chain->pool, &value->parts, part);
}

size_t dist_chain_source(DistChain *chain, const DistShape *shape, const DistLayout *layout) {
  return add(chain,
             (DistChainValue){DIST_CHAIN_SOURCE, *shape, chain->source_count++, .layout = layout});
}

size_t dist_chain_fill(DistChain *chain, const DistShape *shape, uint64_t bits) {
  return add(chain, (DistChainValue){DIST_CHAIN_FILL, *shape, .fill = bits});
}

size_t dist_chain_same(DistChain *chain, size_t operand, const DistShape *shape) {
  bool rounds = !dist_cast_is_exact(shape_of(chain, operand).element, shape->element);
  return add(chain, (DistChainValue){DIST_CHAIN_SAME, *shape, .operand = operand,
                                     .roundings = roundings_of(chain, operand) + rounds});
}

size_t dist_chain_permute(DistChain *chain, size_t operand, const DistShape *shape,
                          const int *along) {
  DistShape from = shape_of(chain, operand);
  DistChainValue value = {DIST_CHAIN_PARTS, .shape = *shape};
  DistChainPart part = {operand, .box = dist_shape_box(shape)};
  value.shape.element = from.element;
  for (int dim = 0; dim < shape->dim_count; dim++)
    part.strides[dim] = along[dim] < 0 ? 0 : stride_of(&from, along[dim]);
  if (dist_box_volume(&part.box) > 0)
    (void)DIST_PUSH(chain->pool, &value.parts, part);
  return add(chain, value);
}

size_t dist_chain_slice(DistChain *chain, size_t whole, const DistBox *box, const int64_t *steps) {
  DistChainValue value = {DIST_CHAIN_PARTS,
                          .shape = shape_of_box(shape_of(chain, whole).element, box)};
  DistBox all = dist_shape_box(&value.shape);
  add_part(chain, &value, &all, whole, box->offset, steps);
  return add(chain, value);
}

// What lies around the box is cut into slabs, before and after it in each dim.
static size_t insert_box(DistChain *chain, size_t part, size_t whole, const DistBox *box) {
  DistChainValue value = {DIST_CHAIN_PARTS, .shape = shape_of(chain, whole)};
  DistShape shape = shape_of_box(value.shape.element, box);
  add_part(chain, &value, box, dist_chain_same(chain, part, &shape), NULL, NULL);
  DistBox rest = dist_shape_box(&value.shape);
  for (int dim = 0; dim < rest.dim_count; dim++) {
    rest.size[dim] = box->offset[dim];
    add_part(chain, &value, &rest, whole, rest.offset, NULL);
    rest.offset[dim] = box->offset[dim] + box->size[dim];
    rest.size[dim] = value.shape.dims[dim] - rest.offset[dim];
    add_part(chain, &value, &rest, whole, rest.offset, NULL);
    rest.offset[dim] = box->offset[dim];
    rest.size[dim] = box->size[dim];
  }
  return add(chain, value);
}

// Interleaves `part` with the whole's own elements along one dim, whose step thereby becomes 1.
// Seen as [outer, size, step, inner], the part has index 0 of the third dim.
static size_t interleave(DistChain *chain, size_t part, size_t whole, DistBox *box, int64_t *steps,
                         int dim) {
  DistElementType element = shape_of(chain, whole).element;
  int64_t outer = dist_sizes_volume(box->size, dim), size = box->size[dim], step = steps[dim];
  int64_t inner = dist_sizes_volume(box->size + dim + 1, box->dim_count - dim - 1);
  steps[dim] = 1;
  box->size[dim] = (size - 1) * step + 1;
  DistShape periods = {element, 4, {outer, size, step, inner}};
  DistShape rows = {element, 3, {outer, size * step, inner}};
  DistBox window = {3, .size = {outer, box->size[dim], inner}};
  size_t mixed = insert_box(chain, dist_chain_slice(chain, whole, box, steps),
                            dist_chain_fill(chain, &rows, 0), &window);
  mixed = insert_box(chain, part, dist_chain_same(chain, mixed, &periods),
                     &(DistBox){4, .size = {outer, size, 1, inner}});
  return dist_chain_slice(chain, dist_chain_same(chain, mixed, &rows), &window, NULL);
}

size_t dist_chain_insert(DistChain *chain, size_t part, size_t whole, const DistBox *box,
                         const int64_t *steps) {
  if (dist_box_volume(box) == 0)
    return whole;
  DistBox dense = *box;
  int64_t left[DIST_MAX_DIMS];
  for (int dim = 0; dim < box->dim_count; dim++)
    left[dim] = steps && box->size[dim] > 1 ? steps[dim] : 1;
  for (int dim = 0; dim < box->dim_count; dim++)
    if (left[dim] > 1)
      part = interleave(chain, part, whole, &dense, left, dim);
  return insert_box(chain, part, whole, &dense);
}

size_t dist_chain_concat(DistChain *chain, const size_t *operands, size_t count, int dim) {
  DistChainValue value = {DIST_CHAIN_PARTS, .shape = shape_of(chain, operands[0])};
  DistBox box = dist_shape_box(&value.shape);
  for (size_t at = 0; at < count; at++) {
    box.size[dim] = shape_of(chain, operands[at]).dims[dim];
    add_part(chain, &value, &box, operands[at], NULL, NULL);
    box.offset[dim] += box.size[dim];
  }
  value.shape.dims[dim] = box.offset[dim];
  return add(chain, value);
}

void dist_chain_add_target(DistChain *chain, size_t value, const DistLayout *layout) {
  (void)DIST_PUSH(chain->pool, &chain->targets, (DistChainTarget){value, layout});
}

const DistChain *dist_chain_copy(DistPool *pool, const DistChain *chain) {
  DistChain copy = {pool, .source_count = chain->source_count};
  for (size_t at = 0; at < chain->values.count; at++) {
    DistChainValue value = chain->values.items[at];
    value.parts.capacity = value.parts.count;
    if (value.parts.count > 0)
      value.parts.items =
          dist_pool_copy(pool, value.parts.items, value.parts.count, sizeof(DistChainPart));
    (void)DIST_PUSH(pool, &copy.values, value);
  }
  for (size_t at = 0; at < chain->targets.count; at++)
    (void)DIST_PUSH(pool, &copy.targets, chain->targets.items[at]);
  return pool->exhausted ? NULL : dist_pool_copy(pool, &copy, 1, sizeof copy);
}

void dist_chain_spell(const DistChain *chain, DistPool *pool, DistKey *key) {
  dist_key_add(pool, key, (int64_t)chain->values.count);
  for (size_t at = 0; at < chain->values.count; at++) {
    const DistChainValue *value = &chain->values.items[at];
    size_t dim_count = (size_t)value->shape.dim_count;
    const int64_t traits[] = {value->kind,
                              value->shape.element,
                              (int64_t)dim_count,
                              (int64_t)value->operand,
                              (intptr_t)value->layout,
                              (int64_t)value->fill,
                              (int64_t)value->parts.count};
    dist_key_add_all(pool, key, traits, sizeof traits / sizeof *traits);
    dist_key_add_all(pool, key, value->shape.dims, dim_count);
    for (size_t index = 0; index < value->parts.count; index++) {
      const DistChainPart *part = &value->parts.items[index];
      dist_key_add_all(pool, key, (int64_t[]){(int64_t)part->operand, part->offset}, 2);
      dist_key_add_all(pool, key, part->box.offset, dim_count);
      dist_key_add_all(pool, key, part->box.size, dim_count);
      dist_key_add_all(pool, key, part->strides, dim_count);
    }
  }
  for (size_t at = 0; at < chain->targets.count; at++) {
    dist_key_add(pool, key, (int64_t)chain->targets.items[at].value);
    dist_key_add(pool, key, (intptr_t)chain->targets.items[at].layout);
  }
}

bool dist_cast_is_exact(DistElementType from, DistElementType to) {
  const DistElementInfo *narrow = dist_element_info(from), *wide = dist_element_info(to);
  return from == to || (wide->bytes > narrow->bytes &&
                        wide->format.exponent_bits >= narrow->format.exponent_bits);
}
