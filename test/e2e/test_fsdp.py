"""--dist-fsdp from end to end: values, collectives, memory and training loops."""

import contextlib
import os
import random
import re
import signal
import time

import exported
import kernel_program
import numpy as np
import pytest
import training
from safetensors.numpy import load_file

LAYERS = 4  # of the exported transformer
MODES = ["never", "except_last", "always"]


def train(dist, mesh, *flags, steps=20, weights=None, backend="local"):
    """Trains the exported transformer; returns its losses, and leaves trained.safetensors."""
    dist.require(backend, exported.ranks(mesh))
    answers = exported.answers("train")
    program = dist.compile(exported.source("train", mesh, fsdp=True), *flags, backend=backend)
    data = [f"--input={dist.write(f'{name}.npy', answers[name])}" for name in ("tokens", "targets")]
    data += ["--params", weights or exported.weights("train"), "--save-params=trained.safetensors"]
    data += ["--steps", steps, "--print", "--stats=stats.json"]
    printed = dist.run(program, *data, backend=backend, ranks=exported.ranks(mesh)).stdout
    return [float(loss) for loss in re.findall(r"result0 = (\S+)", printed)]


def assert_trained(dist, losses):
    answers = exported.answers("train")
    np.testing.assert_allclose(losses, answers["losses"], rtol=1e-5)
    trained = load_file(dist.folder / "trained.safetensors")
    assert len(trained) == len(load_file(exported.weights("train")))
    for name, value in trained.items():
        np.testing.assert_allclose(value, answers[f"trained.{name}"], atol=1e-5, err_msg=name)


@pytest.mark.parametrize(
    ("mesh", "backend"),
    [
        ({"dp": 1}, "local"),
        ({"dp": 2}, "local"),
        ({"dp": 3}, "mpi"),
        ({"dp": 4}, "local"),
        ({"dp": 2, "tp": 2}, "mpi"),
        ({"dp": 2}, "gpu"),
    ],
    ids=str,
)
def test_twenty_steps_match_pytorch(dist, mesh, backend):
    assert_trained(dist, train(dist, mesh, backend=backend))


@pytest.mark.parametrize("checkpoint", MODES)
def test_a_layer_takes_two_gathers_and_one_scatter(dist, checkpoint):
    assert_trained(dist, train(dist, {"dp": 3, "tp": 2}, "--checkpoint", checkpoint))
    for rank in dist.load("stats.json")["ranks"]:
        assert rank["ops"]["dist.allgather"] == 2 * LAYERS - 1
        assert rank["ops"]["dist.reduce_scatter"] == LAYERS
        assert "dist.exchange" not in rank["ops"]


def test_training_resumes_on_another_mesh(dist):
    first = train(dist, {"dp": 3}, steps=8)
    saved = (dist.folder / "trained.safetensors").rename(dist.folder / "saved.safetensors")
    assert_trained(dist, first + train(dist, {"dp": 2, "tp": 2}, steps=12, weights=saved))


def check_step(dist, *flags, layers=3, width=7, optimiser="sgd", backend="local", ranks=3, **more):
    """Returns rank 0's report. Seven rows divide by no group, and leave a rank of five empty."""
    more.setdefault("mesh", f"dp = {ranks}")
    source = training.step_source(layers, 10, width, optimiser=optimiser, **more)
    arguments = training.random_arguments(layers, 10, width, optimiser)
    expected = training.expected_step(arguments, layers, optimiser)
    got = dist.evaluate(
        source, arguments, *flags, results=len(expected), backend=backend, ranks=ranks
    )
    for result, wanted in zip(got, expected, strict=True):
        exported.assert_close(result, wanted, 1e-5)
    return dist.load("report.json")["ranks"][0]


@pytest.mark.parametrize("optimiser", ["none", "sgd", "momentum"])
@pytest.mark.parametrize("ranks", [3, 5])
def test_padding_never_reaches_a_result(dist, optimiser, ranks):
    ops = check_step(dist, optimiser=optimiser, ranks=ranks)["ops"]
    # Momenta are never gathered, and the first layer's weights are not needed again.
    assert ops == {"dist.allgather": 4, "dist.reduce_scatter": 3, "dist.allreduce_sum": 1}


@pytest.mark.parametrize("backend", ["mpi", "gpu"])
def test_other_back_ends(dist, backend):
    check_step(dist, "--max-scratch=512", optimiser="momentum", backend=backend)


DEEP = (6, 10, 64)  # layers, batch and width


