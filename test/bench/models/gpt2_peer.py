"""One rank of GPT-2 under PyTorch's DTensor tensor parallelism, with the layouts that Dist gets.

Arguments: the folder with tokens.npy and expected.npy, and the number of repeats.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from gpt2.model import MODEL_NAME
from timing import join_peers, report_peer
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import Replicate, Shard
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module
from transformers import GPT2LMHeadModel
from transformers.pytorch_utils import Conv1D


class Parts(tuple[torch.Tensor, ...]):
    """Q, K and V, for the attention layer's `c_attn(x).split(...)`."""

    def split(self, *_args: object, **_kwargs: object) -> tuple[torch.Tensor, ...]:
        return tuple(self)


class SeparateQkv(torch.nn.Module):
    """DTensor's parallel styles cannot cut the fused weight by heads, but each third they can."""

    def __init__(self, fused: Conv1D) -> None:
        super().__init__()
        width = fused.weight.shape[0]
        thirds = zip("qkv", fused.weight.split(width, 1), fused.bias.split(width), strict=True)
        for name, weight, bias in thirds:
            part = Conv1D(width, width)
            part.weight.data, part.bias.data = weight.detach().clone(), bias.detach().clone()
            self.add_module(name, part)

    def forward(self, hidden: torch.Tensor) -> Parts:
        return Parts(part(hidden) for part in self.children())


def use_linear_layers(module: torch.nn.Module) -> None:
    """DTensor's parallel styles take nn.Linear, which stores the transpose of GPT-2's Conv1D."""
    for name, child in module.named_children():
        if isinstance(child, Conv1D):
            linear = torch.nn.Linear(*child.weight.shape, device="meta")
            linear.weight, linear.bias = (
                torch.nn.Parameter(child.weight.t().contiguous()),
                child.bias,
            )
            setattr(module, name, linear)
        else:
            use_linear_layers(child)


def main() -> None:
    folder, repeats = Path(sys.argv[1]), int(sys.argv[2])
    join_peers()
    mesh = init_device_mesh("cpu", (torch.distributed.get_world_size(),))
    model = GPT2LMHeadModel.from_pretrained(MODEL_NAME).eval()
    for block in model.transformer.h:
        block.attn.c_attn = SeparateQkv(block.attn.c_attn)
    model.set_attn_implementation("sdpa")
    use_linear_layers(model)
    plan = {
        "transformer.wte": RowwiseParallel(input_layouts=Replicate()),
        "transformer.h.*.attn.c_attn.*": ColwiseParallel(),
        "transformer.h.*.mlp.c_fc": ColwiseParallel(),
        "transformer.h.*.attn.c_proj": RowwiseParallel(),
        "transformer.h.*.mlp.c_proj": RowwiseParallel(),
        "lm_head": ColwiseParallel(output_layouts=Shard(-1)),
    }
    parallelize_module(model, mesh, plan)

    tokens = torch.from_numpy(np.load(folder / "tokens.npy"))
    expected = torch.from_numpy(np.load(folder / "expected.npy"))
    with torch.no_grad():
        piece = expected.chunk(mesh.size(), -1)[mesh.get_rank()]
        error = (model(tokens, use_cache=False).logits - piece).abs().max() / expected.abs().max()
        if not error <= 1e-3:
            sys.exit(f"DTensor's logits are off by {error:.1e} of the largest")
        report_peer(lambda: model(tokens, use_cache=False), repeats)


if __name__ == "__main__":
    main()
