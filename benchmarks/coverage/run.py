"""Checks `coverage: complete` against a whole-word text search, on clones of real repositories.

    cargo build --release && python3 benchmarks/coverage/run.py CLONE...

It asks `tmf_callers` about a seeded sample of each clone's functions. For each that is said to
have no callers, with `complete`, `git grep -w` finds the name, and Pygments tells comments from the
rest. What is neither a comment, a document, a declaration of that name nor a call that is bound to
one is written to `--out`, to be read. Needs git and Pygments.
"""

import argparse
import functools
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, String
from pygments.util import ClassNotFound

sys.path.append(str(Path(__file__).parents[1] / "common"))
from moorline import Json, Moorline, Session

SOURCE = re.compile(r"\.(py|ipynb|[cm]?[jt]sx?|vue|svelte|astro|java|kt|go|rs)$")
DOCUMENT = re.compile(r"\.(md|rst|po|adoc)$|^docs?/.*\.txt$|(^|/)(CHANGE|LICEN|README)")
# What could declare a function. Moorline says whether it does.
CANDIDATE = re.compile(
    r"\b(?:def|fn|fun|func|function)\b[ *]*(?:\([^)]*\) |<[^>]*> )?(?:\w+\.)?(\w+)"
    r"|\b(\w+) ?[=:] (?:async|function|\([^\n]*=>)"
    r"|^[ \t]+(?:[\w<>\[\],.?@]+ )*(\w+)(?:<.*>)?\((?:.*\{|)$",
    re.MULTILINE,
)
TEST = re.compile(r"(^|[/_.-])(tests?|spec)([/_.-]|$)|Test")
# These are used by their class's name.
CONSTRUCTORS = ("__init__", "__new__", "constructor")
HEAD_LINES = 12


@dataclass
class Result:
    """One clone's functions, counted, and the occurrences that are left to read."""

    counts: Counter[str] = field(default_factory=Counter)
    to_read: list[str] = field(default_factory=list)
    milliseconds: list[float] = field(default_factory=list)


def git(clone: Path, *arguments: str) -> list[str]:
    done = subprocess.run(
        ["git", *arguments], cwd=clone, capture_output=True, check=False
    )
    return done.stdout.decode(errors="replace").split("\n")[:-1]


@functools.lru_cache(maxsize=2048)
def lines_without_comments(file: Path) -> list[str]:
    text = file.read_text(errors="replace")
    if file.suffix == ".ipynb":
        # Its prose and outputs, which are whatever is no line of a code cell, count as comments.
        cells = (it for it in json.loads(text)["cells"] if it["cell_type"] == "code")
        sources = (it["source"] for it in cells)
        lines = (
            line for it in sources for line in ([it] if isinstance(it, str) else it)
        )
        code = {json.dumps(line, ensure_ascii=False) for line in lines}
        return [
            it if it.strip(" ,\r").removeprefix('"source": ') in code else ""
            for it in text.split("\n")
        ]
    try:
        lexer = get_lexer_for_filename(file.name, stripnl=False)
    except ClassNotFound:
        return text.split("\n")
    kept = []
    for kind, value in lexer.get_tokens(text):
        is_comment = (
            kind in Comment and kind not in Comment.Preproc or kind in String.Doc
        )
        kept.append("\n" * value.count("\n") if is_comment else value)
    return "".join(kept).split("\n")


def functions(session: Session, name: str, **where: str) -> list[Json]:
    """What `tmf_callers` says of each function of this name."""
    first = session.call("tmf_callers", qualname=name, limit=500, **where)
    found = [first] if first["status"] == "ok" else []
    if first["status"] == "ambiguous":
        ids = (candidate["claim_id"] for candidate in first["candidates"])
        found = [session.call("tmf_callers", claim_id=it, limit=500) for it in ids]
    return [answer for answer in found if answer["node"]["scope"] == "function"]


