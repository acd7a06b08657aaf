"""Times a fresh clone that has many shared notes: its first search, its hooks and its check."""

import argparse
import json
import os
import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import judges
from harness import Moorline
from speed import HOOKS, time_hook


def git(root: Path, *arguments: str) -> None:
    who = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    subprocess.run(["git", *who, *arguments], cwd=root, check=True)


def offline(binary: Path, folder: Path) -> Moorline:
    moorline = Moorline(binary, folder)
    moorline.environment |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(folder)}
    return moorline


def time_command(moorline: Moorline, what: str, root: Path, *arguments: str) -> None:
    def cpu() -> float:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime

    command = [str(moorline.binary), *arguments, "--json"]
    started, before = time.perf_counter(), cpu()
    printed = subprocess.check_output(command, cwd=root, env=moorline.environment)
    wall, result = time.perf_counter() - started, json.loads(printed)
    counts = f"{len(result['items'])} items, {result.get('checked', 0)} checked"
    print(f"{what}: {wall:.2f} s, CPU {cpu() - before:.2f} s; {counts}")


def write_notes(
    moorline: Moorline, root: Path, names: list[judges.Name], by_hand: bool
) -> None:
    (root / ".moorline/notes").mkdir(parents=True)
    with moorline.serve_tree(root) as session:
        for number, (path, name) in enumerate(names):
            title = f"Rule {number}"
            text = f"`{name}` in {path} must keep its order; callers rely on it (case{number})."
            if by_hand:
                file = root / f".moorline/notes/{number}.md"
                file.write_text(f"# {title}\n\n{text}\n", encoding="utf-8")
            else:
                note = {"title": title, "content": text, "kind": "fact"}
                session.call("remember_note", **note, anchors=[f"{path}::{name}"])
    if not by_hand:
        moorline.run("share", "--all", "--project", str(root))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moorline", type=Path, required=True, help="the binary")
    parser.add_argument("--notes", type=int, default=2000)
    parser.add_argument("--by-hand", action="store_true", help="only titles and text")
    parser.add_argument("clone", type=Path, help="a repository of Python")
    options = parser.parse_args()
    binary = options.moorline.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
        git(Path(scratch), "clone", "-q", str(options.clone.resolve()), str(ours))
        unique = [it for it, text in judges.functions("python", ours).items() if text]
        names = random.Random(1).choices(unique, k=options.notes)
        write_notes(offline(binary, Path(scratch, "a")), ours, names, options.by_hand)
        git(ours, "add", ".moorline")
        git(ours, "commit", "-q", "-m", "Add notes")
        git(Path(scratch), "clone", "-q", str(ours), str(theirs))

        moorline = offline(binary, Path(scratch, "b"))
        time_command(moorline, "first search", theirs, "search", "case7")
        # Until then a file's time stamp proves nothing, and it is read again.
        time.sleep(2.5)
        time_command(moorline, "second search", theirs, "search", "case8")
        reads = [
            {"tool_name": "Read", "tool_input": {"file_path": str(theirs / path)}}
            for path, _ in names[:HOOKS]
        ]
        time_hook(moorline, "read", reads)
        time_command(moorline, "check", theirs, "stale", "--check")
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
