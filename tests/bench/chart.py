# SPDX-License-Identifier: LGPL-2.1-or-later
"""Draws four of the measures as bars, on linear scales that start at zero."""

import math
from collections.abc import Iterator
from html import escape

from samples import HTTP_RATE, LARGE, OURS, P50, RATE, Measure, Samples, format_number

PANELS = [RATE, HTTP_RATE, P50, LARGE]
PANEL_WIDTH = 440
LABEL_WIDTH = 140
BAR_WIDTH = 230
ROW_HEIGHT = 22
TITLE_HEIGHT = 44


def draw_panel(samples: Samples, measure: Measure) -> Iterator[str]:
    medians = {name: samples.median(name, "stateless", measure) for name in samples.names()}
    bars = {name: value for name, value in medians.items() if not math.isnan(value)}
    better = "more" if measure.more_is_better else "less"

    yield (
        f'<text x="16" y="26"><tspan font-weight="bold">{measure.label}</tspan>'
        f'<tspan fill="#5e5c64">, {better} is better</tspan></text>'
    )
    for row, name in enumerate(sorted(bars, key=bars.__getitem__, reverse=measure.more_is_better)):
        y = TITLE_HEIGHT + row * ROW_HEIGHT
        width = max(1, round(BAR_WIDTH * bars[name] / max(bars.values())))
        colour = "#3584e4" if name in OURS else "#9a9996"
        yield f'<text x="{LABEL_WIDTH - 8}" y="{y + 8}" text-anchor="end">{escape(name)}</text>'
        yield f'<rect x="{LABEL_WIDTH}" y="{y - 4}" width="{width}" height="16" fill="{colour}"/>'
        yield f'<text x="{LABEL_WIDTH + width + 6}" y="{y + 8}">{format_number(bars[name])}</text>'


def draw(samples: Samples) -> str:
    height = TITLE_HEIGHT + len(samples.names()) * ROW_HEIGHT
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * PANEL_WIDTH}" height="{2 * height}"'
        ' font-family="sans-serif" font-size="12" fill="#241f31">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for i, measure in enumerate(PANELS):
        lines.append(f'<g transform="translate({i % 2 * PANEL_WIDTH} {i // 2 * height})">')
        lines += [*draw_panel(samples, measure), "</g>"]
    return "\n".join([*lines, "</svg>", ""])
