"""--save-shards writes each rank's named pieces, and --params reads them under any layout."""

import json
import shutil

import numpy as np
import pytest
import safetensors
from harness import mpirun
from oracle import DTYPES, Layout, Partial, Shard, random_addends, random_bits, random_layout
from programs import ALONE, COLUMNS, ROWS, state_dict, training
from safetensors.numpy import load_file, save

MATRIX = np.arange(24, dtype=np.float32).reshape(6, 4)
PAIR = {"a": MATRIX, "b": -MATRIX}


def shard(number, folder="s"):
    return f"{folder}/model-rank-{number}-part-0.safetensors"


def described(path):
    with safetensors.safe_open(path, "np") as file:
        return json.loads(file.metadata()["dist.shards"])


def save_shards(dist, tensors, layout, folder="s", backend="local", ranks=1):
    dist.require(backend, ranks)
    dist.write("whole.st", save(tensors))
    program = dist.compile(state_dict(tensors, layout), backend=backend)
    dist.run(program, "--params=whole.st", "--save-shards", folder, backend=backend, ranks=ranks)


def read_back(dist, tensors, layout=ALONE, path="s", status=0, backend="local", ranks=1):
    program = dist.compile(state_dict(tensors, layout), backend=backend)
    flags = ["--params", path, "--save-params=got.st"]
    done = dist.run(program, *flags, status=status, backend=backend, ranks=ranks)
    return done.stderr if status else load_file(dist.folder / "got.st")


def test_files_hold_named_pieces_in_mesh_order(dist, backend):
    """Rank 0 holds nothing, and rank 2 is on the second mesh only."""
    layouts = {"a": Layout(np.array([3, 1]), Shard(1)), "b": Layout(np.array([2, 3]), Shard(0))}
    save_shards(dist, PAIR, layouts.get, backend=backend, ranks=4)
    assert [name for name in dist.files() if name.startswith("s/")] == [shard(i) for i in range(3)]
    files = [load_file(dist.folder / shard(i)) for i in range(3)]
    np.testing.assert_equal(
        files, [{"a": MATRIX[:, :2], "b": -MATRIX[3:]}, {"a": MATRIX[:, 2:]}, {"b": -MATRIX[:3]}]
    )
    description = described(dist.folder / shard(1))
    box = {"offset": [0, 2], "size": [6, 2], "at": [0, 0]}
    tensors = {"a": {"shape": [6, 4], "boxes": [box]}}
    del description["digest"]
    assert description == {"version": 1, "file": 1, "files": 3, "tensors": tensors}
    np.testing.assert_equal(read_back(dist, PAIR, ROWS, backend=backend, ranks=2), PAIR)

    save_shards(dist, PAIR, layouts.get, "local")
    for i in range(3):
        assert (dist.folder / shard(i)).read_bytes() == (
            dist.folder / shard(i, "local")
        ).read_bytes()


@pytest.mark.parametrize("seed", range(3))
def test_any_layout_reads_any_other(dist, seed):
    """The pieces go in as --input-shards, so that the terms of a partial tensor all differ."""
    rng = np.random.default_rng(seed)
    tensors, before, after = {}, {}, {}
    for i, element in enumerate([*DTYPES] * 4):
        name, shape = f"t{i}", rng.integers(0 if i % 7 == 0 else 1, 9, rng.integers(4))
        before[name], after[name] = (random_layout(rng, len(shape), element, 8) for _ in range(2))
        addends = random_addends(rng, shape, element, before[name])
        tensors[name] = before[name].value(addends).astype(DTYPES[element])
        for rank, piece in before[name].split(addends).items():
            dist.write(f"in/arg{i}.rank{rank}.npy", piece)
    source = dist.write("save.mlir", state_dict(tensors, before.get))
    dist.run(source, "--input-shards=in", "--save-shards=s")
    got = read_back(dist, tensors, after.get)
    for name, x in tensors.items():
        np.testing.assert_array_equal(got[name], x, f"{before[name]} to {after[name]}", strict=True)


def test_large_pieces_are_reduced_and_widened(dist):
    x = np.random.default_rng(0).integers(-99, 99, (3, 200_001)).astype(np.float16)
    layouts = {"whole": COLUMNS, "partial": Layout([2, 2], Partial("avg"), Shard(1))}
    save_shards(dist, dict.fromkeys(layouts, x), layouts.get)
    for dtype in (np.float16, np.float32):
        wanted = dict.fromkeys(layouts, x.astype(dtype))
        np.testing.assert_equal(read_back(dist, wanted, ROWS), wanted)


def test_dynamic_sizes_are_saved_and_found(dist):
    text = state_dict({"a": MATRIX}, COLUMNS).replace("6x4", "?x4")
    program = dist.compile(text)
    dist.run(program, "--input", dist.write("x.npy", MATRIX[:5]), "--save-shards=s")
    dist.run(program, "--params=s", "--output=y.npy")
    np.testing.assert_array_equal(dist.load("y.npy"), MATRIX[:5])


