#!/usr/bin/env python3
"""Times the nccl back end beside plain copies, direct NCCL calls and PyTorch, on two ranks.

It times packing, the host's cost for a call, and whole moves. One card does for the first two; on
one card the moves go through sockets. docs/benchmarks.md describes the method.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from cells import Cell, all_cells, peer_arguments
from gpu_cases import chain_of_calls, packs
from launch import ROOT, gpurun, output_of
from reshard import print_table, show_progress, time_backend

PACK_TARGET, CALL_TARGET_MICROSECONDS = 1.25, 10
Samples = dict[str, dict[str, list[float]]]  # by row, and then by contender
Medians = dict[str, dict[str, float]]


def time_program(
    mode: str, texts: list[str], folder: Path, options: argparse.Namespace
) -> dict[str, list[float]]:
    sources, program = [folder / f"{i}.mlir" for i in range(len(texts))], folder / "a.distprog"
    for source, text in zip(sources, texts, strict=True):
        source.write_text(text)
    output_of([options.build / "bin/dist-compile", *sources, "--target=cuda", "-o", program])
    timer = options.build / "test/bin/time_gpu"
    printed = output_of([*gpurun.command_for(2), timer, mode, program, options.samples])
    return json.loads(printed.splitlines()[-1])


def time_torch(cells: list[Cell], options: argparse.Namespace) -> dict[str, list[float]]:
    usable = f"import torch; assert torch.{options.torch_device}.is_available()"
    if subprocess.run([options.torch_python, "-c", usable], capture_output=True).returncode:
        print(f"PyTorch is left out: {options.torch_python} has none that sees a GPU.\n")
        return {}
    fields, seconds = peer_arguments(cells, options.seconds)
    command = [options.torch_python, "-B", Path(__file__).with_name("peer_torch_gpu.py"), fields]
    flags = [f"--device={options.torch_device}", f"--shrink={options.shrink}"]
    flags += [f"--samples={options.samples}", f"--seconds={seconds}"]
    return json.loads(output_of([*gpurun.command_for(2), *command, *flags]).splitlines()[-1])


def measure(cells: list[Cell], options: argparse.Namespace) -> Medians:
    samples: Samples = {}
    with tempfile.TemporaryDirectory() as name:
        for pack in packs(options.shrink):
            show_progress(pack.name)
            samples[pack.name] = time_program("pack", [pack.mlir()], Path(name), options)
        chains = [chain_of_calls(rank) for rank in range(2)]
        samples["calls"] = time_program("calls", chains, Path(name), options)
        for cell in cells:
            show_progress(cell.name)
            times = time_backend(cell, "nccl", Path(name), options)
            samples[cell.name] = {"Dist": times.pop("nccl")} | times
    show_progress("")
    for row, peer_times in time_torch(cells, options).items():
        samples[row]["PyTorch"] = peer_times
    return {
        row: {name: statistics.median(times) for name, times in contenders.items()}
        for row, contenders in samples.items()
    }


def print_rows(title: str, rows: list[str], medians: Medians) -> None:
    """Each rival's column is followed by Dist's time over its own."""
    rivals = [*dict.fromkeys(name for row in rows for name in medians[row] if name != "Dist")]
    table = [[title, "Dist", *(text for name in rivals for text in (name, "Dist over it"))]]
    for row in rows:
        times = medians[row]
        table.append([row, f"{times['Dist']:.1f}"])
        for name in rivals:
            timed = name in times
            table[-1] += (
                [f"{times[name]:.1f}", f"{times['Dist'] / times[name]:.2f}"] if timed else ["", ""]
            )
    print_table(table)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default=ROOT / "build", help="the build directory")
    add("--moves", default="", metavar="REGEX", help="the moves to time, such as S1-R/1MiB")
    add("--samples", type=int, default=20, help="of each pack, and of the calls (default 20)")
    add("--seconds", type=float, default=0.3, help="for each move (default 0.3)")
    add("--shrink", type=int, default=1, help="divides the packed tensors' first dim")
    add("--torch-python", default=sys.executable, help="a Python that has PyTorch")
    add("--torch-device", default="cuda", choices=["cuda", "cpu"], help=argparse.SUPPRESS)
    add("--json", type=Path, metavar="F.json", help="write the medians, in microseconds")
    add("--strict", action="store_true", help="exit with 1 if a target is missed")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    if not gpurun.card_count():
        sys.exit("CUDA shows no GPU")
    cells = [cell for cell in all_cells(gpu=True) if re.search(options.moves, cell.name)]
    medians = measure(cells, options)
    packed = [pack.name for pack in packs(options.shrink)]
    print_rows("Packing, µs on the GPU", packed, medians)
    print_rows("An allreduce, µs on the host", ["calls"], medians)
    through = "sockets, on one card" if gpurun.card_count() == 1 else "two cards"
    print_rows(f"Moves through {through}, µs", [cell.name for cell in cells], medians)
    missed = [row for row in packed if medians[row]["Dist"] > PACK_TARGET * medians[row]["copy"]]
    slow_calls = medians["calls"]["Dist"] > CALL_TARGET_MICROSECONDS
    print(f"Over {PACK_TARGET} times a copy: {', '.join(missed) or 'none'}")
    print(f"At most {CALL_TARGET_MICROSECONDS} µs a call: {'MISSED' if slow_calls else 'holds'}")
    if options.json:
        options.json.write_text(json.dumps(medians, indent=1) + "\n")
    return int(options.strict and (bool(missed) or slow_calls))


if __name__ == "__main__":
    sys.exit(main())
