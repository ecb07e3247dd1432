// Contexts, and modules loaded into them.
#include "dialect/ir/glue.h"
#include "dialect/ir/ir.h"
#include "passes/driver/glue.h"
#include "passes/driver/source.h"

#include <mlir-c/Diagnostics.h>
#include <mlir-c/Dialect/Arith.h>
#include <mlir-c/Dialect/Func.h>
#include <mlir-c/Dialect/Linalg.h>
#include <mlir-c/Dialect/Math.h>
#include <mlir-c/Dialect/Tensor.h>
#include <mlir-c/RegisterEverything.h>
#include <stdio.h>
#include <string.h>

MlirDialectRegistry dist_dialects_create(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  dist_glue_register_dialect(registry);
  return registry;
}

void dist_hook_pass_dialects(MlirDialectRegistry registry) {
  dist_glue_register_dialect(registry);
  const MlirDialectHandle handles[] = {
      mlirGetDialectHandle__arith__(), mlirGetDialectHandle__func__(),
      mlirGetDialectHandle__linalg__(), mlirGetDialectHandle__math__(),
      mlirGetDialectHandle__tensor__()};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++)
    mlirDialectHandleInsertDialect(handles[i], registry);
}

static void write_chunk(MlirStringRef chunk, void *stream) {
  fwrite(chunk.data, 1, chunk.length, stream);
}

static void print_diagnostic(MlirDiagnostic diagnostic) {
  static const char *const severities[] = {[MlirDiagnosticError] = "error",
                                           [MlirDiagnosticWarning] = "warning",
                                           [MlirDiagnosticNote] = "note",
                                           [MlirDiagnosticRemark] = "remark"};
  MlirLocation position = dist_glue_first_position(mlirDiagnosticGetLocation(diagnostic));
  if (!DIST_IS_NULL(position)) {
    write_chunk(mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(position)), stderr);
    int line = mlirLocationFileLineColRangeGetStartLine(position);
    if (line > 0)
      fprintf(stderr, ":%d:%d", line, mlirLocationFileLineColRangeGetStartColumn(position));
    fputs(": ", stderr);
  }
  fprintf(stderr, "%s: ", severities[mlirDiagnosticGetSeverity(diagnostic)]);
  mlirDiagnosticPrint(diagnostic, write_chunk, stderr);
  fputc('\n', stderr);
}

static MlirLogicalResult handle_diagnostic(MlirDiagnostic diagnostic, void *unused) {
  (void)unused;
  print_diagnostic(diagnostic);
  for (intptr_t i = 0; i < mlirDiagnosticGetNumNotes(diagnostic); i++)
    print_diagnostic(mlirDiagnosticGetNote(diagnostic, i));
  return mlirLogicalResultSuccess();
}

MlirContext dist_context_create(void) {
  MlirDialectRegistry registry = dist_dialects_create();
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  static const char *const created[] = {"dist", "arith", "func", "linalg", "math", "tensor"};
  for (size_t i = 0; i < sizeof created / sizeof *created; i++)
    mlirContextGetOrLoadDialect(context, dist_string_ref(created[i]));
  mlirContextAttachDiagnosticHandler(context, handle_diagnostic, NULL, NULL);
  return context;
}

static void note_word_dialect(MlirStringRef chunk, void *is_found) {
  *(bool *)is_found |= memmem(chunk.data, chunk.length, "ialect", strlen("ialect")) != NULL;
}

// MLIR says only that it lacks a dialect, in words that depend on which op or attribute came first.
static MlirLogicalResult explain_stablehlo(MlirDiagnostic diagnostic, void *state) {
  static const char *const marks[] = {"stablehlo", "StableHLO", "vhlo", "mhlo", "sdy.sharding"};
  const DistSource *source = state;
  bool lacks_dialect = false;
  mlirDiagnosticPrint(diagnostic, note_word_dialect, &lacks_dialect);
  for (size_t i = 0; lacks_dialect && i < sizeof marks / sizeof *marks; i++) {
    if (!memmem(source->bytes, source->size, marks[i], strlen(marks[i])))
      continue;
    dist_error(mlirDiagnosticGetLocation(diagnostic),
               "this is StableHLO, and Dist takes linalg on tensors; write the jitted function "
               "with distrt.jax.export(function, *arguments), as in docs/exporting.md");
    return mlirLogicalResultSuccess();
  }
  return mlirLogicalResultFailure();
}

static MlirOperation parse(MlirContext context, DistSource *source) {
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(context, explain_stablehlo, source, NULL);
  MlirOperation module = dist_glue_parse_source(context, source->name,
                                                mlirStringRefCreate(source->bytes, source->size));
  mlirContextDetachDiagnosticHandler(context, handler);
  return module;
}

MlirOperation dist_source_load(MlirContext context, const char *path) {
  DistPool pool = {0};
  DistSource source;
  DistSourceError error;
  MlirOperation module = {0};
  if (dist_source_read(&pool, path, &source, &error))
    module = parse(context, &source);
  else
    dist_error(
        mlirLocationFileLineColGet(context, dist_string_ref(source.name), error.line, error.column),
        "%s", error.message);
  dist_pool_release(&pool);
  return module;
}
