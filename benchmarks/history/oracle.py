"""The commit that last changed a function, by `git log -L`, Universal Ctags and Pygments."""

import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment

ENDINGS = {".c", ".cc", ".cpp", ".go", ".java", ".py", ".rb"}
"""Those for which Ctags says where a function ends."""
KINDS = {"function", "func", "method", "singletonMethod"}
OPTIONAL = set("\"',;()\\")
"""What formatters add, drop or exchange."""


@dataclass(frozen=True)
class Function:
    path: str
    name: str
    first: int
    last: int
    is_constructor: bool


@dataclass(frozen=True)
class Edit:
    commit: str
    author: str
    before: str
    after: str


def git(root: Path, *arguments: str) -> str:
    command = ["git", "-C", str(root), "-c", "core.quotePath=false", *arguments]
    done = subprocess.run(command, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def functions(path: str, text: str) -> list[Function]:
    with tempfile.NamedTemporaryFile("w", suffix=Path(path).suffix) as file:
        file.write(text)
        file.flush()
        command = ["ctags", "--quiet", "--options=NONE", "--extras=-{anonymous}"]
        command += ["--fields=+ne", "--output-format=json", file.name]
        listed = subprocess.run(command, capture_output=True, check=True).stdout
    tags = [json.loads(row) for row in listed.splitlines()]
    kinds = KINDS | ({"member"} if path.endswith(".py") else set())
    return [
        Function(
            path,
            tag["name"],
            tag["line"],
            tag["end"],
            tag.get("scope", "").endswith(tag["name"]),
        )
        for tag in tags
        if tag.get("kind") in kinds and "end" in tag
    ]


def uniquely_named(root: Path) -> list[Function]:
    """The functions that `path::name` names without doubt. A constructor's name is its class's."""
    found = []
    for path in git(root, "ls-files", "-z").split("\0"):
        if Path(path).suffix in ENDINGS and (root / path).is_file():
            declared = functions(path, (root / path).read_text(errors="replace"))
            counts = Counter(it.name for it in declared)
            found += [
                it for it in declared if counts[it.name] == 1 and not it.is_constructor
            ]
    return found


def tokens(path: str, source: str) -> list[str]:
    kept = (Comment.Preproc, Comment.PreprocFile)
    text = "".join(
        " " if kind in Comment and kind not in kept else value
        for kind, value in get_lexer_for_filename(path).get_tokens(source)
    )
    return re.findall(r"\w+|\S", text)


def essential(path: str, source: str) -> list[str]:
    return [it for it in tokens(path, source) if it not in OPTIONAL]


def line_log(root: Path, function: Function, start: str = "HEAD") -> str:
    lines = f"-L{function.first},{function.last}:{function.path}"
    return git(root, "log", "--format=%x00%H%x01%P%x01%an%x01%B%x01", lines, start)


def edits(log: str) -> Iterator[Edit]:
    """The commits of a line log, less merges."""
    for entry in log.split("\0")[1:]:
        commit, parents, author, _, diff = entry.split("\x01", 4)
        rows = diff.partition("\n@@")[2].split("\n")[1:]
        before, after = (
            "\n".join(row[1:] for row in rows if row[:1] in (" ", sign)) + "\n"
            for sign in "-+"
        )
        if " " not in parents:
            yield Edit(commit, author, before, after)


def last_change(function: Function, log: str) -> Edit | None:
    """The first whose tokens differ at all. A move to another file counts, as it does for git."""
    path = function.path
    changes = (
        it for it in edits(log) if tokens(path, it.before) != tokens(path, it.after)
    )
    return next(changes, None)


def last_real_change(root: Path, function: Function, log: str) -> Edit | None:
    """The same, passing over bots, optional punctuation, and moves of the whole function."""
    for edit in edits(log):
        after = essential(function.path, edit.after)
        if essential(function.path, edit.before) == after:
            continue
        if source := moved_from(root, function, edit.commit, after):
            earlier = line_log(root, source, f"{edit.commit}^")
            return last_real_change(root, source, earlier)
        if "[bot]" not in edit.author:
            return edit
    return None


def moved_from(
    root: Path, function: Function, commit: str, code: list[str]
) -> Function | None:
    """A function with this code that the commit took from where it was."""

    def holders(revision: str, path: str) -> list[Function]:
        try:
            text = git(root, "show", f"{revision}:{path}")
        except subprocess.CalledProcessError:
            return []
        lines = text.split("\n")
        return [
            it
            for it in (functions(path, text) if function.name in text else [])
            if it.name == function.name
            and essential(path, "\n".join(lines[it.first - 1 : it.last])) == code
        ]

    touching = [
        "-r",
        "-z",
        "--name-only",
        "--diff-filter=MD",
        f"-G{re.escape(function.name)}",
    ]
    for path in git(root, "diff-tree", "--no-commit-id", *touching, commit).split("\0"):
        before = holders(f"{commit}^", path) if Path(path).suffix in ENDINGS else []
        if before and (
            path == function.path or len(holders(commit, path)) < len(before)
        ):
            return before[0]
    return None
