// RUN: dist-opt %s --dist-propagate | FileCheck %s

#tp = #dist.mesh<[tp = 2]>
#r = #dist.layout<#tp, [replicate]>
#s0 = #dist.layout<#tp, [shard(0)]>
#s1 = #dist.layout<#tp, [shard(1)]>
#s3 = #dist.layout<#tp, [shard(3)]>
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// CHECK-LABEL: func @parallel_loop_gives_a_shard
// CHECK-SAME:    -> (tensor<4x8xf32> {dist.layout = #dist.layout<#mesh, [shard(1)]>})
// CHECK-NOT:     dist.reshard
// CHECK:         linalg.matmul {dist.layouts = [#dist.layout<#mesh, [shard(1)]>]}
// CHECK-NEXT:    return
func.func @parallel_loop_gives_a_shard(%x: tensor<4x6xf32> {dist.layout = #r},
                                       %w: tensor<6x8xf32> {dist.layout = #s1}) -> tensor<4x8xf32> {
  %zero = arith.constant dense<0.0> : tensor<4x8xf32>
  %0 = linalg.matmul ins(%x, %w : tensor<4x6xf32>, tensor<6x8xf32>) outs(%zero : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// CHECK-LABEL: func @reduction_counts_its_initial_value_once
// CHECK:         %[[ONCE:.*]] = dist.reshard %arg2 {{.*}} [partial(sum)]
// CHECK-NEXT:    linalg.matmul {dist.layouts = [#dist.layout<#mesh, [partial(sum)]>]} {{.*}} outs(%[[ONCE]]
func.func @reduction_counts_its_initial_value_once(
    %x: tensor<4x6xf32> {dist.layout = #s1}, %w: tensor<6x8xf32> {dist.layout = #s0},
    %bias: tensor<4x8xf32> {dist.layout = #r}) -> tensor<4x8xf32> {
  %0 = linalg.matmul ins(%x, %w : tensor<4x6xf32>, tensor<6x8xf32>) outs(%bias : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// CHECK-LABEL: func @the_combiner_gives_the_kind
// CHECK-NOT:     dist.reshard
// CHECK:         linalg.reduce {{.*}} [partial(max)]
// CHECK:         linalg.reduce {{.*}} [partial(prod)]
// CHECK:         linalg.reduce {{.*}} [partial(any)]
func.func @the_combiner_gives_the_kind(%x: tensor<6xf32> {dist.layout = #s0}, %b: tensor<6xi1> {dist.layout = #s0})
    -> (tensor<f32>, tensor<f32>, tensor<i1>) {
  %one = arith.constant dense<1.0> : tensor<f32>
  %false = arith.constant dense<false> : tensor<i1>
  %0 = linalg.reduce { arith.maximumf } ins(%x : tensor<6xf32>) outs(%one : tensor<f32>) dimensions = [0]
  %1 = linalg.reduce { arith.mulf } ins(%x : tensor<6xf32>) outs(%one : tensor<f32>) dimensions = [0]
  %2 = linalg.reduce { arith.ori } ins(%b : tensor<6xi1>) outs(%false : tensor<i1>) dimensions = [0]
  return %0, %1, %2 : tensor<f32>, tensor<f32>, tensor<i1>
}

// No layout can reduce by these, so their operand is gathered, once.
// CHECK-LABEL: func @other_combiners
// CHECK:         dist.reshard %arg0 {{.*}} [replicate]
// CHECK-NOT:     {{dist.reshard|partial}}
// CHECK:         return
func.func @other_combiners(%x: tensor<6xi32> {dist.layout = #s0}) -> (tensor<i32>, tensor<i32>, tensor<i32>) {
  %zero = arith.constant dense<0> : tensor<i32>
  %0 = linalg.reduce { arith.maxui } ins(%x : tensor<6xi32>) outs(%zero : tensor<i32>) dimensions = [0]
  %1 = linalg.reduce { arith.ori } ins(%x : tensor<6xi32>) outs(%zero : tensor<i32>) dimensions = [0]
  %2 = linalg.reduce ins(%x : tensor<6xi32>) outs(%zero : tensor<i32>) dimensions = [0]
    (%in: i32, %total: i32) {
      %flipped = arith.subi %in, %total : i32
      linalg.yield %flipped : i32
    }
  return %0, %1, %2 : tensor<i32>, tensor<i32>, tensor<i32>
}

func.func private @max_and_index(%x: tensor<4x6xf32>) -> (tensor<4xf32>, tensor<4xi64>) {
  %low = arith.constant dense<0xFF800000> : tensor<4xf32>
  %zero = arith.constant dense<0> : tensor<4xi64>
  %0:2 = linalg.generic {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4x6xf32>) outs(%low, %zero : tensor<4xf32>, tensor<4xi64>) {
  ^bb0(%in: f32, %best: f32, %at: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %max = arith.maximumf %in, %best : f32
    %wins = arith.cmpf ogt, %in, %best : f32
    %where = arith.select %wins, %here, %at : i64
    linalg.yield %max, %where : f32, i64
  } -> (tensor<4xf32>, tensor<4xi64>)
  return %0#0, %0#1 : tensor<4xf32>, tensor<4xi64>
}

// Whole rows come more cheaply from an alltoall than from a gather.
// CHECK-LABEL: func @argmax
// CHECK:         dist.reshard %arg0 {{.*}} [shard(0)]
// CHECK:         linalg.generic {{.*}} [shard(0)]>, #dist.layout<#mesh, [shard(0)]>]
func.func @argmax(%x: tensor<4x6xf32> {dist.layout = #s1}) -> (tensor<4xi64> {dist.layout = #s0}) {
  %0:2 = call @max_and_index(%x) : (tensor<4x6xf32>) -> (tensor<4xf32>, tensor<4xi64>)
  return %0#1 : tensor<4xi64>
}

// CHECK-LABEL: func @max_with_an_unused_index
// CHECK-NOT:     dist.reshard
// CHECK:         linalg.generic {{.*}} {dist.layouts = [#dist.layout<#mesh, [partial(max)]>]}
func.func @max_with_an_unused_index(%x: tensor<4x6xf32> {dist.layout = #s1}) -> tensor<4xf32> {
  %0:2 = call @max_and_index(%x) : (tensor<4x6xf32>) -> (tensor<4xf32>, tensor<4xi64>)
  return %0#0 : tensor<4xf32>
}

// CHECK-LABEL: func @softmax
// CHECK-NOT:     dist.reshard
// CHECK:         linalg.softmax {{.*}} [shard(0)]{{.*}} dimension(1)
// CHECK:         dist.reshard %arg0 {{.*}} [replicate]
// CHECK:         linalg.softmax {{.*}} [replicate]{{.*}} dimension(0)
func.func @softmax(%x: tensor<4x6xf32> {dist.layout = #s0}) -> (tensor<4x6xf32>, tensor<4x6xf32>) {
  %empty = tensor.empty() : tensor<4x6xf32>
  %0 = linalg.softmax dimension(1) ins(%x : tensor<4x6xf32>) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = linalg.softmax dimension(0) ins(%x : tensor<4x6xf32>) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0, %1 : tensor<4x6xf32>, tensor<4x6xf32>
}

// Input channels are a reduction. A window reads across any cut of the image.
// CHECK-LABEL: func @convolution
// CHECK-SAME:    %arg2: tensor<5x4x3x3xf32> {dist.layout = #dist.layout<#mesh, [replicate]>}
// CHECK:         linalg.conv_2d_nchw_fchw {{.*}} [partial(sum)]
// CHECK:         dist.reshard %arg1 {{.*}} [replicate]
// CHECK:         linalg.conv_2d_nchw_fchw {{.*}} [replicate]
func.func @convolution(%channels: tensor<1x4x8x8xf32> {dist.layout = #s1}, %columns: tensor<1x4x8x8xf32> {dist.layout = #s3},
                       %w: tensor<5x4x3x3xf32>) -> (tensor<1x5x6x6xf32>, tensor<1x5x6x6xf32>) {
  %zero = arith.constant dense<0.0> : tensor<1x5x6x6xf32>
  %0 = linalg.conv_2d_nchw_fchw ins(%channels, %w : tensor<1x4x8x8xf32>, tensor<5x4x3x3xf32>) outs(%zero : tensor<1x5x6x6xf32>) -> tensor<1x5x6x6xf32>
  %1 = linalg.conv_2d_nchw_fchw ins(%columns, %w : tensor<1x4x8x8xf32>, tensor<5x4x3x3xf32>) outs(%zero : tensor<1x5x6x6xf32>) -> tensor<1x5x6x6xf32>
  return %0, %1 : tensor<1x5x6x6xf32>, tensor<1x5x6x6xf32>
}

// CHECK-LABEL: func @diagonal
// CHECK:         dist.reshard %arg0 {{.*}} [replicate]
func.func @diagonal(%x: tensor<4x4xf32> {dist.layout = #s0}) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<4x4xf32>) outs(%empty : tensor<4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func @unread_destination_is_not_moved
// CHECK-NEXT:    %[[EMPTY:.*]] = tensor.empty() {{.*}} [shard(0)]
// CHECK-NEXT:    linalg.exp {{.*}} outs(%[[EMPTY]]
func.func @unread_destination_is_not_moved(%x: tensor<4x6xf32> {dist.layout = #s0},
                                           %y: tensor<4x6xf32> {dist.layout = #s1}) -> tensor<4x6xf32> {
  %0 = linalg.exp ins(%x : tensor<4x6xf32>) outs(%y : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
