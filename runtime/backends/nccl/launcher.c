#include "runtime/backends/nccl/rendezvous.h"

#include <dlfcn.h>
#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_MASTER_PORT "29500"
enum { HIGHEST_PORT = 65535 };

// Innermost first: any of the others may itself run under srun.
static const struct {
  const char *rank, *world, *local_rank;
  bool has_mpi;
} launchers[] = {
    {"RANK", "WORLD_SIZE", "LOCAL_RANK", false},
    {"PADDLE_TRAINER_ID", "PADDLE_TRAINERS_NUM", "PADDLE_LOCAL_RANK", false},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", true},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", true},
    {"SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID", true},
};
enum { LAUNCHER_COUNT = sizeof launchers / sizeof *launchers };

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

static DistrtStatus parse_number(const char *name, const char *text, int least, int most,
                                 int *out_number) {
  if (!text)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "%s is not set, though the rank is", name);
  char *end;
  long number = strtol(text, &end, 10);
  if (end == text || *end || number < least || number > most)
    return distrt_error(DISTRT_INVALID_ARGUMENT, "%s is '%s', but must be a number from %d to %d",
                        name, text, least, most);
  *out_number = (int)number;
  return NULL;
}

static DistrtStatus read_number(const char *name, int least, int most, int *out_number) {
  return parse_number(name, variable(name), least, most, out_number);
}

// A batch script and salloc's shell have a rank and the job's size too, but only srun starts the
// other ranks. The first has no step number, and the second one of Slurm's reserved ones.
static bool is_slurm_shell(void) {
  const char *step = variable("SLURM_STEP_ID");
  return variable("SLURM_JOB_ID") && (!step || strtoull(step, NULL, 10) >= 0xfffffff0);
}

DistrtStatus distrt_job_from_environment(DistrtJob *out_job) {
  DistrtJob *job = out_job;
  *job = (DistrtJob){.world = 1};
  int i = 0;
  while (i < LAUNCHER_COUNT && !variable(launchers[i].rank))
    i++;
  if (i == LAUNCHER_COUNT || (!strcmp(launchers[i].rank, "SLURM_PROCID") && is_slurm_shell()))
    return NULL;
  job->has_mpi = launchers[i].has_mpi;
  DISTRT_TRY(read_number(launchers[i].world, 1, DISTRT_MAX_WORLD, &job->world));
  DISTRT_TRY(read_number(launchers[i].rank, 0, job->world - 1, &job->rank));
  job->local_rank = job->rank;
  // Paddle's launcher shows a rank every GPU, and names one. Its trainers read the first of a list.
  const char *selected = variable("PADDLE_TRAINER_ID") ? variable("FLAGS_selected_gpus") : NULL;
  if (selected) {
    char first[NI_MAXSERV];
    (void)snprintf(first, sizeof first, "%.*s", (int)strcspn(selected, ","), selected);
    return parse_number("FLAGS_selected_gpus", first, 0, INT_MAX, &job->local_rank);
  }
  // srun sets PMI's rank, but only its own local rank.
  while (i < LAUNCHER_COUNT && !variable(launchers[i].local_rank))
    i++;
  return i < LAUNCHER_COUNT ? read_number(launchers[i].local_rank, 0, INT_MAX, &job->local_rank)
                            : NULL;
}

// The mpi back end lies beside this one. Borrowing it keeps MPI out of jobs that do not use it.
static const DistrtBackend *load_mpi(void) {
  Dl_info self;
  if (!dladdr(launchers, &self))
    return NULL;
  const char *slash = strrchr(self.dli_fname, '/');
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%.*sdistrt-mpi.so",
                 slash ? (int)(slash + 1 - self.dli_fname) : 0, self.dli_fname);
  void *module = dlopen(path, RTLD_NOW);
  return module ? dlsym(module, "distrt_backend") : NULL;
}

static DistrtStatus share_over_mpi(DistrtJob *job, const DistrtBackendSetup *setup, char *id) {
  const DistrtBackend *mpi = load_mpi();
  if (!mpi)
    return distrt_error(
        DISTRT_UNAVAILABLE,
        "cannot load MPI to share NCCL's id (%s); pass --rendezvous, or set MASTER_ADDR",
        dlerror());
  DistrtPlacement placement;
  void *state;
  DISTRT_TRY(mpi->create(setup, &placement, &state));
  char *ids = calloc((size_t)placement.world, DISTRT_ID_BYTES);
  DistrtStatus status =
      ids ? mpi->allgather(state, "the sharing of NCCL's id", id, DISTRT_ID_BYTES, ids)
          : distrt_out_of_memory();
  if (status)
    mpi->abort(state, distrt_status_message(status));
  else if (ids)
    memcpy(id, ids, DISTRT_ID_BYTES);
  free(ids);
  mpi->destroy(state);
  if (!status && !setup->options->mpi_comm && placement.world < job->world)
    return distrt_error(DISTRT_UNAVAILABLE,
                        "the launcher started %d processes, but MPI sees %d; pass --rendezvous, or "
                        "set MASTER_ADDR",
                        job->world, placement.world);
  job->rank = placement.first_rank;
  job->world = placement.world;
  return status;
}

