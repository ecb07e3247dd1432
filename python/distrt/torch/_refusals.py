"""What cannot be exported, as errors at the user's line."""

import re
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols
from torch.utils._pytree import tree_leaves
from torch_mlir import ir
from torch_mlir.extras.fx_importer import TORCH_DTYPE_TO_MLIR_TYPE_ASM
from torch_mlir.passmanager import PassManager

from distrt._compile import CompileError
from distrt.torch._unsigned import computes

_BRANCHES_AND_LOOPS = {
    "cond": "compute each side, and choose with torch.where",
    **dict.fromkeys(("while_loop", "scan", "map_impl"), "write a Python loop of a fixed length"),
}


def _refusal(where: str, text: str) -> CompileError:
    """`where` is a node's stack trace, or a printed location."""
    line = re.search(r'"([^"]+)"(?:, line |:)(\d+)', where)
    return CompileError(f"{f'{line[1]}:{line[2]}: ' if line else ''}cannot export {text}")


def _defect(node: Any) -> str | None:
    if isinstance(node.target, torch._ops.HigherOrderOperator):
        name = node.target.name()
        if name == "with_effects":
            return f"{node.args[1]}, as it has side effects"
        if name in _BRANCHES_AND_LOOPS:
            return f"torch's {name}; {_BRANCHES_AND_LOOPS[name]}"
    tensors = list(filter(torch.is_tensor, tree_leaves(node.meta.get("val"))))
    for tensor in tensors:
        if tensor.dtype not in TORCH_DTYPE_TO_MLIR_TYPE_ASM:
            what = "an argument" if node.op == "placeholder" else node.target
            return f"{what}, as torch-mlir has no type for {tensor.dtype}; use another"
    if any(map(torch.is_complex, tensors)) and computes(node.target):
        return f"{node.target}, as it computes with complex numbers"
    if any(free_unbacked_symbols(tuple(tensor.shape)) for tensor in tensors):
        return f"{node.target}, as its shape depends on data; mask with torch.where"
    return None


def check_graph(program: ExportedProgram) -> None:
    """torch-mlir fills all memory on some shapes that depend on data."""
    for node in program.graph.nodes:
        if defect := _defect(node):
            raise _refusal(node.meta.get("stack_trace") or "", defect)


def lower(module: ir.Module, passes: str) -> None:
    errors: list[tuple[str, str]] = []

    def collect(diagnostic: Any) -> bool:
        if diagnostic.severity == ir.DiagnosticSeverity.ERROR:
            errors.append((str(diagnostic.location), diagnostic.message))
        return True

    # Some passes report an error and go on, which the bindings' own handler does not allow.
    module.context.emit_error_diagnostics = True
    try:
        with module.context.attach_diagnostic_handler(collect):
            PassManager.parse(passes, module.context).run(module.operation)
    except ir.MLIRError as error:
        where, message = errors[0] if errors else ("", str(error))
        named = re.search(r"torch\.(aten\.\w+)", message)
        text = f"{named[1]}, as torch-mlir cannot lower it" if named else f"this: {message}"
        raise _refusal(where, text) from None
