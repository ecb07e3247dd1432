// libdistrt runs programs that dist-compile has written.
//
//   load a program -> create a session -> bind buffers -> run, as often as you like
//
// A *program* is immutable, and any number of threads and sessions may share it. It carries native
// code, so load only files that you would run as executables.
//
// A *session* runs the ranks that live in this process: all of them under the `local` back end, and
// one under the others. One thread at a time may use it. Calls marked "collective" must be made by
// every process, in the same order.
//
// The library never prints, exits or aborts. Structs that it returns may gain fields at their end,
// so never copy or allocate one; they live as long as the handle they came from.
#ifndef DISTRT_H
#define DISTRT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define DISTRT_MUST_USE __attribute__((warn_unused_result))

// The library's version, such as "0.1.0".
const char *distrt_version(void);

//===--- Errors -----------------------------------------------------------------------------===//

// NULL is success. Anything else is an error, which the caller frees.
typedef struct DistrtError *DistrtStatus;

typedef enum DistrtCode {
  DISTRT_OK = 0,
  DISTRT_INVALID_ARGUMENT = 1, // a wrong type, shape, index or order of calls
  DISTRT_INVALID_PROGRAM = 2,  // a damaged, inconsistent or too new program
  DISTRT_OUT_OF_MEMORY = 3,
  DISTRT_UNAVAILABLE = 4, // a missing file, back end, device or processor feature
  DISTRT_TIMED_OUT = 5,
  DISTRT_CANCELLED = 6,
  DISTRT_FAILED = 7, // another rank, or a library beneath this one, failed
} DistrtCode;

DistrtCode distrt_status_code(DistrtStatus status);
// One line, with the outermost context first. It lives until the status is freed.
const char *distrt_status_message(DistrtStatus status);
void distrt_status_free(DistrtStatus status);

//===--- Element types ----------------------------------------------------------------------===//

typedef enum DistrtType {
  DISTRT_F64 = 0,
  DISTRT_F32 = 1,
  DISTRT_F16 = 2,
  DISTRT_BF16 = 3,
  DISTRT_I64 = 4,
  DISTRT_I32 = 5,
  DISTRT_I16 = 6,
  DISTRT_I8 = 7,
  DISTRT_UI8 = 8,
  DISTRT_I1 = 9, // one byte, 0 or 1
  DISTRT_F8E4M3FN = 10,
  DISTRT_F8E5M2 = 11,
  DISTRT_F8E8M0FNU = 12,
  DISTRT_UI16 = 13,
  DISTRT_UI32 = 14,
  DISTRT_UI64 = 15,
  DISTRT_COMPLEX_F32 = 16, // the real part, then the imaginary one
  DISTRT_COMPLEX_F64 = 17,
} DistrtType;

// MLIR's spelling and the size in bytes; NULL and 0 for a value that is no type.
const char *distrt_type_name(DistrtType type);
size_t distrt_type_size(DistrtType type);

typedef enum DistrtReduce {
  DISTRT_REDUCE_NONE = 0,
  DISTRT_REDUCE_SUM = 1,
  DISTRT_REDUCE_MAX = 2,
  DISTRT_REDUCE_MIN = 3,
  DISTRT_REDUCE_PROD = 4,
  DISTRT_REDUCE_ANY = 5,
  DISTRT_REDUCE_ALL = 6,
} DistrtReduce;

//===--- Programs ---------------------------------------------------------------------------===//

typedef struct DistrtProgram DistrtProgram;

typedef enum DistrtTarget { DISTRT_TARGET_CPU = 0, DISTRT_TARGET_CUDA = 1 } DistrtTarget;

enum {
  DISTRT_DYNAMIC = -1, // a `?` size
  DISTRT_WHOLE = -1,   // in place of a rank: the whole tensor
  DISTRT_MAX_DIMS = 16,
};

// An argument or a result.
typedef struct DistrtTensor {
  const char *name;   // its dist.name, or ""
  const char *layout; // as the IR spells it
  DistrtType type;
  int dim_count;
  const int64_t *shape; // of the whole tensor; may hold DISTRT_DYNAMIC
  // A partial tensor's value is `reduce` over `terms` addends, divided by `divisor`. Any other has
  // one term and a divisor of 1.
  DistrtReduce reduce;
  int terms;
  int divisor;
  int updates; // for a result, the argument whose next value it is; otherwise -1
  // From hand-written ranks, which have no layouts: the pieces all start at 0 and form no whole.
  bool unplaced;
} DistrtTensor;

