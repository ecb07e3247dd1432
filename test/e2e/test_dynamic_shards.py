"""A `?` dim that is sharded or cut into micro-batches. One program takes every size."""

import os
import random
import re

import exported
import numpy as np
import oracle
import pytest
import training
from arrays import Array
from kernel_program import Program, translate_for_standin, whole_numbers
from oracle import Layout, Partial, Replicate, Shard
from test_random_layouts import Case

SEEDS = int(os.environ.get("DIST_TEST_SEEDS", "12"))
ROWS, WHOLE = Layout([4], Shard(0)), Layout([4], Replicate())


def received(dist):
    return sum(row["received_bytes"] for row in dist.load("stats.json")["ranks"])


def run(dist, program, inputs, results=1, **options):
    flags = [f"--input={dist.write(f'input{i}.npy', x)}" for i, x in enumerate(inputs)]
    flags += [f"--output=output{i}.npy" for i in range(results)]
    dist.run(program, *flags, "--stats=stats.json", **options)
    return [dist.load(f"output{i}.npy") for i in range(results)]


@pytest.mark.parametrize(
    ("source", "destination", "copies"),
    [(ROWS, WHOLE, 3), (WHOLE, ROWS, 0), (Layout([4], Partial("sum")), ROWS, 3)],
    ids=["gather", "slice", "scatter"],
)
def test_only_real_rows_move(dist, source, destination, copies):
    program = dist.compile(oracle.reshard_program(("?", 6), "f32", (source, destination)))
    for rows in 0, 1, 5, 8:
        x = whole_numbers((rows, 6))
        np.testing.assert_array_equal(run(dist, program, [x])[0], x)
        assert received(dist) == copies * x.nbytes


def test_a_reduction_beside_a_cut_is_one_collective(dist):
    move = Layout([2, 2], Shard(0), Partial("sum")), Layout([2, 2], Shard(0), Replicate())
    x = whole_numbers((5, 6))
    [y] = dist.evaluate(oracle.reshard_program(("?", 6), "f32", move), [x])
    np.testing.assert_array_equal(y, x)
    assert all(row["ops"] == {"dist.allreduce_sum": 1} for row in dist.load("stats.json")["ranks"])


@pytest.mark.parametrize(
    ("backend", "seed"),
    [("local", seed) for seed in range(1, 2 * SEEDS)]
    + [("mpi", 1001), ("mpi", 1004), ("standin", 2002), ("standin", 2005), ("gpu", 3001)],
)
def test_any_layout_reaches_any_other(dist, backend, seed):
    case = Case(seed, {"local": 12, "gpu": 2}.get(backend, 6))
    dist.require(backend, case.ranks)
    shards = [p for move in case.moves for side in move for p in side.placements]
    fixed = {p.dim for p in shards if isinstance(p, Shard) and p != Shard(p.dim, p.order)}
    dynamic = [dim not in fixed and case.rng.random() < 0.7 for dim in range(len(case.shape))]
    stated = ["?" if is_open else size for is_open, size in zip(dynamic, case.shape, strict=True)]
    text = oracle.reshard_program(stated, case.element, *case.moves)
    program = dist.compile(text, *case.flags, backend=backend)
    for _ in range(3 if backend == "local" else 1):
        case.shape = [int(case.rng.choice([0, 1, 3, 7, 26])) if x == "?" else x for x in stated]
        addends = [case.draw(*move) for move in case.moves]
        for index, (source, _) in enumerate(case.moves):
            for rank, piece in source.split(addends[index]).items():
                dist.write(f"in/arg{index}.rank{rank}.npy", piece)
        flags = ["--input-shards=in", "--output-shards=out", "--stats=stats.json"]
        dist.run(program, *flags, backend=backend, ranks=case.ranks)
        for index, (source, destination) in enumerate(case.moves):
            pieces = {r: dist.load(f"out/result{index}.rank{r}.npy") for r in destination.ranks}
            got = destination.value(destination.join(pieces, case.shape))
            case.check(got, source.value(addends[index]), (source, destination))
        scratch = max(row["scratch_bytes"] for row in dist.load("stats.json")["ranks"])
        assert not case.is_tight or scratch <= 4096


def placed(array, layout, op="shard_tensor"):
    return array.derive(f"dist.{op} {array.value} : $ to {layout}", array.values, array.sizes)


