"""Tensors of a Program that know their values, so that one expression gives both.

    x = Array.input(program, values)
    (x * x).sum(-1).expect()

NumPy rounds after each op, as kernels do. Sums and products accumulate in f64.
"""

from dataclasses import dataclass

import numpy as np
from kernel_program import ELEMENTS, FLOATS, Program, Value, tensor
from oracle import DTYPES

LOOPS = "ijklmn"


@dataclass(frozen=True)
class Array:
    program: Program
    value: Value
    values: np.ndarray
    sizes: tuple  # a number, or an index value for a `?`

    @staticmethod
    def input(program, values, dynamic=False, skew=0):
        """With a skew, it starts so many elements into each row of a wider argument."""
        wide = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(skew, 0)], constant_values=1)
        value = program.input(wide, range(wide.ndim) if dynamic else ())
        sizes = [program.dim(value, dim) for dim in range(wide.ndim)] if dynamic else wide.shape
        whole = Array(program, value, wide, tuple(sizes))
        return whole.cut(-1, skew, None) if skew else whole

    @property
    def element(self):
        return ELEMENTS[self.values.dtype]

    def kind(self, sizes):
        return tensor(["?" if isinstance(size, Value) else size for size in sizes], self.element)

    def derive(self, text, values, sizes):
        value = self.program.op(text, self.kind(sizes))
        return Array(self.program, value, values, tuple(sizes))

    def index(self, op, left, right):
        if not isinstance(left, Value) and not isinstance(right, Value):
            return left + right if op == "addi" else left * right
        left, right = (
            x if isinstance(x, Value) else self.program.constant(x) for x in (left, right)
        )
        return self.program.op(f"arith.{op} {left}, {right} : $", "index")

    def cut(self, dim, start, size):
        """A size of None takes the rest."""
        sizes, starts = list(self.sizes), [0] * len(self.sizes)
        starts[dim], sizes[dim] = start, size or self.index("addi", sizes[dim], -start)
        values = self.values.take(
            range(start, start + size if size else self.values.shape[dim]), dim
        )
        box = f"{starts} [{', '.join(map(str, sizes))}] {[1] * len(sizes)}"
        return self.derive(
            f"tensor.extract_slice {self.value}{box} : {self.value.type} to $", values, sizes
        )

    def join(self, dim, other):
        sizes = list(self.sizes)
        sizes[dim] = self.index("addi", sizes[dim], other.sizes[dim])
        operands = f"{self.value}, {other.value} : ({self.value.type}, {other.value.type})"
        values = np.concatenate([self.values, other.values], dim)
        return self.derive(f"tensor.concat dim({dim}) {operands} -> $", values, sizes)

    def collapse(self, dim):
        """Joins that dim and the next."""
        groups = [[at] for at in range(len(self.sizes))]
        sizes, shape = list(self.sizes), list(self.values.shape)
        groups[dim : dim + 2] = [[dim, dim + 1]]
        sizes[dim : dim + 2] = [self.index("muli", sizes[dim], sizes[dim + 1])]
        shape[dim : dim + 2] = [-1]
        text = f"tensor.collapse_shape {self.value} {groups} : {self.value.type} into $"
        return self.derive(text, self.values.reshape(shape), sizes)

    def view(self, source, target, **new_sizes):
        """Transposes or broadcasts, in einsum's notation."""
        sizes = dict(zip(source, self.sizes, strict=True)) | new_sizes
        values = np.einsum(f"{source}->{''.join(x for x in target if x in source)}", self.values)
        for dim, loop in enumerate(target):
            if loop in new_sizes:
                values = np.expand_dims(values, dim).repeat(new_sizes[loop], dim)
        empty = self.program.empty([sizes[loop] for loop in target], self.element)
        operands = [(self.value, ", ".join(source))], [(empty, ", ".join(target))]
        value = self.program.generic(target, *operands, f"linalg.yield %a : {self.element}")
        return Array(self.program, value, values, tuple(sizes[loop] for loop in target))

    def map(self, op, values, *others):
        """Other operands broadcast from the right, and along dims that a reduction has left."""
        loops, element = LOOPS[: len(self.sizes)], ELEMENTS[values.dtype]
        inputs = [
            (
                x.value,
                ", ".join(
                    "0" if size == 1 else loop
                    for size, loop in zip(x.sizes, loops[-len(x.sizes) :], strict=True)
                ),
            )
            for x in (self, *others)
        ]
        output = (self.program.empty(self.sizes, element), ", ".join(loops))
        value = self.program.generic(
            loops, inputs, [output], f"%r = {op}\nlinalg.yield %r : {element}"
        )
        return Array(self.program, value, values, self.sizes)

    def binary(self, name, function, other):
        op = f"arith.{name}{'f' if self.element in FLOATS else 'i'} %a, %b : {self.element}"
        return self.map(op, function(self.values, other.values), other)

    def __add__(self, other):
        return self.binary("add", np.add, other)

    def __sub__(self, other):
        return self.binary("sub", np.subtract, other)

    def __mul__(self, other):
        return self.binary("mul", np.multiply, other)

    def __truediv__(self, other):
        return self.binary("div", np.divide, other)

    def exp(self):
        values = np.exp(self.values.astype(float)).astype(self.values.dtype)
        return self.map(f"math.exp %a : {self.element}", values)

    def to(self, element):
        values = self.values.astype(DTYPES[element])
        if values.dtype == self.values.dtype:
            return self
        op = "extf" if values.itemsize > self.values.itemsize else "truncf"
        return self.map(f"arith.{op} %a : {self.element} to {element}", values)

    def reduce(self, dim, op, start, values):
        """The dim stays, with one element."""
        loops, sizes = list(LOOPS[: len(self.sizes)]), list(self.sizes)
        loops[dim], sizes[dim] = "R", 1
        output = (self.program.fill(sizes, self.element, start), ", ".join(loops).replace("R", "0"))
        body = f"%r = arith.{op} %a, %b : {self.element}\nlinalg.yield %r : {self.element}"
        value = self.program.generic(loops, [(self.value, ", ".join(loops))], [output], body)
        return Array(self.program, value, values.astype(self.values.dtype), tuple(sizes))

    def sum(self, dim):
        op, wide = ("addf", float) if self.element in FLOATS else ("addi", np.int64)
        return self.reduce(dim, op, 0, self.values.astype(wide).sum(dim, keepdims=True))

    def max(self, dim):
        op = "maximumf" if self.element in FLOATS else "maxsi"
        return self.reduce(dim, op, -100, self.values.max(dim, keepdims=True))

    def __matmul__(self, other):
        """Of 16-bit floats the result is f32, as PyTorch exports it."""
        sizes = (*self.sizes[:-1], other.sizes[-1])
        element = "f64" if self.element == "f64" else "f32"
        name = "matmul" if len(sizes) == 2 else "batch_matmul"
        value = self.program.named(
            name, [self.value, other.value], self.program.fill(sizes, element)
        )
        values = self.values.astype(float) @ other.values.astype(float)
        return Array(self.program, value, values.astype(DTYPES[element]), sizes)

    def expect(self, **limits):
        values = self.values.astype(float) if limits else self.values
        self.program.expect(self.value, values, **limits)
