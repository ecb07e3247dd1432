// Seeded choices for property tests.
#ifndef DIST_TEST_UNIT_DICE_H
#define DIST_TEST_UNIT_DICE_H

#include <stdint.h>

// From 0 to sides - 1.
static inline int roll(uint64_t *state, int sides) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (int)((*state >> 33) % (uint64_t)sides);
}

#endif
