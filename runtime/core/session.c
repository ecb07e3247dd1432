// Creates and destroys sessions, and keeps track of their failure.
#include "runtime/core/session.h"

#include "runtime/core/modules.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TIMEOUT_SECONDS 300.0
#define MAX_TIMEOUT_SECONDS 1e9

DistrtRankState *distrt_session_rank(const DistrtSession *session, int rank) {
  int first = session->placement.first_rank;
  return rank >= first && rank - first < session->placement.rank_count
             ? &session->ranks[rank - first]
             : NULL;
}

bool distrt_session_fail(DistrtSession *session, DistrtStatus status) {
  if (!status || atomic_exchange(&session->failed, true))
    return false;
  if (session->backend->abort)
    session->backend->abort(session->state, distrt_status_message(status));
  return true;
}

DistrtStatus distrt_session_fatal(DistrtSession *session, DistrtStatus status) {
  distrt_session_fail(session, status);
  return status;
}

DistrtStatus distrt_session_check(DistrtSession *session) {
  if (!session)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "the session is NULL");
  session->interrupt.caller = pthread_self();
  if (atomic_load(&session->watch.cancelled))
    return distrt_session_fatal(session, distrt_error(DISTRT_CANCELLED, "the run was cancelled"));
  if (atomic_load(&session->failed))
    return distrt_error(DISTRT_FAILED, "the session has failed; destroy it and create another");
  return NULL;
}

// A caller built with a newer header may pass a longer struct, if it leaves the rest at zero.
static DistrtStatus read_options(const DistrtOptions *given, DistrtOptions *out_options) {
  enum { FIRST_VERSION_BYTES = offsetof(DistrtOptions, rendezvous) + sizeof(char *) };
  if (given) {
    if (given->size < FIRST_VERSION_BYTES || given->size > 4096)
      return distrt_error(DISTRT_INVALID_ARGUMENT,
                          "the options' size is %zu; set it to sizeof(DistrtOptions)", given->size);
    for (size_t at = sizeof *given; at < given->size; at++)
      if (((const char *)given)[at])
        return distrt_error(DISTRT_INVALID_ARGUMENT,
                            "an option is set that libdistrt %s does not have", DIST_VERSION);
    memcpy(out_options, given, given->size < sizeof *given ? given->size : sizeof *given);
  }
  out_options->size = sizeof *out_options;
  if (!out_options->backend)
    out_options->backend = "local";
  if (!(out_options->timeout_seconds >= 0))
    return distrt_error(DISTRT_INVALID_ARGUMENT, "the timeout is %g s; it must be positive",
                        out_options->timeout_seconds);
  if (out_options->timeout_seconds == 0)
    out_options->timeout_seconds = DEFAULT_TIMEOUT_SECONDS;
  if (out_options->timeout_seconds > MAX_TIMEOUT_SECONDS)
    out_options->timeout_seconds = MAX_TIMEOUT_SECONDS;
  return NULL;
}

static DistrtStatus keep_text(DistrtSession *session, const char **text) {
  if (!*text)
    return NULL;
  size_t bytes = strlen(*text) + 1;
  char *copy = NULL;
  DISTRT_TAKE(&session->memory, copy, bytes);
  *text = memcpy(copy, *text, bytes);
  return NULL;
}

static DistrtStatus keep_transport(DistrtSession *session) {
  const DistrtTransport *given = session->options.transport;
  if (!given)
    return NULL;
  if (given->size < sizeof *given || !given->post || !given->test || !given->cancel)
    return distrt_error(DISTRT_INVALID_ARGUMENT,
                        "the option transport needs its size, post, test and cancel");
  if (given->rank < 0 || given->rank >= given->world || given->world > DISTRT_MAX_WORLD)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "the option transport has rank %d of %d",
                        given->rank, given->world);
  session->transport = *given;
  session->options.transport = &session->transport;
  return NULL;
}

static DistrtStatus find_shared(DistrtSession *session, const DistrtBackend *backend) {
  DistrtSession *other = session->options.share_with;
  if (!other)
    return NULL;
  if (other->backend != backend)
    return distrt_error(DISTRT_INVALID_ARGUMENT,
                        "a session on the %s back end cannot share with one on %s",
                        session->options.backend, other->options.backend);
  session->setup.shared = other->setup.shared ? other->setup.shared : other->state;
  return distrt_session_check(other);
}

