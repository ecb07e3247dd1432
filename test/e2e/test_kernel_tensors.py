"""The tensor dialect, constants, `?` sizes, and the errors that a run can end in."""

import itertools

import numpy as np
import pytest
from kernel_program import Compiled, Program, on_every_target, random, tensor, typed
from oracle import DTYPES


def extract_slice(program, value, offsets, sizes, strides, shape):
    box = " ".join(f"[{', '.join(map(str, part))}]" for part in (offsets, sizes, strides))
    text = f"tensor.extract_slice {value}{box} : {value.type} to $"
    return program.op(text, tensor(shape, value.element))


def insert_slice(program, part, whole, offsets, sizes, strides):
    box = " ".join(f"[{', '.join(map(str, part))}]" for part in (offsets, sizes, strides))
    return program.op(
        f"tensor.insert_slice {part} into {whole}{box} : {part.type} into $", whole.type
    )


def reshape(program, value, shape):
    sizes = program.constant(f"dense<{list(shape) or ''}>", tensor([len(shape)], "i64"))
    text = f"tensor.reshape {value}({sizes}) : ({value.type}, {sizes.type}) -> $"
    return program.op(text, tensor(shape, value.element))


def pad(program, value, low, high, filler, shape):
    indices = ", ".join(f"%i{dim}: index" for dim in range(len(low)))
    amounts = f"low[{', '.join(map(str, low))}] high[{', '.join(map(str, high))}]"
    region = f"{{\n^bb0({indices}):\ntensor.yield {typed(filler)}\n}}"
    text = f"tensor.pad {value} {amounts} {region} : {value.type} to $"
    return program.op(text, tensor(shape, value.element))


@on_every_target
def test_reshapes_of_views_and_of_unfinished_values(dist, target):
    program = Program()
    array, row = random((4, 6, 10)), random((5,))
    x = program.input(array)
    part = array[:, :, ::2]
    view = extract_slice(program, x, [0, 0, 0], [4, 6, 5], [1, 1, 2], part.shape)
    box = extract_slice(program, x, [0, 0, 2], [4, 6, 5], [1, 1, 1], part.shape)
    body = "%s = arith.addf %a, %b : f32\nlinalg.yield %s : f32"
    for shape in [(120,), (24, 5), (4, 30), (2, 2, 1, 30), (6, 4, 5), (1, 8, 15, 1)]:
        ins = [(view, "i, j, k"), (program.input(row), "k")]
        biased = program.generic("ijk", ins, [(view, "i, j, k")], body)
        for value, expected in [(view, part), (box, array[:, :, 2:7]), (biased, part + row)]:
            negated = program.op(
                f"arith.negf {reshape(program, value, shape)} : $", tensor(shape, "f32")
            )
            program.expect(negated, -expected.reshape(shape))
    for order in itertools.permutations(range(3)):
        moved = array.transpose(order)
        empty = program.empty(moved.shape, "f32")
        operands = f"ins({typed(x)}) outs({typed(empty)})"
        value = program.op(f"linalg.transpose {operands} permutation = {list(order)}", empty.type)
        rows = moved.reshape(-1, moved.shape[2])
        text = f"tensor.collapse_shape {value} [[0, 1], [2]] : {value.type} into $"
        program.expect(program.op(text, tensor(rows.shape, "f32")), rows)
    one = program.input(np.float32(7))
    text = f"tensor.expand_shape {one} [] output_shape [1, 1] : {one.type} into $"
    expanded = program.op(text, "tensor<1x1xf32>")
    program.expect(expanded, np.float32([[7]]))
    back = program.op(f"tensor.collapse_shape {expanded} [] : {expanded.type} into $", one.type)
    program.expect(program.op(f"arith.mulf {back}, {one} : $", one.type), np.float32(49))
    program.expect(reshape(program, program.input(random((0, 3))), (3, 0, 5)), random((3, 0, 5)))
    program.check(dist, target)


