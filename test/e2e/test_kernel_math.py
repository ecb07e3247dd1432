"""Every arith and math op, against NumPy in a wider type."""

import numpy as np
import pytest
from kernel_program import (
    FLOATS,
    INTEGERS,
    Program,
    assemble,
    on_every_target,
    random,
    require_ptxas,
    tensor,
)
from oracle import DTYPES
from scalar_ops import BINARY, EXACT, INLINED, LIBRARY, ORDERS, integer_ops, wrap

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SPECIALS = [0.0, -0.0, 1, -1, 0.5, -0.5, 2.5, np.inf, -np.inf, np.nan, 1e-8, -1e-8, 1e-40, 1e-45]
SPECIALS += [88.72, 88.73, -87.4, -103.9, -104.1, 0.625, 4, 10, 3e38, -3e38, 65504, 65520, 1e300]


def samples(element, count, seed=0):
    """Special values, values near 1, and any bits at all."""
    dtype = np.dtype(DTYPES[element])
    bits = random((count,), f"i{8 * dtype.itemsize}", seed).view(dtype)
    bits = np.where(np.isnan(bits), dtype.type(np.nan), bits)
    near = [random((count,), "f64", seed) * scale for scale in (1, 30)]
    return np.concatenate([np.array(part).astype(dtype) for part in (SPECIALS, bits, *near)])


def elementwise(program, name, *operands):
    kind = operands[-1].type
    return program.op(f"{name} {', '.join(map(str, operands))} : $", kind)


def cast(program, name, value, shape, element):
    return program.op(f"arith.{name} {value} : {value.type} to $", tensor(shape, element))


def inlined_functions(count):
    program = Program()
    array = samples("f32", count)
    x = program.input(array)
    for name, function in INLINED.items():
        program.expect(elementwise(program, f"math.{name}", x), function(array.astype(float)), 3)
    return program


@on_every_target
def test_inlined_functions_are_within_three_ulps(dist, target):
    inlined_functions(50_000).check(dist, target)


def test_inlined_functions_allow_for_a_gpus_approximations(dist):
    program = inlined_functions(20_000)
    program.check_run(program.check(dist, "ptx", STANDIN_ROUGH="1"), STANDIN_ROUGH="-1")


def test_inlined_functions_need_no_fma(dist):
    inlined_functions(50_000).check(dist, "cpu", "--target-cpu=x86-64")


@on_every_target
@pytest.mark.parametrize("element", ["f64", "f32", "bf16"])
def test_library_functions(dist, target, element):
    program = Program()
    array, other = samples(element, 300), samples(element, 300, seed=1)[::-1]
    # For these of f64, and so for fpowi, libdevice calls subroutines, which ptx_to_c cannot.
    skipped = {"sin", "cos", "tan"} if (target, element) == ("ptx", "f64") else set()
    x, y = program.input(array), program.input(other)
    array, other = array.astype(float), other.astype(float)
    ulps = 1 if element == "bf16" else 5
    for name, function in (INLINED | LIBRARY).items():
        if name not in skipped:
            program.expect(elementwise(program, f"math.{name}", x), function(array), ulps)
    program.expect(elementwise(program, "math.atan2", x, y), np.arctan2(array, other), ulps)
    if not skipped:
        program.expect(elementwise(program, "math.powf", x, y), array**other, ulps)
    if target != "ptx":
        powers = np.arange(array.size, dtype=np.int32) % 15 - 7
        n = program.input(powers)
        result = program.op(f"math.fpowi {x}, {n} : $, {n.type}", x.type)
        program.expect(result, array**powers, ulps)
    for power in (-1, 0, 1, 2, 3, 4):
        constant = program.constant(f"dense<{power}.0>", x.type)
        program.expect(elementwise(program, "math.powf", x, constant), array**power, ulps)
    program.check(dist, target)


def test_ptxas_accepts_the_functions_that_call_subroutines(dist):
    program = Program()
    x, n = program.input(random((9,), "f64")), program.input(random((9,), "i32"))
    for name in ("sin", "cos", "tan"):
        x = elementwise(program, f"math.{name}", x)
    x = elementwise(program, "math.powf", x, x)
    program.expect(program.op(f"math.fpowi {x}, {n} : $, {n.type}", x.type), None)
    require_ptxas()
    assert ".func" in assemble(dist, dist.compile(program.text(), backend="gpu"))


def exact_float_ops(element):
    program = Program()
    pairs = np.array(np.meshgrid(SPECIALS, SPECIALS)).reshape(2, -1).astype(DTYPES[element])
    a, b = (np.concatenate([pairs[i], samples(element, 300, i)]) for i in range(2))
    x, y = program.input(a), program.input(b)
    dtype, a, b = a.dtype, a.astype(float), b.astype(float)
    for name, function in EXACT.items():
        program.expect(elementwise(program, name, x), function(a).astype(dtype))
    for name, function in BINARY.items():
        program.expect(elementwise(program, name, x, y), function(a, b).astype(dtype))
    flags, unordered = tensor(a.shape, "i1"), np.isnan(a) | np.isnan(b)
    for name, order in ORDERS.items():
        for prefix, expected in (("o", order(a, b) & ~unordered), ("u", order(a, b) | unordered)):
            result = program.op(f"arith.cmpf {prefix}{name}, {x}, {y} : {x.type}", flags)
            program.expect(result, expected)
    for name in ("isnan", "isinf", "isfinite"):
        program.expect(program.op(f"math.{name} {x} : {x.type}", flags), getattr(np, name)(a))
    # Each op rounds, although the three are one kernel.
    chain = elementwise(program, "arith.addf", elementwise(program, "arith.mulf", x, y), x)
    rounded = ((a * b).astype(dtype).astype(float) + a).astype(dtype).astype(float)
    program.expect(elementwise(program, "arith.subf", chain, y), (rounded - b).astype(dtype))
    return program


