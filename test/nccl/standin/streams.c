// Streams, events, graphs, and the scheduler that runs them.
#include "test/nccl/standin/standin.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STREAMS = 32 };

// For each stream, the latest of its operations that a point comes after.
typedef struct Clock {
  uint64_t of[MOST_STREAMS];
} Clock;

typedef struct Operation {
  struct Operation *next;
  uint64_t number;
  int stream;
  Clock after;
  uint64_t nccl_turn;
  StandinWork work;
  max_align_t payload[];
} Operation;

struct CUstream_st {
  bool exists;
  Clock clock;
  CUgraph capture;
  Clock clock_before_capture;
  Operation *first, *last;
  uint64_t done;
};

struct CUevent_st {
  Clock clock;
  bool captured;
};

struct CUgraph_st {
  int origin;
  Operation *first, *last;
};

struct CUgraphExec_st {
  CUgraph graph; // borrowed: destroy this first
};

// The first is the default stream.
static struct CUstream_st streams[MOST_STREAMS] = {{.exists = true}};
static uint64_t operations, nccl_queued, nccl_done;
static CUgraph open_capture;

int standin_stream_id(CUstream stream) {
  REQUIRE(!stream || stream->exists, "a destroyed stream is used");
  return stream ? (int)(stream - streams) : 0;
}

void standin_forbid_in_capture(const char *function) {
  REQUIRE(!open_capture, "%s while a graph is being captured", function);
}

static void merge(Clock *clock, const Clock *other) {
  for (int s = 0; s < MOST_STREAMS; s++)
    clock->of[s] = other->of[s] > clock->of[s] ? other->of[s] : clock->of[s];
}

static bool has_passed(const Clock *clock) {
  for (int s = 0; s < MOST_STREAMS; s++)
    if (clock->of[s] > streams[s].done)
      return false;
  return true;
}

static void append(Operation **first, Operation **last, Operation *operation) {
  *(*first ? &(*last)->next : first) = operation;
  *last = operation;
}

void standin_enqueue(CUstream handle, StandinWork work) {
  int id = standin_stream_id(handle);
  CUstream stream = &streams[id];
  Operation *operation = standin_allocate(sizeof *operation + work.payload_bytes);
  *operation =
      (Operation){.number = ++operations, .stream = id, .after = stream->clock, .work = work};
  operation->work.payload = memcpy(operation->payload, work.payload, work.payload_bytes);
  stream->clock.of[id] = operation->number;
  if (stream->capture) {
    append(&stream->capture->first, &stream->capture->last, operation);
    return;
  }
  REQUIRE(!open_capture, "work is queued outside the graph that is being captured");
  operation->nccl_turn = work.is_nccl ? nccl_queued++ : 0;
  append(&stream->first, &stream->last, operation);
}

// The newest operation that may run and is older than `limit`.
static Operation *newest_ready(uint64_t limit) {
  Operation *newest = NULL;
  for (CUstream stream = streams; stream < streams + MOST_STREAMS; stream++) {
    Operation *head = stream->first;
    if (head && head->number < limit && (!newest || head->number > newest->number) &&
        (!head->work.is_nccl || head->nccl_turn == nccl_done) && has_passed(&head->after))
      newest = head;
  }
  return newest;
}

static bool run_one(void) {
  for (Operation *next = newest_ready(UINT64_MAX); next; next = newest_ready(next->number)) {
    bool moved = false;
    if (next->work.run(next->payload, &moved)) {
      streams[next->stream].first = next->next;
      streams[next->stream].done = next->number;
      nccl_done += next->work.is_nccl;
      free(next);
      return true;
    }
    if (moved)
      return true;
  }
  return false;
}

// A peer often answers within a few time slices.
void standin_pump(void) {
  enum { IDLE_TRIES = 4 };
  for (int idle = 0; idle < IDLE_TRIES && newest_ready(UINT64_MAX); idle++) {
    while (run_one())
      idle = 0;
    sched_yield();
  }
}

void standin_finish_all(void) {
  while (newest_ready(UINT64_MAX))
    standin_pump();
}

CUresult cuStreamCreateWithPriority(CUstream *phStream, unsigned flags, int priority) {
  CUDA_CALL("flags=%u priority=%d", flags, priority);
  CUstream stream = streams;
  while (stream < streams + MOST_STREAMS && (stream->exists || stream->first))
    stream++;
  REQUIRE(stream < streams + MOST_STREAMS, "over %d streams exist", MOST_STREAMS);
  stream->exists = true;
  *phStream = stream;
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream) {
  CALL(CUDA_ERROR_UNKNOWN, "stream=%d", standin_stream_id(hStream));
  hStream->exists = false;
  return CUDA_SUCCESS;
}

