"""How many default findings are right, by the labels in labels.tsv. Lists those that have none.

python benchmarks/pages/precision.py MOORLINE CLONE... [--ctxlint PROGRAM]
"""

import argparse
import csv
import tempfile
from pathlib import Path

from checkers import Finding, Moorline, ctxlint_findings, git, moorline_findings

Labels = dict[tuple[str, ...], bool]


def read_labels() -> Labels:
    with Path(__file__).with_name("labels.tsv").open(newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {
            (it["checker"], it["repository"], it["page"], it["ref"]): it["label"]
            == "right"
            for it in rows
        }


def score(checker: str, clone: Path, findings: list[Finding], labels: Labels) -> None:
    verdicts = [labels.get((checker, clone.name, it.path, it.ref)) for it in findings]
    for it, verdict in zip(findings, verdicts, strict=True):
        if verdict is None:
            print(
                f"  unlabelled: {it.path}:{it.line}: {it.message}\n    {it.statement}"
            )
    head = git(clone, "rev-parse", "--short", "HEAD").strip()
    print(
        f"{checker} on {clone.name} at {head}: {verdicts.count(True)} right, "
        f"{verdicts.count(False)} wrong, {verdicts.count(None)} unlabelled"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("moorline", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--ctxlint", type=Path)
    arguments, labels = parser.parse_args(), read_labels()
    with tempfile.TemporaryDirectory() as folder:
        moorline = Moorline(arguments.moorline.resolve(), Path(folder))
        for clone in map(Path.resolve, arguments.clones):
            score("moorline", clone, moorline_findings(moorline, clone), labels)
            if arguments.ctxlint:
                findings, _ = ctxlint_findings(arguments.ctxlint.absolute(), clone)
                score("ctxlint", clone, findings, labels)


if __name__ == "__main__":
    main()
