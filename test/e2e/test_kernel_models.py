"""The exported models with --target cuda: their PTX runs as C, on the NCCL stand-in."""

import exported
import kernel_program
import numpy as np


def run_on_standin(dist, name, mesh, inputs):
    ranks = exported.ranks(mesh)
    dist.require("standin", ranks)
    kernel_program.require_ptxas()
    program = dist.compile(exported.source(name, mesh, fsdp=True), backend="standin")
    env = kernel_program.translate_for_standin(dist, program)
    data = [f"--input={dist.write(f'input{i}.npy', x)}" for i, x in enumerate(inputs)]
    data += ["--params", exported.weights(name), "--output=first.npy"]
    data += ["--steps=2"] if name == "train" else []
    dist.run(program, *data, backend="standin", ranks=ranks, env=env)
    return dist.load("first.npy")


def test_gpt2_with_tensor_parallelism(dist):
    answers = exported.answers("gpt2")
    logits = run_on_standin(dist, "gpt2", {"tp": 2}, [answers["tokens.8"]])
    exported.assert_close(logits, answers["logits.8"], 1e-5)


def test_the_loss_after_a_fully_sharded_step(dist):
    answers = exported.answers("train")
    loss = run_on_standin(dist, "train", {"dp": 2}, [answers["tokens"], answers["targets"]])
    np.testing.assert_allclose(loss, answers["losses"][1], rtol=1e-5)
