// A short spelling for reshards in tests: "8x?x4 f32", "2x4 S0,Psum", "2@3,1 S1:1".
#ifndef DIST_TEST_UNIT_PLAN_CASES_H
#define DIST_TEST_UNIT_PLAN_CASES_H

#include "planner/reshard/planner.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct Case {
  DistShape shape;
  DistLayout src, dst;
} Case;

// A scalar is just its element type.
DistShape parse_shape(const char *text);

// Axis sizes, then ranks after an @ as a list or as "first..", then placements.
DistLayout parse_layout(DistPool *pool, const char *text);
Case parse_case(DistPool *pool, const char *shape, const char *src, const char *dst);

const char *case_text(DistPool *pool, const Case *reshard);
int64_t case_world(const Case *reshard);
DistRequest *case_request(DistPool *pool, const Case *reshard, const DistPlanOptions *options);

// Fail the test if the planner does.
DistSummary summarize(DistRequest *request);
DistSteps plan_rank(DistPool *pool, DistRequest *request, int64_t rank);

#endif
