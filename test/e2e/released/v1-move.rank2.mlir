module attributes {dist.rank = 2 : i64, dist.world = 4 : i64} {
  func.func @main(%arg0: tensor<3x7xf32> {dist.index = 0 : i64}) -> (tensor<3x7xf32> {dist.index = 1 : i64}) {
    %0 = dist.allreduce_sum %arg0 group [0, 2] : tensor<3x7xf32>
    dist.exchange %arg0 [
      #dist.route<size [3, 3], read 0 at [0, 0], to [3]>,
      #dist.route<size [3, 3], read 0 at [0, 3], to [0]>,
      #dist.route<size [3, 1], read 0 at [0, 6], to [1]>
    ] : (tensor<3x7xf32>) -> ()
    return %0 : tensor<3x7xf32>
  }
}

