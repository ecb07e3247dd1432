"""Times a model on Dist and on PyTorch with gloo, the same way: one thread for each rank."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import torch
import torch.distributed
from dist_tools import launcher
from one_host import FAIR_MALLOC

MIB = 1 << 20
PEER_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo", **FAIR_MALLOC}


@dataclass(frozen=True)
class Timing:
    milliseconds: float  # the median call, of the slowest rank
    peak_bytes: int  # of the largest process


def best(timings: Sequence[Timing]) -> Timing:
    """The fastest of several rounds, which is the one that other work disturbed least."""
    return min(timings, key=lambda timing: timing.milliseconds)


def time_dist(
    program: Path, backend: str, mesh: Mapping[str, int], options: Sequence[object]
) -> tuple[Timing, list[dict[str, int]]]:
    """Runs dist-run with `options`; returns its timing and each rank's stats."""
    with tempfile.TemporaryDirectory() as folder:
        stats, peaks = Path(folder, "stats.json"), Path(folder, "peaks")
        # GNU time forks from a small process; a child of Python would inherit Python's peak.
        command = [*launcher(backend, mesh), "time", "-a", "-o", peaks, "-f", "%M"]
        command += ["dist-run", program, "--backend", backend, "--stats", stats, *options]
        subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
        counted = json.loads(stats.read_text())
        peak = 1024 * max(map(int, peaks.read_text().split()))
    return Timing(counted["median_us"] / 1000, peak), counted["ranks"]


def time_peer(script: Path, ranks: int, options: Sequence[object]) -> Timing:
    """Runs a script that calls `join_peers` and `report_peer`, once for each rank."""
    with tempfile.TemporaryDirectory() as folder:
        shared = {**os.environ, **PEER_ENVIRONMENT, "PEER_FOLDER": folder, "WORLD_SIZE": str(ranks)}
        command = [sys.executable, str(script), *map(str, options)]
        processes = [
            subprocess.Popen(command, env={**shared, "RANK": str(rank)}) for rank in range(ranks)
        ]
        try:
            if any(process.wait() for process in processes):
                sys.exit(f"{script.name} failed")
        finally:
            for process in processes:
                process.kill()
        return Timing(**json.loads(Path(folder, "timing.json").read_text()))


def join_peers() -> None:
    torch.distributed.init_process_group(
        "gloo",
        init_method=Path(os.environ["PEER_FOLDER"], "store").as_uri(),
        rank=int(os.environ["RANK"]),
        world_size=int(os.environ["WORLD_SIZE"]),
    )


def resident_bytes(field: str = "VmRSS") -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(field))


def report_peer(call: Callable[[], object], repeats: int, unrelated_bytes: int = 0) -> NoReturn:
    """Times `call`, and exits. `unrelated_bytes` is memory not held against the peer."""
    durations = []
    for _ in range(repeats + 1):
        torch.distributed.barrier()
        start = time.perf_counter()
        call()
        durations.append(time.perf_counter() - start)
    worst = torch.tensor([*durations[1:], resident_bytes("VmHWM") - unrelated_bytes]).double()
    torch.distributed.all_reduce(worst, torch.distributed.ReduceOp.MAX)
    *seconds, peak = worst.tolist()
    if torch.distributed.get_rank() == 0:
        timing = {"milliseconds": 1000 * statistics.median(seconds), "peak_bytes": int(peak)}
        Path(os.environ["PEER_FOLDER"], "timing.json").write_text(json.dumps(timing))
    torch.distributed.barrier()
    # Gloo's threads sometimes abort the process while Python shuts down.
    os._exit(0)


def verdict(what: str, value: float, *, at_least: float = 0, at_most: float = torch.inf) -> bool:
    """Prints a figure against its target, and says whether it holds."""
    holds = at_least <= value <= at_most
    target = f"at least {at_least}" if at_least else f"at most {at_most}"
    print(f"{what}: {value:.2f} ({target}: {'holds' if holds else 'MISSED'})")
    return holds
