// Running a pass twice changes nothing.
// RUN: dist-opt %s --dist-reshard=cur-rank=0 -o %t.resharded
// RUN: dist-opt %t.resharded --dist-reshard=cur-rank=0 | diff - %t.resharded
// RUN: dist-opt %t.resharded --dist-to-dense -o %t.dense
// RUN: dist-opt %t.dense --dist-to-dense --dist-reshard=cur-rank=0 --dist-lower=cur-rank=0 | diff - %t.dense

// Upstream passes neither lose, merge nor reorder communication, even if it is equal or unused.
// RUN: dist-opt %t.resharded --canonicalize --cse | FileCheck %s
// RUN: dist-opt %t.resharded --canonicalize --cse --dist-to-dense | FileCheck %s
// RUN: dist-opt %t.dense --canonicalize --cse | FileCheck %s
// CHECK: dist.allreduce_sum
// CHECK-NEXT: dist.allreduce_sum
// CHECK-NEXT: dist.send
// CHECK: dist.reduce_scatter

// Before lowering, they keep an argument's unused shard_tensor and a barrier's second reshard.
// RUN: dist-opt %s --canonicalize --cse | FileCheck %s --check-prefix=GLOBAL
// GLOBAL: dist.shard_tensor %arg1
// GLOBAL-LABEL: @barriers
// GLOBAL-COUNT-2: dist.barrier

#mesh = #dist.mesh<[x = 2]>
#sums = #dist.layout<#mesh, [partial(sum)]>
#whole = #dist.layout<#mesh, [replicate]>
#cut = #dist.layout<#mesh, [shard(0)]>
#away = #dist.layout<#dist.mesh<[x = 2], ranks = [2, 3]>, [replicate]>
!t = tensor<4xf32>

func.func @main(%x: !t, %unused: !t) -> (!t, !t, !t) {
  %0 = dist.shard_tensor %x : !t to #sums
  %1 = dist.shard_tensor %unused : !t to #cut
  %2 = dist.reshard %0 : !t to #whole
  %3 = dist.reshard %0 : !t to #whole
  %4 = dist.reshard %3 : !t to #away
  %5 = dist.reshard %0 : !t to #cut
  return %2, %4, %5 : !t, !t, !t
}

func.func @barriers(%x: !t {dist.layout = #cut}) -> (!t, !t) {
  %0 = dist.barrier %x : !t
  %1 = dist.barrier %x : !t
  return %0, %1 : !t, !t
}
