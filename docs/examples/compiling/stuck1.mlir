// Both ranks send first, so neither comes to its receive.
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    dist.send %x to 0 : tensor<4xf32>
    %y = dist.recv from 0 : tensor<4xf32>
    return %y : tensor<4xf32>
  }
}
