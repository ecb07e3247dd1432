"""Every way to reduce a row that the compiler or LLVM treats in a way of its own.

Each has *patterns*, pairs of the usual element of a row and the one that decides its result. The
second is a function of its position, so that to mix up rows shows too.
"""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from kernel_program import FLOATS, INTEGERS
from oracle import DTYPES
from scalar_ops import unsigned

RISING, FALLING = (-100, lambda p: p - 90), (100, lambda p: 90 - p)
ONES = ((1, lambda p: 2 + p),)
SIGNS = ((-1, lambda p: 2 + p),)
NANS = ((1, lambda p: np.nan), (1, lambda p: -np.nan))
AMONG_NANS = ((np.nan, lambda p: p - 35), (-np.nan, lambda p: 35 - p))
FLAGS = ((0, lambda p: 1), (1, lambda p: 0))


@dataclass(frozen=True)
class Reduction:
    """`body` takes element %a and the running %b to %r, and `$` in it is the element type. A search
    also carries a position %c, from -1, to its result %s, and may use the loop's index %n."""

    name: str
    element: str
    body: str
    function: Callable  # of rows that begin with their start
    patterns: tuple

    def __str__(self):
        return f"{self.name} {self.element}"

    @property
    def searches(self):
        return "%s =" in self.body

    @property
    def result(self):
        return "i64" if self.searches else self.element

    def apply(self, starts, rows):
        rows = np.concatenate([starts[..., None], rows], -1)
        return self.function(rows).astype(DTYPES[self.result])

    def build(self, program, loops, value, start):
        """Adds the op, whose loop R is reduced."""
        kept, element = ", ".join(loops.replace("R", "")), self.element
        ins, body = [(value, ", ".join(loops))], self.body.replace("$", element)
        if not self.searches:
            return program.generic(
                loops, ins, [(start, kept)], f"{body}\nlinalg.yield %r : {element}"
            )
        body = f"""%index = linalg.index {loops.index("R")} : index
                   %n = arith.index_cast %index : index to i64
                   {body}
                   linalg.yield %r, %s : {element}, i64"""
        sizes = re.findall(r"(\d+|\?)x", start.type)
        shape = [program.dim(start, d) if n == "?" else int(n) for d, n in enumerate(sizes)]
        nowhere = program.fill(shape, "i64", -1)
        return program.generic(loops, ins, [(start, kept), (nowhere, kept)], body)[1]


def wide(function):
    """Floats in float64, integers with all the low bits that their type keeps, and i1 as -1."""

    def reduce_wide(rows):
        if rows.dtype == bool:
            return function.reduce(-rows.astype(int), -1) % 2
        return function.reduce(rows.astype(np.int64 if rows.dtype.kind == "i" else float), -1)

    return reduce_wide


def as_unsigned(function):
    return lambda rows: function.reduce(unsigned(rows), -1).view(rows.dtype)


FLOAT_OPS = {
    "addf": (wide(np.add), ((1, lambda p: 100 + p),)),
    "subf": (wide(np.subtract), ONES),
    "mulf": (wide(np.multiply), SIGNS),
    "maximumf": (wide(np.maximum), (RISING, *NANS)),
    "minimumf": (wide(np.minimum), (FALLING, *NANS)),
    "maxnumf": (wide(np.fmax), (RISING, *NANS, *AMONG_NANS)),
    "minnumf": (wide(np.fmin), (FALLING, *NANS, *AMONG_NANS)),
}
INTEGER_OPS = {
    "addi": (wide(np.add), ONES),
    "subi": (wide(np.subtract), ONES),
    "muli": (wide(np.multiply), SIGNS),
    "andi": (wide(np.bitwise_and), ((-1, lambda p: ~(1 + p)),)),
    "ori": (wide(np.bitwise_or), ((0, lambda p: 1 + p),)),
    "xori": (wide(np.bitwise_xor), ONES),
    "maxsi": (wide(np.maximum), (RISING, (-1, lambda p: p))),
    "minsi": (wide(np.minimum), (FALLING, (0, lambda p: -1 - p))),
    "maxui": (as_unsigned(np.maximum), (*ONES, (1, lambda p: -1 - p))),
    "minui": (as_unsigned(np.minimum), ((-1, lambda p: -2 - p), (-1, lambda p: p))),
}


def single_ops():
    for ops, elements in ((FLOAT_OPS, FLOATS), (INTEGER_OPS, [*INTEGERS, "i1"])):
        for (name, (function, patterns)), element in itertools.product(ops.items(), elements):
            body = f"%r = arith.{name} %b, %a : $"
            yield Reduction(name, element, body, function, FLAGS if element == "i1" else patterns)


def last_position(flags):
    """-1 for the start, or if no flag is set."""
    return np.where(flags, np.arange(flags.shape[-1]) - 1, -1).max(-1)


def selections(element):
    """What frameworks write with a compare and a select. These keep the order of their loops."""
    real = element in FLOATS
    compare, largest = ("cmpf o", "maxnumf") if real else ("cmpi s", "maxsi")
    point = ".0" if real else ""
    above = f"%g = arith.{compare}gt, %a, %b : $\n"
    marked = f"%z = arith.constant -95{point} : $\n%g = arith.{compare}gt, %a, %z : $\n"
    keep = f"%r = arith.{largest} %a, %b : $\n%s = arith.select %g, %n, %c : i64"
    choose = "%r = arith.select %g, %a, %b : $"
    one = f"%o = arith.constant 1{point} : $\n"
    for name, (body, function) in {
        "select_largest": (above + choose, wide(np.maximum)),
        "select_last": (marked + choose, wide(np.maximum)),
        "select_any": (
            marked + one + choose.replace("%a", "%o"),
            lambda rows: np.where((rows > -95).any(-1), 1, -100),
        ),
        "find_last": (marked + keep, lambda rows: last_position(rows > -95)),
        "first_argmax": (above + keep, lambda rows: np.argmax(rows, -1) - 1),
        "last_argmax": (
            above.replace("gt", "ge") + keep,
            lambda rows: last_position(rows == rows.max(-1, keepdims=True)),
        ),
    }.items():
        yield Reduction(name, element, body, function, (RISING,))


REDUCTIONS = [*single_ops(), *(r for element in FLOATS + INTEGERS for r in selections(element))]
