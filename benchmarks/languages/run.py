"""Measures the outlined languages on real projects: symbols found, and verdicts after edits and formatters.

Needs Universal Ctags 6.1 or later and Pygments. A formatter that is not installed is reported and left out.
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import judges
from judges import LANGUAGES, Language, Tag

sys.path.append(str(Path(__file__).resolve().parent.parent / "common"))

from moorline import Moorline, Session

ANCHORS_IN_A_NOTE = 32
Name = tuple[str, str]
"""A symbol's path and key."""


@dataclass(frozen=True)
class Symbol:
    name: str
    lines: range
    source: str
    fingerprint: str
    """Of its own tokens and, after a space, of its context."""


@dataclass
class Run:
    """One project, measured."""

    language: Language
    options: argparse.Namespace
    root: Path
    counts: Counter[str]

    def count(self, what: str, is_wrong: bool, detail: object) -> None:
        self.counts[what] += 1
        self.counts[f"{what} wrong"] += is_wrong
        if is_wrong and self.options.verbose:
            print(f"  {what}: {detail}")

    def files(self) -> list[str]:
        endings = self.language.endings.split()
        found = (it for end in endings for it in self.root.rglob(f"*.{end}"))
        return sorted(str(it.relative_to(self.root)) for it in found)

    def check_out(self, clone: Path, tag: str) -> None:
        for file in self.files():
            (self.root / file).unlink()
        tree = ["git", "-C", str(clone), "ls-tree", "-r", "-z", tag]
        for entry in subprocess.check_output(tree, text=True).split("\0")[:-1]:
            about, path = entry.split("\t")
            is_file = about.startswith("100")
            if is_file and path.rsplit(".")[-1] in self.language.endings.split():
                show = ["git", "-C", str(clone), "cat-file", "blob", about.split()[2]]
                (self.root / path).parent.mkdir(parents=True, exist_ok=True)
                (self.root / path).write_bytes(subprocess.check_output(show))

    def symbols(self) -> dict[Name, Symbol]:
        files = self.files()
        texts = {it: (self.root / it).read_bytes() for it in files}
        listed = subprocess.check_output(
            [self.options.outline], cwd=self.root, input="\n".join(files).encode()
        )
        rows = (it.split("\t") for it in listed.decode().split("\n")[:-1])
        return {
            (row[0], row[1]): Symbol(
                row[2],
                range(int(row[3]), int(row[5]) + 1),
                texts[row[0]][int(row[6]) : int(row[7])].decode(errors="replace"),
                row[8],
            )
            for row in rows
            if len(row) > 8 and row[1] != "file:"
        }

    def score_tags(self, symbols: dict[Name, Symbol]) -> None:
        by_name: dict[Name, list[Symbol]] = {}
        for (path, _), symbol in symbols.items():
            by_name.setdefault((path, plain(symbol.name)), []).append(symbol)

        made_by_macros = {
            (path, it.lines.start, it.source.split("(")[0])
            for (path, _), it in symbols.items()
        }

        def found(tag: Tag) -> bool:
            namesakes = by_name.get((tag.path, plain(tag.name)), [])
            # Ctags names `TEST(Cart, Empty) {}` for its macro.
            return any(tag.line in it.lines for it in namesakes) or (
                (tag.path, tag.line, tag.name) in made_by_macros
            )

        files = self.files()
        texts = {it: (self.root / it).read_text(errors="replace") for it in files}
        for tag in judges.tags(self.language, self.root, files):
            if judges.is_mistaken(self.language, tag, texts[tag.path]):
                self.counts["Mistaken tags"] += 1
            else:
                self.count("listed", not found(tag), tag)

    def truth(self, old: Symbol, new: Symbol) -> str | None:
        """Nothing where only layout, punctuation or comments differ."""
        if old.source == new.source:
            return "untouched"
        before, after = (judges.words(self.language, it.source) for it in (old, new))
        return "edited" if before != after else None

    def score_verdicts(
        self, session: Session, notes: dict[str, list[Name]], truths: dict[Name, str]
    ) -> None:
        for note, names in notes.items():
            freshness = session.call("hydrate", item_id=note)["item"]["freshness"]
            for name, verdict in zip(names, freshness["anchors"], strict=True):
                is_wrong = (verdict["state"] == "fresh") == (truths[name] == "edited")
                self.count(f"verdict {truths[name]}", is_wrong, (name, verdict))

    def score_formatter(self, command: list[str]) -> None:
        files = [self.root / it for it in self.files()]
        if command[0] == "tofu":
            # It has one style, which projects are in already.
            for file in files:
                text = re.sub(r"(?m)^ +(\w+) += ", r" \1 = ", file.read_text())
                file.write_text(text)
        texts, before = [it.read_bytes() for it in files], self.symbols()
        subprocess.run(
            [*command, *self.files()], cwd=self.root, check=False, capture_output=True
        )
        changed = (text != it.read_bytes() for text, it in zip(texts, files))
        self.counts["Files reformatted"] += sum(changed)
        after = self.symbols()
        for name, symbol in before.items():
            is_same = name in after and after[name].fingerprint == symbol.fingerprint
            self.count("formatted", not is_same, (command[-1], name))


