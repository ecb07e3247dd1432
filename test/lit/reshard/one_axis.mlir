// The one-axis rules, along either axis of a mesh, in the group that holds the rank.
// RUN: dist-opt %s --dist-reshard=cur-rank=6 | FileCheck %s
// RUN: dist-opt %s --dist-reshard=cur-rank=6 --dist-to-dense | FileCheck %s --check-prefix=DENSE

#mesh = #dist.mesh<[dp = 2, tp = 4]>
#rr = #dist.layout<#mesh, [replicate, replicate]>
#rs = #dist.layout<#mesh, [replicate, shard(0)]>
#rp = #dist.layout<#mesh, [replicate, partial(sum)]>
!t = tensor<8x12xf32>

// CHECK: module attributes {dist.rank = 6 : i64, dist.world = 8 : i64}

// CHECK-LABEL: @p_to_r(
// CHECK-NEXT: %0 = dist.shard_tensor %arg0
// CHECK-NEXT: dist.allreduce_sum %0 group [4, 5, 6, 7] : tensor<8x12xf32> to #dist.layout<#mesh, [replicate, replicate]>
// CHECK-NEXT: return
func.func @p_to_r(%x: !t) -> !t {
  %0 = dist.shard_tensor %x : !t to #rp
  %1 = dist.reshard %0 : !t to #rr
  return %1 : !t
}

// CHECK-LABEL: @p_to_r_outer_axis(
// CHECK-NEXT: %0 = dist.shard_tensor %arg0
// CHECK-NEXT: dist.allreduce_max %0 group [2, 6] : tensor<8x12xf32> to
// DENSE-LABEL: @p_to_r_outer_axis(
// DENSE-NEXT: dist.allreduce_max %arg0 group [2, 6] : tensor<2x12xf32>{{$}}
func.func @p_to_r_outer_axis(%x: !t) -> !t {
  %0 = dist.shard_tensor %x : !t to #dist.layout<#mesh, [partial(max), shard(0)]>
  %1 = dist.reshard %0 : !t to #rs
  return %1 : !t
}

// CHECK-LABEL: @p_to_s(
// CHECK-NEXT: %0 = dist.shard_tensor %arg0
// CHECK-NEXT: dist.reduce_scatter sum %0 tiles [4, 1] group [4, 5, 6, 7] : tensor<8x12xf32> -> tensor<8x12xf32> to
// DENSE-LABEL: @p_to_s(
// DENSE-NEXT: dist.reduce_scatter {{.*}} : tensor<8x12xf32> -> tensor<2x12xf32>{{$}}
func.func @p_to_s(%x: !t) -> !t {
  %0 = dist.shard_tensor %x : !t to #rp
  %1 = dist.reshard %0 : !t to #rs
  return %1 : !t
}

// DENSE-LABEL: @s_to_r(
// DENSE-NEXT: dist.allgather %arg0 tiles [4, 1] group [4, 5, 6, 7] : tensor<2x12xf32> -> tensor<8x12xf32>
func.func @s_to_r(%x: !t) -> !t {
  %0 = dist.shard_tensor %x : !t to #rs
  %1 = dist.reshard %0 : !t to #rr
  return %1 : !t
}

// DENSE-LABEL: @s_to_s(
// DENSE-NEXT: dist.alltoall %arg0 split [1, 4] concat [4, 1] group [4, 5, 6, 7] : tensor<2x12xf32> -> tensor<8x3xf32>
func.func @s_to_s(%x: !t) -> !t {
  %0 = dist.shard_tensor %x : !t to #rs
  %1 = dist.reshard %0 : !t to #dist.layout<#mesh, [replicate, shard(1)]>
  return %1 : !t
}

// CHECK-LABEL: @identity(
// CHECK-NEXT: %0 = dist.shard_tensor %arg0
// CHECK-NEXT: return %0
func.func @identity(%x: !t) -> !t {
  %0 = dist.shard_tensor %x : !t to #rs
  %1 = dist.reshard %0 : !t to #rs
  return %1 : !t
}

// DENSE-LABEL: @r_to_s(
// DENSE-NEXT: dist.local_copy %arg0 [
// DENSE-NEXT: #dist.route<size [2, 12], read 0 at [4, 0], write 0 at [0, 0]>
// DENSE-NEXT: ] : (tensor<8x12xf32>) -> tensor<2x12xf32>
func.func @r_to_s(%x: !t) -> !t {
  %0 = dist.shard_tensor %x : !t to #rr
  %1 = dist.reshard %0 : !t to #rs
  return %1 : !t
}

// DENSE-LABEL: @r_to_p(
// DENSE-NEXT: dist.local_copy [
// DENSE-NEXT: #dist.route<size [8, 12], reduce sum, write 0 at [0, 0]>
func.func @r_to_p(%x: !t) -> !t {
  %0 = dist.shard_tensor %x : !t to #rr
  %1 = dist.reshard %0 : !t to #rp
  return %1 : !t
}

// The bits stay, so the copy that carries the new layout is gone from the dense program.
// CHECK-LABEL: @r_to_p_keeps_bits(
// CHECK-NEXT: %0 = dist.shard_tensor %arg0
// CHECK-NEXT: dist.local_copy %0
// DENSE-LABEL: @r_to_p_keeps_bits(
// DENSE-NEXT: return %arg0
func.func @r_to_p_keeps_bits(%x: !t) -> !t {
  %0 = dist.shard_tensor %x : !t to #rr
  %1 = dist.reshard %0 : !t to #dist.layout<#mesh, [replicate, partial(max)]>
  return %1 : !t
}

// DENSE-LABEL: @s_to_p(
// DENSE-NEXT: dist.local_copy %arg0 [
// DENSE-DAG: reduce sum, write 0
// DENSE-DAG: #dist.route<size [2, 12], read 0 at [0, 0], write 0 at [4, 0]>
// DENSE: ] : (tensor<2x12xf32>) -> tensor<8x12xf32>
func.func @s_to_p(%x: !t) -> !t {
  %0 = dist.shard_tensor %x : !t to #rs
  %1 = dist.reshard %0 : !t to #rp
  return %1 : !t
}

// DENSE-LABEL: @dynamic(
// DENSE-NEXT: dist.allgather {{.*}} : tensor<2x?xf32> -> tensor<8x?xf32>
func.func @dynamic(%x: tensor<8x?xf32>) -> tensor<8x?xf32> {
  %0 = dist.shard_tensor %x : tensor<8x?xf32> to #rs
  %1 = dist.reshard %0 : tensor<8x?xf32> to #rr
  return %1 : tensor<8x?xf32>
}
