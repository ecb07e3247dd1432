"""Rewrites the operators that torch-mlir cannot lower, or lowers inexactly."""

from collections.abc import Callable
from typing import Any

import torch
from torch._decomp import decomposition_table
from torch_mlir.extras.fx_decomp_util import get_decomposition_table

from distrt.torch import _indexed as indexed


def _for_tanh(operator: Any) -> Callable[..., Any]:
    """torch-mlir's tanh GELU takes 0.797724 for the root of 2 / pi."""

    def decompose(*tensors: torch.Tensor, approximate: str = "none") -> Any:
        formula = decomposition_table[operator]
        return (
            formula(*tensors, approximate=approximate) if approximate == "tanh" else NotImplemented
        )

    return decompose


def decompositions() -> dict[object, Callable[..., object]]:
    aten = torch.ops.aten
    return {
        **get_decomposition_table(),
        **indexed.DECOMPOSITIONS,
        aten.gelu.default: _for_tanh(aten.gelu.default),
        aten.gelu_backward.default: _for_tanh(aten.gelu_backward.default),
    }
