"""Anchors every function of one release, and checks the verdicts in a later one."""

import argparse
import subprocess
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

import judges
from harness import FORMATTERS, Json, Moorline, Project, Session, check_out, fetch
from judges import Name

ANCHORS_IN_A_NOTE = 64
STATES = ["fresh", "moved", "changed", "missing", "unchecked"]
# The verdicts that are right for each thing that the judge can say of a function.
RIGHT = {
    "unchanged": {"fresh"},
    "edited": {"changed"},
    "moved": {"moved"},
    "gone": {"missing", "changed"},
}
Functions = dict[Name, str | None]


def note_on(names: list[Name]) -> Json:
    anchors = ["::".join(name) for name in names]
    return {"title": "Known", "content": "Known.", "kind": "fact", "anchors": anchors}


def moor(session: Session, names: list[Name]) -> dict[str, list[Name]]:
    """Anchors every function that is not refused, and says which note has which."""
    notes = {}
    for start in range(0, len(names), ANCHORS_IN_A_NOTE):
        batch = names[start : start + ANCHORS_IN_A_NOTE]
        calls = [{"tool": "remember_note", "args": note_on([it])} for it in batch]
        replies = session.call("m3_call", batch=calls, dry_run=True)["batch"]
        accepted = [name for name, reply in zip(batch, replies) if reply["ok"]]
        stored = session.call("remember_note", **note_on(accepted))
        notes[stored["item"]["item_id"]] = accepted
    return notes


def verdicts(session: Session, notes: dict[str, list[Name]]) -> dict[Name, Json]:
    found: dict[Name, Json] = {}
    for note, names in notes.items():
        freshness = session.call("hydrate", item_id=note)["item"]["freshness"]
        found.update(zip(names, freshness["anchors"], strict=True))
    return found


def truth(name: Name, old: Functions, new: Functions, arrived: set[str | None]) -> str:
    """`moved` if the same body, apart from its name, stands under a name that is new."""
    if name in new:
        return "unchanged" if new[name] == old[name] else "edited"
    return "moved" if old[name] in arrived else "gone"


def measure(
    pair: list[Project], binary: Path, work: Path, verbose: bool
) -> Counter[tuple[str, str]]:
    language, releases = pair[0].language, [fetch(it, work) for it in pair]
    old, new = (judges.functions(language, release) for release in releases)
    arrived = {text for name, text in new.items() if name not in old}
    names = [name for name in old if old[name] and new.get(name, "absent")]
    counts: Counter[tuple[str, str]] = Counter()

    def count(expected: str, name: Name, verdict: Json) -> None:
        counts[expected, verdict["state"]] += 1
        if verbose and verdict["state"] not in RIGHT.get(expected, {"fresh"}):
            print(f"  {expected}: {'::'.join(name)} {verdict}")

    with tempfile.TemporaryDirectory() as scratch:
        moorline = Moorline(binary, Path(scratch))
        # Verdicts need no model.
        moorline.environment |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": scratch}
        root = Path(scratch, "projects", "pair")
        check_out(releases[0], root)
        with moorline.serve("pair") as session:
            notes = moor(session, names)
            refused = sorted(set(names).difference(*notes.values()))
            check_out(releases[1], root)
            for name, verdict in verdicts(session, notes).items():
                count(truth(name, old, new, arrived), name, verdict)
            for command in FORMATTERS[language].values():
                check_out(releases[0], root)
                files = judges.source_files(language, root)
                subprocess.run(
                    [*command, *files], cwd=root, check=False, capture_output=True
                )
                if all(is_same(root / it, releases[0] / it) for it in files):
                    raise SystemExit(f"{command[0]} changed no file")
                for name, verdict in verdicts(session, notes).items():
                    count("formatted", name, verdict)
    print(
        f"{pair[0].package} {pair[0].version} to {pair[1].version}: {len(old)} functions, "
        f"{len(old) - len(names)} left out for sharing a name, {len(refused)} refused"
    )
    if verbose and refused:
        print("  refused:", *("::".join(name) for name in refused))
    return counts


def is_same(one: Path, other: Path) -> bool:
    return one.read_bytes() == other.read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="pairs or languages (default: all)")
    parser.add_argument("--moorline", type=Path, required=True, help="the binary")
    parser.add_argument("--work", type=Path, required=True, help="folder for downloads")
    parser.add_argument("--verbose", action="store_true", help="list disagreements")
    options = parser.parse_args()
    totals: dict[str, Counter[tuple[str, str]]] = {}
    listed = Path(__file__).with_name("pairs.toml").read_text(encoding="utf-8")
    for name, entry in tomllib.loads(listed).items():
        if options.only and not {name, entry["language"]} & {*options.only}:
            continue
        versions = entry.pop("versions")
        pair = [Project(f"{name}-{it}", version=it, **entry) for it in versions]
        binary, work = options.moorline.resolve(), options.work.resolve()
        counts = measure(pair, binary, work, options.verbose)
        totals.setdefault(entry["language"], Counter()).update(counts)
    print("\n| Language | The judge says | " + " | ".join(STATES) + " |")
    print("|---|---|" + "--:|" * len(STATES))
    for language, counts in totals.items():
        for expected in [*RIGHT, "formatted"]:
            cells = " | ".join(f"{counts[expected, state]:,}" for state in STATES)
            print(f"| {language} | {expected} | {cells} |")


if __name__ == "__main__":
    main()
