#first = #dist.layout<#dist.mesh<[x = 1]>, [replicate]>
#second = #dist.layout<#dist.mesh<[x = 1], ranks = [1]>, [replicate]>

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = dist.shard_tensor %x : tensor<4xf32> to #first
  %1 = dist.reshard %0 : tensor<4xf32> to #second
  return %1 : tensor<4xf32>
}
