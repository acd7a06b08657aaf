"""What is measured, the same way for every server."""

import json
import os
import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from client import cpu_seconds, resident_megabytes
from minilm import MiniLM
from notes import Note
from servers import Server

T = TypeVar("T")
Figures = dict[str, float]
"""Times are in milliseconds."""

STARTS = 5

TICKETS = 20


def since(start: float) -> float:
    return (time.perf_counter() - start) * 1e3


def time_each(
    name: str, items: Sequence[T], work: Callable[[T], object], pids: list[int]
) -> Figures:
    times, cpu = [], cpu_seconds(pids)
    for item in items:
        start = time.perf_counter()
        work(item)
        times.append(since(start))
    return {
        name: statistics.median(times),
        f"{name}_p95": statistics.quantiles(times, n=20, method="inclusive")[-1],
        f"{name}_cpu": (cpu_seconds(pids) - cpu) * 1e3 / len(items),
    }


def everyday(server: Server, notes: list[Note]) -> Figures:
    """Writes the notes one by one, searches them, then starts anew on the full store."""
    with server.connect() as client:
        pids = [client.pid, *server.helpers]
        # These two bear the cost of making the store and loading the model.
        server.write(client, notes[0])
        server.search(client, "warm up")
        figures = time_each(
            "write", notes[1:], lambda note: server.write(client, note), pids
        )
        # No query is asked twice, so none can come from a cache.
        asked, replies = notes[::5], list[str]()
        figures |= time_each(
            "search",
            asked,
            lambda note: replies.append(server.search(client, note.question)),
            pids,
        )
        if any('"degraded"' in reply for reply in replies):
            raise SystemExit("a search did not use the model")
        figures["found"] = 100 * statistics.mean(
            note.title in reply for note, reply in zip(asked, replies, strict=True)
        )
        figures["tickets"] = 100 * statistics.mean(
            note.title in server.search(client, note.ticket)
            for note in notes[-TICKETS:]
        )
        figures["memory"] = resident_megabytes([client.pid])
        figures["helper_memory"] = resident_megabytes(server.helpers)

    listed, searched = [], []
    for number in range(STARTS):
        with server.connect() as client:
            client.request("tools/list", {})
            listed.append(since(client.started))
            server.search(client, notes[-1 - number].question)
            searched.append(since(client.started))
    figures |= {
        "start": statistics.median(listed),
        "first_search": statistics.median(searched),
    }
    return figures | {"notes": len(notes), "load_average": os.getloadavg()[1]}


def bulk(server: Server, notes: list[Note]) -> Figures:
    """Moorline storing, indexing and embedding many entries, while it is searched now and then."""
    with server.connect() as client:
        server.search(client, "warm up")
        start, cpu, searches = (
            time.perf_counter(),
            cpu_seconds([client.pid]),
            list[float](),
        )
        for first in range(0, len(notes), 500):
            entries = [{"text": note.content} for note in notes[first : first + 500]]
            client.call("memory_upsert_bulk", {"namespace": "bulk", "entries": entries})
        while json.loads(client.call("health", {}))["pending_embeddings"] > 0:
            if since(start) > 600_000:
                raise SystemExit("the vectors were not ready in ten minutes")
            asked = time.perf_counter()
            client.call(
                "memory_search",
                {
                    "namespace": "bulk",
                    "query": notes[len(searches) % len(notes)].question,
                },
            )
            searches.append(since(asked))
            time.sleep(0.2)
        return {
            "bulk": since(start) / len(notes),
            "bulk_cpu": (cpu_seconds([client.pid]) - cpu) * 1e3 / len(notes),
        } | ({"bulk_search": statistics.median(searches)} if searches else {})


def onnxruntime_alone(notes: list[Note]) -> Figures:
    """Only the embedding of the same queries and entries, with nothing stored or searched."""
    model = MiniLM()
    model.embed("warm up")
    figures = time_each(
        "search",
        [note.question for note in notes[::5]],
        model.embed,
        [os.getpid()],
    )
    start, cpu = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(model.embed, [note.content for note in notes]))
    return figures | {
        "bulk": since(start) / len(notes),
        "bulk_cpu": (time.process_time() - cpu) * 1e3 / len(notes),
    }
