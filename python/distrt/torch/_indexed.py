"""Sorts, scans and scatters, as dist.sort, dist.scan and dist.scatter.

Linalg cannot say them. So each becomes an operator of our own, which passes through torch-mlir's
lowering as a call of a function with no body, and that call then becomes the op.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch_mlir import ir

_library = torch.library.Library("distrt", "DEF")
_library.define("sort(str attributes, Tensor[] operands, int dim, SymInt kept) -> (Tensor, Tensor)")
_library.define("scan(str attributes, Tensor[] operands) -> Tensor")
_library.define("scatter(str attributes, Tensor[] operands) -> Tensor")
_ops = torch.ops.distrt


def _sorted_like(_: str, operands: list[Tensor], dim: int, kept: int) -> tuple[Tensor, Tensor]:
    [x] = operands
    shape = [*x.shape[:dim], kept, *x.shape[dim + 1 :]]
    return x.new_empty(shape), x.new_empty(shape, dtype=torch.int64)


for _name, _like in {
    "sort": _sorted_like,
    "scan": lambda _, operands: operands[0].new_empty(operands[0].shape),
    "scatter": lambda _, operands: operands[1].new_empty(operands[1].shape),
}.items():
    torch.library.register_fake(f"distrt::{_name}", _like, lib=_library)


def _topk(x: Tensor, k: int, dim: int = -1, largest: bool = True, _sorted: bool = True) -> Any:
    if x.dim() == 0:
        return x.clone(), torch.zeros_like(x, dtype=torch.int64)
    if not isinstance(k, int) and k != x.shape[dim]:
        raise ValueError("topk needs a constant k, or the whole dim")
    dim %= x.dim()
    return _ops.sort(f"{{dim = {dim}{', descending' * largest}}}", [x], dim, k)


def _sort(x: Tensor, dim: int = -1, descending: bool = False, stable: bool | None = None) -> Any:
    return _topk(x, x.shape[dim] if x.dim() else 1, dim, descending)


def _scan(kind: str) -> Callable[..., Any]:
    def scan(x: Tensor, dim: int, dtype: torch.dtype | None = None) -> Any:
        x = x.to(dtype or (x.dtype if x.is_floating_point() else torch.int64))
        if x.dim() == 0:
            return x.clone()
        return _ops.scan(f'{{kind = "{kind}", dim = {dim % x.dim()}}}', [x])

    return scan


def _write(
    base: Tensor, indices: Sequence[Tensor], dims: Sequence[int], updates: Tensor, how: str
) -> Any:
    """`how` is a kind of reduction, "unique", or "" to let the last update win."""
    if base.dtype == torch.bool:
        how = {"sum": "any", "max": "any", "prod": "all", "min": "all"}.get(how, how)
    option = {"": "", "unique": ", unique"}.get(how, f', kind = "{how}"')
    listed = ": " + ", ".join(map(str, dims)) if dims else ""
    return _ops.scatter(f"{{dims = array<i64{listed}>{option}}}", [updates, base, *indices])


def _positions(like: Tensor, dim: int) -> Tensor:
    """0, 1, 2... along `dim`, with size 1 in the other dims of `like`."""
    return torch.arange(like.shape[dim]).reshape([1] * dim + [-1] + [1] * (like.dim() - 1 - dim))


def _scatter(base: Tensor, dim: int, index: Tensor, source: Tensor, how: str = "") -> Any:
    if base.dim() == 0 or index.dim() == 0:
        vector, index, source = (torch.atleast_1d(x) for x in (base, index, source))
        return _scatter(vector, 0, index, source, how).reshape(base.shape)
    dim %= base.dim()
    for at, size in enumerate(index.shape):
        if source.shape[at] != size:
            source = source.narrow(at, 0, size)
    dims = [
        at if at != dim and size == base.shape[at] else -1 for at, size in enumerate(index.shape)
    ]
    indices = [
        index if at == dim else _positions(index, at) for at in range(base.dim()) if dims[at] < 0
    ]
    return _write(base, indices, dims, source, how)


def _one_hot(base: Tensor, dim: int, index: Tensor) -> Tensor | None:
    """One entry for each row, as in a loss's gradient, is a mask, which fuses with its users."""
    shape = [1 if at == dim % base.dim() else size for at, size in enumerate(base.shape)]
    fits = base.dim() > 0 and list(index.shape) == shape
    return index == _positions(base, dim % base.dim()) if fits else None


