"""A transformer's training step on 2 ranks: Dist's FSDP on mpi against fully_shard on gloo."""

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

MESH = {"dp": 2}
CONFIG = Config(layers=8, width=512, heads=8, vocabulary=1000, batch=4, length=128)


def measure(folder: Path, options: argparse.Namespace) -> tuple[Timing, Timing]:
    model, tokens, targets = seeded(CONFIG)
    data = save_data(folder, model, tokens, targets)
    source = folder / "step.mlir"
    attributes = step_attributes(model, MESH, fsdp=True)
    source.write_text(annotated(export_step(model, tokens, targets), *attributes))
    program = compile_for(source, MESH, "mpi", [])

    expected = reference_losses(model, tokens, targets, steps=2)
    trace = ["--trace", options.trace] if options.trace else []
    printed = run(*dist_run(program, MESH, "mpi"), *data, *trace, "--steps", 2, "--print")
    for loss, wanted in zip(re.findall(r"result0 = (\S+)", printed), expected, strict=True):
        if not abs(float(loss) / wanted - 1) <= 1e-4:
            sys.exit(f"Dist's loss is {loss}, not {wanted}")

    ours, theirs = [], []
    peer_options = [json.dumps(dataclasses.asdict(CONFIG)), expected[0], options.repeats]
    for _ in range(options.rounds):
        ours.append(time_dist(program, "mpi", MESH, [*data, "--steps", options.repeats])[0])
        theirs.append(time_peer(Path(__file__).with_name("fsdp_peer.py"), 2, peer_options))
    return best(ours), best(theirs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--trace", type=Path, help="where to write a trace of Dist's step")
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = measure(Path(folder), parser.parse_args())
    for name, timing in (("Dist", ours), ("fully_shard", theirs)):
        print(f"{name:12} {timing.milliseconds:7.1f} ms {timing.peak_bytes / MIB:6.0f} MiB")
    held = [
        verdict("speed against fully_shard", theirs.milliseconds / ours.milliseconds, at_least=1.3),
        verdict("peak memory against fully_shard", ours.peak_bytes / theirs.peak_bytes, at_most=1),
    ]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
