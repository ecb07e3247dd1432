"""Signatures, shardings and messages."""

import functools
import inspect
import subprocess
import sys
from pathlib import Path

import distrt
import jax
import jax.extend
import jax.numpy as jnp
import numpy as np
import pytest
from compare import Data, check, mesh_of, on, pieces_of
from distrt.jax import export
from jax import lax
from jax.sharding import AbstractMesh, AxisType, PartitionSpec

X = np.arange(32, dtype=np.float32).reshape(4, 8)


def program_of(function, *args, **kwargs):
    return distrt.Program(distrt.compile(export(function, *args, **kwargs)))


def test_one_device_needs_no_mesh():
    check(lambda x, tree: {"b": x + tree["w"], "a": (x.sum(), 2)}, X, {"unused": X[0], "w": 3.0})


def test_static_and_keyword_arguments():
    function = jax.jit(lambda x, n, *, y: x**n + y, static_argnums=1)
    np.testing.assert_equal(program_of(function, X, 2, y=X).run(X, X), [X**2 + X])


def test_shardings_may_be_given_to_jit_and_an_unused_argument_keeps_its_own():
    mesh = mesh_of(dp=2, tp=2)
    ins = (on(mesh, ("tp", "dp")), on(mesh, None, "tp"))
    function = jax.jit(lambda x, _: x, in_shardings=ins, out_shardings=on(mesh, "tp", "dp"))
    program = program_of(function, X, X)
    assert [program.arguments[0].boxes_on(rank)[0].offset[0] for rank in range(4)] == [0, 2, 1, 3]
    assert program.arguments[1].shape_on(0) == (4, 4)
    check(function, *jax.device_put((X, X), ins))


def test_a_mesh_needs_no_devices():
    mesh = AbstractMesh((8, 8), ("data parallel", 'x"'))
    x = jax.ShapeDtypeStruct((64, 64), jnp.float32, sharding=on(mesh, "data parallel", 'x"'))
    program = program_of(lambda x: x.sum(1), x)
    assert (program.world_size, program.results[0].shape_on(63)) == (64, (8,))


def test_constraints_move_arguments_and_may_leave_dims_open():
    mesh = mesh_of(dp=2, tp=2)
    x = Data(mesh).floats((4, 8), None, "tp")

    def constrain(*spec):
        return lambda x: lax.with_sharding_constraint(x, on(mesh, *spec)) * 2

    assert check(constrain("dp", PartitionSpec.UNCONSTRAINED), x) == 0
    assert check(constrain("dp", None), x) == x.nbytes


def test_two_meshes_of_the_same_devices():
    x = Data(mesh_of(dp=2, tp=2)).floats((4, 8), "tp")
    check(jax.jit(jnp.tanh, out_shardings=on(mesh_of(all=4), None, "all")), x)


def test_an_unreduced_result_is_a_partial():
    mesh = mesh_of(AxisType.Explicit, tp=4)
    x, y = Data(mesh).floats((4, 8), None, "tp"), Data(mesh).floats((8, 4), "tp")
    terms = jax.NamedSharding(mesh, PartitionSpec(unreduced={"tp"}))
    assert check(functools.partial(jnp.matmul, out_sharding=terms), x, y) == 0


def test_a_donated_argument_is_updated_in_place():
    function = jax.jit(lambda x, y: (x.sum(), x + y), donate_argnums=1)
    x, y = X.copy(), X.copy()
    program = program_of(function, x, y)
    assert [result.updates for result in program.results] == [None, 1]
    program.run(x, y)
    np.testing.assert_equal([x, y], [X, 2 * X])


def test_the_function_still_runs_in_jax_and_exports_alike():
    function = jax.jit(lambda x: jnp.cumsum(x, 1))
    assert len({export(function, X) for _ in range(2)}) == 1
    np.testing.assert_equal(np.asarray(function(X)), X.cumsum(1))


def branch(x):
    return lax.cond(x.sum() > 0, jnp.sin, jnp.cos, x)


def until_it_converges(x):
    return lax.while_loop(lambda x: x.max() > 1, lambda x: x / 2, x)


def as_often_as_data_says(x):
    return lax.fori_loop(0, x.sum().astype(int), lambda _, x: x / 2, x)


def lapack(x):
    return jnp.linalg.cholesky(x[:, :4])


def callback(x):
    return jax.pure_callback(np.sin, x, x)


def per_device(x):
    return jax.shard_map(jnp.sin, mesh=mesh_of(x=4), in_specs=jax.P("x"), out_specs=jax.P("x"))(x)


def fourier(x):
    return jnp.fft.rfft(x)


def odd_scatter(x):
    return x.at[x[0].astype(int)].apply(jnp.sin)


def printing(x):
    jax.debug.print("{}", x)


REFUSED = {
    branch: "lax.cond",
    until_it_converges: "stablehlo.while",
    as_often_as_data_says: "upper bound is not a constant",
    lapack: "potrf",
    callback: "callback",
    per_device: "shard_map",
    fourier: "stablehlo.fft",
    odd_scatter: "stablehlo.scatter",
    printing: "callback",
}


@pytest.mark.parametrize("function", REFUSED, ids=lambda function: function.__name__)
def test_what_cannot_be_taken_is_named_at_the_users_line(function):
    line = inspect.getsourcelines(function)[1] + 1
    with pytest.raises(distrt.CompileError, match=f"test_export.py:{line}:.*{REFUSED[function]}"):
        program_of(function, X)


def test_symbolic_shapes_are_refused():
    with pytest.raises(ValueError, match="once for each size"):
        export(jnp.sin, jax.ShapeDtypeStruct(jax.export.symbolic_shape("b, 4"), jnp.float32))


@pytest.mark.parametrize("form", ["text", "sharded", "generic", "bytecode"])
def test_dist_compile_names_this_route_for_stablehlo(form, tmp_path):
    function, x = jax.jit(jnp.sin), jax.device_put(X, on(mesh_of(x=4), "x"))
    module = function.lower(x if form == "sharded" else X).compiler_ir().operation
    text = module.get_asm(print_generic_op_form=form == "generic").encode()
    bytecode = (
        jax.extend.mlir.serialize_portable_artifact(text, "1.0.0") if form == "bytecode" else None
    )
    (tmp_path / "p.mlir").write_bytes(bytecode or text)
    with pytest.raises(distrt.CompileError, match="this is StableHLO.*distrt.jax.export") as error:
        distrt.compile(tmp_path / "p.mlir")
    assert str(error.value).count("error:") == 1


def test_it_needs_no_pytorch():
    check = "import sys, distrt.jax; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_the_example():
    example = Path(__file__).parents[2] / "docs/examples/from_jax/run.py"
    done = subprocess.run([sys.executable, example], check=True, capture_output=True, text=True)
    assert "matches JAX, after {'dist.allreduce_sum': 3}" in done.stdout


def test_an_ambient_mesh_a_captured_array_and_a_typed_key():
    mesh = mesh_of(dp=2, tp=2)
    w, x = Data(mesh).floats((8, 8), None, "tp"), Data(mesh).floats((4, 8), "dp")

    @jax.jit
    def noisy(x, key):
        return lax.with_sharding_constraint(x @ w + jax.random.normal(key, x.shape), jax.P("tp"))

    with jax.set_mesh(mesh):
        key = jax.random.key(7)
        program, wanted = program_of(noisy, x, key), noisy(x, key)
    inputs = (pieces_of(leaf, jax.devices()) for leaf in (x, np.array(jax.random.key_data(key))))
    np.testing.assert_allclose(program.run(*inputs), [pieces_of(wanted, jax.devices())], atol=1e-5)
