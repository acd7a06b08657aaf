"""Memory over many calls and edits, and CPU at rest. Fails if memory grows by a fifth."""

import argparse
import asyncio
import os
import random
import sys
import time
from collections.abc import Callable, Iterator

from harness import (
    Client,
    Moorline,
    Server,
    Session,
    command_line,
    fresh,
    megabytes,
    sentences,
    serve,
    write_page,
    write_source,
)

FILES, NOTES, ENTRIES, CLIENTS = 300, 200, 500, 32
ALLOWED_GROWTH = 1.2


def calls(session: Session, total: int) -> Iterator[int]:
    """Mixed calls, a fifth of them writes, on a store that keeps its size."""
    chance, texts = random.Random(1), sentences(1, 3)

    def upsert(number: int) -> object:
        return session.call("memory_upsert", namespace="n", id=number, text=next(texts))

    def remember(number: int) -> str:
        text = f"`step{number % (FILES // 2)}`: {next(texts)}"
        saved = session.call("remember_note", title=number, content=text, kind="fact")
        return str(saved["item"]["item_id"])

    notes = [remember(number) for number in range(NOTES)]
    for number in range(ENTRIES):
        upsert(number)
    words = ["invoice cache", "legacy router", "who rebuilds the index?", "term7x"]
    kinds: list[Callable[[], object]] = [
        lambda: upsert(chance.randrange(ENTRIES)),
        lambda: session.call("list_notes", limit=5),
        lambda: upsert(chance.randrange(ENTRIES)),
        lambda: session.call("semantic_search", query=next(texts)[:30]),
        lambda: session.call(
            "memory_search", namespace="n", query=chance.choice(words), mode="keyword"
        ),
        lambda: session.call("hydrate", item_id=chance.choice(notes)),
        lambda: session.call("memory_get", namespace="n", id=chance.randrange(ENTRIES)),
        lambda: session.call("recent_context"),
        lambda: session.call(
            "tmf_callers", qualname=f"step{chance.randrange(FILES // 2)}"
        ),
        lambda: session.request(
            "tools/call", {"name": "hydrate", "arguments": {"item_id": next(texts)}}
        ),
    ]
    for done in range(1, total + 1):
        kinds[done % len(kinds)]()
        yield done


def edits(moorline: Moorline, session: Session, total: int) -> Iterator[int]:
    """Rewrites a source file and a page, and checks that the next answers have seen it."""
    for done in range(1, total + 1):
        write_source(moorline, 7, done)
        write_page(moorline, 7, f"edit{done}x")
        callers = session.call("tmf_callers", qualname="step7")["callers"]
        pages = session.call("semantic_search", query=f"edit{done}x")["items"]
        if f"helper7x{done}" not in str(callers) or f"edit{done}x" not in str(pages):
            raise SystemExit(f"edit {done} was missed")
        yield done


def team_calls(server: Server, total: int) -> Iterator[int]:
    """Rounds in which every client of eight organisations makes one call at once."""
    chance, texts = random.Random(1), sentences(1, 3)
    tokens = [server.organisation(f"team{number}") for number in range(8)]

    async def call(client: Client, is_write: bool) -> None:
        if is_write:
            entry = {"id": chance.randrange(ENTRIES // 8), "text": next(texts)}
            await client.call("memory_upsert", {"namespace": "n", **entry})
        else:
            await client.call(
                "memory_search", {"namespace": "n", "query": next(texts)[:30]}
            )

    async def one_round(clients: list[Client]) -> None:
        await asyncio.gather(*(call(it, chance.random() < 0.2) for it in clients))

    with asyncio.Runner() as runner:
        clients = [
            runner.run(Client.connect(server, tokens[it % 8])) for it in range(CLIENTS)
        ]
        for done in range(0, total, CLIENTS):
            runner.run(one_round(clients))
            yield from range(done + 1, done + CLIENTS + 1)
        for client in clients:
            client.writer.close()


def is_flat(what: str, pid: int, steps: Iterator[int], total: int) -> bool:
    """Compares the end with the level after the first twentieth."""
    marks = [total // 20, total // 4, total // 2, total]
    levels = [megabytes(pid) for done in steps if done in marks]
    shown = [f"{mb:.1f} MB after {at:,}" for at, mb in zip(marks, levels, strict=True)]
    descriptors = len(os.listdir(f"/proc/{pid}/fd"))
    print(f"{what}: {', '.join(shown)}; {descriptors} descriptors", flush=True)
    return levels[-1] <= levels[0] * ALLOWED_GROWTH


def rest(session: Session, options: argparse.Namespace) -> None:
    if not options.no_model:
        session.wait_for_vectors()
    time.sleep(3)
    used = session.cpu_seconds()
    time.sleep(options.rest)
    print(
        f"rest: {(session.cpu_seconds() - used) * 1000:.1f} ms of CPU in {options.rest} s"
    )


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--team-calls", type=int, default=100_000)
    parser.add_argument("--edits", type=int, default=2000)
    parser.add_argument("--rest", type=int, default=60, help="seconds")
    options = parser.parse_args()
    flat = True
    for what, total in (("edits", options.edits), ("calls", options.calls)):
        if total == 0:
            continue
        with fresh(options) as moorline:
            for number, text in zip(range(FILES // 2), sentences(2), strict=False):
                write_source(moorline, number)
                write_page(moorline, number, text)
            with moorline.serve("shop") as session:
                steps = (
                    edits(moorline, session, total)
                    if what == "edits"
                    else calls(session, total)
                )
                flat &= is_flat(what, session.process.pid, steps, total)
                if options.rest:
                    rest(session, options)
    if total := options.team_calls:
        with fresh(options), serve(options.moorline) as server:
            flat &= is_flat(
                "calls over HTTP", server.pid, team_calls(server, total), total
            )
    return 0 if flat else 1


if __name__ == "__main__":
    sys.exit(main())
