// Takes a batch of matrices whose rows are split over two ranks, and splits their columns instead.
#pair = #dist.mesh<[x = 2]>

func.func @main(%x: tensor<?x4x6xf32>) -> tensor<?x4x6xf32> {
  %0 = dist.shard_tensor %x : tensor<?x4x6xf32> to #dist.layout<#pair, [shard(1)]>
  %1 = dist.reshard %0 : tensor<?x4x6xf32> to #dist.layout<#pair, [shard(2)]>
  return %1 : tensor<?x4x6xf32>
}
