"""Values of programs that the random graphs do not reach: `?` dims, scalars and other types."""

import functools

import ml_dtypes
import numpy as np
import pytest
from oracle import DTYPES, Layout, Shard

MESHES = """
#four = #dist.mesh<[tp = 4]>
#rows = #dist.layout<#four, [shard(0)]>
#columns = #dist.layout<#four, [shard(1)]>
#whole = #dist.layout<#four, [replicate]>
#early = #dist.layout<#dist.mesh<[dp = 2]>, [replicate]>
#early_rows = #dist.layout<#dist.mesh<[dp = 2]>, [shard(0)]>
#late = #dist.layout<#dist.mesh<[dp = 2], ranks = [2, 3]>, [replicate]>
"""


def numbers(*shape):
    return np.random.default_rng(0).integers(-9, 10, shape).astype(np.float32)


def communication(dist):
    return dist.load("report.json")["ranks"][0]["ops"]


def test_mean_over_uneven_and_empty_shards_is_exact(dist):
    program = """
    func.func @main(%x: tensor<5xf32> {dist.layout = #rows})
        -> (tensor<f32> {dist.layout = #whole}) {
      %c0 = arith.constant 0 : index
      %size = tensor.dim %x, %c0 : tensor<5xf32>
      %integer = arith.index_cast %size : index to i64
      %count = arith.sitofp %integer : i64 to f32
      %divisor = tensor.splat %count : tensor<f32>
      %zero = arith.constant dense<0.0> : tensor<f32>
      %sum = linalg.reduce { arith.addf } ins(%x : tensor<5xf32>) outs(%zero : tensor<f32>)
          dimensions = [0]
      %mean = arith.divf %sum, %divisor : tensor<f32>
      return %mean : tensor<f32>
    }"""
    [mean] = dist.evaluate(MESHES + program, [np.float32([2, 3, 1, 9, 45])])
    assert mean == 12
    assert communication(dist) == {"dist.allreduce_sum": 1}


@pytest.mark.parametrize("mesh", [[3], [4], [2, 2], [2, 3]], ids=str)
@pytest.mark.parametrize("size", [4, 8, 11])
def test_every_prefix_of_a_sharded_dim_is_read_and_written(dist, mesh, size):
    whole, lines, results = f"tensor<{size}xf32>", [], {}
    x, y = numbers(2, size)
    for n in range(1, size):
        window, part = f"[0] [{n}] [1]", f"tensor<{n}xf32>"
        lines.append(f"%read{n} = tensor.extract_slice %x{window} : {whole} to {part}")
        lines.append(
            f"%both{n} = tensor.insert_slice %read{n} into %y{window} : {part} into {whole}"
        )
        results |= {f"%read{n}": x[:n], f"%both{n}": np.concatenate([x[:n], y[n:]])}
    port = f"{whole} {{dist.layout = {Layout(mesh, *[Shard(0)] * len(mesh))}}}"
    types = ", ".join(f"tensor<{len(value)}xf32>" for value in results.values())
    head = f"func.func @main(%x: {port}, %y: {port}) -> ({types}) {{"
    program = "\n".join([head, *lines, f"return {', '.join(results)} : {types}", "}"])
    got = dist.evaluate(program, [x, y], results=len(results))
    for result, (name, wanted) in zip(got, results.items(), strict=True):
        np.testing.assert_array_equal(result, wanted, name)


def test_each_rank_has_its_piece_of_a_resource(dist):
    weights = numbers(3, 5).astype(ml_dtypes.bfloat16)
    program = """
    !t = tensor<3x5xbf16>
    func.func @main(%x: !t {dist.layout = #columns}) -> !t {
      %weights = arith.constant dense_resource<weights> : !t
      %0 = arith.mulf %x, %weights : !t
      return %0 : !t
    }
    {-# dialect_resources: { builtin: { weights: "0x02000000BYTES" } } #-}
    """.replace("BYTES", weights.tobytes().hex())
    [product] = dist.evaluate(MESHES + program, [weights])
    np.testing.assert_array_equal(product, weights * weights)
    assert communication(dist) == {}


