#!/usr/bin/env python3
"""Times the compiler on many ranks and many ops. Exits with 1 if a target is missed."""

import argparse
import ctypes
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from footprint import MIB, Footprint, layout, measure, program
from launch import ROOT
from whole_models import llama
from whole_models import program as fused_program

sys.path.append(str(ROOT / "test" / "e2e"))
from training import step_source

ROWS, COLUMNS, WHOLE = "shard(0)", "shard(1)", "replicate"
TP = 8
# Ten times the ops may cost this many times the time and memory.
MOST_GROWTH = 13
# And 512 times the ranks may cost a training step this many times the time and the file.
MOST_STEP_GROWTH = 3


@dataclass(frozen=True)
class Model:
    hidden: int
    kv_rows: int
    mlp_width: int
    layers: int
    experts: int = 1
    vocabulary: int = 128256

    def weights(self) -> list[tuple[str, str]]:
        """Each one's shape, and its placement under Megatron's tensor parallelism."""
        hidden, square = self.hidden, f"{self.hidden}x{self.hidden}"
        attention = [(square, ROWS), (square, COLUMNS)] + [(f"{self.kv_rows}x{hidden}", ROWS)] * 2
        mlp = [(f"{self.mlp_width}x{hidden}", ROWS)] * 2 + [(f"{hidden}x{self.mlp_width}", COLUMNS)]
        norm = [(f"{hidden}", WHOLE)]
        layer = attention + mlp * self.experts + norm * 2
        return layer * self.layers + [(f"{self.vocabulary}x{hidden}", ROWS)] * 2 + norm

    def to_serving(self, ranks: int, first_server: int = 0) -> str:
        """A program that moves the weights from FSDP to DP x TP, whose ranks may be others."""
        weights = [(f"tensor<{shape}xbf16>", placement) for shape, placement in self.weights()]
        arguments = [f"%w{at}: {w} {{dist.layout = #fsdp}}" for at, (w, _) in enumerate(weights)]
        results = [
            f"{w} {{dist.layout = #dist.layout<#serve, [replicate, {cut}]>}}" for w, cut in weights
        ]
        listed = (
            f", ranks = {list(range(first_server, first_server + ranks))}" if first_server else ""
        )
        return f"""#fsdp = {layout(f"fsdp = {ranks}", ROWS)}
            #serve = #dist.mesh<[dp = {ranks // TP}, tp = {TP}]{listed}>
            func.func @main({", ".join(arguments)}) -> ({", ".join(results)}) {{
              return {", ".join(f"%w{at}" for at in range(len(weights)))}
                  : {", ".join(w for w, _ in weights)}
            }}"""


LLAMA_8B, LLAMA_405B = Model(4096, 1024, 14336, 32), Model(16384, 1024, 53248, 126)
EXPERTS = Model(7168, 576, 2048, 59, experts=256, vocabulary=129280)


@dataclass(frozen=True)
class Run(Footprint):
    file_bytes: int


@dataclass
class Bench:
    tools: Path
    folder: Path
    repeats: int
    has_missed: bool = False

    def run(self, what: str, source: str, tool: str = "dist-compile", *flags: str) -> Run:
        path, output = self.folder / "input.mlir", self.folder / "output"
        path.write_text(source)
        runs = [measure(self.tools / tool, path, *flags, "-o", output) for _ in range(self.repeats)]
        best = min(runs, key=lambda run: run.seconds)
        run = Run(best.seconds, best.peak_bytes, output.stat().st_size)
        sizes = f"{run.peak_bytes / MIB:>6.0f} MiB{run.file_bytes / MIB:>8.3f} MiB"
        print(f"{what:<62}{run.seconds:>6.2f} s{sizes}", flush=True)
        return run

    def time_loading(self) -> None:
        """Of the last program, as each of its processes does."""
        runtime = ctypes.CDLL(str(self.tools.parent / "lib" / "libdistrt.so"))
        seconds = []
        for _ in range(self.repeats):
            loaded, start = ctypes.c_void_p(), time.perf_counter()
            if runtime.distrt_program_load_file(
                bytes(self.folder / "output"), ctypes.byref(loaded)
            ):
                sys.exit("the program does not load")
            seconds.append(time.perf_counter() - start)
            runtime.distrt_program_destroy(loaded)
        print(f"  loads in {min(seconds) * 1000:.1f} ms")

    def require(self, what: str, value: float, most: float) -> None:
        if value > most:
            self.has_missed = True
            print(f"  MISSES: {what} is {value:.2f}, and may be {most:g}")

    def require_within(self, run: Run, seconds: float, peak_mib: int, file_mib: int) -> None:
        self.time_loading()
        self.require("the time in seconds", run.seconds, seconds)
        self.require("the peak in MiB", run.peak_bytes / MIB, peak_mib)
        self.require("the file in MiB", run.file_bytes / MIB, file_mib)

    def require_growth(self, most: float, **ratios: float) -> None:
        print("  " + " and ".join(f"{value:.1f}x the {name}" for name, value in ratios.items()))
        for name, value in ratios.items():
            self.require(f"the growth in {name}", value, most)


