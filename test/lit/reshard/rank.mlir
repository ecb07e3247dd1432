// Where the rank comes from.
// RUN: env RANK=1 dist-opt %s --dist-reshard=cur-rank=0 | FileCheck %s -DRANK=0
// RUN: env RANK=1 SLURM_PROCID=2 dist-opt %s --dist-reshard | FileCheck %s -DRANK=1
// RUN: env OMPI_COMM_WORLD_RANK=2 dist-opt %s --dist-reshard | FileCheck %s -DRANK=2
// RUN: env PMI_RANK=3 dist-opt %s --dist-lower | FileCheck %s -DRANK=3
// RUN: env SLURM_PROCID=1 dist-opt %s --dist-reshard | FileCheck %s -DRANK=1
// RUN: env PADDLE_TRAINER_ID=2 dist-opt %s --dist-reshard | FileCheck %s -DRANK=2
// CHECK: module attributes {dist.rank = [[RANK]] : i64, dist.world = 4 : i64}

// RUN: dist-opt %s --dist-lower=cur-rank=9000000000 | FileCheck %s --check-prefix=IDLE
// IDLE: func.func @main() {
// IDLE-NEXT: return

// RUN: not dist-opt %s --dist-reshard 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: no rank to lower for: pass cur-rank=N, or set RANK
// RUN: not dist-opt %s --dist-reshard=cur-rank=-1 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// NEGATIVE: error: cur-rank is '-1', but must be a whole number from 0 up
// RUN: env RANK=first not dist-opt %s --dist-reshard 2>&1 | FileCheck %s --check-prefix=WORD
// WORD: error: RANK is 'first', but must be a whole number
// RUN: dist-opt %s --dist-lower=cur-rank=0 | not dist-opt --dist-lower=cur-rank=1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OTHER
// OTHER: error: the module is already lowered for rank 0, not rank 1
// RUN: dist-opt %s --dist-reshard=cur-rank=1 --dist-to-dense=cur-rank=1 | FileCheck %s -DRANK=1
// RUN: not dist-opt %s --dist-reshard=cur-rank=0 --dist-to-dense=cur-rank=1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OTHER
// RUN: not dist-opt %s --dist-lower="cur-rank=0 schedule=eager" 2>&1 | FileCheck %s --check-prefix=MODE
// MODE: error: schedule is 'eager', but must be gpipe or 1f1b

func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = dist.shard_tensor %x : tensor<8xf32> to #dist.layout<#dist.mesh<[x = 4]>, [shard(0)]>
  return %0 : tensor<8xf32>
}
