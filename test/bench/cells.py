"""The cells of the reshard benchmark: which matrix makes which move, and what it holds."""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

MOVES = ["P-R", "S0-R", "S1-R", "S0-S1", "P-S0"]
PLACEMENTS = {"P": "partial(sum)", "R": "replicate", "S0": "shard(0)", "S1": "shard(1)"}
# Rows, columns and element type of the whole matrix.
SIZES = {
    "4KiB": (32, 32, "f32"),
    "1MiB": (512, 512, "f32"),
    "64MiB": (4096, 4096, "f32"),
    "64MiB-bf16": (4096, 8192, "bf16"),
}
BATCH_SECONDS = 0.002
FEWEST_SAMPLES = 5


@dataclass(frozen=True)
class Cell:
    move: str
    size: str
    rows: int
    columns: int
    element: str
    ranks: int = 2

    @property
    def name(self) -> str:
        return f"{self.move}/{self.size}"

    @property
    def source(self) -> str:
        return self.move.split("-")[0]

    @property
    def destination(self) -> str:
        return self.move.split("-")[1]

    def mlir(self) -> str:
        tensor = f"tensor<{self.rows}x{self.columns}x{self.element}>"
        mesh = f"#dist.mesh<[x = {self.ranks}]>"
        source, destination = (
            f"{tensor} to #dist.layout<{mesh}, [{PLACEMENTS[placement]}]>"
            for placement in (self.source, self.destination)
        )
        return (
            f"func.func @main(%x: {tensor}) -> {tensor} {{\n"
            f"  %0 = dist.shard_tensor %x : {source}\n"
            f"  %1 = dist.reshard %0 : {destination}\n"
            f"  return %1 : {tensor}\n}}\n"
        )

    def addends(self) -> list[Any]:
        """The matrix's terms as float32 NumPy arrays, by the formula in stage.c."""
        import numpy as np  # only the peers' environment need have it

        hashes = np.arange(self.rows * self.columns, dtype=np.uint32) * np.uint32(2654435761)
        hashes = hashes.reshape(self.rows, self.columns)
        terms = range(self.ranks if self.source == "P" else 1)
        return [((hashes + np.uint32(t * 0x9000000)) >> 27).astype(np.float32) - 16 for t in terms]


def all_cells(gpu: bool) -> list[Cell]:
    cells = [Cell(move, size, *matrix) for size, matrix in SIZES.items() for move in MOVES]
    if gpu:
        # No traffic: each rank packs half of the columns.
        return [*cells, Cell("R-S1", "64MiB", *SIZES["64MiB"])]
    cells += [Cell(move, "narrow", 4 << 20, 4, "f32") for move in ("S1-R", "S0-S1")]
    return [*cells, Cell("P-R", "64-ranks", *SIZES["4KiB"], ranks=64)]


def peer_arguments(cells: list[Cell], seconds: float) -> list[str]:
    return [json.dumps([asdict(cell) for cell in cells]), str(seconds)]


def read_peer_arguments() -> tuple[list[Cell], float]:
    return [Cell(**fields) for fields in json.loads(sys.argv[1])], float(sys.argv[2])


def sample(
    call: Callable[[], object], seconds: float, largest: Callable[[float], float] = float
) -> list[float]:
    """Microseconds for a call, taken as time_move.c takes them.

    `largest` gives the largest of all processes' numbers, and is a barrier.
    """

    def time_batch(calls: int) -> float:
        largest(0)
        start = time.perf_counter()
        for _ in range(calls):
            call()
        return largest(time.perf_counter() - start)

    calls = 1
    time_batch(1)
    while min(time_batch(calls), time_batch(calls)) < BATCH_SECONDS:
        calls *= 2
    samples: list[float] = []
    start = time.perf_counter()
    while len(samples) < FEWEST_SAMPLES or largest(time.perf_counter() - start) < seconds:
        samples.append(1e6 * time_batch(calls) / calls)
    return samples
