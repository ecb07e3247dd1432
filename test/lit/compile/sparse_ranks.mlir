// The ranks between those of a mesh idle, and cost no thread.
// RUN: dist-run %s --random-inputs --stats - | FileCheck %s
// CHECK: {"rank": 1, "sent_bytes": 0, "received_bytes": 0, "scratch_bytes": 0, "arena_bytes": 0, "ops": {}}
// CHECK: {"rank": 7, "sent_bytes": 16, "received_bytes": 16,
// CHECK: {"rank": 20000, "sent_bytes": 16, "received_bytes": 16,

// RUN: sed 's/2000[0]/1000000/' %s | not dist-run - --random-inputs 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIMIT
// LIMIT: the program has 1000001 ranks, over the local back end's limit of 65536

#mesh = #dist.mesh<[x = 2], ranks = [20000, 7]>
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = dist.shard_tensor %x : tensor<8xf32> to #dist.layout<#mesh, [shard(0)]>
  %1 = dist.reshard %0 : tensor<8xf32> to #dist.layout<#mesh, [replicate]>
  return %1 : tensor<8xf32>
}
