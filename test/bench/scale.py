#!/usr/bin/env python3
"""Times the compiler on many ranks and many ops. Exits with 1 if a target is missed."""

import argparse
import sys
import tempfile
from pathlib import Path

from footprint import MIB, Footprint, layout, measure, program
from launch import ROOT

# Ten times the ops may cost this many times the time and memory.
MOST_GROWTH = 13


def llama_moves(dp: int, tp: int, layers: int = 32) -> list[tuple[str, str, str]]:
    """Llama-3-8B's weights, from FSDP over all ranks to Megatron's tensor parallelism."""
    rows, columns, whole = "shard(0)", "shard(1)", "replicate"
    layer = [
        ("4096x4096", rows),
        ("1024x4096", rows),
        ("1024x4096", rows),
        ("4096x4096", columns),
        ("14336x4096", rows),
        ("14336x4096", rows),
        ("4096x14336", columns),
        ("4096", whole),
        ("4096", whole),
    ]
    weights = [("128256x4096", rows), *layer * layers, ("4096", whole), ("128256x4096", rows)]
    fsdp = layout(f"fsdp = {dp * tp}", rows)
    return [
        (f"tensor<{shape}xbf16>", fsdp, layout(f"dp = {dp}, tp = {tp}", f"replicate, {placement}"))
        for shape, placement in weights
    ]


def best_of(repeats: int, *command: object) -> Footprint:
    return min((measure(*command) for _ in range(repeats)), key=lambda run: run.seconds)


def show(what: str, run: Footprint, note: str = "") -> None:
    print(f"{what:<58}{run.seconds:>6.2f} s{run.peak_bytes / MIB:>6.0f} MiB  {note}".rstrip())


def meets(what: str, run: Footprint, seconds: float) -> bool:
    show(what, run, f"{'under' if run.seconds < seconds else 'MISSES'} {seconds:g} s")
    return run.seconds < seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build" / "bin")
    parser.add_argument("--repeat", type=int, default=3, help="keep the fastest of this many runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "moves.mlir"

        def run(moves: list[tuple[str, str, str]], tool: str, *flags: str) -> Footprint:
            source.write_text(program(moves))
            output = Path(folder) / "output"
            return best_of(args.repeat, args.bin / tool, source, *flags, "-o", output)

        held = []
        wide = llama_moves(2048, 8)
        for name, move in [("rows", wide[1]), ("columns", wide[4])]:
            lowered = run([move], "dist-opt", "--dist-lower=cur-rank=777")
            held.append(meets(f"dist-opt, 1 rank of 16,384, FSDP to TP by {name}", lowered, 1))
        model = run(llama_moves(8, 8), "dist-compile")
        held.append(meets("dist-compile, Llama-3-8B's 291 weights, 64 ranks", model, 5))

        alone = layout("x = 1", "replicate")
        start = run([("tensor<f32>", alone, alone)], "dist-compile")
        show("dist-compile, a trivial program", start)
        small, large = (run(llama_moves(2, 4, layers), "dist-compile") for layers in (111, 1111))
    time = (large.seconds - start.seconds) / (small.seconds - start.seconds)
    memory = (large.peak_bytes - start.peak_bytes) / (small.peak_bytes - start.peak_bytes)
    held.append(max(time, memory) <= MOST_GROWTH)
    show("dist-compile, 1,002 weights, 8 ranks", small)
    show("dist-compile, 10,002 weights, 8 ranks", large)
    print(f"Beyond the trivial program, that is {time:.1f}x the time and {memory:.1f}x the memory.")
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
