#include "test/unit/runtime/job.h"

#include "test/unit/runtime/file_transport.h"

#include <stdlib.h>
#include <string.h>

Job *job_create(Builder *builder, double timeout_seconds) {
  Job *job = calloc(1, sizeof *job);
  if (!job)
    abort();
  job->program = builder_load(builder);
  DistrtOptions options = {.size = sizeof options,
                           .backend = getenv("DISTRT_TEST_BACKEND"),
                           .timeout_seconds = timeout_seconds,
                           .trace = true};
  if (getenv("DISTRT_TEST_SHARE")) {
    options.transport = file_transport();
    expect_ok(distrt_session_create(job->program, &options, &job->shared));
    options.share_with = job->shared;
  }
  expect_ok(distrt_session_create(job->program, &options, &job->session));
  job->first_rank = distrt_session_first_rank(job->session);
  job->end_rank = job->first_rank + distrt_session_rank_count(job->session);
  return job;
}

static void release(Job *job, JobTensor *tensor) {
  distrt_buffer_free(job->session, tensor->buffer);
  free(tensor->host);
  *tensor = (JobTensor){0};
}

void job_destroy(Job *job) {
  EACH_RANK(job, rank) {
    for (int i = 0; i < JOB_MAX_TENSORS; i++) {
      release(job, &job->arguments[rank][i]);
      release(job, &job->results[rank][i]);
    }
  }
  distrt_session_destroy(job->session);
  distrt_session_destroy(job->shared);
  distrt_program_destroy(job->program);
  free(job);
}

// Returns the size in bytes.
static size_t allocate(Job *job, const DistrtTensor *info, const int64_t *shape,
                       JobTensor *tensor) {
  release(job, tensor);
  tensor->count = 1;
  for (int d = 0; d < info->dim_count; d++)
    tensor->count *= shape[d];
  size_t bytes = (size_t)tensor->count * distrt_type_size(info->type);
  expect_ok(distrt_buffer_allocate(job->session, bytes, &tensor->buffer));
  tensor->host = malloc(bytes + 1);
  if (!tensor->host)
    abort();
  memset(tensor->host, 0x5a, bytes);
  return bytes;
}

double job_input(const Job *job, int rank, int argument, int64_t i) {
  return element_sample(distrt_program_argument(job->program, argument)->type,
                        (uint64_t)rank * JOB_MAX_TENSORS + (uint64_t)argument, i);
}

void job_bind_argument(Job *job, int rank, int argument, int64_t dynamic_size) {
  const DistrtTensor *info = distrt_program_argument(job->program, argument);
  const DistrtPiece *piece = distrt_tensor_piece(info, rank);
  if (!piece)
    return;
  int64_t shape[DISTRT_MAX_DIMS] = {0};
  for (int d = 0; d < info->dim_count; d++)
    shape[d] = piece->shape[d] == DISTRT_DYNAMIC ? dynamic_size : piece->shape[d];
  JobTensor *tensor = &job->arguments[rank][argument];
  size_t bytes = allocate(job, info, shape, tensor);
  for (int64_t i = 0; i < tensor->count; i++)
    element_set(info->type, tensor->host, i, job_input(job, rank, argument, i));
  expect_ok(distrt_buffer_write(job->session, tensor->buffer, tensor->host, bytes));
  expect_ok(distrt_session_bind_argument(job->session, rank, argument, tensor->buffer, info->type,
                                         info->dim_count, shape));
}

void job_bind_arguments(Job *job, int64_t dynamic_size) {
  EACH_RANK(job, rank) {
    for (int i = 0; i < distrt_program_argument_count(job->program); i++)
      job_bind_argument(job, rank, i, dynamic_size);
  }
}

void job_bind_results(Job *job) {
  expect_ok(distrt_session_prepare(job->session));
  EACH_RANK(job, rank) {
    for (int i = 0; i < distrt_program_result_count(job->program); i++) {
      const DistrtTensor *info = distrt_program_result(job->program, i);
      if (!distrt_tensor_piece(info, rank))
        continue;
      int64_t shape[DISTRT_MAX_DIMS] = {0};
      expect_ok(distrt_session_result_shape(job->session, rank, i, shape));
      JobTensor *tensor = &job->results[rank][i];
      size_t bytes = allocate(job, info, shape, tensor);
      expect_ok(distrt_buffer_write(job->session, tensor->buffer, tensor->host, bytes));
      expect_ok(distrt_session_bind_result(job->session, rank, i, tensor->buffer, bytes));
    }
  }
}

void job_fetch(Job *job) {
  EACH_RANK(job, rank) {
    for (int i = 0; i < distrt_program_result_count(job->program); i++) {
      JobTensor *tensor = &job->results[rank][i];
      size_t size = distrt_type_size(distrt_program_result(job->program, i)->type);
      expect_ok(distrt_buffer_read(job->session, tensor->buffer, (size_t)tensor->count * size,
                                   tensor->host));
    }
  }
}

void job_call(Job *job, int64_t dynamic_size) {
  job_bind_arguments(job, dynamic_size);
  job_bind_results(job);
  expect_ok(distrt_session_run(job->session));
  job_fetch(job);
}

double job_output(const Job *job, int rank, int result, int64_t i) {
  if (i >= job->results[rank][result].count)
    ck_abort_msg("rank %d's result %d has no element %ld", rank, result, (long)i);
  return element_get(distrt_program_result(job->program, result)->type,
                     job->results[rank][result].host, i);
}

// Check's own assertions write to a file even when they pass, which is too slow for each element.
void job_expect(const Job *job, int rank, int result, int64_t i, double expected) {
  DistrtType type = distrt_program_result(job->program, result)->type;
  double got = job_output(job, rank, result, i);
  if (got != element_round(type, expected))
    ck_abort_msg("rank %d, result %d (%s), element %ld: %g, not %g", rank, result,
                 distrt_type_name(type), (long)i, got, expected);
}

double job_reduced(const Job *job, const List *ranks, DistrtReduce reduce, int argument,
                   int64_t i) {
  double value = job_input(job, (int)ranks->at[0], argument, i);
  for (size_t m = 1; m < ranks->count; m++)
    value = element_reduce(reduce, value, job_input(job, (int)ranks->at[m], argument, i));
  return value;
}
