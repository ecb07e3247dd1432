"""Whether a DTensor holds the piece that a program's argument or result stands for."""

import functools
import weakref

import torch
from torch.distributed.tensor import DTensor

from distrt._native import Sizes
from distrt._plan import Axis, find_pieces
from distrt._program import TensorInfo
from distrt._session import Box
from distrt.torch import _layouts as layouts

_checked: weakref.WeakKeyDictionary[TensorInfo, set[object]] = weakref.WeakKeyDictionary()


def _runs(boxes: list[Box], dim: int) -> list[tuple[int, int]]:
    """Where each unbroken run of indices starts in the buffer, and its shift to the whole."""
    starts = sorted({(b.buffer_offset[dim], b.offset[dim] - b.buffer_offset[dim]) for b in boxes})
    return [run for at, run in enumerate(starts) if not at or run[1] != starts[at - 1][1]]


@functools.lru_cache(maxsize=256)
def _pieces(axes: tuple[Axis, ...], shape: Sizes, size: int) -> list[tuple[Sizes, list[Box]]]:
    return find_pieces("a DTensor", axes, shape, size)


def _fits(tensor: DTensor, info: TensorInfo, rank: int) -> bool:
    mesh, shape = tensor.device_mesh, tuple(tensor.shape)
    if any(map(layouts.is_special, tensor.placements)) or mesh.get_coordinate() is None:
        return False
    axes = layouts.axes_of_tensor(tensor)
    if not all(f"partial({a.kind[:3]}" in info.layout for a in axes if a.is_partial and a.size > 1):
        return False
    if "partial(" in info.layout and not any(axis.is_partial for axis in axes):
        return False
    if -1 in info.shape:
        return True
    plain = tuple(Axis(axis.size) if axis.is_partial else axis for axis in axes)
    _, held = _pieces(plain, shape, mesh.size())[layouts.ranks_of(mesh).index(mesh.get_rank())]
    wanted = info.boxes_on(rank)
    return shape == info.shape and all(
        _runs(held, dim) == _runs(wanted, dim) for dim in range(len(shape))
    )


def check_layout(tensor: torch.Tensor, info: TensorInfo, rank: int) -> None:
    """Other layouts can give a local tensor of the same shape."""
    if not isinstance(tensor, DTensor):
        return
    fitting = _checked.setdefault(info, set())
    if (tensor._spec, rank) not in fitting and not _fits(tensor, info, rank):
        raise ValueError(
            f"it is a DTensor of {tuple(tensor.shape)} with {tensor.placements}, but the program "
            f"has {info.shape} as {info.layout}; redistribute it first"
        )
    fitting.add((tensor._spec, rank))
