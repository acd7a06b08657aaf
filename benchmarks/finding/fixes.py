"""Fixes of one source file, each with the words that ask for it."""

import json
import re
import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

SOURCE = re.compile(
    r"\.(py|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|cs|swift|rb|php|lua|dart"
    r"|exs?|c|h|cc|cpp|hpp|sh|hs|zig)$"
)
TEST = re.compile(
    r"(^|/)(tests?|spec|__tests__|[\w.-]*Tests?)/|(^|/)test[_.]"
    r"|([_.-](tests?|spec)|Tests?)\.\w+$"
)
FIX = re.compile(r"\b(fix|fixe[sd]|bug|crash|regression)\b", re.IGNORECASE)
CHORE = re.compile(
    r"\b(typos?|spelling|docs?|comments?|lint\w*|ci|warnings?|tests?|style|revert)\b",
    re.IGNORECASE,
)
TRAILER = re.compile(r"^[\w-]+-by: .*$", re.IGNORECASE | re.MULTILINE)
LEAST_WORDS = 5


class Fix(NamedTuple):
    """`lines` are those of `path` at the commit `before` that the fix replaced, or wrote after."""

    question: str
    before: str
    path: str
    lines: list[int]


def git(clone: Path, *arguments: str) -> str:
    done = subprocess.run(
        ["git", "-c", "core.quotePath=false", *arguments],
        cwd=clone,
        check=True,
        capture_output=True,
    )
    return done.stdout.decode(errors="replace")


def edited_lines(patch: str) -> dict[str, list[int]]:
    """The lines that a patch edits in each file. A new file has none."""
    edits: dict[str, list[int]] = {}
    for section in re.split(r"^diff --git a/", patch, flags=re.MULTILINE)[1:]:
        lines = edits.setdefault(section.split(" b/")[0], [])
        if "\nnew file mode" in section:
            continue
        hunks = re.split(r"^@@ -(\d+).*\n", section, flags=re.MULTILINE)[1:]
        for start, body in zip(hunks[::2], hunks[1::2], strict=True):
            number = int(start) - 1
            for line in body.split("\n"):
                number += line.startswith((" ", "-"))
                if line.startswith(("+", "-")) and max(number, 1) not in lines:
                    lines.append(max(number, 1))
    return edits


def of_patch(question: str, before: str, patch: str) -> Iterator[Fix]:
    """The fix, if it edits one source file that is no test, and adds none."""
    edits = edited_lines(patch)
    paths = [path for path in edits if SOURCE.search(path) and not TEST.search(path)]
    if len(paths) == 1 and edits[paths[0]]:
        yield Fix(question, before, paths[0], edits[paths[0]])


def of_history(clone: Path, count: int) -> list[Fix]:
    """The latest `count`, oldest first, each asked for by its commit's message."""

    def latest_first() -> Iterator[Fix]:
        log = git(
            clone, "log", "--no-merges", "--min-parents=1", "-z", "--format=%H %P %B"
        )
        for entry in filter(None, log.split("\0")):
            commit, parent, message = entry.split(" ", 2)
            subject = message.split("\n")[0]
            is_fix = FIX.search(subject) and not CHORE.search(subject)
            if is_fix and len(subject.split()) >= LEAST_WORDS:
                patch = git(clone, "diff", "--no-renames", parent, commit)
                yield from of_patch(TRAILER.sub("", message).strip(), parent, patch)

    return list(islice(latest_first(), count))[::-1]


def of_reports(file: Path, count: int) -> list[Fix]:
    """The first `count` from lines of JSON with `problem_statement`, `base_commit` and `patch`."""
    rows = (json.loads(line) for line in file.read_text().split("\n") if line)
    fixes = (
        fix
        for row in rows
        for fix in of_patch(row["problem_statement"], row["base_commit"], row["patch"])
    )
    return list(islice(fixes, count))
