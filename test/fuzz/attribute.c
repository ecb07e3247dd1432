// The input is the text of an attribute. One that parses must print as text that parses back to
// it, and is then verified as the layout of several types.
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/Diagnostics.h>
#include <string.h>

#include "passes/driver/source.h"
#include "test/fuzz/target.h"

// A context keeps every attribute that it has seen, so it is replaced now and then.
enum { INPUTS_FOR_A_CONTEXT = 2000 };

static MlirLogicalResult ignore(MlirDiagnostic diagnostic, void *unused) {
  (void)diagnostic, (void)unused;
  return mlirLogicalResultSuccess();
}

static MlirContext current_context(void) {
  static MlirContext context;
  static unsigned inputs;
  if (inputs++ % INPUTS_FOR_A_CONTEXT == 0) {
    if (context.ptr)
      mlirContextDestroy(context);
    context = dist_context_create();
    mlirContextAttachDiagnosticHandler(context, ignore, NULL, NULL);
  }
  return context;
}

static void append(MlirStringRef text, void *stream) {
  fwrite(text.data, 1, text.length, stream);
}

// The caller frees it.
static char *printed(MlirAttribute attribute) {
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  REQUIRE(stream);
  mlirAttributePrint(attribute, append, stream);
  REQUIRE(fclose(stream) == 0);
  return text;
}

static void verify_as_layout(MlirContext context, const char *attribute) {
  static const char *const types[] = {"tensor<5x?x0xf32>", "tensor<i1>", "tensor<9xi8>"};
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    char *text;
    REQUIRE(asprintf(&text, "func.func @f(%%x: %s {dist.layout = %s}) { return }", types[i],
                     attribute) > 0);
    MlirModule module = mlirModuleCreateParse(context, mlirStringRefCreate(text, strlen(text)));
    if (module.ptr)
      mlirModuleDestroy(module);
    free(text);
  }
}

static MlirAttribute parse(MlirContext context, const char *text) {
  return mlirAttributeParseGet(context, mlirStringRefCreate(text, strlen(text)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char prefix[] = "#dist";
  if (size < strlen(prefix) || memcmp(data, prefix, strlen(prefix)) != 0)
    return 0;
  // The tools pass their input through the same guard.
  DistPool pool = {0};
  DistSourceError error;
  char *text = DIST_NEW(&pool, char, size + 1);
  REQUIRE(text);
  DistSource source = {.name = "fuzz", .bytes = memcpy(text, data, size), .size = size};
  MlirContext context = current_context();
  MlirAttribute attribute =
      dist_source_clean(&pool, &source, &error) ? parse(context, source.bytes) : (MlirAttribute){0};
  if (attribute.ptr) {
    char *canonical = printed(attribute);
    REQUIRE(mlirAttributeEqual(attribute, parse(context, canonical)));
    verify_as_layout(context, canonical);
    free(canonical);
  }
  dist_pool_release(&pool);
  return 0;
}