def positions(array):
    """Adds each element's row number to it."""
    op = "linalg.index 0 : index\n%n = arith.index_cast %r : index to i32"
    op += "\n%x = arith.sitofp %n : i32 to f32\n%r2 = arith.addf %a, %x : f32"
    program = array.program
    output = program.empty(array.sizes, "f32"), "i, j"
    body = f"%r = {op}\nlinalg.yield %r2 : f32"
    value = program.generic("ij", [(array.value, "i, j")], [output], body)
    rows = np.arange(len(array.values), dtype=np.float32)[:, None]
    return Array(program, value, array.values + rows, array.sizes)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_compute_under_random_layouts(dist, seed):
    dice, rng, program = random.Random(seed), np.random.default_rng(seed), Program()
    side = dice.choice([1, 2, 5, 9])

    def layout():
        while (drawn := oracle.random_layout(rng, 2, "f32", 6)).kinds:
            pass
        return drawn

    def draw(number):
        return placed(
            Array.input(program, whole_numbers((side, side), seed=number), True), layout()
        )

    steps = [
        lambda x, y: x + y,
        lambda x, y: x @ y,
        lambda x, y: x - y.max(dice.choice([0, 1])),
        lambda x, y: x + y.sum(dice.choice([0, 1])),
        lambda x, y: x.view("ij", "ji"),
        lambda x, y: positions(x),
        lambda x, y: y + x.join(0, y).sum(0),
        lambda x, y: y + x.cut(1, 1, None).sum(1),
        lambda x, y: y + x.collapse(0).sum(0),
        lambda x, y: placed(x, layout(), "reshard"),
    ]
    made = [draw(0), draw(1)]
    for _ in range(8):
        step = dice.choice(steps)(dice.choice(made[-2:]), dice.choice(made))
        made += [step] * bool(abs(step.values).max() < 100)
    for result in made[-2:]:
        result.expect()
    program.check(dist, "cpu")


def check_logits(dist, program, sizes, **options):
    """Gives the bytes that each batch moved."""
    answers, moved = exported.answers("gpt2"), []
    for size in sizes:
        rows = np.arange(size) * 3 % 4
        tokens = dist.write("tokens.npy", answers["tokens.8"][rows])
        data = ["--input", tokens, "--params", exported.weights("gpt2"), "--output=logits.npy"]
        dist.run(program, *data, "--stats=stats.json", **options)
        exported.assert_close(dist.load("logits.npy"), answers["logits.8"][rows], 1e-5)
        moved.append(received(dist))
    return moved


@pytest.mark.parametrize(
    ("mesh", "flags", "hidden_states"),
    [
        ({"dp": 3}, [], 0),
        ({"pp": 2}, ["--pipeline-axis=pp", "--chunks=3"], 1),
        ({"dp": 2, "pp": 2}, ["--pipeline-axis=pp", "--chunks=2"], 1),
        ({"dp": 3, "pp": 2}, ["--pipeline-axis=pp", "--chunks=4", "--max-scratch=4096"], 1),
        ({"dp": 2, "tp": 2}, [], 10),  # five allreduces
    ],
    ids=str,
)
def test_gpt2_takes_any_batch(dist, mesh, flags, hidden_states):
    program, sizes = dist.compile(exported.source("gpt2_batch", mesh), *flags), [1, 4, 7]
    moved = check_logits(dist, program, sizes)
    assert moved == [hidden_states * size * 8 * 16 * 4 for size in sizes]


@pytest.mark.parametrize("backend", ["mpi", "standin", "gpu"])
def test_empty_micro_batches_cross_processes(dist, backend):
    dist.require(backend, 4)
    source = exported.source("gpt2_batch", {"dp": 2, "pp": 2})
    program = dist.compile(source, "--pipeline-axis=pp", "--chunks=3", backend=backend)
    env = translate_for_standin(dist, program) if backend == "standin" else {}
    assert check_logits(dist, program, [3], backend=backend, ranks=4, env=env) == [3 * 8 * 16 * 4]


def training_step(mesh, marks="", layers=2, width=4):
    """training.py's step, with a `?` for its batch."""
    batch = 97
    text = training.step_source(layers, batch, width, mesh, marks=marks)
    text = text.replace("shard(0)]>}", "shard(0)]>, dist.microbatch = 0}", 1)
    size = f"%c0 = arith.constant 0 : index\n%n = tensor.dim %x, %c0 : tensor<?x{width}xf32>\n"
    text = text.replace("%zero =", size + "%zero =", 1)
    text = re.sub(rf"empty\(\)(?= : tensor<(\d+x)?{batch}x)", "empty(%n)", text)
    return text.replace(f"{batch}x", "?x")


