"""Draws each model's speed-up over each peer as an SVG, for a light page or a dark one.

The background is clear, and every colour has a contrast of 3 or more with both white and black."""

import math
from xml.sax.saxutils import escape

from results import PEERS, Results, Row

TEXT = "#767d86"
COLOURS = {"litert": "#2f81f7", "onnx": "#d9730d", "xla": "#a371f7"}
WIDTH, GAP = 860, 24
NAME_WIDTH, NUMBER_WIDTH = 190, 32
BAR_HEIGHT, BAR_PITCH, ROW_GAP = 8, 10, 6


def text(x: float, y: float, words: str, size: int = 12, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" font-size="{size}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str, opacity: float = 1) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {place} fill="{colour}" fill-opacity="{opacity}"/>'


def bars(row: Row) -> dict[str, float]:
    return {peer: speed_up for peer in PEERS if (speed_up := row.speed_up(peer))}


class Panel:
    """Bars on a logarithmic axis, which start at 1: a loss points to the left."""

    def __init__(self, rows: list[Row], scaled_to: list[Row], left: float, width: float) -> None:
        self.rows, self.left = rows, left
        ratios = [1, 2, *(ratio for row in scaled_to for ratio in bars(row).values())]
        self.low, self.high = math.log2(min(ratios)), math.log2(max(ratios))
        self.unit = (width - NAME_WIDTH - NUMBER_WIDTH) / (self.high - self.low)

    def x(self, ratio: float) -> float:
        return self.left + NAME_WIDTH + (math.log2(ratio) - self.low) * self.unit

    def draw(self, title: str, top: float) -> tuple[list[str], float]:
        """Returns the shapes, and where they end."""
        shapes = [text(self.left, top + 12, title, 13, 'font-weight="bold"')]
        y = top + 22
        for row in self.rows:
            height = BAR_PITCH * max(2, len(bars(row)))
            shapes.append(text(self.left, y + height / 2 + 3, row.name))
            y += (height - BAR_PITCH * len(bars(row))) / 2
            for peer, ratio in bars(row).items():
                start, end = sorted((self.x(1), self.x(ratio)))
                figure = f"{ratio:.{2 if ratio < 2 else 1 if ratio < 10 else 0}f}"
                shapes.append(box(start, y, max(end - start, 1), BAR_HEIGHT, COLOURS[peer]))
                shapes.append(text(end + 4, y + BAR_HEIGHT, figure, 10, f'fill="{COLOURS[peer]}"'))
                y += BAR_PITCH
            y += (height - BAR_PITCH * len(bars(row))) / 2 + ROW_GAP
        grid = []
        for power in range(math.ceil(self.low), math.floor(self.high) + 1):
            x, opacity = self.x(2**power), 0.2 if power else 1
            grid.append(box(x - 0.5, top + 18, 1, y - top - 22, TEXT, opacity))
            grid.append(text(x, top + 12, f"{2**power:g}\u00d7", 11, 'text-anchor="middle"'))
        return grid + shapes, y


def legend(results: Results, y: float) -> list[str]:
    shapes: list[str] = []
    x = 0.0
    for peer, title in PEERS.items():
        if any(peer in row.engines for row in results.rows):
            words = f"vs {title} {results.versions[peer]}"
            shapes += box(x, y - 9, 18, BAR_HEIGHT, COLOURS[peer]), text(x + 24, y, words)
            x += 44 + 6.5 * len(words)
    note = f"{results.cpu}, one thread. Below 1\u00d7, inlay is slower."
    return [*shapes, text(WIDTH, y, note, 12, 'text-anchor="end"')]


def chart(results: Results) -> str:
    title = "How many times as fast inlay runs a loaded model"
    shapes = [text(0, 16, title, 16, 'font-weight="bold"'), *legend(results, 38)]
    top = bottom = 54.0
    if policies := results.of_kind("policy"):
        drawn, bottom = Panel(policies, policies, 0, WIDTH).draw("LLVM's policies", top)
        shapes += drawn
        top = bottom + 8
    networks = [row for row in results.rows if row.kind != "policy"]
    width = (WIDTH - GAP) / 2
    for left, kind in (0, "float"), (width + GAP, "quantized"):
        if rows := sorted(results.of_kind(kind), key=lambda row: -bars(row)["litert"]):
            drawn, end = Panel(rows, networks, left, width).draw(kind.capitalize(), top)
            shapes += drawn
            bottom = max(bottom, end)
    size = f'width="{WIDTH}" height="{bottom:.0f}" viewBox="-2 0 {WIDTH + 4} {bottom:.0f}"'
    style = f'font-family="Helvetica, Arial, sans-serif" fill="{TEXT}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {style}>'
    return "\n".join([opening, f"<title>{title}</title>", *shapes, "</svg>\n"])
