"""Times JAX on two host devices, for reshard.py. Prints {cell: samples} as JSON."""

import json
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from cells import Cell, read_peer_arguments, sample
from jax.sharding import Mesh, NamedSharding, PartitionSpec

# A partial matrix is its addends, stacked along the rows with one on each device.
SPECS = {
    "P": PartitionSpec("x"),
    "R": PartitionSpec(),
    "S0": PartitionSpec("x"),
    "S1": PartitionSpec(None, "x"),
}
REDUCTIONS = {
    "P-R": lambda addend: jax.lax.psum(addend, "x"),
    "P-S0": lambda addend: jax.lax.psum_scatter(addend, "x", tiled=True),
}
DTYPES = {"f32": jnp.float32, "bf16": jnp.bfloat16}


def compiled_move(cell: Cell, mesh: Mesh) -> Callable[[jax.Array], jax.Array]:
    source, destination = SPECS[cell.source], SPECS[cell.destination]
    if cell.move in REDUCTIONS:
        reduction = REDUCTIONS[cell.move]
        return jax.jit(jax.shard_map(reduction, mesh=mesh, in_specs=source, out_specs=destination))
    return jax.jit(lambda matrix: matrix, out_shardings=NamedSharding(mesh, destination))


def time_cell(cell: Cell, mesh: Mesh, seconds: float) -> list[float]:
    addends = cell.addends()
    stacked = np.concatenate(addends).astype(DTYPES[cell.element])
    source = jax.device_put(stacked, NamedSharding(mesh, SPECS[cell.source]))
    move = compiled_move(cell, mesh)
    result = move(source)
    placed = result.sharding.is_equivalent_to(NamedSharding(mesh, SPECS[cell.destination]), 2)
    if not placed or not np.array_equal(np.asarray(result, np.float32), sum(addends)):
        raise RuntimeError(f"JAX gave a wrong result for {cell.name}")
    return sample(lambda: move(source).block_until_ready(), seconds)


def main() -> None:
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", 2)
    cells, seconds = read_peer_arguments()
    mesh = Mesh(np.array(jax.devices()), ("x",))
    print(json.dumps({cell.name: time_cell(cell, mesh, seconds) for cell in cells}))


if __name__ == "__main__":
    main()
