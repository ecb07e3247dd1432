// Marks that are written by hand, on what cannot be one move.
// RUN: dist-opt %s --split-input-file --verify-diagnostics --dist-reshard-rank=cur-rank=0

#rows = #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>
func.func @main(%x: tensor<8xf32> {dist.layout = #rows}) -> (tensor<8xf32> {dist.layout = #rows}) {
  // expected-error @below {{'math.exp' has dist.view, but it is no view with static shapes}}
  %0 = math.exp %x {dist.view} : tensor<8xf32>
  %1 = dist.reshard %0 : tensor<8xf32> to #rows
  return %1 : tensor<8xf32>
}

// -----

#rows = #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>
#sums = #dist.layout<#dist.mesh<[x = 2]>, [partial(sum)]>
// expected-error @below {{starts and ends in layouts with no partial, but this value has a partial}}
func.func @main(%x: tensor<8xf32> {dist.layout = #sums}) -> (tensor<8xf16> {dist.layout = #rows}) {
  %0 = arith.truncf %x {dist.view} : tensor<8xf32> to tensor<8xf16>
  %1 = dist.reshard %0 : tensor<8xf16> to #rows
  return %1 : tensor<8xf16>
}

// -----

#rows = #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>
func.func @main(%x: tensor<8xf64> {dist.layout = #rows}) -> (tensor<8xf16> {dist.layout = #rows}) {
  %0 = arith.truncf %x {dist.view} : tensor<8xf64> to tensor<8xf32>
  %1 = arith.truncf %0 {dist.view} : tensor<8xf32> to tensor<8xf16>
  // expected-error @below {{one move cannot round an element twice}}
  %2 = dist.reshard %1 : tensor<8xf16> to #rows
  return %2 : tensor<8xf16>
}

// -----

#rows = #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>
func.func @main(%x: tensor<8xf32> {dist.layout = #rows}) -> (tensor<8xf16> {dist.layout = #rows}) {
  // expected-error @below {{an op with dist.view is never stored, so it takes no dist.layouts}}
  %0 = arith.truncf %x {dist.view, dist.layouts = [#rows]} : tensor<8xf32> to tensor<8xf16>
  return %0 : tensor<8xf16>
}
