// The later passes trust no layout that they have not checked against the op's operands.
// RUN: dist-opt %s --dist-reshard=cur-rank=0 --split-input-file --verify-diagnostics

#s0 = #dist.layout<#dist.mesh<[tp = 2]>, [shard(0)]>

func.func @missing(%x: tensor<4xf32> {dist.layout = #s0}) -> (tensor<4xf32> {dist.layout = #s0}) {
  // expected-error @below {{'math.exp' has no layout for result 0; run --dist-propagate}}
  %0 = math.exp %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

#s0 = #dist.layout<#dist.mesh<[tp = 2]>, [shard(0)]>
#s1 = #dist.layout<#dist.mesh<[tp = 2]>, [shard(1)]>

func.func @different_shards(%x: tensor<4x4xf32> {dist.layout = #s0}) -> (tensor<4x4xf32> {dist.layout = #s1}) {
  // expected-error-re @below {{'math.exp' cannot run with operand 0 in {{.*}}shard(0){{.*}} and result 0 in {{.*}}shard(1){{.*}}; run --dist-propagate}}
  %0 = math.exp %x {dist.layouts = [#s1]} : tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

// -----

#sum = #dist.layout<#dist.mesh<[tp = 2]>, [partial(sum)]>

func.func @not_linear(%x: tensor<4xf32> {dist.layout = #sum}) -> (tensor<4xf32> {dist.layout = #sum}) {
  // expected-error @below {{'math.exp' cannot run with operand 0}}
  %0 = math.exp %x {dist.layouts = [#sum]} : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

#s0 = #dist.layout<#dist.mesh<[tp = 2]>, [shard(0)]>
#r = #dist.layout<#dist.mesh<[tp = 2]>, [replicate]>
#sum = #dist.layout<#dist.mesh<[tp = 2]>, [partial(sum)]>

func.func @initial_value_on_each_rank(%x: tensor<4xf32> {dist.layout = #s0}, %start: tensor<f32> {dist.layout = #r})
    -> (tensor<f32> {dist.layout = #sum}) {
  // expected-error @below {{'linalg.reduce' cannot run with operand 1}}
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<4xf32>) outs(%start : tensor<f32>) dimensions = [0] {dist.layouts = [#sum]}
  return %0 : tensor<f32>
}

// -----

#here = #dist.layout<#dist.mesh<[tp = 2]>, [replicate]>
#there = #dist.layout<#dist.mesh<[tp = 2], ranks = [2, 3]>, [replicate]>

func.func @another_mesh(%x: tensor<4xf32> {dist.layout = #here}) -> (tensor<4xf32> {dist.layout = #there}) {
  // expected-error @below {{'math.exp' cannot run with operand 0}}
  %0 = math.exp %x {dist.layouts = [#there]} : tensor<4xf32>
  return %0 : tensor<4xf32>
}
