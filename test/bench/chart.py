"""Draws the reshard benchmark as an SVG: a panel for each size, a bar for each contender."""

from cells import MOVES, SIZES
from targets import Medians

COLORS = {
    "floor": "#b8b8b8",
    "local": "#0b4f9e",
    "JAX": "#e69f00",
    "mpi": "#56a8e9",
    "plain MPI": "#7d7d7d",
    "DTensor": "#c8452c",
    "nccl": "#0b7a55",
    "plain NCCL": "#7d7d7d",
}
LABELS = {"local": "Dist local", "mpi": "Dist mpi", "nccl": "Dist nccl"}
PANEL_WIDTH, LABEL_WIDTH, LONGEST_BAR = 235, 54, 125
BAR, GAP, TOP = 12, 14, 76


def duration(microseconds: float) -> str:
    if microseconds >= 999.5:
        return f"{microseconds / 1000:.3g} ms"
    return f"{microseconds:.3g} µs" if microseconds >= 10 else f"{microseconds:.1f} µs"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {style}>{words}</text>'


def box(x: float, y: float, width: float, contender: str) -> str:
    size = f'width="{width:.1f}" height="{BAR - 2}"'
    return f'<rect x="{x:g}" y="{y:g}" {size} fill="{COLORS[contender]}"/>'


def panel(medians: Medians, size: str, left: int, contenders: list[str]) -> list[str]:
    """Bars are to scale within a panel."""
    rows = {move: medians.get(f"{move}/{size}", {}) for move in MOVES}
    longest = max(times.get(name, 0) for times in rows.values() for name in contenders)
    title = size.removesuffix("-bf16").replace("K", " K").replace("M", " M")
    x = left + LABEL_WIDTH
    shapes = [
        text(x, TOP - 12, f"{title} of {SIZES[size][2]}", 'font-size="13" font-weight="bold"')
    ]
    for row, (move, times) in enumerate(rows.items()):
        top = TOP + row * (len(contenders) * BAR + GAP)
        middle = top + len(contenders) * BAR / 2 + 3
        shapes.append(
            text(x - 6, middle, move.replace("-", "→"), 'text-anchor="end" font-size="12"')
        )
        for place, name in enumerate(contenders):
            if name in times:
                width, y = max(1, LONGEST_BAR * times[name] / longest), top + place * BAR
                shapes += [
                    box(x, y, width, name),
                    text(x + width + 4, y + 9, duration(times[name])),
                ]
    return shapes


def svg(medians: Medians) -> str:
    sizes = [size for size in SIZES if any(f"{move}/{size}" in medians for move in MOVES)]
    contenders = [name for name in COLORS if any(name in times for times in medians.values())]
    width = max(len(sizes), 3) * PANEL_WIDTH
    height = TOP + len(MOVES) * (len(contenders) * BAR + GAP)
    shapes = [
        text(10, 18, "Time to reshard a matrix on 2 ranks (shorter is better)", 'font-size="14"')
    ]
    for place, name in enumerate(contenders):
        x = 10 + 100 * place
        shapes += [box(x, 29, 14, name), text(x + 19, 38, LABELS.get(name, name), 'font-size="12"')]
    for place, size in enumerate(sizes):
        shapes += panel(medians, size, place * PANEL_WIDTH, contenders)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="10">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )
