// Five elements over four ranks are 2, 2, 1 and 0.
// RUN: dist-opt %s --dist-lower=cur-rank=0 | FileCheck %s --check-prefixes=CHECK,FIRST --implicit-check-not=dist.layout
// RUN: dist-opt %s --dist-lower=cur-rank=2 | FileCheck %s --check-prefixes=CHECK,SHORT --implicit-check-not=dist.layout
// RUN: dist-opt %s --dist-lower=cur-rank=3 | FileCheck %s --check-prefixes=CHECK,EMPTY --implicit-check-not=dist.layout
// RUN: dist-opt %s --dist-lower=cur-rank=4 | FileCheck %s --check-prefix=CHECK --implicit-check-not='tensor<'

#tp = #dist.mesh<[tp = 4]>
#s0 = #dist.layout<#tp, [shard(0)]>
#s1 = #dist.layout<#tp, [shard(1)]>
#sum = #dist.layout<#tp, [partial(sum)]>
#prod = #dist.layout<#tp, [partial(prod)]>
#max = #dist.layout<#tp, [partial(max)]>

// CHECK-LABEL: func @index
// FIRST:         linalg.index 0
// FIRST-NEXT:    arith.index_cast
// SHORT:         %[[LOCAL:.*]] = linalg.index 0
// SHORT-NEXT:    %[[GLOBAL:.*]] = arith.addi %[[LOCAL]], %c4
// SHORT-NEXT:    arith.index_cast %[[GLOBAL]]
// SHORT:         } -> tensor<1xi64>
// EMPTY:         } -> tensor<0xi64>
func.func @index() -> (tensor<5xi64> {dist.layout = #s0}) {
  %empty = tensor.empty() : tensor<5xi64>
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%empty : tensor<5xi64>) {
  ^bb0(%out: i64):
    %i = linalg.index 0 : index
    %value = arith.index_cast %i : index to i64
    linalg.yield %value : i64
  } -> tensor<5xi64>
  return %0 : tensor<5xi64>
}

// CHECK-LABEL: func @constants
// FIRST:         dense<{{\[}}[0, 1], [5, 6]]> : tensor<2x2xi16>
// FIRST:         dense<[true, false]> : tensor<2xi1>
// FIRST:         dense<[1.000000e+00, 2.000000e+00]> : tensor<2xbf16>
// SHORT:         dense<{{\[}}[4], [9]]> : tensor<2x1xi16>
// SHORT:         dense<true> : tensor<1xi1>
// SHORT:         dense<5.000000e+00> : tensor<1xbf16>
// EMPTY:         dense<> : tensor<2x0xi16>
// EMPTY:         dense<> : tensor<0xi1>
// EMPTY:         dense<> : tensor<0xbf16>
func.func @constants() -> (tensor<2x5xi16> {dist.layout = #s1}, tensor<5xi1> {dist.layout = #s0}, tensor<5xbf16> {dist.layout = #s0}) {
  %0 = arith.constant dense<[[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]> : tensor<2x5xi16>
  %1 = arith.constant dense<[true, false, false, false, true]> : tensor<5xi1>
  %2 = arith.constant dense_resource<one_to_five> : tensor<5xbf16>
  return %0, %1, %2 : tensor<2x5xi16>, tensor<5xi1>, tensor<5xbf16>
}

// CHECK-LABEL: func @uniform_partials
// FIRST-COUNT-3: arith.constant dense<7>
// SHORT:         arith.constant dense<0>
// SHORT:         arith.constant dense<1>
// SHORT:         arith.constant dense<7>
func.func @uniform_partials() -> (tensor<i32> {dist.layout = #sum}, tensor<i32> {dist.layout = #prod}, tensor<i32> {dist.layout = #max}) {
  %0 = arith.constant dense<7> : tensor<i32>
  return %0, %0, %0 : tensor<i32>, tensor<i32>, tensor<i32>
}

// The divisor is the whole count, and the initial value is on one rank.
// CHECK-LABEL: func @mean
// FIRST:         %[[START:.*]] = arith.constant 1.0
// SHORT:         arith.index_cast %c5
// SHORT:         %[[START:.*]] = arith.constant 0.0
// SHORT:         linalg.fill ins(%[[START]]
// SHORT:         linalg.reduce {{.*}} ins(%arg0 : tensor<1xf32>)
func.func @mean(%x: tensor<5xf32> {dist.layout = #s0}) -> tensor<f32> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %size = tensor.dim %x, %c0 : tensor<5xf32>
  %integer = arith.index_cast %size : index to i64
  %count = arith.sitofp %integer : i64 to f32
  %divisor = tensor.splat %count : tensor<f32>
  %empty = tensor.empty() : tensor<f32>
  %start = linalg.fill ins(%one : f32) outs(%empty : tensor<f32>) -> tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<5xf32>) outs(%start : tensor<f32>) dimensions = [0]
  %mean = arith.divf %sum, %divisor : tensor<f32>
  return %mean : tensor<f32>
}

// CHECK-LABEL: func @sizes
// FIRST:         output_shape [2, 1, 3]
// FIRST:         [0, 0, 1] [2, 1, 2] [1, 1, 1]
// FIRST:         tensor.from_elements %c2_i64{{.*}}, %c2_i64{{.*}} : tensor<2xi64>
// SHORT:         output_shape [1, 1, 3]
// SHORT:         [0, 0, 1] [1, 1, 2] [1, 1, 1]
// SHORT:         tensor.from_elements %c1_i64, %c2_i64 : tensor<2xi64>
// EMPTY:         tensor.empty() : tensor<0x1x2xf32>
// EMPTY:         tensor.reshape {{.*}} -> tensor<0x2xf32>
func.func @sizes(%x: tensor<5x3xf32> {dist.layout = #s0}) -> tensor<5x2xf32> {
  %shape = arith.constant dense<[5, 2]> : tensor<2xindex>
  %0 = tensor.expand_shape %x [[0], [1, 2]] output_shape [5, 1, 3] : tensor<5x3xf32> into tensor<5x1x3xf32>
  %1 = tensor.extract_slice %0[0, 0, 1] [5, 1, 2] [1, 1, 1] : tensor<5x1x3xf32> to tensor<5x1x2xf32>
  %2 = tensor.reshape %1(%shape) : (tensor<5x1x2xf32>, tensor<2xindex>) -> tensor<5x2xf32>
  return %2 : tensor<5x2xf32>
}

{-#
  dialect_resources: { builtin: { one_to_five: "0x02000000803F004040408040A040" } }
#-}
