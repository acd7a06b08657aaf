"""How long a check takes, cold and after an edit, and what a verdict adds to a Markdown hit.

python benchmarks/pages/speed.py MOORLINE CLONE...
"""

import argparse
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from checkers import Moorline, git, moorline_findings

INSTRUCTIONS = ["*AGENTS.md", "*CLAUDE.md", "*SKILL.md", "*.mdc", ".claude/*.md"]
QUERIES = [
    "how to run the tests",
    "configuration file",
    "error handling",
    "command line options",
]
REPEATS = 20


def timed(label: str, work: Callable[[], object]) -> None:
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    wall, used = time.monotonic(), cpu()
    work()
    print(f"  {label}: {time.monotonic() - wall:.2f} s, {cpu() - used:.2f} s of CPU")


def hits(moorline: Moorline, tree: Path) -> None:
    """`hydrate` gives a passage and its neighbours with their verdicts, and does little else."""
    moorline.environment["HF_HUB_OFFLINE"] = "1"
    with moorline.serve_tree(tree) as session:
        session.call("index_paths")
        search = partial(
            session.call, "semantic_search", source_filter="markdown", limit=10
        )
        ids = {
            it["item_id"] for query in QUERIES for it in search(query=query)["items"]
        }

        def each_passage() -> float:
            start, passages = session.cpu_seconds(), 0
            for item_id in sorted(ids):
                read = session.call("hydrate", item_id=item_id)
                passages += 1 + len(read["neighbors_before"] + read["neighbors_after"])
            return 1000 * (session.cpu_seconds() - start) / passages

        print(
            f"  a passage with its verdict, at first sight: {each_passage():.2f} ms of CPU"
        )
        again = statistics.median(each_passage() for _ in range(REPEATS))
        print(f"  the same again: {again:.2f} ms of CPU")


def measure(binary: Path, clone: Path, folder: Path) -> None:
    tree = folder / clone.name
    subprocess.run(["git", "clone", "-qs", str(clone), str(tree)], check=True)
    # Files that were written a moment ago are not trusted by their times.
    time.sleep(3)
    git(tree, "status")
    pages = git(tree, "ls-files", "*.md", "*.mdx", "*.mdc", "*.rst").splitlines()
    commits = git(tree, "rev-list", "--count", "HEAD").strip()
    print(f"{clone.name}: {commits} commits, {len(pages)} pages")
    if files := git(tree, "ls-files", *INSTRUCTIONS).splitlines():
        cold = Moorline(binary, folder / "instructions")
        timed(
            f"{len(files)} instruction files, cold",
            lambda: moorline_findings(cold, tree, *files),
        )
    moorline = Moorline(binary, folder / "all")
    check = partial(moorline_findings, moorline, tree)
    timed("everything, cold", check)
    timed("again", check)
    last = git(tree, "log", "-5", "--format=", "--name-only", "--diff-filter=M").split()
    for path in [*last[:3], pages[0]]:
        with (tree / path).open("a") as file:
            file.write("\n")
    timed("after edits to four files", check)
    hits(moorline, tree)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("moorline", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    arguments = parser.parse_args()
    for clone in map(Path.resolve, arguments.clones):
        with tempfile.TemporaryDirectory() as folder:
            measure(arguments.moorline.resolve(), clone, Path(folder))


if __name__ == "__main__":
    main()
