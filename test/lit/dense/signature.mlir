// RUN: dist-opt %s --dist-reshard=cur-rank=0 --dist-to-dense \
// RUN:   | FileCheck %s --check-prefix=RANK0 --implicit-check-not=dist.layout --implicit-check-not=dist.absent
// RUN: dist-opt %s --dist-reshard=cur-rank=3 --dist-to-dense \
// RUN:   | FileCheck %s --check-prefix=RANK3 --implicit-check-not=dist.layout --implicit-check-not=arith.negf
// RUN: not dist-opt %s --dist-to-dense 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: error: the module has no dist.rank; run --dist-reshard first

#first = #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>
#second = #dist.layout<#dist.mesh<[x = 2], ranks = [2, 3]>, [shard(0)]>
!t = tensor<5xf32>

// RANK0: @main(%arg0: tensor<3xf32> {dist.index = 0 : i64}) {
// RANK0-NEXT: %0 = arith.negf %arg0 : tensor<3xf32>
// RANK0-NEXT: call @hand_over(%0) : (tensor<3xf32>) -> ()
// RANK0-NEXT: return{{$}}
// RANK3: @main(%arg0: tensor<2xf32> {dist.index = 1 : i64, dist.name = "w"})
// RANK3-SAME: -> (tensor<2xf32> {dist.index = 0 : i64, dist.updates = 1 : i64}) {
// RANK3-NEXT: %0 = call @hand_over() : () -> tensor<2xf32>
// RANK3-NEXT: %1 = dist.barrier %arg0 : tensor<2xf32>
// RANK3-NEXT: %2 = arith.addf %0, %1 : tensor<2xf32>
func.func @main(%x: !t {dist.layout = #first}, %w: !t {dist.layout = #second, dist.name = "w"})
    -> (!t {dist.layout = #second, dist.updates = 1}) {
  %0 = arith.negf %x {dist.layouts = [#first]} : !t
  %1 = call @hand_over(%0) {dist.layouts = [#second]} : (!t) -> !t
  %2 = dist.barrier %w : !t
  %3 = arith.addf %1, %2 {dist.layouts = [#second]} : !t
  return %3 : !t
}

// RANK0: @hand_over(%arg0: tensor<3xf32> {dist.index = 0 : i64}) {
// RANK0-NEXT: dist.send %arg0 to 2 : tensor<3xf32>
// RANK3: @hand_over() -> (tensor<2xf32> {dist.index = 0 : i64}) {
// RANK3-NEXT: dist.recv from 1 : tensor<2xf32>
func.func private @hand_over(%x: !t {dist.layout = #first}) -> (!t {dist.layout = #second}) {
  %0 = dist.reshard %x : !t to #second
  return %0 : !t
}
