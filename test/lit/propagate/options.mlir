// RUN: dist-opt %s --dist-propagate --split-input-file --mlir-print-local-scope | FileCheck %s --implicit-check-not=dist.reshard

#tp = #dist.mesh<[tp = 4]>
!qkv = tensor<5x48xf32>

// Eight query heads of 4, and two each of keys and values, which pairs of ranks share.
// CHECK-LABEL: func @fused_weight_to_heads
// CHECK: linalg.matmul {{.*}} [shard(1, parts = [32, 8, 8], unit = 4, repeat)]
// CHECK: tensor.extract_slice {{.*}} [shard(1)]
// CHECK: tensor.extract_slice {{.*}} [shard(1, unit = 4, repeat)]
// CHECK: tensor.expand_shape {{.*}} [shard(1)]
// CHECK: tensor.expand_shape {{.*}} [shard(1, repeat)]
func.func @fused_weight_to_heads(%x: tensor<5x6xf32>, %zero: !qkv,
    %w: tensor<6x48xf32> {dist.layout = #dist.layout<#tp, [shard(1, parts = [32, 8, 8], unit = 4, repeat)]>})
    -> (tensor<5x8x4xf32>, tensor<5x2x4xf32>) {
  %qkv = linalg.matmul ins(%x, %w : tensor<5x6xf32>, tensor<6x48xf32>) outs(%zero : !qkv) -> !qkv
  %q = tensor.extract_slice %qkv[0, 0] [5, 32] [1, 1] : !qkv to tensor<5x32xf32>
  %v = tensor.extract_slice %qkv[0, 40] [5, 8] [1, 1] : !qkv to tensor<5x8xf32>
  %0 = tensor.expand_shape %q [[0], [1, 2]] output_shape [5, 8, 4] : tensor<5x32xf32> into tensor<5x8x4xf32>
  %1 = tensor.expand_shape %v [[0], [1, 2]] output_shape [5, 2, 4] : tensor<5x8xf32> into tensor<5x2x4xf32>
  return %0, %1 : tensor<5x8x4xf32>, tensor<5x2x4xf32>
}

// CHECK-LABEL: func @reshape_before_the_slices
// CHECK: tensor.expand_shape {{.*}} [shard(1)]
func.func @reshape_before_the_slices(%qkv: tensor<48xf32> {dist.layout = #dist.layout<#tp, [shard(0, split = 3)]>})
    -> tensor<3x8x2xf32> {
  %0 = tensor.expand_shape %qkv [[0, 1, 2]] output_shape [3, 8, 2] : tensor<48xf32> into tensor<3x8x2xf32>
  return %0 : tensor<3x8x2xf32>
}

// CHECK-LABEL: func @one_key_head_is_a_replica
// CHECK: tensor.extract_slice {{.*}} [replicate]
func.func @one_key_head_is_a_replica(
    %qk: tensor<20xf32> {dist.layout = #dist.layout<#tp, [shard(0, parts = [16, 4], unit = 4, repeat)]>})
    -> tensor<4xf32> {
  %k = tensor.extract_slice %qk[16] [4] [1] : tensor<20xf32> to tensor<4xf32>
  return %k : tensor<4xf32>
}

// CHECK-LABEL: func @concat_makes_parts
// CHECK: tensor.concat {{.*}} [shard(0, parts = [16, 8])]
func.func @concat_makes_parts(%a: tensor<16xf32> {dist.layout = #dist.layout<#tp, [shard(0)]>},
                              %b: tensor<8xf32> {dist.layout = #dist.layout<#tp, [shard(0)]>}) -> tensor<24xf32> {
  %0 = tensor.concat dim(0) %a, %b : (tensor<16xf32>, tensor<8xf32>) -> tensor<24xf32>
  return %0 : tensor<24xf32>
}

// CHECK-LABEL: func @spellings_of_one_cut_agree
// CHECK: arith.addf
func.func @spellings_of_one_cut_agree(
    %a: tensor<24xf32> {dist.layout = #dist.layout<#tp, [shard(0, split = 3)]>},
    %b: tensor<24xf32> {dist.layout = #dist.layout<#tp, [shard(0, parts = [8, 8, 8], unit = 2)]>})
    -> (tensor<24xf32> {dist.layout = #dist.layout<#tp, [shard(0, parts = [8, 8, 8])]>}) {
  %0 = arith.addf %a, %b : tensor<24xf32>
  return %0 : tensor<24xf32>
}

// -----

#grid = #dist.mesh<[dp = 2, tp = 4]>

// CHECK-LABEL: func @merges_keep_their_shards
// CHECK: tensor.{{collapse_shape|reshape}} {{.*}} [replicate, shard(0, unit = 2)]
// CHECK: tensor.{{collapse_shape|reshape}} {{.*}} [shard(0), shard(0, split = 3)]
func.func @merges_keep_their_shards(%a: tensor<6x2xf32> {dist.layout = #dist.layout<#grid, [replicate, shard(0)]>},
                                    %b: tensor<6x8xf32> {dist.layout = #dist.layout<#grid, [shard(0), shard(1)]>})
    -> (tensor<12xf32>, tensor<48xf32>) {
  %0 = tensor.collapse_shape %a [[0, 1]] : tensor<6x2xf32> into tensor<12xf32>
  %1 = tensor.collapse_shape %b [[0, 1]] : tensor<6x8xf32> into tensor<48xf32>
  return %0, %1 : tensor<12xf32>, tensor<48xf32>
}

// -----

#shared = #dist.layout<#dist.mesh<[tp = 4]>, [shard(0, unit = 4, repeat)]>

// Each rank first takes its own part of what it shares, so that nothing counts twice.
// CHECK-LABEL: func @shared_rows_are_summed_once
// CHECK: dist.reshard %arg0 {{.*}} [shard(0)]
// CHECK: dist.reshard {{.*}} [partial(sum)]
// CHECK: linalg.reduce {{.*}} [partial(sum)]
func.func @shared_rows_are_summed_once(%x: tensor<8xf32> {dist.layout = #shared}, %start: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<8xf32>) outs(%start : tensor<f32>) dimensions = [0]
  return %0 : tensor<f32>
}
