"""libdistplan's calls."""

import ctypes as c
import functools
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from distrt import _native as native
from distrt._native import Sizes, lib
from distrt._session import Box, Loaded

# DistplanPlacementKind and DistrtReduce.
_KINDS = {
    "replicate": (0, 0),
    "shard": (1, 0),
    "sum": (2, 1),
    "max": (2, 2),
    "min": (2, 3),
    "product": (2, 4),
    "any": (2, 5),
    "all": (2, 6),
    "avg": (3, 0),
}


class Axis(NamedTuple):
    """One axis of a mesh, and what it does to a tensor."""

    size: int
    kind: str = "replicate"
    dim: int = 0
    order: int = 0
    split: int = 0

    @property
    def is_partial(self) -> bool:
        return self.kind not in ("replicate", "shard")


@dataclass(frozen=True)
class Layout:
    axes: tuple[Axis, ...]
    ranks: Sizes

    @property
    def is_partial(self) -> bool:
        return any(axis.is_partial for axis in self.axes)

    @functools.cached_property
    def struct(self) -> Any:
        placements = (native.PlanPlacement * len(self.axes))()
        for at, axis in enumerate(self.axes):
            kind, reduce = _KINDS[axis.kind]
            cut = {"dim": axis.dim, "order": axis.order, "split": axis.split}
            placements[at] = native.sized(native.PlanPlacement, kind=kind, reduce=reduce, **cut)
        layout = native.sized(
            native.PlanLayout,
            axis_count=len(self.axes),
            mesh_shape=native.ints([axis.size for axis in self.axes]),
            ranks=native.ints(self.ranks),
            placements=placements,
        )
        return c.pointer(layout)


class Slab:
    """One box on one rank."""

    is_partial = False

    def __init__(self, rank: int, offset: Sizes, shape: Sizes, strides: Sizes | None) -> None:
        arrays = {"offsets": offset, "shape": shape, "strides": strides}
        fields = {name: native.int64s(numbers) for name, numbers in arrays.items()}
        self.struct = c.byref(native.sized(native.PlanPiece, rank=rank, **fields))


class Settings(NamedTuple):
    world: int
    cuda: bool = False
    max_scratch: int = 0
    ranks_per_node: int = 0


class Plan:
    def __init__(self, settings: Settings) -> None:
        options = native.sized(
            native.PlanOptions,
            target=settings.cuda,
            max_scratch=settings.max_scratch,
            ranks_per_node=settings.ranks_per_node,
        )
        self._handle = native.create(lib.distplan_create, settings.world, c.byref(options))
        weakref.finalize(self, lib.distplan_destroy, self._handle).atexit = False
        self._number = c.c_int()
        self._out = c.byref(self._number)

    def add_tensor(self, name: str, shape: Sizes, source_type: str, target_type: str) -> int:
        types = native.type_numbers()
        tensor = native.sized(
            native.PlanTensor,
            name=name.encode(errors="replace"),
            type=types[source_type],
            dim_count=len(shape),
            shape=native.int64s(shape),
            casts=source_type != target_type,
            target_type=types[target_type],
        )
        native.check(lib.distplan_add_tensor(self._handle, c.byref(tensor), self._out))
        return self._number.value

    def add(self, tensor: int, side: int, places: Iterable[Layout | Slab]) -> list[int]:
        """Gives the arguments' or results' indices. A large job has a million pieces."""
        handle, number, out, indices = self._handle, self._number, self._out, []
        adders = {Slab: lib.distplan_add_piece, Layout: lib.distplan_add_layout}
        for place in places:
            if status := adders[type(place)](handle, tensor, side, place.struct, out):
                native.check(status)
            indices.append(number.value)
        return indices

    def build(self) -> Loaded:
        return Loaded(native.create(lib.distplan_build, self._handle))


def find_pieces(
    name: str, axes: tuple[Axis, ...], shape: Sizes, size: int
) -> list[tuple[Sizes, list[Box]]]:
    """The shape of the buffer at each of a mesh's `size` positions, and the boxes in it."""
    plan = Plan(Settings(size))
    tensor = plan.add_tensor(name, shape, "i8", "i8")
    [index] = plan.add(tensor, native.SOURCE, [Layout(axes, tuple(range(size)))])
    program = plan.build()
    return [
        (
            program.shape_on(native.SOURCE, index, at) or (),
            program.boxes_on(native.SOURCE, index, at),
        )
        for at in range(size)
    ]
