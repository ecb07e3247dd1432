// Meshes and layouts print as they are written, and survive text, generic form and bytecode.
// RUN: dist-opt %s | FileCheck %s
// RUN: dist-opt %s | dist-opt | FileCheck %s
// RUN: dist-opt %s --mlir-print-op-generic | dist-opt | FileCheck %s
// RUN: dist-opt %s --emit-bytecode | dist-opt | FileCheck %s

// CHECK-DAG: #[[TRAIN:mesh[0-9]*]] = #dist.mesh<[dp = 2, tp = 4]>
// CHECK-DAG: #[[SERVE:mesh[0-9]*]] = #dist.mesh<[tp = 2], ranks = [9, 8]>
// CHECK-DAG: #[[QUOTED:mesh[0-9]*]] = #dist.mesh<["data parallel" = 2]>
#train = #dist.mesh<[dp = 2, tp = 4]>
#serve = #dist.mesh<[tp = 2], ranks = [9, 8]>
#grads = #dist.layout<#train, [partial(sum), shard(0)]>

// CHECK-LABEL: func.func @placements
func.func @placements(%x: tensor<10x16xf32>) {
  // CHECK-NEXT: %0 = dist.shard_tensor %arg0 : tensor<10x16xf32> to #dist.layout<#[[TRAIN]], [partial(sum), shard(0)]>
  %0 = dist.shard_tensor %x : tensor<10x16xf32> to #grads
  // CHECK-NEXT: %1 = dist.reshard %0 : tensor<10x16xf32> to #dist.layout<#[[SERVE]], [shard(1)]>
  %1 = dist.reshard %0 : tensor<10x16xf32> to #dist.layout<#serve, [shard(1)]>
  // CHECK-NEXT: [shard(0, order = 1), shard(0)]>
  %2 = dist.reshard %0 : tensor<10x16xf32> to #dist.layout<#train, [shard(0, order = 1), shard(0, order = 0)]>
  // CHECK-NEXT: [partial(avg), partial(sum)]>
  %3 = dist.reshard %0 : tensor<10x16xf32> to #dist.layout<#train, [partial(avg), partial(sum)]>
  // Ranks that count from 0 are the default.
  // CHECK-NEXT: to #dist.layout<#[[QUOTED]], [replicate]>
  %4 = dist.reshard %0 : tensor<10x16xf32> to #dist.layout<#dist.mesh<["data parallel" = 2], ranks = [0, 1]>, [replicate]>
  return
}

// CHECK-LABEL: func.func @corners
func.func @corners(%scalar: tensor<i1>, %empty: tensor<0x3xui8>, %dynamic: tensor<?x4xbf16>) {
  // CHECK-NEXT: tensor<i1> to {{.*}} [partial(any)]>
  %0 = dist.reshard %scalar : tensor<i1> to #dist.layout<#serve, [partial(any)]>
  // CHECK-NEXT: tensor<0x3xui8> to {{.*}} [shard(0)]>
  %1 = dist.reshard %empty : tensor<0x3xui8> to #dist.layout<#serve, [shard(0)]>
  // CHECK-NEXT: tensor<?x4xbf16> to {{.*}} [shard(1)]>
  %2 = dist.reshard %dynamic : tensor<?x4xbf16> to #dist.layout<#serve, [shard(1)]>
  return
}

// CHECK-LABEL: func.func @signature
// CHECK-SAME: {dist.fsdp = "dp", dist.layer = 3 : i64, dist.layout = #dist.layout<#[[TRAIN]], [replicate, shard(0)]>, dist.name = "h.3.weight"}
// CHECK-SAME: {dist.microbatch = 0 : i64}
// CHECK-SAME: -> (tensor<f32> {dist.loss}, tensor<8xf32> {dist.updates = 0 : i64})
func.func @signature(
    %w: tensor<8xf32> {dist.name = "h.3.weight", dist.layer = 3, dist.fsdp = "dp",
                       dist.layout = #dist.layout<#train, [replicate, shard(0)]>},
    %x: tensor<8xf32> {dist.microbatch = 0}, %loss: tensor<f32>)
    -> (tensor<f32> {dist.loss}, tensor<8xf32> {dist.updates = 0}) {
  // CHECK-NEXT: arith.addf %arg0, %arg1 {dist.layouts = [#dist.layout<#[[TRAIN]], [partial(sum), shard(0)]>]}
  %0 = arith.addf %w, %x {dist.layouts = [#grads]} : tensor<8xf32>
  return %loss, %0 : tensor<f32>, tensor<8xf32>
}

// A shard's options may come in any order, and print in one.
// CHECK-LABEL: func.func @options
func.func @options(%x: tensor<8x12xf32>) {
  // CHECK-NEXT: [shard(0, parts = [4, 2, 2], unit = 2, repeat)]>
  %0 = dist.reshard %x : tensor<8x12xf32> to #dist.layout<#serve, [shard(0, repeat, unit = 2, parts = [4, 2, 2])]>
  // CHECK-NEXT: [shard(1, order = 1, split = 4), shard(1, unit = 5)]>
  %1 = dist.reshard %x : tensor<8x12xf32> to #dist.layout<#train, [shard(1, split = 4, order = 1), shard(1, unit = 5)]>
  // CHECK-NEXT: [partial(sum), shard(0, ranges = {{\[}}[6:8, 0:2], [], [1:6], [3:3]])]>
  %2 = dist.reshard %x : tensor<8x12xf32> to #dist.layout<#train, [partial(sum), shard(0, ranges = [[6:8, 0:2], [], [1:6], [3:3]])]>
  // CHECK-NEXT: [shard(0)]>
  %3 = dist.reshard %x : tensor<8x12xf32> to #dist.layout<#serve, [shard(0, split = 1, unit = 1)]>
  // A later axis cuts the joined piece.
  // CHECK-NEXT: [shard(1, parts = [8, 4]), shard(1, parts = [1, 1, 1, 1, 1, 0, 0, 0, 0, 1])]>
  %4 = dist.reshard %x : tensor<8x12xf32> to #dist.layout<#train, [shard(1, parts = [8, 4]), shard(1, parts = [1, 1, 1, 1, 1, 0, 0, 0, 0, 1])]>
  return
}
