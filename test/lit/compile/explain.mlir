// RUN: dist-compile %s --explain | FileCheck %s
// RUN: dist-compile %s --explain --max-scratch 4096 | FileCheck %s --check-prefix=ROUNDS
// RUN: dist-compile %s --explain-html - | FileCheck %s --check-prefix=HTML \
// RUN:   --implicit-check-not='<script' --implicit-check-not='src=' --implicit-check-not=http

#mesh = #dist.mesh<[tp = 4]>

func.func @main(%x: tensor<256x256xf32> {dist.name = "<script>a & b"}) -> tensor<256x256xf32> {
  %0 = dist.shard_tensor %x : tensor<256x256xf32> to #dist.layout<#mesh, [shard(0)]>
  // CHECK: explain.mlir:[[@LINE+1]] (<script>a & b): reshard
  %1 = dist.reshard %0 : tensor<256x256xf32> to #dist.layout<#mesh, [shard(1)]>
  return %1 : tensor<256x256xf32>
}

// CHECK-NEXT: tensor tensor<256x256xf32>
// CHECK-NEXT: from [shard(0)] on [tp = 4], ranks 0 to 3
// CHECK-NEXT: to [shard(1)] on [tp = 4], ranks 0 to 3
// CHECK-NEXT: rule s_to_s
// CHECK-NEXT: step 1 alltoall (s_to_s), giving [shard(1)]
// CHECK-NEXT: ops dist.alltoall on 4 ranks{{$}}
// CHECK-NEXT: bytes 192 KiB, 1.00x the bound of 192 KiB
// CHECK-NEXT: busiest rank 0 sends 48 KiB and receives 48 KiB
// CHECK-NEXT: scratch {{[0-9]+}} KiB
// CHECK-EMPTY:
// CHECK-NEXT: @main on 4 ranks

// ROUNDS: ops dist.alltoall on 4 ranks in {{[0-9]+}} rounds
// ROUNDS: scratch {{([0-3]\.[0-9]+|[1-4])}} KiB

// HTML: &lt;script&gt;a &amp; b
// HTML: Source
// HTML: <title>[64:128, 0:256] on rank 1</title>
// HTML: Destination
// HTML: <title>[0:256, 64:128] on rank 1</title>
// HTML-NOT: rank 0 to rank 0
// HTML: <title>rank 0 to rank 1: 16 KiB</title>
// HTML: <title>rank 3 to rank 2: 16 KiB</title>
// HTML: </html>
