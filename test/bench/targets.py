"""The speed targets, each judged on the medians of one run."""

import re
import statistics
from dataclasses import dataclass

# Cell name -> contender -> median microseconds.
Medians = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Target:
    """Bounds `first` / `second` over the cells that match; or `first` alone, in microseconds."""

    text: str
    cells: str
    first: str
    second: str | None
    at_most: float = 0
    at_least: float = 0
    geometric_mean: bool = False
    allowance_us: float = 0

    def figures(self, medians: Medians) -> dict[str, float]:
        return {
            name: (times[self.first] - self.allowance_us) / times.get(self.second or "", 1)
            for name, times in medians.items()
            if re.search(self.cells, name) and {self.first, self.second} <= {*times, None}
        }

    def verdict(self, medians: Medians) -> tuple[bool, str] | None:
        """Whether it holds, and the deciding figure; None if none of its cells was timed."""
        figures = self.figures(medians)
        if not figures:
            return None
        worst = (max if self.at_most else min)(figures, key=lambda name: figures[name])
        figure, place = figures[worst], f"at {worst}"
        if self.geometric_mean:
            figure, place = statistics.geometric_mean(figures.values()), f"of {len(figures)} cells"
        holds = figure <= self.at_most if self.at_most else figure >= self.at_least
        return holds, f"{figure:.2f}x {place}" if self.second else f"{figure:.0f} µs"


TARGETS = [
    Target("local within 2x of memcpy, 64 MiB copies", "^S.*/64MiB", "local", "memcpy", 2),
    Target("local within 3x of memcpy, 64 MiB reductions", "^P.*/64MiB", "local", "memcpy", 3),
    Target("local within 1.25x of the floor at 64 MiB", "/64MiB", "local", "floor", 1.25),
    Target("local within 3x of the floor on narrow boxes", "/narrow", "local", "floor", 3),
    Target("local never over 1.05x JAX's time", "iB", "local", "JAX", 1.05),
    Target(
        "local 3x as fast as JAX, geometric mean",
        "iB",
        "JAX",
        "local",
        at_least=3,
        geometric_mean=True,
    ),
    Target("a 4 KiB allreduce on 64 local ranks under 2 ms", "/64-ranks", "local", None, 2000),
    Target("mpi 2.5x as fast as DTensor at 64 MiB", "/64MiB", "DTensor", "mpi", at_least=2.5),
    Target("mpi 8x as fast as DTensor at 1 MiB", "/1MiB", "DTensor", "mpi", at_least=8),
    Target("mpi 100x as fast as DTensor at 4 KiB", "/4KiB", "DTensor", "mpi", at_least=100),
    Target(
        "mpi within 1.05x of plain MPI, plus 1 µs", "", "mpi", "plain MPI", 1.05, allowance_us=1
    ),
    Target(
        "mpi 1.3x as fast as plain MPI, 64 MiB reductions",
        "^P.*/64M",
        "plain MPI",
        "mpi",
        at_least=1.3,
    ),
    Target("packing at 80% of cudaMemcpy's speed", "", "cudaMemcpy", "nccl", at_least=0.8),
    Target("nccl at 95% of the speed of direct calls", "", "plain NCCL", "nccl", at_least=0.95),
]