static DistrtStatus share_over_transport(const DistrtRendezvous *meeting,
                                         const DistrtTransport *transport) {
  bool sends = meeting->rank == 0;
  for (int peer = sends; peer < (sends ? meeting->world : 1); peer++) {
    DistrtRequest request = {transport->context, meeting->id, DISTRT_ID_BYTES, peer,
                             .sends = sends};
    DistrtRequestState state = transport->post(&request);
    for (; state == DISTRT_REQUEST_PENDING; state = transport->test(&request)) {
      DistrtStatus status = distrt_rendezvous_pause(meeting, (uint32_t)peer);
      if (status) {
        transport->cancel(&request);
        return status;
      }
    }
    if (state != DISTRT_REQUEST_DONE)
      return distrt_error(DISTRT_FAILED, "sharing NCCL's id with rank %d failed: %s", peer,
                          request.error ? request.error : "the transport gave no reason");
  }
  return NULL;
}

typedef struct Address {
  char host[NI_MAXHOST];
  int port;
} Address;

// HOST:PORT, with an IPv6 address in brackets.
static DistrtStatus parse_address(const char *name, const char *place, Address *out_address) {
  const char *colon = strrchr(place, ':');
  int length = colon ? (int)(colon - place) : 0;
  int bracket = length > 1 && *place == '[' && colon[-1] == ']';
  (void)snprintf(out_address->host, NI_MAXHOST, "%.*s", length - 2 * bracket, place + bracket);
  return parse_number(name, colon ? colon + 1 : place, 1, HIGHEST_PORT, &out_address->port);
}

// Anything but HOST:PORT is a file.
static DistrtStatus meet_at(const DistrtRendezvous *meeting) {
  if (!strchr(meeting->place, ':') || strchr(meeting->place, '/'))
    return distrt_rendezvous_file(meeting);
  Address address;
  DISTRT_TRY(parse_address("the port of the rendezvous", meeting->place, &address));
  return distrt_rendezvous_tcp(meeting, address.host, &address.port, 1);
}

// The launcher's own store listens on its port, so this takes the next one. That may be a
// neighbouring job's, so there are spare ones, far enough away not to be the next neighbour's.
static DistrtStatus meet_beside(DistrtRendezvous meeting, Address master) {
  enum { PORTS = 4, SPACING = 1000, FIRST_UNPRIVILEGED = 1024 };
  int ports[PORTS];
  for (int i = 0; i < PORTS; i++) {
    ports[i] = master.port + 1 + i * SPACING;
    ports[i] -= ports[i] > HIGHEST_PORT ? HIGHEST_PORT + 1 - FIRST_UNPRIVILEGED : 0;
  }
  char place[NI_MAXHOST + NI_MAXSERV];
  (void)snprintf(place, sizeof place, "%s:%d", master.host, ports[0]);
  meeting.place = place;
  return distrt_rendezvous_tcp(&meeting, master.host, ports, PORTS);
}

static DistrtStatus find_master(Address *out_address) {
  const char *host = variable("MASTER_ADDR");
  if (!host)
    return parse_address("the port in PADDLE_MASTER", variable("PADDLE_MASTER"), out_address);
  const char *port = variable("MASTER_PORT");
  char place[NI_MAXHOST + NI_MAXSERV];
  (void)snprintf(place, sizeof place, "%.*s:%s", NI_MAXHOST, host,
                 port ? port : DEFAULT_MASTER_PORT);
  return parse_address("MASTER_PORT", place, out_address);
}

DistrtStatus distrt_job_share_id(DistrtJob *job, const DistrtBackendSetup *setup,
                                 char id[DISTRT_ID_BYTES]) {
  DistrtRendezvous meeting = {
      job->rank, job->world, setup->watch, distrt_clock_ns(), setup->options->rendezvous, id};
  if (setup->options->mpi_comm)
    return share_over_mpi(job, setup, id);
  if (job->world == 1)
    return NULL;
  if (setup->options->transport)
    return share_over_transport(&meeting, setup->options->transport);
  if (meeting.place && *meeting.place)
    return meet_at(&meeting);
  if (variable("MASTER_ADDR") || variable("PADDLE_MASTER")) {
    Address master;
    DISTRT_TRY(find_master(&master));
    return meet_beside(meeting, master);
  }
  if (job->has_mpi)
    return share_over_mpi(job, setup, id);
  return distrt_error(
      DISTRT_INVALID_ARGUMENT,
      "rank %d of %d has no way to reach the others; pass --rendezvous HOST:PORT or "
      "FILE, set MASTER_ADDR, or use mpirun",
      job->rank, job->world);
}
