"""How many references that maintainers later mended are found at the commit before the mend.

python benchmarks/pages/recall.py MOORLINE CLONE... [--ctxlint PROGRAM]
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from checkers import Finding, Moorline, ctxlint_findings, git, moorline_findings
from mends import Mend, mends

# One sweep through the docs would otherwise be the whole measure.
MOST_OF_A_COMMIT = 3


def cases(clone: Path, most: int, names: int, kept: Path | None) -> list[Mend]:
    file = kept / f"{clone.name}.json" if kept else None
    if file and file.exists():
        return [Mend(**it) for it in json.loads(file.read_text())]
    found: list[Mend] = []
    for mend in mends(clone, names):
        if sum(it.commit == mend.commit for it in found) < MOST_OF_A_COMMIT:
            found.append(mend)
        if len(found) == most:
            break
    if file:
        file.write_text(json.dumps([asdict(it) for it in found]))
    return found


def finds(findings: list[Finding], mend: Mend) -> bool:
    return any(
        it.path == mend.page and mend.ref.strip("./") in it.ref for it in findings
    )


def measure(
    clone: Path, found: list[Mend], moorline: Moorline, ctxlint: Path | None
) -> Counter[str]:
    tree, counts = moorline.folder / clone.name, Counter[str]()
    subprocess.run(["git", "clone", "-qsn", str(clone), str(tree)], check=True)
    for mend in found:
        git(tree, "checkout", "--quiet", "--force", "--detach", f"{mend.commit}^")
        is_found = finds(moorline_findings(moorline, tree, mend.page), mend)
        counts.update(
            [f"{mend.sort}s", "mends"] + [f"{mend.sort}s found", "found"] * is_found
        )
        if not is_found:
            print(f"  missed: {mend.commit[:9]} {mend.page} {mend.ref}")
        if ctxlint:
            findings, read = ctxlint_findings(ctxlint.absolute(), tree)
            counts["in files that ctxlint reads"] += mend.page in read
            counts["of those, found"] += mend.page in read and is_found
            counts["found by ctxlint"] += finds(findings, mend)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("moorline", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--ctxlint", type=Path)
    parser.add_argument(
        "--mends", type=int, default=20, help="the newest of each clone"
    )
    parser.add_argument(
        "--names", type=int, default=150, help="how many names to look up in each"
    )
    parser.add_argument(
        "--keep", type=Path, help="a folder that keeps the mends between runs"
    )
    arguments, total = parser.parse_args(), Counter[str]()
    for clone in map(Path.resolve, arguments.clones):
        found = cases(clone, arguments.mends, arguments.names, arguments.keep)
        with tempfile.TemporaryDirectory() as folder:
            moorline = Moorline(arguments.moorline.resolve(), Path(folder))
            counts = measure(clone, found, moorline, arguments.ctxlint)
        print(f"{clone.name}: {counts['found']} of {counts['mends']}", flush=True)
        total += counts
    print(dict(sorted(total.items())))


if __name__ == "__main__":
    main()
