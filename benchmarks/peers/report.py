"""The figures as a Markdown table and as a chart."""

import math
from html import escape

from measure import Figures

ROWS = {
    "notes": "Notes",
    "start": "Start to `tools/list`, ms",
    "first_search": "Start to the first search's answer, ms",
    "search": "Search, median ms",
    "search_p95": "Search, 95th percentile ms",
    "search_cpu": "Search, CPU ms",
    "write": "Write, median ms",
    "write_p95": "Write, 95th percentile ms",
    "write_cpu": "Write, CPU ms",
    "memory": "Resident memory, MB",
    "helper_memory": "Its embedding server's, MB",
    "found": "Found by its first ten words, %",
    "tickets": "Found by its ticket number, %",
    "bulk": "Bulk embedding, ms an entry",
    "bulk_cpu": "Bulk embedding, CPU ms an entry",
    "bulk_search": "Search during it, median ms",
    "load_average": "The machine's load average",
}
CHARTED = {
    "start": "Start to tools/list, wall time",
    "search_cpu": "A search, CPU time",
    "write_cpu": "A write, CPU time",
}
WIDTH, LABELS, BARS, LINE = 760, 240, 440, 20


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 20 or value == 0 else f"{value:.1f}"


def table(results: dict[str, Figures]) -> str:
    lines = [f"| | {' | '.join(results)} |", "|---" + "|--:" * len(results) + "|"]
    for key, label in ROWS.items():
        cells = [number(figures.get(key)) for figures in results.values()]
        if any(cells):
            lines.append(f"| {label} | {' | '.join(cells)} |")
    return "\n".join(lines)


def chart(results: dict[str, Figures]) -> str:
    """Bars on a logarithmic scale that starts at 1 ms."""
    servers = {name: figures for name, figures in results.items() if "start" in figures}
    slowest = max(figures[key] for figures in servers.values() for key in CHARTED)
    parts, y = [], 8
    for key, title in CHARTED.items():
        y += LINE + 6
        parts.append(f'<text x="12" y="{y}" font-weight="bold">{title}</text>')
        for name, figures in servers.items():
            y += LINE
            length = max(2.0, BARS * math.log(figures[key]) / math.log(slowest))
            colour = "#0b6bcb" if name.startswith("Moorline") else "#9aa3ad"
            parts += [
                f'<text x="{LABELS - 8}" y="{y}" text-anchor="end">{escape(name)}, {figures["notes"]} notes</text>',
                f'<rect x="{LABELS}" y="{y - 12}" width="{length:.0f}" height="15" fill="{colour}"/>',
                f'<text x="{LABELS + length + 6:.0f}" y="{y}">{number(figures[key])} ms</text>',
            ]
    y += LINE + 10
    parts.append(
        f'<text x="12" y="{y}" fill="#59636e">Through MCP, on a logarithmic scale from 1 ms.</text>'
    )
    frame = f'viewBox="0 0 {WIDTH} {y + 14}" width="{WIDTH}" font-family="sans-serif" font-size="13"'
    background = '<rect width="100%" height="100%" fill="#fff"/>'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>',
            background,
            *parts,
            "</svg>",
            "",
        ]
    )
