// The check across ranks, on collectives.
// RUN: rm -rf %t && split-file %s %t && cd %t

// RUN: dist-compile sum0.mlir sum1.mlir

// RUN: not dist-compile sum0.mlir idle.mlir 2>&1 | FileCheck %s --check-prefix=ALONE
// ALONE: sum0.mlir:3:10: error: unmatched: rank 0's dist.allreduce_sum (sum0.mlir:3) waits in group [0, 1] for rank 1, which ends (idle.mlir:3) with no matching collective

// RUN: not dist-compile sum0.mlir reversed.mlir 2>&1 | FileCheck %s --check-prefix=GROUP
// GROUP: rank 0's dist.allreduce_sum (sum0.mlir:3) and rank 1's dist.allreduce_sum (reversed.mlir:3) disagree in group: rank 0 has [0, 1], rank 1 has [1, 0]

// RUN: not dist-compile sum0.mlir max.mlir 2>&1 | FileCheck %s --check-prefix=KIND
// KIND: disagree in reduce kind: rank 0 has sum, rank 1 has max

// RUN: not dist-compile sum0.mlir gather.mlir 2>&1 | FileCheck %s --check-prefix=OP
// OP: rank 0's dist.allreduce_sum (sum0.mlir:3) meets rank 1's dist.allgather (gather.mlir:3)

// RUN: not dist-compile sum0.mlir long.mlir 2>&1 | FileCheck %s --check-prefix=SIZE
// SIZE: disagree in size: rank 0 has tensor<4xf32>, rank 1 has tensor<8xf32>

// RUN: not dist-compile sum0.mlir int.mlir 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: disagree in type: rank 0 has tensor<4xf32>, rank 1 has tensor<4xi32>

// RUN: not dist-compile sum0.mlir fused.mlir 2>&1 | FileCheck %s --check-prefix=FUSED
// FUSED: disagree in the number of tensors: rank 0 has 1, rank 1 has 2

// RUN: not dist-compile root0.mlir root1.mlir 2>&1 | FileCheck %s --check-prefix=ROOT
// ROOT: disagree in root: rank 0 has 0, rank 1 has 1

// RUN: not dist-compile rows.mlir columns.mlir 2>&1 | FileCheck %s --check-prefix=TILES
// TILES: disagree in tiles: rank 0 has [2, 1], rank 1 has [1, 2]

// RUN: not dist-compile sum0.mlir recv.mlir 2>&1 | FileCheck %s --check-prefix=MIXED
// MIXED: error: 2 ranks wait for each other:
// MIXED-NEXT: rank 0's dist.allreduce_sum (sum0.mlir:3) waits in group [0, 1] for rank 1
// MIXED-NEXT: rank 1's dist.recv (recv.mlir:3) waits to receive from rank 0

// Each group sees its own calls in order, but the groups are ordered in a circle.
// RUN: not dist-compile pair0.mlir pair1.mlir pair2.mlir 2>&1 | FileCheck %s --check-prefix=ACROSS
// ACROSS: error: 3 ranks wait for each other:
// ACROSS-NEXT: (pair0.mlir:3) waits in group [0, 1] for rank 1
// ACROSS-NEXT: (pair1.mlir:3) waits in group [1, 2] for rank 2
// ACROSS-NEXT: (pair2.mlir:3) waits in group [2, 0] for rank 0
// ACROSS-NEXT: in one order, across groups too

// RUN: not dist-compile both0.mlir both1.mlir 2>&1 | FileCheck %s --check-prefix=SWAPPED
// SWAPPED: error: 2 ranks wait for each other:

//--- sum0.mlir
module attributes {dist.rank = 0, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    %y = dist.allreduce_sum %x group [0, 1] : tensor<4xf32>
    return
  }
}

//--- sum1.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    %y = dist.allreduce_sum %x group [0, 1] : tensor<4xf32>
    return
  }
}

//--- idle.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main() {
    return
  }
}

//--- reversed.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    %y = dist.allreduce_sum %x group [1, 0] : tensor<4xf32>
    return
  }
}

//--- max.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    %y = dist.allreduce_max %x group [0, 1] : tensor<4xf32>
    return
  }
}

//--- gather.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    %y = dist.allgather %x tiles [2] group [0, 1] : tensor<4xf32> -> tensor<8xf32>
    return
  }
}

//--- long.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<8xf32>) {
    %y = dist.allreduce_sum %x group [0, 1] : tensor<8xf32>
    return
  }
}

//--- int.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xi32> {dist.index = 1}) {
    %y = dist.allreduce_sum %x group [0, 1] : tensor<4xi32>
    return
  }
}

//--- fused.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    %y:2 = dist.allreduce_sum %x, %x group [0, 1] : tensor<4xf32>, tensor<4xf32>
    return
  }
}

//--- root0.mlir
module attributes {dist.rank = 0, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    dist.broadcast %x root 0 group [0, 1] : (tensor<4xf32>) -> ()
    return
  }
}

//--- root1.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    dist.broadcast %x root 1 group [0, 1] : (tensor<4xf32>) -> ()
    return
  }
}

//--- rows.mlir
module attributes {dist.rank = 0, dist.world = 2} {
  func.func @main(%x: tensor<4x4xf32>) {
    %y = dist.reduce_scatter sum %x tiles [2, 1] group [0, 1] : tensor<4x4xf32> -> tensor<2x4xf32>
    return
  }
}

//--- columns.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4x4xf32>) {
    %y = dist.reduce_scatter sum %x tiles [1, 2] group [0, 1] : tensor<4x4xf32> -> tensor<4x2xf32>
    return
  }
}

//--- recv.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main() {
    %y = dist.recv from 0 : tensor<4xf32>
    return
  }
}

//--- pair0.mlir
module attributes {dist.rank = 0, dist.world = 3} {
  func.func @main(%x: tensor<4xf32>) {
    %y = dist.allreduce_sum %x group [0, 1] : tensor<4xf32>
    %z = dist.allreduce_sum %x group [2, 0] : tensor<4xf32>
    return
  }
}

//--- pair1.mlir
module attributes {dist.rank = 1, dist.world = 3} {
  func.func @main(%x: tensor<4xf32>) {
    %y = dist.allreduce_sum %x group [1, 2] : tensor<4xf32>
    %z = dist.allreduce_sum %x group [0, 1] : tensor<4xf32>
    return
  }
}

//--- pair2.mlir
module attributes {dist.rank = 2, dist.world = 3} {
  func.func @main(%x: tensor<4xf32>) {
    %y = dist.allreduce_sum %x group [2, 0] : tensor<4xf32>
    %z = dist.allreduce_sum %x group [1, 2] : tensor<4xf32>
    return
  }
}

//--- both0.mlir
module attributes {dist.rank = 0, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    %y = dist.allreduce_sum %x group [0, 1] : tensor<4xf32>
    %z = dist.allreduce_sum %x group [1, 0] : tensor<4xf32>
    return
  }
}

//--- both1.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    %y = dist.allreduce_sum %x group [1, 0] : tensor<4xf32>
    %z = dist.allreduce_sum %x group [0, 1] : tensor<4xf32>
    return
  }
}
