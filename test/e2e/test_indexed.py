"""dist.sort, dist.scan and dist.scatter against NumPy, and what they move when they are sharded."""

import re

import numpy as np
import pytest
from kernel_program import Compiled, on_every_target
from oracle import DTYPES, Layout, Replicate, Shard, is_float, tensor_type

ONE = Layout([1], Replicate())


class Program:
    """Arguments with their values, lines, and results with the values that they must have."""

    def __init__(self):
        self.arguments, self.inputs, self.lines, self.results = [], [], [], []

    def take(self, array, element, layout=ONE, dynamic=()):
        shape = ["?" if dim in dynamic else size for dim, size in enumerate(array.shape)]
        name, kind = f"%a{len(self.inputs)}", tensor_type(shape, element)
        self.arguments.append(f"{name}: {kind} {{dist.layout = {layout}}}")
        self.inputs.append(array)
        return name, kind

    def op(self, text, *results):
        """Each result is its type and its value."""
        names = [f"%r{len(self.results) + at}" for at in range(len(results))]
        self.lines.append(f"{', '.join(names)} = {text}")
        self.results += [(name, *result) for name, result in zip(names, results, strict=True)]

    def text(self):
        names, kinds = (", ".join(result[at] for result in self.results) for at in (0, 1))
        head = f"func.func @main({', '.join(self.arguments)}) -> ({kinds}) {{"
        return "\n".join([head, *self.lines, f"return {names} : {kinds}", "}\n"])

    def check(self, dist, target="cpu"):
        """Returns the bytes that move if each `?` is 1."""
        compiled = Compiled(dist, target, self.text(), "--report=report.json")
        got = compiled.run(self.inputs, len(self.results))
        for value, (name, _, expected) in zip(got, self.results, strict=True):
            assert value.shape == expected.shape, name
            value = value.view(expected.dtype)
            np.testing.assert_array_equal(comparable(value), comparable(expected), name)
        return sum(rank["received_bytes"] for rank in dist.load("report.json")["ranks"])


def comparable(x):
    return x.astype(np.float32) if x.dtype.kind == "V" else x


def awkward(shape, element, seed=0):
    """Many ties, and the type's extremes."""
    rng, dtype = np.random.default_rng(seed), DTYPES[element]
    if element == "i1":
        return rng.random(shape) < 0.5
    if is_float(element):
        x, special = rng.normal(size=shape).round(1), [np.nan, -np.nan, np.inf, -np.inf, 0, -0.0]
    else:
        info = np.iinfo(dtype)
        x, special = rng.integers(-50, 50, shape).astype(dtype), [info.min, info.max]
    return np.where(
        rng.random(shape) < 0.05, rng.choice(np.array(special, x.dtype), shape), x
    ).astype(dtype)


def add_sort(program, x, element, dim, kept, descending, **options):
    name, kind = program.take(x, element, **options)
    ranks = np.unique(comparable(x), return_inverse=True)[1].reshape(x.shape)
    order = np.argsort(-ranks if descending else ranks, dim, kind="stable")
    order = order.take(range(x.shape[dim] if kept == "?" else kept), dim)
    shape = kind.removeprefix("tensor<").split("x")[:-1]
    shape[dim] = kept
    kinds = tensor_type(shape, element), tensor_type(shape, "i64")
    text = f"dist.sort {name} dim {dim} {'descending' * descending} : {kind} -> {', '.join(kinds)}"
    program.op(text, (kinds[0], np.take_along_axis(x, order, dim)), (kinds[1], order))


@on_every_target
def test_each_way_of_sorting(dist, target):
    program = Program()
    add_sort(program, awkward((3, 700), "f32"), "f32", 1, 1, True)
    add_sort(program, awkward((17, 5), "f32"), "f32", 0, 4, False)
    add_sort(program, awkward((2, 4099), "bf16"), "bf16", 1, 4099, True)
    add_sort(program, awkward((2, 5003), "f32"), "f32", 1, 50, True)
    add_sort(program, awkward((2, 300), "i8"), "i8", 1, "?", False, dynamic=[0, 1])
    add_sort(program, awkward((2, 9), "f32"), "f32", 1, 0, False)
    program.check(dist, target)


