"""What layouts mean, in NumPy, sharing no code or arithmetic with the compiler.

A rank's piece is found by really cutting lists of indices, one mesh axis after another.
"""

import functools
import itertools
import math
from dataclasses import dataclass, replace

import ml_dtypes
import numpy as np

DTYPES = {
    "f64": np.float64,
    "f32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "i64": np.int64,
    "i32": np.int32,
    "i16": np.int16,
    "i8": np.int8,
    "ui8": np.uint8,
    "i1": np.bool_,
}
# With those that test_element_types.py covers.
ALL_DTYPES = DTYPES | {
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "f8E8M0FNU": ml_dtypes.float8_e8m0fnu,
    "ui16": np.uint16,
    "ui32": np.uint32,
    "ui64": np.uint64,
    "complex<f32>": np.complex64,
    "complex<f64>": np.complex128,
}
REDUCERS = {
    "sum": np.add,
    "avg": np.add,
    "max": np.maximum,
    "min": np.minimum,
    "prod": np.multiply,
    "any": np.logical_or,
    "all": np.logical_and,
}


@dataclass(frozen=True)
class Replicate:
    def __str__(self):
        return "replicate"


@dataclass(frozen=True)
class Shard:
    dim: int
    order: int = 0
    parts: tuple = ()
    split: int = 0
    unit: int = 0
    repeat: bool = False
    ranges: tuple = ()  # for each position, pairs of a begin and an end

    def __str__(self):
        lists = (", ".join(f"{begin}:{end}" for begin, end in pairs) for pairs in self.ranges)
        values = {"order": self.order, "parts": list(self.parts), "split": self.split}
        values |= {"unit": self.unit, "ranges": self.ranges and f"[[{'], ['.join(lists)}]]"}
        words = [f"{name} = {value}" for name, value in values.items() if value]
        return f"shard({', '.join([str(self.dim), *words, *['repeat'] * self.repeat])})"

    def cut(self, indices, ways, position):
        """What one position keeps of a list of indices."""
        if self.ranges:
            return [index for begin, end in self.ranges[position] for index in indices[begin:end]]
        kept = []
        for size in self.parts or [math.ceil(len(indices) / (self.split or 1))] * (self.split or 1):
            part, indices = indices[:size], indices[size:]
            units = [part[at : at + (self.unit or 1)] for at in range(0, len(part), self.unit or 1)]
            share = math.ceil(len(units) / ways)
            shared = self.repeat and len(units) < ways
            first = position * len(units) // ways if shared else position * share
            kept += [index for unit in units[first : first + share] for index in unit]
        return kept


@dataclass(frozen=True)
class Partial:
    kind: str = "sum"

    def __str__(self):
        return f"partial({self.kind})"


def is_float(element):
    return "f" in element


def tensor_type(shape, element):
    return "tensor<" + "".join(f"{size}x" for size in shape) + element + ">"


class Layout:
    """`mesh` is the axes' sizes, or an array of ranks in the mesh's shape. str() gives MLIR."""

    def __init__(self, mesh, *placements):
        self.mesh = np.arange(math.prod(mesh)).reshape(mesh) if isinstance(mesh, list) else mesh
        self.placements = placements
        self.ranks = self.mesh.ravel().tolist()
        self.partial_axes = [a for a, p in enumerate(placements) if isinstance(p, Partial)]
        self.kinds = [placements[axis].kind for axis in self.partial_axes]
        self.addend_grid = tuple(self.mesh.shape[axis] for axis in self.partial_axes)

    def __str__(self):
        axes = ", ".join(f"{'xyzw'[axis]} = {size}" for axis, size in enumerate(self.mesh.shape))
        placements = ", ".join(map(str, self.placements))
        return f"#dist.layout<#dist.mesh<[{axes}], ranks = {self.ranks}>, [{placements}]>"

    def cuts(self):
        """Each shard and its axis, in the order in which they cut."""
        shards = [(a, p) for a, p in enumerate(self.placements) if isinstance(p, Shard)]
        return sorted(shards, key=lambda cut: cut[1].order)

    def _index(self, rank, shape):
        """Where the rank's piece lies in an array of shape addend_grid + shape."""
        position = np.argwhere(self.mesh == rank)[0]
        held = [range(size) for size in shape]
        for axis, shard in self.cuts():
            held[shard.dim] = shard.cut(held[shard.dim], self.mesh.shape[axis], position[axis])
        return (*position[self.partial_axes], *np.ix_(*(np.array(x, int) for x in held)), ...)

    def split(self, addends):
        """Rank -> piece. `addends` has a leading axis for each partial placement."""
        shape = addends.shape[len(self.addend_grid) :]
        return {rank: addends[self._index(rank, shape)].copy() for rank in self.ranks}

    def join(self, pieces, shape):
        """The inverse of split. Checks each piece's shape, and that replicas have equal bits."""
        addends = np.zeros(self.addend_grid + tuple(shape), pieces[self.ranks[0]].dtype)
        for rank in self.ranks:
            index = self._index(rank, shape)
            assert pieces[rank].shape == addends[index].shape, f"rank {rank}'s piece is misshapen"
            addends[index] = pieces[rank]
        for rank, piece in self.split(addends).items():
            assert piece.tobytes() == pieces[rank].tobytes(), f"rank {rank}'s replica differs"
        return addends

    def value(self, addends):
        """The tensor that the addends stand for; in float64 if floats had to be reduced."""
        if self.kinds and addends.dtype.kind in "fV":
            addends = addends.astype(np.float64)
        with np.errstate(over="ignore"):
            for kind in self.kinds:
                total = functools.reduce(REDUCERS[kind], addends)
                addends = total / len(addends) if kind == "avg" else total
        return np.asarray(addends)


