"""Draws docs/performance.svg from the tables of docs/performance.md: draw_chart.py [--check].

A table becomes a panel if the line before it is `<!-- chart: TITLE -->`. Each run of adjacent
columns of ratios, such as 1.25x, is one series: it shows the least of them, which is the fastest
peer's, under the heading of the column before.
"""

import re
from dataclasses import dataclass
from html import escape
from itertools import groupby
from pathlib import Path

from pages import publish

PAGE = Path("docs/performance.md")
TABLE = re.compile(r"^<!-- chart: (.*) -->\n((?:\|.*\n)+)", re.M)
RATIO = re.compile(r"\**([\d.]+)x\**")
TITLE = "Weft's speed over that of the fastest other engine"
COLOURS = ["#1f6fb5", "#8fc1e8", "#d9822b", "#f2c38b"]
# In pixels.
MARGIN, NAMES, BARS, VALUES, BAR, GAP, HEAD = 14, 124, 150, 42, 11, 7, 102


@dataclass
class Panel:
    title: str
    networks: list[str]
    series: dict[str, list[float]]

    def height(self) -> int:
        return len(self.networks) * (len(self.series) * BAR + GAP)


def panel_of(title: str, table: str) -> Panel:
    headings, _, *rows = (
        [cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines()
    )
    series = {}
    for has_ratios, run in groupby(
        range(len(headings)), lambda i: bool(RATIO.fullmatch(rows[0][i]))
    ):
        columns = list(run)
        if has_ratios:
            ratios = ([RATIO.fullmatch(row[i]) for i in columns] for row in rows)
            series[headings[columns[0] - 1]] = [
                min(float(r[1]) for r in row if r) for row in ratios
            ]
    assert series, f"the table for {title} has no column of ratios"
    return Panel(title, [row[0].strip("*") for row in rows], series)


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}"{style and " "}{style}>{escape(content)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def shapes_of(panel: Panel, left: int, unit: float) -> list[str]:
    """`unit` is the length of a bar of 1x."""
    zero, pitch = left + NAMES, len(panel.series) * BAR + GAP
    shapes = [text(left, 50, panel.title, 'font-size="12" font-weight="bold"')]
    for row, network in enumerate(panel.networks):
        middle = HEAD + row * pitch + (pitch - GAP) / 2
        shapes.append(text(zero - 6, middle + 4, network, 'text-anchor="end"'))
    labels = []
    for index, (name, ratios) in enumerate(panel.series.items()):
        x, y = left + index % 2 * NAMES, 58 + index // 2 * 14
        shapes += [box(x, y, 9, 9, COLOURS[index]), text(x + 13, y + 8.5, name)]
        for row, ratio in enumerate(ratios):
            top = HEAD + row * pitch + index * BAR
            shapes.append(box(zero, top, ratio * unit, BAR - 1, COLOURS[index]))
            end = zero + max(ratio, 1) * unit
            labels.append(text(end + 4, top + 8.5, f"{ratio:.2f}", 'font-size="10"'))
    shapes.append(box(zero + unit, HEAD - 4, 1, panel.height(), "#222"))
    return [*shapes, text(zero + unit, HEAD - 7, "1x", 'text-anchor="middle"'), *labels]


def main() -> None:
    panels = [panel_of(*table) for table in TABLE.findall(PAGE.read_text())]
    longest = max(max(ratios) for panel in panels for ratios in panel.series.values())
    pitch = NAMES + BARS + VALUES
    width = 2 * MARGIN + len(panels) * pitch
    height = HEAD + max(panel.height() for panel in panels) + MARGIN
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="11" fill="#222">',
        box(0, 0, width, height, "white"),
        text(MARGIN, 24, TITLE, 'font-size="14" font-weight="bold"'),
    ]
    for index, panel in enumerate(panels):
        lines += shapes_of(panel, MARGIN + index * pitch, BARS / longest)
    publish({PAGE.with_suffix(".svg"): "\n".join([*lines, "</svg>", ""])})


if __name__ == "__main__":
    main()
