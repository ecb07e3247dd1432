"""Random chains of views, with their values and their least traffic worked out in NumPy.

Each value has two arrays: its elements, and for each of those its *origin*, a number that no other
element of any argument has.
"""

import collections
import math
from dataclasses import dataclass, replace

import numpy as np
from oracle import (
    ALL_DTYPES,
    Layout,
    Partial,
    Replicate,
    Shard,
    random_layout,
    tensor_type,
    with_options,
)

NOWHERE = -1  # the origin of padding
# The types that a chain goes through. At most one of its casts rounds.
CASTS = [
    *(["f32"], ["i8"], ["i1"], ["f64"], ["f8E4M3FN"], ["f32", "bf16"], ["f32", "f16"]),
    *(["bf16", "f32"], ["f8E4M3FN", "bf16"], ["f32", "f8E5M2"], ["f32", "bf16", "f32"]),
    *(["bf16", "f64", "f32"], ["i32", "i8"], ["i8", "i64", "i16"], ["f16", "f32", "bf16"]),
]
MOST_ELEMENTS = 3000


def width(element):
    return np.dtype(ALL_DTYPES[element]).itemsize


@dataclass
class Value:
    name: str
    element: str
    data: np.ndarray
    origins: np.ndarray
    layout: Layout = None  # of an argument or a result

    @property
    def shape(self):
        return list(self.data.shape)

    @property
    def type(self):
        return tensor_type(self.shape, self.element)


