// The whole compiler, from source files to a program and the accounts of it. Errors go to standard
// error with their locations, and the function that met one returns false or NULL.
#ifndef DIST_PASSES_DRIVER_COMPILE_H
#define DIST_PASSES_DRIVER_COMPILE_H

#include "passes/common/options.h"

#include <stdio.h>

typedef struct DistCompileJob {
  // One global program, or one lowered file for each rank. "-" is standard input.
  const char *const *paths;
  size_t path_count;
  DistOptions options;
  const char *schedule, *checkpoint; // as dist-opt spells them; NULL leaves `options` as it is
  bool cuda;
  const char *target_cpu;              // NULL for this machine's
  bool explains;                       // whether dist_compilation_explain will be called
  struct DistInstruments *instruments; // optional: from dist_instruments_create
  // Optional. A NULL activity means that a diagnostic is about to be printed.
  void (*progress)(void *state, const char *activity, int64_t done, int64_t total);
  void *progress_state;
} DistCompileJob;

typedef struct DistCompilation DistCompilation;

// Lowers, checks and plans every rank. The job must outlive the result.
DistCompilation *dist_compile(const DistCompileJob *job);
void dist_compilation_destroy(DistCompilation *compilation);

// Compiles the kernels and writes the .distprog file. Call it at most once, before the others.
bool dist_compilation_write_program(DistCompilation *compilation, FILE *stream);
bool dist_compilation_write_report(DistCompilation *compilation, FILE *stream);
bool dist_compilation_write_listing(DistCompilation *compilation, FILE *stream);
// Either stream may be NULL. Call it at most once.
bool dist_compilation_explain(DistCompilation *compilation, FILE *text, FILE *html);

#endif
