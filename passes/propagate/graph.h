// What propagation knows of one function, and the steps that work on it. The graph is read from
// the IR, decided on, and only then written back.
//
// 1. Looking ahead, backwards: what each value's users will want, and whether a partial is worth
//    keeping.
// 2. Forwards: each op that an annotation reaches takes the split that costs least.
// 3. Backwards: an op whose users all want just a piece computes just that piece. So do the ops
//    and arguments that no annotation reached.
//
// Each step visits each op once.
#ifndef DIST_PASSES_PROPAGATE_GRAPH_H
#define DIST_PASSES_PROPAGATE_GRAPH_H

#include "core/map.h"
#include "dialect/ir/ops.h"
#include "passes/propagate/split.h"

typedef struct DistNode DistNode;

typedef DIST_VECTOR(const DistLayout *) DistLayoutList;

// A tensor in some layout, in the rewritten IR.
typedef struct DistCopy {
  const DistLayout *layout;
  MlirValue value;
} DistCopy;

// All layouts here are in their simplest spelling.
typedef struct DistGraphTensor {
  MlirValue value;
  DistNode *producer;  // NULL for an argument
  size_t time;         // how many nodes there are up to its producer
  const double *sizes; // by dim, with a nominal size for each `?`
  double bytes;

  // Made from nothing but constants and scalars, like a fill or a mask. It has no layout of its
  // own: it is made again in each layout that is asked for. This counts the ops in its longest
  // chain, and is 0 for other tensors.
  int generated_depth;
  bool is_resident;  // a floating-point argument or a view of one: ops come to its mesh
  bool is_parameter; // a resident matrix that is named as a weight: it is not moved at all

  bool follows_fixed; // a barrier's result whose operand's layout is stated, so no pin can move it
  const DistLayout *pin; // from the first dist.shard_tensor on it, which is `pin_op`
  MlirOperation pin_op;
  const DistLayout *goal; // the pin, or else the layout of a result that it is
  const DistLayout *wish; // the shards that a goal further on would like

  // If it is a partial: the bytes to reduce later if users pass it on, and how many users add some.
  double pending;
  int pending_users;
  bool may_be_term;    // it comes from a reduction, by linear ops that have not settled it
  bool meets_term;     // its users pass it on, to be added to another such tensor
  bool is_computed_on; // it has a user that is not a dist op or the return

  const DistLayout *layout; // as it is produced; NULL until that is decided
  const DistLayout *offer;  // where its users start from; NULL if they may have any layout
  DistLayoutList demands;
  DistLayoutList expected; // in the backward step: the demands that the forward step made
  DIST_VECTOR(DistCopy) copies;
} DistGraphTensor;

typedef enum DistNodeKind {
  DIST_NODE_COMPUTE,
  DIST_NODE_FIXED, // a reshard, whose results' layouts are written on it
  DIST_NODE_BARRIER,
  DIST_NODE_DIM, // a tensor.dim, which takes any layout
} DistNodeKind;

struct DistNode {
  DistNodeKind kind;
  MlirOperation op;
  const DistDescription *description; // only a compute node's has more than ports
  DistGraphTensor **tensors;          // by port
  bool has_split;
  DistSplit split;
};

typedef struct DistResult {
  DistGraphTensor *tensor;  // NULL for a scalar
  DistGraphTensor *updated; // the argument that `dist.updates` names
  MlirAttribute layout;     // as the user spelled it; may be null
  const DistLayout *wanted; // the same, or NULL
} DistResult;

typedef struct DistGraph {
  DistPool *pool;
  MlirOperation function;
  DistLayout everywhere; // for a value that nothing gives a layout
  bool adds_options;
  DistMap tensor_of_value;
  DIST_VECTOR(DistNode *) nodes; // the ops that take or give tensors, in order
  DIST_VECTOR(DistResult) results;
} DistGraph;

// Everything here returns false or NULL after a located error, or when memory runs out.

// `adds_options` goes to the reshapes' descriptions.
DistGraph *dist_graph_read(DistPool *pool, MlirOperation function, const DistLayout *everywhere,
                           bool adds_options);
bool dist_graph_look_ahead(DistGraph *graph);
bool dist_graph_decide_forwards(DistGraph *graph);
bool dist_graph_decide_backwards(DistGraph *graph);
// Inserts the reshards and sets the layouts.
bool dist_graph_write(DistGraph *graph);

// NULL for a scalar.
DistGraphTensor *dist_graph_argument(const DistGraph *graph, size_t index);
const DistLayout *dist_graph_keep(DistGraph *graph, DistLayout layout);
bool dist_layout_list_has(const DistLayoutList *list, const DistLayout *layout);
bool dist_graph_demand(DistGraph *graph, DistGraphTensor *tensor, const DistLayout *layout);
// Gives the node its split and its results their layouts, and notes what its inputs must be.
bool dist_graph_commit(DistGraph *graph, DistNode *node, const DistSplit *split);

// A port's layout under a split, spelled as its tensor's own layouts are where they mean the same.
DistLayout dist_node_layout(const DistNode *node, const DistSplit *split, int port);
// What it costs to bring the node's inputs to the split, from the copies that they have so far.
double dist_node_input_cost(const DistNode *node, const DistSplit *split);
bool dist_node_is_generated(const DistNode *node);
// The result of a node that has just one.
DistGraphTensor *dist_node_result(const DistNode *node);
// Whether a partial is reduced before any user sees it, because one reduction then serves all.
bool dist_tensor_settles(const DistGraphTensor *tensor);

#endif
