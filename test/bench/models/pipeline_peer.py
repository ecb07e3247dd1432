"""One stage of the transformer's training step under torch.distributed.pipelining.

Arguments: the model's Config as JSON, the schedule, the numbers of chunks and of repeats, and the
losses of the first steps.
"""

import json
import sys

import torch
from timing import join_peers, report_peer, resident_bytes
from torch import nn
from torch.distributed.pipelining import PipelineStage, Schedule1F1B, ScheduleGPipe
from train.model import LEARNING_RATE, Config, Transformer, seeded

SCHEDULES = {"1f1b": Schedule1F1B, "gpipe": ScheduleGPipe}


class Embedding(nn.Module):
    def __init__(self, model: Transformer) -> None:
        super().__init__()
        self.tokens, self.positions = model.tokens, model.positions

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.tokens(tokens) + self.positions


def half_of(model: Transformer, rank: int) -> nn.Module:
    middle = len(model.blocks) // 2
    if rank == 0:
        return nn.Sequential(Embedding(model), *model.blocks[:middle])
    return nn.Sequential(*model.blocks[middle:], model.norm, model.head)


def main() -> None:
    config, name = Config(**json.loads(sys.argv[1])), sys.argv[2]
    chunks, repeats = int(sys.argv[3]), int(sys.argv[4])
    join_peers()
    rank = torch.distributed.get_rank()
    # Constructing an optimiser imports much of PyTorch, which is no part of a step's memory.
    torch.optim.SGD([torch.zeros(1)], LEARNING_RATE)
    before_model = resident_bytes()

    model, tokens, targets = seeded(config)
    module = half_of(model, rank)
    del model
    count = (targets >= 0).sum()

    # Micro-batches have different numbers of targets, so their means cannot be averaged.
    def share_of_loss(logits: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
        rows, labels = logits.flatten(0, 1), wanted.flatten()
        return nn.functional.cross_entropy(rows, labels, reduction="sum") / count

    stage = PipelineStage(module, rank, 2, torch.device("cpu"))
    schedule = SCHEDULES[name](stage, chunks, loss_fn=share_of_loss, scale_grads=False)
    optimiser = torch.optim.SGD(module.parameters(), LEARNING_RATE)

    def step() -> float:
        shares: list[torch.Tensor] = []
        if rank == 0:
            schedule.step(tokens)
        else:
            schedule.step(target=targets, losses=shares, return_outputs=False)
        optimiser.step()
        optimiser.zero_grad()
        return sum(share.item() for share in shares)

    for wanted in map(float, sys.argv[5:]):
        loss = step()
        if rank == 1 and not abs(loss / wanted - 1) <= 1e-4:
            sys.exit(f"PyTorch's pipeline gives a loss of {loss}, not {wanted}")
    report_peer(step, repeats, before_model)


if __name__ == "__main__":
    main()