def test_argmax_over_a_sharded_dim(dist):
    program = """
    #row = affine_map<(i, j) -> (i)>
    func.func @main(%x: tensor<6x9xf32> {dist.layout = #columns}) -> tensor<6xi64> {
      %low = arith.constant dense<0xFF800000> : tensor<6xf32>
      %zero = arith.constant dense<0> : tensor<6xi64>
      %0:2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, #row, #row],
                             iterator_types = ["parallel", "reduction"]}
          ins(%x : tensor<6x9xf32>) outs(%low, %zero : tensor<6xf32>, tensor<6xi64>) {
      ^bb0(%in: f32, %best: f32, %at: i64):
        %j = linalg.index 1 : index
        %here = arith.index_cast %j : index to i64
        %max = arith.maximumf %in, %best : f32
        %wins = arith.cmpf ogt, %in, %best : f32
        %where = arith.select %wins, %here, %at : i64
        linalg.yield %max, %where : f32, i64
      } -> (tensor<6xf32>, tensor<6xi64>)
      return %0#1 : tensor<6xi64>
    }"""
    x = numbers(6, 9)
    np.testing.assert_array_equal(dist.evaluate(MESHES + program, [x])[0], x.argmax(1))


@pytest.mark.parametrize("length", [1, 5])
def test_stages_with_an_uneven_batch_and_a_dynamic_length(dist, length):
    """The batch is merged with the length, and the position in that dim is added to each row."""
    program = """
    !x = tensor<3x?x4xf32>
    !rows = tensor<?x4xf32>
    !w = tensor<4x4xf32>
    #all = affine_map<(i, j) -> (i, j)>
    func.func private @layer(%x: !rows, %w: !w, %count: index) -> !rows {
      %empty = tensor.empty(%count) : !rows
      %start = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]}
          outs(%empty : !rows) {
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %integer = arith.index_cast %i : index to i64
        %position = arith.sitofp %integer : i64 to f32
        linalg.yield %position : f32
      } -> !rows
      %0 = linalg.matmul ins(%x, %w : !rows, !w) outs(%start : !rows) -> !rows
      return %0 : !rows
    }
    func.func @main(%x: !x {dist.layout = #early_rows}, %w0: !w {dist.layout = #early},
                    %w1: !w {dist.layout = #late}) -> !x {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %length = tensor.dim %x, %c1 : !x
      %0 = tensor.collapse_shape %x [[0, 1], [2]] : !x into !rows
      %count = tensor.dim %0, %c0 : !rows
      %1 = call @layer(%0, %w0, %count) : (!rows, !w, index) -> !rows
      %2 = call @layer(%1, %w1, %count) : (!rows, !w, index) -> !rows
      %3 = tensor.expand_shape %2 [[0, 1], [2]] output_shape [3, %length, 4] : !rows into !x
      return %3 : !x
    }"""
    x, w = numbers(3, length, 4), numbers(4, 4)
    positions = np.arange(3 * length).reshape(3, length, 1)
    [y] = dist.evaluate(MESHES + program, [x, w, w.T.copy()])
    np.testing.assert_array_equal(y, (x @ w + positions) @ w.T + positions)
    assert communication(dist) == {"dist.send": 1}


def test_scalars_and_sizes_reach_another_mesh(dist):
    program = """
    !t = tensor<?xf32>
    func.func @main(%x: !t {dist.layout = #early}) -> (!t {dist.layout = #late}) {
      %c0 = arith.constant 0 : index
      %c4 = arith.constant 4 : index
      %twice = tensor.concat dim(0) %x, %x : (!t, !t) -> !t
      %size = tensor.dim %twice, %c0 : !t
      %element = tensor.extract %twice[%c4] : !t
      %square = arith.mulf %element, %element : f32
      %0 = tensor.splat %square[%size] : !t
      return %0 : !t
    }"""
    [y] = dist.evaluate(MESHES + program, [np.float32([2, 3, 4])])
    np.testing.assert_array_equal(y, [9] * 6)


