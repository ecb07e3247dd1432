"""--dist-pipeline on graphs that are no plain chain. The oracle is the run with no pipeline."""

import re

import exported
import numpy as np
import pytest
from graphs import Graph, WithOptions
from oracle import Layout, Replicate
from training import MAPS, Body, tensor

AXIS = "--pipeline-axis=pp"
BATCH, WIDTH = 12, 4
ROWS, SQUARE = (BATCH, WIDTH), (WIDTH, WIDTH)
SETTINGS = [
    ["--chunks=1"],
    ["--chunks=4"],
    ["--chunks=3", "--schedule=gpipe", "--checkpoint=always"],
]


def layout(mesh, placements):
    return f"dist.layout = #dist.layout<#dist.mesh<{mesh}>, [{placements}]>"


class Step(Body):
    """A function of a batch and one weight for each layer, with a stage for each layer."""

    def __init__(self, layers, dp=2, batch=BATCH):
        super().__init__()
        mesh = f"[dp = {dp}, pp = {layers}]"
        self.x = ("%x", (batch, WIDTH))
        self.w = [(f"%w{layer}", SQUARE) for layer in range(layers)]
        self.x_marks = layout(mesh, "shard(0), replicate") + ", dist.microbatch = 0"
        self.w_marks = [
            layout(mesh, "replicate, replicate") + f", dist.layer = {i}" for i in range(layers)
        ]

    def binary(self, name, a, b):
        return self.generic([a, b], a[1], f"arith.{name} %a, %b")

    def half_sum_of_squares(self, a):
        steps = ["arith.constant 0.5", "arith.mulf %a, %a", "arith.mulf %s0, %s1"]
        return self.generic([a], (), *steps, "arith.addf %s2, %o")

    def backward(self, x, w, upstream):
        """The gradients of x and of w in x @ w."""
        return self.matmul(upstream, self.transpose(w)), self.matmul(self.transpose(x), upstream)

    def source(self, *results):
        """Each result is a value and its attributes."""
        ports = zip([self.x, *self.w], [self.x_marks, *self.w_marks], strict=True)
        arguments = ", ".join(f"{name}: {tensor(*shape)} {{{m}}}" for (name, shape), m in ports)
        returns = ", ".join(f"{tensor(*shape)} {{{marks}}}" for (_, shape), marks in results)
        end = "return " + self.ins(*(value for value, _ in results))[len("ins(") : -1]
        body = "\n  ".join([*self.lines, end])
        return f"{MAPS}func.func @main({arguments}) -> ({returns}) {{\n  {body}\n}}\n"

    def updated(self, gradients):
        pairs = enumerate(zip(self.w, gradients, strict=True))
        return [(self.add_scaled(w, -0.1, g), f"dist.updates = {1 + i}") for i, (w, g) in pairs]

    def chain(self, weights):
        """x times each weight in turn; returns the loss and each use's gradient."""
        inputs = [self.x]
        for w in weights:
            inputs.append(self.matmul(inputs[-1], w))
        loss, upstream, gradients = self.half_sum_of_squares(inputs[-1]), inputs[-1], []
        for x, w in reversed(list(zip(inputs, weights, strict=False))):
            upstream, gradient = self.backward(x, w, upstream)
            gradients.insert(0, gradient)
        return loss, gradients

    def check(self, dist, results, *flags):
        """Returns each rank's stats."""
        rng = np.random.default_rng(0)
        inputs = [rng.normal(0, 0.5, shape).astype(np.float32) for _, shape in [self.x, *self.w]]
        source = self.source(*results)
        one_rank = re.sub(r"dist.layout = #dist.layout<[^>]*>[^>]*>(, )?", "", source)
        assert "dist.mesh" not in one_rank
        expected = dist.evaluate(one_rank, inputs, results=len(results))
        got = dist.evaluate(source, inputs, *flags, results=len(results))
        for result, wanted in zip(got, expected, strict=True):
            exported.assert_close(result, wanted, 1e-5)
        return dist.load("stats.json")["ranks"]


