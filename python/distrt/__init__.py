"""Dist's runtime and planner for Python. `distrt.torch` moves PyTorch's tensors."""

from distrt._compile import CompileError, CompileWarning, compile
from distrt._group import Group
from distrt._native import Error
from distrt._program import Box, Program, TensorInfo

__all__ = [
    "Box",
    "CompileError",
    "CompileWarning",
    "Error",
    "Group",
    "Program",
    "TensorInfo",
    "compile",
]
