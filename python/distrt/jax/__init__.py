"""Exports jitted JAX functions for dist-compile."""

try:
    import jax  # noqa: F401
except ModuleNotFoundError as error:
    error.add_note("Exporting needs JAX: install distrt with its extra `jax`")
    raise

from distrt.jax._export import export

__all__ = ["export"]