static bool computes(const Distrt__Pb__Program *program) {
  return program->library && program->library->n_routines > 0;
}

static DistrtStatus open_backend(DistrtSession *session, const DistrtOptions *options) {
  const Distrt__Pb__Program *program = session->program->source;
  DISTRT_TRY(read_options(options, &session->options));
  DISTRT_TRY(keep_text(session, &session->options.backend));
  DISTRT_TRY(keep_text(session, &session->options.rendezvous));
  DISTRT_TRY(keep_transport(session));
  const DistrtBackend *backend = NULL;
  DISTRT_TRY(distrt_backend_find(session->options.backend, &backend));
  // A program that only moves data runs anywhere.
  if (computes(program) && (DistrtTarget)program->target != backend->target)
    return distrt_error(DISTRT_INVALID_ARGUMENT,
                        "the program's kernels cannot run on the %s back end; compile it with "
                        "--target %s",
                        session->options.backend,
                        backend->target == DISTRT_TARGET_CUDA ? "cuda" : "cpu");
  session->watch.timeout_ns = (int64_t)(session->options.timeout_seconds * 1e9);
  session->interrupt =
      (DistrtInterrupt){session->options.interrupted, session->options.interrupted_context,
                        &session->watch.cancelled, .caller = pthread_self()};
  session->watch.interrupt = session->options.interrupted ? &session->interrupt : NULL;
  session->setup = (DistrtBackendSetup){program, &session->options, .watch = &session->watch};
  DISTRT_TRY(find_shared(session, backend));
  DISTRT_TRY(backend->create(&session->setup, &session->placement, &session->state));
  session->backend = backend;
  return NULL;
}

static DistrtStatus gather_checksums(DistrtSession *session, uint64_t *out_all) {
  uint64_t *mine = NULL;
  DISTRT_TAKE(&session->memory, mine, (size_t)session->placement.rank_count);
  for (int i = 0; i < session->placement.rank_count; i++)
    mine[i] = session->program->checksum;
  return session->backend->allgather(session->state, "the start-up check", mine, sizeof *mine,
                                     out_all);
}

// Every process reaches the same verdict, so none needs to be told.
static DistrtStatus check_peers(DistrtSession *session) {
  int world = session->placement.world, needed = distrt_program_world_size(session->program);
  uint64_t *all = distrt_blocks_take(&session->memory, (size_t)world, sizeof *all);
  if (!all)
    return distrt_session_fatal(session, distrt_out_of_memory());
  DISTRT_TRY(distrt_session_fatal(session, gather_checksums(session, all)));
  for (int rank = 1; rank < world; rank++)
    if (all[rank] != all[0])
      return distrt_error(DISTRT_INVALID_ARGUMENT,
                          "ranks 0 and %d hold different programs (checksums %016" PRIx64
                          " and %016" PRIx64 "); give every rank the same file",
                          rank, all[0], all[rank]);
  if (world != needed)
    return distrt_error(DISTRT_INVALID_ARGUMENT,
                        "the program needs a world size of %d, but this job has %d process%s; "
                        "start one for each rank, as `mpirun -n %d` does",
                        needed, world, world == 1 ? "" : "es", needed);
  return NULL;
}

static DistrtStatus place_constant(DistrtSession *session, int index) {
  const ProtobufCBinaryData *constant = &session->program->source->constants[index];
  if (session->constants[index] || constant->len == 0)
    return NULL;
  if (!session->backend->allocate) {
    session->constants[index] = (char *)constant->data;
    return NULL;
  }
  void *buffer = NULL;
  DISTRT_TRY(distrt_buffer_allocate(session, constant->len, &buffer));
  session->constants[index] = buffer;
  return session->backend->write(session->state, buffer, constant->data, constant->len);
}

