"""What benchmarks share: starting MPI jobs, and the environment that the peers run in."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PEER_REQUIREMENTS = Path(__file__).with_name("peer-requirements.txt")

sys.path.append(str(ROOT / "docs/examples"))
import gpurun as gpurun  # noqa: E402
from one_host import FAIR_MALLOC  # noqa: E402
from one_host import mpirun as mpirun  # noqa: E402


def output_of(command: Sequence[object], errors: bool = False) -> str:
    """Runs a command with the fair malloc settings; a failure ends the benchmark."""
    words = [str(word) for word in command]
    done = subprocess.run(words, env=os.environ | FAIR_MALLOC, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(words)[:300]} failed:\n{done.stderr}")
    return done.stdout + done.stderr * errors


@contextlib.contextmanager
def peer_python(environment: Path | None) -> Iterator[Path]:
    """The Python of `environment`, made if it is missing; without one, of a throw-away one."""
    with tempfile.TemporaryDirectory(prefix="dist-peers-") as scratch:
        python = (environment or Path(scratch)) / "bin" / "python"
        if not python.exists():
            print(f"Installing PyTorch and JAX in {python.parents[1]}", file=sys.stderr)
            output_of([sys.executable, "-m", "venv", python.parents[1]])
            output_of([python, "-m", "pip", "install", "-r", PEER_REQUIREMENTS])
        yield python
