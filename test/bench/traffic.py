#!/usr/bin/env python3
"""Compares the bytes that reshards move with DTensor's, XLA's and the lower bound.

Compiles each case of traffic_cases.jsonl with dist-compile and reads its report, then times the
planner. Exits with 1 if a traffic guarantee fails; times are only printed. docs/traffic.md
describes the cases and where the peers' counts come from.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from launch import ROOT, output_of

Json = dict[str, Any]

CASES = Path(__file__).with_name("traffic_cases.jsonl")
PEERS = {"dtensor": "DTensor", "xla": "XLA"}
MIB = 1 << 20
# A ring's share of a buffer is a fraction, which each rank's count rounds.
ROUNDING_BYTES = 64
# Shape, source mesh and placements, and destination mesh and placements.
HUGE_MOVES = [
    ([16384, 16384], [16384], "S0", [2048, 8], "R S1"),
    ([4096, 14336], [16384], "S0", [2048, 8], "R S1"),
    ([128256, 16384], [16384], "S0", [2048, 8], "R S0"),
    ([128256, 16384], [128, 128], "R S0", [2048, 8], "R S1"),
]


@dataclass
class Result:
    case: Json
    plan: Json  # a line from plan_time
    total: int
    busiest: int

    @property
    def family(self) -> str:
        def has_partial(side: str) -> bool:
            return any(text.startswith("P") for text in self.case[side]["placements"])

        if has_partial("dst"):
            return "To a partial"
        return "From a partial" if has_partial("src") else "No partial"

    def moved_by(self, mover: str) -> int | None:
        return self.total if mover == "dist" else self.case["peer_bytes"].get(mover)


def placement_text(short: str) -> str:
    if short.startswith("S"):
        dim, *order = short[1:].split(":")
        return f"shard({dim}, order = {order[0]})" if order else f"shard({dim})"
    return "replicate" if short == "R" else short.replace("P", "partial", 1)


def layout_text(layout: Json) -> str:
    mesh = "[" + ", ".join(f"x{i} = {size}" for i, size in enumerate(layout["mesh"])) + "]"
    if "ranks" in layout:
        mesh += f", ranks = {layout['ranks']}"
    placements = ", ".join(placement_text(short) for short in layout["placements"])
    return f"#dist.layout<#dist.mesh<{mesh}>, [{placements}]>"


def compiled_traffic(case: Json, build: Path, folder: Path) -> tuple[int, int]:
    """The total and the busiest rank's bytes, from dist-compile's report."""
    tensor = "tensor<" + "".join(f"{size}x" for size in case["shape"]) + case["dtype"] + ">"
    source, report = folder / "case.mlir", folder / "report.json"
    source.write_text(
        f"func.func @main(%in: {tensor} {{dist.layout = {layout_text(case['src'])}}})"
        f" -> {tensor} {{\n"
        f"  %out = dist.reshard %in : {tensor} to {layout_text(case['dst'])}\n"
        f"  return %out : {tensor}\n}}\n"
    )
    output_of([build / "bin/dist-compile", source, "--report", report])
    ranks = json.loads(report.read_text())["ranks"]
    busiest = max(rank[key] for rank in ranks for key in ("sent_bytes", "received_bytes"))
    return sum(rank["received_bytes"] for rank in ranks), busiest


def plan(cases: Sequence[Json], build: Path) -> list[Json]:
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    command = [build / "test/bin/plan_time"]
    done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def measure(cases: Sequence[Json], options: argparse.Namespace) -> list[Result]:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for case, planned in zip(cases, plan(cases, options.build), strict=True):
            traffic = planned["total_bytes"], planned["busiest_bytes"]
            if not options.planner_only:
                traffic = compiled_traffic(case, options.build, Path(folder))
            results.append(Result(case, planned, *traffic))
    return results


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print()


def over_bound(results: Iterable[Result], mover: str) -> list[float]:
    """Cases that need no traffic have no ratio, nor do those that the mover cannot do."""
    pairs = [(result.moved_by(mover), result.plan["least_bytes"]) for result in results]
    return [moved / least for moved, least in pairs if moved is not None and least]


def family_row(family: str, results: Sequence[Result]) -> list[str]:
    members = [result for result in results if result.family == family]
    row = [family]
    for mover in ["dist", *PEERS]:
        ratios = over_bound(members, mover)
        mean = statistics.geometric_mean(ratios or [1])
        row.append(f"{mean:.3f}x, worst {max(ratios):.3g}x ({len(ratios)})" if ratios else "-")
    return row


def job_row(result: Result) -> list[str]:
    counts = [result.plan["least_bytes"], *(result.moved_by(mover) for mover in ["dist", *PEERS])]
    sizes = ["-" if count is None else f"{count / MIB:,.0f}" for count in counts]
    return [f"`{result.case['name'].removeprefix('llm/')}`", f"`{result.plan['rule']}`", *sizes]


def print_traffic(results: Sequence[Result]) -> None:
    print("Bytes over the lower bound: geometric mean, worst (cases)\n")
    families = ["No partial", "From a partial", "To a partial"]
    print_table(["", "Dist", *PEERS.values()], (family_row(name, results) for name in families))
    jobs = [result for result in results if result.case["name"].startswith("llm/")]
    print("LLM jobs, in MiB\n")
    print_table(["Job", "Rule", "Bound", "Dist", *PEERS.values()], map(job_row, jobs))
    whole = [result for result in results if result.family != "To a partial"]
    worst = max((result.busiest / result.plan["shard_bytes"] for result in whole), default=0)
    print(f"Busiest rank: at most {worst:.2f}x a source shard plus a destination shard\n")


def huge_case(shape: list[int], *sides: Any) -> Json:
    layouts = [{"mesh": sides[i], "placements": sides[i + 1].split()} for i in (0, 2)]
    return {"shape": shape, "dtype": "bf16", "src": layouts[0], "dst": layouts[1]}


def print_times(results: Sequence[Result], build: Path) -> None:
    rows = []
    for key, label in [("one_rank_us", "one rank"), ("all_ranks_us", "all ranks")]:
        times = [result.plan[key] / 1000 for result in results]
        summary = f"median {statistics.median(times):.3f}, worst {max(times):.2f}"
        rows.append([f"The {len(results)} cases, {label}", summary])
    huge_plans = plan([huge_case(*move) for move in HUGE_MOVES], build)
    for move, planned in zip(HUGE_MOVES, huge_plans, strict=True):
        words = ["x".join(map(str, part)) if isinstance(part, list) else part for part in move]
        label = "{}, from {} `{}` to {} `{}`, one rank".format(*words)
        rows.append([label, f"{planned['one_rank_us'] / 1000:.0f}"])
    print_table(["Choosing and planning", "ms"], rows)


def broken_guarantees(results: Sequence[Result]) -> Iterable[str]:
    for result in results:
        limits = dict(result.case["peer_bytes"])
        if result.family == "No partial":
            limits["the bound"] = result.plan["least_bytes"]
        for rival, limit in limits.items():
            if result.total > limit + ROUNDING_BYTES:
                yield f"{result.case['name']} moves {result.total} bytes; {rival} is {limit}"
        shards = result.plan["shard_bytes"]
        if result.family != "To a partial" and result.busiest > 2 * shards:
            yield f"{result.case['name']} has a rank move {result.busiest} bytes"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--only", default="", help="cases whose name contains this")
    parser.add_argument(
        "--planner-only", action="store_true", help="take the planner's counts; compile nothing"
    )
    options = parser.parse_args()
    cases = [json.loads(line) for line in CASES.read_text().splitlines()]
    cases = [case for case in cases if options.only in case["name"]]
    if not cases:
        parser.error(f"no case's name contains '{options.only}'")
    results = measure(cases, options)
    print_traffic(results)
    print_times(results, options.build)
    problems = list(broken_guarantees(results))
    excess = over_bound((result for result in results if result.family == "From a partial"), "dist")
    if not options.only and statistics.geometric_mean(excess) > 1.05:
        problems.append("partial sources move over 1.05x the bound")
    for problem in problems:
        print(f"FAIL: {problem}")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
