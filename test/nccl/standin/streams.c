// Streams and events.
#include "test/nccl/standin/streams.h"

#include <stdlib.h>

// The first is the legacy stream.
struct CUstream_st standin_streams[STANDIN_MOST_STREAMS] = {{.exists = true}};
static const CUstream legacy = standin_streams; // NOLINT(misc-misplaced-const)

static CUstream new_stream(bool blocking) {
  CUstream stream = standin_streams, end = stream + STANDIN_MOST_STREAMS;
  while (stream < end && stream->exists)
    stream++;
  REQUIRE(stream < end, "over %d streams exist", STANDIN_MOST_STREAMS);
  standin_refer(&stream->last, NULL);
  *stream = (struct CUstream_st){.exists = true, .blocking = blocking};
  return stream;
}

CUstream standin_stream(CUstream handle) {
  static _Thread_local CUstream per_thread;
  if (handle == CU_STREAM_PER_THREAD)
    return per_thread = per_thread ? per_thread : new_stream(true);
  if (!handle || handle == CU_STREAM_LEGACY)
    return legacy;
  REQUIRE(handle->exists, "a destroyed stream is used");
  return handle;
}

CUstream standin_stream_elsewhere(CUstream handle) {
  static CUstream per_thread;
  if (handle != CU_STREAM_PER_THREAD)
    return handle;
  return per_thread = per_thread ? per_thread : new_stream(true);
}

int standin_stream_id(CUstream handle) {
  return (int)(standin_stream(handle) - standin_streams);
}

bool standin_is_capturing(CUstream handle) {
  return standin_stream(handle)->capture;
}

static void push(CUstream stream, StandinWork work, StandinOperation *also) {
  StandinOperation *operation = standin_submit(work, stream->last, also);
  standin_refer(&stream->last, NULL);
  stream->last = operation;
}

// The legacy stream and each blocking stream wait for one another.
static void follow_implicitly(CUstream stream) {
  for (CUstream other = legacy; other < legacy + STANDIN_MOST_STREAMS; other++) {
    if (stream == legacy ? !other->blocking : !stream->blocking || other != legacy)
      continue;
    REQUIRE(!other->capture, "the legacy stream is used while a blocking one is captured");
    if (other->last && !other->last->done)
      push(stream, (StandinWork){0}, other->last);
  }
}

void standin_append(CUstream stream, StandinWork work, StandinOperation *also) {
  REQUIRE(!standin_open_capture(), "work is queued outside the graph that is being captured");
  follow_implicitly(stream);
  push(stream, work, also);
}

void standin_enqueue(CUstream handle, StandinWork work) {
  CUstream stream = standin_stream(handle);
  if (stream->capture) {
    standin_capture(stream, work, 0, NULL);
    return;
  }
  standin_await_room();
  standin_append(stream, work, NULL);
}

CUresult cuStreamCreateWithPriority(CUstream *phStream, unsigned flags, int priority) {
  CUDA_CALL("flags=%u priority=%d", flags, priority);
  *phStream = new_stream(!(flags & CU_STREAM_NON_BLOCKING));
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream) {
  CALL(CUDA_ERROR_UNKNOWN, "stream=%d", standin_stream_id(hStream));
  hStream->exists = hStream->blocking = false;
  return CUDA_SUCCESS;
}

static bool has_passed(const StandinOperation *point) {
  return !point || point->done;
}

static CUresult query(StandinOperation *const *point) {
  standin_forbid_in_capture("a query");
  if (!has_passed(*point))
    standin_pump();
  return has_passed(*point) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuStreamQuery(CUstream hStream) {
  CUDA_CALL("stream=%d", standin_stream_id(hStream));
  return query(&standin_stream(hStream)->last);
}

CUresult cuStreamSynchronize(CUstream hStream) {
  CUDA_CALL("stream=%d", standin_stream_id(hStream));
  AWAIT(query(&standin_stream(hStream)->last) == CUDA_SUCCESS);
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) {
  CUDA_CALL("flags=%u", Flags);
  *phEvent = standin_allocate(sizeof **phEvent);
  (*phEvent)->timed = !(Flags & CU_EVENT_DISABLE_TIMING);
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent) {
  CALL(CUDA_ERROR_UNKNOWN, "event=%p", (void *)hEvent);
  standin_refer(&hEvent->point, NULL);
  free(hEvent);
  return CUDA_SUCCESS;
}

static CUresult record(CUevent event, CUstream stream, bool external) {
  REQUIRE(!external || stream->capture, "an external record outside a capture");
  event->capture = external ? NULL : stream->capture;
  event->node = stream->last_node;
  if (external)
    standin_capture(stream, (StandinWork){0}, 0, event);
  if (!stream->capture) {
    standin_append(stream, (StandinWork){0}, NULL);
    standin_refer(&event->point, stream->last);
  }
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
  CUDA_CALL("event=%p stream=%d", (void *)hEvent, standin_stream_id(hStream));
  return record(hEvent, standin_stream(hStream), false);
}

CUresult cuEventRecordWithFlags(CUevent hEvent, CUstream hStream, unsigned flags) {
  CUDA_CALL("event=%p stream=%d flags=%u", (void *)hEvent, standin_stream_id(hStream), flags);
  return record(hEvent, standin_stream(hStream), flags & CU_EVENT_RECORD_EXTERNAL);
}

CUresult cuEventQuery(CUevent hEvent) {
  CUDA_CALL("event=%p", (void *)hEvent);
  return hEvent->capture ? CUDA_ERROR_CAPTURED_EVENT : query(&hEvent->point);
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd) {
  CUDA_CALL("start=%p end=%p", (void *)hStart, (void *)hEnd);
  REQUIRE(hStart->timed && hEnd->timed && hStart->point && hEnd->point && hStart->point->done &&
              hEnd->point->done && !hStart->capture && !hEnd->capture,
          "the time of an event that has none");
  *pMilliseconds = (float)((double)(hEnd->point->done_ns - hStart->point->done_ns) * 1e-6);
  return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags) {
  CUDA_CALL("event=%p stream=%d flags=%u", (void *)hEvent, standin_stream_id(hStream), Flags);
  CUstream stream = standin_stream(hStream);
  if (hEvent->capture && hEvent->capture == standin_open_capture() && !stream->capture) {
    REQUIRE(stream != legacy, "the legacy stream cannot be captured");
    stream->capture = hEvent->capture;
    stream->last_node = 0;
  }
  REQUIRE(hEvent->capture == stream->capture, "an event crosses the edge of a graph");
  if (stream->capture)
    standin_capture(stream, (StandinWork){0}, hEvent->node, NULL);
  else
    standin_append(stream, (StandinWork){0}, hEvent->point);
  return CUDA_SUCCESS;
}
