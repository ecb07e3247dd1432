// Unknown, misplaced and ill-typed dist.* attributes.
// RUN: dist-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{argument 0: unknown attribute 'dist.layuot'; did you mean 'dist.layout'?}}
func.func private @f(%x: tensor<4xf32> {dist.layuot = 1})

// -----

// expected-error @+1 {{unknown attribute 'dist.colour'; expected dist.layout, dist.name,}}
func.func private @f(%x: tensor<4xf32> {dist.colour = 1})

// -----

// expected-error @+1 {{dist.layout must be a #dist.layout, but is "shard"}}
func.func private @f(%x: tensor<4xf32> {dist.layout = "shard"})

// -----

// expected-error @+1 {{argument 0: shard(1) is out of range for tensor<4xf32>}}
func.func private @f(%x: tensor<4xf32> {dist.layout = #dist.layout<#dist.mesh<[x = 2]>, [shard(1)]>})

// -----

// expected-error @+1 {{f32 is not a ranked tensor}}
func.func private @f(%x: f32 {dist.layout = #dist.layout<#dist.mesh<[x = 2]>, [replicate]>})

// -----

// expected-error @+1 {{dist.layouts belongs on an op of another dialect}}
func.func private @f(%x: tensor<4xf32> {dist.layouts = [#dist.layout<#dist.mesh<[x = 2]>, [replicate]>]})

// -----

// expected-error @+1 {{dist.name must be a string}}
func.func private @f(%x: tensor<4xf32> {dist.name = 3})

// -----

// expected-error @+1 {{dist.layer must be an integer from 0 up, but is -1}}
func.func private @f(%x: tensor<4xf32> {dist.layer = -1})

// -----

// expected-error @+1 {{dist.layer must be an integer}}
func.func private @f(%x: tensor<4xf32> {dist.layer = "3"})

// -----

// expected-error @+1 {{dist.layer must be an integer}}
func.func private @f(%x: tensor<4xf32> {dist.layer = true})

// -----

// expected-error @+1 {{dist.fsdp must be a mesh axis's name}}
func.func private @f(%x: tensor<4xf32> {dist.fsdp = 0})

// -----

// expected-error @+1 {{dist.fsdp needs a dist.layout}}
func.func private @f(%x: tensor<4xf32> {dist.fsdp = "x"})

// -----

// expected-error @+1 {{dist.fsdp names 'dp', which is no axis of the layout's mesh; expected x}}
func.func private @f(%x: tensor<4xf32> {dist.fsdp = "dp", dist.layout = #dist.layout<#dist.mesh<[x = 2]>, [replicate]>})

// -----

// expected-error @+1 {{where dist.layout already has shard(0)}}
func.func private @f(%x: tensor<4xf32> {dist.fsdp = "x", dist.layout = #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>})

// -----

// expected-error @+1 {{dist.fsdp_dim needs a dist.fsdp beside it}}
func.func private @alone(tensor<4x4xf32> {dist.fsdp_dim = 1})

// -----

// expected-error @+1 {{a dim of tensor<4xf32>}}
func.func private @no_such_dim(tensor<4xf32> {dist.fsdp = "dp", dist.fsdp_dim = 1,
    dist.layout = #dist.layout<#dist.mesh<[dp = 2]>, [replicate]>})

// -----

// expected-error @+1 {{tensor<?xf32> has no dim 0 of a known size}}
func.func private @f(%x: tensor<?xf32> {dist.fsdp = "x", dist.layout = #dist.layout<#dist.mesh<[x = 2]>, [replicate]>})

// -----

// expected-error @+1 {{dist.microbatch must be a dim of tensor<4xf32>, but is 1}}
func.func private @f(%x: tensor<4xf32> {dist.microbatch = 1})

// -----

// expected-error @+1 {{dist.loss belongs on a function's result}}
func.func private @f(%x: tensor<4xf32> {dist.loss})

// -----

// expected-error @+1 {{dist.updates belongs on a function's result}}
func.func private @f(%x: tensor<4xf32> {dist.updates = 0})

// -----

// expected-error @+1 {{result 0: dist.loss must be written with no value}}
func.func private @f(tensor<4xf32>) -> (tensor<4xf32> {dist.loss = 1})

// -----

// expected-error @+1 {{dist.updates must be the number of one of the function's arguments}}
func.func private @f(tensor<4xf32>) -> (tensor<4xf32> {dist.updates = 1})

// -----

// expected-error @+1 {{this tensor<2xf32> cannot update argument 0, which is tensor<4xf32>}}
func.func private @f(tensor<4xf32>) -> (tensor<2xf32> {dist.updates = 0})

// -----

// expected-error @+1 {{two results update argument 0}}
func.func private @f(tensor<4xf32>) -> (tensor<4xf32> {dist.updates = 0}, tensor<4xf32> {dist.updates = 0})

// -----

// expected-error @+1 {{result 1: dist.index must be on all of the list, in ascending order}}
func.func private @f(tensor<4xf32>) -> (tensor<4xf32> {dist.index = 1}, tensor<4xf32> {dist.index = 1})

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{dist.layout belongs on a function's argument or result}}
  %0 = arith.negf %x {dist.layout = #dist.layout<#dist.mesh<[x = 2]>, [replicate]>} : tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{dist.layouts must be a list of 1 #dist.layout}}
  %0 = arith.negf %x {dist.layouts = #dist.layout<#dist.mesh<[x = 2]>, [replicate]>} : tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{dist.layouts must be a list of 1 #dist.layout}}
  %0 = arith.negf %x {dist.layouts = []} : tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{dist.layouts must be a list of 1 #dist.layout}}
  %0 = arith.negf %x {dist.layouts = [1]} : tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{shard(3) is out of range}}
  %0 = arith.negf %x {dist.layouts = [#dist.layout<#dist.mesh<[x = 2]>, [shard(3)]>]} : tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{dist.rank belongs on the module}}
  %0 = arith.negf %x {dist.rank = 0} : tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{dist.intermediate belongs on a communication op}}
  %0 = arith.negf %x {dist.intermediate} : tensor<4xf32>
  return
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{with a number for each operand and result}}
    dist.send %x to 1 {dist.tensors = array<i64>} : tensor<4xf32>
    return
  }
}

// -----

// expected-error @+1 {{a module with a dist.rank needs a dist.world}}
module attributes {dist.rank = 0} {}

// -----

// expected-error @+1 {{dist.rank must be an integer from 0 up}}
module attributes {dist.rank = -1, dist.world = 2} {}

// -----

// expected-error @+1 {{dist.world must be a number of ranks from 1 to 1048576}}
module attributes {dist.world = 0} {}

// -----

// expected-error @+1 {{dist.name must be a string with no zero byte}}
func.func private @f(tensor<4xf32> {dist.name = "a\00b"})
