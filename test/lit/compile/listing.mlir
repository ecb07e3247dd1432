// RUN: dist-compile %s --listing | FileCheck %s

#rows = #dist.layout<#dist.mesh<[dp = 2]>, [shard(0)]>
#whole = #dist.layout<#dist.mesh<[dp = 2]>, [replicate]>

// The gather overlaps the work that does not need it, and its buffer ends at its last use.
// CHECK-LABEL: rank 0: 256 bytes of buffers, 0 of staging
// CHECK-NEXT: allocate %0(w): 256 bytes at 0
// CHECK-NEXT: 0 dist.allgather arg0(w) -> %0(w); group 0 1; sends 128 and receives 128 bytes
// CHECK-SAME: listing.mlir:[[#@LINE+10]]
// CHECK-NEXT: 1 {{.*}} arg1 -> result0
// CHECK-NEXT: 2 wait for 0, dist.allgather
// CHECK-NEXT: 3 matmul{{.*}} -> result1
// CHECK-NEXT: free %0(w)
// CHECK-NEXT: rank 1:
func.func @main(%w: tensor<8x8xf32> {dist.name = "w", dist.layout = #rows},
                %x: tensor<16x8xf32> {dist.layout = #rows})
    -> (tensor<16x8xf32>, tensor<16x8xf32>) {
  %zero = arith.constant dense<0.0> : tensor<16x8xf32>
  %0 = dist.reshard %w : tensor<8x8xf32> to #whole
  %1 = arith.mulf %x, %x : tensor<16x8xf32>
  %2 = linalg.matmul ins(%1, %0 : tensor<16x8xf32>, tensor<8x8xf32>)
                     outs(%zero : tensor<16x8xf32>) -> tensor<16x8xf32>
  return %1, %2 : tensor<16x8xf32>, tensor<16x8xf32>
}
