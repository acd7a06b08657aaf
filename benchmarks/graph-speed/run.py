"""Times the code graph on Django 5.2, through the real binary, with codegraph beside it.

    cargo build --release && python3 benchmarks/graph-speed/run.py --codegraph

No model is available to the runs, so no vectors are made. Needs git, pip and Linux.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

for neighbour in ("common", "graph"):
    sys.path.append(str(Path(__file__).parents[1] / neighbour))
from moorline import Session
from projects import DJANGO, fetch
from tools import CODEGRAPH_PACKAGE, CODEGRAPH_SETTINGS

# From a function with a few callers to the one with the most.
FUNCTIONS = [
    ("slugify", "django/utils/text.py"),
    ("get_object_or_404", "django/shortcuts.py"),
    ("QuerySet.filter", "django/db/models/query.py"),
    ("Model.save", "django/db/models/base.py"),
    ("reverse", "django/urls/base.py"),
]
# From a file that few import to one that nearly all do.
EDITED = ["django/shortcuts.py", "django/utils/text.py", "django/db/models/base.py"]
QUERIES = ["QuerySet.filter", "where is the csrf token checked"]
REPEATS = 20


class Cost(NamedTuple):
    """The milliseconds that an answer took: until it arrived, and of the server's CPU."""

    wall: float
    cpu: float


def median(costs: list[Cost]) -> Cost:
    return Cost(*(statistics.median(column) for column in zip(*costs, strict=True)))


