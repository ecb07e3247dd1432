#!/usr/bin/env python3
"""Checks --max-scratch against the peak resident memory of reshards of a 2 GiB tensor.

A process's peak, less that of the same reshard of a tiny tensor and less its own source and
destination pieces, is what the reshard took. Exits with 1 if that is over the limit.
"""

import argparse
import contextlib
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from footprint import MIB, layout, measure, program
from launch import ROOT, mpirun

RANKS = 2
COLUMNS = 16384
# The peak also moves with Open MPI's own buffers and with thread stacks.
NOISE_BYTES = MIB
MOVES = [("shard(0)", "shard(1)"), ("shard(1)", "replicate"), ("partial(sum)", "shard(1)")]


def watch_peak(*command: object) -> int:
    """The highest peak resident bytes of any dist-run that the command is or starts.

    wait4 cannot tell: it counts mpirun too, and what a child inherited from this process.
    """
    largest = 0
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL) as job:
        while job.poll() is None:
            with contextlib.suppress(OSError):
                lists = Path(f"/proc/{job.pid}/task").glob("*/children")
                for pid in [job.pid, *(child for at in lists for child in at.read_text().split())]:
                    status = Path(f"/proc/{pid}/status").read_text()
                    found = re.search(r"^Name:\s+dist-run$.*^VmHWM:\s+(\d+)", status, re.M | re.S)
                    largest = max(largest, 1024 * int(found[1]) if found else 0)
            time.sleep(0.002)
    if job.returncode or not largest:
        sys.exit(f"{command} failed, or ended before it was seen")
    return largest


def peak(args: argparse.Namespace, move: tuple[str, str], rows: int, backend: str, cap: int) -> int:
    """The peak resident bytes of one process, beyond its ranks' pieces."""
    source, destination = (layout(f"x = {RANKS}", placement) for placement in move)
    with tempfile.TemporaryDirectory() as folder:
        text, compiled = Path(folder) / "move.mlir", Path(folder) / "move.distprog"
        text.write_text(program([(f"tensor<{rows}x{COLUMNS}xf32>", source, destination)]))
        measure(args.bin / "dist-compile", text, "--max-scratch", cap, "-o", compiled)
        launcher = mpirun(RANKS) if backend == "mpi" else []
        # Repeats keep the run of a tiny tensor alive for long enough to be watched.
        repeats = 5000 if rows == RANKS and backend == "local" else 1
        flags = ["--backend", backend, "--random-inputs", "--repeat", repeats]
        largest = watch_peak(*launcher, args.bin / "dist-run", compiled, *flags)
    whole = rows * COLUMNS * 4
    pieces = sum(whole // RANKS if placement.startswith("shard") else whole for placement in move)
    return largest - pieces * (RANKS if backend == "local" else 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build" / "bin")
    parser.add_argument("--mib", type=int, default=2048, help="the tensor's size")
    parser.add_argument("--caps", type=int, nargs="+", default=[64, 1], help="limits, in MiB")
    args = parser.parse_args()
    rows = args.mib * MIB // (COLUMNS * 4)
    held = True
    print(f"{'reshard':<28}{'back end':<10}{'--max-scratch':>14}{'taken by a rank':>18}")
    for move in MOVES:
        for backend in ("local", "mpi"):
            for cap in args.caps:
                large, tiny = (peak(args, move, n, backend, cap * MIB) for n in (rows, RANKS))
                taken = (large - tiny) / (RANKS if backend == "local" else 1)
                fits = taken <= cap * MIB + NOISE_BYTES
                held &= fits
                print(
                    f"{' to '.join(move):<28}{backend:<10}{cap:>10} MiB{taken / MIB:>14.1f} MiB"
                    + ("" if fits else "  OVER"),
                    flush=True,
                )
    return int(not held)


if __name__ == "__main__":
    sys.exit(main())