static DistrtStatus create_rank(DistrtSession *session, int index) {
  DistrtRankState *rank = &session->ranks[index];
  rank->shared = &session->shared[index];
  DISTRT_TRY(distrt_code_unpack(session->program->source, &session->program->appendix,
                                session->placement.first_rank + index, &rank->shared->code));
  const DistrtRankCode *code = &rank->shared->code;
  DISTRT_TAKE(&session->memory, rank->shared->buffers, (size_t)code->buffer_count);
  for (int i = 0; i < code->buffer_count; i++)
    if (code->buffers[i].kind == DISTRT__PB__BUFFER__KIND__CONSTANT) {
      DISTRT_TRY(place_constant(session, code->buffers[i].index));
      rank->constant_bytes += (int64_t)code->program->constants[code->buffers[i].index].len;
    }
  return distrt_report_create(session, rank);
}

static DistrtStatus load_kernels(DistrtSession *session) {
  const Distrt__Pb__Program *program = session->program->source;
  if (!computes(program) || session->backend->run)
    return NULL;
  DISTRT_TRY(distrt_cpu_library_load(program->library, &session->library));
  for (int i = 0; i < session->placement.rank_count; i++)
    DISTRT_TRY(distrt_cpu_runner_create(session->library, session->placement.ranks_on_host,
                                        &session->ranks[i].runner));
  return NULL;
}

// A rank with no instructions gets no thread, so gaps in a mesh's ranks cost little.
static DistrtStatus create_team(DistrtSession *session) {
  int size = 0;
  DISTRT_TAKE(&session->memory, session->member_ranks, (size_t)session->placement.rank_count);
  for (int i = 0; i < session->placement.rank_count; i++)
    if (i == 0 || session->shared[i].code.instruction_count > 0)
      session->member_ranks[size++] = i;
  return distrt_team_create(size, distrt_execute_rank, session, &session->team);
}

static DistrtStatus create_ranks(DistrtSession *session) {
  int count = session->placement.rank_count;
  DISTRT_TAKE(&session->memory, session->constants, session->program->source->n_constants);
  DISTRT_TAKE(&session->memory, session->shared, (size_t)count);
  DISTRT_TAKE(&session->memory, session->ranks, (size_t)count);
  for (int i = 0; i < count; i++)
    DISTRT_TRY(create_rank(session, i));
  DISTRT_TRY(distrt_bindings_create(session));
  DISTRT_TRY(create_team(session));
  DISTRT_TRY(distrt_shapes_create(session));
  return load_kernels(session);
}

DistrtStatus distrt_session_create(const DistrtProgram *program, const DistrtOptions *options,
                                   DistrtSession **out_session) {
  if (!program || !out_session)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "distrt_session_create was given NULL");
  *out_session = NULL;
  DistrtSession *session = calloc(1, sizeof *session);
  if (!session)
    return distrt_out_of_memory();
  session->program = program;
  DistrtStatus status = open_backend(session, options);
  if (!status)
    status = check_peers(session);
  if (!status)
    status = distrt_session_fatal(session, create_ranks(session));
  if (status)
    distrt_session_destroy(session);
  else
    *out_session = session;
  return status;
}

static void free_buffers(DistrtSession *session) {
  for (int i = 0; session->ranks && i < session->placement.rank_count; i++) {
    distrt_buffer_free(session, session->ranks[i].arena);
    distrt_cpu_runner_free(session->ranks[i].runner);
  }
  if (session->constants && session->backend->allocate)
    for (size_t i = 0; i < session->program->source->n_constants; i++)
      distrt_buffer_free(session, session->constants[i]);
}

void distrt_session_destroy(DistrtSession *session) {
  if (!session)
    return;
  distrt_team_destroy(session->team);
  if (session->backend) {
    // Tells the other processes of a cancellation that no call has seen.
    distrt_status_free(distrt_session_check(session));
    free_buffers(session);
    session->backend->destroy(session->state);
  }
  distrt_cpu_library_free(session->library);
  for (int i = 0; session->shared && i < session->placement.rank_count; i++)
    distrt_code_destroy(&session->shared[i].code);
  distrt_blocks_free(&session->memory);
  free(session);
}

int distrt_session_first_rank(const DistrtSession *session) {
  return session->placement.first_rank;
}

int distrt_session_rank_count(const DistrtSession *session) {
  return session->placement.rank_count;
}

void distrt_session_set_stream(DistrtSession *session, void *cuda_stream) {
  if (session)
    session->options.cuda_stream = cuda_stream;
}

void distrt_session_cancel(DistrtSession *session) {
  if (session)
    atomic_store(&session->watch.cancelled, true);
}
