"""Times anchoring, verdicts and the `after-tool` hook on Django."""

import argparse
import json
import os
import random
import re
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import judges
from harness import DJANGO, Json, Moorline, Session, check_out, fetch

NOTES = 200
SEARCHES = 400
HOOKS = 40


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def report(what: str, times: list[float], remark: str = "") -> None:
    median, slow = statistics.median(times), statistics.quantiles(times, n=10)[-1]
    print(f"{what}: median {median:.1f} ms, 90% under {slow:.1f} ms{remark}")


def time_searches(session: Session, what: str) -> None:
    """The same five notes with and without anchors, in turn, so that load hits both alike."""
    times: dict[str, list[float]] = {"moored": [], "loose": []}
    for number in range(SEARCHES):
        for tag, taken in times.items():
            query = f"group{number % (NOTES // 5)}"
            ask = partial(session.call, "semantic_search", query=query, tags=[tag])
            taken.append(timed(ask))
    report(f"search without anchors, {what}", times["loose"])
    report(f"search with five verdicts, {what}", times["moored"])


def time_hook(moorline: Moorline, what: str, events: list[Json]) -> None:
    """A whole process for each event, each in a session of its own."""

    def cpu() -> float:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1000 * (used.ru_utime + used.ru_stime)

    walls, cpus, spoke = [], [], 0
    for event in events:
        sent = json.dumps({**event, "session_id": str(time.time_ns())}).encode()
        command = [str(moorline.binary), "hook", "after-tool"]
        started, before = time.perf_counter(), cpu()
        spoke += bool(
            subprocess.check_output(command, input=sent, env=moorline.environment)
        )
        walls.append(1000 * (time.perf_counter() - started))
        cpus.append(cpu() - before)
    remark = f"; CPU median {statistics.median(cpus):.1f} ms; spoke {spoke} of {len(events)} times"
    report(f"after-tool, {what}", walls, remark)


def time_hooks(moorline: Moorline, root: Path, names: list[judges.Name]) -> None:
    def event(tool: str, path: str, **response: str) -> Json:
        given = {"file_path": str(root / path)}
        return {"tool_name": tool, "tool_input": given, "tool_response": response}

    time_hook(moorline, "read", [event("Read", path) for path, _ in names])
    originals = {path: (root / path).read_text(encoding="utf-8") for path, _ in names}
    for what, edit in [("edit of a body", add_statement), ("signature", add_parameter)]:
        for path, name in dict(names).items():
            (root / path).write_text(edit(originals[path], name), encoding="utf-8")
        edits = [event("Edit", it, originalFile=old) for it, old in originals.items()]
        time_hook(moorline, what, edits)
    for path, text in originals.items():
        (root / path).write_text(text, encoding="utf-8")


def head_of(text: str, name: str) -> int:
    """Where the parameters of a function begin."""
    *classes, own = name.split(".")
    header = re.search(rf"class {classes[-1]}[(:]", text) if classes else None
    start = header.end() if header else 0
    return text.index(f"def {own}(", start) + len(f"def {own}(")


def add_parameter(text: str, name: str) -> str:
    at = head_of(text, name)
    return f"{text[:at]}extra, {text[at:]}"


def add_statement(text: str, name: str) -> str:
    at = text.index(":\n", head_of(text, name)) + 2
    indent = len(text[at:]) - len(text[at:].lstrip(" "))
    return f"{text[:at]}{' ' * indent}pass\n{text[at:]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moorline", type=Path, required=True, help="the binary")
    parser.add_argument("--work", type=Path, required=True, help="folder for downloads")
    options = parser.parse_args()
    # Its tests hold files that the judge cannot parse.
    package = replace(DJANGO, name="django-package", keep=["django"])
    release = fetch(package, options.work.resolve())
    unique = [it for it, text in judges.functions("python", release).items() if text]
    names = random.Random(1).sample(unique, NOTES)
    with tempfile.TemporaryDirectory() as scratch:
        moorline = Moorline(options.moorline.resolve(), Path(scratch))
        # Keyword search is quicker and steadier, so that the difference shows.
        moorline.environment |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": scratch}
        root = Path(scratch, "projects", "django")
        check_out(release, root)
        with moorline.serve("django") as session:
            writes = []
            for number, name in enumerate(names):
                text = {"title": str(number), "content": f"group{number // 5}"}
                write = partial(session.call, "remember_note", kind="fact", **text)
                write(tags=["loose"])
                anchors = ["::".join(name)]
                writes.append(timed(partial(write, tags=["moored"], anchors=anchors)))
            report("remember_note with an anchor, no index", writes)
            time_searches(session, "files as they were")
            for path in dict(names):
                with (root / path).open("a", encoding="utf-8") as file:
                    file.write("\nEDITED = True\n")
            time.sleep(2.5)
            time_searches(session, "files edited since")
        print("Without an index:")
        time_hooks(moorline, root, names[:HOOKS])
        moorline.run("call", "tmf_warm", "--project", str(root))
        print("With an index:")
        time_hooks(moorline, root, names[:HOOKS])
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
