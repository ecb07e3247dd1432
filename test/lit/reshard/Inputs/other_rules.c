// Gathers rows by routes of its own, and refuses tensors of one dim.
#include <dist/rule.h>

static bool is_suitable(DistRequest *request) {
  return dist_request_suits(request, "s_to_r");
}

static bool plan_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  if (dist_request_dim_count(request) != 2)
    return dist_request_fail(request, "by_hand takes matrices only");
  const DistLayout *src = dist_request_src(request);
  bool ok = dist_plan_begin_moves(plan, request);
  for (int64_t from = 0; ok && from < dist_layout_rank_count(src); from++) {
    int64_t offsets[2], sizes[2];
    ok = dist_request_piece(request, src, from, offsets, sizes);
    for (int64_t to = 0; ok && to < dist_layout_rank_count(src); to++)
      ok = (from != cur_rank && to != cur_rank) ||
           dist_plan_move(plan, offsets, sizes, &from, 1, to);
  }
  return ok;
}

const char *dist_register_rules(DistRegistry *registry) {
  return dist_registry_add(
      registry, &(DistRule){.name = "by_hand", .is_suitable = is_suitable, .plan = plan_steps});
}
