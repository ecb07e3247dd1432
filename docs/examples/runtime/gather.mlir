// Each of two ranks starts with half of the columns of any number of rows, and ends with them all.
#pair = #dist.mesh<[x = 2]>

func.func @main(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = dist.shard_tensor %x : tensor<?x4xf32> to #dist.layout<#pair, [shard(1)]>
  %1 = dist.reshard %0 : tensor<?x4xf32> to #dist.layout<#pair, [replicate]>
  return %1 : tensor<?x4xf32>
}
