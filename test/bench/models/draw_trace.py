"""Draws one rank of a dist-run trace as an SVG, for the manual: TRACE.json OUT.svg"""

import json
import sys
from collections import defaultdict
from pathlib import Path

LEFT, WIDTH, ROW = 130, 820, 30
COLOURS = {
    "compute": "#4c78a8",
    "wait": "#e45756",
    "dist.allgather": "#54a24b",
    "dist.reduce_scatter": "#f58518",
}


def main() -> None:
    events = json.loads(Path(sys.argv[1]).read_text())["traceEvents"]
    rows = defaultdict(list)
    for event in events:
        if event["ph"] == "X" and event["pid"] == 0:
            rows[event["name"] if event["cat"] == "transfer" else event["cat"]].append(event)
    end = max(event["ts"] + event["dur"] for row in rows.values() for event in row)

    height = ROW * (len(COLOURS) + 1)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 10} {height}" '
        'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>'
    ]
    for number, (name, colour) in enumerate(COLOURS.items()):
        parts.append(f'<text x="4" y="{ROW * number + 20}">{name}</text>')
        # Transfers in flight together alternate between two lanes.
        lanes = 2 if name.startswith("dist.") else 1
        path = "".join(
            f"M{LEFT + WIDTH * event['ts'] / end:.1f} {ROW * number + 4 + index % lanes * 12}"
            f"v{24 // lanes - 1}h{length:.1f}v-{24 // lanes - 1}z"
            for index, event in enumerate(rows[name])
            if (length := WIDTH * event["dur"] / end) >= 0.05
        )
        parts.append(f'<path fill="{colour}" d="{path}"/>')
        print(f"{name}: {sum(event['dur'] for event in rows[name]) / 1000:.1f} ms")
    parts.append(f'<text x="{LEFT}" y="{height - 10}">0</text>')
    parts.append(
        f'<text x="{LEFT + WIDTH}" y="{height - 10}" text-anchor="end">{end / 1000:.0f} ms</text>'
    )
    Path(sys.argv[2]).write_text("\n".join([*parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
