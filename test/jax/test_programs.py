"""Whole programs on four devices: JAX's values, in no more bytes than XLA moves. -s prints them."""

import functools

import jax
import jax.numpy as jnp
import pytest
from compare import Data, check, mesh_of, on
from jax import lax
from jax.sharding import AxisType
from xla_traffic import xla_bytes

PROGRAMS = []


def program(make):
    """`make` gives a function and its arguments."""
    PROGRAMS.append(make)
    return make


def rms_norm(x, gain):
    return x * lax.rsqrt(jnp.mean(x * x, -1, keepdims=True) + 1e-6) * gain


def cross_entropy(logits, labels):
    return -jnp.take_along_axis(jax.nn.log_softmax(logits), labels[..., None], -1).mean()


def attention(q, k, v, mask):
    scores = jnp.einsum("bqhd,bkhd->bhqk", q, k) / q.shape[-1] ** 0.5
    return jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(jnp.where(mask, scores, -1e9)), v)


def block(x, w):
    heads = (*x.shape[:2], 4, -1)
    q, k, v = ((rms_norm(x, w["gain"]) @ w[name]).reshape(heads) for name in "qkv")
    low, high = jnp.split(q, 2, -1)
    q = q + jnp.concatenate([-high, low], -1) * jnp.sin(jnp.arange(x.shape[1]))[:, None, None]
    x += attention(q, k, v, jnp.tri(x.shape[1], dtype=bool)).reshape(x.shape) @ w["o"]
    return x + (jax.nn.silu(x @ w["gate"]) * (x @ w["up"])) @ w["down"]


def block_weights(data, *layers):
    lead = [None] * len(layers)
    weights = {name: data.floats((*layers, 32, 32), *lead, None, "tp") for name in "qkv"}
    weights |= {name: data.floats((*layers, 32, 64), *lead, None, "tp") for name in ("gate", "up")}
    weights["o"] = data.floats((*layers, 32, 32), *lead, "tp", scale=0.1)
    weights["down"] = data.floats((*layers, 64, 32), *lead, "tp", scale=0.02)
    return weights | {"gain": data.floats((*layers, 32))}


@program
def tensor_parallel_mlp():
    data = Data(mesh_of(dp=2, tp=2))
    arguments = data.floats((16, 32), "dp"), data.floats((32, 64), None, "tp")
    return lambda x, up, down: jax.nn.gelu(x @ up) @ down, (*arguments, data.floats((64, 32), "tp"))


@program
def scan_over_transformer_blocks():
    data = Data(mesh_of(dp=2, tp=2))

    def model(x, weights):
        return lax.scan(lambda x, w: (block(x, w), x.mean(-1)), x, weights)

    return model, (data.floats((4, 8, 32), "dp"), block_weights(data, 3))


@program
def gradient_through_a_rematerialised_scan():
    data = Data(mesh_of(dp=2, tp=2))

    def loss(weights, x):
        layer = jax.checkpoint(lambda x, w: (block(x, w), None))
        return jnp.square(lax.scan(layer, x, weights)[0]).mean()

    return jax.value_and_grad(loss), (block_weights(data, 2), data.floats((4, 8, 32), "dp"))


@program
def cross_entropy_gradient_over_a_sharded_vocabulary():
    data = Data(mesh_of(dp=2, tp=2))

    def loss(table, tokens, labels):
        return cross_entropy(jnp.tanh(table[tokens]) @ table.T, labels)

    tokens = [data.below(96, (4, 8), "dp") for _ in range(2)]
    return jax.value_and_grad(loss), (data.floats((96, 16), "tp"), *tokens)


