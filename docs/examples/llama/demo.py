#!/usr/bin/env python3
"""Moves one Llama-3.2-1B layer from FSDP in f32 to vLLM's fused layout in bf16, and verifies it.

NumPy cuts random matrices of the real shapes into FSDP shards, dist-run moves them as layer.mlir
says, and NumPy compares every bit on every rank with the rounded slices that belong there.
It needs under 1 GiB of memory and 0.5 GiB in the temporary directory.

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

# The trainer's weights, in the order of layer.mlir's arguments.
SHAPES = {
    "q_proj": (2048, 2048),
    "k_proj": (512, 2048),
    "v_proj": (512, 2048),
    "o_proj": (2048, 2048),
    "gate_proj": (8192, 2048),
    "up_proj": (8192, 2048),
    "down_proj": (2048, 8192),
}
# The server's, in the order of the results: their parts, and the dim that tensor parallelism cuts.
FUSED = {
    "qkv_proj": (["q_proj", "k_proj", "v_proj"], 0),
    "o_proj": (["o_proj"], 1),
    "gate_up_proj": (["gate_proj", "up_proj"], 0),
    "down_proj": (["down_proj"], 1),
}

Weights = dict[str, np.ndarray]


def bf16_bits(values: np.ndarray) -> np.ndarray:
    """Rounds finite values to the nearest, and ties to even."""
    bits = values.view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)


def write_shards(folder: Path) -> Weights:
    """Returns each whole weight, as the bits that it rounds to."""
    rounded = {}
    for index, (name, shape) in enumerate(SHAPES.items()):
        weight = np.random.default_rng(index).random(shape, np.float32) - np.float32(0.5)
        for rank, shard in enumerate(np.split(weight, RANKS)):
            np.save(folder / f"arg{index}.rank{rank}.npy", shard)
        rounded[name] = bf16_bits(weight)
    return rounded


def verify_shards(weights: Weights, folder: Path) -> None:
    for index, (name, (parts, dim)) in enumerate(FUSED.items()):
        pieces = [np.split(weights[part], TENSOR_PARALLEL, dim) for part in parts]
        for rank in range(RANKS):
            got = np.load(folder / f"result{index}.rank{rank}.npy").view(np.uint16)
            if not np.array_equal(got, np.concatenate([p[rank % TENSOR_PARALLEL] for p in pieces])):
                sys.exit(f"{name} is wrong on rank {rank}")
        before = " + ".join(f"{SHAPES[part][0] // RANKS}x{SHAPES[part][1]}" for part in parts)
        after = "x".join(map(str, got.shape))
        print(f"  {name:<12} {before:>28} -> {after:<9} on each rank, verified")


def bytes_lacked(weights: Weights) -> int:
    """What the ranks need and do not hold, in bf16, which no plan can move less than."""
    total = 0
    for parts, dim in FUSED.values():
        size = sum(weights[part].nbytes for part in parts)
        needed, shard = size // TENSOR_PARALLEL, size // RANKS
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

    size = sum(4 * rows * columns for rows, columns in SHAPES.values())
    print(f"One Llama-3.2-1B layer ({size // MIB} MiB), from 8-way FSDP in f32")
    print("to vLLM's fused weights in bf16, on 2 replicas of 4 tensor-parallel ranks:")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        weights = write_shards(folder)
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
