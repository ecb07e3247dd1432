"""What propagation makes of the exported models, from attributes on their arguments alone."""

import re
from collections import Counter

import exported
import numpy as np
import pytest

GPT2_LAYERS, TRAIN_LAYERS = 2, 4
MESHES = [{"tp": 2}, {"dp": 2, "tp": 2}]
PLACEMENTS = r"#dist.layout<#\w+, \[([^\]]*)\]>"


def with_sharded_sequence(text):
    """Cuts the token ids' second dim along the mesh's last axis."""
    return re.sub(r"replicate\]>", "shard(1)]>", text, count=1)


def changes_along_tp(dist, text):
    """Counts the reshards that communicate along the last axis, as (from, to) kinds."""
    ir = dist.tool("dist-opt", dist.write("model.mlir", text), "--dist-propagate").stdout
    kinds, changes = {}, Counter()

    def last_kind(placements):
        return re.findall(r"shard|partial|replicate", placements)[-1]

    for name, placements in re.findall(r"(%arg\d+): [^%]*?dist.layout = " + PLACEMENTS, ir):
        kinds[name] = last_kind(placements)
    for name, rest in re.findall(rf"^    (%\w+) = (.*{PLACEMENTS.replace('(', '(?:')})", ir, re.M):
        kinds[name] = last_kind(rest)
        if rest.startswith("dist.reshard"):
            changes[kinds[rest.split()[1]], kinds[name]] += 1
    return {(a, b): count for (a, b), count in changes.items() if a not in ("replicate", b)}


@pytest.mark.parametrize("mesh", MESHES, ids=exported.mesh_id)
def test_sharded_tokens_give_sequence_parallelism(dist, mesh):
    answers = exported.answers("gpt2")
    [logits] = dist.evaluate(
        with_sharded_sequence(exported.source("gpt2", mesh)),
        [answers["tokens.8"]],
        run_flags=["--params", exported.weights("gpt2")],
    )
    exported.assert_close(logits, answers["logits.8"], 1e-5)
    # The embedding scatters too, and the ids and the input of the logits are gathered.
    assert dist.load("report.json")["ranks"][0]["ops"] == {
        "dist.reduce_scatter": 2 * GPT2_LAYERS + 1,
        "dist.allgather": 2 * GPT2_LAYERS + 2,
    }


@pytest.mark.parametrize("mesh", MESHES, ids=exported.mesh_id)
def test_training_takes_two_allreduces_a_layer_each_way(dist, mesh):
    changes = changes_along_tp(dist, exported.source("train", mesh))
    assert changes == {("partial", "replicate"): 4 * TRAIN_LAYERS}


def test_training_on_a_sharded_sequence_scatters_each_way(dist):
    text = with_sharded_sequence(exported.source("train", {"tp": 2}))
    assert changes_along_tp(dist, text)["partial", "shard"] >= 4 * TRAIN_LAYERS
    answers = exported.answers("train")
    flags = ["--params", exported.weights("train"), "--steps=20", "--print"]
    inputs = [f"--input={dist.write(f'{x}.npy', answers[x])}" for x in ("tokens", "targets")]
    losses = re.findall(r"result0 = (\S+)", dist.run(dist.compile(text), *inputs, *flags).stdout)
    np.testing.assert_allclose(np.float32(losses), answers["losses"], rtol=1e-5)
