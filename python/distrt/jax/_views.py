"""Ops that StableHLO's own pass lowers in a way that hides layouts or changes values."""

from typing import Any

import numpy as np
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo as hlo

from distrt.jax._ir import body_of, build, ops_of, shape_of, tensor_like


def filled(kind: Any, number: float) -> Any:
    element = kind.element_type
    is_float = isinstance(element, ir.FloatType)
    value = (
        ir.FloatAttr.get(element, number)
        if is_float
        else ir.Attribute.parse(f"{number} : {element}")
    )
    return hlo.constant(ir.DenseElementsAttr.get_splat(kind, value))


def compare(left: Any, direction: str, right: Any) -> Any:
    return hlo.compare(left, right, hlo.ComparisonDirectionAttr.get(direction))


def direction_of(comparison: Any) -> str:
    return hlo.ComparisonDirectionAttr(comparison.attributes["comparison_direction"]).value


def reshaped(value: Any, shape: list[int]) -> Any:
    sizes = ir.DenseElementsAttr.get(np.array(shape, np.int64))
    operand = build("arith.constant", [], sizes.type, value=sizes)
    return build("tensor.reshape", [value, operand], tensor_like(value, shape))


def lower_reshape(op: Any) -> list[Any] | None:
    """The pass would go by way of one long dim."""
    source, shape = op.operands[0], shape_of(op.result)
    return [reshaped(source, shape)] if shape and shape_of(source) else None


def lower_slice(op: Any) -> list[Any] | None:
    """Every k-th element is one column of rows of k, and those rows can stay sharded."""
    source = op.operands[0]
    starts, strides = (list(op.attributes[name]) for name in ("start_indices", "strides"))
    if set(strides) <= {1} or any(np.mod(shape_of(source), strides)):
        return None
    shape, first, end = [], [], []
    for size, start, k, count in zip(
        shape_of(source), starts, strides, shape_of(op.result), strict=True
    ):
        shape += [size // k] + [k] * (k > 1)
        first += [start // k] + [start % k] * (k > 1)
        end += [start // k + count] + [start % k + 1] * (k > 1)
    column = hlo.slice(reshaped(source, shape), first, end, [1] * len(shape))
    return [reshaped(column, shape_of(op.result))]


def lower_pad(op: Any) -> list[Any] | None:
    """The gradient of such a slice, in the same way."""
    source, filler = op.operands
    lows, gaps = (list(op.attributes[name]) for name in ("edge_padding_low", "interior_padding"))
    shape, before, after = [], [], []
    for size, low, gap, whole in zip(
        shape_of(source), lows, gaps, shape_of(op.result), strict=True
    ):
        if gap and (whole != size * (gap + 1) or not 0 <= low <= gap):
            return None
        shape += [size, 1] if gap else [size]
        before += [0, low] if gap else [low]
        after += [0, gap - low] if gap else [whole - size - low]
    if not any(gaps):
        return None
    rows = hlo.pad(reshaped(source, shape), filler, before, after, [0] * len(shape))
    return [reshaped(rows, shape_of(op.result))]


def lower_empty(op: Any) -> list[Any]:
    return [build("tensor.empty", [], op.result.type)]


def lower_concatenate(op: Any) -> list[Any]:
    return [build("tensor.concat", op.operands, op.result.type, dim=op.attributes["dimension"])]


def lower_barrier(op: Any) -> list[Any]:
    return [build("dist.barrier", [value], value.type) for value in op.operands]


def lower_erf(op: Any) -> list[Any]:
    return [build("math.erf", op.operands, op.result.type)]


def lower_convert(op: Any) -> list[Any] | None:
    """XLA saturates a float that does not fit an integer, and takes NaN to zero."""
    source, to = op.operands[0], op.result.type.element_type
    is_float = isinstance(source.type.element_type, ir.FloatType)
    if not is_float or not isinstance(to, ir.IntegerType) or to.width == 1:
        return None
    if source.type.element_type.width < 32:
        source = hlo.convert(tensor_like(source, element=ir.F32Type.get()), source)
    low, end = (0, 2**to.width) if to.is_unsigned else (-(2 ** (to.width - 1)), 2 ** (to.width - 1))
    result = hlo.convert(op.result.type, source)
    for unfit, number in (
        (compare(source, "LE", filled(source.type, low)), low),
        (compare(source, "GE", filled(source.type, end)), end - 1),
        (compare(source, "NE", source), 0),
    ):
        result = hlo.select(unfit, filled(op.result.type, number), result)
    return [result]


def lower_pooling_gradient(op: Any) -> list[Any] | None:
    """The pass takes only windows that do not overlap. Each place in the window is one slice."""
    values, gradient, zero = op.operands
    test, add = (ops_of(body_of(op, region))[0] for region in range(2))
    is_padded = "padding" in op.attributes and np.array(op.attributes["padding"]).any()
    if is_padded or (test.name, add.name) != ("stablehlo.compare", "stablehlo.add"):
        return None
    strides = np.array(list(op.attributes["window_strides"]))
    span = (np.array(shape_of(gradient)) - 1) * strides + 1
    corners = list(np.ndindex(*op.attributes["window_dimensions"]))
    best, *rivals = (
        hlo.slice(values, at, (at + span).tolist(), strides.tolist()) for at in corners
    )
    winner = filled(tensor_like(gradient, element=ir.IntegerType.get_signless(32)), 0)
    for place, rival in enumerate(rivals, 1):
        stays = compare(best, direction_of(test), rival)
        best = hlo.select(stays, best, rival)
        winner = hlo.select(stays, winner, filled(winner.type, place))
    total = filled(values.type, 0)
    for place, at in enumerate(corners):
        wins = compare(winner, "EQ", filled(winner.type, place))
        share = hlo.select(wins, gradient, filled(gradient.type, 0))
        after = (shape_of(values) - (at + span)).tolist()
        total = hlo.add(total, hlo.pad(share, zero, at, after, (strides - 1).tolist()))
    return [total]
