// RUN: dist-opt %s --split-input-file --dist-reshard=cur-rank=0 --verify-diagnostics

#cut = #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>
func.func @no_layouts(%x: tensor<4xf32> {dist.layout = #cut}) -> tensor<4xf32> {
  // expected-error @+1 {{--dist-propagate}}
  %0 = arith.negf %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

#cut = #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>
#whole = #dist.layout<#dist.mesh<[x = 2]>, [replicate]>
func.func @inconsistent(%x: tensor<4xf32> {dist.layout = #cut}) -> (tensor<4xf32> {dist.layout = #whole}) {
  // expected-error @+1 {{--dist-propagate}}
  %0 = arith.negf %x {dist.layouts = [#whole]} : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

#cut = #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>
#whole = #dist.layout<#dist.mesh<[x = 2]>, [replicate]>
func.func @wrong_return(%x: tensor<4xf32> {dist.layout = #cut}) -> (tensor<4xf32> {dist.layout = #whole}) {
  %0 = arith.negf %x {dist.layouts = [#cut]} : tensor<4xf32>
  // expected-error-re @+1 {{result 0 of @wrong_return has the layout {{.*}}; run --dist-propagate first}}
  return %0 : tensor<4xf32>
}

// -----

#cut = #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>
#whole = #dist.layout<#dist.mesh<[x = 2]>, [replicate]>
// expected-error @+1 {{result 0 updates argument 0, so it needs that argument's layout}}
func.func @update_moves(%x: tensor<4xf32> {dist.layout = #cut})
    -> (tensor<4xf32> {dist.layout = #whole, dist.updates = 0}) {
  %0 = dist.reshard %x : tensor<4xf32> to #whole
  return %0 : tensor<4xf32>
}

// -----

func.func @one_ranks_op(%x: tensor<4xf32>) {
  // expected-error @+1 {{dist.send belongs in one rank's module}}
  dist.send %x to 1 : tensor<4xf32>
  return
}

// -----

#cut = #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>
func.func @nested(%x: tensor<4xf32> {dist.layout = #cut}, %c: i1) {
  scf.if %c {
    // expected-error @+1 {{dist.reshard must be directly in a function}}
    %0 = dist.reshard %x : tensor<4xf32> to #cut
  }
  return
}

// -----

// expected-error @+1 {{@branches has branches, but only straight-line code can be distributed}}
func.func @branches() {
  cf.br ^next
^next:
  return
}