@pytest.mark.parametrize("chunks", [1, 2, 3])
@pytest.mark.parametrize(
    ("mesh", "marks"),
    [("dp = 1", ""), ("dp = 4", ""), ("dp = 3", 'dist.fsdp = "dp"'), ("dp = 2, more = 3", "")],
)
def test_a_training_step_takes_any_batch(dist, mesh, marks, chunks):
    flags = [f"--chunks={chunks}", "--checkpoint=always" if chunks == 3 else "--schedule=gpipe"]
    program, moved = dist.compile(training_step(mesh, marks), *flags[: 2 * (chunks > 1)]), set()
    for batch in 0, 1, 5, 13:
        arguments = training.random_arguments(2, batch, 4)
        results = run(dist, program, arguments, len(arguments))
        for got, expected in zip(results, training.expected_step(arguments, 2), strict=True):
            np.testing.assert_allclose(got, expected, rtol=1e-5, atol=1e-6)
        moved.add(received(dist))
    assert len(moved) == 1 or (chunks > 1 and "," in mesh)  # no sample changes rank


def batched_program(layout):
    """Merges a `?` batch and a `?` length for a matmul, with the sizes that exporters write."""
    return f"""
func.func @main(%x: tensor<?x?x2xf32> {{dist.layout = {layout}, dist.microbatch = 0}},
                %w: tensor<2x2xf32>) -> tensor<?x?x2xf32> {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %b = tensor.dim %x, %c0 : tensor<?x?x2xf32>
  %t = tensor.dim %x, %c1 : tensor<?x?x2xf32>
  %n = arith.muli %b, %t : index
  %flat = tensor.from_elements %n, %c2 : tensor<2xindex>
  %rows = tensor.reshape %x(%flat) : (tensor<?x?x2xf32>, tensor<2xindex>) -> tensor<?x2xf32>
  %zeros = tensor.splat %zero[%n] : tensor<?x2xf32>
  %y = linalg.matmul ins(%rows, %w : tensor<?x2xf32>, tensor<2x2xf32>)
                     outs(%zeros : tensor<?x2xf32>) -> tensor<?x2xf32>
  %numbered = linalg.generic {{indexing_maps = [affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}} outs(%y : tensor<?x2xf32>) {{
  ^bb0(%a: f32):
    %i = linalg.index 0 : index
    %whole = arith.index_cast %i : index to i32
    %real = arith.sitofp %whole : i32 to f32
    %sum = arith.addf %a, %real : f32
    linalg.yield %sum : f32
  }} -> tensor<?x2xf32>
  %b2 = arith.divsi %n, %t : index
  %wide = tensor.from_elements %b2, %t, %c2 : tensor<3xindex>
  %z = tensor.reshape %numbered(%wide) : (tensor<?x2xf32>, tensor<3xindex>) -> tensor<?x?x2xf32>
  return %z : tensor<?x?x2xf32>
}}"""


@pytest.mark.parametrize("chunks", [1, 3])
@pytest.mark.parametrize(
    "layout",
    [Layout([1], Replicate()), Layout([3], Shard(0)), Layout([2, 2], Shard(0), Shard(1))],
    ids=["whole", "batch", "both"],
)
def test_batch_and_length_are_both_open(dist, layout, chunks):
    program = dist.compile(batched_program(layout), f"--chunks={chunks}")
    for batch, length in (1, 1), (4, 3), (11, 2):
        x, w = whole_numbers((batch, length, 2)), whole_numbers((2, 2))
        rows = np.arange(batch * length).reshape(batch, length, 1)
        np.testing.assert_array_equal(run(dist, program, [x, w])[0], x @ w + rows)
        assert received(dist) == 0


CROSS_ENTROPY = f"""
func.func @main(%logits: tensor<?x3xf32> {{dist.layout = {ROWS}, dist.microbatch = 0}},
                %wanted: tensor<?xi64> {{dist.layout = {ROWS}, dist.microbatch = 0}},
                %bias: tensor<3xf32>) -> tensor<?xf32> {{
  %c0 = arith.constant 0 : index
  %n = tensor.dim %wanted, %c0 : tensor<?xi64>
  %empty = tensor.empty(%n) : tensor<?xf32>
  %picked = linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}} ins(%wanted : tensor<?xi64>) outs(%empty : tensor<?xf32>) {{
  ^bb0(%class: i64, %unused: f32):
    %i = linalg.index 0 : index
    %j = arith.index_cast %class : i64 to index
    %logit = tensor.extract %logits[%i, %j] : tensor<?x3xf32>
    %more = tensor.extract %bias[%j] : tensor<3xf32>
    %sum = arith.addf %logit, %more : f32
    linalg.yield %sum : f32
  }} -> tensor<?xf32>
  return %picked : tensor<?xf32>
}}"""


