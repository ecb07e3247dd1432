"""Small programs that several tests of dist-run share."""

from oracle import ALL_DTYPES, Layout, Partial, Replicate, Shard, reshard_program, tensor_type

ROWS, COLUMNS = Layout([2], Shard(0)), Layout([2], Shard(1))
ALONE = Layout([1], Replicate())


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


def state_dict(tensors, source=ALONE, destination=None):
    """Returns each argument under its name, resharded. `tensors` maps a name to an array of its
    type, and a layout may be a function of the name."""
    arguments, results, lines = [], [], []
    for i, (name, array) in enumerate(tensors.items()):
        [element] = [element for element, dtype in ALL_DTYPES.items() if dtype == array.dtype]
        tensor = tensor_type(array.shape, element)
        start, end = (x(name) if callable(x) else x for x in (source, destination or source))
        arguments.append(f'%x{i}: {tensor} {{dist.name = "{name}", dist.layout = {start}}}')
        results.append((f"%y{i}", tensor, f'{tensor} {{dist.name = "{name}"}}'))
        lines.append(f"%y{i} = dist.reshard %x{i} : {tensor} to {end}\n")
    values, types, named = (", ".join(column) for column in zip(*results, strict=True))
    body = "".join(lines) + f"return {values} : {types}"
    return f"func.func @main({', '.join(arguments)}) -> ({named}) {{\n{body}\n}}\n"
