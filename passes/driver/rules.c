#include "passes/driver/rules.h"

#include "core/text.h"
#include "planner/reshard/registry.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static const char *load(DistPool *pool, DistRegistry *registry, const char *path) {
  // Without a slash, dlopen would search the system's folders and not this one.
  void *library =
      dlopen(strchr(path, '/') ? path : dist_text(pool, "./%s", path), RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return dist_text(pool, "cannot load it as a library of rules: %s", dlerror());
  const char *(*add_rules)(DistRegistry *) = dlsym(library, "dist_register_rules");
  return add_rules ? add_rules(registry)
                   : "the library has no function dist_register_rules; define the one that "
                     "<dist/rule.h> declares";
}

DistRegistry *dist_rules_load(const DistRegistry *linked, const char *const *paths, size_t count) {
  DistPool pool = {0};
  DistRegistry *registry = dist_registry_create();
  DistRules rules = dist_registry_user_rules(linked);
  const char *place = "--rules", *problem = registry ? NULL : "out of memory";
  for (size_t i = 0; !problem && i < rules.count; i++)
    problem = dist_registry_add(registry, rules.items[i]);
  for (size_t i = 0; !problem && i < count; i++)
    problem = load(&pool, registry, place = paths[i]);
  if (problem) {
    fprintf(stderr, "%s: error: %s\n", place, problem);
    dist_registry_destroy(registry);
  }
  dist_pool_release(&pool);
  return problem ? NULL : registry;
}