def _scatter_value(base: Tensor, dim: int, index: Tensor, value: float) -> Any:
    if (hits := _one_hot(base, dim, index)) is not None:
        return base.masked_fill(hits, value)
    return _scatter(base, dim, index, torch.full_like(index, value, dtype=base.dtype))


def _scatter_add(base: Tensor, dim: int, index: Tensor, source: Tensor) -> Any:
    return _scatter(base, dim, index, source, "sum")


def _scatter_reduce(
    base: Tensor, dim: int, index: Tensor, source: Tensor, reduce: str, include_self: bool = True
) -> Any:
    start = base
    if not include_self and reduce in ("amax", "amin"):
        start = _scatter(base, dim, index, source)
    elif not include_self:
        start = _scatter_value(base, dim, index, reduce == "prod")
    kind = {"amax": "max", "amin": "min", "mean": "sum"}.get(reduce, reduce)
    total = _scatter(start, dim, index, source, kind)
    if reduce != "mean":
        return total
    own = torch.full_like(base, int(include_self), dtype=torch.int64)
    counts = _scatter_add(own, dim, index, torch.ones_like(index, dtype=torch.int64)).clamp(min=1)
    rounding = None if base.is_floating_point() else "floor"
    return total.div(counts.to(base.dtype), rounding_mode=rounding)


def _write_slices(base: Tensor, dim: int, index: Tensor, source: Tensor, how: str) -> Any:
    if base.dim() == 0:
        return _scatter(base, dim, index, source, how)
    dim %= base.dim()
    index = index.reshape([-1 if at == dim else 1 for at in range(base.dim())])
    dims = [-1 if at == dim else at for at in range(base.dim())]
    return _write(base, [index], dims, torch.atleast_1d(source), how)


def _index_copy(base: Tensor, dim: int, index: Tensor, source: Tensor) -> Any:
    return _write_slices(base, dim, index, source, "unique")


def _index_add(base: Tensor, dim: int, index: Tensor, source: Tensor, alpha: float = 1) -> Any:
    return _write_slices(base, dim, index, source if alpha == 1 else source * alpha, "sum")


def _index_put(
    base: Tensor, indices: Sequence[Tensor | None], values: Tensor, accumulate: bool = False
) -> Any:
    """NumPy's rule: the indices' dims stand where the indexed ones did if those are neighbours,
    and otherwise come first."""
    given = {at: index for at, index in enumerate(indices) if index is not None}
    if any(index.dtype in (torch.bool, torch.uint8) for index in given.values()):
        return _put_where(base, given, values, accumulate)
    listed = torch.broadcast_shapes(*(index.shape for index in given.values()))
    others = [at for at in range(base.dim()) if at not in given]
    first = min(given) if max(given) - min(given) < len(given) else 0
    shape = [base.shape[at] for at in others]
    shape[first:first] = listed
    dims = [-1] * base.dim()
    for place, at in enumerate(others):
        dims[at] = place + len(listed) * (place >= first)
    places = [
        torch.where(index < 0, index + base.shape[at], index).reshape(
            [1] * (first + len(listed) - index.dim()) + [*index.shape] + [1] * (len(others) - first)
        )
        for at, index in given.items()
    ]
    values = values.reshape(values.shape[max(values.dim() - len(shape), 0) :])
    return _write(base, places, dims, values.to(base.dtype).expand(shape), "sum" * accumulate)


def _put_where(base: Tensor, given: dict[int, Tensor], values: Tensor, accumulate: bool) -> Tensor:
    at, mask = next(iter(given.items()))
    rest = base.dim() - at - mask.dim()
    if len(given) > 1 or any(size != 1 for size in values.shape[: max(values.dim() - rest, 0)]):
        raise ValueError(
            "an assignment through a mask can be exported only with no other index, and with one "
            "value or slice for all places, since no size may depend on data; use torch.where"
        )
    values = values.to(base.dtype).reshape(values.shape[max(values.dim() - rest, 0) :])
    mask = mask.bool().reshape([*mask.shape] + [1] * rest)
    return torch.where(mask, base + values if accumulate else values, base)


