"""Where values live and when transfers are awaited, in global and in hand-written programs."""

import re

import numpy as np
import pytest
from oracle import Layout, Partial, Replicate, Shard, random_addends, random_layout, reshard_program

ROWS, WHOLE = Layout([2], Shard(0)), Layout([2], Replicate())
T = "tensor<4x4xf32>"
X, Y = np.arange(32, dtype=np.float32).reshape(2, 4, 4)


def function(results, *body):
    """@main(%x, %y), both cut into rows; a result is a value and its dist.updates, or None."""
    values = [value for value, _ in results]
    attributes = [f"{T} {{dist.updates = {n}}}" if n is not None else T for _, n in results]
    return "\n".join(
        [
            f"func.func @main(%x: {T} {{dist.layout = {ROWS}}}, %y: {T} {{dist.layout = {ROWS}}})",
            f"    -> ({', '.join(attributes)}) {{",
            *body,
            f"  return {', '.join(values)} : {', '.join([T] * len(values))}",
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
COLUMN = "tensor<4x1xf32>"
WRITES = [
    f"%column = tensor.extract_slice %y[0, 0] [4, 1] [1, 1] : {T} to {COLUMN}",
    f"%once = tensor.insert_slice %column into %x[0, 1] [4, 1] [1, 1] : {COLUMN} into {T}",
    f"%twice = tensor.insert_slice %column into %once[0, 3] [4, 1] [1, 1] : {COLUMN} into {T}",
]


def written(x, y):
    return np.where([0, 1, 0, 1], y[:, :1], x)


STEPS = {
    "writes": ([("%twice", 0), ("%y", 1)], WRITES, lambda x, y: (written(x, y), y)),
    "read between writes": (
        [("%twice", 0), ("%add", 1)],
        [*WRITES[:2], SUM, WRITES[2]],
        lambda x, y: (written(x, y), x + y),
    ),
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


@pytest.mark.parametrize(("result", "body"), [("%add", [SUM]), ("%twice", WRITES)])
def test_an_update_in_place_needs_no_arena(dist, result, body):
    dist.compile(function([(result, 0)], *body), "--report=report.json")
    ranks = dist.load("report.json")["ranks"]
    assert [row["arena_bytes"] for row in ranks] == [0, 0]


def lowered(rank, signature, *body):
    header = f"module attributes {{dist.rank = {rank}, dist.world = 2}} {{"
    return "\n".join([header, f"func.func @main{signature} {{", *body, "}", "}"])


def run_pair(dist, signature, *body, backend="local"):
    """Runs one hand-written function on two ranks, whose argument 0 is X and Y."""
    for rank, x in enumerate([X, Y]):
        dist.write(f"{rank}.mlir", lowered(rank, signature, *body))
        dist.write(f"arg0.rank{rank}.npy", x)
    dist.tool("dist-compile", "0.mlir", "1.mlir", "-o", "program", "--report=report.json")
    flags = ["--input-shards=.", "--output-shards=."]
    dist.run("program", *flags, backend=backend, ranks=2)


def test_a_transfer_is_awaited_at_its_first_use(dist):
    body = [
        f"%s = dist.allreduce_sum %x group [0, 1] : {T}",
        f"%m = arith.mulf %x, %x : {T}",
        f"%n = dist.allreduce_max %m group [0, 1] : {T}",
        f"%a = arith.addf %s, %s : {T}",
        f"return %a, %n : {T}, {T}",
    ]
    run_pair(dist, f"(%x: {T}) -> ({T}, {T})", *body)
    np.testing.assert_array_equal(dist.load("result0.rank1.npy"), 2 * (X + Y))
    np.testing.assert_array_equal(dist.load("result1.rank0.npy"), Y * Y)
    listing = dist.tool("dist-compile", "0.mlir", "1.mlir", "--listing").stdout.split("rank 1")[0]
    names = re.findall(r"^ +\d+  (wait for \d|dist\.\w+)?", listing, re.MULTILINE)
    assert names == ["dist.allreduce_sum", "", "dist.allreduce_max", "wait for 0", "", "wait for 2"]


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
    source, destination = Layout([2, 2], Partial(), Shard(0)), Layout(np.array([4, 2, 3]), Shard(1))
    dist.compile(reshard_program([5, 7], "i32", (source, destination)), "--report=whole.json")
    for rank in range(5):
        dist.tool("dist-opt", "program.mlir", f"--dist-lower=cur-rank={rank}", "-o", f"{rank}.mlir")
    files = [f"{rank}.mlir" for rank in (3, 1, 4, 0, 2)]
    dist.tool("dist-compile", *files, "-o", "program", "--report", "report.json")
    assert dist.load("report.json") == dist.load("whole.json")
    addends = random_addends(np.random.default_rng(0), [5, 7], "i32", source)
    for rank, piece in source.split(addends).items():
        dist.write(f"arg0.rank{rank}.npy", piece)
    dist.run("program", "--input-shards=.", "--output-shards=.")
    pieces = {rank: dist.load(f"result0.rank{rank}.npy") for rank in destination.ranks}
    np.testing.assert_array_equal(destination.join(pieces, [5, 7]), source.value(addends))


@pytest.mark.parametrize("backend", ["local", "mpi"])
def test_one_end_of_an_exchange_may_finish_before_another_starts(dist, backend):
    whole, half = "tensor<1024x2048xi32>", "tensor<1024x1024xi32>"
    functions = [
        f"""(%x: {whole}) {{
          dist.exchange %x [
            #dist.route<size [1024, 1024], read 0 at [0, 0], to [1]>,
            #dist.route<size [1024, 1024], read 0 at [0, 1024], to [2]>
          ] : ({whole}) -> ()
          return }}""",
        f"""() {{
          %left = dist.recv from 0 : {half}
          dist.send %left to 2 : {half}
          return }}""",
        f"""() -> ({half}, {half}) {{
          %left = dist.recv from 1 : {half}
          %right = dist.recv from 0 : {half}
          return %left, %right : {half}, {half} }}""",
    ]
    files = [
        dist.write(
            f"{rank}.mlir",
            f"module attributes {{dist.rank = {rank}, dist.world = 3}} {{ func.func @main{text} }}",
        )
        for rank, text in enumerate(functions)
    ]
    dist.tool("dist-compile", *files, "-o", "program")
    x = np.arange(1024 * 2048, dtype=np.int32).reshape(1024, 2048)
    flags = ["--input", dist.write("x.npy", x), "--output=left.npy", "--output=right.npy"]
    dist.run("program", *flags, "--timeout=30", backend=backend, ranks=3)
    np.testing.assert_array_equal(np.hstack([dist.load("left.npy"), dist.load("right.npy")]), x)


@pytest.mark.parametrize("backend", ["local", "mpi"])
def test_an_allreduce_overwrites_only_operands_that_die(dist, backend):
    body = [
        f"%a = arith.addf %x, %x : {T}",
        f"%m = arith.mulf %x, %x : {T}",
        f"%s:3 = dist.allreduce_sum %a, %m, %m group [0, 1] : {T}, {T}, {T}",
        f"return %s#2, %s#1, %s#0 : {T}, {T}, {T}",
    ]
    run_pair(dist, f"(%x: {T}) -> ({T}, {T}, {T})", *body, backend=backend)
    found = [dist.load(f"result{index}.rank1.npy") for index in range(3)]
    np.testing.assert_array_equal(found, [X * X + Y * Y, X * X + Y * Y, 2 * (X + Y)])
    row = dist.load("report.json")["ranks"][0]
    assert row["arena_bytes"] - row["staging_bytes"] == X.nbytes


def test_the_sources_of_sends_do_not_pile_up(dist):
    sender, receiver = [], []
    for i in range(20):
        sender.append(f"%c{i} = arith.constant dense<{i}.5> : {T}")
        sender += [f"%v{i} = arith.addf %x, %c{i} : {T}", f"dist.send %v{i} to 1 : {T}"]
        receiver.append(f"%v{i} = dist.recv from 0 : {T}")
    dist.write("0.mlir", lowered(0, f"(%x: {T})", *sender, "return"))
    dist.write("1.mlir", lowered(1, "()", *receiver, "return"))
    dist.tool("dist-compile", "0.mlir", "1.mlir", "--report=report.json")
    assert dist.load("report.json")["ranks"][0]["arena_bytes"] == 2 * X.nbytes


@pytest.mark.parametrize("seed", range(12))
def test_random_graphs_of_reshards_and_arithmetic(dist, seed):
    """Values fan out, die and are returned at random, under a small scratch limit."""
    rng = np.random.default_rng(seed)
    dynamic, backend = seed % 2, "mpi" if seed % 4 < 2 else "local"
    shape = [int(size) for size in rng.integers(1, 24, 3)]
    t = f"tensor<{shape[0]}x{shape[1]}x{'?' if dynamic else shape[2]}xi32>"

    def pin():
        while set((layout := random_layout(rng, 2, "i32", 4)).kinds) - {"sum"}:
            pass
        return layout

    inputs = list(rng.integers(-99, 99, [3, *shape], np.int32))
    values, body = dict(zip(["%0", "%1", "%2"], inputs, strict=True)), []
    arguments = ", ".join(
        f"{name}: {t} {{dist.layout = {Layout([4], Shard(0))}}}" for name in values
    )
    for index in range(3, 24):
        one, other = rng.choice(list(values)[-6:], 2)
        if rng.random() < 0.6:
            body.append(f"%{index} = dist.reshard {one} : {t} to {pin()}")
            values[f"%{index}"] = values[one]
        else:
            body.append(f"%{index} = arith.subi {one}, {other} : {t}")
            values[f"%{index}"] = values[one] - values[other]
    returned = ["%23", *rng.choice(list(values), 4)]
    types = ", ".join([t] * len(returned))
    lines = [f"func.func @main({arguments}) -> ({types}) {{", *body]
    source = "\n".join([*lines, f"return {', '.join(returned)} : {types}", "}"])
    found = dist.evaluate(source, inputs, "--max-scratch=1024", results=5, backend=backend, ranks=4)
    np.testing.assert_array_equal(found, [values[name] for name in returned])
    assert all(row["scratch_bytes"] <= 1024 for row in dist.load("stats.json")["ranks"])
