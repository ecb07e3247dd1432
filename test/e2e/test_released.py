"""The files in released/ keep opening, and keep their meaning."""

import platform
from pathlib import Path

import ml_dtypes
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


@pytest.mark.parametrize("name", ["v2-sync.mlir", "v2-sync.mlirbc", "v2-sync.distprog"])
def test_a_fused_move_on_many_ranks(dist, name):
    q, k = whole_numbers((250, 8), "f32"), whole_numbers((60, 8), "f32")
    o = (np.arange(128 * 128) % 101).astype(np.uint8).reshape(128, 128)
    inputs = [f"--input={dist.write(f'{i}.npy', x)}" for i, x in enumerate([q, k, o.view("V1")])]
    dist.run(RELEASED / name, *inputs, "--output=qk.npy", "--output=q.npy", "--output=o.npy")
    assert dist.load("qk.npy").tobytes() == np.vstack([q, k]).astype(ml_dtypes.bfloat16).tobytes()
    np.testing.assert_array_equal(dist.load("q.npy"), q)
    assert dist.load("o.npy").tobytes() == o.tobytes()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="its kernels are for x86-64")
@pytest.mark.parametrize("backend", ["local", "standin", "gpu"])
def test_any_batch_with_saved_shards(dist, backend):
    dist.require(backend, 2)
    program = RELEASED / ("v2-compute.distprog" if backend == "local" else "v2-cuda.distprog")
    if backend != "local":
        require_ptxas()
    env = translate_for_standin(dist, program) if backend == "standin" else {}
    x, w = whole_numbers((5, 8), "f32"), (np.arange(512) % 7 - 3).reshape(8, 64)
    data = ["--input", dist.write("x.npy", x), "--params", RELEASED / "v2-shards"]
    dist.run(program, *data, "--output=y.npy", "--output=w.npy", backend=backend, ranks=2, env=env)
    np.testing.assert_array_equal(dist.load("y.npy"), np.abs(x @ w).cumsum(1))
    np.testing.assert_array_equal(dist.load("w.npy"), w)


def test_a_client_of_the_api(dist):
    assert (
        dist.start(dist.build / "test/bin/v1-client", RELEASED / "v1-move.distprog").finish().stdout
        == "4 4 4 6 6 " * 3
    )
