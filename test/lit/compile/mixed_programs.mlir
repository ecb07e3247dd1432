// Ranks lowered from programs that differ are refused at their ops, not at their signatures.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: dist-opt %s --dist-lower=cur-rank=0 -o zero.mlir
// RUN: sed 's/8xf32/8xi32/g' %s | dist-opt --dist-lower=cur-rank=1 -o type.mlir
// RUN: sed 's/8xf32/2x4xf32/g' %s | dist-opt --dist-lower=cur-rank=1 -o dims.mlir

// RUN: not dist-compile zero.mlir type.mlir 2>&1 | FileCheck %s -DFILE=type -DWHAT=type
// RUN: not dist-compile zero.mlir dims.mlir 2>&1 | FileCheck %s -DFILE=dims -DWHAT=size
// CHECK: rank 0's dist.allreduce_sum (zero.mlir:3) and rank 1's dist.allreduce_sum ([[FILE]].mlir:3) disagree in [[WHAT]]

#mesh = #dist.mesh<[x = 2]>
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = dist.shard_tensor %x : tensor<8xf32> to #dist.layout<#mesh, [partial(sum)]>
  %1 = dist.reshard %0 : tensor<8xf32> to #dist.layout<#mesh, [replicate]>
  return %1 : tensor<8xf32>
}
