"""GPT-2's forward pass of 128 tokens on 2 tensor-parallel ranks: Dist against DTensor on gloo."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from dist_tools import run
from distrt.torch.export import annotated, export_module
from gpt2.model import MODEL_NAME, Gpt2, argument_attributes, tp_shard
from safetensors.torch import save_file
from timing import MIB, Timing, best, time_dist, time_peer, verdict
from transformers import GPT2LMHeadModel

MESH = {"tp": 2}
TOKENS = 128
BACKENDS = ("local", "mpi")


def prepare(folder: Path) -> tuple[int, int]:
    """Writes the module and its data; returns a rank's bytes of weights and of live activations."""
    model = Gpt2(GPT2LMHeadModel.from_pretrained(MODEL_NAME))
    tokens = torch.randint(50257, (1, TOKENS), generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        logits = model(tokens).numpy()
    np.save(folder / "tokens.npy", tokens.numpy())
    np.save(folder / "expected.npy", logits)
    save_file(model.weights(), folder / "weights.safetensors")
    text = annotated(export_module(model, [tokens]), argument_attributes(model, MESH))
    (folder / "gpt2.mlir").write_text(text)
    weights = sum(
        value.nbytes // (1 if tp_shard(model, name) is None else MESH["tp"])
        for name, value in model.weights().items()
    )
    # The most is live at the end: the last hidden state and this rank's logits.
    return weights, TOKENS * model.model.config.n_embd * 4 + logits.nbytes // MESH["tp"]


def check_logits(folder: Path, backend: str, data: list[object]) -> None:
    time_dist(folder / "gpt2.distprog", backend, MESH, [*data, "--output", folder / "logits.npy"])
    expected = np.load(folder / "expected.npy")
    error = np.abs(np.load(folder / "logits.npy") - expected).max() / np.abs(expected).max()
    if not error <= 1e-3:
        sys.exit(f"the logits on {backend} are off by {error:.1e} of the largest")


def measure(folder: Path, rounds: int, repeats: int) -> dict[str, Timing]:
    data = ["--input", folder / "tokens.npy", "--params", folder / "weights.safetensors"]
    timings: dict[str, list[Timing]] = {name: [] for name in (*BACKENDS, "DTensor")}
    for backend in BACKENDS:
        check_logits(folder, backend, data)
    for _ in range(rounds):
        for backend in BACKENDS:
            options = [*data, "--repeat", repeats]
            timings[backend].append(time_dist(folder / "gpt2.distprog", backend, MESH, options)[0])
        peer = Path(__file__).with_name("gpt2_peer.py")
        timings["DTensor"].append(time_peer(peer, MESH["tp"], [folder, repeats]))
    return {name: best(rounds) for name, rounds in timings.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        weights, activations = prepare(folder)
        start = time.perf_counter()
        run("dist-compile", folder / "gpt2.mlir", "-o", folder / "gpt2.distprog")
        compile_seconds = time.perf_counter() - start
        timings = measure(folder, options.rounds, options.repeats)

    for name, timing in timings.items():
        print(f"{name:8} {timing.milliseconds:7.1f} ms")
    peak, needed = timings["mpi"].peak_bytes, weights + activations
    print(
        f"an mpi rank peaks at {peak / MIB:.0f} MiB; weights and activations are {needed / MIB:.0f}"
    )
    peer = timings["DTensor"].milliseconds
    held = [
        *(
            verdict(f"{name} against DTensor", peer / timings[name].milliseconds, at_least=1.2)
            for name in BACKENDS
        ),
        verdict("seconds to compile", compile_seconds, at_most=20),
        verdict("memory against weights and activations", peak / needed, at_most=1.2),
    ]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
