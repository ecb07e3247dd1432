module attributes {dist.rank = 3 : i64, dist.world = 4 : i64} {
  func.func @main(%arg0: tensor<2x7xf32> {dist.index = 0 : i64}) -> (tensor<5x3xf32> {dist.index = 0 : i64}, tensor<2x7xf32> {dist.index = 1 : i64}) {
    %0 = dist.allreduce_sum %arg0 group [1, 3] : tensor<2x7xf32>
    %1 = dist.exchange %arg0 [
      #dist.route<size [3, 3], from [0, 2], reduce sum, write 0 at [0, 0]>,
      #dist.route<size [2, 3], read 0 at [0, 0], from [1], reduce sum, write 0 at [3, 0]>,
      #dist.route<size [2, 3], read 0 at [0, 3], to [0]>,
      #dist.route<size [2, 1], read 0 at [0, 6], to [1]>
    ] : (tensor<2x7xf32>) -> tensor<5x3xf32>
    return %1, %0 : tensor<5x3xf32>, tensor<2x7xf32>
  }
}

