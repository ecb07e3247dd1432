// One failing case for each constraint of each op.
// RUN: dist-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<8x16xf32>) {
  // expected-error @+1 {{shard(2) is out of range for tensor<8x16xf32>, which has dims 0 and 1}}
  %0 = dist.reshard %x : tensor<8x16xf32> to #dist.layout<#dist.mesh<[x = 2]>, [shard(2)]>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{shard(0) is out of range for tensor<f32>}}
  %0 = dist.shard_tensor %x : tensor<f32> to #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>
  return
}

// -----

func.func @f(%x: tensor<?x4xf32>) {
  // expected-error @+1 {{shard(0, split = 2) cuts a dynamic dim of tensor<?x4xf32>, which takes no options}}
  %0 = dist.reshard %x : tensor<?x4xf32> to #dist.layout<#dist.mesh<[x = 2]>, [shard(0, split = 2)]>
  return
}

// -----

func.func @f(%x: tensor<4xi32>) {
  // expected-error @+1 {{partial(avg) does not apply to tensor<4xi32>}}
  %0 = dist.reshard %x : tensor<4xi32> to #dist.layout<#dist.mesh<[x = 2]>, [partial(avg)]>
  return
}

// -----

func.func @f(%x: tensor<4xi1>) {
  // expected-error @+1 {{partial(sum) does not apply to tensor<4xi1>}}
  %0 = dist.reshard %x : tensor<4xi1> to #dist.layout<#dist.mesh<[x = 2]>, [partial(sum)]>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{partial(any) does not apply to tensor<4xf32>}}
  %0 = dist.reshard %x : tensor<4xf32> to #dist.layout<#dist.mesh<[x = 2]>, [partial(any)]>
  return
}

// -----

func.func @f(%x: tensor<4xcomplex<f16>>) {
  // expected-error @+1 {{has an element type that cannot be distributed}}
  %0 = dist.reshard %x : tensor<4xcomplex<f16>> to #dist.layout<#dist.mesh<[x = 2]>, [replicate]>
  return
}

// -----

func.func @f(%x: tensor<4xf32, "packed">) {
  // expected-error @+1 {{has an encoding}}
  %0 = dist.reshard %x : tensor<4xf32, "packed"> to #dist.layout<#dist.mesh<[x = 2]>, [replicate]>
  return
}

// -----

func.func @f(%x: tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>) {
  // expected-error @+1 {{a tensor of 17 dims is over the limit of 16}}
  %0 = dist.reshard %x : tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32> to #dist.layout<#dist.mesh<[x = 2]>, [replicate]>
  return
}

// -----

