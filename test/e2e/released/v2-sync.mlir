#fsdp = #dist.layout<#dist.mesh<[fsdp = 80]>, [shard(0)]>
#serve = #dist.mesh<[dp = 20, tp = 4]>
#fused = #dist.layout<#serve, [replicate, shard(0, parts = [250, 60], unit = 2, repeat)]>
#columns = #dist.layout<#serve, [replicate, shard(1, ranges = [[0:1, 6:8], [1:3], [2:5], [5:6]])]>
#strided = #dist.layout<#dist.mesh<[x = 4]>, [shard(1, split = 2)]>

func.func @main(%q: tensor<250x8xf32> {dist.name = "q", dist.layout = #fsdp},
                %k: tensor<60x8xf32> {dist.name = "k", dist.layout = #fsdp},
                %o: tensor<128x128xf8E4M3FN> {dist.name = "o", dist.layout = #fsdp})
    -> (tensor<310x8xbf16> {dist.name = "qk", dist.layout = #fused},
        tensor<250x8xf32> {dist.name = "q", dist.layout = #columns},
        tensor<128x128xf8E4M3FN> {dist.name = "o", dist.layout = #strided}) {
  %0 = tensor.concat dim(0) %q, %k : (tensor<250x8xf32>, tensor<60x8xf32>) -> tensor<310x8xf32>
  %1 = arith.truncf %0 : tensor<310x8xf32> to tensor<310x8xbf16>
  return %1, %q, %o : tensor<310x8xbf16>, tensor<250x8xf32>, tensor<128x128xf8E4M3FN>
}
