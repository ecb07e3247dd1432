// Four layers, each x * w with a weight for each column, and their gradients. The loss is the sum of
// the last output.
#mesh = #dist.mesh<[dp = 2, pp = 2]>
#rows = #dist.layout<#mesh, [shard(0), replicate]>
#whole = #dist.layout<#mesh, [replicate, replicate]>
!batch = tensor<16x64xf32>
!weight = tensor<64xf32>

func.func private @scale(%x: !batch, %w: !weight) -> !batch {
  %empty = tensor.empty() : !batch
  %columns = linalg.broadcast ins(%w : !weight) outs(%empty : !batch) dimensions = [0]
  %y = arith.mulf %x, %columns : !batch
  return %y : !batch
}

func.func private @gradient(%x: !batch, %dy: !batch) -> !weight {
  %terms = arith.mulf %x, %dy : !batch
  %zero = arith.constant dense<0.0> : !weight
  %dw = linalg.reduce { arith.addf } ins(%terms : !batch) outs(%zero : !weight) dimensions = [0]
  return %dw : !weight
}

func.func @main(
    %x0: !batch {dist.layout = #rows, dist.microbatch = 0},
    %w0: !weight {dist.layout = #whole, dist.layer = 0},
    %w1: !weight {dist.layout = #whole, dist.layer = 1},
    %w2: !weight {dist.layout = #whole, dist.layer = 2},
    %w3: !weight {dist.layout = #whole, dist.layer = 3}
) -> (
    tensor<f32> {dist.layout = #whole, dist.loss},
    !weight {dist.layout = #whole, dist.layer = 0}, !weight {dist.layout = #whole, dist.layer = 1},
    !weight {dist.layout = #whole, dist.layer = 2}, !weight {dist.layout = #whole, dist.layer = 3}
) {
  %x1 = call @scale(%x0, %w0) : (!batch, !weight) -> !batch
  %x2 = call @scale(%x1, %w1) : (!batch, !weight) -> !batch
  %x3 = call @scale(%x2, %w2) : (!batch, !weight) -> !batch
  %x4 = call @scale(%x3, %w3) : (!batch, !weight) -> !batch
  %zero = arith.constant dense<0.0> : tensor<f32>
  %loss = linalg.reduce { arith.addf } ins(%x4 : !batch) outs(%zero : tensor<f32>) dimensions = [0, 1]

  %dx4 = arith.constant dense<1.0> : !batch
  %dw3 = call @gradient(%x3, %dx4) : (!batch, !batch) -> !weight
  %dx3 = call @scale(%dx4, %w3) : (!batch, !weight) -> !batch
  %dw2 = call @gradient(%x2, %dx3) : (!batch, !batch) -> !weight
  %dx2 = call @scale(%dx3, %w2) : (!batch, !weight) -> !batch
  %dw1 = call @gradient(%x1, %dx2) : (!batch, !batch) -> !weight
  %dx1 = call @scale(%dx2, %w1) : (!batch, !weight) -> !batch
  %dw0 = call @gradient(%x0, %dx1) : (!batch, !batch) -> !weight
  return %loss, %dw0, %dw1, %dw2, %dw3 : tensor<f32>, !weight, !weight, !weight, !weight
}
