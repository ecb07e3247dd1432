// The built-in rules. Each is the file of its name and one line here.
#ifndef DIST_PLANNER_RESHARD_RULES_RULES_H
#define DIST_PLANNER_RESHARD_RULES_RULES_H

#include "include/dist/rule.h"

// Among rules of equal cost, the first wins.
#define DIST_BUILTIN_RULES(RULE)                                                                   \
  RULE(identity)                                                                                   \
  RULE(r_to_s)                                                                                     \
  RULE(r_to_p)                                                                                     \
  RULE(s_to_p)                                                                                     \
  RULE(p_to_r)                                                                                     \
  RULE(p_to_s)                                                                                     \
  RULE(s_to_r)                                                                                     \
  RULE(s_to_s)                                                                                     \
  RULE(same_status)                                                                                \
  RULE(nd_mesh)                                                                                    \
  RULE(sub_mesh)                                                                                   \
  RULE(spread)                                                                                     \
  RULE(exchange)

#define DIST_DECLARE_RULE(name) extern const DistRule dist_rule_##name;
DIST_BUILTIN_RULES(DIST_DECLARE_RULE)
// It has no rivals, and is not offered to users' rules.
DIST_DECLARE_RULE(dynamic)
#undef DIST_DECLARE_RULE

// The cost of a rule that moves nothing between ranks.
static inline bool dist_rule_is_free(DistRequest *request, DistCost *cost) {
  (void)request;
  (void)cost;
  return true;
}

#endif
