"""Structured ops: maps, reductions, matmuls, convolutions, pooling and softmax."""

import itertools

import numpy as np
import pytest
from kernel_program import (
    FLOATS,
    INTEGERS,
    Program,
    letters,
    on_every_target,
    random,
    tensor,
    typed,
    whole_numbers,
)
from numpy.lib.stride_tricks import sliding_window_view
from oracle import DTYPES


def combine(op, element):
    return f"%r = arith.{op} %a, %b : {element}\nlinalg.yield %r : {element}"


def multiply_add(element):
    kind = "f" if element in FLOATS else "i"
    return f"""%p = arith.mul{kind} %a, %b : {element}
               %s = arith.add{kind} %c, %p : {element}
               linalg.yield %s : {element}"""


def transpose(program, value, shape, order):
    empty = program.empty([shape[dim] for dim in order], value.element)
    operands = f"ins({typed(value)}) outs({typed(empty)})"
    return program.op(f"linalg.transpose {operands} permutation = {list(order)}", empty.type)


def reduce(program, value, shape, dims, op, initial):
    loops = [chr(ord("I" if dim in dims else "i") + dim) for dim in range(len(shape))]
    kept = ", ".join(loop for loop in loops if loop.islower())
    body = combine(op, value.element)
    return program.generic(loops, [(value, ", ".join(loops))], [(initial, kept)], body)


def without(shape, dims):
    return tuple(size for dim, size in enumerate(shape) if dim not in dims)


@on_every_target
def test_transposes_and_broadcasts_of_every_type(dist, target):
    program = Program()
    for element in DTYPES:
        array = random((3, 37, 70), element)
        x = program.input(array)
        program.expect(transpose(program, x, array.shape, (2, 0, 1)), array.transpose(2, 0, 1))
        row, empty = random((5,), element), program.empty((2, 5, 3), element)
        operands = f"ins({typed(program.input(row))}) outs({typed(empty)})"
        result = program.op(f"linalg.broadcast {operands} dimensions = [0, 2]", empty.type)
        program.expect(result, np.broadcast_to(row[:, None], (2, 5, 3)))
    program.check(dist, target)


@on_every_target
def test_named_maps(dist, target):
    program = Program()
    a, b = random((6, 9)), random((6, 9), seed=1)
    x, y, out = program.input(a), program.input(b), program.empty(a.shape, "f32")
    for name, expected in {"add": a + b, "div": a / b, "max": np.maximum(a, b)}.items():
        program.expect(program.named(name, [x, y], out), expected)
    for name, expected in {"square": a * a, "reciprocal": 1 / a, "copy": a}.items():
        program.expect(program.named(name, [x], out), expected)
    program.expect(
        program.named("select", [program.input(a > 0), x, y], out), np.where(a > 0, a, b)
    )
    kind = "kind=#linalg.elementwise_kind<sub>"
    program.expect(program.named("elementwise", [x, y], out, kind), a - b)
    operands = f"ins({typed(x, y)}) outs({typed(out)})"
    program.expect(program.op(f"linalg.map {{ arith.mulf }} {operands}", out.type), a * b)
    program.check(dist, target)