@pytest.mark.parametrize("element", ["f16", "f64", "i1", "i16", "i64", "ui8"])
def test_sorts_of_each_type(dist, element):
    program = Program()
    add_sort(program, awkward((2, 200), element), element, 1, 200, True)
    add_sort(program, awkward((2, 200), element, 1), element, 1, 3, False)
    program.check(dist)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize(("length", "element"), [(3000, "f32"), (2999, "bf16"), (2998, "i32")])
def test_top_k_sends_candidates(dist, length, element, descending):
    x = awkward((2, length), element)
    x[1] = np.sort(x[0])[0 if descending else -1]  # ties with the padding
    program, kept = Program(), 5
    add_sort(program, x, element, 1, kept, descending, layout=Layout([3], Shard(1)), dynamic=[0])
    assert program.check(dist) == 3 * 2 * kept * (x.itemsize + 8)


def test_top_k_of_uneven_shards_on_two_axes_gathers_nothing(dist):
    x, program = awkward((3, 3001), "f32"), Program()
    add_sort(program, x, "f32", 1, 2, True, layout=Layout([2, 3], Shard(1), Shard(1)))
    assert program.check(dist) < x.nbytes / 10


@pytest.mark.parametrize("compare", ["ogt", "olt"])
def test_argmax_sends_candidates(dist, compare):
    """The generic is torch-mlir's, whose index stops moving at a NaN."""
    x = np.random.default_rng(0).normal(size=(5, 1000)).round(1).astype(np.float32)
    x[1, 500], x[2, 0], x[3] = np.nan, np.nan, -np.inf
    sign, extreme = (1, "maximumf") if compare == "ogt" else (-1, "minimumf")
    places = np.where(np.isnan(x).cumsum(1), -np.inf, x).argmax(1)
    program = Program()
    name, kind = program.take(sign * x, "f32", Layout([3], Shard(1)))
    worst = "0xFF800000" if sign > 0 else "0x7F800000"
    program.lines.append(f"%worst = arith.constant dense<{worst}> : tensor<5xf32>")
    program.lines.append("%zero = arith.constant dense<0> : tensor<5xi64>")
    text = f"""linalg.generic {{iterator_types = ["parallel", "reduction"], indexing_maps = [
        affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>]}}
        ins({name} : {kind}) outs(%worst, %zero : tensor<5xf32>, tensor<5xi64>) {{
      ^bb0(%x: f32, %best: f32, %place: i64):
        %j = linalg.index 1 : index
        %here = arith.index_cast %j : index to i64
        %next = arith.{extreme} %x, %best : f32
        %wins = arith.cmpf {compare}, %x, %best : f32
        %at = arith.select %wins, %here, %place : i64
        linalg.yield %next, %at : f32, i64
      }} -> (tensor<5xf32>, tensor<5xi64>)"""
    program.op(text, ("tensor<5xf32>", sign * x.max(1)), ("tensor<5xi64>", places))
    assert program.check(dist) <= 3 * 2 * len(x) * 16


@on_every_target
def test_scans(dist, target):
    program = Program()
    for element, word, function, wide, dim in [
        ("f32", "sum", np.add, np.float64, 1),
        ("bf16", "sum", np.add, np.float32, 0),
        ("i64", "prod", np.multiply, np.int64, 2),
        ("f32", "max", np.maximum, np.float32, 0),
        ("ui8", "min", np.minimum, np.uint8, 1),
        ("i1", "all", np.logical_and, bool, 2),
    ]:
        x = awkward((9, 20, 33), element)
        name, kind = program.take(x, element, dynamic=[1])
        with np.errstate(invalid="ignore"):
            expected = function.accumulate(x.astype(wide), dim, wide).astype(x.dtype)
        program.op(f"dist.scan {word} {name} dim {dim} : {kind}", (kind, expected))
    program.check(dist, target)


