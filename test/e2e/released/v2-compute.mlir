#mesh = #dist.mesh<[dp = 2]>
#rows = #dist.layout<#mesh, [shard(0)]>
#whole = #dist.layout<#mesh, [replicate]>

func.func @main(%x: tensor<?x8xf32> {dist.layout = #rows},
                %w: tensor<8x64xf32> {dist.name = "w", dist.layout = #whole})
    -> (tensor<?x64xf32> {dist.layout = #whole},
        tensor<8x64xf32> {dist.name = "w", dist.layout = #dist.layout<#mesh, [shard(1, split = 2)]>}) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?x8xf32>
  %empty = tensor.empty(%n) : tensor<?x64xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x64xf32>) -> tensor<?x64xf32>
  %0 = linalg.matmul ins(%x, %w : tensor<?x8xf32>, tensor<8x64xf32>)
      outs(%zeros : tensor<?x64xf32>) -> tensor<?x64xf32>
  %1 = math.absf %0 : tensor<?x64xf32>
  %2 = dist.scan sum %1 dim 1 : tensor<?x64xf32>
  return %2, %w : tensor<?x64xf32>, tensor<8x64xf32>
}
