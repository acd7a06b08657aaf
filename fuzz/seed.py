"""Fills fuzz/corpus with first inputs and dictionaries, made of this project's own strings."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT / "fuzz" / "corpus"
LITERAL = re.compile(
    r"""//[^\n]*|'\\?.'|\br(#*)"(.*?)"\1|"((?:[^"\\]|\\.)*)\"""", re.DOTALL
)
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0"}
ENDINGS = {
    "python": ["py"],
    "typescript": ["ts", "tsx"],
    "javascript": ["js"],
    "java": ["java"],
    "go": ["go"],
    "rust": ["rs"],
}
CONFIGS = ["a.json", "a.toml", "a.yaml", "a.properties", ".env"]


def unescape(escape: re.Match[str]) -> str:
    if escape[1]:
        return chr(int(escape[1], 16))
    return ESCAPES.get(escape[2], escape[2] or "")


def strings(*patterns: str) -> Iterator[str]:
    """The string literals of these Rust files."""
    for pattern in patterns:
        for file in sorted(ROOT.glob(f"crates/{pattern}.rs")):
            for _, raw, plain in LITERAL.findall(file.read_text()):
                if text := raw or re.sub(
                    r"\\(?:u\{(\w+)\}|\n\s*|(.))", unescape, plain
                ):
                    yield text


def samples(*patterns: str) -> list[str]:
    return [text for text in strings(*patterns) if len(text) > 20]


def fill(name: str, inputs: Iterable[str], words: Iterable[str]) -> None:
    folder = CORPUS / name
    folder.mkdir(parents=True, exist_ok=True)
    for data in map(str.encode, inputs):
        (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)
    short = sorted({word.encode() for word in words if len(word) < 40})
    quoted = ("".join(f"\\x{byte:02x}" for byte in word) for word in short)
    folder.with_suffix(".dict").write_text("".join(f'"{it}"\n' for it in quoted))


def own(name: str) -> list[str]:
    """The inputs in a file of fuzz/seeds, which lines of `%%` divide."""
    return (ROOT / "fuzz" / "seeds" / f"{name}.txt").read_text().split("%%\n")


def code() -> None:
    snippets = samples("syntax/tests/it/[fjs]*")
    projects = [it for it in samples("resolve/tests/it/*") if "=== " in it]
    every_word = []
    for language, endings in ENDINGS.items():
        folder = "typescript" if language == "javascript" else language
        words = list(strings(f"*/src/languages/{folder}/*"))
        every_word += words
        inputs = [it for it in projects if f".{endings[0]}\n" in it]
        inputs += [f"=== a.{end}\n{it}" for end in endings for it in snippets]
        fill(language, inputs, words)
    # Three bytes choose the piece that is repeated.
    pieces = ["\0\x10\x03", "\0\x50\x05", "\0\x7f\x07"]
    files = (f"=== {it}" for project in projects for it in project.split("=== ")[1:])
    inputs = [piece + it for it in files for piece in pieces]
    inputs += [f"\0{at:c}{at % 12:c}{it}" for it in own("nesting") for at in range(128)]
    fill("nesting", inputs, every_word)
    fixtures = ROOT.glob("crates/syntax/tests/it/outlines/*.txt")
    inputs = [it.read_text().split("=== formatted")[0] for it in sorted(fixtures)]
    fill("outlines", inputs, strings("syntax/src/outline/**/*"))
    texts = samples("syntax/tests/it/config")
    inputs = [f"=== {name}\n{text}" for name in CONFIGS for text in texts]
    fill("config", inputs, strings("syntax/src/config/*"))


def calls() -> Iterator[str]:
    """For each tool of the reference: its required arguments, alone and with each other one."""
    values = {"integer": "2", "number": "0.5", "boolean": "true", "object": '{"a":1}'}
    reference = (ROOT / "docs" / "reference" / "tools.md").read_text()
    for tool, table in re.findall(r"### `(\w+)`(.*?)(?=\n##|\Z)", reference, re.DOTALL):
        required, optional = "", [""]
        for name, star, kind in re.findall(r"\n\| `(\w+)`(\*?) \| ([^|]*) \|", table):
            words = re.findall(r"`(\w+)`", kind)
            text = (
                "$NOTE" if name.endswith("id") else words[0] if words else "Cart.total"
            )
            line = f"{name}={values.get(kind, text)}\n"
            if star:
                required += line
            else:
                optional.append(line)
        yield from (f"{tool}\n{required}{line}" for line in optional)


def main() -> None:
    code()
    extremes = [
        "9223372036854775807",
        "-1",
        "1e308",
        "$NOTE",
        "0001-01-01",
        "9999-12-30",
    ]
    fill(
        "arguments",
        [*calls(), *own("arguments")],
        [*strings("tools/src/**/*"), *extremes],
    )
    fill("anchors", own("anchors"), strings("anchors/**/*"))
    fill("partners", own("partners"), strings("team/src/**/*"))
    keys = list(strings("transfer/src/**/*", "memory/src/chat/transcript"))
    keys += [f"{json.dumps(key)}:" for key in keys]
    fill(
        "import", [*own("import"), *samples("transfer/tests/it/*")], [*keys, *extremes]
    )
    texts = samples("formats/tests/it/[dm]*")
    inputs = [f"=== a.{end}\n{it}" for end in ["md", "html", "rst"] for it in texts]
    parts = "".join(f"=== word/{part}.xml\n{{0}}\n" for part in ["document", "styles"])
    inputs += [parts.format(it) for it in texts if "<w:" in it]
    fill("documents", inputs, strings("formats/src/**/*"))
    sources = ["search/**/*", "memory/src/redaction", "memory/src/when"]
    words = [word for it in strings(*sources) for word in it.split()]
    fill("search", (f"{it}\n{it} {it}" for it in strings(*sources)), words)


if __name__ == "__main__":
    main()
