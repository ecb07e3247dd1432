"""--params reads checkpoints as people save them, and --save-params loses nothing of them."""

import io
import itertools
import json
import resource
import zipfile

import ml_dtypes
import numpy as np
import pytest
import safetensors
from oracle import DTYPES, is_float, random_bits
from programs import ALONE, COLUMNS, state_dict, training
from safetensors.numpy import load_file, save

MATRIX = np.arange(24, dtype=np.float32).reshape(6, 4)
EMBEDDING, NORM, HEAD = "model.embed_tokens.weight", "model.norm.weight", "lm_head.weight"
STORED = {EMBEDDING: MATRIX, NORM: -MATRIX}
MODEL = STORED | {HEAD: MATRIX}
INDEX = "model.safetensors.index.json"
PARTS = [f"model-0000{i}-of-00002.safetensors" for i in (1, 2)]
CONFIG = {"model_type": "llama", "tie_word_embeddings": True, "transformers_version": "5.0.0"}
ONE_FILE = {"model.safetensors": save(STORED), "config.json": json.dumps(CONFIG)}
TWO_FILES = {
    PARTS[0]: save({EMBEDDING: MATRIX}),
    PARTS[1]: save({NORM: -MATRIX}),
    INDEX: json.dumps({"weight_map": dict(zip(STORED, PARTS, strict=True))}),
    "config.json": json.dumps(CONFIG),
}


def npz(tensors, write=np.savez):
    stream = io.BytesIO()
    write(stream, **tensors)
    return stream.getvalue()


def write_folder(dist, files, folder="m"):
    for name, content in files.items():
        if content is not None:
            dist.write(f"{folder}/{name}", content)


def loaded(dist, tensors, *flags, layout=COLUMNS, backend="local"):
    """What a program gets that asks for tensors of those names and types."""
    dist.require(backend, 2)
    program = dist.compile(state_dict(tensors, layout), backend=backend)
    done = dist.run(program, *flags, "--save-params=got.st", backend=backend, ranks=2)
    return load_file(dist.folder / "got.st"), done.stderr


def refusal(dist, tensors, *flags):
    program = dist.write("p.mlir", state_dict(tensors))
    return dist.run(program, *flags, status=1).stderr


def assert_same(got, expected):
    def bits(tensors):
        return {name: (x.dtype, x.shape, x.tobytes()) for name, x in tensors.items()}

    assert bits(got) == bits(expected)


def metadata(path):
    with safetensors.safe_open(path, "np") as file:
        return file.metadata()


def config(**changes):
    kept = {key: value for key, value in (CONFIG | changes).items() if value is not None}
    return {"config.json": json.dumps(kept)}


