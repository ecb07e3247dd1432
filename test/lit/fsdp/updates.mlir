// RUN: dist-opt %s --dist-fsdp | FileCheck %s
// RUN: dist-opt %s --dist-fsdp=checkpoint=always 2>&1 | FileCheck %s --check-prefix=CHECKPOINT

#whole = #dist.layout<#dist.mesh<[dp = 2]>, [replicate]>
!w = tensor<4xf32>
!half = tensor<4xbf16>

// The update must not hold on to the gathered weight through the forward pass's cast.
// CHECK-LABEL: func @shared_cast
// CHECK:         %[[SHARD:.*]] = arith.extf %arg1 {{.*}} [shard(0)]
// CHECK:         arith.subf %[[SHARD]]
func.func @shared_cast(%x: !w {dist.layout = #whole},
                       %w: !half {dist.layout = #whole, dist.fsdp = "dp", dist.layer = 0})
    -> (!w {dist.loss}, !half {dist.updates = 1}) {
  %wide = arith.extf %w : !half to !w
  %loss = arith.mulf %x, %wide : !w
  %next = arith.subf %wide, %x : !w
  %narrow = arith.truncf %next : !w to !half
  return %loss, %narrow : !w, !half
}

// CHECK-LABEL: func @norm_of_a_weight
// CHECK:         %[[SQUARES:.*]] = arith.mulf %arg1, %arg1 {{.*}} [shard(0)]
// CHECK:         linalg.reduce {{.*}} ins(%[[SQUARES]] {{.*}} [partial(sum)]
func.func @norm_of_a_weight(%x: !w {dist.layout = #whole},
                            %w: !w {dist.layout = #whole, dist.fsdp = "dp", dist.layer = 0})
    -> (!w {dist.loss}, tensor<f32>) {
  %loss = arith.mulf %x, %w : !w
  %squares = arith.mulf %w, %w : !w
  %zero = arith.constant dense<0.0> : tensor<f32>
  %norm = linalg.reduce { arith.addf } ins(%squares : !w) outs(%zero : tensor<f32>) dimensions = [0]
  return %loss, %norm : !w, tensor<f32>
}

// CHECKPOINT: :[[@LINE+1]]:{{.*}} warning: nothing is recomputed, since no result has dist.loss
func.func @no_loss(%w: !w {dist.layout = #whole, dist.fsdp = "dp", dist.layer = 0}) -> !w {
  return %w : !w
}
