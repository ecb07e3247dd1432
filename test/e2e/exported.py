"""The tiny models in models/, placed on a mesh of the test's choice."""

import math
import re
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

MODELS = Path(__file__).parent / "models"
AXES = ("dp", "pp", "tp")
LAYOUT = re.compile(r"#dist\.mesh<\[dp = 1, pp = 1, tp = 1\]>, \[([^\]]*)\]")
PLACEMENT = re.compile(r"\w+(?:\(.*?\))?")


def source(name, mesh, fsdp=False):
    """The model's text on `mesh`, which maps some of dp, pp and tp to their sizes."""

    def on_mesh(match):
        placements = dict(zip(AXES, PLACEMENT.findall(match[1]), strict=True))
        axes = ", ".join(f"{axis} = {size}" for axis, size in mesh.items())
        return f"#dist.mesh<[{axes}]>, [{', '.join(placements[axis] for axis in mesh)}]"

    text = LAYOUT.sub(on_mesh, (MODELS / f"{name}.mlir").read_text())
    return text if fsdp else text.replace('dist.fsdp = "dp", ', "")


def weights(name):
    return MODELS / f"{name}.weights.safetensors"


def answers(name):
    """PyTorch's inputs and outputs, by name."""
    return load_file(MODELS / f"{name}.answers.safetensors")


def ranks(mesh):
    return math.prod(mesh.values())


def mesh_id(mesh):
    return "x".join(f"{axis}{size}" for axis, size in mesh.items())


def assert_close(got, expected, tolerance):
    """Within `tolerance` of the largest expected value."""
    assert got.shape == expected.shape
    np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance * np.abs(expected).max())
