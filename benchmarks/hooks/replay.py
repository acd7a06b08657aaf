"""Replays Claude Code transcripts through the hooks, and measures how much they say.

    python benchmarks/hooks/replay.py BINARY CLONE TRANSCRIPT_OR_FOLDER...

The sessions run in order of time in a scratch clone, with capture on, so each meets the
project's history and the episodes of those before it. A session whose request names a
commit of the clone starts from that commit. Its edits are applied as they come, its
transcript grows as it did, and no command of it is run.
"""

import argparse
import json
import os
import re
import resource
import statistics
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]
EDITS = {"Edit", "MultiEdit", "Write"}
CHARACTERS_PER_TOKEN = 4


@dataclass
class Tally:
    """What the hooks did in one session."""

    calls: Counter[str] = field(default_factory=Counter)
    spoken: Counter[str] = field(default_factory=Counter)
    characters: int = 0


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "-C", str(folder), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout.strip() if done.returncode == 0 else ""


def blocks(record: Json) -> list[Json]:
    content = record.get("message", {}).get("content")
    return content if isinstance(content, list) else []


def load(path: Path) -> list[Json]:
    lines = path.read_text(errors="replace").splitlines()
    return [json.loads(line) for line in lines if line.startswith("{")]


def named_commit(records: list[Json], clone: Path) -> str:
    request = next((it for it in records if it.get("type") == "user"), {})
    for commit in re.findall(r"\b[0-9a-f]{40}\b", json.dumps(request))[:3]:
        if git(clone, "cat-file", "-t", commit) == "commit":
            return str(commit)
    return ""


def moved_to(tree: Path, records: list[Json]) -> list[Json]:
    """The records, with the folder that held most of their files replaced by `tree`."""
    roots: Counter[str] = Counter()
    for block in (block for record in records for block in blocks(record)):
        parts = str(block.get("input", {}).get("file_path", "")).split("/")
        cuts = range(1, len(parts))
        cut = next((at for at in cuts if tree.joinpath(*parts[at:]).is_file()), None)
        roots.update(["/".join(parts[:cut])] if cut else [])
    text = json.dumps([{**it, "cwd": "\1"} for it in records])
    for root, _ in roots.most_common(1):
        text = text.replace(json.dumps(root)[1:-1] or "\0", str(tree))
    return list(json.loads(text.replace('"\\u0001"', json.dumps(str(tree)))))


def apply(edit: Json, tree: Path) -> None:
    file = Path(os.path.normpath(tree / edit["file_path"]))
    if not file.resolve().is_relative_to(tree) or ".git" in file.parts:
        return
    if "content" in edit:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(edit["content"])
    elif file.is_file():
        text = file.read_text(errors="replace")
        for it in edit.get("edits", [edit]):
            count = -1 if it.get("replace_all") else 1
            text = text.replace(it["old_string"], it["new_string"], count)
        file.write_text(text)