def _select_scatter(base: Tensor, source: Tensor, dim: int, index: int) -> Tensor:
    """torch-mlir's is a select over all of `base`, which could not be done in place."""
    start = index % base.shape[dim]
    return base.slice_scatter(source.unsqueeze(dim % base.dim()), dim, start, start + 1)


def _embedding_backward(
    grad: Tensor, indices: Tensor, rows: int, padding_idx: int, scale_by_freq: bool
) -> Any:
    if scale_by_freq:
        raise ValueError("embeddings with scale_grad_by_freq cannot be exported")
    terms, indices = grad.to(torch.promote_types(grad.dtype, torch.float32)), indices.unsqueeze(-1)
    if padding_idx >= 0:
        terms = terms.masked_fill(indices == padding_idx, 0)
    zeros = terms.new_zeros(rows, grad.shape[-1])
    return _write(zeros, [indices], [-1, grad.dim() - 1], terms, "sum").to(grad.dtype)


_aten = torch.ops.aten
DECOMPOSITIONS: dict[object, Callable[..., Any]] = {
    _aten.topk.default: _topk,
    _aten.sort.default: _sort,
    _aten.sort.stable: _sort,
    _aten.cumsum.default: _scan("sum"),
    _aten.cumprod.default: _scan("prod"),
    _aten.scatter.src: _scatter,
    _aten.scatter.value: _scatter_value,
    _aten.scatter_add.default: _scatter_add,
    _aten.scatter_reduce.two: _scatter_reduce,
    _aten.index_copy.default: _index_copy,
    _aten.index_add.default: _index_add,
    _aten.index_put.default: _index_put,
    _aten._unsafe_index_put.default: _index_put,
    _aten.select_scatter.default: _select_scatter,
    _aten.embedding_dense_backward.default: _embedding_backward,
}


def hide_as_calls(module: ir.Module) -> dict[str, tuple[str, str]]:
    """Rewrites a module as it was imported. Returns each callee's op and attributes."""
    callees: dict[str, tuple[str, str]] = {}
    for op in list(ir.SymbolTable(module.operation)["main"].regions[0].blocks[0]):
        name = op.attributes["name"].value if op.operation.name == "torch.operator" else ""
        if not name.startswith("torch.distrt."):
            continue
        callee = f"distrt_{len(callees)}"
        callees[callee] = name.split(".")[2], op.operands[0].owner.attributes["value"].value
        operands, types = list(op.operands[1].owner.operands), [x.type for x in op.results]
        with module.context, op.location:
            declared = {
                "sym_name": ir.StringAttr.get(callee),
                "sym_visibility": ir.StringAttr.get("private"),
                "function_type": ir.TypeAttr.get(
                    ir.FunctionType.get([x.type for x in operands], types)
                ),
            }
            end = ir.InsertionPoint(module.body)
            ir.Operation.create("func.func", attributes=declared, regions=1, ip=end)
            target = {"callee": ir.FlatSymbolRefAttr.get(callee)}
            _replace(op, "func.call", operands, target)
    return callees


def reveal_calls(module: ir.Module, callees: dict[str, tuple[str, str]]) -> None:
    module.context.allow_unregistered_dialects = True
    for op in list(ir.SymbolTable(module.operation)["main"].regions[0].blocks[0]):
        if op.operation.name == "func.call":
            name, text = callees[op.attributes["callee"].value]
            with module.context, op.location:
                attributes = {
                    entry.name: entry.attr for entry in ir.DictAttr(ir.Attribute.parse(text))
                }
                _replace(op, f"dist.{name}", list(op.operands), attributes)
    for op in list(module.body):
        if op.attributes["sym_name"].value in callees:
            op.operation.erase()


def _replace(op: Any, name: str, operands: list[Any], attributes: dict[str, Any]) -> None:
    types = [result.type for result in op.results]
    new = ir.Operation.create(name, types, operands, attributes, ip=ir.InsertionPoint(op))
    for old, result in zip(op.results, new.results, strict=True):
        old.replace_all_uses_with(result)
    op.operation.erase()
