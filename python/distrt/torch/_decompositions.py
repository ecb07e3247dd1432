"""Rewrites the operators that torch-mlir cannot lower, or lowers inexactly."""

from collections.abc import Callable
from typing import Any

import torch
from torch._decomp import decomposition_table
from torch_mlir.extras.fx_decomp_util import get_decomposition_table


def _embedding_backward(
    grad: torch.Tensor, indices: torch.Tensor, rows: int, padding_idx: int, scale_by_freq: bool
) -> torch.Tensor:
    if scale_by_freq:
        raise ValueError("embeddings with scale_grad_by_freq cannot be exported")
    row = torch.arange(rows)
    hits = (indices.reshape(-1, 1) == row) & (row != padding_idx)
    return hits.to(grad.dtype).t() @ grad.reshape(-1, grad.shape[-1])


def _positions(like: torch.Tensor, dim: int) -> torch.Tensor:
    """0, 1, 2... along `dim`, to broadcast against `like`."""
    return torch.arange(like.shape[dim]).reshape(-1, *[1] * (like.dim() - 1 - dim % like.dim()))


def _hits(base: torch.Tensor, dim: int, index: torch.Tensor) -> torch.Tensor:
    """Whether entry i of `index` names position j, with i at `dim` and j after it."""
    return index.unsqueeze(dim + 1) == _positions(base, dim)


def _spans(base: torch.Tensor, dim: int, index: torch.Tensor) -> bool:
    return all(at == dim or size == base.shape[at] for at, size in enumerate(index.shape))


def _scatter_value(base: torch.Tensor, dim: int, index: torch.Tensor, value: float) -> torch.Tensor:
    dim %= base.dim()
    if not _spans(base, dim, index):
        return NotImplemented
    return base.masked_fill(_hits(base, dim, index).any(dim), value)


def _scatter_add(
    base: torch.Tensor, dim: int, index: torch.Tensor, source: torch.Tensor
) -> torch.Tensor:
    dim %= base.dim()
    if not _spans(base, dim, index) or source.shape != index.shape:
        return NotImplemented
    return base + torch.where(_hits(base, dim, index), source.unsqueeze(dim + 1), 0).sum(dim)


def _scatter(
    base: torch.Tensor, dim: int, index: torch.Tensor, source: torch.Tensor
) -> torch.Tensor:
    """Of entries that name one position, the last wins."""
    dim %= base.dim()
    if not _spans(base, dim, index):
        return NotImplemented
    entries = _positions(index, dim).unsqueeze(1)
    last = torch.where(_hits(base, dim, index), entries, -1).amax(dim)
    return torch.where(last < 0, base, source.gather(dim, last.clamp(min=0)))


def _cumsum(x: torch.Tensor, dim: int, dtype: torch.dtype | None = None) -> torch.Tensor:
    dim %= x.dim()
    x = x.to(dtype or (x.dtype if x.is_floating_point() else torch.int64))
    earlier = _positions(x, dim).unsqueeze(1) <= _positions(x, dim)
    return torch.where(earlier, x.unsqueeze(dim + 1), 0).sum(dim)


def _topk(
    x: torch.Tensor, k: int, dim: int = -1, largest: bool = True, _sorted: bool = True
) -> tuple[torch.Tensor, torch.Tensor]:
    """An element's place is the number of those that beat it. NaN counts as the largest."""
    dim %= x.dim()
    rival, own = x.unsqueeze(dim + 1), x.unsqueeze(dim)
    high, low = (rival, own) if largest else (own, rival)
    beats = (high > low) | ((high != high) & (low == low))
    ties = (high == low) | ((high != high) & (low != low))
    positions = _positions(x, dim)
    places = (beats | (ties & (positions.unsqueeze(1) < positions))).sum(dim)
    hits = places.unsqueeze(dim + 1) == positions[:k]
    indices = torch.where(hits, positions.unsqueeze(1), 0).sum(dim)
    return x.gather(dim, indices), indices


def _sort(
    x: torch.Tensor, dim: int = -1, descending: bool = False, stable: bool | None = None
) -> tuple[torch.Tensor, torch.Tensor]:
    return _topk(x, x.shape[dim], dim, descending)


def _for_tanh(operator: Any) -> Callable[..., Any]:
    """torch-mlir's tanh GELU takes 0.797724 for the root of 2 / pi."""

    def decompose(*tensors: torch.Tensor, approximate: str = "none") -> Any:
        formula = decomposition_table[operator]
        return (
            formula(*tensors, approximate=approximate) if approximate == "tanh" else NotImplemented
        )

    return decompose


def decompositions() -> dict[object, Callable[..., object]]:
    """torch-mlir's table, less the scans, sorts and scatters that it leaves in its own dialect.

    Each becomes a reduction, whose work is the square of the dim's size.
    """
    aten = torch.ops.aten
    return {
        **get_decomposition_table(),
        aten.embedding_dense_backward.default: _embedding_backward,
        aten.gelu.default: _for_tanh(aten.gelu.default),
        aten.gelu_backward.default: _for_tanh(aten.gelu_backward.default),
        aten.scatter.value: _scatter_value,
        aten.scatter.src: _scatter,
        aten.scatter_add.default: _scatter_add,
        aten.cumsum.default: _cumsum,
        aten.topk.default: _topk,
        aten.sort.default: _sort,
        aten.sort.stable: _sort,
    }
