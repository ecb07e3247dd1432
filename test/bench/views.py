#!/usr/bin/env python3
"""Times a move that fuses and casts, beside plain moves that send or read the same bytes."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from footprint import layout
from launch import ROOT, mpirun, output_of

MOST_RATIO = 1.3
RANKS = 2


def rows(parts: list[int] | None = None) -> str:
    return layout(f"x = {RANKS}", f"shard(0, parts = {parts})" if parts else "shard(0)")


def sources(hidden: int) -> dict[str, str]:
    """Q, K and V go from columns to rows. The plain moves have one matrix of as many elements."""
    parts, columns = [hidden, hidden // 4, hidden // 4], layout(f"x = {RANKS}", "shard(1)")
    types = [f"tensor<{size}x{hidden}xf32>" for size in parts]
    wide, narrow = (f"tensor<{sum(parts)}x{hidden}x{element}>" for element in ("f32", "bf16"))
    arguments = ", ".join(
        f"%x{at}: {kind} {{dist.layout = {columns}}}" for at, kind in enumerate(types)
    )

    def plain(kind: str) -> str:
        return f"""func.func @main(%x: {kind} {{dist.layout = {columns}}})
            -> ({kind} {{dist.layout = {rows()}}}) {{ return %x : {kind} }}"""

    fused = f"""func.func @main({arguments}) -> ({narrow} {{dist.layout = {rows(parts)}}}) {{
          %0 = tensor.concat dim(0) %x0, %x1, %x2 : ({", ".join(types)}) -> {wide}
          %1 = arith.truncf %0 : {wide} to {narrow}
          return %1 : {narrow}
        }}"""
    return {"fused": fused, "plain bf16": plain(narrow), "plain f32": plain(wide)}


def time_moves(args: argparse.Namespace, backend: str, folder: Path) -> dict[str, float]:
    """The fastest call of each, in microseconds. They take turns, to share the machine's moods."""
    stats, launcher = folder / "stats.json", mpirun(RANKS) if backend == "mpi" else []
    flags = [f"--backend={backend}", "--random-inputs", f"--repeat={args.repeat}"]
    best: dict[str, float] = {}
    sent = {}
    for _ in range(args.rounds):
        for name, text in sources(args.hidden).items():
            source = folder / "move.mlir"
            source.write_text(text)
            output_of([*launcher, args.bin / "dist-run", source, *flags, f"--stats={stats}"])
            found = json.loads(stats.read_text())
            best[name] = min(found["min_us"], best.get(name, found["min_us"]))
            sent[name] = sum(rank["received_bytes"] for rank in found["ranks"])
    if sent["fused"] != sent["plain bf16"]:
        sys.exit(f"the moves should send the same bytes, but sent {sent}")
    return best


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build" / "bin")
    parser.add_argument("--backend", choices=["local", "mpi"], nargs="+", default=["local", "mpi"])
    parser.add_argument("--hidden", type=int, default=8192, help="large enough to miss the caches")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--repeat", type=int, default=10, help="calls in a round")
    parser.add_argument("--strict", action="store_true", help=f"fail on a ratio over {MOST_RATIO}")
    args = parser.parse_args()
    print("| Back end | Fused | Plain `bf16` | Plain `f32` | Fused / `bf16` | Fused / `f32` |")
    print("|---|--:|--:|--:|--:|--:|")
    worst = 0.0
    for backend in args.backend:
        with tempfile.TemporaryDirectory() as folder:
            best = time_moves(args, backend, Path(folder))
        ratios = [best["fused"] / best[plain] for plain in ("plain bf16", "plain f32")]
        times = " | ".join(f"{time / 1000:.2f} ms" for time in best.values())
        print(f"| `{backend}` | {times} | {ratios[0]:.2f} | {ratios[1]:.2f} |")
        worst = max(worst, *ratios)
    return int(args.strict and worst > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
