#include "passes/explain/names.h"

#include "core/text.h"
#include "passes/views/cone.h"

static void add_argument(DistNames *names, MlirValue argument) {
  MlirAttribute name = dist_function_attr(
      mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(argument)), DIST_ARGUMENT,
      (size_t)mlirBlockArgumentGetArgNumber(argument), DIST_ATTR_NAME);
  if (!DIST_IS_NULL(name))
    (void)DIST_PUSH(names->pool, &names->list, mlirStringAttrGetValue(name));
}

void dist_names_add(DistNames *names, MlirValue value) {
  // Each of a long chain's values may be asked for, which would take quadratic time.
  enum { MOST_STEPS = 1 << 12 };
  DIST_VECTOR(MlirValue) pending = {0};
  (void)DIST_PUSH(names->pool, &pending, value);
  for (int step = 0; step < MOST_STEPS && pending.count > 0; step++) {
    value = pending.items[--pending.count];
    if (dist_map_get(&names->seen, &value, sizeof value) ||
        !dist_map_put(names->pool, &names->seen, &value, sizeof value, names))
      continue;
    if (mlirValueIsABlockArgument(value)) {
      add_argument(names, value);
      continue;
    }
    intptr_t first = 0;
    for (intptr_t at = (intptr_t)dist_moved_operands(value, &first); at-- > 0;)
      (void)DIST_PUSH(names->pool, &pending,
                      mlirOperationGetOperand(dist_value_owner(value), first + at));
  }
}

const char *dist_names_text(DistPool *pool, const DistNames *names, size_t most) {
  const char *text = "";
  for (size_t at = 0; at < names->list.count && at < most; at++)
    text = dist_text(pool, "%s%s%s", text, at ? ", " : "",
                     dist_string_text(pool, names->list.items[at]));
  return names->list.count > most
             ? dist_text(pool, "%s and %zu more", text, names->list.count - most)
             : text;
}