@pytest.mark.parametrize("flags", SETTINGS, ids=" ".join)
def test_a_value_skips_stages_in_both_directions(dist, flags):
    s = Step(4)
    h = [s.matmul(s.x, s.w[0])]
    for w in s.w[1:]:
        h.append(s.matmul(h[-1], w))
    y = s.binary("mulf", h[3], h[0])
    loss = s.half_sum_of_squares(y)
    upstream, skipped, gradients = s.binary("mulf", y, h[0]), s.binary("mulf", y, h[3]), []
    for layer in (3, 2, 1):
        upstream, gradient = s.backward(h[layer - 1], s.w[layer], upstream)
        gradients.insert(0, gradient)
    gradients.insert(0, s.backward(s.x, s.w[0], s.binary("addf", upstream, skipped))[1])
    ranks = s.check(dist, [(loss, "dist.loss"), *s.updated(gradients), (y, "")], AXIS, *flags)
    piece, weight = BATCH // 2 * WIDTH * 4, WIDTH * WIDTH * 4
    assert ranks[2]["sent_bytes"] == 2 * piece + weight, "a skipped stage relays nothing"


@pytest.mark.parametrize("flags", SETTINGS, ids=" ".join)
@pytest.mark.parametrize("fused", [False, True])
def test_a_tied_weight_gets_both_gradients(dist, flags, fused):
    s = Step(3)
    loss, (first, *gradients, last) = s.chain([*s.w, s.w[0]])
    if fused:  # the second product starts from the first, not from zero
        at = int(first[0][1:])
        s.lines[at] = re.sub(r"outs\(%\d+", f"outs({last[0]}", s.lines[at])
    tied = first if fused else s.binary("addf", first, last)
    s.check(dist, [(loss, "dist.loss"), *s.updated([tied, *gradients])], AXIS, *flags)


@pytest.mark.parametrize("flags", [*SETTINGS, []], ids=" ".join)
def test_a_global_norm_and_a_penalty_move_only_scalars(dist, flags):
    s = Step(3)
    if not flags:  # with one chunk, the batch need not be marked
        s.x_marks = s.x_marks.removesuffix(", dist.microbatch = 0")
    loss, gradients = s.chain(s.w)
    norm = None
    for w, gradient in zip(s.w, gradients, strict=True):
        loss = s.op(f"arith.addf {loss[0]}, {s.half_sum_of_squares(w)[0]} : tensor<f32>", ())
        square = s.half_sum_of_squares(gradient)
        norm = s.op(f"arith.addf {norm[0]}, {square[0]} : tensor<f32>", ()) if norm else square
    clipped = [s.binary("divf", gradient, norm) for gradient in gradients]
    ranks = s.check(dist, [(loss, "dist.loss"), *s.updated(clipped)], AXIS, *flags)
    piece, weight = BATCH // 2 * WIDTH * 4, WIDTH * WIDTH * 4
    assert ranks[1]["sent_bytes"] < 2 * piece + 2 * weight


@pytest.mark.parametrize("flags", SETTINGS, ids=" ".join)
def test_a_constant_gradient_goes_down_the_stages_like_any_other(dist, flags):
    s = Step(3, dp=1)
    inputs = [s.x]
    for w in s.w:
        inputs.append(s.matmul(inputs[-1], w))
    loss = s.generic([inputs.pop()], (), "arith.addf %a, %o")
    upstream, gradients = s.op(f"arith.constant dense<1.0> : {tensor(*ROWS)}", ROWS), []
    for x, w in zip(inputs[::-1], s.w[::-1], strict=True):
        upstream, gradient = s.backward(x, w, upstream)
        gradients.insert(0, gradient)
    ranks = s.check(dist, [(loss, "dist.loss"), *s.updated(gradients)], AXIS, *flags)
    assert [rank["sent_bytes"] / (BATCH * WIDTH * 4) for rank in ranks] == [1, 2, 1]