@on_every_target
@pytest.mark.parametrize("element", FLOATS)
def test_exact_float_ops(dist, target, element):
    exact_float_ops(element).check(dist, target)


@pytest.mark.parametrize("element", ["f32", "f16"])
def test_exact_float_ops_on_the_oldest_processor(dist, element):
    exact_float_ops(element).check(dist, "cpu", "--target-cpu=x86-64")


@on_every_target
@pytest.mark.parametrize("element", INTEGERS)
def test_integer_ops(dist, target, element):
    program, width = Program(), int(element[1:])
    edges = [1, -1, 2, -2, 3, 7, -7, width - 1, width, 2 ** (width - 1) - 1, -(2 ** (width - 1))]
    noise = [[int(v) or 1 for v in random((200,), element, seed)] for seed in range(2)]
    left = [a for a in [0, *edges] for _ in edges] + noise[0]
    right = edges * (len(edges) + 1) + noise[1]
    x, y = program.input(wrap(left, element)), program.input(wrap(right, element))

    def expect(result, function, signed=True):
        pairs = zip(left, right, strict=True)
        values = [function(*(v if signed else v % 2**width for v in pair)) for pair in pairs]
        program.expect(
            result, np.array(values) if result.element == "i1" else wrap(values, element)
        )

    for (name, signed), function in integer_ops(width).items():
        if function.__code__.co_argcount == 1:
            expect(elementwise(program, name, x), lambda a, _, f=function: f(a), signed)
        else:
            expect(elementwise(program, name, x, y), function, signed)
    flags = tensor([len(left)], "i1")
    for name, order in ORDERS.items():
        for sign in [""] if name in ("eq", "ne") else "su":
            result = program.op(f"arith.cmpi {sign}{name}, {x}, {y} : {x.type}", flags)
            expect(result, lambda a, b, order=order: order(a, b, dtype=object), sign == "s")
    for sign in "su":
        _, high = program.op(f"arith.mul{sign}i_extended {x}, {y} : $", x.type, x.type)
        expect(high, lambda a, b: a * b >> width, sign == "s")
    _, carry = program.op(f"arith.addui_extended {x}, {y} : $, {flags}", x.type, flags)
    expect(carry, lambda a, b: a + b >= 2**width, signed=False)
    program.check(dist, target)


def conversions():
    program = Program()
    every_half = np.arange(2**16, dtype=np.uint16)
    for half in ("f16", "bf16"):
        values = every_half.view(DTYPES[half])
        x = program.input(values)
        for wide in ("f32", "f64"):
            program.expect(
                cast(program, "extf", x, values.shape, wide), values.astype(DTYPES[wide])
            )
        program.expect(cast(program, "bitcast", x, values.shape, "i16"), every_half.view(np.int16))
        # Halfway between neighbours, and a hair to either side, which f32 cannot hold.
        below = values[: int(np.array(np.inf, values.dtype).view(np.uint16)) - 1]
        above = values[1 : below.size + 1]
        middle = (below.astype(float) + above.astype(float)) / 2
        even = np.where(every_half[: below.size] % 2, above, below)
        wide = program.input(np.stack([middle * (1 - 2**-40), middle, -middle * (1 + 2**-40)]))
        program.expect(cast(program, "truncf", wide, (3, below.size), half), [below, even, -above])
        singles = np.concatenate([samples("f32", 3000), middle.astype(np.float32)])
        result = cast(program, "truncf", program.input(singles), singles.shape, half)
        program.expect(result, singles.astype(DTYPES[half]))
    shape = (200,)
    for element in INTEGERS:
        array = random(shape, element)
        x, unsigned = program.input(array), array.view(f"u{array.itemsize}")
        for real in ("f64", "f32", "f16"):
            program.expect(cast(program, "sitofp", x, shape, real), array.astype(DTYPES[real]))
            program.expect(cast(program, "uitofp", x, shape, real), unsigned.astype(DTYPES[real]))
        program.expect(cast(program, "trunci", x, shape, "i1"), array % 2 == 1)
        if element != "i64":
            program.expect(cast(program, "extsi", x, shape, "i64"), array.astype(np.int64))
            program.expect(cast(program, "extui", x, shape, "i64"), unsigned.astype(np.int64))
        reals = (random(shape) * 30).astype(np.float16)
        result = cast(program, "fptosi", program.input(reals), shape, element)
        program.expect(result, reals.astype(DTYPES[element]))
    flags = random(shape, "i1")
    x = program.input(flags)
    program.expect(cast(program, "uitofp", x, shape, "bf16"), flags.astype(DTYPES["bf16"]))
    program.expect(cast(program, "extsi", x, shape, "i32"), -flags.astype(np.int32))
    octets = random(shape, "ui8")
    x = program.input(octets)
    signless = program.op(f"tensor.bitcast {x} : {x.type} to $", tensor(shape, "i8"))
    program.expect(signless, octets.view(np.int8))
    program.expect(cast(program, "uitofp", signless, shape, "f32"), octets.astype(np.float32))
    return program


@on_every_target
def test_conversions_round_once(dist, target):
    conversions().check(dist, target)


def test_conversions_on_the_oldest_processor(dist):
    conversions().check(dist, "cpu", "--target-cpu=x86-64")
