"""A retrieval data set on disk, and the two measures taken on it."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CUT_OFF = 10


@dataclass(frozen=True)
class Entry:
    id: str
    group: str
    text: str
    session: str | None
    time: str | None


@dataclass(frozen=True)
class Question:
    group: str
    text: str
    relevant: frozenset[str]

    def recall(self, found: list[str]) -> float:
        return len(self.relevant.intersection(found[:CUT_OFF])) / len(self.relevant)

    def ndcg(self, found: list[str]) -> float:
        gains = [1 / math.log2(rank + 2) for rank in range(CUT_OFF)]
        got = sum(gain for gain, key in zip(gains, found) if key in self.relevant)
        return got / sum(gains[: len(self.relevant)])


@dataclass(frozen=True)
class DataSet:
    name: str
    entries: list[Entry]
    questions: list[Question]

    @property
    def is_chat(self) -> bool:
        return all(entry.session is not None for entry in self.entries)


def load(folder: Path) -> DataSet:
    """Questions without a relevant entry cannot be scored, and are left out."""
    entries = [
        Entry(
            str(row["id"]),
            str(row["group"]),
            row["text"],
            None if row.get("session") is None else str(row["session"]),
            row.get("time"),
        )
        for row in rows(folder / "corpus.jsonl", "id", "group", "text")
    ]
    questions = [
        Question(str(row["group"]), row["text"], frozenset(map(str, row["relevant"])))
        for row in rows(folder / "queries.jsonl", "group", "text", "relevant")
        if row["relevant"]
    ]
    if not entries or not questions:
        raise SystemExit(f"{folder} needs an entry, and a query with a relevant one")
    return DataSet(folder.resolve().name, entries, questions)


def rows(file: Path, *required: str) -> Iterator[dict[str, Any]]:
    try:
        content = file.read_bytes()
    except OSError as error:
        raise SystemExit(f"cannot read {file}: {error.strerror}") from error
    is_utf16 = content[:2] in (b"\xff\xfe", b"\xfe\xff")
    text = content.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except json.JSONDecodeError as error:
            raise SystemExit(f"{file}:{number}: {error.msg}") from error
        missing = [
            key for key in required if not isinstance(row, dict) or key not in row
        ]
        if missing:
            raise SystemExit(f"{file}:{number}: no {', '.join(missing)}")
        yield row