def test_a_row_beyond_a_sharded_table_is_an_error(dist):
    program = """
    func.func @main(%ids: tensor<2xi64>, %table: tensor<5xf32> {dist.layout = #rows})
        -> tensor<2xf32> {
      %c0 = arith.constant 0 : index
      %empty = tensor.empty() : tensor<2xf32>
      %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                           iterator_types = ["parallel"]}
          ins(%ids : tensor<2xi64>) outs(%empty : tensor<2xf32>) {
      ^bb0(%id: i64, %out: f32):
        %row = arith.index_cast %id : i64 to index
        %count = tensor.dim %table, %c0 : tensor<5xf32>
        %fits = arith.cmpi ult, %row, %count : index
        cf.assert %fits, "no such row"
        %element = tensor.extract %table[%row] : tensor<5xf32>
        linalg.yield %element : f32
      } -> tensor<2xf32>
      return %0 : tensor<2xf32>
    }"""
    table = numbers(5)
    [rows] = dist.evaluate(MESHES + program, [np.int64([4, 1]), table])
    np.testing.assert_array_equal(rows, table[[4, 1]])
    ids = dist.write("beyond.npy", np.int64([5, 1]))
    run = dist.run("program.distprog", f"--input={ids}", "--input=input1.npy", status=1)
    assert "no such row" in run.stderr


@pytest.mark.parametrize(
    ("layout", "ops"), [("#rows", {"dist.allreduce_sum": 1}), ("#columns", {"dist.allgather": 1})]
)
@pytest.mark.parametrize("element", ["f32", "ui8"])
def test_gather_leaves_its_table_in_place(dist, element, layout, ops):
    program = """
    !table = tensor<5x8x3xELEMENT>
    !rows = tensor<?x8xELEMENT>
    func.func @main(%table: !table {dist.layout = LAYOUT}, %ids: tensor<?x2xi32>)
        -> (!rows {dist.layout = #whole}) {
      %0 = tensor.gather %table[%ids] gather_dims([0, 2]) : (!table, tensor<?x2xi32>) -> !rows
      return %0 : !rows
    }""".replace("ELEMENT", element).replace("LAYOUT", layout)
    table = abs(numbers(5, 8, 3)).astype(DTYPES[element])
    ids = np.int32([[4, 0], [1, 2], [2, 1]])
    [rows] = dist.evaluate(MESHES + program, [table, ids])
    np.testing.assert_array_equal(rows, table[ids[:, 0], :, ids[:, 1]])
    assert communication(dist) == ops
    for row in (-1, 5):
        beyond = dist.write("beyond.npy", np.int32([[row, 0]]))
        run = dist.run("program.distprog", "--input=input0.npy", f"--input={beyond}", status=1)
        assert "out of range for a dim of 5" in run.stderr


SCALINGS = {
    "infinite splat": ("%s = arith.constant dense<0x7F800000> : !t", "mulf", np.inf),
    "infinite element": (
        "%s = arith.constant dense<[1.0, 0xFF800000, 2.0]> : !t",
        "mulf",
        [1, -np.inf, 2],
    ),
    "f16 element": (
        """%h = arith.constant dense<[1.0, 0x7C00, 2.0]> : tensor<3xf16>
           %s = arith.extf %h : tensor<3xf16> to !t""",
        "mulf",
        [1, np.inf, 2],
    ),
    "overflow": (
        """%c = arith.constant 1.0e300 : f64
           %f = arith.truncf %c : f64 to f32
           %e = tensor.empty() : !t
           %s = linalg.fill ins(%f : f32) outs(%e : !t) -> !t""",
        "mulf",
        np.inf,
    ),
    "added mask": (
        """%c = arith.constant dense<0xFF800000> : !t
           %s = arith.addf %data, %c : !t""",
        "mulf",
        -np.inf,
    ),
    "zero element": ("%s = arith.constant dense<[1.0, 0.0, 2.0]> : !t", "divf", [1, 0, 2]),
    "zero in data": ("%s = arith.negf %data : !t", "divf", [-2, -0.0, -4]),
}