@program
def fsdp_step_with_adam():
    mesh = mesh_of(dp=4)
    data = Data(mesh)

    def loss(weights, x, labels):
        for w in weights:
            x = lax.with_sharding_constraint(jnp.tanh(x @ w), on(mesh, "dp"))
        return cross_entropy(x, labels)

    @functools.partial(jax.jit, donate_argnums=(0, 1, 2))
    def step(weights, m, v, x, labels):
        gradients = jax.grad(loss)(weights, x, labels)
        m = [0.9 * old + 0.1 * g for old, g in zip(m, gradients, strict=True)]
        v = [0.99 * old + 0.01 * g * g for old, g in zip(v, gradients, strict=True)]
        return [w - 0.01 * a / jnp.sqrt(b) for w, a, b in zip(weights, m, v, strict=True)], m, v

    weights, m, v = ([data.floats((32, 32), "dp") for _ in range(3)] for _ in range(3))
    batch = data.floats((256, 32), "dp"), data.below(32, (256,), "dp")
    return step, (weights, m, [x * x + 0.1 for x in v], *batch)


@program
def sequence_parallel_mlp():
    mesh = mesh_of(tp=4)
    data = Data(mesh)

    def layer(x, gain, up, down):
        wide = lax.with_sharding_constraint(rms_norm(x, gain) @ up, on(mesh, None, None, "tp"))
        return lax.with_sharding_constraint(x + jax.nn.relu(wide) @ down, on(mesh, None, "tp"))

    weights = data.floats((32,)), data.floats((32, 128), None, "tp"), data.floats((128, 32), "tp")
    return layer, (data.floats((2, 16, 32), None, "tp"), *weights)


@program
def top_k_and_top_p_sampling():
    data = Data(mesh_of(tp=4))

    def sample(x, head, key):
        logits = x @ head
        best, tokens = lax.top_k(logits, 8)
        kept = jnp.cumsum(jax.nn.softmax(best), -1) < 0.9
        choice = jax.random.categorical(key, jnp.where(kept, best, -jnp.inf))
        return jnp.take_along_axis(tokens, choice[:, None], 1), logits.argmax(-1)

    return sample, (
        data.floats((4, 16)),
        data.floats((16, 1024), None, "tp"),
        jax.random.PRNGKey(1),
    )


@program
def decoding_in_a_loop_with_a_cache():
    data = Data(mesh_of(tp=4))

    def decode(x, cache, start, qkv, out):
        def step(at, state):
            x, cache = state
            q, k, v = jnp.einsum("btm,smhd->sbthd", x, qkv)
            cache = lax.dynamic_update_slice(cache, jnp.stack([k, v]), (0, 0, start + at, 0, 0))
            mixed = attention(q, *cache, jnp.arange(16) <= start + at)
            return x + jnp.einsum("bthd,hdm->btm", mixed, out), cache

        return lax.fori_loop(0, 3, step, (x, cache))

    cache = data.floats((2, 2, 16, 4, 8), None, None, None, "tp")
    weights = data.floats((3, 32, 4, 8), None, None, "tp"), data.floats((4, 8, 32), "tp")
    return decode, (data.floats((2, 1, 32)), cache, jnp.int32(5), *weights)


@program
def experts_with_a_capacity():
    mesh = mesh_of(ep=4)
    data = Data(mesh)

    def experts(x, router, up, down):
        gates, chosen = lax.top_k(jax.nn.softmax(x @ router), 2)
        picks = jax.nn.one_hot(chosen, 4)
        places = jnp.cumsum(picks.sum(2), 1).astype(int) - 1
        slots = picks.sum(2)[..., None] * jax.nn.one_hot(places, 10)
        sent = jnp.einsum("gtec,gtm->egcm", slots, x)
        sent = lax.with_sharding_constraint(sent, on(mesh, "ep"))
        done = jnp.einsum(
            "egch,ehm->egcm", jax.nn.relu(jnp.einsum("egcm,emh->egch", sent, up)), down
        )
        weights = jnp.einsum("gtk,gtke->gte", gates, picks)[..., None] * slots
        return jnp.einsum("gtec,egcm->gtm", weights, done)

    weights = data.floats((32, 4)), data.floats((4, 32, 64), "ep"), data.floats((4, 64, 32), "ep")
    return experts, (data.floats((4, 16, 32), "ep"), *weights)


