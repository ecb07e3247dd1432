"""--dist-pipeline on exported models: PyTorch's values, the traffic, the schedule and memory."""

import itertools
import re

import exported
import kernel_program
import numpy as np
import pytest
import training
from safetensors.numpy import load_file

AXIS = "--pipeline-axis=pp"
SCHEDULES = ["gpipe", "1f1b"]
MODES = ["never", "except_last", "always"]
LAYERS = 4  # of the exported transformer
HIDDEN_BYTES = 16 * 6 * 16 * 4  # of its activations between layers, for the whole batch


def check_training(dist, mesh, *flags, fsdp=False, backends=("local",)):
    """Twenty steps must give PyTorch's losses and weights. Returns each rank's stats."""
    for backend in backends:
        dist.require(backend, exported.ranks(mesh))
    program = dist.compile(exported.source("train", mesh, fsdp), *flags, backend=backends[0])
    for backend in backends:
        check_steps(dist, program, mesh, backend)
    return dist.load("stats.json")["ranks"]


def check_steps(dist, program, mesh, backend):
    answers = exported.answers("train")
    data = [f"--input={dist.write(f'{name}.npy', answers[name])}" for name in ("tokens", "targets")]
    data += ["--params", exported.weights("train"), "--save-params=trained.safetensors"]
    data += ["--steps=20", "--print", "--stats=stats.json"]
    printed = dist.run(program, *data, backend=backend, ranks=exported.ranks(mesh)).stdout
    losses = [float(loss) for loss in re.findall(r"result0 = (\S+)", printed)]
    np.testing.assert_allclose(losses, answers["losses"], rtol=1e-5)
    trained = load_file(dist.folder / "trained.safetensors")
    for name in load_file(exported.weights("train")):
        np.testing.assert_allclose(trained[name], answers[f"trained.{name}"], 0, 1e-5, err_msg=name)


def check_activations_alone_cross(dist, stages, chunks, schedule, checkpoint, *backends):
    flags = [f"--chunks={chunks}", f"--schedule={schedule}", f"--checkpoint={checkpoint}"]
    ranks = check_training(dist, {"pp": stages}, AXIS, *flags, backends=backends)
    loss = 4
    assert sum(rank["sent_bytes"] for rank in ranks) == (stages - 1) * (2 * HIDDEN_BYTES + loss)


@pytest.mark.parametrize(
    "case",
    [
        (2, 1, "1f1b", "always", "local"),
        (2, 3, "gpipe", "never", "mpi"),
        (4, 3, "1f1b", "except_last", "local"),
        (4, 8, "1f1b", "never", "mpi"),
        (2, 3, "1f1b", "never", "gpu"),
    ],
    ids=str,
)
def test_training_matches_pytorch(dist, case):
    check_activations_alone_cross(dist, *case)


@pytest.mark.slow
def test_training_matches_pytorch_in_every_setting(dist):
    for setting in itertools.product([2, 4], [1, 3, 8], SCHEDULES, MODES):
        check_activations_alone_cross(dist, *setting, "local", "mpi")


def test_data_pipeline_and_tensor_parallelism_compose(dist):
    check_training(dist, {"dp": 2, "pp": 2, "tp": 2}, AXIS, "--chunks=3", backends=("local", "mpi"))


def test_data_parallelism_may_cut_the_batch_unevenly(dist):
    check_training(dist, {"pp": 2, "dp": 3}, AXIS, "--chunks=4", "--balance=1,3")


def test_under_fsdp_a_stage_is_gathered_and_scattered_once(dist):
    flags = [AXIS, "--chunks=4", "--checkpoint=always"]
    for rank in check_training(dist, {"dp": 2, "pp": 2}, *flags, fsdp=True):
        assert rank["ops"]["dist.allgather"] == rank["ops"]["dist.reduce_scatter"] == LAYERS / 2


@pytest.mark.parametrize("dp", [2, 3])
def test_gradients_alone_cross_the_data_parallel_axis_and_once(dist, dp):
    def sent(chunks):
        source = exported.source("train", {"dp": dp, "pp": 2})
        dist.tool("dist-compile", dist.write("in.mlir", source), AXIS, chunks, "--report=out.json")
        return [rank["sent_bytes"] for rank in dist.load("out.json")["ranks"]]

    assert sent("--chunks=8") == sent("--chunks=1")


