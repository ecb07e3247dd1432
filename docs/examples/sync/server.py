"""A Llama's weights as an inference server holds them: fused, tensor parallel and in bf16."""

from collections.abc import Mapping, Sequence

import torch
from distrt.torch import Piece

FUSED = {"q_proj": "qkv_proj", "k_proj": "qkv_proj", "v_proj": "qkv_proj"}
FUSED |= {"gate_proj": "gate_up_proj", "up_proj": "gate_up_proj"}
CUT_BY_COLUMNS = ("o_proj", "down_proj")


def share_of(name: str, shape: Sequence[int], rank: int, ranks: int) -> tuple[slice, ...]:
    """The part of one of the trainer's weights that a rank of the server holds."""
    box = [slice(0, size) for size in shape]
    if len(shape) == 2:
        dim = name.split(".")[-2] in CUT_BY_COLUMNS
        box[dim] = slice(shape[dim] * rank // ranks, shape[dim] * (rank + 1) // ranks)
    return tuple(box)


def fused_names(shapes: Mapping[str, Sequence[int]]) -> dict[str, list[str]]:
    """Each of the server's buffers, and the trainer's weights that it stacks."""
    buffers: dict[str, list[str]] = {}
    for name in shapes:
        buffers.setdefault(".".join(FUSED.get(x, x) for x in name.split(".")), []).append(name)
    return buffers


def allocate(
    shapes: Mapping[str, Sequence[int]], rank: int, ranks: int, device: str = "cpu"
) -> tuple[dict[str, torch.Tensor], dict[str, Piece]]:
    """The buffers, and views of them under the trainer's names."""
    buffers, pieces = {}, {}
    for fused, names in fused_names(shapes).items():
        boxes = [share_of(name, shapes[name], rank, ranks) for name in names]
        sizes = [[side.stop - side.start for side in box] for box in boxes]
        rows = [size[0] for size in sizes]
        buffers[fused] = torch.zeros(sum(rows), *sizes[0][1:], dtype=torch.bfloat16, device=device)
        for name, box, view in zip(names, boxes, buffers[fused].split(rows), strict=True):
            pieces[name] = Piece(view, shapes[name], [side.start for side in box])
    return buffers, pieces
