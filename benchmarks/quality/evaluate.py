"""Measures retrieval through Moorline's own tools, with default settings.

A data set is a folder. `corpus.jsonl` has `id`, `group`, `text`, and for chat `session`
and `time`; `queries.jsonl` has `group`, `text` and `relevant`. A query searches its
own group. Prints one line of JSON for each data set.
"""

import argparse
import json
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "common"))
from data_set import CUT_OFF, DataSet, Entry, Question, load
from moorline import Json, Moorline, Session

BATCH = 200
ROLES = ("user", "assistant", "system", "tool")


@dataclass(frozen=True)
class Answer:
    question: Question
    found: list[str]
    confidence: str
    milliseconds: float


def turn(entry: Entry) -> Json:
    """The text is stored as it is; its leading `Name:` also names the speaker."""
    item: Json = {"id": entry.id, "content": entry.text, "role": "user"}
    item |= {"conversation_id": entry.session, "timestamp": entry.time}
    if label := re.match(r"([^:：\n]{1,40})[:：]", entry.text):
        item["role" if label[1].lower() in ROLES else "speaker"] = label[1]
    return item


def write(session: Session, data: DataSet, entries: list[Entry]) -> None:
    for start in range(0, len(entries), BATCH):
        batch = entries[start : start + BATCH]
        if data.is_chat:
            session.call("chatlog_write_bulk", items=[turn(entry) for entry in batch])
        else:
            rows = [{"id": entry.id, "text": entry.text} for entry in batch]
            session.call("memory_upsert_bulk", namespace=batch[0].group, entries=rows)
    session.wait_for_vectors()


def ask(session: Session, data: DataSet, question: Question, options: Json) -> Answer:
    tool, hits, place = (
        "memory_search",
        "matches",
        {"namespace": question.group, "top_k": CUT_OFF},
    )
    if data.is_chat:
        tool, hits, place = "chatlog_search", "results", {"k": CUT_OFF}
    # A model that is still being loaded or downloaded must not be scored as a miss.
    for _ in range(300):
        started = time.perf_counter()
        result = session.call(tool, query=question.text, **place, **options)
        if not result.get("degraded"):
            elapsed = 1000 * (time.perf_counter() - started)
            found = [hit["id"] for hit in result[hits]]
            return Answer(question, found, result["confidence_state"], elapsed)
        time.sleep(1)
    raise SystemExit(f"the search stays degraded: {result['degraded']}")


def groups(
    moorline: Moorline, data: DataSet
) -> Iterator[tuple[Session, list[Entry], list[Question]]]:
    """Each group, with a connection to a project of its own."""
    for number, group in enumerate(
        dict.fromkeys(entry.group for entry in data.entries)
    ):
        with moorline.serve(f"group-{number}") as session:
            entries = [entry for entry in data.entries if entry.group == group]
            yield session, entries, [it for it in data.questions if it.group == group]


def summary(data: DataSet, answers: list[Answer]) -> Json:
    measure = Question.recall if data.is_chat else Question.ndcg
    scores = [100 * measure(answer.question, answer.found) for answer in answers]
    return {
        "score": round(statistics.fmean(scores), 1),
        "standard_error": round(statistics.pstdev(scores) / len(scores) ** 0.5, 1),
        "median_ms": round(statistics.median(it.milliseconds for it in answers), 1),
    }


def quality(moorline: Moorline, data: DataSet, runs: dict[str, Json]) -> Json:
    answers: dict[str, list[Answer]] = defaultdict(list)
    for session, entries, questions in groups(moorline, data):
        write(session, data, entries)
        model = session.call("health")["model"]["name"]
        for name, options in runs.items():
            answers[name] += [ask(session, data, it, options) for it in questions]
    if len(answers["hybrid"]) < len(data.questions):
        raise SystemExit(f"{data.name} has queries of a group without entries")
    return {
        "set": data.name,
        "model": model,
        "measure": "recall@10" if data.is_chat else "nDCG@10",
        "queries": len(data.questions),
        **{name: summary(data, given) for name, given in answers.items()},
    }


def calibration(moorline: Moorline, data: DataSet) -> Json:
    """Deletes every second relevant entry, and counts each state of confidence among
    the questions that lost all their answers and those that lost none."""
    moorline.run("config", "set", "mcp.allow_destructive", "true")
    states: dict[str, Counter[str]] = {
        "answer_kept": Counter(),
        "answer_left_out": Counter(),
    }
    for session, entries, questions in groups(moorline, data):
        left_out = sorted({key for it in questions for key in it.relevant})[::2]
        for start in range(0, len(left_out), BATCH):
            ids = left_out[start : start + BATCH]
            session.call("memory_delete", namespace=entries[0].group, ids=ids)
        for question in questions:
            kept = question.relevant.difference(left_out)
            if kept in (question.relevant, frozenset()):
                state = ask(session, data, question, {}).confidence
                states["answer_kept" if kept else "answer_left_out"][state] += 1
    return dict(states)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--binary", type=Path, default=Path("target/release/moorline"))
    parser.add_argument("--model", help="another embedding model than the default")
    parser.add_argument(
        "--keep", type=Path, help="keep the stores here, for another run"
    )
    parser.add_argument(
        "--lanes", action="store_true", help="also score each lane alone"
    )
    parser.add_argument(
        "--rerank", action="store_true", help="also score `rerank: true`"
    )
    parser.add_argument(
        "--confidence",
        action="store_true",
        help="also leave answers out (not for chat)",
    )
    options = parser.parse_args()

    runs: dict[str, Json] = {"hybrid": {}}
    if options.lanes:
        runs |= {mode: {"mode": mode} for mode in ("keyword", "semantic")}
    if options.rerank:
        runs["rerank"] = {"rerank": True}
    binary = options.binary.resolve()
    for data in map(load, options.sets):
        with tempfile.TemporaryDirectory() as scratch:
            moorline = Moorline(
                binary, (options.keep or Path(scratch)).resolve() / data.name
            )
            if options.model:
                moorline.run("config", "set", "embedding.model", options.model)
            moorline.run("model", "fetch")
            if options.rerank:
                moorline.run("model", "fetch", "--rerank")
            figures = quality(moorline, data, runs)
            if options.confidence and not data.is_chat:
                copy = shutil.copytree(
                    moorline.folder, Path(scratch) / f"{data.name}-copy"
                )
                figures["confidence"] = calibration(Moorline(binary, copy), data)
        print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
