"""Each family of ops, on awkward values, with the rows or the columns sharded."""

import jax
import jax.numpy as jnp
import jax.scipy.special as special
import numpy as np
import pytest
from compare import Data, check, check_values, mesh_of, on
from jax import lax

ODD = np.float32([np.nan, np.inf, -np.inf, 0.0, -0.0, 3e9, -3e9, 1.5, 1.5, -2.5, 300, np.nan])
FAMILIES = []


def family(function):
    """Of plain floats, of floats with ties and NaNs, and of indices that may be out of range."""
    FAMILIES.append(function)
    return function


@family
def functions(x, odd, at):
    smooth = [jnp.exp, jnp.expm1, jnp.sin, jnp.tan, jnp.arctan, jnp.sinh, jnp.cbrt, special.erf]
    smooth += [special.erfc, jax.nn.softplus, jax.nn.elu, jax.nn.logsumexp, jnp.std, jnp.prod]
    rough = [jnp.sign, jnp.floor, jnp.round, jnp.isfinite, jnp.abs, jax.nn.relu, jnp.max]
    positive = jnp.abs(x) + 0.1
    pairs = [positive**x, jnp.arctan2(x, positive), x % positive, x**3, jnp.log1p(positive)]
    return [f(x) for f in smooth], [f(odd) for f in rough], pairs, jnp.clip(odd, -1, 2)


