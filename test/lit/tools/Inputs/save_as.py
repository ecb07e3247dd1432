"""Writes clean.mlir as people save it, and inputs that must be refused, into a folder."""

import sys
from pathlib import Path

clean = (Path(__file__).parent / "clean.mlir").read_text(encoding="utf-8")
DEEP = 20_000
aliases = "".join(f"#a{i + 1} = [#a{i}]\n" for i in range(DEEP))
doubling = "".join(f"#a{i + 1} = [#a{i}, #a{i}]\n" for i in range(60))
files = {
    "bom": clean.encode("utf-8-sig"),
    "crlf": clean.replace("\n", "\r\n").encode(),
    "utf16le": ("\ufeff" + clean.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf16be": ("\ufeff" + clean).encode("utf-16-be"),
    "utf16bare": clean.encode("utf-16-le"),
    "modèle à moi": clean.encode(),
    "utf16cut": clean.encode("utf-16")[:-1],
    "utf32": clean.encode("utf-32"),
    "nbsp": clean.replace("  return", " \u00a0return").encode(),
    "curly": clean.replace('"poids_é😀"', "\u201cw\u201d").encode(),
    "curly_end": clean.replace('"poids_é😀"', '"w\u201d').encode(),
    "accent": clean.replace("%x", "%é").encode(),
    "binary": b"\x93NUMPY\x01\x00",
    "empty": b"",
    "blank": b"\xef\xbb\xbf \r\n",
    "regions": ("module {" * DEEP + "}" * DEEP).encode(),
    "arrays": ("#a = " + "[" * DEEP + "]" * DEEP).encode(),
    "minuses": ("#a = affine_map<(d0) -> (" + "-" * DEEP + "d0)>").encode(),
    "sums": ("#a = affine_map<(d0) -> (d0" + " floordiv 2 + 1" * DEEP + ")>").encode(),
    "aliases": ("#a0 = 1\n" + aliases).encode(),
    "doubling": ("#a0 = 1\n" + doubling).encode(),
    "generic_modules": ('"builtin.module"() ({' * 1000 + "^b:" + "}) : () -> ()" * 1000).encode(),
    "array_attribute": ("module attributes {a.b = " + "[" * 1000 + "]" * 1000 + "} {}").encode(),
    "long_array": ("module attributes {a.b = " + "[" * DEEP + "]" * DEEP + "} {}").encode(),
    "deep_enough": ("module {" * 400 + "}" * 400).encode(),
    "long_list": ("#a = dense<[" + "-1, " * DEEP + f"-1]> : tensor<{DEEP + 1}xi8>").encode(),
}
folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, content in files.items():
    (folder / f"{name}.mlir").write_bytes(content)
