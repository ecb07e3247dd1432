// RUN: dist-opt %s --split-input-file --dist-pipeline="pipeline-axis=pp chunks=2" --verify-diagnostics

#whole = #dist.layout<#dist.mesh<[pp = 2]>, [replicate]>
// expected-error @below {{no parameter has a dist.layer}}
func.func @no_layers(%x: tensor<4xf32> {dist.layout = #whole, dist.microbatch = 0}) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

// -----

#whole = #dist.layout<#dist.mesh<[pp = 2]>, [replicate]>
// expected-error @below {{axis 'pp' has 2 stages, but the number of dist.layers is only 1}}
func.func @too_few_layers(%x: tensor<4xf32> {dist.layout = #whole, dist.microbatch = 0},
                          %w: tensor<4xf32> {dist.layer = 0}) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

// -----

#whole = #dist.layout<#dist.mesh<[pp = 1]>, [replicate]>
func.func @named_parameter(%x: tensor<4xf32> {dist.layout = #whole, dist.microbatch = 0},
    // expected-error @below {{argument 1 ("bias") is a parameter with no dist.layer}}
    %b: tensor<4xf32> {dist.name = "bias"}) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

// -----

#whole = #dist.layout<#dist.mesh<[pp = 1]>, [replicate]>
!t = tensor<4x4xf32>
func.func @bare_weight(%x: !t {dist.layout = #whole, dist.microbatch = 0}, %w0: !t {dist.layer = 0},
    // expected-error @below {{argument 2 is a parameter with no dist.layer}}
    %w1: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %0 = linalg.matmul ins(%x, %w0 : !t, !t) outs(%zero : !t) -> !t
  %1 = linalg.matmul ins(%0, %w1 : !t, !t) outs(%zero : !t) -> !t
  return %1 : !t
}

// -----

#whole = #dist.layout<#dist.mesh<[pp = 1]>, [replicate]>
// expected-error @below {{there are to be 2 chunks, but no argument has a batch to cut}}
func.func @no_batch(%w: tensor<4xf32> {dist.layout = #whole, dist.layer = 0}) -> tensor<4xf32> {
  return %w : tensor<4xf32>
}

// -----

#whole = #dist.layout<#dist.mesh<[pp = 1]>, [replicate]>
func.func @unknown_batch(%x: tensor<?xf32> {dist.layout = #whole, dist.microbatch = 0},
    // expected-error @below {{argument 1 has a batch of 4 on dim 0, but argument 0 has `?` for its batch}}
    %y: tensor<4xf32> {dist.layout = #whole, dist.microbatch = 0}) {
  return
}

// -----

#whole = #dist.layout<#dist.mesh<[pp = 1]>, [replicate]>
func.func @batches_differ(%x: tensor<4xf32> {dist.layout = #whole, dist.microbatch = 0},
    // expected-error @below {{argument 1 has a batch of 6 on dim 0, but argument 0 has one of 4}}
    %y: tensor<6xf32> {dist.microbatch = 0}) {
  return
}

// -----

// expected-error @below {{'pp' has 2 stages in one mesh and 3 in another}}
func.func @two_axes(%x: tensor<f32> {dist.layout = #dist.layout<#dist.mesh<[pp = 2]>, [replicate]>},
                    %y: tensor<f32> {dist.layout = #dist.layout<#dist.mesh<[pp = 3]>, [replicate]>}) {
  return
}

// -----

#whole = #dist.layout<#dist.mesh<[pp = 1]>, [replicate]>
!t = tensor<4x4xf32>
func.func @pairs_of_samples(%x: !t {dist.layout = #whole, dist.microbatch = 0},
                            %w: !t {dist.layer = 0}) -> !t {
  %h = arith.mulf %x, %w : !t
  %turned = linalg.transpose ins(%h : !t) outs(%h : !t) permutation = [1, 0]
  // expected-error @below {{'linalg.matmul' mixes samples}}
  %pairs = linalg.matmul ins(%h, %turned : !t, !t) outs(%w : !t) -> !t
  return %pairs : !t
}

// -----

#whole = #dist.layout<#dist.mesh<[pp = 1]>, [replicate]>
!t = tensor<4x4xf32>
func.func @mixed_before_the_first_layer(%x: !t {dist.layout = #whole, dist.microbatch = 0},
                                        %w: !t {dist.layer = 0}) -> !t {
  // expected-error @below {{'linalg.softmax' mixes samples}}
  %shares = linalg.softmax dimension(0) ins(%x : !t) outs(%x : !t) -> !t
  %h = arith.mulf %shares, %w : !t
  return %h : !t
}

// -----

#whole = #dist.layout<#dist.mesh<[pp = 1]>, [replicate]>
!t = tensor<4xf32>
// A mask, a learning rate and a step count need no layer.
func.func @shared_inputs(%x: !t {dist.layout = #whole, dist.microbatch = 0}, %w: !t {dist.layer = 0},
                         %mask: !t, %step: tensor<f32> {dist.name = "step"})
    -> (!t, tensor<f32> {dist.updates = 3}) {
  %h = arith.mulf %x, %w : !t
  %masked = arith.mulf %h, %mask : !t
  %next = arith.addf %step, %step : tensor<f32>
  return %masked, %next : !t, tensor<f32>
}
