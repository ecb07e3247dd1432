// Ranks share a kernel although their shards start at different indices.
// RUN: dist-compile %s --listing | FileCheck %s
// CHECK: rank 1:
// CHECK-NEXT: [[KERNEL:map_[0-9]+]] arg0 -> result0
// CHECK-COUNT-2: [[KERNEL]] arg0 -> result0

#each = affine_map<(i, j) -> (i, j)>
#rows = #dist.layout<#dist.mesh<[x = 4]>, [shard(0)]>

func.func @main(%x: tensor<8x16xi64> {dist.layout = #rows}) -> tensor<8x16xi64> {
  %0 = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel", "parallel"]}
      outs(%x : tensor<8x16xi64>) {
  ^bb0(%in: i64):
    %i = linalg.index 0 : index
    %row = arith.index_cast %i : index to i64
    %product = arith.muli %in, %row : i64
    linalg.yield %product : i64
  } -> tensor<8x16xi64>
  return %0 : tensor<8x16xi64>
}
