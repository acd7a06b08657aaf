"""What other tools say of a file: Universal Ctags of its declarations, Pygments of its tokens."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String


@dataclass(frozen=True)
class Language:
    endings: str
    ctags: str
    """Ctags' name for it."""
    kinds: str
    """The kinds of tag that are functions and types."""
    pygments: str
    patterns: list[str] = field(default_factory=list)
    """For a language that Ctags lacks: lines that declare the name in their last group."""
    formatters: list[list[str]] = field(default_factory=list)


CLANG_FORMAT = [
    ["clang-format", "-i", f"--style={{BasedOnStyle: {it}, ColumnLimit: 70}}"]
    for it in ["Google", "Microsoft"]
]
# In C# a string is broken by adding an operator, which is an edit.
CLANG_FORMAT_CSHARP = [
    [*it[:-1], it[-1].replace("}", ", BreakStringLiterals: false}")]
    for it in CLANG_FORMAT
]
LEAD = r"^[ \t]*(@?[a-zA-Z]+(\[[a-z]+\])?[ \t]+)*"
NAME = r"[ \t]+([A-Za-z_$][A-Za-z0-9_$]*)"
C_KINDS = "function class struct union enum typedef"
LANGUAGES = {
    "c": Language("c h", "C", C_KINDS, "c", formatters=CLANG_FORMAT),
    "c++": Language("cc cpp h hpp", "C++", C_KINDS, "cpp", formatters=CLANG_FORMAT),
    "c#": Language(
        "cs",
        "C#",
        "method class struct interface enum typedef",
        "csharp",
        formatters=CLANG_FORMAT_CSHARP,
    ),
    "kotlin": Language(
        "kt", "Kotlin", "method class interface object typealias", "kotlin"
    ),
    "swift": Language(
        "swift",
        "Swift",
        "declaration",
        "swift",
        [
            f"{LEAD}(func|struct|enum|protocol|actor|typealias){NAME}",
            rf"{LEAD}class[ \t]+([A-Z][A-Za-z0-9_]*)",
        ],
    ),
    "ruby": Language("rb", "Ruby", "method singletonMethod class module", "ruby"),
    "php": Language("php", "PHP", "function class interface trait", "php"),
    "scala": Language(
        "scala",
        "Scala",
        "declaration",
        "scala",
        [f"{LEAD}(def|class|object|trait|enum){NAME}"],
    ),
    "dart": Language(
        "dart",
        "Dart",
        "declaration",
        "dart",
        [
            rf"^([a-z]+ )*(class|mixin|enum){NAME}[ <]",
            rf"^(  )?(static )?(void|bool|int|double|[A-Z][A-Za-z0-9_<>?, ]*)( get)?{NAME}(\(| =>)",
        ],
    ),
    "elixir": Language(
        "ex exs", "Elixir", "function macro guard delegate module protocol", "elixir"
    ),
    "lua": Language(
        "lua",
        "Lua",
        "function",
        "lua",
        formatters=[["stylua", "--no-editorconfig", "--column-width=70"]],
    ),
    "shell": Language(
        "sh",
        "Sh",
        "function",
        "bash",
        formatters=[["shfmt", "-w"], ["shfmt", "-w", "-i=3", "-bn", "-sr", "-fn"]],
    ),
    "sql": Language("sql", "SQL", "function procedure table view", "postgresql"),
    "hcl": Language(
        "tf",
        "Terraform",
        "resource data module variable output",
        "terraform",
        formatters=[["tofu", "fmt"]],
    ),
}


@dataclass(frozen=True)
class Tag:
    path: str
    name: str
    line: int
    end: int | None


def tags(language: Language, root: Path, files: list[str]) -> list[Tag]:
    """The functions and types that have names."""
    name = language.ctags
    command = ["ctags", "--quiet", "--options=NONE"]
    if language.patterns:
        command += [f"--langdef={name}", f"--kinddef-{name}=d,declaration,declarations"]
    for pattern in language.patterns:
        group = re.compile(pattern).groups - pattern.endswith("=>)")
        command.append(rf"--regex-{name}=/{pattern}/\{group}/d/")
    command += [f"--language-force={name}", "--extras=-{anonymous}", "-x", "-L", "-"]
    command.append("--_xformat=%F\t%N\t%K\t%n\t%{end}")
    listed = subprocess.run(
        command,
        cwd=root,
        input="\n".join(files),
        stdout=subprocess.PIPE,
        text=True,
        errors="replace",
        check=True,
    )
    rows = (row.split("\t") for row in listed.stdout.splitlines())
    return [
        Tag(row[0], row[1], int(row[3]), int(row[4]) if row[4].isdigit() else None)
        for row in rows
        if len(row) == 5 and row[2] in language.kinds.split() and row[1] != "<lambda>"
    ]


def is_mistaken(language: Language, tag: Tag, text: str) -> bool:
    """Ctags' parsers for three languages also list what is no declaration."""
    if language.ctags not in {"Kotlin", "Lua", "Elixir"}:
        return False
    line, name = text.split("\n")[tag.line - 1], re.escape(tag.name)
    match language.ctags:
        case "Kotlin":  # The variables of lambdas and loops.
            keyword = r"\b(fun|class|interface|object|typealias)\b"
            return not re.search(f"{keyword}[^=]*{name}", line)
        case "Lua":  # Any assignment on a line that holds the letters "function".
            return not re.search(
                rf"\bfunction\b[^(]*{name}|{name}\s*=\s*function\b", line
            )
        case _:  # Examples in Elixir's documentation.
            return "\n".join(text.split("\n")[: tag.line]).count('"""') % 2 == 1


def words(language: Language, source: str) -> list[str]:
    """The words, numbers and operators of some code. An edit to these is no formatting."""
    lexer = get_lexer_by_name(language.pygments, startinline=True)
    is_code = (Comment.Preproc, Comment.PreprocFile)
    text = "".join(
        " " if (kind in Comment and kind not in is_code) or kind in String.Doc else it
        for kind, it in lexer.get_tokens(source)
    )
    found = re.findall(r"\w+|[-+*/%<>=!&|^?.]", text)
    if language.ctags == "Ruby":  # These two are another spelling of braces.
        return [it for it in found if it not in {"do", "end"}]
    return [it.lower() for it in found] if language.ctags == "SQL" else found
