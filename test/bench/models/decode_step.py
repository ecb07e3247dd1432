"""Times a token of SmolLM2-135M on two ranks against DTensor, and its top-k against PyTorch."""

import argparse
import functools
import sys
import tempfile
import timeit
from pathlib import Path

import distrt
import torch
from dist_tools import compile_for
from distrt.torch.export import annotated, export_function, layout
from smollm2.decode import first_state, write_step
from smollm2.weights import MODEL_NAME, find_model
from timing import Timing, best, time_dist, time_peer, verdict
from transformers import AutoModelForCausalLM

MESH = {"tp": 2}
BACKENDS = ("local", "mpi")
LENGTH = 256
ROW_OPS = {
    "topk(50)": lambda x: x.topk(50),
    "sort": lambda x: x.sort(),
    "cumsum": lambda x: x.cumsum(1),
}


def prepare(published: Path, folder: Path) -> Path:
    model = AutoModelForCausalLM.from_pretrained(
        published, dtype=torch.float32, attn_implementation="eager"
    ).eval()
    source = write_step(model, first_state(model, [1], LENGTH), MESH["tp"], folder)
    return compile_for(source, MESH, "local", [])


def time_tokens(published: Path, rounds: int, tokens: int) -> dict[str, Timing]:
    timings: dict[str, list[Timing]] = {name: [] for name in (*BACKENDS, "DTensor")}
    with tempfile.TemporaryDirectory() as name:
        program = prepare(published, Path(name))
        options = ["--params", published, "--params", Path(name, "state.safetensors")]
        for _ in range(rounds):
            for backend in BACKENDS:
                timing, _stats = time_dist(program, backend, MESH, [*options, "--steps", tokens])
                timings[backend].append(timing)
            peer = Path(__file__).with_name("decode_peer.py")
            timings["DTensor"].append(time_peer(peer, MESH["tp"], [published, LENGTH, tokens]))
    return {name: best(rounds) for name, rounds in timings.items()}


def time_row_ops() -> None:
    logits = torch.randn(1, 49152, generator=torch.Generator().manual_seed(0))
    for name, function in ROW_OPS.items():
        text = annotated(export_function(function, [logits]), [{"dist.layout": layout({"x": 1})}])
        with distrt.Program(distrt.compile(text)) as program:
            ours, theirs = (
                1000 * min(timeit.repeat(functools.partial(call, logits), number=1, repeat=200))
                for call in (program.run, function)
            )
            arena = program.stats[0]["arena_bytes"] // 1024
        print(f"{name:8} {ours:7.2f} ms and {arena} KiB; PyTorch takes {theirs:.2f} ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--tokens", type=int, default=32, choices=range(1, LENGTH), metavar="N")
    options = parser.parse_args()
    torch.set_num_threads(1)
    time_row_ops()
    timings = time_tokens(find_model(MODEL_NAME), options.rounds, options.tokens)
    for name, timing in timings.items():
        print(f"{name:8} {timing.milliseconds:7.1f} ms")
    peer = timings["DTensor"].milliseconds
    held = [
        verdict(f"{name} against DTensor", peer / timings[name].milliseconds, at_least=1.5)
        for name in BACKENDS
    ]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
