// The barrier keeps the slice from joining the move, so all of the weight travels.
#rows = #dist.layout<#dist.mesh<[x = 4]>, [shard(0)]>
#whole = #dist.layout<#dist.mesh<[x = 4]>, [replicate]>

func.func @main(%w: tensor<1024x256xf32> {dist.name = "w", dist.layout = #rows})
    -> (tensor<256x256xf32> {dist.layout = #whole}) {
  %0 = dist.reshard %w : tensor<1024x256xf32> to #whole
  %1 = dist.barrier %0 : tensor<1024x256xf32>
  %2 = tensor.extract_slice %1[0, 0] [256, 256] [1, 1] : tensor<1024x256xf32> to tensor<256x256xf32>
  return %2 : tensor<256x256xf32>
}
