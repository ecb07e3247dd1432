// RUN: dist-opt %s --dist-propagate --split-input-file --verify-diagnostics --allow-unregistered-dialect | FileCheck %s

#s0 = #dist.layout<#dist.mesh<[tp = 4]>, [shard(0)]>

// CHECK-LABEL: func @no_rule
// CHECK-NEXT:    %[[WHOLE:.*]] = dist.reshard %arg0 {{.*}} [replicate]
// CHECK:         linalg.pack %[[WHOLE]] {{.*}} [replicate]
func.func @no_rule(%x: tensor<64xf32> {dist.layout = #s0}) -> tensor<8x8xf32> {
  %empty = tensor.empty() : tensor<8x8xf32>
  // expected-warning @below {{no rule splits 'linalg.pack', so all 4 ranks of #dist.mesh<[tp = 4]> run it whole, and each receives 192 bytes for it}}
  %0 = linalg.pack %x inner_dims_pos = [0] inner_tiles = [8] into %empty : tensor<64xf32> -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// CHECK-LABEL: func @three_heads_on_four_ranks
// CHECK-NEXT:    dist.reshard %arg0 {{.*}} [shard(0, unit = 4)]
func.func @three_heads_on_four_ranks(%x: tensor<12xf32> {dist.layout = #s0}) -> tensor<3x4xf32> {
  // expected-warning @below {{'tensor.expand_shape' splits dim 0 into 3 blocks, which its 4 shards cut across, so each rank of #dist.mesh<[tp = 4]> receives about 9 bytes for it; shard it with unit = 4, or over an axis that divides 3}}
  %0 = tensor.expand_shape %x [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  return %0 : tensor<3x4xf32>
}

// CHECK-LABEL: func @captured_by_an_op_with_no_rule
// CHECK:         %[[WHOLE:.*]] = dist.reshard %arg0 {{.*}} [replicate]
// CHECK:         tensor.extract %[[WHOLE]]
func.func @captured_by_an_op_with_no_rule(%x: tensor<8xf32> {dist.layout = #s0}) -> tensor<8xf32> {
  // expected-warning @below {{no rule splits 'tensor.generate', so all 4 ranks of #dist.mesh<[tp = 4]> run it whole, and each receives 24 bytes}}
  %0 = tensor.generate {
  ^bb0(%i: index):
    %element = tensor.extract %x[%i] : tensor<8xf32>
    %again = tensor.extract %x[%i] : tensor<8xf32>
    %square = arith.mulf %element, %again : f32
    tensor.yield %square : f32
  } : tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

func.func @unknown_op(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{cannot run the unknown op 'other.sort'; lower it to linalg on tensors}}
  %0 = "other.sort"(%x) : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

func.func @buffer() {
  // expected-error @below {{cannot distribute 'memref.alloc' on memref<8xf32>}}
  %0 = memref.alloc() : memref<8xf32>
  return
}

// -----

// expected-error @below {{cannot distribute argument 0}}
func.func @unranked(%x: tensor<*xf32>) {
  return
}

// -----

func.func private @elsewhere(tensor<8xf32>)

func.func @external_call(%x: tensor<8xf32>) {
  // expected-error @below {{cannot run @elsewhere, which has no body}}
  call @elsewhere(%x) : (tensor<8xf32>) -> ()
  return
}

// -----

func.func @recursion(%x: tensor<8xf32>) {
  // expected-error @below {{cannot distribute the recursive call of @recursion}}
  call @recursion(%x) : (tensor<8xf32>) -> ()
  return
}

// -----

func.func @branches(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{cannot distribute a function that branches}}
  cf.br ^next
^next:
  return %x : tensor<8xf32>
}

// -----

func.func @nested_reshard(%x: tensor<8xf32>, %flag: i1) {
  %all = tensor.generate {
  ^bb0(%i: index):
    // expected-error @below {{'dist.reshard' cannot be inside 'tensor.generate'}}
    %0 = dist.reshard %x : tensor<8xf32> to #dist.layout<#dist.mesh<[tp = 4]>, [shard(0)]>
    tensor.yield %flag : i1
  } : tensor<2xi1>
  return
}

// -----

func.func @communication(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{'dist.allreduce_sum' belongs in one rank's program}}
  %0 = dist.allreduce_sum %x group [0, 1] : tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

func.func @result_type(%x: tensor<8xi64>) -> tensor<8xindex> {
  %0 = arith.index_cast %x : tensor<8xi64> to tensor<8xindex>
  // expected-error @below {{cannot distribute result 0: tensor<8xindex>}}
  return %0 : tensor<8xindex>
}
