"""Runs a command for its time and peak memory, and writes the reshard programs to measure."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass

MIB = 1 << 20


@dataclass(frozen=True)
class Footprint:
    seconds: float
    peak_bytes: int  # resident, of the largest one process among the command and its descendants


def measure(*command: object) -> Footprint:
    """Runs a command and discards its standard output; a failure ends the benchmark."""
    words = [str(word) for word in command]
    start = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(words)} failed")
    return Footprint(time.perf_counter() - start, usage.ru_maxrss * 1024)


def layout(mesh: str, placements: str) -> str:
    return f"#dist.layout<#dist.mesh<[{mesh}]>, [{placements}]>"


def program(moves: Sequence[tuple[str, str, str]]) -> str:
    """@main, with an argument and a result for each (type, source, destination)."""
    types = ", ".join(tensor for tensor, _, _ in moves)
    arguments = ", ".join(f"%x{i}: {tensor}" for i, (tensor, _, _) in enumerate(moves))
    lines = [f"func.func @main({arguments}) -> ({types}) {{"]
    for i, (tensor, source, destination) in enumerate(moves):
        lines.append(f"  %a{i} = dist.shard_tensor %x{i} : {tensor} to {source}")
        lines.append(f"  %b{i} = dist.reshard %a{i} : {tensor} to {destination}")
    results = ", ".join(f"%b{i}" for i in range(len(moves)))
    return "\n".join([*lines, f"  return {results} : {types}", "}\n"])
