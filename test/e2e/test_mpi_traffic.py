"""--report, --stats and --trace give the bytes that MPI really carries, as counted through PMPI."""

import numpy as np
import pytest
from harness import mpirun
from oracle import Layout, Partial, Replicate, Shard, random_layout, reshard_program

KEYS = ("sent_bytes", "received_bytes")
CALLS = 2  # --stats warms up first


def table(rows):
    return [tuple(row[key] for key in KEYS) for row in rows]


def count(dist, ranks, source, *compile_flags, run_flags=()):
    """Each rank's bytes sent and received, once all four agree. Nothing is lent, since MPI would
    carry only its address."""
    dist.require("mpi", ranks)
    program = dist.compile(source, "--report=report.json", *compile_flags)
    flags = ["--random-inputs", "--stats=stats.json", "--trace=trace.json", *run_flags]
    # AddressSanitizer wants to be the first library.
    preload = 'ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0" LD_PRELOAD="$0" exec "$@"'
    wrapper = ["sh", "-c", preload, dist.build / "test/lib/libcount_bytes.so"]
    command = [*mpirun(), "-n", ranks, *wrapper, *dist.run_command(program, *flags, backend="mpi")]
    dist.start(*command, backend="mpi", env={"DISTRT_SHARED_MEMORY": "0"}).finish()
    stated = table(dist.load("stats.json")["ranks"])
    carried = table(dist.load(f"mpi_bytes.{rank}.json") for rank in range(ranks))
    assert carried == [(CALLS * sent, CALLS * received) for sent, received in stated]
    events = [e for e in dist.load("trace.json")["traceEvents"] if KEYS[0] in e.get("args", {})]
    for rank, row in enumerate(stated):
        assert row == tuple(sum(e["args"][k] for e in events if e["pid"] == rank) for k in KEYS)
    assert run_flags or table(dist.load("report.json")["ranks"]) == stated
    return stated


def ops(dist):
    return set(dist.load("stats.json")["ranks"][0]["ops"])


def only_on(rank):
    return Layout(np.array([rank]), Replicate())


def test_a_reduce_moves_the_tensor_once_from_each_other_rank(dist):
    source = reshard_program((240000,), "f32", (Layout([4], Partial()), only_on(1)))
    whole = 960000
    assert count(dist, 4, source) == [(whole, whole), (0, whole), (whole, 0), (whole, whole)]
    assert ops(dist) == {"dist.reduce"}


def test_a_sum_of_halves_goes_by_shares_to_round_once(dist):
    source = reshard_program((3001,), "bf16", (Layout([3], Partial()), only_on(0)))
    assert count(dist, 3, source) == [(4002, 8002), (6002, 4000), (6002, 4004)]


def test_one_rank_reduces_a_single_element(dist):
    source = reshard_program((), "f32", (Layout([4], Partial()), Layout([4], Replicate())))
    assert count(dist, 4, source) == [(4, 4), (4, 4), (4, 4), (12, 12)]


def test_padding_does_not_travel(dist):
    """The pieces have 2, 2, 1 and 0 elements."""
    parameter = f'{{dist.fsdp = "x", dist.layout = {Layout([4], Replicate())}}}'
    source = f"""!t = tensor<5xf32>
    func.func @main(%w: !t {parameter}, %g: !t {{dist.layout = {Layout([4], Partial())}}})
        -> (!t, !t {parameter}) {{
      %y = math.absf %w : !t
      return %y, %g : !t, !t
    }}"""
    gathers = np.array([(24, 12), (24, 12), (12, 16), (0, 20)])
    np.testing.assert_array_equal(count(dist, 4, source), gathers + gathers[:, ::-1])
    assert ops(dist) == {"dist.allgather", "dist.reduce_scatter"}


@pytest.mark.parametrize(
    ("ranks", "shape", "element", "flags"),
    [
        (2, (7, 3), "f16", ["--bucket-bytes=0"]),
        (3, (3, 3), "i8", []),
        (3, (301, 767), "f16", ["--bucket-bytes=0", "--max-scratch=65536"]),
        (5, (10, 35), "f64", ["--bucket-bytes=0"]),
    ],
)
def test_every_op_and_random_layouts(dist, ranks, shape, element, flags):
    placements = [Partial(), Partial("max"), Shard(0), Shard(1), Replicate()]
    ends = [only_on(ranks - 1), *(Layout([ranks], placement) for placement in placements)]
    moves = [(source, destination) for source in ends for destination in ends]
    rng = np.random.default_rng(ranks)
    moves += [[random_layout(rng, 2, element, ranks) for _ in range(2)] for _ in range(8)]
    count(dist, ranks, reshard_program(shape, element, *moves), *flags)


def test_sizes_known_only_at_run_time(dist):
    terms = Layout([3], Partial())
    source = reshard_program(["?"], "f32", (terms, only_on(0)), (terms, Layout([3], Replicate())))
    assert count(dist, 3, source, run_flags=["--dynamic-size=4"])[2] == (16 + 24, 16 + 24)
