"""Export PyTorch code to linalg on tensors with torch-mlir, and mark its arguments for Dist."""

import functools
import re
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

try:
    from torch_mlir import fx, ir
    from torch_mlir.passmanager import PassManager
except ModuleNotFoundError as error:
    error.add_note("Exporting needs torch-mlir: install distrt with its extra `export`")
    raise

from distrt.torch import _indexed as indexed
from distrt.torch import _refusals as refusals
from distrt.torch import _unsigned as unsigned
from distrt.torch._decompositions import decompositions

__all__ = ["Attributes", "annotated", "export_function", "export_module", "layout"]

# Attribute name -> its value in MLIR syntax, or None for a unit attribute.
Attributes = Mapping[str, str | None]

_TO_LINALG = (
    "builtin.module(func.func(torch-match-quantized-custom-ops),"
    "torchdynamo-export-to-torch-backend-pipeline,"
    "torch-backend-to-linalg-on-tensors-backend-pipeline)"
)
_CHECK_THAT_REFUSES_CALLS = ",torch-verify-linalg-on-tensors-backend-contract"
_NOT_THE_USERS = (f"{Path(torch.__file__).parent}/", f"{Path(__file__).parent}/", "<eval_with_key>")


class _Locate(TorchFunctionMode):
    """Marks each operator with the innermost line outside PyTorch. By itself PyTorch records only
    the methods that are called `forward`, and the innermost of those is often its own."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if torch.compiler.is_dynamo_compiling():  # within torch.cond and its kin
            return func(*args, **kwargs or {})
        place = "no line"
        for frame, line in traceback.walk_stack(sys._getframe()):
            if frame.f_code is _Function.forward.__code__:
                break
            if not frame.f_code.co_filename.startswith(_NOT_THE_USERS):
                place = f'File "{frame.f_code.co_filename}", line {line},'
                break
        torch.fx.traceback.set_stack_trace([place])
        return func(*args, **kwargs or {})


class _Function(torch.nn.Module):
    """Holds a function but no parameters, so the export takes every weight as an argument."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__()
        # A traced function is a module, whose constants would otherwise count as buffers.
        self.function = functools.partial(function)

    def forward(self, *arguments: torch.Tensor) -> object:
        with torch.fx.traceback.preserve_node_meta(), _Locate():
            return self.function(*arguments)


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
    program = torch.export.export(_Function(function), tuple(arguments), dynamic_shapes=(shapes,))
    program = unsigned.widen_arithmetic(program.run_decompositions(decompositions()))
    refusals.check_graph(program)
    module = fx.export_and_import(program, decomposition_table={})
    callees = indexed.hide_as_calls(module)
    passes = str(PassManager.parse(_TO_LINALG, module.context))
    passes = passes.replace(_CHECK_THAT_REFUSES_CALLS, "")
    refusals.lower(module, passes)
    indexed.reveal_calls(module, callees)
    unsigned.restore_signature(module, program)
    return module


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
    module: ir.Module,
    arguments: Sequence[Attributes],
    results: Sequence[Attributes] = (),
    *,
    locations: bool = True,
) -> str:
    """The module's text, with attributes on @main's arguments and results.

    With `locations` it has the paths and lines of the Python source, which messages then name.
    """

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
        text = module.operation.get_asm(enable_debug_info=locations)
    # An op with no location is found at its line of this text.
    unknown = re.findall(r"^(#loc\d*) = loc\(unknown\)$", text, re.MULTILINE)
    return re.sub(rf"(?<!=) loc\(({'|'.join(['unknown', *unknown])})\)", "", text)


def layout(mesh: Mapping[str, int], **cut_dims: int | str | None) -> str:
    """A layout on `mesh` that cuts the given dim along each named axis and replicates the rest."""
    axes = ", ".join(f"{axis} = {size}" for axis, size in mesh.items())
    placements = ", ".join(
        "replicate" if cut_dims.get(axis) is None else f"shard({cut_dims[axis]})" for axis in mesh
    )
    return f"#dist.layout<#dist.mesh<[{axes}]>, [{placements}]>"