@pytest.mark.parametrize("flags", SETTINGS[1:], ids=" ".join)
@pytest.mark.parametrize("order", [(0, 1, 2), (0, 1, 0)], ids=str)
def test_layers_on_meshes_of_their_own(dist, flags, order):
    places = [
        layout("[dp = 2]", "replicate"),
        layout("[a = 2, b = 2], ranks = [5, 4, 3, 2]", "shard(1), replicate"),
        layout("[tp = 1], ranks = [6]", "replicate"),
    ]
    s = Step(3)
    s.x_marks = layout("[dp = 2]", "shard(0)") + ", dist.microbatch = 0"
    s.w_marks = [f"{places[mesh]}, dist.layer = {i}" for i, mesh in enumerate(order)]
    loss, gradients = s.chain(s.w)
    s.check(dist, [(loss, "dist.loss"), *s.updated(gradients)], *flags)
    text = dist.tool("dist-compile", "program.mlir", "--explain", *flags).stdout
    assert f"{len(set(order))} stages" in text
    assert text.count(" B0") == len(order)


def check_positions_and_constants(dist, s, chunks):
    rows = s.x[1]
    table = np.arange(np.prod(rows), dtype=float).reshape(rows).tolist()
    h = s.binary(
        "addf",
        s.matmul(s.x, s.w[0]),
        s.op(f"arith.constant dense<{table}> : {tensor(*rows)}", rows),
    )
    position = ["linalg.index 0 : index //", "arith.index_cast %s0 : index to i32 //"]
    h = s.generic(
        [s.matmul(h, s.w[1])],
        rows,
        *position,
        "arith.sitofp %s1 : i32 to f32 //",
        "arith.mulf %a, %s2",
    )
    return [rank["sent_bytes"] for rank in s.check(dist, [(h, "")], AXIS, f"--chunks={chunks}")]


@pytest.mark.parametrize("chunks", [2, 4, 100])
@pytest.mark.parametrize("pieces", [(6, 6), (5, 4), (3, 3, 1), (2, 2, 1, 0)], ids=str)
def test_samples_keep_their_ranks_positions_and_constants(dist, pieces, chunks):
    sent = check_positions_and_constants(dist, Step(2, len(pieces), sum(pieces)), chunks)
    assert sent[0::2] == [piece * WIDTH * 4 for piece in pieces]
    assert not any(sent[1::2])


@pytest.mark.parametrize(("batch", "stays"), [(12, True), (11, True), (10, False)])
def test_two_axes_may_cut_the_batch(dist, batch, stays):
    s, mesh = Step(2, batch=batch), "[a = 2, b = 2, pp = 2]"
    s.x_marks = layout(mesh, "shard(0), shard(0), replicate") + ", dist.microbatch = 0"
    whole = layout(mesh, "replicate, replicate, replicate")
    s.w_marks = [f"{whole}, dist.layer = {i}" for i in range(2)]
    sent = check_positions_and_constants(dist, s, 2)
    assert (sum(sent) == batch * WIDTH * 4) == stays


def test_statistics_of_the_input_run_before_the_pipeline(dist):
    s = Step(2)
    total = s.generic([s.x], (WIDTH,), "arith.addf %a, %o")
    h = s.matmul(s.matmul(s.binary("subf", s.x, total), s.w[0]), s.w[1])
    s.check(dist, [(s.binary("mulf", h, total), "")], AXIS, "--chunks=3")


def column_totals(s, a):
    return s.generic([a], (WIDTH,), "arith.addf %a, %o")


def explained_schedule(dist, *flags):
    text = dist.tool("dist-compile", "program.mlir", *flags, "--explain").stdout
    return text[text.index("pipeline: ") :]


