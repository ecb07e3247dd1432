// dist.fsdp decides the piece that a rank is handed, even if --dist-fsdp was not asked for.
// RUN: dist-opt %s --dist-reshard=cur-rank=0 --dist-to-dense | FileCheck %s
// RUN: dist-opt %s --dist-propagate --dist-reshard=cur-rank=0 --dist-to-dense | FileCheck %s

// CHECK: func.func @main(%arg0: tensor<2x6xf32>
// CHECK: dist.allgather
#whole = #dist.layout<#dist.mesh<[dp = 2]>, [replicate]>
func.func @main(%w: tensor<4x6xf32> {dist.layout = #whole, dist.fsdp = "dp"}) -> tensor<4x6xf32> {
  return %w : tensor<4x6xf32>
}
