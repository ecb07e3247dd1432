// A small program with most of the format in it, to damage or to starve of memory.
#ifndef DIST_TEST_UNIT_RUNTIME_SAMPLE_H
#define DIST_TEST_UNIT_RUNTIME_SAMPLE_H

#include "test/unit/runtime/builder.h"

// Three ranks, f32. Each has a copy, an allreduce, a wait, an allgather and an exchange, in that
// order. Its buffers are an argument of [4, 6] or [4, ?], a constant, a temporary and two results.
Builder *sample_program(bool dynamic);

// Creates a session and runs it once on buffers of just the right size, with 6 for each `?`. Unlike
// job.h, it returns errors. It gives up with one on tensors that are not small.
DistrtStatus sample_run(const DistrtProgram *program, double timeout_seconds);
DistrtStatus sample_load_and_run(const void *file, size_t bytes, double timeout_seconds);

#endif