@pytest.mark.parametrize("flags", [*SETTINGS, ["--chunks=2", "--schedule=1f1b"]], ids=" ".join)
@pytest.mark.parametrize("axis", [[AXIS], []], ids=["stages", "accumulation"])
def test_each_layer_has_a_balance_loss(dist, flags, axis):
    """Its gradient needs the layer's totals, and the loss those of all layers."""
    s = Step(3)
    h, loads = [s.x], []
    for w in s.w:
        h.append(s.matmul(h[-1], w))
        loads.append(column_totals(s, h[-1]))
    every_load = s.binary("addf", s.binary("mulf", loads[0], loads[1]), loads[2])
    loss = s.half_sum_of_squares(s.binary("mulf", h[-1], loads[2]))
    upstream, gradients = s.binary("mulf", h[-1], every_load), []
    for layer in (2, 1, 0):
        upstream = s.binary("addf", upstream, s.binary("addf", loads[layer], every_load))
        upstream, gradient = s.backward(h[layer], s.w[layer], upstream)
        gradients.insert(0, gradient)
    s.check(dist, [(loss, "dist.loss"), *s.updated(gradients)], *axis, *flags)


def test_explain_says_what_forces_the_schedule(dist):
    s = Step(2)
    h = s.matmul(s.x, s.w[0])
    y = s.matmul(h, s.w[1])
    load = column_totals(s, y)
    upstream, last = s.backward(h, s.w[1], s.binary("mulf", y, load))
    loss = s.op(f"linalg.dot {s.ins(load, load)} {s.outs((), zeroed=True)} -> tensor<f32>", ())
    results = [(loss, "dist.loss"), *s.updated([s.backward(s.x, s.w[0], upstream)[1], last])]
    s.check(dist, results, AXIS, "--chunks=3")
    text = explained_schedule(dist, AXIS, "--chunks=3")
    assert text.startswith("pipeline: gpipe, 2 stages")
    assert re.search(r"because  'linalg.generic' \(program.mlir:\d+\) needs the total of", text)
    assert text.count("order  F0 F1 F2 B0 B1 B2\n") == 2


@pytest.mark.parametrize("flags", SETTINGS, ids=" ".join)
def test_batch_statistics_in_both_passes(dist, flags):
    def centred(a):
        return s.add_scaled(a, -1 / BATCH, s.binary("mulf", a, column_totals(s, a)))

    s = Step(2)
    h = centred(s.matmul(s.x, s.w[0]))
    y = centred(centred(s.matmul(h, s.w[1])))
    upstream, last = s.backward(h, s.w[1], centred(y))
    first = s.backward(s.x, s.w[0], centred(upstream))[1]
    results = [(s.half_sum_of_squares(y), "dist.loss"), (y, ""), *s.updated([first, last])]
    s.check(dist, results, AXIS, *flags)


def test_totals_cross_meshes_of_ones_own(dist):
    s = Step(2)
    meshes = ["[dp = 2]", "[dp = 3], ranks = [2, 3, 4]"]
    s.x_marks = layout(meshes[0], "shard(0)") + ", dist.microbatch = 0"
    s.w_marks = [layout(mesh, "replicate") + f", dist.layer = {i}" for i, mesh in enumerate(meshes)]
    h = s.matmul(s.x, s.w[0])
    y = s.matmul(s.binary("subf", h, column_totals(s, h)), s.w[1])
    upstream, last = s.backward(h, s.w[1], s.binary("mulf", y, column_totals(s, y)))
    upstream = s.binary("subf", upstream, column_totals(s, upstream))
    results = s.updated([s.backward(s.x, s.w[0], upstream)[1], last])
    s.check(dist, [(s.half_sum_of_squares(y), "dist.loss"), *results], "--chunks=2")