def add_scatter(program, how, layouts=(ONE, ONE, ONE), rows=None):
    """Seven rows go to places among eleven, for each of three samples."""
    rng = np.random.default_rng(len(how))
    new, table = (rng.integers(-9, 9, (3, size, 10)).astype(np.float32) for size in (7, 11))
    if rows is None:
        rows = rng.choice(11, (3, 7, 1)) if how != "unique" else rng.permutation(11)[None, :7, None]
    expected = table.copy()
    combine = {"by sum": np.add, "by max": np.maximum}.get(how, lambda _, later: later)
    for sample, entry in np.ndindex(3, 7):
        place = sample, rows[sample % len(rows), entry, 0] % 11
        expected[place] = combine(expected[place], new[sample, entry])
    (a, a_type), (b, b_type), (c, c_type) = map(
        program.take, (new, table, rows), ("f32", "f32", "i64"), layouts
    )
    text = (
        f"dist.scatter {a} into {b}[{c}] dims [0, -1, 2] {how} : {a_type} into {b_type}[{c_type}]"
    )
    program.op(text, (b_type, expected))


WAYS = ["", "unique", "by sum", "by max"]


@on_every_target
def test_scatters(dist, target):
    program = Program()
    for how in WAYS:
        add_scatter(program, how)
    program.check(dist, target)


@pytest.mark.parametrize(("new", "table"), [(Shard(2), Shard(2)), (Replicate(), Shard(1))])
@pytest.mark.parametrize("ranks", [3, 7])
def test_a_sharded_scatter_moves_nothing(dist, new, table, ranks):
    program = Program()
    for how in WAYS:
        add_scatter(program, how, [Layout([ranks], cut) for cut in (new, table, Replicate())])
    assert program.check(dist) == 0


def test_a_scatter_of_sharded_entries_is_a_partial_sum(dist):
    program = Program()
    add_scatter(program, "by sum", [Layout([3], cut) for cut in (Shard(1), Replicate(), Shard(1))])
    assert program.check(dist) == 0


@pytest.mark.parametrize("row", [-1, 11])
@pytest.mark.parametrize("table", [Replicate(), Shard(1)])
def test_an_index_out_of_range_is_an_error(dist, row, table):
    program = Program()
    layouts = [Layout([2], cut) for cut in (Replicate(), table, Replicate())]
    add_scatter(program, "by sum", layouts, np.full((1, 7, 1), row))
    inputs = [f"--input={dist.write(f'{at}.npy', x)}" for at, x in enumerate(program.inputs)]
    message = dist.run(dist.write("p.mlir", program.text()), *inputs, status=1).stderr
    assert re.search(r"p.mlir:2: an index of dist.scatter is out of range for a dim of 11", message)


@on_every_target
def test_a_scatter_may_drop_what_is_out_of_range(dist, target):
    program, at = Program(), np.int32([-1, 0, 5, 4, 2**31 - 1, 2, -(2**31)])
    x, new = np.float32([1, 2, 3, 4, 5]), np.arange(10, 17, dtype=np.float32)
    for cut in (Replicate(), Shard(0)):
        (dest, whole), (updates, part), (indices, listed) = (
            program.take(array, element, Layout([2 if target == "cpu" else 1], placement))
            for array, element, placement in [
                (x, "f32", cut),
                (new, "f32", Replicate()),
                (at, "i32", Replicate()),
            ]
        )
        for words, wanted in ("unique", [11, 2, 15, 4, 13]), ("by sum", [12, 2, 18, 4, 18]):
            text = f"dist.scatter {updates} into {dest}[{indices}] dims [-1] {words} drop"
            program.op(f"{text} : {part} into {whole}[{listed}]", (whole, np.float32(wanted)))
    assert program.check(dist, target) == 0
