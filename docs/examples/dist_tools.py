"""Running Dist's tools from the examples. They are found on PATH."""

import argparse
import math
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from one_host import mpirun


def parse_mesh(text: str) -> dict[str, int]:
    """`dp=2,tp=2` as a mapping, for argparse."""
    try:
        return {axis: int(size) for axis, size in (part.split("=") for part in text.split(","))}
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a mesh such as dp=2,tp=2") from None


def add_mesh_options(parser: argparse.ArgumentParser, example: str, meshes: Sequence[str]) -> None:
    default = [parse_mesh(mesh) for mesh in meshes]
    parser.add_argument(
        "--mesh", type=parse_mesh, nargs="+", default=default, help="axes from dp, pp and tp"
    )
    parser.add_argument("--backend", choices=["local", "mpi", "nccl"], nargs="+", default=["local"])
    parser.add_argument("--folder", type=Path, default=Path("build/examples", example))


def mesh_name(mesh: Mapping[str, int]) -> str:
    return "x".join(f"{axis}{size}" for axis, size in mesh.items())


def launcher(backend: str, mesh: Mapping[str, int]) -> list[str]:
    """The words that start one process for each rank, on this host."""
    return [] if backend == "local" else mpirun(math.prod(mesh.values()))


def run(*words: object) -> str:
    """Shows a command and runs it; returns its output, or ends the script if it fails."""
    command = [str(word) for word in words]
    print("$", *command, flush=True)
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command[0]} failed with status {done.returncode}")
    return done.stdout


def compile_for(source: Path, mesh: Mapping[str, int], backend: str, flags: Sequence[str]) -> Path:
    """Compiles `source` into a program beside it. An axis called pp becomes a pipeline."""
    program = source.with_suffix(".distprog")
    target = ["--target", "cuda"] if backend == "nccl" else []
    pipeline = ["--pipeline-axis", "pp"] if "pp" in mesh else []
    print(run("dist-compile", source, "-o", program, *target, *pipeline, *flags), end="")
    return program


def dist_run(program: Path, mesh: Mapping[str, int], backend: str) -> list[object]:
    return [*launcher(backend, mesh), "dist-run", program, "--backend", backend]
