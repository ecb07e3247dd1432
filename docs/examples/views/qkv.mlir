// Q, K and V, from FSDP in f32 on four ranks, to one fused bf16 weight on two others.
#fsdp = #dist.layout<#dist.mesh<[fsdp = 4]>, [shard(0)]>
#tp = #dist.layout<#dist.mesh<[tp = 2], ranks = [4, 5]>, [shard(0, parts = [512, 128, 128])]>

func.func @main(%q: tensor<512x512xf32> {dist.name = "q", dist.layout = #fsdp},
                %k: tensor<128x512xf32> {dist.name = "k", dist.layout = #fsdp},
                %v: tensor<128x512xf32> {dist.name = "v", dist.layout = #fsdp})
    -> (tensor<768x512xbf16> {dist.name = "qkv", dist.layout = #tp}) {
  %0 = tensor.concat dim(0) %q, %k, %v
      : (tensor<512x512xf32>, tensor<128x512xf32>, tensor<128x512xf32>) -> tensor<768x512xf32>
  %1 = arith.truncf %0 : tensor<768x512xf32> to tensor<768x512xbf16>
  return %1 : tensor<768x512xbf16>
}
