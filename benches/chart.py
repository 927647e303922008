#!/usr/bin/env python3
"""Draws docs/performance.svg from the render table in docs/performance.md."""
from itertools import takewhile
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
COLOURS = {"askama": "#3b6fb6", "sailfish": "#d9822b"}
LEFT, UNIT, BAR = 130, 400, 18


def main() -> None:
    lines = (DOCS / "performance.md").read_text().splitlines()
    start = next(at for at, line in enumerate(lines) if line.startswith("| Workload"))
    header, _rule, *rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in takewhile(bool, lines[start:])]
    shapes, y = [], 44
    for row in rows:
        shapes.append(f'<text x="10" y="{y + BAR // 2 + 13}" font-weight="bold">{row[0].split(":")[0]}</text>')
        for peer, colour in COLOURS.items():
            ratio = float(row[header.index(peer)])
            shapes.append(f'<text x="{LEFT - 6}" y="{y + 13}" text-anchor="end">{peer}</text>')
            shapes.append(f'<rect x="{LEFT}" y="{y}" width="{ratio * UNIT:.0f}" height="{BAR - 3}" fill="{colour}"/>')
            shapes.append(f'<text x="{LEFT + 6}" y="{y + 12}" fill="white">{ratio:.2f}</text>')
            y += BAR
        y += 12
    shapes.append(f'<path d="M{LEFT + UNIT} 38V{y - 8}" stroke="black" stroke-dasharray="4"/><text x="{LEFT + UNIT}" y="{y + 6}" text-anchor="middle">level</text>')
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{y + 16}" font-family="sans-serif" font-size="12">'
    title = '<rect width="100%" height="100%" fill="white"/><text x="10" y="22" font-size="14">Our render time over each peer\'s (shorter is faster)</text>'
    (DOCS / "performance.svg").write_text("\n".join([head, title, *shapes, "</svg>\n"]))


if __name__ == "__main__":
    main()
