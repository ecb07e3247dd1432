"""What the GPU benchmark packs, and the chain of calls whose cost to the host it times."""

from dataclasses import dataclass

CALLS, CALL_ELEMENTS = 100, 1024
Shape = tuple[int, ...]


@dataclass(frozen=True)
class Pack:
    """Tensors of which a rank keeps the first half of the columns."""

    name: str
    element: str
    shapes: list[Shape]

    def mlir(self) -> str:
        types = [f"tensor<{'x'.join(map(str, shape))}x{self.element}>" for shape in self.shapes]
        whole, cut = (
            f"{{dist.layout = #dist.layout<#dist.mesh<[x = 2]>, [{placement}]>}}"
            for placement in ("replicate", f"shard({len(self.shapes[0]) - 1})")
        )
        names = [f"%a{i}" for i in range(len(types))]
        arguments = ", ".join(f"{n}: {t} {whole}" for n, t in zip(names, types, strict=True))
        return (
            f"func.func @main({arguments}) -> ({', '.join(f'{t} {cut}' for t in types)}) {{\n"
            f"  return {', '.join(names)} : {', '.join(types)}\n}}\n"
        )


def packs(shrink: int) -> list[Pack]:
    """Each first dim is divided by `shrink`."""

    def pack(element: str, *shapes: Shape, name: str = "") -> Pack:
        smaller = [(max(shape[0] // shrink, 1), *shape[1:]) for shape in shapes]
        return Pack(name or f"{'x'.join(map(str, smaller[0]))} {element}", element, smaller)

    return [
        pack("bf16", (16384, 16384)),
        pack("bf16", (32, 64, 1024, 128)),
        pack("f32", (1 << 25, 4)),
        pack("bf16", (8192, 16384), *[(64, 64)] * 31, name="one large tensor and 31 small ones"),
        pack("bf16", (16383, 16382)),
        pack("bf16", (50257, 4097)),
        pack("bf16", (1 << 26, 2)),
        pack("i8", (16384, 16383)),
        pack("bf16", *[(512, 1024)] * 256, name="256 tensors"),
    ]


def chain_of_calls(rank: int) -> str:
    tensor = f"tensor<{CALL_ELEMENTS}xf32>"
    calls = "".join(
        f"  %v{i + 1} = dist.allreduce_max %v{i} group [0, 1] : {tensor}\n" for i in range(CALLS)
    )
    return (
        f"module attributes {{dist.rank = {rank}, dist.world = 2}} {{\n"
        f"func.func @main(%v0: {tensor}) -> {tensor} {{\n"
        f"{calls}  return %v{CALLS} : {tensor}\n}}\n}}\n"
    )