def test_chunks_with_no_axis_accumulate_gradients(dist):
    for rank in check_training(dist, {"dp": 2}, "--chunks=3", fsdp=True):
        assert rank["ops"]["dist.allgather"] == rank["ops"]["dist.reduce_scatter"] == LAYERS


def check_logits(dist, program, length, mesh, backend="local"):
    answers = exported.answers("gpt2")
    tokens = dist.write("tokens.npy", answers[f"tokens.{length}"])
    data = ["--input", tokens, "--params", exported.weights("gpt2"), "--output", "logits.npy"]
    dist.run(program, *data, "--stats=stats.json", backend=backend, ranks=exported.ranks(mesh))
    exported.assert_close(dist.load("logits.npy"), answers[f"logits.{length}"], 1e-5)
    return dist.load("stats.json")["ranks"]


@pytest.mark.parametrize("chunks", [1, 3, 8])
def test_gpt2_sends_nothing_for_its_tied_embedding(dist, chunks):
    program = dist.compile(exported.source("gpt2", {"pp": 2}), AXIS, f"--chunks={chunks}")
    first, last = check_logits(dist, program, 8, {"pp": 2})
    assert (first["sent_bytes"], last["sent_bytes"]) == (4 * 8 * 16 * 4, 0)
    assert first["ops"] == {"dist.send": {1: 1, 3: 2, 8: 4}[chunks]}


@pytest.mark.parametrize(
    ("mesh", "backend"),
    [
        ({"pp": 2}, "local"),
        ({"pp": 2}, "mpi"),
        ({"pp": 2}, "gpu"),
        ({"dp": 2, "pp": 2, "tp": 2}, "local"),
        ({"dp": 3, "pp": 2}, "local"),
    ],
    ids=str,
)
def test_one_pipeline_takes_every_length(dist, mesh, backend):
    dist.require(backend, exported.ranks(mesh))
    source = exported.source("gpt2_dynamic", mesh)
    program = dist.compile(source, AXIS, "--chunks=2", backend=backend)
    for length in (3, 8, 13):
        ranks = check_logits(dist, program, length, mesh, backend)
        assert len(mesh) > 1 or [rank["sent_bytes"] for rank in ranks] == [4 * length * 16 * 4, 0]


def test_a_second_run_changes_nothing(dist):
    source = dist.write("in.mlir", exported.source("train", {"dp": 2, "pp": 2}, fsdp=True))
    flag = "--dist-pipeline=pipeline-axis=pp chunks=2 checkpoint=always"
    once = dist.tool("dist-opt", source, flag).stdout
    assert dist.tool("dist-opt", dist.write("once.mlir", once), flag).stdout == once


# ---- Equal stages ----


def layers_source(layers, batch, width, mesh, optimiser="sgd"):
    """The step of training.py, with a batch to cut along every axis but pp."""
    source = training.step_source(layers, batch, width, mesh, optimiser, marks="")
    cuts = ["replicate" if "pp" in axis else "shard(0)" for axis in mesh.split(",")]
    return re.sub(r"\[shard\(0\)[^\]]*\]>", f"[{', '.join(cuts)}]>, dist.microbatch = 0", source)


@pytest.mark.parametrize("checkpoint", MODES)
@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("chunks", [1, 3, 8])
@pytest.mark.parametrize(("stages", "backend"), [(2, "mpi"), (4, "local")])
def test_gradients_match_numpy(dist, stages, backend, chunks, schedule, checkpoint):
    arguments = training.random_arguments(4, 23, 5, "none")
    expected = training.expected_step(arguments, 4, "none")
    flags = [AXIS, f"--chunks={chunks}", f"--schedule={schedule}", f"--checkpoint={checkpoint}"]
    source = layers_source(4, 23, 5, f"pp = {stages}", "none")
    got = dist.evaluate(source, arguments, *flags, results=9, backend=backend, ranks=stages)
    for result, wanted in zip(got, expected, strict=True):
        exported.assert_close(result, wanted, 1e-5)


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_the_nccl_back_end_on_its_stand_in(dist, schedule):
    """The stand-in makes each transfer as late as it may be, and checks NCCL's rules of order."""
    dist.require("standin", 3)
    kernel_program.require_ptxas()
    flags = [AXIS, "--chunks=4", f"--schedule={schedule}", "--max-scratch=512"]
    program = dist.compile(layers_source(3, 64, 8, "pp = 3"), *flags, backend="standin")
    arguments = training.random_arguments(3, 64, 8)
    data = [f"--input={dist.write(f'input{i}.npy', x)}" for i, x in enumerate(arguments)]
    data += [f"--output=output{i}.npy" for i in range(len(arguments))]
    env = kernel_program.translate_for_standin(dist, program)
    dist.run(program, *data, backend="standin", ranks=3, env=env)
    for i, wanted in enumerate(training.expected_step(arguments, 3)):
        exported.assert_close(dist.load(f"output{i}.npy"), wanted, 1e-5)


