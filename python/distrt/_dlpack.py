"""Where any framework's tensor is, by the DLPack protocol."""

import ctypes as c
import math
from typing import Any, NamedTuple

import numpy as np

from distrt._native import DTYPE_NAMES, Sizes

_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED = 1, 2, 3, 13
_READ_ONLY = 1
_LEGACY_STREAM = 1
# By DLDataTypeCode and bits.
_TYPES = {
    **{(0, bits): f"i{bits}" for bits in (8, 16, 32, 64)},
    **{(1, bits): f"ui{bits}" for bits in (8, 16, 32, 64)},
    **{(2, bits): f"f{bits}" for bits in (16, 32, 64)},
    (4, 16): "bf16",
    (5, 64): "complex<f32>",
    (5, 128): "complex<f64>",
    (6, 8): "i1",
    (10, 8): "f8E4M3FN",
    (12, 8): "f8E5M2",
    (14, 8): "f8E8M0FNU",
}
_NUMPY_TYPES = {name: ours for ours, name in DTYPE_NAMES.items()}


class DLTensor(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("device_type", c.c_int),
        ("device_id", c.c_int32),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )


class _Versioned(c.Structure):
    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("manager", c.c_void_p),
        ("deleter", c.c_void_p),
        ("flags", c.c_uint64),
        ("tensor", DLTensor),
    )


_name_of = c.PYFUNCTYPE(c.c_char_p, c.py_object)(("PyCapsule_GetName", c.pythonapi))
_open = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)(("PyCapsule_GetPointer", c.pythonapi))


class View(NamedTuple):
    address: int
    type: str
    shape: Sizes
    bytes: int
    read_only: bool
    capsule: object  # keeps the memory alive


def view(tensor: Any, cuda: bool, stream: int) -> View:
    """Of a dense, row-major tensor. Its producer orders `stream` after the work that writes it."""
    element = None
    if isinstance(tensor, np.ndarray) and tensor.dtype.type.__module__ == "ml_dtypes":
        element = _NUMPY_TYPES.get(tensor.dtype.name)  # NumPy does not export these
        tensor = tensor.view(f"u{tensor.itemsize}") if element else tensor
    if not hasattr(tensor, "__dlpack__"):
        raise TypeError(f"it is a {type(tensor).__name__}, which has no __dlpack__")
    if tensor.__dlpack_device__()[0] not in (
        (_CUDA, _CUDA_MANAGED) if cuda else (_CPU, _CUDA_HOST)
    ):
        raise ValueError(f"it is not in {'CUDA' if cuda else 'host'} memory")
    options = {"stream": stream or _LEGACY_STREAM} if cuda else {}
    try:
        capsule = tensor.__dlpack__(max_version=(1, 1), copy=False, **options)
    except TypeError:  # a producer from before version 1
        capsule = tensor.__dlpack__(**options)
    name = _name_of(capsule)
    if name == b"dltensor":
        found, flags = DLTensor.from_address(_open(capsule, name)), 0
    else:
        managed = _Versioned.from_address(_open(capsule, name))
        found, flags = managed.tensor, managed.flags
    element = element or _TYPES.get((found.code, found.bits))
    if not element or found.lanes != 1:
        raise ValueError(f"Dist has no element type for {getattr(tensor, 'dtype', 'its own')}")
    shape = tuple(found.shape[: found.ndim])
    for dim in range(found.ndim) if found.strides and 0 not in shape else ():
        if shape[dim] > 1 and found.strides[dim] != math.prod(shape[dim + 1 :]):
            raise ValueError("it is not contiguous")
    address, size = (found.data or 0) + found.byte_offset, math.prod(shape) * found.bits // 8
    return View(address, element, shape, size, bool(flags & _READ_ONLY), capsule)
