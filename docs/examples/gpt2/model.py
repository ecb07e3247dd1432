"""Hugging Face's GPT-2, and Megatron's layouts for it."""

import re
from collections.abc import Mapping

import torch
from distrt.torch.export import Attributes, layout
from transformers import GPT2LMHeadModel

MODEL_NAME = "openai-community/gpt2"

# How tensor parallelism shards each weight. GPT-2 stores matrices as [in, out].
TP_SHARDS = {
    r"c_attn\.weight": "1, split = 3, unit = {head}",
    r"c_attn\.bias": "0, split = 3, unit = {head}",
    r"attn\.c_proj\.weight": "0, unit = {head}",
    r"c_fc\.weight": "1",
    r"c_fc\.bias|mlp\.c_proj\.weight|wte\.weight": "0",
}


class Gpt2(torch.nn.Module):
    """Token ids to logits."""

    def __init__(self, model: GPT2LMHeadModel) -> None:
        super().__init__()
        model.set_attn_implementation("eager")
        self.model = model.eval()

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        # Without a mask the model looks for packed sequences, with a scan that linalg lacks.
        mask = torch.ones_like(tokens)
        return self.model(tokens, attention_mask=mask, use_cache=False).logits

    def weights(self) -> dict[str, torch.Tensor]:
        """The parameters in argument order, named as in the published weights file."""
        return {
            name.removeprefix("model.transformer."): value.detach().contiguous()
            for name, value in self.named_parameters()
        }


def tp_shard(model: Gpt2, name: str) -> str | None:
    config = model.model.config
    shard = next((shard for pattern, shard in TP_SHARDS.items() if re.search(pattern, name)), None)
    return shard and shard.format(head=config.n_embd // config.n_head)


def argument_attributes(model: Gpt2, mesh: Mapping[str, int]) -> list[Attributes]:
    """The tokens' attributes, then each weight's, for a mesh with any of dp, pp and tp."""

    def layer(name: str) -> int:
        if name.startswith("h."):
            return int(name.split(".")[1])
        return model.model.config.n_layer - 1 if name.startswith("ln_f") else 0

    tokens: Attributes = {"dist.layout": layout(mesh, dp=0), "dist.microbatch": "0"}
    weights = [
        {
            "dist.name": f'"{name}"',
            "dist.layout": layout(mesh, tp=tp_shard(model, name)),
            "dist.layer": str(layer(name)),
        }
        for name in model.weights()
    ]
    return [tokens, *weights]
