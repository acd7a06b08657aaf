"""How fast chat turns are stored, and unchanged files passed over.

Usage: python3 benchmarks/store/bulk.py MOORLINE
"""

import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "common"))
from moorline import Moorline, Session
from sentences import sentences

TURNS, FILES, BATCH = 100_000, 10_000, 1000


def store_turns(session: Session) -> None:
    text = sentences(1, rare_words=15)
    turns = [
        {
            "role": "user",
            "conversation_id": f"c{n // 50}",
            "content": f"{next(text)} turn{n}x",
        }
        for n in range(TURNS)
    ]
    started = time.perf_counter()
    for first in range(0, TURNS, BATCH):
        session.call("chatlog_write_bulk", items=turns[first : first + BATCH])
    found = session.call("chatlog_search", query=f"turn{TURNS - 1}x", mode="keyword")
    elapsed = time.perf_counter() - started
    if found["results"][0]["content"] != turns[-1]["content"]:
        raise SystemExit("the last turn was not found")
    print(
        f"{TURNS} turns stored and found: {elapsed:.1f} s, {TURNS / elapsed:.0f} a second"
    )


def ingest_files(session: Session, folder: Path) -> None:
    text = sentences(2, rare_words=60)
    for number in range(FILES):
        path = folder / str(number // 100) / f"{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# Page {number}\n\n{next(text)}\n")
    for run, counted in [("first", "files_created"), ("second", "files_unchanged")]:
        started = time.perf_counter()
        count = session.call("files_ingest", path=str(folder))[counted]
        print(
            f"{run} files_ingest: {time.perf_counter() - started:.2f} s, {count} {counted}"
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        moorline = Moorline(Path(sys.argv[1]).resolve(), Path(scratch))
        # Vectors follow in the background; these figures are for keywords.
        moorline.environment |= {"HF_HOME": scratch, "HF_HUB_OFFLINE": "1"}
        with moorline.serve("bulk") as session:
            store_turns(session)
            ingest_files(session, Path(scratch) / "files")
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
