#!/usr/bin/env python3
"""Runs Dist's GPU tests, hazards, benchmarks and demo on this machine.

It needs NVIDIA's driver, NCCL and Python. Tests with a matmul also need cuBLAS, and the benchmarks
time PyTorch if it is installed. Ranks share cards where there are too few.
"""

import argparse
import ctypes
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTEST = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "--only-on=gpu"]
HAZARDS = "test/e2e/test_nccl_hazards.py"
STEPS = {
    "tests": [*PYTEST, "-rfEs", "test/e2e", f"--ignore={HAZARDS}"],
    "hazards": [*PYTEST, "-rfEsP", HAZARDS],
    "benchmarks": ["test/bench/gpu.py"],
    "demo": ["docs/examples/llama/demo.py", "--backend=nccl"],
}


def environment() -> dict[str, str]:
    """NVIDIA's libraries may have come with PyTorch. The bundled packages go after the user's."""
    folders = [str(f) for entry in sys.path for f in sorted(Path(entry).glob("nvidia/*/lib"))]
    libraries = [*filter(None, [os.environ.get("LD_LIBRARY_PATH")]), *folders]
    packages = ROOT / f"python3.{sys.version_info.minor}"
    if not packages.is_dir():
        print(f"There is no {packages}, so this Python needs its own numpy, ml_dtypes and pytest.")
    return os.environ | {
        "LD_LIBRARY_PATH": os.pathsep.join(libraries),
        "PYTHONPATH": os.pathsep.join([*sys.path[1:], str(packages)]),
        "CUDA_HOME": str(ROOT / "cuda"),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }


def check_machine(env: dict[str, str]) -> None:
    try:
        ctypes.CDLL("libcuda.so.1")
        subprocess.run(["nvidia-smi", "-L"], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"NVIDIA's driver shows no GPU: {error}")
    load = [sys.executable, "-c", "import ctypes; ctypes.CDLL('libnccl.so.2')"]
    if subprocess.run(load, env=env, capture_output=True).returncode:
        sys.exit("libnccl.so.2 is missing: install NCCL, or add its folder to LD_LIBRARY_PATH")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", nargs="?", choices=STEPS, help="the default is all of them")
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="for that step, such as -k nccl")
    options = parser.parse_args()
    env = environment()
    check_machine(env)
    print(f"Dist at {(ROOT / 'COMMIT').read_text().strip()}")
    failed = []
    for step in [options.step] if options.step else STEPS:
        print(f"\n== {step}", flush=True)
        command = [sys.executable, "-B", *STEPS[step], *options.flags]
        if subprocess.run(command, cwd=ROOT, env=env).returncode:
            failed.append(step)
    print(f"\nFailed: {', '.join(failed)}" if failed else "\nAll passed.")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
