"""A small transformer, and its training step as one function: forward, backward and SGD."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from distrt.torch.export import Attributes, export_function, layout
from safetensors.torch import save_file
from torch import nn
from torch.fx.experimental.proxy_tensor import make_fx
from torch_mlir import ir

LEARNING_RATE = 0.1

# The dim of each weight that tensor parallelism cuts. nn.Linear stores matrices as [out, in].
TP_DIMS = {r"\.(query|key|value|up)\.": 0, r"\.(out|down)\.weight": 1}


@dataclass(frozen=True)
class Config:
    layers: int = 4
    width: int = 64
    heads: int = 4
    vocabulary: int = 101
    batch: int = 24
    length: int = 16


class Block(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config.width
        self.head_width = width // config.heads
        self.attention_norm = nn.LayerNorm(width)
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        self.mlp_norm = nn.LayerNorm(width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        normed = self.attention_norm(hidden)
        query, key, value = (
            project(normed).unflatten(-1, (-1, self.head_width)).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        position = torch.arange(hidden.shape[1])
        scores = query @ key.transpose(2, 3) * self.head_width**-0.5
        scores = scores.masked_fill(position[:, None] < position, -torch.inf)
        hidden = hidden + self.out((scores.softmax(-1) @ value).transpose(1, 2).flatten(2))
        return hidden + self.down(nn.functional.gelu(self.up(self.mlp_norm(hidden))))


class Transformer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.tokens = nn.Embedding(config.vocabulary, config.width)
        self.positions = nn.Parameter(0.1 * torch.randn(config.length, config.width))
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))
        self.norm = nn.LayerNorm(config.width)
        self.head = nn.Linear(config.width, config.vocabulary, bias=False)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        hidden = self.tokens(tokens) + self.positions
        for block in self.blocks:
            hidden = block(hidden)
        return self.head(self.norm(hidden))


def loss_of(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    return nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten())


def seeded(config: Config) -> tuple[Transformer, torch.Tensor, torch.Tensor]:
    """The model, tokens and targets. Some targets are ignored, so their count is data."""
    torch.manual_seed(0)
    model = Transformer(config)
    tokens = torch.randint(config.vocabulary, (config.batch, config.length))
    targets = tokens.roll(-1, 1).masked_fill(torch.rand(tokens.shape) < 0.1, -100)
    return model, tokens, targets


def save_data(
    folder: Path, model: Transformer, tokens: torch.Tensor, targets: torch.Tensor
) -> list[object]:
    """Writes the step's arguments, and returns the options that give them to dist-run."""
    np.save(folder / "tokens.npy", tokens.numpy())
    np.save(folder / "targets.npy", targets.numpy())
    save_file(model.state_dict(), folder / "weights.safetensors")
    inputs = ["--input", folder / "tokens.npy", "--input", folder / "targets.npy"]
    return [*inputs, "--params", folder / "weights.safetensors"]


def reference_losses(
    model: Transformer, tokens: torch.Tensor, targets: torch.Tensor, steps: int
) -> list[float]:
    """Trains the model in this process, with PyTorch's own autograd and optimiser."""
    optimiser = torch.optim.SGD(model.parameters(), LEARNING_RATE)
    losses = []
    for _ in range(steps):
        optimiser.zero_grad()
        loss = loss_of(model(tokens), targets)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


def export_step(model: Transformer, tokens: torch.Tensor, targets: torch.Tensor) -> ir.Module:
    """(tokens, targets, parameters...) -> (loss, updated parameters...)."""
    parameters = {name: value.detach() for name, value in model.named_parameters()}

    def step(ids: torch.Tensor, wanted: torch.Tensor, *values: torch.Tensor) -> list[torch.Tensor]:
        def loss(weights: dict[str, torch.Tensor]) -> torch.Tensor:
            return loss_of(torch.func.functional_call(model, weights, ids), wanted)

        weights = dict(zip(parameters, values, strict=True))
        gradients, value = torch.func.grad_and_value(loss)(weights)
        return [value, *(weights[name] - LEARNING_RATE * gradients[name] for name in weights)]

    arguments = [tokens, targets, *parameters.values()]
    # Tracing first turns autograd's work into ordinary ops, which the exporter can take.
    traced = make_fx(step)(*arguments)
    return export_function(traced, arguments)


def step_attributes(
    model: Transformer, mesh: Mapping[str, int], fsdp: bool
) -> tuple[list[Attributes], list[Attributes]]:
    """Attributes for the step's arguments and results, on a mesh with any of dp, pp and tp."""

    def layer(name: str) -> int:
        if name.startswith("blocks."):
            return int(name.split(".")[1])
        return 0 if name.startswith(("tokens", "positions")) else len(model.blocks) - 1

    def parameter(name: str) -> dict[str, str]:
        cut = next((dim for pattern, dim in TP_DIMS.items() if re.search(pattern, name)), None)
        return {
            "dist.name": f'"{name}"',
            "dist.layout": layout(mesh, tp=cut),
            "dist.layer": str(layer(name)),
            **({"dist.fsdp": '"dp"'} if fsdp else {}),
        }

    batch = {"dist.layout": layout(mesh, dp=0), "dist.microbatch": "0"}
    loss = {"dist.layout": layout(mesh), "dist.loss": None}
    parameters = [parameter(name) for name, _ in model.named_parameters()]
    updates = [{**entry, "dist.updates": str(2 + at)} for at, entry in enumerate(parameters)]
    return [batch, batch, *parameters], [loss, *updates]