// What one rank holds of a tensor.
typedef struct DistrtPiece {
  const int64_t *offsets; // of its one box; NULL if the layout's shards have options, like `parts`
  const int64_t *shape;   // of the buffer; may hold DISTRT_DYNAMIC, and zeros
  int term;               // pieces that hold one term of an element are replicas of it
  // NULL if its buffer is dense and row-major. Only a caller of libdistplan can ask for others.
  const int64_t *strides;
} DistrtPiece;

// A part of a piece that lies together both in the whole tensor and in the buffer.
typedef struct DistrtBox {
  int64_t offsets[DISTRT_MAX_DIMS];
  int64_t shape[DISTRT_MAX_DIMS]; // may hold DISTRT_DYNAMIC
  int64_t buffer_offsets[DISTRT_MAX_DIMS];
} DistrtBox;

// A program of many ranks keeps its file open, and each session reads its own ranks' parts. The
// file may be deleted or replaced meanwhile, but not written over.
DISTRT_MUST_USE DistrtStatus distrt_program_load_file(const char *path,
                                                      DistrtProgram **out_program);
// Keeps no pointer to `data`.
DISTRT_MUST_USE DistrtStatus distrt_program_load_memory(const void *data, size_t bytes,
                                                        DistrtProgram **out_program);
// A program must outlive its sessions. Takes NULL.
void distrt_program_destroy(DistrtProgram *program);

int distrt_program_world_size(const DistrtProgram *program);
DistrtTarget distrt_program_target(const DistrtProgram *program);
bool distrt_program_is_dynamic(const DistrtProgram *program);
int distrt_program_argument_count(const DistrtProgram *program);
int distrt_program_result_count(const DistrtProgram *program);
// NULL for an index that is out of range.
const DistrtTensor *distrt_program_argument(const DistrtProgram *program, int index);
const DistrtTensor *distrt_program_result(const DistrtProgram *program, int index);
// NULL if the rank is not on the tensor's mesh.
const DistrtPiece *distrt_tensor_holding(const DistrtTensor *tensor, int rank);
// The same, for a caller that needs one box: NULL also if the layout's shards have options. A run
// that then lacks the buffer fails with a message that names this call.
const DistrtPiece *distrt_tensor_piece(const DistrtTensor *tensor, int rank);
// The boxes that tile a rank's buffer, under any layout: none if it is empty or off the mesh. Gives
// their number, and the first `capacity` of them. `out_boxes` may be NULL if that is 0.
DISTRT_MUST_USE DistrtStatus distrt_tensor_boxes(const DistrtTensor *tensor, int rank,
                                                 size_t capacity, DistrtBox *out_boxes,
                                                 size_t *out_count);
// Where a layout cuts a `?` dim, the calls above give DISTRT_DYNAMIC for the offset too. This gives
// the rank's range of any `?` dim, for a size of the whole. False if there is no such dim or piece.
bool distrt_tensor_range(const DistrtTensor *tensor, int rank, int dim, int64_t whole_size,
                         int64_t *out_offset, int64_t *out_size);

//===--- Sessions ---------------------------------------------------------------------------===//

typedef struct DistrtSession DistrtSession;

// One message. It keeps its address until it is no longer pending.
typedef struct DistrtRequest {
  void *context; // the transport's
  void *data;    // host memory
  size_t bytes;  // up to 2^30, the same at both ends; may be 0
  int peer;
  int tag; // not negative; messages between two ranks with one tag match in order
  bool sends;
  // The transport may set these two. The text must last until its next call.
  void *handle;
  const char *error;
} DistrtRequest;

typedef enum DistrtRequestState {
  DISTRT_REQUEST_FAILED = 0,
  DISTRT_REQUEST_PENDING = 1,
  DISTRT_REQUEST_DONE = 2,
} DistrtRequestState;

// The caller's way to pass messages between processes, such as a framework's process group. No call
// may block for long. They are made one at a time, though not all from the caller's thread. A send
// may stay pending until its receive has been posted.
typedef struct DistrtTransport {
  size_t size;
  int rank, world;
  void *context;
  DistrtRequestState (*post)(DistrtRequest *request);
  DistrtRequestState (*test)(DistrtRequest *request);
  // Called only once the session has failed. The data of a request that stays pending is never
  // freed, unless it is the caller's.
  DistrtRequestState (*cancel)(DistrtRequest *request);
} DistrtTransport;

