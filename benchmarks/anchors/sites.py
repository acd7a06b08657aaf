"""Finds, without Moorline, edits that change a value, and the anchors that each must make stale."""

import ast
import configparser
import json
import random
import re
import subprocess
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import yaml
from pygments.lexers import get_lexer_for_filename
from pygments.token import Name, Number, String, is_token_subtype
from pygments.util import ClassNotFound

Keys = dict[str, object]
# A name, with the first and last line of something that gives it its meaning.
Extent = tuple[str, int, int]

WORD = re.compile(r"[A-Za-z]{2,}|\d+")
PACKAGE = r"[A-Za-z0-9][\w.-]*"
# For each kind of manifest, what one line says of a name: the name, then its value.
MANIFESTS = {
    r"requirements.*\.txt": rf"^({PACKAGE})(?:\[.*\])?[=<>~]=?([\d.]+)",
    r"pyproject\.toml": rf"^\s+\"({PACKAGE})(?:\[.*\])?\s*[=<>~]=?\s*([\d.]+)",
    r"go\.mod": r"^(?:require|\t) ?(\S+) v([\d.]+)",
    r"Gemfile|.*\.gemspec": r"^[^#]*(?:gem|_dependency)[ (]+['\"](\S+)['\"], ['\"]\D*([\d.]+)",
    r".*\.gradle(\.kts)?": r"^\s*\w+[ (]['\"]([\w.-]+:[\w.-]+):([\d.]+)",
    r".*\.csproj": r"^\s*<PackageReference Include=\"([\w.]+)\" Version=\"([\d.]+)",
    r"Makefile": r"^([\w-]+):[^=\n]*\n\t([^#\n]+)",
    r"[Jj]ustfile": r"^([\w-]+):[^=\n]*\n\s+([^#\n]+)",
    r"Dockerfile.*": r"^([A-Z]+) (.+)",
    r".*\.properties": r"^([\w.-]+) ?=(.+)",
}


@dataclass(frozen=True)
class Mutation:
    """A file's new text, and the names whose meaning that changes."""

    text: str
    line: int
    names: list[str]


def mutated(text: str, start: int, end: int) -> str:
    word = text[start:end]
    other = str(int(word) + 1) if word.isdigit() else word + "x"
    return text[:start] + other + text[end:]


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def flattened(value: object, prefix: str = "") -> Keys:
    keys: Keys = {}
    for key, inner in value.items() if isinstance(value, dict) else []:
        if isinstance(key, str):
            keys |= {prefix + key: inner} | flattened(inner, f"{prefix}{key}.")
    return keys


def load_ini(text: str) -> object:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}


def load_pom(text: str) -> object:
    """Each dependency's version, with the file's properties filled in."""
    root = ElementTree.fromstring(text)
    known = {it.tag.split("}")[-1]: it.text for it in root.iterfind("{*}properties/*")}
    versions = {
        f"{it.findtext('{*}groupId')}:{it.findtext('{*}artifactId')}": re.sub(
            r"\$\{(.*?)}",
            lambda name: known.get(name[1]) or name[0],
            it.findtext("{*}version", ""),
        )
        for it in root.iterfind("{*}dependencies/{*}dependency")
    }
    return {"project": {"dependencies": versions}}


LOADERS: dict[str, Callable[[str], object]] = {
    r".*\.json": json.loads,
    r".*\.toml": tomllib.loads,
    r".*\.ya?ml": yaml.safe_load,
    r".*\.(ini|cfg)": load_ini,
    r"pom\.xml": load_pom,
}
NOT_LOADED = (ValueError, SyntaxError, yaml.YAMLError, configparser.Error)


def in_data(
    text: str, load: Callable[[str], object], chance: random.Random
) -> Mutation | None:
    """The keys whose values differ once the format's own library has loaded both texts."""
    words = list(WORD.finditer(text))
    before = flattened(load(text))
    for word in chance.sample(words, min(len(words), 20)):
        edited = mutated(text, *word.span())
        try:
            after = flattened(load(edited))
        except NOT_LOADED:
            continue
        names = [key for key in before if after.get(key, before[key]) != before[key]]
        if names:
            return Mutation(edited, line_at(text, word.start()), names[-3:])
    return None


