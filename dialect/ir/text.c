// Strings, printed forms and diagnostics.
#include "dialect/ir/glue.h"
#include "dialect/ir/ir.h"

#include <mlir-c/Diagnostics.h>
#include <string.h>

MlirStringRef dist_string_ref(const char *text) {
  return mlirStringRefCreate(text, strlen(text));
}

bool dist_string_is(MlirStringRef string, const char *text) {
  return string.length == strlen(text) && dist_string_starts_with(string, text);
}

bool dist_string_starts_with(MlirStringRef string, const char *prefix) {
  size_t length = strlen(prefix);
  return length == 0 || (string.length >= length && memcmp(string.data, prefix, length) == 0);
}

const char *dist_string_text(DistPool *pool, MlirStringRef string) {
  char *text = DIST_NEW(pool, char, string.length + 1);
  if (!text)
    return "?";
  if (string.length)
    memcpy(text, string.data, string.length);
  return text;
}

typedef struct Printout {
  DistPool *pool;
  DIST_VECTOR(char) text;
} Printout;

static void printout_append(MlirStringRef chunk, void *data) {
  Printout *printout = data;
  for (size_t i = 0; i < chunk.length; i++)
    if (!DIST_PUSH(printout->pool, &printout->text, chunk.data[i]))
      return;
}

static const char *printout_finish(Printout *printout) {
  return DIST_PUSH(printout->pool, &printout->text, '\0') ? printout->text.items : "?";
}

const char *dist_type_text(DistPool *pool, MlirType type) {
  Printout printout = {.pool = pool};
  mlirTypePrint(type, printout_append, &printout);
  return printout_finish(&printout);
}

const char *dist_attr_text(DistPool *pool, MlirAttribute attr) {
  Printout printout = {.pool = pool};
  mlirAttributePrint(attr, printout_append, &printout);
  return printout_finish(&printout);
}

const char *dist_location_text(DistPool *pool, MlirLocation location) {
  MlirLocation position = dist_glue_first_position(location);
  if (DIST_IS_NULL(position))
    return "<unknown>";
  MlirStringRef file = mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(position));
  const char *text = dist_pool_format(pool, "%.*s:%d", (int)file.length, file.data,
                                      mlirLocationFileLineColRangeGetStartLine(position));
  return text ? text : "?";
}

__attribute__((format(printf, 3, 0))) static void emit(void (*send)(MlirLocation, const char *),
                                                       MlirLocation location, const char *format,
                                                       va_list arguments) {
  DistPool pool = {0};
  const char *message = dist_pool_vformat(&pool, format, arguments);
  send(location, message ? message : "out of memory");
  dist_pool_release(&pool);
}

bool dist_error(MlirLocation location, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  emit(mlirEmitError, location, format, arguments);
  va_end(arguments);
  return false;
}

bool dist_op_error(MlirOperation op, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  emit(mlirEmitError, mlirOperationGetLocation(op), format, arguments);
  va_end(arguments);
  return false;
}

void dist_warning(MlirLocation location, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  emit(dist_glue_emit_warning, location, format, arguments);
  va_end(arguments);
}
