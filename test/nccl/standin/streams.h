// What streams, events and graphs know of each other.
#ifndef DIST_TEST_NCCL_STANDIN_STREAMS_H
#define DIST_TEST_NCCL_STANDIN_STREAMS_H

#include "test/nccl/standin/scheduler.h"

enum { STANDIN_MOST_STREAMS = 64 };

// A point in a capture is the index of a node, and 0 is the start.
struct CUstream_st {
  bool exists, blocking;
  StandinOperation *last;
  CUgraph capture;
  size_t last_node;
};

struct CUevent_st {
  bool timed;
  StandinOperation *point;
  CUgraph capture; // only compared, for it may be gone
  size_t node;
};

extern struct CUstream_st standin_streams[STANDIN_MOST_STREAMS];

CUstream standin_stream(CUstream handle);
// Queues work after the stream's last operation and `also`, which may be NULL.
void standin_append(CUstream stream, StandinWork work, StandinOperation *also);
// The same for a stream that is being captured. Each launch records `event` there, if any.
void standin_capture(CUstream stream, StandinWork work, size_t also, CUevent event);
// The capture that this thread has begun and not ended, or NULL.
CUgraph standin_open_capture(void);

#endif
