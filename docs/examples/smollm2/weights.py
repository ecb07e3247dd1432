"""The weights of a Llama-like model, from its config: as published, and as vLLM holds them."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MODEL_NAME = "HuggingFaceTB/SmolLM2-135M"
ELEMENTS = {"float32": "f32", "float16": "f16", "bfloat16": "bf16"}

# A served name, the dim that tensor parallelism cuts, and the published weights that it joins along
# dim 0, with their shapes. {} is a layer's number.
LAYER = "model.layers.{}."
PATTERNS: list[tuple[str, int | None, dict[str, str]]] = [
    ("model.embed_tokens", 0, {"embed_tokens": "vocabulary width"}),
    (LAYER + "input_layernorm", None, {"input_layernorm": "width"}),
    (
        LAYER + "self_attn.qkv_proj",
        0,
        {"q_proj": "queries width", "k_proj": "keys width", "v_proj": "keys width"},
    ),
    (LAYER + "self_attn.o_proj", 1, {"o_proj": "width queries"}),
    (LAYER + "post_attention_layernorm", None, {"post_attention_layernorm": "width"}),
    (LAYER + "mlp.gate_up_proj", 0, {"gate_proj": "mlp width", "up_proj": "mlp width"}),
    (LAYER + "mlp.down_proj", 1, {"down_proj": "width mlp"}),
    ("model.norm", None, {"norm": "width"}),
    ("lm_head", 0, {"lm_head": "vocabulary width"}),
]


@dataclass(frozen=True)
class Served:
    name: str
    parts: dict[str, list[int]]  # each published name's shape
    dim: int | None
    unit: int  # a head, where the cut dim has heads

    @property
    def shape(self) -> list[int]:
        shapes = list(self.parts.values())
        return [sum(shape[0] for shape in shapes), *shapes[0][1:]]

    def placement(self, fused: bool = True) -> str:
        """That of the served weight, or else of each of its parts."""
        if self.dim is None:
            return "replicate"
        words = [str(self.dim)]
        if fused and len(self.parts) > 1:
            words.append(f"parts = {[shape[0] for shape in self.parts.values()]}")
        if self.unit > 1:
            words.append(f"unit = {self.unit}" + ", repeat" * (self.dim == 0))
        return f"shard({', '.join(words)})"


def find_model(name: str) -> Path:
    """A folder as it is, or else a model of the Hugging Face hub."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, allow_patterns=["*.json", "model*.safetensors"]))


def read_config(model: Path) -> dict[str, Any]:
    config: dict[str, Any] = json.loads((model / "config.json").read_bytes())
    return config


def served_weights(config: Mapping[str, Any]) -> Iterator[Served]:
    heads = config["num_attention_heads"]
    head = config.get("head_dim") or config["hidden_size"] // heads
    sizes = {
        "vocabulary": config["vocab_size"],
        "width": config["hidden_size"],
        "mlp": config["intermediate_size"],
        "queries": heads * head,
        "keys": (config.get("num_key_value_heads") or heads) * head,
    }
    for pattern, dim, parts in PATTERNS:
        if pattern == "lm_head" and config.get("tie_word_embeddings"):
            continue
        for layer in range(config["num_hidden_layers"] if "{}" in pattern else 1):
            name = pattern.format(layer)
            owner = name[: name.rfind(".") + 1]
            shapes = {
                f"{owner}{part}.weight": [sizes[size] for size in shape.split()]
                for part, shape in parts.items()
            }
            yield Served(f"{name}.weight", shapes, dim, head if "self_attn" in name else 1)
