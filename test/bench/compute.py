"""Times sixteen workloads on one GPU beside torch.compile, or counts what they compile to.

tools/dev torch test/bench/compute.py [--count] [NAME ...]

docs/kernels.md describes the method.
"""

import argparse
import json
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import distrt
import torch
from compute_workloads import BF16, Workload, workloads
from distrt._native import lib
from distrt.torch.export import export_function
from launch import output_of
from reshard import print_table, show_progress

MIB = 1 << 20
CALLS, ROUNDS = 10, 7
Row = dict[str, float]


def export(workload: Workload) -> str:
    arguments = [torch.empty(shape, dtype=workload.dtype) for shape in workload.shapes]
    return str(export_function(workload.function, arguments))


def spilled_bytes(program: bytes, folder: Path) -> int:
    """Of the PTX that an H100 gets, which is the program's last."""
    modules = re.findall(rb"\.version \d(?:(?!\.version)[\t\n -~])*\n}\n", program)
    if not modules:
        return 0
    (folder / "a.ptx").write_bytes(modules[-1])
    command = ["ptxas", "-v", "-arch=sm_90", folder / "a.ptx", "-o", folder / "a.cubin"]
    spills = re.findall(r"(\d+) bytes (?:spill|stack frame)", output_of(command, errors=True))
    if not spills:
        sys.exit("ptxas says nothing about spills")
    return sum(map(int, spills))


def count(workload: Workload) -> Row:
    with tempfile.TemporaryDirectory() as name:
        source, program, report = (Path(name, file) for file in ("a.mlir", "a.distprog", "a.json"))
        source.write_text(export(workload))
        flags = ["--target=cuda", "--listing", "--report", report, "-o", program]
        listing = output_of(["dist-compile", source, *flags])
        routines = re.findall(r"^ +\d+  (\w+)", listing, re.MULTILINE)
        return {
            "instructions": len(routines),
            "arena MiB": json.loads(report.read_text())["ranks"][0]["arena_bytes"] / MIB,
            "f32 matmuls": sum(routine.startswith("matmul_f32") for routine in routines),
            "spilled bytes": spilled_bytes(program.read_bytes(), Path(name)),
        }


def listed(results: Any) -> list[torch.Tensor]:
    return list(results) if isinstance(results, tuple | list) else [results]


def error_of(results: Sequence[torch.Tensor], exact: Sequence[torch.Tensor]) -> float:
    pairs = zip(results, exact, strict=True)
    return float(torch.stack([(a.double() - b).norm() / b.norm() for a, b in pairs]).max())


def as_graph(step: Callable[[], object]) -> Callable[[], object]:
    for _ in range(2):
        step()
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.current_stream()
    with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
        step()
    return graph.replay


def median_microseconds(steps: dict[str, Callable[[], object]], wait: Callable[[], None]) -> Row:
    """The contenders take turns, after a round that warms them up."""
    samples: dict[str, list[float]] = {name: [] for name in steps}
    for _ in range(1 + ROUNDS):
        for name, step in steps.items():
            wait()
            start = time.perf_counter()
            for _ in range(CALLS):
                step()
            wait()
            samples[name].append((time.perf_counter() - start) / CALLS * 1e6)
    return {name: statistics.median(times[1:]) for name, times in samples.items()}


def measure(workload: Workload, device: str) -> Row:
    arguments, peer = workload.draw(device), workload.peer
    exact = listed(workload.function(*(x.double() for x in arguments)))
    torch.compiler.reset()
    compiled = torch.compile(peer, dynamic=False)
    with distrt.Program(distrt.compile(export(workload), f"--target={device}")) as program:
        results = program.run(*arguments)
        errors = {"error": error_of(results, exact)}
        errors["eager's error"] = error_of(listed(workload.function(*arguments)), exact)
        del exact
        # The buffers stay bound, and a graph must not capture the wait that ends a run.
        session = program._session
        run = lib.distrt_session_enqueue if device == "cuda" else lib.distrt_session_run
        steps: dict[str, Callable[[], object]] = {
            "Dist µs": lambda: session.check(run(session.handle)),
            "eager µs": lambda: peer(*arguments),
            "compiled µs": lambda: compiled(*arguments),
        }
        if device == "cuda":
            steps = {name: as_graph(step) for name, step in steps.items()}
        row = median_microseconds(steps, getattr(torch, device).synchronize)
        steps.clear()  # a session outlives the graphs that captured it
    return row | {"over compiled": row["Dist µs"] / row["compiled µs"]} | errors


def limits_of(workload: Workload, row: Row, device: str) -> dict[str, float | None]:
    if "error" in row:
        # Dist rounds after each op of the export, where PyTorch's own ops stay in f32 inside.
        most_error = 2 * row["eager's error"] + 2 * torch.finfo(workload.dtype).eps
        return {
            "error": most_error,
            "over compiled": workload.most_ratio if device == "cuda" else None,
        }
    return {
        "instructions": workload.most_instructions,
        "arena MiB": workload.most_arena_mib,
        "f32 matmuls": 0 if workload.dtype == BF16 else None,
        "spilled bytes": 0,
    }


def missed_targets(workload: Workload, row: Row, device: str = "cuda") -> list[str]:
    limits = limits_of(workload, row, device).items()
    return [f"{key} {most:g}" for key, most in limits if most is not None and not row[key] <= most]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="the workloads; all by default")
    add("--count", action="store_true", help="count and do not time, which needs no GPU")
    add("--device", choices=["cuda", "cpu"], default="cuda", help="a CPU has no target for time")
    add("--shrink", type=int, choices=[1, 2, 4, 8, 16, 32], default=1, help="divides the sizes")
    add("--json", type=Path, metavar="F.json", help="write the figures")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in workloads()]:
        parser.error(f"there is no workload {unknown[0]}; there are {', '.join(workloads())}")
    if options.device == "cuda" and not options.count and not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU; pass --count or --device cpu")
    return options


def main() -> int:
    options = parse_options()
    if options.device == "cuda" and not options.count:
        torch.cuda.set_stream(torch.cuda.Stream())  # the default one cannot be captured
    rows, misses = {}, {}
    for name, workload in workloads(options.shrink).items():
        if name in options.names or not options.names:
            show_progress(name)
            with torch.no_grad():
                rows[name] = count(workload) if options.count else measure(workload, options.device)
            misses[name] = ", ".join(missed_targets(workload, rows[name], options.device))
    show_progress("")
    table = [["Workload", *next(iter(rows.values())), "Targets missed"]]
    for name, row in rows.items():
        figures = (f"{x:.0f}" if x >= 100 else f"{x:.3g}" for x in row.values())
        table.append([name, *figures, misses[name]])
    print_table(table)
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1) + "\n")
    return int(any(misses.values()))


if __name__ == "__main__":
    sys.exit(main())
