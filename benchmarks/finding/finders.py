"""The ways of finding code that are compared, each on a tree that may change between questions."""

import hashlib
import math
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

for neighbour in ("common", "graph"):
    sys.path.append(str(Path(__file__).parents[1] / neighbour))
from fixes import SOURCE, TEST
from moorline import Moorline, Session
from tools import CODEGRAPH_PACKAGE, CODEGRAPH_SETTINGS


class Hit(NamedTuple):
    path: str
    first: int = 1
    last: int = sys.maxsize


class Answer(NamedTuple):
    """`shown` has the path and number of each line of source in `text`."""

    hits: list[Hit]
    shown: frozenset[tuple[str, int]] = frozenset()
    text: str = ""

    def files(self) -> list[str]:
        return list(dict.fromkeys(hit.path for hit in self.hits))


Finder = Callable[[str], Answer]


def words(text: str) -> list[str]:
    """Each identifier, and its parts if it has several."""
    found = []
    for name in re.findall(r"\w+", text):
        parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)
        found += [name, *parts] if len(parts) > 1 else [name]
    return [word.lower() for word in found]


@lru_cache(maxsize=20_000)
def counted(text: str) -> Counter[str]:
    return Counter(words(text))


def bm25(tree: Path, with_tests: bool) -> Finder:
    """Okapi BM25 over whole source files, each with its path."""

    def find(question: str) -> Answer:
        files = {
            name: counted(f"{name} {path.read_text(errors='replace')}")
            for path in sorted(tree.rglob("*"))
            if SOURCE.search(name := path.relative_to(tree).as_posix())
            and (with_tests or not TEST.search(name))
            and path.is_file()
        }
        lengths = {name: counts.total() for name, counts in files.items()}
        mean = sum(lengths.values()) / len(files)
        scores: dict[str, float] = {}
        for word in set(words(question)):
            holders = [name for name, counts in files.items() if word in counts]
            rarity = math.log1p(
                (len(files) - len(holders) + 0.5) / (len(holders) + 0.5)
            )
            for name in holders:
                count, length = files[name][word], lengths[name] / mean
                share = count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length))
                scores[name] = scores.get(name, 0) + rarity * share
        return Answer([Hit(it) for it in sorted(scores, key=lambda it: -scores[it])])

    return find


def of_text(text: str, heading: str) -> Answer:
    """Reads numbered lines under headings that name a file."""
    hits, shown = [], set()
    for line in text.split("\n"):
        if named := re.match(heading, line):
            hits.append(Hit(named[named.lastindex or 0]))
        elif hits and (number := re.match(r"(\d+)\t", line)):
            shown.add((hits[-1].path, int(number[1])))
    return Answer(hits, frozenset(shown), text)


def explore(session: Session) -> Finder:
    heading = r"## (\S+[./]\S+)|([^\s:]+):\d+"
    return lambda question: of_text(session.text("explore", question=question), heading)


def retrieve(session: Session, limit: int) -> Finder:
    def find(question: str) -> Answer:
        claims = session.call("tmf_retrieve", query=question, limit=limit)["claims"]
        return Answer(
            [Hit(it["path"], it["line_start"], it["line_end"]) for it in claims]
        )

    return find


def codegraph(tree: Path, work: Path) -> Finder:
    """Its `explore`, at its own size. It keeps its index in the tree, and `work` its answers."""
    program = work / "codegraph" / "node_modules" / ".bin" / "codegraph"
    if not program.exists():
        install = ["npm", "install", "--silent", "--prefix", str(work / "codegraph")]
        subprocess.run([*install, CODEGRAPH_PACKAGE], check=True)

    def run(*arguments: str) -> str:
        return subprocess.run(
            [str(program), *arguments],
            cwd=tree,
            env=os.environ | CODEGRAPH_SETTINGS | {"HOME": str(tree.parent)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        ).stdout.decode(errors="replace")

    def find(question: str) -> Answer:
        files = subprocess.check_output(["git", "ls-files", "--stage"], cwd=tree)
        asked = hashlib.sha256(f"{CODEGRAPH_PACKAGE} {question}".encode() + files)
        kept = work / "codegraph" / f"{asked.hexdigest()}.txt"
        if not kept.exists():
            run("sync" if (tree / ".codegraph").exists() else "init", ".")
            kept.write_text(run("explore", "--", question))
        return of_text(kept.read_text(), r"\*\*`([^`]+)`\*\*")

    return find


def moorline(binary: Path, folder: Path, with_vectors: bool) -> Moorline:
    """Without vectors it can find no model."""
    product = Moorline(binary.resolve(), folder)
    if not with_vectors:
        nowhere = str(folder / "hub")
        product.environment |= {
            "HF_HOME": nowhere,
            "HF_HUB_CACHE": nowhere,
            "HF_HUB_OFFLINE": "1",
        }
    return product


def embed(session: Session) -> None:
    session.call("tmf_warm", timeout=0)
    session.wait_for_vectors()