@family
def integers_and_casts(x, odd, at):
    bits = lax.bitcast_convert_type(x, jnp.uint32)
    casts = [odd.astype(kind) for kind in ("int32", "uint8", "int8", "uint32", bool, "bfloat16")]
    signed = [at // 3, at % 5, 7 // at, at >> 1, at << at, ~at, abs(at), (at > 2).any(1)]
    small = bits.astype("uint8")
    unsigned = [bits >> 7, bits // 9, bits.max(0), small + small, small.sum(1), small > 200]
    moved = [jnp.concatenate([bits, bits]).reshape(12, 16), small.T, small[at[0]]]
    return casts, signed, unsigned, moved, bits.astype("float32"), odd.astype("float16").astype(int)


@family
def views(x, odd, at):
    shapes = [x.reshape(4, 2, 3, 4), x.reshape(12, 8), x.reshape(1, 96, 1), x[:, None].T]
    slices = [x[1:7:2, 3:], x[::-1], jnp.roll(x, 5, 1), jnp.tile(x, (2, 2)), x[:0], jnp.tril(x)]
    padded = [jnp.pad(x, ((1, 2), (0, 3))), lax.pad(x, 1.0, [(-1, 2, 1), (2, -3, 0)])]
    padded += jax.vjp(lambda y: y[1::2, 2::3], x)[1](x[:4, 4:8])
    slices += [x[3::2, 1:9:4], x[::3]]
    moving = lax.dynamic_slice(x, (at[0, 0], at[0, 1]), (3, 5))
    slices += [jnp.diag(x[:, :8]), jnp.any(at > 0, ()), x[:0].sum(0), jnp.concatenate([x[8:], x])]
    return shapes, slices, padded, moving, lax.dynamic_update_slice(x, moving, (at[1, 0], 2))


@family
def look_ups(x, odd, at):
    windows = jax.vmap(lambda row, start: lax.dynamic_slice(row, (start,), (3,)))(x, at[:, 0])
    modes = [jnp.take(x, at[0], 1, mode=mode) for mode in ("fill", "clip", "wrap")]
    rows = jnp.arange(8)
    own = [x[rows, at[:, 0]], x[rows[:, None], at], x[at[0, 0], jnp.arange(12)], x[rows, rows]]
    own += [x[rows[:4], at[:4, 0]], x[at[:, 0], rows], x[rows[None], at.T]]
    return own, x[at], x[at, at[::-1]], jnp.take_along_axis(x, at, 1), windows, modes


@family
def sorts(x, odd, at):
    by_two = lax.sort((at % 3, odd, x), dimension=1, num_keys=2)
    orders = [jnp.argsort(odd, dim, descending=down) for dim in (0, 1) for down in (False, True)]
    best = [f(y, dim) for f in (jnp.argmax, jnp.argmin) for y in (odd, at) for dim in (0, 1)]
    others = [jnp.sort(at.astype("uint32")), jnp.argsort(at > 3), jnp.argmax(at > 3), jnp.median(x)]
    return jnp.sort(odd), by_two, orders, best, others, lax.top_k(at, 5), lax.top_k(x, 3, axis=0)


@family
def running_totals(x, odd, at):
    totals = [f(x, 1, reverse=back) for f in (lax.cumsum, lax.cumprod) for back in (False, True)]
    extremes = [lax.cummax(odd, 1), lax.cummin(at, 0), lax.cumlogsumexp(x, 1)]
    return totals, extremes, jnp.cumsum(at > 2, 0), lax.associative_scan(jnp.add, x)


@family
def scatters(x, odd, at):
    rows, column = at[:, 0], x.at[:, at[0]]
    kinds = [column.add(x), column.subtract(x), column.multiply(2), column.max(0), column.min(x)]
    sets = [x.at[rows].set(1), x.at[2:5, 1::2].set(0), x.at[at, at[::-1]].add(x), x.at[3, 4].set(9)]
    sets += [x.at[rows, 2:6].add(x[:, :4]), x.at[rows].add(x, mode="clip"), x.at[:].add(1)]
    own = jnp.arange(8)
    sets += [x.at[own[:, None], at].add(x), x.at[own, own].set(5), x.at[own, rows].set(x[:, 0])]
    windows = jax.vmap(lambda row, start: lax.dynamic_update_slice(row, -row[:3], (start,)))
    numbers = lax.ScatterDimensionNumbers((1, 2), (), (0, 1))
    sticking_out = lax.scatter_add(x, at[:, :2], jnp.ones((8, 2, 3)), numbers)
    flags = (x > 0).at[rows].max(x < 0), at.astype("uint8").at[rows.astype("uint8")].max(200)
    return kinds, sets, windows(x, rows), sticking_out, flags


@family
def gradients_of_windows(x, odd, at):
    def pooled(images, kernel):
        y = lax.conv_general_dilated(images, kernel, (1, 2), "SAME", rhs_dilation=(2, 1))
        return jnp.square(
            lax.reduce_window(y, 0.0, lax.add, (1, 1, 2, 2), (1, 1, 1, 1), "SAME")
        ).sum()

    images = x.reshape(2, 2, 4, 6)

    def peaks(y):
        return jnp.square(lax.reduce_window(y, -jnp.inf, lax.max, (3, 3), (2, 2), "SAME")).sum()

    return jax.value_and_grad(peaks)(x.round()), jax.grad(pooled, (0, 1))(
        images, x[:6, :6].reshape(2, 2, 3, 3)
    )


@family
def loops(x, odd, at):
    def triangle(i, total):
        return lax.fori_loop(0, i, lambda j, total: total + x[i] * x[j], total)

    counted = lax.while_loop(lambda s: s[0] < 7, lambda s: (s[0] + 2, s[1] * x), (0, x))
    paired = lax.scan(lambda c, row: (c + row, c * row), x[0], x, unroll=3)
    return lax.fori_loop(0, 4, triangle, x[0]), counted, paired, lax.map(jnp.sum, x)


@pytest.mark.parametrize("function", FAMILIES, ids=lambda function: function.__name__)
def test_a_family(function):
    random, mesh = np.random.default_rng(0), mesh_of(dp=2, tp=2)
    x, odd = random.normal(0, 0.5, (8, 12)).astype(np.float32), random.choice(ODD, (8, 12))
    arguments = x, odd, random.integers(-14, 15, (8, 12), np.int32)
    wanted = jax.jit(function)(*arguments)
    for sharding in on(mesh, "dp", "tp"), on(mesh, None, ("tp", "dp")):
        check_values(function, jax.device_put(arguments, sharding), wanted)


def test_bf16():
    data = Data(mesh_of(tp=4))
    x, w = (data.floats((16, 16), *spec, dtype=jnp.bfloat16) for spec in [(None, "tp"), ("tp",)])

    def both(x, w):
        return jax.nn.softmax(x @ w), jnp.matmul(x, w, preferred_element_type=jnp.float32)

    check(both, x, w, tolerance=2**-6)


def test_64_bits():
    with jax.enable_x64():
        x = Data(mesh_of(tp=4)).floats((8, 8), "tp", dtype=np.float64)
        check(
            lambda x: (lax.scan(lambda c, r: (c + r, c), x[0], x), x[x.argmax(0)]),
            x,
            tolerance=1e-14,
        )
