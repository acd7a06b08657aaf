"""nDCG@10 on the questions of semble's benchmark (MinishLab/semble), scored as it scores them.

    python3 benchmarks/finding/questions.py --codegraph SEMBLE/benchmarks NAME=CLONE...

NAME is a repository of its `repos.json`. Only that repository's `benchmark_root` is searched, at
its revision and without history. A target counts at the first of ten results that overlaps it.
"""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import finders
from finders import Hit

CUT_OFF = 10


def target(label: str | dict[str, Any], root: str) -> Hit:
    fields = {"path": label} if isinstance(label, str) else label
    lines = [int(fields[key]) for key in ("start_line", "end_line") if key in fields]
    return Hit(fields["path"].removeprefix(f"{root}/"), *lines)


def ndcg(hits: list[Hit], targets: list[Hit]) -> float:
    def rank(wanted: Hit) -> int | None:
        overlaps = (
            position
            for position, hit in enumerate(hits[:CUT_OFF])
            if hit.path == wanted.path
            and hit.first <= wanted.last
            and wanted.first <= hit.last
        )
        return next(overlaps, None)

    ranks = {rank(it) for it in targets}
    gain = sum(1 / math.log2(it + 2) for it in ranks if it is not None)
    return gain / sum(1 / math.log2(it + 2) for it in range(min(len(targets), CUT_OFF)))


def score(given: str, options: argparse.Namespace) -> dict[str, list[float]]:
    name, clone = given.split("=")
    repositories = json.loads((options.benchmarks / "repos.json").read_text())
    repository = next(it for it in repositories if it["name"] == name)
    root = repository.get("benchmark_root") or ""
    labels = options.benchmarks / "annotations" / f"{name}.json"
    scores = defaultdict(list)
    with tempfile.TemporaryDirectory(dir=options.work) as folder:
        tree = Path(folder, "tree")
        subprocess.run(["git", "init", "-q", tree], check=True)
        archive = ["git", "-C", clone, "archive", f"{repository['revision']}:{root}"]
        subprocess.run(
            ["tar", "x"], input=subprocess.check_output(archive), cwd=tree, check=True
        )
        subprocess.run(["git", "add", "--all"], cwd=tree, check=True)
        product = finders.moorline(options.moorline, Path(folder), options.vectors)
        with product.serve_tree(tree) as session:
            if options.vectors:
                finders.embed(session)
            ways = {
                "tmf_retrieve": finders.retrieve(session, CUT_OFF),
                "BM25": finders.bm25(tree, with_tests=True),
            }
            if options.codegraph:
                ways["codegraph"] = finders.codegraph(tree, options.work)
            for question in json.loads(labels.read_text()):
                wanted = question["relevant"] + question.get("secondary", [])
                targets = [target(it, root) for it in wanted]
                for way, find in ways.items():
                    scores[way].append(ndcg(find(question["query"]).hits, targets))
    return scores


def report(title: str, scores: dict[str, list[float]]) -> None:
    means = (
        f"{way} {statistics.mean(it):.3f} of {len(it)}" for way, it in scores.items()
    )
    print(f"{title}: {', '.join(means)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", type=Path)
    parser.add_argument("clones", nargs="+", metavar="NAME=CLONE")
    parser.add_argument("--moorline", type=Path, default="target/release/moorline")
    parser.add_argument("--work", type=Path, default="target/graph-bench")
    parser.add_argument("--codegraph", action="store_true", help="also ask codegraph")
    parser.add_argument("--vectors", action="store_true", help="wait for all vectors")
    options = parser.parse_args()
    options.work = options.work.resolve()
    options.work.mkdir(parents=True, exist_ok=True)
    totals: dict[str, list[float]] = defaultdict(list)
    for given in options.clones:
        scores = score(given, options)
        report(given, scores)
        for way, values in scores.items():
            totals[way] += values
    report("All", totals)


if __name__ == "__main__":
    main()
