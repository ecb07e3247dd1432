#include "planner/program/size.h"

// A product of more factors than this is kept as it was written, and not put in order.
enum { MOST_SORTED_FACTORS = 32 };

static DistSize intern(DistSizes *sizes, DistSizeOp op, DistSize left, DistSize right) {
  const int64_t key[] = {op, left, right};
  const DistSize *known = dist_map_get(&sizes->index, key, sizeof key);
  if (known)
    return *known;
  DistSize size = -1 - (DistSize)sizes->entries.count;
  DistSizeEntry entry = {.op = op, .left = left, .right = right, .resolved = size};
  entry.open = op == DIST_SIZE_RECEIVED || (left < 0 && dist_size_entry(sizes, left)->open) ||
               (right < 0 && dist_size_entry(sizes, right)->open);
  DistSize *stored = dist_pool_copy(sizes->pool, &size, 1, sizeof size);
  if (!stored || !DIST_PUSH(sizes->pool, &sizes->entries, entry) ||
      !dist_map_put(sizes->pool, &sizes->index, key, sizeof key, stored))
    return 0;
  return size;
}

static DistSize refuse(DistSizes *sizes) {
  sizes->invalid = true;
  return 0;
}

DistSize dist_size_of_integer(DistSizes *sizes, int64_t value) {
  if (value == INT64_MIN)
    return refuse(sizes);
  return value >= 0 ? value : intern(sizes, DIST_SIZE_SUBTRACT, 0, -value);
}

bool dist_size_as_integer(const DistSizes *sizes, DistSize size, int64_t *out_value) {
  if (dist_size_is_constant(size)) {
    *out_value = size;
    return true;
  }
  const DistSizeEntry *entry = dist_size_entry(sizes, size);
  if (entry->op != DIST_SIZE_SUBTRACT || entry->left != 0 || !dist_size_is_constant(entry->right))
    return false;
  *out_value = -entry->right;
  return true;
}

bool dist_size_fold(DistSizeOp op, int64_t left, int64_t right, int64_t *out_value) {
  switch (op) {
  case DIST_SIZE_ADD:
    return !__builtin_add_overflow(left, right, out_value);
  case DIST_SIZE_SUBTRACT:
    return !__builtin_sub_overflow(left, right, out_value);
  case DIST_SIZE_MULTIPLY:
    return !__builtin_mul_overflow(left, right, out_value);
  case DIST_SIZE_FLOOR_DIVIDE:
  case DIST_SIZE_CEIL_DIVIDE: {
    if (right == 0 || (left == INT64_MIN && right == -1))
      return false;
    bool inexact = left % right != 0, negative = (left < 0) != (right < 0);
    int correction = op == DIST_SIZE_FLOOR_DIVIDE ? -(inexact && negative) : inexact && !negative;
    *out_value = left / right + correction;
    return true;
  }
  case DIST_SIZE_MIN:
    *out_value = left < right ? left : right;
    return true;
  case DIST_SIZE_MAX:
    *out_value = left > right ? left : right;
    return true;
  case DIST_SIZE_EQUAL:
    *out_value = left == right;
    return true;
  case DIST_SIZE_LESS:
    *out_value = left < right;
    return true;
  default:
    return false;
  }
}

int64_t dist_size_factor(const DistSizes *sizes, DistSize size, DistSize *out_rest) {
  if (dist_size_is_constant(size)) {
    *out_rest = 1;
    return size;
  }
  const DistSizeEntry *entry = dist_size_entry(sizes, size);
  bool scaled = entry->op == DIST_SIZE_MULTIPLY && dist_size_is_constant(entry->left);
  *out_rest = scaled ? entry->right : size;
  return scaled ? entry->left : 1;
}

static DistSize scale(DistSizes *sizes, int64_t constant, DistSize rest) {
  if (constant == 0 || rest == 1)
    return constant;
  return constant == 1 ? rest : intern(sizes, DIST_SIZE_MULTIPLY, constant, rest);
}

