"""Checkpoints go from transformers and safetensors.torch to dist-run, and back.

Run these with `tools/dev torch -m pytest test/e2e/frameworks`. The models are tiny and random, so
nothing is downloaded.
"""

import ml_dtypes
import numpy as np
import pytest
import safetensors.torch
import torch
import transformers
from oracle import Layout, Replicate, Shard, tensor_type
from programs import state_dict
from safetensors.numpy import load_file

SIZES = {"vocab_size": 33, "hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
MODELS = {
    "llama": ("LlamaForCausalLM", {"intermediate_size": 12, "tie_word_embeddings": True}),
    "untied": ("LlamaForCausalLM", {"intermediate_size": 12, "tie_word_embeddings": False}),
    "gpt2": ("GPT2LMHeadModel", {"n_positions": 7}),
    "bert": ("BertForMaskedLM", {"intermediate_size": 12}),
    "roberta": ("RobertaForMaskedLM", {"intermediate_size": 12}),
    "t5": ("T5ForConditionalGeneration", {"d_ff": 12, "d_kv": 4}),
    "bart": ("BartForConditionalGeneration", {"decoder_layers": 1, "decoder_attention_heads": 2}),
}


def make(name, dtype=torch.float32):
    """No two of its weights are equal unless they are tied."""
    torch.manual_seed(0)
    class_name, settings = MODELS[name]
    kind = getattr(transformers, class_name)
    model = kind(kind.config_class(**SIZES | settings)).to(dtype).eval()
    for weight in model.parameters():
        torch.nn.init.normal_(weight)
    return model


def arrays(model, dtype=np.float32):
    return {name: x.float().numpy().astype(dtype) for name, x in model.state_dict().items()}


def cut(tensors, ranks, dim):
    def layout(name):
        return Layout([ranks], Shard(dim) if dim < tensors[name].ndim else Replicate())

    return layout


def pass_through(dist, tensors, *flags, ranks=3, dim=0):
    program = dist.write("p.mlir", state_dict(tensors, cut(tensors, ranks, dim)))
    assert not dist.run(program, *flags).stderr


def assert_loads(dist, tensors, *flags):
    pass_through(dist, tensors, *flags, "--save-params=got.st")
    np.testing.assert_equal(load_file(dist.folder / "got.st"), tensors)


def reload(model, folder):
    again, faults = type(model).from_pretrained(folder, output_loading_info=True)
    assert not any(faults.values()), faults
    return again


@pytest.mark.parametrize("size", ["1GB", "2KB"])
@pytest.mark.parametrize("name", MODELS)
def test_what_save_pretrained_writes_loads_by_every_name(dist, name, size):
    model = make(name, torch.bfloat16)
    model.save_pretrained(dist.folder / "m", max_shard_size=size)
    files = [load_file(path) for path in dist.folder.glob("m/*.safetensors")]
    assert (len(files) > 1) == (size == "2KB")
    assert (sum(map(len, files)) == len(model.state_dict())) == (name == "untied")
    assert_loads(dist, arrays(model), "--params=m")


@pytest.mark.parametrize("name", ["llama", "t5"])
def test_the_aliases_of_save_model_are_followed(dist, name):
    model = make(name)
    safetensors.torch.save_model(model, dist.folder / "w.st")
    assert len(load_file(dist.folder / "w.st")) < len(model.state_dict())
    assert_loads(dist, arrays(model), "--params=w.st")


def test_a_cast_rounds_as_pytorch_does(dist):
    model = make("llama")
    model.save_pretrained(dist.folder / "m")
    assert_loads(dist, arrays(model.bfloat16(), ml_dtypes.bfloat16), "--params=m", "--cast-params")


@pytest.mark.parametrize("name", MODELS)
def test_transformers_loads_what_went_through_shards(dist, name):
    model = make(name)
    tensors = arrays(model)
    model.save_pretrained(dist.folder / "m")
    model.config.save_pretrained(dist.folder / "back")
    pass_through(dist, tensors, "--params=m", "--save-shards=s")
    flags = ["--params=s", "--save-params=back/model.safetensors"]
    pass_through(dist, tensors, *flags, ranks=2, dim=1)
    np.testing.assert_equal(arrays(reload(model, dist.folder / "back")), tensors)


def test_pytorch_joins_the_shards(dist):
    model = make("gpt2", torch.bfloat16)
    model.save_pretrained(dist.folder / "m")
    pass_through(dist, arrays(model, ml_dtypes.bfloat16), "--params=m", "--save-shards=s")
    files = [safetensors.torch.load_file(path) for path in sorted(dist.folder.glob("s/*"))]
    joined = {name: torch.cat([file[name] for file in files]) for name in files[0]}
    torch.testing.assert_close(joined, model.state_dict(), rtol=0, atol=0)


def test_a_model_that_is_updated_in_place_still_loads_and_stays_tied(dist):
    model, name = make("llama"), "model.embed_tokens.weight"
    model.save_pretrained(dist.folder / "m")
    tensor = tensor_type(model.get_parameter(name).shape, "f32")
    program = f"""
    func.func @main(%w: {tensor} {{dist.name = "{name}", dist.layout = {Layout([2], Shard(0))}}})
        -> ({tensor} {{dist.updates = 0}}) {{
      %twice = arith.addf %w, %w : {tensor}
      return %twice : {tensor}
    }}"""
    dist.run(dist.write("p.mlir", program), "--params=m", "--save-params=m/model.safetensors")
    again = reload(model, dist.folder / "m")
    model.get_parameter(name).data *= 2
    np.testing.assert_equal(arrays(again), arrays(model))
    assert again.lm_head.weight is again.get_parameter(name)
