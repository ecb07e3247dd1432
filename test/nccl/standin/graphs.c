// Capturing and launching graphs. A graph keeps the communicators that it uses alive.
#include "test/nccl/standin/streams.h"

#include <stdlib.h>
#include <string.h>

typedef struct Node {
  StandinWork work;
  size_t after[2];
  CUevent event;
  bool rejoins;
  StandinOperation *queued; // during a launch
} Node;

struct CUgraph_st {
  int references;
  CUstream origin;
  CUstreamCaptureMode mode;
  size_t count, capacity, last;
  Node *nodes; // the first stands for what precedes the launch
};

struct CUgraphExec_st {
  CUgraph graph;
};

static _Thread_local CUgraph open_capture;
static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
static int global_captures;

CUgraph standin_open_capture(void) {
  return open_capture;
}

void standin_forbid_in_capture(const char *function) {
  REQUIRE(!open_capture && !(global_captures && thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL),
          "%s while a graph is being captured", function);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  CUstreamCaptureMode before = thread_mode;
  thread_mode = *mode;
  *mode = before;
  return CUDA_SUCCESS;
}

static size_t add_node(CUgraph graph, Node node) {
  if (graph->count == graph->capacity) {
    graph->capacity = 2 * graph->capacity + 8;
    graph->nodes = realloc(graph->nodes, graph->capacity * sizeof node);
    REQUIRE(graph->nodes, "the stand-in itself is out of memory");
  }
  graph->nodes[graph->count] = node;
  return graph->count++;
}

void standin_capture(CUstream stream, StandinWork work, size_t also, CUevent event) {
  if (work.payload_bytes)
    work.payload = memcpy(standin_allocate(work.payload_bytes), work.payload, work.payload_bytes);
  if (work.graph_count)
    ++*work.graph_count;
  stream->last_node =
      add_node(stream->capture, (Node){work, {stream->last_node, also}, .event = event});
}

static void release(CUgraph graph) {
  if (--graph->references)
    return;
  for (const Node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
    if (node->work.graph_count)
      --*node->work.graph_count;
    free((void *)node->work.payload);
  }
  free(graph->nodes);
  free(graph);
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode) {
  CUDA_CALL("stream=%d mode=%d", standin_stream_id(hStream), mode);
  REQUIRE(!open_capture, "the stand-in takes one capture on a thread");
  REQUIRE(standin_stream_id(hStream), "the legacy stream cannot be captured");
  CUstream stream = standin_stream(hStream);
  stream->capture = open_capture = standin_allocate(sizeof *open_capture);
  *open_capture = (struct CUgraph_st){.references = 1, .origin = stream, .mode = mode};
  stream->last_node = add_node(open_capture, (Node){0});
  global_captures += mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus) {
  CUDA_CALL("stream=%d", standin_stream_id(hStream));
  *captureStatus = standin_is_capturing(hStream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                 : CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

static void check_rejoined(CUgraph graph) {
  graph->nodes[graph->last].rejoins = true;
  for (Node *node = graph->nodes + graph->count - 1; node > graph->nodes; node--) {
    REQUIRE(node->rejoins || !(node->work.run || node->event),
            "a stream has not rejoined the captured one");
    for (int i = 0; i < 2 && node->rejoins; i++)
      graph->nodes[node->after[i]].rejoins = true;
  }
}

// An injected failure stands for another thread's having spoilt the capture.
CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph) {
  LOCKED;
  bool spoilt = standin_call(__func__, "stream=%d", standin_stream_id(hStream));
  CUgraph graph = open_capture;
  REQUIRE(graph && graph->origin == standin_stream(hStream), "this stream began no capture");
  graph->last = graph->origin->last_node;
  for (int s = 0; s < STANDIN_MOST_STREAMS; s++)
    if (standin_streams[s].capture == graph)
      standin_streams[s].capture = NULL;
  global_captures -= graph->mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  open_capture = NULL;
  *phGraph = spoilt ? NULL : graph;
  if (spoilt)
    release(graph);
  else
    check_rejoined(graph);
  return spoilt ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags) {
  CUDA_CALL("flags=%llu", flags);
  *phGraphExec = standin_allocate(sizeof **phGraphExec);
  (*phGraphExec)->graph = hGraph;
  hGraph->references++;
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
  CUDA_CALL("stream=%d", standin_stream_id(hStream));
  CUstream stream = standin_stream(hStream);
  REQUIRE(!stream->capture, "a graph is launched into a capture");
  standin_await_room();
  CUgraph graph = hGraphExec->graph;
  Node *nodes = graph->nodes, *end = nodes + graph->count;
  standin_append(stream, (StandinWork){0}, NULL);
  standin_refer(&nodes->queued, stream->last);
  for (Node *node = nodes + 1; node < end; node++) {
    node->queued =
        standin_submit(node->work, nodes[node->after[0]].queued, nodes[node->after[1]].queued);
    if (node->event)
      standin_refer(&node->event->point, node->queued);
  }
  standin_refer(&stream->last, nodes[graph->last].queued);
  for (Node *node = nodes; node < end; node++)
    standin_refer(&node->queued, NULL);
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
  LOCKED;
  standin_forbid_in_capture(__func__);
  release(hGraphExec->graph);
  free(hGraphExec);
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph) {
  LOCKED;
  release(hGraph);
  return CUDA_SUCCESS;
}
