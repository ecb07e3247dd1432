"""What a decode step needs: caches that are written in place, and sums that travel narrow."""

import re

import ml_dtypes
import numpy as np
import pytest
from oracle import Layout, Partial, Replicate, Shard

HEADS = Layout([2], Shard(1))


def moved(dist):
    return sum(rank["received_bytes"] for rank in dist.load("stats.json")["ranks"])


def assert_in_place(dist):
    """Nothing travels or is stored, and the one copy is of an argument to its own next value."""
    assert moved(dist) == 0
    assert not any(rank["arena_bytes"] > 512 for rank in dist.load("report.json")["ranks"])
    listing = dist.tool("dist-compile", "program.mlir", "--listing").stdout
    assert set(re.findall(r"\d  (?:dist\.local_)?copy (\S+ -> \S+)", listing)) == {
        "arg0 -> result0"
    }


@pytest.mark.parametrize("ones", ["", "1x"])
@pytest.mark.parametrize("backend", ["local", "mpi", "gpu"])
def test_a_paged_cache_is_written_in_place(dist, backend, ones):
    cache, new = "tensor<64x3x8xf32>", f"tensor<4x{ones}3x8xf32>"
    text = f"""
    func.func @main(%c: {cache} {{dist.layout = {HEADS}}}, %new: {new}, %slots: tensor<4x1xi64>)
        -> ({cache} {{dist.updates = 0}}) {{
      %0 = tensor.scatter %new into %c[%slots] scatter_dims([0]) unique
          : ({new}, {cache}, tensor<4x1xi64>) -> {cache}
      return %0 : {cache}
    }}"""
    rng, slots = np.random.default_rng(0), np.array([[63], [0], [7], [8]])
    c, rows = rng.random((64, 3, 8), np.float32), rng.random((4, 3, 8), np.float32)
    inputs = [c, rows[:, None] if ones else rows, slots]
    [got] = dist.evaluate(text, inputs, backend=backend, ranks=2)
    c[slots[:, 0]] = rows
    np.testing.assert_array_equal(got, c)
    assert_in_place(dist)


STACK, LAYER, TOKEN = "tensor<3x4x64x8xf32>", "tensor<4x64x8xf32>", "tensor<4x1x8xf32>"
UPDATES = {
    "insert": "tensor.insert_slice %new into %old$[0, %i, 0] [4, 1, 8] [1, 1, 1]"
    f" : {TOKEN} into {LAYER}",
    "scatter": "dist.scatter %new into %old$[%at] dims [0, -1, 2] by sum"
    f" : {TOKEN} into {LAYER}[tensor<1x1x1xi64>]",
}


def stacked_cache(update, pairs):
    """For each pair, one layer is updated and put in the place of another. Its maximum is read."""
    lines = []
    for n, (source, target) in enumerate(pairs):
        box = "0, 0, 0] [1, 4, 64, 8] [1, 1, 1, 1]"
        lines += [
            f"%old{n} = tensor.extract_slice %c{n}[{source}, {box} : {STACK} to {LAYER}",
            f"%next{n} = {UPDATES[update].replace('$', str(n))}",
            f"%m{n + 1} = linalg.reduce {{ arith.maximumf }} ins(%next{n} : {LAYER})"
            f" outs(%m{n} : tensor<4xf32>) dimensions = [1, 2]",
            f"%c{n + 1} = tensor.insert_slice %next{n} into %c{n}[{target}, {box}"
            f" : {LAYER} into {STACK}",
        ]
    body = "\n".join(lines)
    return f"""
    func.func @main(%c0: {STACK} {{dist.layout = {HEADS}}}, %new: {TOKEN}, %at: tensor<1x1x1xi64>,
                    %m0: tensor<4xf32>) -> ({STACK} {{dist.updates = 0}}, tensor<4xf32>) {{
      %zero = arith.constant 0 : index
      %place = tensor.extract %at[%zero, %zero, %zero] : tensor<1x1x1xi64>
      %i = arith.index_cast %place : i64 to index
      {body}
      return %c{len(pairs)}, %m{len(pairs)} : {STACK}, tensor<4xf32>
    }}"""


@pytest.mark.parametrize("pairs", [[(0, 0), (1, 1), (2, 2), (1, 1)], [(0, 1), (2, 2), (1, 0)]])
@pytest.mark.parametrize("update", UPDATES)
def test_a_layer_of_a_stacked_cache_is_written_in_place(dist, update, pairs):
    rng = np.random.default_rng(0)
    c, new = rng.random((3, 4, 64, 8), np.float32), rng.random((4, 1, 8), np.float32) * 2
    most = np.zeros(4, np.float32)
    inputs = [c, new, np.full((1, 1, 1), 9), most]
    got = dist.evaluate(stacked_cache(update, pairs), inputs, results=2)
    for source, target in pairs:
        layer = c[source].copy()
        layer[:, 9:10] = new + layer[:, 9:10] * (update == "scatter")
        c[target], most = layer, np.maximum(most, layer.max((1, 2)))
    np.testing.assert_equal(got, [c, most])
    if all(source == target for source, target in pairs):
        assert_in_place(dist)


@pytest.mark.parametrize(
    ("flags", "pin", "is_narrow"),
    [
        ([], Replicate(), False),
        ([], Partial("sum"), True),
        (["--narrow-reductions"], Replicate(), True),
    ],
)
@pytest.mark.parametrize("pipeline", [[], ["--chunks=2"]])
def test_a_sum_travels_narrow_only_on_request(dist, flags, pin, is_narrow, pipeline):
    narrow, batch = "tensor<8x32xbf16>", ", dist.microbatch = 0" * len(pipeline)
    text = f"""
    func.func @main(%x: tensor<8x64xbf16> {{dist.layout = {HEADS} {batch}}},
                    %w: tensor<64x32xbf16> {{dist.layout = {Layout([2], Shard(0))}}})
        -> ({narrow} {{dist.layout = {Layout([2], Replicate())}}}) {{
      %zero = arith.constant dense<0.0> : tensor<8x32xf32>
      %0 = linalg.matmul ins(%x, %w : tensor<8x64xbf16>, tensor<64x32xbf16>)
          outs(%zero : tensor<8x32xf32>) -> tensor<8x32xf32>
      %1 = arith.truncf %0 : tensor<8x32xf32> to {narrow}
      %2 = dist.shard_tensor %1 : {narrow} to {Layout([2], pin)}
      return %2 : {narrow}
    }}"""
    rng, bf16 = np.random.default_rng(0), ml_dtypes.bfloat16
    x, w = (rng.integers(-30, 30, shape).astype(np.float32) for shape in ((8, 64), (64, 32)))
    [got] = dist.evaluate(text, [x.astype(bf16), w.astype(bf16)], *flags, *pipeline)
    of_terms = (x[:, :32] @ w[:32]).astype(bf16) + (x[:, 32:] @ w[32:]).astype(bf16)
    of_total = (x @ w).astype(bf16)
    assert of_terms.tobytes() != of_total.tobytes()
    assert got.tobytes() == (of_terms if is_narrow else of_total).tobytes()
    assert moved(dist) == (1024 if is_narrow else 2048)
