// Meshes, layouts and routes that are wrong whatever tensor they are for.
// RUN: dist-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{rank 4 appears twice in the mesh}}
#bad = #dist.mesh<[x = 3], ranks = [4, 5, 4]>

// -----

// expected-error @+1 {{the mesh lists 3 ranks, but its axes hold 4}}
#bad = #dist.mesh<[x = 2, y = 2], ranks = [0, 1, 2]>

// -----

// expected-error @+1 {{the mesh lists 0 ranks, but its axes hold 2}}
#bad = #dist.mesh<[x = 2], ranks = []>

// -----

// expected-error @+1 {{rank -1 is out of range}}
#bad = #dist.mesh<[x = 2], ranks = [0, -1]>

// -----

// expected-error @+1 {{rank 1048576 is out of range; ranks run from 0 to 1048575}}
#bad = #dist.mesh<[x = 1], ranks = [1048576]>

// -----

// expected-error @+1 {{mesh axis 'x' has size 0}}
#bad = #dist.mesh<[x = 0]>

// -----

// expected-error @+1 {{mesh axis 'x' appears twice}}
#bad = #dist.mesh<[x = 2, x = 2]>

// -----

// expected-error @+1 {{a mesh needs at least one axis}}
#bad = #dist.mesh<[]>

// -----

// expected-error @+1 {{over the limit of 1048576 ranks}}
#bad = #dist.mesh<[x = 4294967296, y = 4294967296]>

// -----

// expected-error @+1 {{integer value too large}}
#bad = #dist.mesh<[x = 99999999999999999999]>

// -----

// expected-error @+1 {{a mesh of 9 axes is over the limit of 8}}
#bad = #dist.mesh<[a = 1, b = 1, c = 1, d = 1, e = 1, f = 1, g = 1, h = 1, i = 1]>

// -----

// expected-error @+1 {{expected an axis name, as in #dist.mesh<[dp = 2, tp = 4]>}}
#bad = #dist.mesh<[2, 4]>

// -----

// expected-error @+1 {{an axis name cannot be empty}}
#bad = #dist.mesh<["" = 2]>

// -----

// expected-error @+1 {{expected '[', as in #dist.mesh}}
#bad = #dist.mesh<dp = 2>

// -----

// expected-error @+1 {{unknown keyword 'process_ids'; did you mean 'ranks'?}}
#bad = #dist.mesh<[x = 2], process_ids = [0, 1]>

// -----

// expected-error @+1 {{unknown dist attribute 'layuot'; did you mean 'layout'?}}
#bad = #dist.layuot<>

// -----

// expected-error @+1 {{expected a #dist.mesh}}
#bad = #dist.layout<[replicate]>

// -----

// expected-error @+1 {{unknown placement 'Shard'; did you mean 'shard'?}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [Shard(0)]>

// -----

// expected-error @+1 {{unknown placement 'replicated'; did you mean 'replicate'?}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [replicated]>

// -----

// expected-error @+1 {{unknown placement 'R'; did you mean 'replicate'?}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [R]>

// -----

// expected-error @+1 {{unknown placement 'everywhere'; expected replicate, shard or partial}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [everywhere]>

// -----

// expected-error @+1 {{missing placement; expected replicate, shard or partial}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [0]>

// -----

// expected-error @+1 {{'replicate' takes no parentheses}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [replicate()]>

// -----

// expected-error @+1 {{expected '(', as in partial(sum)}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [partial]>

// -----

// expected-error @+1 {{expected a reduce kind}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [partial()]>

// -----

// expected-error @+1 {{unknown reduce kind 'mean'; did you mean 'avg'?}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [partial(mean)]>

// -----

// expected-error @+1 {{expected a dim's number}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(dim = 0)]>

// -----

// expected-error @+1 {{shard(-1) has a negative dim}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(-1)]>

// -----

// expected-error @+1 {{shard(0, order = -1) has a negative order}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, order = -1)]>

// -----

// expected-error @+1 {{the layout has 2 placements, but its mesh has 1 axis}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [replicate, replicate]>

// -----

// expected-error @+1 {{the layout has 0 placements, but its mesh has 1 axis}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, []>

// -----

// expected-error @+1 {{the layout has 10 placements}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [replicate, replicate, replicate, replicate, replicate, replicate, replicate, replicate, replicate, replicate]>

// -----

// expected-error @+1 {{partial(sum) and partial(max) cannot share a layout}}
#bad = #dist.layout<#dist.mesh<[x = 2, y = 2]>, [partial(sum), partial(max)]>

// -----

// expected-error @+1 {{the route has no size}}
#bad = #dist.route<read 0 at [0], to [1]>

// -----

// expected-error @+1 {{the route has 'size' twice}}
#bad = #dist.route<size [2], size [2]>

// -----

// expected-error @+1 {{unknown route field 'form'; did you mean 'from'?}}
#bad = #dist.route<size [2], form [1]>

// -----

// expected-error @+1 {{dim 0 has the negative size -2}}
#bad = #dist.route<size [-2], read 0 at [0], to [1]>

// -----

// expected-error @+1 {{'read' has 2 offsets, but the route's size has 1 dims}}
#bad = #dist.route<size [2], read 0 at [0, 0], to [1]>

// -----

// expected-error @+1 {{'read -1' is negative}}
#bad = #dist.route<size [2], read -1 at [0], to [1]>

// -----

// expected-error @+1 {{needs 0 <= i <= j <= n}}
#bad = #dist.route<size [2], part [1, 3] of 2, read 0 at [0], to [1]>

// -----

// expected-error @+1 {{needs two positive numbers}}
#bad = #dist.route<size [2], read 0 at [0], scale [1, 0], to [1]>

// -----

// expected-error @+1 {{stage 0 is out of range}}
#bad = #dist.route<size [2], from [1], write 0 at [0], stage 0>

// -----

// expected-error @+1 {{the route's value goes nowhere}}
#bad = #dist.route<size [2], read 0 at [0]>

// -----

// expected-error @+1 {{the route has no value}}
#bad = #dist.route<size [2], write 0 at [0]>

// -----

// expected-error @+1 {{a route that fills its box cannot send it}}
#bad = #dist.route<size [2], reduce sum, to [1]>

// -----

// expected-error @+1 {{the route has 2 sources; add 'reduce'}}
#bad = #dist.route<size [2], from [1, 2], write 0 at [0]>

// -----

// expected-error @+1 {{a route cannot 'reduce avg'}}
#bad = #dist.route<size [2], from [1, 2], reduce avg, write 0 at [0]>

// -----

// expected-error @+1 {{rank 1 appears twice in the 'to' list}}
#bad = #dist.route<size [2], read 0 at [0], to [1, 1]>