@on_every_target
def test_slices_concat_and_pad_of_every_type(dist, target):
    program = Program()
    for element in DTYPES:
        a, b = random((5, 8), element), random((5, 3), element, 1)
        x, y = program.input(a), program.input(b)
        program.expect(extract_slice(program, x, [1, 1], [2, 3], [2, 3], (2, 3)), a[1:4:2, 1::3])
        program.expect(extract_slice(program, x, [0, 6], [5, 1], [1, 1], (5,)), a[:, 6])
        updated = a.copy()
        updated[:, 1:6:2] = b
        program.expect(insert_slice(program, y, x, [0, 1], [5, 3], [1, 2]), updated)
        nothing = program.empty((5, 0), element)
        text = (
            f"tensor.concat dim(1) {y}, {nothing}, {x} : ({y.type}, {nothing.type}, {x.type}) -> $"
        )
        program.expect(program.op(text, tensor((5, 11), element)), np.concatenate([b, a], 1))
        at = program.constant(2)
        filler = program.op(f"tensor.extract {x}[{at}, {at}] : {x.type}", element)
        expected = np.full((8, 4), a[2, 2])
        expected[1:6, :3] = b
        program.expect(pad(program, y, [1, 0], [2, 1], filler, (8, 4)), expected)
    program.check(dist, target)


@on_every_target
def test_updates_leave_their_operands_alone(dist, target):
    program = Program()
    array = random((6, 4))
    x = program.input(array)
    first = program.op(f"arith.negf {x} : $", x.type)
    value, expected = first, -array
    for row in range(5):  # each row takes the old value of the next
        part = extract_slice(program, value, [row + 1, 0], [1, 4], [1, 1], (4,))
        value = insert_slice(program, part, value, [row, 0], [1, 4], [1, 1])
    program.expect(value, expected[[1, 2, 3, 4, 5, 5]])
    overlapping = extract_slice(program, first, [0, 0], [5, 4], [1, 1], (5, 4))
    shifted = insert_slice(program, overlapping, first, [1, 0], [5, 4], [1, 1])
    program.expect(shifted, expected[[0, 0, 1, 2, 3, 4]])
    at, nine = program.constant(3), program.constant(9.0, "f32")
    poked = expected.copy()
    poked[3, 3] = 9
    program.expect(program.op(f"tensor.insert {nine} into {first}[{at}, {at}] : $", x.type), poked)
    program.expect(program.op(f"arith.addf {first}, {first} : $", x.type), 2 * expected)
    program.expect(extract_slice(program, x, [5, 0], [6, 4], [-1, 1], (6, 4)), array[::-1])
    program.check(dist, target)


@on_every_target
def test_constants_and_lists(dist, target):
    program, blobs = Program(), []
    for element in DTYPES:
        array = random((3, 5), element)
        kind = tensor(array.shape, element)
        data = array.tobytes().hex()
        literal = str(array.tolist()).lower() if element == "i1" else f'"0x{data}"'
        program.expect(program.constant(f"dense<{literal}>", kind), array)
        program.expect(program.constant(f"dense_resource<blob_{element}>", kind), array)
        blobs.append(f'blob_{element}: "0x08000000{data}"')
        literal = "true" if element == "i1" else "3.0" if "f" in element else "3"
        program.expect(program.constant(f"dense<{literal}>", kind), np.full_like(array, 3))
    x = program.input(np.float32(0.5))
    scalar = program.op(f"tensor.extract {x}[] : {x.type}", "f32")
    root = program.op(f"math.sqrt {scalar} : $", "f32")
    for shape in [(2, 3), (5, 8)]:
        items = [root, *(program.constant(float(n), "f32") for n in range(1, np.prod(shape)))]
        expected = np.arange(len(items), dtype=np.float32).reshape(shape)
        expected[0, 0] = np.sqrt(np.float32(0.5))
        text = f"tensor.from_elements {', '.join(map(str, items))} : $"
        program.expect(program.op(text, tensor(shape, "f32")), expected)
    program.expect(program.op(f"tensor.splat {scalar} : $", "tensor<4xf32>"), np.float32([0.5] * 4))
    region = """{
      ^bb0(%i: index, %j: index):
        %d = arith.subi %i, %j : index
        %n = arith.index_cast %d : index to i16
        tensor.yield %n : i16
    }"""
    generated = program.op(f"tensor.generate {region} : $", "tensor<3x4xi16>")
    program.expect(generated, np.subtract.outer(np.arange(3), np.arange(4)).astype(np.int16))
    resources = "{-# dialect_resources: {builtin: {" + ", ".join(blobs) + "}} #-}"
    program.epilogue = resources
    program.check(dist, target)


