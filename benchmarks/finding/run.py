"""From a fix's message or a bug report to the file and the function that the fix edited.

    python3 benchmarks/finding/run.py --codegraph CLONE... CLONE=REPORTS.jsonl...

A clone alone gives its latest fixes. Reports are lines of JSON with `problem_statement`,
`base_commit` and `patch`. Each question is asked at the commit before its fix, in a copy that has
no branch or tag, so history cannot give the answer away. No model is available without --vectors.
"""

import argparse
import json
import re
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import finders
from finders import Answer
from fixes import Fix, git, of_history, of_reports
from moorline import Session

# A function is shown if this many of its lines are, or all of a shorter one.
LINES_OF_A_FUNCTION = 3
EDITS_LOOKED_UP = 30


class Outcome(NamedTuple):
    """`function` is None if the fix edited none."""

    first: bool
    first_five: bool
    function: bool | None
    edited_line: bool
    characters: int


def edited_functions(session: Session, fix: Fix) -> list[range]:
    """The lines of each, by Moorline's parser."""
    spans: list[range] = []
    for line in fix.lines[:EDITS_LOOKED_UP]:
        if any(line in span for span in spans):
            continue
        text = session.text("explore", question=f"{fix.path}:{line}", ids=True)
        if found := re.search(r"^### .* (claim_\w+) (\d+)-(\d+)$", text, re.MULTILINE):
            call = {"name": "tmf_explain", "arguments": {"claim_id": found[1]}}
            claim = session.request("tools/call", call)["structuredContent"].get(
                "claim"
            )
            if claim and claim["scope"] == "function":
                spans.append(range(int(found[2]), int(found[3]) + 1))
    return spans


def judge(answer: Answer, fix: Fix, functions: list[range]) -> Outcome:
    def is_shown(span: range) -> bool:
        lines = sum((fix.path, line) in answer.shown for line in span)
        return lines >= min(LINES_OF_A_FUNCTION, len(span))

    return Outcome(
        fix.path in answer.files()[:1],
        fix.path in answer.files()[:5],
        any(map(is_shown, functions)) if functions else None,
        any((fix.path, line) in answer.shown for line in fix.lines),
        len(answer.text),
    )


def ask(
    clone: Path, fixes: list[Fix], options: argparse.Namespace
) -> Iterator[tuple[str, Fix, Answer, Outcome]]:
    with tempfile.TemporaryDirectory(dir=options.work) as name:
        tree = Path(name, "tree")
        git(clone, "clone", "-q", "--shared", "--no-checkout", ".", str(tree))
        git(tree, "checkout", "-q", "-f", "--detach", fixes[0].before)
        git(tree, "remote", "remove", "origin")
        for ref in git(tree, "for-each-ref", "--format=%(refname)").split():
            git(tree, "update-ref", "-d", ref)
        product = finders.moorline(options.moorline, Path(name), options.vectors)
        with product.serve_tree(tree) as session:
            ways = {
                "tmf_retrieve": finders.retrieve(session, 50),
                "explore": finders.explore(session),
                "BM25": finders.bm25(tree, with_tests=True),
                "BM25 without tests": finders.bm25(tree, with_tests=False),
            }
            if options.codegraph:
                ways["codegraph"] = finders.codegraph(tree, options.work)
            for fix in fixes:
                git(tree, "checkout", "-q", "-f", "--detach", fix.before)
                session.call("tmf_warm", timeout=0)
                if options.vectors:
                    finders.embed(session)
                functions = edited_functions(session, fix)
                for way, find in ways.items():
                    answer = find(fix.question)
                    yield way, fix, answer, judge(answer, fix, functions)


def report(title: str, outcomes: dict[str, list[Outcome]]) -> None:
    def share(values: list[bool]) -> str:
        return (
            f"{100 * statistics.mean(values):5.1f}% of {len(values)}" if values else "-"
        )

    print(title)
    for way, all_ in outcomes.items():
        row = f"  {way:20} first {share([it.first for it in all_])}"
        row += f", in five {share([it.first_five for it in all_])}"
        if size := statistics.median(it.characters for it in all_):
            functions = [it.function for it in all_ if it.function is not None]
            row += f", function {share(functions)}"
            row += f", line {share([it.edited_line for it in all_])}, {size:.0f} characters"
        print(row, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", metavar="CLONE[=REPORTS]")
    parser.add_argument("--moorline", type=Path, default="target/release/moorline")
    parser.add_argument("--work", type=Path, default="target/graph-bench")
    parser.add_argument("--fixes", type=int, default=25, help="for each clone")
    parser.add_argument("--codegraph", action="store_true", help="also ask codegraph")
    parser.add_argument("--vectors", action="store_true", help="wait for all vectors")
    parser.add_argument("--log", type=argparse.FileType("w"), help="gets every answer")
    options = parser.parse_args()
    options.work = options.work.resolve()
    options.work.mkdir(parents=True, exist_ok=True)

    totals: dict[str, dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for given in options.clones:
        path, _, reports = given.partition("=")
        clone = Path(path)
        if reports:
            fixes = of_reports(Path(reports), options.fixes)
            fixes.sort(
                key=lambda it: int(git(clone, "log", "-1", "--format=%ct", it.before))
            )
        else:
            fixes = of_history(clone, options.fixes)
        outcomes = defaultdict(list)
        for way, fix, answer, outcome in ask(clone, fixes, options) if fixes else ():
            outcomes[way].append(outcome)
            totals["All reports" if reports else "All messages"][way].append(outcome)
            if options.log:
                row = {"clone": given, "way": way, "files": answer.files()[:10]}
                facts = fix._asdict() | outcome._asdict() | {"text": answer.text}
                print(json.dumps(row | facts), file=options.log, flush=True)
        report(given, outcomes)
    for title, total in totals.items():
        report(title, total)


if __name__ == "__main__":
    main()
