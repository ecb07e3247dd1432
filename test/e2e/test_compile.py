"""dist-compile: its command line, its report, and the scratch limit."""

import json
import os
import pty
import time

import numpy as np
import pytest
from oracle import Layout, Partial, Replicate, Shard, random_addends, reshard_program

ROWS, COLUMNS, WHOLE = (Layout([2], p) for p in (Shard(0), Shard(1), Replicate()))
GATHER = reshard_program([8, 6], "f32", (ROWS, WHOLE))


def report(dist, source, *flags):
    path = dist.write("program.mlir", source)
    return json.loads(dist.tool("dist-compile", path, "--report", "-", *flags).stdout)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no input file"),
        (["in.mlir", "--max-scratch", "0"], "--max-scratch"),
        (["in.mlir", "--target", "tpu"], "tpu"),
        (["in.mlir", "--target=cuda", "--target-cpu=znver3"], "--target cpu only"),
        (["in.mlir", "-o", "x", "--report", "x"], "two outputs go to 'x'"),
        (["in.mlir", "-o", "./in.mlir"], "also an input"),
        (["in.mlir", "-o", "out", "--report", "./out"], "two outputs go to './out'"),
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


def test_a_warning_for_a_closed_stream_stays_out_of_the_program(dist):
    dist.write("in.mlir", "func.func @main(%w: tensor<4xf32> {dist.layer = 0}) { return }")
    flags = ["in.mlir", "--checkpoint=always", "-o"]
    assert "warning" in dist.tool("dist-compile", *flags, "heard").stderr
    dist.tool("dist-compile", *flags, "unheard", preexec_fn=lambda: os.close(2))
    assert (dist.folder / "unheard").read_bytes() == (dist.folder / "heard").read_bytes()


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


def test_progress_shows_on_a_terminal_and_is_erased(dist):
    primary, secondary = pty.openpty()
    job = dist.start(dist.bin / "dist-compile", "-", stderr=secondary)
    # The write returns once the compiler is reading; only work that takes a while shows progress.
    job.process.stdin.write(b" " * (1 << 20))
    job.process.stdin.flush()
    time.sleep(0.6)
    job.finish(stdin=GATHER.encode())
    shown = os.read(primary, 4096)
    os.close(primary)
    os.close(secondary)
    assert b"dist-compile: propagating layouts" in shown
    assert b"\n" not in shown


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
    (WHOLE, Layout([2], Partial())),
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


@pytest.mark.parametrize(("ranks", "limit"), [(2, 64), (8, 512), (8, 4096), (64, 4096)])
def test_a_state_dict_keeps_a_small_scratch_limit(dist, ranks, limit):
    move = (Layout([ranks], Shard(0)), Layout([2, ranks // 2], Replicate(), Shard(1)))
    source = reshard_program([131, 67], "f32", *[move] * 300)
    for row in report(dist, source, f"--max-scratch={limit}")["ranks"]:
        assert row["scratch_bytes"] <= limit


@pytest.mark.parametrize("move", WIDE_MOVES)
def test_64_ranks_keep_a_small_scratch_limit_with_dynamic_dims(dist, move):
    program = dist.compile(reshard_program([128, 64, "?"], "f32", move), "--max-scratch=4096")
    dist.run(program, "--random-inputs", "--dynamic-size=3", "--stats=stats.json")
    assert all(row["scratch_bytes"] <= 4096 for row in dist.load("stats.json")["ranks"])
