// Buffers and host messages, for callers with no CUDA or MPI code of their own.
#include "runtime/core/session.h"
#include "runtime/host/memory.h"

#include <stdlib.h>
#include <string.h>

DistrtStatus distrt_buffer_allocate(DistrtSession *session, size_t bytes, void **out_buffer) {
  if (!session || !out_buffer)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "distrt_buffer_allocate was given NULL");
  *out_buffer = NULL;
  if (session->backend->allocate)
    return session->backend->allocate(session->state, bytes ? bytes : 1, out_buffer);
  return distrt_host_allocate(bytes, out_buffer);
}

void distrt_buffer_free(DistrtSession *session, void *buffer) {
  if (!buffer)
    return;
  if (session->backend->free)
    session->backend->free(session->state, buffer);
  else
    free(buffer);
}

static DistrtStatus check_copy(DistrtSession *session, const void *to, const void *from,
                               size_t bytes) {
  DISTRT_TRY(distrt_session_check(session));
  if (bytes && (!to || !from))
    return distrt_error(DISTRT_INVALID_ARGUMENT, "cannot copy %zu bytes to or from NULL", bytes);
  return NULL;
}

DistrtStatus distrt_buffer_write(DistrtSession *session, void *buffer, const void *host,
                                 size_t bytes) {
  DISTRT_TRY(check_copy(session, buffer, host, bytes));
  if (bytes && session->backend->write)
    return distrt_session_fatal(session,
                                session->backend->write(session->state, buffer, host, bytes));
  if (bytes)
    memmove(buffer, host, bytes);
  return NULL;
}

DistrtStatus distrt_buffer_read(DistrtSession *session, const void *buffer, size_t bytes,
                                void *out_host) {
  DISTRT_TRY(check_copy(session, out_host, buffer, bytes));
  if (bytes && session->backend->read)
    return distrt_session_fatal(session,
                                session->backend->read(session->state, buffer, bytes, out_host));
  if (bytes)
    memmove(out_host, buffer, bytes);
  return NULL;
}

DistrtStatus distrt_session_allgather(DistrtSession *session, const void *mine, size_t bytes,
                                      void *out_all) {
  DISTRT_TRY(check_copy(session, out_all, mine, bytes));
  return distrt_session_fatal(
      session,
      session->backend->allgather(session->state, "a gather of host data", mine, bytes, out_all));
}

static DistrtStatus check_message(DistrtSession *session, int peer, const void *data,
                                  size_t bytes) {
  DISTRT_TRY(check_copy(session, data, data, bytes));
  if (peer < 0 || peer >= session->placement.world || distrt_session_rank(session, peer))
    return distrt_error(DISTRT_INVALID_ARGUMENT, "rank %d is not a rank of another process", peer);
  return NULL;
}

DistrtStatus distrt_session_send(DistrtSession *session, int to, const void *data, size_t bytes) {
  DISTRT_TRY(check_message(session, to, data, bytes));
  return distrt_session_fatal(session, session->backend->send(session->state, to, data, bytes));
}

DistrtStatus distrt_session_receive(DistrtSession *session, int from, size_t bytes,
                                    void *out_data) {
  DISTRT_TRY(check_message(session, from, out_data, bytes));
  return distrt_session_fatal(session,
                              session->backend->receive(session->state, from, bytes, out_data));
}
