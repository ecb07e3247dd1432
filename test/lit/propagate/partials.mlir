// RUN: dist-opt %s --dist-propagate | FileCheck %s

#tp = #dist.mesh<[tp = 2]>
#r = #dist.layout<#tp, [replicate]>
#s0 = #dist.layout<#tp, [shard(0)]>
#sum = #dist.layout<#tp, [partial(sum)]>
#max = #dist.layout<#tp, [partial(max)]>
!t = tensor<8x4xf32>

// CHECK-LABEL: func @linear_ops_share_one_reduction
// CHECK-NOT:     dist.reshard
// CHECK:         %[[SUM:.*]] = arith.divf {{.*}} [partial(sum)]
// CHECK-NEXT:    %[[TOTAL:.*]] = dist.reshard %[[SUM]] {{.*}} [replicate]
// CHECK-NEXT:    math.exp %[[TOTAL]]
func.func @linear_ops_share_one_reduction(%a: !t {dist.layout = #sum}, %b: !t {dist.layout = #sum},
                                          %c: !t {dist.layout = #r}) -> !t {
  %three = arith.constant dense<3.0> : !t
  %0 = arith.mulf %a, %c : !t
  %1 = arith.negf %b : !t
  %2 = arith.subf %0, %1 : !t
  %3 = arith.divf %2, %three : !t
  %4 = math.exp %3 : !t
  return %4 : !t
}

// CHECK-LABEL: func @ops_that_are_not_linear
// CHECK-COUNT-5: dist.reshard %arg{{.*}} [replicate]
// CHECK-NOT:     partial
// CHECK:         return
func.func @ops_that_are_not_linear(
    %a: !t {dist.layout = #sum}, %b: !t {dist.layout = #sum}, %c: !t {dist.layout = #sum},
    %i: tensor<4xi8> {dist.layout = #sum}, %j: tensor<4xi8> {dist.layout = #sum}, %r: !t {dist.layout = #r})
    -> (!t, !t, tensor<8x4xbf16>, tensor<4xi32>, tensor<4xi8>) {
  %two = arith.constant dense<2> : tensor<4xi8>
  %0 = arith.mulf %a, %a : !t
  %1 = arith.divf %r, %b : !t
  %2 = arith.truncf %c : !t to tensor<8x4xbf16>
  %3 = arith.extsi %i : tensor<4xi8> to tensor<4xi32>
  %4 = arith.divsi %j, %two : tensor<4xi8>
  return %0, %1, %2, %3, %4 : !t, !t, tensor<8x4xbf16>, tensor<4xi32>, tensor<4xi8>
}

// CHECK-LABEL: func @bias_is_added_once
// CHECK-NEXT:    %[[ONCE:.*]] = dist.reshard %arg1 {{.*}} [partial(sum)]
// CHECK-NEXT:    arith.addf %arg0, %[[ONCE]] {{.*}} [partial(sum)]
func.func @bias_is_added_once(%a: !t {dist.layout = #sum}, %bias: !t {dist.layout = #r}) -> (!t {dist.layout = #sum}) {
  %0 = arith.addf %a, %bias : !t
  return %0 : !t
}

// CHECK-LABEL: func @scalar_is_not_added_on_each_rank
// CHECK:         dist.reshard %arg0 {{.*}} [replicate]
// CHECK:         linalg.map {{.*}} [replicate]
func.func @scalar_is_not_added_on_each_rank(%a: !t {dist.layout = #sum}) -> (!t {dist.layout = #sum}) {
  %one = arith.constant 1.0 : f32
  %empty = tensor.empty() : !t
  %0 = linalg.map ins(%a : !t) outs(%empty : !t) (%in: f32, %out: f32) {
    %more = arith.addf %in, %one : f32
    linalg.yield %more : f32
  }
  return %0 : !t
}

// CHECK-LABEL: func @each_kind_passes_its_own_op
// CHECK-NEXT:    %[[MAX:.*]] = arith.maximumf %arg0, %arg1 {{.*}} [partial(max)]
// CHECK-NEXT:    dist.reshard %[[MAX]] {{.*}} [replicate]
// CHECK-NEXT:    arith.negf
func.func @each_kind_passes_its_own_op(%a: !t {dist.layout = #max}, %b: !t {dist.layout = #max}) -> !t {
  %0 = arith.maximumf %a, %b : !t
  %1 = arith.negf %0 : !t
  return %1 : !t
}

// CHECK-LABEL: func @reduced_where_it_is_smallest
// CHECK:         dist.reshard %arg0 : tensor<4xf32>
// CHECK:         linalg.broadcast
// CHECK:         linalg.reduce
// CHECK-NEXT:    dist.reshard {{.*}} : tensor<4xf32>
// CHECK-NOT:     dist.reshard
func.func @reduced_where_it_is_smallest(%small: tensor<4xf32> {dist.layout = #sum}, %large: !t {dist.layout = #sum})
    -> (!t {dist.layout = #r}, tensor<4xf32> {dist.layout = #r}) {
  %empty = tensor.empty() : !t
  %zero = arith.constant dense<0.0> : tensor<4xf32>
  %0 = linalg.broadcast ins(%small : tensor<4xf32>) outs(%empty : !t) dimensions = [0]
  %1 = linalg.reduce { arith.addf } ins(%large : !t) outs(%zero : tensor<4xf32>) dimensions = [0]
  return %0, %1 : !t, tensor<4xf32>
}

// The first user could take the partial, but the second needs the sum anyway.
// CHECK-LABEL: func @one_reduction_serves_all_users
// CHECK-NEXT:    %[[TOTAL:.*]] = dist.reshard %arg0
// CHECK-NEXT:    arith.negf %[[TOTAL]]
// CHECK-NEXT:    math.exp %[[TOTAL]]
// CHECK-NEXT:    return
func.func @one_reduction_serves_all_users(%a: !t {dist.layout = #sum}) -> (!t {dist.layout = #r}, !t) {
  %0 = arith.negf %a : !t
  %1 = math.exp %a : !t
  return %0, %1 : !t, !t
}

// CHECK-LABEL: func @gradient_stays_partial_unless_asked
// CHECK-SAME:    -> (tensor<4x4xf32> {dist.layout = #dist.layout<#{{.*}}, [partial(sum)]>})
// CHECK-NOT:     dist.reshard
// CHECK:         return
func.func @gradient_stays_partial_unless_asked(%x: !t {dist.layout = #s0}, %dy: !t {dist.layout = #s0}) -> tensor<4x4xf32> {
  %zero = arith.constant dense<0.0> : tensor<4x4xf32>
  %scale = arith.constant dense<0.125> : tensor<4x4xf32>
  %0 = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%x, %dy : !t, !t) outs(%zero : tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = arith.mulf %0, %scale : tensor<4x4xf32>
  return %1 : tensor<4x4xf32>
}

// The result takes the layout of the argument that it updates.
// CHECK-LABEL: func @update_runs_on_the_shard
// CHECK-NEXT:    dist.reshard %arg1 {{.*}} [shard(0)]
// CHECK-NEXT:    arith.constant {{.*}} [shard(0)]
// CHECK-NEXT:    arith.mulf {{.*}} [shard(0)]
// CHECK-NEXT:    arith.subf {{.*}} [shard(0)]
// CHECK-NEXT:    return
func.func @update_runs_on_the_shard(%w: !t {dist.layout = #s0}, %gradient: !t {dist.layout = #sum})
    -> (!t {dist.updates = 0}) {
  %rate = arith.constant dense<0.1> : !t
  %0 = arith.mulf %gradient, %rate : !t
  %1 = arith.subf %w, %0 : !t
  return %1 : !t
}

// Under hybrid sharding or sequence parallelism, a gradient is a partial along two axes.
#grid = #dist.mesh<[dp = 2, tp = 2]>
// CHECK-LABEL: func @several_axes_pass_together
// CHECK-NOT:     dist.reshard
// CHECK:         %[[FLAT:.*]] = tensor.collapse_shape {{.*}} [partial(sum), partial(sum)]
// CHECK-NEXT:    dist.reshard %[[FLAT]] {{.*}} [shard(0), replicate]
func.func @several_axes_pass_together(%gradient: !t {dist.layout = #dist.layout<#grid, [partial(sum), partial(sum)]>})
    -> tensor<32xf32> {
  %0 = tensor.collapse_shape %gradient [[0, 1]] : !t into tensor<32xf32>
  %1 = dist.reshard %0 : tensor<32xf32> to #dist.layout<#grid, [shard(0), replicate]>
  return %1 : tensor<32xf32>
}

// A post-norm layer's backward pass adds the gradients of Q, K and V onto the residual's in turn.
// CHECK-LABEL: func @terms_added_onto_a_whole_tensor_share_a_reduction
// CHECK-NEXT:    dist.reshard %arg0 {{.*}} [partial(sum)]
// CHECK-COUNT-3: arith.addf {{.*}} [partial(sum)]
// CHECK-NEXT:    dist.reshard {{.*}} [replicate]
// CHECK-NEXT:    math.exp
func.func @terms_added_onto_a_whole_tensor_share_a_reduction(
    %residual: !t {dist.layout = #r}, %q: !t {dist.layout = #sum}, %k: !t {dist.layout = #sum},
    %v: !t {dist.layout = #sum}) -> !t {
  %0 = arith.addf %residual, %v : !t
  %1 = arith.addf %0, %k : !t
  %2 = arith.addf %1, %q : !t
  %3 = math.exp %2 : !t
  return %3 : !t
}

// Splitting a `?` does not make a tensor larger, so these two terms wait for each other.
// CHECK-LABEL: func @terms_meet_after_a_dynamic_reshape
// CHECK-NOT:     dist.reshard
// CHECK:         arith.addf {{.*}} [partial(sum)]
func.func @terms_meet_after_a_dynamic_reshape(
    %a: tensor<?xf32> {dist.layout = #sum}, %b: tensor<?xf32> {dist.layout = #sum}, %length: index)
    -> tensor<8x?xf32> {
  %0 = tensor.expand_shape %a [[0, 1]] output_shape [8, %length] : tensor<?xf32> into tensor<8x?xf32>
  %1 = tensor.expand_shape %b [[0, 1]] output_shape [8, %length] : tensor<?xf32> into tensor<8x?xf32>
  %2 = arith.addf %0, %1 : tensor<8x?xf32>
  %3 = math.exp %2 : tensor<8x?xf32>
  return %3 : tensor<8x?xf32>
}