@pytest.mark.parametrize("case", SCALINGS)
def test_a_sum_is_reduced_before_it_is_scaled_to_infinity(dist, case):
    code, op, scale = SCALINGS[case]
    program = """
    !t = tensor<3xf32>
    func.func @main(%x: tensor<5x3xf32> {dist.layout = #rows}, %data: !t {dist.layout = #whole})
        -> (!t {dist.layout = #whole}) {
      %zero = arith.constant dense<0.0> : !t
      %sum = linalg.reduce { arith.addf } ins(%x : tensor<5x3xf32>) outs(%zero : !t)
          dimensions = [0]
      CODE
      %0 = arith.OP %sum, %s : !t
      return %0 : !t
    }""".replace("CODE", code).replace("OP", op)
    [y] = dist.evaluate(MESHES + program, [np.ones((5, 3), np.float32), np.float32([2, 0, 4])])
    with np.errstate(divide="ignore"):
        expected = (np.multiply if op == "mulf" else np.divide)(np.full(3, 5.0), scale)
    np.testing.assert_array_equal(y, expected)


def test_a_row_of_a_sharded_table_is_divided_by_zero(dist):
    program = """
    #all = affine_map<(i) -> (i)>
    func.func @main(%ids: tensor<2xi64>, %by: tensor<2xf32>,
                    %table: tensor<5xf32> {dist.layout = #rows}) -> tensor<2xf32> {
      %0 = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel"]}
          ins(%ids, %by : tensor<2xi64>, tensor<2xf32>) outs(%by : tensor<2xf32>) {
      ^bb0(%id: i64, %divisor: f32, %out: f32):
        %row = arith.index_cast %id : i64 to index
        %element = tensor.extract %table[%row] : tensor<5xf32>
        %ratio = arith.divf %element, %divisor : f32
        linalg.yield %ratio : f32
      } -> tensor<2xf32>
      return %0 : tensor<2xf32>
    }"""
    inputs = [np.int64([4, 1]), np.float32([0, 2]), np.float32([1, 2, 3, 4, 5])]
    np.testing.assert_array_equal(dist.evaluate(MESHES + program, inputs)[0], [np.inf, 1])


@pytest.mark.parametrize(
    ("body", "step", "is_a_sum"),
    [
        ("%next = math.fma %x, %x, %sum : f32", lambda total, x: total + x * x, True),
        ("%next = math.fma %sum, %x, %x : f32", lambda total, x: total * x + x, False),
        (
            "%0 = arith.addf %x, %sum : f32\n%next = arith.addf %0, %x : f32",
            lambda total, x: total + 2 * x,
            True,
        ),
        (
            "%0 = arith.addf %x, %sum : f32\n%next = arith.mulf %0, %x : f32",
            lambda total, x: (total + x) * x,
            False,
        ),
    ],
)
def test_sums_of_several_steps(dist, body, step, is_a_sum):
    program = """
    func.func @main(%in: tensor<4xf32> {dist.layout = #rows})
        -> (tensor<f32> {dist.layout = #whole}) {
      %start = arith.constant dense<3.0> : tensor<f32>
      %total = linalg.reduce ins(%in : tensor<4xf32>) outs(%start : tensor<f32>) dimensions = [0]
        (%x: f32, %sum: f32) {
          BODY
          linalg.yield %next : f32
        }
      return %total : tensor<f32>
    }""".replace("BODY", body)
    x = np.float32([2, -3, 4, 5])
    assert dist.evaluate(MESHES + program, [x]) == [functools.reduce(step, x, 3)]
    assert communication(dist) == {"dist.allreduce_sum" if is_a_sum else "dist.allgather": 1}


