"""Hugging Face's GPT-2 with separate Q, K and V weights, and Megatron's layouts for it."""

import re
from collections.abc import Mapping

import torch
from distrt.torch.export import Attributes, layout
from transformers import GPT2LMHeadModel
from transformers.pytorch_utils import Conv1D

MODEL_NAME = "openai-community/gpt2"

# The dim of each weight that tensor parallelism cuts. GPT-2 stores matrices as [in, out].
TP_DIMS = {
    r"(c_attn\.[qkv]|c_fc)\.weight": 1,
    r"(c_attn\.[qkv]|c_fc)\.bias": 0,
    r"c_proj\.weight": 0,
    r"wte\.weight": 0,
}


class _Parts(tuple[torch.Tensor, ...]):
    """Q, K and V, for the attention layer's `c_attn(x).split(...)`."""

    def split(self, *_args: object, **_kwargs: object) -> tuple[torch.Tensor, ...]:
        return tuple(self)


class SeparateQkv(torch.nn.Module):
    """No layout cuts the fused weight by heads, but each of its thirds can be."""

    def __init__(self, fused: Conv1D) -> None:
        super().__init__()
        width = fused.weight.shape[0]
        thirds = zip("qkv", fused.weight.split(width, 1), fused.bias.split(width), strict=True)
        for name, weight, bias in thirds:
            part = Conv1D(width, width)
            part.weight.data, part.bias.data = weight.detach().clone(), bias.detach().clone()
            self.add_module(name, part)

    def forward(self, hidden: torch.Tensor) -> _Parts:
        return _Parts(part(hidden) for part in self.children())


class Gpt2(torch.nn.Module):
    """Token ids to logits."""

    def __init__(self, model: GPT2LMHeadModel) -> None:
        super().__init__()
        model.set_attn_implementation("eager")
        for block in model.transformer.h:
            block.attn.c_attn = SeparateQkv(block.attn.c_attn)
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


def tp_dim(name: str) -> int | None:
    return next((dim for pattern, dim in TP_DIMS.items() if re.search(pattern, name)), None)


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
            "dist.layout": layout(mesh, tp=tp_dim(name)),
            "dist.layer": str(layer(name)),
        }
        for name in model.weights()
    ]
    return [tokens, *weights]
