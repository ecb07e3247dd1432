"""A seeded property test: any layout reaches any other with its value intact, on every back end.

A third of the programs give their shards options, and half know of nodes. Several pairs share a
program, which exercises buckets and saves launches. Set DIST_TEST_SEEDS to try more than the
default number of programs.
"""

import os

import numpy as np
import oracle
import pytest

SEEDS = int(os.environ.get("DIST_TEST_SEEDS", "40"))
# Starting processes costs far more than starting threads.
SEEDS_FOR_PROCESSES = max(1, SEEDS // 4)
RELATIVE_ERROR = {"f64": 1e-14, "f32": 1e-6, "f16": 4e-3, "bf16": 3e-2}


class Case:
    def __init__(self, seed, most_ranks):
        self.rng = rng = np.random.default_rng(seed)
        self.element = list(oracle.DTYPES)[seed % len(oracle.DTYPES)]
        dims = rng.choice(5, p=[0.05, 0.2, 0.4, 0.25, 0.1])
        self.shape = tuple(int(rng.choice([1, 2, 3, 5, 8, 12, 17, 24])) for _ in range(dims))
        if dims and rng.random() < 0.05:
            self.shape = (0, *self.shape[1:])
        world = int(rng.integers(2, most_ranks + 1))
        self.moves = [
            tuple(oracle.random_layout(rng, dims, self.element, world) for _ in range(2))
            for _ in range(rng.integers(1, 9))
        ]
        if seed % 3 == 0:
            self.moves = [
                tuple(oracle.with_options(rng, layout, self.shape) for layout in move)
                for move in self.moves
            ]
        self.ranks = 1 + max(rank for move in self.moves for side in move for rank in side.ranks)
        self.text = oracle.reshard_program(self.shape, self.element, *self.moves)
        self.flags = ["--max-scratch=4096"] if rng.random() < 0.4 else []
        self.is_tight = bool(self.flags)
        self.flags += [f"--ranks-per-node={rng.integers(2, 5)}"] * (seed % 2)

    def draw(self, source, destination):
        if source.kinds or destination.kinds:
            return oracle.random_addends(self.rng, self.shape, self.element, source)
        return oracle.random_bits(self.rng, self.shape, self.element)

    def check(self, got, expected, move):
        context = f"{move[0]} -> {move[1]}"
        kinds = move[0].kinds + move[1].kinds
        assert got.shape == expected.shape, context
        if not kinds or not oracle.is_float(self.element):
            assert got.tobytes() == expected.tobytes(), context
            return
        got, expected = got.astype(np.float64), expected.astype(np.float64)
        scale = np.abs(expected).max(initial=4)
        slack = RELATIVE_ERROR[self.element] * scale if "avg" in kinds else 0
        np.testing.assert_allclose(got, expected, rtol=0, atol=slack, err_msg=context)


@pytest.mark.parametrize(
    ("backend", "seed"),
    [("local", seed) for seed in range(SEEDS)]
    + [
        (backend, 1000 * number + seed)
        for number, backend in enumerate(["mpi", "standin", "gpu"], 1)
        for seed in range(SEEDS_FOR_PROCESSES)
    ],
)
def test_every_rank_gets_its_piece(dist, backend, seed):
    case = Case(seed, {"local": 12, "gpu": 2}.get(backend, 6))
    dist.require(backend, case.ranks)
    program = dist.compile(case.text, "--report=report.json", *case.flags, backend=backend)
    addends = [case.draw(*move) for move in case.moves]
    for index, (source, _) in enumerate(case.moves):
        for rank, piece in source.split(addends[index]).items():
            dist.write(f"in/arg{index}.rank{rank}.npy", piece)

    flags = ["--input-shards=in", "--output-shards=out", "--stats=stats.json"]
    flags += [f"--output=whole{index}.npy" for index in range(len(case.moves))]
    dist.run(program, *flags, backend=backend, ranks=case.ranks)

    for index, move in enumerate(case.moves):
        source, destination = move
        expected = source.value(addends[index])
        pieces = {
            rank: dist.load(f"out/result{index}.rank{rank}.npy") for rank in destination.ranks
        }
        case.check(destination.value(destination.join(pieces, case.shape)), expected, move)
        case.check(dist.load(f"whole{index}.npy"), expected, move)
    assert len(list(dist.folder.glob("out/*"))) == sum(len(move[1].ranks) for move in case.moves)

    predicted, counted = (dist.load(name)["ranks"] for name in ("report.json", "stats.json"))
    for key in ("rank", "sent_bytes", "received_bytes", "received_across_nodes_bytes", "ops"):
        assert [row.get(key) for row in counted] == [row.get(key) for row in predicted]
    assert not case.is_tight or max(row["scratch_bytes"] for row in counted) <= 4096


@pytest.mark.parametrize("seed", range(5000, 5000 + SEEDS // 2))
def test_whole_tensors_come_back_unchanged(dist, seed):
    case = Case(seed, 12)
    whole = oracle.Layout([1], oracle.Replicate())
    inputs = [oracle.random_addends(case.rng, case.shape, case.element, whole) for _ in case.moves]
    outputs = dist.evaluate(case.text, inputs, *case.flags, results=len(inputs))
    for got, expected, move in zip(outputs, inputs, case.moves, strict=True):
        assert got.dtype == expected.dtype
        case.check(got, expected, move)