@on_every_target
def test_gather_and_scatter(dist, target):
    program = Program()
    table, picks = random((5, 6, 7)), np.int32([[[4, 0], [1, 6]], [[0, 0], [2, 3]]])
    x, at = program.input(table), program.input(picks)
    rows = table[picks[..., 0], :, picks[..., 1]]
    for shape in [(2, 2, 6), (2, 2, 1, 6, 1)]:
        text = f"tensor.gather {x}[{at}] gather_dims([0, 2]) : ({x.type}, {at.type}) -> $"
        program.expect(program.op(text, tensor(shape, "f32")), rows.reshape(shape))
    y, expected = program.input(-rows), table.copy()
    expected[picks[..., 0], :, picks[..., 1]] = -rows
    types = f"({y.type}, {x.type}, {at.type}) -> $"
    text = f"tensor.scatter {y} into {x}[{at}] scatter_dims([0, 2]) unique : {types}"
    program.expect(program.op(text, x.type), expected)
    program.check(dist, target)


DYNAMIC = """
func.func private @twice(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = arith.addf %x, %x : tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}
func.func @main(%x: tensor<?x?x4xf32>) -> (tensor<?x4xf32>, tensor<?x4xf32>, tensor<?x?x2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.collapse_shape %x [[0, 1], [2]] : tensor<?x?x4xf32> into tensor<?x4xf32>
  %doubled = call @twice(%rows) : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %n = tensor.dim %doubled, %c0 : tensor<?x4xf32>
  %less = arith.subi %n, %c1 : index
  %rest = arith.maxsi %less, %c0 : index
  %half = arith.ceildivsi %rest, %c2 : index
  %odd = tensor.extract_slice %doubled[1, 0] [%half, 4] [2, 1] : tensor<?x4xf32> to tensor<?x4xf32>
  %joined = tensor.concat dim(0) %odd, %rows : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  %padded = tensor.pad %rows low[%half, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<?x4xf32> to tensor<?x4xf32>
  %a = tensor.dim %x, %c0 : tensor<?x?x4xf32>
  %b = tensor.dim %x, %c1 : tensor<?x?x4xf32>
  %wide = arith.muli %a, %c2 : index
  %shape = tensor.from_elements %b, %wide, %c2 : tensor<3xindex>
  %mixed = tensor.reshape %doubled(%shape) : (tensor<?x4xf32>, tensor<3xindex>) -> tensor<?x?x2xf32>
  return %joined, %padded, %mixed : tensor<?x4xf32>, tensor<?x4xf32>, tensor<?x?x2xf32>
}
"""