class Server:
    """`moorline serve`, with each call's cost."""

    def __init__(self, binary: Path, folder: Path, settings: dict[str, str]) -> None:
        self.process = subprocess.Popen(
            [binary, "serve"],
            cwd=folder,
            env=os.environ | settings,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.session = Session(self.process)

    def call(self, tool: str, arguments: dict[str, Any]) -> tuple[dict[str, Any], Cost]:
        text, cost = self.text(tool, arguments)
        return json.loads(text), cost

    def text(self, tool: str, arguments: dict[str, Any]) -> tuple[str, Cost]:
        started, used = time.perf_counter(), self.session.cpu_seconds()
        result = self.session.text(tool, **arguments)
        wall, cpu = time.perf_counter() - started, self.session.cpu_seconds() - used
        return result, Cost(wall * 1000, cpu * 1000)

    def close(self) -> None:
        self.process.communicate()


def report_run(
    label: str, command: list[str], folder: Path, settings: dict[str, str]
) -> None:
    """Runs a command, and prints what it and its children used."""
    started = time.perf_counter()
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | settings,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    megabytes = usage.ru_maxrss * 1024 / 1e6
    print(
        f"{label}: {usage.ru_utime + usage.ru_stime:.2f} s CPU, "
        f"{time.perf_counter() - started:.1f} s wall, {megabytes:.0f} MB peak, "
        f"load {os.getloadavg()[0]:.1f}",
        flush=True,
    )


def report_times(label: str, costs: list[Cost]) -> None:
    each = ", ".join(f"{cost.cpu:.1f} ({cost.wall:.1f})" for cost in costs)
    print(f"{label}: {each} ms CPU (wall), load {os.getloadavg()[0]:.1f}", flush=True)


def time_questions(server: Server, label: str) -> None:
    def cost(tool: str, arguments: dict[str, Any]) -> Cost:
        return median([server.text(tool, arguments)[1] for _ in range(REPEATS)])

    names = [{"qualname": name, "path": path} for name, path in FUNCTIONS]
    found = [server.call("tmf_callers", name)[0] for name in names]
    totals = [result["total"] for result in found]
    report_times(
        f"tmf_callers {label}, of {totals}",
        [cost("tmf_callers", name) for name in names],
    )
    walk = {
        "hop_limit": 2,
        "relations": ["calls"],
        "boundary_types": ["api"],
        "semantic_boundaries": False,
    }
    walks = [walk | {"entry": result["node_id"]} for result in found]
    report_times(
        f"two-hop tmf_fragment {label}", [cost("tmf_fragment", it) for it in walks]
    )
    queries = [{"query": query} for query in QUERIES]
    report_times(f"tmf_retrieve {label}", [cost("tmf_retrieve", it) for it in queries])
    questions = [{"question": query} for query in QUERIES]
    report_times(f"explore {label}", [cost("explore", it) for it in questions])
    searches = [cost("semantic_search", {"query": "release"})]
    report_times(f"semantic_search {label}", searches)


def time_edits(
    server: Server, folder: Path, label: str, edit: Callable[[str, int], str]
) -> None:
    """Times the answer that must show each edit, which makes a function call `probe_target`."""
    medians = []
    for path in EDITED:
        original = (folder / path).read_text()
        base = f"{original}\ndef probe_target(): pass\ndef probe():\n    pass\n"
        (folder / path).write_text(base)
        question = {"qualname": "probe_target", "path": path}
        server.call("tmf_callers", question)
        times = []
        for count in range(1, 8):
            (folder / path).write_text(edit(base, count))
            result, cost = server.call("tmf_callers", question)
            if sum(len(caller["lines"]) for caller in result["callers"]) != count:
                raise SystemExit(f"the edit of {path} was not seen: {result}")
            times.append(cost)
        medians.append(median(times))
        (folder / path).write_text(original)
    report_times(f"first answer after {label}", medians)


def git(folder: Path, *arguments: str) -> None:
    who = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    subprocess.run(["git", *who, *arguments], cwd=folder, check=True)


def copy_differently(source: Path, target: Path, copies: int) -> None:
    """Copies that differ by a comment in each file, so that no parse is shared."""
    for copy in range(copies):
        folder = shutil.copytree(
            source,
            target / f"copy{copy}",
            ignore=shutil.ignore_patterns("*.po", "*.mo"),
        )
        for path in folder.rglob("*.py"):
            path.write_bytes(path.read_bytes() + f"\n# {copy}\n".encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default="target/release/moorline")
    parser.add_argument("--work", type=Path, default="target/graph-bench")
    parser.add_argument("--codegraph", action="store_true", help="also time codegraph")
    parser.add_argument("--tenfold", action="store_true", help="also index ten copies")
    options = parser.parse_args()
    binary, work = options.binary.resolve(), options.work.resolve()
    source = fetch(DJANGO, work)

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        settings = {
            "MOORLINE_HOME": f"{name}/home",
            "HF_HOME": f"{name}/hub",
            "HF_HUB_CACHE": f"{name}/hub",
            "HF_HUB_OFFLINE": "1",
        }
        folder = shutil.copytree(source, scratch / "django")
        git(folder, "init", "-q")
        git(folder, "add", "-A")
        git(folder, "commit", "-q", "-m", "Django")
        git(folder, "worktree", "add", "-q", "../second")
        # Files saved in the last two seconds are hashed at every check.
        time.sleep(2.5)

        index = [str(binary), "index", "--no-embed"]
        report_run("cold index", index, folder, settings)
        size = sum(path.stat().st_size for path in (scratch / "home").rglob("*"))
        print(f"on disk: {size / 1e6:.0f} MB")
        report_run("second worktree", index, scratch / "second", settings)
        report_run("nothing changed", index, folder, settings)

        for watch, label in [
            ("false", "without a watcher"),
            ("true", "with a watcher"),
        ]:
            setting = [str(binary), "config", "set", "index.watch", watch]
            subprocess.run(
                setting, env=os.environ | settings, check=True, capture_output=True
            )
            server = Server(binary, folder, settings)
            time_questions(server, label)
            if watch == "true":
                time_edits(
                    server,
                    folder,
                    "editing a body",
                    lambda text, count: text + "    probe_target()\n" * count,
                )
                time_edits(
                    server,
                    folder,
                    "adding a function",
                    lambda text, count: (
                        text
                        + "".join(
                            f"def probe{n}(): probe_target()\n" for n in range(count)
                        )
                    ),
                )
            server.close()

        if options.tenfold:
            copy_differently(source, scratch / "tenfold", 10)
            report_run("ten copies", index, scratch / "tenfold", settings)
        if options.codegraph:
            program = work / "codegraph" / "node_modules" / ".bin" / "codegraph"
            if not program.exists():
                install = [
                    "npm",
                    "install",
                    "--silent",
                    "--prefix",
                    str(work / "codegraph"),
                ]
                subprocess.run([*install, CODEGRAPH_PACKAGE], check=True)
            own = CODEGRAPH_SETTINGS | {"HOME": name}
            report_run("codegraph, cold", [str(program), "init", "."], folder, own)
            with (folder / EDITED[0]).open("a") as file:
                file.write("\ndef probe(): pass\n")
            report_run("codegraph, one edit", [str(program), "sync"], folder, own)


if __name__ == "__main__":
    main()