# Picks one logit in each of [batch * length] rows, and weighs it by the row's position. The tokens
# are on the first stage only, so the second learns the length from the exchange of shapes.
PICK = """
#mesh = #dist.mesh<[pp = 2]>
#whole = #dist.layout<#mesh, [replicate]>
#first = #dist.layout<#dist.mesh<[one = 1]>, [replicate]>
#row = affine_map<(i) -> (i)>
func.func @main(
    %x: tensor<6x?x4xf32> {dist.layout = #first, dist.microbatch = 0},
    %targets: tensor<6x?xi64> {dist.layout = #first, dist.microbatch = 0},
    %w0: tensor<4x4xf32> {dist.layout = #whole, dist.layer = 0},
    %w1: tensor<4x4xf32> {dist.layout = #whole, dist.layer = 1}) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.collapse_shape %x [[0, 1], [2]] : tensor<6x?x4xf32> into tensor<?x4xf32>
  %n = tensor.dim %rows, %c0 : tensor<?x4xf32>
  %zeros = tensor.splat %zero[%n] : tensor<?x4xf32>
  %h = linalg.matmul ins(%rows, %w0 : tensor<?x4xf32>, tensor<4x4xf32>)
      outs(%zeros : tensor<?x4xf32>) -> tensor<?x4xf32>
  %logits = linalg.matmul ins(%h, %w1 : tensor<?x4xf32>, tensor<4x4xf32>)
      outs(%h : tensor<?x4xf32>) -> tensor<?x4xf32>
  %wanted = tensor.collapse_shape %targets [[0, 1]] : tensor<6x?xi64> into tensor<?xi64>
  %m = tensor.dim %wanted, %c0 : tensor<?xi64>
  %empty = tensor.empty(%m) : tensor<?xf32>
  %picked = linalg.generic {indexing_maps = [#row, #row], iterator_types = ["parallel"]}
      ins(%wanted : tensor<?xi64>) outs(%empty : tensor<?xf32>) {
  ^bb0(%target: i64, %out: f32):
    %i = linalg.index 0 : index
    %j = arith.index_cast %target : i64 to index
    %logit = tensor.extract %logits[%i, %j] : tensor<?x4xf32>
    %position = arith.index_cast %i : index to i32
    %weight = arith.sitofp %position : i32 to f32
    %product = arith.mulf %logit, %weight : f32
    linalg.yield %product : f32
  } -> tensor<?xf32>
  return %picked : tensor<?xf32>
}
"""


def pick_inputs(length, target_length):
    rng = np.random.default_rng(length)
    x, w0, w1 = (rng.normal(size=s).astype(np.float32) for s in [(6, length, 4), SQUARE, SQUARE])
    return [x, rng.integers(0, 4, (6, target_length)), w0, w1]


def check_pick(dist, source, length, chunks, **launch):
    x, targets, w0, w1 = inputs = pick_inputs(length, length)
    [got] = dist.evaluate(source, inputs, AXIS, f"--chunks={chunks}", **launch)
    h, rows = x.reshape(-1, 4) @ w0, np.arange(6 * length)
    np.testing.assert_allclose(got, (h + h @ w1)[rows, targets.ravel()] * rows, 1e-4)


@pytest.mark.parametrize("backend", ["local", "mpi"])
@pytest.mark.parametrize("length", [0, 5])
def test_a_length_that_only_the_first_stage_is_given(dist, backend, length):
    check_pick(dist, PICK, length, 4, backend=backend, ranks=2)


def data_parallel_pick(dp):
    """The targets go through a column, as cross-entropy's do."""
    column = """%count = tensor.dim %flat, %c0 : tensor<?xi64>
  %column = tensor.expand_shape %flat [[0, 1]] output_shape [%count, 1]
      : tensor<?xi64> into tensor<?x1xi64>
  %wanted = tensor.collapse_shape %column [[0, 1]] : tensor<?x1xi64> into tensor<?xi64>
  %m ="""
    source = PICK.replace("%wanted =", "%flat =").replace("%m =", column)
    source = source.replace("[pp = 2]", f"[dp = {dp}, pp = 2]")
    source = source.replace("<#mesh, [replicate]>", "<#mesh, [replicate, replicate]>")
    return source.replace("#dist.mesh<[one = 1]>, [replicate]", "#mesh, [shard(0), replicate]")


@pytest.mark.parametrize("length", [0, 5])
@pytest.mark.parametrize("pieces", [(3, 3), (2, 2, 2, 0)], ids=str)
def test_a_batch_that_is_merged_with_a_length_stays_on_its_ranks(dist, pieces, length):
    check_pick(dist, data_parallel_pick(len(pieces)), length, 2)
    sent = [rank["sent_bytes"] for rank in dist.load("stats.json")["ranks"]]
    assert sent[0::2] == [piece * length * WIDTH * 4 for piece in pieces]
    assert sum(sent[1::2]) == (len(pieces) - 1) * 6 * length * 4, "only the result is gathered"


