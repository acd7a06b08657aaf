"""Draws the chart of docs/figures.md from what the two benchmarks printed.

Usage: chart.py QUALITY.jsonl SCALE.jsonl CHART.svg
Needs `matplotlib`. The quality run must have been made with `--lanes`.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "common"))
from data_set import rows
from matplotlib import pyplot, rcParams
from matplotlib.axes import Axes
from moorline import Json

RUNS = {
    "keyword": ("Keyword lane", "#c9c9c9"),
    "semantic": ("Dense lane", "#8a8a8a"),
    "hybrid": ("Default", "#1769aa"),
}
BAR = 0.28


def draw_quality(axes: Axes, sets: list[Json]) -> None:
    for position, (run, (label, colour)) in enumerate(RUNS.items()):
        places = [at + (position - 1) * BAR for at in range(len(sets))]
        scores = [figures[run]["score"] for figures in sets]
        bars = axes.bar(places, scores, BAR, label=label, color=colour)
        axes.bar_label(bars, fmt="%.0f", fontsize=8)
    axes.set_xticks(range(len(sets)), [f"{it['set']}\n{it['measure']}" for it in sets])
    axes.set(title="Quality", ylim=(0, 112), yticks=range(0, 101, 20))
    axes.legend(frameon=False, ncols=len(RUNS), loc="upper left")


def draw_scale(axes: Axes, sizes: list[Json]) -> None:
    entries = [figures["entries"] for figures in sizes]
    searches = [figures["search_ms"] for figures in sizes]
    passes = [figures["exact"]["one_pass_ms"] for figures in sizes]
    axes.loglog(entries, searches, "o-", color="#1769aa", label="Hybrid search")
    axes.loglog(entries, passes, "o--", color="#8a8a8a", label="Reading every vector")
    axes.set_xticks(entries, [f"{count:,}" for count in entries])
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.set(title="Median wall time, query embedded", xlabel="entries", ylabel="ms")
    axes.legend(frameon=False)


def main() -> None:
    if len(sys.argv) != 4:
        raise SystemExit(__doc__)
    quality, scale, chart = map(Path, sys.argv[1:])
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "chart", "font.size": 9})
    rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    figure, (left, right) = pyplot.subplots(
        1, 2, figsize=(10, 3.4), width_ratios=(3, 2), layout="constrained"
    )
    draw_quality(left, list(rows(quality, "set", *RUNS)))
    draw_scale(right, list(rows(scale, "entries", "search_ms", "exact")))
    figure.savefig(chart, metadata={"Date": None})


if __name__ == "__main__":
    main()
