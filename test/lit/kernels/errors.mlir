// The files are already lowered, so that no earlier pass refuses them first.
// RUN: split-file --leading-lines %s %t

//--- control_flow.mlir
// RUN: not dist-compile %t/control_flow.mlir 2>&1 | FileCheck %s --check-prefix=CONTROL-FLOW
module attributes {dist.rank = 0, dist.world = 1} {
  func.func @main(%x: tensor<4xf32>, %c: tensor<i1>) -> tensor<4xf32> {
    %flag = tensor.extract %c[] : tensor<i1>
    // CONTROL-FLOW: :[[@LINE+1]]:{{.*}} error: cannot compile scf.if; a program may compute with
    %0 = scf.if %flag -> tensor<4xf32> {
      scf.yield %x : tensor<4xf32>
    } else {
      scf.yield %x : tensor<4xf32>
    }
    return %0 : tensor<4xf32>
  }
}

//--- loop_in_region.mlir
// RUN: not dist-compile %t/loop_in_region.mlir 2>&1 | FileCheck %s --check-prefix=LOOP-IN-REGION
module attributes {dist.rank = 0, dist.world = 1} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %0 = linalg.map ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) (%in: f32, %out: f32) {
      // LOOP-IN-REGION: :[[@LINE+1]]:{{.*}} error: cannot compile scf.execute_region inside a region
      %1 = scf.execute_region -> f32 {
        scf.yield %in : f32
      }
      linalg.yield %1 : f32
    }
    return %0 : tensor<4xf32>
  }
}

//--- size_from_data.mlir
// RUN: not dist-compile %t/size_from_data.mlir 2>&1 | FileCheck %s --check-prefix=SIZE-FROM-DATA
module attributes {dist.rank = 0, dist.world = 1} {
  func.func @main(%n: tensor<i64>) -> tensor<?xi64> {
    %count = tensor.extract %n[] : tensor<i64>
    %size = arith.index_cast %count : i64 to index
    // SIZE-FROM-DATA: :[[@LINE+1]]:{{.*}} error: tensor.splat needs a size that does not follow from constants and the arguments' dims
    %0 = tensor.splat %count[%size] : tensor<?xi64>
    return %0 : tensor<?xi64>
  }
}

//--- odd_type.mlir
// RUN: not dist-compile %t/odd_type.mlir 2>&1 | FileCheck %s --check-prefix=ODD-TYPE
module attributes {dist.rank = 0, dist.world = 1} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    // ODD-TYPE: :[[@LINE+1]]:{{.*}} error: cannot compute with tensor<4xf8E5M2FNUZ>; use scalars or ranked tensors of f64
    %1 = arith.truncf %x : tensor<4xf32> to tensor<4xf8E5M2FNUZ>
    %0 = arith.extf %1 : tensor<4xf8E5M2FNUZ> to tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}

//--- rounding.mlir
// RUN: not dist-compile %t/rounding.mlir 2>&1 | FileCheck %s --check-prefix=ROUNDING
module attributes {dist.rank = 0, dist.world = 1} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf16> {
    // ROUNDING: :[[@LINE+1]]:{{.*}} error: only the rounding mode to_nearest_even is supported
    %0 = arith.truncf %x downward : tensor<4xf32> to tensor<4xf16>
    return %0 : tensor<4xf16>
  }
}

//--- out_of_range.mlir
// RUN: not dist-compile %t/out_of_range.mlir 2>&1 | FileCheck %s --check-prefix=OUT-OF-RANGE
module attributes {dist.rank = 0, dist.world = 1} {
  func.func @main(%x: tensor<4xf32>) -> tensor<f32> {
    %c4 = arith.constant 4 : index
    // OUT-OF-RANGE: :[[@LINE+1]]:{{.*}} error: an index of tensor.extract is out of range for a dim of 4
    %1 = tensor.extract %x[%c4] : tensor<4xf32>
    %0 = tensor.splat %1 : tensor<f32>
    return %0 : tensor<f32>
  }
}

//--- false_assert.mlir
// RUN: not dist-compile %t/false_assert.mlir 2>&1 | FileCheck %s --check-prefix=FALSE-ASSERT
module attributes {dist.rank = 0, dist.world = 1} {
  func.func @main(%0: tensor<4xf32>) -> tensor<4xf32> {
    %false = arith.constant false
    // FALSE-ASSERT: :[[@LINE+1]]:{{.*}} error: assertion failed: never true
    cf.assert %false, "never true"
    return %0 : tensor<4xf32>
  }
}

//--- wrong_cast.mlir
// RUN: not dist-compile %t/wrong_cast.mlir 2>&1 | FileCheck %s --check-prefix=WRONG-CAST
module attributes {dist.rank = 0, dist.world = 1} {
  func.func @main(%x: tensor<4xf32>) -> tensor<5xf32> {
    %1 = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
    // WRONG-CAST: :[[@LINE+1]]:{{.*}} error: the stated and actual dims of the result of tensor.cast must be equal, but are 4 and 5
    %0 = tensor.cast %1 : tensor<?xf32> to tensor<5xf32>
    return %0 : tensor<5xf32>
  }
}

//--- missing_blob.mlir
// RUN: not dist-compile %t/missing_blob.mlir 2>&1 | FileCheck %s --check-prefix=MISSING-BLOB
module attributes {dist.rank = 0, dist.world = 1} {
  func.func @main() -> tensor<4xf32> {
    // MISSING-BLOB: :[[@LINE+1]]:{{.*}} error: this constant has no data
    %0 = arith.constant dense_resource<elided> : tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}
