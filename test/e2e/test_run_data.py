"""How data gets into and out of dist-run: .npy, shards, safetensors, random values and steps."""

import re

import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy
from harness import process_status
from oracle import DTYPES, Layout, Partial, Replicate, Shard, random_bits, reshard_program
from programs import COLUMNS, ROWS, rows_to_columns, training

MATRIX = np.arange(24, dtype=np.float32).reshape(6, 4)


def named(layouts, tensor="tensor<6x4xf32>"):
    """Returns its arguments, which are named and laid out by the dict; "" is no name."""
    arguments = [
        f"%x{i}: {tensor} {{dist.layout = {layout}" + (f', dist.name = "{name}"}}' if name else "}")
        for i, (name, layout) in enumerate(layouts.items())
    ]
    values = ", ".join(f"%x{i}" for i in range(len(layouts)))
    types = ", ".join([tensor] * len(layouts))
    return f"func.func @main({', '.join(arguments)}) -> ({types}) {{ return {values} : {types} }}"


@pytest.mark.parametrize("element", DTYPES)
def test_every_npy_form_gives_the_same_result(dist, element):
    x = random_bits(np.random.default_rng(0), (5, 3, 4), element)
    swapped = x if element == "bf16" else x.byteswap().view(x.dtype.newbyteorder(">"))
    forms = [(x, 1), (x, 2), (x, 3), (np.asfortranarray(x), 1), (np.asfortranarray(swapped), 3)]
    for i, (array, version) in enumerate(forms):
        with (dist.folder / f"x{i}.npy").open("wb") as file:
            np.lib.format.write_array(file, array, (version, 0))
    moves = [(Layout([2, 2], Shard(0), Shard(2)), COLUMNS)] * len(forms)
    flags = [
        f"--{way}={name}{i}.npy"
        for way, name in [("input", "x"), ("output", "y")]
        for i in range(5)
    ]
    dist.run(dist.write("p.mlir", reshard_program(x.shape, element, *moves)), *flags)
    for i in range(len(forms)):
        y = dist.load(f"y{i}.npy")
        assert (y.dtype, y.shape, y.tobytes()) == (x.dtype, x.shape, x.tobytes())


def test_whole_tensors_cross_partial_layouts(dist, backend):
    """Larger than a slab, in which whole tensors travel to rank 0."""
    x = np.random.default_rng(0).integers(-99, 99, (3, 600_001)).astype(np.float32)
    layouts = [
        Layout([2, 2], Partial("sum"), Partial("avg")),
        Layout([2, 2], Shard(1), Partial("prod")),
        Layout(np.array([3, 1]), Partial("max")),
    ]
    moves = zip(layouts, layouts[1:] + layouts[:1], strict=True)
    program = reshard_program(x.shape, "f32", *moves)
    for y in dist.evaluate(program, [x] * 3, results=3, backend=backend, ranks=4):
        np.testing.assert_array_equal(y, x)


def test_pipes_carry_tensors(dist):
    program = dist.compile(rows_to_columns())
    saved = dist.write("x.npy", MATRIX).read_bytes()
    with (dist.folder / "y.npy").open("wb") as file:
        dist.run(program, "--input=-", "--output=/dev/stdout", stdin=saved, stdout=file)
    np.testing.assert_array_equal(dist.load("y.npy"), MATRIX)


def test_sources_mix(dist, backend):
    """Names first, then shards, then --input in order, then random values."""
    program = named({"é": COLUMNS, "": ROWS, "sharded": ROWS, "b": ROWS, "missing": ROWS})
    safetensors.numpy.save_file({"é": MATRIX, "unused": np.ones(3)}, dist.folder / "a.safetensors")
    safetensors.numpy.save_file({"b": MATRIX + 3}, dist.folder / "b.safetensors")
    for rank, piece in ROWS.split(MATRIX + 2).items():
        dist.write(f"in/arg2.rank{rank}.npy", piece)
    flags = ["--params=a.safetensors", "--params=b.safetensors", "--input-shards=in"]
    *fed, random = dist.evaluate(
        program,
        [MATRIX + 1],
        results=5,
        run_flags=[*flags, "--random-inputs"],
        backend=backend,
        ranks=2,
    )
    np.testing.assert_array_equal(fed, [MATRIX + i for i in range(4)])
    assert len(np.unique(random)) == random.size