// Inserts the factors of a product, which has no constant one, into a sorted list.
static bool insert_factors(const DistSizes *sizes, DistSize product, DistSize *list,
                           size_t *count) {
  while (product != 1) {
    const DistSizeEntry *entry = dist_size_entry(sizes, product);
    bool last = entry->op != DIST_SIZE_MULTIPLY;
    DistSize factor = last ? product : entry->left;
    product = last ? 1 : entry->right;
    if (*count == MOST_SORTED_FACTORS)
      return false;
    size_t place = (*count)++;
    for (; place > 0 && list[place - 1] > factor; place--)
      list[place] = list[place - 1];
    list[place] = factor;
  }
  return true;
}

// A product is a constant times a sorted chain of the other factors.
static DistSize multiply(DistSizes *sizes, DistSize left, DistSize right) {
  int64_t constant;
  if (__builtin_mul_overflow(dist_size_factor(sizes, left, &left),
                             dist_size_factor(sizes, right, &right), &constant))
    return refuse(sizes);
  if (left == 1 || right == 1)
    return scale(sizes, constant, left == 1 ? right : left);
  DistSize factors[MOST_SORTED_FACTORS];
  size_t count = 0;
  if (!insert_factors(sizes, left, factors, &count) ||
      !insert_factors(sizes, right, factors, &count))
    return scale(sizes, constant, intern(sizes, DIST_SIZE_MULTIPLY, left, right));
  DistSize chain = 1;
  for (size_t index = 0; index < count && chain != 0; index++)
    chain = index ? intern(sizes, DIST_SIZE_MULTIPLY, factors[index], chain) : factors[index];
  return chain ? scale(sizes, constant, chain) : 0;
}

// For operands that are not both constants.
static DistSize simplify(DistSizes *sizes, DistSizeOp op, DistSize left, DistSize right) {
  DistSize left_rest, right_rest;
  int64_t left_times = dist_size_factor(sizes, left, &left_rest);
  int64_t right_times = dist_size_factor(sizes, right, &right_rest);
  bool alike = left_rest == right_rest;
  int64_t times;
  switch (op) {
  case DIST_SIZE_MULTIPLY:
    return multiply(sizes, left, right);
  case DIST_SIZE_ADD:
  case DIST_SIZE_SUBTRACT:
    if (right == 0 || (left == 0 && op == DIST_SIZE_ADD))
      return right == 0 ? left : right;
    if (alike && dist_size_fold(op, left_times, right_times, &times) && times >= 0)
      return scale(sizes, times, left_rest);
    break;
  case DIST_SIZE_FLOOR_DIVIDE:
  case DIST_SIZE_CEIL_DIVIDE:
    if (right == 0)
      return refuse(sizes);
    if (right_rest == 1 && left_times % right_times == 0)
      return scale(sizes, left_times / right_times, left_rest);
    break;
  default:
    if (left == right)
      return op == DIST_SIZE_MIN || op == DIST_SIZE_MAX ? left : op == DIST_SIZE_EQUAL;
  }
  bool commutes =
      op == DIST_SIZE_ADD || op == DIST_SIZE_MIN || op == DIST_SIZE_MAX || op == DIST_SIZE_EQUAL;
  return commutes && left < right ? intern(sizes, op, right, left) : intern(sizes, op, left, right);
}

DistSize dist_size_apply(DistSizes *sizes, DistSizeOp op, DistSize left, DistSize right) {
  int64_t one, other, value;
  if (!dist_size_as_integer(sizes, left, &one) || !dist_size_as_integer(sizes, right, &other))
    return simplify(sizes, op, left, right);
  return dist_size_fold(op, one, other, &value) ? dist_size_of_integer(sizes, value)
                                                : refuse(sizes);
}

