"""Scores a tool's call edges against an oracle's call sites."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

OUTSIDE = "-"
UNKNOWN = "?"
CONSTRUCTOR = re.compile(r"\b(__init__|__new__|constructor)\b")


@dataclass(frozen=True, order=True)
class Site:
    """A call as the oracle sees it. Both lines are those of a name."""

    path: str
    line: int
    name: str
    callee_path: str
    callee_line: int

    @property
    def in_project(self) -> bool:
        return self.callee_path not in (OUTSIDE, UNKNOWN)


@dataclass(frozen=True, order=True)
class Edge:
    """A call as a tool reports it. The callee's name is on a line from `line` to `last_line`."""

    path: str
    line: int
    last_line: int
    callee_path: str
    callee_start: int
    callee_end: int
    callee_name: str
    evidence: str


@dataclass
class Score:
    """Every edge and every call inside the project, by verdict."""

    right: list[Edge] = field(default_factory=list)
    wrong: list[Edge] = field(default_factory=list)
    unjudged: list[Edge] = field(default_factory=list)
    found: list[Site] = field(default_factory=list)
    missed: list[Site] = field(default_factory=list)

    def precision(self, evidence: str | None = None) -> float | None:
        right = sum(evidence in (None, edge.evidence) for edge in self.right)
        wrong = sum(evidence in (None, edge.evidence) for edge in self.wrong)
        return right / (right + wrong) if right + wrong else None

    def recall(self) -> float | None:
        calls = len(self.found) + len(self.missed)
        return len(self.found) / calls if calls else None


def read_sites(text: str) -> list[Site]:
    """An oracle's rows: path, line, name, callee's path, callee's line."""
    rows = (line.split("\t") for line in text.splitlines())
    return sorted({Site(r[0], int(r[1]), r[2], r[3], int(r[4])) for r in rows})


@cache
def source_lines(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8", errors="replace").split("\n")


def agrees(edge: Edge, site: Site, root: Path) -> bool:
    """Whether the edge ends at the site's callee. A class stands for its constructors."""
    if edge.callee_path != site.callee_path:
        return False
    if not edge.callee_start <= site.callee_line <= edge.callee_end:
        return False
    if edge.callee_name == site.name or edge.callee_start == site.callee_line:
        return True
    header = source_lines(root / site.callee_path)[site.callee_line - 1]
    named = re.search(rf"(?<!\w){re.escape(edge.callee_name)}(?!\w)", header)
    return bool(named or CONSTRUCTOR.search(header))


def score(edges: list[Edge], sites: list[Site], root: Path) -> Score:
    """Judges each edge, and each call that stays inside the project."""
    by_line: dict[tuple[str, int], list[Site]] = defaultdict(list)
    for site in sites:
        by_line[site.path, site.line].append(site)
    compiled = {site.path for site in sites}
    result = Score()
    found: set[Site] = set()
    for edge in sorted(set(edges)):
        lines = range(edge.line, edge.last_line + 1)
        near = [site for line in lines for site in by_line.get((edge.path, line), [])]
        agreeing = [site for site in near if agrees(edge, site, root)]
        namesakes = [site for site in near if site.name == edge.callee_name]
        if agreeing:
            result.right.append(edge)
            line = next((s for s in agreeing if s not in found), agreeing[0]).line
            found.update(site for site in agreeing if site.line == line)
        elif edge.path not in compiled or undecided(edge, namesakes or near):
            result.unjudged.append(edge)
        else:
            result.wrong.append(edge)
    # A call with several possible callees counts once, and any of them finds it.
    found_calls = {(site.path, site.line, site.name) for site in found}
    calls = {(s.path, s.line, s.name): s for s in sites if s.in_project}
    for call, site in calls.items():
        (result.found if call in found_calls else result.missed).append(site)
    return result


def undecided(edge: Edge, sites: list[Site]) -> bool:
    """Whether the oracle has no answer for the call that the edge is about."""
    line = sites[0].line if sites and sites[0].name == edge.callee_name else edge.line
    return any(site.line == line and site.callee_path == UNKNOWN for site in sites)
