// The inside of a session, which the files of the executor share.
#ifndef DIST_RUNTIME_CORE_SESSION_H
#define DIST_RUNTIME_CORE_SESSION_H

#include "runtime/compute/cpu.h"
#include "runtime/core/backend.h"
#include "runtime/core/program.h"
#include "runtime/core/team.h"

// The caller's memory for one rank's piece of one argument or result.
typedef struct DistrtBinding {
  int64_t *piece;         // its extents, as sizes; NULL if the rank holds none
  const int64_t *strides; // NULL if its buffer is dense
  int rank, tensor;
  bool bound;
  char *data;
  int64_t capacity; // in bytes
  int64_t bytes;    // what the piece takes in this call
  int64_t reach;    // the bytes that are checked for overlaps
  int64_t *shape;   // an argument's
} DistrtBinding;

typedef struct DistrtRankState {
  DistrtRank *shared;      // the part that the back end sees
  DistrtBinding *bindings; // as the program's tensors are numbered
  bool stale;              // `shared->buffers` must be checked and filled in again
  char *arena;
  int64_t arena_bytes, constant_bytes, intermediate_bytes;
  DistrtCpuRunner *runner;
  DistrtStats stats;
  size_t event_count; // that the last run reached
} DistrtRankState;

// A dim of an argument that is `?` on some rank.
typedef struct DistrtSlot {
  int argument, dim;
} DistrtSlot;

typedef struct DistrtShapes {
  int slot_count;
  DistrtSlot *slots;
  int64_t *mine, *all; // the slots' sizes on each rank of this process, and of the world
  int64_t *dims;       // as last agreed
  int64_t *proposed;   // as just exchanged
  int64_t *origins;    // where in `all` each proposed one came from
  int64_t *values;     // of the program's expressions
  bool resolved;       // `values` and the ranks' code are those of `dims`
} DistrtShapes;

struct DistrtSession {
  const DistrtProgram *program;
  DistrtOptions options;
  DistrtTransport transport;
  DistrtWatch watch;
  DistrtInterrupt interrupt;
  DistrtBackendSetup setup;
  const DistrtBackend *backend;
  void *state;
  DistrtPlacement placement;
  DistrtRank *shared;
  DistrtRankState *ranks;
  DistrtBinding **by_address; // those of all `ranks` that have a piece
  size_t piece_count;
  char **constants; // where each one that is used lies, on the device if there is one
  DistrtCpuLibrary *library;
  DistrtTeam *team;
  int *member_ranks; // for each of its members, an index into `ranks`
  DistrtShapes shapes;
  bool has_run;
  bool prepared; // this call's shapes are agreed
  atomic_bool failed;
  DistrtStatus failure; // the first, until it is handed to the caller
  DistrtBlocks memory;
};

// session.c
// NULL for a rank of another process.
DistrtRankState *distrt_session_rank(const DistrtSession *session, int rank);
// An error if the session has failed or been cancelled.
DISTRT_MUST_USE DistrtStatus distrt_session_check(DistrtSession *session);
// Ends the session and tells the other ranks, if `status` is an error. True for the first to do so.
bool distrt_session_fail(DistrtSession *session, DistrtStatus status);
// The same, passing the status on.
DISTRT_MUST_USE DistrtStatus distrt_session_fatal(DistrtSession *session, DistrtStatus status);

// bind.c
DISTRT_MUST_USE DistrtStatus distrt_bindings_create(DistrtSession *session);
// Checks the bindings against the prepared sizes and each other, and gives buffers their addresses.
DISTRT_MUST_USE DistrtStatus distrt_bindings_apply(DistrtSession *session);

// prepare.c. A static program is resolved here, once.
DISTRT_MUST_USE DistrtStatus distrt_shapes_create(DistrtSession *session);

// execute.c
DistrtTeamWork distrt_execute_rank;

// report.c
DISTRT_MUST_USE DistrtStatus distrt_report_create(DistrtSession *session, DistrtRankState *rank);
// After the sizes change, and after a run.
void distrt_report_resize(DistrtRankState *rank);
void distrt_report_finish(DistrtRankState *rank);

#endif
