"""One rank of a decode step under PyTorch's DTensor tensor parallelism.

Arguments: the model's folder, the cache's length, and the number of repeats. DTensor cannot cut
three key heads in two, so attention stays whole. That also spares it half of its allreduces.
"""

import sys

import torch
from timing import join_peers, report_peer
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import Replicate
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module
from transformers import AutoModelForCausalLM, StaticCache


def main() -> None:
    length, repeats = int(sys.argv[2]), int(sys.argv[3])
    join_peers()
    mesh = init_device_mesh("cpu", (torch.distributed.get_world_size(),))
    model = AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype=torch.float32).eval()
    plan = {
        "model.embed_tokens": RowwiseParallel(input_layouts=Replicate()),
        "model.layers.*.mlp.gate_proj": ColwiseParallel(),
        "model.layers.*.mlp.up_proj": ColwiseParallel(),
        "model.layers.*.mlp.down_proj": RowwiseParallel(),
        "lm_head": ColwiseParallel(output_layouts=Replicate()),
    }
    parallelize_module(model, mesh, plan)
    cache = StaticCache(model.config, max_cache_len=length)
    token = torch.tensor([[1]])

    def step() -> None:
        token.copy_(model(token, cache=cache).logits.argmax(-1))

    with torch.no_grad():
        report_peer(step, repeats)


if __name__ == "__main__":
    main()