@pytest.mark.parametrize("optimiser", ["none", "momentum"])
@pytest.mark.parametrize("mesh", ["dp = 3", "dp = 2, copy = 2"])
def test_weights_may_be_stored_by_columns(dist, optimiser, mesh):
    source = training.step_source(2, 10, 7, mesh, optimiser)
    source = re.sub(r'(dist.name = "m?w\d")(?!, dist.updates)', r"\1, dist.fsdp_dim = 1", source)
    arguments = training.random_arguments(2, 10, 7, optimiser)
    expected = training.expected_step(arguments, 2, optimiser)
    got = dist.evaluate(source, arguments, results=len(expected))
    for result, wanted in zip(got, expected, strict=True):
        exported.assert_close(result, wanted, 1e-5)
    ops = dist.load("report.json")["ranks"][0]["ops"]
    assert ops["dist.reduce_scatter"] == 2
    assert not {"dist.exchange", "dist.alltoall"} & set(ops)
    stored = dist.tool("dist-opt", "program.mlir", "--dist-fsdp").stdout
    assert len(re.findall(r'shard\(1\)[^}]*dist.name = "w0"', stored)) == 2


def test_a_scalar_parameter_stays_replicated(dist):
    whole = "dist.layout = #dist.layout<#dist.mesh<[dp = 3]>, [replicate]>"
    marks = f'{whole}, dist.fsdp = "dp", dist.layer = 0'
    body, x, w, t = training.Body(), ("%x", (6, 4)), ("%w", (4, 4)), ("%t", ())
    h = body.matmul(x, w)
    y = body.generic([h, t], h[1], "arith.mulf %a, %b")
    loss = body.generic([y], (), "arith.addf %a, %o")
    t_gradient = body.generic([h], (), "arith.addf %a, %o")
    new_t = body.op(f"arith.subf %t, {t_gradient[0]} : tensor<f32>", ())
    new_w = body.add_scaled(w, -1.0, body.matmul(body.transpose(x), y))
    lines = "\n".join(body.lines)
    source = f"""{training.MAPS}
    func.func @main(%x: tensor<6x4xf32> {{{whole.replace("replicate", "shard(0)")}}},
        %w: tensor<4x4xf32> {{{marks}}}, %t: tensor<f32> {{{marks}}}) -> (tensor<f32> {{dist.loss}},
        tensor<4x4xf32> {{dist.updates = 1}}, tensor<f32> {{dist.updates = 2}}) {{
      {lines}
      return {loss[0]}, {new_w[0]}, {new_t[0]} : tensor<f32>, tensor<4x4xf32>, tensor<f32>
    }}"""
    rng = np.random.default_rng(0)
    x, w, t = (rng.integers(1, 4, shape).astype(np.float32) for shape in [(6, 4), (4, 4), ()])
    got = dist.evaluate(source, [x, w, t], results=3)
    expected = [(x @ w * t).sum(), w - x.T @ (x @ w * t), t - (x @ w).sum()]
    for result, wanted in zip(got, expected, strict=True):
        np.testing.assert_array_equal(result, wanted)
    assert dist.load("report.json")["ranks"][0]["ops"]["dist.reduce_scatter"] == 1


def start_steps(dist, steps, backend):
    dist.require(backend, 3)
    source = training.step_source(*DEEP, mesh="dp = 3")
    program = dist.compile(source, "--prefetch=2", "--max-scratch=4096", backend=backend)
    env = kernel_program.translate_for_standin(dist, program) if backend == "standin" else {}
    arguments = training.random_arguments(*DEEP)
    flags = [f"--input={dist.write(f'input{i}.npy', x)}" for i, x in enumerate(arguments)]
    flags += [f"--output=output{i}.npy" for i in range(len(arguments))]
    return dist.start_run(program, *flags, "--steps", steps, backend=backend, ranks=3, env=env)


def results_of(dist, job):
    job.finish()
    return [dist.load(f"output{index}.npy") for index in range(1 + 2 * DEEP[0])]


def test_buffers_outlive_transfers_that_a_stream_delays(dist):
    """The stand-in runs the newest ready work first, so each transfer is as late as it may be."""
    kernel_program.require_ptxas()
    arguments = training.random_arguments(*DEEP)
    arguments[1:] = training.expected_step(arguments, DEEP[0])[1:]
    expected = training.expected_step(arguments, DEEP[0])
    for got, wanted in zip(
        results_of(dist, start_steps(dist, 2, "standin")), expected, strict=True
    ):
        exported.assert_close(got, wanted, 1e-5)


def test_buffers_outlive_transfers_that_a_slow_rank_delays(dist):
    """Ranks are paused at random, and every bit must still be that of an undisturbed run."""
    expected = results_of(dist, start_steps(dist, 40, "mpi"))
    job = start_steps(dist, 40, "mpi")
    choose = random.Random(0).choice
    while job.process.poll() is None:
        ranks = [pid for pid in job.members() if pid != job.process.pid]
        with contextlib.suppress(IndexError, ProcessLookupError):
            os.kill(paused := choose(ranks), signal.SIGSTOP)
            time.sleep(0.003)
            os.kill(paused, signal.SIGCONT)
    for got, wanted in zip(results_of(dist, job), expected, strict=True):
        assert np.isfinite(got).all()
        np.testing.assert_array_equal(got, wanted)


