#!/usr/bin/env python3
"""Moves one Llama-3-8B layer's weights from 8-way FSDP to 2x4 DP/TP, and verifies the result.

NumPy cuts random bf16 matrices of the real shapes into FSDP shards, dist-run reshards them as
layer.mlir says, and NumPy compares every bit on every rank with the slice that belongs there.
It needs about 2 GiB of memory and 1.3 GiB in the temporary directory.

With --backend nccl each rank is a process on one of this host's GPUs. Where there is none, the
tests' stand-in for CUDA and NCCL takes their place.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
import gpurun  # noqa: E402

RANKS, TENSOR_PARALLEL = 8, 4
REPEATS = 5
MIB = 1 << 20

# Shape, and the dim that tensor parallelism cuts, in the order of layer.mlir's arguments.
WEIGHTS = {
    "q_proj": ((4096, 4096), 0),
    "k_proj": ((1024, 4096), 0),
    "v_proj": ((1024, 4096), 0),
    "o_proj": ((4096, 4096), 1),
    "gate_proj": ((14336, 4096), 0),
    "up_proj": ((14336, 4096), 0),
    "down_proj": ((4096, 14336), 1),
}


def random_weight(index: int, shape: tuple[int, int]) -> np.ndarray:
    """The bits of bf16 values of either sign, from 2^-15 up to 2."""
    bits = np.random.default_rng(index).integers(0, 1 << 16, shape, np.uint16)
    return bits & 0x87FF | 0x3800


def write_shards(weights: list[np.ndarray], folder: Path) -> None:
    for index, weight in enumerate(weights):
        for rank, shard in enumerate(np.split(weight, RANKS)):
            np.save(folder / f"arg{index}.rank{rank}.npy", shard.view("V2"))


def verify_shards(weights: list[np.ndarray], folder: Path) -> None:
    for index, (name, (shape, dim)) in enumerate(WEIGHTS.items()):
        pieces = np.split(weights[index], TENSOR_PARALLEL, dim)
        for rank in range(RANKS):
            got = np.load(folder / f"result{index}.rank{rank}.npy").view(np.uint16)
            if not np.array_equal(got, pieces[rank % TENSOR_PARALLEL]):
                sys.exit(f"{name} is wrong on rank {rank}")
        before, after = f"{shape[0] // RANKS}x{shape[1]}", "x".join(map(str, pieces[0].shape))
        print(f"  {name:<10} {before:>9} -> {after:<9} on each rank, verified")


def bytes_lacked(weights: list[np.ndarray]) -> int:
    """What the ranks need and do not hold, which no plan can move less than."""
    total = 0
    for weight, (_, dim) in zip(weights, WEIGHTS.values(), strict=True):
        needed, shard = weight.nbytes // TENSOR_PARALLEL, weight.nbytes // RANKS
        for rank in range(RANKS):
            among_its_rows = rank * TENSOR_PARALLEL // RANKS == rank % TENSOR_PARALLEL
            held = shard // TENSOR_PARALLEL if dim == 1 else shard * among_its_rows
            total += needed - held
    return total


def nccl_environment(build: Path) -> tuple[dict[str, str], str]:
    """What the ranks run with, and what that is in words."""
    if cards := gpurun.card_count():
        shared = ", with sockets between the ranks that share one" if cards < RANKS else ""
        return dict(os.environ), f"on {min(cards, RANKS)} of this host's GPUs{shared}"
    standin = build / "test/standin"
    if not standin.is_dir():
        sys.exit(f"there is no GPU, and {standin} is missing: run `tools/dev demo --backend nccl`")
    words = "on the stand-in for CUDA and NCCL, as there is no GPU; it says nothing of one's speed"
    return os.environ | {"LD_LIBRARY_PATH": str(standin.resolve())}, words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=HERE.parents[2] / "build/bin")
    parser.add_argument("--backend", choices=["local", "nccl"], default="local")
    options = parser.parse_args()
    dist_run = options.bin / "dist-run"
    if not dist_run.exists():
        sys.exit(f"{dist_run} is missing: run `tools/dev build`, or pass --bin")
    launcher, env, place = [], dict(os.environ), ""
    if options.backend == "nccl":
        launcher = gpurun.command_for(RANKS)
        env, place = nccl_environment(options.bin.parent)

    weights = [random_weight(index, shape) for index, (shape, _) in enumerate(WEIGHTS.values())]
    size = sum(weight.nbytes for weight in weights)
    print(f"One Llama-3-8B layer ({size // MIB} MiB of bf16), from 8-way FSDP to 2x4 DP/TP:")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_shards(weights, folder)
        flags = [f"--input-shards={folder}", f"--output-shards={folder}"]
        flags += [f"--repeat={REPEATS}", f"--stats={folder}/stats.json"]
        command = [str(dist_run), str(HERE / "layer.mlir"), f"--backend={options.backend}"]
        if subprocess.run([*launcher, *command, *flags], env=env).returncode:
            sys.exit(1)
        verify_shards(weights, folder)
        stats = json.loads((folder / "stats.json").read_text())

    moved = sum(rank["received_bytes"] for rank in stats["ranks"])
    milliseconds = stats["median_us"] / 1000
    print(f"Moved: {moved:,} bytes between {RANKS} ranks; the least is {bytes_lacked(weights):,}")
    print(
        f"Time:  {milliseconds:.1f} ms (median of {REPEATS}), {moved / milliseconds / 1e6:.1f} GB/s"
    )
    if place:
        print(f"Ran {place}.")


if __name__ == "__main__":
    main()
