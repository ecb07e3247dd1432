// RUN: dist-opt %s --split-input-file --verify-diagnostics

func.func @no_such_piece(%x: tensor<?xf32>, %ruler: tensor<?x0xf32>) {
  // expected-error @+1 {{dist.dynamic_cuts needs a {dim, from, to, own, meetings} for each cut dim}}
  %0 = dist.local_copy %x, %ruler [#dist.route<size [?], read 0 at [0], write 0 at [0]>]
      {dist.dynamic_cuts = [{dim = 0, from = array<i64>, to = array<i64: 2>, own = array<i64: 0, 1>,
                             meetings = array<i64: 0, 2>}]}
      : (tensor<?xf32>, tensor<?x0xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @no_ruler(%x: tensor<?xf32>) {
  // expected-error @+1 {{dist.dynamic_cuts takes one tensor, in which those dims are `?`, and then a ruler}}
  %0 = dist.local_copy %x [#dist.route<size [?], read 0 at [0], write 0 at [0]>]
      {dist.dynamic_cuts = [{dim = 0, from = array<i64>, to = array<i64: 2>, own = array<i64: 0, 1>,
                             meetings = array<i64: 0, 1>}]}
      : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @on_a_collective(%x: tensor<?xf32>) {
  // expected-error @+1 {{dist.dynamic_cuts belongs on a dist.exchange or a dist.local_copy}}
  %0 = dist.allreduce_sum %x group [0, 1] {dist.dynamic_cuts = []} : tensor<?xf32>
  return
}

// -----

func.func @no_dims(%x: tensor<?xf32>) {
  // expected-error @+1 {{an array<i64: ...> of dims}}
  %0 = math.exp %x {dist.keeps = array<i64: -1>} : tensor<?xf32>
  return
}
