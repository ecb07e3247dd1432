"""Reductions and elementwise ops at every length from 1 to 70, for each x86-64 level and for CUDA.

LLVM chooses a vector width, and a way to do the rest, by a loop's ops, its processor and its length
if that is a constant. So a `?` length is one kernel, but each constant length is a kernel of its
own. The slow tests compile them all. The others take a seeded share, with every op and length.
"""

import functools
import itertools
import random as randomness
from pathlib import Path

import numpy as np
import pytest
from combiners import REDUCTIONS
from kernel_program import FLOATS, Program, tensor, typed
from oracle import DTYPES, Layout, Shard
from scalar_ops import INLINED, USES, operand_of

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

LENGTHS = range(1, 71)
SIDE = LENGTHS[-1] + 2
# With the flag of /proc/cpuinfo that a processor of each level has.
LEVELS = {"x86-64": "sse2", "x86-64-v2": "sse4_2", "x86-64-v3": "avx2", "x86-64-v4": "avx512vl"}
TARGETS = [*LEVELS, "ptx", "gpu"]


def check(dist, target, add, cases):
    """Puts the cases in one program, and runs it."""
    if target in LEVELS and LEVELS[target] not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this processor cannot run {target}")
    dist.require({"ptx": "standin", "gpu": "gpu"}.get(target, "local"))
    program = Sweep()
    for case in cases:
        add(program, *case)
    program.check(dist, *(("cpu", f"--target-cpu={target}") if target in LEVELS else (target,)))


def share(seed, count, *choices):
    """Seeded cases, which go through each list of choices before they repeat any of it."""
    dice = randomness.Random(seed)
    rounds = [itertools.cycle(dice.sample(choice, len(choice))) for choice in choices]
    return list(itertools.islice(zip(*rounds, strict=True), count))


def alone(lengths):
    return [[length] for length in lengths]


class Sweep(Program):
    """Cuts operands of each length out of one tensor, and collects their results in another."""

    def __init__(self):
        super().__init__()
        one = self.dim(self.input(np.zeros(1, np.int8), [0]), 0)
        self.unknown = {
            n: self.op(f"arith.muli {one}, {self.constant(n)} : $", "index") for n in LENGTHS
        }

    @staticmethod
    def box(offsets, sizes):
        return f"{list(offsets)} [{', '.join(map(str, sizes))}] {[1] * len(sizes)}"

    def cut(self, whole, sizes, offsets=None, dropped=0):
        """A size is a number or an index value. The result lacks the first `dropped` dims."""
        box = self.box(offsets or [0] * len(sizes), sizes)
        shape = [size if isinstance(size, int) else "?" for size in sizes[dropped:]]
        text = f"tensor.extract_slice {whole}{box} : {whole.type} to $"
        return self.op(text, tensor(shape, whole.element))

    def paste(self, part, whole, offsets, sizes):
        box = self.box(offsets, sizes)
        return self.op(
            f"tensor.insert_slice {part} into {whole}{box} : {part.type} into $", whole.type
        )


# ---- Reductions ----

# The loops over a stack of squares, of which R is reduced. With "?" the squares' side is known only
# at run time. "R" is an op for each row of the first square, which has no parallel loop.
FORMS = ["hiR", "hRi", "hi?", "h?i", "R"]


@functools.cache
def squares(reduction):
    """A square for each pattern, whose row p has the deciding element at position p. The last
    square has it at p + 1, which for one row is just out of bounds. Each row's start is the usual
    element."""
    planes, starts = [], []
    for shift, (usual, deciding) in [
        *((0, p) for p in reduction.patterns),
        (1, reduction.patterns[0]),
    ]:
        plane = np.full((SIDE, SIDE), float(usual) if reduction.element in FLOATS else usual)
        starts.append(plane[0].copy())
        np.fill_diagonal(plane[:, shift:], deciding(np.arange(SIDE - shift)))
        planes.append(plane)
    return [np.stack(arrays).astype(DTYPES[reduction.element]) for arrays in (planes, starts)]


@functools.cache
def reduced_squares(reduction, length):
    planes, starts = squares(reduction)
    return reduction.apply(starts[:, :length], planes[:, :length, :length])


def add_reduction(program, reduction, form, lengths):
    """Element [n, h, p] of the result is that of length n, pattern h and position p."""
    planes, starts = squares(reduction)
    count, loops = 1 if form == "R" else len(planes), form.replace("?", "R")
    planes = program.input(
        np.ascontiguousarray(planes.swapaxes(1, 2)) if loops == "hRi" else planes
    )
    starts = program.input(starts)
    expected = np.zeros((SIDE, count, SIDE), DTYPES[reduction.result])
    results = program.fill(expected.shape, reduction.result)
    for length in lengths:
        expected[length, :, :length] = reduced_squares(reduction, length)[:count]
        if form != "R":
            side = program.unknown[length] if "?" in form else length
            operands = program.cut(planes, [count, side, side]), program.cut(starts, [count, side])
            result = reduction.build(program, loops, *operands)
            results = program.paste(result, results, [length, 0, 0], [1, count, side])
            continue
        for p in range(length):
            row = program.cut(planes, [1, 1, length], [0, p, 0], dropped=2)
            result = reduction.build(program, loops, row, program.cut(starts, [1, 1], [0, p], 2))
            results = program.paste(result, results, [length, 0, p], [1, 1, 1])
    program.expect(results, expected, label=f"{reduction} {form} at [length, pattern, position]")


def part_for(target, items):
    """A fifth of the items, and another fifth for each of the targets that need no GPU."""
    return randomness.Random(0).sample(items, len(items))[TARGETS.index(target) % 5 :: 5]


