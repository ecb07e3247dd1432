// Comments and strings may hold anything: “é”, 😀 and [[[.
#mesh = #dist.mesh<[x = 2]>
func.func @main(%x: tensor<4xf32> {dist.name = "poids_é😀"}) -> tensor<4xf32> {
  %0 = dist.shard_tensor %x : tensor<4xf32> to #dist.layout<#mesh, [shard(0)]>
  return %0 : tensor<4xf32>
}
