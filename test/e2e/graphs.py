"""Random small compute graphs with random layouts, as MLIR text beside their values in NumPy.

Each method named `op_*` adds one op. It takes its operands from the values so far, or makes new
arguments and constants of the shapes that it needs.
"""

import math
import re
from dataclasses import dataclass

import numpy as np
from oracle import DTYPES, Layout, Partial, Replicate, Shard, tensor_type, with_options

SIZES = [1, 2, 2, 3, 4, 4, 5, 6, 8]
MESHES = [[2], [3], [4], [2, 2], [2, 2], [2, 3], [3, 2], [2, 1, 2]]
LARGEST = 2000


@dataclass
class Value:
    name: str
    array: np.ndarray
    element: str

    @property
    def shape(self):
        return self.array.shape

    @property
    def rank(self):
        return self.array.ndim

    @property
    def type(self):
        return tensor_type(self.shape, self.element)


@dataclass
class Argument:
    value: Value
    layout: Layout | None
    addends: np.ndarray


def affine_map(loops, indices):
    names = ", ".join(f"d{loop}" for loop in range(loops))
    results = ", ".join(f"d{index}" if isinstance(index, int) else index for index in indices)
    return f"affine_map<({names}) -> ({results})>"


class Graph:
    """With `all_placed` every argument has a layout, and it may be a partial."""

    def __init__(self, seed, all_placed):
        self.rng = np.random.default_rng(seed)
        self.all_placed = all_placed
        self.element = self.pick(["f64", "f64", "i32"])
        self.suffix = "f" if self.element == "f64" else "i"
        sizes = self.pick(MESHES)
        self.meshes = [np.arange(math.prod(sizes)).reshape(sizes)]
        if self.chance(0.25):
            other = self.pick([sizes, [2]])
            self.meshes.append(self.rng.permutation(6)[: math.prod(other)].reshape(other))
        self.lines, self.arguments, self.values, self.used = [], [], [], set()
        self.count = 0

    # ---- Chance ----

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def numbers(self, shape):
        return np.asarray(self.rng.integers(-3, 4, shape), DTYPES[self.element])

    def layout(self, shape, kinds=()):
        mesh, rank = self.pick(self.meshes), len(shape)

        def placement():
            if rank and self.chance(0.55):
                return Shard(int(self.rng.integers(rank)), int(self.chance(0.15)))
            return Partial(self.pick(kinds)) if kinds and self.chance(0.45) else Replicate()

        return Layout(mesh, *(placement() for _ in mesh.shape))

    def partial_kinds(self):
        averaged = ["sum", "avg"] if self.element == "f64" else ["sum"]
        return self.pick([["sum"], ["sum"], averaged, ["max"], ["min"]])

    # ---- Values ----

    def fresh_name(self):
        self.count += 1
        return f"%v{self.count}"

    def emit(self, text, array, element=None):
        """`{type}` in the text stands for the result's type."""
        element = element or self.element
        value = Value(self.fresh_name(), np.asarray(array, DTYPES[element]), element)
        self.lines.append(f"{value.name} = {text.replace('{type}', value.type)}")
        self.used.update(re.findall(r"%v\d+", text))
        return value

    def scalar(self, number):
        name = self.fresh_name()
        text = float(number) if self.element == "f64" else int(number)
        self.lines.append(f"{name} = arith.constant {text} : {self.element}")
        return name

    def argument(self, shape, indices_below=None):
        kinds = self.partial_kinds() if self.all_placed and not indices_below else ()
        layout = self.layout(shape, kinds) if self.all_placed or self.chance(0.6) else None
        if indices_below:
            addends, element = np.asarray(self.rng.integers(0, indices_below, shape)), "i64"
        else:
            grid = layout.addend_grid if layout else ()
            addends, element = self.numbers(grid + tuple(shape)), self.element
        array = layout.value(addends) if layout else addends
        value = Value(self.fresh_name(), np.asarray(array, DTYPES[element]), element)
        self.arguments.append(Argument(value, layout, addends))
        return value

    def constant(self, shape):
        array = self.numbers(shape)
        return self.emit(f"arith.constant dense<{array.tolist()}> : {{type}}", array)

    def empty(self, shape, element=None):
        return self.emit("tensor.empty() : {type}", np.zeros(shape), element)

    def fill(self, shape, number):
        scalar, empty = self.scalar(number), self.empty(shape)
        text = (
            f"linalg.fill ins({scalar} : {self.element}) outs({empty.name} : {{type}}) -> {{type}}"
        )
        return self.emit(text, np.full(shape, number))

    def of_shape(self, shape):
        known = [value for value in self.values if value.shape == tuple(shape)]
        if known and self.chance(0.5):
            return self.pick(known)
        if self.chance(0.3):
            return self.constant(shape) if self.chance(0.5) else self.fill(shape, self.pick([0, 2]))
        return self.argument(shape)

    def operand(self, least_rank=0, most_rank=4):
        known = [
            value
            for value in self.values[-3:]
            if least_rank <= value.rank <= most_rank and value.array.size <= LARGEST
        ]
        if known:
            return self.pick(known)
        rank = self.rng.integers(max(least_rank, 1), max(least_rank, min(most_rank, 3)) + 1)
        self.values.append(self.argument([self.pick(SIZES) for _ in range(rank)]))
        return self.values[-1]

    def generic(self, inputs, init, maps, body, array):
        """The body's arguments are %a0, %a1, ... and %out, and it leaves its result in %r."""
        loops = 1 + max((i for indices in maps for i in indices if isinstance(i, int)), default=-1)
        kinds = ['"parallel"' if loop in maps[-1] else '"reduction"' for loop in range(loops)]
        block = [f"%a{i}: {value.element}" for i, value in enumerate(inputs)]
        names, types = (", ".join(getattr(v, key) for v in inputs) for key in ("name", "type"))
        text = (
            f"linalg.generic {{indexing_maps = [{', '.join(affine_map(loops, m) for m in maps)}], "
            f"iterator_types = [{', '.join(kinds)}]}} ins({names} : {types}) "
            f"outs({init.name} : {{type}}) {{\n"
            f"^bb0({', '.join([*block, f'%out: {init.element}'])}):\n"
            + "".join(f"  {line}\n" for line in [*body, f"linalg.yield %r : {init.element}"])
            + "} -> {type}"
        )
        return self.emit(text, array, init.element)

    def combiner(self):
        largest, least = ("maximumf", "minimumf") if self.suffix == "f" else ("maxsi", "minsi")
        add = (f"add{self.suffix}", np.add)
        return self.pick([add, add, add, (largest, np.maximum), (least, np.minimum)])

    def binary(self):
        others = [(f"sub{self.suffix}", np.subtract), (f"mul{self.suffix}", np.multiply)]
        return self.pick([self.combiner(), *others])

    def reshape(self, x, shape):
        sizes = self.emit(f"arith.constant dense<{list(shape)}> : {{type}}", shape, "i64")
        text = f"tensor.reshape {x.name}({sizes.name}) : ({x.type}, {sizes.type}) -> {{type}}"
        return self.emit(text, x.array.reshape(shape))

    @staticmethod
    def groups(rank, dim):
        """The reassociation that merges dims `dim` and `dim + 1` of a tensor of this rank."""
        return [[d, d + 1] if d == dim else [d] for d in range(rank) if d != dim + 1]

    def collapse(self, x, dim):
        shape = (*x.shape[:dim], x.shape[dim] * x.shape[dim + 1], *x.shape[dim + 2 :])
        text = f"tensor.collapse_shape {x.name} {self.groups(x.rank, dim)} : {x.type} into {{type}}"
        return self.emit(text, x.array.reshape(shape))

    def expand(self, x, dim, leading):
        shape = [*x.shape[:dim], leading, x.shape[dim] // leading, *x.shape[dim + 1 :]]
        text = (
            f"tensor.expand_shape {x.name} {self.groups(len(shape), dim)} output_shape {shape} : "
            f"{x.type} into {{type}}"
        )
        return self.emit(text, x.array.reshape(shape))

    def matmul(self, x):
        weight = self.of_shape([*x.shape[:-2], x.shape[-1], self.pick(SIZES)])
        product = x.array @ weight.array
        init = self.fill(product.shape, 0) if self.chance(0.5) else self.of_shape(product.shape)
        text = (
            f"linalg.{'matmul' if x.rank == 2 else 'batch_matmul'} ins({x.name}, {weight.name} : "
            f"{x.type}, {weight.type}) outs({init.name} : {{type}}) -> {{type}}"
        )
        return self.emit(text, product + init.array)

    def window(self, shape):
        """A random slice of each dim, and its spelling."""
        slices = []
        for size in shape:
            start, step = (
                (self.rng.integers(size), self.pick([1, 2])) if self.chance(0.4) else (0, 1)
            )
            stop = max(start + 1, size - self.pick([0, 0, 0, 1, 2]))
            slices.append(range(start, stop, step))
        parts = [[r.start for r in slices], [len(r) for r in slices], [r.step for r in slices]]
        return tuple(slice(r.start, r.stop, r.step) for r in slices), " ".join(map(str, parts))

    # ---- Ops ----

    def op_arith(self):
        x, (name, function) = self.operand(), self.binary()
        y = self.of_shape(x.shape)
        return self.emit(f"arith.{name} {x.name}, {y.name} : {{type}}", function(x.array, y.array))

    def op_broadcast(self):
        x, (name, function) = self.operand(), self.binary()
        loops = list(range(x.rank))
        indices = [loop if self.chance(0.6) else "0" for loop in loops]
        y = self.of_shape(
            [1 if i == "0" else size for i, size in zip(indices, x.shape, strict=True)]
        )
        init = x if self.chance(0.2) else self.empty(x.shape)
        body = [f"%r = arith.{name} %a0, %a1 : {self.element}"]
        return self.generic([x, y], init, [loops, indices, loops], body, function(x.array, y.array))

    def op_add_index(self):
        x = self.operand(1)
        loops, dim = list(range(x.rank)), self.rng.integers(x.rank)
        body = [
            f"%i = linalg.index {dim} : index",
            "%j = arith.index_cast %i : index to i64",
            f"%k = arith.{'sitofp' if self.suffix == 'f' else 'trunci'} %j : i64 to {self.element}",
            f"%r = arith.add{self.suffix} %a0, %k : {self.element}",
        ]
        array = x.array + np.indices(x.shape)[dim]
        return self.generic([x], self.empty(x.shape), [loops, loops], body, array)

    def op_reduce(self):
        x, (name, function) = self.operand(1), self.combiner()
        dims = {int(self.rng.integers(x.rank)) for _ in range(self.pick([1, 1, 2]))}
        loops, kept = list(range(x.rank)), [d for d in range(x.rank) if d not in dims]
        init = self.of_shape([x.shape[d] for d in kept])
        array = function(function.reduce(x.array, tuple(dims)), init.array)
        body = [f"%r = arith.{name} %a0, %out : {self.element}"]
        return self.generic([x], init, [loops, kept], body, array)

    def op_matmul(self):
        return self.matmul(self.operand(2, 3))

    def op_merged_matmul(self):
        """As an exporter writes a linear layer or attention."""
        x = self.operand(3, 4)
        return self.expand(self.matmul(self.collapse(x, 0)), 0, x.shape[0])

    def op_transpose(self):
        x = self.operand(2)
        order = self.rng.permutation(x.rank).tolist()
        array = x.array.transpose(order)
        init = self.empty(array.shape)
        text = f"linalg.transpose ins({x.name} : {x.type}) outs({init.name} : {{type}})"
        return self.emit(f"{text} permutation = {order}", array)

    def op_collapse(self):
        x = self.operand(2)
        return self.collapse(x, int(self.rng.integers(x.rank - 1)))

    def divisor(self, size):
        return self.pick([d for d in range(1, size + 1) if size % d == 0])

    def op_expand(self):
        x = self.operand(1, 3)
        dim = int(self.rng.integers(x.rank))
        return self.expand(x, dim, self.divisor(x.shape[dim]))

    def op_reshape(self):
        x = self.operand(1)
        first = self.divisor(x.array.size)
        second = self.divisor(x.array.size // first)
        return self.reshape(x, [first, second, x.array.size // first // second])

    def op_extract_slice(self):
        x = self.operand(1)
        slices, text = self.window(x.shape)
        array = x.array[slices]
        array = array.squeeze() if self.chance(0.3) else array
        return self.emit(f"tensor.extract_slice {x.name}{text} : {x.type} to {{type}}", array)

    def op_insert_slice(self):
        x = self.operand(1)
        slices, text = self.window(x.shape)
        part, array = self.of_shape(x.array[slices].shape), x.array.copy()
        array[slices] = part.array
        text = f"tensor.insert_slice {part.name} into {x.name}{text} : {part.type} into {{type}}"
        return self.emit(text, array)

    def op_concat(self):
        x = self.operand(1)
        dim = self.rng.integers(x.rank)
        y = self.of_shape([self.pick(SIZES) if d == dim else n for d, n in enumerate(x.shape)])
        text = f"tensor.concat dim({dim}) {x.name}, {y.name} : ({x.type}, {y.type}) -> {{type}}"
        return self.emit(text, np.concatenate([x.array, y.array], dim))

    def op_pad(self):
        x, number = self.operand(1), self.pick([0, 0, 3])
        low, high = ([self.pick([0, 0, 0, 1]) for _ in x.shape] for _ in range(2))
        block = ", ".join(f"%i{dim}: index" for dim in range(x.rank))
        text = (
            f"tensor.pad {x.name} low{low} high{high} {{\n^bb0({block}):\n"
            f"  tensor.yield {self.scalar(number)} : {self.element}\n}} : {x.type} to {{type}}"
        )
        return self.emit(text, np.pad(x.array, np.transpose([low, high]), constant_values=number))

    def op_embedding(self):
        """Adding one to the rows makes the look-up not linear in its table."""
        table, offset = self.operand(2, 2), self.pick([0, 0, 1])
        ids = self.argument([self.pick(SIZES)], indices_below=table.shape[0])
        body = [
            "%row = arith.index_cast %a0 : i64 to index",
            "%column = linalg.index 1 : index",
            f"%e = tensor.extract {table.name}[%row, %column] : {table.type}",
            f"%r = arith.add{self.suffix} %e, {self.scalar(offset)} : {self.element}",
        ]
        array = table.array[ids.array] + offset
        return self.generic([ids], self.empty(array.shape), [[0], [0, 1]], body, array)

    def op_convolution(self):
        x = self.operand(3, 3)
        width = self.rng.integers(1, x.shape[1] + 1)
        kernel = self.of_shape([width, x.shape[2], self.pick(SIZES)])
        windows = np.lib.stride_tricks.sliding_window_view(x.array, width, axis=1)
        array = np.einsum("nwck,kcf->nwf", windows, kernel.array)
        init = self.of_shape(array.shape)
        text = (
            f"linalg.conv_1d_nwc_wcf ins({x.name}, {kernel.name} : {x.type}, {kernel.type}) "
            f"outs({init.name} : {{type}}) -> {{type}}"
        )
        return self.emit(text, array + init.array)

    def op_softmax(self):
        if self.element != "f64":
            return self.op_arith()
        x = self.operand(1)
        dim, init = self.rng.integers(x.rank), self.empty(x.shape)
        powers = np.exp(x.array - x.array.max(dim, keepdims=True))
        text = (
            f"linalg.softmax dimension({dim}) ins({x.name} : {x.type}) outs({init.name} : {{type}})"
        )
        return self.emit(text + " -> {type}", powers / powers.sum(dim, keepdims=True))

    def op_place(self):
        """A pin or a reshard. Two pins on one argument would be an error."""
        x = self.operand()
        is_argument = any(argument.value is x for argument in self.arguments)
        name = "reshard" if is_argument or self.chance(0.3) else "shard_tensor"
        layout = self.layout(x.shape, self.partial_kinds())
        return self.emit(f"dist.{name} {x.name} : {{type}} to {layout}", x.array)

    # ---- The program ----

    def ops(self):
        every = [getattr(self, name) for name in dir(self) if name.startswith("op_")]
        return [*every, self.op_arith, self.op_broadcast, self.op_reduce, self.op_matmul]

    def grow(self, count):
        """Adds ops, and returns the program's text and its results' values."""
        ops = self.ops()
        with np.errstate(over="ignore"):
            for _ in range(count):
                self.values.append(self.pick(ops)())
        results = [value for value in self.values if value.name not in self.used]
        return self.text(results), [value.array for value in results]

    def result_layout(self, value):
        return self.layout(value.shape, self.partial_kinds()) if self.chance(0.5) else None

    def text(self, results):
        def port(value, layout):
            return value.type + (f" {{dist.layout = {layout}}}" if layout else "")

        arguments = [f"{a.value.name}: {port(a.value, a.layout)}" for a in self.arguments]
        ports = [port(value, self.result_layout(value)) for value in results]
        names, types = (", ".join(getattr(v, key) for v in results) for key in ("name", "type"))
        lines = [f"func.func @main({', '.join(arguments)}) -> ({', '.join(ports)}) {{", *self.lines]
        return "\n".join([*lines, f"return {names} : {types}", "}\n"])


class MergedChain(Graph):
    """Mostly ops on merged dims, which propagation has to follow to undo the merges."""

    def ops(self):
        moves = [self.op_extract_slice, self.op_insert_slice, self.op_concat, self.op_pad]
        return [*moves, *[self.op_collapse] * 3, self.op_expand, self.op_broadcast, self.op_matmul]


class WithOptions(Graph):
    """Shards have options, and more of the ops are those that have to restate them."""

    def layout(self, shape, kinds=()):
        return with_options(self.rng, super().layout(shape, kinds), shape)

    def ops(self):
        moves = [self.op_extract_slice, self.op_insert_slice, self.op_concat, self.op_embedding]
        return [*super().ops(), *moves, *[self.op_collapse, self.op_expand, self.op_add_index] * 2]