def write_rows(dist, runs_of_files, **changes):
    """Shards of MATRIX in which each piece is several runs of rows, which no layout gives yet."""
    for number, runs in enumerate(runs_of_files):
        starts = np.cumsum([0] + [end - start for start, end in runs]).tolist()
        boxes = [
            {"offset": [start, 0], "size": [end - start, 4], "at": [at, 0]} | changes
            for (start, end), at in zip(runs, starts, strict=False)
        ]
        description = {"version": 1, "file": number, "files": len(runs_of_files), "digest": "0"}
        description["tensors"] = {"a": {"shape": [6, 4], "boxes": boxes}}
        piece = np.concatenate([MATRIX[start:end] for start, end in runs])
        dist.write(shard(number), save({"a": piece}, {"dist.shards": json.dumps(description)}))


def test_a_piece_may_be_several_boxes_that_overlap_others(dist):
    write_rows(dist, [[(5, 6), (0, 1), (2, 4)], [(1, 3), (3, 5)]])
    np.testing.assert_equal(read_back(dist, {"a": MATRIX}, COLUMNS), {"a": MATRIX})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, "no file that was read holds its [3:4, 0:4]"),
        ({"at": [1, 0]}, 'tensor "a": a box reaches beyond the piece or the tensor in dim 0'),
        ({"offset": [0, 2**63 - 1]}, "a box reaches beyond the piece or the tensor in dim 1"),
        ({"size": [1]}, "a box needs an offset, a size and an at, of 2 numbers each"),
    ],
)
def test_boxes_that_do_not_make_the_tensor(dist, changes, message):
    """The first case has enough elements, and still a gap."""
    write_rows(dist, [[(0, 3)], [(2, 3), (4, 6)]], **changes)
    assert message in read_back(dist, {"a": MATRIX}, status=1)


@pytest.mark.parametrize("backend", ["local", "mpi"])
@pytest.mark.parametrize("number", [0, 1])
def test_a_missing_file_is_named(dist, backend, number):
    save_shards(dist, PAIR, ROWS)
    (dist.folder / shard(number)).unlink()
    message = read_back(dist, PAIR, COLUMNS, status=1, backend=backend, ranks=2)
    assert f"--params lacks the shard {shard(number)}" in message


def test_files_of_two_saves_do_not_mix(dist):
    save_shards(dist, PAIR, ROWS)
    save_shards(dist, PAIR | {"b": MATRIX}, ROWS, "later")
    shutil.copy(dist.folder / shard(1, "later"), dist.folder / "s")
    assert "are from different saves" in read_back(dist, PAIR, status=1)
    dist.write(shard(1), save(PAIR))
    assert "was not written by --save-shards" in read_back(dist, PAIR, status=1)


def test_one_file_stands_for_its_save(dist):
    save_shards(dist, PAIR, ROWS)
    dist.write("s/model.safetensors", save(PAIR))
    assert "has both model.safetensors and model-rank-0" in read_back(dist, PAIR, status=1)
    np.testing.assert_equal(read_back(dist, PAIR, path=shard(1)), PAIR)


def test_each_host_needs_only_its_own_files(dist):
    dist.require("mpi", 2)
    stage = Layout(np.array([1]), Shard(0))
    text = state_dict(PAIR, {"a": COLUMNS, "b": stage}.get)
    program, whole = dist.compile(text), dist.write("whole.st", save(PAIR))

    def run_apart(*flags):
        command = dist.run_command(program, *flags, backend="mpi")
        first, second = (["-n", 1, "-wdir", dist.folder / host, *command] for host in "AB")
        dist.start(*mpirun(), *first, ":", *second, backend="mpi").finish()

    for host in "AB":
        (dist.folder / host).mkdir()
    run_apart("--params", whole, "--save-shards=s")
    assert [name for name in dist.files() if "/s/" in name] == [shard(0, "A/s"), shard(1, "B/s")]
    run_apart("--params=s", "--save-params=got.st")
    np.testing.assert_equal(load_file(dist.folder / "A/got.st"), PAIR)


@pytest.mark.parametrize("backend", ["local", "mpi"])
def test_training_goes_on_in_place_on_fewer_ranks(dist, backend):
    ones = np.ones((5, 6), np.float32)
    dist.write("w.st", save({"w": ones}))
    dist.write("rate.st", save({"rate": ones}))
    flags = ["--params=rate.st", "--steps=2", "--save-shards=s"]
    dist.run(dist.compile(training(4)), "--params=w.st", *flags)
    dist.run(dist.compile(training(2, dim=1)), "--params=s", *flags, backend=backend, ranks=2)
    assert [name for name in dist.files() if name.startswith("s/")] == [shard(0), shard(1)]
    expected = {"w": ones * 5, "loss": np.float32(150)}
    np.testing.assert_equal(read_back(dist, expected), expected)


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--save-shards=s", f'would replace {shard(0)} and lose "b"'),
        (f"--save-params={shard(1)}", "would replace an input, one of the files of a checkpoint"),
    ],
)
def test_no_saved_tensor_is_lost(dist, flag, message):
    save_shards(dist, PAIR, ROWS)
    program = dist.write("p.mlir", state_dict({"a": MATRIX}))
    assert message in dist.run(program, "--params=s", flag, status=1).stderr
    np.testing.assert_equal(read_back(dist, PAIR), PAIR)


def test_pieces_are_aligned(dist):
    rng = np.random.default_rng(0)
    save_shards(dist, {t: random_bits(rng, (5, 1), t) for t in reversed(DTYPES)}, ROWS)
    content = (dist.folder / shard(0)).read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    index = json.loads(content[8:start])
    for element, dtype in DTYPES.items():
        assert (start + index[element]["data_offsets"][0]) % np.dtype(dtype).itemsize == 0
