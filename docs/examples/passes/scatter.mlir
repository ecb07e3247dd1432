#mesh = #dist.mesh<[tp = 2]>
#sums = #dist.layout<#mesh, [partial(sum)]>
#whole = #dist.layout<#mesh, [replicate]>
#rows = #dist.layout<#mesh, [shard(0)]>

func.func @main(%a: tensor<8x4xf32>, %b: tensor<6xf32>) -> (tensor<8x4xf32>, tensor<6xf32>) {
  %0 = dist.shard_tensor %a : tensor<8x4xf32> to #sums
  %1 = dist.reshard %0 : tensor<8x4xf32> to #whole
  %2 = dist.reshard %1 : tensor<8x4xf32> to #rows
  %3 = dist.shard_tensor %b : tensor<6xf32> to #sums
  %4 = dist.reshard %3 : tensor<6xf32> to #rows
  return %2, %4 : tensor<8x4xf32>, tensor<6xf32>
}
