"""A transformer's training step on 2 stages: 8 chunks against 1, and against PyTorch on gloo."""

import argparse
import dataclasses
import json
import re
import sys
import tempfile
from pathlib import Path

from dist_tools import compile_for, dist_run, run
from distrt.torch.export import annotated
from timing import MIB, Timing, best, time_dist, time_peer, verdict
from train.model import Config, export_step, reference_losses, save_data, seeded, step_attributes

MESH = {"pp": 2}
CHUNKS = 8
CONFIG = Config(layers=4, width=256, heads=4, vocabulary=256, batch=32, length=128)
BACKENDS = ("local", "mpi")
PEER_SCHEDULES = ("1f1b", "gpipe")


def check_losses(program: Path, backend: str, data: list[object], expected: list[float]) -> None:
    printed = run(*dist_run(program, MESH, backend), *data, "--steps", len(expected), "--print")
    for loss, wanted in zip(re.findall(r"result0 = (\S+)", printed), expected, strict=True):
        if not abs(float(loss) / wanted - 1) <= 1e-4:
            sys.exit(f"Dist's loss is {loss}, not {wanted}")


def measure(folder: Path, rounds: int, repeats: int) -> dict[tuple[str, int], Timing]:
    """Timings by who ran the step, and in how many chunks."""
    model, tokens, targets = seeded(CONFIG)
    data = save_data(folder, model, tokens, targets)
    text = annotated(export_step(model, tokens, targets), *step_attributes(model, MESH, fsdp=False))
    expected = reference_losses(model, tokens, targets, steps=2)
    programs = {}
    for chunks in (1, CHUNKS):
        source = folder / f"step{chunks}.mlir"
        source.write_text(text)
        programs[chunks] = compile_for(source, MESH, "mpi", [f"--chunks={chunks}"])
        check_losses(programs[chunks], "mpi", data, expected)

    timings: dict[tuple[str, int], list[Timing]] = {}
    peer = Path(__file__).with_name("pipeline_peer.py")
    for _ in range(rounds):
        for backend in BACKENDS:
            for chunks, program in programs.items():
                timing = time_dist(program, backend, MESH, [*data, "--steps", repeats])[0]
                timings.setdefault((backend, chunks), []).append(timing)
        for schedule in PEER_SCHEDULES:
            words = [json.dumps(dataclasses.asdict(CONFIG)), schedule, CHUNKS, repeats, *expected]
            timings.setdefault((f"torch {schedule}", CHUNKS), []).append(time_peer(peer, 2, words))
    return {key: best(found) for key, found in timings.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        timings = measure(Path(folder), options.rounds, options.repeats)
    for (name, chunks), timing in timings.items():
        memory = "" if name == "local" else f" {timing.peak_bytes / MIB:6.0f} MiB"
        print(f"{name:12} {chunks} chunks {timing.milliseconds:7.1f} ms{memory}")
    peer = min(timings[f"torch {schedule}", CHUNKS].milliseconds for schedule in PEER_SCHEDULES)
    held = []
    for backend in BACKENDS:
        ours, whole = (timings[backend, chunks].milliseconds for chunks in (CHUNKS, 1))
        held.append(verdict(f"{backend}, {CHUNKS} chunks against 1", whole / ours, at_least=1.5))
        held.append(
            verdict(f"{backend} against PyTorch's faster schedule", peer / ours, at_least=1)
        )
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
