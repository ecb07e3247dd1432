// What a caller has added to a plan, once it has been checked.
#ifndef DIST_PLANNER_LIBRARY_PLAN_H
#define DIST_PLANNER_LIBRARY_PLAN_H

#include "planner/include/distplan.h"
#include "planner/program/program.h"

// An argument or a result: a layout, or else at most one piece on each rank. Building gives pieces
// that form a grid its layout, which then stands for them.
typedef struct DistplanPort {
  size_t index;
  const DistLayout *layout; // equal layouts are one object
  DIST_VECTOR(DistRankPiece) pieces;
  struct DistplanPort *next_of_pieces; // where the ranks that are in this one put their next piece
} DistplanPort;

typedef struct DistplanEntry {
  const char *name;  // may be ""
  const char *label; // for messages: "tensor 'w'", or "tensor 3"
  DistShape shape;   // with the element type of the sources
  DistElementType target_element;
  DIST_VECTOR(DistplanPort *) ports[2]; // by DistSide, as is the next
  DistplanPort *first_of_pieces[2];
} DistplanEntry;

struct Distplan {
  DistPool pool;
  int world;
  bool cuda;
  int64_t max_scratch, ranks_per_node;
  DIST_VECTOR(DistplanEntry *) tensors;
  size_t port_counts[2];
  DistMap layouts;
  DistMap last_ports; // from a tensor, a side and a rank to the port of its latest piece
  void *file;         // NULL until it is built, and again after a change
  size_t file_bytes;
};

bool dist_entry_has_partial(const DistplanEntry *entry);

// build.c: the bytes of a program file, which the caller frees.
DISTRT_MUST_USE DistrtStatus dist_build_file(const Distplan *plan, void **out_bytes,
                                             size_t *out_size);

#endif
