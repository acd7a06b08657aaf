"""Scores call edges on real projects. docs/figures.md explains the method."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import projects
import tools
from projects import Project
from score import Score, Site, read_sites, score, source_lines

ORACLES = Path(__file__).resolve().parent / "oracles"
# An oracle takes the project's folder and prints one row for each call site.
ORACLE_COMMANDS = {
    "python": [sys.executable, str(ORACLES / "python_calls.py")],
    "typescript": ["node", str(ORACLES / "typescript_calls.cjs")],
    "javascript": ["node", str(ORACLES / "typescript_calls.cjs")],
    "java": ["java", str(ORACLES / "JavaCalls.java")],
    "go": ["go", "run", str(ORACLES / "go_calls.go"), "--"],
    "rust": [sys.executable, str(ORACLES / "rust_calls.py")],
}
COLUMNS = [
    "Language",
    "Project",
    "Calls",
    "Tool",
    "Precision",
    "Observed",
    "Recall",
    "Unjudged",
    "CPU s",
]


def oracle_sites(project: Project, folder: Path, work: Path) -> list[Site]:
    """The oracle's answers, computed once and kept under `work`."""
    kept = work / "answers" / f"{project.name}.tsv"
    if not kept.exists():
        dependencies = projects.fetch_dependencies(project, work)
        printed = subprocess.run(
            [*ORACLE_COMMANDS[project.language], str(folder)],
            env=os.environ | {"DEPENDENCIES": str(dependencies)},
            check=True,
            stdout=subprocess.PIPE,
        ).stdout
        kept.parent.mkdir(exist_ok=True)
        kept.write_bytes(printed)
    return read_sites(kept.read_text(encoding="utf-8"))


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_score(project: Project, tool: str, result: Score, seconds: float) -> None:
    print_row(
        [
            project.language,
            project.name + (" (held out)" if project.held_out else ""),
            f"{len(result.found) + len(result.missed):,}",
            tool,
            percent(result.precision()),
            percent(result.precision("observed")),
            percent(result.recall()),
            f"{len(result.unjudged):,}",
            f"{seconds:.1f}",
        ]
    )


def write_mistakes(result: Score, folder: Path, file: Path) -> None:
    """Lists each wrong edge and missed call with its source line."""

    def located(path: str, line: int) -> str:
        lines = source_lines(folder / path)[line - 1 : line]
        return f"{path}:{line}\t{''.join(lines).strip()}"

    rows = [
        f"wrong\t{e.callee_name}\t{located(e.path, e.line)}"
        f"\t{e.callee_path}:{e.callee_start}\t{e.evidence}\n"
        for e in result.wrong
    ] + [
        f"missed\t{s.name}\t{located(s.path, s.line)}\t{s.callee_path}:{s.callee_line}\n"
        for s in result.missed
    ]
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(rows), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="projects or languages (default: all)")
    parser.add_argument("--work", type=Path, required=True, help="folder for downloads")
    parser.add_argument("--moorline", type=Path, help="score the build in this folder")
    parser.add_argument("--resolver", type=Path, help="score this `edges` example")
    parser.add_argument("--codegraph", action="store_true", help="score codegraph")
    parser.add_argument("--held-out", action="store_true", help="add held-out projects")
    options = parser.parse_args()
    work: Path = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    known = projects.load()
    names = {name for p in known for name in (p.name, p.language)}
    if unknown := set(options.only) - names:
        parser.error(f"no such project or language: {', '.join(sorted(unknown))}")

    print_row(COLUMNS)
    print_row(["---"] * len(COLUMNS))
    for project in known:
        if options.only and not {project.name, project.language} & set(options.only):
            continue
        if project.held_out and not (options.held_out or project.name in options.only):
            continue
        folder = projects.fetch(project, work)
        sites = oracle_sites(project, folder, work)
        runs: dict[str, tools.Run] = {}
        if options.moorline:
            runs["Moorline"] = tools.moorline(options.moorline.resolve(), folder)
        if options.resolver:
            runs["resolver"] = tools.resolver(options.resolver.resolve(), folder)
        if options.codegraph:
            runs["codegraph"] = tools.codegraph(project, folder, work)
        for tool, run in runs.items():
            result = score(run.edges, sites, folder)
            print_score(project, tool, result, run.cpu_seconds)
            listing = work / "mistakes" / f"{project.name}.{tool}.tsv"
            write_mistakes(result, folder, listing)


if __name__ == "__main__":
    main()
