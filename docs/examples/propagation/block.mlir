#tp = #dist.mesh<[tp = 2]>

func.func @main(%x: tensor<8x16xf32>,
                %up: tensor<16x64xf32> {dist.layout = #dist.layout<#tp, [shard(1)]>},
                %down: tensor<64x16xf32>) -> tensor<8x16xf32> {
  %wide = arith.constant dense<0.0> : tensor<8x64xf32>
  %narrow = arith.constant dense<0.0> : tensor<8x16xf32>
  %0 = linalg.matmul ins(%x, %up : tensor<8x16xf32>, tensor<16x64xf32>)
                     outs(%wide : tensor<8x64xf32>) -> tensor<8x64xf32>
  %1 = math.tanh %0 : tensor<8x64xf32>
  %2 = linalg.matmul ins(%1, %down : tensor<8x64xf32>, tensor<64x16xf32>)
                     outs(%narrow : tensor<8x16xf32>) -> tensor<8x16xf32>
  %3 = arith.addf %x, %2 : tensor<8x16xf32>
  return %3 : tensor<8x16xf32>
}