DistSize dist_size_add(DistSizes *sizes, DistSize left, DistSize right) {
  return dist_size_apply(sizes, DIST_SIZE_ADD, left, right);
}

DistSize dist_size_multiply(DistSizes *sizes, DistSize left, DistSize right) {
  return dist_size_apply(sizes, DIST_SIZE_MULTIPLY, left, right);
}

DistSize dist_size_product(DistSizes *sizes, const DistSize *factors, size_t count) {
  // An empty tensor's other dims may multiply to more than fits.
  for (size_t index = 0; index < count; index++)
    if (factors[index] == 0)
      return 0;
  DistSize product = 1;
  for (size_t index = 0; index < count; index++)
    product = dist_size_multiply(sizes, product, factors[index]);
  return product;
}

DistSize dist_size_of_argument(DistSizes *sizes, int64_t argument, int64_t dim) {
  return intern(sizes, DIST_SIZE_DIM, argument, dim);
}

DistSize dist_size_received(DistSizes *sizes) {
  return intern(sizes, DIST_SIZE_RECEIVED, (DistSize)sizes->entries.count, 0);
}

DistSize dist_size_resolve(DistSizes *sizes, DistSize size) {
  if (dist_size_is_constant(size))
    return size;
  size_t index = (size_t)(-1 - size);
  const DistSizeEntry entry = sizes->entries.items[index]; // a copy, as the table may move
  if (!entry.open || entry.resolved_at == sizes->unifications)
    return entry.resolved;
  if (entry.resolving)
    return refuse(sizes);
  sizes->entries.items[index].resolving = true;
  DistSize resolved = size;
  if (entry.resolved != size)
    resolved = dist_size_resolve(sizes, entry.resolved);
  else if (entry.op != DIST_SIZE_RECEIVED)
    resolved = dist_size_apply(sizes, entry.op, dist_size_resolve(sizes, entry.left),
                               dist_size_resolve(sizes, entry.right));
  DistSizeEntry *updated = &sizes->entries.items[index];
  updated->resolving = false;
  updated->resolved = resolved;
  updated->resolved_at = sizes->unifications;
  return resolved;
}

static bool is_unknown(const DistSizes *sizes, DistSize size) {
  return !dist_size_is_constant(size) && dist_size_entry(sizes, size)->op == DIST_SIZE_RECEIVED;
}

bool dist_size_unify(DistSizes *sizes, DistSize one, DistSize other) {
  one = dist_size_resolve(sizes, one);
  other = dist_size_resolve(sizes, other);
  if (one == other)
    return true;
  DistSize unknown = is_unknown(sizes, one) ? one : other;
  if (!is_unknown(sizes, unknown))
    return false;
  sizes->entries.items[-1 - unknown].resolved = unknown == one ? other : one;
  sizes->unifications++;
  return true;
}

DistSizeRange dist_size_chunk(DistSizes *sizes, DistSize whole, const DistWays *ways,
                              int64_t number) {
  DistSizeRange range = {0, whole};
  int64_t inner = dist_ways_pieces(ways);
  for (int i = 0; i < ways->count; i++) {
    inner /= ways->items[i];
    int64_t position = number / inner % ways->items[i];
    DistSize step =
        dist_size_apply(sizes, DIST_SIZE_FLOOR_DIVIDE,
                        dist_size_add(sizes, range.size, ways->items[i] - 1), ways->items[i]);
    DistSize start = dist_size_multiply(sizes, step, position);
    if (position > 0) {
      DistSize left = dist_size_apply(sizes, DIST_SIZE_SUBTRACT, range.size, start);
      step = dist_size_apply(sizes, DIST_SIZE_MAX,
                             dist_size_apply(sizes, DIST_SIZE_MIN, step, left), 0);
      start = dist_size_apply(sizes, DIST_SIZE_MIN, range.size, start);
    }
    range = (DistSizeRange){dist_size_add(sizes, range.begin, start), step};
  }
  return range;
}
