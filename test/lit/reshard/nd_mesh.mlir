// RUN: dist-opt %s --dist-reshard=cur-rank=1 | FileCheck %s

#mesh = #dist.mesh<[x = 2, y = 2]>
#whole = #dist.layout<#mesh, [replicate, replicate]>
!t = tensor<8x8xf32>

// CHECK-LABEL: @axes_merge(
// CHECK-NEXT: dist.allgather %arg0 tiles [2, 2] group [0, 1, 2, 3]
// CHECK-NEXT: return
func.func @axes_merge(%x: !t {dist.layout = #dist.layout<#mesh, [shard(0), shard(1)]>}) -> !t {
  %0 = dist.reshard %x : !t to #whole
  return %0 : !t
}

// CHECK-LABEL: @reduce_before_gathering(
// CHECK-NEXT: %0 = dist.{{allreduce_sum|reduce_scatter sum}} %arg0 {{.*}}group [1, 3] {dist.intermediate} : {{.*}} to #dist.layout<
// CHECK-NEXT: %1 = dist.allgather %0 {{.*}} to #dist.layout<#mesh, [replicate, replicate]>
// CHECK-NEXT: return %1
func.func @reduce_before_gathering(%x: !t {dist.layout = #dist.layout<#mesh, [partial(sum), shard(0)]>}) -> !t {
  %0 = dist.reshard %x : !t to #whole
  return %0 : !t
}
