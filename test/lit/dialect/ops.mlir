// Every op prints as it is written, and survives text, generic form and bytecode.
// RUN: dist-opt %s --split-input-file | FileCheck %s --match-full-lines
// RUN: dist-opt %s --split-input-file --verify-roundtrip -o %t

module attributes {dist.rank = 0, dist.world = 4} {
  // CHECK: func.func @dense({{.*}}
  func.func @dense(%arg0: tensor<4x8xf32>, %arg1: tensor<3xf32>, %arg2: tensor<i1>) {
    // CHECK-NEXT: %0 = dist.allreduce_sum %arg0 group [0, 1] : tensor<4x8xf32>
    %0 = dist.allreduce_sum %arg0 group [0, 1] : tensor<4x8xf32>
    // CHECK-NEXT: %1 = dist.allreduce_avg %arg0 group [1, 0] : tensor<4x8xf32>
    %1 = dist.allreduce_avg %arg0 group [1, 0] : tensor<4x8xf32>
    // CHECK-NEXT: %2 = dist.allreduce_max %arg0 group [0, 1] : tensor<4x8xf32>
    %2 = dist.allreduce_max %arg0 group [0, 1] : tensor<4x8xf32>
    // CHECK-NEXT: %3 = dist.allreduce_min %arg0 group [0, 1] : tensor<4x8xf32>
    %3 = dist.allreduce_min %arg0 group [0, 1] : tensor<4x8xf32>
    // CHECK-NEXT: %4:2 = dist.allreduce_prod %arg0, %arg1 group [0, 1] : tensor<4x8xf32>, tensor<3xf32>
    %4:2 = dist.allreduce_prod %arg0, %arg1 group [0, 1] : tensor<4x8xf32>, tensor<3xf32>
    // CHECK-NEXT: %5 = dist.allreduce_any %arg2 group [0, 1] : tensor<i1>
    %5 = dist.allreduce_any %arg2 group [0, 1] : tensor<i1>
    // CHECK-NEXT: %6 = dist.allreduce_all %arg2 group [0, 1] : tensor<i1>
    %6 = dist.allreduce_all %arg2 group [0, 1] : tensor<i1>
    // CHECK-NEXT: %7 = dist.allgather %arg0 tiles [2, 2] group [0, 1, 2, 3] : tensor<4x8xf32> -> tensor<8x16xf32>
    %7 = dist.allgather %arg0 tiles [2, 2] group [0, 1, 2, 3] : tensor<4x8xf32> -> tensor<8x16xf32>
    // CHECK-NEXT: %8:2 = dist.allgather %arg0, %arg1 tiles [2, 1], [2] group [0, 1] padded : tensor<4x8xf32>, tensor<3xf32> -> tensor<8x8xf32>, tensor<5xf32>
    %8:2 = dist.allgather %arg0, %arg1 tiles [2, 1], [2] group [0, 1] padded : tensor<4x8xf32>, tensor<3xf32> -> tensor<8x8xf32>, tensor<5xf32>
    // CHECK-NEXT: %9 = dist.reduce_scatter sum %arg0 tiles [2, 1] group [0, 1] : tensor<4x8xf32> -> tensor<2x8xf32>
    %9 = dist.reduce_scatter sum %arg0 tiles [2, 1] group [0, 1] : tensor<4x8xf32> -> tensor<2x8xf32>
    // CHECK-NEXT: %10 = dist.reduce_scatter avg %arg1 tiles [2] group [1, 0] padded : tensor<3xf32> -> tensor<1xf32>
    %10 = dist.reduce_scatter avg %arg1 tiles [2] group [1, 0] padded : tensor<3xf32> -> tensor<1xf32>
    // CHECK-NEXT: %11 = dist.alltoall %arg0 split [1, 2] concat [2, 1] group [0, 1] : tensor<4x8xf32> -> tensor<8x4xf32>
    %11 = dist.alltoall %arg0 split [1, 2] concat [2, 1] group [0, 1] : tensor<4x8xf32> -> tensor<8x4xf32>
    // CHECK-NEXT: %12 = dist.broadcast %arg1 root 0 group [0, 1] : (tensor<3xf32>) -> tensor<3xf32>
    %12 = dist.broadcast %arg1 root 0 group [0, 1] : (tensor<3xf32>) -> tensor<3xf32>
    // CHECK-NEXT: dist.broadcast %arg1 root 0 group [0, 1] : (tensor<3xf32>) -> ()
    dist.broadcast %arg1 root 0 group [0, 1] : (tensor<3xf32>) -> ()
    // CHECK-NEXT: %13 = dist.broadcast root 1 group [0, 1] : () -> tensor<3xf32>
    %13 = dist.broadcast root 1 group [0, 1] : () -> tensor<3xf32>
    // CHECK-NEXT: %14 = dist.reduce max %arg1 root 0 group [0, 1] : (tensor<3xf32>) -> tensor<3xf32>
    %14 = dist.reduce max %arg1 root 0 group [0, 1] : (tensor<3xf32>) -> tensor<3xf32>
    // CHECK-NEXT: dist.reduce max %arg1 root 1 group [0, 1] : (tensor<3xf32>) -> ()
    dist.reduce max %arg1 root 1 group [0, 1] : (tensor<3xf32>) -> ()
    // CHECK-NEXT: dist.send %arg1 to 1 : tensor<3xf32>
    dist.send %arg1 to 1 : tensor<3xf32>
    // CHECK-NEXT: %15 = dist.recv from 3 : tensor<?xbf16>
    %15 = dist.recv from 3 : tensor<?xbf16>
    // CHECK-NEXT: %16:2 = dist.exchange %arg1, %15 [
    // CHECK-NEXT:   #dist.route<size [3], part [1, 2] of 2, read 0 at [0], to [1]>,
    // CHECK-NEXT:   #dist.route<size [3], part [0, 1] of 2, read 0 at [0], from [1], reduce sum, scale [1, 2], write 0 at [0], to [1]>,
    // CHECK-NEXT:   #dist.route<size [3], part [1, 2] of 2, from [1], write 0 at [0], stage 2>,
    // CHECK-NEXT:   #dist.route<size [?], read 1 at [0], write 1 at [0], to [2, 3]>
    // CHECK-NEXT: ] : (tensor<3xf32>, tensor<?xbf16>) -> (tensor<3xf32>, tensor<?xbf16>)
    %16:2 = dist.exchange %arg1, %15 [
      #dist.route<size [3], part [1, 2] of 2, read 0 at [0], to [1]>,
      #dist.route<size [3], part [0, 1] of 2, read 0 at [0], from [1], reduce sum, scale [1, 2], write 0 at [0], to [1]>,
      #dist.route<size [3], part [1, 2] of 2, from [1], write 0 at [0], stage 2>,
      #dist.route<size [?], read 1 at [0], write 1 at [0], to [2, 3]>
    ] : (tensor<3xf32>, tensor<?xbf16>) -> (tensor<3xf32>, tensor<?xbf16>)
    // CHECK-NEXT: %17 = dist.exchange [
    // CHECK-NEXT:   #dist.route<size [], from [2], write 0 at []>
    // CHECK-NEXT: ] : () -> tensor<i1>
    %17 = dist.exchange [
      #dist.route<size [], from [2], write 0 at []>
    ] : () -> tensor<i1>
    // CHECK-NEXT: %18 = dist.local_copy %arg1 [
    // CHECK-NEXT:   #dist.route<size [6], reduce max, write 0 at [0]>,
    // CHECK-NEXT:   #dist.route<size [3], read 0 at [0], write 0 at [3]>
    // CHECK-NEXT: ] : (tensor<3xf32>) -> tensor<6xf32>
    %18 = dist.local_copy %arg1 [
      #dist.route<size [6], reduce max, write 0 at [0]>,
      #dist.route<size [3], read 0 at [0], write 0 at [3]>
    ] : (tensor<3xf32>) -> tensor<6xf32>
    // CHECK-NEXT: %19 = dist.local_copy [] : () -> tensor<0xf32>
    %19 = dist.local_copy [] : () -> tensor<0xf32>
    // CHECK-NEXT: %20 = dist.barrier %arg1 : tensor<3xf32>
    %20 = dist.barrier %arg1 : tensor<3xf32>
    // CHECK-NEXT: %21 = dist.argument_dim 4, 1
    %21 = dist.argument_dim 4, 1
    return
  }
}

