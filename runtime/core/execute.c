// Runs each rank's instructions in order.
#include "runtime/core/session.h"
#include "runtime/host/combine.h"

typedef struct Execution {
  DistrtSession *session;
  DistrtRankState *rank;
  int launched, awaited; // transfers
} Execution;

static DistrtStatus compute(const Execution *execution, const DistrtInstruction *instruction) {
  DistrtRank *shared = execution->rank->shared;
  const DistrtCompute *call = &instruction->compute;
  void *pointers[DISTRT_ROUTINE_MAX_ARGUMENTS];
  distrt_compute_pointers(call, shared->buffers, pointers);
  const char *failure =
      distrt_cpu_run(execution->rank->runner, call->routine, pointers, call->integers);
  return failure ? distrt_error(DISTRT_FAILED, "%s (on rank %d)", failure, shared->code.rank)
                 : NULL;
}

static void copy(const DistrtCopy *instruction, char *const *buffers) {
  if (!distrt_copy_is_idle(instruction, buffers))
    distrt_host_run_local_routes(instruction->routes, instruction->route_count, buffers);
}

static DistrtStatus wait_for(Execution *execution, const DistrtInstruction *transfer) {
  const DistrtSession *session = execution->session;
  DistrtRankState *rank = execution->rank;
  const DistrtRankCode *code = &rank->shared->code;
  if (transfer->transfer.index < execution->awaited)
    return NULL;
  DISTRT_TRY(session->backend->wait(session->state, rank->shared, transfer));
  int64_t now = rank->shared->events ? distrt_clock_ns() : 0;
  for (; execution->awaited <= transfer->transfer.index; execution->awaited++)
    if (rank->shared->events)
      rank->shared->events[code->transfers[execution->awaited] - code->instructions].end_ns = now;
  return NULL;
}

static DistrtStatus step(Execution *execution, const DistrtInstruction *instruction) {
  const DistrtSession *session = execution->session;
  const DistrtBackend *backend = session->backend;
  DistrtRank *shared = execution->rank->shared;
  if (instruction->kind == DISTRT_EVENT_WAIT)
    return wait_for(execution, instruction->awaited);
  if (instruction->kind == DISTRT_EVENT_TRANSFER) {
    execution->launched++;
    return backend->launch(session->state, shared, instruction);
  }
  if (instruction->kind == DISTRT_EVENT_COPY)
    copy(&instruction->copy, shared->buffers);
  else
    DISTRT_TRY(compute(execution, instruction));
  bool in_flight = execution->launched > execution->awaited;
  return in_flight && backend->progress ? backend->progress(session->state, shared) : NULL;
}

// Until the device has said when they ran, the events all have the time of their queueing.
static DistrtStatus queue_on_device(DistrtSession *session, DistrtRankState *rank) {
  DistrtRank *shared = rank->shared;
  rank->event_count = shared->events ? (size_t)shared->code.instruction_count : 0;
  int64_t now = shared->events ? distrt_clock_ns() : 0;
  for (size_t i = 0; i < rank->event_count; i++)
    shared->events[i].start_ns = shared->events[i].end_ns = now;
  return session->backend->run(session->state, shared);
}

static DistrtStatus execute(DistrtSession *session, DistrtRankState *rank) {
  DistrtRank *shared = rank->shared;
  Execution execution = {session, rank, 0, 0};
  shared->traffic = (DistrtTraffic){0};
  rank->event_count = 0;
  if (session->backend->begin)
    DISTRT_TRY(session->backend->begin(session->state, shared));
  for (int i = 0; i < shared->code.instruction_count; i++) {
    // Another thread's failure is the one to report.
    if (atomic_load_explicit(&session->failed, memory_order_relaxed))
      return NULL;
    if (atomic_load_explicit(&session->watch.cancelled, memory_order_relaxed))
      return distrt_error(DISTRT_CANCELLED, "the run was cancelled");
    DistrtEvent *event = rank->shared->events ? &rank->shared->events[rank->event_count++] : NULL;
    if (event)
      event->start_ns = distrt_clock_ns();
    DistrtStatus status = step(&execution, &shared->code.instructions[i]);
    if (event)
      event->end_ns = distrt_clock_ns();
    DISTRT_TRY(status);
  }
  return NULL;
}

void distrt_execute_rank(void *context, int member) {
  DistrtSession *session = context;
  DistrtRankState *rank = &session->ranks[session->member_ranks[member]];
  DistrtStatus status =
      session->backend->run ? queue_on_device(session, rank) : execute(session, rank);
  distrt_report_finish(rank);
  if (distrt_session_fail(session, status))
    session->failure = status;
  else
    distrt_status_free(status);
}

DistrtStatus distrt_session_enqueue(DistrtSession *session) {
  DISTRT_TRY(distrt_session_check(session));
  if (!session->prepared)
    DISTRT_TRY(distrt_session_prepare(session));
  DISTRT_TRY(distrt_bindings_apply(session));
  session->prepared = false;
  session->has_run = true;
  distrt_team_run(session->team);
  DistrtStatus failure = session->failure;
  session->failure = NULL;
  return failure;
}

DistrtStatus distrt_session_synchronize(DistrtSession *session) {
  DISTRT_TRY(distrt_session_check(session));
  if (!session->backend->synchronize)
    return NULL;
  DistrtStatus status =
      distrt_session_fatal(session, session->backend->synchronize(session->state));
  for (int i = 0; i < session->placement.rank_count; i++)
    distrt_report_finish(&session->ranks[i]);
  return status;
}

DistrtStatus distrt_session_run(DistrtSession *session) {
  DISTRT_TRY(distrt_session_enqueue(session));
  return distrt_session_synchronize(session);
}
