"""Edits real files inside what anchors cover: no verdict may be `fresh`. Then formats them: all must be."""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness import FORMATTERS, Json, Moorline, Session
from sites import LOADERS, MANIFESTS, Mutation, mutation

SOURCE = ".py .js .ts .tsx .java .go .rs .c .h .cc .cpp .cs .kt .swift .rb .php .scala .dart .ex .lua .sh .sql .tf .vue .svelte"
LANGUAGES = {".py": "python", ".ts": "typescript", ".js": "javascript", ".rs": "rust"}
MOST_BYTES = 40_000
ANCHORS_IN_A_NOTE = 64
COLUMNS = ["anchors", "refused", "mutated", "untouched", "formatted"]


@dataclass(frozen=True)
class Anchor:
    """Its spelling, and the row of the table that it counts in."""

    spelling: str
    path: str
    row: str


Notes = dict[str, list[Anchor]]
Counts = dict[str, Counter[str]]


def kind_of(path: str) -> str | None:
    name, suffix = Path(path).name, Path(path).suffix
    known = (it for it in [*MANIFESTS, *LOADERS] if re.fullmatch(it, name))
    if next(known, None) is None:
        return suffix if suffix in SOURCE.split() else None
    return suffix if suffix not in ("", ".txt", ".mod", ".xml") else name.split("-")[0]


def choose(root: Path, each: int, chance: random.Random) -> dict[str, Mutation]:
    """A mutation for up to `each` files of every kind."""
    listed = subprocess.check_output(["git", "ls-files"], cwd=root, text=True)
    paths = [it for it in listed.splitlines() if kind_of(it)]
    chosen: dict[str, Mutation] = {}
    taken: Counter[str | None] = Counter()
    for path in chance.sample(paths, len(paths)):
        file = root / path
        is_plain = file.is_file() and not file.is_symlink()
        is_small = is_plain and file.stat().st_size < MOST_BYTES
        if (
            is_small
            and taken[kind_of(path)] < each
            and (found := mutation(file, chance))
        ):
            chosen[path] = found
            taken[kind_of(path)] += 1
    return chosen


def anchors_on(path: str, change: Mutation) -> list[Anchor]:
    kind = kind_of(path)
    return [
        Anchor(path, path, f"{kind} | file"),
        Anchor(f"{path}:{change.line}", path, f"{kind} | line"),
        *(Anchor(f"{path}::{it}", path, f"{kind} | name") for it in change.names),
    ]


def moor(session: Session, anchors: list[Anchor], counts: Counts) -> Notes:
    def note(batch: list[Anchor]) -> Json:
        spellings = [it.spelling for it in batch]
        return {
            "title": "Known",
            "content": "Known.",
            "kind": "fact",
            "anchors": spellings,
        }

    notes = {}
    for start in range(0, len(anchors), ANCHORS_IN_A_NOTE):
        batch = anchors[start : start + ANCHORS_IN_A_NOTE]
        calls = [{"tool": "remember_note", "args": note([it])} for it in batch]
        replies = session.call("m3_call", batch=calls, dry_run=True)["batch"]
        for anchor, reply in zip(batch, replies, strict=True):
            counts[anchor.row]["anchors" if reply["ok"] else "refused"] += 1
        accepted = [it for it, reply in zip(batch, replies) if reply["ok"]]
        if accepted:
            stored = session.call("remember_note", **note(accepted))
            notes[stored["item"]["item_id"]] = accepted
    return notes


def judge(session: Session, notes: Notes, trial: str, counts: Counts) -> None:
    """Counts the wrong verdicts, and prints each."""
    for note, anchors in notes.items():
        freshness = session.call("hydrate", item_id=note)["item"]["freshness"]
        for anchor, verdict in zip(anchors, freshness["anchors"], strict=True):
            # Lines of configuration are text, whose layout counts.
            if trial == "formatted" and re.match(r"\.(json|ya?ml) . line", anchor.row):
                continue
            is_stale = verdict["state"] in ("changed", "missing")
            if not is_stale if trial == "mutated" else verdict["state"] != "fresh":
                counts[anchor.row][trial] += 1
                print(f"  {trial}: {anchor.spelling} {json.dumps(verdict)[:600]}")


def format_files(root: Path, paths: list[str], setting: int) -> set[str]:
    """Runs one setting of each formatter, and says which files changed."""
    before = {path: (root / path).read_bytes() for path in paths}
    for suffix, language in {
        **LANGUAGES,
        ".yml": "javascript",
        ".yaml": "javascript",
    }.items():
        files = [path for path in paths if path.endswith(suffix)]
        command = list(FORMATTERS[language].values())[setting]
        if files:
            subprocess.run(
                [*command, *files], cwd=root, check=False, capture_output=True
            )
    for path in paths:
        # The order of conditions in a package's manifest has a meaning.
        if path.endswith(".json") and not path.endswith("package.json"):
            data = json.loads(before[path])
            (root / path).write_text(
                json.dumps(data, indent=setting + 1, sort_keys=True)
            )
    return {path for path in paths if (root / path).read_bytes() != before[path]}


def measure(clone: Path, options: argparse.Namespace, counts: Counts) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        writer = Moorline(options.written_by or options.moorline, Path(scratch))
        reader = Moorline(options.moorline, Path(scratch))
        for moorline in (writer, reader):
            # Verdicts need no model.
            moorline.environment |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": scratch}
        root = Path(scratch, "projects", "clone")
        subprocess.run(["git", "clone", "-q", "--shared", clone, root], check=True)
        chosen = choose(root, options.files, random.Random(options.seed))
        anchors = [it for path in chosen for it in anchors_on(path, chosen[path])]
        originals = {path: (root / path).read_bytes() for path in chosen}
        with writer.serve("clone") as session:
            notes = moor(session, anchors, counts)
        with reader.serve("clone") as session:
            for path, change in chosen.items():
                (root / path).write_text(change.text, encoding="utf-8")
            judge(session, notes, "mutated", counts)
            for path, original in originals.items():
                (root / path).write_bytes(original + b"\n\n")
            judge(session, notes, "untouched", counts)
            for setting in range(0 if options.written_by else 2):
                for path, original in originals.items():
                    (root / path).write_bytes(original)
                rewritten = format_files(root, list(chosen), setting)
                print(f"  {len(rewritten)} files formatted")
                judge(session, notes, "formatted", counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, help="git repositories")
    parser.add_argument("--moorline", type=Path, required=True, help="the binary")
    parser.add_argument("--written-by", type=Path, help="an earlier release, to moor")
    parser.add_argument("--files", type=int, default=20, help="of each kind, in each")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    counts: Counts = defaultdict(Counter)
    for clone in options.clones:
        print(clone, flush=True)
        measure(clone.resolve(), options, counts)
    print("\nThe last three columns count wrong verdicts.\n")
    print("| Files | Anchor | " + " | ".join(COLUMNS) + " |")
    print("|---|---|" + "--:|" * len(COLUMNS))
    rows = {**dict(sorted(counts.items())), "all | ": sum(counts.values(), Counter())}
    for row, count in rows.items():
        print(f"| {row} | " + " | ".join(str(count[it]) for it in COLUMNS) + " |")


if __name__ == "__main__":
    main()