FORMS = {
    "folder": (ONE_FILE, "m"),
    "file in a folder": (ONE_FILE, "m/model.safetensors"),
    "folder with an index": (TWO_FILES | {"consolidated.safetensors": save(STORED)}, "m/"),
    "index": (TWO_FILES, f"m/{INDEX}"),
    "index that decides": (TWO_FILES | {PARTS[0]: save(STORED | {NORM: MATRIX})}, "m"),
    "no index": (TWO_FILES | {INDEX: None, "._model.safetensors": "AppleDouble"}, "m"),
    "notepad": (TWO_FILES | {INDEX: "\ufeff" + TWO_FILES[INDEX] + "\r\n"}, "m"),
    "infinite limit": (ONE_FILE | config(limit=[-np.inf, np.nan, 10**30], a='"NaN'), "m"),
    "tied by default": (ONE_FILE | config(tie_word_embeddings=None, transformers_version="4"), "m"),
    "tied text model": (
        ONE_FILE | config(tie_word_embeddings=None, text_config={"tie_word_embeddings": True}),
        "m",
    ),
    "tied decoder": (
        ONE_FILE | config(tie_word_embeddings=None, decoder={"tie_word_embeddings": True}),
        "m",
    ),
    "head kept": (ONE_FILE | {"model.safetensors": save({HEAD: MATRIX, NORM: -MATRIX})}, "m"),
    "alias": ({"w.st": save(STORED, {HEAD: EMBEDDING})}, "m/w.st"),
    "npz": ({"w.npz": npz(MODEL | {"records": np.zeros(3, "f4,i4")})}, "m/w.npz"),
    "compressed npz": ({"w": npz(MODEL, np.savez_compressed)}, "m/w"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_weights(dist, form):
    files, path = FORMS[form]
    write_folder(dist, files)
    got, messages = loaded(dist, MODEL, "--params", path)
    assert_same(got, MODEL)
    assert not messages


def test_a_folder_of_links_as_in_the_hubs_cache(dist, backend):
    (dist.folder / "snapshot").mkdir()
    for number, (name, content) in enumerate(TWO_FILES.items()):
        dist.write(f"blobs/{number}", content)
        (dist.folder / "snapshot" / name).symlink_to(f"../blobs/{number}")
    wider = {name: x.astype(np.float64) for name, x in MODEL.items()}
    assert_same(loaded(dist, wider, "--params=snapshot", backend=backend)[0], wider)


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
def test_npz_arrays_of_any_type_and_order(dist, write):
    rng = np.random.default_rng(0)
    tensors = {f"a/{element}.npy": random_bits(rng, (5, 3), element) for element in DTYPES}
    tensors["é"] = random_bits(rng, (300, 301), "i32")
    turned = np.asfortranarray(tensors["é"]).astype(">i4")
    content = npz(tensors | {"é": turned}, write)
    program = dist.write("p.mlir", state_dict(tensors, COLUMNS))
    dist.run(program, "--params=-", "--save-params=got.st", stdin=content)
    assert_same(load_file(dist.folder / "got.st"), tensors)


def torch_archive():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("model/data.pkl", "")
    return stream.getvalue()


NO_HEAD = f'("{HEAD}"), tensor<6x4xf32>, has no value: --params has no tensor of that name'
BAD_FOLDERS = {
    "missing part": (TWO_FILES | {PARTS[1]: None}, f"cannot read m/{PARTS[1]}: No such file"),
    "cut part": (TWO_FILES | {PARTS[1]: TWO_FILES[PARTS[1]][:-1]}, f"m/{PARTS[1]}: tensor"),
    "wrong part": (TWO_FILES | {PARTS[1]: save({"x": MATRIX})}, f'puts "{NORM}" in {PARTS[1]}'),
    "cut index": (TWO_FILES | {INDEX: '{\n"weight_map":'}, f"m/{INDEX}:2:13: not JSON"),
    "no map": (TWO_FILES | {INDEX: "[]"}, "it has no weight_map"),
    "stale file": (TWO_FILES | ONE_FILE, f"has both {INDEX} and model.safetensors"),
    "twice": ({"a.safetensors": save(MODEL), "b.safetensors": save(MODEL)}, "is in both m/a."),
    "pickle": ({"pytorch_model.bin": torch_archive()}, "only a pickle, pytorch_model.bin"),
    "empty": (config(), "m/ has no .safetensors file"),
    "untied": (ONE_FILE | config(tie_word_embeddings=False), NO_HEAD),
    "untied by default": (ONE_FILE | config(tie_word_embeddings=None), NO_HEAD),
    "no config": (ONE_FILE | {"config.json": None}, NO_HEAD),
    "another config": (ONE_FILE | {"config.json": "{}"}, NO_HEAD),
    "cut config": (ONE_FILE | {"config.json": "{"}, "m/config.json:1:1: not JSON"),
    "two embeddings": (
        ONE_FILE | {"model.safetensors": save(STORED | {"audio.embed_tokens.weight": MATRIX})},
        NO_HEAD,
    ),
}


@pytest.mark.parametrize("name", BAD_FOLDERS)
def test_bad_folders(dist, name):
    files, message = BAD_FOLDERS[name]
    write_folder(dist, files)
    assert message in refusal(dist, MODEL, "--params=m")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npz(MODEL)[:-30], "cannot read w.npz as a .npz file: it is truncated"),
        (npz(MODEL).replace(MATRIX.tobytes(), bytes(96)), f"w.npz({EMBEDDING}.npy): CRC error"),
        (npz(MODEL | {NORM: MATRIX.T}), "but w.npz holds tensor<4x6xf32>"),
        (torch_archive(), "as torch.save writes"),
    ],
    ids=["truncated", "damaged", "shape", "torch"],
)
def test_bad_npz(dist, content, message):
    dist.write("w.npz", content)
    assert message in refusal(dist, MODEL, "--params=w.npz")


def test_a_head_is_tied_within_its_own_model_only(dist):
    write_folder(dist, ONE_FILE)
    assert "has no value" in refusal(dist, STORED | {f"draft.{HEAD}": MATRIX}, "--params=m")


def test_a_head_stands_in_for_one_embedding_only(dist):
    write_folder(dist, ONE_FILE | {"model.safetensors": save(MODEL)})
    wanted = MODEL | {"audio.embed_tokens.weight": MATRIX}
    assert "has no value" in refusal(dist, wanted, "--params=m")


def test_an_input_for_a_tied_weight_comes_first(dist):
    write_folder(dist, ONE_FILE)
    got, _ = loaded(dist, MODEL, "--params=m", "--input", dist.write("x.npy", MATRIX + 1))
    assert_same(got, STORED | {HEAD: MATRIX + 1})


