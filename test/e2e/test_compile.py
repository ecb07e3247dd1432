"""dist-compile: its command line, its report, and how it plans memory, rounds and results."""

import json
import os
import pty

import numpy as np
import pytest
from oracle import Layout, Partial, Replicate, Shard, random_addends, reshard_program

ROWS, COLUMNS, WHOLE = (Layout([2], p) for p in (Shard(0), Shard(1), Replicate()))
GATHER = reshard_program([8, 6], "f32", (ROWS, WHOLE))


def report(dist, source, *flags):
    path = dist.write("program.mlir", source)
    return json.loads(dist.tool("dist-compile", path, "--report", "-", *flags).stdout)


def events(dist, rank=0):
    """The names of one rank's instructions in trace.json, in order."""
    trace = dist.load("trace.json")["traceEvents"]
    return [e["name"] for e in trace if e["ph"] == "X" and e["pid"] == rank]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no input file"),
        (["in.mlir", "--max-scratch", "0"], "--max-scratch"),
        (["in.mlir", "--target", "tpu"], "tpu"),
        (["in.mlir", "--target=cuda", "--target-cpu=znver3"], "--target cpu only"),
        (["in.mlir", "-o", "x", "--report", "x"], "two outputs go to 'x'"),
        (["in.mlir", "-o", "./in.mlir"], "also an input"),
    ],
)
def test_bad_usage(dist, words, message):
    dist.write("in.mlir", GATHER)
    assert message in dist.tool("dist-compile", *words, status=2).stderr
    assert dist.files() == ["in.mlir"]


def test_help_and_version(dist):
    assert "--explain-html" in dist.tool("dist-compile", "--help").stdout
    assert dist.tool("dist-compile", "--version").stdout.startswith("dist-compile ")


def test_entry(dist):
    dist.write("in.mlir", GATHER.replace("@main", "@forward"))
    message = dist.tool("dist-compile", "in.mlir", status=1).stderr
    assert "no function @main; the file has @forward, so choose one with --entry" in message
    dist.tool("dist-compile", "in.mlir", "--entry", "forward")


def test_a_failure_leaves_the_outputs_alone(dist):
    dist.write("in.mlir", reshard_program([64, 64], "f32", (ROWS, COLUMNS)))
    dist.write("out", "old")
    flags = ["in.mlir", "-o", "out", "--report", "report.json", "--explain"]
    failed = dist.tool("dist-compile", *flags, "--max-scratch=1", status=1)
    assert "in.mlir:3" in failed.stderr
    assert "raise --max-scratch" in failed.stderr
    assert failed.stdout == ""
    dist.tool("dist-compile", *flags, "--explain-html", "missing/page.html", status=1)
    assert dist.files() == ["in.mlir", "out"]
    assert (dist.folder / "out").read_text() == "old"


def test_compiling_twice_gives_the_same_file(dist):
    source = reshard_program([9, 7], "f32", (Layout([2, 3], Partial(), Shard(0)), COLUMNS))
    first = dist.compile(source).read_bytes()
    assert dist.compile(source, "--explain").read_bytes() == first


def test_an_error_on_a_terminal_starts_its_own_line(dist):
    primary, secondary = pty.openpty()
    job = dist.start(dist.bin / "dist-compile", "missing.mlir", stderr=secondary)
    job.finish(status=1)
    assert os.read(primary, 4096).startswith(b"missing.mlir: error:")
    os.close(primary)
    os.close(secondary)


def test_report(dist):
    ranks = report(dist, reshard_program([8, 3], "f32", (Layout([2], Partial()), WHOLE)))["ranks"]
    assert [row["rank"] for row in ranks] == [0, 1]
    for row in ranks:
        assert (row["sent_bytes"], row["received_bytes"]) == (96, 96)
        assert row["ops"] == {"dist.allreduce_sum": 1}
        assert row["arena_bytes"] == row["staging_bytes"]


def test_report_lists_idle_ranks_and_says_how_it_counts_dynamic_dims(dist):
    here, there = (Layout(np.array([rank]), Replicate()) for rank in (0, 3))
    found = report(dist, reshard_program(["?", 5], "i16", (here, there)))
    assert "counts as 1" in found["note"]
    assert [row["ops"] for row in found["ranks"]] == [{"dist.send": 1}, {}, {}, {"dist.recv": 1}]
    assert found["ranks"][3]["received_bytes"] == 10


def test_small_tensors_share_messages(dist):
    source, destination = Layout([8], Shard(0)), Layout([2, 4], Replicate(), Shard(1))
    ranks = report(dist, reshard_program([33, 18], "bf16", *[(source, destination)] * 300))["ranks"]
    assert all(0 < row["sent_messages"] <= 3 * 7 for row in ranks[:7])


