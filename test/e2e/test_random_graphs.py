"""Random small graphs under random layouts give NumPy's values, and propagate to a fixed point."""

import shutil

import numpy as np
import pytest
from graphs import Graph, MergedChain

QUICK_SEEDS, ALL_SEEDS = 40, 1000


def input_flags(dist, graph):
    """Shards where every layout is known, so that each addend of a partial is a real one."""
    if not graph.all_placed:
        arrays = (argument.value.array for argument in graph.arguments)
        return [f"--input={dist.write(f'input{i}.npy', x)}" for i, x in enumerate(arrays)]
    shutil.rmtree(dist.folder / "shards", ignore_errors=True)
    for i, argument in enumerate(graph.arguments):
        for rank, piece in argument.layout.split(argument.addends).items():
            dist.write(f"shards/arg{i}.rank{rank}.npy", piece)
    return ["--input-shards=shards"]


def check(dist, seed, kind=Graph):
    graph = kind(seed, all_placed=seed % 2 == 0)
    text, expected = graph.grow(4 + seed % 9)
    outputs = [f"--output=output{i}.npy" for i in range(len(expected))]
    dist.run(dist.compile(text, name=f"seed{seed}"), *input_flags(dist, graph), *outputs)
    for i, wanted in enumerate(expected):
        actual = dist.load(f"output{i}.npy")
        # Only softmax and averages round, and a tolerance this small lets no integer differ.
        tolerance = 1e-10 * np.abs(wanted.astype(float)).max(initial=1)
        np.testing.assert_allclose(actual, wanted, 0, tolerance, err_msg=f"{seed=}", strict=True)


@pytest.mark.parametrize("seed", range(QUICK_SEEDS))
def test_values_match_numpy(dist, seed):
    check(dist, seed)


@pytest.mark.parametrize("seed", range(QUICK_SEEDS))
def test_chains_on_merged_dims(dist, seed):
    check(dist, seed, MergedChain)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Graph, MergedChain])
def test_many_more_graphs(dist, kind):
    for seed in range(QUICK_SEEDS, ALL_SEEDS):
        check(dist, seed, kind)


def test_a_second_run_changes_nothing(dist):
    programs = (Graph(seed, all_placed=seed % 2 == 0).grow(12)[0] for seed in range(300))
    dist.write("graphs.mlir", "// -----\n".join(programs))
    once = dist.tool("dist-opt", "graphs.mlir", "--split-input-file", "--dist-propagate")
    twice = dist.tool("dist-opt", "graphs.mlir", "--split-input-file", *["--dist-propagate"] * 2)
    assert once.stdout.count("func.func") == 300
    assert once.stdout == twice.stdout
