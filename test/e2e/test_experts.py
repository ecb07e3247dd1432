"""Products whose matrices are looked up for each token."""

import numpy as np
import pytest
from kernel_program import Compiled, on_every_target
from oracle import Layout, Replicate, Shard

EXPERTS, TOKENS, WIDTH, INNER = 6, 12, 40, 48


def look_up(name, rows, columns, ids="%e", tokens=TOKENS):
    kind = f"tensor<{tokens}x{rows}x{columns}xf32>"
    size = "%tokens" * (tokens == "?")
    return f"""
      %{name}_empty = tensor.empty({size}) : {kind}
      %{name}_each = linalg.generic {{iterator_types = ["parallel", "parallel", "parallel"],
          indexing_maps = [affine_map<(t, i, j) -> (t)>, affine_map<(t, i, j) -> (t, i, j)>]}}
          ins({ids} : tensor<{tokens}xi64>) outs(%{name}_empty : {kind}) {{
      ^bb0(%id: i64, %_: f32):
        %expert = arith.index_cast %id : i64 to index
        %i = linalg.index 1 : index
        %j = linalg.index 2 : index
        %v = tensor.extract %{name}[%expert, %i, %j] : tensor<{EXPERTS}x{rows}x{columns}xf32>
        linalg.yield %v : f32
      }} -> {kind}"""


def two_layers(experts, cut, second_ids="%e", tokens=TOKENS):
    """exp(x @ up[e]) @ down[second_ids].T, of which the second table is stored transposed."""
    x, h = (f"tensor<{tokens}x1x{size}xf32>" for size in (WIDTH, INNER))
    each, turned = (f"tensor<{tokens}x{a}x{b}xf32>" for a, b in ((WIDTH, INNER), (INNER, WIDTH)))
    table = f"tensor<{EXPERTS}x{WIDTH}x{INNER}xf32> {{dist.layout = {experts}}}"
    ids, size = f"tensor<{tokens}xi64> {{dist.layout = {cut}}}", "[%tokens]" * (tokens == "?")
    return f"""
    func.func @main(%x: {x} {{dist.layout = {cut}}}, %e: {ids}, %f: {ids}, %up: {table},
                    %down: {table}) -> ({x} {{dist.layout = {cut}}}) {{
      %first = arith.constant 0 : index
      %zero = arith.constant 0.0 : f32
      %tokens = tensor.dim %x, %first : {x}
      {look_up("up", WIDTH, INNER, tokens=tokens)}
      %h0 = tensor.splat %zero{size} : {h}
      %h1 = linalg.batch_matmul ins(%x, %up_each : {x}, {each}) outs(%h0 : {h}) -> {h}
      %h2 = math.exp %h1 : {h}
      {look_up("down", WIDTH, INNER, second_ids, tokens)}
      %empty = tensor.empty({size[1:-1]}) : {turned}
      %turned = linalg.transpose ins(%down_each : {each}) outs(%empty : {turned})
          permutation = [0, 2, 1]
      %y = linalg.batch_matmul ins(%h2, %turned : {h}, {turned}) outs(%x : {x}) -> {x}
      return %y : {x}
    }}"""


def data():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(TOKENS, 1, WIDTH)).astype(np.float32)
    e, f = rng.integers(1, EXPERTS, (2, TOKENS))
    up, down = rng.normal(0, 0.1, (2, EXPERTS, WIDTH, INNER)).astype(np.float32)
    up[0] = down[0] = np.nan  # no token's expert, so it must reach no result
    return x, e, f, up, down


def check(dist, text, second=1, target="cpu", ranks=1):
    """Returns the bytes that move."""
    inputs = x, e, _, up, down = data()
    [got] = Compiled(dist, target, text, "--report=report.json", ranks=ranks).run(inputs)
    expected = x + np.exp(x @ up[e]) @ down[inputs[second]].transpose(0, 2, 1)
    np.testing.assert_allclose(got, expected, 1e-5, 1e-5)
    report = dist.load("report.json")["ranks"]
    assert max(rank["arena_bytes"] for rank in report) < up[e].nbytes / 4
    return sum(rank["received_bytes"] for rank in report)