def unexplained(clone: Path, name: str, namesakes: list[Json]) -> Iterator[str]:
    """The occurrences of a name that are not plainly something else."""
    word = re.compile(rf"\b{name}\b")
    known = set()
    for answer in namesakes:
        path, start = answer["node"]["path"], answer["node"]["line_start"]
        head = lines_without_comments(clone / path)[start - 1 :][:HEAD_LINES]
        offset = next((at for at, line in enumerate(head) if word.search(line)), 0)
        known.add((path, start + offset))
        for caller in answer["callers"]:
            known |= {(caller["caller_path"], line) for line in caller["lines"]}
    for hit in git(clone, "grep", "-z", "-nwIF", name):
        path, number, text = hit.split("\0", 2)
        if DOCUMENT.search(path) or (path, int(number)) in known:
            continue
        code = lines_without_comments(clone / path)[int(number) - 1 :][:1]
        if not code or word.search(code[0]):
            yield f"{path}:{number}: {text.strip()[:140]}"


def measure(clone: Path, session: Session, sample: int) -> Result:
    # A test has no callers and a name of its own, which would flatter every share.
    paths = [
        it for it in git(clone, "ls-files") if SOURCE.search(it) and not TEST.search(it)
    ]
    candidates = sorted(
        {
            (path, "".join(groups))
            for path in paths
            if (clone / path).is_file()
            for groups in CANDIDATE.findall((clone / path).read_text(errors="replace"))
        }
    )
    random.Random(1).shuffle(candidates)
    result = Result()
    for path, name in candidates:
        if result.counts["functions"] >= sample:
            break
        for answer in functions(session, name, path=path)[:1]:
            if not answer["node"]["qualname"].startswith("tests."):
                count(result, clone, session, answer)
    return result


def count(result: Result, clone: Path, session: Session, answer: Json) -> None:
    before = session.cpu_seconds()
    session.call("tmf_callers", claim_id=answer["node_id"])
    result.milliseconds.append(1000 * (session.cpu_seconds() - before))
    is_complete = answer["coverage"] == "complete"
    is_unused = not answer["callers"] and not answer["via_supertypes"]
    result.counts.update(functions=1, complete=is_complete, uncalled=is_unused)
    if is_complete and is_unused:
        node = answer["node"]
        name = [it for it in node["qualname"].split(".") if it not in CONSTRUCTORS][-1]
        hits = list(unexplained(clone, name, [answer, *functions(session, name)]))
        result.counts.update(dead=1, doubted=bool(hits))
        if hits:
            result.to_read.append(f"{node['path']}::{node['qualname']}")
            result.to_read += [f"    {hit}" for hit in hits]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--binary", type=Path, default=Path("target/release/moorline"))
    parser.add_argument(
        "--sample", type=int, default=1000, help="functions for each clone"
    )
    parser.add_argument("--out", type=Path, default=Path("target/coverage"))
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    print(
        "| Clone | Commit | Functions | Complete | No callers | and complete | of them to read | CPU ms, median | 95% |"
    )
    print("|---|---|---|---|---|---|---|---|---|")
    for clone in (it.resolve() for it in options.clones):
        with tempfile.TemporaryDirectory() as folder:
            moorline = Moorline(options.binary.resolve(), Path(folder))
            # Without a model, no vectors are made meanwhile.
            moorline.environment |= {"HF_HUB_OFFLINE": "1", "HF_HOME": folder}
            moorline.run("index", "--no-embed", "--project", str(clone))
            with moorline.serve_tree(clone) as session:
                result = measure(clone, session, options.sample)
        (options.out / f"{clone.name}.txt").write_text("\n".join(result.to_read) + "\n")
        counts, commit = result.counts, git(clone, "rev-parse", "--short", "HEAD")[0]
        share = counts["complete"] / max(counts["functions"], 1)
        row = [clone.name, commit, counts["functions"], f"{share:.0%}"]
        row += [counts["uncalled"], counts["dead"], counts["doubted"]]
        cuts = statistics.quantiles(result.milliseconds, n=20)
        row += [f"{cuts[9]:.1f}", f"{cuts[18]:.1f}"]
        print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main()
