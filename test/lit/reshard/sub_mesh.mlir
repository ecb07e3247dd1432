// RUN: dist-opt %s --dist-lower=cur-rank=0 | FileCheck %s --check-prefixes=CHECK,MEMBER
// RUN: dist-opt %s --dist-lower=cur-rank=2 | FileCheck %s --check-prefixes=CHECK,ROOT

#all = #dist.mesh<[x = 4]>
#one = #dist.layout<#dist.mesh<[x = 1], ranks = [2]>, [replicate]>
!t = tensor<4xf32>

// CHECK-LABEL: @from_a_part(
// ROOT-NEXT: dist.broadcast %arg0 root 2 group [{{.*}}] : (tensor<4xf32>) -> tensor<4xf32>
// MEMBER-NEXT: dist.broadcast root 2 group [{{.*}}] : () -> tensor<4xf32>
func.func @from_a_part(%x: !t {dist.layout = #one}) -> !t {
  %0 = dist.reshard %x : !t to #dist.layout<#all, [replicate]>
  return %0 : !t
}

// CHECK-LABEL: @onto_a_part(
// ROOT-NEXT: dist.reduce sum %arg0 root 2 group [{{.*}}] : (tensor<4xf32>) -> tensor<4xf32>
// MEMBER-NEXT: dist.reduce sum %arg0 root 2 group [{{.*}}] : (tensor<4xf32>) -> ()
func.func @onto_a_part(%x: !t {dist.layout = #dist.layout<#all, [partial(sum)]>}) -> !t {
  %0 = dist.reshard %x : !t to #one
  return %0 : !t
}

// CHECK-LABEL: @replicas_drop_out(
// ROOT-NEXT: return %arg0
// MEMBER-NEXT: return{{$}}
func.func @replicas_drop_out(%x: !t {dist.layout = #dist.layout<#all, [replicate]>}) -> !t {
  %0 = dist.reshard %x : !t to #one
  return %0 : !t
}
