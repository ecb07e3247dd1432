"""The 8-bit floats, the wide unsigned integers and the complex numbers, from file to file."""

import itertools

import numpy as np
import pytest
import safetensors
from harness import BACKENDS
from kernel_program import Compiled, on_every_target
from oracle import ALL_DTYPES, Layout, Partial, Replicate, Shard, random_bits, tensor_type
from programs import ALONE, COLUMNS, ROWS, rows_to_columns, state_dict
from safetensors.numpy import save

BYTE_FLOATS = ["f8E4M3FN", "f8E5M2", "f8E8M0FNU"]
WIDE_FLOATS = ["f64", "f32", "f16", "bf16"]
UNSIGNED = ["ui16", "ui32", "ui64"]
COMPLEX = ["complex<f32>", "complex<f64>"]


def function(arguments, results, body):
    """Arguments are (type, layout) pairs named %x0 on, and results (value, type, layout)."""

    def port(tensor, layout):
        return f"{tensor} {{dist.layout = {layout}}}" if layout else tensor

    inputs = ", ".join(f"%x{i}: {port(*argument)}" for i, argument in enumerate(arguments))
    outputs = ", ".join(port(tensor, layout) for _, tensor, layout in results)
    values, types, _ = zip(*results, strict=True)
    end = f"return {', '.join(values)} : {', '.join(types)}"
    return "\n".join([f"func.func @main({inputs}) -> ({outputs}) {{", *body, end, "}\n"])


def samples(element):
    """Every value of up to 16 bits; of a wider type, each tie of those and its neighbours."""
    dtype = np.dtype(ALL_DTYPES[element])
    if dtype.itemsize <= 2:
        return np.arange(256**dtype.itemsize).astype(f"u{dtype.itemsize}").view(dtype)
    ties = (np.arange(1 << 17, dtype=np.uint32) << 15).view(np.float32)
    with np.errstate(invalid="ignore"):
        bits = ties.astype(dtype).view(f"u{dtype.itemsize}")
    return np.concatenate([bits - 1, bits, bits + 1]).view(dtype)


def cast(x, element):
    with np.errstate(all="ignore"):
        return x.astype(ALL_DTYPES[element])


def assert_bits(got, expected, what):
    got, expected = (np.ravel(x).view(np.uint8) for x in (got, np.ascontiguousarray(expected)))
    np.testing.assert_array_equal(got, expected, err_msg=str(what))


CASTS = [
    *itertools.product(WIDE_FLOATS, BYTE_FLOATS),
    *itertools.product(BYTE_FLOATS, WIDE_FLOATS),
    ("f32", "bf16"),
    ("f64", "bf16"),
]


@on_every_target
def test_kernels_cast_as_ml_dtypes_does(dist, target):
    sources = WIDE_FLOATS + BYTE_FLOATS
    inputs = [samples(element) for element in sources]
    types = [tensor_type(x.shape, element) for x, element in zip(inputs, sources, strict=True)]
    results, body = [], []
    for i, (source, wanted) in enumerate(CASTS):
        at = sources.index(source)
        result = tensor_type(inputs[at].shape, wanted)
        op = "extf" if source in BYTE_FLOATS else "truncf"
        body.append(f"%y{i} = arith.{op} %x{at} : {types[at]} to {result}")
        results.append((f"%y{i}", result, None))
    text = function([(tensor, None) for tensor in types], results, body)
    outputs = Compiled(dist, target, text).run(inputs, len(CASTS))
    for got, (source, wanted) in zip(outputs, CASTS, strict=True):
        assert_bits(got, cast(inputs[sources.index(source)], wanted), (source, wanted))


def test_a_load_casts_as_ml_dtypes_does(dist):
    stored = {f"{source} {wanted}": samples(source) for source, wanted in CASTS}
    expected = {name: cast(x, name.split()[1]) for name, x in stored.items()}
    dist.write("w.st", save(stored))
    program = dist.compile(state_dict(expected))
    dist.run(program, "--params=w.st", "--cast-params", "--save-params=got.st")
    content = (dist.folder / "got.st").read_bytes()
    for name, tensor in safetensors.deserialize(content):
        assert_bits(np.frombuffer(tensor["data"], np.uint8), expected[name], name)
    assert content == save(expected, {"format": "pt"})


@pytest.mark.parametrize("backend", BACKENDS)
def test_every_type_moves(dist, backend):
    """Through an exchange, an all-to-all and an allgather, with types mixed in each message."""
    rng, elements = np.random.default_rng(0), BYTE_FLOATS + UNSIGNED + COMPLEX
    moves = [((7, 5), COLUMNS), ((64, 32), COLUMNS), ((6, 3), Layout([2], Replicate()))]
    cases = list(itertools.product(moves, elements))
    inputs = [random_bits(rng, shape, element) for (shape, _), element in cases]
    types = [tensor_type(shape, element) for (shape, _), element in cases]
    results = [(f"%x{i}", types[i], layout) for i, ((_, layout), _) in enumerate(cases)]
    text = function([(tensor, ROWS) for tensor in types], results, [])
    outputs = dist.evaluate(text, inputs, results=len(cases), backend=backend, ranks=2)
    for got, x, tensor in zip(outputs, inputs, types, strict=True):
        assert_bits(got, x, tensor)


