"""Seeded random graphs of views, reshapes, updates, reductions and matmuls on one rank.

Values are shared at random, so that every choice of fusion and of reuse in place comes up. They are
small whole numbers, so every result is exact.
"""

import math
import random as randomness

import numpy as np
import pytest
from kernel_program import Program, tensor, typed, whole_numbers


class Graph:
    def __init__(self, seed):
        self.dice, self.program = randomness.Random(seed), Program()
        self.dynamic = seed % 2 == 1
        self.values = []
        for shape in [(4, 6, 2), (12, 4), (2, 3, 2, 4)]:
            array = whole_numbers(shape, seed=seed)
            self.values.append((self.program.input(array, self.open_dims(shape)), array))

    def open_dims(self, shape):
        return range(len(shape)) if self.dynamic else ()

    def kind(self, shape):
        return tensor(["?"] * len(shape) if self.dynamic else shape, "f32")

    def size(self, number):
        """The number, and in a dynamic graph one that is known only at run time."""
        if not self.dynamic:
            return number
        four, program = self.program.dim(self.values[0][0], 0), self.program
        product = program.op(f"arith.muli {four}, {program.constant(number)} : $", "index")
        return program.op(f"arith.divui {product}, {program.constant(4)} : $", "index")

    def zeros(self, shape):
        return self.program.fill([self.size(n) for n in shape], "f32")

    def generic(self, loops, inputs, shape, at, op):
        body = f"%r = arith.{op} %a, %b : f32\nlinalg.yield %r : f32"
        ins = [(value, ", ".join(indices)) for value, indices in inputs]
        return self.program.generic(loops, ins, [(self.zeros(shape), ", ".join(at))], body)

    def transpose(self, value, array):
        order = self.dice.sample(range(array.ndim), array.ndim)
        empty = self.zeros(array.transpose(order).shape)
        text = f"linalg.transpose ins({typed(value)}) outs({typed(empty)}) permutation = {order}"
        return self.program.op(text, empty.type), array.transpose(order)

    def reshape(self, value, array, shape=None):
        if shape is None:
            shape = []
            for _ in range(self.dice.randint(0, 3)):
                left = array.size // math.prod(shape)
                shape.append(self.dice.choice([n for n in range(1, left + 1) if left % n == 0]))
            shape.append(array.size // math.prod(shape))
        sizes = [self.size(n) if self.dynamic else self.program.constant(n) for n in shape]
        text = f"tensor.from_elements {', '.join(map(str, sizes))} : $"
        sizes = self.program.op(text, tensor([len(shape)], "index"))
        text = f"tensor.reshape {value}({sizes}) : ({value.type}, {sizes.type}) -> $"
        return self.program.op(text, self.kind(shape)), array.reshape(shape)

    def box(self, array):
        starts = [self.dice.choice([0, 0, n // 3]) for n in array.shape]
        steps = [self.dice.choice([1, 1, 1, 2]) for _ in array.shape]
        index = tuple(slice(start, None, step) for start, step in zip(starts, steps, strict=True))
        sizes = ", ".join(str(self.size(n)) for n in array[index].shape)
        return f"{starts} [{sizes}] {steps}", index

    def cut(self, value, array, box=None):
        text, index = box or self.box(array)
        text = f"tensor.extract_slice {value}{text} : {value.type} to $"
        return self.program.op(text, self.kind(array[index].shape)), array[index]

    def update(self, value, array):
        text, index = box = self.box(array)
        part, expected = self.combine(*self.cut(value, array, box))
        array = array.copy()
        array[index] = expected
        text = f"tensor.insert_slice {part} into {value}{text} : {part.type} into $"
        return self.program.op(text, value.type), array

    def concat(self, value, array):
        dim = self.dice.randrange(array.ndim)
        other, expected = self.combine(value, array)
        joined = np.concatenate([expected, array], dim)
        text = f"tensor.concat dim({dim}) {other}, {value} : ({other.type}, {value.type}) -> $"
        return self.program.op(text, self.kind(joined.shape)), joined

    def like(self, shape):
        """Any value so far that can take the shape, or else a new argument."""
        fitting = [pair for pair in self.values if pair[1].size == math.prod(shape)]
        if fitting:
            value, array = self.dice.choice(fitting)
            return (value, array) if array.shape == shape else self.reshape(value, array, shape)
        array = whole_numbers(shape)
        return self.program.input(array, self.open_dims(shape)), array

    def combine(self, value, array):
        loops = "ijkl"[: array.ndim]
        dims = [dim for dim in range(array.ndim) if self.dice.random() < 0.8] or [0]
        other, operand = self.like(tuple(array.shape[dim] for dim in dims))
        operand = np.expand_dims(operand, tuple(set(range(array.ndim)) - set(dims)))
        op, function = self.dice.choice([("subf", np.subtract), ("mulf", np.multiply)])
        inputs = [(value, loops), (other, [loops[dim] for dim in dims])]
        return self.generic(loops, inputs, array.shape, loops, op), function(array, operand)

    def shrink(self, value, array):
        seven = self.program.fill([self.size(n) for n in array.shape], "f32", 7)
        return self.program.op(f"arith.remf {value}, {seven} : $", value.type), np.fmod(array, 7)

    def reduce(self, value, array):
        if array.ndim == 1:
            return self.combine(value, array)
        dim = self.dice.randrange(array.ndim)
        loops = [loop.upper() if i == dim else loop for i, loop in enumerate("ijkl"[: array.ndim])]
        kept = [loop for loop in loops if loop.islower()]
        total = array.sum(dim)
        return self.generic(loops, [(value, loops)], total.shape, kept, "addf"), total

    def matmul(self, value, array):
        if array.ndim not in (2, 3):
            return self.reshape(value, array)
        flipped = (*array.shape[:-2], array.shape[-1], array.shape[-2])
        other, operand = self.like(flipped)
        name, product = "matmul" if array.ndim == 2 else "batch_matmul", array @ operand
        return self.program.named(name, [value, other], self.zeros(product.shape)), product

    def grow(self):
        steps = [self.transpose, self.reshape, self.combine] * 2
        steps += [self.cut, self.update, self.concat, self.reduce, self.matmul]
        value, array = self.dice.choice(self.values[-4:] + self.dice.sample(self.values, 1))
        step = self.cut if array.size > 500 else self.dice.choice(steps)
        result = step(value, array)
        self.values.append(self.shrink(*result) if abs(result[1]).max() > 30 else result)


@pytest.mark.parametrize(
    ("target", "seed"),
    [("cpu", seed) for seed in range(8)]
    + [(gpu, seed) for gpu in ("ptx", "gpu") for seed in (8, 9)],
)
def test_random_graph(dist, target, seed):
    graph = Graph(seed)
    for _ in range(80):
        graph.grow()
    for value, array in graph.dice.sample(graph.values[3:], 15):
        graph.program.expect(value, array)
    graph.program.check(dist, target)
