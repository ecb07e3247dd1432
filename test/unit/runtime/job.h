// A session with buffers for all its tensors, driven through the public API on any back end.
#ifndef DIST_TEST_UNIT_RUNTIME_JOB_H
#define DIST_TEST_UNIT_RUNTIME_JOB_H

#include "test/unit/runtime/builder.h"
#include "test/unit/runtime/elements.h"

enum { JOB_MAX_RANKS = 64, JOB_MAX_TENSORS = 48 };

typedef struct JobTensor {
  void *buffer; // the session's kind of memory
  void *host;   // a result's, as last fetched
  int64_t count;
} JobTensor;

typedef struct Job {
  DistrtProgram *program;
  DistrtSession *session, *shared;
  int first_rank, end_rank;
  JobTensor arguments[JOB_MAX_RANKS][JOB_MAX_TENSORS], results[JOB_MAX_RANKS][JOB_MAX_TENSORS];
} Job;

#define EACH_RANK(job, rank) for (int(rank) = (job)->first_rank; (rank) < (job)->end_rank; (rank)++)

// Takes over the builder. The back end is DISTRT_TEST_BACKEND's, and tracing is on. With
// DISTRT_TEST_SHARE, the session shares the connections of another, made through a transport.
Job *job_create(Builder *builder, double timeout_seconds);
void job_destroy(Job *job);

// Element i of a rank's argument, as the two functions below fill it.
double job_input(const Job *job, int rank, int argument, int64_t i);
// Every `?` becomes `dynamic_size`.
void job_bind_argument(Job *job, int rank, int argument, int64_t dynamic_size);
void job_bind_arguments(Job *job, int64_t dynamic_size);
// Prepares, and binds buffers that hold a pattern no test expects.
void job_bind_results(Job *job);
// Copies the results to the host.
void job_fetch(Job *job);
// All of the above, around one run.
void job_call(Job *job, int64_t dynamic_size);

double job_output(const Job *job, int rank, int result, int64_t i);
void job_expect(const Job *job, int rank, int result, int64_t i, double expected);
// Element i of an argument, reduced over some ranks.
double job_reduced(const Job *job, const List *ranks, DistrtReduce reduce, int argument, int64_t i);

#endif
