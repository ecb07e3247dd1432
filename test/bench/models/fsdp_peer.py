"""One rank of the transformer's training step under PyTorch's fully_shard.

Arguments: the model's Config as JSON, its first loss, and the number of repeats.
"""

import json
import sys

import torch
from timing import join_peers, report_peer, resident_bytes
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from train.model import LEARNING_RATE, Config, loss_of, seeded


def main() -> None:
    config, first_loss, repeats = Config(**json.loads(sys.argv[1])), sys.argv[2], int(sys.argv[3])
    join_peers()
    mesh = init_device_mesh("cpu", (torch.distributed.get_world_size(),))
    # Constructing an optimiser imports much of PyTorch, which is no part of a step's memory.
    torch.optim.SGD([torch.zeros(1)], LEARNING_RATE)
    before_model = resident_bytes()

    model, *batch = seeded(config)
    # Ranks have different numbers of targets, so each one's mean needs a weight.
    tokens, targets = (whole.chunk(mesh.size())[mesh.get_rank()] for whole in batch)
    weight = mesh.size() * (targets >= 0).sum() / (batch[1] >= 0).sum()
    for block in model.blocks:
        fully_shard(block, mesh=mesh)
    fully_shard(model, mesh=mesh)
    optimiser = torch.optim.SGD(model.parameters(), LEARNING_RATE)

    def step() -> torch.Tensor:
        loss = weight * loss_of(model(tokens), targets)
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        return loss.detach()

    loss = step()
    torch.distributed.all_reduce(loss)
    if not abs(loss / mesh.size() / float(first_loss) - 1) <= 1e-4:
        sys.exit(f"fully_shard's loss is {loss / mesh.size()}, not {first_loss}")
    report_peer(step, repeats, before_model)


if __name__ == "__main__":
    main()
