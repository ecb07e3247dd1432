"""Calls are inlined, and loops that count become scf.for, which dist-compile unrolls."""

from typing import Any

from jaxlib.mlir import ir

from distrt.jax._ir import body_of, build, line_of, ops_of, owner_of, refusal, replace, walk

_LESS = "#stablehlo<comparison_direction LT>"


def _splice(block: Any, in_place_of: Any) -> None:
    *ops, end = ops_of(block)
    for op in ops:
        op.move_before(in_place_of)
    results = list(end.operands)
    end.erase()
    replace(in_place_of, results)


def _inline(call: Any, symbols: Any) -> None:
    function = symbols[call.attributes["callee"].value].operation.clone(ip=False).operation
    for op in walk(function):
        op.location = line_of(op.location) or call.location
    for argument, operand in zip(body_of(function).arguments, call.operands, strict=True):
        argument.replace_all_uses_with(operand)
    inline_calls(function, symbols)
    _splice(body_of(function), call)
    function.erase()


def _take_known_branch(case: Any) -> None:
    """Such as lax.platform_dependent leaves. An index that is out of range means the last."""
    if constant := owner_of(case.operands[0], "stablehlo.constant"):
        index, count = constant.attributes["value"][0], len(case.regions)
        _splice(body_of(case, index if 0 <= index < count else count - 1), case)


def inline_calls(function: Any, symbols: Any) -> None:
    """JAX shares its own functions, whose ops have no line. They get that of each call."""
    for op in walk(function):
        if op.name == "func.call":
            _inline(op, symbols)
        elif op.name == "stablehlo.case":
            _take_known_branch(op)


def _count(loop: Any) -> tuple[Any, Any, Any] | None:
    """The start, end and step of `while i < end: i += step`."""
    condition, body = body_of(loop), body_of(loop, 1)
    test = owner_of(ops_of(condition)[-1].operands[0], "stablehlo.compare")
    tested, following = list(condition.arguments), list(ops_of(body)[-1].operands)
    if not test or str(test.attributes["comparison_direction"]) != _LESS:
        return None
    counter, end = test.operands
    element = counter.type.element_type
    if counter not in tested or not (isinstance(element, ir.IntegerType) and element.is_signless):
        return None
    at = tested.index(counter)
    add = owner_of(following[at], "stablehlo.add")
    if not add or body.arguments[at] not in add.operands:
        return None

    def before_loop(value: Any, block: Any) -> Any:
        """None if it changes from one iteration to the next."""
        if constant := owner_of(value, "stablehlo.constant"):
            return constant.clone().result
        if value in block.arguments:
            at = list(block.arguments).index(value)
            return loop.operands[at] if following[at] == body.arguments[at] else None
        return None if any(value in op.results for op in ops_of(block)) else value

    step = add.operands[add.operands[0] == body.arguments[at]]
    end, step = before_loop(end, condition), before_loop(step, body)
    return None if end is None or step is None else (loop.operands[at], end, step)


def lower_while(loop: Any) -> list[Any]:
    bounds = _count(loop)
    if bounds is None:
        raise refusal(
            loop,
            "stablehlo.while, as it does not count up to a fixed end",
            "use lax.scan or lax.fori_loop with a static length",
        )
    scalars = [build("tensor.extract", [bound], bound.type.element_type) for bound in bounds]
    types = [value.type for value in loop.operands]
    counted = ir.Operation.create("scf.for", types, [*scalars, *loop.operands], regions=1)
    block = counted.regions[0].blocks.append(scalars[0].type, *types)
    for old, new in zip(body_of(loop, 1).arguments, list(block.arguments)[1:], strict=True):
        old.replace_all_uses_with(new)
    *ops, end = ops_of(body_of(loop, 1))
    last = ir.Operation.create("scf.yield", [], list(end.operands), ip=ir.InsertionPoint(block))
    for op in ops:
        op.move_before(last)
    return list(counted.results)
