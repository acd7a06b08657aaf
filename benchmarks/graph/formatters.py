"""Checks fingerprints on real projects: formatters must not change them, and edits must."""

import argparse
import random
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import projects

SUFFIXES = {
    "python": ".py",
    "typescript": ".ts",
    "javascript": ".js",
    "rust": ".rs",
    "go": ".go",
    "java": ".java",
}
RUSTFMT = ["rustfmt", "--edition=2021", "--config"]
NARROW = (
    "max_width=60,use_small_heuristics=Off,hard_tabs=true,match_block_trailing_comma=true,"
    "match_arm_leading_pipes=Always,fn_params_layout=Vertical,force_explicit_abi=false,"
    "newline_style=Windows,style_edition=2024"
)
WIDE = (
    "max_width=200,use_small_heuristics=Max,use_field_init_shorthand=true,"
    "imports_granularity=Item,group_imports=One,trailing_comma=Never,"
    "trailing_semicolon=false,match_arm_blocks=false,hex_literal_case=Upper"
)
REGROUPED = (
    "max_width=80,imports_granularity=Crate,group_imports=StdExternalCrate,"
    "trailing_comma=Always,force_multiline_blocks=true,format_strings=true,"
    "normalize_doc_attributes=true,normalize_comments=true,format_macro_matchers=true"
)
CLANG_FORMAT = (
    "--style={BasedOnStyle: Google, ColumnLimit: 60, BreakStringLiterals: false}"
)
RUFF = ["ruff", "format", "--quiet", "--isolated", "--no-cache"]
RUFF_NARROW = [
    "--line-length=50",
    "--config=format.quote-style='single'",
    "--config=format.indent-style='tab'",
    "--config=format.line-ending='cr-lf'",
]
RUFF_WIDE = [
    "--line-length=200",
    "--preview",
    "--config=format.skip-magic-trailing-comma=true",
]
PRETTIER = ["prettier", "--write", "--no-config", "--log-level=silent"]
PRETTIER_NARROW = "--print-width=50 --no-semi --single-quote --jsx-single-quote --use-tabs --trailing-comma=none --arrow-parens=avoid --end-of-line=crlf"
PRETTIER_WIDE = "--print-width=200 --quote-props=consistent --no-bracket-spacing --object-wrap=collapse"
PRETTIERS = {
    "Prettier, narrow": [*PRETTIER, *PRETTIER_NARROW.split()],
    "Prettier, wide": [*PRETTIER, *PRETTIER_WIDE.split()],
}
# Each command formats the files that follow it in place.
FORMATTERS = {
    "python": {
        "Ruff, narrow": [*RUFF, *RUFF_NARROW],
        "Ruff, wide": [*RUFF, *RUFF_WIDE],
    },
    "typescript": PRETTIERS,
    "javascript": PRETTIERS,
    "rust": {
        "rustfmt, narrow": [*RUSTFMT, NARROW],
        "rustfmt, wide": [*RUSTFMT, WIDE],
        "rustfmt, regrouped": [*RUSTFMT, REGROUPED],
    },
    "go": {"gofmt": ["gofmt", "-w"]},
    "java": {"clang-format": ["clang-format", "-i", CLANG_FORMAT]},
}
TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|(?<!\w)b?r(\#*)".*?"\1|"(?:\\.|[^"\\])*"|`[^`]*`|'(?:\\[^']*|\\'|[^'])'|\w+|\S""",
    re.DOTALL,
)
EDITS = 1000


@dataclass(frozen=True)
class Edit:
    """A file with one token removed, or two exchanged."""

    original: Path
    edited: Path
    context: str


def source_files(folder: Path, language: str) -> list[Path]:
    """The language's files, with `.tsx` and `.jsx`."""
    suffixes = (SUFFIXES[language], SUFFIXES[language] + "x")
    return sorted(f for f in folder.rglob("*") if f.suffix in suffixes and f.is_file())


def fingerprints(program: Path, files: list[Path]) -> dict[tuple[str, str], str]:
    printed = projects.output([str(program), *map(str, files)], Path.cwd())
    rows = (line.split("\t") for line in printed.splitlines())
    return {(path, key): value for path, key, value in rows}


