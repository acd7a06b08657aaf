"""Lists a project's functions without Moorline, each as a text that only a real edit changes."""

import ast
import json
import re
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

# A file's path and a dotted name.
Name = tuple[str, str]
Function = tuple[str, str, str]

RUST_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|(?<!\w)b?r(\#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\'|\\[^']*|[^'\\])'|->|\w+|\S""",
    re.DOTALL,
)
CLOSERS = {"(": ")", "[": "]", "{": "}"}


def python(root: Path, files: list[str]) -> Iterator[Function]:
    """By `ast`. A docstring counts by its words."""

    def walk(node: ast.AST, prefix: str) -> Iterator[tuple[str, str]]:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
                tree = ast.dump(child).replace(f"name={child.name!r}", "", 1)
                yield prefix + child.name, tree
            elif isinstance(child, ast.ClassDef):
                yield from walk(child, f"{prefix}{child.name}.")
            else:
                yield from walk(child, prefix)

    for path in files:
        module = ast.parse((root / path).read_bytes())
        for node in ast.walk(module):
            match node:
                case ast.Expr(value=ast.Constant(value=str(text)) as docstring):
                    docstring.value = " ".join(text.split())
        yield from ((path, name, tree) for name, tree in walk(module, ""))


def typescript(root: Path, files: list[str]) -> Iterator[Function]:
    """By the TypeScript compiler's parser."""
    script = Path(__file__).with_name("functions.cjs")
    printed = subprocess.check_output(["node", str(script), *files], cwd=root)
    for line in printed.splitlines():
        path, name, tree = json.loads(line)
        yield path, name, tree


def rust(root: Path, files: list[str]) -> Iterator[Function]:
    """By the tokens of rustfmt's output, so that two layouts of one function are equal."""
    settings = "max_width=1000,use_field_init_shorthand=true"
    command = ["rustfmt", "--edition=2021", "--config", settings]
    for path in files:
        source = (root / path).read_text(encoding="utf-8")
        text = subprocess.check_output(command, input=source, text=True)
        found = (token[0] for token in RUST_TOKEN.finditer(text))
        tokens = [token for token in found if not token.startswith(("//", "/*"))]
        yield from ((path, name, body) for name, body in rust_functions(tokens, ""))


def rust_items(tokens: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Each item that ends in braces: what precedes them, and what they hold."""
    start = opened = depth = 0
    for at, token in enumerate(tokens):
        if token in CLOSERS:
            opened = at if depth == 0 else opened
            depth += 1
        elif token in CLOSERS.values():
            depth -= 1
        if depth == 0 and token == "}":
            yield tokens[start:opened], tokens[opened + 1 : at]
        is_inner_attribute = token == "]" and tokens[start : start + 2] == ["#", "!"]
        if depth == 0 and (token in "};" or is_inner_attribute):
            start = at + 1


def rust_functions(tokens: list[str], prefix: str) -> Iterator[tuple[str, str]]:
    for head, inside in rust_items(tokens):
        keywords = (word for word in head if word in ("fn", "impl", "trait", "mod"))
        keyword = next(keywords, None)
        rest = head[head.index(keyword) + 1 :] if keyword else []
        if keyword == "fn" and rest[0] != "(":
            head.pop(head.index("fn") + 1)
            yield prefix + rest[0], " ".join([*head, "{", *inside])
        elif keyword == "impl":
            yield from rust_functions(inside, f"{prefix}{implemented_type(rest)}.")
        elif keyword in ("trait", "mod"):
            yield from rust_functions(inside, f"{prefix}{rest[0]}.")


def implemented_type(head: list[str]) -> str:
    """The last name outside angle brackets, before any `where`."""
    depth, name = 0, ""
    for token in head[: head.index("where")] if "where" in head else head:
        depth += (token == "<") - (token == ">")
        name = token if depth == 0 and token.isidentifier() else name
    return name


JUDGES: dict[str, tuple[str, Callable[[Path, list[str]], Iterator[Function]]]] = {
    "python": (".py", python),
    "typescript": (".ts", typescript),
    "rust": (".rs", rust),
}


def source_files(language: str, root: Path) -> list[str]:
    found = root.rglob("*" + JUDGES[language][0])
    return sorted(file.relative_to(root).as_posix() for file in found)


def functions(language: str, root: Path) -> dict[Name, str | None]:
    """Every function. One whose name is used twice in its file has `None`."""
    found = list(JUDGES[language][1](root, source_files(language, root)))
    uses = Counter((path, name) for path, name, _ in found)
    return {(p, n): text if uses[p, n] == 1 else None for p, n, text in found}
