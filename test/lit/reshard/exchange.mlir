// RUN: dist-opt %s --dist-lower=cur-rank=2 | FileCheck %s

#three = #dist.mesh<[x = 3]>

// Named collectives take equal pieces, and these are 2, 2 and 1.
// CHECK-LABEL: @uneven(
// CHECK-NEXT: dist.exchange %arg0 [
// CHECK-DAG: size [2], from [0], write 0 at [0]
// CHECK-DAG: size [2], from [1], write 0 at [2]
// CHECK: ] : (tensor<1xi8>) -> tensor<5xi8>
func.func @uneven(%x: tensor<5xi8> {dist.layout = #dist.layout<#three, [shard(0)]>}) -> tensor<5xi8> {
  %0 = dist.reshard %x : tensor<5xi8> to #dist.layout<#three, [replicate]>
  return %0 : tensor<5xi8>
}

// The rank receives only the element that it lacks.
// CHECK-LABEL: @overlapping_meshes(
// CHECK-NEXT: dist.exchange %arg0 [
// CHECK-DAG: #dist.route<size [1], from [1], write 0 at [0]>
// CHECK-DAG: #dist.route<size [2], read 0 at [0], write 0 at [1]>
// CHECK: ] : (tensor<2xi8>) -> tensor<3xi8>
func.func @overlapping_meshes(%x: tensor<6xi8> {dist.layout = #dist.layout<#three, [shard(0)]>}) -> tensor<6xi8> {
  %0 = dist.reshard %x : tensor<6xi8> to #dist.layout<#dist.mesh<[x = 2], ranks = [3, 2]>, [shard(0)]>
  return %0 : tensor<6xi8>
}

// CHECK-LABEL: @empty(
// CHECK-NEXT: dist.local_copy [] : () -> tensor<0x6xi8>
func.func @empty(%x: tensor<0x6xi8> {dist.layout = #dist.layout<#three, [shard(1)]>}) -> tensor<0x6xi8> {
  %0 = dist.reshard %x : tensor<0x6xi8> to #dist.layout<#three, [replicate]>
  return %0 : tensor<0x6xi8>
}