@program
def gradient_of_a_convolutional_net():
    data = Data(mesh_of(dp=4))

    def loss(weights, images, labels):
        x = lax.conv_general_dilated(
            images, weights[0], (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
        )
        x = jax.nn.relu((x - x.mean((0, 1, 2))) * lax.rsqrt(x.var((0, 1, 2)) + 1e-5))
        x = lax.reduce_window(x, 0.0, lax.add, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
        return cross_entropy(x.reshape(len(x), -1) @ weights[1], labels)

    weights = [data.floats((3, 3, 3, 8)), data.floats((128, 10), scale=0.05)]
    return jax.grad(loss), (weights, data.floats((8, 8, 8, 3), "dp"), data.below(10, (8,), "dp"))


@program
def a_recurrent_net_backwards_in_time():
    data = Data(mesh_of(dp=2, tp=2))

    def run(inputs, w, u):
        def step(state, x):
            gate = jax.nn.sigmoid(x @ w + state @ u)
            state = gate * state + (1 - gate) * jnp.tanh(x @ w)
            return state, state

        return lax.scan(step, jnp.zeros((8, 32)), inputs, reverse=True)

    weights = data.floats((16, 32), None, "tp"), data.floats((32, 32), None, "tp")
    return run, (data.floats((5, 8, 16), None, "dp"), *weights)


@program
def k_means_with_segment_sums():
    data = Data(mesh_of(dp=2, tp=2))

    def improve(_, state):
        points, centres = state
        nearest = jnp.square(points[:, None] - centres).sum(-1).argmin(1)
        counts = jnp.maximum(jnp.bincount(nearest, length=6), 1)
        return points, jax.ops.segment_sum(points, nearest, 6) / counts[:, None]

    arguments = data.floats((128, 8), ("tp", "dp")), data.floats((6, 8))
    return lambda *state: lax.fori_loop(0, 2, improve, state)[1], arguments


@program
def explicit_shardings_with_dropout():
    mesh = mesh_of(AxisType.Explicit, dp=2, tp=2)
    data = Data(mesh)

    def layer(x, up, down):
        wide = x @ up
        kept = jax.random.uniform(jax.random.key(0), wide.shape) < 0.8
        wide = jnp.where(jax.sharding.reshard(kept, on(mesh, "dp", "tp")), wide / 0.8, 0)
        return jnp.matmul(wide, down, out_sharding=on(mesh, "dp", "tp"))

    weights = data.floats((32, 64), None, "tp"), data.floats((64, 32), "tp")
    return layer, (data.floats((16, 32), "dp"), *weights)


@program
def clipped_gradient_with_labels_by_indexing():
    data = Data(mesh_of(dp=2, tp=2))

    def loss(weights, x, labels):
        x = x @ weights[0]
        logits = jnp.stack([-x[:, 1::2], x[:, ::2]], -1).reshape(x.shape) @ weights[1]
        return (jax.nn.logsumexp(logits, -1) - logits[jnp.arange(len(x)), labels]).mean()

    def clipped(*arguments):
        gradients = jax.grad(loss)(*arguments)
        norm = jnp.sqrt(sum(jnp.square(g).sum() for g in gradients))
        return [g / jnp.maximum(norm, 0.1) for g in gradients]

    weights = [data.floats((32, 64), None, "tp"), data.floats((64, 24), "tp")]
    return clipped, (weights, data.floats((16, 32), "dp"), data.below(24, (16,), "dp"))


@pytest.mark.parametrize("make", PROGRAMS, ids=lambda make: make.__name__)
def test_a_program(make):
    function, arguments = make()
    function = function if hasattr(function, "trace") else jax.jit(function)
    theirs = xla_bytes(function, arguments, 4)
    ours = check(function, *arguments)
    print(f"| {make.__name__.replace('_', ' ')} | {ours:,} | {theirs:,} |")
    assert 0 < ours <= theirs
