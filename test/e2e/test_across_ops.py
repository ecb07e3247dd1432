"""Folded and bucketed reshards keep their values, and take few ops."""

import numpy as np
import oracle
import pytest
from oracle import Layout, Partial, Replicate, Shard

FOUR, FIRST, GRID = [4], np.array([1]), [2, 2]

# Source, destination, and the one op that each rank needs for many such tensors.
FAMILIES = {
    "allreduce": (Layout(FOUR, Partial()), Layout(FOUR, Replicate()), "allreduce_sum"),
    "allgather": (Layout(FOUR, Shard(0)), Layout(FOUR, Replicate()), "allgather"),
    "reduce_scatter": (Layout(FOUR, Partial("max")), Layout(FOUR, Shard(1)), "reduce_scatter"),
    "alltoall": (Layout(FOUR, Shard(0)), Layout(FOUR, Shard(1)), "exchange"),
    "broadcast": (Layout(FIRST, Replicate()), Layout(FOUR, Replicate()), "exchange"),
    "reduce": (Layout(FOUR, Partial("avg")), Layout(FIRST, Replicate()), "exchange"),
    "reduce_pairs": (
        Layout(GRID, Shard(0), Partial()),
        Layout(np.array([1, 2]), Shard(0)),
        "exchange",
    ),
    "send": (Layout([2], Shard(0)), Layout(np.array([3, 2]), Shard(0)), "exchange"),
    "regrid": (Layout([3], Shard(0)), Layout(GRID, Shard(0), Shard(1)), "exchange"),
}


def program(moves, padded=False):
    """@main for (shape, element, source, destination) moves, as reshards or one padded bucket."""
    types = [oracle.tensor_type(shape, element) for shape, element, _, _ in moves]
    arguments = [f"%x{i}: {types[i]} {{dist.layout = {move[2]}}}" for i, move in enumerate(moves)]
    inputs, results = (", ".join(f"%{name}{i}" for i in range(len(moves))) for name in "xy")
    body = [f"%y{i} = dist.reshard %x{i} : {types[i]} to {move[3]}" for i, move in enumerate(moves)]
    if padded:
        layouts = ", ".join(str(move[3]) for move in moves)
        body = [f"{results} = dist.bucket {inputs} padded : {', '.join(types)} to {layouts}"]
    head = f"func.func @main({', '.join(arguments)}) -> ({', '.join(types)}) {{"
    return "\n".join([head, *body, f"return {results} : {', '.join(types)}", "}\n"])


def run_moves(dist, moves, *flags, backend="local", padded=False, dynamic=None):
    """Checks every rank's piece of every result, and returns the counted statistics."""
    rng = np.random.default_rng(0)
    ranks = 1 + max(rank for move in moves for side in move[2:] for rank in side.ranks)
    dist.require(backend, ranks)
    compiled = dist.compile(program(moves, padded), *flags, backend=backend)
    expected = []
    for index, (shape, element, source, _) in enumerate(moves):
        shape = [dynamic if size == "?" else size for size in shape]
        addends = oracle.random_addends(rng, shape, element, source)
        expected.append(source.value(addends))
        for rank, piece in source.split(addends).items():
            dist.write(f"in/arg{index}.rank{rank}.npy", piece)
    data = ["--input-shards=in", "--output-shards=out", "--stats=stats.json"]
    dist.run(compiled, *data, backend=backend, ranks=ranks)
    for index, (_, _, _, layout) in enumerate(moves):
        pieces = {rank: dist.load(f"out/result{index}.rank{rank}.npy") for rank in layout.ranks}
        got = layout.value(layout.join(pieces, expected[index].shape))
        np.testing.assert_array_equal(got, expected[index], err_msg=f"result {index}")
    return dist.load("stats.json")["ranks"]


