"""Draws a run's ratios as bars on a logarithmic axis, from the line where both sides take equally long."""

import math
from collections.abc import Sequence
from html import escape

NAME_WIDTH, PLOT_WIDTH, NOTE_WIDTH = 340, 400, 150
TOP, ROW_HEIGHT, BAR_HEIGHT, BOTTOM = 44, 22, 14, 32
CLEAR_LEAD = 2


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = "#222") -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def colour_of(ratio: float) -> str:
    return "#2b6cb0" if ratio >= CLEAR_LEAD else "#d69e2e" if ratio >= 1 else "#c53030"


def draw(bars: Sequence[tuple[str, float, str]]) -> str:
    """An SVG of each case's name, its ratio and the name of its fastest peer."""
    ratios = [ratio for _, ratio, _ in bars]
    low, high = math.floor(math.log2(min(1, *ratios))), math.ceil(math.log2(max(CLEAR_LEAD, *ratios)))
    width, end = NAME_WIDTH + PLOT_WIDTH + NOTE_WIDTH, TOP + ROW_HEIGHT * len(bars)

    def x_of(ratio: float) -> float:
        return NAME_WIDTH + PLOT_WIDTH * (math.log2(ratio) - low) / (high - low)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{end + BOTTOM}" '
        'font-family="sans-serif" font-size="13">',
        f'<rect width="{width}" height="{end + BOTTOM}" fill="white"/>',
        text(width / 2, 24, "The fastest peer's time over tessera's", "middle"),
    ]
    for tick in (2.0**power for power in range(low, high + 1)):
        shade = "#555" if tick == 1 else "#ddd"
        parts.append(
            f'<rect x="{x_of(tick):.1f}" y="{TOP - 4}" width="1" height="{end - TOP + 4}" fill="{shade}"/>'
        )
        parts.append(text(x_of(tick), end + 18, f"{tick:g}", "middle"))
    for row, (name, ratio, peer) in enumerate(bars):
        y = TOP + row * ROW_HEIGHT
        left, right = sorted((x_of(1), x_of(ratio)))
        parts += [
            text(NAME_WIDTH - 10, y + 12, name, "end"),
            f'<rect x="{left:.1f}" y="{y}" width="{right - left:.1f}" height="{BAR_HEIGHT}" '
            f'fill="{colour_of(ratio)}"/>',
            text(NAME_WIDTH + PLOT_WIDTH + 34, y + 12, f"{ratio:.1f}", "end"),
            text(NAME_WIDTH + PLOT_WIDTH + 40, y + 12, peer, colour="#666"),
        ]
    return "\n".join([*parts, "</svg>\n"])
