"""Random small graphs under random layouts give NumPy's values, and propagate to a fixed point."""

import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from every_op import RECIPES, OpTour, add_on_partials
from graphs import Graph, MergedChain, WithOptions
from harness import ROOT
from kernel_program import compare
from scalar_ops import USES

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


@pytest.mark.parametrize("seed", range(QUICK_SEEDS))
def test_shards_with_options(dist, seed):
    check(dist, seed, WithOptions)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Graph, MergedChain, WithOptions])
def test_many_more_graphs(dist, kind):
    for seed in range(QUICK_SEEDS, ALL_SEEDS):
        check(dist, seed, kind)


@pytest.mark.parametrize("kind", [Graph, WithOptions])
def test_a_second_run_changes_nothing(dist, kind):
    programs = (kind(seed, all_placed=seed % 2 == 0).grow(12)[0] for seed in range(300))
    dist.write("graphs.mlir", "// -----\n".join(programs))
    once = dist.tool("dist-opt", "graphs.mlir", "--split-input-file", "--dist-propagate")
    twice = dist.tool("dist-opt", "graphs.mlir", "--split-input-file", *["--dist-propagate"] * 2)
    assert once.stdout.count("func.func") == 300
    assert once.stdout == twice.stdout


# ---- Every op ----

TOURS = 24  # programs that share out the ops


def check_tour(dist, seed):
    tour = OpTour(seed)
    names = random.Random(seed // TOURS).sample(sorted(RECIPES), len(RECIPES))
    with np.errstate(over="ignore", invalid="ignore"):
        for name in names[seed % TOURS :: TOURS]:
            tour.visit(name)
    run_tour(dist, tour, f"{seed=}")


def run_tour(dist, tour, label):
    outputs = [f"--output=output{i}.npy" for i in range(len(tour.results))]
    dist.run(dist.compile(tour.program()), *input_flags(dist, tour), *outputs)
    for i, (value, expected, ulps) in enumerate(tour.results):
        actual = dist.load(f"output{i}.npy")
        assert actual.shape == expected.shape
        with np.errstate(all="ignore"):
            compare(actual, expected, ulps, None, f"{label}, {value.name}")


@pytest.mark.parametrize("seed", range(TOURS))
def test_every_op_under_random_layouts(dist, seed):
    check_tour(dist, seed)


@pytest.mark.slow
def test_many_more_tours(dist):
    for seed in range(TOURS, 40 * TOURS):
        check_tour(dist, seed)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_every_scalar_op_on_partials(dist):
    tour = OpTour(0)
    tour.result_layout = lambda value: None
    wide = [use for use in USES if set(use.operands) <= {"f32", "i32", "i1"}]
    for use in {(use.name, use.operands[-1]): use for use in wide}.values():
        add_on_partials(tour, use)
    run_tour(dist, tour, "program.mlir")


def ops_of_dialect(dist, dialect):
    """From the headers of the MLIR that Dist was built with."""
    cache = (dist.build / "CMakeCache.txt").read_text()
    prefix = Path(re.search(r"^MLIR_DIR:\w+=(.+)", cache, re.MULTILINE)[1]).parents[2]
    headers = prefix.glob(f"include/mlir/Dialect/{dialect.title()}/IR/*Ops.h.inc")
    text = "".join(header.read_text() for header in headers)
    return set(re.findall(rf'StringLiteral\("({dialect}\.\w+)"', text))


def test_the_tours_have_the_ops_that_the_manual_lists(dist):
    manual = (ROOT / "docs/kernels.md").read_text()
    table = manual.partition("| Dialect | Ops |")[2].partition("\n\n")[0]
    listed = set()
    for first, text in re.findall(r"^\| (.+?) \| (.+) \|$", table, re.MULTILINE):
        dialects = re.findall(r"`(\w+)`", first)
        names = re.findall(r"`([\w.]+)`", re.split(r"\. | between ", text)[0])
        named = {".".join([*dialects[:1], name]) for name in names}
        if text.startswith("All ops"):
            listed |= set().union(*(ops_of_dialect(dist, name) for name in dialects)) - named
        else:
            listed |= named
    assert listed == RECIPES.keys()
