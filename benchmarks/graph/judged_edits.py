"""Makes small edits to real Python and TypeScript. If the language's own parser
sees another program, the fingerprint must change."""

import argparse
import ast
import random
import re
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import projects
from formatters import fingerprints, source_files

EDITS = 3000
INVALID = "invalid"
TYPESCRIPT_TREES = Path(__file__).resolve().parent / "oracles" / "typescript_trees.cjs"
# Each pattern is replaced at one random place. Most aim at what fingerprints leave out.
REWRITES = [
    (r"\(([^()\n]*)\)", r" \1 "),
    (r"\(((?:[^()]|\([^()]*\))*)\)", r" \1 "),
    (r"\w+ (?:[-+*/%<>&|]+|and|or|in|is|as) \w+", r"(\g<0>)"),
    (r"\w+, \w+", r"(\g<0>)"),
    (r"[,;]", ""),
    (r"[\])}]", r",\g<0>"),
    (r"(?<=\S) (?=\S)", "\n"),
    (r"(?<=\S) (?=\S)", "  "),
    (r";?\n\s*", " "),
    (r"\n(?: {4}|\t)", "\n"),
    (r"\n(?= *\w)", "\n    "),
    (r"(?<![\w\"'])[\"']", r"r\g<0>"),
    (r"\bf(?=[\"'])|\\", ""),
    (r"[\"'](\w+)[\"']", r"\1"),
    (r"\b\d+\b", r"\g<0>.0"),
    (r"(\w+)(\W+)(\w+)", r"\3\2\1"),
    (r"\w+|\S", ""),
]


def python_tree(file: Path) -> str:
    try:
        tree = ast.parse(file.read_text(encoding="utf-8"))
    except SyntaxError:
        return INVALID
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.kind = None
        elif isinstance(node, ast.Delete) and isinstance(node.targets[0], ast.Tuple):
            node.targets[:1] = node.targets[0].elts
        # Only a docstring's words count.
        match node:
            case (
                ast.Module()
                | ast.ClassDef()
                | ast.FunctionDef()
                | ast.AsyncFunctionDef()
            ):
                if (docstring := ast.get_docstring(node)) is not None:
                    node.body[0] = ast.Expr(ast.Constant(" ".join(docstring.split())))
    return ast.dump(tree)


def python_trees(files: list[Path]) -> list[str]:
    return [python_tree(file) for file in files]


def typescript_trees(files: list[Path]) -> list[str]:
    command = ["node", str(TYPESCRIPT_TREES), *map(str, files)]
    return projects.output(command, Path.cwd()).splitlines()


JUDGES: dict[str, Callable[[list[Path]], list[str]]] = {
    "python": python_trees,
    "typescript": typescript_trees,
    "javascript": typescript_trees,
}


def edit(original: Path, edited: Path, chance: random.Random) -> str:
    """Writes `edited`, and says what differs in it."""
    text = original.read_text(encoding="utf-8")
    pattern, replacement = chance.choice(REWRITES)
    description = "nothing"
    if places := list(re.finditer(pattern, text)):
        place = chance.choice(places)
        before, new = text[: place.start()], place.expand(replacement)
        after = text[place.end() :]
        description = repr(f"{before[-40:]}«{place[0]}» to «{new}»{after[:20]}")
        text = before + new + after
    edited.write_text(text, encoding="utf-8")
    return description


def check(program: Path, files: list[Path], language: str, scratch: Path) -> str:
    chance = random.Random(1)
    originals = [chance.choice(files) for _ in range(EDITS)]
    edited = [scratch / f"{n}{file.suffix}" for n, file in enumerate(originals)]
    descriptions = [edit(a, b, chance) for a, b in zip(originals, edited)]
    trees = dict(zip(files + edited, JUDGES[language](files + edited)))
    real = [
        (a, b, description)
        for a, b, description in zip(originals, edited, descriptions)
        if INVALID not in (trees[a], trees[b]) and trees[a] != trees[b]
    ]
    found = fingerprints(program, files + [b for _, b, _ in real])
    # A file that Moorline cannot parse is reported as unchecked, never as fresh.
    unnoticed = [
        description
        for a, b, description in real
        if found.get((str(a), "file:"), "") == found.get((str(b), "file:"))
    ]
    summary = f"{len(real):,} of {EDITS:,} edits are real, {len(unnoticed)} unnoticed"
    return "\n    ".join([summary, *unnoticed])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="projects or languages (default: all)")
    parser.add_argument("--work", type=Path, required=True, help="folder for downloads")
    parser.add_argument("--program", type=Path, required=True, help="`fingerprints`")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for project in projects.load():
        wanted = not options.only or {project.name, project.language} & {*options.only}
        if wanted and project.language in JUDGES:
            folder = projects.fetch(project, options.work.resolve())
            files = source_files(folder, project.language)
            small = [file for file in files if 500 < file.stat().st_size < 12_000]
            with tempfile.TemporaryDirectory() as scratch:
                program = options.program.resolve()
                result = check(program, small, project.language, Path(scratch))
            print(f"{project.name}: {result}", flush=True)


if __name__ == "__main__":
    main()
