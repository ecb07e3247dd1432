// tanh(x * w^T + bias), as an exporter writes it.
#each = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>

func.func @main(%x: tensor<?x64xf32>, %w: tensor<32x64xf32>, %bias: tensor<32xf32>)
    -> tensor<?x32xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x64xf32>
  %0 = tensor.empty() : tensor<64x32xf32>
  %wt = linalg.transpose ins(%w : tensor<32x64xf32>) outs(%0 : tensor<64x32xf32>)
      permutation = [1, 0]
  %1 = tensor.empty(%rows) : tensor<?x32xf32>
  %2 = linalg.fill ins(%zero : f32) outs(%1 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %3 = linalg.matmul ins(%x, %wt : tensor<?x64xf32>, tensor<64x32xf32>)
      outs(%2 : tensor<?x32xf32>) -> tensor<?x32xf32>
  %4 = linalg.generic {indexing_maps = [#each, #column, #each],
                       iterator_types = ["parallel", "parallel"]}
      ins(%3, %bias : tensor<?x32xf32>, tensor<32xf32>) outs(%1 : tensor<?x32xf32>) {
  ^bb0(%product: f32, %offset: f32, %unused: f32):
    %sum = arith.addf %product, %offset : f32
    linalg.yield %sum : f32
  } -> tensor<?x32xf32>
  %5 = math.tanh %4 : tensor<?x32xf32>
  return %5 : tensor<?x32xf32>
}
