#include "tools/dist-run/match.h"

#include <string.h>

static bool shape_fits(const Shape *shape, const Shape *wanted) {
  bool fits = shape->dims == wanted->dims;
  for (int dim = 0; fits && dim < shape->dims; dim++)
    fits = wanted->size[dim] < 0 || wanted->size[dim] == shape->size[dim];
  return fits;
}

// The least that lets the stored type feed `element`; over LEEWAY_CAST if none does.
static int leeway_needed(const StoredTensor *stored, const Element *element) {
  if (stored->element == element)
    return LEEWAY_NONE;
  Conversion conversion =
      stored->element ? element_conversion(stored->element, element) : CONVERSION_REFUSED;
  return conversion == CONVERSION_EXACT  ? LEEWAY_EXACT
         : conversion == CONVERSION_CAST ? LEEWAY_CAST
                                         : LEEWAY_CAST + 1;
}

// NumPy has no bfloat16, so people save its bits as one of these.
static bool is_16_bit_integer(const StoredTensor *stored) {
  static const char *const names[] = {"i16", "U16", "'<u2'", "'>u2'"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strcmp(stored->type_name, names[i]) == 0)
      return true;
  return false;
}

static void advise(const StoredTensor *stored, const Element *element, Leeway leeway,
                   ToolError *out_advice) {
  bool castable = leeway == LEEWAY_EXACT && leeway_needed(stored, element) == LEEWAY_CAST;
  bool bits = is_16_bit_integer(stored) && element_is_float(element);
  const char *name = element->numpy_name;
  if (bits && element->size == 2)
    tool_error_set(out_advice, "if those are its bits, view it as %s and save that", name);
  else if (bits)
    tool_error_set(out_advice,
                   "if those are the bits of bf16, view it as ml_dtypes.bfloat16 first; then "
                   "convert it to %s%s",
                   name, castable ? ". For true integers, pass --cast-params" : "");
  else
    tool_error_set(out_advice, "convert it to %s%s", name,
                   castable ? ", or pass --cast-params to have that done on load" : "");
}

bool match_argument(const StoredTensor *stored, const Shape *wanted, const char *whose,
                    Leeway leeway, Value *argument, ToolError *error) {
  const Element *element = argument->element;
  bool fits = shape_fits(&stored->shape, wanted);
  if (!fits || leeway_needed(stored, element) > (int)leeway) {
    ToolError advice = {""};
    if (fits)
      advise(stored, element, leeway, &advice);
    return TOOL_FAIL(error, "%s%s must be tensor<%s>, but %s holds tensor<%s>%s%s", whose,
                     argument->label, shape_text(wanted, element->name).chars, stored->file->path,
                     shape_text(&stored->shape, stored->type_name).chars, fits ? "; " : "",
                     advice.message);
  }
  for (int dim = 0; dim < wanted->dims; dim++)
    if (wanted->size[dim] < 0)
      argument->shape.size[dim] = stored->shape.size[dim];
  return true;
}
