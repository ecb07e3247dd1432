#include "test/unit/plan/cases.h"

#include "core/text.h"

#include <check.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int64_t take_number(const char **text) {
  char *end;
  int64_t number = strtoll(*text, &end, 10);
  ck_assert_msg(end != *text, "expected a number at '%s'", *text);
  *text = end;
  return number;
}

static bool take(const char **text, char expected) {
  bool found = **text == expected;
  *text += found;
  return found;
}

DistShape parse_shape(const char *text) {
  DistShape shape = {0};
  while (isdigit((unsigned char)*text) || *text == '?') {
    shape.dims[shape.dim_count++] = take(&text, '?') ? DIST_DYNAMIC : take_number(&text);
    ck_assert(take(&text, 'x') || take(&text, ' '));
  }
  ck_assert(dist_element_parse(text, strlen(text), &shape.element));
  return shape;
}

static const int64_t *take_ranks(DistPool *pool, const char **text, int64_t count) {
  int64_t *ranks = DIST_NEW(pool, int64_t, (size_t)count);
  ranks[0] = take_number(text);
  bool counts_up = take(text, '.') && take(text, '.');
  for (int64_t i = 1; i < count; i++)
    ranks[i] = !counts_up && take(text, ',') ? take_number(text) : ranks[i - 1] + 1;
  return ranks;
}

static DistPlacement take_placement(const char **text) {
  DistPlacement placement = {.kind = DIST_REPLICATE};
  if (take(text, 'S')) {
    placement = (DistPlacement){.kind = DIST_SHARD, .dim = take_number(text)};
    placement.order = take(text, ':') ? take_number(text) : 0;
  } else if (take(text, 'P')) {
    size_t length = strcspn(*text, ",");
    placement.kind = DIST_PARTIAL;
    ck_assert(dist_reduce_parse(*text, length, &placement.reduce));
    *text += length;
  } else {
    ck_assert(take(text, 'R'));
  }
  return placement;
}

DistLayout parse_layout(DistPool *pool, const char *text) {
  DistLayout layout = {0};
  do
    layout.mesh.sizes[layout.mesh.axis_count++] = take_number(&text);
  while (take(&text, 'x'));
  if (take(&text, '@'))
    layout.mesh.ranks = take_ranks(pool, &text, dist_mesh_size(&layout.mesh));
  for (int axis = 0; axis < layout.mesh.axis_count; axis++) {
    ck_assert(take(&text, axis ? ',' : ' '));
    layout.placements[axis] = take_placement(&text);
  }
  ck_assert_str_eq(text, "");
  return layout;
}

Case parse_case(DistPool *pool, const char *shape, const char *src, const char *dst) {
  return (Case){parse_shape(shape), parse_layout(pool, src), parse_layout(pool, dst)};
}

const char *case_text(DistPool *pool, const Case *reshard) {
  return dist_text(pool, "%s from %s to %s", dist_shape_text(pool, &reshard->shape),
                   dist_layout_text(pool, &reshard->src), dist_layout_text(pool, &reshard->dst));
}

int64_t case_world(const Case *reshard) {
  int64_t src = dist_mesh_highest_rank(&reshard->src.mesh);
  int64_t dst = dist_mesh_highest_rank(&reshard->dst.mesh);
  return 1 + (src > dst ? src : dst);
}

DistRequest *case_request(DistPool *pool, const Case *reshard, const DistPlanOptions *options) {
  DistRequest *request =
      dist_request_create(pool, &reshard->shape, &reshard->src, &reshard->dst, options);
  ck_assert_ptr_nonnull(request);
  return request;
}

DistSummary summarize(DistRequest *request) {
  DistSummary summary = {0};
  if (!dist_request_summarize(request, &summary))
    ck_abort_msg("%s", dist_request_error(request));
  return summary;
}

DistSteps plan_rank(DistPool *pool, DistRequest *request, int64_t rank) {
  DistSteps steps = {0};
  if (!dist_request_plan(request, rank, pool, &steps))
    ck_abort_msg("%s", dist_request_error(request));
  return steps;
}
