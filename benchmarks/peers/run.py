"""Times Moorline and its peers through MCP, all on MiniLM. See docs/figures.md."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import measure
import report
import servers
from minilm import MODEL
from notes import make_notes


def program(path: str) -> Path:
    return Path(path).absolute()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moorline", type=program, help="a release build")
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        help="another model to run Moorline with",
    )
    parser.add_argument("--m3", type=program, help="the `m3` program")
    parser.add_argument("--turbo", type=program, help="the `turbo-memory-mcp` program")
    parser.add_argument("--notes", type=int, default=500)
    parser.add_argument(
        "--bulk", type=int, default=500, help="entries to embed in bulk"
    )
    parser.add_argument(
        "--work",
        type=program,
        help="where to keep the stores and logs; use a real disk",
    )
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    parser.add_argument(
        "--results",
        type=Path,
        help="a JSON file to add to, so that a slow peer need not run again",
    )
    options = parser.parse_args()

    entries = make_notes(max(options.notes, options.bulk))
    notes, entries = entries[: options.notes], entries[: options.bulk]
    work = Path(tempfile.mkdtemp(prefix="peers-", dir=options.work))
    print(f"stores and logs are in {work}", file=sys.stderr)
    results: dict[str, measure.Figures] = {}

    if options.results and options.results.exists():
        results = json.loads(options.results.read_bytes())

    def record(name: str, figures: measure.Figures) -> None:
        results[name] = figures
        print(f"measured {name}", file=sys.stderr)
        if options.results:
            options.results.write_text(json.dumps(results, indent=1), encoding="utf-8")

    if options.moorline:
        for number, model in enumerate([MODEL, *options.model]):
            with servers.moorline(
                options.moorline, work / f"moorline-{number}", model
            ) as server:
                name = (
                    f"Moorline, {Path(model).name.split('-embedding')[0]}"
                    if number
                    else "Moorline"
                )
                record(
                    name,
                    measure.everyday(server, notes) | measure.bulk(server, entries),
                )
        record("onnxruntime alone", measure.onnxruntime_alone(entries))
    if options.m3:
        with servers.m3(options.m3, work / "m3") as server:
            record("M3", measure.everyday(server, notes))
    if options.turbo:
        with servers.turbo_quant_memory(options.turbo, work / "turbo") as server:
            record("Turbo Quant Memory", measure.everyday(server, notes))
    print(report.table(results))
    if options.chart:
        options.chart.write_text(report.chart(results), encoding="utf-8")


if __name__ == "__main__":
    main()
