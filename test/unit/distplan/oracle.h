// Runs a planned program on the local back end, and checks it element by element.
#ifndef DIST_TEST_UNIT_DISTPLAN_ORACLE_H
#define DIST_TEST_UNIT_DISTPLAN_ORACLE_H

#include "test/unit/suite.h"

#include <distplan.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

#define OK(call)                                                                                   \
  do {                                                                                             \
    DistrtStatus ok_status = (call);                                                               \
    if (ok_status)                                                                                 \
      ck_abort_msg("%s: %s", #call, distrt_status_message(ok_status));                             \
  } while (0)

enum { MOST_RANKS = 40 };

typedef struct Outcome {
  int64_t sent[MOST_RANKS], received[MOST_RANKS], most_scratch, across;
  char ops[256]; // rank 0's, such as "dist.allgather=1 "
} Outcome;

int64_t volume(int dim_count, const int64_t *shape);

// The row-major index in the whole tensor of a piece's element.
int64_t whole_index(int dim_count, const int64_t *whole, const int64_t *offsets,
                    const int64_t *shape, int64_t element);

// An element's value follows from its tensor's name and its place. Partial tensors must be f32.
Outcome run_and_check(const DistrtProgram *program);

// Also builds and destroys the plan.
Outcome run_plan(Distplan *plan);

#endif
