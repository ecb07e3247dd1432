"""The files in released/ keep opening, and keep their meaning."""

import platform
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT
from kernel_program import require_ptxas, translate_for_standin, whole_numbers

RELEASED = Path(__file__).parent / "released"
MLP = ROOT / "docs" / "examples" / "mlp"


@pytest.mark.parametrize("name", ["v1-move.mlir", "v1-move.mlirbc", "v1-move.distprog"])
def test_a_reshard(dist, name):
    x = np.arange(35, dtype=np.float32).reshape(5, 7)
    dist.run(RELEASED / name, "--input", dist.write("x.npy", x), "--output=a.npy", "--output=b.npy")
    np.testing.assert_array_equal(dist.load("a.npy"), x)
    np.testing.assert_array_equal(dist.load("b.npy"), x)


def test_lowered_files(dist):
    dist.tool("dist-compile", *sorted(RELEASED.glob("v1-move.rank*.mlir")), "-o", "move.distprog")
    for rank, rows in enumerate([3, 2, 3, 2]):
        dist.write(f"arg0.rank{rank}.npy", np.full((rows, 7), rank + 1, np.float32))
    dist.run("move.distprog", "--input-shards=.", "--output-shards=.")
    assert dist.load("result0.rank1.npy").tolist() == [[4], [4], [4], [6], [6]]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="its kernels are for x86-64")
def test_kernels_and_saved_parameters(dist):
    data = ["--input", MLP / "batch.npy", "--params", RELEASED / "v1-mlp.safetensors"]
    dist.run(RELEASED / "v1-mlp.distprog", *data, "--output=y.npy")
    np.testing.assert_allclose(dist.load("y.npy"), np.load(MLP / "expected.npy"), atol=1e-6)


@pytest.mark.parametrize("backend", ["standin", "gpu"])
def test_a_program_for_cuda(dist, backend):
    dist.require(backend)
    require_ptxas()
    program = RELEASED / "v1-cuda.distprog"
    x, w = whole_numbers((3, 8), "bf16"), whole_numbers((8, 1024), "bf16")
    data = ["--input", dist.write("x.npy", x), "--input", dist.write("w.npy", w)]
    env = translate_for_standin(dist, program) if backend == "standin" else {}
    dist.run(program, *data, "--output=y.npy", backend=backend, env=env)
    y = x.astype(np.float32) @ w.astype(np.float32)
    np.testing.assert_array_equal(dist.load("y.npy"), np.sqrt((y * y).sum(1)))


def test_a_client_of_the_api(dist):
    assert (
        dist.start(dist.build / "test/bin/v1-client", RELEASED / "v1-move.distprog").finish().stdout
        == "4 4 4 6 6 " * 3
    )