WIDE_MOVES = [
    (Layout([64], Shard(0)), Layout([64], Shard(1))),
    (Layout([64], Partial()), Layout([64], Replicate())),
    (Layout([8, 8], Partial(), Shard(0)), Layout([4, 16], Replicate(), Shard(1))),
    (Layout([64], Shard(1)), Layout([8, 8], Shard(0), Replicate())),
]


@pytest.mark.parametrize("move", WIDE_MOVES)
@pytest.mark.parametrize("shape", [[4096, 4096], [1001, 333]])
@pytest.mark.parametrize("copies", [1, 20])
def test_64_ranks_keep_a_small_scratch_limit(dist, move, shape, copies):
    for row in report(dist, reshard_program(shape, "f64", *[move] * copies), "--max-scratch=4096")[
        "ranks"
    ]:
        assert row["scratch_bytes"] <= 4096
        assert row["arena_bytes"] <= 2 * 4096


def test_the_arena_does_not_grow_with_the_number_of_reshards(dist):
    move = (Layout([2, 2], Partial(), Shard(0)), Layout([2, 2], Replicate(), Replicate()))

    def arena(copies):
        source = reshard_program([64, 64], "f32", *[move] * copies)
        return max(row["arena_bytes"] for row in report(dist, source, "--bucket-bytes=0")["ranks"])

    assert arena(20) == arena(1)


THREE = np.array([4, 2, 3])
DYNAMIC_MOVES = [
    (ROWS, WHOLE),
    (Layout([2], Partial()), ROWS),
    (Layout([2], Partial()), WHOLE),
    (ROWS, Layout([2], Shard(2))),
    (WHOLE, Layout(THREE, Replicate())),
    (ROWS, Layout(THREE, Shard(2))),
    (Layout([2], Partial()), Layout(THREE, Shard(0))),
    (WHOLE, Layout(THREE, Partial())),
    (Layout([2, 2], Partial(), Shard(0)), Layout([2, 2], Replicate(), Replicate())),
]


@pytest.mark.parametrize("move", DYNAMIC_MOVES)
def test_one_program_takes_any_size_within_the_scratch_limit(dist, move):
    source, destination = move
    program = dist.compile(reshard_program([4, "?", 2], "f32", move), "--max-scratch=2048")
    world = 1 + max(source.ranks + destination.ranks)
    for length, backend in [(0, "local"), (1, "local"), (37, "local"), (3001, "mpi")]:
        shape = [4, length, 2]
        addends = random_addends(np.random.default_rng(length), shape, "f32", source)
        for rank, piece in source.split(addends).items():
            dist.write(f"in/arg0.rank{rank}.npy", piece)
        flags = ["--input-shards=in", "--output-shards=out", "--stats=stats.json"]
        dist.run(program, *flags, backend=backend, ranks=world)
        pieces = {rank: dist.load(f"out/result0.rank{rank}.npy") for rank in destination.ranks}
        found = destination.value(destination.join(pieces, shape))
        np.testing.assert_array_equal(found, source.value(addends))
        assert all(row["scratch_bytes"] <= 2048 for row in dist.load("stats.json")["ranks"])


T = "tensor<4x4xf32>"
X, Y = np.arange(32, dtype=np.float32).reshape(2, 4, 4)


def function(results, *body):
    """@main(%x, %y), both cut into rows; `results` maps to a dist.updates number, or to None."""
    attributes = [f"{T} {{dist.updates = {n}}}" if n is not None else T for _, n in results]
    return "\n".join(
        [
            f"func.func @main(%x: {T} {{dist.layout = {ROWS}}}, %y: {T} {{dist.layout = {ROWS}}})",
            f"    -> ({', '.join(attributes)}) {{",
            *body,
            f"  return {', '.join(value for value, _ in results)} : {', '.join([T] * len(results))}",
            "}",
        ]
    )


def test_a_value_returned_twice_and_a_returned_argument(dist):
    source = function(
        [("%w", None), ("%x", None), ("%w", None)], f"%w = dist.reshard %y : {T} to {WHOLE}"
    )
    np.testing.assert_array_equal(dist.evaluate(source, [X, Y], results=3), [Y, X, Y])
    assert all(
        row["arena_bytes"] == row["staging_bytes"] for row in dist.load("report.json")["ranks"]
    )


TRANSPOSE = [
    f"%e = tensor.empty() : {T}",
    f"%t = linalg.transpose ins(%x : {T}) outs(%e : {T}) permutation = [1, 0]",
    f"%u = dist.reshard %t : {T} to {ROWS}",
]
SUM, PRODUCT = (f"%{op} = arith.{op}f %x, %y : {T}" for op in ("add", "mul"))
STEPS = {
    "swap": ([("%y", 0), ("%x", 1)], [], lambda x, y: (y, x)),
    "keep": ([("%x", 0), ("%x", 1)], [], lambda x, y: (x, x)),
    "in place": ([("%add", 0), ("%y", 1)], [SUM], lambda x, y: (x + y, y)),
    "read later": ([("%add", 0), ("%mul", 1)], [SUM, PRODUCT], lambda x, y: (x + y, x * y)),
    "returned too": ([("%add", 0), ("%x", 1)], [SUM], lambda x, y: (x + y, x)),
    "sent": ([("%u", 0), ("%add", 1)], [*TRANSPOSE, SUM], lambda x, y: (x.T, x + y)),
}