// -----

#mesh = #dist.mesh<[x = 2]>
#cut = #dist.layout<#mesh, [shard(0)]>
#whole = #dist.layout<#mesh, [replicate]>

module attributes {dist.rank = 0, dist.world = 3} {
  // CHECK: func.func @with_layouts({{.*}}
  func.func @with_layouts(%arg0: tensor<8xf32> {dist.layout = #cut}) {
    // CHECK-NEXT: %0 = dist.allgather %arg0 tiles [2] group [0, 1] : tensor<8xf32> -> tensor<8xf32> to #dist.layout<#mesh, [replicate]>
    %0 = dist.allgather %arg0 tiles [2] group [0, 1] : tensor<8xf32> -> tensor<8xf32> to #whole
    // CHECK-NEXT: %1 = dist.absent : tensor<8xf32> to #dist.layout<#mesh1, [replicate]>
    %1 = dist.absent : tensor<8xf32> to #dist.layout<#dist.mesh<[x = 1], ranks = [2]>, [replicate]>
    // CHECK-NEXT: %2:2 = dist.bucket %arg0, %0 padded : tensor<8xf32>, tensor<8xf32> to #dist.layout<#mesh, [replicate]>, #dist.layout<#mesh, [shard(0)]>
    %2:2 = dist.bucket %arg0, %0 padded : tensor<8xf32>, tensor<8xf32> to #whole, #cut
    return
  }
}
