// RUN: dist-opt %s --dist-propagate --dist-fold-reshards --dist-fold-views -o %t
// RUN: FileCheck %s < %t
// Folded IR can be lowered, folded again, or given layouts afresh.
// RUN: dist-opt %t --dist-reshard=cur-rank=1 --dist-to-dense | FileCheck %s --check-prefix=DENSE --implicit-check-not=dist.view
// RUN: dist-opt %t --dist-fold-reshards --dist-fold-views | diff - %t
// RUN: dist-opt %t --dist-propagate | not grep dist.view

#mesh = #dist.mesh<[x = 2]>
#rows = #dist.layout<#mesh, [shard(0)]>
#columns = #dist.layout<#mesh, [shard(1)]>
#whole = #dist.layout<#mesh, [replicate]>
#sums = #dist.layout<#mesh, [partial(sum)]>
#far = #dist.layout<#dist.mesh<[x = 2], ranks = [2, 3]>, [shard(0)]>
!t = tensor<8x8xf32>
!narrow = tensor<8x8xbf16>
!half = tensor<4x8xf32>

// CHECK-LABEL: @reshards_between_views_go(
// CHECK-NEXT: tensor.concat dim(0) %arg0, %arg1 {dist.view}
// CHECK-NEXT: arith.truncf {{.*}} {dist.view}
// CHECK-NEXT: dist.reshard
// CHECK-NEXT: return
// DENSE-LABEL: @reshards_between_views_go(
// DENSE-NEXT: dist.exchange %arg0, %arg1 [
// DENSE-NEXT: <size [16], read 0 at [0] strides [1], as bf16, to [2]>
// DENSE-NEXT: <size [16], read 1 at [0] strides [1], as bf16, to [3]>
// DENSE-NEXT: ] :
func.func @reshards_between_views_go(%a: !half {dist.layout = #rows}, %b: !half {dist.layout = #rows})
    -> (!narrow {dist.layout = #far}) {
  %0 = tensor.concat dim(0) %a, %b : (!half, !half) -> !t
  %1 = dist.reshard %0 : !t to #whole
  %2 = arith.truncf %1 : !t to !narrow
  return %2 : !narrow
}

// CHECK-LABEL: @between_compute(
// CHECK-NEXT: math.exp
// CHECK-NEXT: tensor.extract_slice {{.*}} {dist.view}
// CHECK-NEXT: dist.reshard
// CHECK-NEXT: math.tanh
func.func @between_compute(%x: !t {dist.layout = #rows}) -> !half {
  %0 = math.exp %x : !t
  %1 = dist.reshard %0 : !t to #whole
  %2 = tensor.extract_slice %1[2, 0] [4, 8] [1, 1] : !t to !half
  %3 = math.tanh %2 : !half
  return %3 : !half
}

// Two moves would fetch it twice.
// CHECK-LABEL: @shared_gather_stays(
// CHECK-NOT: dist.view
func.func @shared_gather_stays(%x: !t {dist.layout = #rows}) -> (tensor<7x8xf32>, tensor<7x8xf32>) {
  %0 = dist.reshard %x : !t to #whole
  %1 = tensor.extract_slice %0[0, 0] [7, 8] [1, 1] : !t to tensor<7x8xf32>
  %2 = tensor.extract_slice %0[1, 0] [7, 8] [1, 1] : !t to tensor<7x8xf32>
  return %1, %2 : tensor<7x8xf32>, tensor<7x8xf32>
}

// CHECK-LABEL: @gather_for_compute_stays(
// CHECK-NOT: dist.view
// DENSE-LABEL: @gather_for_compute_stays(
// DENSE: dist.allgather
func.func @gather_for_compute_stays(%w: !t {dist.layout = #rows}) -> !narrow {
  %0 = arith.truncf %w : !t to !narrow
  %1 = dist.reshard %0 : !narrow to #whole
  %2 = math.exp %1 : !narrow
  return %2 : !narrow
}

// CHECK-LABEL: @cache_is_written_in_place(
// CHECK-NOT: dist.view
func.func @cache_is_written_in_place(%cache: !t {dist.layout = #columns},
                                     %row: tensor<1x8xf32> {dist.layout = #far})
    -> (!t {dist.updates = 0}) {
  %0 = tensor.insert_slice %row into %cache[3, 0] [1, 8] [1, 1] : tensor<1x8xf32> into !t
  return %0 : !t
}

// CHECK-LABEL: @partial_is_reduced_first(
// CHECK-NEXT: %[[SUM:.*]] = dist.reshard %arg0
// CHECK-NEXT: arith.truncf %[[SUM]] {dist.view}
func.func @partial_is_reduced_first(%x: !t {dist.layout = #sums}) -> (!narrow {dist.layout = #far}) {
  %0 = dist.reshard %x : !t to #rows
  %1 = arith.truncf %0 : !t to !narrow
  %2 = dist.reshard %1 : !narrow to #columns
  %3 = tensor.cast %2 : !narrow to !narrow
  %4 = dist.reshard %3 : !narrow to #far
  return %4 : !narrow
}

// The broadcast is stored for the compute, yet what it repeats travels once.
// CHECK-LABEL: @behind_a_stored_view(
// CHECK: linalg.broadcast ins(%arg0 {{.*}} {dist.layouts
// CHECK: linalg.broadcast ins(%arg0 {{.*}} {dist.view}
func.func @behind_a_stored_view(%x: tensor<8xf32> {dist.layout = #rows})
    -> (!t, !t {dist.layout = #far}) {
  %empty = tensor.empty() : !t
  %0 = linalg.broadcast ins(%x : tensor<8xf32>) outs(%empty : !t) dimensions = [1]
  %1 = math.exp %0 : !t
  return %1, %0 : !t, !t
}

// CHECK-LABEL: @equal_moves_are_one(
// CHECK-NEXT: arith.truncf %arg0 {dist.view}
// CHECK-NEXT: %[[ONE:.*]] = dist.reshard
// CHECK-NEXT: return %[[ONE]], %[[ONE]]
func.func @equal_moves_are_one(%x: !t {dist.layout = #rows})
    -> (!narrow {dist.layout = #far}, !narrow {dist.layout = #far}) {
  %0 = arith.truncf %x : !t to !narrow
  %1 = arith.truncf %x : !t to !narrow
  return %0, %1 : !narrow, !narrow
}
