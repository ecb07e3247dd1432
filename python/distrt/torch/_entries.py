"""One rank's sources and targets: what it tells the others of them, and where their memory is."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
import torch
from torch.distributed.tensor import DTensor

from distrt._arrange import SIDES, Entry, Form, Seat
from distrt._native import TARGET, Sizes
from distrt._plan import Axis
from distrt.torch import _layouts as layouts
from distrt.torch._groups import digest


@dataclass(frozen=True, eq=False)
class Piece:
    """`tensor` is the box that starts at `offset` in a tensor whose whole shape is `shape`."""

    tensor: torch.Tensor
    shape: Sequence[int]
    offset: Sequence[int]


Tensors: TypeAlias = Mapping[str, torch.Tensor | Piece | Sequence[Piece]]


def span(shape: Sizes, strides: Sizes) -> int:
    """The elements from the first to the last."""
    return 0 if 0 in shape else 1 + sum((n - 1) * s for n, s in zip(shape, strides, strict=True))


class Buffer:
    """The memory of a tensor, which may move between runs but not change its geometry."""

    def __init__(self, tensor: torch.Tensor, side: int, label: str) -> None:
        self.tensor, self.side, self.label = tensor, side, label
        local = layouts.local_of(tensor)
        if local.layout != torch.strided or local.is_conj() or local.is_neg():
            raise ValueError("it is sparse, or a lazily conjugated or negated view")
        self.shape, self.strides = tuple(local.shape), local.stride()
        self.dtype, self.device = local.dtype, local.device
        self.is_dense = local.is_contiguous()
        self.item_bytes = local.element_size()
        self.bytes = span(self.shape, self.strides) * self.item_bytes
        if self.device.type not in ("cpu", "cuda"):
            raise ValueError(f"it is on {self.device}, and Dist moves CPU and CUDA tensors")

    def address(self) -> int:
        local = layouts.local_of(self.tensor)
        was = (self.shape, self.strides, self.dtype, self.device)
        now = (tuple(local.shape), local.stride(), local.dtype, local.device)
        if now != was:
            names = ("shape", "strides", "type", "device")
            what, old, new = next(x for x in zip(names, was, now, strict=True) if x[1] != x[2])
            raise ValueError(f"{self.label} has the {what} {new}, but was planned with {old}")
        if not self.bytes:
            return 0
        needed = int(local.storage_offset()) * self.item_bytes + self.bytes
        if (held := local.untyped_storage().nbytes()) < needed:
            raise ValueError(
                f"{self.label} needs {needed} bytes of storage and has {held}: it has been freed "
                "or resized"
            )
        if not (address := local.data_ptr()):
            raise ValueError(f"{self.label} is a {type(local).__name__}, with no memory of its own")
        return address

    def as_array(self, address: int) -> Any:
        """Only to reason about: its memory may be on a GPU."""
        interface = {
            "version": 3,
            "data": (address, True),
            "typestr": f"|V{self.item_bytes}",
            "shape": self.shape,
            "strides": tuple(stride * self.item_bytes for stride in self.strides),
        }
        return np.asarray(SimpleNamespace(__array_interface__=interface))


def check_overlaps(buffers: Sequence[Buffer], addresses: Sequence[int]) -> None:
    """Only sources may share memory. Views may interleave."""
    reaching: list[tuple[int, Buffer]] = []
    for start, buffer in sorted(zip(addresses, buffers, strict=True), key=operator.itemgetter(0)):
        reaching = [(at, other) for at, other in reaching if at + other.bytes > start]
        for at, other in reaching if buffer.bytes else ():
            writes = TARGET in (buffer.side, other.side)
            if writes and np.shares_memory(buffer.as_array(start), other.as_array(at)):
                raise ValueError(f"{other.label} and {buffer.label} share memory")
        reaching.append((start, buffer))


class Holdings:
    """`entries` and `buffers` go side by side."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.buffers: list[Buffer] = []
        self.seats: list[Seat] = []
        # Dense copies that stand for DTensors which the library cannot take as they are.
        self.copies: list[tuple[int, DTensor, torch.Tensor]] = []
        self._meshes: dict[Any, int | None] = {}

    def _seat(self, mesh: Any) -> int | None:
        """Its number, or None if this rank is not on it. A mesh of None is this rank alone."""
        if mesh not in self._meshes:
            self._meshes[mesh] = None
            if mesh is None or mesh.get_coordinate() is not None:
                ranks = (0,) if mesh is None else layouts.ranks_of(mesh)
                position = 0 if mesh is None else ranks.index(mesh.get_rank())
                self._meshes[mesh] = len(self.seats)
                self.seats.append(Seat(digest(ranks), position))
        return self._meshes[mesh]

    def _place(self, side: int, item: object) -> tuple[torch.Tensor, Form] | None:
        """The form lacks its type and strides."""
        if isinstance(item, Piece):
            if not isinstance(item.tensor, torch.Tensor) or isinstance(item.tensor, DTensor):
                raise TypeError(f"a Piece holds a plain tensor, not a {type(item.tensor).__name__}")
            shape, offset = (tuple(map(operator.index, x)) for x in (item.shape, item.offset))
            size = tuple(item.tensor.shape)
            if not len(shape) == len(offset) == len(size) or not all(
                0 <= at <= whole - n < 2**63
                for at, n, whole in zip(offset, size, shape, strict=True)
            ):
                raise ValueError(f"a piece of {size} at {offset} is not within the shape {shape}")
            return item.tensor, Form(shape, "", offset=offset, size=size)
        if not isinstance(item, torch.Tensor):
            raise TypeError(f"it is a {type(item).__name__}, not a tensor or a Piece")
        if item.is_nested:  # it has no shape to ask for
            raise ValueError("it is a nested tensor; give each of its tensors a name")
        mesh = self._seat(item.device_mesh if isinstance(item, DTensor) else None)
        if mesh is None:
            return None
        if not isinstance(item, DTensor):
            return item, Form(tuple(item.shape), "", axes=(Axis(1),), mesh=mesh)
        form = Form(tuple(item.shape), "", axes=layouts.axes_of_tensor(item), mesh=mesh)
        special = any(map(layouts.is_special, item.placements))
        if special and side == TARGET:
            raise ValueError(f"a target cannot have the placements {item.placements}")
        local = layouts.local_of(item)
        if special or (any(axis.is_partial for axis in form.axes) and not local.is_contiguous()):
            copy = torch.empty(local.shape, dtype=local.dtype, device=local.device)
            self.copies.append((side, item, copy))
            return copy, form
        return item, form

    def add(self, side: int, tensors: Tensors | None) -> None:
        if not isinstance(tensors, Mapping | None):
            raise TypeError(f"the {SIDES[side]} is a {type(tensors).__name__}, not a mapping")
        for name, value in (tensors or {}).items():
            label = f"the {SIDES[side]} {name!r}"
            try:
                if not isinstance(name, str):
                    raise TypeError("its name is not a string")
                for item in value if isinstance(value, list | tuple) else [value]:
                    if placed := self._place(side, item):
                        buffer = Buffer(placed[0], side, label)
                        strides = None if buffer.is_dense else buffer.strides
                        form = placed[1]._replace(
                            type=layouts.type_of(buffer.dtype), strides=strides
                        )
                        self.entries.append(Entry(name, side, form))
                        self.buffers.append(buffer)
            except Exception as error:  # PyTorch refuses odd tensors in its own ways
                kind = TypeError if isinstance(error, TypeError) else ValueError
                raise kind(f"{label}: {error}") from None

    def find_twins(self) -> None:
        """Such as tied weights, or a target that is its own source."""
        first_of: dict[tuple[Any, ...], int] = {}
        for at, (entry, buffer) in enumerate(zip(self.entries, self.buffers, strict=True)):
            local = layouts.local_of(buffer.tensor)
            view = (local.untyped_storage()._cdata, local.storage_offset(), entry.form)
            if (first := first_of.setdefault(view, at)) != at:
                for one in (first, at):
                    self.entries[one] = self.entries[one]._replace(twin=first)

    def device(self) -> torch.device | None:
        for buffer in self.buffers:
            if buffer.device != (first := self.buffers[0]).device:
                raise ValueError(
                    f"{first.label} is on {first.device}, but {buffer.label} on {buffer.device}; "
                    "make one Transfer for each device"
                )
        return self.buffers[0].device if self.buffers else None
