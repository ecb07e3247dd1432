// RUN: dist-opt %s --dist-propagate | FileCheck %s
// RUN: dist-opt %s --dist-propagate --dist-propagate | FileCheck %s

#tp = #dist.mesh<[tp = 2]>
#r = #dist.layout<#tp, [replicate]>
#s0 = #dist.layout<#tp, [shard(0)]>
#s1 = #dist.layout<#tp, [shard(1)]>
#sum = #dist.layout<#tp, [partial(sum)]>
!t = tensor<8x4xf32>

// CHECK-LABEL: func @arguments_take_what_their_users_need
// CHECK-SAME:    %arg1: tensor<8x4xf32> {dist.layout = #dist.layout<#mesh, [shard(1)]>}
// CHECK-SAME:    %arg2: tensor<8x4xf32> {dist.layout = #dist.layout<#mesh, [shard(0)]>}
// CHECK-SAME:    %arg3: tensor<8x4xf32> {dist.layout = #dist.layout<#mesh, [replicate]>}
// CHECK-NOT:     dist.reshard
// CHECK:         return
func.func @arguments_take_what_their_users_need(%a: !t {dist.layout = #s1}, %beside: !t, %before: !t, %unused: !t)
    -> (!t, !t {dist.layout = #s0}) {
  %0 = math.exp %beside : !t
  %1 = arith.addf %a, %0 : !t
  %2 = math.tanh %before : !t
  return %1, %2 : !t, !t
}

// CHECK-LABEL: func @the_smaller_operand_moves
// CHECK:         dist.reshard %arg1 {{.*}} [replicate]
// CHECK-NOT:     dist.reshard
// CHECK:         return
func.func @the_smaller_operand_moves(%x: tensor<64x8xf32> {dist.layout = #s0}, %w: !t {dist.layout = #s1}) -> tensor<64x4xf32> {
  %zero = arith.constant dense<0.0> : tensor<64x4xf32>
  %0 = linalg.matmul ins(%x, %w : tensor<64x8xf32>, !t) outs(%zero : tensor<64x4xf32>) -> tensor<64x4xf32>
  return %0 : tensor<64x4xf32>
}

// CHECK-LABEL: func @a_named_weight_stays
// CHECK:         dist.reshard %arg0 {{.*}} [replicate]
// CHECK-NOT:     dist.reshard
// CHECK:         return
func.func @a_named_weight_stays(%x: tensor<64x8xf32> {dist.layout = #s0},
                                %w: !t {dist.layout = #s1, dist.name = "w"}) -> tensor<64x4xf32> {
  %zero = arith.constant dense<0.0> : tensor<64x4xf32>
  %0 = linalg.matmul ins(%x, %w : tensor<64x8xf32>, !t) outs(%zero : tensor<64x4xf32>) -> tensor<64x4xf32>
  return %0 : tensor<64x4xf32>
}

// CHECK-LABEL: func @a_later_result_breaks_a_tie
// CHECK-NEXT:    dist.reshard %arg0 {{.*}} [shard(1)]
// CHECK-NOT:     dist.reshard
// CHECK:         return
func.func @a_later_result_breaks_a_tie(%a: !t {dist.layout = #s0}, %b: !t {dist.layout = #s1}) -> (!t {dist.layout = #s1}) {
  %0 = arith.addf %a, %b : !t
  %1 = math.exp %0 : !t
  return %1 : !t
}

// A pin holds for users before it too. A reshard leaves its operand alone.
// CHECK-LABEL: func @pins_and_reshards
// CHECK:         %[[EXP:.*]] = math.exp {{.*}} [shard(0)]
// CHECK-NEXT:    dist.shard_tensor %[[EXP]]
// CHECK-NEXT:    math.sin {{.*}} [shard(0)]
// CHECK-NEXT:    math.cos %arg0 {{.*}} [replicate]
func.func @pins_and_reshards(%a: !t {dist.layout = #r}) -> (!t, !t, !t) {
  %0 = math.exp %a : !t
  %1 = math.sin %0 : !t
  %2 = dist.shard_tensor %0 : !t to #s0
  %3 = math.cos %a : !t
  %4 = dist.reshard %3 : !t to #s0
  return %1, %2, %4 : !t, !t, !t
}

// CHECK-LABEL: func @a_partial_pin_cuts_the_reduction
// CHECK-SAME:    %arg0: tensor<8x4xf32> {dist.layout = #dist.layout<#mesh, [shard(1)]>}
// CHECK-SAME:    %arg1: tensor<4x4xf32> {dist.layout = #dist.layout<#mesh, [shard(0)]>}
func.func @a_partial_pin_cuts_the_reduction(%x: !t, %w: tensor<4x4xf32>) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %0 = linalg.matmul ins(%x, %w : !t, tensor<4x4xf32>) outs(%zero : !t) -> !t
  %1 = dist.shard_tensor %0 : !t to #sum
  return %1 : !t
}

// CHECK-LABEL: func @constants_are_made_in_each_layout
// CHECK-NOT:     dist.reshard
// CHECK:         linalg.fill {{.*}} [shard(0)]
// CHECK-NOT:     dist.reshard
// CHECK:         linalg.fill {{.*}} [shard(1)]
// CHECK-NOT:     {{dist.reshard|linalg.fill}}
// CHECK:         return
func.func @constants_are_made_in_each_layout(%a: !t {dist.layout = #s0}, %b: !t {dist.layout = #s1}) -> (!t, !t, !t) {
  %two = arith.constant 2.0 : f32
  %empty = tensor.empty() : !t
  %twos = linalg.fill ins(%two : f32) outs(%empty : !t) -> !t
  %0 = arith.addf %a, %twos : !t
  %1 = arith.addf %b, %twos : !t
  %2 = arith.mulf %a, %twos : !t
  return %0, %1, %2 : !t, !t, !t
}

// CHECK-LABEL: func @a_shard_comes_from_the_gathered_copy
// CHECK-NEXT:    %[[WHOLE:.*]] = dist.reshard %arg0 {{.*}} [replicate]
// CHECK-NEXT:    dist.reshard %[[WHOLE]] {{.*}} [shard(0)]
func.func @a_shard_comes_from_the_gathered_copy(%a: !t {dist.layout = #sum}, %b: !t {dist.layout = #s0})
    -> (!t, !t {dist.layout = #r}) {
  %0 = arith.maximumf %a, %b : !t
  %1 = math.exp %a : !t
  return %0, %1 : !t, !t
}

// CHECK-LABEL: func @reshards_alone_do_not_change
// CHECK-SAME:    %arg1: tensor<8x4xf32> {dist.layout = #dist.layout<#mesh, [replicate]>}
// CHECK-NEXT:    %0 = dist.shard_tensor %arg0 {{.*}} [partial(sum)]
// CHECK-NEXT:    %1 = dist.barrier %0
// CHECK-NEXT:    %2 = dist.reshard %1 {{.*}} [shard(0)]
// CHECK-NEXT:    %3 = dist.reshard %1 {{.*}} [replicate]
// CHECK-NEXT:    %4 = dist.reshard %arg1 {{.*}} [shard(1)]
// CHECK-NEXT:    return %2, %3, %4
func.func @reshards_alone_do_not_change(%a: !t, %b: !t) -> (!t, !t, !t) {
  %0 = dist.shard_tensor %a : !t to #sum
  %1 = dist.barrier %0 : !t
  %2 = dist.reshard %1 : !t to #s0
  %3 = dist.reshard %1 : !t to #r
  %4 = dist.reshard %b : !t to #s1
  return %2, %3, %4 : !t, !t, !t
}

// CHECK-LABEL: func @a_pin_behind_barriers_on_a_fixed_value_is_a_reshard
// CHECK-SAME:    -> (tensor<8x4xf32> {dist.layout = #dist.layout<#mesh, [shard(0)]>}, tensor<8x4xf32> {dist.layout = #dist.layout<#mesh, [replicate]>})
// CHECK:         return %1, %2
func.func @a_pin_behind_barriers_on_a_fixed_value_is_a_reshard(%a: !t {dist.layout = #s0}) -> (!t, !t) {
  %0 = dist.barrier %a : !t
  %1 = dist.barrier %0 : !t
  %2 = dist.shard_tensor %1 : !t to #r
  return %1, %2 : !t, !t
}

// CHECK-LABEL: func @stale_layouts_are_derived_again
// CHECK-NEXT:    math.exp %arg0 {{.*}} [shard(0)]
func.func @stale_layouts_are_derived_again(%a: !t {dist.layout = #s0}) -> !t {
  %0 = math.exp %a {dist.layouts = [#s1]} : !t
  return %0 : !t
}

// CHECK-NOT: @twice
func.func private @twice(%a: !t) -> !t {
  %0 = arith.addf %a, %a : !t
  return %0 : !t
}

func.func private @by_columns(%a: !t {dist.layout = #s1}) -> !t {
  %0 = call @twice(%a) : (!t) -> !t
  return %0 : !t
}

// CHECK-LABEL: func @each_call_has_its_own_layouts
// CHECK-NEXT:    arith.addf %arg0, %arg0 {{.*}} [shard(0)]
// CHECK-NEXT:    %[[COLUMNS:.*]] = dist.reshard %arg0 {{.*}} [shard(1)]
// CHECK-NEXT:    arith.addf %[[COLUMNS]], %[[COLUMNS]] {{.*}} [shard(1)]
func.func @each_call_has_its_own_layouts(%a: !t {dist.layout = #s0}) -> (!t, !t) {
  %0 = call @twice(%a) : (!t) -> !t
  %1 = call @by_columns(%a) : (!t) -> !t
  return %0, %1 : !t, !t
}