@pytest.mark.parametrize("backend", BACKENDS)
def test_unsigned_and_complex_partials_reduce(dist, backend):
    """To a collective's layouts, to an exchange's, and in dist-run itself."""
    dist.require(backend, 2)
    kinds = [*itertools.product(UNSIGNED, ["sum", "max", "min", "prod"])]
    kinds += itertools.product(COMPLEX, ["sum", "avg"])
    rng, arguments, results, expected = np.random.default_rng(0), [], [], []
    for element, kind in kinds:
        source, tensor = Layout([2], Partial(kind)), tensor_type((6, 5), element)
        terms = random_bits(rng, (2, 6, 5), element)
        if element in COMPLEX:
            terms = cast(rng.integers(-9, 9, (2, 6, 5, 2)) @ [1, 1j], element)
        for layout in (Layout([2], Replicate()), ROWS, Layout(np.array([1, 0]), Shard(1)), source):
            for rank in range(2):
                dist.write(f"arg{len(arguments)}.rank{rank}.npy", terms[rank])
            results.append((f"%x{len(arguments)}", tensor, layout))
            arguments.append((tensor, source))
            expected.append(source.value(terms))
    program = dist.compile(function(arguments, results, []), backend=backend)
    outputs = [f"--output=y{i}.npy" for i in range(len(results))]
    dist.run(program, "--input-shards=.", *outputs, backend=backend, ranks=2)
    for i, value in enumerate(expected):
        np.testing.assert_array_equal(dist.load(f"y{i}.npy"), value, strict=True)


@on_every_target
@pytest.mark.parametrize("element", ["f8E8M0FNU", *COMPLEX])
def test_kernels_move_what_they_cannot_compute_with(dist, target, element):
    x = random_bits(np.random.default_rng(0), (3, 4), element)
    one = "(1.0, -2.0)" if element in COMPLEX else "2.0"
    types = [tensor_type(shape, element) for shape in [(3, 4), (4, 3), (2, 3), (6, 3)]]
    body = [
        f"%e = tensor.empty() : {types[1]}",
        f"%t = linalg.transpose ins(%x0 : {types[0]}) outs(%e : {types[1]}) permutation = [1, 0]",
        f"%c = arith.constant dense<{one}> : {types[2]}",
        f"%y = tensor.concat dim(0) %t, %c : ({types[1]}, {types[2]}) -> {types[3]}",
    ]
    text = function([(types[0], None)], [("%y", types[3], None)], body)
    [got] = Compiled(dist, target, text).run([x])
    rest = cast(np.full((2, 3), 1 - 2j if element in COMPLEX else 2), element)
    assert_bits(got, np.concatenate([x.T, rest]), element)


def test_a_matmul_takes_8_bit_floats(dist):
    rng = np.random.default_rng(0)
    a, b = (cast(rng.integers(-4, 5, (32, 32)), "f8E4M3FN") for _ in range(2))
    small, wide = tensor_type((32, 32), "f8E4M3FN"), tensor_type((32, 32), "f32")
    body = [
        f"%z = arith.constant dense<0.0> : {wide}",
        f"%y = linalg.matmul ins(%x0, %x1 : {small}, {small}) outs(%z : {wide}) -> {wide}",
    ]
    [got] = dist.evaluate(
        function([(small, COLUMNS), (small, ROWS)], [("%y", wide, ROWS)], body), [a, b]
    )
    np.testing.assert_array_equal(got, cast(a, "f32") @ cast(b, "f32"))


@pytest.mark.parametrize(
    ("element", "kind", "advice"),
    [(element, "sum", "widen them with arith.extf") for element in BYTE_FLOATS]
    + [("complex<f32>", "max", "sum or avg")],
)
def test_some_partials_are_refused(dist, element, kind, advice):
    tensor = tensor_type((4,), element)
    text = function([(tensor, Layout([2], Partial(kind)))], [("%x0", tensor, ROWS)], [])
    message = dist.tool("dist-opt", dist.write("p.mlir", text), status=1).stderr
    assert f"partial({kind}) does not apply" in message and advice in message


def test_a_byte_needs_its_type(dist):
    x = cast(np.ones((6, 4)), "f8E4M3FN")
    np.savez(dist.folder / "w.npz", w=x)
    dist.run(dist.compile(state_dict({"w": x.view(ALL_DTYPES["f8E8M0FNU"])})), "--params=w.npz")
    wide = dist.compile(state_dict({"w": cast(x, "f32")}))
    assert "which 8-bit float" in dist.run(wide, "--params=w.npz", status=1).stderr
    dist.write("w.st", save({"w": x}))
    assert "with no scale applied" in dist.run(wide, "--params=w.st").stderr
    program = dist.compile(rows_to_columns(element="f8E4M3FN"))
    for dtype, words in [
        (np.uint8, "view it as ml_dtypes.float8_e4m3fn"),
        (ALL_DTYPES["f8E5M2"], "6x4xf8E5M2"),
    ]:
        path = dist.write("x.npy", x.view(dtype))
        assert words in dist.run(program, f"--input={path}", status=1).stderr


def test_complex_numbers_in_files(dist):
    x = np.array([1 + 2j, -0.5j], ">c16")
    program = dist.compile(state_dict({"w": x.astype(complex)}, ALONE))
    path = dist.write("x.npy", x)
    assert "[(1, 2), (-0, -0.5)]" in dist.run(program, f"--input={path}", "--print").stdout
    message = dist.run(program, f"--input={path}", "--save-params=w.st", status=1).stderr
    assert "which safetensors lacks" in message