def test_a_private_entry_with_scalar_arguments_and_results(dist):
    program = """
    !t = tensor<4xf32>
    func.func private @step(%w: !t {dist.layout = #whole, dist.fsdp = "tp"}, %rate: f32)
        -> (f32 {dist.loss}, !t {dist.updates = 0}) {
      %c3 = arith.constant 3 : index
      %loss = tensor.extract %w[%c3] : !t
      %rates = tensor.splat %rate : !t
      %next = arith.mulf %w, %rates : !t
      return %loss, %next : f32, !t
    }
    func.func @main(%w: !t, %rate: f32) -> !t {
      %loss, %next = call @step(%w, %rate) : (!t, f32) -> (f32, !t)
      return %next : !t
    }"""
    w = np.float32([1, 2, 3, 4])
    loss, stepped = dist.evaluate(
        MESHES + program, [w, np.float32(3)], "--entry=step", results=2, run_flags=["--steps=2"]
    )
    assert loss == 12
    np.testing.assert_array_equal(stepped, 9 * w)
    assert communication(dist) == {"dist.allgather": 1}


@pytest.mark.parametrize(
    ("position", "rows", "ops"),
    [
        ("arith.addi %at, %zero", [0, 1, 2, 3, 4], {}),
        ("arith.subi %zero, %at", [0, 4, 3, 2, 1], {"dist.allreduce_sum": 1}),
    ],
)
def test_a_look_up_by_positions_follows_the_batch(dist, position, rows, ops):
    """`mask[arange(5)[:, None], ...]`, as attention masks are exported."""
    program = """
    !mask = tensor<5x3xf32>
    func.func @main(%mask: !mask {dist.layout = #rows}) -> !mask {
      %zero = arith.constant 0 : i64
      %five = arith.constant 5 : i64
      %few = tensor.empty() : tensor<5xi64>
      %range = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                               iterator_types = ["parallel"]} outs(%few : tensor<5xi64>) {
      ^bb0(%out: i64):
        %i = linalg.index 0 : index
        %at = arith.index_cast %i : index to i64
        %position = POSITION : i64
        linalg.yield %position : i64
      } -> tensor<5xi64>
      %rows = tensor.expand_shape %range [[0, 1]] output_shape [5, 1]
          : tensor<5xi64> into tensor<5x1xi64>
      %empty = tensor.empty() : !mask
      %0 = linalg.generic {
          indexing_maps = [affine_map<(i, j) -> (i, 0)>, affine_map<(i, j) -> (i, j)>],
          iterator_types = ["parallel", "parallel"]}
          ins(%rows : tensor<5x1xi64>) outs(%empty : !mask) {
      ^bb0(%at: i64, %out: f32):
        %is_negative = arith.cmpi slt, %at, %zero : i64
        %from_end = arith.addi %at, %five : i64
        %wrapped = arith.select %is_negative, %from_end, %at : i64
        %i = arith.index_cast %wrapped : i64 to index
        %j = linalg.index 1 : index
        %element = tensor.extract %mask[%i, %j] : !mask
        linalg.yield %element : f32
      } -> !mask
      %1 = math.absf %0 : !mask
      return %1 : !mask
    }""".replace("POSITION", position)
    mask = numbers(5, 3)
    np.testing.assert_array_equal(dist.evaluate(MESHES + program, [mask])[0], abs(mask[rows]))
    assert communication(dist) == ops


def test_sharded_heads_share_whole_groups_of_values(dist):
    """Grouped-query attention on more ranks than there are groups."""
    program = """
    !scores = tensor<3x4x5x5xf32>
    !copies = tensor<3x2x2x5x2xf32>
    func.func @main(%scores: !scores {dist.layout = #columns},
                    %values: tensor<3x2x5x2xf32> {dist.layout = #whole}) -> tensor<3x4x5x2xf32> {
      %empty = tensor.empty() : !copies
      %copies = linalg.broadcast ins(%values : tensor<3x2x5x2xf32>) outs(%empty : !copies)
          dimensions = [2]
      %a = tensor.collapse_shape %scores [[0, 1], [2], [3]] : !scores into tensor<12x5x5xf32>
      %b = tensor.collapse_shape %copies [[0, 1, 2], [3], [4]] : !copies into tensor<12x5x2xf32>
      %zero = arith.constant dense<0.0> : tensor<12x5x2xf32>
      %c = linalg.batch_matmul ins(%a, %b : tensor<12x5x5xf32>, tensor<12x5x2xf32>)
          outs(%zero : tensor<12x5x2xf32>) -> tensor<12x5x2xf32>
      %0 = tensor.expand_shape %c [[0, 1], [2], [3]] output_shape [3, 4, 5, 2]
          : tensor<12x5x2xf32> into tensor<3x4x5x2xf32>
      return %0 : tensor<3x4x5x2xf32>
    }"""
    scores, values = numbers(3, 4, 5, 5), numbers(3, 2, 5, 2)
    [mixed] = dist.evaluate(MESHES + program, [scores, values])
    np.testing.assert_array_equal(mixed, scores @ values.repeat(2, 1))
    assert communication(dist) == {}


