// Both ranks send first, so neither comes to its receive.
module attributes {dist.rank = 0, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    dist.send %x to 1 : tensor<4xf32>
    %y = dist.recv from 1 : tensor<4xf32>
    return %y : tensor<4xf32>
  }
}
