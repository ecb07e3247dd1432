// RUN: dist-opt %s --dist-propagate --split-input-file | FileCheck %s

#s1 = #dist.layout<#dist.mesh<[tp = 4]>, [shard(1)]>

// 7 heads of 2 over 4 ranks are cut at 4, 8 and 12, like 14 elements. 6 heads are not like 12.
// CHECK-LABEL: func @shards_must_line_up
// CHECK-NEXT:    tensor.expand_shape %arg0 {{.*}} [shard(1)]
// CHECK-NEXT:    %[[HEADS:.*]] = dist.reshard %arg1 {{.*}} [shard(1, unit = 2)]
// CHECK-NEXT:    tensor.expand_shape %[[HEADS]] {{.*}} [shard(1)]
func.func @shards_must_line_up(%a: tensor<3x14xf32> {dist.layout = #s1}, %b: tensor<3x12xf32> {dist.layout = #s1})
    -> (tensor<3x7x2xf32>, tensor<3x6x2xf32>) {
  %0 = tensor.expand_shape %a [[0], [1, 2]] output_shape [3, 7, 2] : tensor<3x14xf32> into tensor<3x7x2xf32>
  %1 = tensor.expand_shape %b [[0], [1, 2]] output_shape [3, 6, 2] : tensor<3x12xf32> into tensor<3x6x2xf32>
  return %0, %1 : tensor<3x7x2xf32>, tensor<3x6x2xf32>
}

// CHECK-LABEL: func @leading_ones_do_not_count
// CHECK-NEXT:    tensor.collapse_shape %arg0 {{.*}} [shard(0)]
func.func @leading_ones_do_not_count(%a: tensor<1x5x3xf32> {dist.layout = #s1}) -> tensor<5x3xf32> {
  %0 = tensor.collapse_shape %a [[0, 1], [2]] : tensor<1x5x3xf32> into tensor<5x3xf32>
  return %0 : tensor<5x3xf32>
}

// CHECK-LABEL: func @reshape_beside_a_dynamic_dim
// CHECK-NOT:     dist.reshard
// CHECK:         tensor.reshape {{.*}} [shard(1)]
// CHECK:         tensor.cast {{.*}} [shard(1)]
func.func @reshape_beside_a_dynamic_dim(%a: tensor<?x24xf32> {dist.layout = #s1}) -> tensor<5x8x3xf32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %rows = tensor.dim %a, %c0 : tensor<?x24xf32>
  %shape = tensor.from_elements %rows, %c8, %c3 : tensor<3xindex>
  %0 = tensor.reshape %a(%shape) : (tensor<?x24xf32>, tensor<3xindex>) -> tensor<?x8x3xf32>
  %1 = tensor.cast %0 : tensor<?x8x3xf32> to tensor<5x8x3xf32>
  return %1 : tensor<5x8x3xf32>
}

// CHECK-LABEL: func @a_dynamic_dim_is_never_cut
// CHECK-NEXT:    dist.reshard %arg0 {{.*}} [replicate]
func.func @a_dynamic_dim_is_never_cut(%a: tensor<2x8xf32> {dist.layout = #s1}) -> tensor<2x?xf32> {
  %0 = tensor.cast %a : tensor<2x8xf32> to tensor<2x?xf32>
  return %0 : tensor<2x?xf32>
}

// CHECK-LABEL: func @untouched_dims_keep_their_shards
// CHECK-NOT:     dist.reshard
// CHECK:         tensor.extract_slice {{.*}} [shard(0)]
// CHECK-NEXT:    tensor.insert_slice {{.*}} [shard(1)]
// CHECK-NEXT:    tensor.concat {{.*}} [shard(1)]
// CHECK-NEXT:    tensor.pad
// CHECK:         } {dist.layouts = [#dist.layout<#mesh, [shard(1)]>]}
func.func @untouched_dims_keep_their_shards(%a: tensor<3x8xf32> {dist.layout = #s1}) -> tensor<8x8xf32> {
  %one = arith.constant 1.0 : f32
  %0 = tensor.extract_slice %a[2, 0] [1, 8] [1, 1] : tensor<3x8xf32> to tensor<8xf32>
  %1 = tensor.insert_slice %0 into %a[0, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<3x8xf32>
  %2 = tensor.concat dim(0) %a, %1 : (tensor<3x8xf32>, tensor<3x8xf32>) -> tensor<6x8xf32>
  %3 = tensor.pad %2 low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f32
  } : tensor<6x8xf32> to tensor<8x8xf32>
  return %3 : tensor<8x8xf32>
}

// CHECK-LABEL: func @a_sliced_dim_is_needed_whole
// CHECK-NEXT:    dist.reshard %arg0 {{.*}} [replicate]
func.func @a_sliced_dim_is_needed_whole(%a: tensor<3x8xf32> {dist.layout = #s1}) -> tensor<2x4xf32> {
  %0 = tensor.extract_slice %a[1, 4] [2, 4] [1, 1] : tensor<3x8xf32> to tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// 7 elements over 4 ranks are cut where 8 are, and 4 are not.
// CHECK-LABEL: func @a_prefix_keeps_shards_that_line_up
// CHECK-NEXT:    tensor.extract_slice %arg0{{.*}} [shard(1)]
// CHECK-NEXT:    %[[ROWS:.*]] = dist.reshard %arg0 {{.*}} [shard(0)]
// CHECK-NEXT:    tensor.extract_slice %[[ROWS]]
func.func @a_prefix_keeps_shards_that_line_up(%a: tensor<3x8xf32> {dist.layout = #s1})
    -> (tensor<3x7xf32>, tensor<3x4xf32>) {
  %0 = tensor.extract_slice %a[0, 0] [3, 7] [1, 1] : tensor<3x8xf32> to tensor<3x7xf32>
  %1 = tensor.extract_slice %a[0, 0] [3, 4] [1, 1] : tensor<3x8xf32> to tensor<3x4xf32>
  return %0, %1 : tensor<3x7xf32>, tensor<3x4xf32>
}

// -----

#both = #dist.layout<#dist.mesh<[dp = 2, tp = 2]>, [shard(0), shard(1)]>
!heads = tensor<4x6x5x5xf32>
!merged = tensor<24x5x5xf32>

// No layout of the 24 merged rows stands for 2 samples by 3 heads.
// CHECK-LABEL: func @batch_and_heads_are_unmerged
// CHECK-NOT:     {{dist.reshard|_shape}}
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 : tensor<4x6x5x5xf32>, tensor<4x6x5x5xf32>) {{.*}} [shard(0), shard(1)]
// CHECK-NOT:     {{dist.reshard|_shape}}
// CHECK:         math.exp {{.*}} [shard(0), shard(1)]{{.*}} : tensor<4x6x5x5xf32>
// CHECK-NEXT:    return
func.func @batch_and_heads_are_unmerged(%q: !heads {dist.layout = #both}, %k: !heads {dist.layout = #both}) -> !heads {
  %zero = arith.constant dense<0.0> : !merged
  %0 = tensor.collapse_shape %q [[0, 1], [2], [3]] : !heads into !merged
  %1 = tensor.collapse_shape %k [[0, 1], [2], [3]] : !heads into !merged
  %2 = linalg.batch_matmul ins(%0, %1 : !merged, !merged) outs(%zero : !merged) -> !merged
  %3 = math.exp %2 : !merged
  %4 = tensor.expand_shape %3 [[0, 1], [2], [3]] output_shape [4, 6, 5, 5] : !merged into !heads
  return %4 : !heads
}

// -----

#s0 = #dist.layout<#dist.mesh<[dp = 2]>, [shard(0)]>

// CHECK-LABEL: func @batch_and_a_dynamic_length_are_unmerged
// CHECK-NOT:     {{dist.reshard|_shape}}
// CHECK:         linalg.fill {{.*}} [shard(0)]{{.*}} -> tensor<2x?x4xf32>
// CHECK-NEXT:    linalg.generic {{.*}} ins(%arg0, %arg1 : tensor<2x?x4xf32>, tensor<4x4xf32>) {{.*}} [shard(0)]
// CHECK-NOT:     {{dist.reshard|_shape}}
// CHECK:         return
func.func @batch_and_a_dynamic_length_are_unmerged(%x: tensor<2x?x4xf32> {dist.layout = #s0}, %w: tensor<4x4xf32>) -> tensor<2x?x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %length = tensor.dim %x, %c1 : tensor<2x?x4xf32>
  %0 = tensor.collapse_shape %x [[0, 1], [2]] : tensor<2x?x4xf32> into tensor<?x4xf32>
  %rows = tensor.dim %0, %c0 : tensor<?x4xf32>
  %empty = tensor.empty(%rows) : tensor<?x4xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x4xf32>) -> tensor<?x4xf32>
  %1 = linalg.matmul ins(%0, %w : tensor<?x4xf32>, tensor<4x4xf32>) outs(%init : tensor<?x4xf32>) -> tensor<?x4xf32>
  %2 = tensor.expand_shape %1 [[0, 1], [2]] output_shape [2, %length, 4] : tensor<?x4xf32> into tensor<2x?x4xf32>
  return %2 : tensor<2x?x4xf32>
}

// -----

#both = #dist.layout<#dist.mesh<[dp = 2, tp = 2]>, [shard(0), shard(1)]>

// CHECK-LABEL: func @grouped_query_attention
// CHECK-NOT:     dist.reshard
// CHECK:         return
func.func @grouped_query_attention(%p: tensor<4x6x5x5xf32> {dist.layout = #both},
                                   %v: tensor<4x2x3x5x5xf32> {dist.layout = #both}) -> tensor<4x6x5x5xf32> {
  %zero = arith.constant dense<0.0> : tensor<24x5x5xf32>
  %0 = tensor.collapse_shape %p [[0, 1], [2], [3]] : tensor<4x6x5x5xf32> into tensor<24x5x5xf32>
  %1 = tensor.collapse_shape %v [[0, 1, 2], [3], [4]] : tensor<4x2x3x5x5xf32> into tensor<24x5x5xf32>
  %2 = linalg.batch_matmul ins(%0, %1 : tensor<24x5x5xf32>, tensor<24x5x5xf32>) outs(%zero : tensor<24x5x5xf32>) -> tensor<24x5x5xf32>
  %3 = tensor.expand_shape %2 [[0, 1], [2], [3]] output_shape [4, 6, 5, 5] : tensor<24x5x5xf32> into tensor<4x6x5x5xf32>
  return %3 : tensor<4x6x5x5xf32>
}

// -----

#mesh = #dist.mesh<[dp = 2, tp = 2]>
#x = #dist.layout<#mesh, [shard(1), shard(2)]>
#w = #dist.layout<#mesh, [replicate, shard(0)]>

// Both merges are of 4 by 4. The weight cannot follow the second, which need not be undone.
// CHECK-LABEL: func @only_one_of_two_merges_can_be_undone
// CHECK-NOT:     dist.reshard
// CHECK:         linalg.generic {{.*}} : tensor<4x4x16xf32>, tensor<16x8xf32>) {{.*}} [shard(1), partial(sum)]
// CHECK-NOT:     dist.reshard
func.func @only_one_of_two_merges_can_be_undone(%x: tensor<4x4x4x4xf32> {dist.layout = #x},
                                                %w: tensor<16x8xf32> {dist.layout = #w}) -> tensor<4x4x8xf32> {
  %zero = arith.constant dense<0.0> : tensor<16x8xf32>
  %0 = tensor.collapse_shape %x [[0, 1], [2, 3]] : tensor<4x4x4x4xf32> into tensor<16x16xf32>
  %1 = linalg.matmul ins(%0, %w : tensor<16x16xf32>, tensor<16x8xf32>) outs(%zero : tensor<16x8xf32>) -> tensor<16x8xf32>
  %2 = tensor.expand_shape %1 [[0, 1], [2]] output_shape [4, 4, 8] : tensor<16x8xf32> into tensor<4x4x8xf32>
  return %2 : tensor<4x4x8xf32>
}
