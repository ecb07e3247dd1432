#include "tools/dist-run/match.h"

static bool shape_fits(const DistBox *shape, const DistBox *wanted) {
  bool fits = shape->dim_count == wanted->dim_count;
  for (int dim = 0; fits && dim < shape->dim_count; dim++)
    fits = wanted->size[dim] < 0 || wanted->size[dim] == shape->size[dim];
  return fits;
}

static bool is_integer(const DistElementInfo *element) {
  return element->element_class == DIST_CLASS_SIGNED ||
         element->element_class == DIST_CLASS_UNSIGNED;
}

// NumPy has neither bfloat16 nor 8-bit floats, so people save their bits as integers.
static bool may_be_bits(const DistElementInfo *from, const DistElementInfo *to) {
  return is_integer(from) && dist_element_is_float(to->type) &&
         (from->bytes == 2 || (from->bytes == 1 && to->bytes == 1));
}

static bool holds_every_value(const DistElementInfo *from, const DistElementInfo *to) {
  if (from->type == DIST_I1)
    return to->type != DIST_F8E8M0FNU; // which has no zero
  return to->bytes > from->bytes && to->format.exponent_bits >= from->format.exponent_bits &&
         (from->element_class != DIST_CLASS_SIGNED || to->element_class != DIST_CLASS_UNSIGNED);
}

// The least that lets the stored type feed `to`; over LEEWAY_CAST if none does.
static int leeway_needed(const StoredTensor *stored, const DistElementInfo *to) {
  const DistElementInfo *from = stored->element;
  if (stored_tensor_is(stored, to))
    return LEEWAY_NONE;
  if (!from || stored->untyped || !dist_can_convert(from, to))
    return LEEWAY_CAST + 1;
  if (may_be_bits(from, to))
    return LEEWAY_CAST + (to->bytes <= from->bytes);
  return holds_every_value(from, to) ? LEEWAY_EXACT : LEEWAY_CAST;
}

static void advise(const StoredTensor *stored, const DistElementInfo *element, Leeway leeway,
                   ToolError *out_advice) {
  bool castable = leeway == LEEWAY_EXACT && leeway_needed(stored, element) == LEEWAY_CAST;
  bool bits = stored->element && may_be_bits(stored->element, element);
  const char *name = element->numpy_name;
  if (stored->untyped)
    tool_error_set(out_advice,
                   "the file does not say which 8-bit float that is, so convert it to %s", name);
  else if (bits && element->bytes == stored->element->bytes)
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

bool match_argument(const StoredTensor *stored, const DistBox *wanted, const char *whose,
                    Leeway leeway, Value *argument, ToolError *error) {
  const DistElementInfo *element = argument->element;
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
  for (int dim = 0; dim < wanted->dim_count; dim++)
    if (wanted->size[dim] < 0)
      argument->shape.size[dim] = stored->shape.size[dim];
  return true;
}