// Zero is each field's default:  DistrtOptions options = {.size = sizeof options};
typedef struct DistrtOptions {
  size_t size;
  const char *backend;    // "local" (the default), "mpi", "nccl" or "transport"
  double timeout_seconds; // the deadline of every wait for another rank; 300 by default
  bool trace;             // record the events of each run
  // The address of the caller's MPI_Comm, which is duplicated. Without it `mpi` uses
  // MPI_COMM_WORLD, and starts MPI if the caller has not.
  const void *mpi_comm;
  void *nccl_comm;        // the caller's ncclComm_t, which must outlive the session
  void *cuda_stream;      // any cudaStream_t; runs are ordered with its other work
  const char *rendezvous; // `nccl` with no communicator: "HOST:PORT" or a file that all ranks see
  // A promise that no buffer is bound anew after the first run. If every rank makes it, `nccl`
  // replays a static program as one graph, NCCL's calls included.
  bool fixed_buffers;
  // What the `transport` back end sends through. `nccl` with no communicator takes its rank and
  // shares its id through it. The struct is copied.
  const DistrtTransport *transport;
  // Under `transport` or `nccl`, a session whose connections this one uses, which makes it quick to
  // create. That one must outlive this. Only one of them may be in a call at a time, all ranks call
  // them in one order, and they fail together.
  DistrtSession *share_with;
  // Asked every 20 ms or so while the calling thread waits, and on that thread. True cancels the
  // session, so an interpreter can run its signal handlers here.
  bool (*interrupted)(void *context);
  void *interrupted_context;
} DistrtOptions;

// What a caller must do under `nccl`:
//
// Streams. A run starts after the work that is on `cuda_stream`, and that stream's later work
// follows it. NULL is the legacy default stream, and cudaStreamPerThread is that of the thread that
// makes each call. Order work on any other stream with events. Keep the stream alive as long as the
// session, and a run's buffers until the run has ended.
//
// Graphs. Run once before capturing distrt_session_enqueue, since NCCL connects on first use. All
// ranks capture the same run, and launch their graphs equally often. A graph keeps the buffers that
// were bound at its capture. Destroy it before the session: otherwise distrt_session_destroy leaves
// the communicators to a thread that frees them once the graph is gone.
//
// The session captures graphs too, in the second run with the same buffers. Another thread that
// waits for the whole device then, as freeing memory does, spoils that capture. With fixed_buffers
// this fails the run, and otherwise only slows it. With fixed_buffers, distrt_session_enqueue also
// waits while four runs are unfinished.
//
// Its own collectives. NCCL may deadlock if two communicators are at work at once. So put your
// collectives, and other sessions' runs, on `cuda_stream` or order them with it, in one order on
// all ranks. Call no function of this library inside an NCCL group. A failure aborts only the
// session's private split of `nccl_comm`, so abort your own too. If `nccl_comm` has splitShare set,
// the two share their memory and NCCL aborts both. If creation times out, abort `nccl_comm`,
// because the split still waits on it.

// Collective. Checks that all processes hold the same program, and that there are as many as it has
// ranks. `options` may be NULL.
DISTRT_MUST_USE DistrtStatus distrt_session_create(const DistrtProgram *program,
                                                   const DistrtOptions *options,
                                                   DistrtSession **out_session);
// Works after any error, and returns within the timeout and a few seconds. If the session failed or
// was cancelled, this ends the other processes' waits too. Takes NULL.
void distrt_session_destroy(DistrtSession *session);

// This process runs `rank_count` consecutive ranks.
int distrt_session_first_rank(const DistrtSession *session);
int distrt_session_rank_count(const DistrtSession *session);

// Binds a rank's piece of an argument, until it is bound again. `shape` is the piece's, and sets
// the `?` sizes. Buffers are in device memory under `nccl`, and aligned to their element size.
DISTRT_MUST_USE DistrtStatus distrt_session_bind_argument(DistrtSession *session, int rank,
                                                          int index, const void *data,
                                                          DistrtType type, int dim_count,
                                                          const int64_t *shape);
// Binds room for a rank's piece of a result. It may overlap no other buffer, except that a result
// with `updates` may be given the very memory of that argument: then each run steps it in place.
DISTRT_MUST_USE DistrtStatus distrt_session_bind_result(DistrtSession *session, int rank, int index,
                                                        void *data, size_t capacity_bytes);

// Collective, and optional: the first half of a run, for callers who need the results' shapes to
// allocate them. With all arguments bound, the ranks agree on the `?` sizes in one small exchange
// and reserve memory. Sizes that disagree are DISTRT_INVALID_ARGUMENT on every rank, and leave the
// session usable. A static program exchanges nothing.
DISTRT_MUST_USE DistrtStatus distrt_session_prepare(DistrtSession *session);
// The shape of any rank's piece of a result, or of DISTRT_WHOLE, as last prepared or run.
DISTRT_MUST_USE DistrtStatus distrt_session_result_shape(const DistrtSession *session, int rank,
                                                         int index, int64_t *out_shape);

