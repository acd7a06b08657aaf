"""Asks `moorline why` about random functions of some clones, beside `git log -L`.

Needs Universal Ctags and Pygments. The clones are only read.
"""

import argparse
import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import oracle

sys.path.append(str(Path(__file__).parents[1] / "common"))
from moorline import Json, Moorline

T = TypeVar("T")


class Measures:
    def __init__(self) -> None:
        self.values: dict[str, list[float]] = defaultdict(list)

    def timed(self, what: str, work: Callable[[], T]) -> T:
        def cpu() -> float:
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

        wall, used = time.perf_counter(), cpu()
        result = work()
        self.values[f"{what}, wall ms"].append(1000 * (time.perf_counter() - wall))
        self.values[f"{what}, CPU ms"].append(1000 * (cpu() - used))
        return result

    def report(self) -> None:
        for what, values in self.values.items():
            high = sorted(values)[len(values) * 9 // 10]
            print(
                f"  {what}: median {statistics.median(values):.0f}, 90% under {high:.0f}"
            )


def ask(moorline: Moorline, root: Path, target: str) -> Json:
    command = [str(moorline.binary), "--json", "why", target]
    done = subprocess.run(
        command, cwd=root, env=moorline.environment, capture_output=True, check=False
    )
    return dict(json.loads(done.stdout)) if done.returncode == 0 else {}


def is_among(edit: oracle.Edit, answer: Json) -> bool:
    items = answer.get("items", [])[:3]
    named = [it["commit"] for item in items for it in (item, item.get("tried")) if it]
    return any(edit.commit.startswith(it) for it in named)


def run(binary: Path, root: Path, count: int, seed: int) -> Counter[str]:
    tally: Counter[str] = Counter()
    measures, everything = Measures(), oracle.uniquely_named(root)
    for function in random.Random(seed).sample(everything, min(count, len(everything))):
        target = f"{function.path}::{function.name}"
        with tempfile.TemporaryDirectory() as folder:
            call = partial(ask, Moorline(binary, Path(folder)), root, target)
            answer = measures.timed("why, empty data folder", call)
            measures.timed("why, again", call)
        log = measures.timed("git log -L", partial(oracle.line_log, root, function))
        measures.values["why, bytes"].append(
            len(json.dumps(answer, separators=(",", ":")))
        )
        measures.values["git log -L, bytes"].append(len(log))
        literal = oracle.last_change(function, log)
        real = oracle.last_real_change(root, function, log)
        tally["functions"] += 1
        tally["refused"] += not answer
        for name, edit in [
            ("by any token", literal),
            ("less moves, bots and punctuation", real),
        ]:
            if edit:
                tally[f"{name}: known"] += 1
                tally[f"{name}: in why's first three"] += is_among(edit, answer)
        if real:
            first = [it.commit for it in oracle.edits(log)][:3]
            tally["the same in the first three of git log -L"] += real.commit in first
            if not is_among(real, answer):
                print(f"  missed {real.commit[:10]} for {target}", flush=True)
    commits = oracle.git(root, "rev-list", "--count", "HEAD").strip()
    print(f"{root.name}, {commits} commits: {dict(tally)}")
    measures.report()
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moorline", type=Path, required=True)
    parser.add_argument("--functions", type=int, default=200, help="of each clone")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("clones", type=Path, nargs="+")
    given = parser.parse_args()
    total: Counter[str] = Counter()
    for clone in given.clones:
        total += run(
            given.moorline.resolve(), clone.resolve(), given.functions, given.seed
        )
    print(f"all: {dict(total)}")


if __name__ == "__main__":
    main()