@on_every_target
def test_indexing_maps_of_any_form(dist, target):
    program = Program()
    a, square = whole_numbers((12,)), whole_numbers((6, 6))
    x, m = program.input(a), program.input(square)
    copy, add = "linalg.yield %a : f32", combine("addf", "f32")
    i, j = np.indices((3, 4))
    for at, expected in {
        "11 - 2 * i - j": a[11 - 2 * i - j],
        "(i * 5 + j) floordiv 2": a[(i * 5 + j) // 2],
        "(i + j) mod 3": a[(i + j) % 3],
        "7": np.full((3, 4), a[7]),
    }.items():
        out = program.empty((3, 4), "f32")
        program.expect(program.generic("ij", [(x, at)], [(out, "i, j")], copy), expected)
    out = program.empty((6,), "f32")
    program.expect(program.generic("i", [(m, "i, i")], [(out, "i")], copy), square.diagonal())
    program.expect(program.generic("ij", [(m, "i, j")], [(m, "j, i")], add), square + square.T)
    # Outputs that steps share, or miss.
    expected = a.copy()
    np.add.at(expected, np.indices((6, 6)).sum(0), square)
    program.expect(program.generic("ij", [(m, "i, j")], [(x, "i + j")], add), expected)
    result = program.generic("i", [(program.input(a[:6]), "i")], [(m, "i, i")], add)
    program.expect(result, square + np.diag(a[:6]))
    body = """%i = linalg.index 0 : index
              %j = linalg.index 1 : index
              %n = affine.apply affine_map<(i, j) -> (i * 10 - j ceildiv 3)>(%i, %j)
              %w = arith.index_cast %n : index to i32
              %g = arith.cmpi ugt, %i, %j : index
              linalg.yield %w, %g : i32, i1"""
    outs = [(program.empty((3, 4), "i32"), "i, j"), (program.empty((4, 3), "i1"), "j, i")]
    numbers, flags = program.generic("ij", [], outs, body)
    program.expect(numbers, (i * 10 + -j // 3).astype(np.int32))
    program.expect(flags, (i > j).T)
    program.check(dist, target)


@on_every_target
def test_sums_over_any_dims(dist, target):
    program = Program()
    for shape in [(5, 67, 3), (2, 3, 1100), (4, 1, 0)]:
        array = whole_numbers(shape)
        x = program.input(array)
        for dims in [(0,), (1,), (2,), (0, 2), (1, 2), (0, 1, 2)]:
            start = whole_numbers(without(shape, dims), seed=1)
            result = reduce(program, x, shape, dims, "addf", program.input(start))
            program.expect(result, array.sum(dims) + start)
    program.check(dist, target)


@on_every_target
def test_long_reductions_with_few_results(dist, target):
    program, long = Program(), 2**20 if target == "cpu" else 2**16
    for element, shape, dims, dynamic in [
        ("f32", (long,), [0], []),
        ("f16", (long + 1,), [0], []),
        ("i8", (long + 300, 2), [0], []),
        ("f64", (1000, 2, long // 900), [0, 2], []),
        ("f32", (777,), [0], [0]),
        ("i32", (5,), [0], [0]),
    ]:
        array = whole_numbers(shape, element)
        start = program.fill(without(shape, dims), element, 3)
        op = "addf" if element in FLOATS else "addi"
        result = reduce(program, program.input(array, dynamic), shape, dims, op, start)
        program.expect(result, (array.astype(np.int64).sum(tuple(dims)) + 3).astype(array.dtype))
    program.check(dist, target)


@on_every_target
def test_reductions_of_every_kind(dist, target):
    program, shape = Program(), (3, 300)

    def expect(array, op, function):
        start = array[:, 5]
        result = reduce(program, program.input(array), shape, [1], op, program.input(start))
        program.expect(result, function(start, function.reduce(array, 1, array.dtype)))

    for element in ("f32", "bf16"):
        array = -abs(random(shape, element))
        array[1, 77] = np.nan
        for op, function in [("maximumf", np.maximum), ("maxnumf", np.fmax), ("minnumf", np.fmin)]:
            with np.errstate(invalid="ignore"):
                expect(array, op, function)
    expect(abs(random(shape, "f64")), "minimumf", np.minimum)
    expect(2.0 ** np.sign(random(shape, "f64")), "mulf", np.multiply)
    for element in INTEGERS:
        expect(random(shape, element), "addi", np.add)
    array = random(shape, "i16")
    expect(array | 1, "muli", np.multiply)
    expect(array, "xori", np.bitwise_xor)
    for op, function in [("max", np.maximum), ("min", np.minimum)]:
        expect(array | -(2**15), f"{op}si", function)
        expect(array & 0x7FFF, f"{op}ui", function)
    rare = np.arange(900).reshape(shape) == 555
    expect(rare, "ori", np.logical_or)
    expect(~rare, "andi", np.logical_and)
    program.check(dist, target)


@on_every_target
def test_sums_of_halves_accumulate_in_f32(dist, target):
    program = Program()
    for element, dim in itertools.product(["f16", "bf16"], [0, 1]):
        ones = np.ones((4096, 9) if dim == 0 else (9, 4096), DTYPES[element])
        zeros = program.fill([9], element)
        result = reduce(program, program.input(ones), ones.shape, [dim], "addf", zeros)
        program.expect(result, np.full(9, 4096, ones.dtype))
    program.check(dist, target)


@on_every_target
def test_reductions_that_must_keep_their_order(dist, target):
    program = Program()
    array = whole_numbers((40, 50))
    x = program.input(array)
    body = """%n = linalg.index DIM : index
              %w = arith.index_cast %n : index to i64
              %m = arith.maximumf %a, %b : f32
              %g = arith.cmpf ogt, %a, %b : f32
              %s = arith.select %g, %w, %c : i64
              linalg.yield %m, %s : f32, i64"""
    for dim, loops, kept in [(0, "Ij", "j"), (1, "iJ", "i")]:
        size = without(array.shape, [dim])
        outs = [(program.fill(size, "f32", "0xFF800000"), kept), (program.fill(size, "i64"), kept)]
        ins = [(x, ", ".join(loops))]
        _, where = program.generic(loops, ins, outs, body.replace("DIM", str(dim)))
        program.expect(where, array.argmax(dim))
    # The first output is dropped, and the second is a - (the result so far).
    body = """%s = arith.addf %a, %b : f32
              %d = arith.subf %a, %c : f32
              linalg.yield %s, %d : f32, f32"""
    outs = [(program.fill([40], "f32"), "i")] * 2
    _, alternating = program.generic("iJ", [(x, "i, J")], outs, body)
    program.expect(alternating, array[:, 1::2].sum(1) - array[:, ::2].sum(1))
    program.check(dist, target)


def contract(program, formula, sizes, element="f32", start=None, dynamic=""):
    """Checks an einsum, written as a linalg.generic with upper-case reduction loops."""
    *names, result = formula.replace("->", ",").split(",")
    arrays = [whole_numbers([sizes[n] for n in name], element, i) for i, name in enumerate(names)]
    values = [
        program.input(array, [dim for dim, loop in enumerate(name) if loop in dynamic])
        for array, name in zip(arrays, names, strict=True)
    ]
    shape = [sizes[loop] for loop in result]
    expected = np.einsum(formula, *[array.astype(float) for array in arrays], optimize=True)
    if start is None:
        for value, name in zip(values, names, strict=True):
            for loop in set(name) & set(result) & set(dynamic):
                shape[result.index(loop)] = program.dim(value, name.index(loop))
        out = program.fill(shape, element)
    else:
        out, expected = program.fill(shape, element, start), expected + start
    ins = [(value, ", ".join(name)) for value, name in zip(values, names, strict=True)]
    loops = sorted(set("".join(names)))
    product = program.generic(loops, ins, [(out, ", ".join(result))], multiply_add(element))
    exact = expected if element in FLOATS else expected.astype(np.int64)
    program.expect(product, exact.astype(DTYPES[element]))


FORMULAS = [
    *(f"{a},{b}->{c}" for a in ("mK", "Km") for b in ("Kn", "nK") for c in ("mn", "nm")),
    *("bmK,bKn->bmn", "bmK,Kn->bmn", "mK,bKn->bmn", "mbK,nbK->bmn", "bmK,bKn->mbn", "bmK,bKn->mnb"),
    *("bhmK,bhnK->bhmn", "bmhK,bnhK->bhmn", "JKm,JKn->mn", "JmK,KJn->mn", "bmK,Kn->mnb"),
    *("mK,K->m", "Km,K->m", "K,Kn->n", "K,nK->n", "K,K->", "bK,bK->b", "bmK,bK->bm", "m,n->mn"),
]
SIZES = {"b": 3, "h": 2, "m": 5, "n": 7, "J": 4, "K": 6}


@on_every_target
@pytest.mark.parametrize(("dynamic", "start"), [("", None), ("", 2), ("bmnK", None), ("JKh", None)])
def test_contractions_in_every_layout(dist, target, dynamic, start):
    program = Program()
    for formula in FORMULAS:
        contract(program, formula, SIZES, start=start, dynamic=dynamic)
    program.check(dist, target)


@on_every_target
@pytest.mark.parametrize("dynamic", ["", "bmnK"])
def test_contractions_with_dims_of_one_or_none(dist, target, dynamic):
    program = Program()
    for loop, size, formula in itertools.product("bmnK", (0, 1), ["bmK,bKn->bmn", "bKm,bnK->bmn"]):
        contract(program, formula, SIZES | {loop: size}, dynamic=dynamic)
    program.check(dist, target)


@on_every_target
def test_matmuls_of_every_type(dist, target):
    program = Program()
    for element in FLOATS + INTEGERS:
        contract(program, "mK,Kn->mn", {"m": 9, "n": 33, "K": 20}, element)
        contract(program, "bmK,bnK->bmn", SIZES, element, start=1)
    a, b = whole_numbers((4, 900), "bf16"), whole_numbers((900, 3), "bf16", 1)
    wide = program.named(
        "matmul", [program.input(a), program.input(b)], program.fill((4, 3), "f32")
    )
    program.expect(wide, a.astype(np.float32) @ b.astype(np.float32))
    a, b = random((4, 90), "i8"), random((90, 3), "i8", 1)
    wide = program.named(
        "matmul", [program.input(a), program.input(b)], program.fill((4, 3), "i32")
    )
    program.expect(wide, a.astype(np.int32) @ b.astype(np.int32))
    program.check(dist, target)


@on_every_target
def test_matmuls_of_views(dist, target):
    program = Program()
    a, w = whole_numbers((2, 5, 8)), whole_numbers((7, 20))
    x = program.input(a)
    cut = f"tensor.extract_slice {program.input(w)}[1, 3] [6, 8] [1, 1] : tensor<7x20xf32> to $"
    weight = transpose(program, program.op(cut, "tensor<6x8xf32>"), (6, 8), (1, 0))
    out = (program.empty((2, 8, 6), "f32"), "b, k, n")
    weights = program.generic("bkn", [(weight, "k, n")], [out], "linalg.yield %a : f32")
    for operand, array in [(x, a), (program.op(f"arith.negf {x} : $", x.type), -a)]:
        product = program.named("batch_matmul", [operand, weights], program.fill((2, 5, 6), "f32"))
        expected = array @ w[1:, 3:11].T
        if operand is not x:
            product = transpose(program, product, (2, 5, 6), (0, 2, 1))
        program.expect(product, expected if operand is x else expected.transpose(0, 2, 1))
    program.check(dist, target)


@pytest.mark.parametrize("threads", ["1", "3"])
def test_large_work_is_shared_among_threads(dist, threads):
    program = Program()
    for element, formula in itertools.product(["f32", "f16"], ["mK,Kn->mn", "Km,nK->mn"]):
        for m, n in [(530, 40), (35, 600), (1, 1500), (1500, 1)]:
            contract(program, formula, {"m": m, "n": n, "K": 700}, element)
    contract(program, "bmK,bKn->bmn", {"b": 7, "m": 90, "n": 80, "K": 100}, "f64")
    array = whole_numbers((1001, 2100))
    x = program.input(array)
    program.expect(program.op(f"arith.mulf {x}, {x} : $", x.type), array * array)
    program.expect(transpose(program, x, array.shape, (1, 0)), array.T)
    for dim in range(2):
        zeros = program.fill(without(array.shape, [dim]), "f32")
        program.expect(reduce(program, x, array.shape, [dim], "addf", zeros), array.sum(dim))
    program.check(dist, "cpu", DISTRT_THREADS=threads)


def windows(image, dims, size, stride, dilation):
    """The image with two more dims, for the positions in each window."""
    view = sliding_window_view(image, [(n - 1) * dilation + 1 for n in size], dims)
    index = [slice(None, None, stride if dim in dims else 1) for dim in range(image.ndim)]
    return view[tuple(index)][..., ::dilation, ::dilation]


@on_every_target
@pytest.mark.parametrize(("stride", "dilation"), [(1, 1), (2, 2)])
def test_convolutions_and_pooling(dist, target, stride, dilation):
    program = Program()
    steps = f"{{strides = dense<{stride}> : tensor<2xi64>, "
    steps += f"dilations = dense<{dilation}> : tensor<2xi64>}}"
    nchw, nhwc = whole_numbers((2, 4, 13, 23)), whole_numbers((2, 13, 11, 4))
    first, last = program.input(nchw), program.input(nhwc)
    by_first = windows(nchw, (2, 3), (3, 2), stride, dilation)
    by_last = windows(nhwc, (1, 2), (3, 2), stride, dilation)

    def expect(name, image, window, expected, start=0):
        out = program.fill(expected.shape, "f32", start)
        program.expect(program.named(name, [image, window], out, steps), expected)

    for name, image, view, shape, formula in [
        ("conv_2d_nchw_fchw", first, by_first, (5, 4, 3, 2), "nchwij,fcij->nfhw"),
        ("conv_2d_nhwc_hwcf", last, by_last, (3, 2, 4, 5), "nhwcij,ijcf->nhwf"),
        ("depthwise_conv_2d_nchw_chw", first, by_first, (4, 3, 2), "nchwij,cij->nchw"),
        ("depthwise_conv_2d_nhwc_hwcm", last, by_last, (3, 2, 4, 2), "nhwcij,ijcm->nhwcm"),
    ]:
        weights = whole_numbers(shape)
        expect(name, image, program.input(weights), np.einsum(formula, view, weights) + 1, 1)
    window = program.empty((3, 2), "f32")
    expect("pooling_nchw_max", first, window, by_first.max((4, 5)), -9)
    expect("pooling_nhwc_min", last, window, by_last.min((4, 5)), 9)
    expect("pooling_nhwc_sum", last, window, by_last.sum((4, 5)))
    program.check(dist, target)


@on_every_target
def test_softmax(dist, target):
    program = Program()
    for element, dim in [("f32", 0), ("f32", 1), ("f32", 2), ("f64", 2), ("bf16", 2), ("f16", 1)]:
        array = (random((3, 5, 300), "f64") * 3 + 100).astype(DTYPES[element])
        array[1, 2, ::2] = -np.inf
        x = program.input(array, dynamic=[2] if element == "f64" else [])
        operands = f"ins({typed(x)}) outs({typed(x)})"
        result = program.op(f"linalg.softmax dimension({dim}) {operands} -> $", x.type)
        powers = np.exp(array.astype(float) - array.astype(float).max(dim, keepdims=True))
        ulps = 8 if element in ("f32", "f64") else 1
        program.expect(result, powers / powers.sum(dim, keepdims=True), ulps)
    program.check(dist, target)


@on_every_target
def test_long_chains_and_wide_ops(dist, target):
    program = Program()
    arrays = [whole_numbers((3, 3), "i32", seed) for seed in range(300)]
    values = [program.input(array) for array in arrays]
    total = values[0]
    for value in values[1:]:
        total = program.op(f"arith.addi {total}, {value} : $", tensor((3, 3), "i32"))
    program.expect(total, sum(arrays))
    # Fusing all of these would read the input 2^40 times.
    value, array = values[0], arrays[0]
    for _ in range(40):
        flipped = transpose(program, value, (3, 3), (1, 0))
        value = program.op(f"arith.subi {value}, {flipped} : $", value.type)
        value = program.op(f"arith.xori {value}, {values[1]} : $", value.type)
        array = (array - array.T) ^ arrays[1]
    program.expect(value, array)
    program.check(dist, target)


def wide_op(reads, results, dynamic=()):
    """Result k is the sum of tensors k, k + results, and so on."""
    program = Program()
    arrays = [whole_numbers((3, 5), "i32", seed) for seed in range(reads)]
    ins = [(program.input(array, dynamic), "i, j") for array in arrays]
    body, sums = [], [f"%{letters(k)}" for k in range(results)]
    for k in range(results, reads):
        body.append(f"%sum{k} = arith.addi {sums[k % results]}, %{letters(k)} : i32")
        sums[k % results] = f"%sum{k}"
    body.append(f"linalg.yield {', '.join(sums)} : {', '.join(['i32'] * results)}")
    values = program.generic("ij", ins, ins[:results], "\n".join(body))
    for k, value in enumerate(values if results > 1 else [values]):
        program.expect(value, sum(arrays[k::results]))
    return program


@on_every_target
@pytest.mark.parametrize(("results", "dynamic"), [(32, []), (1, [0, 1])])
def test_an_op_reads_250_tensors(dist, target, results, dynamic):
    wide_op(250, results, dynamic).check(dist, target)


@on_every_target
def test_a_kernel_takes_511_arguments(dist, target):
    wide_op(509, 1).check(dist, target)
    source = dist.write("wider.mlir", wide_op(510, 1).text())
    error = dist.tool("dist-compile", source, "-o", "wider.distprog", status=1).stderr
    assert "wider.mlir:2:" in error
    assert "needs more than 511 tensors, results and run-time sizes in all" in error
