#trainer = #dist.layout<#dist.mesh<[fsdp = 4]>, [shard(0)]>
#server = #dist.layout<#dist.mesh<[dp = 8], ranks = [4, 5, 6, 7, 8, 9, 10, 11]>, [replicate]>

func.func @main(%w: tensor<1024x1024xf32> {dist.layout = #trainer})
    -> (tensor<1024x1024xf32> {dist.layout = #server}) {
  return %w : tensor<1024x1024xf32>
}
