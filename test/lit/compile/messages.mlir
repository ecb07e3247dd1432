// The check across ranks, on sends and receives.
// RUN: rm -rf %t && split-file %s %t && cd %t

// RUN: dist-compile recv.mlir send.mlir --report - | FileCheck %s --check-prefix=PAIR
// PAIR: "sent_bytes": 16
// PAIR: "dist.send": 1
// PAIR: "received_bytes": 16
// PAIR: "dist.recv": 1

// An exchange may meet a receive and then a send.
// RUN: dist-compile swap.mlir recv_send.mlir

// RUN: not dist-compile send.mlir idle.mlir 2>&1 | FileCheck %s --check-prefix=LOST
// LOST: send.mlir:3:5: error: unmatched: rank 0's dist.send (send.mlir:3) waits to send to rank 1, which ends (idle.mlir:3) with no matching receive

// RUN: not dist-compile send.mlir recv_twice.mlir 2>&1 | FileCheck %s --check-prefix=STARVED
// STARVED: error: unmatched: rank 1's dist.recv (recv_twice.mlir:4) waits to receive from rank 0, which ends (send.mlir:4) with no matching send

// RUN: not dist-compile send.mlir recv_long.mlir 2>&1 | FileCheck %s --check-prefix=SIZE
// SIZE: error: rank 0's dist.send (send.mlir:3) and rank 1's dist.recv (recv_long.mlir:3) disagree in size: rank 0 has tensor<4xf32>, rank 1 has tensor<8xf32>

// RUN: not dist-compile send.mlir recv_int.mlir 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: disagree in type: rank 0 has tensor<4xf32>, rank 1 has tensor<4xi32>

// Messages have no tags, so receives in the other order meet the wrong sends.
// RUN: not dist-compile send_two.mlir recv_two_swapped.mlir 2>&1 | FileCheck %s --check-prefix=ORDER
// ORDER: (send_two.mlir:3) and rank 1's dist.recv (recv_two_swapped.mlir:3) disagree in size

// RUN: not dist-compile send_recv.mlir send_back.mlir 2>&1 | FileCheck %s --check-prefix=HEADON
// HEADON: error: 2 ranks wait for each other:
// HEADON-NEXT: rank 0's dist.send (send_recv.mlir:3) waits to send to rank 1
// HEADON-NEXT: rank 1's dist.send (send_back.mlir:3) waits to send to rank 0
// HEADON-NEXT: in one dist.exchange

// RUN: not dist-compile ring0.mlir ring1.mlir ring2.mlir 2>&1 | FileCheck %s --check-prefix=RING
// RING: error: 3 ranks wait for each other:
// RING-NEXT: rank 0's dist.recv (ring0.mlir:3) waits to receive from rank 2
// RING-NEXT: rank 2's dist.recv (ring2.mlir:3) waits to receive from rank 1
// RING-NEXT: rank 1's dist.recv (ring1.mlir:3) waits to receive from rank 0

// RUN: not dist-compile late_send.mlir recv.mlir 2>&1 | FileCheck %s --check-prefix=STAGE
// STAGE: rank 0's dist.exchange (late_send.mlir:3) sends from stage 1, but rank 1's dist.recv (recv.mlir:3) receives that message in stage 1

// RUN: not dist-compile half_send.mlir recv.mlir 2>&1 | FileCheck %s --check-prefix=PART
// PART: disagree in size: rank 0 has part [0, 1] of 2 of tensor<4xf32>, rank 1 has tensor<4xf32>

//--- send.mlir
module attributes {dist.rank = 0, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    dist.send %x to 1 : tensor<4xf32>
    return
  }
}

//--- recv.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main() -> tensor<4xf32> {
    %y = dist.recv from 0 : tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

//--- idle.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main() {
    return
  }
}

//--- swap.mlir
module attributes {dist.rank = 0, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = dist.exchange %x [
      #dist.route<size [4], read 0 at [0], to [1]>,
      #dist.route<size [4], from [1], write 0 at [0]>
    ] : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

//--- recv_send.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = dist.recv from 0 : tensor<4xf32>
    dist.send %x to 0 : tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

//--- recv_twice.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main() {
    %y = dist.recv from 0 : tensor<4xf32>
    %z = dist.recv from 0 : tensor<4xf32>
    return
  }
}

//--- recv_long.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main() {
    %y = dist.recv from 0 : tensor<8xf32>
    return
  }
}

//--- recv_int.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main() {
    %y = dist.recv from 0 : tensor<4xi32>
    return
  }
}

//--- send_two.mlir
module attributes {dist.rank = 0, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>, %y: tensor<8xf32>) {
    dist.send %x to 1 : tensor<4xf32>
    dist.send %y to 1 : tensor<8xf32>
    return
  }
}

//--- recv_two_swapped.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main() {
    %y = dist.recv from 0 : tensor<8xf32>
    %x = dist.recv from 0 : tensor<4xf32>
    return
  }
}

//--- send_recv.mlir
module attributes {dist.rank = 0, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    dist.send %x to 1 : tensor<4xf32>
    %y = dist.recv from 1 : tensor<4xf32>
    return
  }
}

//--- send_back.mlir
module attributes {dist.rank = 1, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    dist.send %x to 0 : tensor<4xf32>
    %y = dist.recv from 0 : tensor<4xf32>
    return
  }
}

//--- ring0.mlir
module attributes {dist.rank = 0, dist.world = 3} {
  func.func @main() {
    %y = dist.recv from 2 : tensor<4xf32>
    dist.send %y to 1 : tensor<4xf32>
    return
  }
}

//--- ring1.mlir
module attributes {dist.rank = 1, dist.world = 3} {
  func.func @main() {
    %y = dist.recv from 0 : tensor<4xf32>
    dist.send %y to 2 : tensor<4xf32>
    return
  }
}

//--- ring2.mlir
module attributes {dist.rank = 2, dist.world = 3} {
  func.func @main() {
    %y = dist.recv from 1 : tensor<4xf32>
    dist.send %y to 0 : tensor<4xf32>
    return
  }
}

//--- late_send.mlir
module attributes {dist.rank = 0, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    dist.exchange %x [#dist.route<size [4], read 0 at [0], to [1], stage 1>] : (tensor<4xf32>) -> ()
    return
  }
}

//--- half_send.mlir
module attributes {dist.rank = 0, dist.world = 2} {
  func.func @main(%x: tensor<4xf32>) {
    dist.exchange %x [#dist.route<size [4], part [0, 1] of 2, read 0 at [0], to [1]>] : (tensor<4xf32>) -> ()
    return
  }
}
