// RUN: dist-opt %s --split-input-file --dist-fsdp=checkpoint=always --verify-diagnostics

// expected-error @below {{checkpointing recomputes layers, but no argument has a dist.layer}}
func.func @no_layers(%x: tensor<f32>) -> (tensor<f32> {dist.loss}) {
  return %x : tensor<f32>
}

// -----

#whole = #dist.layout<#dist.mesh<[dp = 2]>, [replicate]>
func.func @branches(%w: tensor<4xf32> {dist.layout = #whole, dist.fsdp = "dp"}) -> tensor<4xf32> {
  // expected-error @below {{write it as one block}}
  cf.br ^next
^next:
  return %w : tensor<4xf32>
}
