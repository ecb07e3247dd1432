#!/usr/bin/env python3
"""Times reshards on Dist's back ends beside memcpy, a plain loop, plain MPI, JAX and DTensor.

Every result is checked. Prints the medians and each target's verdict; docs/benchmarks.md
describes the method.

  reshard.py                                  everything, installing the peers for this run
  reshard.py --peers-env ~/peers              keeps the peers there between runs
  reshard.py --only 'P-R/64MiB$' --run local  one cell on one back end
"""

import argparse
import collections
import contextlib
import json
import re
import statistics
import sys
import tempfile
from pathlib import Path

import chart
from cells import SIZES, Cell, all_cells, peer_arguments
from launch import ROOT, gpurun, mpirun, output_of, peer_python
from targets import TARGETS, Medians

BACKENDS = ["local", "mpi", "nccl"]
PEERS = {"jax": "JAX", "dtensor": "DTensor"}
COLUMNS = ["memcpy", "floor", "local", "JAX", "mpi", "plain MPI", "DTensor"]
COLUMNS += ["nccl", "plain NCCL", "cudaMemcpy"]
RATIOS = [("local", "floor"), ("JAX", "local"), ("plain MPI", "mpi"), ("DTensor", "mpi")]
RATIOS += [("plain NCCL", "nccl")]


def show_progress(activity: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{activity}\033[K", end="", file=sys.stderr, flush=True)


def time_backend(
    cell: Cell, backend: str, folder: Path, options: argparse.Namespace
) -> dict[str, list[float]]:
    target = "cuda" if backend == "nccl" else "cpu"
    source = folder / f"{cell.move}.{cell.size}.mlir"
    program = source.with_suffix(f".{target}.distprog")
    if not program.exists():
        source.write_text(cell.mlir())
        output_of([options.build / "bin/dist-compile", source, "--target", target, "-o", program])
    launcher = {"mpi": mpirun(cell.ranks), "nccl": gpurun.command_for(cell.ranks)}.get(backend, [])
    timer = options.build / "test/bin/time_move"
    printed = output_of([*launcher, timer, program, cell.move, backend, options.seconds])
    return json.loads(printed.splitlines()[-1])


def time_peer(peer: str, python: Path, cells: list[Cell], seconds: float) -> dict[str, list[float]]:
    script = Path(__file__).with_name(f"peer_{peer}.py")
    cells = [cell for cell in cells if cell.size in SIZES]
    return json.loads(output_of([python, script, *peer_arguments(cells, seconds)]).splitlines()[-1])


def measure(cells: list[Cell], options: argparse.Namespace) -> Medians:
    """Each round visits every contender, so that a slow spell of the machine falls on all."""
    samples: dict[str, dict[str, list[float]]] = {
        cell.name: collections.defaultdict(list) for cell in cells
    }
    backends = [name for name in BACKENDS if name in options.run]
    peers = [name for name in PEERS if name in options.run]
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        python = stack.enter_context(peer_python(options.peers_env)) if peers else Path()
        for number in range(1, options.rounds + 1):
            for cell in cells:
                for backend in (name for name in backends if cell.ranks == 2 or name == "local"):
                    show_progress(f"round {number}: {backend} {cell.name}")
                    for name, times in time_backend(cell, backend, folder, options).items():
                        samples[cell.name][name] += times
            for peer in peers:
                show_progress(f"round {number}: {PEERS[peer]}")
                for name, times in time_peer(peer, python, cells, options.seconds).items():
                    samples[name][PEERS[peer]] += times
    show_progress("")
    return {
        cell: {name: statistics.median(times) for name, times in contenders.items()}
        for cell, contenders in samples.items()
    }


def print_table(rows: list[list[str]]) -> None:
    """As Markdown, so that it can go straight into the docs."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        padded = (text.ljust(width) for text, width in zip(row, widths, strict=True))
        print(f"| {' | '.join(padded)} |")
    print()


def print_report(medians: Medians) -> bool:
    """Returns whether all the targets that were timed hold."""
    timed = {name for times in medians.values() for name in times}
    columns = [name for name in COLUMNS if name in timed]
    ratios = [pair for pair in RATIOS if set(pair) <= timed]
    rows = [["Cell", *columns, *(f"{a} / {b}" for a, b in ratios)]]
    for cell, times in medians.items():
        row = [chart.duration(times[name]) if name in times else "" for name in columns]
        row += [f"{times[a] / times[b]:.2f}" if {a, b} <= {*times} else "" for a, b in ratios]
        rows.append([cell, *row])
    print_table(rows)

    verdicts = {t.text: verdict for t in TARGETS if (verdict := t.verdict(medians))}
    rows = [[text, figure, "holds" if ok else "MISSED"] for text, (ok, figure) in verdicts.items()]
    if rows:
        print_table([["Target", "Worst figure", "Verdict"], *rows])
    return all(holds for holds, _ in verdicts.values())


def contender_list(text: str) -> list[str]:
    for name in text.split(","):
        if name not in [*BACKENDS, *PEERS]:
            raise argparse.ArgumentTypeError(f"{name} is not one of {[*BACKENDS, *PEERS]}")
    return text.split(",")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--build", type=Path, default=ROOT / "build", help="the build directory")
    add("--only", default="", metavar="REGEX", help="the cells to time, such as S1-R/1MiB")
    add(
        "--run",
        type=contender_list,
        default="local,mpi,jax,dtensor",
        help="whom to time (default %(default)s); nccl needs a GPU",
    )
    add("--peers-env", type=Path, metavar="DIR", help="a virtual environment for the peers")
    add("--rounds", type=int, default=3, help="visits to each contender (default 3)")
    add("--seconds", type=float, default=0.3, help="for each visit to a cell (default 0.3)")
    add("--chart", type=Path, metavar="F.svg")
    add("--json", type=Path, metavar="F.json", help="write the medians, in microseconds")
    add("--strict", action="store_true", help="exit with 1 if a target is missed")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    cells = all_cells(gpu="nccl" in options.run)
    chosen = [cell for cell in cells if re.search(options.only, cell.name)]
    if not chosen:
        sys.exit(f"no cell matches; they are {', '.join(cell.name for cell in cells)}")
    medians = measure(chosen, options)
    holds = print_report(medians)
    if options.chart:
        options.chart.write_text(chart.svg(medians), encoding="utf-8")
    if options.json:
        options.json.write_text(json.dumps(medians, indent=1) + "\n")
    return int(options.strict and not holds)


if __name__ == "__main__":
    sys.exit(main())
