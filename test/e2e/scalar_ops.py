"""What each arith and math op means, in NumPy, and every way to use it on the element types."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from kernel_program import FLOATS, INTEGERS, tensor
from oracle import DTYPES

INLINED = {"exp": np.exp, "log": np.log, "tanh": np.tanh, "erf": np.vectorize(math.erf)}
LIBRARY = {
    "exp2": np.exp2,
    "expm1": np.expm1,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "erfc": np.vectorize(math.erfc),
    "cbrt": np.cbrt,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}
EXACT = {
    "math.absf": np.abs,
    "math.sqrt": np.sqrt,
    "math.floor": np.floor,
    "math.ceil": np.ceil,
    "math.trunc": np.trunc,
    "math.roundeven": np.rint,
    "math.round": lambda x: np.where(abs(x - np.trunc(x)) == 0.5, x + np.sign(x) / 2, np.rint(x)),
    "arith.negf": np.negative,
}
BINARY = {
    "arith.addf": np.add,
    "arith.subf": np.subtract,
    "arith.mulf": np.multiply,
    "arith.divf": np.divide,
    "arith.remf": np.fmod,
    "arith.maximumf": np.maximum,
    "arith.minimumf": np.minimum,
    "arith.maxnumf": np.fmax,
    "arith.minnumf": np.fmin,
    "math.copysign": np.copysign,
}
ORDERS = {"eq": np.equal, "lt": np.less, "le": np.less_equal, "gt": np.greater}
ORDERS |= {"ge": np.greater_equal, "ne": np.not_equal}


def wrap(values, element):
    width = int(element[1:])
    return np.array([int(v) % 2**width for v in values], f"u{width // 8}").view(DTYPES[element])


def toward_zero(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def integer_ops(width):
    """(name, whether it reads its operands as signed) -> a function of Python's integers."""
    signed = {
        "arith.addi": lambda a, b: a + b,
        "arith.subi": lambda a, b: a - b,
        "arith.muli": lambda a, b: a * b,
        "arith.andi": lambda a, b: a & b,
        "arith.ori": lambda a, b: a | b,
        "arith.xori": lambda a, b: a ^ b,
        "arith.maxsi": lambda a, b: max(a, b),
        "arith.minsi": lambda a, b: min(a, b),
        "arith.divsi": toward_zero,
        "arith.remsi": lambda a, b: a - b * toward_zero(a, b),
        "arith.floordivsi": lambda a, b: a // b,
        "arith.ceildivsi": lambda a, b: -(-a // b),
        "arith.shrsi": lambda a, b: a >> (b if 0 <= b < width else width),
        "math.ipowi": lambda a, b: pow(a, abs(b), 2**width) if b >= 0 or abs(a) == 1 else 0,
        "math.absi": lambda a: abs(a),
    }
    unsigned = {
        "arith.maxui": lambda a, b: max(a, b),
        "arith.minui": lambda a, b: min(a, b),
        "arith.divui": lambda a, b: a // b,
        "arith.remui": lambda a, b: a % b,
        "arith.ceildivui": lambda a, b: -(-a // b),
        "arith.shli": lambda a, b: a << min(b, width),
        "arith.shrui": lambda a, b: a >> min(b, width),
        "math.ctpop": lambda a: a.bit_count(),
        "math.ctlz": lambda a: width - a.bit_length(),
        "math.cttz": lambda a: (a & -a).bit_length() - 1 if a else width,
    }
    return {(name, name in signed): function for name, function in (signed | unsigned).items()}


# An operand is a whole number of such a range. A float is an eighth of one.
ANY, POSITIVE, BELOW_ONE, ABOVE_ONE = range(-40, 41), range(1, 41), range(-7, 8), range(9, 41)
DOMAINS = {
    **dict.fromkeys(["log", "log2", "log10", "log1p", "sqrt", "rsqrt", "fptoui"], [POSITIVE]),
    **dict.fromkeys(["asin", "acos", "atanh"], [BELOW_ONE]),
    **dict.fromkeys(["divf", "remf", "divsi", "divui", "remsi", "remui"], [ANY, POSITIVE]),
    **dict.fromkeys(["floordivsi", "ceildivsi", "ceildivui"], [ANY, POSITIVE]),
    **dict.fromkeys(["shli", "shrsi", "shrui", "ipowi"], [ANY, range(8)]),
    "acosh": [ABOVE_ONE],
    "powf": [POSITIVE, BELOW_ONE],
    "fpowi": [ABOVE_ONE, range(-3, 4)],
    "clampf": [ANY, range(-20, 0), POSITIVE],
}
# In the order of their numbers. Those of floats start at 1, and again at 8 for the unordered ones.
FLOAT_PREDICATES = ["eq", "gt", "ge", "lt", "le", "ne"]
INTEGER_PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


@dataclass(frozen=True)
class Use:
    """One op on certain element types. `function` maps the operands' arrays to the results'."""

    name: str
    operands: tuple[str, ...]
    results: tuple[str, ...]
    function: Callable
    ulps: int | None = None  # of error, if the results are not exact
    attributes: str = ""

    def __str__(self):
        return " ".join([self.name, self.attributes, *self.operands, "to", *self.results])

    @property
    def domains(self):
        usual = [range(2) if element == "i1" else ANY for element in self.operands]
        return DOMAINS.get(self.name.partition(".")[2], usual)

    def text(self, operands, result_types):
        """In MLIR's generic form, which is the same for all ops, on scalars and on tensors."""
        names, types = (", ".join(getattr(v, key) for v in operands) for key in ("name", "type"))
        return (
            f'"{self.name}"({names}) {self.attributes} : ({types}) -> ({", ".join(result_types)})'
        )

    def build(self, program, operands, shape):
        """Adds the op on tensors, and gives the list of its results."""
        types = [tensor(shape, element) for element in self.results]
        results = program.op(self.text(operands, types), *types)
        return results if types[1:] else [results]

    def runs_on(self, target):
        """For some ops libdevice calls subroutines, which ptx_to_c cannot."""
        wide = self.operands[0] == "f64" and self.name[5:] in (
            "sin",
            "cos",
            "tan",
            "sincos",
            "powf",
        )
        return target != "ptx" or not (wide or self.name == "math.fpowi")

    def apply(self, *arrays):
        """The results: exact ones in their types, and the others in float64."""
        pairs = zip(arrays, self.operands, strict=True)
        wide = [x.astype(float) if e in FLOATS else x for x, e in pairs]
        results = self.function(*(arrays if self.name.endswith("bitcast") else wide))
        pairs = zip(results if len(self.results) > 1 else [results], self.results, strict=True)
        return [np.asarray(x).astype(float if self.ulps else DTYPES[e]) for x, e in pairs]


def operand_of(numbers, element):
    return (numbers / 8 if element in FLOATS else numbers).astype(DTYPES[element])


def unsigned(array):
    return array.view(f"u{array.itemsize}")


def on_integers(function, element, signed):
    """Lifts a function of Python's integers to arrays."""

    def lifted(*arrays):
        lists = [(x if signed else unsigned(x)).ravel().tolist() for x in arrays]
        return wrap(map(function, *lists), element).reshape(arrays[0].shape)

    return lifted


def float_uses(element):
    def use(name, count, function, ulps=None, result=element, attributes=""):
        return Use(name, (element,) * count, (result,), function, ulps, attributes)

    ulps = 5 if element in ("f64", "f32") else 1
    yield from (use(name, 1, function) for name, function in EXACT.items())
    yield from (use(name, 2, function) for name, function in BINARY.items())
    yield from (use(f"math.{name}", 1, f, ulps) for name, f in (INLINED | LIBRARY).items())
    yield use("math.atan2", 2, np.arctan2, ulps)
    yield use("math.powf", 2, np.power, ulps)
    yield use("math.fma", 3, lambda a, b, c: a * b + c)
    yield use("math.clampf", 3, np.clip)
    yield Use("math.fpowi", (element, "i32"), (element,), np.power, ulps)
    yield Use("math.sincos", (element,), (element,) * 2, lambda x: (np.sin(x), np.cos(x)), ulps)
    classes = {"isnan": np.isnan, "isinf": np.isinf, "isfinite": np.isfinite}
    for name, function in (classes | {"isnormal": lambda x: x != 0}).items():
        yield use(f"math.{name}", 1, function, result="i1")
    for first in (1, 8):
        for number, name in enumerate(FLOAT_PREDICATES, first):
            yield use("arith.cmpf", 2, ORDERS[name], None, "i1", f"{{predicate = {number}}}")


def integer_uses(element):
    width, pair = int(element[1:]), (element, element)
    for (name, signed), function in integer_ops(width).items():
        operands = pair[: function.__code__.co_argcount]
        yield Use(name, operands, (element,), on_integers(function, element, signed))
    for sign in "su":
        high = on_integers(lambda a, b: a * b >> width, element, sign == "s")
        yield Use(f"arith.mul{sign}i_extended", pair, pair, lambda a, b, f=high: (a * b, f(a, b)))

    def with_carry(a, b):
        return a + b, unsigned(np.asarray(a + b)) < unsigned(a)

    yield Use("arith.addui_extended", pair, (element, "i1"), with_carry)
    for number, name in enumerate(INTEGER_PREDICATES):

        def holds(*arrays, name=name):
            return ORDERS[name[-2:]](*(map(unsigned, arrays) if name[0] == "u" else arrays))

        yield Use("arith.cmpi", pair, ("i1",), holds, attributes=f"{{predicate = {number}}}")


def casts():
    def width(element):
        return int(element.lstrip("bfi"))

    for source, target in itertools.permutations([*FLOATS, *INTEGERS, "i1"], 2):
        signed = (lambda x: -x.astype(int)) if source == "i1" else (lambda x: x)
        grows = width(target) > width(source)
        if width(source) == width(target):
            functions = {"bitcast": lambda x, target=target: x.view(DTYPES[target])}
        elif source in FLOATS and target in FLOATS:
            functions = {"extf" if grows else "truncf": signed}
        elif source in FLOATS or target in FLOATS:
            functions = {}
        elif grows:
            functions = {"extsi": signed, "extui": unsigned}
        else:
            functions = {"trunci": (lambda x: x & 1) if target == "i1" else signed}
        if source in FLOATS and target in INTEGERS:
            functions |= {"fptosi": np.trunc, "fptoui": np.trunc}
        if source not in FLOATS and target in FLOATS:
            functions |= {"sitofp": signed, "uitofp": unsigned}
        yield from (Use(f"arith.{n}", (source,), (target,), f) for n, f in functions.items())


USES = [
    *(use for element in FLOATS for use in float_uses(element)),
    *(use for element in INTEGERS for use in integer_uses(element)),
    *(Use("arith.select", ("i1", e, e), (e,), np.where) for e in [*FLOATS, *INTEGERS, "i1"]),
    *(
        Use(f"arith.{name}i", ("i1", "i1"), ("i1",), getattr(np, f"logical_{name}"))
        for name in ("and", "or", "xor")
    ),
    *casts(),
]
