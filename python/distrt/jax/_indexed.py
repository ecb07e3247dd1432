"""Sorts, running totals and scatters, as dist.sort, dist.scan and dist.scatter."""

from typing import Any

import numpy as np
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo as hlo

from distrt.jax._ir import body_of, build, integer, ops_of, owner_of, refusal, shape_of, tensor_like
from distrt.jax._views import compare, direction_of, filled, reshaped

_KINDS = {"add": "sum", "multiply": "prod", "maximum": "max", "minimum": "min"}
_BOOLEAN_KINDS = {"or": "any", "add": "any", "maximum": "any"}
_BOOLEAN_KINDS |= {"and": "all", "multiply": "all", "minimum": "all"}
_ARGMAX_STEPS = "compare compare or compare compare and or select select return"


def _flag(is_set: bool) -> Any:
    return ir.UnitAttr.get() if is_set else None


def _lone_step(op: Any) -> str | None:
    """The name of the one op that a body applies to its two arguments."""
    body = body_of(op)
    step, *others = ops_of(body)
    is_lone = len(others) == 1 and list(step.operands) == list(body.arguments)
    return step.name.removeprefix("stablehlo.") if is_lone else None


def _kind(step: str | None, value: Any) -> Any:
    kinds = _BOOLEAN_KINDS if str(value.type.element_type) == "i1" else _KINDS
    return ir.StringAttr.get(kinds[step]) if step in kinds else None


def _sort(keys: Any, dim: int, count: int, descending: bool = False) -> list[Any]:
    shape = [count if at == dim else size for at, size in enumerate(shape_of(keys))]
    types = [tensor_like(keys, shape), tensor_like(keys, shape, ir.IntegerType.get_signless(64))]
    attributes = {"dim": integer(dim)} | ({"descending": _flag(True)} if descending else {})
    return list(ir.Operation.create("dist.sort", types, [keys], attributes).results)


def _take(value: Any, order: Any, dim: int) -> Any:
    others = [at for at in range(value.type.rank) if at != dim]
    numbers = hlo.GatherDimensionNumbers.get([], [dim], others, others, [dim], value.type.rank)
    return hlo.gather(value, order, numbers, [min(size, 1) for size in shape_of(value)])


def lower_top_k(op: Any) -> list[Any]:
    [keys] = op.operands
    values, order = _sort(keys, keys.type.rank - 1, op.attributes["k"].value, True)
    return [values, hlo.convert(op.results[1].type, order)]


def lower_sort(op: Any) -> list[Any] | None:
    """lax.sort compares its first operands in turn, rising. A stable sort by each does that."""
    body, operands = body_of(op), list(op.operands)
    if any(direction_of(x) == "GT" for x in ops_of(body) if x.name == "stablehlo.compare"):
        return None
    dim = op.attributes["dimension"].value % operands[0].type.rank
    keys = [at for at in range(len(operands)) if any(True for _ in body.arguments[2 * at].uses)]
    for key in reversed(keys):
        values, order = _sort(operands[key], dim, shape_of(operands[key])[dim])
        operands = [
            values if at == key else _reorder(x, order, dim) for at, x in enumerate(operands)
        ]
    return operands


def _counted_dim(value: Any) -> int | None:
    """The dim along which each element is its own position."""
    if iota := owner_of(value, "stablehlo.iota"):
        may_wrap = value.type.element_type.width < 32
        return None if may_wrap else iota.attributes["iota_dimension"].value
    if spread := owner_of(value, "stablehlo.broadcast_in_dim"):
        source, dims = spread.operands[0], spread.attributes["broadcast_dimensions"]
        dim = _counted_dim(source)
        is_kept = dim is not None and shape_of(source)[dim] == shape_of(value)[dims[dim]]
        return dims[dim] if is_kept else None
    if wrap := owner_of(value, "stablehlo.select"):  # x < 0 ? x + size : x
        test, plain = owner_of(wrap.operands[0], "stablehlo.compare"), wrap.operands[2]
        if test and direction_of(test) == "LT" and test.operands[0] == plain:
            return _counted_dim(plain) if _is_zero(test.operands[1]) else None
    return None


