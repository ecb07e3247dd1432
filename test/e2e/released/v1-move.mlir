#grid = #dist.mesh<[dp = 2, tp = 2]>
#trio = #dist.mesh<[tp = 3], ranks = [3, 0, 1]>

func.func @main(%x: tensor<5x7xf32>) -> (tensor<5x7xf32>, tensor<5x7xf32>) {
  %0 = dist.shard_tensor %x : tensor<5x7xf32> to #dist.layout<#grid, [partial(sum), shard(0)]>
  %1 = dist.reshard %0 : tensor<5x7xf32> to #dist.layout<#trio, [shard(1)]>
  %2 = dist.reshard %0 : tensor<5x7xf32> to #dist.layout<#grid, [replicate, shard(0)]>
  return %1, %2 : tensor<5x7xf32>, tensor<5x7xf32>
}
