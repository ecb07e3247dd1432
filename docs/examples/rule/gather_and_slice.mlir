// RUN: dist-opt %s --rules %rules --dist-lower="cur-rank=1 bucket-bytes=0" | FileCheck %s

#mesh = #dist.mesh<[x = 2]>
#rows = #dist.layout<#mesh, [shard(0)]>
#columns = #dist.layout<#mesh, [shard(1)]>

// CHECK-LABEL: func.func @main
func.func @main(%small: tensor<4x8xf32> {dist.layout = #rows},
                %large: tensor<64x64xf32> {dist.layout = #rows})
    -> (tensor<4x8xf32>, tensor<64x64xf32>) {
  // CHECK-NEXT: %[[WHOLE:.*]] = dist.allgather %arg0 tiles [2, 1] group [0, 1]
  // CHECK-NEXT: dist.local_copy %[[WHOLE]]
  // CHECK-NEXT: #dist.route<size [4, 4], read 0 at [0, 4], write 0 at [0, 0]>
  %0 = dist.reshard %small : tensor<4x8xf32> to #columns
  // The rule does not suit this one, so the built-in rules decide.
  // CHECK: dist.alltoall %arg1
  %1 = dist.reshard %large : tensor<64x64xf32> to #columns
  return %0, %1 : tensor<4x8xf32>, tensor<64x64xf32>
}