def test_constant_positions_follow_the_batch(dist):
    """Group norm is exported with its indices folded into constants."""
    program = """
    !t = tensor<3x2xf32>
    !indices = tensor<3x2xi64>
    #all = affine_map<(i, j) -> (i, j)>
    func.func @main(%x: !t {dist.layout = #rows}) -> !t {
      %rows = arith.constant dense<[[0, 0], [1, 1], [2, 2]]> : !indices
      %columns = arith.constant dense<[[0, 1], [0, 1], [1, 1]]> : !indices
      %empty = tensor.empty() : !t
      %0 = linalg.generic {indexing_maps = [#all, #all, #all],
                           iterator_types = ["parallel", "parallel"]}
          ins(%rows, %columns : !indices, !indices) outs(%empty : !t) {
      ^bb0(%row: i64, %column: i64, %out: f32):
        %i = arith.index_cast %row : i64 to index
        %j = arith.index_cast %column : i64 to index
        %element = tensor.extract %x[%i, %j] : !t
        linalg.yield %element : f32
      } -> !t
      %1 = math.absf %0 : !t
      return %1 : !t
    }"""
    x = np.float32([[1, 2], [3, 4], [5, 6]])
    np.testing.assert_array_equal(dist.evaluate(MESHES + program, [x])[0], [[1, 2], [3, 4], [6, 6]])
    assert communication(dist) == {}


def test_an_uneven_batch_stays_cut_through_slices_of_its_merge(dist):
    program = """
    !t = tensor<15x4xf32>
    func.func @main(%x: tensor<5x3x4xf32> {dist.layout = #rows}) -> tensor<5x3x6xf32> {
      %seven = arith.constant 7.0 : f32
      %flat = tensor.collapse_shape %x [[0, 1], [2]] : tensor<5x3x4xf32> into !t
      %odd = tensor.extract_slice %flat[0, 1] [15, 2] [1, 2] : !t to tensor<15x2xf32>
      %last = tensor.extract_slice %flat[0, 3] [15, 1] [1, 1] : !t to tensor<15xf32>
      %joined = tensor.concat dim(1) %odd, %odd : (tensor<15x2xf32>, tensor<15x2xf32>) -> !t
      %patched = tensor.insert_slice %last into %joined[0, 0] [15, 1] [1, 1]
          : tensor<15xf32> into !t
      %padded = tensor.pad %patched low[0, 2] high[0, 0] {
      ^bb0(%i: index, %j: index):
        tensor.yield %seven : f32
      } : !t to tensor<15x6xf32>
      %0 = tensor.expand_shape %padded [[0, 1], [2]] output_shape [5, 3, 6]
          : tensor<15x6xf32> into tensor<5x3x6xf32>
      return %0 : tensor<5x3x6xf32>
    }"""
    x = numbers(5, 3, 4)
    expected = np.pad(x[..., [3, 3, 1, 3]], [(0, 0), (0, 0), (2, 0)], constant_values=7)
    np.testing.assert_array_equal(dist.evaluate(MESHES + program, [x])[0], expected)
    assert communication(dist) == {}


def test_a_slice_that_shortens_a_merged_dim(dist):
    program = """
    func.func @main(%x: tensor<5x3xf32> {dist.layout = #rows}) -> tensor<14xf32> {
      %flat = tensor.collapse_shape %x [[0, 1]] : tensor<5x3xf32> into tensor<15xf32>
      %0 = tensor.extract_slice %flat[0] [14] [1] : tensor<15xf32> to tensor<14xf32>
      return %0 : tensor<14xf32>
    }"""
    x = numbers(5, 3)
    np.testing.assert_array_equal(dist.evaluate(MESHES + program, [x])[0], x.ravel()[:14])