// Collective. Runs the program once and waits for the results. It allocates only when `?` sizes
// need more memory than any run before. After an error other than DISTRT_INVALID_ARGUMENT the
// results are undefined, and the session can only be destroyed.
DISTRT_MUST_USE DistrtStatus distrt_session_run(DistrtSession *session);
// A run in two halves. Under `nccl` the first only queues work on the stream, so a CUDA graph can
// capture it for a static program. Under the other back ends the first does everything.
DISTRT_MUST_USE DistrtStatus distrt_session_enqueue(DistrtSession *session);
DISTRT_MUST_USE DistrtStatus distrt_session_synchronize(DistrtSession *session);

// Replaces the option `cuda_stream`, which may not change to or from cudaStreamPerThread. The
// caller orders the new stream after any runs that are still on the old one.
void distrt_session_set_stream(DistrtSession *session, void *cuda_stream);

// Makes the call in progress and all later ones fail with DISTRT_CANCELLED. Any thread or signal
// handler may call it.
void distrt_session_cancel(DistrtSession *session);

//===--- Buffers and messages, for callers with no CUDA or MPI code of their own --------------===//

// Memory that the session's buffers can be bound to. Free it before destroying the session.
DISTRT_MUST_USE DistrtStatus distrt_buffer_allocate(DistrtSession *session, size_t bytes,
                                                    void **out_buffer);
void distrt_buffer_free(DistrtSession *session, void *buffer);
// Copies between host memory and such a buffer, and waits for the copy.
DISTRT_MUST_USE DistrtStatus distrt_buffer_write(DistrtSession *session, void *buffer,
                                                 const void *host, size_t bytes);
DISTRT_MUST_USE DistrtStatus distrt_buffer_read(DistrtSession *session, const void *buffer,
                                                size_t bytes, void *out_host);

// Collective. Gathers `bytes` of host memory for each rank: `mine` has an entry for each rank of
// this process, and `out_all` for each of the world. No process leaves before all have entered.
DISTRT_MUST_USE DistrtStatus distrt_session_allgather(DistrtSession *session, const void *mine,
                                                      size_t bytes, void *out_all);
// Hands host memory to a rank in another process. Each may wait for the other side.
DISTRT_MUST_USE DistrtStatus distrt_session_send(DistrtSession *session, int to, const void *data,
                                                 size_t bytes);
DISTRT_MUST_USE DistrtStatus distrt_session_receive(DistrtSession *session, int from, size_t bytes,
                                                    void *out_data);

//===--- What the last run did ----------------------------------------------------------------===//

typedef struct DistrtOpCount {
  const char *name; // such as "dist.allgather"
  int64_t count;
} DistrtOpCount;

typedef struct DistrtStats {
  int64_t sent_bytes; // payload to other ranks; a collective counts as a ring
  int64_t received_bytes;
  int64_t scratch_bytes; // the most that one reshard needed beyond its sources and destinations
  int64_t arena_bytes;   // all tensor memory held for the rank, beyond the caller's buffers
  int op_count;
  const DistrtOpCount *ops; // communication only
  // Under `nccl`, the device memory that NCCL, cuBLAS and the kernels hold for the session. It is
  // how far free memory fell during its calls, so other users of the GPU disturb it.
  int64_t library_bytes;
  // The part of `received_bytes` that came from other nodes; -1 if the program knows of no nodes.
  int64_t received_across_nodes_bytes;
} DistrtStats;

typedef enum DistrtEventKind {
  DISTRT_EVENT_COPY = 0,
  DISTRT_EVENT_TRANSFER = 1, // from its launch until it was seen complete; may overlap later ones
  DISTRT_EVENT_WAIT = 2,     // has the name, place and peers of the transfer it waited for
  DISTRT_EVENT_COMPUTE = 3,
} DistrtEventKind;

// One instruction. Under `nccl` its times are the GPU's, once the run is synchronized; a run that
// the caller captures has none.
typedef struct DistrtEvent {
  DistrtEventKind kind;
  const char *name;
  const char *location; // such as "model.mlir:12"
  int64_t start_ns;     // on CLOCK_MONOTONIC
  int64_t end_ns;
  int64_t sent_bytes;
  int64_t received_bytes;
  int peer_count;
  const int *peers;
} DistrtEvent;

// NULL for a rank of another process. The next run overwrites what these return.
const DistrtStats *distrt_session_stats(const DistrtSession *session, int rank);
// NULL past the rank's last event, and without the `trace` option.
const DistrtEvent *distrt_session_event(const DistrtSession *session, int rank, size_t index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
