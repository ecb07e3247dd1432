// Sums a gradient over the data-parallel axis, and cuts it into columns over all four ranks.
#train = #dist.layout<#dist.mesh<[dp = 2, tp = 2]>, [partial(sum), shard(0)]>
#update = #dist.layout<#dist.mesh<[all = 4]>, [shard(1)]>

func.func @main(%g: tensor<1024x512xf32> {dist.name = "grad"}) -> tensor<1024x512xf32> {
  %0 = dist.shard_tensor %g : tensor<1024x512xf32> to #train
  %1 = dist.reshard %0 : tensor<1024x512xf32> to #update
  return %1 : tensor<1024x512xf32>
}
