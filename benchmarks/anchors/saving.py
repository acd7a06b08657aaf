"""Times saving notes that have no anchors, in a clone of Django or another large Python project."""

import argparse
import os
import random
import re
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import Moorline

EACH = 30
COMMON = ("get", "save", "name", "value", "None", "__init__", "request", "self", "run")


def notes(root: Path, chance: random.Random) -> dict[str, list[str]]:
    declared = [
        (path.name, name)
        for path in sorted(root.rglob("*.py"))
        if "tests" not in path.parts
        for name in re.findall(r"def (\w+_\w+)\(", path.read_text(errors="replace"))
    ]

    def function_and_file() -> str:
        file, name = chance.choice(declared)
        return f"{name}() in {file} returns early after 3 tries, and ignores the cache."

    kinds: dict[str, Callable[[], str]] = {
        "only English": lambda: "Releases wait for a second review, on any day.",
        "common words in backticks": lambda: "Returns `{}` when `{}` is cold.".format(
            *chance.sample(COMMON, 2)
        ),
        "a function": lambda: f"{chance.choice(declared)[1]} is slow on large input.",
        "a function and its file": function_and_file,
        "an unknown name": lambda: (
            f"frob_{chance.randrange(9999)}() needs Python 3.10."
        ),
        "ten functions": lambda: ", ".join(it[1] for it in chance.sample(declared, 10)),
    }
    return {kind: [write() for _ in range(EACH)] for kind, write in kinds.items()}


def report(
    what: str, save: Callable[[str], object], cpu: Callable[[], float], texts: list[str]
) -> None:
    walls, cpus = [], []
    for text in texts:
        started, before = time.perf_counter(), cpu()
        save(text)
        walls.append(1000 * (time.perf_counter() - started))
        cpus.append(1000 * (cpu() - before))
    slow = sorted(walls)[len(walls) * 9 // 10]
    figures = (statistics.median(walls), slow, statistics.median(cpus))
    print(f"| {what} |", " | ".join(f"{it:.0f}" for it in figures), "|", flush=True)


def children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(moorline: Moorline, root: Path, seed: int) -> None:
    print("| Note | Median, ms | 90th percentile | CPU median |\n|---|--:|--:|--:|")
    chance = random.Random(seed)
    with moorline.serve(root.name) as session:

        def save(text: str) -> None:
            session.call(
                "remember_note", title=str(time.time_ns()), content=text, kind="fact"
            )

        report(
            "the server's first", save, session.cpu_seconds, ["reverse_lazy() is lazy."]
        )
        for kind, texts in notes(root, chance).items():
            report(kind, save, session.cpu_seconds, texts)

    def command(text: str) -> None:
        moorline.run("remember", str(time.time_ns()), text, "--project", str(root))

    texts = notes(root, chance)["a function and its file"]
    report("a function and its file, as a command", command, children_cpu, texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--moorline", type=Path, required=True, help="the binary")
    parser.add_argument(
        "--graph", action="store_true", help="build the code graph first"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        moorline = Moorline(options.moorline.resolve(), Path(scratch))
        moorline.environment |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": scratch}
        root = Path(scratch, "projects", "clone")
        subprocess.run(
            ["git", "clone", "--quiet", "--shared", options.clone, root], check=True
        )
        # A file that was written a moment ago is read again, in case it changed within the tick.
        time.sleep(3)
        if options.graph:
            moorline.run("call", "tmf_warm", "--project", str(root))
        measure(moorline, root, seed=1)
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
