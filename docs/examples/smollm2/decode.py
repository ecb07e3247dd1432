"""One step of greedy decoding with transformers' StaticCache, as a program that dist-run repeats.

All that changes is an argument with a `dist.updates` result: the text so far, the position in it,
and the keys and values of all layers, each in one stacked tensor.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from distrt.torch.export import Attributes, annotated, export_module, layout
from safetensors.torch import save_file
from transformers import StaticCache

State = dict[str, torch.Tensor]
UNKNOWN = -1  # a token that is still to be generated


class Step(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, text: torch.Tensor, position: torch.Tensor, keys: torch.Tensor, values: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        keys, values = keys.clone(), values.clone()
        cache = StaticCache(self.model.config, max_cache_len=len(text))
        for number, layer in enumerate(cache.layers):
            layer.keys, layer.values, layer.is_initialized = keys[number], values[number], True
            layer.cumulative_length, layer.device = position[0].clone(), keys.device
        is_visible = (torch.arange(len(text)) <= position).reshape(1, 1, 1, -1)
        mask = torch.where(is_visible, 0, torch.finfo(keys.dtype).min).to(keys.dtype)
        logits = self.model(
            text[position][None], mask, position_ids=position[None], cache=cache
        ).logits
        following = position + 1
        token = torch.where(text[following] == UNKNOWN, logits[0].argmax(-1), text[following])
        return text.index_copy(0, following, token), following, keys, values


def first_state(model: Any, prompt: Sequence[int], length: int) -> State:
    config = model.config
    shape = config.num_hidden_layers, 1, config.num_key_value_heads, length, config.head_dim
    return {
        "text": torch.tensor([*prompt, *[UNKNOWN] * (length - len(prompt))]),
        "position": torch.zeros(1, dtype=torch.int64),
        "keys": torch.zeros(shape, dtype=model.dtype),
        "values": torch.zeros(shape, dtype=model.dtype),
    }


def shard_of(name: str, config: Any) -> int | str | None:
    """Megatron's layouts. A rank has whole key heads, and the query heads that go with them."""
    head = config.head_dim
    group = head * config.num_attention_heads // config.num_key_value_heads
    shards: Mapping[str, int | str] = {
        "keys": 2,
        "values": 2,
        "q_proj": f"0, unit = {group}",
        "k_proj": f"0, unit = {head}",
        "v_proj": f"0, unit = {head}",
        "o_proj": f"1, unit = {group}",
        "gate_proj": 0,
        "up_proj": 0,
        "down_proj": 1,
        "embed_tokens": 0,
        "lm_head": 0,
    }
    return shards.get(name.removesuffix(".weight").rpartition(".")[2])


def write_step(model: Any, state: State, ranks: int, folder: Path) -> Path:
    """Writes step.mlir, and the state beside it as state.safetensors."""
    weights = [name for name, _ in model.named_parameters()]
    arguments: list[Attributes] = [
        {
            "dist.name": f'"{name}"',
            "dist.layout": layout({"tp": ranks}, tp=shard_of(name, model.config)),
        }
        for name in [*state, *weights]
    ]
    results = [{"dist.updates": str(at)} for at in range(len(state))]
    module = export_module(Step(model), list(state.values()))
    save_file(state, folder / "state.safetensors")
    (folder / "step.mlir").write_text(annotated(module, arguments, results))
    return folder / "step.mlir"
