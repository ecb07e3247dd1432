// Reads a program as people save it, for dist-opt and dist-compile alike.
#ifndef DIST_PASSES_DRIVER_SOURCE_H
#define DIST_PASSES_DRIVER_SOURCE_H

#include "core/pool.h"

#include <mlir-c/IR.h>

// Bytecode, or UTF-8 text that is safe to hand to MLIR's parser. A zero follows the last byte.
typedef struct DistSource {
  const char *name; // the path, or "<stdin>"
  const char *bytes;
  size_t size;
} DistSource;

typedef struct DistSourceError {
  const char *message;
  unsigned line, column; // 0 if it is about the whole file
} DistSourceError;

// Reads `path`, or standard input for "-". The source's name is set even on failure.
bool dist_source_read(DistPool *pool, const char *path, DistSource *out_source,
                      DistSourceError *out_error);

// The same for bytes already in memory. `source` must end in a zero, and is updated.
bool dist_source_clean(DistPool *pool, DistSource *source, DistSourceError *out_error);

// Every upstream dialect and ours, for the caller to destroy.
MlirDialectRegistry dist_dialects_create(void);

// A single-threaded context with that registry. Diagnostics go to standard error as
// "model.mlir:3:8: error: ...", unless a handler that the caller attaches takes them.
MlirContext dist_context_create(void);

// Reads, parses and verifies a file; null after an error, which goes to the context's diagnostics.
// Free the module with mlirOperationDestroy.
MlirOperation dist_source_load(MlirContext context, const char *path);

#endif