@pytest.mark.parametrize("prefetch", [0, 1, 2, 100])
@pytest.mark.parametrize("checkpoint", MODES)
def test_schedules_keep_values(dist, prefetch, checkpoint):
    check_step(dist, f"--prefetch={prefetch}", f"--checkpoint={checkpoint}", layers=4)


def test_checkpointing_needs_no_sharding(dist):
    assert "dist.allgather" not in check_step(dist, "--checkpoint=always", marks="")["ops"]


def test_hybrid_sharding_reduces_the_shards_across_replicas(dist):
    report = check_step(dist, mesh="replica = 2, dp = 2", ranks=4, width=8)
    assert report["ops"] == {"dist.allgather": 4, "dist.reduce_scatter": 3, "dist.allreduce_sum": 4}
    layer, weight, loss = 4 * (8 * 8 + 8), 4 * 8 * 8, 4
    gathers, scatters, across_replicas = (3 * layer + weight) / 2, 3 * layer / 2, 3 * layer / 2
    assert report["sent_bytes"] == gathers + scatters + across_replicas + loss


def test_buckets_split_at_their_limit(dist):
    ops = check_step(dist, "--bucket-bytes=200")["ops"]
    assert (ops["dist.allgather"], ops["dist.reduce_scatter"]) == (7, 6)


@pytest.mark.parametrize("prefetch", [0, 1, 3])
@pytest.mark.parametrize("layers", [8, 40])
def test_memory_does_not_grow_with_depth(dist, layers, prefetch):
    batch, width, ranks = 4, 256, 2
    source = training.step_source(layers, batch, width, optimiser="momentum")
    dist.compile(source, "--report=report.json", f"--prefetch={prefetch}")
    layer_parameters = 4 * (width * width + width)
    activations = 4 * batch // ranks * width * (layers + 4)
    for rank in dist.load("report.json")["ranks"]:
        assert rank["arena_bytes"] <= (prefetch + 2) * 2 * layer_parameters + activations


def test_recomputation_saves_memory(dist):
    def arena(checkpoint):
        source = exported.source("train", {"dp": 2}, fsdp=True)
        dist.compile(source, "--report=report.json", "--checkpoint", checkpoint)
        return dist.load("report.json")["ranks"][0]["arena_bytes"]

    assert max(arena("always"), arena("except_last")) < 0.7 * arena("never")


def test_an_earlier_propagation_makes_no_difference(dist):
    source = dist.write("step.mlir", exported.source("train", {"dp": 2}, fsdp=True))
    dist.tool("dist-opt", source, "--dist-propagate", "-o", "propagated.mlir")
    reports = []
    for path in (source, dist.folder / "propagated.mlir"):
        dist.compile(path, "--report=report.json")
        reports.append(
            {key: dist.load("report.json")["ranks"][0][key] for key in ("ops", "sent_bytes")}
        )
    assert reports[0] == reports[1]


@pytest.mark.parametrize("checkpoint", ["never", "always"])
def test_mixed_precision_gathers_the_narrow_copies(dist, checkpoint):
    program = """
    #whole = #dist.layout<#dist.mesh<[dp = 3]>, [replicate]>
    #all = affine_map<(i) -> (i)>
    !wide = tensor<5xf32>
    !half = tensor<5xf16>
    func.func @main(%x: !half {dist.layout = #whole},
                    %a: !wide {dist.layout = #whole, dist.fsdp = "dp", dist.layer = 0},
                    %b: !wide {dist.layout = #whole, dist.fsdp = "dp", dist.layer = 0},
                    %c: !wide {dist.layout = #whole, dist.fsdp = "dp", dist.layer = 1})
        -> (!half {dist.loss}, !half) {
      %empty = tensor.empty() : !half
      %half_a = arith.truncf %a : !wide to !half
      %half_b = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel"]}
          ins(%b : !wide) outs(%empty : !half) {
      ^bb0(%in: f32, %out: f16):
        %narrow = arith.truncf %in : f32 to f16
        linalg.yield %narrow : f16
      } -> !half
      %half_c = arith.truncf %c : !wide to !half
      %0 = arith.mulf %x, %half_a : !half
      %1 = arith.mulf %0, %half_b : !half
      %loss = arith.mulf %1, %half_c : !half
      %2 = arith.mulf %loss, %half_b : !half
      %3 = arith.mulf %2, %half_a : !half
      return %loss, %3 : !half, !half
    }"""
    wide = np.random.default_rng(0).uniform(1, 2, (4, 5)).astype(np.float32)
    x, a, b, c = wide.astype(np.float16)
    got = dist.evaluate(program, [x, *wide[1:]], "--checkpoint", checkpoint, results=2)
    np.testing.assert_array_equal(got, [x * a * b * c, x * a * b * c * b * a])
    rank = dist.load("report.json")["ranks"][0]
    assert rank["ops"] == {"dist.allgather": 3}
    # Of each of five gathered tensors, the three elements of two bytes that the peers have.
    assert rank["received_bytes"] == 5 * 3 * 2
