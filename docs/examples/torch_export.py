"""`distrt.torch.export` under its earlier name. It works without installing the package."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "python"))

from distrt.torch.export import Attributes, annotated, export_function, export_module, layout

__all__ = ["Attributes", "annotated", "export_function", "export_module", "layout"]