def test_an_uneven_batch_stays_cut_through_nested_merges(dist):
    """A mixture of experts merges [batch, length] into tokens, and then [tokens, experts]."""
    program = """
    !routed = tensor<15x2x4xf32>
    func.func @main(%x: tensor<5x3x4xf32> {dist.layout = #rows}) -> tensor<5x3x4xf32> {
      %tokens = tensor.collapse_shape %x [[0, 1], [2]] : tensor<5x3x4xf32> into tensor<15x4xf32>
      %empty = tensor.empty() : !routed
      %copies = linalg.broadcast ins(%tokens : tensor<15x4xf32>) outs(%empty : !routed)
          dimensions = [1]
      %pairs = tensor.collapse_shape %copies [[0, 1], [2]] : !routed into tensor<30x4xf32>
      %sizes = math.absf %pairs : tensor<30x4xf32>
      %back = tensor.expand_shape %sizes [[0, 1], [2]] output_shape [15, 2, 4]
          : tensor<30x4xf32> into !routed
      %zero = arith.constant dense<0.0> : tensor<15x4xf32>
      %sum = linalg.reduce { arith.addf } ins(%back : !routed) outs(%zero : tensor<15x4xf32>)
          dimensions = [1]
      %0 = tensor.expand_shape %sum [[0, 1], [2]] output_shape [5, 3, 4]
          : tensor<15x4xf32> into tensor<5x3x4xf32>
      return %0 : tensor<5x3x4xf32>
    }"""
    x = numbers(5, 3, 4)
    np.testing.assert_array_equal(dist.evaluate(MESHES + program, [x])[0], 2 * abs(x))
    assert communication(dist) == {}


@pytest.mark.parametrize(("op", "function"), [("max", np.fmax), ("min", np.fmin)])
@pytest.mark.parametrize("start", ["0x7FC00000", "1.0", "unknown"])
def test_extremes_skip_a_shard_of_nans(dist, op, function, start):
    constant = (
        "tensor.cast %nans : !row to" if start == "unknown" else f"arith.constant dense<{start}> :"
    )
    program = f"""!row = tensor<5xf32>
    func.func @main(%x: tensor<4x5xf32> {{dist.layout = #rows}}, %nans: !row)
        -> (!row {{dist.layout = #whole}}) {{
      %start = {constant} !row
      %r = linalg.reduce {{ arith.{op}numf }} ins(%x : tensor<4x5xf32>) outs(%start : !row)
          dimensions = [0]
      return %r : !row
    }}"""
    x, nans = numbers(4, 5), np.full(5, np.nan, np.float32)
    np.fill_diagonal(x, np.nan)
    x[:, 4] = np.nan
    [result] = dist.evaluate(MESHES + program, [x, nans])
    np.testing.assert_array_equal(
        result, function.reduce(x, initial=1 if start == "1.0" else np.nan)
    )
    assert (communication(dist) == {f"dist.allreduce_{op}": 1}) == (start == "1.0")


def test_a_maximum_that_is_nan_is_skipped_whole(dist):
    program = """!row = tensor<2xf32>
    !t = tensor<4x2xf32>
    func.func @main(%x: !t {dist.layout = #rows}, %y: !t {dist.layout = #rows}) -> !row {
      %low = arith.constant dense<0xFF800000> : !row
      %a = linalg.reduce { arith.maximumf } ins(%x : !t) outs(%low : !row) dimensions = [0]
      %b = linalg.reduce { arith.maximumf } ins(%y : !t) outs(%low : !row) dimensions = [0]
      %r = arith.maxnumf %a, %b : !row
      return %r : !row
    }"""
    x, y = np.full((4, 2), 5, np.float32), np.ones((4, 2), np.float32)
    x[2, 0] = np.nan
    np.testing.assert_array_equal(dist.evaluate(MESHES + program, [x, y]), [[1, 5]])
