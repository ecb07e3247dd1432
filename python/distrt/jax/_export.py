"""From a jitted function, by way of its StableHLO, to linalg on tensors with layouts.

StableHLO's own pass lowers most ops. Those in the table below are rewritten before it runs.
"""

from collections.abc import Callable
from typing import Any

import jax
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo

from distrt.jax import _indexed as indexed
from distrt.jax import _views as views
from distrt.jax._control import inline_calls, lower_while
from distrt.jax._ir import build, line_of, refusal, replace, run_passes, shape_of, walk
from distrt.jax._shardings import convert_shardings

# Each gives the op's new results, or None to leave it to the pass.
_REWRITES: dict[str, Callable[[Any], list[Any] | None]] = {
    "chlo.erf": views.lower_erf,
    "chlo.top_k": indexed.lower_top_k,
    "stablehlo.concatenate": views.lower_concatenate,
    "stablehlo.convert": views.lower_convert,
    "stablehlo.gather": indexed.lower_gather,
    "stablehlo.optimization_barrier": views.lower_barrier,
    "stablehlo.pad": views.lower_pad,
    "stablehlo.reduce": indexed.lower_reduce,
    "stablehlo.reduce_window": indexed.lower_reduce_window,
    "stablehlo.reshape": views.lower_reshape,
    "stablehlo.scatter": indexed.lower_scatter,
    "stablehlo.select_and_scatter": views.lower_pooling_gradient,
    "stablehlo.slice": views.lower_slice,
    "stablehlo.sort": indexed.lower_sort,
    "stablehlo.while": lower_while,
}
_BRANCH = ("a branch (lax.cond or lax.switch)", "compute each side, and choose with jnp.where")
_REFUSED = {
    "stablehlo.case": _BRANCH,
    "stablehlo.if": _BRANCH,
    "stablehlo.rng_bit_generator": ("an rbg key's random bits", "use JAX's default keys"),
    "sdy.manual_computation": (
        "shard_map",
        "write the function on whole arrays, with sharding constraints",
    ),
}
_TAKEN_DIALECTS = ("affine", "arith", "dist", "func", "linalg", "math", "scf", "tensor")
_LEGALIZE = "stablehlo-legalize-to-linalg"

stablehlo.register_stablehlo_passes()


def _lower_to_stablehlo(function: Any, args: Any, kwargs: Any) -> Any:
    if not jax.config.jax_use_shardy_partitioner:
        raise ValueError("exporting reads Shardy's shardings; turn jax_use_shardy_partitioner on")
    traced = (function if hasattr(function, "trace") else jax.jit(function)).trace(*args, **kwargs)
    if not all(isinstance(n, int) for x in jax.tree.leaves(traced.args_info) for n in x.shape):
        raise ValueError("symbolic shapes cannot be exported; export once for each size")
    traced._params = traced._params | {"keep_unused": True}  # only jax.jit itself takes it
    module = traced.lower(lowering_platforms=("cpu",)).compiler_ir("stablehlo")
    with module.context:
        return module.operation.clone(ip=False)  # JAX keeps its own for later calls


def _refuse_foreign_ops(main: Any) -> None:
    for op in walk(main):
        if op.name in _REFUSED:
            raise refusal(op, *_REFUSED[op.name])
        if op.name == "stablehlo.custom_call":
            target = op.attributes["call_target_name"].value
            raise refusal(op, f"the custom call {target}", "only XLA has its code")


def _rewrite(main: Any) -> None:
    for op in walk(main):
        is_empty = len(op.results) == 1 and 0 in shape_of(op.result)
        rewrite = views.lower_empty if is_empty else _REWRITES.get(op.name)
        if rewrite and op.parent.name in ("func.func", "stablehlo.while"):
            with ir.InsertionPoint(op), op.location:
                values = rewrite(op)
            if values is not None:
                replace(op, values)


def _finish(main: Any) -> None:
    for op in walk(main):
        if op.name == "builtin.unrealized_conversion_cast":
            if isinstance(op.result.type, ir.RankedTensorType):
                with ir.InsertionPoint(op), op.location:
                    replace(op, [build("tensor.bitcast", op.operands, op.result.type)])
        elif op.name.partition(".")[0] not in _TAKEN_DIALECTS and op.name != "stablehlo.return":
            raise refusal(op)


def export(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> str:
    """The MLIR of `function(*args, **kwargs)`, for `distrt.compile` or dist-compile.

    `function` is what `jax.jit` gave, or a function to give it. The arguments are arrays or
    `jax.ShapeDtypeStruct`s. The program's arguments and results are the leaves of their pytrees.
    """
    module = _lower_to_stablehlo(function, args, kwargs)
    with module.context as context, ir.Location.unknown():
        context.allow_unregistered_dialects = True
        run_passes(ir.Module.create(), _LEGALIZE)  # loads the dialects that the rewrites use
        run_passes(module, "func.func(stablehlo-legalize-composite-to-call)")
        symbols = ir.SymbolTable(module.operation)
        main = symbols["main"]
        for op in walk(main):
            op.location = line_of(op.location) or op.location
        inline_calls(main, symbols)
        _refuse_foreign_ops(main)
        run_passes(module, "symbol-dce, cse")
        convert_shardings(module)
        _rewrite(main)
        run_passes(module, f"func.func(chlo-legalize-to-stablehlo), {_LEGALIZE}, canonicalize")
        _finish(main)
        for name in list(module.attributes):
            del module.attributes[name]
        return module.get_asm(enable_debug_info=True)
