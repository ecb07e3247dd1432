"""Export PyTorch code to linalg on tensors with torch-mlir, and mark its arguments for Dist."""

import functools
from collections.abc import Callable, Mapping, Sequence

import torch
from torch_mlir import fx, ir
from torch_mlir.extras.fx_decomp_util import get_decomposition_table

# Attribute name -> its value in MLIR syntax, or None for a unit attribute.
Attributes = Mapping[str, str | None]


class _Function(torch.nn.Module):
    """Holds a function but no parameters, so the export takes every weight as an argument."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__()
        # A traced function is a module, whose constants would otherwise count as buffers.
        self.function = functools.partial(function)

    def forward(self, *arguments: torch.Tensor) -> object:
        return self.function(*arguments)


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


def _decompositions() -> dict[object, Callable[..., object]]:
    """torch-mlir's table, less the scans, sorts and scatters that it leaves in its own dialect.

    Each becomes a reduction, whose work is the square of the dim's size.
    """
    aten = torch.ops.aten
    return {
        **get_decomposition_table(),
        aten.embedding_dense_backward.default: _embedding_backward,
        aten.scatter.value: _scatter_value,
        aten.scatter.src: _scatter,
        aten.scatter_add.default: _scatter_add,
        aten.cumsum.default: _cumsum,
        aten.topk.default: _topk,
        aten.sort.default: _sort,
        aten.sort.stable: _sort,
    }


def export_function(
    function: Callable[..., object],
    arguments: Sequence[torch.Tensor],
    dynamic: Mapping[int, Sequence[int]] | None = None,
) -> ir.Module:
    """`function` as @main. `dynamic` maps an argument's position to the dims that become `?`."""
    shapes = tuple(
        dict.fromkeys((dynamic or {}).get(position, ()), torch.export.Dim.DYNAMIC)
        for position in range(len(arguments))
    )
    return fx.export_and_import(
        _Function(function),
        *arguments,
        output_type="linalg-on-tensors",
        dynamic_shapes=(shapes,),
        decomposition_table=_decompositions(),
    )


def export_module(
    module: torch.nn.Module,
    inputs: Sequence[torch.Tensor],
    dynamic: Mapping[int, Sequence[int]] | None = None,
) -> ir.Module:
    """@main takes `inputs` and then the parameters, in the order of `named_parameters()`."""
    parameters = {name: value.detach() for name, value in module.named_parameters()}

    def forward(*arguments: torch.Tensor) -> object:
        weights = dict(zip(parameters, arguments[len(inputs) :], strict=True))
        return torch.func.functional_call(module, weights, arguments[: len(inputs)])

    return export_function(forward, [*inputs, *parameters.values()], dynamic)


def annotated(
    module: ir.Module, arguments: Sequence[Attributes], results: Sequence[Attributes] = ()
) -> str:
    """The module's text, with attributes on @main's arguments and results."""

    def parsed(entries: Sequence[Attributes]) -> ir.Attribute:
        dictionaries = (
            ", ".join(key if value is None else f"{key} = {value}" for key, value in entry.items())
            for entry in entries
        )
        return ir.Attribute.parse("[" + ", ".join(f"{{{text}}}" for text in dictionaries) + "]")

    with module.context as context:
        context.allow_unregistered_dialects = True
        main = ir.SymbolTable(module.operation)["main"]
        main.attributes["arg_attrs"] = parsed(arguments)
        main.attributes["res_attrs"] = parsed(results or [{}] * len(main.type.results))
        return str(module)


def layout(mesh: Mapping[str, int], **cut_dims: int | None) -> str:
    """A layout on `mesh` that cuts the given dim along each named axis and replicates the rest."""
    axes = ", ".join(f"{axis} = {size}" for axis, size in mesh.items())
    placements = ", ".join(
        "replicate" if cut_dims.get(axis) is None else f"shard({cut_dims[axis]})" for axis in mesh
    )
    return f"#dist.layout<#dist.mesh<[{axes}]>, [{placements}]>"
