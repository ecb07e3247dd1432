"""The mpi back end's own promises."""

import ml_dtypes
import numpy as np
import pytest
from harness import mpirun
from oracle import Layout, Partial, Replicate, reshard_program


@pytest.mark.parametrize("threads", ["serialized", "single"])
def test_inside_a_program_that_owns_mpi(dist, threads):
    dist.require("mpi", 3)
    env = {"DISTRT_TEST_THREADS": threads, "CK_FORK": "no"}
    command = [*mpirun(), "-n", 3, dist.build / "test/bin/mpi_test"]
    done = dist.start(*command, backend="mpi", env=env).finish(None)
    assert done.stdout.count("Failures: 0, Errors: 0") == 3, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("element", "dtype", "large"), [("f16", np.float16, 2048), ("bf16", ml_dtypes.bfloat16, 256)]
)
def test_short_floats_are_summed_in_f32(dist, element, dtype, large):
    """Each 1 alone would be rounded away."""
    source = Layout([3], Partial())
    moves = [(source, Layout([3], Replicate())), (source, Layout(np.array([1]), Replicate()))]
    dist.require("mpi", 3)
    program = dist.compile(reshard_program((9,), element, *moves))
    for index in range(2):
        for rank, value in enumerate([large, 1, 1]):
            dist.write(f"arg{index}.rank{rank}.npy", np.full(9, value, dtype))
    outputs = ["--output=all.npy", "--output=one.npy"]
    dist.run(program, "--input-shards=.", *outputs, backend="mpi", ranks=3)
    for name in ("all.npy", "one.npy"):
        np.testing.assert_array_equal(dist.load(name).astype(float), large + 2)
