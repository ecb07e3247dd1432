// The other ranks on this host, and the staging that they share.
//
// Each rank's staging is a file in memory that its neighbours map. The file has no name, so nothing
// outlives the processes however they end.
#ifndef DIST_RUNTIME_BACKENDS_TRANSPORT_NEIGHBOURS_H
#define DIST_RUNTIME_BACKENDS_TRANSPORT_NEIGHBOURS_H

#include "runtime/backends/transport/channel.h"

typedef struct DistrtSegment {
  char *data;
  int64_t bytes;
} DistrtSegment;

typedef struct DistrtNeighbours {
  DistrtChannel *channel;
  bool *near; // for each rank, whether it is another one on this host
  int rivals; // ranks that may run on a core of this one's, itself included
  // These two are the same on all ranks.
  bool one_host;
  bool may_share;

  bool writable;           // whether the others' segments are, like this rank's own
  DistrtSegment *segments; // for each rank
  struct DistrtOffer *offers;
} DistrtNeighbours;

// All ranks call this together. `out_neighbours` is zeroed; destroy it even after an error.
DISTRT_MUST_USE DistrtStatus distrt_neighbours_find(DistrtChannel *channel,
                                                    DistrtNeighbours *out_neighbours);
// The same from what another has found, with no segments and no messages.
DISTRT_MUST_USE DistrtStatus distrt_neighbours_copy(const DistrtNeighbours *found,
                                                    DistrtChannel *channel,
                                                    DistrtNeighbours *out_neighbours);
void distrt_neighbours_destroy(DistrtNeighbours *neighbours);

typedef struct DistrtWish {
  int64_t bytes; // of staging
  bool useful;   // some message would pass through it
  bool affordable;
} DistrtWish;

// All ranks call this together, between runs, and get the same answer. They share if it is useful
// to one, affordable to all, and the system allows it. Otherwise no segment is left.
DISTRT_MUST_USE DistrtStatus distrt_neighbours_share(DistrtNeighbours *neighbours, DistrtWish wish,
                                                     bool *out_shared);
// Of a neighbour whose segment is mapped.
int distrt_neighbour_process(const DistrtNeighbours *neighbours, int rank);

#endif
