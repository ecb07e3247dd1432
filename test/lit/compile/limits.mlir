// Programs that would take hours or all memory are refused before the work starts.
// RUN: rm -rf %t && split-file %s %t && cd %t

// RUN: not dist-compile ranks.mlir 2>&1 | FileCheck %s --check-prefix=RANKS
// RANKS: ranks.mlir: error: the meshes hold 1000000 ranks, over the limit of 131072
// RUN: not dist-compile routes.mlir 2>&1 | FileCheck %s --check-prefix=ROUTES
// ROUTES: routes.mlir: error: 8192 ranks with about {{[0-9]+}} routes each are over the limit

// One rank with a route for every other is no reason to refuse.
// RUN: dist-compile hub.mlir

//--- ranks.mlir
#mesh = #dist.mesh<[x = 1000000]>
!t = tensor<8xf32>
func.func @main(%x: !t {dist.layout = #dist.layout<#mesh, [partial(sum)]>})
    -> (!t {dist.layout = #dist.layout<#mesh, [replicate]>}) {
  return %x : !t
}

//--- routes.mlir
#mesh = #dist.mesh<[x = 8192]>
!t = tensor<81919x81919xf32>
func.func @main(%x: !t {dist.layout = #dist.layout<#mesh, [shard(0)]>})
    -> (!t {dist.layout = #dist.layout<#mesh, [shard(1)]>}) {
  return %x : !t
}

//--- hub.mlir
#mesh = #dist.mesh<[x = 8192]>
!t = tensor<81919xf32>
func.func @main(%x: !t {dist.layout = #dist.layout<#mesh, [shard(0)]>})
    -> (!t {dist.layout = #dist.layout<#dist.mesh<[x = 1]>, [replicate]>}) {
  return %x : !t
}
