// A rule for a network whose all-to-all is slow: to cut a small tensor on another dim, gather it
// and slice. Build it as a library for --rules, or as a dist-opt that has the rule built in.
#include <dist/opt.h>
#include <dist/rule.h>
#include <stdio.h>

enum { MOST_ELEMENTS = 1024 };

static bool is_suitable(DistRequest *request) {
  int64_t elements = 1;
  for (int dim = 0; dim < dist_request_dim_count(request); dim++) {
    if (dist_request_dims(request)[dim] == DIST_DYNAMIC)
      return false;
    elements *= dist_request_dims(request)[dim];
  }
  return elements <= MOST_ELEMENTS && dist_layout_axis_count(dist_request_src(request)) == 1 &&
         dist_request_suits(request, "s_to_s");
}

static bool plan_steps(DistRequest *request, int64_t cur_rank, DistPlan *plan) {
  (void)cur_rank; // the rules that do the work look at it
  const DistLayout *src = dist_request_src(request);
  const DistLayout *dst = dist_request_dst(request);
  const DistLayout *whole = dist_request_replicated(request, src, 0);
  return dist_plan_delegate(plan, dist_request_between(request, src, whole), "s_to_r") &&
         dist_plan_delegate(plan, dist_request_between(request, whole, dst), "r_to_s");
}

const char *dist_register_rules(DistRegistry *registry) {
  const DistRule rule = {
      .name = "gather_and_slice", .is_suitable = is_suitable, .plan = plan_steps};
  return dist_registry_add(registry, &rule);
}

// A library needs no main.
int main(int argc, char **argv) {
  DistRegistry *rules = dist_registry_create();
  const char *problem = rules ? dist_register_rules(rules) : "out of memory";
  if (problem)
    fprintf(stderr, "my-opt: %s\n", problem);
  int status = problem ? 1 : dist_opt_main(argc, argv, rules);
  dist_registry_destroy(rules);
  return status;
}
