"""The reshard benchmark and the demo work. No test here judges a time."""

import runpy
import sys
from xml.etree import ElementTree

import pytest
from harness import ROOT, gpu_count

BENCH = ROOT / "test/bench"


def benchmark(dist, *flags, **options):
    quick = ["--build", dist.build, "--rounds=1", "--seconds=0", "--json=medians.json"]
    done = dist.start(
        sys.executable, "-B", BENCH / "reshard.py", *quick, *flags, **options
    ).finish()
    return done.stdout, dist.load("medians.json")


def test_every_move_is_timed_and_checked(dist):
    dist.require("mpi")
    flags = ["--run=local,mpi", "--only=4KiB|64-ranks", "--chart=chart.svg"]
    printed, medians = benchmark(dist, *flags, backend="mpi")
    assert set(medians.pop("P-R/64-ranks")) == {"local"} and len(medians) == 5
    for times in medians.values():
        assert set(times) == {"local", "memcpy", "floor", "mpi", "plain MPI"}
    assert "mpi within 1.05x of plain MPI" in printed and "JAX" not in printed
    bars = ElementTree.parse(dist.folder / "chart.svg").findall("{*}rect")
    assert len(bars) == 1 + 4 + 5 * 4  # the background, the legend and the cells


@pytest.mark.parametrize("backend", ["standin", "gpu"])
def test_the_gpu_mode_runs(dist, backend):
    dist.require(backend, 2)
    _, medians = benchmark(dist, "--run=nccl", "--only=4KiB|R-S1", backend=backend)
    rivals = {name.split("/")[0]: [*times.keys() - {"nccl"}] for name, times in medians.items()}
    direct = dict.fromkeys(["P-R", "S0-R", "P-S0"], ["plain NCCL"])
    assert rivals == direct | {"S1-R": [], "S0-S1": [], "R-S1": ["cudaMemcpy"]}


@pytest.mark.parametrize("backend", ["standin", "gpu"])
def test_the_gpu_benchmark_runs(dist, backend):
    dist.require(backend, 2)
    quick = [
        "--shrink=256",
        "--samples=1",
        "--seconds=0",
        "--moves=P-R/4KiB",
        "--json=medians.json",
    ]
    command = [sys.executable, "-B", BENCH / "gpu.py", "--build", dist.build, *quick]
    assert "Over 1.25 times a copy" in dist.start(*command, backend=backend).finish().stdout
    timed = {row: set(times) - {"PyTorch"} for row, times in dist.load("medians.json").items()}
    assert timed.pop("calls") == {"Dist", "Dist, fixed buffers", "plain NCCL"}
    assert timed.pop("P-R/4KiB") == {"Dist", "plain NCCL"}
    assert [*timed.values()] == [{"Dist", "copy"}] * 9


def test_the_fused_move_is_timed(dist):
    quick = ["--backend=local", "--hidden=64", "--rounds=1", "--repeat=1"]
    command = [sys.executable, "-B", BENCH / "views.py", "--bin", dist.build / "bin", *quick]
    assert dist.start(*command).finish().stdout.splitlines()[-1].count(" ms |") == 3


def test_a_wrong_result_stops_the_benchmark(dist):
    source = runpy.run_path(BENCH / "cells.py")["Cell"]("P-R", "", 8, 8, "f32").mlir()
    program = dist.compile(source.replace("sum", "max"))
    job = dist.start(dist.build / "test/bin/time_move", program, "P-R", "local", 0, backend="mpi")
    assert "local gave rank 0 a wrong result" in job.finish(status=1).stderr


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("within 1.25x of the floor", (False, "1.50x at S0-R/64MiB")),
        ("geometric mean", (True, "4.00x of 2 cells")),
        ("never over 1.05x JAX", (True, "0.50x at P-R/64MiB")),
        ("plus 1 µs", (True, "1.00x at P-R/4KiB")),
        ("100x as fast as DTensor", (False, "50.00x at P-R/4KiB")),
        ("narrow", None),
    ],
)
def test_verdicts(words, verdict):
    medians = {
        "P-R/64MiB": {"local": 10, "floor": 10, "JAX": 20},
        "S0-R/64MiB": {"local": 15, "floor": 10, "JAX": 120},
        "P-R/4KiB": {"mpi": 2, "plain MPI": 1, "DTensor": 100},
    }
    [target] = [t for t in runpy.run_path(BENCH / "targets.py")["TARGETS"] if words in t.text]
    assert target.verdict(medians) == verdict


@pytest.mark.parametrize("backend", ["local", "standin", "gpu"])
def test_the_demo_moves_the_fewest_bytes(dist, backend):
    dist.require(backend, 8)
    if backend == "standin" and (dist.sanitized or gpu_count()):
        pytest.skip("the demo takes the stand-in only with no GPU, and minutes if it is sanitized")
    demo = [sys.executable, "-B", ROOT / "docs/examples/llama/demo.py", "--bin", dist.bin]
    printed = dist.start(*demo, *["--backend=nccl"] * (backend != "local")).finish().stdout
    assert ("on the stand-in" in printed) == (backend == "standin")
    assert printed.count("verified") == 4
    assert "Moved: 212,860,928 bytes between 8 ranks; the least is 212,860,928" in printed