@pytest.mark.parametrize(("chunks", "words"), [(1, "mixes samples"), (2, "need one size")])
def test_each_sample_looks_up_its_own_row(dist, chunks, words):
    program = dist.compile(CROSS_ENTROPY, f"--chunks={chunks}")
    logits, wanted, bias = whole_numbers((9, 3)), np.arange(9) % 3, whole_numbers((3,))
    [picked] = run(dist, program, [logits, wanted, bias])
    np.testing.assert_array_equal(picked, (logits + bias)[range(9), wanted])
    assert received(dist) == 0
    flags = [
        "--input=input0.npy",
        "--input",
        dist.write("few.npy", wanted[:4]),
        "--input=input2.npy",
    ]
    stderr = dist.run(program, *flags, status=1).stderr
    assert words in stderr and "dim 0 of argument 1 is 4 in all" in stderr


def test_a_sharded_length_goes_through_micro_batches(dist):
    mesh = {"pp": 2, "tp": 2}
    text = exported.source("gpt2_dynamic", mesh)
    text = re.sub(r"(%arg0: .*?\[replicate), replicate\]", r"\1, shard(1)]", text, count=1)
    assert "shard(1)]" in text.partition("%arg1")[0]
    program, answers = (
        dist.compile(text, "--pipeline-axis=pp", "--chunks=2"),
        exported.answers("gpt2"),
    )
    for length in 3, 13:
        tokens = dist.write("tokens.npy", answers[f"tokens.{length}"])
        dist.run(program, "--input", tokens, "--params", exported.weights("gpt2"), "--output=y.npy")
        exported.assert_close(dist.load("y.npy"), answers[f"logits.{length}"], 1e-5)


def test_a_piece_is_stepped_in_place(dist):
    text = f"""func.func @main(%x: tensor<?x2xf32> {{dist.layout = {ROWS}}})
        -> (tensor<?x2xf32> {{dist.updates = 0}}) {{
      %y = arith.addf %x, %x : tensor<?x2xf32>
      return %y : tensor<?x2xf32>
    }}"""
    x = whole_numbers((7, 2))
    [y] = dist.evaluate(text, [x], run_flags=["--steps=3"])
    np.testing.assert_array_equal(y, 8 * x)
    assert all(row["arena_bytes"] == 0 for row in dist.load("stats.json")["ranks"])


def test_sizes_that_only_seem_equal_are_checked(dist):
    """The slice is all of the dim, unless that is 5."""
    text = f"""func.func @main(%x: tensor<?xf32> {{dist.layout = {ROWS}}}) -> tensor<?xf32> {{
      %c0 = arith.constant 0 : index
      %c5 = arith.constant 5 : index
      %n = tensor.dim %x, %c0 : tensor<?xf32>
      %odd = arith.cmpi eq, %n, %c5 : index
      %size = arith.select %odd, %c0, %n : index
      %y = tensor.extract_slice %x[0] [%size] [1] : tensor<?xf32> to tensor<?xf32>
      return %y : tensor<?xf32>
    }}"""
    program, x = dist.compile(text), whole_numbers((6,))
    np.testing.assert_array_equal(run(dist, program, [x])[0], x)
    stderr = dist.run(program, "--input", dist.write("five.npy", x[:5]), status=1).stderr
    assert "program.mlir:7" in stderr and "compiled as equal to another" in stderr


def test_pieces_that_are_no_chunks_are_refused(dist):
    program = dist.compile(oracle.reshard_program(("?", 6), "f32", (ROWS, WHOLE)))
    for rank, rows in enumerate([2, 1, 1, 1]):
        dist.write(f"in/arg0.rank{rank}.npy", whole_numbers((rows, 6)))
    stderr = dist.run(program, "--input-shards=in", status=1).stderr
    assert "rank 1's piece of argument 0 must be tensor<2x6xf32>" in stderr


def test_lowered_files_are_refused(dist):
    source = dist.write("a.mlir", oracle.reshard_program(("?", 6), "f32", (ROWS, WHOLE)))
    lowered = [dist.tool("dist-opt", source, f"--dist-lower=cur-rank={r}").stdout for r in range(4)]
    files = [dist.write(f"rank{rank}.mlir", text) for rank, text in enumerate(lowered)]
    stderr = dist.tool("dist-compile", *files, "-o", "a.distprog", status=1).stderr
    assert "argument 0 is a piece of a `?` dim" in stderr
