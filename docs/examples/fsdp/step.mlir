// One training step of three layers, each tanh(x @ w), with the sum of the last output as its loss.
// Each weight is stored cut over dp, and is updated there.
#mesh = #dist.mesh<[dp = 2]>
#rows = #dist.layout<#mesh, [shard(0)]>
#whole = #dist.layout<#mesh, [replicate]>
!batch = tensor<4x7xf32>
!weight = tensor<7x7xf32>

#a = affine_map<(m, n, k) -> (m, k)>
#a_transposed = affine_map<(m, n, k) -> (k, m)>
#b_transposed = affine_map<(m, n, k) -> (n, k)>
#b = affine_map<(m, n, k) -> (k, n)>
#c = affine_map<(m, n, k) -> (m, n)>

func.func private @forward(%x: !batch, %w: !weight) -> !batch {
  %zero = arith.constant dense<0.0> : !batch
  %product = linalg.matmul ins(%x, %w : !batch, !weight) outs(%zero : !batch) -> !batch
  %y = math.tanh %product : !batch
  return %y : !batch
}

// The gradients of the layer's weight and of its input, from that of its output.
func.func private @backward(%x: !batch, %w: !weight, %y: !batch, %dy: !batch) -> (!weight, !batch) {
  %one = arith.constant dense<1.0> : !batch
  %square = arith.mulf %y, %y : !batch
  %slope = arith.subf %one, %square : !batch
  %delta = arith.mulf %dy, %slope : !batch
  %no_dx = arith.constant dense<0.0> : !batch
  %dx = linalg.matmul indexing_maps = [#a, #b_transposed, #c]
      ins(%delta, %w : !batch, !weight) outs(%no_dx : !batch) -> !batch
  %no_dw = arith.constant dense<0.0> : !weight
  %dw = linalg.matmul indexing_maps = [#a_transposed, #b, #c]
      ins(%x, %delta : !batch, !batch) outs(%no_dw : !weight) -> !weight
  return %dw, %dx : !weight, !batch
}

func.func @main(
    %x: !batch {dist.layout = #rows},
    %w0: !weight {dist.layout = #whole, dist.fsdp = "dp", dist.layer = 0, dist.name = "w0"},
    %w1: !weight {dist.layout = #whole, dist.fsdp = "dp", dist.layer = 1, dist.name = "w1"},
    %w2: !weight {dist.layout = #whole, dist.fsdp = "dp", dist.layer = 2, dist.name = "w2"}
) -> (
    tensor<f32> {dist.layout = #whole, dist.loss},
    !weight {dist.updates = 1}, !weight {dist.updates = 2}, !weight {dist.updates = 3}
) {
  %y0 = call @forward(%x, %w0) : (!batch, !weight) -> !batch
  %y1 = call @forward(%y0, %w1) : (!batch, !weight) -> !batch
  %y2 = call @forward(%y1, %w2) : (!batch, !weight) -> !batch
  %zero = arith.constant dense<0.0> : tensor<f32>
  %loss = linalg.reduce { arith.addf } ins(%y2 : !batch) outs(%zero : tensor<f32>) dimensions = [0, 1]

  %dy2 = arith.constant dense<1.0> : !batch
  %dw2, %dy1 = call @backward(%y1, %w2, %y2, %dy2) : (!batch, !weight, !batch, !batch) -> (!weight, !batch)
  %dw1, %dy0 = call @backward(%y0, %w1, %y1, %dy1) : (!batch, !weight, !batch, !batch) -> (!weight, !batch)
  %dw0, %dx = call @backward(%x, %w0, %y0, %dy0) : (!batch, !weight, !batch, !batch) -> (!weight, !batch)

  %rate = arith.constant dense<0.01> : !weight
  %step0 = arith.mulf %rate, %dw0 : !weight
  %step1 = arith.mulf %rate, %dw1 : !weight
  %step2 = arith.mulf %rate, %dw2 : !weight
  %next0 = arith.subf %w0, %step0 : !weight
  %next1 = arith.subf %w1, %step1 : !weight
  %next2 = arith.subf %w2, %step2 : !weight
  return %loss, %next0, %next1, %next2 : tensor<f32>, !weight, !weight, !weight
}
