"""jaxlib's MLIR bindings without the ceremony."""

from collections.abc import Iterator, Sequence
from typing import Any

from jaxlib.mlir import ir
from jaxlib.mlir.passmanager import PassManager

from distrt._compile import CompileError


def run_passes(module: Any, pipeline: str) -> None:
    PassManager.parse(f"builtin.module({pipeline})").run(module.operation)


def body_of(op: Any, region: int = 0) -> Any:
    return op.regions[region].blocks[0]


def ops_of(block: Any) -> list[Any]:
    return [op.operation for op in block.operations]


def walk(root: Any) -> Iterator[Any]:
    """The ops within `root`, inner ones first. The caller may replace the one that it is given."""
    for op in [op for region in root.regions for block in region for op in ops_of(block)]:
        yield from walk(op)
        yield op


def owner_of(value: Any, name: str) -> Any:
    """The op that defines a value, if it has that name."""
    op = getattr(value.owner, "operation", None)
    return op if op is not None and op.name == name else None


def shape_of(value: Any) -> list[int]:
    return list(value.type.shape)


def tensor_like(value: Any, shape: Sequence[int] | None = None, element: Any = None) -> Any:
    return ir.RankedTensorType.get(
        shape_of(value) if shape is None else list(shape), element or value.type.element_type
    )


def build(name: str, operands: Sequence[Any], result: Any, **attributes: Any) -> Any:
    """An op with one result. Attributes that are None are left out."""
    given = {key: value for key, value in attributes.items() if value is not None}
    return ir.Operation.create(name, [result], list(operands), given).result


def integer(value: int, element: Any = None) -> Any:
    return ir.IntegerAttr.get(element or ir.IntegerType.get_signless(64), value)


def replace(op: Any, values: Sequence[Any]) -> None:
    for old, new in zip(op.results, values, strict=True):
        old.replace_all_uses_with(new)
    op.erase()


def line_of(location: Any) -> Any:
    """The innermost position in a file, or None. JAX has left out its own frames."""
    while isinstance(location, ir.NameLoc | ir.CallSiteLoc):
        location = location.child_loc if isinstance(location, ir.NameLoc) else location.callee
    return location if isinstance(location, ir.FileLineColLoc) else None


def refusal(op: Any, what: str = "", advice: str = "") -> CompileError:
    line = line_of(op.location)
    place = f"{line.filename}:{line.start_line}: " if line else ""
    return CompileError(f"{place}cannot export {what or op.name}{advice and '; '}{advice}")
