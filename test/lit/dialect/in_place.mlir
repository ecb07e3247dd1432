// RUN: dist-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: dist.allgather {{.*}} {dist.bounds = [array<i64: 0, 3, 5>], dist.in_place}
module attributes {dist.rank = 1 : i64, dist.world = 2 : i64} {
  func.func @main(%x: tensor<2xf32>) -> tensor<5xf32> {
    %0 = dist.exchange %x [#dist.route<size [2], read 0 at [0], write 0 at [3]>]
        : (tensor<2xf32>) -> tensor<5xf32>
    %1 = dist.allgather %0 tiles [2] group [0, 1]
        {dist.in_place, dist.bounds = [array<i64: 0, 3, 5>]} : tensor<5xf32> -> tensor<5xf32>
    return %1 : tensor<5xf32>
  }
}

// -----

module attributes {dist.rank = 1 : i64, dist.world = 2 : i64} {
  func.func @main(%x: tensor<2xf32>) -> tensor<4xf32> {
    %0 = dist.exchange %x [#dist.route<size [2], read 0 at [0], write 0 at [0]>]
        : (tensor<2xf32>) -> tensor<4xf32>
    // expected-error @below {{must write this rank's tile of it, once, and nothing else}}
    %1 = dist.allgather %0 tiles [2] group [0, 1] {dist.in_place} : tensor<4xf32> -> tensor<4xf32>
    return %1 : tensor<4xf32>
  }
}

// -----

// CHECK-COUNT-2: dist.allgather
module attributes {dist.rank = 1 : i64, dist.world = 2 : i64} {
  func.func @main(%x: tensor<2xf32>) -> tensor<6xf32> {
    %0 = dist.exchange %x [#dist.route<size [2], read 0 at [0], write 0 at [2]>,
                           #dist.route<size [1], read 0 at [0], write 0 at [4]>]
        : (tensor<2xf32>) -> tensor<6xf32>
    %1 = dist.allgather %0 tiles [2] group [0, 1]
        {dist.in_place, dist.bounds = [array<i64: 0, 2, 4>]} : tensor<6xf32> -> tensor<6xf32>
    %2 = dist.allgather %1 tiles [2] group [1, 0]
        {dist.in_place, dist.bounds = [array<i64: 4, 5, 6>]} : tensor<6xf32> -> tensor<6xf32>
    return %2 : tensor<6xf32>
  }
}

// -----

func.func @main() {
  %0 = dist.exchange [] : () -> tensor<6xf32>
  %1 = dist.allgather %0 tiles [2] group [0, 1]
      {dist.in_place, dist.bounds = [array<i64: 0, 2, 3>]} : tensor<6xf32> -> tensor<6xf32>
  // expected-error @below {{in one allgather or over several in a row}}
  %2 = dist.allgather %1 tiles [2] group [1, 0]
      {dist.in_place, dist.bounds = [array<i64: 4, 5, 6>]} : tensor<6xf32> -> tensor<6xf32>
  return
}

// -----

func.func @main() {
  %0 = dist.exchange [] : () -> tensor<6xf32>
  // expected-error @below {{in one allgather or over several in a row}}
  %1 = dist.allgather %0 tiles [2] group [0, 1]
      {dist.in_place, dist.bounds = [array<i64: 0, 2, 4>]} : tensor<6xf32> -> tensor<6xf32>
  return
}

// -----

func.func @main(%x: tensor<4xf32>) {
  // expected-error @below {{must be a result of a dist.exchange that nothing else uses}}
  %1 = dist.allgather %x tiles [2] group [0, 1] {dist.in_place} : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @main() {
  %0 = dist.exchange [] : () -> tensor<5xf32>
  // expected-error @below {{does not divide into 2 equal pieces; give dist.bounds}}
  %1 = dist.allgather %0 tiles [2] group [0, 1] {dist.in_place} : tensor<5xf32> -> tensor<5xf32>
  return
}

// -----

func.func @main() {
  %0 = dist.exchange [] : () -> tensor<5xf32>
  // expected-error @below {{the bounds must be 3 offsets that go up from 0 to the size of dim 0}}
  %1 = dist.allgather %0 tiles [2] group [0, 1]
      {dist.in_place, dist.bounds = [array<i64: 0, 6, 5>]} : tensor<5xf32> -> tensor<5xf32>
  return
}

// -----

func.func @main() {
  %0 = dist.exchange [] : () -> tensor<4x4xf32>
  // expected-error @below {{in place, an allgather cuts one dim}}
  %1 = dist.allgather %0 tiles [2, 2] group [0, 1, 2, 3] {dist.in_place}
      : tensor<4x4xf32> -> tensor<4x4xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>) {
  // expected-error @below {{for each operand, beside dist.in_place}}
  %1 = dist.allgather %x tiles [2] group [0, 1] {dist.bounds = [array<i64: 0, 2, 4>]}
      : tensor<2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>) {
  // expected-error @below {{dist.in_place belongs on a dist.allgather}}
  %1 = dist.allreduce_sum %x group [0, 1] {dist.in_place} : tensor<2xf32>
  return
}
