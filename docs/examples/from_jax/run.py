"""Exports a tensor-parallel JAX function, runs it on four ranks, and compares it with JAX.

tools/dev jax docs/examples/from_jax/run.py
"""

import distrt
import distrt.jax
import jax
import numpy as np

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_num_cpu_devices", 4)
mesh = jax.make_mesh((2, 2), ("dp", "tp"), axis_types=(jax.sharding.AxisType.Auto,) * 2)


@jax.jit
def model(x: jax.Array, weights: tuple[jax.Array, jax.Array]) -> jax.Array:
    def layer(x: jax.Array, w: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, None]:
        return x + jax.nn.gelu(x @ w[0]) @ w[1], None

    return jax.lax.scan(layer, x, weights)[0]


def normal(shape: tuple[int, ...], *spec: str | None) -> jax.Array:
    values = np.random.default_rng(0).normal(0, 0.1, shape).astype(np.float32)
    return jax.device_put(values, jax.NamedSharding(mesh, jax.P(*spec)))


def pieces(array: jax.Array) -> list[jax.Array]:
    shards = {shard.device: shard.data for shard in array.addressable_shards}
    return [shards[device] for device in mesh.devices.flat]


x = normal((16, 64), "dp")
weights = normal((3, 64, 256), None, None, "tp"), normal((3, 256, 64), None, "tp")
program = distrt.Program(distrt.compile(distrt.jax.export(model, x, weights)))
[y] = program.run(*map(pieces, jax.tree.leaves((x, weights))))
np.testing.assert_allclose(y, pieces(model(x, weights)), atol=1e-5)
print("each rank's piece matches JAX, after", program.stats[0]["ops"])
