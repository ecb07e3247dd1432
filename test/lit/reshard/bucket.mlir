// RUN: dist-opt %s --dist-reshard=cur-rank=1 --dist-to-dense | FileCheck %s

#mesh = #dist.mesh<[x = 2]>
#cut = #dist.layout<#mesh, [shard(0)]>
#whole = #dist.layout<#mesh, [replicate]>
#sums = #dist.layout<#mesh, [partial(sum)]>

// CHECK-LABEL: @one_collective_for_each_kind(
// CHECK-NEXT: %0:2 = dist.allgather %arg0, %arg2 tiles [2], [2, 1] group [0, 1]
// CHECK-NEXT: %1 = dist.allreduce_sum %arg1
// CHECK-NEXT: return %0#0, %1, %0#1
func.func @one_collective_for_each_kind(%a: tensor<4xf32> {dist.layout = #cut},
    %b: tensor<4xf32> {dist.layout = #sums}, %c: tensor<2x3xf32> {dist.layout = #cut})
    -> (tensor<4xf32>, tensor<4xf32>, tensor<2x3xf32>) {
  %0:3 = dist.bucket %a, %b, %c : tensor<4xf32>, tensor<4xf32>, tensor<2x3xf32> to #whole, #whole, #whole
  return %0#0, %0#1, %0#2 : tensor<4xf32>, tensor<4xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: @one_exchange_for_all_types(
// CHECK-NEXT: %0:2 = dist.exchange %arg0, %arg1 [
// CHECK: ] : (tensor<1xf32>, tensor<2xi8>) -> (tensor<3xf32>, tensor<5xi8>)
// CHECK-NEXT: return
func.func @one_exchange_for_all_types(%a: tensor<3xf32> {dist.layout = #cut},
    %b: tensor<5xi8> {dist.layout = #cut}) -> (tensor<3xf32>, tensor<5xi8>) {
  %0:2 = dist.bucket %a, %b : tensor<3xf32>, tensor<5xi8> to #whole, #whole
  return %0#0, %0#1 : tensor<3xf32>, tensor<5xi8>
}

// CHECK-LABEL: @padded(
// CHECK-NEXT: dist.reduce_scatter sum %arg0, %arg1 tiles [2], [2] group [0, 1] padded : tensor<3xf32>, tensor<1xf32> -> tensor<1xf32>, tensor<0xf32>
func.func @padded(%a: tensor<3xf32> {dist.layout = #sums}, %b: tensor<1xf32> {dist.layout = #sums})
    -> (tensor<3xf32>, tensor<1xf32>) {
  %0:2 = dist.bucket %a, %b padded : tensor<3xf32>, tensor<1xf32> to #cut, #cut
  return %0#0, %0#1 : tensor<3xf32>, tensor<1xf32>
}