func.func @f(%x: tensor<4294967296x4294967296xf32>) {
  // expected-error @+1 {{is over the limit of 2^48 bytes}}
  %0 = dist.reshard %x : tensor<4294967296x4294967296xf32> to #dist.layout<#dist.mesh<[x = 2]>, [replicate]>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{argument 0 is handed over as #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]> here, but as}}
  %0 = dist.shard_tensor %x : tensor<4xf32> to #dist.layout<#dist.mesh<[x = 2]>, [shard(0)]>
  %1 = dist.shard_tensor %x : tensor<4xf32> to #dist.layout<#dist.mesh<[x = 2]>, [replicate]>
  return
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{unknown op 'dist.reshrad'; did you mean 'dist.reshard'?}}
    %0 = dist.reshrad %x : tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{did you mean 'dist.allreduce_sum'?}}
    %0 = dist.allreduce %x : tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{dist.bucket has 2 results, but 1 layouts}}
    %0:2 = dist.bucket %x, %x : tensor<4xf32>, tensor<4xf32> to #dist.layout<#dist.mesh<[x = 2]>, [replicate]>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{the tensor is not absent: rank 0 is on the mesh}}
    %0 = dist.absent : tensor<4xf32> to #dist.layout<#dist.mesh<[x = 2]>, [replicate]>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{dist.barrier takes no layouts}}
    %0 = dist.barrier %x {layouts = 1} : tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{a group needs at least 2 ranks}}
    %0 = dist.allreduce_sum %x group [0] : tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{rank 1 appears twice in the group}}
    %0 = dist.allreduce_sum %x group [0, 1, 1] : tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{the group does not hold this module's rank, 0}}
    %0 = dist.allreduce_sum %x group [1, 2] : tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{rank 4 is outside the world of ranks 0 to 3}}
    %0 = dist.allreduce_sum %x group [0, 4] : tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{any cannot reduce f32 elements}}
    %0 = dist.allreduce_any %x group [0, 1] : tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{takes one element type, but this one has f32 and f16}}
    %0 = dist.allgather %x tiles [2] group [0, 1] : tensor<4xf32> -> tensor<8xf16>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{this rank's piece is tensor<4xf32>, but should be tensor<3xf32>}}
    %0 = dist.allgather %x tiles [2] group [0, 1] : tensor<4xf32> -> tensor<6xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{dim 0 of tensor<7xf32> does not divide into 2 equal pieces}}
    %0 = dist.allgather %x tiles [2] group [0, 1] : tensor<4xf32> -> tensor<7xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{this rank's piece is tensor<4xf32>, but should be tensor<3xf32>}}
    %0 = dist.allgather %x tiles [2] group [1, 0] padded : tensor<4xf32> -> tensor<7xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{the grid has 2 entries, but tensor<8xf32> has 1 dims}}
    %0 = dist.allgather %x tiles [2, 1] group [0, 1] : tensor<4xf32> -> tensor<8xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{multiply to the group's 2 ranks}}
    %0 = dist.allgather %x tiles [4] group [0, 1] : tensor<4xf32> -> tensor<16xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{needs one result and one list of tiles}}
    %0 = dist.allgather %x tiles [2], [2] group [0, 1] : tensor<4xf32> -> tensor<8xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{unknown reduce kind 'add'; did you mean 'sum'?}}
    %0 = dist.reduce_scatter add %x tiles [2] group [0, 1] : tensor<4xf32> -> tensor<2xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{should be tensor<2xf32>}}
    %0 = dist.reduce_scatter sum %x tiles [2] group [0, 1] : tensor<4xf32> -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{a piece of the result is tensor<4xf32>, but should be tensor<2xf32>}}
    %0 = dist.alltoall %x split [2] concat [2] group [0, 1] : tensor<4xf32> -> tensor<8xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{the root, rank 2, is not in the group}}
    %0 = dist.broadcast root 2 group [0, 1] : () -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{the root, rank 0, has an operand and no other rank does}}
    %0 = dist.broadcast root 0 group [0, 1] : () -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{a collective needs at least one tensor}}
    dist.broadcast root 1 group [0, 1] : () -> ()
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{takes one tensor at a time}}
    dist.broadcast %x, %x root 0 group [0, 1] : (tensor<4xf32>, tensor<4xf32>) -> ()
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{the result is tensor<2xf32>, but should be tensor<4xf32>}}
    %0 = dist.broadcast %x root 0 group [0, 1] : (tensor<4xf32>) -> tensor<2xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{the root, rank 1, has a result and no other rank does}}
    %0 = dist.reduce sum %x root 1 group [0, 1] : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{every member of a reduce needs an operand}}
    %0 = dist.reduce sum root 0 group [0, 1] : () -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{rank 0 cannot be its own peer}}
    dist.send %x to 0 : tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{rank -1 is outside the world}}
    %0 = dist.recv from -1 : tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{rank 0 holds no piece of a tensor laid out as}}
    %0 = dist.recv from 1 : tensor<4xf32> to #dist.layout<#dist.mesh<[x = 1], ranks = [2]>, [replicate]>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{route 0: there is no operand 1}}
    %0 = dist.exchange %x [#dist.route<size [4], read 1 at [0], write 0 at [0]>] : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{route 0: its size has 2 dims, but result 0 is tensor<4xf32>}}
    %0 = dist.exchange %x [#dist.route<size [4, 1], from [1], write 0 at [0, 0]>] : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{route 0: size 4 at offset 1 is outside dim 0 of operand 0, tensor<4xf32>}}
    %0 = dist.exchange %x [#dist.route<size [4], read 0 at [1], write 0 at [0]>] : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{route 0: it must take dim 0 of tensor<4xf32> whole}}
    %0 = dist.exchange %x [#dist.route<size [?], read 0 at [0], write 0 at [0]>] : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{route 0: rank 7 is outside the world}}
    %0 = dist.exchange %x [#dist.route<size [4], from [7], write 0 at [0]>] : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{route 0: it neither reads nor writes}}
    %0 = dist.exchange %x [#dist.route<size [4], from [1], to [2]>] : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{route 0: it reads f32 but writes i32}}
    %0 = dist.exchange %x [#dist.route<size [4], read 0 at [0], write 0 at [0]>] : (tensor<4xf32>) -> tensor<4xi32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{route 0: it scales i32 elements}}
    %0 = dist.exchange %x [#dist.route<size [4], from [1], scale [1, 2], write 0 at [0]>] : (tensor<4xf32>) -> tensor<4xi32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{route 0: all cannot reduce f32 elements}}
    %0 = dist.exchange %x [#dist.route<size [4], reduce all, write 0 at [0]>] : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<2xf32>) {
    // expected-error @+1 {{the routes write some elements of result 0, tensor<4xf32>, more than once}}
    %0 = dist.exchange %x [
      #dist.route<size [2], read 0 at [0], write 0 at [0]>,
      #dist.route<size [2], from [1], write 0 at [0]>
    ] : (tensor<2xf32>) -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{the routes write only 3 elements of result 0}}
    %0 = dist.exchange %x [#dist.route<size [3], from [1], write 0 at [0]>] : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}

// -----

module attributes {dist.rank = 0, dist.world = 4} {
  func.func @f(%x: tensor<4xf32>) {
    // expected-error @+1 {{route 0: it has peers, which takes a dist.exchange}}
    %0 = dist.local_copy %x [#dist.route<size [4], from [1], write 0 at [0]>] : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}

// -----

func.func @f() {
  // expected-error @+1 {{does not dominate}}
  dist.send %0 to 1 : tensor<4xf32>
  // expected-note @+1 {{defined here}}
  %0 = dist.barrier %0 : tensor<4xf32>
  return
}
