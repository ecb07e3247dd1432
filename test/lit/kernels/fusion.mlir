// Which values go to memory. Each function is compiled on its own.
// DEFINE: %{list} = dist-compile %s --listing --entry
// DEFINE: %{check} = FileCheck %s --implicit-check-not='{{(map|reduce|rows|copy|fill|check|matmul)_}}' --check-prefix

!t = tensor<8x16xf32>
#each = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// RUN: %{list} chain | %{check} CHAIN
// CHAIN: 0 bytes of buffers
// CHAIN: reduce_0 arg0, arg1 -> result0
func.func @chain(%x: !t, %y: tensor<16x8xf32>) -> tensor<8xf32> {
  %e = tensor.empty() : !t
  %0 = linalg.transpose ins(%y : tensor<16x8xf32>) outs(%e : !t) permutation = [1, 0]
  %1 = arith.mulf %x, %0 : !t
  %2 = math.tanh %1 : !t
  %3 = arith.mulf %2, %2 : !t
  %zeros = arith.constant dense<0.0> : tensor<8xf32>
  %4 = linalg.reduce { arith.addf } ins(%3 : !t) outs(%zeros : tensor<8xf32>) dimensions = [1]
  return %4 : tensor<8xf32>
}

// RUN: %{list} through_views | %{check} VIEWS
// VIEWS: 0 bytes of buffers
// VIEWS: map_0 arg0 -> result0
func.func @through_views(%x: !t) -> tensor<4x5xf32> {
  %0 = math.exp %x : !t
  %1 = tensor.collapse_shape %0 [[0, 1]] : !t into tensor<128xf32>
  %2 = tensor.extract_slice %1[3] [20] [2] : tensor<128xf32> to tensor<20xf32>
  %3 = tensor.expand_shape %2 [[0, 1]] output_shape [4, 5] : tensor<20xf32> into tensor<4x5xf32>
  %4 = math.log %3 : tensor<4x5xf32>
  return %4 : tensor<4x5xf32>
}

// RUN: %{list} cheap_twice | %{check} CHEAP
// CHEAP: map_0 arg0 -> result0
// CHEAP: map_1 arg0 -> result1
func.func @cheap_twice(%x: !t) -> (!t, tensor<4x16xf32>) {
  %0 = arith.negf %x : !t
  %1 = math.exp %0 : !t
  %half = tensor.extract_slice %0[0, 0] [4, 16] [1, 1] : !t to tensor<4x16xf32>
  %2 = math.tanh %half : tensor<4x16xf32>
  return %1, %2 : !t, tensor<4x16xf32>
}

// RUN: %{list} costly_twice | %{check} COSTLY
// COSTLY: map_0 arg0 -> [[ERF:%[0-9]+]], result0
// COSTLY: map_1 [[ERF]] -> result1
func.func @costly_twice(%x: !t) -> (!t, tensor<4x16xf32>) {
  %0 = math.erf %x : !t
  %1 = math.exp %0 : !t
  %half = tensor.extract_slice %0[0, 0] [4, 16] [1, 1] : !t to tensor<4x16xf32>
  %2 = math.tanh %half : tensor<4x16xf32>
  return %1, %2 : !t, tensor<4x16xf32>
}

// RUN: %{list} one_shape | %{check} SHAPE
// SHAPE: 0 bytes of buffers
// SHAPE: map_0 arg0 -> result0, result1
func.func @one_shape(%x: !t) -> (!t, !t) {
  %0 = math.erf %x : !t
  %1 = math.exp %0 : !t
  %2 = math.tanh %0 : !t
  return %1, %2 : !t, !t
}

// RUN: %{list} costly_broadcast | %{check} BROADCAST
// BROADCAST: allocate %0{{.*}} 32 bytes
// BROADCAST: map_0 arg1 -> %0
// BROADCAST: map_1 arg0, %0 -> result0
func.func @costly_broadcast(%x: !t, %s: tensor<8xf32>) -> !t {
  %0 = math.exp %s : tensor<8xf32>
  %e = tensor.empty() : !t
  %1 = linalg.broadcast ins(%0 : tensor<8xf32>) outs(%e : !t) dimensions = [1]
  %2 = arith.mulf %x, %1 : !t
  return %2 : !t
}

// RUN: %{list} barrier | %{check} BARRIER
// BARRIER: map_0 arg0 -> [[NEGATED:[%a-z0-9]+]]
// BARRIER: map_1 [[NEGATED]] -> result0
func.func @barrier(%x: !t) -> !t {
  %0 = arith.negf %x : !t
  %1 = dist.barrier %0 : !t
  %2 = math.exp %1 : !t
  return %2 : !t
}

// Both halves are computed into place, by one kernel.
// RUN: %{list} concat | %{check} CONCAT
// CONCAT: 0 bytes of buffers
// CONCAT: map_0 arg0, arg1 -> result0, result0
func.func @concat(%x: !t, %y: !t) -> tensor<8x32xf32> {
  %0 = math.exp %x : !t
  %1 = math.exp %y : !t
  %2 = tensor.concat dim(1) %0, %1 : (!t, !t) -> tensor<8x32xf32>
  return %2 : tensor<8x32xf32>
}

// An unused argmax is not computed.
// RUN: %{list} unused_result | %{check} UNUSED
// UNUSED: reduce_0 arg0 -> result0 //
func.func @unused_result(%x: !t) -> tensor<8xf32> {
  %low = arith.constant dense<0xFF800000> : tensor<8xf32>
  %zeros = arith.constant dense<0> : tensor<8xi64>
  %0:2 = linalg.generic {indexing_maps = [#each, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : !t) outs(%low, %zeros : tensor<8xf32>, tensor<8xi64>) {
  ^bb0(%in: f32, %most: f32, %where: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %more = arith.cmpf ogt, %in, %most : f32
    %next = arith.maximumf %in, %most : f32
    %at = arith.select %more, %here, %where : i64
    linalg.yield %next, %at : f32, i64
  } -> (tensor<8xf32>, tensor<8xi64>)
  return %0#0 : tensor<8xf32>
}
