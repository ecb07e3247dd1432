// What the executor asks of a back end.
//
// `local` is built in. Any other is a module, distrt-NAME.so, in the folder `distrt` beside
// libdistrt. It exports only `const DistrtBackend distrt_backend`, and links the static libraries
// distrt_format and distrt_host for what it needs of them.
#ifndef DIST_RUNTIME_CORE_BACKEND_H
#define DIST_RUNTIME_CORE_BACKEND_H

#include "runtime/format/code.h"
#include "runtime/host/watch.h"

// One rank of this process. The executor owns it, and its address never changes.
typedef struct DistrtRank {
  DistrtRankCode code;
  char **buffers;      // the address of each buffer; may change between runs
  uint64_t generation; // grows whenever an address in `buffers` or a size in `code` changes
  // The back end adds to these as it moves data. The executor zeroes them before each run, and
  // attributes to a transfer's trace event what distrt_transfer_traffic gives.
  DistrtTraffic traffic;
  int64_t library_bytes;
  DistrtEvent *events; // one for each instruction when tracing, and otherwise NULL
  // The back end sets these in `prepare`.
  int64_t staging_bytes; // what it holds for this rank
  int64_t scratch_bytes; // the most staging plus `intermediate_bytes` that one transfer needs
} DistrtRank;

// All that it points to outlives the back end's state.
typedef struct DistrtBackendSetup {
  const Distrt__Pb__Program *program; // for its world size, groups and library
  const DistrtOptions *options;       // of full size, with defaults filled in
  DistrtWatch *watch;
  void *shared; // the state of the session whose connections are shared, or NULL
} DistrtBackendSetup;

// Which ranks this process runs. The executor compares `world` with the program's.
typedef struct DistrtPlacement {
  int world, first_rank, rank_count;
  int ranks_on_host; // that compete for the cores that this process may run on
} DistrtPlacement;

// An entry marked "optional" may be NULL. Every wait polls distrt_watch_check.
typedef struct DistrtBackend {
  const char *version; // DIST_VERSION: a module works only with the library it was built with
  DistrtTarget target;

  // Joins the other processes. It must not rely on their holding the same program, which the
  // executor checks next, through `allgather`.
  DistrtStatus (*create)(const DistrtBackendSetup *setup, DistrtPlacement *out_placement,
                         void **out_state);
  // Optional. Called at most once, as soon as this process fails in a way that its peers may not
  // know of. It stops all use of buffers, and makes the peers' waits fail promptly.
  void (*abort)(void *state, const char *reason);
  void (*destroy)(void *state);

  // Messages in host memory, as distrt.h describes. `what` completes "waited for rank 5 in ...".
  DistrtStatus (*allgather)(void *state, const char *what, const void *mine, size_t bytes,
                            void *out_all);
  DistrtStatus (*send)(void *state, int to, const void *data, size_t bytes);
  DistrtStatus (*receive)(void *state, int from, size_t bytes, void *out_data);

  // Optional, all or none: device memory. The default is host memory.
  DistrtStatus (*allocate)(void *state, size_t bytes, void **out_buffer);
  void (*free)(void *state, void *buffer);
  DistrtStatus (*write)(void *state, void *buffer, const void *host, size_t bytes);
  DistrtStatus (*read)(void *state, const void *buffer, size_t bytes, void *out_host);

  // Called on all processes before the first run, and again whenever `?` sizes have changed, with
  // this process's ranks resolved but not yet bound. Nothing after it may allocate, and it does so
  // itself only the first time or to grow.
  DistrtStatus (*prepare)(void *state, DistrtRank *ranks);

  // A back end with a device has these two, and none of those below. The first queues a whole run.
  // The second blocks until all queued work is done, and sets the events' times.
  DistrtStatus (*run)(void *state, DistrtRank *rank);
  DistrtStatus (*synchronize)(void *state);

  // The rest run on the rank's own thread, in program order.
  DistrtStatus (*launch)(void *state, DistrtRank *rank, const DistrtInstruction *transfer);
  // Orders later instructions after this transfer and all before it. They may be complete already.
  DistrtStatus (*wait)(void *state, DistrtRank *rank, const DistrtInstruction *transfer);
  // Optional. Called before the rank's first instruction.
  DistrtStatus (*begin)(void *state, DistrtRank *rank);
  // Optional. Called between host instructions while a transfer is in flight.
  DistrtStatus (*progress)(void *state, DistrtRank *rank);
} DistrtBackend;

// The one back end that is linked in; the others are loaded on demand.
extern const DistrtBackend distrt_local_backend;

#endif