def test_params_in_bf16(dist):
    w = MATRIX.astype(ml_dtypes.bfloat16)
    safetensors.numpy.save_file({"w": w}, dist.folder / "w.safetensors")
    program = named({"w": COLUMNS}, "tensor<6x4xbf16>")
    [y] = dist.evaluate(program, [], run_flags=["--params=w.safetensors"])
    assert y.tobytes() == w.tobytes()


def test_a_rank_holds_only_its_part_of_the_params(dist):
    if dist.sanitized:
        pytest.skip("sanitizers add memory")
    safetensors.numpy.save_file({"w": np.ones((8192, 8192), np.float32)}, dist.folder / "w.st")
    layout = Layout([4], Shard(1))
    program = dist.compile(f"""func.func @main(%w: tensor<8192x8192xf32>
        {{dist.name = "w", dist.layout = {layout}}}, %x: tensor<f32>) -> tensor<f32> {{
        return %x : tensor<f32> }}""")
    flags = ["--params=w.st", "--random-inputs", "--print", "--steps=2000000000"]
    job = dist.start_run(program, *flags, backend="mpi", ranks=4)
    assert job.process.stdout.readline().startswith(b"step 1")
    piece_kib = 8192 * 2048 * 4 // 1024
    for rank in range(4):
        assert piece_kib < process_status(job.rank_process(rank), "VmHWM") < 1.5 * piece_kib
    (dist.folder / "w.st").unlink()


@pytest.mark.parametrize("element", ["f32", "bf16", "i64", "i1"])
def test_random_values_do_not_depend_on_the_layout(dist, element):
    def draw(layout, *flags, **where):
        program = reshard_program((30, 20), element, (layout, layout), (layout, layout))
        return dist.evaluate(program, [], results=2, run_flags=["--random-inputs", *flags], **where)

    x, other_argument = draw(Layout([1], Replicate()))
    layout = Layout([2, 3, 2], Replicate(), Shard(1), Partial("any" if element == "i1" else "sum"))
    assert draw(layout, "--output-shards=out")[0].tobytes() == x.tobytes()
    layout.join({rank: dist.load(f"out/result0.rank{rank}.npy") for rank in layout.ranks}, x.shape)
    assert x.tobytes() not in (other_argument.tobytes(), draw(ROWS, "--seed=1")[0].tobytes())
    values = x.astype(float)
    assert (values.min(), values.max()) == pytest.approx((-1 if "f" in element else 0, 1), abs=0.05)
    assert draw(COLUMNS, backend="mpi", ranks=2)[0].tobytes() == x.tobytes()


def test_dynamic_sizes_come_from_the_files(dist, backend):
    """Rank 0 holds nothing of the argument, and still writes the whole result."""
    source = Layout(np.array([2, 1]), Shard(1))
    dist.require(backend, 3)
    program = dist.compile(reshard_program(("?", 4), "f32", (source, COLUMNS)), backend=backend)
    for rank, piece in source.split(MATRIX[:5]).items():
        dist.write(f"in/arg0.rank{rank}.npy", piece)
    dist.write("x.npy", MATRIX[:0])
    for flag, rows in [("--input-shards=in", 5), ("--input=x.npy", 0)]:
        dist.run(program, flag, "--output=y.npy", backend=backend, ranks=3)
        np.testing.assert_array_equal(dist.load("y.npy"), MATRIX[:rows])


@pytest.mark.parametrize(
    ("flags", "rows"), [([], 1), (["--input=x.npy"], 6), (["--input=x.npy", "--dynamic-size=9"], 9)]
)
def test_dynamic_sizes_of_random_arguments(dist, flags, rows):
    dist.write("x.npy", MATRIX)
    program = named({"a": COLUMNS, "b": COLUMNS}, "tensor<?x4xf32>")
    _, y = dist.evaluate(program, [], results=2, run_flags=["--random-inputs", *flags])
    assert y.shape == (rows, 4)