def plain(name: str) -> str:
    """A name without the qualifiers, quotes and spaces on which tools differ."""
    last = re.split(r"::|[.:](?=\w)", name)[-1]
    return re.sub(r"[\s`\"]", "", last).lower()


def moor(session: Session, names: list[Name]) -> dict[str, list[Name]]:
    """Anchors those that a name singles out, and says which note has which."""

    def note_on(names: list[Name]) -> dict[str, object]:
        spell = re.compile(r"^\w+:|(?<=\)).*|[`$;].*")
        anchors = [f"{path}::{spell.sub('', key)}" for path, key in names]
        return {"title": "It", "content": "So.", "kind": "fact", "anchors": anchors}

    notes = {}
    for start in range(0, len(names), ANCHORS_IN_A_NOTE):
        batch = names[start : start + ANCHORS_IN_A_NOTE]
        calls = [{"tool": "remember_note", "args": note_on([it])} for it in batch]
        replies = session.call("m3_call", batch=calls, dry_run=True)["batch"]
        if accepted := [name for name, reply in zip(batch, replies) if reply["ok"]]:
            stored = session.call("remember_note", **note_on(accepted))
            notes[stored["item"]["item_id"]] = accepted
    return notes


def sample(truths: dict[Name, str], size: int) -> list[Name]:
    """As many edited symbols as untouched ones of the edited files, of those that share no name."""
    edited_files = {path for (path, _), truth in truths.items() if truth == "edited"}
    bare = {it: (it[0], re.sub(r"^\w+:|[(`$;#/].*", "", it[1])) for it in truths}
    namesakes = Counter(bare.values())
    names = [it for it in truths if it[0] in edited_files and namesakes[bare[it]] == 1]
    random.Random(1).shuffle(names)
    return [
        name
        for wanted in ["edited", "untouched"]
        for name in [it for it in names if truths[it] == wanted][:size]
    ]


def measure(run: Run, clone: Path, releases: list[str], scratch: Path) -> None:
    run.check_out(clone, releases[0])
    old = run.symbols()
    run.check_out(clone, releases[1])
    new = run.symbols()
    run.score_tags(new)
    truths = {
        name: truth
        for name in old
        if name in new and (truth := run.truth(old[name], new[name]))
    }
    for name, truth in truths.items():
        before, after = old[name].fingerprint.split(), new[name].fingerprint.split()
        if truth == "edited":
            run.count(truth, before == after, name)
        else:
            run.count(truth, before[0] != after[0], name)
            run.count("context", before[1] != after[1], name)
    for command in run.language.formatters:
        if not shutil.which(command[0]):
            print(f"  {command[0]} is not installed")
            continue
        run.score_formatter(command)
        run.check_out(clone, releases[1])
    if run.options.moorline:
        moorline = Moorline(run.options.moorline.resolve(), scratch)
        # Verdicts need no model.
        moorline.environment |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(scratch)}
        run.check_out(clone, releases[0])
        with moorline.serve(run.root.name) as session:
            names = sample(truths, run.options.sample)
            notes = moor(session, names)
            for name in names:
                run.count("moored", all(name not in it for it in notes.values()), name)
            run.check_out(clone, releases[1])
            run.score_verdicts(session, notes, truths)


COLUMNS = {
    "listed": "Not found",
    "edited": "Edited, same fingerprint",
    "untouched": "Untouched, other tokens",
    "context": "Untouched, other context",
    "formatted": "Formatted, other fingerprint",
    "moored": "Refused",
    "verdict edited": "Edited and fresh",
    "verdict untouched": "Untouched and not",
}
TOTALS = ["Mistaken tags", "Files reformatted"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="projects or languages (default: all)")
    parser.add_argument("--clones", type=Path, required=True, help="see projects.toml")
    parser.add_argument(
        "--outline",
        type=lambda it: Path(it).resolve(),
        required=True,
        help="the example `outline` of moorline-syntax",
    )
    parser.add_argument("--moorline", type=Path, help="the binary, for verdicts")
    parser.add_argument("--sample", type=int, default=100, help="verdicts of each sort")
    parser.add_argument("--verbose", action="store_true", help="list disagreements")
    options = parser.parse_args()
    listed = Path(__file__).with_name("projects.toml").read_text(encoding="utf-8")
    print(f"| Language | Project | {' | '.join([*COLUMNS.values(), *TOTALS])} |")
    print("|---|---|" + "--:|" * (len(COLUMNS) + len(TOTALS)))
    for name, entry in tomllib.loads(listed).items():
        if options.only and not {name, entry["language"]} & {*options.only}:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch, "projects", "pair")
            root.mkdir(parents=True)
            run = Run(LANGUAGES[entry["language"]], options, root, Counter())
            measure(run, options.clones / name, entry["releases"], Path(scratch))
        counts, mark = run.counts, " (held out)" if entry.get("held_out") else ""
        cells = [
            f"{counts[f'{it} wrong']} of {counts[it]}" if counts[it] else ""
            for it in COLUMNS
        ]
        cells = [
            entry["language"],
            name + mark,
            *cells,
            *(str(counts[it]) for it in TOTALS),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