def whole_models(bench: Bench) -> None:
    run = bench.run("Llama-3-8B, 512 ranks", LLAMA_8B.to_serving(512))
    bench.require_within(run, 1, 200, 2)
    for what, source in [
        ("4,096 ranks", LLAMA_405B.to_serving(4096)),
        ("4,000 ranks, where every cut is uneven", LLAMA_405B.to_serving(4000)),
        ("from 2,048 ranks to 2,048 others", LLAMA_405B.to_serving(2048, 2048)),
    ]:
        bench.require_within(bench.run(f"Llama-3-405B, {what}", source), 10, 1024, 32)
    fused = fused_program(llama(16384, 53248, 126), 4096, range(4096))
    bench.run(
        "Llama-3-405B, 4,096 ranks, fused and cast, in nodes",
        fused,
        "dist-compile",
        "--ranks-per-node=8",
    )
    bench.time_loading()
    run = bench.run("45,669 weights, mostly experts, 1,024 ranks", EXPERTS.to_serving(1024))
    bench.require_within(run, 20, 2048, 64)


def many_ranks(bench: Bench) -> None:
    few, many = (
        bench.run(
            f"a 24-layer data-parallel step, {ranks:,} ranks",
            step_source(24, 8 * ranks, 1024, f"dp = {ranks}", marks=""),
        )
        for ranks in (8, 4096)
    )
    bench.require_growth(
        MOST_STEP_GROWTH, time=many.seconds / few.seconds, file=many.file_bytes / few.file_bytes
    )
    gather = "tensor<32768x1024xbf16>", layout("x = 32768", ROWS), layout("x = 32768", WHOLE)
    run = bench.run("one allgather, 32,768 ranks", program([gather]))
    bench.require("the time in seconds", run.seconds, 1)
    serving = layout("dp = 2048, tp = 8", f"replicate, {COLUMNS}")
    move = "tensor<4096x4096xbf16>", layout("fsdp = 16384", ROWS), serving
    what = "dist-opt, one rank of 16,384, one weight"
    run = bench.run(what, program([move]), "dist-opt", "--dist-lower=cur-rank=777")
    bench.require("the time in seconds", run.seconds, 1)


def many_ops(bench: Bench) -> None:
    alone = layout("x = 1", WHOLE)
    start = bench.run("a trivial program", program([("tensor<f32>", alone, alone)]))
    small, large = (
        bench.run(f"{len(model.weights()):,} weights, 8 ranks", model.to_serving(8))
        for model in (Model(4096, 1024, 14336, layers) for layers in (1111, 11111))
    )
    bench.require_growth(
        MOST_GROWTH,
        time=(large.seconds - start.seconds) / (small.seconds - start.seconds),
        memory=(large.peak_bytes - start.peak_bytes) / (small.peak_bytes - start.peak_bytes),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build" / "bin")
    parser.add_argument("--repeat", type=int, default=3, help="keep the fastest of this many runs")
    args = parser.parse_args()
    print(f"{'dist-compile of':<62}{'time':>8}{'peak':>10}{'file':>12}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.bin, Path(folder), args.repeat)
        for part in (whole_models, many_ranks, many_ops):
            part(bench)
    return int(bench.has_missed)


if __name__ == "__main__":
    sys.exit(main())
