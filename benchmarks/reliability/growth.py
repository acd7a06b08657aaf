"""Each job at its usual size and at ten times that: the server's CPU time and peak memory."""

import argparse
from collections.abc import Callable
from itertools import islice

from harness import (
    Moorline,
    Session,
    command_line,
    fresh,
    peak_megabytes,
    sentences,
    write_page,
    write_source,
)

Work = Callable[[], object]
Job = Callable[[Moorline, Session, int], Work]
"""Prepares a job of a size, and gives the work that is measured."""


def save_notes(_: Moorline, session: Session, size: int) -> Work:
    return lambda: [
        session.call("remember_note", title=number, content=text, kind="fact")
        for number, text in enumerate(islice(sentences(1, 8), size))
    ]


def search_notes(moorline: Moorline, session: Session, size: int) -> Work:
    save_notes(moorline, session, size)()
    queries = list(islice(sentences(2), 200))
    return lambda: [session.call("semantic_search", query=it) for it in queries]


def edit_one_note(_: Moorline, session: Session, size: int) -> Work:
    saved = session.call("remember_note", title="t", content="first", kind="fact")
    return lambda: [
        session.call("update_note", note_id=saved["item"]["item_id"], content=text)
        for text in islice(sentences(1, 8), size)
    ]


def save_long_note(_: Moorline, session: Session, size: int) -> Work:
    text = " ".join(islice(sentences(1, 8), size * 20))[: size * 1000]
    return lambda: session.call("remember_note", title="t", content=text, kind="fact")


def upsert_entries(_: Moorline, session: Session, size: int) -> Work:
    texts = sentences(1, 8)
    return lambda: [
        session.call(
            "memory_upsert_bulk",
            namespace="n",
            entries=[{"text": text} for text in islice(texts, 1000)],
        )
        for _ in range(size // 1000)
    ]


def write_one_conversation(_: Moorline, session: Session, size: int) -> Work:
    turn = {"role": "user", "conversation_id": "c"}
    return lambda: [
        session.call("chatlog_write", content=text, **turn)
        for text in islice(sentences(1, 8), size)
    ]


def index_pages(moorline: Moorline, session: Session, size: int) -> Work:
    for number, text in enumerate(islice(sentences(1, 40), size)):
        write_page(moorline, number, text)
    return lambda: session.call("index_paths")


def index_long_page(moorline: Moorline, session: Session, size: int) -> Work:
    sections = (f"## Part\n\n{it}\n\n" for it in islice(sentences(1, 8), size * 20))
    write_page(moorline, 0, "".join(sections)[: size * 1000])
    return lambda: session.call("index_paths")


def index_modules(moorline: Moorline, session: Session, size: int) -> Work:
    for number in range(size):
        write_source(moorline, number)
    return lambda: session.call("tmf_warm")


def index_long_module(moorline: Moorline, session: Session, size: int) -> Work:
    functions = (f"def f{it}(a):\n    return f{it // 2}(a)\n" for it in range(size))
    (moorline.folder / "projects" / "shop" / "long.py").write_text("".join(functions))
    return lambda: session.call("tmf_warm")


def judge_notes(moorline: Moorline, session: Session, size: int) -> Work:
    for number in range(size):
        write_source(moorline, number)
    for number in range(size):
        anchor = f"part{number}.py::step{number}"
        session.call(
            "remember_note", title=number, content="c", kind="fact", anchors=[anchor]
        )
    for number in range(size):
        write_source(moorline, number, edit=1)
    return lambda: session.call("lint_knowledge_base")


JOBS: list[tuple[str, Job, int]] = [
    ("Save {} notes", save_notes, 1000),
    ("Search {} notes, 200 times", search_notes, 1000),
    ("Edit one note {} times", edit_one_note, 200),
    ("Save a note of {} KB", save_long_note, 100),
    ("Upsert {} entries", upsert_entries, 10_000),
    ("Write {} turns of one conversation", write_one_conversation, 1000),
    ("Index {} Markdown files", index_pages, 1000),
    ("Index a Markdown file of {} KB", index_long_page, 500),
    ("Index {} source files", index_modules, 1000),
    ("Index a file of {} functions", index_long_module, 2000),
    ("Judge {} stale notes", judge_notes, 200),
]


def measure(options: argparse.Namespace, job: Job, size: int) -> tuple[float, float]:
    with fresh(options) as moorline, moorline.serve("shop") as session:
        session.call("health")
        work = job(moorline, session, size)
        used = session.cpu_seconds()
        work()
        return session.cpu_seconds() - used, peak_megabytes(session.process.pid)


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--only", default="", help="the jobs whose names hold this")
    options = parser.parse_args()
    print(
        "| Job | CPU ms | At 10× | Ratio | Peak MB | At 10× |\n|---|--:|--:|--:|--:|--:|"
    )
    for name, job, size in (it for it in JOBS if options.only in it[0]):
        time, memory = measure(options, job, size)
        more_time, more_memory = measure(options, job, size * 10)
        print(
            f"| {name.format(f'{size:,}')} | {time * 1000:,.0f} | {more_time * 1000:,.0f} "
            f"| {more_time / time:.1f} | {memory:.0f} | {more_memory:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