@pytest.mark.parametrize("name", STEPS)
@pytest.mark.parametrize("backend", ["local", "mpi"])
def test_updates_may_share_their_arguments_memory(dist, name, backend):
    results, body, step = STEPS[name]
    expected = (X, Y)
    for _ in range(3):
        expected = step(*expected)
    found = dist.evaluate(
        function(results, *body),
        [X, Y],
        results=2,
        run_flags=["--steps=3"],
        backend=backend,
        ranks=2,
    )
    np.testing.assert_array_equal(found, expected)


def test_an_update_in_place_needs_no_arena(dist):
    ranks = report(dist, function([("%add", 0)], SUM))["ranks"]
    assert [row["arena_bytes"] for row in ranks] == [0, 0]


def lowered(rank, signature, *body):
    header = f"module attributes {{dist.rank = {rank}, dist.world = 2}} {{"
    return "\n".join([header, f"func.func @main{signature} {{", *body, "}", "}"])


def test_a_transfer_is_awaited_at_its_first_use(dist):
    body = [
        f"%s = dist.allreduce_sum %x group [0, 1] : {T}",
        f"%m = arith.mulf %x, %x : {T}",
        f"%n = dist.allreduce_max %m group [0, 1] : {T}",
        f"%a = arith.addf %s, %s : {T}",
        f"return %a, %n : {T}, {T}",
    ]
    for rank, x in enumerate([X, Y]):
        dist.write(f"{rank}.mlir", lowered(rank, f"(%x: {T}) -> ({T}, {T})", *body))
        dist.write(f"arg0.rank{rank}.npy", x)
    dist.tool("dist-compile", "0.mlir", "1.mlir", "-o", "program")
    dist.run("program", "--input-shards=.", "--output-shards=.", "--trace=trace.json")
    np.testing.assert_array_equal(dist.load("result0.rank1.npy"), 2 * (X + Y))
    np.testing.assert_array_equal(dist.load("result1.rank0.npy"), Y * Y)
    kinds = [
        "wait" if n.startswith("wait") else "compute" for n in events(dist) if "dist." not in n
    ]
    assert kinds == ["compute", "wait", "compute", "wait"]


@pytest.mark.parametrize("backend", ["local", "mpi"])
def test_an_exchange_that_meets_two_ops_learns_their_sizes(dist, backend):
    t = "tensor<?xf32>"
    routes = ", ".join(f"#dist.route<size [?], from [0], write {i} at [0]>" for i in range(2))
    sends = [f"dist.send %{name} to 1 : {t}" for name in "ab"]
    dist.write("0.mlir", lowered(0, f"(%a: {t}, %b: {t})", *sends, "return"))
    receive = f"%r:2 = dist.exchange [{routes}] : () -> ({t}, {t})"
    dist.write("1.mlir", lowered(1, f"() -> ({t}, {t})", receive, f"return %r#1, %r#0 : {t}, {t}"))
    dist.tool("dist-compile", "0.mlir", "1.mlir", "-o", "program")
    dist.write("arg0.rank0.npy", X[0, :3])
    dist.write("arg1.rank0.npy", Y.ravel())
    dist.run("program", "--input-shards=.", "--output-shards=.", backend=backend, ranks=2)
    np.testing.assert_array_equal(dist.load("result0.rank1.npy"), Y.ravel())
    np.testing.assert_array_equal(dist.load("result1.rank1.npy"), X[0, :3])


def test_files_from_dist_opt_compile_as_the_global_program_does(dist):
    source, destination = Layout([2, 2], Partial(), Shard(0)), Layout(THREE, Shard(1))
    whole = report(dist, reshard_program([5, 7], "i32", (source, destination)))
    for rank in range(5):
        dist.tool("dist-opt", "program.mlir", f"--dist-lower=cur-rank={rank}", "-o", f"{rank}.mlir")
    files = [f"{rank}.mlir" for rank in (3, 1, 4, 0, 2)]
    dist.tool("dist-compile", *files, "-o", "program", "--report", "report.json")
    assert dist.load("report.json") == whole
    addends = random_addends(np.random.default_rng(0), [5, 7], "i32", source)
    for rank, piece in source.split(addends).items():
        dist.write(f"arg0.rank{rank}.npy", piece)
    dist.run("program", "--input-shards=.", "--output-shards=.")
    pieces = {rank: dist.load(f"result0.rank{rank}.npy") for rank in destination.ranks}
    np.testing.assert_array_equal(destination.join(pieces, [5, 7]), source.value(addends))