def dishevel_go(file: Path) -> None:
    """Gives gofmt work to do, since published Go is formatted already."""
    text = file.read_text(encoding="utf-8")
    if "`" in text:
        return
    text = re.sub(
        r"(?m)^import \(\n((?:\t[^\n/]*\"[^\n]*\"\n)+)",
        lambda block: "import (\n" + "".join(reversed(block[1].splitlines(True))),
        text,
    )
    text = re.sub(r"(?m)^(\t+if )([^;\n]+) \{$", r"\1(\2) {", text)
    text = re.sub(r"(?m)^(func .*\)) (\w+) \{$", r"\1 (\2) {", text)
    text = re.sub(r"(?m)^(\t+return\b.*[\w)])$", r"\1;", text)
    file.write_text(text.replace("\t", "  "), encoding="utf-8")


def check_formatter(program: Path, files: list[Path], command: list[str]) -> str:
    texts = [file.read_bytes() for file in files]
    before = fingerprints(program, files)
    # rustfmt fails on lines that it cannot shorten, and formats the rest all the same.
    subprocess.run([*command, *files], check=False, stderr=subprocess.DEVNULL)
    after = fingerprints(program, files)
    rewritten = sum(text != file.read_bytes() for file, text in zip(files, texts))
    changed = [symbol for symbol in before if before[symbol] != after.get(symbol)]
    unparsed = sum(key == "unparsed" for _, key in before)
    return (
        f"{rewritten} of {len(files)} files rewritten ({unparsed} unparsed), "
        f"{len(changed)} of {len(before):,} fingerprints changed"
    ) + "".join(f"\n    {path} {key}" for path, key in changed[:10])


def make_edit(file: Path, edited: Path, chance: random.Random) -> Edit | None:
    text = file.read_text(encoding="utf-8")
    tokens = [t for t in TOKEN.finditer(text) if not t[0].startswith(("//", "/*"))]
    if len(tokens) < 2:
        return None
    index = chance.randrange(len(tokens) - 1)
    first, second = tokens[index : index + 2]
    between = text[first.end() : second.start()]
    # Layout stays, so that an exchange joins no two words into one.
    middle = between + second[0]
    if chance.random() < 0.5 and first[0] != second[0]:
        middle = f"{second[0]} {between} {first[0]}"
    before, after = text[: first.start()], text[second.end() :]
    edited.write_text(f"{before} {middle} {after}", encoding="utf-8")
    context = (
        f"{before[-40:]}«{first[0]}{between}{second[0]}» to «{middle}»{after[:20]}"
    )
    return Edit(file, edited, " ".join(context.split()))


def check_edits(program: Path, files: list[Path], scratch: Path) -> str:
    """Lists the edits that go unnoticed. Each must be of optional punctuation."""
    chance = random.Random(1)
    small = [file for file in files if file.stat().st_size < 20_000]
    targets = [scratch / f"edit{number}{files[0].suffix}" for number in range(EDITS)]
    edits = [e for t in targets if (e := make_edit(chance.choice(small), t, chance))]
    found = fingerprints(program, small + [edit.edited for edit in edits])
    parsed = [edit for edit in edits if (str(edit.edited), "file:") in found]
    unnoticed = [
        edit
        for edit in parsed
        if found[str(edit.edited), "file:"] == found.get((str(edit.original), "file:"))
    ]
    summary = f"{len(parsed)} of {len(edits)} edits parse, {len(unnoticed)} unnoticed"
    return summary + "".join(f"\n    {edit.context}" for edit in unnoticed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="projects or languages (default: all)")
    parser.add_argument("--work", type=Path, required=True, help="folder for downloads")
    parser.add_argument("--program", type=Path, required=True, help="`fingerprints`")
    parser.add_argument("--edits", action="store_true", help="try edits instead")
    options = parser.parse_args()
    program: Path = options.program.resolve()
    for project in projects.load():
        wanted = not options.only or {project.name, project.language} & {*options.only}
        if not wanted or project.language not in FORMATTERS:
            continue
        folder = projects.fetch(project, options.work.resolve())
        if options.edits and project.language in ("python", "typescript", "javascript"):
            continue  # judged_edits.py asks their own parsers.
        checks = {"edits": []} if options.edits else FORMATTERS[project.language]
        for name, command in checks.items():
            with tempfile.TemporaryDirectory() as scratch:
                copy = shutil.copytree(folder, Path(scratch, project.name))
                files = source_files(copy, project.language)
                if project.language == "go" and command:
                    for file in files:
                        dishevel_go(file)
                if command:
                    result = check_formatter(program, files, command)
                else:
                    result = check_edits(program, files, Path(scratch))
                print(f"{project.name}, {name}: {result}", flush=True)


if __name__ == "__main__":
    main()
