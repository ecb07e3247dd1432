"""Export PyTorch code to linalg on tensors with torch-mlir, and mark its arguments for Dist."""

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
        self.function = function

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


def _scatter_value(base: torch.Tensor, dim: int, index: torch.Tensor, value: float) -> torch.Tensor:
    """Covers one index for each row, which is what cross-entropy's backward pass needs."""
    if index.shape != base.narrow(dim, 0, 1).shape:
        return NotImplemented
    shape = [1] * base.dim()
    shape[dim] = -1
    return base.masked_fill(torch.arange(base.shape[dim]).reshape(shape) == index, value)


def _decompositions() -> dict[object, Callable[..., object]]:
    """torch-mlir's table, less the scatters that it would leave in a dialect of its own."""
    return {
        **get_decomposition_table(),
        torch.ops.aten.embedding_dense_backward.default: _embedding_backward,
        torch.ops.aten.scatter.value: _scatter_value,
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