def test_parameters_and_gradients_are_on_their_stage_alone(dist):
    source = layers_source(4, 8, 4, "dp = 2, pp = 2", "none")
    program = dist.compile(source, AXIS, "--chunks=2", "--balance=3,1")
    dist.run(program, "--random-inputs", "--output-shards=out")
    for result, ranks in enumerate([[0, 1, 2, 3]] + 6 * [[0, 2]] + 2 * [[1, 3]]):
        names = sorted(path.name for path in dist.folder.glob(f"out/result{result}.*"))
        assert names == [f"result{result}.rank{rank}.npy" for rank in ranks]


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize(("stages", "chunks"), [(1, 3), (2, 1), (2, 8), (3, 2), (4, 3), (4, 8)])
def test_the_idle_share_is_gpipes(dist, stages, chunks, schedule):
    source = dist.write("in.mlir", layers_source(stages, 24, 4, f"pp = {stages}"))
    flags = [AXIS, f"--chunks={chunks}", f"--schedule={schedule}", "--explain"]
    text = dist.tool("dist-compile", source, *flags).stdout
    assert f"idle     {(stages - 1) / (chunks + stages - 1):.1%} with equal stages" in text
    held = [min(chunks, stages - s) if schedule == "1f1b" else chunks for s in range(stages)]
    assert [int(count) for count in re.findall(r"with (\d+) in flight", text)] == held


def activations_held(dist, chunks, *flags):
    """Each stage's arena, in units of what one micro-batch saves for its backward pass."""
    stages, layers, rows, width = 4, 16, 512, 8
    source = layers_source(stages * layers, chunks * rows, width, f"pp = {stages}")
    flags = [AXIS, f"--chunks={chunks}", "--report=out.json", *flags]
    dist.tool("dist-compile", dist.write("in.mlir", source), *flags)
    saved = (layers + 1) * rows * width * 4
    return np.array([rank["arena_bytes"] / saved for rank in dist.load("out.json")["ranks"]])


def test_under_1f1b_a_stage_holds_at_most_p_micro_batches(dist):
    for chunks in (6, 12):
        held = activations_held(dist, chunks)
        # The rest is gradients, and the few tensors of the op at hand and in transit.
        np.testing.assert_array_less(held, np.array([4, 3, 2, 1]) + 0.5)
    assert (activations_held(dist, 12, "--schedule=gpipe") > 10).all()


def test_a_checkpointed_stage_holds_only_its_inputs(dist):
    always = activations_held(dist, 6, "--schedule=gpipe", "--checkpoint=always")
    assert (always < 2).all()
    except_last = activations_held(dist, 6, "--schedule=gpipe", "--checkpoint=except_last")
    assert (except_last[:-1] < 2).all()
    assert except_last[-1] > 5


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_a_middle_stage_computes_while_one_exchange_sends_and_receives(dist, schedule):
    source = dist.write("in.mlir", layers_source(6, 64, 16, "pp = 3"))
    flags = [AXIS, "--chunks=8", f"--schedule={schedule}", "--listing"]
    text = dist.tool("dist-compile", source, *flags).stdout
    middle = re.split(r"^rank \d+.*$", text, flags=re.MULTILINE)[2]
    overlapped = [
        "matmul"
        in re.split(rf"wait for {number},", middle.split(f" {number}  dist.exchange")[1])[0]
        for number in re.findall(r"(\d+)  dist.exchange", middle)
    ]
    # Under 1f1b a forward pass's exchange brings the very gradient that the stage needs next.
    assert len(overlapped) >= 12
    assert all(overlapped if schedule == "gpipe" else overlapped[3::2])
    assert "copy" not in re.sub("//.*", "", middle), "gradients accumulate in place"
