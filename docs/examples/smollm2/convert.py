"""Convert a published Llama-like model to a file for each tensor-parallel rank, and back.

The files have vLLM's names and fused layout. What comes back is compared with the original.
"""

import argparse
import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path

import safetensors
from dist_tools import run
from smollm2.weights import ELEMENTS, MODEL_NAME, Served, find_model, read_config, served_weights


class Program:
    """A function of named tensors of one element type."""

    def __init__(self, element: str, ranks: int) -> None:
        self.element, self.ranks = element, ranks
        self.arguments: list[str] = []
        self.lines: list[str] = []
        self.results: list[tuple[str, str, str]] = []

    def type(self, shape: Sequence[int]) -> str:
        return f"tensor<{'x'.join(map(str, shape))}x{self.element}>"

    def port(self, name: str, shape: Sequence[int], placement: str) -> str:
        layout = f"#dist.layout<#dist.mesh<[tp = {self.ranks}]>, [{placement}]>"
        return f'{self.type(shape)} {{dist.name = "{name}", dist.layout = {layout}}}'

    def take(self, name: str, shape: Sequence[int], placement: str) -> str:
        self.arguments.append(f"%{name}: {self.port(name, shape, placement)}")
        return f"%{name}"

    def op(self, text: str) -> str:
        self.lines.append(f"%{len(self.lines)} = {text}")
        return f"%{len(self.lines) - 1}"

    def give(self, value: str, name: str, shape: Sequence[int], placement: str) -> None:
        self.results.append((value, self.type(shape), self.port(name, shape, placement)))

    def __str__(self) -> str:
        values, types, ports = zip(*self.results, strict=True)
        arguments, results = (",\n    ".join(items) for items in (self.arguments, ports))
        body = "\n  ".join([*self.lines, f"return {', '.join(values)} : {', '.join(types)}"])
        return f"func.func @main(\n    {arguments}) -> (\n    {results}) {{\n  {body}\n}}\n"


def fuse(program: Program, weight: Served) -> None:
    placement = weight.placement(fused=False)
    value = ", ".join(program.take(name, shape, placement) for name, shape in weight.parts.items())
    if len(weight.parts) > 1:
        types = ", ".join(map(program.type, weight.parts.values()))
        whole = program.type(weight.shape)
        value = program.op(f"tensor.concat dim(0) {value} : ({types}) -> {whole}")
    program.give(value, weight.name, weight.shape, weight.placement())


def unfuse(program: Program, weight: Served) -> None:
    value = fused = program.take(weight.name, weight.shape, weight.placement())
    row = 0
    for name, shape in weight.parts.items():
        if len(weight.parts) > 1:
            types = f"{program.type(weight.shape)} to {program.type(shape)}"
            value = program.op(f"tensor.extract_slice {fused}[{row}, 0] {shape} [1, 1] : {types}")
        program.give(value, name, shape, weight.placement(fused=False))
        row += shape[0]


def digests(folder: Path) -> dict[str, object]:
    return {
        name: (tensor["dtype"], tensor["shape"], hashlib.sha256(tensor["data"]).digest())
        for path in folder.glob("model*.safetensors")
        for name, tensor in safetensors.deserialize(path.read_bytes())
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL_NAME, help="a folder, or a name on the hub")
    parser.add_argument("--tp", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=Path("build/examples/smollm2"))
    options = parser.parse_args()
    model, folder = find_model(options.model), options.folder
    config = read_config(model)
    element = ELEMENTS[config.get("dtype") or config["torch_dtype"]]
    shards, back = folder / f"tp{options.tp}", folder / "back"
    back.mkdir(parents=True, exist_ok=True)

    for step, files in (
        (fuse, ["--params", model, "--save-shards", shards]),
        (unfuse, ["--params", shards, "--save-params", back / "model.safetensors"]),
    ):
        program = Program(element, options.tp)
        for weight in served_weights(config):
            step(program, weight)
        source = folder / f"{step.__name__}.mlir"
        source.write_text(str(program))
        run("dist-run", source, *files)

    published, returned = digests(model), digests(back)
    lost = [name for name in published if published[name] != returned.get(name)]
    print(f"{len(published) - len(lost)} of {len(published)} tensors came back bit for bit")
    for name in lost:
        print(f"{name} {'differs' if name in returned else 'fits no pattern of weights.py'}")
    return 1 if lost else 0


if __name__ == "__main__":
    sys.exit(main())
