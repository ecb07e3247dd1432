// RUN: dist-opt %s --dist-reshard=cur-rank=0 | FileCheck %s --check-prefixes=CHECK,RANK0
// RUN: dist-opt %s --dist-reshard=cur-rank=1 | FileCheck %s --check-prefixes=CHECK,RANK1
// RUN: dist-opt %s --dist-reshard=cur-rank=2 | FileCheck %s --check-prefixes=CHECK,RANK2

!t = tensor<4xf32>

// The argument's dist.shard_tensor stays, so its mesh has an alias on every rank.
// CHECK: #mesh{{[0-9]*}} = #dist.mesh<[x = 1]>
// CHECK-LABEL: @one_way(
// CHECK-NEXT: %0 = dist.shard_tensor %arg0
// RANK0-NEXT: dist.send %0 to 1 : tensor<4xf32>
// RANK0-NEXT: %1 = dist.absent
// RANK1-NEXT: %1 = dist.recv from 0 : tensor<4xf32> to #dist.layout<
// RANK2-NEXT: %1 = dist.absent
// CHECK-NEXT: return %1
func.func @one_way(%x: !t) -> !t {
  %0 = dist.shard_tensor %x : !t to #dist.layout<#dist.mesh<[x = 1]>, [replicate]>
  %1 = dist.reshard %0 : !t to #dist.layout<#dist.mesh<[x = 1], ranks = [1]>, [replicate]>
  return %1 : !t
}

// A rank that both sends and receives does so in one op, so that neither waits for the other.
// CHECK-LABEL: @swap(
// CHECK-NEXT: %0 = dist.shard_tensor %arg0
// RANK0-NEXT: dist.exchange %0 [
// RANK0-DAG: #dist.route<size [2], read 0 at [0], to [1]>
// RANK0-DAG: #dist.route<size [2], from [1], write 0 at [0]>
// RANK1-NEXT: dist.exchange %0 [
// RANK2-NEXT: dist.absent
func.func @swap(%x: !t) -> !t {
  %0 = dist.shard_tensor %x : !t to #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>
  %1 = dist.reshard %0 : !t to #dist.layout<#dist.mesh<[x = 2], ranks = [1, 0]>, [shard(0)]>
  return %1 : !t
}

// Both ends name the tensor, which ties their `?` dims together.
// CHECK-LABEL: @dynamic(
// CHECK-NEXT: %0 = dist.shard_tensor %arg0
// RANK0-NEXT: dist.send %0 to 1 {dist.tensors = array<i64: [[#]]>}
// RANK1-NEXT: dist.recv from 0 {dist.tensors = array<i64: [[#]]>}
func.func @dynamic(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = dist.shard_tensor %x : tensor<?xf32> to #dist.layout<#dist.mesh<[x = 1]>, [replicate]>
  %1 = dist.reshard %0 : tensor<?xf32> to #dist.layout<#dist.mesh<[x = 1], ranks = [1]>, [replicate]>
  return %1 : tensor<?xf32>
}
