"""--ranks-per-node: the least across nodes, shared by a node's ranks, and the least in all."""

import numpy as np
import oracle
import pytest
from oracle import Layout, Partial, Replicate, Shard

ACROSS = "received_across_nodes_bytes"
R, S0, S1, P = Replicate(), Shard(0), Shard(1), Partial("sum")


def on(first, mesh, *placements):
    """A layout on the ranks from `first` on."""
    return Layout(first + np.arange(np.prod(mesh)).reshape(mesh), *placements)


def column(rows, key):
    return [row[key] for row in rows]


def predict(dist, shape, move, per_node, backend="local", element="f32"):
    text = oracle.reshard_program(shape, element, move)
    dist.compile(text, f"--ranks-per-node={per_node}", "--report=report.json", backend=backend)
    return dist.load("report.json")["ranks"]


# With nodes of three ranks: the bytes across nodes and in all, in tensors, and rank 0's op.
MOVES = [
    (on(0, [6], S0), on(0, [6], R), 1, 5, "allgather"),
    (on(0, [6], P), on(0, [6], R), 2, 10, "allreduce_sum"),
    (on(0, [6], P), on(0, [6], S1), 1, 5, "reduce_scatter"),
    (on(0, [6], S0), on(0, [6], S1), 1 / 2, 5 / 6, "alltoall"),
    (on(0, [5], P), on(0, [5], R), 2, 8, "allreduce_sum"),
    (on(0, [2, 3], R, P), on(0, [2, 3], R, R), 0, 8, "allreduce_sum"),
    # Each of three groups would bring the same into the node.
    (on(0, [2, 3], S0, R), on(0, [2, 3], R, R), 1, 3, "exchange"),
    (on(0, [2, 3], P, R), on(0, [2, 3], R, R), 2, 6, "exchange"),
    (on(0, [3], P), on(3, [3], R), 1, 5, "exchange"),
    (on(0, [1], R), on(3, [3], R), 1, 3, "exchange"),
    (on(0, [6], P), on(0, [1], R), 1, 5, "exchange"),
]


def test_values_and_bytes(dist, backend):
    shape, rng = (60, 48), np.random.default_rng(0)
    moves = [move[:2] for move in MOVES]
    inputs = [rng.integers(-9, 9, shape).astype(np.float32) for _ in moves]
    text = oracle.reshard_program(shape, "f32", *moves)
    dist.require(backend, 6)
    flags = ["--ranks-per-node=3", "--max-scratch=8192", "--report=report.json"]
    program = dist.compile(text, *flags, backend=backend)
    addends = [oracle.random_addends(rng, shape, "f32", source) for source, _ in moves]
    for index, (source, _) in enumerate(moves):
        for rank, piece in source.split(addends[index]).items():
            dist.write(f"in/arg{index}.rank{rank}.npy", piece)
    flags = ["--input-shards=in", "--output-shards=out", "--stats=stats.json"]
    dist.run(program, *flags, backend=backend, ranks=6)

    for index, (source, target) in enumerate(moves):
        pieces = {rank: dist.load(f"out/result{index}.rank{rank}.npy") for rank in target.ranks}
        got = target.value(target.join(pieces, shape))
        np.testing.assert_array_equal(got, source.value(addends[index]))
    predicted, counted = (dist.load(name)["ranks"] for name in ("report.json", "stats.json"))
    for key in ("sent_bytes", "received_bytes", ACROSS):
        assert column(counted, key) == column(predicted, key)
    assert max(column(counted, "scratch_bytes")) <= 8192
    assert sum(column(counted, ACROSS)) == round(sum(m[2] for m in MOVES) * inputs[0].nbytes)
    total = round(sum(m[3] for m in MOVES) * inputs[0].nbytes)
    assert sum(column(counted, "received_bytes")) == total


@pytest.mark.parametrize(("source", "target", "across", "total", "op"), MOVES)
def test_a_collective_stays_where_it_does_as_well(dist, source, target, across, total, op):
    rows = predict(dist, (60, 48), (source, target), 3)
    assert rows[0]["ops"] == {f"dist.{op}": 1}
    assert sum(column(rows, ACROSS)) == round(across * 60 * 48 * 4)
    assert sum(column(rows, "received_bytes")) == round(total * 60 * 48 * 4)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (on(0, [16], S0), on(0, [16], R)),
        (on(0, [1], R), on(8, [8], R)),
        (on(0, [16], S0), on(16, [4, 4], R, S1)),
        (on(0, [3], S1), on(8, [8, 2], R, S0)),
        (on(0, [16], P), on(16, [16], R)),
    ],
)
def test_a_nodes_ranks_share_the_entering(dist, source, target):
    rows = predict(dist, (1001, 512), (source, target), 8)
    entered = np.array(column(rows, ACROSS))[list(target.ranks)].reshape(-1, 8)
    assert (entered.max(axis=1) <= 1.5 * entered.mean(axis=1)).all()


def test_one_holder_does_not_serve_every_node(dist):
    rows = predict(dist, ("?", 64), (on(0, [1], R), on(4, [256], R)), 4)
    assert sum(column(rows, ACROSS)) == 64 * 64 * 4
    assert max(column(rows, "sent_bytes")) <= 2 * 64 * 4


def test_nccl_keeps_its_ring_over_many_nodes(dist):
    move, size = (on(0, [64], S0), on(0, [64], R)), 64 * 8 * 4
    assert sum(column(predict(dist, (64, 8), move, 4), ACROSS)) == 15 * size
    assert sum(column(predict(dist, (64, 8), move, 4, "standin"), ACROSS)) == 16 * size * 63 / 64
    assert sum(column(predict(dist, (64, 8), move, 8, "standin"), ACROSS)) == 7 * size


@pytest.mark.parametrize("tp", [1, 2, 8])
def test_many_ranks_take_few_routes(dist, tp):
    ranks, shape = 1024, (128256, 64)
    rows = predict(dist, shape, (on(0, [ranks], S0), on(0, [ranks // tp, tp], R, S0)), 8)
    assert sum(column(rows, ACROSS)) == (ranks // 8 - 1) * np.prod(shape) * 4
    assert (dist.folder / "program.distprog").stat().st_size < 1000 * ranks


def test_only_a_program_with_nodes_counts_them(dist):
    text = oracle.reshard_program((4,), "f32", (on(0, [2], S0), on(0, [2], R)))
    dist.evaluate(text, [np.zeros(4, np.float32)])
    assert all(ACROSS not in dist.load(name)["ranks"][0] for name in ("report.json", "stats.json"))
    refusal = dist.tool("dist-compile", "program.mlir", "--ranks-per-node=0", status=2)
    assert "--ranks-per-node" in refusal.stderr
