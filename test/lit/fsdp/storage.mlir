// RUN: dist-opt %s --split-input-file --dist-fsdp --mlir-print-local-scope -o %t
// RUN: FileCheck %s --input-file=%t --implicit-check-not=fsdp
// RUN: dist-opt %t --split-input-file --dist-fsdp --mlir-print-local-scope | diff %t -

// The stored cut goes inside the tensor-parallel one, whichever axis comes first.
// CHECK-LABEL: func @inside_tensor_parallelism
// CHECK-SAME:  %arg0: tensor<10x4xf32> {{.*}}[shard(0, order = 1), shard(0)]>
// CHECK:       dist.bucket %arg0 padded {{.*}} [replicate, shard(0)]>
#layout = #dist.layout<#dist.mesh<[dp = 2, tp = 2]>, [replicate, shard(0)]>
func.func @inside_tensor_parallelism(%w: tensor<10x4xf32> {dist.layout = #layout, dist.fsdp = "dp"})
    -> tensor<10x4xf32> {
  %0 = math.exp %w : tensor<10x4xf32>
  return %0 : tensor<10x4xf32>
}

// -----

// A layer's parameters share a bucket for each element type, and casts wait for their layer.
// CHECK-LABEL: func @weights_cast_at_the_top
// CHECK-NEXT:  dist.bucket %arg1, %arg2 padded
// CHECK-NEXT:  dist.bucket %arg3 padded
// CHECK-NEXT:  arith.mulf
// CHECK-NEXT:  arith.addf
// CHECK-NEXT:  dist.bucket %arg4 padded
// CHECK-NEXT:  arith.extf
// CHECK-NEXT:  arith.mulf
// CHECK-NEXT:  arith.extf
// CHECK-NEXT:  arith.mulf
#whole = #dist.layout<#dist.mesh<[dp = 2]>, [replicate]>
func.func @weights_cast_at_the_top(
    %x: tensor<5xf32> {dist.layout = #whole},
    %a: tensor<5xf32> {dist.layout = #whole, dist.fsdp = "dp", dist.layer = 0},
    %b: tensor<5xf32> {dist.layout = #whole, dist.fsdp = "dp", dist.layer = 0},
    %c: tensor<5xf16> {dist.layout = #whole, dist.fsdp = "dp", dist.layer = 0},
    %d: tensor<5xf16> {dist.layout = #whole, dist.fsdp = "dp", dist.layer = 1}
) -> (tensor<5xf32> {dist.layout = #whole}) {
  %wide_d = arith.extf %d : tensor<5xf16> to tensor<5xf32>
  %wide_c = arith.extf %c : tensor<5xf16> to tensor<5xf32>
  %0 = arith.mulf %x, %a : tensor<5xf32>
  %1 = arith.addf %0, %b : tensor<5xf32>
  %2 = arith.mulf %1, %wide_c : tensor<5xf32>
  %3 = arith.mulf %2, %wide_d : tensor<5xf32>
  return %3 : tensor<5xf32>
}

// -----

// An optimiser alone: the gradient is scattered once, and nothing is gathered.
// CHECK-LABEL: func @update_on_shards
// CHECK-NEXT:  %[[G:.*]] = dist.bucket %arg0 padded {{.*}} [shard(0)]>
// CHECK-NEXT:  arith.mulf %[[G]], %[[G]] {{.*}} [shard(0)]>
// CHECK-NOT:   {{dist.bucket|dist.reshard}}
// CHECK:       return
#mesh = #dist.mesh<[dp = 2]>
#whole = #dist.layout<#mesh, [replicate]>
func.func @update_on_shards(
    %g: tensor<5xf32> {dist.layout = #dist.layout<#mesh, [partial(avg)]>},
    %w: tensor<5xf32> {dist.layout = #whole, dist.fsdp = "dp"},
    %v: tensor<5xf32> {dist.layout = #whole, dist.fsdp = "dp"}
) -> (tensor<5xf32> {dist.updates = 1}, tensor<5xf32> {dist.updates = 2}) {
  %square = arith.mulf %g, %g : tensor<5xf32>
  %next_v = arith.addf %v, %square : tensor<5xf32>
  %scale = math.rsqrt %next_v : tensor<5xf32>
  %step = arith.mulf %g, %scale : tensor<5xf32>
  %next_w = arith.subf %w, %step : tensor<5xf32>
  return %next_w, %next_v : tensor<5xf32>, tensor<5xf32>
}

// -----

// CHECK-LABEL: func @unmarked
// CHECK-NEXT:  math.exp %arg0 : tensor<4xf32>
// CHECK-NEXT:  return
func.func @unmarked(
    %w: tensor<4xf32> {dist.layout = #dist.layout<#dist.mesh<[dp = 2]>, [replicate]>, dist.layer = 0}
) -> (tensor<4xf32> {dist.loss}) {
  %0 = math.exp %w : tensor<4xf32>
  return %0 : tensor<4xf32>
}