PLACED = Shard(0, ranges=(((4, 6), (0, 1)), ((1, 3),), ((3, 4),)))


@pytest.mark.parametrize(
    ("ranks", "cut"), [(1, Shard(0)), (3, Shard(0)), (4, Shard(0)), (3, PLACED)]
)
def test_tokens_go_to_their_experts(dist, ranks, cut):
    moved = check(dist, two_layers(Layout([ranks], cut), Layout([ranks], Shard(0))))
    assert moved <= (ranks - 1) * TOKENS * (2 * 4 * WIDTH + 8)


def test_redundant_experts_count_once(dist):
    experts = Layout([2], Shard(0, ranges=(((0, 4),), ((2, 6),))))
    check(dist, two_layers(experts, Layout([2], Shard(0))))


def test_other_experts_in_the_second_layer(dist):
    check(dist, two_layers(Layout([3], Shard(0)), Layout([3], Shard(0)), "%f"), second=2)


def test_any_number_of_tokens_is_only_summed(dist):
    check(dist, two_layers(Layout([3], Shard(0)), Layout([3], Replicate()), tokens="?"))
    assert dist.load("report.json")["ranks"][0]["ops"] == {"dist.allreduce_sum": 1}


@on_every_target
def test_on_each_target(dist, target):
    check(dist, two_layers(Layout([2], Shard(0)), Layout([2], Shard(0))), target=target, ranks=2)


@pytest.mark.parametrize("expert", [-1, EXPERTS])
def test_an_expert_that_does_not_exist_is_an_error(dist, expert):
    inputs = data()
    inputs[1][5] = expert
    text = two_layers(Layout([3], Shard(0)), Layout([3], Shard(0)))
    assert "out of range for a table of 6 experts" in Compiled(dist, "cpu", text).fail(inputs)


@pytest.mark.parametrize("flags", [[], ["--chunks=2"]])
def test_a_gather_of_two_experts_for_each_token(dist, flags):
    cut = f"dist.layout = {Layout([2], Shard(0))}"
    batch = cut + ", dist.microbatch = 0" * len(flags)
    x, w, ids = "tensor<12x1x40xf32>", "tensor<6x40x48xf32>", "tensor<12x2x1xi64>"
    each, y = "tensor<12x2x40x48xf32>", "tensor<12x2x48xf32>"
    text = f"""
    func.func @main(%x: {x} {{{batch}}}, %ids: {ids} {{{batch}}}, %w: {w} {{{cut}}})
        -> ({y} {{{cut}}}) {{
      %each = tensor.gather %w[%ids] gather_dims([0]) : ({w}, {ids}) -> {each}
      %zero = arith.constant dense<0.0> : {y}
      %y = linalg.generic {{iterator_types = ["parallel", "parallel", "parallel", "reduction"],
          indexing_maps = [affine_map<(t, k, h, d) -> (t, 0, d)>,
              affine_map<(t, k, h, d) -> (t, k, d, h)>, affine_map<(t, k, h, d) -> (t, k, h)>]}}
          ins(%x, %each : {x}, {each}) outs(%zero : {y}) {{
      ^bb0(%a: f32, %b: f32, %total: f32):
        %term = arith.mulf %a, %b : f32
        %next = arith.addf %term, %total : f32
        linalg.yield %next : f32
      }} -> {y}
      return %y : {y}
    }}"""
    tokens, e, f, up, _ = data()
    chosen = np.stack([e, f], 1)
    [got] = dist.evaluate(text, [tokens, chosen[..., None], up], *flags)
    np.testing.assert_allclose(got, (tokens[:, None] @ up[chosen])[:, :, 0], 1e-5, 1e-5)
    assert (
        sum(rank["received_bytes"] for rank in dist.load("stats.json")["ranks"]) < 2 * up[0].nbytes
    )
