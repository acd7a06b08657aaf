"""Dead references that a repository's maintainers mended, found with git alone.

A mend is a commit that rewrites a line of a page and leaves out one of its code spans or links.
That was dead if, just before, no file had such a path though one once did; or if no code had
such a name, though some did at the commit that `git blame` gives for the line.
"""

import difflib
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from checkers import git

PAGES = ["*.md", "*.mdx", "*.mdc", "*.rst"]
NOT_CODE = [
    f":!{it}" for it in [*PAGES, "*.txt", "*.lock", "*lock.*", "*.snap", "*.svg"]
]
HISTORY = re.compile(
    r"change|history|news|release.?notes|migrat|upgrad|blog|plan", re.IGNORECASE
)
SPAN = re.compile(r"`~?([^`\s]+?)(?:\(\))?`|\]\(([^)\s#:]+)[)#]")
PATH = re.compile(r"[\w.@-]*(/[\w.@-]+)+/?|[\w-]+\.[a-z]{1,4}|[\w.-]+/")
NAME = re.compile(r"(?:\w+(?:\.|::|#))*(\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z])\w*)")


@dataclass(frozen=True)
class Mend:
    commit: str
    page: str
    ref: str
    sort: str


@dataclass
class Hunk:
    commit: str
    page: str
    first_line: int
    removed: list[str]
    added: list[str]


def hunks(clone: Path) -> Iterator[Hunk]:
    """Newest first."""
    options = ["--first-parent", "-m", "-p", "-U0", "--no-renames", "--diff-filter=M"]
    log = git(clone, "log", *options, "--format=commit %H", "--", *PAGES)
    commit, page, hunk = "", "", None
    for line in [*log.split("\n"), "commit "]:
        if hunk and line.startswith(("commit ", "diff ", "@@")):
            yield hunk
            hunk = None
        if line.startswith("commit "):
            commit = line[7:]
        elif not hunk and line.startswith("+++ b/"):
            page = line[6:].rstrip("\t")
        elif start := re.match(r"@@ -(\d+)", line):
            hunk = Hunk(commit, page, int(start[1]), [], [])
        elif hunk and line.startswith(("-", "+")):
            (hunk.removed if line[0] == "-" else hunk.added).append(line[1:])


@cache
def files_at(clone: Path, commit: str) -> str:
    listed = git(clone, "ls-tree", "-r", "-t", "--name-only", commit)
    return "".join(f"/{it}\n" for it in listed.splitlines())


@cache
def removals(clone: Path) -> str:
    options = ["--first-parent", "-m", "--no-renames", "--diff-filter=D", "--name-only"]
    return git(clone, "log", *options, "--format=")


def is_dead_path(clone: Path, hunk: Hunk, ref: str, is_link: bool) -> bool:
    joined = posixpath.join(posixpath.dirname(hunk.page), ref)
    is_relative = is_link or ref.startswith("../")
    path = posixpath.normpath(joined if is_relative else ref).strip("/")
    start = "^" if is_relative else "(^|/)"
    pattern = f"{start}{re.escape(path)}(/|$)"
    if not re.search(pattern, removals(clone), re.MULTILINE):
        return False
    if f"/{path}\n" in files_at(clone, f"{hunk.commit}^"):
        return False
    globs = [path] if is_relative else [path, f"*/{path}", f"*/{path}/*"]
    return bool(git(clone, "rev-list", "-1", f"{hunk.commit}^", "--", *globs))


def is_dead_name(clone: Path, hunk: Hunk, name: str, line: int) -> bool:
    def holders(commit: str) -> str:
        return git(clone, "grep", "-IlwF", "-e", name, commit, "--", *NOT_CODE)

    # Most names are changed in the same commit as their code, which is cheap to rule out.
    before = f"{hunk.commit}^"
    if git(
        clone, "diff", "--name-only", f"-S{name}", before, hunk.commit, "--", *NOT_CODE
    ):
        return False
    if holders(before):
        return False
    blame = git(clone, "blame", "-lsw", f"-L{line},{line}", before, "--", hunk.page)
    return bool(blame and holders(blame.split()[0].lstrip("^")))


def mends(clone: Path, most_names_tried: int) -> Iterator[Mend]:
    """Newest first, and each reference once."""
    seen: set[str] = set()
    for hunk in hunks(clone):
        if HISTORY.search(hunk.page) or len(hunk.removed) > 30:
            continue
        for number, line in enumerate(hunk.removed, hunk.first_line):
            for span in SPAN.finditer(line):
                ref = span[1] or span[2]
                if ref in seen or any(span[0] in it for it in hunk.added):
                    continue
                if not difflib.get_close_matches(line, hunk.added, 1, 0.6):
                    continue
                name = NAME.fullmatch(ref)
                if (span[2] or PATH.fullmatch(ref)) and is_dead_path(
                    clone, hunk, ref, bool(span[2])
                ):
                    sort = "link" if span[2] else "path"
                elif (
                    span[1]
                    and name
                    and not PATH.fullmatch(ref)
                    and most_names_tried > 0
                ):
                    most_names_tried -= 1
                    if not is_dead_name(clone, hunk, name[1], number):
                        continue
                    sort = "name"
                else:
                    continue
                if span[0] not in git(clone, "show", f"{hunk.commit}:{hunk.page}"):
                    seen.add(ref)
                    yield Mend(hunk.commit, hunk.page, ref, sort)