class Chains:
    """A program whose results are each a random chain of views of some arguments of its own."""

    def __init__(self, seed, world, count):
        self.rng, self.world = np.random.default_rng(seed), world
        self.arguments, self.results, self.wires, self.lines = [], [], [], []
        self.origin_count = 0
        for _ in range(count):
            self.add_chain()

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def number(self, least, most):
        return int(self.rng.integers(least, most + 1))

    def layout(self, shape):
        layout = random_layout(self.rng, len(shape), "f32", self.world)
        placements = (Replicate() if isinstance(p, Partial) else p for p in layout.placements)
        layout = Layout(layout.mesh, *placements)
        return with_options(self.rng, layout, shape) if self.rng.random() < 0.3 else layout

    def argument(self, shape):
        """In the chain's first type, and then cast as far as the chain has been."""
        element, count = self.elements[0], math.prod(shape)
        data = self.rng.normal(size=shape) * 20
        data = np.asarray(data > 0 if element == "i1" else data).astype(ALL_DTYPES[element])
        origins = np.arange(self.origin_count, self.origin_count + count).reshape(shape)
        self.origin_count += count
        value = Value(f"%a{len(self.arguments)}", element, data, origins, self.layout(shape))
        self.arguments.append(value)
        for element in self.elements[1:]:
            value = self.cast(value, element)
        return value

    def emit(self, text, function, *inputs, element=None):
        """`text` has {type} for the result's. `function` takes one array of each input."""
        element = element or inputs[0].element
        data = np.asarray(function(*(x.data for x in inputs))).astype(ALL_DTYPES[element])
        origins = np.asarray(function(*(x.origins for x in inputs)))
        value = Value(f"%v{len(self.lines)}", element, data, origins)
        self.lines.append(f"{value.name} = {text.replace('{type}', value.type)}")
        return value

    def empty(self, shape, element):
        self.lines.append(f"%v{len(self.lines)} = tensor.empty() : {tensor_type(shape, element)}")
        return f"%v{len(self.lines) - 1} : {tensor_type(shape, element)}"

    def constant(self, element):
        number = self.number(0, 1 if element == "i1" else 3)
        text = f"{number}.0" if "f" in element else number
        self.lines.append(f"%v{len(self.lines)} = arith.constant {text} : {element}")
        return f"%v{len(self.lines) - 1}", np.asarray(number).astype(ALL_DTYPES[element])

    def cast(self, x, element):
        op = "trunc" if width(element) < width(x.element) else "ext"
        op += "f" if "f" in element else "si" if op == "ext" else "i"
        if self.rng.random() < 0.7:
            return self.emit(
                f"arith.{op} {x.name} : {x.type} to {{type}}", np.copy, x, element=element
            )
        dims = ", ".join(f"d{dim}" for dim in range(len(x.shape)))
        same, kinds = f"affine_map<({dims}) -> ({dims})>", ", ".join(['"parallel"'] * len(x.shape))
        text = (
            f"linalg.generic {{indexing_maps = [{same}, {same}], iterator_types = [{kinds}]}} "
            f"ins({x.name} : {x.type}) outs({self.empty(x.shape, element)}) {{\n"
            f"^bb0(%x: {x.element}, %o: {element}):\n"
            f"%y = arith.{op} %x : {x.element} to {element}\n"
            f"linalg.yield %y : {element}\n}} -> {{type}}"
        )
        return self.emit(text, np.copy, x, element=element)

    def window(self, shape):
        steps = [self.pick(1, 1, 1, 2, 3) for _ in shape]
        offsets = [self.pick(0, self.number(0, size - 1)) for size in shape]
        most = [(n - at - 1) // step + 1 for n, at, step in zip(shape, offsets, steps, strict=True)]
        sizes = [self.pick(n, self.number(1, n)) for n in most]
        ends = zip(offsets, sizes, steps, strict=True)
        index = tuple(slice(at, at + (size - 1) * step + 1, step) for at, size, step in ends)
        return f"{offsets} {sizes} {steps}", sizes, index

    def slice(self, x):
        text, sizes, index = self.window(x.shape)
        kept = self.pick(sizes, [size for size in sizes if size > 1] or [1])
        text = f"tensor.extract_slice {x.name}{text} : {x.type} to {{type}}"
        return self.emit(text, lambda a: a[index].reshape(kept), x)

    def insert(self, whole):
        text, sizes, index = self.window(whole.shape)
        part = self.argument(sizes)

        def put(a, b):
            b = b.copy()
            b[index] = a
            return b

        text = (
            f"tensor.insert_slice {part.name} into {whole.name}{text} : {part.type} into {{type}}"
        )
        return self.emit(text, put, part, whole)

    def concat(self, x):
        dim, parts = self.number(0, len(x.shape) - 1), [x]
        for _ in range(self.number(1, 2)):
            shape = [self.number(1, 6) if at == dim else n for at, n in enumerate(x.shape)]
            parts.insert(self.number(0, 1), x if self.rng.random() < 0.2 else self.argument(shape))
        return self.join(parts, dim)

    def join(self, parts, dim):
        names, types = (", ".join(getattr(p, key) for p in parts) for key in ("name", "type"))
        text = f"tensor.concat dim({dim}) {names} : ({types}) -> {{type}}"
        return self.emit(text, lambda *arrays: np.concatenate(arrays, dim), *parts)

    def reshape(self, x):
        """Joins some dims, and splits them again in any way."""
        first = self.number(0, len(x.shape) - 1)
        end = self.number(first + 1, len(x.shape))
        size = math.prod(x.shape[first:end])
        outer = self.pick(*(n for n in range(1, size + 1) if size % n == 0))
        before, after = x.shape[:first], x.shape[end:]

        def groups(count):
            dims = [[dim] for dim in range(len(before) + count + len(after))]
            return [*dims[:first], list(range(first, first + count)), *dims[first + count :]]

        if end - first > 1:
            text = f"tensor.collapse_shape {x.name} {groups(end - first)} : {x.type} into {{type}}"
            x = self.emit(text, lambda a: a.reshape(*before, size, *after), x)
            if self.rng.random() < 0.5:
                return x
        shape = [*before, outer, size // outer, *after]
        text = f"tensor.expand_shape {x.name} {groups(2)} output_shape {shape}"
        return self.emit(f"{text} : {x.type} into {{type}}", lambda a: a.reshape(shape), x)

    def transpose(self, x):
        order = self.rng.permutation(len(x.shape)).tolist()
        out = self.empty([x.shape[dim] for dim in order], x.element)
        text = f"linalg.transpose ins({x.name} : {x.type}) outs({out}) permutation = {order}"
        return self.emit(text, lambda a: a.transpose(order), x)

    def broadcast(self, x):
        dim = self.number(0, len(x.shape))
        shape = [*x.shape[:dim], self.number(1, 3), *x.shape[dim:]]
        out = self.empty(shape, x.element)
        text = f"linalg.broadcast ins({x.name} : {x.type}) outs({out}) dimensions = [{dim}]"
        return self.emit(text, lambda a: np.broadcast_to(np.expand_dims(a, dim), shape), x)

    def pad(self, x):
        low, high = ([self.pick(0, 0, 1, 3) for _ in x.shape] for _ in range(2))
        name, number = self.constant(x.element)
        indices = ", ".join(f"%i{dim}: index" for dim in range(len(x.shape)))
        body = f"{{\n^bb0({indices}):\ntensor.yield {name} : {x.element}\n}}"
        widths = list(zip(low, high, strict=True))

        def grow(a):
            return np.pad(a, widths, constant_values=NOWHERE if a is x.origins else number)

        text = f"tensor.pad {x.name} low{low} high{high} {body} : {x.type} to {{type}}"
        return self.emit(text, grow, x)

    def reshard(self, x):
        return self.emit(f"dist.reshard {x.name} : {x.type} to {self.layout(x.shape)}", np.copy, x)

    def add_chain(self):
        elements = self.pick(*CASTS)
        self.elements = elements[:1]
        x = self.argument([self.number(1, 12) for _ in range(self.number(1, 3))])
        shrinking = [self.slice, self.insert, self.reshape, self.transpose, self.reshard]
        growing = [self.concat, self.concat, self.broadcast, self.pad]
        for element in [*elements[1:], None]:
            for _ in range(self.number(element is None, 3)):
                is_small = x.data.size < MOST_ELEMENTS / 8 and len(x.shape) < 5
                x = self.pick(*shrinking, *growing * is_small)(x)
            if element:
                x = self.cast(x, element)
                self.elements = [*self.elements, element]
        self.results.append(replace(x, layout=self.layout(x.shape)))
        self.wires.append(min(map(width, elements)))

    def text(self):
        arguments = (f"{x.name}: {x.type} {{dist.layout = {x.layout}}}" for x in self.arguments)
        results = (f"{x.type} {{dist.layout = {x.layout}}}" for x in self.results)
        names, types = (", ".join(getattr(x, k) for x in self.results) for k in ("name", "type"))
        head = f"func.func @main({', '.join(arguments)}) -> ({', '.join(results)}) {{"
        return "\n".join([head, *self.lines, f"return {names} : {types}", "}\n"])

    def least_bytes(self, ranks_per_place=1):
        """Each element enters a rank, or a node, that lacks it once, in its narrowest type."""

        def by_place(values):
            found = collections.defaultdict(set)
            for x in values:
                for rank, piece in x.layout.split(x.origins).items():
                    found[rank // ranks_per_place] |= set(piece.ravel().tolist())
            return found

        held = by_place(self.arguments)
        return sum(
            wire * len(wanted - held[place] - {NOWHERE})
            for result, wire in zip(self.results, self.wires, strict=True)
            for place, wanted in by_place([result]).items()
        )


class Fusions(Chains):
    """Chains that join some weights, perhaps narrow them, and end in at least four replicas."""

    def __init__(self, seed, world, count, breadth=6):
        self.breadth = breadth
        super().__init__(seed, world, count)

    def layout(self, shape):
        return Layout([self.number(self.world // 2, self.world)], Shard(self.dim))

    def add_chain(self):
        elements = self.pick(["f32", "bf16"], ["bf16"], ["i32", "i8"])
        self.elements = self.pick(elements, elements[:1])
        self.dim, tp = self.number(0, 1), self.number(1, self.world // 4)
        sizes = [self.pick(2 * self.world, self.number(4, 40)) for _ in range(self.number(1, 3))]
        parts = [self.argument([size, self.breadth][:: 1 - 2 * self.dim]) for size in sizes]
        x = self.join(parts, self.dim)
        x = x if x.element == elements[-1] else self.cast(x, elements[-1])
        cut = Shard(self.dim, parts=tuple(sizes), unit=self.pick(0, 2), repeat=self.pick(0, 1))
        mesh = np.arange(self.world // tp * tp).reshape(-1, tp)
        layout = Layout(mesh, Replicate(), self.pick(cut, cut, Shard(1 - self.dim)))
        self.results.append(replace(x, layout=layout))
        self.wires.append(width(x.element))
