"""Each form of kernel at even and odd sizes, on aligned and unaligned rows, with and without `?`.

The stand-in also checks every access for its bounds, its alignment and races, and counts them.
"""

import numpy as np
import pytest
from arrays import Array
from kernel_program import Program, on_every_target, random, translate_for_standin, whole_numbers
from nccl_log import calls_named

# (dynamic, skew). A skew of 1 moves the strides off alignment too, and one of 8 leaves them.
PLACEMENTS = [(False, 0), (False, 1), (True, 0), (True, 1)]


def softmax(x):
    powers = (x - x.max(-1)).exp()
    return powers / powers.sum(-1)


@on_every_target
def test_maps_of_one_shape_share_a_kernel(dist, target):
    program = Program()
    cases = [
        ("f32", (9, 40)),
        ("bf16", (130, 56)),
        ("f16", (5, 7)),
        ("i8", (3, 48)),
        ("f64", (3, 6)),
    ]
    for element, shape in cases:
        for placement in PLACEMENTS:
            x, y = (
                Array.input(program, random(shape, element, seed), *placement) for seed in (0, 1)
            )
            shared = x * y + Array.input(program, random(shape[1:], element), *placement)
            (shared - y).expect()
            (shared * x).expect()
    assert set(program.check(dist, target).routines()) == {"map"}


@on_every_target
@pytest.mark.parametrize("element", ["f32", "bf16"])
def test_a_softmax_is_one_kernel(dist, target, element):
    program = Program()
    many_short_rows = (5, 3) if target == "cpu" else (37, 3)  # a CPU goes across many
    shapes = [many_short_rows, (21, 24), (5, 264), (3, 1001), (2, 2048), (2, 8200)]
    for shape in shapes:
        x = Array.input(program, random(shape, element))
        mask = np.where(random(shape, "i1") & (np.arange(shape[1]) > 0), -np.inf, 0)
        masked = x * x + Array.input(program, mask.astype(x.values.dtype))
        # The sum's roundings add up like a random walk, in an order that depends on the processor.
        ulps = 5 + shape[1] ** 0.5 / 8 if element == "f32" else 1
        softmax(masked.to("f32")).to(element).expect(ulps=ulps)
    assert program.check(dist, target).routines() == ["rows"] * len(shapes)


@on_every_target
def test_rows_in_every_placement(dist, target):
    """Two reductions in turn, as in LayerNorm, beside results for each element and for each row."""
    program = Program()
    cases = [("f32", (7, 132)), ("f16", (9, 16)), ("i64", (3, 70)), ("i8", (3, 1040))]
    for element, shape in cases:
        for placement in PLACEMENTS:
            x, y = (
                Array.input(program, whole_numbers(shape, element, n), *placement) for n in (0, 1)
            )
            total = x + y
            centred = total - total.max(-1)
            spread = (centred * y).sum(-1)
            for result in total, centred * spread, spread * spread:
                result.expect()
    routines = program.check(dist, target).routines()
    assert routines.count("rows") == len(cases) * len(PLACEMENTS)


@on_every_target
def test_transposes(dist, target):
    program = Program()
    for element, shape in [("bf16", (2, 72, 136)), ("f32", (1, 33, 47)), ("i8", (2, 16, 80))]:
        for placement in PLACEMENTS:
            x = Array.input(program, random(shape, element), *placement)
            y = Array.input(program, random((shape[0], shape[2], shape[1]), element), *placement)
            (x.view("ijk", "ikj") + y).expect()
    Array.input(program, random((17, 3, 40), "f64")).view("ijk", "kji").expect()
    program.check(dist, target)
    if target == "ptx":
        assert (dist.folder / "kernels.ptx").read_text().count(".shared .align") >= 10


@on_every_target
def test_column_sums(dist, target):
    program = Program()
    for shape, placement in [
        ((2048, 128), (False, 0)),
        ((4099, 65), (False, 1)),
        ((70, 36), (True, 0)),
    ]:
        Array.input(program, whole_numbers(shape), *placement).sum(0).expect()
    program.check(dist, target)


@pytest.mark.parametrize("target", ["ptx", "gpu"])
def test_split_columns_are_more_exact(dist, target):
    """Row by row, the error would be over 500 units in the last place."""
    program = Program()
    Array.input(program, np.full((8192, 32), 0.1, np.float32)).sum(0).expect(ulps=16)
    assert program.check(dist, target).routines() == ["reduce"] * 2


@pytest.mark.parametrize("dynamic", [False, True])
def test_threads_take_16_bytes_and_never_divide(dist, dynamic):
    program = Program()
    x, y = (Array.input(program, random((n, 128), "bf16"), dynamic) for n in (64, 24))
    w = Array.input(program, random((128,), "bf16"), dynamic)
    x.view("ij", "ji").expect()
    (y * w).expect()
    z = Array.input(program, random((5, 128), "bf16"), dynamic)
    (z - z.max(-1)).expect()
    program.check(dist, "ptx", STANDIN_LOG="log")
    launches = calls_named(dist, "kernel")
    assert [int(launch["bytes"]) / int(launch["accesses"]) for launch in launches] == [16] * 3
    ptx = (dist.folder / "kernels.ptx").read_text()
    assert "\tdiv." not in ptx and "\trem." not in ptx


def test_bf16_before_and_since_ampere(dist):
    program = Program()
    bits = np.arange(1 << 13, dtype=np.uint32) * 0x80001 + 0x7FFF  # all exponents, and ties
    x = Array.input(program, np.concatenate([bits, bits & 0xFFFF8000]).view(np.float32))
    with np.errstate(all="ignore"):
        rounded = x.to("bf16")
        (rounded * rounded + rounded).expect()
        (x + x).to("bf16").expect()
    compiled = program.check(dist, "ptx", STANDIN_LOG="log")
    assert "cvt.rn.bf16x2.f32" in (dist.folder / "kernels.ptx").read_text()
    compiled.env = translate_for_standin(dist, compiled.path, oldest=True)
    program.check_run(compiled, STANDIN_LOG="log")
    loaded = [
        call["target"] for call in calls_named(dist, "cuModuleLoadData") if call["kind"] == "ptx"
    ]
    assert loaded == ["80", "70"]


@pytest.mark.parametrize("target", ["ptx", "gpu"])
def test_division_by_a_rows_total_is_correctly_rounded(dist, target):
    """Each fourth row has any bits at all, and the others are in range of the quick way."""
    program, shape = Program(), (400, 256)
    dividends = random(shape) * np.float32(2) ** (random(shape, "i8") // 2)
    dividends[::4] = random(shape, "i32")[::4].view(np.float32)
    dividends[:, ::7] = np.copysign(0, dividends[:, ::7])
    terms = np.zeros(shape, np.float32)
    terms[:, 0] = abs(random(shape[:1])) * np.float32(2) ** (random(shape[:1], "i8") // 4)
    terms[1:9, 0] = [0, -3, np.inf, np.nan, 1e-40, 3e38, 2 - 2**-23, 1 + 2**-23]
    with np.errstate(all="ignore"):
        quotients = Array.input(program, dividends) / Array.input(program, terms).sum(-1)
    quotients.expect()
    assert program.check(dist, target).routines() == ["rows"]
    zeros = quotients.values == 0
    assert (np.signbit(dist.load("output0.npy")) == np.signbit(quotients.values))[zeros].all()
