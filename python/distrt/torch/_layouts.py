"""DTensor's meshes, placements and types, in Dist's terms."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch.distributed._functional_collectives import AsyncCollectiveTensor
from torch.distributed.tensor import DTensor, Partial, Placement, Replicate, Shard
from torch.distributed.tensor.placement_types import _StridedShard

from distrt._native import DTYPE_NAMES, Sizes
from distrt._plan import Axis

DTYPES = {ours: getattr(torch, name) for ours, name in DTYPE_NAMES.items() if hasattr(torch, name)}
_TYPES = {dtype: ours for ours, dtype in DTYPES.items()}
_REDUCTIONS = {name: name for name in ("sum", "avg", "max", "min", "product")}
_BOOL_REDUCTIONS = dict.fromkeys(("sum", "max", "bor"), "any") | dict.fromkeys(
    ("product", "min", "band"), "all"
)


def type_of(dtype: torch.dtype) -> str:
    if dtype not in _TYPES:
        raise ValueError(f"Dist has no element type for {dtype}; view it as an integer type")
    return _TYPES[dtype]


def local_of(tensor: torch.Tensor) -> torch.Tensor:
    local = tensor._local_tensor if isinstance(tensor, DTensor) else tensor
    return local.trigger_wait() if isinstance(local, AsyncCollectiveTensor) else local


def ranks_of(mesh: Any) -> Sizes:
    return tuple(mesh.mesh.flatten().tolist())


def spanning_slices(*meshes: Any) -> list[list[Sizes]]:
    """A slice of a larger mesh, such as `mesh["tp"]`, names other ranks on other ranks. For each
    mesh this gives those of its slices that one move joins, which all its ranks agree on."""
    every = [mesh._layout.remap_to_tensor(mesh._rank_map).flatten(1).tolist() for mesh in meshes]
    ranks = {rank for mesh in meshes for rank in ranks_of(mesh)}
    while True:
        joined = [[tuple(s) for s in slices if not ranks.isdisjoint(s)] for slices in every]
        if ranks == (more := {rank for slices in joined for s in slices for rank in s}):
            return joined
        ranks = more


def is_special(placement: Placement) -> bool:
    """An embedding's masked partial or a norm's, whose terms are not just what the ranks hold."""
    return isinstance(placement, Partial) and type(placement) is not Partial


def without_special(placements: Sequence[Placement]) -> list[Placement]:
    return [Replicate() if is_special(placement) else placement for placement in placements]


def _axis(size: int, placement: Any, shape: Sizes, dtype: torch.dtype) -> Axis:
    if isinstance(placement, Shard | _StridedShard):
        if not -len(shape) <= placement.dim < len(shape):
            raise ValueError(f"{placement!r} is out of range for the shape {shape}")
        split = int(getattr(placement, "split_factor", 1))
        return Axis(size, "shard", placement.dim % len(shape), split=split if split > 1 else 0)
    if isinstance(placement, Replicate):
        return Axis(size)
    reductions = _BOOL_REDUCTIONS if dtype == torch.bool else _REDUCTIONS
    if type(placement) is not Partial or placement.reduce_op not in reductions:
        raise ValueError(f"Dist has no placement for {placement!r} of {dtype}")
    return Axis(size, reductions[placement.reduce_op])


def _as_order(axes: list[Axis], cutting: list[int], size: int) -> list[int] | None:
    """Where all cuts are even, a split stands for the later axes' having cut first."""
    if size % math.prod(axes[at].size for at in cutting):
        return None
    order: list[int] = []
    for at in reversed(cutting):
        parts = [math.prod(axes[other].size for other in order[:n]) for n in range(len(order) + 1)]
        if (axes[at].split or 1) not in parts:
            return None
        order.insert(parts.index(axes[at].split or 1), at)
    return order


def axes_of(
    mesh: Any, placements: Sequence[Placement], shape: Sizes, dtype: torch.dtype, orders: Any = None
) -> tuple[Axis, ...]:
    """`orders` is a DTensorSpec's shard_order."""
    if len(placements) != mesh.ndim:
        raise ValueError(f"a mesh of {mesh.ndim} dims has {len(placements)} placements")
    axes = [_axis(size, p, shape, dtype) for size, p in zip(mesh.shape, placements, strict=True)]
    given = {entry.tensor_dim % len(shape): entry.mesh_dims for entry in orders or ()}
    for dim, size in enumerate(shape):
        cutting = [at for at, axis in enumerate(axes) if axis.kind == "shard" and axis.dim == dim]
        if any(axes[at].split for at in cutting):
            order = _as_order(axes, cutting, size)
        else:
            order = given.get(dim)
        if order and sorted(order) == cutting:
            for place, at in enumerate(order):
                axes[at] = axes[at]._replace(order=place if list(order) != cutting else 0, split=0)
    return tuple(axes)


def axes_of_tensor(tensor: DTensor) -> tuple[Axis, ...]:
    spec = tensor._spec
    placements, orders = without_special(spec.placements), getattr(spec, "shard_order", None)
    return axes_of(spec.mesh, placements, tuple(tensor.shape), tensor.dtype, orders)
