// Matmuls read their operands as they lie. Each function is compiled on its own.
// DEFINE: %{list} = dist-compile %s --listing --entry
// DEFINE: %{check} = FileCheck %s --implicit-check-not='{{(map|reduce|rows|copy|fill|check|matmul)_}}' --check-prefix

// RUN: dist-compile %root/docs/examples/kernels/layer.mlir --listing | %{check} EXAMPLE
// EXAMPLE: 0 bytes of buffers
// EXAMPLE: matmul_f32_nt_bias arg0, arg1, arg2 -> result0
// EXAMPLE: map_1 result0 -> result0

// RUN: %{list} broadcast_weight | %{check} BROADCAST
// BROADCAST: 0 bytes of buffers
// BROADCAST: matmul_f32_nt arg0, arg1 -> result0
func.func @broadcast_weight(%x: tensor<3x5x8xf32>, %w: tensor<20x8xf32>) -> tensor<3x5x6xf32> {
  %0 = tensor.extract_slice %w[6, 0] [6, 8] [1, 1] : tensor<20x8xf32> to tensor<6x8xf32>
  %e1 = tensor.empty() : tensor<8x6xf32>
  %1 = linalg.transpose ins(%0 : tensor<6x8xf32>) outs(%e1 : tensor<8x6xf32>) permutation = [1, 0]
  %e2 = tensor.empty() : tensor<3x8x6xf32>
  %2 = linalg.broadcast ins(%1 : tensor<8x6xf32>) outs(%e2 : tensor<3x8x6xf32>) dimensions = [0]
  %zeros = arith.constant dense<0.0> : tensor<3x5x6xf32>
  %3 = linalg.batch_matmul ins(%x, %2 : tensor<3x5x8xf32>, tensor<3x8x6xf32>)
      outs(%zeros : tensor<3x5x6xf32>) -> tensor<3x5x6xf32>
  return %3 : tensor<3x5x6xf32>
}

// A weight's gradient, summed over two dims and then transposed.
// RUN: %{list} gradient | %{check} GRADIENT
// GRADIENT: 0 bytes of buffers
// GRADIENT: matmul_f64_tn arg1, arg0 -> result0
func.func @gradient(%x: tensor<2x5x8xf64>, %g: tensor<2x5x6xf64>) -> tensor<6x8xf64> {
  %zeros = arith.constant dense<0.0> : tensor<8x6xf64>
  %0 = linalg.contract indexing_maps = [affine_map<(m, n, b, t) -> (b, t, m)>,
                                        affine_map<(m, n, b, t) -> (b, t, n)>,
                                        affine_map<(m, n, b, t) -> (m, n)>]
      ins(%x, %g : tensor<2x5x8xf64>, tensor<2x5x6xf64>) outs(%zeros : tensor<8x6xf64>) -> tensor<8x6xf64>
  %e = tensor.empty() : tensor<6x8xf64>
  %1 = linalg.transpose ins(%0 : tensor<8x6xf64>) outs(%e : tensor<6x8xf64>) permutation = [1, 0]
  return %1 : tensor<6x8xf64>
}

// RUN: %{list} halves | %{check} HALVES
// HALVES: 0 bytes of buffers
// HALVES: matmul_bf16_nn_residual_round arg0, arg1, arg2 -> result0
func.func @halves(%x: tensor<5x8xbf16>, %w: tensor<8x6xbf16>, %start: tensor<5x6xbf16>) -> tensor<5x6xbf16> {
  %0 = linalg.matmul ins(%x, %w : tensor<5x8xbf16>, tensor<8x6xbf16>) outs(%start : tensor<5x6xbf16>) -> tensor<5x6xbf16>
  return %0 : tensor<5x6xbf16>
}

// RUN: %{list} integers | %{check} INTEGERS
// INTEGERS: reduce_0 {{.*}} -> result0
func.func @integers(%x: tensor<5x8xi8>, %w: tensor<8x6xi8>, %start: tensor<5x6xi32>) -> tensor<5x6xi32> {
  %0 = linalg.matmul ins(%x, %w : tensor<5x8xi8>, tensor<8x6xi8>) outs(%start : tensor<5x6xi32>) -> tensor<5x6xi32>
  return %0 : tensor<5x6xi32>
}

// The image is unfolded, and the filter is not copied.
// RUN: %{list} convolution | %{check} CONVOLUTION
// CONVOLUTION: copy_0 arg0 -> %0
// CONVOLUTION: matmul_f32_nn %0, arg1 -> result0
func.func @convolution(%image: tensor<2x9x9x4xf32>, %filter: tensor<3x3x4x8xf32>) -> tensor<2x7x7x8xf32> {
  %zeros = arith.constant dense<0.0> : tensor<2x7x7x8xf32>
  %0 = linalg.conv_2d_nhwc_hwcf ins(%image, %filter : tensor<2x9x9x4xf32>, tensor<3x3x4x8xf32>)
      outs(%zeros : tensor<2x7x7x8xf32>) -> tensor<2x7x7x8xf32>
  return %0 : tensor<2x7x7x8xf32>
}
