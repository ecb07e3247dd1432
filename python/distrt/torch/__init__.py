"""Moves live PyTorch tensors from any layout to any other."""

from distrt._group import Group
from distrt.torch._entries import Piece
from distrt.torch._redistribute import redistribute
from distrt.torch._transfer import Transfer

__all__ = ["Group", "Piece", "Transfer", "redistribute"]