class Replay:
    def __init__(self, binary: Path, scratch: Path, shows: bool) -> None:
        self.binary, self.scratch, self.shows = binary, scratch, shows
        self.tree = scratch / "tree"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(scratch),
            "MOORLINE_HOME": str(scratch / "home"),
        }
        self.times: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def run(self, *arguments: str, text: str = "") -> str:
        return subprocess.run(
            [self.binary, *arguments],
            cwd=self.tree,
            env=self.environment,
            input=text,
            capture_output=True,
            text=True,
            check=True,
        ).stdout

    def hook(self, kind: str, verb: str, event: Json, tally: Tally) -> bool:
        """Says whether it spoke."""

        def cpu() -> float:
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            return usage.ru_utime + usage.ru_stime

        before = time.perf_counter(), cpu()
        printed = self.run("hook", verb, text=json.dumps(event))
        self.times[kind].append((time.perf_counter() - before[0], cpu() - before[1]))
        answer = json.loads(printed or "{}")
        context = answer.get("hookSpecificOutput", {}).get("additionalContext", "")
        said = answer.get("reason", context)
        tally.characters += len(said)
        if said and self.shows:
            print(f"{kind}: {said}")
        return bool(said)

    def call(self, base: Json, call: Json, result: Json, seen: Json, to: Tally) -> None:
        """Fires the hooks that `moorline setup` installs for one tool's call."""
        tool, has_failed = call["name"], bool(result.get("is_error"))
        event = {**base, "tool_name": tool, "tool_input": call["input"]}
        after = {**event, "hook_event_name": "PostToolUse"}
        after["tool_response"] = seen.get("toolUseResult")
        if tool == "Bash" and has_failed:
            failure = {**event, "hook_event_name": "PostToolUseFailure"}
            failure["error"] = result.get("content")
            kind = "failed command"
            spoke = self.hook(kind, "after-tool", failure, to)
        elif tool in EDITS and not has_failed:
            before = {**event, "hook_event_name": "PreToolUse"}
            kind, spoke = "edit", self.hook("before edit", "before-tool", before, to)
            apply(call["input"], self.tree)
            spoke |= self.hook("after edit", "after-tool", after, to)
        elif tool in ("Read", "Bash") and not has_failed:
            kind = "read" if tool == "Read" else "command"
            spoke = self.hook(kind, "after-tool", after, to)
        else:
            return
        to.calls[kind] += 1
        to.spoken[kind] += spoke

    def session(self, name: str, records: list[Json], commit: str) -> Tally:
        git(self.tree, "checkout", "--quiet", "--force", commit)
        git(self.tree, "clean", "--quiet", "--force", "-d")
        transcript, tally = self.scratch / f"{name}.jsonl", Tally()
        id_ = next((it["sessionId"] for it in records if "sessionId" in it), name)
        base = {"session_id": id_, "cwd": str(self.tree)}
        base["transcript_path"] = str(transcript)
        self.hook("start", "session-start", {**base, "source": "startup"}, tally)
        calls: dict[str, Json] = {}
        is_working = False
        with transcript.open("w", buffering=1) as file:
            for record in moved_to(self.tree, records):
                kinds = {it.get("type") for it in blocks(record)}
                is_prompt = record.get("type") == "user" and "tool_result" not in kinds
                if is_prompt and is_working:
                    self.stop(base, tally)
                if record.get("type") in ("user", "assistant"):
                    is_working = not is_prompt
                for block in blocks(record):
                    if block.get("type") == "tool_use":
                        calls[block["id"]] = block
                    elif call := calls.pop(block.get("tool_use_id", ""), None):
                        self.call(base, call, block, record, tally)
                print(json.dumps(record), file=file)
        self.stop(base, tally)
        self.hook("end", "session-end", base, tally)
        return tally

    def stop(self, base: Json, tally: Tally) -> None:
        tally.calls["stop"] += 1
        tally.spoken["stop"] += self.hook("stop", "stop", base, tally)


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


def report(tallies: list[Tally], times: dict[str, list[tuple[float, float]]]) -> None:
    calls = sum((it.calls for it in tallies), Counter[str]())
    spoken = sum((it.spoken for it in tallies), Counter[str]())
    print(f"{len(tallies)} sessions")
    for kind, count in sorted(calls.items()):
        print(f"  {kind}: spoke on {spoken[kind]} of {count}")
    for label, kinds in (
        ("reads and edits", ["read", "edit"]),
        ("all calls", [it for it in calls if it != "stop"]),
    ):
        said, made = sum(spoken[it] for it in kinds), sum(calls[it] for it in kinds)
        print(f"{label}: {said} of {made}, {said / max(made, 1):.1%}")
    tokens = [it.characters / CHARACTERS_PER_TOKEN for it in tallies]
    print(
        f"tokens a session: mean {statistics.mean(tokens):.0f}, most {max(tokens):.0f}"
    )
    print("ms: wall median, p95; CPU median, p95")
    for kind, pairs in sorted(times.items()):
        columns = [[1000 * it for it in column] for column in zip(*pairs, strict=True)]
        figures = [percentile(it, share) for it in columns for share in (0.5, 0.95)]
        print(f"  {kind:15}", *(f"{it:6.0f}" for it in figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("transcripts", type=Path, nargs="+")
    parser.add_argument(
        "--named", action="store_true", help="only sessions that name a commit of CLONE"
    )
    parser.add_argument("--most", type=int, help="only the first so many sessions")
    parser.add_argument("--show", action="store_true", help="print what the hooks say")
    options = parser.parse_args()
    files = [
        file
        for path in options.transcripts
        for file in (sorted(path.glob("*.jsonl")) if path.is_dir() else [path])
    ]
    sessions = []
    for file in files:
        records = load(file)
        commit = named_commit(records, options.clone)
        began = next((it["timestamp"] for it in records if "timestamp" in it), "")
        sessions += [(began, file, commit)] if commit or not options.named else []
    if not sessions:
        raise SystemExit("there is no session to replay")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        replay = Replay(options.binary.resolve(), scratch, options.show)
        clone = ["git", "clone", "--quiet", "--shared", options.clone, replay.tree]
        subprocess.run(clone, check=True)
        head = git(replay.tree, "rev-parse", "HEAD")
        replay.run("config", "set", "episodes.capture", "true")
        tallies = [
            replay.session(file.stem, load(file), commit or head)
            for _, file, commit in sorted(sessions)[: options.most]
        ]
        report(tallies, replay.times)


if __name__ == "__main__":
    main()
