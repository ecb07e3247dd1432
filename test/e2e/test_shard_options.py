"""Shards with options in files, in pictures, at the size of real models, and in the example."""

import json
import os
import re
import sys

import ml_dtypes
import numpy as np
import pytest
from harness import ROOT
from oracle import Layout, Replicate, Shard, random_bits, reshard_program
from programs import state_dict
from safetensors.numpy import load_file, save

HEAD, LAYERS = 2, 2
CONFIG = {
    "hidden_size": 6,
    "intermediate_size": 10,
    "head_dim": HEAD,
    "num_attention_heads": 6,
    "num_key_value_heads": 3,
    "num_hidden_layers": LAYERS,
    "vocab_size": 11,
    "torch_dtype": "bfloat16",
}
LAYER_SHAPES = {
    "input_layernorm": (6,),
    "post_attention_layernorm": (6,),
    "self_attn.q_proj": (12, 6),
    "self_attn.k_proj": (6, 6),
    "self_attn.v_proj": (6, 6),
    "self_attn.o_proj": (6, 12),
    "mlp.gate_proj": (10, 6),
    "mlp.up_proj": (10, 6),
    "mlp.down_proj": (6, 10),
}


@pytest.mark.parametrize(("ranks", "tied"), [(3, True), (6, False)])
def test_the_example_converts_a_model_and_back(dist, ranks, tied):
    shapes = {"model.embed_tokens": (11, 6), "model.norm": (6,)}
    shapes |= {} if tied else {"lm_head": (11, 6)}
    for layer in range(LAYERS):
        shapes |= {f"model.layers.{layer}.{name}": shape for name, shape in LAYER_SHAPES.items()}
    rng = np.random.default_rng(0)
    weights = {f"{name}.weight": random_bits(rng, shape, "bf16") for name, shape in shapes.items()}
    dist.write("model/model.safetensors", save(weights))
    dist.write("model/config.json", json.dumps(CONFIG | {"tie_word_embeddings": tied}))
    examples = ROOT / "docs/examples"
    env = {"PYTHONPATH": str(examples), "PATH": f"{dist.bin}{os.pathsep}{os.environ['PATH']}"}
    command = [sys.executable, "-B", examples / "smollm2/convert.py", "--model=model", "--folder=."]
    printed = dist.start(*command, f"--tp={ranks}", env=env).finish().stdout
    assert f"{len(weights)} of {len(weights)} tensors came back" in printed

    q, k, v = (weights[f"model.layers.1.self_attn.{x}_proj.weight"] for x in "qkv")
    for rank in range(ranks):
        held = load_file(dist.folder / f"tp{ranks}/model-rank-{rank}-part-0.safetensors")
        fused = held["model.layers.1.self_attn.qkv_proj.weight"]
        group = rank * 3 // ranks
        expected = [np.split(q, ranks)[rank], np.split(k, 3)[group], np.split(v, 3)[group]]
        assert fused.dtype == ml_dtypes.bfloat16
        assert fused.tobytes() == np.concatenate(expected).tobytes()
    for name in ("fuse", "unfuse"):
        dist.compile(dist.folder / f"{name}.mlir", "--report=report.json")
        assert not any(rank["received_bytes"] for rank in dist.load("report.json")["ranks"])


def test_saved_shards_load_under_other_options(dist, backend):
    whole = {"w": np.arange(12 * 5, dtype=np.float32).reshape(12, 5)}
    saved = Layout([2], Shard(0, ranges=(((8, 12), (0, 3)), ((2, 9),))))
    loaded = Layout([2], Shard(0, parts=(8, 2, 2), unit=2, repeat=True))
    dist.write("whole.st", save(whole))
    for layout, source, folder in ((saved, "whole.st", "a"), (loaded, "a", "b")):
        dist.require(backend, 2)
        program = dist.compile(state_dict(whole, layout), backend=backend)
        dist.run(program, "--params", source, "--save-shards", folder, backend=backend, ranks=2)
        for rank, piece in layout.split(whole["w"]).items():
            path = dist.folder / folder / f"model-rank-{rank}-part-0.safetensors"
            np.testing.assert_array_equal(load_file(path)["w"], piece)


def tooltips(dist, shape, source, destination):
    text = reshard_program(shape, "f32", (source, destination))
    page = dist.tool("dist-compile", dist.write("move.mlir", text), "--explain-html=-").stdout
    return re.findall(r"<title>(\[.*?\] on ranks? .*?)</title>|(too many tiles)", page)


def test_a_picture_has_a_tile_for_each_set_of_holders(dist):
    source = Layout([2], Shard(0, ranges=(((6, 8), (0, 3)), ((2, 6),))))
    drawn = tooltips(dist, (8,), source, Layout([2], Shard(0, parts=(6, 2), unit=2, repeat=True)))
    assert [title for title, _ in drawn] == [
        *("[6:8] on rank 0", "[0:2] on rank 0", "[2:3] on ranks 0, 1", "[3:6] on rank 1"),
        *("[0:4] on rank 0", "[6:8] on ranks 0, 1", "[4:6] on rank 1"),
    ]


def test_a_picture_of_very_many_tiles_says_so(dist):
    drawn = tooltips(dist, (8192,), Layout([2], Shard(0, split=4096)), Layout([2], Replicate()))
    assert drawn == [("", "too many tiles"), ("[0:8192] on ranks 0, 1", "")]


def test_1024_experts_are_placed_on_1024_ranks(dist):
    """Each rank keeps its own expert, and takes the hot one and a distant one."""
    count, row = 1024, 16
    lists = [sorted({0, rank, (rank + 512) % count}) for rank in range(count)]
    placed = Shard(0, ranges=tuple(tuple((e, e + 1) for e in experts) for experts in lists))
    move = Layout([count], Shard(0)), Layout([count], placed)
    dist.compile(reshard_program((count, row), "f32", move), "--report=report.json")
    received = [rank["received_bytes"] for rank in dist.load("report.json")["ranks"]]
    assert received == [4 * row * (len(experts) - 1) for experts in lists]
