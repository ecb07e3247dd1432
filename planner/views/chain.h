// A chain of views: values that only rearrange, repeat, pad or cast the elements of its sources.
// None of them is stored but the sources and the targets.
//
// Each function adds a value and returns its number. An operand is an earlier value's number, and
// shapes are static. When memory runs out the pool says so, and further calls do nothing.
#ifndef DIST_PLANNER_VIEWS_CHAIN_H
#define DIST_PLANNER_VIEWS_CHAIN_H

#include "core/layout.h"
#include "core/map.h"

// A box of a value, and where its elements are among an operand's, in row-major order.
typedef struct DistChainPart {
  size_t operand;
  DistBox box;
  int64_t offset, strides[DIST_MAX_DIMS];
} DistChainPart;

typedef enum DistChainKind {
  DIST_CHAIN_SOURCE,
  DIST_CHAIN_FILL,
  DIST_CHAIN_SAME, // the operand's elements in the same order, in any shape and type
  DIST_CHAIN_PARTS,
} DistChainKind;

typedef struct DistChainValue {
  DistChainKind kind;
  DistShape shape;
  size_t operand;           // of SAME; for a source, its number among the sources
  const DistLayout *layout; // of a source
  uint64_t fill;            // as bits
  DIST_VECTOR(DistChainPart) parts;
  int roundings; // the most casts that are not exact, on any path to it
} DistChainValue;

typedef struct DistChainTarget {
  size_t value;
  const DistLayout *layout;
} DistChainTarget;

// Zero-initialise it and set `pool`. Layouts are borrowed and have no partials. A move can
// round an element only once.
typedef struct DistChain {
  DistPool *pool;
  DIST_VECTOR(DistChainValue) values;
  DIST_VECTOR(DistChainTarget) targets;
  size_t source_count;
} DistChain;

size_t dist_chain_source(DistChain *chain, const DistShape *shape, const DistLayout *layout);
size_t dist_chain_fill(DistChain *chain, const DistShape *shape, uint64_t bits);
// A reshape, a cast or both.
size_t dist_chain_same(DistChain *chain, size_t operand, const DistShape *shape);
// Dim d of the view, of `sizes[d]`, runs along the operand's dim `along[d]`, or along none if that
// is -1: a transpose or a broadcast.
size_t dist_chain_permute(DistChain *chain, size_t operand, const DistShape *shape,
                          const int *along);
// These two take an offset, a size and a positive step for each dim of the whole.
size_t dist_chain_slice(DistChain *chain, size_t whole, const DistBox *box, const int64_t *steps);
size_t dist_chain_insert(DistChain *chain, size_t part, size_t whole, const DistBox *box,
                         const int64_t *steps);
size_t dist_chain_concat(DistChain *chain, const size_t *operands, size_t count, int dim);

void dist_chain_add_target(DistChain *chain, size_t value, const DistLayout *layout);

// A copy in another pool, or NULL when that runs out.
const DistChain *dist_chain_copy(DistPool *pool, const DistChain *chain);

// Adds numbers that are equal only for equal chains. Layouts count by their addresses.
void dist_chain_spell(const DistChain *chain, DistPool *pool, DistKey *key);

// Whether every value of one type is a value of the other.
bool dist_cast_is_exact(DistElementType from, DistElementType to);

#endif
