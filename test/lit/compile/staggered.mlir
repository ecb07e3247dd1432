// Hand-written ranks in which one end of an exchange finishes before another starts.
// RUN: rm -rf %t && split-file %s %t && cd %t

// Rank 2 takes its half only after rank 1 has all of its own, so a first round would never end.
// RUN: not dist-compile halves.mlir early.mlir late.mlir --max-scratch 4096 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WHOLE
// WHOLE: halves.mlir:3:5: error: dist.exchange on rank 0 needs 16384 bytes of scratch as it cannot go in rounds
// RUN: dist-compile halves.mlir early.mlir late.mlir -o whole.distprog
// RUN: dist-run whole.distprog --random-inputs --timeout 20

// With the receives in the other order all three meet, and rounds fit.
// RUN: dist-compile halves.mlir early.mlir prompt.mlir --max-scratch 4096 -o cut.distprog
// RUN: dist-run cut.distprog --random-inputs --timeout 20

// RUN: not dist-compile source.mlir relay.mlir target.mlir 2>&1 | FileCheck %s --check-prefix=RELAY
// RELAY: relay.mlir:3:10: error: rank 1's dist.exchange (relay.mlir:3) relays or combines what it receives
// RUN: not dist-compile first.mlir second.mlir sum.mlir 2>&1 | FileCheck %s --check-prefix=SUM
// SUM: sum.mlir:3:10: error: rank 2's dist.exchange (sum.mlir:3) relays or combines what it receives

//--- halves.mlir
module attributes {dist.rank = 0, dist.world = 3} {
  func.func @main(%x: tensor<64x64xf32>) {
    dist.exchange %x [
      #dist.route<size [64, 32], read 0 at [0, 0], to [1]>,
      #dist.route<size [64, 32], read 0 at [0, 32], to [2]>
    ] : (tensor<64x64xf32>) -> ()
    return
  }
}

//--- early.mlir
module attributes {dist.rank = 1, dist.world = 3} {
  func.func @main() {
    %0 = dist.recv from 0 : tensor<64x32xf32>
    dist.send %0 to 2 : tensor<64x32xf32>
    return
  }
}

//--- late.mlir
module attributes {dist.rank = 2, dist.world = 3} {
  func.func @main() {
    %0 = dist.recv from 1 : tensor<64x32xf32>
    %1 = dist.recv from 0 : tensor<64x32xf32>
    return
  }
}

//--- prompt.mlir
module attributes {dist.rank = 2, dist.world = 3} {
  func.func @main() {
    %0 = dist.recv from 0 : tensor<64x32xf32>
    %1 = dist.recv from 1 : tensor<64x32xf32>
    return
  }
}

//--- source.mlir
module attributes {dist.rank = 0, dist.world = 3} {
  func.func @main(%x: tensor<4xf32>) {
    dist.send %x to 1 : tensor<4xf32>
    dist.send %x to 2 : tensor<4xf32>
    return
  }
}

//--- relay.mlir
module attributes {dist.rank = 1, dist.world = 3} {
  func.func @main() {
    %0 = dist.exchange [#dist.route<size [4], from [0], write 0 at [0], to [2]>]
        : () -> tensor<4xf32>
    return
  }
}

//--- target.mlir
module attributes {dist.rank = 2, dist.world = 3} {
  func.func @main() {
    %0 = dist.recv from 0 : tensor<4xf32>
    %1 = dist.exchange [#dist.route<size [4], from [1], write 0 at [0], stage 2>]
        : () -> tensor<4xf32>
    return
  }
}

//--- first.mlir
module attributes {dist.rank = 0, dist.world = 3} {
  func.func @main(%x: tensor<4xf32>) {
    dist.send %x to 2 : tensor<4xf32>
    dist.send %x to 1 : tensor<4xf32>
    return
  }
}

//--- second.mlir
module attributes {dist.rank = 1, dist.world = 3} {
  func.func @main() {
    %0 = dist.recv from 0 : tensor<4xf32>
    dist.send %0 to 2 : tensor<4xf32>
    return
  }
}

//--- sum.mlir
module attributes {dist.rank = 2, dist.world = 3} {
  func.func @main() {
    %0 = dist.exchange [#dist.route<size [4], from [0, 1], reduce sum, write 0 at [0]>]
        : () -> tensor<4xf32>
    return
  }
}