@pytest.mark.parametrize("backend", ["local", "mpi"])
def test_each_weight_that_becomes_random_is_named(dist, backend):
    dist.write("w.st", save({NORM: MATRIX}))
    _, messages = loaded(dist, MODEL, "--params=w.st", "--random-inputs", backend=backend)
    assert messages.splitlines() == [
        f'dist-run: warning: --params has no "{EMBEDDING}", so argument 0 is random',
        f'dist-run: warning: --params has no "{HEAD}", so argument 2 is random',
    ]
    assert not loaded(dist, MODEL, "--random-inputs")[1]


FLOATS = [element for element in DTYPES if is_float(element)]
INTEGERS = ["i64", "i32", "i16", "i8", "ui8", "i1"]
WIDER = {
    "f32": "f64",
    "f16": "f32 f64",
    "bf16": "f32 f64",
    "i32": "i64 f64",
    "i16": "i32 i64",
    "i8": "i16 i32 i64 f16 bf16 f32 f64",
    "ui8": "i16 i32 i64 f16 bf16 f32 f64",
    "i1": "i8 ui8 i16 i32 i64 f16 bf16 f32 f64",
}
EXACT = [(stored, wanted) for stored in WIDER for wanted in WIDER[stored].split()]
REFUSED = [*itertools.product(FLOATS, INTEGERS), ("i16", "f16"), ("i16", "bf16")]
CAST = [pair for pair in itertools.permutations(DTYPES, 2) if pair not in EXACT + REFUSED]


def convert(dist, pairs, draw, *flags):
    """Loads what `draw` gives for each pair of types, and compares that with NumPy's casts."""
    stored = {f"{source} {target}": draw(source, target) for source, target in pairs}
    with np.errstate(all="ignore"):
        expected = {name: x.astype(DTYPES[name.split()[1]]) for name, x in stored.items()}
        dist.write("w.st", save(stored))
        got, messages = loaded(dist, expected, "--params=w.st", *flags)
        for name, x in expected.items():
            numbers = ~np.isnan(x.astype(float))
            assert got[name][numbers].tobytes() == x[numbers].tobytes(), name
            assert np.isnan(got[name][~numbers].astype(float)).all(), name
    return messages


def test_widening_is_exact(dist):
    def draw(source, _):
        if source in ("f16", "bf16"):  # every value, and more than one slab on each rank
            return np.tile(np.arange(1 << 16, dtype=np.uint16), (5, 1)).view(DTYPES[source])
        return random_bits(np.random.default_rng(0), (30, 31), source)

    messages = convert(dist, EXACT, draw)
    assert 'w.st holds "i8 f32" as i8, which becomes f32 with no scale applied' in messages
    assert "f16 f32" not in messages and "i32 i64" not in messages


def test_casts_round_as_numpy_does(dist):
    def draw(source, target):
        x = random_bits(np.random.default_rng(0), (30, 31), source)
        if target in INTEGERS:
            return x & 1 if target == "i1" else (x & 127).astype(x.dtype)
        # ml_dtypes rounds to bf16 by way of f32.
        with np.errstate(all="ignore"):
            through = source == "f64" and target == "bf16"
            return x.astype(np.float32).astype(x.dtype) if through else x

    messages = convert(dist, CAST, draw, "--cast-params")
    assert '("f32 f16") has values too large for f16, which become infinite' in messages
    assert "f16 bf16" not in messages.replace("bf16 f16", "")


def test_f32_rounds_to_bf16_around_every_tie(dist):
    high = np.arange(1 << 16, dtype=np.uint32)[:, None] << 16
    x = (high | np.array([0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF], np.uint32)).view(np.float32)
    assert "too large for bf16" in convert(dist, [("f32", "bf16")], lambda *_: x, "--cast-params")
    assert not convert(dist, [("f32", "bf16")], lambda *_: x[:, :3].copy(), "--cast-params")


def test_a_cast_rounds_once(dist):
    above_a_tie = {"a": np.array(2**60 + 2**36 + 1), "b": np.array(1 + 2**-8 + 2**-40)}
    dist.write("w.st", save(above_a_tie))
    expected = {
        "a": np.array(2**60 + 2**37, np.float32),
        "b": np.array(1 + 2**-7, ml_dtypes.bfloat16),
    }
    assert_same(loaded(dist, expected, "--params=w.st", "--cast-params", layout=ALONE)[0], expected)


def test_nothing_rounds_unasked(dist):
    for target in DTYPES:
        program = dist.compile(state_dict({"w": np.zeros(2, DTYPES[target])}))
        for source in [source for source, wanted in CAST + REFUSED if wanted == target]:
            dist.write("w.st", save({"w": np.zeros(2, DTYPES[source])}))
            message = dist.run(program, "--params=w.st", status=1).stderr
            assert ("--cast-params" in message) == ((source, target) in CAST)
            dist.run(program, "--params=w.st", "--cast-params", status=(source, target) in REFUSED)