def total(rows, key):
    return sum(row[key] for row in rows)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_bucket_is_one_op_and_moves_no_more(dist, family):
    source, destination, op = FAMILIES[family]
    moves = [((4 * (1 + i % 5), 8), "f32", source, destination) for i in range(20)]
    together = run_moves(dist, moves)
    assert [row["ops"] for row in together] == [{f"dist.{op}": 1}] * 4
    alone = run_moves(dist, moves, "--bucket-bytes=0")
    assert max(sum(row["ops"].values()) for row in alone) == 20
    assert total(together, "sent_bytes") == total(alone, "sent_bytes")
    assert max(row["sent_bytes"] for row in together) <= 2 * max(r["sent_bytes"] for r in alone)


def state_dict(count):
    """Tensors of every family, of even and uneven sizes and several types."""
    families = list(FAMILIES.values())
    return [
        ((4 + i % 7, 8), ["f32", "f64"][i % 2], *families[i % len(families)][:2])
        for i in range(count)
    ]


def test_a_state_dict_takes_a_few_ops(dist, backend):
    rows = run_moves(dist, state_dict(300), backend=backend)
    assert max(sum(row["ops"].values()) for row in rows) <= 8


def test_buckets_stop_at_their_size(dist):
    moves = [((16, 16), "f32", *FAMILIES["allreduce"][:2])] * 12
    rows = run_moves(dist, moves, "--bucket-bytes=4096")
    assert rows[0]["ops"] == {"dist.allreduce_sum": 3}


def test_the_scratch_limit_holds_for_a_bucket(dist, backend):
    two_steps = (Layout(GRID, Partial(), Shard(0)), Layout(GRID, Shard(1), Replicate()))
    moves = state_dict(60) + [((16, 16), "f32", *two_steps)] * 20
    rows = run_moves(dist, moves, "--max-scratch=4096", backend=backend)
    assert max(row["scratch_bytes"] for row in rows) <= 4096


@pytest.mark.parametrize("gathers", [True, False])
def test_a_padded_bucket_is_one_collective_for_uneven_pieces(dist, backend, gathers):
    grid = [3, 2]
    stored = Layout(grid, Shard(0, order=1), Shard(0))
    used = Layout(grid, Replicate() if gathers else Partial(), Shard(0))
    ends = (stored, used) if gathers else (used, stored)
    moves = [(shape, "f32", *ends) for shape in [(12, 3), (7, 5), (1,), (2, 2, 2), (0, 4)]]
    rows = run_moves(dist, moves, backend=backend, padded=True)
    op = "dist.allgather" if gathers else "dist.reduce_scatter"
    assert [row["ops"] for row in rows] == [{op: 1}] * 6


@pytest.mark.parametrize("columns", [3, 0])
@pytest.mark.parametrize("owner", [0, 2])
def test_a_rank_that_only_fills_learns_the_dynamic_size(dist, backend, owner, columns):
    ends = Layout(np.array([owner]), Replicate()), Layout([2], Partial())
    run_moves(dist, [(("?", columns), "f32", *ends)], backend=backend, dynamic=5)


@pytest.mark.parametrize("seed", range(12))
def test_a_tree_of_reshards_keeps_its_value(dist, seed):
    rng = np.random.default_rng(seed)
    tensor = "tensor<6x8xi32>"
    layouts = [oracle.random_layout(rng, 2, "i32", 6) for _ in range(4)]
    lines = [f"%v0 = dist.shard_tensor %x : {tensor} to {layouts[0]}"]
    for node in range(1, 14):
        parent, layout = rng.integers(node), layouts[rng.integers(4)]
        op = f"reshard %v{parent} : {tensor} to {layout}"
        lines.append(
            f"%v{node} = dist.{op if rng.random() < 0.85 else f'barrier %v{parent} : {tensor}'}"
        )
    results = ", ".join(f"%v{node}" for node in rng.integers(14, size=4))
    types = ", ".join([tensor] * 4)
    text = "\n".join(
        [
            f"func.func @main(%x: {tensor}) -> ({types}) {{",
            *lines,
            f"return {results} : {types}",
            "}",
        ]
    )
    x = rng.integers(-9, 9, (6, 8), np.int32)
    for got in dist.evaluate(text, [x], results=4):
        np.testing.assert_array_equal(got, x)