@pytest.fixture
def start(dist):
    weights = {
        "w": np.arange(30, dtype=np.float32).reshape(5, 6),
        "rate": np.full((5, 6), 0.5, "f"),
    }
    safetensors.numpy.save_file(weights, dist.folder / "start.safetensors")
    return weights


# The stand-in runs no kernels.
@pytest.mark.parametrize("backend", ["local", "mpi", "gpu"])
def test_steps_continue_from_a_checkpoint_under_another_layout(dist, start, backend):
    first = dist.compile(training(2), name="first")
    dist.run(first, "--params=start.safetensors", "--steps=3", "--save-params=three.safetensors")
    second = dist.compile(training(4, dim=1), name="second", backend=backend)
    flags = [
        "--params=three.safetensors",
        "--steps=2",
        "--print",
        "--save-params=three.safetensors",
    ]
    printed = dist.run(second, *flags, backend=backend, ranks=4).stdout
    assert printed == "step 1: loss = 495\nstep 2: loss = 510\n"
    saved = safetensors.numpy.load_file(dist.folder / "three.safetensors")
    np.testing.assert_equal(saved, start | {"w": start["w"] + 2.5, "loss": np.float32(510)})


@pytest.mark.parametrize(
    ("flags", "steps"), [(["--repeat=3"], 1), (["--repeat=3", "--steps=4"], 4)]
)
def test_repeats_start_from_the_same_inputs(dist, start, flags, steps):
    flags = ["--params=start.safetensors", *flags]
    _, w = dist.evaluate(training(3), [], results=2, run_flags=flags)
    np.testing.assert_array_equal(w, start["w"] + 0.5 * steps)
    assert dist.load("stats.json")["timed_calls"] == 3 * steps


def test_print_shows_values_exactly(dist):
    x = np.array([[0.1, 1 / 3], [-1e30, np.inf]], np.float32)
    program = dist.write("p.mlir", rows_to_columns((2, 2)))
    printed = dist.run(program, "--input", dist.write("x.npy", x), "--print").stdout
    assert printed == "result0 = [[0.1, 0.33333334], [-1e+30, inf]]\n"


def test_stats_and_trace_cover_all_ranks(dist, backend):
    dist.require(backend, 3)
    source = dist.write(
        'a "modèle".mlir',
        reshard_program((6, 4), "f32", (Layout([3], Shard(0)), Layout([3], Replicate()))),
    )
    flags = ["--random-inputs", "--repeat=5", "--stats=stats.json", "--trace=trace.json"]
    dist.run(source, *flags, "--report=report.json", backend=backend, ranks=3)

    stats = dist.load("stats.json")
    assert 0 < stats["min_us"] <= stats["median_us"] <= stats["max_us"]
    assert re.search(r'"median_us": \d+\.\d{3},', (dist.folder / "stats.json").read_text())
    for ranks in (stats["ranks"], dist.load("report.json")["ranks"]):
        rows = [(r["rank"], r["sent_bytes"], r["received_bytes"], r["ops"]) for r in ranks]
        assert rows == [(rank, 64, 64, {"dist.allgather": 1}) for rank in range(3)]

    events = dist.load("trace.json")["traceEvents"]
    titles = [event["args"]["name"] for event in events if event["name"] == "process_name"]
    assert titles == ["rank 0", "rank 1", "rank 2"]
    transfers = [event for event in events if event.get("cat") == "transfer"]
    assert [event["pid"] for event in transfers] == [0, 1, 2]
    for event in transfers:
        assert (event["name"], event["ph"], event["args"]["sent_bytes"]) == (
            "dist.allgather",
            "X",
            64,
        )
        assert 0 <= event["ts"] <= event["ts"] + event["dur"] <= stats["max_us"]
        assert {*event["args"]["peers"], event["pid"]} == {0, 1, 2}
        assert 'a "modèle".mlir:3' in event["args"]["location"]