def reshard_program(shape, element, *moves):
    """@main, with an argument and a result for each (source, destination) pair of layouts."""
    tensor, count = tensor_type(shape, element), len(moves)
    arguments = ", ".join(f"%x{i}: {tensor}" for i in range(count))
    types = ", ".join([tensor] * count)
    lines = [f"func.func @main({arguments}) -> ({types}) {{"]
    for i, (source, destination) in enumerate(moves):
        lines.append(f"  %a{i} = dist.shard_tensor %x{i} : {tensor} to {source}")
        lines.append(f"  %b{i} = dist.reshard %a{i} : {tensor} to {destination}")
    lines.append(f"  return {', '.join(f'%b{i}' for i in range(count))} : {types}")
    return "\n".join([*lines, "}\n"])


def random_bits(rng, shape, element):
    """Any bit patterns, NaNs included."""
    if element == "i1":
        return np.asarray(rng.integers(0, 2, shape), bool)
    dtype = np.dtype(ALL_DTYPES[element])
    return np.frombuffer(rng.bytes(math.prod(shape) * dtype.itemsize), dtype).reshape(shape)


def random_addends(rng, shape, element, layout):
    """Values that reduce without rounding in any order, for up to 64 addends."""
    shape = layout.addend_grid + tuple(shape)
    if not is_float(element):
        return random_bits(rng, shape, element)
    choices = [-1, 1, 1, -1, 2, 0.5] if "prod" in layout.kinds else range(-4, 5)
    return np.asarray(rng.choice(choices, shape)).astype(DTYPES[element])


def random_layout(rng, dims, element, world):
    """A layout of a `dims`-dim tensor on some of the ranks below `world`."""
    sizes = []
    for _ in range(rng.integers(1, 4)):
        room = world // math.prod(sizes)
        sizes.append(int(rng.integers(min(2, room) if rng.random() < 0.9 else 1, room + 1)))
    ranks = rng.permutation(world) if rng.random() < 0.5 else np.arange(world)
    families = [["any"], ["all"]] if element == "i1" else [["sum"], ["max"], ["min"], ["prod"]]
    families += [["sum"], ["sum", "avg"]] if is_float(element) else []
    kinds = families[rng.integers(len(families))]

    def placement():
        dice = rng.random()
        if dice < 0.55 and dims:
            return Shard(int(rng.integers(dims)), int(rng.integers(3)) if dice < 0.15 else 0)
        return Partial(str(rng.choice(kinds))) if dice > 0.75 else Replicate()

    return Layout(ranks[: math.prod(sizes)].reshape(sizes), *(placement() for _ in sizes))


def random_options(rng, shard, ways, sizes):
    """Options for a shard that cuts pieces of these sizes. Only one size can have parts."""
    size, dice = max(sizes), rng.random() if len(sizes) == 1 else 1
    ends = [0, *sorted(rng.integers(size + 1, size=rng.integers(1, 4)).tolist()), size]
    if dice < 0.25:
        stretches = rng.permutation(list(itertools.pairwise(ends))).tolist()
        owners, extra = rng.integers(ways, size=len(stretches)), rng.choice([0, 0.3])
        lists = (
            [x for x, at in zip(stretches, owners, strict=True) if at == i or rng.random() < extra]
            for i in range(ways)
        )
        return replace(shard, ranges=tuple(lists))
    shard = replace(shard, unit=int(rng.integers(5)), repeat=bool(rng.random() < 0.3))
    if dice < 0.5:
        return replace(shard, parts=tuple(np.diff(ends).tolist()))
    return replace(shard, split=int(rng.integers(5)))


def with_options(rng, layout, shape):
    """The layout, with random options on most of its shards."""
    placements, sizes = list(layout.placements), [{size} for size in shape]
    for axis, shard in layout.cuts():
        ways = layout.mesh.shape[axis]
        if rng.random() < 0.75:
            placements[axis] = random_options(rng, shard, ways, sizes[shard.dim])
        cut = placements[axis].cut
        sizes[shard.dim] = {
            len(cut(range(size), ways, at)) for size in sizes[shard.dim] for at in range(ways)
        }
    return Layout(layout.mesh, *placements)
