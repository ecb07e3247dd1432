"""Runs dist-compile, which comes with MLIR and so is not in this package."""

import os
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path


class CompileError(ValueError):
    """Holds the compiler's diagnostics."""


class CompileWarning(UserWarning):
    """Holds the diagnostics of a compile that succeeded."""


def compile(source: str | os.PathLike[str], *flags: str) -> bytes:
    """The program for MLIR text, or for a file given as a `Path`. `flags` are dist-compile's.

    The same text and flags give the same bytes in every process.
    """
    compiler = shutil.which("dist-compile")
    if compiler is None:
        raise FileNotFoundError(
            "dist-compile is not on PATH. Install the package dist-mlir, or run `tools/dev build` "
            "in Dist's source and add its build/bin to PATH; see docs/install.md"
        )
    name = os.path.join(".", source) if isinstance(source, os.PathLike) else "-"
    text = b"" if isinstance(source, os.PathLike) else str(source).encode()
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "program.distprog")
        command = [compiler, name, "-o", str(output), *flags]
        done = subprocess.run(command, input=text, stderr=subprocess.PIPE, check=False)
        diagnostics = done.stderr.decode(errors="replace").strip()
        if done.returncode:
            raise CompileError(diagnostics or f"dist-compile ended with status {done.returncode}")
        if diagnostics:
            warnings.warn(diagnostics, CompileWarning, stacklevel=2)
        return output.read_bytes()