def test_a_sharded_batch_reads_no_row_of_another_sample(dist):
    inputs = [f"--input={dist.write(f'{i}.npy', x)}" for i, x in enumerate(pick_inputs(5, 3))]
    failed = dist.run(dist.compile(data_parallel_pick(2)), *inputs, status=1)
    assert "this look-up mixes samples" in failed.stderr


@pytest.mark.parametrize("backend", ["local", "mpi"])
def test_lengths_that_would_mix_samples_are_an_error(dist, backend):
    inputs = [f"--input={dist.write(f'{i}.npy', x)}" for i, x in enumerate(pick_inputs(5, 3))]
    program = dist.compile(PICK, AXIS, "--chunks=3")
    failed = dist.run(program, *inputs, backend=backend, ranks=2, status=1)
    assert "this look-up mixes samples" in failed.stderr


REFUSALS = "mixes samples|has a batch to cut|is only 1|has a dist.layer|unknown pipeline axis"


class StagedGraph(Graph):
    """Its layouts leave axis x to a pipeline."""

    def layout(self, shape, kinds=()):
        self.meshes = [np.arange(2)]
        return Layout([2, 2], Replicate(), *super().layout(shape, kinds).placements)


class StagedWithOptions(WithOptions, StagedGraph):
    pass


def with_mark(text, port, mark):
    """Adds an attribute to the first argument or result that is spelled `port`."""
    before, after = text.split(port, 1)
    attributes = f" {{{mark}, {after[2:]}" if after.startswith(" {") else f" {{{mark}}}{after}"
    return before + port + attributes


def marked_graph(seed):
    """The first argument is the batch, and the others are in any layers. Odd seeds have an axis."""
    kinds = [Graph, StagedGraph] * 2 + [WithOptions, StagedWithOptions]
    graph = kinds[seed % len(kinds)](seed, all_placed=False)
    text, expected = graph.grow(4 + seed % 9)
    values = [argument.value for argument in graph.arguments]
    for at, value in enumerate(values):
        mark = f"dist.layer = {graph.pick(range(4))}"
        if at == 0 and value.shape:
            mark = f"dist.microbatch = {graph.pick(range(value.rank))}"
        text = with_mark(text, f"{value.name}: {value.type}", mark)
    if graph.chance(0.5):
        text = with_mark(text, re.search(r"-> \(tensor<[^>]*>", text)[0], "dist.loss")
    flags = [f"--chunks={graph.pick([1, 2, 2, 3])}", *["--pipeline-axis=x"] * (seed % 2)]
    flags += [f"--schedule={graph.pick(['gpipe', '1f1b'])}"]
    flags += [f"--checkpoint={graph.pick(['never', 'always'])}"]
    return text, flags, [value.array for value in values], expected


def check_random_graph(dist, seed):
    """However a graph is marked, the answer is right or the program is refused."""
    text, flags, inputs, expected = marked_graph(seed)
    flags += [f"--input={dist.write(f'input{i}.npy', x)}" for i, x in enumerate(inputs)]
    flags += [f"--output=output{i}.npy" for i in range(len(expected))]
    done = dist.run(dist.write("in.mlir", text), *flags, status=None)
    if done.returncode:
        assert re.search(REFUSALS, done.stderr), (seed, done.stderr)
        return False
    for i, wanted in enumerate(expected):
        tolerance = 1e-10 * np.abs(wanted.astype(float)).max(initial=1)
        np.testing.assert_allclose(
            dist.load(f"output{i}.npy"), wanted, 0, tolerance, err_msg=f"{seed=}"
        )
    return True


@pytest.mark.parametrize("count", [30, pytest.param(600, marks=pytest.mark.slow)])
def test_random_graphs_give_no_wrong_number(dist, count):
    assert sum(check_random_graph(dist, seed) for seed in range(count)) > count / 2
