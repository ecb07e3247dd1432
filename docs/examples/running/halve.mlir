// The smallest training loop: each step halves the weights, and reports their sum of squares.
#split = #dist.layout<#dist.mesh<[dp = 2]>, [shard(0)]>

func.func @main(%w: tensor<8xf32> {dist.name = "w", dist.layout = #split})
    -> (tensor<f32> {dist.name = "loss"}, tensor<8xf32> {dist.updates = 0, dist.layout = #split}) {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %loss = linalg.dot ins(%w, %w : tensor<8xf32>, tensor<8xf32>) outs(%zero : tensor<f32>)
      -> tensor<f32>
  %half = arith.constant dense<0.5> : tensor<8xf32>
  %next = arith.mulf %w, %half : tensor<8xf32>
  return %loss, %next : tensor<f32>, tensor<8xf32>
}
