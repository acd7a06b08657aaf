"""Times import, export, backup and erasure. See docs/figures.md."""

import argparse
import filecmp
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WORDS_A_NOTE = 50
VOCABULARY = 30_000


def write_export(path: Path, notes: int) -> None:
    """Notes with random ids, whose words are as unevenly common as a language's."""
    chance = random.Random(6)
    words = [
        "".join(chance.choices("abcdefghilmnoprstu", k=chance.randint(3, 9)))
        for _ in range(VOCABULARY)
    ]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def some(count: int) -> list[str]:
        return chance.choices(words, cum_weights=weights, k=count)

    with path.open("w", encoding="utf-8") as out:

        def write(record: str, **fields: object) -> None:
            print(json.dumps({"record": record, **fields}), file=out)

        write("header", format="moorline-export", version=1)
        write("project", id="shop", name="shop")
        for number in range(notes):
            at = time.strftime(
                "%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_700_000_000 + number * 60)
            )
            text = {
                "title": " ".join(some(5)),
                "content": " ".join(some(WORDS_A_NOTE)),
                "kind": "fact",
                "tier": "durable",
                "tags": some(2),
            }
            write(
                "note",
                id=f"{chance.getrandbits(64):016x}" if number else "first",
                project="shop",
                scope="project",
                status="active",
                text=text,
                origin={"provenance": "agent"},
                version=1,
                revision=1,
                created_at=at,
                updated_at=at,
                change={"event": "created", "at": at},
            )
        write("end", records=notes + 1)


def measure(program: Path, work: Path, notes: int) -> None:
    def step(label: str, home: str, *arguments: str) -> None:
        environment = {
            **os.environ,
            "MOORLINE_HOME": str(work / home),
            "HF_HUB_OFFLINE": "1",
        }
        started = time.perf_counter()
        child = subprocess.Popen(
            [program, *arguments], cwd=work, env=environment, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        if status != 0:
            sys.exit(f"{label} failed")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(
            f"| {notes:,} | {label} | {wall:.2f} | {cpu:.2f} | {notes / wall:,.0f} "
            f"| {notes / cpu:,.0f} | {megabytes:.0f} | {os.getloadavg()[0]:.1f} |",
            flush=True,
        )

    write_export(work / "made.jsonl", notes)
    step("import", "one", "import", "made.jsonl")
    step("import again", "one", "import", "made.jsonl")
    step("export", "one", "export", "one.jsonl")
    step("backup", "one", "backup", "copy.db")
    step("import the export", "two", "import", "one.jsonl")
    step("export again", "two", "export", "two.jsonl")
    step("erase one note", "one", "call", "delete_note", '{"note_id":"first"}', "--yes")
    with (work / "one.jsonl").open("rb") as lines:
        if sum(1 for _ in lines) != notes + 3:
            sys.exit("the export is incomplete")
    if not filecmp.cmp(work / "one.jsonl", work / "two.jsonl", shallow=False):
        sys.exit("the two exports differ")
    sizes = [(work / name).stat().st_size / 1e6 for name in ("one.jsonl", "copy.db")]
    print(f"export {sizes[0]:.0f} MB, store {sizes[1]:.0f} MB", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("moorline", type=Path, help="a release build")
    parser.add_argument("--notes", type=int, nargs="+", default=[100_000])
    parser.add_argument("--work", type=Path, help="a folder on a real disk")
    options = parser.parse_args()
    print(
        "| Notes | Step | Wall s | CPU s | A second | A CPU second | Peak MB | Load |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for notes in options.notes:
        with tempfile.TemporaryDirectory(dir=options.work) as work:
            measure(options.moorline.absolute(), Path(work).absolute(), notes)


if __name__ == "__main__":
    main()
