"""Prints where jedi says each call of a Python project leads."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

import jedi
from jedi.api.classes import Name

OUTSIDE = ("-", 0)
UNKNOWN = ("?", 0)
Place = tuple[str, int]


def callees(tree: ast.AST) -> Iterator[ast.expr]:
    """What is called, by parentheses or as a bare decorator."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            yield node.func
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield from (d for d in node.decorator_list if not isinstance(d, ast.Call))


def place(definition: Name, root: Path) -> Place:
    path = definition.module_path
    if path is None or not path.is_relative_to(root):
        return OUTSIDE
    return path.relative_to(root).as_posix(), definition.line


def constructors(cls: Name, root: Path) -> list[Place]:
    """The nearest `__init__` and `__new__` that the project declares, or else the class."""
    found = []
    # jedi's public interface does not give a class's bases.
    for value in cls._name.infer():
        for method in ("__init__", "__new__"):
            levels = (level.get(method) for level in value.get_filters())
            nearest: list[object] = next(filter(None, levels), [])
            found += [place(Name(cls._inference_state, n), root) for n in nearest]
    return [p for p in found if p != OUTSIDE] or [place(cls, root)]


def targets(script: jedi.Script, line: int, column: int, root: Path) -> set[Place]:
    definitions = script.goto(line, column, follow_imports=True)
    if not all(d.type in ("function", "class") for d in definitions):
        # A variable counts as the function or class that it is known to hold.
        definitions = script.infer(line, column)
    found: set[Place] = set()
    for definition in definitions:
        where = place(definition, root)
        if definition.type not in ("function", "class") or "<" in definition.name:
            found.add(UNKNOWN)
        elif definition.type == "class" and where != OUTSIDE:
            found.update(constructors(definition, root))
        else:
            found.add(where)
    return found or {UNKNOWN}


def print_calls(file: Path, project: jedi.Project, root: Path) -> None:
    text = file.read_text(encoding="utf-8")
    script = jedi.Script(text, path=file, project=project)
    lines = text.split("\n")
    for callee in callees(ast.parse(text)):
        line = callee.end_lineno or callee.lineno
        column = len(lines[line - 1].encode()[: callee.end_col_offset].decode())
        name = getattr(callee, "id", "") or getattr(callee, "attr", "")
        try:
            found = targets(script, line, column - 1, root) if name else {UNKNOWN}
        except Exception:  # noqa: BLE001 - jedi fails on some valid code, in many ways.
            found = {UNKNOWN}
        for path, at in sorted(found):
            caller = file.relative_to(root).as_posix()
            print(caller, line, name, path, at, sep="\t")


def main() -> None:
    root = Path(sys.argv[1]).resolve()
    project = jedi.Project(root, added_sys_path=[str(root / "src")])
    for file in sorted(root.rglob("*.py")):
        try:
            print_calls(file, project, root)
        except (SyntaxError, UnicodeDecodeError) as error:
            print(f"skipped {file}: {error}", file=sys.stderr)


if __name__ == "__main__":
    main()