static CUresult query(const Clock *clock) {
  standin_forbid_in_capture("a query");
  standin_pump();
  return has_passed(clock) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuStreamQuery(CUstream hStream) {
  CUDA_CALL("stream=%d", standin_stream_id(hStream));
  return query(&streams[standin_stream_id(hStream)].clock);
}

CUresult cuStreamSynchronize(CUstream hStream) {
  CUDA_CALL("stream=%d", standin_stream_id(hStream));
  while (query(&streams[standin_stream_id(hStream)].clock) != CUDA_SUCCESS)
    continue;
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) {
  CUDA_CALL("flags=%u", Flags);
  *phEvent = standin_allocate(sizeof **phEvent);
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent) {
  CALL(CUDA_ERROR_UNKNOWN, "event=%p", (void *)hEvent);
  free(hEvent);
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
  CUDA_CALL("event=%p stream=%d", (void *)hEvent, standin_stream_id(hStream));
  CUstream stream = &streams[standin_stream_id(hStream)];
  *hEvent = (struct CUevent_st){stream->clock, stream->capture != NULL};
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent hEvent) {
  CUDA_CALL("event=%p", (void *)hEvent);
  if (hEvent->captured)
    return CUDA_ERROR_CAPTURED_EVENT;
  return has_passed(&hEvent->clock) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

static void join_capture(CUstream stream) {
  stream->capture = open_capture;
  stream->clock_before_capture = stream->clock;
  stream->clock = (Clock){0};
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags) {
  CUDA_CALL("event=%p stream=%d flags=%u", (void *)hEvent, standin_stream_id(hStream), Flags);
  CUstream stream = &streams[standin_stream_id(hStream)];
  if (hEvent->captured && open_capture && !stream->capture)
    join_capture(stream);
  REQUIRE(hEvent->captured == (stream->capture != NULL), "an event crosses the edge of a graph");
  merge(&stream->clock, &hEvent->clock);
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode) {
  CUDA_CALL("stream=%d mode=%d", standin_stream_id(hStream), mode);
  standin_forbid_in_capture(__func__);
  REQUIRE(hStream, "the default stream cannot be captured");
  open_capture = standin_allocate(sizeof *open_capture);
  open_capture->origin = standin_stream_id(hStream);
  join_capture(hStream);
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph) {
  CUDA_CALL("stream=%d", standin_stream_id(hStream));
  REQUIRE(open_capture && &streams[open_capture->origin] == hStream,
          "this stream began no capture");
  Clock joined = hStream->clock;
  for (int s = 0; s < MOST_STREAMS; s++) {
    if (!streams[s].capture)
      continue;
    REQUIRE(streams[s].clock.of[s] == joined.of[s], "stream %d has not rejoined the captured one",
            s);
    streams[s].clock = streams[s].clock_before_capture;
    streams[s].capture = NULL;
  }
  *phGraph = open_capture;
  open_capture = NULL;
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags) {
  CUDA_CALL("flags=%llu", flags);
  *phGraphExec = standin_allocate(sizeof **phGraphExec);
  (*phGraphExec)->graph = hGraph;
  return CUDA_SUCCESS;
}

// Queues the operations again on their own streams, with their numbers and clocks shifted alike.
CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
  CUDA_CALL("stream=%d", standin_stream_id(hStream));
  CUgraph graph = hGraphExec->graph;
  REQUIRE(&streams[graph->origin] == hStream,
          "the stand-in replays a graph only where it was captured");
  Clock start = hStream->clock, end = start;
  uint64_t shift = graph->first ? operations + 1 - graph->first->number : 0;
  for (const Operation *operation = graph->first; operation; operation = operation->next) {
    CUstream stream = &streams[operation->stream];
    Clock after = operation->after;
    for (int s = 0; s < MOST_STREAMS; s++)
      after.of[s] += after.of[s] ? shift : 0;
    merge(&stream->clock, &after);
    merge(&stream->clock, &start);
    standin_enqueue(stream, operation->work);
    merge(&end, &stream->clock);
  }
  hStream->clock = end;
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
  free(hGraphExec);
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph) {
  for (Operation *operation = hGraph->first, *next; operation; operation = next) {
    next = operation->next;
    free(operation);
  }
  free(hGraph);
  return CUDA_SUCCESS;
}
