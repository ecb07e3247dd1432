#include "planner/reshard/registry.h"

#include "core/text.h"
#include "planner/reshard/rules/rules.h"

#include <stdlib.h>
#include <string.h>

struct DistRegistry {
  DistPool pool;
  DIST_VECTOR(const DistRule *) rules;
};

DistRules dist_builtin_rules(void) {
#define ADDRESS(name) &dist_rule_##name,
  static const DistRule *const RULES[] = {DIST_BUILTIN_RULES(ADDRESS)};
#undef ADDRESS
  return (DistRules){RULES, sizeof RULES / sizeof *RULES};
}

DistRegistry *dist_registry_create(void) {
  return calloc(1, sizeof(DistRegistry));
}

void dist_registry_destroy(DistRegistry *registry) {
  if (registry)
    dist_pool_release(&registry->pool);
  free(registry);
}

const char *dist_registry_add(DistRegistry *registry, const DistRule *rule) {
  if (!registry || !rule)
    return "dist_registry_add needs a registry and a rule, not NULL";
  DistPool *pool = &registry->pool;
  if (!rule->name || !*rule->name)
    return "a rule needs a name";
  if (!rule->is_suitable || !rule->plan)
    return dist_text(pool, "rule '%s' needs both is_suitable and plan", rule->name);
  if (dist_registry_find(registry, rule->name))
    return dist_text(pool, "there is already a rule named '%s'; choose another name", rule->name);
  DistRule *copy = dist_pool_copy(pool, rule, 1, sizeof *rule);
  if (copy)
    copy->name = dist_pool_format(pool, "%s", rule->name);
  return copy && copy->name && DIST_PUSH(pool, &registry->rules, copy) ? NULL : "out of memory";
}

DistRules dist_registry_user_rules(const DistRegistry *registry) {
  return registry ? (DistRules){registry->rules.items, registry->rules.count} : (DistRules){0};
}

static const DistRule *find(DistRules rules, const char *name) {
  for (size_t i = 0; i < rules.count; i++)
    if (strcmp(rules.items[i]->name, name) == 0)
      return rules.items[i];
  return NULL;
}

const DistRule *dist_registry_find(const DistRegistry *registry, const char *name) {
  const DistRule *rule = find(dist_builtin_rules(), name);
  return rule ? rule : find(dist_registry_user_rules(registry), name);
}