@on_every_target
def test_one_program_takes_any_sizes(dist, target):
    compiled = Compiled(dist, target, DYNAMIC)
    for a, b in [(3, 5), (1, 1), (40, 2), (0, 3)]:
        x = random((a, b, 4))
        rows = x.reshape(-1, 4)
        joined, padded, mixed = compiled.run([x], 3)
        np.testing.assert_array_equal(joined, np.concatenate([2 * rows[1::2], rows]))
        np.testing.assert_array_equal(padded, np.pad(rows, [(a * b // 2, 1), (0, 0)]))
        np.testing.assert_array_equal(mixed, 2 * x.reshape(b, 2 * a, 2))


FALLIBLE = """
#each = affine_map<(i) -> (i)>
func.func @main(%table: tensor<?xi32>, %at: tensor<?xi64>, %by: tensor<?xi32>, %start: tensor<i64>)
    -> tensor<i32> {
  %c0 = arith.constant 0 : index
  %c99 = arith.constant 99 : index
  %n = tensor.dim %at, %c0 : tensor<?xi64>
  %short = arith.cmpi ult, %n, %c99 : index
  cf.assert %short, "too many indices"
  %found = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]}
      ins(%at : tensor<?xi64>) outs(%by : tensor<?xi32>) {
  ^bb0(%i: i64, %unused: i32):
    %index = arith.index_cast %i : i64 to index
    %element = tensor.extract %table[%index] : tensor<?xi32>
    linalg.yield %element : i32
  } -> tensor<?xi32>
  %quotients = arith.divsi %found, %by : tensor<?xi32>
  %first = tensor.extract %start[] : tensor<i64>
  %offset = arith.index_cast %first : i64 to index
  %allowed = arith.cmpi ne, %offset, %c99 : index
  cf.assert %allowed, "99 is not allowed"
  %one = tensor.extract_slice %table[%offset] [1] [1] : tensor<?xi32> to tensor<i32>
  %sum = linalg.reduce ins(%quotients : tensor<?xi32>) outs(%one : tensor<i32>) dimensions = [0]
    (%x: i32, %total: i32) {
      %limit = arith.constant 1000 : i32
      %small = arith.cmpi slt, %x, %limit : i32
      cf.assert %small, "a quotient is too large"
      %next = arith.addi %x, %total : i32
      linalg.yield %next : i32
    }
  return %sum : tensor<i32>
}
"""


@on_every_target
def test_bad_data_is_an_error_at_its_line(dist, target):
    compiled = Compiled(dist, target, FALLIBLE)

    def inputs(table=(10, 20, 5000), at=(1, 0), by=(3, -1), start=0):
        return [np.int32(table), np.int64(at), np.int32(by), np.int64(start)]

    assert compiled.run(inputs(start=1)) == [20 + 6 - 10]
    for changes, code, message in [
        ({"at": (1, 3)}, "%element =", "an index of tensor.extract is out of range"),
        ({"at": (-(2**40), 0)}, "%element =", "an index of tensor.extract is out of range"),
        ({"table": ()}, "tensor.extract", "is out of range"),
        ({"by": (1, 0)}, "arith.divsi", "integer division by zero"),
        ({"at": (2, 0)}, "a quotient is", "assertion failed: a quotient is too large"),
        ({"start": 3}, "%one =", "an index of tensor.extract_slice is out of range"),
        ({"start": 99}, "99 is not", "assertion failed: 99 is not allowed"),
        ({"at": [0] * 99, "by": [1] * 99}, "too many", "assertion failed: too many indices"),
        ({"by": (1, 1, 1)}, "%found =", "the operands' dims of linalg.generic must be equal"),
    ]:
        (dist.folder / "output0.npy").unlink(missing_ok=True)
        error = compiled.fail(inputs(**changes))
        lines = [n for n, line in enumerate(FALLIBLE.split("\n"), 1) if code in line]
        assert message in error
        assert any(f"program.mlir:{line}" in error for line in lines), error
        assert "output0.npy" not in dist.files()


NEGATE = """
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %0 = arith.negf %x : tensor<64xf32>
  return %0 : tensor<64xf32>
}
"""


def test_code_for_a_better_processor_is_refused(dist):
    with open("/proc/cpuinfo") as info:
        if "avx512f" in info.read():
            pytest.skip("this processor runs code for every --target-cpu")
    error = Compiled(dist, "cpu", NEGATE, "--target-cpu=znver4").fail([random((64,))])
    assert "compiled for znver4 and needs avx512f" in error
    assert "--target-cpu" in error


def test_a_bad_number_of_threads_is_refused(dist):
    error = Compiled(dist, "cpu", NEGATE).fail([random((64,))], DISTRT_THREADS="many")
    assert "DISTRT_THREADS is 'many'" in error
