"""The tutorial's model: writes mlp.mlir, its weights, an input and PyTorch's output, here."""

from pathlib import Path

import numpy as np
import torch
from distrt.torch.export import annotated, export_module, layout
from safetensors.torch import save_file
from torch import nn

HERE = Path(__file__).parent

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(16, 64), nn.GELU(), nn.Linear(64, 16))
batch = torch.randn(8, 16)

mesh = {"dp": 2, "tp": 2}
tp_dim = {"0.weight": 0, "0.bias": 0, "2.weight": 1}
arguments = [{"dist.layout": layout(mesh, dp=0)}] + [
    {"dist.name": f'"{name}"', "dist.layout": layout(mesh, tp=tp_dim.get(name))}
    for name, _ in model.named_parameters()
]

(HERE / "mlp.mlir").write_text(annotated(export_module(model, [batch]), arguments, locations=False))
save_file(model.state_dict(), HERE / "mlp.safetensors")
np.save(HERE / "batch.npy", batch.numpy())
np.save(HERE / "expected.npy", model(batch).detach().numpy())
