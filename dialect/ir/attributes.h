// The dialect's attributes and tensor types, to and from the structs of dialect/layout. What is
// read borrows from the context, and costs no more than the number of axes or dims.
#ifndef DIST_DIALECT_IR_ATTRIBUTES_H
#define DIST_DIALECT_IR_ATTRIBUTES_H

#include "core/layout.h"
#include "core/route.h"
#include "dialect/ir/ir.h"

// On the module.
#define DIST_ATTR_RANK "dist.rank"
#define DIST_ATTR_WORLD "dist.world"
#define DIST_ATTR_PIPELINE "dist.pipeline"
// On arguments and results.
#define DIST_ATTR_LAYOUT "dist.layout"
#define DIST_ATTR_INDEX "dist.index"
#define DIST_ATTR_NAME "dist.name"
#define DIST_ATTR_LAYER "dist.layer"
#define DIST_ATTR_FSDP "dist.fsdp"
#define DIST_ATTR_FSDP_DIM "dist.fsdp_dim"
#define DIST_ATTR_MICROBATCH "dist.microbatch"
#define DIST_ATTR_UPDATES "dist.updates" // counts as `dist.index` does, once there is one
#define DIST_ATTR_LOSS "dist.loss"
// On other dialects' ops: a layout for each result, or `unit` for one that is no tensor.
#define DIST_ATTR_LAYOUTS "dist.layouts"
// On a view that has no layout, and is part of the move of the reshard that it leads to.
#define DIST_ATTR_VIEW "dist.view"
// On an op with a truncf: it may round the terms of a partial sum, and not only their total.
#define DIST_ATTR_ROUNDS_TERMS "dist.rounds_terms"
// On a step of a reshard whose results only feed its next step, so that they count as scratch.
#define DIST_ATTR_INTERMEDIATE "dist.intermediate"
// On a dist.allgather: each operand is as large as its result, and has only this rank's tile so
// far.
#define DIST_ATTR_IN_PLACE "dist.in_place"
// Beside that: for each operand, where each member's tile begins along the cut dim, and the end.
#define DIST_ATTR_BOUNDS "dist.bounds"
// On a step of a reshard with a `?` dim: a number for each operand and then each result. Values
// with one number are pieces of one tensor, on every rank, so their `?` dims agree.
#define DIST_ATTR_TENSORS "dist.tensors"
// On an exchange or a local copy: a DistDynamicCut for each `?` dim that is cut. The last operand
// is then a *ruler*, an empty tensor whose `?` dims are those of the whole tensor.
#define DIST_ATTR_DYNAMIC_CUTS "dist.dynamic_cuts"
// On a slice, a look-up, or a micro-batch's reshape: the `?` dims whose pieces are pieces of its
// result too.
#define DIST_ATTR_KEEPS "dist.keeps"
// On an argument of a dense function: its `?` dims are not all those of the whole tensor.
#define DIST_ATTR_CUTS_DYNAMIC "dist.cuts_dynamic"

// These three take a null attribute too.
bool dist_attr_is_mesh(MlirAttribute attr);
bool dist_attr_is_layout(MlirAttribute attr);

// The struct must be valid (core/check.h). An axis with no name gets a0, a1, ...
MlirAttribute dist_mesh_attr(MlirContext context, const DistMesh *mesh);
DistMesh dist_mesh_from_attr(MlirAttribute mesh);

MlirAttribute dist_layout_attr(MlirContext context, const DistLayout *layout);
// The same on a mesh that is already an attribute, which saves hashing its ranks. With NULL
// `placements` it is replicated.
MlirAttribute dist_layout_attr_on(MlirAttribute mesh, const DistPlacement *placements);
DistLayout dist_layout_from_attr(MlirAttribute layout);
MlirAttribute dist_layout_attr_mesh(MlirAttribute layout);
bool dist_layout_attr_holds(MlirAttribute layout, int64_t rank);
// Whether every rank holds the same bits of a tensor under both, however they are spelled.
bool dist_layout_attr_equivalent(MlirAttribute a, MlirAttribute b, MlirType type);

// Null when memory runs out.
MlirAttribute dist_route_attr(DistPool *pool, MlirContext context, const DistRoute *route);
DistRoute dist_route_from_attr(MlirAttribute route);
// Whether the route fills or combines, which is when its `reduce` matters.
bool dist_route_uses_reduce(const DistRoute *route);

bool dist_element_from_type(MlirType type, DistElementType *out_element);
MlirType dist_element_type(MlirContext context, DistElementType element);

// False unless the type is a ranked tensor of at most DIST_MAX_DIMS dims and one of the ten element
// types. If only the element type is at fault, the dims are still set and the element is i64.
bool dist_shape_from_type(MlirType type, DistShape *out_shape);

// NULL for a type that dist ops take, or else a message that says why not.
const char *dist_type_check(DistPool *pool, MlirType type);

// The type of the piece that `rank` holds; null if it is not on the layout's mesh.
MlirType dist_local_type(MlirType global, MlirAttribute layout, int64_t rank);

#endif