def in_manifest(text: str, pattern: str, chance: random.Random) -> Mutation | None:
    sites = [
        (entry[1], word)
        for entry in re.finditer(pattern, text, re.MULTILINE)
        for word in WORD.finditer(text, *entry.span(2))
    ]
    if not sites:
        return None
    name, word = chance.choice(sites)
    return Mutation(mutated(text, *word.span()), line_at(text, word.start()), [name])


def in_template(text: str, chance: random.Random) -> Mutation | None:
    """In YAML that no parser reads, the top-level key that a value is indented under."""
    blocks = re.finditer(r"^(\w+):.*\n(?:(?:[ {].*)?\n)+", text, re.MULTILINE)
    value = re.compile(r"^ +[\w -]+: (\w+)$", re.MULTILINE)
    sites = [(it[1], v) for it in blocks for v in value.finditer(text, *it.span())]
    if not sites:
        return None
    name, word = chance.choice(sites)
    return Mutation(mutated(text, *word.span(1)), line_at(text, word.start()), [name])


def python_extents(node: ast.AST, prefix: str = "") -> Iterator[Extent]:
    """Functions, and each statement outside them that sets a variable or a part of it."""
    for child in ast.iter_child_nodes(node):
        targets: list[ast.expr] = []
        match child:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield prefix + child.name, child.lineno, child.end_lineno or 0
                continue
            case ast.ClassDef():
                yield from python_extents(child, f"{prefix}{child.name}.")
                continue
            case ast.Assign():
                targets = child.targets
            case ast.AugAssign() | ast.AnnAssign():
                targets = [child.target]
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=receiver) as method)):
                is_change = method.attr in ("append", "extend", "insert", "update")
                targets = [receiver] if is_change else []
        for target in targets:
            while isinstance(target, ast.Subscript):
                target = target.value
            if isinstance(target, ast.Name) and isinstance(child, ast.stmt):
                yield prefix + target.id, child.lineno, child.end_lineno or 0
        yield from python_extents(child, prefix)


def tagged_extents(file: Path) -> list[Extent]:
    """What Universal Ctags lists with an end."""
    command = ["ctags", "--output-format=json", "--fields=+ne", "-o", "-", str(file)]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    tags = map(json.loads, printed.splitlines())
    skipped = ("namespace", "package", "module", "implementation", "local")
    wanted = (it for it in tags if "end" in it and it["kind"] not in skipped)
    return [(it["name"], it["line"], it["end"]) for it in wanted]


def in_source(file: Path, text: str, chance: random.Random) -> Mutation | None:
    """A number, a word of a string or a name, by the lexers of Pygments."""
    tokens = get_lexer_for_filename(file.name).get_tokens_unprocessed(text)
    words = [
        word
        for at, kind, spelling in tokens
        if any(is_token_subtype(kind, it) for it in (Number, String, Name))
        if not is_token_subtype(kind, String.Doc)
        for word in WORD.finditer(text, at, at + len(spelling))
    ]
    is_python = file.suffix == ".py"
    extents = [*python_extents(ast.parse(text))] if is_python else tagged_extents(file)
    # Short things, such as variables, are chosen as often as long ones.
    name, first, last = chance.choice(extents) if extents else ("", 1, len(text))
    starts = [0, *(it.end() for it in re.finditer("\n", text)), len(text)]
    start, end = starts[first - 1], starts[min(last, len(starts) - 1)]
    own = name.split(".")[-1]
    is_alone = is_python or sum(it[0] == name for it in extents) == 1
    inside = [it for it in words if start <= it.start() < end and it[0] not in own]
    if not inside:
        return None
    word = chance.choice(inside)
    names = [name] if name and is_alone else []
    return Mutation(mutated(text, *word.span()), line_at(text, word.start()), names)


def mutation(file: Path, chance: random.Random) -> Mutation | None:
    """One edit of the file, if it is of a kind that can be judged here."""
    load = next((v for k, v in LOADERS.items() if re.fullmatch(k, file.name)), None)
    entry = next((v for k, v in MANIFESTS.items() if re.fullmatch(k, file.name)), None)
    try:
        text = file.read_text(encoding="utf-8")
        if entry and (not load or chance.random() < 0.5):
            return in_manifest(text, entry, chance)
        if load is yaml.safe_load and re.search(r"^\s*\{\{", text, re.MULTILINE):
            return in_template(text, chance)
        return in_data(text, load, chance) if load else in_source(file, text, chance)
    except (*NOT_LOADED, ClassNotFound):
        return None
