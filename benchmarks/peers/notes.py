"""Real technical prose that needs no download: the docstrings of Python's own library."""

import ast
import random
import re
import sysconfig
from dataclasses import dataclass
from pathlib import Path

LEFT_OUT = {"site-packages", "test", "tests", "idlelib", "lib2to3", "encodings"}
# M3 refuses a note that looks like code or an injection, so no server is given one.
REFUSED = re.compile(r"__import__|exec|eval|<script|javascript:|ignore", re.IGNORECASE)


@dataclass(frozen=True)
class Note:
    title: str
    content: str
    ticket: str
    question: str
    """Its first ten words: enough to tell whether a search works, not how well."""


def make_notes(count: int) -> list[Note]:
    root = Path(sysconfig.get_path("stdlib"))
    by_opening: dict[str, tuple[str, str]] = {}
    for path in sorted(root.rglob("*.py")):
        if LEFT_OUT.isdisjoint(path.relative_to(root).parts):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.FunctionDef | ast.ClassDef):
                    words = (ast.get_docstring(node) or "").split()
                    if 20 <= len(words) <= 120 and not REFUSED.search(
                        " ".join([node.name, *words])
                    ):
                        note = (f"{path.stem} {node.name}", " ".join(words))
                        by_opening[" ".join(words[:10])] = note
    if len(by_opening) < count:
        raise SystemExit(f"this Python has only {len(by_opening)} usable docstrings")
    chosen = random.Random(1).sample(sorted(by_opening.items()), count)
    return [
        Note(title, f"{text} See OPS-{number}.", f"OPS-{number}", opening)
        for number, (opening, (title, text)) in enumerate(chosen, 4000)
    ]
