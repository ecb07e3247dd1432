"""Small programs that several tests of dist-run share."""

from oracle import Layout, Partial, Replicate, Shard, reshard_program

ROWS, COLUMNS = Layout([2], Shard(0)), Layout([2], Shard(1))


def rows_to_columns(shape=(6, 4), element="f32"):
    """Two ranks; the reshard is on line 3."""
    return reshard_program(shape, element, (ROWS, COLUMNS))


def allreduce(ranks, shape=(32, 32)):
    """The reshard is on line 3."""
    return reshard_program(shape, "f32", (Layout([ranks], Partial()), Layout([ranks], Replicate())))


def training(ranks, dim=0):
    """A step adds the frozen "rate" to "w", and returns the sum of the new "w" as "loss"."""
    layout = Layout([ranks], Shard(dim))
    return f"""
!t = tensor<5x6xf32>
func.func @main(%w: !t {{dist.name = "w", dist.layout = {layout}}},
                %rate: !t {{dist.name = "rate", dist.layout = {layout}}})
    -> (tensor<f32> {{dist.name = "loss"}}, !t {{dist.updates = 0, dist.layout = {layout}}}) {{
  %next = arith.addf %w, %rate : !t
  %zero = arith.constant dense<0.0> : tensor<f32>
  %loss = linalg.reduce {{ arith.addf }} ins(%next : !t) outs(%zero : tensor<f32>)
      dimensions = [0, 1]
  return %loss, %next : tensor<f32>, !t
}}
"""
