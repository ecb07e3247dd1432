"""uint8 and uint32, which torch-mlir makes signless, and often extends or compares as signed."""

from collections.abc import Callable
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.utils._pytree import tree_leaves, tree_map
from torch_mlir import ir

_aten = torch.ops.aten
_ONLY_COPY = (_aten.clone.default, _aten.cat.default, _aten.embedding.default)
_WIDER = {torch.uint8: torch.int32, torch.uint32: torch.int64}


def _is_unsigned(value: object) -> bool:
    return isinstance(value, torch.Tensor) and value.dtype in _WIDER


def _is_unsigned_type(value: object) -> bool:
    return isinstance(value, torch.dtype) and value in _WIDER


def _holds_unsigned(node: Any) -> bool:
    return isinstance(node, torch.fx.Node) and any(
        map(_is_unsigned, tree_leaves(node.meta.get("val")))
    )


def computes(operator: Any) -> bool:
    """Whether it looks at values, and does not only move them."""
    is_operator = isinstance(operator, torch._ops.OpOverload) and bool(operator._schema.returns)
    return is_operator and not operator.is_view and operator not in _ONLY_COPY


def widen_arithmetic(program: ExportedProgram) -> ExportedProgram:
    """Operators that look at the values of unsigned tensors get them in a wider, signed type."""
    is_rewriting = False

    def widen(value: Any) -> Any:
        if _is_unsigned(value):
            return value.to(_WIDER[value.dtype]) & torch.iinfo(value.dtype).max
        return _WIDER[value] if _is_unsigned_type(value) else value

    def rewrite(operator: Any) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            nonlocal is_rewriting
            values = tree_leaves((args, kwargs))
            if is_rewriting or not any(_is_unsigned(x) or _is_unsigned_type(x) for x in values):
                return NotImplemented
            is_rewriting = True
            try:
                like = operator(*args, **kwargs)  # only for its types, and later dropped
                wide = operator(*tree_map(widen, args), **tree_map(widen, kwargs))
                return tree_map(lambda x, y: x.to(y.dtype) if torch.is_tensor(x) else x, wide, like)
            finally:
                is_rewriting = False

        return call

    operators = {
        node.target
        for node in program.graph.nodes
        if computes(node.target) and any(map(_holds_unsigned, (node, *node.all_input_nodes)))
    }
    return (
        program.run_decompositions({op: rewrite(op) for op in operators}) if operators else program
    )


def restore_signature(module: ir.Module, program: ExportedProgram) -> None:
    """@main takes and gives ui8 and ui32, as files and tensors have it."""
    nodes = {node.name: node for node in program.graph.nodes}
    signature = program.graph_signature
    main = ir.SymbolTable(module.operation)["main"]
    body = main.regions[0].blocks[0]
    end = body.operations[len(body.operations) - 1]

    def unsigned(value: ir.Value) -> ir.Type:
        tensor = ir.RankedTensorType(value.type)
        element = ir.IntegerType.get_unsigned(ir.IntegerType(tensor.element_type).width)
        return ir.RankedTensorType.get(tensor.shape, element)

    def cast(value: ir.Value, kind: ir.Type, before: Any) -> ir.Value:
        return ir.Operation.create(
            "tensor.bitcast", [kind], [value], ip=ir.InsertionPoint(before)
        ).result

    with module.context, main.location:
        for name, argument in zip(signature.user_inputs, body.arguments, strict=False):
            if _holds_unsigned(nodes.get(name)):
                inside = cast(argument, argument.type, body.operations[0])
                argument.replace_all_uses_except(inside, inside.owner.operation)
                argument.set_type(unsigned(inside))
        for at, name in enumerate(signature.user_outputs):
            if _holds_unsigned(nodes.get(name)):
                end.operands[at] = cast(end.operands[at], unsigned(end.operands[at]), end)
        types = ([value.type for value in values] for values in (body.arguments, end.operands))
        main.attributes["function_type"] = ir.TypeAttr.get(ir.FunctionType.get(*types))
