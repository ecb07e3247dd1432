"""scikit-build-core, with NVIDIA's packages for the nccl back end where no CUDA toolkit is found.

DIST_CUDA=0 builds without that back end.
"""

import os
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scikit_build_core import build as base
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_sdist,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]

_WITH_CUDA = os.environ.get("DIST_CUDA") != "0"


def _has_toolkit() -> bool:
    probe = ["cmake", "-P", "runtime/backends/nccl/Toolkit.cmake"]
    return bool(shutil.which("cmake")) and not subprocess.run(probe, capture_output=True).returncode


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    packages = base.get_requires_for_build_wheel(config_settings)
    if _WITH_CUDA and not _has_toolkit():
        lines = Path("tools/cuda-requirements.txt").read_text().splitlines()
        packages += [line for line in lines if not line.startswith("#")]
    return packages


def build_wheel(
    wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None
) -> str:
    defines = {"DIST_REQUIRE_NCCL": "ON" if _WITH_CUDA else "OFF"}
    nvidia = find_spec("nvidia")
    for folder in map(Path, nvidia and nvidia.submodule_search_locations or ()):
        if (folder / "cu13/bin/nvcc").exists():
            defines |= {"CUDAToolkit_ROOT": f"{folder}/cu13", "NCCL_ROOT": f"{folder}/nccl"}
    settings = {f"cmake.define.{name}": value for name, value in defines.items()}
    return base.build_wheel(wheel_directory, settings | (config_settings or {}), metadata_directory)
