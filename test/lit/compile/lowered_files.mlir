// One file for each rank, and what can be wrong with the set.
// RUN: rm -rf %t && split-file %s %t && cd %t

// RUN: not dist-compile first.mlir 2>&1 | FileCheck %s --check-prefix=FEW
// FEW: first.mlir: error: this file is lowered for rank 0 of 2, but 1 file is given

// RUN: not dist-compile first.mlir first.mlir 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: error: this file and first.mlir are both for rank 0

// RUN: not dist-compile first.mlir global.mlir 2>&1 | FileCheck %s --check-prefix=GLOBAL
// GLOBAL: global.mlir: error: this module has no dist.rank

// RUN: not dist-compile first.mlir other_type.mlir 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: error: argument 0 is tensor<4xi32> on rank 1 and tensor<4xf32> in first.mlir:2

// RUN: not dist-compile first.mlir far.mlir 2>&1 | FileCheck %s --check-prefix=FAR
// FAR: far.mlir:3:5: error: {{.*}}rank 5

// RUN: not dist-compile first.mlir self.mlir 2>&1 | FileCheck %s --check-prefix=SELF
// SELF: self.mlir:3:5: error: {{.*}}rank 1

// RUN: not dist-compile first.mlir unknowable.mlir 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: the size of a `?` dim here follows from no argument

// RUN: not dist-compile first.mlir lone_update.mlir 2>&1 | FileCheck %s --check-prefix=UPDATE
// UPDATE: error: result 0 updates argument 0, but some rank holds only the argument

//--- first.mlir
module attributes {dist.rank = 0, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    return
  }
}

//--- global.mlir
func.func @main() {
  return
}

//--- other_type.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xi32>) {
    return
  }
}

//--- far.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    dist.send %x to 5 : tensor<4xf32>
    return
  }
}

//--- self.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    dist.send %x to 1 : tensor<4xf32>
    return
  }
}

//--- unknowable.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main() -> tensor<?xf32> {
    %y = dist.local_copy [#dist.route<size [?], reduce sum, write 0 at [0]>] : () -> tensor<?xf32>
    return %y : tensor<?xf32>
  }
}

//--- lone_update.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32> {dist.updates = 0}) {
    return %x : tensor<4xf32>
  }
}
