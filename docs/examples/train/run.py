"""Train a small transformer with Dist, and compare its losses with PyTorch's in one process.

Options that this script does not know, such as --checkpoint always, go to dist-compile.
"""

import argparse
import re
import sys

import numpy as np
from dist_tools import add_mesh_options, compile_for, dist_run, mesh_name, run
from distrt.torch.export import annotated
from train.model import Config, export_step, reference_losses, save_data, seeded, step_attributes

TOLERANCE = 1e-4  # relative


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add_mesh_options(parser, "train", ["dp=2", "dp=3", "dp=4", "dp=2,tp=2"])
    parser.add_argument("--steps", type=int, default=20)
    options, compile_options = parser.parse_known_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    model, tokens, targets = seeded(Config())
    data = save_data(options.folder, model, tokens, targets)
    module = export_step(model, tokens, targets)
    expected = np.array(reference_losses(model, tokens, targets, options.steps))

    errors = []
    for mesh in options.mesh:
        source = options.folder / f"{mesh_name(mesh)}.mlir"
        source.write_text(annotated(module, *step_attributes(model, mesh, fsdp="dp" in mesh)))
        for backend in options.backend:
            command = dist_run(compile_for(source, mesh, backend, compile_options), mesh, backend)
            saving = ["--save-params", options.folder / "trained.safetensors"]
            printed = run(*command, *data, *saving, "--steps", options.steps, "--print")
            losses = np.array(re.findall(r"result0 = (\S+)", printed), float)
            errors.append(np.abs(losses / expected - 1).max())
            print(
                f"{mesh_name(mesh)} on {backend}: the loss goes from {losses[0]:.4f} to "
                f"{losses[-1]:.4f}, within {errors[-1]:.1e} of PyTorch's at every step"
            )
    return 0 if all(error <= TOLERANCE for error in errors) else 1


if __name__ == "__main__":
    sys.exit(main())
