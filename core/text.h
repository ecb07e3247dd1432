// Shapes and layouts as the IR spells them, for messages. Results live in the pool; when it is
// exhausted they are a constant, never NULL.
#ifndef DIST_CORE_TEXT_H
#define DIST_CORE_TEXT_H

#include "core/layout.h"
#include "core/pool.h"

const char *dist_text(DistPool *pool, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// "f64, f32, ...", with `last_separator` before the last of them.
const char *dist_element_list_text(DistPool *pool, const char *last_separator);

const char *dist_shape_text(DistPool *pool, const DistShape *shape);        // tensor<8x?xf32>
const char *dist_box_text(DistPool *pool, const DistBox *box);              // [0:4, 2:8]
const char *dist_placement_text(DistPool *pool, DistPlacement placement);   // shard(0, order = 1)
const char *dist_placements_text(DistPool *pool, const DistLayout *layout); // [replicate, shard(0)]

// For people: like dist_placement_text, it ends a long list of parts or ranges with "...".
const char *dist_placements_brief(DistPool *pool, const DistLayout *layout);

// Such as "dp = 2, tp = 4".
const char *dist_axes_text(DistPool *pool, const DistMesh *mesh);
// #dist.mesh<[dp = 2], ranks = [3, 1]>. An axis with no name is a0, a1, ...
const char *dist_mesh_text(DistPool *pool, const DistMesh *mesh);
const char *dist_layout_text(DistPool *pool, const DistLayout *layout);

#endif
