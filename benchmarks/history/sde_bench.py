"""Counts the tasks of sde-bench whose deciding fact reaches an agent.

`dataset` is a clone of vectorize-io/sde-bench, and `repositories` has each task's repository, as that
clone's README says to make them, in a folder named as the task's `codebase`. The conversations are
taken in as transcripts of Claude Code, among all the decoys.

A delivery *has the source* if it quotes the deciding commit, or the last of the task's conversations.
It *has the fact* if those quotations also hold two thirds of the words that the task's `policy` shares
with that source. No model judges.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "common"))
from moorline import Json, Moorline

QUOTATION_WORDS = 5
SHARE = 2 / 3
FUNCTION_WORDS = {
    "the",
    "and",
    "not",
    "for",
    "with",
    "are",
    "then",
    "but",
    "its",
    "all",
}
START = datetime(2026, 1, 1, tzinfo=UTC)


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def stems(text: str) -> set[str]:
    telling = (it for it in words(text) if len(it) > 2 or it.isdigit())
    return {it[:5] for it in telling if it not in FUNCTION_WORDS}


def texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts(part)


def quoted(source: str, delivery: Json) -> str:
    """The words of a delivery that stand in a run which the source has too."""
    known, given = words(source), words(" ".join(texts(delivery)))
    size = QUOTATION_WORDS
    runs = {tuple(known[at : at + size]) for at in range(len(known) - size + 1)}
    starts = [at for at in range(len(given)) if tuple(given[at : at + size]) in runs]
    return " ".join(
        given[at] for at in sorted({it + n for it in starts for n in range(size)})
    )


def chats(task: Json) -> list[list[Json]]:
    given = task.get("conversations") or []
    return list(given) if not given or isinstance(given[0], list) else [given]


def deciding_text(task: Json) -> str:
    if "decision_subject" in task and task["source"] == "history":
        return f"{task['decision_subject']} {task['decision_rationale']}"
    if not chats(task):
        # One task names no commit, so its policy itself must be quoted.
        return str(task["policy"])
    return " ".join(turn["text"] for turn in chats(task)[-1])


def write_transcript(
    folder: Path, session: str, root: Path, day: int, turns: list[Json]
) -> str:
    def record(number: int, turn: Json) -> Json:
        time = START + timedelta(days=day, minutes=number)
        message = {
            "role": turn["role"],
            "content": [{"type": "text", "text": turn["text"]}],
        }
        return {
            "type": turn["role"],
            "uuid": f"{session}-{number}",
            "parentUuid": f"{session}-{number - 1}" if number else None,
            "sessionId": session,
            "timestamp": time.isoformat().replace("+00:00", "Z"),
            "cwd": str(root),
            "isSidechain": False,
            "message": message,
        }

    file = folder / f"{session}.jsonl"
    file.write_text("".join(json.dumps(record(*it)) + "\n" for it in enumerate(turns)))
    return str(file)


def call(
    moorline: Moorline, root: Path, *arguments: str, event: Json | None = None
) -> Json:
    done = subprocess.run(
        [str(moorline.binary), "--json", *arguments],
        cwd=root,
        env=moorline.environment,
        input=json.dumps(event or {}),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return dict(json.loads(done.stdout or "{}"))


def deliveries(moorline: Moorline, root: Path, task: Json) -> dict[str, Json]:
    read = {
        "hook_event_name": "PostToolUse",
        "session_id": f"solving-{task['task_id']}",
        "cwd": str(root),
        "tool_name": "Read",
        "tool_input": {"file_path": str(root / task["module"])},
    }
    report = task["bug_report"]
    return {
        "hook": call(moorline, root, "hook", "after-tool", event=read),
        "question": call(moorline, root, "why", "--question", report),
        "file and question": call(
            moorline, root, "why", task["module"], "--question", report
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moorline", type=Path, required=True)
    parser.add_argument("--log", type=Path, help="a file for every delivery")
    parser.add_argument("dataset", type=Path)
    parser.add_argument("repositories", type=Path)
    given = parser.parse_args()
    files = sorted(given.dataset.glob("*/tasks/main/task.json"))
    tasks = [json.loads(it.read_text()) for it in files]
    decoys = json.loads((given.dataset / "gen/decoy_conversations.json").read_text())
    tally: Counter[tuple[str, str, str]] = Counter()
    log = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        moorline = Moorline(given.moorline.resolve(), folder)
        for number, task in enumerate(tasks):
            # All are clones of one project, and so share the decoys.
            root = (given.repositories / task["codebase"]).resolve()
            own = {
                f"{task['task_id']}-{n}": (40 + 60 * n, it)
                for n, it in enumerate(chats(task))
            }
            noise = {
                f"decoy-{n}": (n, it["turns"])
                for n, it in enumerate(decoys)
                if number == 0
            }
            paths = [
                write_transcript(folder, id, root, *it)
                for id, it in (noise | own).items()
            ]
            if paths:
                call(moorline, root, "episodes", "take", *paths)
            if number == 0:
                call(moorline, root, "index", "--history")
            source, delivered = deciding_text(task), deliveries(moorline, root, task)
            wanted = stems(task["policy"]) & stems(source) or stems(source)
            said = {way: quoted(source, it) for way, it in delivered.items()}
            said["hook or question"] = f"{said['hook']} {said['question']}".strip()
            for way, text in said.items():
                has_fact = len(wanted & stems(text)) >= SHARE * len(wanted)
                for group in (task["source"], "all"):
                    tally[group, way, "source"] += bool(text)
                    tally[group, way, "fact"] += has_fact
            log.append({"task": task["task_id"], "policy": task["policy"], **delivered})
            if own:
                call(moorline, root, "episodes", "erase", "--yes", *own)
    if given.log:
        given.log.write_text("".join(json.dumps(it) + "\n" for it in log))
    sizes = Counter(it["source"] for it in tasks) + Counter(all=len(tasks))
    for group, way in sorted({key[:2] for key in tally}):
        found = ", ".join(
            f"{what} {tally[group, way, what]}" for what in ("source", "fact")
        )
        print(f"{group} ({sizes[group]} tasks), {way}: {found}")


if __name__ == "__main__":
    main()
