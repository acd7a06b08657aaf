"""How well verdicts tell false notes from true ones, for notes as agents write them.

Each line of a notes file is a JSON object with `id`, `repo` ("owner/name"), `written_at` and
`checked_at` (commits), `title`, `content`, `kind` and `still_true`. A note is saved without anchors
at the first commit and judged at the second. `--clones` holds a clone of each repository, by name.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import Json, Moorline, Session

ALARMS = ("contradicted", "suspect")
VERDICTS = (*ALARMS, "incidental", "fresh", "moved", "unchecked", "no verdict")


@dataclass(frozen=True)
class Period:
    repo: str
    written_at: str
    checked_at: str


@dataclass
class Project:
    root: Path
    session: Session
    notes: dict[str, Json]  # By the ids that Moorline gave them.

    def check_out(self, commit: str) -> None:
        git(self.root, "checkout", "--quiet", "--force", "--detach", commit)


def git(root: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", str(root), *arguments], text=True)


def verdict(freshness: Json | None) -> str:
    """A release without severities raises an alarm for every stale note."""
    if freshness is None:
        return "no verdict"
    is_stale = freshness["state"] in ("changed", "missing")
    return str(freshness.get("severity", "suspect" if is_stale else freshness["state"]))


@contextmanager
def saved(
    binary: Path, clones: Path, period: Period, notes: list[Json]
) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as folder:
        moorline = Moorline(binary, Path(folder))
        moorline.environment |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": folder}
        name = period.repo.split("/")[-1]
        root = Path(folder) / "projects" / name
        git(clones, "clone", "--quiet", "--shared", "--no-checkout", name, str(root))
        git(root, "checkout", "--quiet", "--detach", period.written_at)
        with moorline.serve(name) as session:
            by_id = {}
            for note in notes:
                given = {key: note[key] for key in ("title", "content", "kind")}
                item = session.call("remember_note", **given)
                note["unmoored"] = item.get("unmoored")
                by_id[item["item"]["item_id"]] = note
            yield Project(root, session, by_id)


def judge(project: Project, commit: str) -> Iterator[Json]:
    project.check_out(commit)
    for note_id, note in project.notes.items():
        item = project.session.call("hydrate", item_id=note_id, scope="project")["item"]
        freshness = item.get("freshness")
        yield {**note, "verdict": verdict(freshness), "freshness": freshness}


def replay(project: Project, period: Period, limit: int) -> Counter[str]:
    """Steps through the commits, and settles each alarm as an agent would who finds the note true."""
    span = f"{period.written_at}..{period.checked_at}"
    commits = git(project.root, "rev-list", "--first-parent", "--reverse", span).split()
    settled: Counter[str] = Counter()
    for commit in commits[:limit]:
        project.check_out(commit)
        for item in project.session.call("stale_notes", limit=100)["items"]:
            if verdict(item["freshness"]) in ALARMS:
                note = project.notes[item["item_id"]]
                settled[note["id"]] += 1
                settle(project, item["item_id"], note)
    return settled


def settle(project: Project, note_id: str, note: Json) -> None:
    call = {"name": "confirm_note", "arguments": {"note_id": note_id}}
    if project.session.request("tools/call", call).get("isError"):
        # Code that is gone cannot be confirmed, so the note is written afresh.
        project.session.call("deprecate_note", note_id=note_id, scope="project")
        given = {key: note[key] for key in ("title", "content", "kind")}
        item = project.session.call("remember_note", **given)["item"]
        project.notes[item["item_id"]] = note


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "none"


def report(results: list[Json]) -> None:
    counts = Counter((it["still_true"], it["verdict"]) for it in results)
    print("| |", " | ".join(VERDICTS), "|\n|---|" + "--:|" * len(VERDICTS))
    for truth, label in ((False, "False notes"), (True, "True notes")):
        print(
            f"| {label} |", " | ".join(str(counts[truth, it]) for it in VERDICTS), "|"
        )
    false, true = (sum(counts[truth, it] for it in VERDICTS) for truth in (False, True))
    caught, cried = (sum(counts[truth, it] for it in ALARMS) for truth in (False, True))
    right, wrong = counts[False, "contradicted"], counts[True, "contradicted"]
    print("\nFalse notes that raise an alarm:", share(caught, false))
    print("False notes called fresh:", share(counts[False, "fresh"], false))
    print("True notes that raise an alarm:", share(cried, true))
    print("`contradicted` is right:", share(right, right + wrong))
    print("False notes that are `contradicted`:", share(right, false))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path, nargs="+")
    parser.add_argument("--moorline", type=Path, required=True)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--details", type=Path, help="write each note's verdict here")
    parser.add_argument(
        "--replay",
        type=int,
        metavar="COMMITS",
        help="count the confirmations that true notes need over so many commits",
    )
    options = parser.parse_args()
    periods: dict[Period, list[Json]] = defaultdict(list)
    for path in options.notes:
        for line in filter(str.strip, path.read_text("utf-8-sig").splitlines()):
            note = json.loads(line)
            if note["still_true"] or not options.replay:
                period = Period(note["repo"], note["written_at"], note["checked_at"])
                periods[period].append(note)
    binary, clones = options.moorline.resolve(), options.clones.resolve()
    results: list[Json] = []
    for period, notes in periods.items():
        with saved(binary, clones, period, notes) as project:
            if options.replay:
                settled = replay(project, period, options.replay)
                results += ({**it, "confirmations": settled[it["id"]]} for it in notes)
            else:
                results += judge(project, period.checked_at)
    if options.details:
        options.details.write_text("".join(json.dumps(it) + "\n" for it in results))
    if options.replay:
        counts = [it["confirmations"] for it in results]
        print(f"{len(counts)} true notes needed {sum(counts)} confirmations,", end=" ")
        print(f"and one note at most {max(counts, default=0)}.")
    else:
        report(results)


if __name__ == "__main__":
    main()
