#!/usr/bin/env python3
"""Times saving and loading checkpoints of many small tensors. Exits with 1 unless it is linear."""

import argparse
import resource
import sys
import tempfile
from pathlib import Path

from footprint import layout, measure
from launch import ROOT

COUNTS = (4_500, 45_000)
# Ten times the tensors may cost this many times the time, caches being what they are.
MOST_GROWTH = 20
# Each job needs the files of those before it. The first is the cost of a run with no checkpoint.
JOBS = {
    "run": "--random-inputs",
    "save": "--random-inputs --save-params={0}/w.safetensors",
    "load": "--params={0}/w.safetensors",
    "load and save": "--params={0}/w.safetensors --save-params={0}/copy.safetensors",
    "load and save in place": "--params={0}/w.safetensors --save-params={0}/w.safetensors",
    "save shards": "--random-inputs --save-shards={0}/shards",
    "load shards": "--params={0}/shards",
}


def state_dict(count: int) -> str:
    """Takes and returns `count` named tensors, which two ranks share."""
    tensor, rows = "tensor<4x4xf32>", layout("x = 2", "shard(0)")
    named = [
        f'{tensor} {{dist.name = "model.layers.{i}.weight", dist.layout = #rows}}'
        for i in range(count)
    ]
    arguments = ", ".join(f"%x{i}: {entry}" for i, entry in enumerate(named))
    values = ", ".join(f"%x{i}" for i in range(count))
    return f"""#rows = {rows}
        func.func @main({arguments}) -> ({", ".join(named)}) {{
          return {values} : {", ".join([tensor] * count)}
        }}"""


def processor_seconds() -> float:
    """Of the commands that have ended. Waiting for the disk would only blur the growth."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_jobs(tools: Path, count: int, jobs: list[str], repeats: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "p.mlir"), Path(folder, "p.distprog")
        source.write_text(state_dict(count))
        measure(tools / "dist-compile", source, "-o", program)

        def seconds(job: str) -> float:
            flags = [flag.format(folder) for flag in JOBS[job].split()]
            before = processor_seconds()
            measure(tools / "dist-run", program, *flags)
            return processor_seconds() - before

        return {job: min(seconds(job) for _ in range(repeats)) for job in jobs}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build" / "bin")
    parser.add_argument("--repeat", type=int, default=3, help="keep the fastest of this many runs")
    parser.add_argument("--until", choices=JOBS, default=[*JOBS][-1], help="the last job to time")
    args = parser.parse_args()
    jobs = [*JOBS][: [*JOBS].index(args.until) + 1]
    few, many = (time_jobs(args.bin, count, jobs, args.repeat) for count in COUNTS)
    print(f"{'Tensors':<24}{COUNTS[0]:>9,}{COUNTS[1]:>9,}")
    for job in jobs:
        print(f"{job:<24}{few[job]:>7.2f} s{many[job]:>7.2f} s{many[job] / few[job]:>7.1f}x")
    return int(any(many[job] > MOST_GROWTH * few[job] for job in jobs))


if __name__ == "__main__":
    sys.exit(main())
