// RUN: dist-opt %s --split-input-file --verify-diagnostics

func.func @dim(%x: tensor<4x9xf32>) {
  // expected-error @+1 {{dim 2 is out of range for tensor<4x9xf32>}}
  %0 = dist.scan sum %x dim 2 : tensor<4x9xf32>
  return
}

// -----

func.func @kind(%x: tensor<9xf32>) {
  // expected-error @+1 {{dist.scan cannot combine by "avg"}}
  %0 = dist.scan avg %x dim 0 : tensor<9xf32>
  return
}

// -----

func.func @complex(%x: tensor<9xcomplex<f32>>) {
  // expected-error @+1 {{cannot compute with the complex numbers}}
  %0 = dist.scan sum %x dim 0 : tensor<9xcomplex<f32>>
  return
}

// -----

func.func @too_many(%x: tensor<9xf32>) {
  // expected-error @+1 {{has size 9; keep a number from 0 to that}}
  %0:2 = dist.sort %x dim 0 : tensor<9xf32> -> tensor<10xf32>, tensor<10xi64>
  return
}

// -----

func.func @two_shapes(%x: tensor<9xf32>) {
  // expected-error @+1 {{tensor<2xi64> does not fit a sort of tensor<9xf32>}}
  %0:2 = dist.sort %x dim 0 : tensor<9xf32> -> tensor<3xf32>, tensor<2xi64>
  return
}

// -----

func.func @elements(%new: tensor<3xf16>, %x: tensor<9xf32>, %at: tensor<3xi64>) {
  // expected-error @+1 {{they need one element type, and dims 1 entries}}
  %0 = dist.scatter %new into %x[%at] dims [-1] : tensor<3xf16> into tensor<9xf32>[tensor<3xi64>]
  return
}

// -----

func.func @sizes(%new: tensor<3xf32>, %x: tensor<9xf32>, %at: tensor<3xi64>) {
  // expected-error @+1 {{dim 0 of tensor<9xf32> cannot run along dim 0 of tensor<3xf32>}}
  %0 = dist.scatter %new into %x[%at] dims [0] : tensor<3xf32> into tensor<9xf32>[tensor<3xi64>]
  return
}

// -----

func.func @index_count(%new: tensor<3xf32>, %x: tensor<9x9xf32>, %at: tensor<3xi64>) {
  // expected-error @+1 {{dims has -1 for 2 dims, but there are 1 index tensors}}
  %0 = dist.scatter %new into %x[%at] dims [-1, -1] : tensor<3xf32> into tensor<9x9xf32>[tensor<3xi64>]
  return
}

// -----

func.func @index_shape(%new: tensor<3xf32>, %x: tensor<9xf32>, %at: tensor<2xi64>) {
  // expected-error @+1 {{the indices tensor<2xi64> do not fit the updates tensor<3xf32>}}
  %0 = dist.scatter %new into %x[%at] dims [-1] : tensor<3xf32> into tensor<9xf32>[tensor<2xi64>]
  return
}

// -----

func.func @piece(%new: tensor<3xf32>, %x: tensor<9xf32>, %at: tensor<3xi64>) {
  // expected-error @+1 {{offsets and whole_shape go together}}
  %0 = dist.scatter %new into %x[%at] dims [-1] {offsets = array<i64: 9>} : tensor<3xf32> into tensor<9xf32>[tensor<3xi64>]
  return
}
