// RUN: dist-opt %s --dist-fold-reshards | FileCheck %s

#mesh = #dist.mesh<[x = 4]>
#rows = #dist.layout<#mesh, [shard(0)]>
#columns = #dist.layout<#mesh, [shard(1)]>
#whole = #dist.layout<#mesh, [replicate]>
#sums = #dist.layout<#mesh, [partial(sum)]>
!t = tensor<8x8xf32>

// The world keeps the rank that only a dropped reshard named.
// CHECK: module attributes {dist.world = 10 : i64}

// CHECK-LABEL: @chain(
// CHECK-NEXT: %0 = dist.reshard %arg0 {{.*}} [shard(1)]>
// CHECK-NEXT: return %0
func.func @chain(%x: !t {dist.layout = #rows}) -> !t {
  %0 = dist.reshard %x : !t to #whole
  %1 = dist.reshard %0 : !t to #sums
  %2 = dist.reshard %1 : !t to #columns
  return %2 : !t
}

// CHECK-LABEL: @round_trip(
// CHECK-NEXT: %0 = dist.shard_tensor %arg0
// CHECK-NEXT: return %0
func.func @round_trip(%x: !t) -> !t {
  %0 = dist.shard_tensor %x : !t to #sums
  %1 = dist.reshard %0 : !t to #whole
  %2 = dist.reshard %1 : !t to #sums
  return %2 : !t
}

// CHECK-LABEL: @equal_and_unused(
// CHECK-NEXT: %0 = dist.reshard %arg0 {{.*}} [replicate]>
// CHECK-NEXT: return %0, %0
func.func @equal_and_unused(%x: !t {dist.layout = #rows}) -> (!t, !t) {
  %0 = dist.reshard %x : !t to #whole
  %1 = dist.reshard %x : !t to #columns
  %2 = dist.reshard %1 : !t to #whole
  %3 = dist.reshard %x : !t to #dist.layout<#dist.mesh<[x = 1], ranks = [9]>, [replicate]>
  return %0, %2 : !t, !t
}

// Slicing the sum that is needed anyway is free; folding would reduce twice.
// CHECK-LABEL: @reduce_once(
// CHECK-NEXT: %0 = dist.reshard %arg0 {{.*}} [replicate]>
// CHECK-NEXT: %1 = dist.reshard %0 {{.*}} [shard(0)]>
func.func @reduce_once(%x: !t {dist.layout = #sums}) -> (!t, !t) {
  %0 = dist.reshard %x : !t to #whole
  %1 = dist.reshard %0 : !t to #rows
  return %0, %1 : !t, !t
}

// CHECK-LABEL: @cheaper_source(
// CHECK-NEXT: %0 = dist.reshard %arg0 {{.*}} [shard(0)]>
// CHECK-NEXT: %1 = dist.reshard %arg0 {{.*}} [shard(1)]>
func.func @cheaper_source(%x: !t {dist.layout = #whole}) -> (!t, !t) {
  %0 = dist.reshard %x : !t to #rows
  %1 = dist.reshard %0 : !t to #columns
  return %0, %1 : !t, !t
}

// CHECK-LABEL: @chain_of_barriers(
// CHECK-NEXT: %0 = dist.barrier %arg0
// CHECK-NEXT: %1 = dist.barrier %arg0
// CHECK-NEXT: return %0, %1
func.func @chain_of_barriers(%x: !t {dist.layout = #rows}) -> (!t, !t) {
  %0 = dist.barrier %x : !t
  %1 = dist.barrier %0 : !t
  %2 = dist.barrier %1 : !t
  return %0, %2 : !t, !t
}

// CHECK-LABEL: @barrier(
// CHECK-NEXT: %0 = dist.reshard %arg0
// CHECK-NEXT: %1 = dist.barrier %arg0
// CHECK-NEXT: %2 = dist.reshard %1
// CHECK-NEXT: return %0, %2
func.func @barrier(%x: !t {dist.layout = #rows}) -> (!t, !t) {
  %0 = dist.reshard %x : !t to #whole
  %1 = dist.barrier %x : !t
  %2 = dist.reshard %1 : !t to #whole
  return %0, %2 : !t, !t
}