def test_a_cast_never_wraps(dist):
    dist.write("w.st", save({"w": np.array([1, 1 << 31])}))
    message = refusal(dist, {"w": np.zeros(2, np.int32)}, "--params=w.st", "--cast-params")
    assert '"w" in w.st has an integer that i32 cannot hold' in message


@pytest.mark.parametrize("flag", ["--input=w.npy", "--params=w.st", "--params=w.npz"])
@pytest.mark.parametrize("carrier", [np.uint16, np.int16])
def test_the_bits_of_bf16_need_a_view(dist, flag, carrier):
    w = MATRIX.astype(ml_dtypes.bfloat16)

    def store(x):
        write_folder(dist, {"w.npy": x, "w.st": save({"w": x}), "w.npz": npz({"w": x})}, ".")

    store(w.view(carrier))
    message = refusal(dist, {"w": w}, flag, "--cast-params")
    assert "view it as ml_dtypes.bfloat16" in message and "convert" not in message
    assert "view it as ml_dtypes.bfloat16" in refusal(dist, {"w": MATRIX}, flag)
    store(w.view(carrier).view(ml_dtypes.bfloat16))
    assert_same(loaded(dist, {"w": w}, flag)[0], {"w": w})


def test_a_saved_file_is_the_one_that_the_library_writes(dist):
    """So each tensor is aligned to its element size, whatever odd sizes come before it."""
    rng = np.random.default_rng(0)
    tensors = {f"{x}é{t}": random_bits(rng, (3, 1), t) for t in reversed(DTYPES) for x in "ba"}
    content = save(tensors, {"format": "pt"})
    dist.write("w.st", content)
    loaded(dist, tensors, "--params=w.st")
    assert (dist.folder / "got.st").read_bytes() == content


@pytest.mark.parametrize(
    ("backend", "params"), [("local", "m"), ("local", "link"), ("mpi", "m/model.safetensors")]
)
def test_saving_in_place_keeps_the_rest_of_the_file(dist, backend, params):
    rng = np.random.default_rng(0)
    others = {element: random_bits(rng, (3,), element) for element in DTYPES}
    others |= {"foreign": np.arange(40_001, dtype=np.uint16), "none": np.zeros((0, 2))}
    weights = {"w": np.ones((5, 6), np.float16), "rate": np.full((5, 6), 0.1)}
    notes = {"format": "np", "author": 'é "x"', "alias": "foreign"}
    path = dist.write("m/model.safetensors", save(others | weights, notes))
    (dist.folder / "link").symlink_to(path)
    flags = ["--params", params, "--cast-params", "--save-params=./m/model.safetensors"]
    dist.run(dist.compile(training(2)), *flags, backend=backend, ranks=2)
    got = load_file(path)
    assert got.pop("loss") == pytest.approx(33)
    assert_same(got, others | weights | {"w": np.full((5, 6), 1 + np.float32(0.1))})
    assert metadata(path) == notes


def test_saving_in_place_ends_only_the_aliases_that_become_untrue(dist):
    ones = np.ones((5, 6), np.float32)
    program = dist.compile(training(2))
    for kept, alias in [("rate", "w"), ("w", "rate")]:
        path = dist.write("w.st", save({kept: ones}, {alias: kept, "other": kept}))
        dist.run(program, "--params=w.st", "--save-params=w.st")
        assert_same(load_file(path), {"w": ones * 2, "rate": ones, "loss": np.float32(60)})
        assert metadata(path) == {"other": kept}


@pytest.mark.parametrize(
    "words",
    [
        f"--params=m --save-params=m/{PARTS[0]}",
        f"--params=m --save-params=m/{INDEX}",
        "--params=m --stats=m/config.json",
        f"--params=m/{INDEX} --output=m/{PARTS[1]}",
        "--params=w.npz --save-params=w.npz",
    ],
)
def test_no_output_replaces_part_of_a_checkpoint(dist, words):
    write_folder(dist, TWO_FILES)
    dist.write("w.npz", npz(MODEL))
    assert "would replace an input" in refusal(dist, MODEL, *words.split())


def test_files_may_outnumber_descriptors(dist):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))

    tensors = {f"w{i}": np.array([i]) for i in range(1137)}
    for name, x in tensors.items():
        write_folder(dist, {f"{name}.npy": x, f"{name}.safetensors": save({name: x})})
    program = dist.compile(state_dict(tensors))
    outputs = [f"--output=m/{name}.npy" for name in tensors]
    for flags in ([f"--input=m/{name}.npy" for name in tensors] + outputs, ["--params=m"]):
        dist.run(program, *flags, "--save-params=got.st", preexec_fn=limit)
        assert_same(load_file(dist.folder / "got.st"), tensors)
    assert dist.load("m/w1136.npy") == 1136
