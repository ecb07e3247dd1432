// Where the layouts of a module with no compute come from.
// RUN: dist-opt %s --split-input-file --dist-reshard=cur-rank=1 --dist-to-dense | FileCheck %s

#mesh = #dist.mesh<[x = 2]>

// CHECK-LABEL: @result_asks_for_a_layout(%arg0: tensor<2xf32>
// CHECK-NEXT: dist.allgather
func.func @result_asks_for_a_layout(%x: tensor<4xf32>)
    -> (tensor<4xf32> {dist.layout = #dist.layout<#mesh, [replicate]>}) {
  %0 = dist.shard_tensor %x : tensor<4xf32> to #dist.layout<#mesh, [shard(0)]>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @reshard_leaves_its_operand_replicated(%arg0: tensor<4xf32>
// CHECK-NEXT: dist.local_copy
func.func @reshard_leaves_its_operand_replicated(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = dist.reshard %x : tensor<4xf32> to #dist.layout<#mesh, [shard(0)]>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @shard_tensor_on_a_fixed_layout(%arg0: tensor<2xf32>
// CHECK-NEXT: dist.allgather
func.func @shard_tensor_on_a_fixed_layout(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = dist.shard_tensor %x : tensor<4xf32> to #dist.layout<#mesh, [shard(0)]>
  %1 = dist.shard_tensor %0 : tensor<4xf32> to #dist.layout<#mesh, [replicate]>
  return %1 : tensor<4xf32>
}

// -----

// With no mesh, everything is on rank 0.
// CHECK: dist.world = 1
// CHECK-LABEL: @no_mesh() {
func.func @no_mesh(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}
