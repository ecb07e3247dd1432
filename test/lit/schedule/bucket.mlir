// RUN: dist-opt %s --dist-bucket-reshards=bucket-bytes=64 -o %t
// RUN: FileCheck %s < %t
// RUN: dist-opt %t --dist-bucket-reshards=bucket-bytes=64 | diff - %t
// RUN: dist-opt %s --dist-bucket-reshards=bucket-bytes=0 | not grep dist.bucket

#mesh = #dist.mesh<[x = 2]>
#cut = #dist.layout<#mesh, [shard(0)]>
#whole = #dist.layout<#mesh, [replicate]>
#sums = #dist.layout<#mesh, [partial(sum)]>
!t = tensor<8xf32>
!large = tensor<32xf32>

// The large one goes alone without closing the bucket, and the local one needs none.
// CHECK-LABEL: @up_to_the_size(
// CHECK-NEXT: %0 = dist.reshard %arg1
// CHECK-NEXT: %1 = dist.reshard %arg0 {{.*}} [partial(sum)]>
// CHECK-NEXT: %2:2 = dist.bucket %arg0, %arg2
// CHECK-NEXT: %3 = dist.reshard %arg3
// CHECK-NEXT: return %2#0, %0, %1, %2#1, %3
func.func @up_to_the_size(%a: !t {dist.layout = #cut}, %b: !large {dist.layout = #cut},
    %c: !t {dist.layout = #cut}, %d: !t {dist.layout = #cut}) -> (!t, !large, !t, !t, !t) {
  %0 = dist.reshard %a : !t to #whole
  %1 = dist.reshard %b : !large to #whole
  %2 = dist.reshard %a : !t to #sums
  %3 = dist.reshard %c : !t to #whole
  %4 = dist.reshard %d : !t to #whole
  return %0, %1, %2, %3, %4 : !t, !large, !t, !t, !t
}

// CHECK-LABEL: @dependent(
// CHECK-NOT: dist.bucket
func.func @dependent(%a: !t {dist.layout = #sums}) -> !t {
  %0 = dist.reshard %a : !t to #cut
  %1 = dist.reshard %0 : !t to #whole
  return %1 : !t
}

// CHECK-LABEL: @gathers_stay_by_their_uses(
// CHECK-NOT: dist.bucket
func.func @gathers_stay_by_their_uses(%a: !t {dist.layout = #cut}, %b: !t {dist.layout = #cut}) -> !t {
  %0 = dist.reshard %a : !t to #whole
  %1 = arith.negf %0 {dist.layouts = [#whole]} : !t
  %2 = dist.reshard %b : !t to #whole
  %3 = arith.addf %1, %2 {dist.layouts = [#whole]} : !t
  return %3 : !t
}

// CHECK-LABEL: @user_waits(
// CHECK-NEXT: %0:2 = dist.bucket %arg0, %arg1
// CHECK-NEXT: arith.negf %0#0
func.func @user_waits(%a: !t {dist.layout = #sums}, %b: !t {dist.layout = #sums}) -> !t {
  %0 = dist.reshard %a : !t to #whole
  %1 = arith.negf %0 {dist.layouts = [#whole]} : !t
  %2 = dist.reshard %b : !t to #whole
  %3 = arith.addf %1, %2 {dist.layouts = [#whole]} : !t
  return %3 : !t
}

// CHECK-LABEL: @reduction_waits(
// CHECK-NEXT: %0 = arith.negf %arg0
// CHECK-NEXT: %1:2 = dist.bucket %arg0, %0
func.func @reduction_waits(%a: !t {dist.layout = #sums}) -> (!t, !t) {
  %0 = dist.reshard %a : !t to #whole
  %1 = arith.negf %a {dist.layouts = [#sums]} : !t
  %2 = dist.reshard %1 : !t to #whole
  return %0, %2 : !t, !t
}

// A data-parallel update: each gradient is scaled, reduced and applied in turn.
// CHECK-LABEL: @updates(
// CHECK-NEXT: %0 = arith.negf %arg0
// CHECK-NEXT: %1 = arith.negf %arg1
// CHECK-NEXT: %2:2 = dist.bucket %0, %1
// CHECK-NEXT: %3 = arith.addf %arg2, %2#0
// CHECK-NEXT: %4 = arith.addf %arg2, %2#1
func.func @updates(%a: !t {dist.layout = #sums}, %b: !t {dist.layout = #sums},
                   %w: !t {dist.layout = #whole}) -> (!t, !t) {
  %0 = arith.negf %a {dist.layouts = [#sums]} : !t
  %1 = dist.reshard %0 : !t to #whole
  %2 = arith.addf %w, %1 {dist.layouts = [#whole]} : !t
  %3 = arith.negf %b {dist.layouts = [#sums]} : !t
  %4 = dist.reshard %3 : !t to #whole
  %5 = arith.addf %w, %4 {dist.layouts = [#whole]} : !t
  return %2, %5 : !t, !t
}

// Waiting would keep %0 alive too, and that is over the bucket's size.
// CHECK-LABEL: @waiting_holds_too_much(
// CHECK-NOT: dist.bucket
func.func @waiting_holds_too_much(%a: !t {dist.layout = #sums}, %b: !t {dist.layout = #sums},
                                  %w: !t {dist.layout = #whole}) -> (!t, !t) {
  %0 = arith.negf %w {dist.layouts = [#whole]} : !t
  %1 = dist.reshard %a : !t to #whole
  %2 = arith.addf %0, %1 {dist.layouts = [#whole]} : !t
  %3 = dist.reshard %b : !t to #whole
  return %2, %3 : !t, !t
}

// CHECK-LABEL: @barrier_is_a_fence(
// CHECK-NOT: dist.bucket
func.func @barrier_is_a_fence(%a: !t {dist.layout = #sums}) -> (!t, !t) {
  %0 = dist.reshard %a : !t to #whole
  %1 = dist.barrier %a : !t
  %2 = arith.negf %1 {dist.layouts = [#sums]} : !t
  %3 = dist.reshard %2 : !t to #whole
  return %0, %3 : !t, !t
}
