// RUN: dist-opt %s --dist-propagate | FileCheck %s
// RUN: dist-opt %s --dist-propagate --dist-propagate | FileCheck %s
// RUN: dist-opt %s --dist-lower=cur-rank=2 | FileCheck %s --check-prefix=SECOND

#first = #dist.mesh<[dp = 2]>
#second = #dist.mesh<[dp = 2], ranks = [2, 3]>
#rows = #dist.layout<#first, [shard(0)]>
#early = #dist.layout<#first, [replicate]>
#late = #dist.layout<#second, [replicate]>
!t = tensor<64x4xf32>
!w = tensor<4x4xf32>

// The weight is the smaller operand, but ops come to their weights. The activation crosses once, in
// its shards, and the op before the weight and the residual both use that copy.
// CHECK-DAG:   #[[LATER:.*]] = #dist.mesh<[dp = 2], ranks = [2, 3]>
// CHECK-LABEL: func @hand_off
// CHECK:         %[[H:.*]] = linalg.matmul
// CHECK-NEXT:    dist.reshard %[[H]] : tensor<64x4xf32> to #dist.layout<#[[LATER]], [shard(0)]>
// CHECK-NEXT:    math.tanh {{.*}}#[[LATER]], [shard(0)]
// CHECK-NOT:     dist.reshard
// CHECK:         arith.addf {{.*}}#[[LATER]], [shard(0)]
// CHECK-NEXT:    return
// SECOND-LABEL: func @hand_off(%arg0: tensor<4x4xf32>
// SECOND-NEXT:    dist.recv from 0
// SECOND-NEXT:    math.tanh {{.*}} : tensor<32x4xf32>
func.func @hand_off(%x: !t {dist.layout = #rows}, %w0: !w {dist.layout = #early}, %w1: !w {dist.layout = #late}) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %0 = linalg.matmul ins(%x, %w0 : !t, !w) outs(%zero : !t) -> !t
  %1 = math.tanh %0 : !t
  %2 = linalg.matmul ins(%1, %w1 : !t, !w) outs(%zero : !t) -> !t
  %3 = arith.addf %2, %0 : !t
  return %3 : !t
}

// CHECK-LABEL: func @scalar_from_another_mesh
// CHECK:         %[[BOX:.*]] = tensor.from_elements {{.*}} : tensor<f32>
// CHECK-NEXT:    %[[SENT:.*]] = dist.reshard %[[BOX]] {{.*}}#[[LATER]], [replicate]
// CHECK-NEXT:    %[[VALUE:.*]] = tensor.extract %[[SENT]][]
// CHECK-NEXT:    %[[SQUARE:.*]] = arith.mulf %[[VALUE]], %[[VALUE]]
// CHECK-NEXT:    tensor.splat %[[SQUARE]]
// SECOND-LABEL: func @scalar_from_another_mesh
// SECOND-NOT:     tensor.extract
// SECOND:         %[[SENT:.*]] = dist.{{recv|exchange}}
// SECOND-NEXT:    tensor.extract %[[SENT]][]
func.func @scalar_from_another_mesh(%a: !w {dist.layout = #early}, %b: !w {dist.layout = #late}) -> !w {
  %c1 = arith.constant 1 : index
  %0 = tensor.extract %a[%c1, %c1] : !w
  %1 = arith.mulf %0, %0 : f32
  %2 = tensor.splat %1 : !w
  %3 = arith.addf %b, %2 : !w
  return %3 : !w
}

// Every rank knows the arguments' sizes.
// CHECK-LABEL: func @size_of_an_argument
// CHECK-NOT:     dist.reshard
// CHECK:         return
// SECOND-LABEL: func @size_of_an_argument
// SECOND:         %[[SIZE:.*]] = dist.argument_dim 0, 1
// SECOND-NEXT:    tensor.splat {{.*}}[%[[SIZE]]]
func.func @size_of_an_argument(%a: tensor<2x?xf32> {dist.layout = #rows}) -> (tensor<?xf32> {dist.layout = #late}) {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %size = tensor.dim %a, %c1 : tensor<2x?xf32>
  %0 = tensor.splat %one[%size] : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @size_of_a_computed_tensor
// CHECK:         %[[SENT:.*]] = dist.reshard {{.*}} : tensor<?xi8> to #dist.layout<#[[LATER]], [replicate]>
// CHECK:         %[[SIZE:.*]] = tensor.dim %[[SENT]]
// CHECK-NEXT:    tensor.splat {{.*}}[%[[SIZE]]]
func.func @size_of_a_computed_tensor(%a: tensor<?xf32> {dist.layout = #early}) -> (tensor<?xf32> {dist.layout = #late}) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %0 = tensor.concat dim(0) %a, %a : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %size = tensor.dim %0, %c0 : tensor<?xf32>
  %1 = tensor.splat %one[%size] : tensor<?xf32>
  return %1 : tensor<?xf32>
}
