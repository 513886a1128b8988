"""Draws the chart of docs/performance.md."""

from html import escape

WIDTH, LEFT, ROOM, ROW, TOP = 720, 250, 410, 28, 30


def draw_speedups(speedups: dict[str, float], peer: str) -> str:
    """An SVG picture: a bar for each, and a line where the peer stands."""
    unit = ROOM / max(1, *speedups.values())
    height = TOP + ROW * len(speedups) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for place, (title, speedup) in enumerate(speedups.items()):
        y, length = TOP + ROW * place, round(speedup * unit)
        parts += [
            f'<text x="{LEFT - 8}" y="{y + 15}" text-anchor="end">'
            f"{escape(title)}</text>",
            f'<rect x="{LEFT}" y="{y}" width="{length}" height="20" fill="#3d7ea6"/>',
            f'<text x="{LEFT + length + 6}" y="{y + 15}">{speedup:.1f}x</text>',
        ]
    x = round(LEFT + unit)
    parts += [
        f'<path d="M{x} {TOP - 6}V{height - 8}" stroke="#c8553d" stroke-width="2"/>',
        f'<text x="{x}" y="{TOP - 12}" text-anchor="middle">{escape(peer)}</text>',
        "</svg>\n",
    ]
    return "\n".join(parts)
