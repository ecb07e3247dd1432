// A bf16 matmul with an f32 result, then a map and a reduction that a block of threads shares.
func.func @main(%x: tensor<3x8xbf16>, %w: tensor<8x1024xbf16>) -> tensor<3xf32> {
  %zeros = arith.constant dense<0.0> : tensor<3x1024xf32>
  %y = linalg.matmul ins(%x, %w : tensor<3x8xbf16>, tensor<8x1024xbf16>)
                     outs(%zeros : tensor<3x1024xf32>) -> tensor<3x1024xf32>
  %squares = arith.mulf %y, %y : tensor<3x1024xf32>
  %start = arith.constant dense<0.0> : tensor<3xf32>
  %sums = linalg.reduce { arith.addf } ins(%squares : tensor<3x1024xf32>)
                                       outs(%start : tensor<3xf32>) dimensions = [1]
  %roots = math.sqrt %sums : tensor<3xf32>
  return %roots : tensor<3xf32>
}
