// The mpi back end: an endpoint whose transport is a communicator.
#include "runtime/backends/mpi/lifetime.h"
#include "runtime/backends/transport/endpoint.h"

#include <mpi.h>
#include <sched.h>
#include <stdlib.h>

_Static_assert(sizeof(MPI_Request) <= sizeof(void *), "a handle holds a request");

// Open MPI sends so much through shared memory with no handshake.
enum { EAGER_BYTES = 3968 };

// A loan costs the sender a copy into its slot. That pays if the data would pass through a slot
// anyway, as in a reduction or an alltoall. A plain copy gains only once it outgrows the cache.
enum { LENT_COPY_BYTES = 8 << 20 };

typedef struct Mpi {
  DistrtEndpoint endpoint;
  DistrtWire wire;
  MPI_Comm comm;
  char error[MPI_MAX_ERROR_STRING];
} Mpi;

static MPI_Request *handle_of(DistrtRequest *request) {
  return (MPI_Request *)&request->handle;
}

static const char *describe(Mpi *mpi, int code) {
  int length;
  return MPI_Error_string(code, mpi->error, &length) == MPI_SUCCESS ? mpi->error : "unknown error";
}

static DistrtRequestState state_after(DistrtRequest *request, int code, bool done) {
  if (code == MPI_SUCCESS)
    return done ? DISTRT_REQUEST_DONE : DISTRT_REQUEST_PENDING;
  request->error = describe(request->context, code);
  return DISTRT_REQUEST_FAILED;
}

static DistrtRequestState post(DistrtRequest *request) {
  MPI_Comm comm = ((Mpi *)request->context)->comm;
  int count = (int)request->bytes, peer = request->peer, tag = request->tag;
  int code = request->sends
                 ? MPI_Isend(request->data, count, MPI_BYTE, peer, tag, comm, handle_of(request))
                 : MPI_Irecv(request->data, count, MPI_BYTE, peer, tag, comm, handle_of(request));
  return state_after(request, code, false);
}

static DistrtRequestState test(DistrtRequest *request) {
  int done = 0, code = MPI_Test(handle_of(request), &done, MPI_STATUS_IGNORE);
  return state_after(request, code, done);
}

static DistrtRequestState cancel(DistrtRequest *request) {
  MPI_Cancel(handle_of(request));
  return DISTRT_REQUEST_PENDING;
}

static int find_failure(void *context) {
  int found = 0;
  MPI_Status probe;
  MPI_Iprobe(MPI_ANY_SOURCE, DISTRT_TAG_FAILURE, ((Mpi *)context)->comm, &found, &probe);
  return found ? probe.MPI_SOURCE : -1;
}

// A private communicator keeps these messages apart from the caller's and from other sessions'.
static DistrtStatus duplicate(Mpi *mpi, MPI_Comm parent, const DistrtWatch *watch) {
  DistrtWaiting waiting = {mpi->wire.transport.rank, distrt_clock_ns(),
                           .what = "the creation of a session"};
  MPI_Comm comm;
  MPI_Request request;
  int done = 0, code = MPI_Comm_idup(parent, &comm, &request);
  while (code == MPI_SUCCESS && !done) {
    DISTRT_TRY(distrt_watch_check(watch, &waiting));
    sched_yield();
    code = MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
  if (code != MPI_SUCCESS)
    return distrt_error(DISTRT_FAILED, "MPI_Comm_idup failed: %s", describe(mpi, code));
  mpi->comm = comm;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  return NULL;
}

static DistrtStatus open_wire(Mpi *mpi, const MPI_Comm *comm, const DistrtWatch *watch) {
  if (comm && *comm == MPI_COMM_NULL)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "the option mpi_comm is MPI_COMM_NULL");
  DISTRT_TRY(distrt_mpi_start(watch));
  MPI_Comm parent = comm ? *comm : MPI_COMM_WORLD;
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  mpi->wire = (DistrtWire){{.context = mpi, .post = post, .test = test, .cancel = cancel},
                           .eager_bytes = EAGER_BYTES,
                           .lent_copy_bytes = LENT_COPY_BYTES,
                           .one_thread = level < MPI_THREAD_SERIALIZED,
                           .find_failure = find_failure};
  MPI_Comm_rank(parent, &mpi->wire.transport.rank);
  MPI_Comm_size(parent, &mpi->wire.transport.world);
  return duplicate(mpi, parent, watch);
}

static void mpi_destroy(void *state) {
  Mpi *mpi = state;
  distrt_endpoint_close(&mpi->endpoint);
  int finalized = 1;
  // After a failure messages may still arrive, so the communicator's context must not be reused.
  if (mpi->comm != MPI_COMM_NULL && !mpi->wire.failed)
    MPI_Finalized(&finalized);
  if (!finalized)
    MPI_Comm_free(&mpi->comm);
  free(mpi);
}

static DistrtStatus mpi_create(const DistrtBackendSetup *setup, DistrtPlacement *out_placement,
                               void **out_state) {
  Mpi *mpi = calloc(1, sizeof *mpi);
  if (!mpi)
    return distrt_out_of_memory();
  mpi->comm = MPI_COMM_NULL;
  DistrtStatus status = open_wire(mpi, setup->options->mpi_comm, setup->watch);
  if (!status)
    status = distrt_endpoint_open(&mpi->endpoint, &mpi->wire, NULL, setup, out_placement);
  if (status) {
    distrt_mpi_abandon();
    mpi_destroy(mpi);
    return status;
  }
  *out_state = mpi;
  return NULL;
}

static void mpi_abort(void *state, const char *reason) {
  distrt_mpi_abandon();
  distrt_endpoint_abort(state, reason);
}

const DistrtBackend distrt_backend = {
    DISTRT_ENDPOINT_ENTRIES,
    .create = mpi_create,
    .abort = mpi_abort,
    .destroy = mpi_destroy,
};
