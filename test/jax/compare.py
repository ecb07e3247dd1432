"""Runs a jitted function under JAX and under Dist, piece for piece."""

import warnings

import distrt
import distrt.jax
import jax
import numpy as np
from jax.sharding import AxisType, NamedSharding, PartitionSpec


def mesh_of(kind=AxisType.Auto, **axes):
    return jax.make_mesh(tuple(axes.values()), tuple(axes), axis_types=(kind,) * len(axes))


def on(mesh, *spec):
    return NamedSharding(mesh, PartitionSpec(*spec))


class Data:
    """Seeded arrays on a mesh."""

    def __init__(self, mesh):
        self.mesh, self.random = mesh, np.random.default_rng(0)

    def floats(self, shape, *spec, scale=0.3, dtype=np.float32):
        values = self.random.normal(0, scale, shape).astype(dtype)
        return jax.device_put(values, on(self.mesh, *spec))

    def below(self, end, shape, *spec):
        values = self.random.integers(0, end, shape, np.int32)
        return jax.device_put(values, on(self.mesh, *spec))


def pieces_of(array, devices):
    if not isinstance(array, jax.Array) or not array.committed:
        return [np.array(jax.numpy.asarray(array)) for _ in devices]
    shards = {shard.device: shard.data for shard in array.addressable_shards}
    return [np.array(shards[device]) for device in devices]


def assert_close(got, wanted, tolerance, what):
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype), what
    if not jax.numpy.issubdtype(wanted.dtype, np.floating):
        return np.testing.assert_array_equal(got, wanted, what)
    got, wanted = got.astype(np.float64), wanted.astype(np.float64)
    scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    np.testing.assert_allclose(got, wanted, rtol=0, atol=tolerance * scale, err_msg=what)


def run(function, arguments):
    """The program, and each result's pieces."""
    program = distrt.Program(distrt.compile(distrt.jax.export(function, *arguments)))
    devices = jax.devices()[: program.world_size]
    inputs = [pieces_of(leaf, devices) for leaf in jax.tree.leaves(arguments)]
    if len(devices) > 1:
        return program, program.run(*inputs)
    return program, [[result] for result in program.run(*(pieces[0] for pieces in inputs))]


def check(function, *arguments, tolerance=1e-5):
    """Every rank must end with the shard that JAX leaves on its device. Gives the bytes moved."""
    function = function if hasattr(function, "trace") else jax.jit(function)
    with warnings.catch_warnings(action="error", category=distrt.CompileWarning):
        program, results = run(function, arguments)
    leaves = jax.tree.leaves_with_path(function(*arguments))
    for pieces, (path, leaf) in zip(results, leaves, strict=True):
        for got, wanted in zip(pieces, pieces_of(leaf, jax.devices()[: len(pieces)]), strict=True):
            assert_close(got, wanted, tolerance, jax.tree_util.keystr(path))
    return sum(rank["received_bytes"] for rank in program.stats)


def check_values(function, arguments, wanted):
    """Against JAX's results on one device, since XLA's partitioner aborts on some ops."""
    with warnings.catch_warnings(action="ignore", category=distrt.CompileWarning):
        program, results = run(function, arguments)
    leaves = jax.tree.leaves_with_path(jax.device_get(wanted))
    for info, pieces, (path, whole) in zip(program.results, results, leaves, strict=True):
        for rank, got in enumerate(pieces):
            for offset, shape, _ in info.boxes_on(rank):
                box = whole[(..., *map(slice, offset, np.add(offset, shape)))]
                assert_close(got, box, 1e-5, jax.tree_util.keystr(path))