def _is_zero(value: Any) -> bool:
    if spread := owner_of(value, "stablehlo.broadcast_in_dim"):
        return _is_zero(spread.operands[0])
    constant = owner_of(value, "stablehlo.constant")
    return bool(constant) and value.type.rank == 0 and constant.attributes["value"][0] == 0


def _reorder(value: Any, order: Any, dim: int) -> Any:
    return (
        hlo.convert(value.type, order) if _counted_dim(value) == dim else _take(value, order, dim)
    )


def lower_reduce(op: Any) -> list[Any] | None:
    """The pass takes no reduction of nothing. An argmax is the first of a sort, which sends only
    each rank's candidate."""
    if 0 in shape_of(op.operands[0]):
        starts = zip(list(op.operands)[len(op.results) :], op.results, strict=True)
        return [hlo.broadcast_in_dim(result.type, start, []) for start, result in starts]
    steps, dims = ops_of(body_of(op)), list(op.attributes["dimensions"])
    if not dims:
        return list(op.operands)[: len(op.results)]
    names = " ".join(step.name.removeprefix("stablehlo.") for step in steps)
    if names != _ARGMAX_STEPS or len(dims) != 1 or _counted_dim(op.operands[1]) != dims[0]:
        return None
    if any(True for _ in op.results[0].uses) or direction_of(steps[0]) not in ("GT", "LT"):
        return None
    keys, descending = op.operands[0], direction_of(steps[0]) == "GT"
    if not descending and isinstance(keys.type.element_type, ir.FloatType):
        keys, descending = hlo.negate(keys), True  # a NaN wins either way
    values, order = _sort(keys, dims[0], 1, descending)
    shape = shape_of(op.results[0])
    values, order = (hlo.reshape(tensor_like(x, shape), x) for x in (values, order))
    return [values, hlo.convert(op.results[1].type, order)]


def lower_reduce_window(op: Any) -> list[Any] | None:
    """JAX writes a running total as a window that is as long as the dim."""
    value, attributes = op.operands[0], op.attributes
    kind, window = _kind(_lone_step(op), value), list(attributes["window_dimensions"])
    long = [dim for dim, size in enumerate(window) if size > 1]
    spacings = ("window_strides", "base_dilations", "window_dilations")
    is_dense = all(set(attributes[name]) == {1} for name in spacings if name in attributes)
    if not kind or len(long) != 1 or not is_dense or "padding" not in attributes:
        return None
    [dim], padding = long, np.array(attributes["padding"])
    size = shape_of(value)[dim]
    if window[dim] != size or max(padding[dim]) != size - 1 or abs(padding).sum() != size - 1:
        return None

    def turned(x: Any) -> Any:
        return hlo.reverse(x, [dim]) if padding[dim, 1] else x

    return [turned(build("dist.scan", [turned(value)], value.type, kind=kind, dim=integer(dim)))]


def _own_rows(
    table: Any,
    indices: Any,
    vector_dim: int,
    indexed: list[int],
    single: list[int],
    batch: list[int],
) -> dict[int, int]:
    """In `logits[arange(n), labels]`, dim 0 of the table only follows dim 0 of the indices, and can
    be cut with it. `single` dims give one element each, and `batch` dims are followed already."""
    joined = owner_of(indices, "tensor.concat")
    if not joined or (joined.attributes["dim"].value, len(joined.operands)) != (
        vector_dim,
        len(indexed),
    ):
        return {}
    followed: dict[int, int] = {}
    for dim, coordinate in zip(indexed, joined.operands, strict=True):
        at = _counted_dim(coordinate)
        if at is None or at in (vector_dim, *batch, *followed.values()) or dim not in single:
            continue
        if (
            shape_of(indices)[vector_dim] == len(indexed)
            and shape_of(indices)[at] == shape_of(table)[dim]
        ):
            followed[dim] = at
    return followed


