"""Moves through views: their values, bytes, memory and messages, and what --explain says."""

import os
import re

import ml_dtypes
import numpy as np
import pytest
from chains import Chains, Fusions
from oracle import Layout, Replicate, Shard, tensor_type

FIRST_SEED = int(os.environ.get("DIST_TEST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("DIST_TEST_CASES", "8")))


def total(stats, key="received_bytes"):
    return sum(rank[key] for rank in stats["ranks"])


def run_chains(dist, chains, *flags, backend="local"):
    """Checks every rank's results, and returns the counts."""
    dist.require(backend, chains.world)
    for index, x in enumerate(chains.arguments):
        for rank, piece in x.layout.split(x.data).items():
            stored = piece.view(f"V{piece.itemsize}") if piece.dtype.kind == "V" else piece
            dist.write(f"in/arg{index}.rank{rank}.npy", stored)
    program = dist.compile(chains.text(), "--report=report.json", *flags, backend=backend)
    files = ["--input-shards=in", "--output-shards=out", "--stats=stats.json"]
    dist.run(program, *files, backend=backend, ranks=len(dist.load("report.json")["ranks"]))
    for index, x in enumerate(chains.results):
        for rank, piece in x.layout.split(x.data).items():
            got = dist.load(f"out/result{index}.rank{rank}.npy")
            assert (got.shape, got.tobytes()) == (piece.shape, piece.tobytes()), (index, rank)
    return dist.load("stats.json")


@pytest.mark.parametrize("seed", SEEDS)
def test_random_chains_move_the_fewest_bytes(dist, seed):
    chains = Chains(seed, world=2 + seed % 8, count=16)
    stats = run_chains(dist, chains)
    assert total(stats) == total(dist.load("report.json")) == chains.least_bytes()


@pytest.mark.parametrize("flags", [[], ["--max-scratch=2KiB"]])
def test_random_chains_on_every_back_end(dist, backend, flags):
    chains = Chains(100 + len(flags) + FIRST_SEED, world=4, count=24)
    assert total(run_chains(dist, chains, *flags, backend=backend)) == chains.least_bytes()
    assert not flags or max(r["scratch_bytes"] for r in dist.load("report.json")["ranks"]) <= 2048


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_joined_weights_are_gathered_in_place(dist, seed):
    chains, node = Fusions(seed, world=16 + 4 * (seed % 3), count=12), 4 * (seed % 2)
    stats = run_chains(dist, chains, *[f"--ranks-per-node={node}"] * (node > 0))
    assert total(stats) == chains.least_bytes()
    assert not node or total(stats, "received_across_nodes_bytes") == chains.least_bytes(node)
    report = dist.load("report.json")["ranks"]
    assert "dist.allgather" in report[0]["ops"]
    assert all(rank["arena_bytes"] == rank["staging_bytes"] for rank in report)


@pytest.mark.parametrize("flag", ["--bucket-bytes=0", "--max-scratch=32KiB"])
def test_joined_weights_on_every_back_end(dist, backend, flag):
    chains = Fusions(FIRST_SEED + len(flag), world=8, count=4, breadth=1500)
    stats = run_chains(dist, chains, flag, backend=backend)
    assert total(stats) == chains.least_bytes()
    assert stats["ranks"][0]["ops"]["dist.allgather"] > 1


def test_a_fused_models_file_grows_with_its_ranks(dist):
    def size(ranks):
        mesh = [ranks // 4, 4]
        rows = Layout(mesh, Replicate(), Shard(0, parts=(4096, 1024, 1024)))
        text = sync_program(2, Layout([ranks], Shard(0)), rows, Layout([ranks], Shard(1)), 4096)
        return dist.compile(text).stat().st_size

    assert size(256) < 5 * size(64)


def sync_program(layers, source, rows, columns, hidden=16):
    """A model's weights, fused and narrowed on their way to a server."""
    square, narrow = tensor_type((hidden, hidden), "f32"), tensor_type((hidden // 4, hidden), "f32")
    fused = [tensor_type((hidden + hidden // 2, hidden), element) for element in ("f32", "bf16")]
    out = tensor_type((hidden, hidden), "bf16")
    arguments, lines, results = [], [], []
    for n in range(layers):
        for name, kind in {"q": square, "k": narrow, "v": narrow, "o": square}.items():
            attributes = f'dist.name = "{n}.{name}", dist.layout = #source'
            arguments.append(f"%{name}{n}: {kind} {{{attributes}}}")
        lines += [
            f"%c{n} = tensor.concat dim(0) %q{n}, %k{n}, %v{n}"
            f" : ({square}, {narrow}, {narrow}) -> {fused[0]}",
            f"%f{n} = arith.truncf %c{n} : {fused[0]} to {fused[1]}",
            f"%e{n} = tensor.empty() : {square}",
            f"%t{n} = linalg.transpose ins(%o{n} : {square}) outs(%e{n} : {square})"
            " permutation = [1, 0]",
            f"%g{n} = arith.truncf %t{n} : {square} to {out}",
        ]
        results += [(f"%f{n}", fused[1], "#rows"), (f"%g{n}", out, "#columns")]
    signature = ", ".join(f"{kind} {{dist.layout = {layout}}}" for _, kind, layout in results)
    names, kinds = (", ".join(result[at] for result in results) for at in (0, 1))
    head = f"#source = {source}\n#rows = {rows}\n#columns = {columns}\n"
    head += f"func.func @main({', '.join(arguments)}) -> ({signature}) {{"
    return "\n".join([head, *lines, f"return {names} : {kinds}", "}\n"])


FSDP = Layout([4], Shard(0))
SERVER = np.array([4, 5])


def small_sync(layers):
    rows = Layout(SERVER, Shard(0, parts=(16, 4, 4)))
    return sync_program(layers, FSDP, rows, Layout(SERVER, Shard(1)))


def explain(dist, text, *flags):
    done = dist.tool("dist-compile", dist.write("p.mlir", text).name, "--explain", *flags)
    assert done.stderr == ""
    return done.stdout


def test_small_weights_share_messages_and_store_nothing(dist):
    dist.compile(small_sync(50), "--report=report.json")
    ranks = dist.load("report.json")["ranks"]
    assert [rank["ops"] for rank in ranks] == [{"dist.exchange": 1}] * 6
    assert [rank["sent_messages"] for rank in ranks[:4]] == [1] * 4
    assert all(rank["arena_bytes"] == rank["staging_bytes"] for rank in ranks)


def test_weights_from_one_flat_buffer_share_messages(dist):
    count, size = 40, 64
    flat, part, weight = f"tensor<{count * size}xf32>", "tensor<64xf32>", "tensor<8x8xf32>"
    lines = [
        f"%s{n} = tensor.extract_slice %flat[{n * size}] [{size}] [1] : {flat} to {part}\n"
        f"%w{n} = tensor.expand_shape %s{n} [[0, 1]] output_shape [8, 8] : {part} into {weight}"
        for n in range(count)
    ]
    results = ", ".join([f"{weight} {{dist.layout = {Layout(SERVER, Shard(1))}}}"] * count)
    text = f"func.func @main(%flat: {flat} {{dist.layout = {FSDP}}}) -> ({results}) {{\n"
    text += "\n".join(lines) + f"\nreturn {', '.join(f'%w{n}' for n in range(count))}"
    text += f" : {', '.join([weight] * count)}\n}}"
    x = np.arange(count * size, dtype=np.float32)
    got = dist.evaluate(text, [x], "--bucket-bytes=12KiB", results=count)
    np.testing.assert_array_equal(got, x.reshape(count, 8, 8))
    report = dist.load("report.json")
    assert total(report) == x.nbytes
    assert report["ranks"][4]["ops"] == {"dist.exchange": 1}


@pytest.mark.parametrize("backend", ["local", "mpi", "gpu"])
def test_a_move_between_compute(dist, backend):
    """Only the columns that the product reads travel, and they travel narrow."""
    rows, columns = Layout([2], Shard(0)), Layout(np.array([2, 3]), Shard(1))
    text = f"""
    func.func @main(%x: tensor<8x16xf32> {{dist.layout = {rows}}},
                    %y: tensor<4x8xbf16> {{dist.layout = {columns}}}) -> tensor<4x8xbf16> {{
      %0 = arith.addf %x, %x : tensor<8x16xf32>
      %1 = dist.reshard %0 : tensor<8x16xf32> to {columns}
      %2 = tensor.extract_slice %1[0, 3] [8, 4] [1, 3] : tensor<8x16xf32> to tensor<8x4xf32>
      %e = tensor.empty() : tensor<4x8xf32>
      %3 = linalg.transpose ins(%2 : tensor<8x4xf32>) outs(%e : tensor<4x8xf32>)
          permutation = [1, 0]
      %4 = arith.truncf %3 : tensor<4x8xf32> to tensor<4x8xbf16>
      %5 = arith.mulf %4, %y : tensor<4x8xbf16>
      return %5 : tensor<4x8xbf16>
    }}"""
    x = np.random.default_rng(0).normal(size=(8, 16)).astype(np.float32)
    y = np.full((4, 8), 2, ml_dtypes.bfloat16)
    [got] = dist.evaluate(text, [x, y], backend=backend, ranks=4)
    assert got.tobytes() == ((x + x)[:, 3::3][:, :4].T.astype(y.dtype) * y).tobytes()
    assert total(dist.load("stats.json")) == y.nbytes


@pytest.mark.parametrize("backend", ["local", "mpi"])
def test_long_rows_round_as_ml_dtypes_does(dist, backend):
    """Every bf16, with what lies just below, on and above the tie that follows it."""
    lows = np.array([0, 0x7FFF, 0x8000, 0x8001, 0xFFFF], np.uint32)
    x = (np.arange(1 << 16, dtype=np.uint32) << 16 | lows[:, None]).view(np.float32)
    np.random.default_rng(0).shuffle(x[-1])  # so that NaNs lie among numbers
    wide, narrow = (tensor_type(x.shape, element) for element in ("f32", "bf16"))
    text = f"""
    func.func @main(%x: {wide} {{dist.layout = {Layout([2], Shard(0))}}})
        -> ({narrow} {{dist.layout = {Layout([2], Shard(1))}}}) {{
      %0 = arith.truncf %x : {wide} to {narrow}
      return %0 : {narrow}
    }}"""
    [got] = dist.evaluate(text, [x], backend=backend, ranks=2)
    with np.errstate(all="ignore"):
        assert got.tobytes() == x.astype(ml_dtypes.bfloat16).tobytes()


TWO_ROUNDINGS = f"""
func.func @main(%x: tensor<8x8xf64> {{dist.name = "x", dist.layout = {FSDP}}})
    -> (tensor<8x8xf16> {{dist.layout = {Layout(SERVER, Replicate())}}}) {{
  %0 = arith.truncf %x : tensor<8x8xf64> to tensor<8x8xf32>
  %1 = dist.reshard %0 : tensor<8x8xf32> to {Layout(SERVER, Shard(1))}
  %2 = arith.truncf %1 : tensor<8x8xf32> to tensor<8x8xf16>
  return %2 : tensor<8x8xf16>
}}"""


def test_two_casts_round_twice(dist):
    x = np.full((8, 8), 1 + 2**-11 + 2**-30)  # rounding it once would give the next f16 up
    [got] = dist.evaluate(TWO_ROUNDINGS, [x])
    np.testing.assert_array_equal(got, np.ones((8, 8), np.float16))


def test_explain_names_the_weights_of_a_bucket(dist):
    printed = explain(dist, small_sync(4), "--bucket-bytes=1400", "--explain-html=page.html")
    assert "weights  0.q, 0.k, 0.v, 1.q, 1.k, 1.v\n" in printed
    assert "through  transpose, cast\n" in printed
    assert re.search(r"also at  p.mlir:\d+ \(2.q, 2.k, 2.v and 5 more\)", printed)
    assert "bytes    5 KiB, 1.00x the bound of 5 KiB" in printed
    assert printed.endswith("bound    end to end\n")
    page = (dist.folder / "page.html").read_text()
    assert "Source: 2 of tensor&lt;4x16xf32&gt;" in page
    assert "The bound is end to end." in page


def test_explain_warns_of_two_roundings(dist):
    warning = "warning  p.mlir:4 (x) moves 384 B, 1.50x the bound of 256 B: two casts round"
    assert warning in explain(dist, TWO_ROUNDINGS)


def test_explain_warns_of_results_that_overlap(dist):
    whole = Layout(SERVER, Replicate())
    text = f"""
    func.func @main(%x: tensor<8x8xf32> {{dist.layout = {FSDP}}})
        -> (tensor<8x8xbf16> {{dist.layout = {whole}}},
            tensor<8x8xf16> {{dist.layout = {whole}}}) {{
      %0 = arith.truncf %x : tensor<8x8xf32> to tensor<8x8xbf16>
      %1 = arith.truncf %x : tensor<8x8xf32> to tensor<8x8xf16>
      return %0, %1 : tensor<8x8xbf16>, tensor<8x8xf16>
    }}"""
    assert "2.00x the bound of 256 B: several results want the same" in explain(dist, text)


def test_explain_says_when_it_bounds_reshards_alone(dist):
    text = f"""
    func.func @main(%w: tensor<8x8xf32> {{dist.name = "w", dist.layout = {FSDP}}})
        -> tensor<8x8xbf16> {{
      %0 = arith.truncf %w : tensor<8x8xf32> to tensor<8x8xbf16>
      %1 = dist.reshard %0 : tensor<8x8xbf16> to {Layout([4], Replicate())}
      %2 = math.exp %1 : tensor<8x8xbf16>
      return %2 : tensor<8x8xbf16>
    }}"""
    printed = explain(dist, text)
    assert printed.startswith("p.mlir:5 (w): reshard\n")
    assert "bound    for each reshard alone" in printed
    assert "warning" not in printed


def test_equal_layers_on_many_ranks_are_stored_once(dist):
    rows = Layout([8, 8], Replicate(), Shard(0, parts=(4096, 1024, 1024)))
    layouts = Layout([64], Shard(0)), rows, Layout([8, 8], Replicate(), Shard(1))
    sizes = [
        dist.compile(sync_program(layers, *layouts, 4096), "--bucket-bytes=0").stat().st_size
        for layers in (2, 32)
    ]
    assert sizes[1] < 1.5 * sizes[0]