@pytest.mark.parametrize("target", TARGETS)
def test_reductions_of_every_unknown_length(dist, target):
    """The stand-in takes long over the threads that share a reduction, so it gets fewer."""
    reductions = part_for(target, REDUCTIONS)[:: 4 if target == "ptx" else 1]
    check(dist, target, add_reduction, itertools.product(reductions, ["hi?", "h?i"], [LENGTHS]))


@pytest.mark.parametrize("target", TARGETS)
def test_reductions_of_some_constant_lengths(dist, target):
    cases = share(target, len(REDUCTIONS), REDUCTIONS, ["hiR", "hRi"], alone(LENGTHS))
    check(dist, target, add_reduction, cases)


@pytest.mark.parametrize("target", ["x86-64-v3", "x86-64-v4"])
def test_reductions_with_masked_tails(dist, target):
    """LLVM masks the tail of a loop of under 16 steps. These lengths leave one at any width."""
    check(dist, target, add_reduction, itertools.product(REDUCTIONS, ["hiR"], [[7, 13]]))


def add_sharded_reduction(program, reduction, starts_from_data):
    """Five elements on four ranks are pieces of 2, 2, 1 and 0."""
    planes, starts = squares(reduction)
    for plane, start in zip(planes[:, :5, :5], starts[:, :5], strict=True):
        text = f"dist.reshard {program.input(plane)} : $ to {Layout([4], Shard(1))}"
        rows = program.op(text, tensor(plane.shape, reduction.element))
        literal = f'dense<"0x{start[:1].tobytes().hex()}">'
        if starts_from_data or reduction.element == "i1":
            first = program.input(start)
        else:
            first = program.constant(literal, tensor([5], reduction.element))
        result = reduction.build(program, "iR", rows, first)
        program.expect(result, reduction.apply(start, plane), label=f"{reduction} of {plane}")


@pytest.mark.parametrize("starts_from_data", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_reductions_across_ranks(dist, starts_from_data):
    check(dist, "x86-64", add_sharded_reduction, itertools.product(REDUCTIONS, [starts_from_data]))


def test_the_maximum_of_shards(dist):
    mesh = "#dist.layout<#dist.mesh<[x = 4]>, [shard(0)]>"
    source = f"""func.func @main(%x: tensor<40xf32> {{dist.layout = {mesh}}}) -> tensor<f32> {{
      %lowest = arith.constant dense<0xFF800000> : tensor<f32>
      %r = linalg.reduce {{ arith.maxnumf }} ins(%x : tensor<40xf32>) outs(%lowest : tensor<f32>)
          dimensions = [0]
      return %r : tensor<f32>
    }}"""
    assert dist.evaluate(source, [np.arange(1, 41, dtype=np.float32)]) == [40]


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", sorted({reduction.name for reduction in REDUCTIONS}))
def test_every_reduction(dist, target, name):
    reductions = [reduction for reduction in REDUCTIONS if reduction.name == name]
    for form in FORMS:
        check(dist, target, add_reduction, itertools.product(reductions, [form], [LENGTHS]))


# ---- Elementwise ops ----


def add_map(program, use, form, lengths):
    """The results of each length fill a corner of a plane, and must leave the rest as it was.

    A flat op's loop is shared among threads, so its length is never a constant to LLVM.
    """
    rows, rng = {"flat": 1, "rows": 3, "transposed": SIDE}[form], np.random.default_rng(0)
    pairs = zip(use.operands, use.domains, strict=True)
    arrays = [operand_of(rng.choice(domain, (rows, SIDE)), element) for element, domain in pairs]
    inputs = [program.input(x.T.copy() if form == "transposed" else x) for x in arrays]
    exact = use.apply(*arrays)
    expected = [np.ones((len(lengths), rows, SIDE), array.dtype) for array in exact]
    wholes = [program.fill(expected[0].shape, element, 1) for element in use.results]
    for plane, length in enumerate(lengths):
        shape = [length if form == "transposed" else rows, length]
        operands = [program.cut(value, shape) for value in inputs]
        if form == "transposed":
            text = "linalg.transpose ins({0}) outs({0}) permutation = [1, 0]"
            operands = [program.op(text.format(typed(value)), value.type) for value in operands]
        for i, result in enumerate(use.build(program, operands, shape)):
            wholes[i] = program.paste(result, wholes[i], [plane, 0, 0], [1, *shape])
            expected[i][plane, : shape[0], :length] = exact[i][: shape[0], :length]
    for whole, array in zip(wholes, expected, strict=True):
        program.expect(whole, array, use.ulps, label=f"{use} {form} of {lengths}")


def forms_of(target, use):
    """A GPU's threads have no tails but the grid's, a loop that calls the C library is not
    vectorised, and tiles do not depend on the op."""
    calls = use.ulps and (use.name[5:] not in INLINED or use.operands[0] == "f64")
    if use.name in ("arith.addf", "arith.addi", "arith.select", "arith.extf", "arith.truncf"):
        return ["flat", "rows", "transposed"]
    return ["flat"] if calls or target not in LEVELS else ["flat", "rows"]


@pytest.mark.parametrize("target", TARGETS)
def test_elementwise_tails(dist, target):
    uses = [use for use in part_for(target, USES) if use.runs_on(target)]
    cases = [(use, "flat", LENGTHS) for use in uses]
    cases += share(target, len(LENGTHS), uses, ["rows", "rows", "transposed"], alone(LENGTHS))
    check(dist, target, add_map, cases)


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", sorted({use.name for use in USES}))
def test_every_elementwise_tail(dist, target, name):
    uses = [use for use in USES if use.name == name and use.runs_on(target)]
    if not uses:
        pytest.skip("the stand-in cannot run this op")
    check(dist, target, add_map, [(u, form, LENGTHS) for u in uses for form in forms_of(target, u)])
