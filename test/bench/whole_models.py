#!/usr/bin/env python3
"""Counts the bytes that take whole models from a trainer's layout to a server's, in all and across
nodes. Exits with 1 if a plan is above a bound, which is worked out here from the pieces alone."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from footprint import MIB, measure
from launch import ROOT
from numpy.typing import NDArray

NODE = TP = 8
EP = 32
WIRE_BYTES = 2
ROWS, COLUMNS, WHOLE = 0, 1, None

Shape = tuple[int, ...]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Cut:
    """A mesh of consecutive ranks, and the dim that each axis shards, if any. No dim has two."""

    first: int
    mesh: Shape
    dims: tuple[int | None, ...]

    @property
    def ranks(self) -> Ints:
        return np.arange(self.first, self.first + int(np.prod(self.mesh)))

    def text(self, options: str = "") -> str:
        axes = ", ".join(f"a{at} = {size}" for at, size in enumerate(self.mesh))
        cuts = ["replicate" if dim is None else f"shard({dim}{options})" for dim in self.dims]
        mesh = f"#dist.mesh<[{axes}], ranks = {self.ranks.tolist()}>"
        return f"#dist.layout<{mesh}, [{', '.join(cuts)}]>"

    def boxes(self, shape: Shape) -> Ints:
        """By rank, end (first or last) and dim."""
        boxes = np.tile([[0] * len(shape), shape], (len(self.ranks), 1, 1))
        places = np.unravel_index(self.ranks - self.first, self.mesh)
        for size, dim, place in zip(self.mesh, self.dims, places, strict=True):
            if dim is not None:
                ends = np.stack([place, place + 1], axis=1) * -(-shape[dim] // size)
                boxes[:, :, dim] = np.minimum(ends, shape[dim])
        return boxes


@dataclass(frozen=True)
class Weight:
    """The trainer's tensors that the server joins. Those of three dims are stacked experts."""

    parts: tuple[Shape, ...]
    dim: int | None

    @property
    def joined_dim(self) -> int:
        return len(self.parts[0]) - 2

    def cuts(self, trainers: int, servers: range) -> tuple[Cut, Cut]:
        if len(self.parts[0]) == 3:
            served = Cut(servers[0], (len(servers) // EP, EP), (None, 0))
            return Cut(0, (trainers // EP, EP), (1, 0)), served
        return Cut(0, (trainers,), (0,)), Cut(
            servers[0], (len(servers) // TP, TP), (None, self.dim)
        )


def weight(dim: int | None, *parts: Shape) -> Weight:
    return Weight(parts, dim)


def mlp(hidden: int, width: int) -> list[Weight]:
    return [weight(ROWS, (width, hidden), (width, hidden)), weight(COLUMNS, (hidden, width))]


def llama(hidden: int, width: int, layers: int) -> list[Weight]:
    norm = weight(WHOLE, (hidden,))
    qkv = weight(ROWS, (hidden, hidden), (1024, hidden), (1024, hidden))
    layer = [norm, qkv, weight(COLUMNS, (hidden, hidden)), norm, *mlp(hidden, width)]
    return layer * layers + [weight(ROWS, (128256, hidden))] * 2 + [norm]


def deepseek_v3() -> list[Weight]:
    hidden, heads, experts, width = 7168, 128, 256, 2048
    attention = [
        weight(WHOLE, (1536, hidden), (576, hidden)),
        weight(ROWS, (heads * 192, 1536)),
        weight(ROWS, (heads * 256, 512)),
        weight(COLUMNS, (hidden, heads * 128)),
        *(weight(WHOLE, (size,)) for size in (hidden, 1536, 512, hidden)),
    ]
    sparse = [
        weight(WHOLE, (experts, hidden)),
        weight(0, (experts, width, hidden), (experts, width, hidden)),
        weight(0, (experts, hidden, width)),
        *mlp(hidden, width),
    ]
    ends = [weight(ROWS, (129280, hidden))] * 2 + [weight(WHOLE, (hidden,))]
    return (attention + mlp(hidden, 18432)) * 3 + (attention + sparse) * 58 + ends


def tensor(shape: Shape, element: str) -> str:
    return f"tensor<{'x'.join(map(str, shape))}x{element}>"


def program(weights: list[Weight], trainers: int, servers: range) -> str:
    aliases: dict[str, str] = {}
    arguments, results, types, body = [], [], [], []

    def layout(text: str) -> str:
        return f"{{dist.layout = {aliases.setdefault(text, f'#layout{len(aliases)}')}}}"

    for at, each in enumerate(weights):
        source, target = each.cuts(trainers, servers)
        names = [f"%w{at}_{part}" for part in range(len(each.parts))]
        given = [tensor(shape, "f32") for shape in each.parts]
        arguments += [
            f"{n}: {t} {layout(source.text())}" for n, t in zip(names, given, strict=True)
        ]
        shape, value, options = each.parts[0], names[0], ""
        if len(names) > 1:
            dim, value = each.joined_dim, f"%joined{at}"
            sizes = [part[dim] for part in each.parts]
            shape = (*shape[:dim], sum(sizes), *shape[dim + 1 :])
            options = f", parts = {sizes}" * (dim == each.dim)
            body.append(
                f"{value} = tensor.concat dim({dim}) {', '.join(names)}"
                f" : ({', '.join(given)}) -> {tensor(shape, 'f32')}"
            )
        types.append(tensor(shape, "bf16"))
        body.append(f"%cast{at} = arith.truncf {value} : {tensor(shape, 'f32')} to {types[-1]}")
        results.append(f"{types[-1]} {layout(target.text(options))}")
    returned = ", ".join(f"%cast{at}" for at in range(len(weights)))
    return "\n".join(
        [f"{name} = {text}" for text, name in aliases.items()]
        + [f"func.func @main({', '.join(arguments)}) -> ({', '.join(results)}) {{", *body]
        + [f"return {returned} : {', '.join(types)}", "}\n"]
    )


def least_elements(shape: Shape, source: Cut, target: Cut, group: int) -> int:
    """What must enter groups of so many consecutive ranks. No element has two holders."""
    held, wanted, total = source.boxes(shape), target.boxes(shape), 0
    for number in np.unique(target.ranks // group):
        wants = np.unique(wanted[target.ranks // group == number], axis=0)
        has = held[source.ranks // group == number][:, None]
        shared = np.minimum(has[..., 1, :], wants[:, 1]) - np.maximum(has[..., 0, :], wants[:, 0])
        total += int((wants[:, 1] - wants[:, 0]).prod(1).sum() - shared.clip(0).prod(2).sum())
    return total


def least_bytes(weights: list[Weight], trainers: int, servers: range, group: int) -> int:
    return WIRE_BYTES * sum(
        count * least_elements(shape, *each.cuts(trainers, servers), group)
        for each, count in Counter(weights).items()
        for shape in each.parts
    )


def gathered_bytes(weights: list[Weight], trainers: int, servers: range, group: int) -> int:
    """Every trainer gathers each weight whole, and one broadcasts it to the servers elsewhere."""
    elements = sum(int(np.prod(shape)) for each in weights for shape in each.parts)
    return WIRE_BYTES * elements * (max(trainers, servers.stop) // group - 1)


def jobs(ranks: int) -> Iterator[tuple[str, list[Weight], int, range]]:
    for name, weights in ("Llama-3-70B", llama(8192, 28672, 80)), ("DeepSeek-V3", deepseek_v3()):
        yield f"{name}, on the same {ranks}", weights, ranks, range(ranks)
        half = ranks // 2
        yield f"{name}, from {half} to {half} others", weights, half, range(half, ranks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build" / "bin")
    parser.add_argument("--ranks", type=int, default=256, help=f"a multiple of {2 * EP}")
    args = parser.parse_args()
    is_above = False
    print("| Job | GiB | Bound | Dist | Gather, then broadcast | Compiling |")
    print("|---|---|--:|--:|--:|--:|")
    for name, weights, trainers, servers in jobs(args.ranks):
        with tempfile.TemporaryDirectory() as folder:
            source, report = Path(folder, "model.mlir"), Path(folder, "report.json")
            source.write_text(program(weights, trainers, servers))
            flags = [f"--ranks-per-node={NODE}", "--report", report, "-o", Path(folder, "program")]
            run = measure(args.bin / "dist-compile", source, *flags)
            rows = json.loads(report.read_text())["ranks"]
        cost = f"{run.seconds:.1f} s, {run.peak_bytes / MIB:.0f} MiB"
        for what, key, group in (
            ("In all", "received_bytes", 1),
            ("Across nodes", "received_across_nodes_bytes", NODE),
        ):
            least = least_bytes(weights, trainers, servers, group)
            moved = sum(row[key] for row in rows)
            is_above |= moved != least
            counts = least, moved, gathered_bytes(weights, trainers, servers, group)
            figures = " | ".join(f"{count / 2**30:,.0f}" for count in counts)
            print(f"| {name} | {what} | {figures} | {cost} |", flush=True)
            name = cost = ""
    return int(is_above)


if __name__ == "__main__":
    sys.exit(main())
