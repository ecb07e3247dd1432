"""What the back ends that pass messages, mpi and nccl, must both do."""

import numpy as np
import pytest
from harness import launcher
from oracle import Layout, Partial, Replicate, Shard, random_addends, reshard_program

pytestmark = pytest.mark.parametrize("backend", ["mpi", "standin", "gpu"])


def run_suite(dist, name, backend, ranks, **settings):
    dist.require(backend, ranks)
    env = {
        "DISTRT_TEST_BACKEND": "mpi" if backend == "mpi" else "nccl",
        "DISTRT_TEST_WORLD": str(ranks),
        "CK_FORK": "no",
        **settings,
    }
    program = dist.build / "test/bin" / name
    done = dist.start(*launcher(backend, ranks), program, backend=backend, env=env).finish(None)
    assert done.stdout.count("Failures: 0, Errors: 0") == ranks, done.stdout + done.stderr
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("ranks", [2, 3, 4])
def test_the_runtimes_shared_suite(dist, backend, ranks):
    run_suite(dist, "runtime_backend_test", backend, ranks)


def test_the_suite_on_shared_connections_through_a_transport(dist, backend):
    if backend == "gpu":
        pytest.skip("the test's transport needs mpirun")
    name = "transport" if backend == "mpi" else "nccl"
    settings = {"DISTRT_TEST_BACKEND": name, "DISTRT_TEST_SHARE": "1"}
    run_suite(dist, "runtime_backend_test", backend, 3, **settings)
    if name == "transport":
        run_suite(dist, "overlap_test", backend, 2, **settings)
        run_suite(dist, "runtime_backend_test", backend, 2, **settings, DISTRT_SHARED_MEMORY="0")


def test_transfers_overlap_compute_and_reuse_buffers(dist, backend):
    run_suite(dist, "overlap_test", backend, 2)


def moves(ranks):
    placements = [Partial(), Shard(0), Shard(1), Replicate()]
    layouts = [Layout([ranks], placement) for placement in placements]
    first, last = (Layout(np.array([rank]), Replicate()) for rank in (0, ranks - 1))
    pairs = [(0, 3), (0, 1), (0, 2), (2, 3), (1, 2)]
    return [(layouts[a], layouts[b]) for a, b in pairs] + [(first, layouts[3]), (layouts[0], last)]


@pytest.mark.parametrize(
    ("ranks", "shape", "scratch"),
    [(2, (600, 1024), 64 << 20), (3, (600, 768), 256 << 10), (3, (601, 767), 256 << 10)],
)
def test_long_transfers_go_in_pieces_within_the_scratch(dist, backend, ranks, shape, scratch):
    """Long enough for several rounds in two lanes; the odd shape makes them exchanges."""
    dist.require(backend, ranks)
    pairs, rng = moves(ranks), np.random.default_rng(0)
    flags = [f"--max-scratch={scratch}", "--bucket-bytes=1", "--report=report.json"]
    program = dist.compile(reshard_program(shape, "i32", *pairs), *flags, backend=backend)
    addends = [random_addends(rng, shape, "i32", source) for source, _ in pairs]
    for i, (source, _) in enumerate(pairs):
        for rank, piece in source.split(addends[i]).items():
            dist.write(f"arg{i}.rank{rank}.npy", piece)
    flags = ["--input-shards=.", "--output-shards=.", "--stats=stats.json"]
    dist.run(program, *flags, backend=backend, ranks=ranks)
    for i, (source, destination) in enumerate(pairs):
        pieces = {rank: dist.load(f"result{i}.rank{rank}.npy") for rank in destination.ranks}
        np.testing.assert_array_equal(destination.join(pieces, shape), source.value(addends[i]))
    predictions, counts = (dist.load(name)["ranks"] for name in ("report.json", "stats.json"))
    for predicted, counted in zip(predictions, counts, strict=True):
        assert counted["scratch_bytes"] <= predicted["scratch_bytes"] <= scratch