def lower_gather(op: Any) -> list[Any] | None:
    table, indices = op.operands
    old = hlo.GatherDimensionNumbers(op.attributes["dimension_numbers"])
    indexed, single, vector_dim = (
        old.start_index_map,
        old.collapsed_slice_dims,
        old.index_vector_dim,
    )
    own = _own_rows(table, indices, vector_dim, indexed, single, old.start_indices_batching_dims)
    if len(own) in (0, len(indexed)):
        return None
    coordinates = dict(zip(indexed, indices.owner.operands, strict=True))
    indexed, single = ([dim for dim in dims if dim not in own] for dims in (indexed, single))
    shape = [len(indexed) if at == vector_dim else n for at, n in enumerate(shape_of(indices))]
    rest = [coordinates[dim] for dim in indexed]
    indices = build("tensor.concat", rest, tensor_like(indices, shape), dim=integer(vector_dim))
    own |= zip(old.operand_batching_dims, old.start_indices_batching_dims, strict=True)
    batch = sorted(own)
    numbers = hlo.GatherDimensionNumbers.get(
        old.offset_dims, single, batch, [own[dim] for dim in batch], indexed, vector_dim
    )
    return [hlo.gather(table, indices, numbers, op.attributes["slice_sizes"])]


def _start(indices: Any, vector_dim: int, component: int, shape: list[int]) -> Any:
    """One coordinate of each window's start, with the rank of the updates."""
    if str(indices.type.element_type) not in ("i32", "i64"):
        indices = hlo.convert(
            tensor_like(indices, element=ir.IntegerType.get_signless(64)), indices
        )
    first, end = [0] * indices.type.rank, shape_of(indices)
    if vector_dim < len(end):
        first[vector_dim], end[vector_dim] = component, component + 1
        indices = hlo.slice(indices, first, end, [1] * len(end))
    return reshaped(indices, shape) if shape else hlo.reshape(tensor_like(indices, []), indices)


def _positions(start: Any, along: int, length: int, size: int) -> Any:
    """Of a window's elements. As in XLA, one that sticks out is dropped whole."""
    shape = [length if dim == along else n for dim, n in enumerate(shape_of(start))]
    start = hlo.broadcast_in_dim(tensor_like(start, shape), start, list(range(len(shape))))
    fits = hlo.and_(
        compare(start, "GE", filled(start.type, 0)),
        compare(start, "LE", filled(start.type, size - length)),
    )
    return hlo.select(fits, hlo.add(start, hlo.iota(start.type, along)), filled(start.type, -1))


def lower_scatter(op: Any) -> list[Any]:
    body, step = body_of(op), _lone_step(op)
    dest, indices, updates = op.operands[:3]
    if step == "subtract":
        step, updates = "add", hlo.negate(updates)
    kind = _kind(step, dest)
    if len(op.results) > 1 or not (kind or ops_of(body)[-1].operands[0] == body.arguments[1]):
        raise refusal(op, advice="it may set, add, subtract, multiply, or take a max or a min")
    if 0 in shape_of(updates):
        return [dest]
    numbers = hlo.ScatterDimensionNumbers(op.attributes["scatter_dimension_numbers"])
    windows, vector_dim = list(numbers.update_window_dims), numbers.index_vector_dim
    indexed, sizes = list(numbers.scattered_dims_to_operand_dims), shape_of(updates)
    listed = [dim for dim in range(len(sizes)) if dim not in windows]
    single, batch = numbers.inserted_window_dims, numbers.scatter_indices_batching_dims
    own = _own_rows(dest, indices, vector_dim, indexed, single, batch)
    own |= zip(numbers.input_batching_dims, batch, strict=True)
    along = {dim: listed[at - (at > vector_dim)] for dim, at in own.items()}
    kept = [dim for dim in range(dest.type.rank) if dim not in (*own, *single)]
    along |= zip(kept, windows, strict=True)
    start_shape = [1 if dim in windows else size for dim, size in enumerate(sizes)]
    dims, positions = [], []
    for dim, size in enumerate(shape_of(dest)):
        if dim in own or (dim not in indexed and dim in along and sizes[along[dim]] == size):
            dims.append(along[dim])
            continue
        if dim in indexed:
            start = _start(indices, vector_dim, indexed.index(dim), start_shape)
        else:
            start = hlo.constant(ir.DenseElementsAttr.get(np.zeros([1] * len(sizes), np.int32)))
        dims.append(-1)
        positions.append(
            _positions(start, along[dim], sizes[along[dim]], size) if dim in along else start
        )
    attributes = {"dims": ir.DenseI64ArrayAttr.get(dims), "kind": kind, "drop": _flag(True)}
    return [build("dist.scatter", [updates, dest, *positions], dest.type, **attributes)]
